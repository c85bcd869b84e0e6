"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import threading

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import stratalyst as st
from stratalyst.parallel import parallel_map, use_cluster

pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


@pytest.fixture
def on_cluster(cluster):
    """Calls a function as a run with `scheduler` set would, and checks that the workers did work."""

    def call(function):
        cluster.wait_for_workers(2)
        before = cluster.scheduler.n_tasks
        use_cluster(cluster.scheduler_address)
        try:
            result = function()
        finally:
            use_cluster(None)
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


def test_inputs_are_sent_once_even_inside_a_list(on_cluster):
    sent = []

    class Counted:
        def __reduce__(self):
            sent.append(1)
            return int, (7,)

    found = on_cluster(
        lambda: list(parallel_map(lambda i, own: i + own[0], range(40), [Counted()], n_jobs=-1))
    )
    assert found == list(range(7, 47)) and len(sent) == 1


def test_work_survives_the_death_of_all_workers_with_its_inputs(cluster, on_cluster, tmp_path):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        workers = list(client.run(os.getpid).values())

    def work(task, record):
        if not record.exists():
            record.touch()
            for pid in sorted(workers, key=os.getpid().__eq__):
                os.kill(pid, signal.SIGKILL)
        return task

    assert on_cluster(lambda: list(parallel_map(work, ["done"], tmp_path / "died", n_jobs=-1))) == ["done"]
    assert (tmp_path / "died").exists()


def test_work_survives_a_worker_that_dies_on_receiving_its_inputs(on_cluster, tmp_path):
    here = os.getpid()

    def arrive(record):
        if os.getpid() != here and not record.exists():
            record.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    class Heavy:
        def __reduce__(self):
            return arrive, (tmp_path / "died",)

    assert on_cluster(lambda: list(parallel_map(lambda i, _: i, range(6), Heavy(), n_jobs=-1))) == [*range(6)]
    assert (tmp_path / "died").exists()


def test_work_is_local_again_once_no_scheduler_is_named(on_cluster):
    def processes():
        return set(parallel_map(lambda _: os.getpid(), range(4), n_jobs=2))

    assert os.getpid() not in on_cluster(processes) and processes() == {os.getpid()}
