"""A model on a cohort that had no part in it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stratalyst.errors import InputError
from stratalyst.evaluation.copies import find_copies
from stratalyst.evaluation.markers import describe_recurring, recurring_markers
from stratalyst.evaluation.names import subtype_names
from stratalyst.evaluation.overlap import in_both
from stratalyst.evaluation.rivals import best_gene, comparison
from stratalyst.evaluation.subtypes import agreement
from stratalyst.evaluation.verdict import MIN_EVENTS
from stratalyst.selection.design import adjusted_with_gaps
from stratalyst.selection.new_values import MIN_TO_RECENTRE
from stratalyst.selection.replicates import also_in
from stratalyst.subtyping.assays import NEGLIGIBLE, Assay, held_to, shared_genes
from stratalyst.subtyping.assignment import Assigner, Findings, frozen
from stratalyst.subtyping.components import ComponentSpace, batch_terms
from stratalyst.subtyping.method import fit_rival
from stratalyst.subtyping.reasons import listed
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import logrank
from stratalyst.survival.outcomes import Outcomes, by_id, placed


@dataclass(repr=False)
class Independent:
    """A table is empty where the test did not get that far."""

    verdict: str
    assigned: pd.DataFrame = field(default_factory=pd.DataFrame)
    concordance: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Of the subtypes, any risk score and the best single gene, with 95% intervals and the gain over that gene."""
    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For mutations, each subtype's best markers in training, and whether they mark it here too."""
    second_model: Assigner | None = None
    """Across assays, the model that was tested: the same method, fitted to the genes that both cohorts cover."""
    p_value: float = np.nan
    """Of a permutation log-rank test between the subtypes."""
    n_scored: int = 0
    n_events: int = 0
    """The patients who have a subtype and an outcome, and their events."""

    @property
    def scored(self) -> bool:
        return not self.concordance.empty

    def __repr__(self) -> str:
        return self.verdict


@dataclass
class _Meeting:
    """A model and two cohorts, made comparable."""

    model: Assigner
    training: pd.DataFrame
    new: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    is_refitted: bool = False

    def leave_out(self, patients: pd.Index, study: str) -> None:
        self.new = self.new.drop(patients)
        if len(patients):
            self.notes.append(f"{len(patients):,} patients are also in the {study}, and left out.")
        if not len(self.new):
            raise InputError("None remains.")


def check_independent(
    model: Any,
    X: pd.DataFrame,
    survival: pd.DataFrame | None,
    training: pd.DataFrame,
    training_survival: pd.DataFrame,
    *,
    estimator: Any = None,
    batches: pd.DataFrame | None = None,
    random_state: int = 0,
) -> Independent:
    """Assign the patients of ``X``, and test subtypes that count up with risk. No fit sees their outcomes.

    A patient who is also in ``training``, under the same id or another, is left out. If the two cohorts were
    sequenced for different genes, the ``estimator`` is fitted again to the training patients' shared genes. It also
    shows who was in a reference study, so give it where ``model`` is a saved one. Expression is recentred on the
    cohort's own samples and ``batches``.
    """
    if estimator is None:
        estimator = getattr(getattr(model, "validation", None), "model", model)
    if survival is None:
        survival = training_survival[:0]
    meeting = _Meeting(frozen(model).labelled_by_subtype(), training, X)
    try:
        if meeting.model.assay:
            _match_assays(meeting, estimator, survival, training_survival)
        else:
            _match_platforms(meeting, batches)
        assigned = meeting.model.assign(meeting.new)
    except InputError as error:
        return Independent(" ".join(["Independent cohort: Refused.", *meeting.notes, str(error)]))
    subtypes = assigned["subtype"]
    notes = [f"{np.sum(subtypes != -1):,} of {len(subtypes):,} patients got a subtype.", *meeting.notes]

    known = _scored_once(meeting.new.loc[placed(subtypes).index], survival, notes)
    table, p = pd.DataFrame(), np.nan
    if subtypes[known.index].nunique() > 1 and known["event"].any():
        table = _concordances(meeting, assigned.loc[known.index], known, training_survival)
        p = logrank(subtypes, known, random_state=random_state).p_value
    markers = pd.DataFrame()
    if meeting.model.assay and placed(subtypes).nunique() > 1:
        trained = pd.Series(meeting.model.predict(meeting.training), meeting.training.index)
        markers = recurring_markers(trained, meeting.training, subtypes, meeting.new)
    opening = "Independent cohort" + ", with a second model on the shared genes" * meeting.is_refitted
    verdict = " ".join(
        filter(None, [f"{opening}:", _finding(table, p, known), describe_recurring(markers), *notes])
    )
    result = Independent(verdict, assigned, table, markers, None, p, len(known), int(known["event"].sum()))
    if not meeting.is_refitted:
        return result
    second = _with_findings(
        meeting.model, table if known["event"].sum() >= MIN_EVENTS else table[:0], p, verdict
    )
    return replace(result, assigned=second.assign(meeting.new), second_model=second)


