"""Agreement between studies, error control, and the delivered signature's AUC. About 12 minutes.

python tests/benchmarks/accuracy_signature.py [between] [carried] [delivered] [errors] [shuffled] [fakes] [coverage]
"""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.selection.filters import TTestFilter
from stratalyst.selection.kuncheva import kuncheva
from stratalyst.selection.scaling import robust_scale

PAPER = ["colon", "leukemia", "lymphoma", "prostate"]
PAIRS = {("freije", "phillips"): (30, 60, 120), ("scanb", "vdx"): (10, 20, 40)}
RANKERS = {
    "StableSelector": lambda X, y: st.StableSelector().fit(X, y),
    "StableSelector, 40 bootstraps": lambda X, y: st.EnsembleRFE(ranker=st.StableSelector()).fit(X, y),
    "t-test": lambda X, y: TTestFilter().fit(X, y),
    "CLA": lambda X, y: st.EnsembleRFE().fit(robust_scale(X), y),
    "CLA, unscaled": lambda X, y: st.EnsembleRFE().fit(X, y),
}


def each(function, cases):
    def quietly(case):
        warnings.filterwarnings("ignore", "The genes have all been scaled")  # lymphoma's are.
        return function(case)

    return pd.DataFrame(Parallel(-1)(delayed(quietly)(case) for case in cases))


def agreement(ranks, sizes):
    shared = [np.sum((ranks[0] <= size) & (ranks[1] <= size)) for size in sizes]
    return np.mean(
        [kuncheva(overlap, size, len(ranks[0])) for overlap, size in zip(shared, sizes, strict=True)]
    )


def between():
    """Each study ranks the shared genes. AUC is ridge logistic (C = 0.1), on genes standardised in each study"""
    rows, rng = {}, np.random.default_rng(0)
    for names, sizes in PAIRS.items():
        cohorts = list(map(st.load_cohort, names))
        genes = cohorts[0].expression.columns.intersection(cohorts[1].expression.columns)
        studies = [(cohort.expression[genes].to_numpy(), cohort.labels.to_numpy()) for cohort in cohorts]
        shuffles = [[(X, rng.permutation(y)) for X, y in studies] for _ in range(20)]
        for method, fit in RANKERS.items():
            ranks, aucs = [fit(X, y).ranking_ for X, y in studies], []
            for own, (X, y), (other, truth) in zip(ranks, studies, studies[::-1], strict=True):
                for size in sizes:
                    model = LogisticRegression(C=0.1).fit(stats.zscore(X[:, own <= size]), y)
                    aucs.append(
                        roc_auc_score(truth, model.decision_function(stats.zscore(other[:, own <= size])))
                    )
            chance = [agreement([fit(X, y).ranking_ for X, y in pair], sizes) for pair in shuffles]
            row = {"kuncheva": agreement(ranks, sizes), "auc": np.mean(aucs), "shuffled": np.mean(chance)}
            rows[method, ", ".join(names)] = row
    table = pd.DataFrame(rows).T
    return table.unstack().join(pd.concat({"mean": table.groupby(level=0).mean()}, axis=1).swaplevel(axis=1))


def carried():
    """The default signature of one study, frozen and tested on the other"""
    rows = {}
    for first, second in [*PAIRS, *(pair[::-1] for pair in PAIRS)]:
        ours = st.load_cohort(first)
        theirs = st.match_expression(st.load_cohort(second), ours)
        signature = st.Signature().fit(ours.expression, ours.labels)
        there = st.evaluation.check_signature(signature, theirs.expression, theirs.labels, ours.expression)
        held_out = st.validate_signature(signature, ours.expression, ours.labels).auc
        same = f"{there.genes.same_sign.sum()} of {len(there.genes)}" if there.auc else there.verdict
        rows[first, second] = {
            "genes": len(signature.genes_),
            "held out": held_out,
            "there": there.auc,
            "same": same,
        }
    return pd.DataFrame(rows).T.map(str)


def delivered():
    """The default signature and StableSelector's top 1%, on the same 300 subsamples"""
    rows = {}
    for name in PAPER:
        cohort = st.load_cohort(name)
        X, y = cohort.expression.to_numpy(), cohort.labels.to_numpy()
        logged = np.log2(X) if name == "colon" else np.log2(X.clip(100, 16000)) if name == "leukemia" else X
        options = {"n_subsamples": 300, "fractions": [0.01], "n_halvings": 0, "random_state": 1}
        study = st.stability_study({"stable": st.StableSelector()}, logged, y, **options)

        def score(test, X=X, y=y):
            fitted = st.Signature().fit(X[~test], y[~test])
            auc = roc_auc_score(y[test], fitted.predict_proba(X[test])[:, 1])
            return {"signature": auc, "genes": len(fitted.genes_)}

        scores = each(score, study.held_out)
        rows[name] = {
            "top 1%": study.summary.auc[0],
            "signature": scores.signature.mean(),
            "median genes": scores.genes.median(),
        }
    return pd.DataFrame(rows).assign(mean=lambda table: table.mean(axis=1))


