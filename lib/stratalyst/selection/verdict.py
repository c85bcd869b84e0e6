"""What a signature's validation and its stability study show, in plain words."""

from typing import TYPE_CHECKING

import pandas as pd

from stratalyst.selection.logs import STANDARDISED
from stratalyst.selection.study import StabilityStudy

if TYPE_CHECKING:
    from stratalyst.selection.held_out import SignatureValidation
    from stratalyst.selection.signature import Signature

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


def signature_verdict(
    checked: SignatureValidation,
    study: StabilityStudy,
    shuffled: pd.DataFrame,
    method: str,
    fraction: float,
) -> str:
    """First what should carry over to another study: the held-out AUC, and agreement between disjoint halves.

    ``study`` and its `shuffled_scores` are read at one ``fraction`` of the genes, for the signature's ``method``.
    """
    signature = checked.signature
    if not len(signature.genes_):
        return " ".join([finding(checked), *caveats(signature)])
    rows = study.at_size(fraction).set_index("method")
    ours, t_test, random = rows.loc[method], rows.loc["t-test"], rows.loc["random"]
    chance = shuffled.kuncheva_disjoint.dropna()
    if pd.isna(ours.kuncheva_disjoint) or chance.empty:
        stability = "The cohort is too small to compare two halves with no patient in common."
    else:
        is_chance = 1 + (chance >= ours.kuncheva_disjoint).sum() > 0.05 * (1 + len(chance))
        outlook = "mostly other genes" if ours.kuncheva_disjoint < 0.5 else "largely the same genes"
        stability = (
            f"Between two halves with no patient in common, {ours.n_genes:.0f}-gene lists agree at "
            f"{ours.kuncheva_disjoint:.2f} (Kuncheva index; 1 is the same list), where shuffled labels give "
            f"{chance.mean():z.2f} and a plain t-test {t_test.kuncheva_disjoint:z.2f}. "
            f"{'That is within chance. ' if is_chance else ''}Another cohort of half this size would list {outlook}."
        )
    passing = (signature.table_.q_value <= signature.fdr).sum()
    control = (
        f"At {_rate(signature)} the test finds {passing:,} of {len(signature.table_):,} genes, and the "
        f"signature is chosen to hold that rate by itself. A random {random.n_genes:.0f}-gene list "
        f"reaches an AUC of {random.auc:.2f}."
    )
    return " ".join([finding(checked), stability, control, *caveats(signature)])


def finding(checked: SignatureValidation) -> str:
    """Whether there is a signature, and whether it classifies held-out samples."""
    signature, auc, pairs = checked.signature, checked.auc, checked.pairs.dropna()
    size, rate = len(signature.genes_), _rate(signature)
    passing = (signature.table_.q_value <= signature.fdr).sum()
    if signature.coinciding_:
        return f"The signature is empty. {confounded(signature.coinciding_)}"
    if passing and not size:
        return (
            f"The signature is empty: {passing:,} genes pass {rate} together, but no list as short as the size "
            "allowed holds that rate. Raise `n_genes`."
        )
    if not size:
        return (
            f"The signature is empty: no gene passes {rate}, so there is no evidence that the classes differ."
        )
    if pd.isna(auc.value):
        return f"The {size}-gene signature has no held-out AUC: no samples of two classes share their covariates."
    alike = " among samples that are alike in their covariates" if signature.covariates_ else ""
    claim = "tells" if auc.low > 0.5 else "is not shown to tell"
    words = f"The {size}-gene signature {claim} the classes apart: its held-out AUC{alike} is {auc}."
    if len(pairs) > 1:
        words += f" That is a mean over pairs of classes, and the hardest, {pairs.idxmin()}, have {pairs.min():.2f}."
    return words


def caveats(signature: Signature) -> list[str]:
    """What the fit allowed for, and what it could not."""
    sentences = []
    if signature.covariates_ and not signature.coinciding_:
        sentences.append(f"Every test is adjusted for {' and '.join(signature.covariates_)}.")
    if signature.n_incomplete_:
        sentences.append(
            f"Samples that lack a covariate, and so add less or nothing: {signature.n_incomplete_}."
        )
    if signature.n_replicates_:
        sentences.append(
            f"Samples that are near-identical to another, and count as that patient's: {signature.n_replicates_}."
        )
    if signature.standardised_:
        sentences.append(STANDARDISED)
    return sentences


def confounded(covariates: list[str]) -> str:
    names = " and ".join(covariates)
    return (
        f"No claim can be made, because the classes coincide with {names}: a gene that differs between them may "
        "owe that to either. It takes samples of each class under the same conditions to tell. If only one class "
        "stands apart, `data.keep` can leave it out."
    )


def _rate(signature: Signature) -> str:
    return f"a false discovery rate of {100 * signature.fdr:g}%"
