"""Subtypes and risk scores on many real cohorts, in five folds, with one set of defaults.

    python tests/benchmarks/scoreboard.py [development | others]

It needs the `bench` extra. Guided clustering was designed on the 14 development cohorts, and not on the others.

- concordance: Harrell's, within folds, of held-out subtypes in order of training risk, or of a risk score.
- known: the adjusted Rand index of held-out subtypes with classes that others defined, averaged over folds.
- reproducible: each fold's model labels the whole cohort; the mean index over the ten pairs of models.
- seeds: the mean index between fits of the whole cohort under three seeds.
"""

import sys
import warnings
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

import stratalyst as st
from stratalyst.evaluation.folds import deal_folds
from stratalyst.evaluation.reproducibility import mean_rand_index
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes

COHORTS = {  # Codes in capitals are MSK-MET's tumour types.
    "development": dict(glioma=3, uterine=4, head_neck=2, bladder=3, lung=3, UCEC=3, BRCA=3, MEL=3, CHOL=3)
    | dict(CRC=2, THCA=2, LUAD=3, PRAD=3, BLCA=3),
    "others": dict(ovarian=4, PAAD=3, OV=3, LUSC=3, STAD=2, CCRCC=3, GIST=3, ESCA=3, SCLC=3, PANET=3),
}
WITHOUT_CLASSES = {"BLCA"}  # Its two classes are sites, not molecular.
MOST_PATIENTS = 1200


@cache
def named(name):
    return st.load_cohort(name, network="cancer_subnetwork")


def load(name):
    cohort = named("msk_met" if name.isupper() else name)
    ids = cohort.mutations.index.sort_values()
    if name.isupper():
        own = cohort.survival.query("tumor_type == @name")
        ids = own.sample(min(len(own), MOST_PATIENTS), random_state=0).index.sort_values()
    known = None if cohort.known_classes is None else cohort.known_classes.reindex(ids)
    has_classes = known is not None and known.nunique() > 1 and name not in WITHOUT_CLASSES
    survival = cohort.survival[["time", "event"]].reindex(ids).astype(float)
    return cohort.mutations.loc[ids], survival, cohort.network, known if has_classes else None


def peers(X, y, training):
    """scikit-survival's scores, from the 100 commonest genes and log burden."""
    genes = X[training].sum().sort_values(ascending=False, kind="stable").index[:100]
    features = np.column_stack([X[genes], np.log1p(X.sum(axis=1))])
    known = training & y.time.notna().to_numpy()
    x, target = features[known], Surv.from_arrays(y.event[known] == 1, y.time[known])
    forest = RandomSurvivalForest(200, min_samples_leaf=15, low_memory=True, random_state=0, n_jobs=-1)
    net = CoxnetSurvivalAnalysis(l1_ratio=0.5, n_alphas=15, alpha_min_ratio=0.05)
    with warnings.catch_warnings(action="ignore"):  # The largest penalty leaves no gene, as it should.
        grid = {"alphas": [[alpha] for alpha in net.fit(x, target).alphas_]}
        splits = list(StratifiedKFold(3, shuffle=True, random_state=0).split(x, target["event"]))
        tuned = GridSearchCV(net, grid, cv=splits, error_score=0.5).fit(x, target)
    return {"Coxnet": tuned.predict(features), "forest": forest.fit(x, target).predict(features)}


def score(name, k):
    X, y, network, known = load(name)
    folds = deal_folds(X.index, 5, 0)
    nbs, ours = st.NBS(network, k, random_state=0), st.GuidedClustering(network, k, random_state=0)
    subtypes, risks = {"NBS": [], "guided": [], "guided, unsteered": []}, {}
    for training in (folds != number for number in range(5)):
        guided = clone(ours).fit(X[training], y)
        unsteered = clone(ours).fit(X[training])
        numbers = risk_ranks(unsteered.labels_, Outcomes.of(y[training]))
        subtypes["NBS"].append(in_order_of_risk(clone(nbs).fit(X[training], y), X))
        subtypes["guided"].append(in_order_of_risk(guided, X))
        subtypes["guided, unsteered"].append(numbers[unsteered.predict(X)])
        for method, risk in {"risk score": guided.risk(X).to_numpy(), **peers(X, y, training)}.items():
            risks.setdefault(method, []).append(risk)

    placed = (np.array(list(subtypes.values())) > 0).all(axis=(0, 1))
    outcomes, rows = Outcomes.of(y.where(pd.Series(placed, y.index))), {}
    for method, values in (subtypes | risks).items():
        held_out = np.array(values)[folds, np.arange(len(X))]
        rows[method] = {"concordance": concordance(held_out, outcomes, folds).value}
        if method in subtypes:
            rows[method]["reproducible"] = mean_rand_index(np.array(values)[:, placed])
        if method in subtypes and known is not None:
            by_fold = pd.Series(held_out, X.index)[placed].groupby(folds[placed])
            rows[method]["known"] = by_fold.agg(st.evaluation.agreement, known).mean()
    fits = [clone(ours).set_params(random_state=seed).fit(X, y).subtypes_ for seed in range(3)]
    rows["guided"]["seeds"] = np.mean([st.evaluation.agreement(*pair) for pair in combinations(fits, 2)])
    return pd.DataFrame(rows).T


def in_order_of_risk(model, X):
    return model.assigner_.subtypes[model.predict(X)]


if __name__ == "__main__":
    for group in sys.argv[1:] or COHORTS:
        tables = {}
        for name, k in COHORTS[group].items():
            tables[name] = score(name, k)
            print(name, tables[name].round(3).to_string(na_rep=""), sep="\n", flush=True)
        by_method = pd.concat(tables).groupby(level=1, sort=False)
        print(f"\nMeans of the {group} cohorts", by_method.mean().round(4).to_string(na_rep=""), sep="\n")
        seeds = pd.concat(tables).seeds
        print(f"Between seeds: median {seeds.median():.3f}, least {seeds.min():.3f}")
