"""The simple predictors that a reviewer asks about, fitted inside each fold, beside the subtypes."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from stratalyst.evaluation.covariates import model_terms
from stratalyst.evaluation.validation import Validation
from stratalyst.parallel import parallel_map
from stratalyst.selection.scaling import robust_scale
from stratalyst.subtyping.frames import are_mutations, canonical
from stratalyst.survival.concordance import Estimate, concordance
from stratalyst.survival.outcomes import Outcomes, by_id
from stratalyst.survival.partial_likelihood import lasso_cox, score_and_information

N_GENES = 100
"""The best single gene and the lasso choose among this many of the commonest genes in training. In
expression they are the genes that follow training survival most closely."""
_INNER_FOLDS = 3
_PENALTIES = np.geomspace(1, 0.05, 8)
"""As shares of the smallest penalty that leaves no gene."""


def compare_methods(
    validation: Validation,
    mutations: pd.DataFrame,
    clinical: pd.DataFrame | None = None,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Held-out concordance of a validation's methods and of simple rivals, with the gain over its own rival.

    These are the best single gene, burden, a Lasso-Cox model on both, and a Cox model on `select_covariates`'
    table ``clinical``. A missing clinical value is the training patients' mean.
    """
    patients = validation.patients
    mutated = canonical(by_id(mutations, patients.index))[0].to_numpy()
    terms = pd.DataFrame() if clinical is None or clinical.empty else _terms(by_id(clinical, patients.index))
    risks = {name: validation.risk_groups(labelings) for name, labelings in validation.labelings.items()}
    if validation.risk_score is not None:
        risks["risk score"] = validation.risk_score
    held_out = [fold.held_out for fold in validation.folds]
    found = parallel_map(
        _simple_rivals, held_out, mutated, terms, patients, n_jobs=n_jobs, label="Simple rivals"
    )
    for own, scores in zip(held_out, found, strict=True):
        for name, score in scores.items():
            title = " + ".join(clinical.columns) if name == "clinical" and clinical is not None else name
            risks.setdefault(title, np.zeros(len(own)))[own] = score[own]
    estimates = {name: validation.score(risk) for name, risk in risks.items()}
    return comparison(estimates, validation.estimate(validation.rival))


def best_gene(X: pd.DataFrame, survival: pd.DataFrame) -> tuple[str, float]:
    """The gene that follows survival most closely, and 1 if more of it is worse, or else −1."""
    X, training = canonical(X)[0], np.ones(len(X), bool)
    outcomes = Outcomes.of(survival, X.index)
    places, genes = _promising_genes(X.to_numpy(), training, outcomes)
    weights = _best_feature(genes, outcomes)
    return X.columns[places[np.abs(weights).argmax()]], weights.sum()


def comparison(scores: Mapping[str, Estimate], baseline: Estimate) -> pd.DataFrame:
    """Each concordance, and its paired gain over the ``baseline``, with 95% intervals."""
    rows = []
    for name, own in scores.items():
        gain = own - baseline
        rows.append((name, own.value, *own.interval, gain.value, *gain.interval))
    return pd.DataFrame(
        rows, columns=["method", "concordance", "low", "high", "gain", "gain_low", "gain_high"]
    )


def _terms(clinical: pd.DataFrame) -> pd.DataFrame:
    """`model_terms`, column by column, so that a missing value leaves the patient's other terms."""
    terms = [model_terms(clinical[[name]].dropna()).reindex(clinical.index) for name in clinical]
    return pd.concat(terms, axis=1)


def _simple_rivals(
    held_out: np.ndarray, mutated: np.ndarray, terms: pd.DataFrame, patients: pd.DataFrame
) -> dict[str, np.ndarray]:
    """Each rival's risk for every patient, from the training patients alone."""
    training = ~held_out
    outcomes = Outcomes.of(patients).among(training)
    genes = _promising_genes(mutated, training, outcomes)[1]
    burden = np.log1p(mutated.sum(axis=1, keepdims=True)) if are_mutations(mutated) else genes[:, :0]
    parts = pd.factorize(patients["same_as"][training])[0] % _INNER_FOLDS

    def risk(features: np.ndarray, fit: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        centred = features - features[training].mean(axis=0)
        return centred @ fit(centred[training])

    risks = {"best single gene": risk(genes, lambda x: _best_feature(x, outcomes))}
    if burden.size:
        risks["burden"] = risk(burden, lambda x: _best_feature(x, outcomes))
    risks["Lasso-Cox"] = risk(np.hstack([genes, burden]), lambda x: _tuned_lasso(x, outcomes, parts))
    if not terms.empty:
        filled = terms.fillna(terms[training].mean()).fillna(0)
        scaled = (filled / filled[training].std().replace(0, 1)).to_numpy()
        risks["clinical"] = risk(scaled, lambda x: lasso_cox(x, outcomes, 0))
    return risks


def _promising_genes(
    values: np.ndarray, training: np.ndarray, outcomes: Outcomes
) -> tuple[np.ndarray, np.ndarray]:
    """The places of `N_GENES` genes, and every patient's values in them."""
    if are_mutations(values):
        promise = values[training].sum(axis=0)
    else:
        values = robust_scale(values.astype(float), training).clip(-3, 3)
        promise = np.abs(outcomes.martingale_residuals() @ values[training][outcomes.rows])
    places = np.argsort(-promise.astype(float), kind="stable")[:N_GENES]
    return places, values[:, places].astype(float)


def _best_feature(features: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """1 or −1 for the feature with the highest score (log-rank) statistic, and 0 for the others."""
    score, information = score_and_information(features, outcomes)
    best = np.argmax(score**2 / np.maximum(information.diagonal(), 1e-9))
    return np.sign(score) * (np.arange(len(score)) == best)


def _tuned_lasso(features: np.ndarray, outcomes: Outcomes, parts: np.ndarray) -> np.ndarray:
    """The penalty has the best inner concordance. One hypermutated tumour would decide a likelihood."""
    penalties = _PENALTIES * np.abs(score_and_information(features, outcomes)[0]).max()
    risks = np.zeros((len(penalties), len(features)))
    for part in range(_INNER_FOLDS):
        kept = parts != part
        inner, weights = outcomes.among(kept), None
        for risk, penalty in zip(risks, penalties * kept.mean(), strict=True):
            if inner.event.any():
                weights = lasso_cox(features[kept], inner, penalty, weights)
                risk[~kept] = features[~kept] @ weights
    best = np.argmax([concordance(risk, outcomes, parts).value for risk in risks])
    return lasso_cox(features, outcomes, penalties[best])
