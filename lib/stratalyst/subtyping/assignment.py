"""A frozen model: what is needed to give a new patient a subtype, and nothing else."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, ndtri

from stratalyst.errors import InputError
from stratalyst.subtyping.frames import binary, on_genes
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.propagation import smooth

MAX_BURDEN_RATIO = 4
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class NetworkSpace:
    """Smoothed profiles, normalised to the training patients' quantiles.

    With ``drivers``, a profile goes on with those genes as they are, and ends with the patient's burden as
    a normal score among the training patients' sorted ``burden``.
    """

    network: GeneNetwork
    alpha: float
    reference: np.ndarray
    drivers: np.ndarray = field(default_factory=lambda: np.array([], str))
    burden: np.ndarray = field(default_factory=lambda: np.arange(0))

    def embed(self, mutations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The profiles of the patients who have a mutated gene in the network, and who those are."""
        matrix = on_genes(mutations, self.network.genes)
        placed = np.diff(matrix.indptr) > 0
        profiles = smooth(matrix[placed], self.network.kernel(self.alpha), self.reference)[0]
        if len(self.drivers):
            burden = binary(mutations).sum(axis=1)[placed]
            rank = (
                np.searchsorted(self.burden, burden) + np.searchsorted(self.burden, burden, "right") + 1
            ) / 2
            extra = (
                on_genes(mutations, self.drivers)[placed].toarray(),
                ndtri(rank / (len(self.burden) + 1))[:, None],
            )
            profiles = np.hstack([profiles, *extra], dtype=np.float32)
        return profiles, placed


@dataclass(frozen=True, eq=False)
class PlainSpace:
    """The data's own columns. ``columns`` is empty if the training data had no names."""

    columns: np.ndarray
    absent_is_zero: bool
    """For mutations: a file lists only the genes that are mutated in it."""

    def embed(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        if len(self.columns) and isinstance(X, pd.DataFrame):
            X = X.rename(columns=str)
            missing = sorted(set(self.columns) - set(X.columns))
            if missing and not (self.absent_is_zero and len(missing) < len(self.columns)):
                raise InputError(
                    f"{len(missing)} of the training columns are missing, such as {missing[0]!r}."
                )
            X = X.reindex(columns=self.columns, fill_value=0)
        values = np.asarray(X, dtype=float, order="C")
        if not np.isfinite(values).all():
            raise InputError("The data holds missing or infinite values.")
        return values, np.ones(len(values), bool)


@dataclass(frozen=True, eq=False)
class Rule:
    """A point takes the label of its closest prototype, closeness being ``point @ weights + offset``."""

    weights: np.ndarray
    offsets: np.ndarray
    labels: np.ndarray

    @classmethod
    def nearest(cls, prototypes: np.ndarray, labels: np.ndarray) -> "Rule":
        """Closeness as minus the squared distance, less the point's own squared length."""
        prototypes = prototypes.astype(float)
        return cls(2 * prototypes, -(prototypes**2).sum(axis=1), labels)

    def closeness(self, points: np.ndarray) -> np.ndarray:
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))  # The product copies each to float64.
        return np.vstack([block @ self.weights.T for block in blocks]) + self.offsets

    def apply(self, points: np.ndarray) -> np.ndarray:
        return self.labels[self.closeness(points).argmax(axis=1)]

    def by_label(self, closeness: np.ndarray) -> np.ndarray:
        """Closeness to each label's closest prototype, labels in increasing order."""
        return np.column_stack([closeness[:, self.labels == j].max(axis=1) for j in np.unique(self.labels)])

    def temperature(self, closeness: np.ndarray, labels: np.ndarray) -> float:
        """The scale at which a softmax of training patients' ``closeness`` best predicts their labels.

        The target is smoothed as by Platt (1999), so that a clean separation does not claim certainty.
        """
        scores = self.by_label(closeness)
        usable = np.isfinite(scores).all(axis=1)
        scores, target = scores[usable], labels[usable, None] == np.unique(self.labels)
        spread = float(np.ptp(scores, axis=1).mean()) if len(scores) else 0.0
        if not spread > 0:
            return 1.0
        target = (target * len(scores) + 1) / (len(scores) + target.shape[1])
        fit = minimize_scalar(
            lambda log: -(target * log_softmax(scores / (spread * np.exp(log)), axis=1)).sum(), bounds=(-8, 4)
        )
        return spread * float(np.exp(fit.x))


def centroid_rule(points: np.ndarray, labels: np.ndarray) -> Rule:
    present = np.unique(labels)
    member = labels == present[:, None]
    return Rule.nearest((member / member.sum(axis=1, keepdims=True)).astype(points.dtype) @ points, present)


