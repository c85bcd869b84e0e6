"""The speed of each step of subtyping through the library, beside its baseline in the same run.

python tests/benchmarks/bench_subtyping.py [PART ...]
"""

import resource
import subprocess
import sys
import time
import warnings

import networkx as nx
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lifelines.statistics import multivariate_logrank_test
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.simple_generators import IndependentGenes
from stratalyst.survival.logrank import logrank


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def peak():
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB"


def compile_kernels():
    small = simulate_mutations(n_patients=60, n_genes=400)
    for metric in ("scm", "risk"):
        model = st.CatalysisClustering(
            st.NBS(small.network, 3, 4), IndependentGenes(), metric, n_candidates=20
        )
        model.fit(small.mutations, small.survival)


def rounds():
    """Against scikit-learn's NMF alone, on a profile of the same size, whichever way it best uses the cores."""
    cohort = st.load_cohort("ovarian")
    network = GeneNetwork.of(cohort.network)
    print(f"network set-up: {timed(network.influence_graph, 11) + timed(network.kernel, 0.7):.1f} s")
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


def steps():
    cohort = st.load_cohort("ovarian")
    X, y, generator = cohort.mutations, cohort.survival, st.WGAN(random_state=0)
    print(f"WGAN training: {timed(generator.fit, X):.1f} s")
    nbs, pool = st.NBS(cohort.network, 4, 100, random_state=0).fit(X), generator.sample(1000)
    for metric in ("scm", "risk"):
        model = st.CatalysisClustering(nbs, metric=metric)
        print(f"1,000 candidates, {metric}: {timed(lambda m=model: m.prepare(X, pool, nbs).choose(y)):.1f} s")
    print(f"assigning 1,000 patients: {timed(nbs.predict, pool):.2f} s")
    labels = pd.Series(nbs.labels_, X.index)[y.index]
    logrank(labels, y, n_permutations=1)
    ours = timed(logrank, labels, y, n_permutations=9999) / 10_000
    theirs = timed(lambda: [multivariate_logrank_test(y.time, labels, y.event) for _ in range(50)]) / 50
    print(f"a log-rank test: {ours * 1e3:.3f} ms, lifelines {theirs * 1e3:.1f} ms, ratio {theirs / ours:.0f}")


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
        seconds.append({"NBS": timed(nbs.fit, X)})
        for metric in ("scm", "risk"):
            model = st.CatalysisClustering(nbs, metric=metric)
            seconds[-1][metric] = timed(lambda m=model, X=X, y=y, c=pool, f=nbs: m.prepare(X, c, f).choose(y))
    for step, small in seconds[0].items():
        print(
            f"{step}: {small:.1f} s for 350, {seconds[1][step]:.1f} s for 3,500: {seconds[1][step] / small:.1f}"
        )


def large():
    network = nx.barabasi_albert_graph(19_000, 27, seed=0)
    X, _ = patients_on(network, 3500, np.random.default_rng(0))
    seconds = timed(st.NBS(network, 4, 10, random_state=0).fit, X)
    print(
        f"19,000 genes, {len(network.edges):,} edges, 3,500 patients, set-up and 10 rounds: {seconds:.0f} s, {peak()}"
    )


PARTS = {part.__name__: part for part in (rounds, steps, growth, large)}
if len(sys.argv) == 2:
    compile_kernels()
    PARTS[sys.argv[1]]()
else:  # A process for each, so that peak memory is its own.
    for name in sys.argv[1:] or PARTS:
        subprocess.run([sys.executable, __file__, name], check=True)