def errors():
    """Mean share of false genes, and planted genes found; 200 cohorts of 2,000 correlated genes in each row"""

    def one(case):
        (n_samples, n_planted, effect), seed = case
        cohort = simulate_expression(
            random_state=seed, n_samples=n_samples, n_genes=2000, n_planted=n_planted, effect=effect
        )
        X, y = cohort.expression, cohort.labels
        fitted = st.Signature().fit(X, y)
        passing = fitted.table_.gene[fitted.table_.q_value <= 0.05]
        t_test = stats.false_discovery_control(stats.ttest_ind(X[y == "class 1"], X[y == "class 2"]).pvalue)
        lists = {
            "table": passing,
            "signature": fitted.genes_,
            "10 at most": st.Signature(n_genes=10).fit(X, y).genes_,
            "best 10 that pass": passing[:10],
            "t-test": X.columns[t_test <= 0.05],
        }
        row = {("", "samples, planted, effect"): str(case[0])}
        for name, genes in lists.items():
            true = genes.isin(cohort.planted).sum()
            row |= {("false", name): (len(genes) - true) / max(len(genes), 1), ("found", name): true}
        return row

    settings = [(20, 100, 1.5), (60, 20, 1.0), (60, 200, 0.7), (200, 50, 0.5)]
    table = each(one, [(setting, seed) for setting in settings for seed in range(200)])
    return table.groupby(table.columns[0], sort=False).mean().T.sort_index()


def shuffled():
    """Empty signatures among 100 shuffles of the labels"""
    counts = {}
    for name in [*PAPER, "srbct", "freije", "phillips", "scanb", "vdx"]:
        cohort = st.load_cohort(name)
        X, y = cohort.expression.to_numpy(), cohort.labels.to_numpy()

        def is_empty(seed, X=X, y=y):
            return not len(st.Signature().fit(X, np.random.default_rng(seed).permutation(y)).genes_)

        counts[name] = each(is_empty, range(100)).sum()
        counts[f"{name}, 6 against the rest"] = each(
            partial(is_empty, y=np.arange(len(y)) < 6), range(100)
        ).sum()
    return pd.DataFrame(counts).T


def fakes():
    """Signatures among 100 cohorts in which no gene differs between the classes"""

    def one(seed):
        rng = np.random.default_rng(seed)
        noise = simulate_expression(random_state=seed, n_samples=60, n_planted=0).expression.to_numpy()
        patients, y = np.arange(60) // 3, np.arange(60) // 30
        repeated = noise[patients] + 0.3 * noise.std(axis=0) * rng.normal(size=noise.shape)
        batch = np.where(rng.permutation(60) < 9, 1 - y, y)
        shifted = noise + np.outer(batch, rng.normal(size=1000) * (rng.random(1000) < 0.2))
        return {
            "three replicates each, undeclared": len(st.Signature().fit(repeated, y).genes_) > 0,
            "85% aligned batch": len(st.Signature().fit(shifted, y, covariates=batch).genes_) > 0,
            "the same batch, unrecorded": len(st.Signature().fit(shifted, y).genes_) > 0,
        }

    return each(one, range(100)).sum()


def coverage():
    """How often the held-out interval holds the signature's AUC on 2,000 new samples; 60 training samples"""

    def one(case):
        effect, seed = case
        cohort = simulate_expression(
            random_state=seed, n_samples=2060, n_genes=300, n_planted=10, effect=effect
        )
        X, y = cohort.expression, cohort.labels
        fitted = st.Signature().fit(X[:60], y[:60])
        auc = st.validate_signature(fitted, X[:60], y[:60], n_jobs=1).auc
        truth = roc_auc_score(y[60:], fitted.predict_proba(X[60:])[:, 1])
        above, below = truth > auc.high, truth < auc.low
        return {
            "effect": effect,
            "estimate": auc.value,
            "truth": truth,
            "truth above": above,
            "truth below": below,
        }

    return each(one, [(effect, seed) for effect in (0.7, 1.0) for seed in range(40)]).groupby("effect").mean()


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The genes have all been scaled")
    for part in (between, carried, delivered, errors, shuffled, fakes, coverage):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n{part.__doc__}\n{part().round(3).to_string()}", flush=True)
