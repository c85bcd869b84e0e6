"""How a report opens: who was studied, what was found and how far to trust it, in a clinician's words.

The verdicts hold the same findings with all their figures.
"""

from typing import Any

import numpy as np
import pandas as pd

from stratalyst.evaluation.covariates import select_covariates
from stratalyst.evaluation.cox import adds_to_clinical
from stratalyst.evaluation.delivery import Delivery
from stratalyst.evaluation.independent import Independent
from stratalyst.evaluation.validation import Validation
from stratalyst.evaluation.verdict import (
    LEVEL,
    MIN_EVENTS,
    quoted_p,
    rank_against_rival,
    risk_holds,
    subtypes_hold,
    was_tested,
)
from stratalyst.headings import capitalised, endpoint_name
from stratalyst.selection.held_out import SignatureValidation
from stratalyst.selection.second_study import SecondStudy
from stratalyst.selection.study import StabilityStudy
from stratalyst.selection.verdict import caveats, finding
from stratalyst.subtyping.assignment import RECURS
from stratalyst.subtyping.reasons import listed
from stratalyst.survival.kaplan_meier import survival_summary
from stratalyst.survival.outcomes import YEAR

_NO_SECOND_COHORT = (
    "No second cohort was tested, so nothing here shows that the findings hold at another hospital."
)
_NOT_TESTED_THERE = "A second cohort was given, but could not be used as a test. Its section says why."
_RIVALS = {"NBS": "network-based stratification"}


def subtyping_summary(
    delivered: Delivery, cohort: Any, independent: Independent | None = None
) -> dict[str, str]:
    """The paragraphs ``who``, ``found`` and ``trust``. ``independent`` is any result of `check_independent`."""
    validation, outcome = delivered.validation, endpoint_name(cohort.endpoint)
    found = [f"The tumours were divided into {len(delivered.summary)} subtypes, each named after its genes."]
    trust = [_second_cohort(independent), *delivered.cautions]
    if validation is None or not was_tested(validation):
        found.append(f"Whether they differ in {outcome} was not tested.")
    else:
        found += [_survival(validation, outcome), _clinical(delivered), "\n" + _risk_score(validation)]
    if validation is None:
        trust.append("Nothing was checked on held-out patients, so the subtypes may not recur.")
    else:
        trust += [_held_out(validation), _recurrence(delivered.summary), _against_rival(validation)]
    return {"who": _patients(cohort, delivered), "found": " ".join(found), "trust": _paragraphs(trust)}


def subtype_overview(delivered: Delivery, cohort: Any) -> pd.DataFrame:
    """Each subtype's name, size, survival and reproducibility, as text. Survival is held-out, if it was validated."""
    summary, validation = delivered.summary, delivered.validation
    subtypes = validation.held_out["subtype"] if validation else delivered.subtypes_
    shares = summary["patients"] / summary["patients"].sum()
    table = pd.DataFrame({"Name": summary["name"]}).rename_axis("Subtype")
    table["Patients"] = summary["patients"].map("{:,}".format) + shares.map(" ({:.0%})".format)
    events, free = ("Deaths", "Alive") if cohort.endpoint == "OS" else ("Events", "Without an event")
    for subtype, own in survival_summary(subtypes, cohort.survival).iterrows():
        if subtype not in table.index:
            continue
        years = [_or(own[f"median_{end}"] / YEAR, ".1f", "not reached") for end in ("days", "low", "high")]
        at_five = [_or(own[f"survival_5y{end}"], ".0%", "") for end in ("", "_low", "_high")]
        if own["survival_5y"] in (0, 1):  # The formula gives no interval at either end.
            at_five[1:] = []
        cells = {
            f"{events}, {'held-out' if validation else 'in-sample'}": f"{own.events:,.0f} of {own.patients:,.0f}",
            "Median survival, years": _with_interval(*years) if own.median_days >= 0 else years[0],
            f"{free} at 5 years": _with_interval(*at_five) if all(at_five) else "not followed so long",
        }
        for heading, text in cells.items():
            table.loc[subtype, heading] = text
    if validation:
        table["Reproducibility"] = summary["reproducibility"].map("{:.0%}".format)
    return table.fillna("")


