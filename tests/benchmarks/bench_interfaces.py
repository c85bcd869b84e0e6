"""Each step of a study through the library, the notebooks and the command line, on inputs of two sizes.

    python tests/benchmarks/bench_interfaces.py [CASE ...]

The baseline is the library, already imported, doing the same analysis. The other two also start a kernel, draw
the figures and write the report. Times are wall seconds.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.workflow.settings import shipped

SCRIPTS = Path(sys.executable).parent


def command(home, program, *words):
    """The seconds until the command ended, and those that each of its stages took."""
    started = last = time.perf_counter()
    stages, heard = {}, []
    options = {"cwd": home, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([SCRIPTS / program, *words], **options) as running:
        for line in running.stderr:
            heard.append(line)
            if " took " in line:
                stages[line.split()[-4]], last = time.perf_counter() - last, time.perf_counter()
    assert running.returncode == 0, "".join(heard)
    return time.perf_counter() - started, stages


def mutations(home, step, n_patients, n_genes):
    cohort = simulate_mutations(n_patients=n_patients, n_genes=n_genes, random_state=7)
    cohort.mutations.to_csv(home / "calls.csv")
    cohort.survival.to_csv(home / "clinical.csv")
    nx.write_edgelist(cohort.network, home / "edges.tsv", delimiter="\t", data=False)
    (home / "study.yaml").write_text(
        "data: {mutations: calls.csv, survival: clinical.csv, network: edges.tsv, gene_aliases: false}\n"
        "nbs: {n_clusters: 3, n_rounds: 50, max_patients: 5000}\nwgan: {n_steps: 200}\n"
    )
    with step("01_data_prep"):
        X, y = st.read_mutations(home / "calls.csv"), st.read_survival(home / "clinical.csv")
        network = st.read_network(home / "edges.tsv")
    with step("02_wgan"):
        candidates = st.WGAN(n_steps=200, random_state=0).fit(X).sample(1000)
    with step("03_catalysis"):
        paper = st.CatalysisClustering(st.NBS(network, 3, 50), st.WGAN(n_steps=200), random_state=0)
        paper.fit(X, y, candidates)
        model = st.GuidedClustering(network, 3, random_state=0).fit(X, y)
    with step("04_evaluation"):
        checked, clinical = st.validate(model, X, y, rivals=[paper]), st.evaluation.select_covariates(y)
        st.evaluation.adjusted_hazards(checked, X, clinical)
        st.evaluation.compare_methods(checked, X, clinical)
        delivered = st.deliver(model, checked, X, y)
        st.evaluation.subtype_markers(delivered.subtypes_, X)
        st.save_model(delivered, home / "model")
    with step("assign"):
        st.load_model(home / "model").assign(st.read_mutations(home / "calls.csv"))


def expression(home, step, n_samples, n_genes):
    cohort = simulate_expression(n_samples=n_samples, n_genes=n_genes, random_state=7)
    cohort.expression.to_csv(home / "genes.csv")
    cohort.labels.to_csv(home / "groups.csv")
    (home / "study.yaml").write_text(
        "data: {expression: genes.csv, labels: groups.csv}\n"
        "selection: {n_subsamples: 30, sensitivity_subsamples: 2, n_shuffles: 19}\n"
    )
    with step("01_data_prep"):
        X, y = st.read_expression(home / "genes.csv"), cohort.labels
    with step("05_efs_stability"):
        methods = {name: st.EnsembleRFE(aggregation=name) for name in ("cla", "cwa")}
        methods |= {"rfe": st.SVMRFE(), "stable": st.StableSelector(), "wilcoxon": st.WilcoxonFilter()}
        st.stability_study(methods, X, y, n_subsamples=30)
        st.evaluation.shuffled_scores(methods["stable"], X, y, n_shuffles=19)
        varied = {"n_bootstraps": [1, 5, 10, 20, 40, 60], "drop_fractions": [0.1, 0.2, 0.5, 1]}
        st.evaluation.sensitivity(methods["cla"], X, y, n_subsamples=2, **varied)


def in_library(home, job, *size):
    seconds = {}

    @contextmanager
    def step(name):
        started = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started

    job(home, step, *size)
    return seconds


def compare(home, job, *size, sweep=False):
    library, run = in_library(home, job, *size), ("stratalyst", "run", "study.yaml", "--out", "run")
    stages = [name for name in library if name != "assign"]
    notebooks = {
        name: command(
            home, "papermill", shipped("notebooks") / f"{name}.ipynb", "out.ipynb", "-f", "study.yaml"
        )[0]
        for name in stages
    }
    whole, by_command = command(home, *run)
    table = pd.DataFrame({"library": library, "papermill": notebooks, "command": by_command})
    table = table.reindex(stages)
    table.loc["whole run"] = table.library.sum(), table.papermill.sum(), whole
    table.loc["rerun, nothing to do", "command"] = command(home, *run)[0]
    if "assign" in library:
        assigning = command(home, "stratalyst", "assign", "run/study", "calls.csv")[0]
        table.loc["assign", ["library", "command"]] = library["assign"], assigning
    if sweep:
        seconds = command(home, *run, "--set", "seed=[1, 2, 3]")[0]
        table.loc["sweep of 3, summarised", ["library", "command"]] = 3 * table.library["whole run"], seconds
    print(table.round(1).to_string(na_rep=""), flush=True)


CASES = {
    "few_patients": (mutations, 100, 400),
    "many_patients": (mutations, 3000, 2000),
    "few_samples": (expression, 40, 1000),
    "many_samples": (expression, 150, 8000),
}
print(f"stratalyst --help: {np.median([command('.', 'stratalyst', '--help')[0] for _ in range(5)]):.2f} s")
with tempfile.TemporaryDirectory() as scratch:  # Import everything, and compile or load the kernels.
    in_library(Path(scratch), mutations, 60, 400)
    in_library(Path(scratch), expression, 20, 200)
for case in sys.argv[1:] or CASES:
    job, *size = CASES[case]
    print(f"\n{job.__name__}, {size[0]:,} by {size[1]:,} genes")
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), job, *size, sweep=case.startswith("few"))