def _match_assays(
    meeting: _Meeting, estimator: Any, survival: pd.DataFrame, training_survival: pd.DataFrame
) -> None:
    whole, genes = meeting.training, shared_genes(meeting.training, meeting.new)
    if genes is not None:
        meeting.notes.append(_describe_shared(genes, whole, meeting.new))
        meeting.training, meeting.new = held_to(whole, genes), held_to(meeting.new, genes)
        if 2 * meeting.training.any(axis=1).sum() < whole.any(axis=1).sum():
            raise InputError("Most training patients have no mutation in those genes.")
    meeting.leave_out(in_both(meeting.new, survival, meeting.training, training_survival), "training cohort")
    reference = getattr(estimator, "catalysts_from", None)
    if reference and reference.suits(whole):
        ours, theirs = (
            held_to(own, reference.mutations.columns.intersection(meeting.new.columns))
            for own in (meeting.new, reference.mutations)
        )
        meeting.leave_out(in_both(ours, survival, theirs, reference.survival), "reference study")
    medians = [meeting.model.on_panel(own).sum(axis=1).median() for own in (meeting.new, meeting.training)]
    meeting.notes.append(
        "They have a median of {:g} mutated genes, against {:g} in training.".format(*medians)
    )
    if genes is None or Assay.of(whole).share_outside(genes) <= NEGLIGIBLE:
        return
    if not hasattr(estimator, "get_params"):
        raise InputError("A second model on those genes needs the `estimator`.")
    second = clone(estimator)
    if reference:
        second.set_params(catalysts_from=reference.held_to(genes) if reference.suits(whole) else None)
    fit_rival(second, meeting.training, training_survival)
    alike = agreement(second.subtypes_, pd.Series(meeting.model.predict(whole), whole.index))
    meeting.notes.append(
        "The second model is the same method, fitted to the training patients' mutations in those genes. Its subtypes "
        f"have numbers of their own, and agree with the delivered ones at an adjusted Rand index of {alike:.2f}."
    )
    names = subtype_names(second.subtypes_, meeting.training).tolist()
    meeting.model = replace(frozen(second).labelled_by_subtype(), findings=Findings(names=names))
    meeting.is_refitted = True


def _describe_shared(genes: list[str], training: pd.DataFrame, new: pd.DataFrame) -> str:
    narrower = min(training, new, key=lambda own: own.any().sum())
    lost = narrower.mean().drop(genes, errors="ignore").sort_index().nlargest(5)
    often = lost.index[lost >= 0.05].tolist()
    lacking = f", which leaves out {listed(often)}" if often else ""
    return f"The assays differ, and share {len(genes):,} genes{lacking}."


