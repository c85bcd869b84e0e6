"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import threading

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config

import stratalyst as st
from stratalyst.workflow.run import connect

pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


@pytest.fixture
def on_cluster(cluster):
    """Calls a function as a run with `scheduler` set would, and checks that the workers did work."""

    def call(function):
        before = cluster.scheduler.n_tasks
        with parallel_config(backend="threading"), connect(cluster.scheduler_address):
            result = function()
        assert cluster.scheduler.n_tasks > before
        return result

    return call


def test_validation_and_the_stability_study_equal_the_local_ones(on_cluster, small, catalysis):
    expression = st.load_cohort("demo_expression")

    def work():
        checked = st.validate(catalysis(small, "scm"), small.mutations, small.survival, 3, 19)
        methods = {"cla": st.EnsembleRFE(n_bootstraps=4)}
        study = st.stability_study(methods, expression.expression, expression.labels, n_subsamples=6)
        return checked.held_out, pd.DataFrame(checked.null), study.summary

    for remote, local in zip(on_cluster(work), work(), strict=True):
        pd.testing.assert_frame_equal(remote, local, check_exact=True)


def test_consensus_survives_a_killed_worker(cluster, on_cluster, small):
    nbs, killed = st.NBS(small.network, 3, 400, random_state=0), threading.Event()
    with Client(cluster, set_as_default=False) as client:
        victim, before = min(client.run(os.getpid).values()), cluster.scheduler.n_tasks

    def kill_on_the_way():
        while cluster.scheduler.n_tasks < before + 12 and not killed.wait(0.01):
            pass
        os.kill(victim, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_on_the_way, daemon=True).start()
    remote = on_cluster(lambda: nbs.fit(small.mutations).consensus_)
    assert killed.is_set()
    pd.testing.assert_frame_equal(remote, nbs.fit(small.mutations).consensus_, check_exact=True)
