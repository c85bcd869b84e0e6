"""Held-out concordance of NBS, the paper's catalysis and guided clustering on the six TCGA cohorts.

    python tests/benchmarks/heldout_catalysis.py [REPEATS [OUT.csv]]

Every method gets the same folds and its default settings. A repeat takes about 20 core-minutes.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.base import clone

import stratalyst as st
from stratalyst.survival.concordance import Estimate

COHORTS = {"glioma": 3, "uterine": 4, "bladder": 4, "head_neck": 4, "ovarian": 4, "lung": 6}


def mean(estimates, combine):
    """Repeats share their patients, so influences add by patient; cohorts share none."""
    influence = combine([estimate.influence / len(estimates) for estimate in estimates])
    return Estimate(np.mean([estimate.value for estimate in estimates]), influence)


def without_wgan(result, X):
    """The same folds and NBS fits, with resampled patients as the candidates."""
    labelings = []
    for fold in result.folds:
        model = clone(fold.prepared.model).set_params(generator=st.Resampler())
        prepared = model.prepare(X[~fold.held_out], None, fold.prepared.clustering)
        labelings.append(fold.labels(prepared.choose(result.patients[~fold.held_out])))
    return result.score(result.risk_groups(np.array(labelings)))


def evaluate(name, repeats):
    cohort, results = st.load_cohort(name), []
    X, k = cohort.mutations.sort_index(), COHORTS[name]
    paper, ours = st.CatalysisClustering(st.NBS(cohort.network, k)), st.GuidedClustering(cohort.network, k)
    for seed in range(repeats):
        result = st.validate(paper, X, cohort.survival, n_permutations=0, random_state=seed, rivals=[ours])
        found = {method: result.estimate(method) for method in result.estimators}
        found |= {
            "catalysis, resampled": without_wgan(result, X),
            "risk score": result.score(result.risk_score),
        }
        results.append(found)
        print(name, seed, {method: round(e.value, 3) for method, e in found.items()}, flush=True)
    return {method: mean([result[method] for result in results], sum) for method in results[0]}


if __name__ == "__main__":
    found = {name: evaluate(name, int(sys.argv[1]) if len(sys.argv) > 1 else 1) for name in COHORTS}
    found["mean"] = {m: mean([found[name][m] for name in COHORTS], np.concatenate) for m in found["glioma"]}
    rows = [
        (name, method, e.value, (e - own["NBS"]).value, *(e - own["NBS"]).interval)
        for name, own in found.items()
        for method, e in own.items()
    ]
    table = pd.DataFrame(rows, columns=["cohort", "method", "concordance", "gain", "low", "high"]).round(4)
    print(table.to_string(index=False))
    if len(sys.argv) > 2:
        table.to_csv(sys.argv[2], index=False)
