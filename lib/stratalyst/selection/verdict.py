"""What a stability study shows, in plain words."""

import pandas as pd

from stratalyst.selection.study import StabilityStudy

NAMES = {
    "stable": "StableSelector",
    "cla": "CLA",
    "cwa": "CWA",
    "rfe": "SVM-RFE",
    "t-test": "t-test",
    "wilcoxon": "Wilcoxon",
    "random": "Random genes",
}
"""How the methods are called in text and figures."""


def signature_verdict(study: StabilityStudy, shuffled: pd.DataFrame, method: str, fraction: float) -> str:
    """Whether the method's signature classifies, whether its genes would recur, and how the controls fare.

    The p-value is (1 + shuffles with as high an AUC) / (1 + shuffles).
    """
    rows = study.at_size(fraction).set_index("method")
    ours, t_test, random = rows.loc[method], rows.loc["t-test"], rows.loc["random"]
    as_high = int((shuffled.auc >= ours.auc).sum())
    p_value = (1 + as_high) / (1 + len(shuffled))
    signature = f"{ours.n_genes:.0f}-gene signature ({NAMES.get(method, method)})"
    evidence = (
        f"its mean AUC on held-out samples is {ours.auc:.2f}, which {as_high} of {len(shuffled)} runs with "
        f"shuffled labels reached (p {'=' if as_high else '≤'} {p_value:.2g})."
    )
    if p_value <= 0.05:
        sentences = [f"The {signature} tells the classes apart: {evidence}"]
    else:
        sentences = [f"There is no evidence that the {signature} tells the classes apart: {evidence}"]

    sentences.append(
        f"Its stability (Kuncheva index; 1 is the same genes, 0 is chance) is {ours.kuncheva:.2f} when a "
        f"tenth of the samples is left out; shuffled labels give {shuffled.kuncheva.mean():.2f}."
    )
    if pd.isna(ours.kuncheva_disjoint):
        sentences.append("The cohort is too small to compare two halves with no patient in common.")
    else:
        outlook = "a mostly different" if ours.kuncheva_disjoint < 0.5 else "a largely similar"
        sentences.append(
            f"Between two halves with no patient in common it is {ours.kuncheva_disjoint:.2f}, so a new "
            f"cohort of half this size would give {outlook} list."
        )
    sentences.append(
        f"A plain t-test scores {t_test.kuncheva:.2f} for stability and {t_test.auc:.2f} for AUC, and as "
        f"many random genes reach an AUC of {random.auc:.2f}."
    )
    return " ".join(sentences)