def signature_summary(
    checked: SignatureValidation,
    cohort: Any,
    study: StabilityStudy,
    method: str,
    fraction: float,
    second: SecondStudy | None = None,
) -> dict[str, str]:
    """As `subtyping_summary`. The ``study`` is read for the signature's ``method``, at one ``fraction`` of genes."""
    classes = [
        f"{size:,} of class “{name}”" for name, size in cohort.labels.value_counts().sort_index().items()
    ]
    n_samples, n_genes = cohort.expression.shape
    who = [
        f"{n_samples:,} samples were measured for {n_genes:,} genes or probes: {listed(classes)}.",
        *_origin(cohort),
    ]
    found, trust = [finding(checked)], [_second_study(second)]
    if len(genes := checked.genes):
        names = genes["symbol"].fillna(genes["gene"]) if "symbol" in genes else genes["gene"]
        best = listed(names.astype(str).unique()[:5].tolist())
        found += [
            f"It starts with {best}.\nThe AUC (area under the ROC curve) is the chance that two samples of different",
            "classes are ranked the right way round: 0.5 is a coin's toss, and 1 is perfect.",
        ]
        halves = study.at_size(fraction).set_index("method").loc[method]
        trust += [
            "Each sample was scored by a signature that was chosen without it (held-out). On average, at most "
            f"{100 * checked.signature.fdr:g}% of the listed genes are expected to be false findings.",
            _same_genes(halves["n_genes"], halves["kuncheva_disjoint"]),
        ]
    trust.append(" ".join(caveats(checked.signature)))
    return {"who": " ".join(who), "found": " ".join(found), "trust": _paragraphs(trust)}


def _patients(cohort: Any, delivered: Delivery) -> str:
    survival, subtypes = cohort.survival, delivered.subtypes_
    assay = (
        "sequenced for somatic mutations" if hasattr(cohort, "mutations") else "profiled for gene expression"
    )
    sentences = [f"{len(subtypes):,} patients had their tumours {assay}."]
    clinical = select_covariates(survival)
    if "age" in clinical and pd.api.types.is_numeric_dtype(clinical["age"]):
        sentences.append(f"Their median age was {clinical['age'].median():.0f}.")
    reversed_outcomes = survival[["time"]].assign(event=~survival["event"].astype(bool))
    followed = survival_summary(pd.Series(1, survival.index), reversed_outcomes)["median_days"].iloc[0] / YEAR
    span = f" over a median follow-up of {followed:.1f} years" if followed > 0 else ""
    events = "deaths" if cohort.endpoint == "OS" else "events"
    sentences.append(
        f"{capitalised(endpoint_name(cohort.endpoint))} is known for {len(survival):,}, with "
        f"{survival['event'].sum():,} {events}{span}."
    )
    if unplaced := int((subtypes == -1).sum()):
        sentences.append(f"{unplaced:,} could not be given a subtype.")
    return " ".join([*sentences, *_origin(cohort)])


def _origin(cohort: Any) -> list[str]:
    """The data's source, and who was left out before the analysis."""
    reasons = cohort.account.left_out_frame()["reason"].str.removesuffix(" (`keep`)").value_counts(sort=False)
    excluded = [
        f"{n:,} ({why})" for why, n in reasons.items() if not why.endswith(("subtype)", "not scored)"))
    ]
    sentences = [f"Left out beforehand: {listed(excluded)}."] if excluded else []
    if cohort.credit:
        sentences.append(f"Data: {cohort.credit.rstrip('.')}.")
    return sentences


def _survival(validation: Validation, outcome: str) -> str:
    p = quoted_p(validation)
    if subtypes_hold(validation):
        return f"They differ in {outcome} ({p})."
    reversed_order = ", but in the wrong order" * bool((validation.p_value or 1) <= LEVEL)
    return (
        f"They are not shown to differ in {outcome} ({p}{reversed_order}). The subtypes here were therefore formed "
        "without regard to survival, and their numbers are no prognosis."
    )


