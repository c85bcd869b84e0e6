"""NBS against published subtypes, the WGAN against patients, and the paper's screening, over five seeds.

python tests/benchmarks/accuracy_subtyping.py [COHORT ...]
"""

import sys
import time
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import stratalyst as st
from stratalyst.evaluation.fidelity import compare_samples
from stratalyst.subtyping.simple_generators import IndependentGenes

SEEDS = range(5)


def show(name, what, values):
    print(
        f"{name}: {what}: median {np.median(values):.3f}, from {min(values):.3f} to {max(values):.3f}",
        flush=True,
    )


def agreement(name, cohort):
    X, k = cohort.mutations, {"lung": 6, "glioma": 3}.get(name, 4)
    fits = [st.NBS(cohort.network, k, random_state=seed).fit(X.sort_index()) for seed in SEEDS]
    labels = [pd.Series(fit.labels_, X.index.sort_values()) for fit in fits]
    if (published := cohort.reference) is not None:
        show(
            name,
            "ARI with published",
            [adjusted_rand_score(published, own[published.index]) for own in labels],
        )
    show(name, "ARI between seeds", [adjusted_rand_score(*pair) for pair in combinations(labels, 2)])
    show(name, "smallest subtype", [own[own >= 0].value_counts().min() for own in labels])
    return fits


def fidelity(name, X):
    samples, seconds = {}, []
    for seed in SEEDS:
        started = time.perf_counter()
        samples[str(seed)] = st.WGAN(random_state=seed).fit(X).sample(1000)
        seconds.append(time.perf_counter() - started)
    summary = compare_samples(X, samples | {"draws": IndependentGenes(0).fit(X).sample(1000)}).summary
    show(name, "WGAN seconds", seconds)
    for measure, values in summary.items():
        show(
            name,
            f"{measure} (patients {values.patients:.3f}, draws {values.draws:.3f})",
            values[list(samples)],
        )
    return samples.values()


def screening(name, cohort, fits, pools):
    """Each kept catalyst is refitted alone, from scratch and at a thousandth of the tolerance."""
    rows = []
    for nbs, pool in zip(fits, pools, strict=True):
        prepared = st.CatalysisClustering(nbs, metric="scm").prepare(cohort.mutations, pool)
        choice, refit, ids = (
            prepared.choose(cohort.survival),
            prepared.search.refit,
            prepared.ids[prepared.rows],
        )
        scores = [st.scm(pd.Series(x, ids), cohort.survival).average for x in (refit.baseline, choice.labels)]
        passed = []
        for tolerance in (refit.tolerance, refit.tolerance / 1000):
            refit.tolerance = tolerance
            alone = [refit.labelings([np.array([len(ids) + c])])[0] for c in choice.catalysts]
            passed.append(sum(st.scm(pd.Series(x, ids), cohort.survival).average > scores[0] for x in alone))
        drift = adjusted_rand_score(prepared.without_outcomes.labels, refit.baseline)
        rows.append((*scores, len(choice.catalysts), *passed, np.sum(choice.labels != refit.baseline), drift))
    columns = ["baseline", "catalysis", "kept", "rechecked", "tighter", "reassigned", "baseline_ari"]
    print(name, pd.DataFrame(rows, columns=columns).round(3).to_string(), sep="\n", flush=True)


for name in sys.argv[1:] or ["uterine", "bladder", "head_neck", "ovarian", "lung", "glioma"]:
    cohort = st.load_cohort(name)
    fits = agreement(name, cohort) if name != "glioma" else None
    if name in ("ovarian", "lung", "glioma"):
        pools = fidelity(name, cohort.mutations)
        if fits:
            screening(name, cohort, fits, pools)
