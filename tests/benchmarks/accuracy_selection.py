"""Stability and AUC at 1% of genes, exactness, and the shuffled-label null. About 7 minutes on one core.

python tests/benchmarks/accuracy_selection.py [exactness] [paper] [unseen] [simulated] [shuffled]
"""

import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from svc_loop import plain_rfe

import stratalyst as st
from stratalyst.data.load import load_data
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.data.spec import DataSpec
from stratalyst.selection.filters import WilcoxonFilter
from stratalyst.selection.scaling import robust_scale

PAPER = ["colon", "leukemia", "lymphoma", "prostate"]
METHODS = {
    "rfe": st.SVMRFE(),
    "cla": st.EnsembleRFE(),
    "cwa": st.EnsembleRFE(aggregation="cwa"),
    "stable": st.StableSelector(),
    "wilcoxon": WilcoxonFilter(),
}


def study(cohort, labels=None, **options):
    labels = cohort.labels if labels is None else labels
    return st.stability_study(METHODS, cohort.expression, labels, fractions=[0.01], **options)


def by_set(summaries, measures=("kuncheva", "auc", "kuncheva_disjoint")):
    table = pd.concat(summaries, names=["set"]).reset_index()
    return pd.concat(
        {
            measure: table.pivot_table(
                measure, "method", "set", sort=False, margins=True, margins_name="mean"
            )[:-1]
            for measure in measures
        }
    )


def exactness():
    """Share of ranks equal to those of a loop around SVC(tol=1e-9)"""
    rows = {}
    for name in [*PAPER, "srbct"]:
        cohort = st.load_cohort(name)
        X, y = robust_scale(cohort.expression.to_numpy(float)), cohort.labels.to_numpy()
        reference = plain_rfe(X, y)
        equal = st.SVMRFE().fit(X, y).ranking_ == reference
        rows[name] = {"top 1%": equal[reference <= round(0.01 * X.shape[1])].mean(), "all": equal.mean()}
    return pd.DataFrame(rows)


def paper():
    """The paper's four sets, logged where they are not; 500 subsamples"""
    cohorts = {name: st.load_cohort(name) for name in PAPER}
    cohorts["colon"].expression = np.log2(cohorts["colon"].expression)
    cohorts["leukemia"].expression = np.log2(
        cohorts["leukemia"].expression.clip(100, 16000)
    )  # As Dudoit et al. 2002.
    return by_set({name: study(cohort).summary for name, cohort in cohorts.items()})


def unseen():
    """Sets that played no part in StableSelector's design; 200 subsamples"""
    cohorts = {"srbct": st.load_cohort("srbct")}
    formats = Path(os.environ.get("STRATALYST_DATA", ".")).resolve().parent / "formats"
    if formats.is_dir():
        cohorts["GSEA leukaemia"] = load_data(
            DataSpec(expression=formats / "gsea/Leukemia_hgu95av2.gct", labels=formats / "gsea/Leukemia.cls")
        )
        series = formats / "geo/GSE7621_series_matrix.txt.gz"
        cohorts["GSE7621"] = load_data(DataSpec(expression=series, label_column="characteristic_1"))
    return by_set({name: study(cohort, n_subsamples=200).summary for name, cohort in cohorts.items()})


def simulated():
    """Five simulated cohorts of each kind, 20 of 2,000 genes planted; 10 subsamples each"""
    summaries = {}
    for n_samples, n_classes, effect in [(80, 2, 0.9), (200, 2, 0.55), (120, 4, 0.9)]:
        repeats = []
        for seed in range(5):
            cohort = simulate_expression(
                random_state=seed, n_samples=n_samples, n_genes=2000, n_classes=n_classes, effect=effect
            )
            result = study(cohort, n_subsamples=10, n_halvings=0)
            found = result.selection_frequency(0.01).loc[cohort.planted].mean()
            repeats.append(result.summary.assign(planted_found=found.to_numpy()))
        summaries[f"{n_samples} samples, {n_classes} classes"] = pd.concat(repeats)
    return by_set(summaries, ["kuncheva", "auc", "planted_found"])


def shuffled():
    """AUC over 20 shuffles of the labels of each of the four sets; 5 subsamples each"""
    rng = np.random.default_rng(0)
    summaries = [
        study(cohort, rng.permutation(cohort.labels), n_subsamples=5, n_halvings=0, random_state=seed).summary
        for cohort in map(st.load_cohort, PAPER)
        for seed in range(20)
    ]
    return pd.concat(summaries).groupby("method", sort=False).auc.agg(["mean", "sem"])


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The genes have all been scaled")  # lymphoma's are.
    for part in (exactness, paper, unseen, simulated, shuffled):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n{part.__doc__}\n{part().round(4).to_string()}", flush=True)
