"""How a report opens: who was studied, what was found and how far to trust it, in a clinician's words.

The verdicts hold the same findings with all their figures.
"""

from typing import Any

import numpy as np
import pandas as pd

from stratalyst.evaluation.covariates import is_in_years, select_covariates
from stratalyst.evaluation.cox import adds_to_clinical
from stratalyst.evaluation.delivery import Delivery
from stratalyst.evaluation.independent import Independent
from stratalyst.evaluation.subtypes import agreement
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
_FEW = 10
_RIVALS = {"NBS": "network-based stratification"}


def subtyping_summary(
    delivered: Delivery, cohort: Any, independent: Independent | None = None
) -> dict[str, str]:
    """The paragraphs ``who``, ``found`` and ``trust``. ``independent`` is any result of `check_independent`."""
    validation, outcome = delivered.validation, endpoint_name(cohort.endpoint)
    found = [
        f"The tumours were divided into {len(delivered.summary)} subtypes, a number that was set beforehand."
    ]
    trust = [_second_cohort(independent), *delivered.cautions]
    if validation is None or not was_tested(validation):
        found.append(f"Whether they differ in {outcome} was not tested in this cohort.")
    else:
        found += [_survival(validation, outcome), _clinical(delivered), "\n" + _risk_score(validation)]
    if validation is None:
        trust.append("Nothing was checked on held-out patients, so another cohort may give other subtypes.")
    else:
        trust += [
            _held_out(delivered, validation),
            _reproducibility(delivered.summary),
            _against_rival(validation),
        ]
    paragraphs = [" ".join(filter(None, found)), _known_classes(delivered.subtypes_, cohort.known_classes)]
    return {
        "who": _patients(cohort, delivered),
        "found": _paragraphs(paragraphs),
        "trust": _paragraphs(trust),
    }


def subtype_overview(delivered: Delivery, cohort: Any) -> pd.DataFrame:
    """Each subtype's name, size, survival and reproducibility, as text. Survival is held-out, if it was validated."""
    summary, validation = delivered.summary, delivered.validation
    subtypes = validation.counted_once(validation.delivered) if validation else delivered.subtypes_
    shares = summary["patients"] / summary["patients"].sum()
    table = pd.DataFrame({"Name": summary["name"]}).rename_axis("Subtype")
    table["Patients"] = summary["patients"].map("{:,}".format) + shares.map(" ({:.0%})".format)
    events, free = ("Deaths", "Alive") if cohort.endpoint == "OS" else ("Events", "Without an event")
    headings = [
        f"{events}, {'held-out' if validation else 'in-sample'}",
        "Median survival, years",
        f"{free} at 5 years",
    ]
    figures = survival_summary(subtypes, cohort.survival)
    table[headings] = [
        _survival_cells(figures.loc[subtype]) if subtype in figures.index else ["no patient", "", ""]
        for subtype in table.index
    ]
    if validation:
        table["Reproducibility"] = summary["reproducibility"].map("{:.0%}".format)
    return table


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
            f"It is led by {best}.\nThe AUC (area under the ROC curve) is the chance that two samples of different",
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


def _survival_cells(own: pd.Series) -> list[str]:
    """One row of `survival_summary` as text: its events, its median, and its survival at five years."""
    median, at_five = "not reached", "not followed so long"
    if own.median_days >= 0:
        low, high = (_or(own[end] / YEAR, ".1f", "not reached") for end in ("median_low", "median_high"))
        median = f"{own.median_days / YEAR:.1f}" + (f" ({low} to {high})" if own.patients >= _FEW else "")
    if own.survival_5y >= 0:
        at_five = f"{own.survival_5y:.0%}"
    if 0 < own.survival_5y < 1:  # The formula gives no interval at either end.
        at_five += f" ({own.survival_5y_low:.0%} to {own.survival_5y_high:.0%})"
    if own.survival_5y > 0 and own.followed_5y < _FEW:
        at_five += f"; only {own.followed_5y:.0f} followed so long"
    return [f"{own.events:,.0f} of {own.patients:,.0f}", median, at_five]


def _known_classes(subtypes: pd.Series, classes: pd.Series | None) -> str:
    if classes is None or not classes.index.isin(subtypes.index[subtypes != -1]).any():
        return ""
    alike = agreement(subtypes, classes)
    finding = "closely match" if alike >= 0.7 else "partly match" if alike >= 0.2 else "differ from"
    return (
        f"The subtypes {finding} the classes already known for these tumours (agreement {alike:z.2f}, where 1 is "
        "identical and 0 is chance). Whether they add to those classes was not tested."
    )


