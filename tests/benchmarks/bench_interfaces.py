"""The same work through the library, the notebooks and the command line, on inputs of two sizes.

    python tests/benchmarks/bench_interfaces.py

The library is the baseline: the rest of a run is kernels, figures, the clinical tables and the report.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.workflow.study import shipped

SCRIPTS = Path(sys.executable).parent


def command(program, *words, cwd=None):
    started = time.perf_counter()
    subprocess.run([SCRIPTS / program, *words], cwd=cwd, check=True, capture_output=True)
    return time.perf_counter() - started


def compare(label, home, library, stages):
    started = time.perf_counter()
    library()
    plain = time.perf_counter() - started
    notebooks = sum(
        command(
            "papermill", next(shipped("notebooks").glob(f"{n}*")), "out.ipynb", "-f", "study.yaml", cwd=home
        )
        for n in stages
    )
    whole, again = (command("stratalyst", "run", "study.yaml", "--out", "run", cwd=home) for _ in range(2))
    print(
        f"{label}: library {plain:.0f} s, notebooks {notebooks:.0f} s (+{notebooks - plain:.0f}), "
        f"command {whole:.0f} s (+{whole - plain:.0f}), rerun {again:.1f} s",
        flush=True,
    )


def mutations(home, n_patients, n_genes):
    cohort = simulate_mutations(n_patients=n_patients, n_genes=n_genes, random_state=7)
    cohort.mutations.to_csv(home / "calls.csv")
    cohort.survival.to_csv(home / "clinical.csv")
    nx.write_edgelist(cohort.network, home / "edges.tsv", delimiter="\t", data=False)
    (home / "study.yaml").write_text(
        "data: {mutations: calls.csv, survival: clinical.csv, network: edges.tsv, gene_aliases: false}\n"
        "nbs: {n_clusters: 3, n_rounds: 50}\nwgan: {n_steps: 200}\n"
    )

    def library():
        X, y = st.read_mutations(home / "calls.csv"), st.read_survival(home / "clinical.csv")
        model = st.CatalysisClustering(
            st.NBS(st.read_network(home / "edges.tsv"), 3, 50), st.WGAN(n_steps=200)
        )
        st.validate(model.fit(X, y), X, y)

    compare(f"{n_patients:,} patients, {n_genes:,} genes", home, library, ("01", "02", "03", "04"))
    print(
        f"  assigning them: {command('stratalyst', 'assign', 'run/study', 'calls.csv', cwd=home):.1f} s",
        flush=True,
    )


def expression(home, n_samples, n_genes):
    cohort = simulate_expression(n_samples=n_samples, n_genes=n_genes, random_state=7)
    cohort.expression.to_csv(home / "genes.csv")
    cohort.labels.to_csv(home / "groups.csv")
    (home / "study.yaml").write_text(
        "data: {expression: genes.csv, labels: groups.csv}\n"
        "selection: {n_subsamples: 30, sensitivity_subsamples: 2, n_shuffles: 19}\n"
    )

    def library():
        methods = {"rfe": st.SVMRFE(), "cla": st.EnsembleRFE(), "stable": st.StableSelector()}
        st.stability_study(methods, st.read_expression(home / "genes.csv"), cohort.labels, n_subsamples=30)

    compare(f"{n_samples:,} samples, {n_genes:,} genes", home, library, ("01", "05"))


print(f"stratalyst --help: {np.median([command('stratalyst', '--help') for _ in range(5)]):.2f} s")
for job, *size in (
    (mutations, 100, 400),
    (mutations, 1000, 2000),
    (expression, 40, 1000),
    (expression, 150, 8000),
):
    with tempfile.TemporaryDirectory() as scratch:
        job(Path(scratch), *size)
