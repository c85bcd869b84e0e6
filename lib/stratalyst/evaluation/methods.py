"""A methods section, written from the estimators themselves, so that it says what was run."""

from collections.abc import Mapping
from typing import Any

from stratalyst.evaluation.validation import Validation
from stratalyst.selection.held_out import SignatureValidation
from stratalyst.selection.signature import ABOUT_AS_GOOD
from stratalyst.selection.study import StabilityStudy
from stratalyst.selection.verdict import NAMES
from stratalyst.subtyping.method import clusterer_of

_OF_EXPRESSION = (
    "Markers are each subtype's best genes against the rest by StableSelector. They describe the subtypes, and have no "
    "p-value. Prognostic genes pass a t-test of their normal scores against Cox martingale residuals, at "
    "a false discovery rate of 5%."
)


def generator_methods(generator: Any, n_candidates: int) -> str:
    return f"{n_candidates:,} candidate profiles came from {_described(generator)}, without outcomes."


def subtyping_methods(model: Any, *others: Any) -> str:
    """``others`` are the methods that the ``model`` was compared with."""
    compared = [f"For comparison, they also came from {_described(other)}." for other in others]
    return " ".join([f"Subtypes came from {_described(model)}.", *compared])


def evaluation_methods(validation: Validation | None, *, of_expression: bool = False) -> str:
    markers = (
        _OF_EXPRESSION
        if of_expression
        else (
            "Markers are genes mutated more or less often in a subtype than in the rest, with their selection "
            "frequency under ensemble SVM-RFE (Abeel et al. 2010). They describe the subtypes, and have no p-value."
        )
    )
    if validation is None:
        return markers
    early = "As a rival, NBS ended a fold's rounds once the odd and the even ones agreed. " * any(
        getattr(clusterer_of(own), "early_stop", False) for own in validation.estimators.values()
    )
    return (
        f"The whole procedure, any generator included, was cross-validated in {len(validation.folds)} folds (Simon "
        "et al. 2011). The p-value compares the log-rank statistic of the pooled held-out subtypes, in order of "
        f"training risk, with {len(validation.null)} repeats under permuted outcomes. Concordance counts pairs "
        "within a fold, and its interval takes the fitted models as given. Reproducibility is the mean agreement "
        f"between two folds' models on the whole cohort. {early}{markers}"
    )


def selection_methods(
    checked: SignatureValidation, methods: Mapping[str, Any], study: StabilityStudy, n_shuffles: int
) -> str:
    """How the signature was made and validated, and how the ``study`` compared its ``methods``."""
    signature = checked.signature
    settings = {name: value for ranker in methods.values() for name, value in ranker.get_params().items()}
    selector = next(
        (NAMES.get(name, name) for name, own in methods.items() if own is signature.selector), None
    )
    adjusted = f", adjusted for {' and '.join(signature.covariates_)}" * bool(signature.covariates_)
    size = (
        f"Its size was the smallest within {ABOUT_AS_GOOD} of the best AUC in an inner cross-validation."
        if signature.n_genes is None
        else "Its upper size was set beforehand."
    )
    sentences = [
        f"Each gene's log values had a moderated test (Smyth 2004){adjusted}, a patient's samples of one class being",
        "averaged, and a q-value (Benjamini and Hochberg 1995).",
        f"The signature is the best genes by {selector or signature.selector or NAMES['stable']} that hold a",
        f"false discovery rate of {100 * signature.fdr:g}% by themselves (Blanchard and Roquain 2008). {size}",
        "The classifier is a shrunken linear discriminant.",
        f"All of this was repeated in {checked.n_rounds} rounds of {checked.n_folds}-fold cross-validation,",
        "and the AUC has the interval of Newcombe (2006).",
        f"Gene rankings were compared on {len(study.held_out)} stratified 90% subsamples (Abeel et al. 2010).",
        "StableSelector ranks by (|difference of means| − 1.5 standard errors) / (s + 4 × median s) on log values.",
        "For the other methods, each gene was centred on its training median and divided by its training IQR / 1.35.",
    ]
    if "drop_fraction" in settings:
        cost = "chosen by 5-fold grid search" if settings["C"] == "search" else f"= {settings['C']:g}"
        dropped = f"{settings['drop_fraction']:.0%} of the remaining genes"
        sentences.append(f"SVM-RFE (Guyon et al. 2002; C {cost}) dropped {dropped} per round.")
    if "n_bootstraps" in settings:
        sentences.append(f"CLA and CWA aggregated it over {settings['n_bootstraps']} bootstraps.")
    sentences += [
        "Stability is the mean pairwise index of Kuncheva (2007), and AUC is that of a linear SVM (C = 1)",
        f"refitted on each list and scored on the held-out 10%. The level of chance is that of {n_shuffles} shuffles",
        "of the labels.",
    ]
    return " ".join(sentences)


def _described(estimator: Any) -> str:
    return estimator.describe() if hasattr(estimator, "describe") else repr(estimator)
