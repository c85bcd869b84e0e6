"""Simulated cohorts: false alarms on noise, and recovery of planted structure.

python tests/benchmarks/simulate_catalysis.py
"""

import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import chi2
from sklearn.metrics import roc_auc_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations

METHODS = ("guided", "scm", "logrank")


def model_for(cohort, method, n_rounds, n_candidates, seed):
    if method == "guided":
        return st.GuidedClustering(cohort.network, 3, random_state=seed)
    options = {"n_candidates": n_candidates, "random_state": seed, "n_jobs": 1}
    return st.CatalysisClustering(st.NBS(cohort.network, 3, n_rounds), st.Resampler(), method, **options)


def ordinary_test_fires(subtypes, survival):
    return chi2.sf(st.evaluation.logrank(subtypes, survival, n_permutations=1).statistic, 2) <= 0.05


def false_alarms(method, seed):
    """Which tests fire where survival is noise."""
    cohort = simulate_mutations(n_patients=90, n_genes=200, drivers=2, hazard_ratio=1, random_state=seed)
    X, y = cohort.mutations, cohort.survival[["time", "event"]]
    model = model_for(cohort, method, 15, 50, seed).fit(X, y)
    rivals = [st.NBS(cohort.network, 3, 3)] * (method == "guided")
    checked = st.validate(model, X, y, 3, 39, seed, n_jobs=1, rivals=rivals)
    delivered = st.deliver(model, checked, X, y)
    return {
        "validate": checked.p_value <= 0.05,
        "ordinary test, as fitted": ordinary_test_fires(model.subtypes_, y),
        "ordinary test, as delivered": ordinary_test_fires(delivered.subtypes_, y),
        "risk score delivered": delivered.assigner_.risk_weights is not None,
    }


def recovery(hazard_ratio, seed):
    """On 500 new patients: the AUC for carrying the hidden module, and agreement with the planted subtypes."""
    cohort = simulate_mutations(
        n_patients=800, hazard_ratio=1, hidden_hazard_ratio=hazard_ratio, random_state=seed
    )
    X, new = cohort.mutations[:300], cohort.mutations[300:]
    fits = {m: model_for(cohort, m, 30, 300, seed).fit(X, cohort.survival) for m in ("guided", "scm")}
    fits["NBS"] = fits["scm"].clusterer_
    carrier = new[cohort.planted["hidden"]].sum(axis=1) >= 2
    found = {("AUC", "risk score"): roc_auc_score(carrier, fits["guided"].risk(new))}
    for name, fit in fits.items():
        subtypes = pd.Series(fit.assigner_.subtypes[fit.predict(new)], new.index)
        found["AUC", name] = roc_auc_score(carrier, subtypes)
        found["planted", name] = st.evaluation.agreement(subtypes, cohort.reference)
    return found


def over_seeds(job, setting, count):
    return pd.DataFrame(Parallel(-1)(delayed(job)(setting, seed) for seed in range(1000, 1000 + count)))


if __name__ == "__main__":
    for method in METHODS:
        print(
            f"{method}, of 200 null cohorts:",
            over_seeds(false_alarms, method, 200).sum().to_dict(),
            flush=True,
        )
    for ratio in (1, 1.5, 2, 3, 5):
        found = over_seeds(recovery, ratio, 10).agg(["mean", "sem"]).round(3)
        print(f"hazard ratio {ratio}:", found.to_dict("list"), flush=True)
