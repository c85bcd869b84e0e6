"""A frozen model: what is needed to give a new patient a subtype, and nothing else."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from stratalyst.errors import InputError
from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.frames import binary
from stratalyst.subtyping.reasons import reasons
from stratalyst.subtyping.spaces import Space

MAX_BURDEN_RATIO = 4
RECURS = 0.6
"""A Jaccard index between folds below which a subtype is not to be trusted (Hennig 2007)."""
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Rule:
    """A point takes the label of its closest prototype, closeness being ``point @ weights + offset``."""

    weights: np.ndarray
    offsets: np.ndarray
    labels: np.ndarray

    @classmethod
    def nearest(cls, prototypes: np.ndarray, labels: np.ndarray) -> Rule:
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

    def directions(self) -> pd.DataFrame:
        """A column for each label: the way from the other labels' prototypes toward its own."""
        means = pd.DataFrame(self.weights).groupby(self.labels).mean()
        return (means - means.mean()).T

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


def centres_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean point of each label, in increasing order of label."""
    member = labels == np.unique(labels)[:, None]
    return (member / member.sum(axis=1, keepdims=True)).astype(points.dtype) @ points


def centroid_rule(points: np.ndarray, labels: np.ndarray) -> Rule:
    return Rule.nearest(centres_of(points, labels), np.unique(labels))


def risk_of(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``weights`` has one for each of a point's features, and last a constant."""
    return points @ weights[:-1] + weights[-1]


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


@dataclass(frozen=True)
class Findings:
    """What is known of a model's subtypes. `deliver` fills it in."""

    evidence: str = "unvalidated"
    """What validation showed of the subtypes' survival."""
    verdict: str = "This model is unvalidated: nothing shows that its subtypes recur, or differ in survival."
    names: list[str] = field(default_factory=list)
    """Of subtypes 1, 2 and so on."""
    reproducibility: list[float] = field(default_factory=list)
    """Of the same subtypes, if they were validated: the Jaccard index between folds."""
    risk_evidence: str = "unvalidated"

    def of(self, subtypes: np.ndarray) -> dict[str, Any]:
        """Columns that say, for each patient, how far their subtype can be trusted."""
        if not self.reproducibility:
            return {"evidence": self.evidence}
        overlaps = np.array([np.nan, *self.reproducibility])[np.maximum(subtypes, 0)]
        doubted = f"this subtype does not recur reliably; {self.evidence}"
        return {"reproducibility": overlaps, "evidence": np.where(overlaps < RECURS, doubted, self.evidence)}


