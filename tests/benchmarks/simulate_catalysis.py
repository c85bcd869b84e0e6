"""Catalysis on simulated cohorts: false alarms on noise, and recovery of weak structure that drives survival.

python tests/benchmarks/simulate_catalysis.py
"""

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.metrics import roc_auc_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.subtyping.simple_generators import Resampler
from stratalyst.survival.logrank import logrank, risk_ranks
from stratalyst.survival.outcomes import Outcomes


def model_for(cohort, metric, n_rounds, n_candidates, seed):
    nbs = st.NBS(cohort.network, 3, n_rounds)
    return st.CatalysisClustering(
        nbs, Resampler(), metric, n_candidates=n_candidates, random_state=seed, n_jobs=1
    )


def recovery(hazard_ratio, seed):
    """AUC, on 500 new patients, of a subtype's training risk for carrying the hidden module."""
    cohort = simulate_mutations(
        n_patients=800, hazard_ratio=1, hidden_hazard_ratio=hazard_ratio, random_state=seed
    )
    X, new, outcomes = cohort.mutations[:300], cohort.mutations[300:], Outcomes.of(cohort.survival[:300])
    fits = {
        m: model_for(cohort, m, 30, 300, seed).fit(X, cohort.survival) for m in ("scm", "logrank", "risk")
    }
    carrier = new[cohort.planted["hidden"]].sum(axis=1) >= 2
    return {
        name: roc_auc_score(carrier, risk_ranks(fit.labels_, outcomes)[fit.predict(new)])
        for name, fit in {"NBS": fits["scm"].clusterer_, **fits}.items()
    }


def false_alarms(metric, seed):
    """Whether the validation, and the paper's in-sample χ² test, fire where survival is noise."""
    cohort = simulate_mutations(n_patients=90, n_genes=200, drivers=2, hazard_ratio=1, random_state=seed)
    model, X, y = model_for(cohort, metric, 15, 50, seed), cohort.mutations, cohort.survival
    naive = chi2.sf(logrank(pd.Series(model.fit_predict(X, y), X.index), y, n_permutations=1).statistic, 2)
    return st.validate(model, X, y, 3, 39, seed, n_jobs=1).p_value <= 0.05, naive <= 0.05


for metric in ("risk", "scm", "logrank"):
    valid, naive = np.sum([false_alarms(metric, seed) for seed in range(1000, 1200)], axis=0)
    print(
        f"{metric}: p <= 0.05 in {valid} of 200 null cohorts; the in-sample test fires in {naive}", flush=True
    )
for ratio in (1, 1.5, 2, 3, 5):
    found = pd.DataFrame([recovery(ratio, seed) for seed in range(1000, 1010)])
    print(f"hazard ratio {ratio}:", found.agg(["mean", "sem"]).round(3).to_dict("list"), flush=True)