def _patients(cohort: Any, delivered: Delivery) -> str:
    survival, subtypes = cohort.survival, delivered.subtypes_
    assay = (
        "sequenced for somatic mutations" if hasattr(cohort, "mutations") else "profiled for gene expression"
    )
    sentences = [f"{len(subtypes):,} patients had their tumours {assay}."]
    clinical = select_covariates(survival)
    if "age" in clinical and is_in_years(clinical["age"]):
        sentences.append(f"Their median age was {clinical['age'].median():.0f}.")
    reversed_outcomes = survival[["time"]].assign(event=~survival["event"].astype(bool))
    followed = survival_summary(pd.Series(1, survival.index), reversed_outcomes)["median_days"].iloc[0] / YEAR
    span = f" over a median follow-up of {followed:.1f} years" if followed > 0 else ""
    events = "deaths" if cohort.endpoint == "OS" else "events"
    sentences.append(
        f"{capitalised(endpoint_name(cohort.endpoint))} is known for {len(survival):,}, with "
        f"{survival['event'].sum():,} {events}{span}."
    )
    if delivered.validation and (n_copies := delivered.validation.n_copies):
        sentences.append(
            f"Of those ids, {n_copies:,} seem to repeat a patient, who counts once in held-out survival."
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
    sentences = [f"Patients or samples left out beforehand: {listed(excluded)}."] if excluded else []
    if cohort.credit:
        sentences.append(f"Data: {cohort.credit.rstrip('.')}.")
    return sentences


def _survival(validation: Validation, outcome: str) -> str:
    p = quoted_p(validation)
    if subtypes_hold(validation):
        return f"They differ in {outcome} ({p})."
    if (validation.p_value or 1) <= LEVEL:
        p += ", but in the wrong order"
    finding = f"They are not shown to differ in {outcome} ({p}), so their numbers are no prognosis."
    if validation.delivered == validation.method:
        return finding
    return f"{finding} Those shown here were therefore formed without regard to survival."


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
        "guessing gives 50%. No other clinical value was allowed for."
    )


def _risk_score(validation: Validation) -> str:
    if validation.risk_p_value is None or validation.risk_score is None:
        return ""
    if not risk_holds(validation):
        return "A risk score for each patient was not shown to do better than chance, so none is given."
    share = validation.score(validation.risk_score).value
    return (
        f"Each patient also has a risk score, which weighs their genes. It puts {share:.0%} of pairs of patients "
        f"in the right order, and the subtypes alone {validation.estimate(validation.delivered).value:.0%}."
    )


def _held_out(delivered: Delivery, validation: Validation) -> str:
    sentences = [
        "The survival figures are held-out: each patient got a subtype from a model that was built without them."
    ]
    if delivered.in_sample:
        sentences.append("That matters, since survival helped to form the subtypes.")
    if (n_events := validation.patients["event"].sum()) < 2 * MIN_EVENTS:
        sentences.append(f"With only {n_events:.0f} events, every estimate is rough.")
    if validation.labelings[validation.delivered].max(axis=1).min() + 1 < len(delivered.summary):
        sentences.append("Some of those models could not fill all the subtypes.")
    return " ".join(sentences)


def _reproducibility(summary: pd.DataFrame) -> str:
    overlaps = summary["reproducibility"].fillna(0).round(2)
    weak = overlaps.index[overlaps < RECURS].astype(str).tolist()
    verdict = "Within this cohort, every subtype is reproducible."
    if weak:
        subject = f"Subtype {weak[0]} is" if len(weak) == 1 else f"Subtypes {listed(weak)} are"
        verdict = f"{subject} not reproducible."
    return (
        f"{verdict} When the analysis is repeated with different patients left out, a subtype's members overlap by "
        f"{overlaps.min():.0%} to {overlaps.max():.0%}. Those repeats share most of their patients, so a new "
        "cohort would agree less."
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
    scores = tested.concordance.set_index("method")["concordance"]
    outcome = "differed in survival" if tested.p_value <= LEVEL else "were not shown to differ in survival"
    if tested.p_value <= LEVEL and scores["subtypes"] < 0.5:
        outcome += ", but in the wrong order"
    sentences = [
        f"In a second cohort, of {tested.n_scored:,} patients with {tested.n_events:,} events, the subtypes {outcome} "
        f"(p = {tested.p_value:.2g})."
    ]
    if tested.second_model:
        sentences.append(
            "As it was sequenced for other genes, the model was rebuilt on those that both cohorts share."
        )
    if tested.n_events < MIN_EVENTS:
        sentences.append("That is too few events to rely on.")
    else:
        shares = listed([f"{share:.0%} for the {name}" for name, share in scores.items()])
        sentences.append(
            f"The share of pairs of patients in the right order was {shares}. This is the strongest test."
        )
    return " ".join(sentences)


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


def _or(value: float, style: str, missing: str) -> str:
    return missing if np.isnan(value) else format(value, style)


def _paragraphs(texts: list[str]) -> str:
    return "\n".join(filter(None, texts))
