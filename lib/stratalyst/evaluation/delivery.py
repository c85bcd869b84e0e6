"""The subtypes and risk score that the evidence supports, named, and with their verdict."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stratalyst.errors import InputError
from stratalyst.evaluation.covariates import select_covariates
from stratalyst.evaluation.cox import added_concordance, describe_added
from stratalyst.evaluation.expression import mostly_batches
from stratalyst.evaluation.names import subtype_names
from stratalyst.evaluation.validation import Validation
from stratalyst.evaluation.verdict import (
    WITHOUT_OUTCOMES,
    risk_holds,
    subtypes_hold,
    subtyping_verdict,
    was_tested,
)
from stratalyst.subtyping.assignment import Assigner, Findings, frozen
from stratalyst.subtyping.method import batches_of


@dataclass(repr=False)
class Delivery:
    """`save_model` takes it as it takes a fitted estimator."""

    subtypes_: pd.Series
    assigner_: Assigner
    in_sample: bool
    """Whether outcomes steered these subtypes, so that their curves get no ordinary p-value."""
    summary: pd.DataFrame
    """By subtype: its ``name``, its ``patients`` and, if validated, its ``reproducibility``."""
    validation: Validation | None
    """With its held-out subtypes numbered after these."""
    added: pd.DataFrame | None
    """`added_concordance`'s table, if validated."""
    cautions: list[str]
    """What a reader must know before all else: a subtype that is mostly a batch."""

    @property
    def verdict(self) -> str:
        return self.assigner_.findings.verdict

    @property
    def evidence(self) -> str:
        return self.assigner_.findings.evidence

    @property
    def headline(self) -> pd.DataFrame:
        """One row of the figures that a sweep compares."""
        names = ("concordance", "baseline_concordance", "p_value", "reproducibility")
        row = {name.replace("baseline", "nbs"): getattr(self.validation, name, None) for name in names}
        return pd.DataFrame([row | {"smallest_subtype": self.summary.patients.min()}], dtype=float)

    def table(self, mutations: pd.DataFrame) -> pd.DataFrame:
        """The cohort's patients, with the columns that ``assign`` gives new ones."""
        subtypes = self.subtypes_.loc[mutations.index].to_numpy()
        table = self.assigner_.labelled_by_subtype().explain(mutations, subtypes).rename_axis("patient")
        if "risk" in table:
            table["risk_evidence"] = "in-sample: fitted to these patients' outcomes"
        return table

    def __repr__(self) -> str:
        return f"{self.summary.round(2).to_string()}\n{self.verdict}"


def deliver(
    model: Any,
    validation: Validation | None,
    mutations: pd.DataFrame,
    survival: pd.DataFrame,
    *,
    clinical: pd.DataFrame | None = None,
    endpoint: str | None = None,
    problem: str = "",
    by_method: pd.DataFrame | None = None,
) -> Delivery:
    """What a fitted ``model`` may hand on, given its ``validation``.

    Subtypes that show no link with survival on held-out patients give way to the method's form without
    outcomes, and a risk score that shows none is dropped. With no validation all is kept, and marked as
    unvalidated, unless a ``problem`` kept it from running. ``clinical`` is `select_covariates`' table. The rivals'
    held-out subtypes are numbered after ``by_method``, their `subtype_table`, if they were validated unfitted.
    """
    weights = frozen(model).risk_weights
    if validation and len(validation.tests) > 1 and weights is None:
        raise InputError(
            "This model was fitted without survival, and validated with it. Fit it with survival."
        )
    tested = validation if validation and was_tested(validation) else None
    holds = subtypes_hold(tested) if tested else not problem
    keeps_risk = risk_holds(tested) if tested else not problem
    plain = getattr(model, "without_outcomes_", None)
    fit = plain if plain and not holds else model

    batches = batches_of(validation.model if validation else model)
    names = subtype_names(fit.subtypes_, mutations, batches)
    summary = names.to_frame().assign(patients=fit.subtypes_.value_counts())
    endpoint, added = endpoint or survival.attrs.get("endpoint", "OS"), None
    if validation:
        table = fit.subtypes_.to_frame() if by_method is None else by_method.assign(subtype=fit.subtypes_)
        validation = validation.of_subtypes(table, unsteered=fit is not model)
        summary["reproducibility"] = validation.subtype_reproducibility
        added = added_concordance(
            validation, select_covariates(survival) if clinical is None else clinical, survival
        )

    cautions = [
        f"Subtype {subtype} is mostly a batch: `{column}` largely decides who is in it."
        for subtype, column in mostly_batches(fit.subtypes_, batches).items()
    ]
    sentences = [*cautions, subtyping_verdict(validation, endpoint, problem)]
    if fit is not model and not validation:
        sentences.append(WITHOUT_OUTCOMES)
    if not holds:
        sentences.append(
            "The subtypes' numbers are no prognosis, and they are not shown to add to age and stage."
        )
    elif added is not None:
        sentences.append(describe_added(added))
    if weights is not None and not keeps_risk:
        sentences.append("No risk score is given.")
    every = summary.reindex(range(1, fit.assigner_.subtypes.max() + 1))
    findings = Findings(verdict=" ".join(sentences), names=every["name"].fillna("").tolist())
    if validation:
        findings = replace(findings, reproducibility=every["reproducibility"].fillna(0).round(2).tolist())
    if tested:
        evidence = (
            "subtypes differ in held-out survival"
            if holds
            else "subtypes are not shown to differ in survival"
        )
        findings = replace(findings, evidence=evidence)
    if tested and keeps_risk:
        findings = replace(findings, risk_evidence="predicts held-out survival")
    assigner = replace(fit.assigner_, risk_weights=weights if keeps_risk else None, findings=findings)
    return Delivery(fit.subtypes_, assigner, bool(plain) and holds, summary, validation, added, cautions)
