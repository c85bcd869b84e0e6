"""The speed of each step of subtyping through the library, beside its baseline in the same run.

python tests/benchmarks/bench_subtyping.py [PART ...]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import psutil
from distributed import LocalCluster
from joblib import Parallel, delayed
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index
from scipy import linalg, sparse
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.parallel import use_cluster
from stratalyst.subtyping.frames import canonical
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.simple_generators import IndependentGenes
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import logrank
from stratalyst.survival.outcomes import Outcomes


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def peak():
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB"


def compile_kernels():
    small = simulate_mutations(n_patients=60, n_genes=400)
    paper = st.CatalysisClustering(st.NBS(small.network, 3, 4), IndependentGenes(), n_candidates=20)
    for model in (paper, st.GuidedClustering(small.network, 3)):
        model.fit(small.mutations, small.survival)


def rounds():
    """Against scikit-learn's NMF alone, on a profile of the same size, whichever way it best uses the cores."""
    cohort = st.load_cohort("ovarian")
    network = GeneNetwork.of(cohort.network)
    network.influence_graph(11), network.kernel(0.7)
    nbs = st.NBS(cohort.network, 4, 100, random_state=0)
    ours = timed(nbs.fit, cohort.mutations)
    print(f"100 NBS rounds with consensus: {ours:.1f} s, {peak()}")
    F = nbs.assigner_.space.embed(cohort.mutations[:285])[0]
    fits = [
        NMF(4, solver="mu", init="random", max_iter=250, tol=0, random_state=seed).fit for seed in range(100)
    ]
    warnings.simplefilter("ignore")
    in_turn = timed(lambda: [fit(F) for fit in fits])
    with threadpool_limits(1):
        side_by_side = timed(Parallel(-1, prefer="threads"), (delayed(fit)(F) for fit in fits))
    print(f"100 bare NMF fits: {in_turn:.1f} s in turn, {side_by_side:.1f} s on threads")
    print(f"ratio {min(in_turn, side_by_side) / ours:.1f}")
    pairs = [
        [timed(nbs.set_params(n_jobs=n, n_rounds=60).fit, cohort.mutations) for n in (1, 2)] for _ in range(5)
    ]
    print(f"two workers against one: {np.median([one / two for one, two in pairs]):.2f} (median of five)")


def beside(job, ours, theirs, baseline):
    print(f"{job}: {ours:.4g} s; {baseline}: {theirs:.4g} s; ratio {theirs / ours:.1f}", flush=True)


def set_up():
    """Against the two dense inverses that the method is defined by."""
    network = GeneNetwork.of(st.load_cohort("ovarian").network)
    ours = timed(network.influence_graph, 11) + timed(network.kernel, 0.7)
    adjacency = network.adjacency().toarray().astype(np.float32)
    degree = adjacency.sum(axis=1)
    matrices = np.diag(degree) - 0.7 * adjacency, np.diag(degree + 0.01) - adjacency
    beside(
        "network set-up", ours, sum(timed(linalg.inv, m) for m in matrices), "SciPy's float32 inverse, twice"
    )


def steps():
    cohort = st.load_cohort("ovarian")
    X, y, generator = cohort.mutations, cohort.survival, st.WGAN(random_state=0)
    _, few, more = (timed(st.WGAN("paper", n_steps=n).fit, X) for n in (1, 1, 6))  # The first imports torch.
    beside("WGAN", timed(generator.fit, X), (more - few) / 5 * 25_000, "the paper's, from 5 steps")

    X = canonical(X)[0]
    clustering = st.NBS(cohort.network, 4, 100, random_state=0).prepare(X)
    nbs, pool = clustering.clusterer, generator.sample(1000)
    space = nbs.assigner_.space
    F, added = space.embed(X)[0], space.embed(pool[:5])[0]
    warnings.simplefilter("ignore")
    start = NMF(4, random_state=0, max_iter=1000).fit(F)
    loadings = start.transform(F)

    def refit(point):
        W, H = np.vstack([loadings, start.transform(point[None])]), start.components_.copy()
        NMF(4, init="custom", max_iter=20).fit(np.vstack([F, point]), W=W, H=H)

    plain = timed(lambda: [refit(point) for point in added]) / len(added) * 1000
    ours = timed(lambda: st.CatalysisClustering(nbs).prepare(X, pool, clustering).choose(y))
    beside("screening 1,000 candidates", ours, plain, "20 warm NMF steps each, from 5")

    guided = st.GuidedClustering(cohort.network, 4, random_state=0)
    beside("guided clustering", timed(guided.fit, X, y), timed(st.NBS(cohort.network, 4).fit, X), "NBS")

    def assign_plainly():
        mutated = sparse.csr_array(pool.reindex(columns=space.network.genes, fill_value=0).to_numpy())
        ranks = rankdata(mutated @ space.network.kernel(0.7), axis=1).astype(int) - 1
        return nbs.assigner_.rule.apply(space.reference[ranks])

    beside("assigning 1,000 patients", timed(nbs.predict, pool), timed(assign_plainly), "SciPy")

    labels = pd.Series(nbs.labels_, X.index)[y.index]
    logrank(labels, y, n_permutations=1)
    ours = timed(logrank, labels, y, n_permutations=9999) / 10_000
    theirs = timed(lambda: [multivariate_logrank_test(y.time, labels, y.event) for _ in range(50)]) / 50
    beside("a log-rank permutation", ours, theirs, "lifelines")
    ours = timed(lambda: [concordance(labels.to_numpy(), Outcomes.of(y)) for _ in range(50)]) / 50
    theirs = timed(lambda: [concordance_index(y.time, -labels, y.event) for _ in range(50)]) / 50
    beside("a concordance", ours, theirs, "lifelines")


