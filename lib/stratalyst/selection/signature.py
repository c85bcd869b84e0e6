"""A gene signature: genes that pass a test, in the order of a selector, and the classifier built on them."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import one_blas_thread
from stratalyst.reading import reading_of
from stratalyst.selection.auc import pooled_auc
from stratalyst.selection.base import fit_copy, read_ranking, takes_unscaled
from stratalyst.selection.classifier import Classifier
from stratalyst.selection.design import Design, adjusted
from stratalyst.selection.discriminant import Discriminant
from stratalyst.selection.inputs import check_samples, signature_size
from stratalyst.selection.logs import are_standardised, as_logs, pseudocount
from stratalyst.selection.moderated import GeneTests, Units, controlled_list, moderated_test
from stratalyst.selection.scaling import fill_missing, robust_scale
from stratalyst.selection.splits import draw_folds, patients_by_class, too_few_patients
from stratalyst.selection.stable import StableSelector
from stratalyst.selection.tables import gene_table

SIZES = (5, 10, 20, 50, 100, 200)
ABOUT_AS_GOOD = 0.01
"""The AUC that a shorter signature may give up."""
_FOLDS, _ROUNDS = 5, 3


class Signature(ClassifierMixin, BaseEstimator):
    """The best genes of a selector among those that pass a moderated test, and a classifier on them.

    The list itself, and not only the table that it comes from, holds the false discovery rate. Where no gene passes,
    or a covariate coincides with the classes, it is empty. Give it log values that are not scaled.

    Parameters
    ----------
    selector : ranks the genes. By default `StableSelector`; one that needs scaled genes is given them.
    n_genes : the most genes that it may hold, or as a float their share. By default the size is the smallest of 5, 10,
        20, 50, 100 and 200 whose AUC comes within 0.01 of the best, in cross-validation inside the training samples.
    fdr : the false discovery rate.

    Attributes
    ----------
    genes_ : the signature, best first.
    table_ : every gene by its ``rank``, with ``p_value``, ``q_value`` and whether it is ``in_signature``. The
        ``difference`` in log values and Hedges' ``effect_size`` set the class that ``direction`` names against the
        rest: the later of two classes, else the one that differs most. Expect less of them in a new cohort.
    sizes_ : the ``auc`` at each upper size that was tried. It chose the size, so quote that of `validate_signature`.
    covariates_, coinciding_ : the covariates adjusted for, and those that cannot be told from the classes.
    n_patients_, n_replicates_, n_incomplete_ : the independent patients; the samples that were counted with another
        for being near-identical; and those that lack a covariate.
    classifier_ : the frozen signature, whose ``assign`` also counts the genes found and flags strange samples.
    """

    def __init__(
        self,
        selector: Any = None,
        *,
        n_genes: int | float | None = None,
        fdr: float = defaults.FDR,
        random_state: Any = 0,
    ) -> None:
        self.selector = selector
        self.n_genes = n_genes
        self.fdr = fdr
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, covariates: Any = None, symbols: pd.Series | None = None
    ) -> Self:
        """Fit to samples by genes and their classes.

        ``groups`` gives each sample's patient, ``covariates`` is a table by sample, and ``symbols`` names probes.
        """
        samples = check_samples(X, y)
        design = Design.of(samples, X, groups, covariates)
        counts = patients_by_class(samples.classes, design.patients)
        if counts.min() < 2:
            raise too_few_patients(samples.class_names, counts, "A test needs two of each class.")
        with one_blas_thread():
            found = self.choose(samples.values, samples.classes, design)
        names = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(samples.values.shape[1])
        shown = names.to_series() if symbols is None else symbols.reindex(names).fillna(names.to_series())

        self.classes_, self.genes_ = samples.class_names, names[found.columns]
        self.sizes_, self.n_replicates_ = found.sizes, design.n_replicates
        self.n_patients_, self.n_incomplete_ = int(design.patients.max() + 1), design.n_incomplete
        self.covariates_ = list(map(str, design.covariates))
        self.coinciding_ = design.coinciding(samples.classes)
        self.standardised_ = are_standardised(samples.values)
        table = gene_table(found.tests, names, samples.classes, self.classes_)
        table.insert(1, "rank", np.argsort(found.order) + 1)
        table["in_signature"] = table.index.isin(found.columns)
        if symbols is not None:
            table.insert(1, "symbol", shown.to_numpy())
        self.table_ = table.iloc[found.order].reset_index(drop=True)
        parts = self.genes_.to_numpy(), shown[self.genes_].to_numpy(), self.classes_, found.discriminant
        self.classifier_ = Classifier(*parts, found.pseudocount, reading_of(X))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Samples by ``classes_``. An empty signature gives every sample the classes' shares in training."""
        check_is_fitted(self, "classifier_")
        frozen = self.classifier_
        values = frozen.values_of(pd.DataFrame(X), False) if len(self.genes_) else np.empty((len(X), 0))
        return frozen.discriminant.probabilities(values)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def choose(self, values: np.ndarray, classes: np.ndarray, design: Design) -> Choice:
        """All of the fitting, on arrays that have been checked. Validation repeats it in each fold."""
        if not (isinstance(self.fdr, Real) and 0 < self.fdr < 1):
            raise InputError(f"fdr must lie between 0 and 1, not {self.fdr!r}.")
        added = pseudocount(values)
        logs = fill_missing(as_logs(values, added))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        sizes = SIZES if self.n_genes is None else (_upper_size(self.n_genes, logs.shape[1]),)
        tests, order = self._test_and_rank(logs, classes, design, seed)
        lists: dict[int, np.ndarray] = {}  # By upper size, leaving out any no longer than the one before.
        for size in sizes:
            columns = controlled_list(order, tests.p_values, size, self.fdr)
            if len(columns) > max(map(len, lists.values()), default=0):
                lists[size] = columns
        if not lists:
            empty = Discriminant.fit(logs[:, :0], classes, tests.effects[:, :0])
            return Choice(order[:0], order, tests, empty, added, pd.DataFrame(columns=["n_genes", "auc"]))

        scores = self._held_out_scores(logs, classes, design, list(lists), seed)
        strata = design.strata()
        aucs = pd.Series([np.mean([pooled_auc(own, classes, strata) for own in rounds]) for rounds in scores])
        shortest = int(np.argmax(aucs >= aucs.max() - ABOUT_AS_GOOD))
        columns = list(lists.values())[shortest]
        rule = Discriminant.fit(logs[:, columns], classes, tests.effects[:, columns])
        evidence = scores[shortest] if aucs.notna().any() else rule.scores(logs[:, columns])[None]
        tried = pd.DataFrame({"n_genes": list(map(len, lists.values())), "auc": aucs})
        return Choice(columns, order, tests, rule.calibrated(evidence, classes), added, tried)

    def _test_and_rank(
        self, logs: np.ndarray, classes: np.ndarray, design: Design, seed: int
    ) -> tuple[GeneTests, np.ndarray]:
        """Each gene's test, and the genes' columns from the best to the worst."""
        units = Units.of(logs, classes, design)
        tests = moderated_test(units)
        if design.coinciding(classes):
            tests.p_values[:] = np.nan
        selector = StableSelector() if self.selector is None else self.selector
        values = adjusted(units.values, units.terms)
        values = values if takes_unscaled(selector) else robust_scale(values)
        fitted = fit_copy(selector, values, units.classes, seed)
        return tests, np.argsort(read_ranking(fitted, logs.shape[1], seed))

    def _held_out_scores(
        self, logs: np.ndarray, classes: np.ndarray, design: Design, sizes: list[int], seed: int
    ) -> np.ndarray:
        """Sizes by rounds by samples by classes; NaN for a sample that no fold could spare."""
        scores = np.full((len(sizes), _ROUNDS, len(classes), classes.max() + 1), np.nan)
        rng = np.random.default_rng(seed)
        for repeat in range(_ROUNDS):
            for test in draw_folds(classes, design.patients, _FOLDS, rng):
                training, training_classes = logs.T.compress(~test, axis=1).T, classes[~test]
                tests, order = self._test_and_rank(training, training_classes, design.among(~test), seed)
                for place, size in enumerate(sizes):
                    columns = controlled_list(order, tests.p_values, size, self.fdr)
                    rule = Discriminant.fit(training[:, columns], training_classes, tests.effects[:, columns])
                    scores[place, repeat, test] = rule.scores(logs[:, columns][test])
        return scores


@dataclass(frozen=True)
class Choice:
    """What `Signature.choose` found. Genes are given by their columns."""

    columns: np.ndarray
    """The signature, best first."""
    order: np.ndarray
    """All genes, best first."""
    tests: GeneTests
    discriminant: Discriminant
    pseudocount: float
    sizes: pd.DataFrame


def _upper_size(n_genes: Any, n_all: int) -> int:
    """A count may exceed the number of genes, since it is only an upper limit."""
    return signature_size(min(n_genes, n_all) if isinstance(n_genes, int | np.integer) else n_genes, n_all)
