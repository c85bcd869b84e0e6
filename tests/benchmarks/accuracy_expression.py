"""Subtypes from expression: known classes, a second study, null cohorts and growth. Needs the `bench` extra.

python tests/benchmarks/accuracy_expression.py [known] [across] [null] [growth]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lifelines.utils import concordance_index
from scipy.stats import zscore
from sklearn.model_selection import GridSearchCV, KFold

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_subtypes


def known():
    """SCAN-B, k = 4: held-out subtypes against PAM50, under five seeds"""
    cohort, rows = st.load_cohort("scanb"), []
    X, survival = cohort.expression, cohort.survival
    for seed in range(5):
        model = st.GuidedClustering(n_clusters=4, random_state=seed).fit(X, survival)
        delivered = st.deliver(model, st.validate(model, X, survival, random_state=seed), X, survival)
        checked, markers = delivered.validation, st.evaluation.expression_markers(delivered.subtypes_, X)
        rows.append(
            {
                "pooled": st.evaluation.agreement(checked.held_out.subtype, cohort.known_classes),
                "reproducibility": checked.reproducibility,
                "p": checked.p_value,
                "ESR1's best rank": markers["rank"][markers.gene == "ESR1"].min(),
            }
        )
    return pd.DataFrame(rows)


def coxnet(X, survival, new):
    """Tuned by five folds, on the 2,000 most variable shared genes, standardised in each study."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    genes = X[new.columns].var().nlargest(2000).index
    values, y = zscore(X[genes].to_numpy()), Surv.from_arrays(survival.event, survival.time)
    path = CoxnetSurvivalAnalysis(l1_ratio=0.5, n_alphas=20, alpha_min_ratio=0.05).fit(values, y).alphas_
    grid = {"alphas": [[alpha] for alpha in path[1:]]}
    with warnings.catch_warnings(action="ignore"):
        search = GridSearchCV(
            CoxnetSurvivalAnalysis(l1_ratio=0.5), grid, cv=KFold(5, shuffle=True, random_state=0)
        )
        return search.fit(values, y).predict(zscore(new[genes].to_numpy()))


def across():
    """Concordance in the other study, k = 3. "delivered" is what validation let through"""
    rows = {}
    for first, second in [("freije", "phillips"), ("phillips", "freije")]:
        ours = st.load_cohort(first)
        theirs = st.match_expression(st.load_cohort(second), ours)
        X, survival = ours.expression, ours.survival
        model = st.GuidedClustering(n_clusters=3, random_state=0).fit(X, survival)
        delivered = st.deliver(model, st.validate(model, X, survival), X, survival)
        fits = {"fitted": model, "delivered": delivered, "k-means": model.rival().fit(X, survival)}
        risks = {"Coxnet": coxnet(X, survival, theirs.expression)}
        for name, fit in fits.items():
            assigned = st.evaluation.check_independent(
                fit, theirs.expression, theirs.survival, X, survival
            ).assigned
            risks |= {f"{name} {column}": own for column, own in assigned.filter(["subtype", "risk"]).items()}
        outcome = theirs.survival
        rows[first] = {
            name: concordance_index(outcome.time, -risk, outcome.event) for name, risk in risks.items()
        }
        for name, keep in [("20 seeds", 1), ("20 draws of 90%", 0.9)]:
            refits = [
                model.set_params(random_state=seed)
                .fit(X.sample(frac=keep, random_state=seed), survival)
                .assigner_
                for seed in range(20)
            ]
            labels = [own.subtypes[own.predict(own.recentred(theirs.expression))] for own in refits]
            rows[first][f"subtype, {name}"] = np.mean(
                [concordance_index(outcome.time, -own, outcome.event) for own in labels]
            )
    return pd.DataFrame(rows).assign(mean=lambda table: table.mean(axis=1))


def null():
    """Of 200 cohorts in which survival has no link with expression, those where a test fires"""
    real = {name: st.load_cohort(name) for name in ("freije", "scanb")}

    def one(kind, seed):
        rng, batches = np.random.default_rng(seed), None
        cohort = real.get(kind) or simulate_subtypes(seed, 100, hazard_ratio=1)
        X, survival = cohort.expression.iloc[:, :3000], cohort.survival
        survival = survival.set_axis(rng.permutation(survival.index))
        if kind == "batches that differ in both":
            batches = pd.DataFrame({"batch": rng.integers(2, size=len(X))}, X.index)
            X = X + batches.to_numpy() * rng.normal(0, 0.5, X.shape[1])
            survival["time"] /= 1 + 2 * batches.batch
        model = st.GuidedClustering(n_clusters=3, batches=batches, random_state=seed)
        checked = st.validate(model, X, survival, n_permutations=39, random_state=seed, n_jobs=1)
        genes = st.evaluation.prognostic_genes(X, survival, batches)
        fired = {
            "subtypes": checked.p_value,
            "risk score": checked.risk_p_value,
            "genes": genes.q_value.min(),
        }
        return pd.Series(fired) <= 0.05

    kinds = ["simulated", "batches that differ in both", *real]
    return pd.DataFrame(
        {kind: sum(Parallel(-1)(delayed(one)(kind, seed) for seed in range(200))) for kind in kinds}
    )


def growth():
    """Seconds to fit and validate all three methods, and to test the genes, on random blends of SCAN-B's samples"""
    cohort, rng, rows = st.load_cohort("scanb"), np.random.default_rng(0), {}
    for size in (400, 4000):
        ids, values = [f"p{i:05}" for i in range(size)], cohort.expression.to_numpy()
        blends = rng.normal(size=(size, 400)) @ (values - values.mean(axis=0)) / 20
        X = pd.DataFrame(blends + rng.normal(0, 0.3, blends.shape), ids, cohort.expression.columns)
        survival = cohort.survival.iloc[rng.integers(400, size=size)].set_axis(ids)
        started = time.perf_counter()
        model = st.GuidedClustering(n_clusters=4, random_state=0).fit(X, survival)
        paper = st.CatalysisClustering(model.rival(), random_state=0).fit(X, survival)
        st.deliver(model, st.validate(model, X, survival, rivals=[paper]), X, survival)
        st.evaluation.prognostic_genes(X, survival)
        rows[size] = time.perf_counter() - started
    return pd.Series(rows | {"ratio": rows[4000] / rows[400]})


if __name__ == "__main__":
    for part in (known, across, null, growth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n{part.__doc__}\n{part().round(3).to_string()}", flush=True)