def cluster():
    """What Dask costs, where it has the same two cores to work with."""
    cohort = st.load_cohort("glioma")
    model = st.CatalysisClustering(st.NBS(cohort.network, 3, 100), st.WGAN(n_steps=500), random_state=0)
    job = st.validate, model, cohort.mutations, cohort.survival
    brief = st.validate, clone(model).set_params(clusterer__n_rounds=4, generator__n_steps=1), *job[2:], 5, 4
    timed(*brief)
    local = timed(*job)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as workers:
        use_cluster(workers.scheduler_address)
        timed(*brief)
        beside("validating glioma on two Dask workers", timed(*job), local, "two threads")
        use_cluster(None)


def patients_on(network, n, rng):
    """Profiles of about 50 mutated genes, in four groups that favour different genes."""
    genes = list(map(str, network))
    chance = np.full((4, len(genes)), 45 / len(genes), np.float32)
    for own in chance:
        own[rng.choice(len(genes), 15, replace=False)] = 0.3
    X = pd.DataFrame([rng.random(len(genes)) < chance[i % 4] for i in range(n)], columns=genes, dtype=np.int8)
    return X, pd.DataFrame({"time": rng.exponential(1000, n), "event": rng.random(n) < 0.5})


def growth():
    network, rng, seconds = st.load_cohort("ovarian").network, np.random.default_rng(0), []
    for n in (350, 3500):
        X, y = patients_on(network, n, rng)
        st.NBS(network, 4, 1).fit(X)
        nbs, pool = st.NBS(network, 4, 100, random_state=0), patients_on(network, 1000, rng)[0]
        started, clustering = time.perf_counter(), nbs.prepare(canonical(X)[0])
        seconds.append({"NBS": time.perf_counter() - started})
        started = time.perf_counter()
        st.CatalysisClustering(nbs).prepare(X, pool, clustering).choose(y)
        seconds[-1]["screening"] = time.perf_counter() - started
        seconds[-1]["guided clustering"] = timed(st.GuidedClustering(network, 4).fit, X, y)
    for step, small in seconds[0].items():
        print(
            f"{step}: {small:.1f} s for 350, {seconds[1][step]:.1f} s for 3,500: {seconds[1][step] / small:.1f}"
        )


def large():
    """A whole run from the command line. Memory does not follow the number of rounds or steps, so they are few."""
    network = nx.relabel_nodes(nx.barabasi_albert_graph(19_000, 27, seed=0), "G{}".format)
    X, y = patients_on(network, 3500, np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as scratch:
        home, (patients, genes), most = Path(scratch), np.nonzero(X.to_numpy()), 0
        pd.DataFrame({"patient": patients, "gene": X.columns[genes]}).to_csv(home / "calls.csv", index=False)
        y.to_csv(home / "clinical.csv", index_label="patient")
        nx.write_edgelist(network, home / "edges.tsv", delimiter="\t", data=False)
        (home / "study.yaml").write_text(
            "data: {mutations: calls.csv, survival: clinical.csv, network: edges.tsv, gene_aliases: false}\n"
            "nbs: {n_rounds: 12, max_patients: 5000}\nwgan: {n_steps: 50}\n"
        )
        words, started = (
            [Path(sys.executable).parent / "stratalyst", "run", "study.yaml"],
            time.perf_counter(),
        )
        options = {"cwd": home, "env": os.environ | {"STRATALYST_CACHE": scratch}}
        with psutil.Popen(words, **options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
            while running.poll() is None:
                with suppress(psutil.Error):
                    most = max(most, sum(p.memory_info().rss for p in (running, *running.children(True))))
                time.sleep(0.05)
    assert running.returncode == 0
    print(
        f"19,000 genes, {len(network.edges):,} edges, 3,500 patients: {time.perf_counter() - started:.0f} s"
    )
    print(f"peak of all its processes: {most / 2**30:.2f} GB")


PARTS = {part.__name__: part for part in (set_up, rounds, steps, cluster, growth, large)}
if __name__ == "__main__":  # Dask's workers import this file.
    if len(sys.argv) == 2:
        compile_kernels()
        PARTS[sys.argv[1]]()
    else:  # A process for each, so that peak memory is its own.
        for name in sys.argv[1:] or PARTS:
            subprocess.run([sys.executable, __file__, name], check=True)
