"""A methods section, written from the estimators themselves, so that it says what was run."""

from collections.abc import Mapping
from typing import Any

from stratalyst.evaluation.validation import Validation
from stratalyst.selection.study import StabilityStudy
from stratalyst.selection.verdict import NAMES


def generator_methods(generator: Any, n_candidates: int) -> str:
    return f"{n_candidates:,} candidate profiles came from {_described(generator)}, without outcomes."


def subtyping_methods(model: Any, *others: Any) -> str:
    """``others`` are the methods that the ``model`` was compared with."""
    compared = [f"For comparison, they also came from {_described(other)}." for other in others]
    return " ".join([f"Subtypes came from {_described(model)}.", *compared])


def evaluation_methods(validation: Validation | None) -> str:
    markers = (
        "Markers are genes mutated more or less often in a subtype than in the rest, with their selection "
        "frequency under ensemble SVM-RFE (Abeel et al. 2010). They describe the subtypes, and have no p-value."
    )
    if validation is None:
        return markers
    return (
        f"The whole procedure, any generator included, was cross-validated in {len(validation.folds)} folds (Simon "
        "et al. 2011). The p-value compares the log-rank statistic of the pooled held-out subtypes, in order of "
        f"training risk, with {len(validation.null)} repeats under permuted outcomes. Concordance counts pairs "
        "within a fold, and its interval takes the fitted models as given. Reproducibility is the mean agreement "
        f"between two folds' models on the whole cohort. {markers}"
    )


def selection_methods(
    methods: Mapping[str, Any], study: StabilityStudy, method: str, fraction: float, n_shuffles: int
) -> str:
    """``methods`` are those that the ``study`` compared, and ``method`` is the one that chose the signature."""
    settings = {name: value for ranker in methods.values() for name, value in ranker.get_params().items()}
    sentences = [
        f"Gene rankings were compared on {len(study.held_out)} stratified 90% subsamples (Abeel et al. 2010).",
        "Each gene was centred on its training median and divided by its training IQR / 1.35.",
    ]
    if "drop_fraction" in settings:
        cost = "chosen by 5-fold grid search" if settings["C"] == "search" else f"= {settings['C']:g}"
        dropped = f"{settings['drop_fraction']:.0%} of the remaining genes"
        sentences.append(f"SVM-RFE (Guyon et al. 2002; C {cost}) dropped {dropped} per round.")
    if "n_bootstraps" in settings:
        sentences.append(f"CLA and CWA aggregated it over {settings['n_bootstraps']} bootstraps.")
    if "shrinkage" in settings:
        sentences.append(
            "StableSelector ranked genes by their weight in a ridge classifier on rank-transformed genes."
        )
    sentences += [
        "Stability is the mean pairwise index of Kuncheva (2007), and AUC is that of a linear SVM (C = 1)",
        "refitted on the signature and scored on the held-out 10%.",
        f"The signature is the top {100 * fraction:g}% of the genes by {NAMES.get(method, method)} on all samples,",
        f"and its AUC was compared with {n_shuffles} shuffles of the labels.",
    ]
    return " ".join(sentences)


def _described(estimator: Any) -> str:
    return estimator.describe() if hasattr(estimator, "describe") else repr(estimator)
