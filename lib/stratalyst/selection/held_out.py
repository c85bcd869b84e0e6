"""A signature on samples that had no part in choosing its genes, its size or its weights."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import parallel_map
from stratalyst.selection.auc import AUC, pooled_auc, with_interval
from stratalyst.selection.classifier import Classifier
from stratalyst.selection.design import Design
from stratalyst.selection.inputs import check_samples
from stratalyst.selection.logs import as_logs
from stratalyst.selection.signature import Signature
from stratalyst.selection.splits import draw_folds, patients_by_class, too_few_patients
from stratalyst.selection.verdict import caveats, finding


@dataclass(repr=False)
class SignatureValidation:
    signature: Signature
    auc: AUC
    """Over pairs of held-out samples that share a fold or, if there are covariates, that are alike in those."""
    pairs: pd.Series
    """The same AUC for each pair of classes, under "A and B"."""
    genes: pd.DataFrame
    """The signature's rows of ``table_``, with the share of the folds' signatures that held each: its
    ``selection_frequency``."""
    held_out: pd.DataFrame
    """By sample, its ``label``, and the mean ``probability`` of that label while the sample was held out."""
    sizes: list[int]
    """Of each fold's signature."""
    n_folds: int
    n_rounds: int

    @property
    def classifier_(self) -> Classifier:
        """The frozen signature, carrying these findings. It is what `save_model` saves."""
        return replace(self.signature.classifier_, evidence=f"held-out AUC {self.auc}", verdict=repr(self))

    def __repr__(self) -> str:
        return " ".join([finding(self), *caveats(self.signature)])


def validate_signature(
    signature: Signature,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    covariates: Any = None,
    n_folds: int = 10,
    n_rounds: int = 5,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> SignatureValidation:
    """Repeat all that a fitted ``signature`` did in each fold of some rounds of cross-validation.

    Give it the data of the fit. A patient's samples share a fold, as do near-identical ones. With ``covariates``, only
    samples that are alike in them are compared, so a batch earns nothing. An empty signature scores 0.5.
    """
    check_is_fitted(signature, "table_")
    defaults.check_count("n_folds", n_folds)
    defaults.check_count("n_rounds", n_rounds)
    samples = check_samples(X, y)
    classes, design = samples.classes, Design.of(samples, X, groups, covariates)
    same_covariates = list(map(str, design.covariates)) == signature.covariates_
    if not same_covariates or design.patients.max() + 1 != signature.n_patients_:
        raise InputError(
            "Validate a signature with the samples, `groups` and `covariates` that it was fitted with."
        )
    counts = patients_by_class(classes, design.patients)
    if counts.min() < 3:
        raise too_few_patients(samples.class_names, counts, "Validation needs two to train on, and one more.")
    n_folds = min(n_folds, int(counts.min()))
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    folds = [
        (turn, test)
        for turn in range(n_rounds)
        for test in draw_folds(classes, design.patients, n_folds, rng)
    ]

    tests, shared = [test for _, test in folds], (signature, samples.values, classes, design)
    done = list(parallel_map(_run_fold, tests, *shared, n_jobs=n_jobs, label="Folds"))
    scores, shares = np.full((2, n_rounds, len(classes), len(counts)), np.nan)
    # Scores compare best within one model's fold, but a fold holds too few pairs that also share their covariates.
    strata = np.tile(design.strata(), (n_rounds, 1))
    for number, ((turn, test), (_, own)) in enumerate(zip(folds, done, strict=True)):
        scores[turn, test], shares[turn, test] = own
        if not design.terms.size:
            strata[turn, test] = number
    pairs = _pair_aucs(scores, classes, strata, samples.class_names)

    ids, names = pd.DataFrame(X, copy=False).axes
    chosen = names[np.concatenate([columns for columns, _ in done])]
    own_class = pd.DataFrame(shares[:, np.arange(len(classes)), classes]).mean().to_numpy()
    held_out = pd.DataFrame(
        {"label": samples.class_names[classes], "probability": own_class}, ids[samples.rows]
    )
    return SignatureValidation(
        signature=signature,
        auc=with_interval(pairs.mean(), classes, design.strata(), design.patients),
        pairs=pairs,
        genes=_with_frequency(signature, chosen.value_counts() / len(folds)),
        held_out=held_out.iloc[np.argsort(samples.rows)].rename_axis("sample"),
        sizes=[len(columns) for columns, _ in done],
        n_folds=n_folds,
        n_rounds=n_rounds,
    )


def _run_fold(
    test: np.ndarray, signature: Signature, values: np.ndarray, classes: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """The fold's genes; and its held-out samples' scores and probabilities."""
    found = signature.choose(values.T.compress(~test, axis=1).T, classes[~test], design.among(~test))
    new = as_logs(values[:, found.columns][test], found.pseudocount)
    return found.columns, np.array([found.discriminant.scores(new), found.discriminant.probabilities(new)])


def _pair_aucs(scores: np.ndarray, classes: np.ndarray, strata: np.ndarray, names: np.ndarray) -> pd.Series:
    """``scores`` and ``strata`` have a row for each round."""
    pairs = {}
    for first, second in combinations(range(len(names)), 2):
        both = np.isin(classes, (first, second))
        rounds = zip(scores[:, both], strata[:, both], strict=True)
        aucs = [pooled_auc(own, classes[both], alike) for own, alike in rounds]
        pairs[f"{names[first]} and {names[second]}"] = np.mean(aucs)
    return pd.Series(pairs)


def _with_frequency(signature: Signature, frequency: pd.Series) -> pd.DataFrame:
    genes = signature.table_.query("in_signature").drop(columns="in_signature").reset_index(drop=True)
    genes["rank"] = genes.index + 1
    genes.insert(
        genes.columns.get_loc("direction"), "selection_frequency", genes.gene.map(frequency).fillna(0)
    )
    return genes
