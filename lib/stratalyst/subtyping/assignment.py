"""A frozen model: what is needed to give a new patient a subtype, and nothing else."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from stratalyst.errors import InputError
from stratalyst.subtyping.assays import N_DRAWS, NEGLIGIBLE, Assay, declared_panels
from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.reasons import reasons
from stratalyst.subtyping.rules import Rule, risk_of, unchanged_numbers
from stratalyst.subtyping.spaces import Space

RECURS = 0.6
"""A Jaccard index between folds below which a subtype is not to be trusted (Hennig 2007)."""
_DECIDED = 0.8
"""The share of the draws of a patient's unsequenced genes that must give one subtype."""


@dataclass(frozen=True)
class Findings:
    """What is known of a model's subtypes. `deliver` fills it in."""

    evidence: str = "unvalidated"
    """What validation showed of the subtypes' survival."""
    verdict: str = "This model is unvalidated: nothing shows that its subtypes recur, or differ in survival."
    names: list[str] = field(default_factory=list)
    """The names of subtypes 1, 2 and so on."""
    reproducibility: list[float] = field(default_factory=list)
    """Each subtype's Jaccard index between folds, if they were validated."""
    risk_evidence: str = "unvalidated"

    def of(self, subtypes: np.ndarray) -> dict[str, Any]:
        """Columns that say, for each patient, how far their subtype can be trusted."""
        if not self.reproducibility:
            return {"evidence": self.evidence}
        overlaps = np.array([np.nan, *self.reproducibility])[np.maximum(subtypes, 0)]
        doubted = f"this subtype does not recur reliably; {self.evidence}"
        return {"reproducibility": overlaps, "evidence": np.where(overlaps < RECURS, doubted, self.evidence)}


class _Placement(NamedTuple):
    labels: np.ndarray
    chances: np.ndarray
    """Each patient's chance of belonging to each label."""
    risk: np.ndarray
    flags: np.ndarray
    is_covered: np.ndarray
    """Whether the patient was tested for all that the training patients were, as far as is known."""