@dataclass(frozen=True, eq=False)
class Assigner:
    """Gives each patient a subtype from that patient's data alone."""

    space: Space
    rule: Rule
    temperature: float
    burden: np.ndarray
    """Mutated genes of each training patient, sorted; empty if the data were not mutations."""
    subtypes: np.ndarray
    """The subtype of each of the rule's labels, and last −1, so that the label −1 stays as it is."""
    reading: dict[str, Any]
    """The training cohort's ``variant_classes``, ``filters``, ``gene_aliases`` and ``panel`` of genes."""
    risk_weights: np.ndarray | None = None
    """The risk score, if there is one: a weight for each of the space's features, and last a constant."""
    findings: Findings = field(default_factory=Findings)

    def assign(self, X: Any, *, check_burden: bool = True) -> pd.DataFrame:
        """For each row: ``subtype`` (as ``predict`` gives it; −1 if not placed), ``confidence`` and a ``flag``.

        A run's model predicts the subtypes of the run's tables. An estimator predicts labels that count from
        0, so there ``reported_subtype`` adds the number that ``subtypes_`` and its figures give that cluster.

        Then come the subtype's ``name``, the ``reason`` for it, its ``reproducibility`` and the ``evidence``
        that validation gave; and last the ``risk`` score and its ``risk_evidence``. Each is there if the model has it.

        Confidence estimates the chance that the patient belongs to this subtype and not to another. It
        is no prognosis. A cohort whose mutation burden shows another assay than the training cohort's is
        refused unless ``check_burden`` is false; a single patient with an unusual burden is flagged.
        """
        return self.explain(X, None, check_burden=check_burden)

    def explain(self, X: Any, given: np.ndarray | None, *, check_burden: bool = False) -> pd.DataFrame:
        """`assign`'s table. The training patients' labels are ``given``, since a consensus may differ from the rule."""
        labels, chances, flags = self._place(X, check_burden)
        labels, names = labels if given is None else given, np.unique(self.rule.labels)
        is_own = labels[:, None] == names
        confidence = np.where(chances.any(axis=1), (chances * is_own).sum(axis=1), np.nan)
        table: dict[str, Any] = {"subtype": labels, "confidence": confidence.round(4), "flag": flags}
        if not np.array_equal(self.subtypes, unchanged_numbers(self.rule)):
            table["reported_subtype"] = self.subtypes[labels]
        if self.findings.names:
            table["name"] = np.array(["", *self.findings.names])[np.maximum(self.subtypes[labels], 0)]
        if len(self.burden) and isinstance(X, pd.DataFrame):
            runners_up = names[np.where(is_own, -1, chances).argmax(axis=1)]
            table["reason"] = reasons(
                self.space, self.rule.directions(), self.on_panel(X), labels, runners_up
            )
        table |= self.findings.of(self.subtypes[labels])
        if self.risk_weights is not None:
            table["risk"] = self.risk(X, check_burden=False).to_numpy().round(4)
            table["risk_evidence"] = self.findings.risk_evidence
        return pd.DataFrame(table, index=X.index if isinstance(X, pd.DataFrame) else None)

    def risk(self, X: pd.DataFrame, *, check_burden: bool = True) -> pd.Series:
        """Each patient's log hazard ratio against the average training patient. Higher is worse."""
        if self.risk_weights is None:
            raise InputError(
                "This model has no risk score. One comes from GuidedClustering fitted with survival, and a run "
                "keeps it only if it holds on held-out patients."
            )
        X = self.on_panel(X)
        if check_burden and len(self.burden):
            self._refuse_other_assay(binary(X).sum(axis=1))
        points, placed = self.space.embed_all(X)
        score = np.where(placed | bool(len(self.burden)), risk_of(points, self.risk_weights), np.nan)
        return pd.Series(score, X.index.rename("patient"), name="risk")

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label, as the estimator's own ``predict`` gives it."""
        return self._place(X, check_burden=True)[0]

    def recentred(self, X: pd.DataFrame) -> pd.DataFrame:
        """A whole study of expression from another platform, with each gene given its training mean and spread."""
        if not isinstance(self.space, ComponentSpace):
            raise InputError("Only expression can be recentred, for a model of its principal components.")
        return self.space.recentred(X)

    def labelled_by_subtype(self) -> Assigner:
        """The same model with its subtypes for labels, so that ``predict`` gives those too."""
        rule = replace(self.rule, labels=self.subtypes[self.rule.labels])
        return replace(self, rule=rule, subtypes=unchanged_numbers(rule))

    def on_panel(self, X: Any) -> Any:
        """``X`` without the genes that the training cohort was kept from."""
        panel = self.reading.get("panel")
        return X.loc[:, X.columns.isin(panel)] if panel and isinstance(X, pd.DataFrame) else X

    def _place(self, X: Any, check_burden: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's label, its chance of belonging to each label, and its flag."""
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
        flags[~placed] = getattr(self.space, "why_unplaced", "no mutated gene in the network")
        if points.shape[1] != self.rule.weights.shape[1]:
            raise InputError(
                f"The model was fitted to {self.rule.weights.shape[1]} columns, not {points.shape[1]}."
            )
        scores = self.rule.by_label(self.rule.closeness(points))
        labels, chances = np.full(len(X), -1), np.zeros((len(X), scores.shape[1]))
        labels[placed] = np.unique(self.rule.labels)[scores.argmax(axis=1)]
        if placed.any():
            chances[placed] = np.exp(log_softmax(scores / self.temperature, axis=1))
        return labels, chances, flags

    def _refuse_other_assay(self, burden: np.ndarray) -> None:
        if len(burden) < 5:
            return
        new, trained = np.median(burden), np.median(self.burden)
        if trained / MAX_BURDEN_RATIO <= new <= trained * MAX_BURDEN_RATIO:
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
        raise InputError("This needs a fitted estimator of ours, or a model from st.load_model.")
    return assigner