def left_out_closeness(rule: Rule, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each point's closeness to the clusters' centres, had it not pulled its own toward itself."""
    closeness, own = rule.closeness(points), labels[:, None] == rule.labels
    sizes = own.sum(axis=0)
    distance = np.einsum("ij,ij->i", points, points, dtype=float)[:, None] - closeness
    return closeness - own * distance * ((sizes / np.maximum(sizes - 1, 1)) ** 2 - 1)


def unchanged_numbers(rule: Rule) -> np.ndarray:
    """Subtype numbers that are the rule's own labels."""
    return np.append(np.arange(rule.labels.max() + 1), -1)


def reading_of(X: Any) -> dict[str, Any]:
    """How a frame's mutations were read, which the readers note on it: new patients must be read alike."""
    reading = json.loads(getattr(X, "attrs", {}).get("reading", "{}"))
    if reading.get("panel") is not None:
        reading["panel"] = sorted({*reading["panel"], *X.columns.astype(str)})
    return reading


@dataclass(frozen=True, eq=False)
class Assigner:
    """Gives each patient a subtype from that patient's data alone."""

    space: NetworkSpace | PlainSpace
    rule: Rule
    temperature: float
    burden: np.ndarray
    """Mutated genes of each training patient, sorted; empty if the data were not mutations."""
    subtypes: np.ndarray
    """The subtype of each of the rule's labels, and last −1, so that the label −1 stays as it is."""
    reading: dict[str, Any]
    """The training cohort's ``variant_classes`` and ``gene_aliases``, and the ``panel`` that it was held to."""

    def assign(self, X: Any, *, check_burden: bool = True) -> pd.DataFrame:
        """For each row: ``subtype`` (as ``predict`` gives it; −1 if not placed), ``confidence`` and a ``flag``.

        A run's model predicts the subtypes of the run's tables. An estimator predicts labels that count from
        0, so there ``reported_subtype`` adds the number that ``subtypes_`` and its figures give that cluster.

        Confidence estimates the chance that the patient belongs to this subtype and not to another. It
        is no prognosis. A cohort whose mutation burden shows another assay than the training cohort's is
        refused unless ``check_burden`` is false; a single patient with an unusual burden is flagged.
        """
        labels, confidence, flags = self._place(X, check_burden)
        table = {"subtype": labels, "confidence": confidence, "flag": flags}
        if not np.array_equal(self.subtypes, unchanged_numbers(self.rule)):
            table["reported_subtype"] = self.subtypes[labels]
        return pd.DataFrame(table, index=X.index if isinstance(X, pd.DataFrame) else None)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label, as the estimator's own ``predict`` gives it."""
        return self._place(X, check_burden=True)[0]

    def labelled_by_subtype(self) -> "Assigner":
        """The same model with its subtypes for labels, so that ``predict`` gives those too."""
        rule = replace(self.rule, labels=self.subtypes[self.rule.labels])
        return replace(self, rule=rule, subtypes=unchanged_numbers(rule))

    def on_panel(self, X: Any) -> Any:
        """``X`` without the genes that the training cohort was kept from."""
        panel = self.reading.get("panel")
        return X.loc[:, X.columns.isin(panel)] if panel and isinstance(X, pd.DataFrame) else X

    def _place(self, X: Any, check_burden: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        X = self.on_panel(X)
        flags = np.full(len(X), "", dtype=object)
        if len(self.burden) and len(X):
            burden = binary(X).sum(axis=1)
            if check_burden:
                self._refuse_other_assay(burden)
            low, high = np.quantile(self.burden, [0.01, 0.99], method="nearest")
            flags[burden < low] = "fewer mutated genes than 99% of training patients"
            flags[burden > high] = "more mutated genes than 99% of training patients"
        points, placed = self.space.embed(X)
        flags[~placed] = "no mutated gene in the network"
        if points.shape[1] != self.rule.weights.shape[1]:
            raise InputError(
                f"The model was fitted to {self.rule.weights.shape[1]} columns, not {points.shape[1]}."
            )
        scores = self.rule.by_label(self.rule.closeness(points))
        labels, confidence = np.full(len(X), -1), np.full(len(X), np.nan)
        labels[placed] = np.unique(self.rule.labels)[scores.argmax(axis=1)]
        if placed.any():
            confidence[placed] = np.exp(log_softmax(scores / self.temperature, axis=1).max(axis=1)).round(4)
        return labels, confidence, flags

    def _refuse_other_assay(self, burden: np.ndarray) -> None:
        new, trained = np.median(burden), np.median(self.burden)
        if trained / MAX_BURDEN_RATIO <= new <= trained * MAX_BURDEN_RATIO or len(burden) < 5:
            return
        from scipy.stats import mannwhitneyu  # Slow to import, and seldom needed.

        # The rank test keeps a handful of unusual patients from being taken for another assay.
        if mannwhitneyu(burden, self.burden).pvalue < 1e-3:
            raise InputError(
                f"These patients have a median of {new:g} mutated genes, against {trained:g} in the training "
                "cohort. They seem to have been measured differently (a gene panel against exomes, say), so "
                "their subtypes would reflect the assay. Train again on the genes that both cohorts cover, "
                "by listing those under `data.genes`."
            )


def frozen(model: Any) -> Assigner:
    """The frozen model of a fitted estimator, or a loaded model as it is."""
    assigner = getattr(model, "assigner_", model)
    if not isinstance(assigner, Assigner):
        raise InputError("This needs a fitted NBS or CatalysisClustering, or a model from st.load_model.")
    return assigner