@dataclass(frozen=True, eq=False)
class Assigner:
    """Gives each patient a subtype from that patient's data alone."""

    space: Space
    rule: Rule
    temperature: float
    assay: Assay | None
    """None if the data were not mutations."""
    subtypes: np.ndarray
    """The subtype of each of the rule's labels, and last −1, so that the label −1 stays as it is."""
    reading: dict[str, Any]
    """The training cohort's ``variant_classes``, ``filters``, ``gene_aliases`` and ``panel`` of genes."""
    risk_weights: np.ndarray | None = None
    """The risk score, if there is one: a weight for each of the space's features, and last a constant."""
    findings: Findings = field(default_factory=Findings)

    def assign(
        self, X: Any, *, sequenced: Collection[str] | None = None, check_burden: bool = True
    ) -> pd.DataFrame:
        """For each row: ``subtype`` (as ``predict`` gives it; −1 if not placed), ``confidence`` and a ``flag``.

        A run's model predicts the subtypes of the run's tables. An estimator predicts labels that count from
        0, so there ``reported_subtype`` adds the number that ``subtypes_`` and its figures give that cluster.

        Then come the subtype's ``name``, the ``reason`` for it, its ``reproducibility`` and the ``evidence``
        that validation gave; and last the ``risk`` score and its ``risk_evidence``. Each is there if the model has it.

        Confidence estimates the chance that the patient belongs to this subtype and not to another. It
        is no prognosis.

        ``sequenced`` lists the genes that the patients were tested for; by default, any list that ``X`` was read
        with. A patient gets no subtype if it would depend on the other genes. Without a list, calls that could
        hardly come from the training assay are flagged, and a whole cohort whose burden shows another assay is
        refused unless ``check_burden`` is false.
        """
        return self._table(X, self._place(X, sequenced, check_burden, with_flags=True))

    def explain(self, X: Any, labels: np.ndarray) -> pd.DataFrame:
        """`assign`'s table for training patients, whose ``labels`` are given: a consensus may differ from the rule."""
        return self._table(X, self._place(X, None, False, with_flags=True)._replace(labels=labels))

    def _table(self, X: Any, placement: _Placement) -> pd.DataFrame:
        labels, chances, risk, flags, is_covered = placement
        names = np.unique(self.rule.labels)
        is_own = labels[:, None] == names
        confidence = np.where(chances.any(axis=1), (chances * is_own).sum(axis=1), np.nan)
        table: dict[str, Any] = {"subtype": labels, "confidence": confidence.round(4), "flag": flags}
        if not np.array_equal(self.subtypes, unchanged_numbers(self.rule)):
            table["reported_subtype"] = self.subtypes[labels]
        if self.findings.names:
            table["name"] = np.array(["", *self.findings.names])[np.maximum(self.subtypes[labels], 0)]
        if self.assay and isinstance(X, pd.DataFrame):
            runners_up = names[np.where(is_own, -1, chances).argmax(axis=1)]
            directions, mutations = self.rule.directions(), self.on_panel(X)
            table["reason"] = reasons(self.space, directions, mutations, labels, runners_up, is_covered)
        table |= self.findings.of(self.subtypes[labels])
        if self.risk_weights is not None:
            table["risk"] = risk.round(4)
            table["risk_evidence"] = self.findings.risk_evidence
        return pd.DataFrame(table, index=X.index if isinstance(X, pd.DataFrame) else None)

    def risk(self, X: pd.DataFrame, *, check_burden: bool = True) -> pd.Series:
        """Each patient's log hazard ratio against the average training patient. Higher is worse."""
        if self.risk_weights is None:
            raise InputError(
                "This model has no risk score. One comes from GuidedClustering fitted with survival, and a run "
                "keeps it only if it holds on held-out patients."
            )
        return pd.Series(self._place(X, None, check_burden).risk, X.index.rename("patient"), name="risk")

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label, as the estimator's own ``predict`` gives it."""
        return self._place(X, None, check_burden=True).labels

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
        """``X`` with only the genes of the training cohort's panel, if it had one."""
        panel = self.reading.get("panel")
        return X.loc[:, X.columns.isin(panel)] if panel and isinstance(X, pd.DataFrame) else X

    def _place(
        self, X: Any, sequenced: Collection[str] | None, check_burden: bool, with_flags: bool = False
    ) -> _Placement:
        """Place the patients, allowing for their panels. Calls unlike training's are sought only ``with_flags``."""
        if not self.assay or not len(X):
            return self._place_as_given(X)
        panels, X = declared_panels(X, sequenced), self.on_panel(X)
        for patients, genes in panels:
            if not self.reading.get("panel") and self.assay.is_panel_within(genes):
                # Calls in genes beyond the training panel would pass for a higher burden.
                X = X.mask(np.outer(patients, ~X.columns.isin(self.assay.genes)), 0)
        found = self._place_as_given(X)
        if with_flags:
            found.flags[:] = np.where(found.flags == "", self.assay.flags(X), found.flags)
        for patients, genes in panels:
            if not len(self.assay.genes):  # A model of format 1 cannot draw the unsequenced genes.
                if not genes.issuperset(self.reading.get("panel") or self.space.genes):
                    found.flags[patients] = "genes that were not sequenced count as unmutated"
            elif self.assay.share_outside(genes):
                for rows in map(list, batched(np.flatnonzero(patients), 500, strict=False)):
                    from_panel = self._place_from_panel(genes, X.iloc[rows], with_flags)
                    for column, values in zip(found, from_panel, strict=True):
                        column[rows] = values
        if check_burden:
            self.assay.refuse_another(X[found.is_covered])
        return found

    def _place_as_given(self, X: Any) -> _Placement:
        """Place the patients as if they had been measured as the training patients were."""
        points, placed = self.space.embed_all(X)
        if points.shape[1] != self.rule.weights.shape[1]:
            raise InputError(
                f"The model was fitted to {self.rule.weights.shape[1]} columns, not {points.shape[1]}."
            )
        scores = self.rule.by_label(self.rule.closeness(points))
        labels = np.where(placed, np.unique(self.rule.labels)[scores.argmax(axis=1)], -1)
        chances = softmax(scores / self.temperature, axis=1) * placed[:, None] if len(scores) else scores
        risk = np.full(len(X), np.nan) if self.risk_weights is None else risk_of(points, self.risk_weights)
        risk[~placed & (self.assay is None)] = np.nan  # No mutation is a finding, but missing values are not.
        flags = np.where(placed, "", getattr(self.space, "why_unplaced", "no mutated gene in the network"))
        return _Placement(labels, chances, risk, flags.astype(object), np.ones(len(X), bool))

    def _place_from_panel(self, genes: Collection[str], X: pd.DataFrame, with_flags: bool) -> _Placement:
        """Place patients who were tested for these ``genes`` alone, by a vote over draws of the other genes."""
        assert self.assay
        missed = self.assay.share_outside(genes)
        if missed == 1:
            raise InputError(
                f"None of the sequenced genes is among the model's, such as {self.assay.genes[0]}."
            )
        draws, flags = [], np.full(len(X), "", object)
        for number, version in enumerate(self.assay.completions(X, genes)):
            draws.append(self._place_as_given(version))
            if with_flags and number == N_DRAWS // 2:  # The draws rise in burden, so this is the median.
                flags = self.assay.flags(version)
        names = np.unique(self.rule.labels)
        votes = np.mean([draw.labels[:, None] == names for draw in draws], axis=0)
        is_decided = votes.max(axis=1) >= _DECIDED
        partial = f"from the sequenced genes alone, which miss {missed:.0%} of the training mutations"
        if missed > NEGLIGIBLE:
            flags = np.array([f"{partial}; {flag}" if flag else partial for flag in flags], object)
        return _Placement(
            np.where(is_decided, names[votes.argmax(axis=1)], -1),
            np.mean([draw.chances for draw in draws], axis=0) * is_decided[:, None],
            np.mean([draw.risk for draw in draws], axis=0),
            np.where(is_decided, flags, "the subtype depends on genes that were not sequenced"),
            np.zeros(len(X), bool),
        )


def frozen(model: Any) -> Assigner:
    """The frozen model of a fitted estimator, or a loaded model as it is."""
    assigner = getattr(model, "assigner_", model)
    if not isinstance(assigner, Assigner):
        raise InputError("This needs a fitted estimator of ours, or a model from st.load_model.")
    return assigner