def _clinical(delivered: Delivery) -> str:
    added = delivered.added
    if not delivered.validation or not subtypes_hold(delivered.validation):
        return ""
    if added is None or (adds := adds_to_clinical(added)) is None:
        return "There are too few clinical values or events to tell whether they add to age and stage."
    known, (without, with_subtype, _) = added["method"].iloc[0].replace(" + ", " and "), added["concordance"]
    return (
        f"They {'add' if adds else 'are not shown to add'} to {known}: of two patients, the one who fares worse is "
        f"picked in {with_subtype:.0%} of pairs with the subtype, and in {without:.0%} from {known} alone, where "
        "guessing gives 50%."
    )


def _risk_score(validation: Validation) -> str:
    if validation.risk_p_value is None or validation.risk_score is None:
        return ""
    if not risk_holds(validation):
        return "A risk score for each patient did no better than chance, so none is given."
    share = validation.score(validation.risk_score).value
    return (
        f"Each patient also has a risk score, from the genes alone. It puts {share:.0%} of pairs of patients in the "
        f"right order, and the subtypes alone {validation.estimate(validation.delivered).value:.0%}."
    )


def _held_out(validation: Validation) -> str:
    n_events = validation.patients["event"].sum()
    few = f" With only {n_events:.0f} events, every estimate is rough." * bool(n_events < 2 * MIN_EVENTS)
    return (
        "The survival figures are held-out: each patient got a subtype from a model that was built without them. "
        f"The number of subtypes was set beforehand.{few}"
    )


def _recurrence(summary: pd.DataFrame) -> str:
    overlaps = summary["reproducibility"].fillna(0).round(2)
    weak = overlaps.index[overlaps < RECURS].astype(str).tolist()
    verdict = "Every subtype recurs."
    if weak:
        verdict = f"Subtype {weak[0]} does" if len(weak) == 1 else f"Subtypes {listed(weak)} do"
        verdict += " not recur reliably."
    return (
        f"{verdict} When the analysis is repeated with different patients left out, a subtype's members "
        f"overlap by {overlaps.min():.0%} to {overlaps.max():.0%} (its reproducibility)."
    )


def _against_rival(validation: Validation) -> str:
    if not (rank := rank_against_rival(validation)):
        return ""
    used = f"the method used ({validation.method})"
    rival = _RIVALS.get(validation.rival, validation.rival)
    return f"At predicting survival, {used} is {rank} {rival}, a standard one that never sees outcomes."


def _second_cohort(tested: Independent | None) -> str:
    if tested is None:
        return _NO_SECOND_COHORT
    if not tested.scored:
        return _NOT_TESTED_THERE
    scores = tested.concordance.set_index("method")
    outcome = "were not shown to differ in survival"
    if tested.p_value <= LEVEL:
        outcome = "differed in survival" + ", but in the wrong order" * bool(
            scores["concordance"].iloc[0] < 0.5
        )
    model = " As its assay differs, the model was rebuilt on the shared genes." * bool(tested.second_model)
    shares = listed([f"{share:.0%} for the {name}" for name, share in scores["concordance"].items()])
    return (
        f"In a second cohort, which is the strongest test, the subtypes {outcome} (p = {tested.p_value:.2g}).{model} "
        f"The share of pairs of patients in the right order was {shares}."
    )


def _second_study(second: SecondStudy | None) -> str:
    if second is None:
        return _NO_SECOND_COHORT
    if second.auc is None:
        return _NOT_TESTED_THERE
    outcome = "held" if second.auc.low > 0.5 else "was not shown to hold"
    return (
        f"In a second cohort, which is the strongest test, the signature {outcome}: its AUC is {second.auc}."
    )


def _same_genes(n_genes: float, agreement: float) -> str:
    if np.isnan(agreement):
        return "The cohort is too small to tell whether another study would list the same genes."
    return (
        f"When the cohort is split in two, the halves' best {n_genes:.0f} genes overlap by about "
        f"{max(agreement, 0):.0%} beyond chance. Another study of half this size would list "
        f"{'mostly other genes' if agreement < 0.5 else 'largely the same genes'}."
    )


def _with_interval(value: str, low: str = "", high: str = "") -> str:
    return f"{value} ({low} to {high})" if low else value


def _or(value: float, style: str, missing: str) -> str:
    return missing if np.isnan(value) else format(value, style)


def _paragraphs(texts: list[str]) -> str:
    return "\n".join(filter(None, texts))
