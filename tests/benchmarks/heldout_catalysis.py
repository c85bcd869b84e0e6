"""Held-out concordance of NBS, the paper's screening and guided catalysis on the six named cohorts.

    python tests/benchmarks/heldout_catalysis.py [REPEATS [OUT.csv]]

Every method gets the same folds and its default settings. A repeat takes about 15 core-minutes.
"""

import sys

import numpy as np
import pandas as pd

import stratalyst as st
from stratalyst.evaluation.controls import vary
from stratalyst.evaluation.folds import held_out_subtypes
from stratalyst.subtyping.simple_generators import Resampler
from stratalyst.survival.concordance import Estimate

COHORTS = {"glioma": 3, "uterine": 4, "bladder": 4, "head_neck": 4, "ovarian": 4, "lung": 6}
METHODS = {
    "nbs_subtype": "NBS",
    "paper": "screening on SCM",
    "subtype": "guided catalysis",
    "resampled": "guided, resampled patients",
    "risk_score": "supervised score",
}


def mean(estimates, combine):
    """Repeats share their patients, so influences add by patient; cohorts share none."""
    influence = combine([estimate.influence / len(estimates) for estimate in estimates])
    return Estimate(np.mean([estimate.value for estimate in estimates]), influence)


def evaluate(name, repeats):
    cohort, results = st.load_cohort(name), []
    model = st.CatalysisClustering(st.NBS(cohort.network, COHORTS[name]))
    for seed in range(repeats):
        result = st.validate(model, cohort.mutations, cohort.survival, n_permutations=0, random_state=seed)
        table = result.held_out
        table["paper"] = held_out_subtypes(vary(result, cohort.mutations, metric="scm"), table)
        table["resampled"] = held_out_subtypes(vary(result, cohort.mutations, generator=Resampler()), table)
        results.append({method: result.estimate(column) for column, method in METHODS.items()})
        print(name, seed, {method: round(e.value, 3) for method, e in results[-1].items()}, flush=True)
    return {method: mean([result[method] for result in results], sum) for method in METHODS.values()}


if __name__ == "__main__":
    found = {name: evaluate(name, int(sys.argv[1]) if len(sys.argv) > 1 else 2) for name in COHORTS}
    found["mean"] = {m: mean([found[name][m] for name in COHORTS], np.concatenate) for m in METHODS.values()}
    rows = [
        (name, method, e.value, (e - own["NBS"]).value, *(e - own["NBS"]).interval)
        for name, own in found.items()
        for method, e in own.items()
    ]
    table = pd.DataFrame(rows, columns=["cohort", "method", "concordance", "gain", "low", "high"]).round(4)
    print(table.to_string(index=False))
    if len(sys.argv) > 2:
        table.to_csv(sys.argv[2], index=False)