def _match_platforms(meeting: _Meeting, batches: pd.DataFrame | None) -> None:
    meeting.leave_out(meeting.new.index[also_in(meeting.new, meeting.training)], "training cohort")
    new = meeting.new
    if batches is not None and not batches.empty:
        within = adjusted_with_gaps(new.to_numpy(), batch_terms(batches, new.index))
        meeting.new = new = pd.DataFrame(within, new.index, new.columns)
        meeting.notes.append("Its batches were centred.")
    if isinstance(meeting.model.space, ComponentSpace) and len(new) >= MIN_TO_RECENTRE:
        meeting.new = new = meeting.model.recentred(new)
        meeting.notes.append(
            f"The study has {new.notna().any().sum():,} of the model's {new.shape[1]:,} genes. Each was centred on "
            "the study's own mean, and given its training spread."
        )


def _scored_once(X: pd.DataFrame, survival: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The outcomes of those patients who have one, less any copies."""
    if not X.index.astype(str).isin(survival.index.astype(str)).any():
        return survival[:0]
    known = by_id(survival[["time", "event"]], X.index).astype(float).dropna()
    repeats = find_copies(X.loc[known.index], known).duplicated()
    if repeats.any():
        notes.append(f"{repeats.sum():,} ids repeat another's patient, and are not scored.")
    return known[~repeats]


def _concordances(
    meeting: _Meeting, assigned: pd.DataFrame, survival: pd.DataFrame, training_survival: pd.DataFrame
) -> pd.DataFrame:
    new = meeting.new.reindex(
        survival.index, columns=meeting.training.columns, fill_value=0 if meeting.model.assay else np.nan
    )
    measured = meeting.training.loc[:, new.notna().any()]
    gene, sign = best_gene(measured, training_survival)
    single = sign * new[gene].fillna(new[gene].mean())
    risks = {
        "subtypes": assigned["subtype"],
        "risk score": assigned.get("risk"),
        f"best single gene ({gene})": single,
    }
    outcomes = Outcomes.of(survival)
    scores = {
        name: concordance(risk.to_numpy(), outcomes) for name, risk in risks.items() if risk is not None
    }
    table = comparison(scores, baseline=scores[f"best single gene ({gene})"]).dropna()
    table[["low", "high"]] = table[["low", "high"]].clip(0, 1)
    return table


def _finding(table: pd.DataFrame, p: float, survival: pd.DataFrame) -> str:
    if table.empty:
        return "Survival cannot be compared: that needs events, and two subtypes."
    finding = (
        "The subtypes differ in survival" if p <= 0.05 else "There is no evidence of a difference in survival"
    )
    if p <= 0.05 and table["concordance"].iloc[0] < 0.5:
        finding += ", but not in the order of the training cohort,"
    n_events = survival["event"].sum()
    few = f" With only {n_events:.0f} events, these intervals are too narrow."
    figures = [
        f"{row.concordance:.3f} ({row.low:.3f} to {row.high:.3f}) for the {row.method}"
        for row in table.itertuples()
    ]
    return (
        f"{finding} among the {len(survival):,} with an outcome (permutation log-rank p = {p:.2g}). "
        f"Concordance, with its 95% interval, is {listed(figures)}.{few if n_events < MIN_EVENTS else ''}"
    )


def _with_findings(model: Assigner, table: pd.DataFrame, p: float, verdict: str) -> Assigner:
    """A second model has no other validation. It keeps its risk score if that beats chance here."""
    if table.empty:
        return replace(model, findings=replace(model.findings, verdict=verdict))
    scores = table.set_index("method")
    holds = p <= 0.05 and scores.loc["subtypes", "concordance"] > 0.5
    keeps_risk = scores["low"].get("risk score", 0) > 0.5
    findings = replace(
        model.findings,
        verdict=verdict,
        evidence=f"subtypes {'differ' if holds else 'are not shown to differ'} in an independent cohort's survival",
        risk_evidence="predicts an independent cohort's survival",
    )
    return replace(model, findings=findings, risk_weights=model.risk_weights if keeps_risk else None)
