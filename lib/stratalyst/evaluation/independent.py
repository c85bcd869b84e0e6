"""A frozen model on a cohort that had no part in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.evaluation.copies import SAME_TUMOUR, find_copies, telling
from stratalyst.evaluation.fidelity import nearest_similarity
from stratalyst.selection.design import adjusted_with_gaps
from stratalyst.selection.new_values import MIN_TO_RECENTRE
from stratalyst.selection.replicates import also_in
from stratalyst.subtyping.assignment import frozen
from stratalyst.subtyping.components import ComponentSpace, batch_terms
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import logrank
from stratalyst.survival.outcomes import Outcomes, placed


@dataclass
class Independent:
    assigned: pd.DataFrame
    """Empty if the cohort was refused."""
    scored: bool
    verdict: str


def check_independent(
    model: Any,
    mutations: pd.DataFrame,
    survival: pd.DataFrame,
    training: pd.DataFrame,
    random_state: int = 0,
    batches: pd.DataFrame | None = None,
) -> Independent:
    """Assign the patients, and test subtypes that count up with risk. Nothing is fitted, so the p-value holds.

    A patient who is also in ``training``, under the same id or another, is left out. Expression is first
    recentred on the cohort's own samples, and within its own ``batches``, without their outcomes.
    """
    model = frozen(model).labelled_by_subtype()
    mutations = model.on_panel(mutations)
    if is_expression := not model.assay:
        shared = mutations.index[also_in(mutations, training)]
    else:
        same_id = mutations.index.intersection(training.index)
        shared = _recognised(mutations, training).union(
            [p for p in same_id if _alike(mutations.loc[p], training.loc[p])]
        )
    mutations = mutations.drop(shared)
    if has_batches := batches is not None and not batches.empty and len(mutations) > 0:
        within = adjusted_with_gaps(mutations.to_numpy(), batch_terms(batches, mutations.index))
        mutations = pd.DataFrame(within, mutations.index, mutations.columns)
    opening = "Independent cohort:" + (
        f" {len(shared)} patients are also in the training cohort, and left out." if len(shared) else ""
    )
    try:
        if recentre := isinstance(model.space, ComponentSpace) and len(mutations) >= MIN_TO_RECENTRE:
            mutations = model.recentred(mutations)
        assigned = model.assign(mutations)
    except InputError as error:
        return Independent(pd.DataFrame(), False, f"{opening} Refused. {error}")
    if not len(assigned):
        return Independent(assigned, False, f"{opening} None remains.")
    labels = assigned["subtype"]
    opening += f" {np.sum(labels != -1)} of {len(labels)} patients got a subtype."
    if recentre:
        found = f"{mutations.notna().any().sum():,} of the model's {mutations.shape[1]:,} genes"
        opening += f" The study has {found}. Each was centred on the study's own mean, and given its training spread."
    opening += " Its batches were centred too." * has_batches
    if not is_expression:
        burdens = mutations.sum(axis=1).median(), np.median(model.assay.burden)
        opening += " They have a median of {:g} mutated genes, against {:g} in training.".format(*burdens)
    ids = placed(labels).index
    labels = labels.set_axis(labels.index.astype(str))
    known = survival.set_axis(survival.index.astype(str)).dropna(subset=["time", "event"])
    known = known[known.index.isin(ids.astype(str))]
    score = None
    if known["event"].any() and labels.loc[known.index].nunique() > 1:
        repeats = find_copies(mutations.rename(index=str).loc[known.index], known).duplicated()
        opening += f" {repeats.sum()} ids repeat another's patient, and are not scored." * int(repeats.any())
        known = known[~repeats]
        score = concordance(labels.loc[known.index].to_numpy(), Outcomes.of(known))
    if score is None or np.isnan(score.value):
        return Independent(
            assigned, False, f"{opening} Survival cannot be compared: that needs events, and two subtypes."
        )
    p = logrank(labels, known, random_state=random_state).p_value
    finding = (
        "The subtypes differ in survival" if p <= 0.05 else "There is no evidence of a difference in survival"
    )
    if p <= 0.05 and score.value < 0.5:
        finding += ", but not in the order of the training cohort"
    low, high = score.interval
    figures = f"permutation log-rank p = {p:.2g}; concordance {score.value:.3f}, 95% interval {low:.3f} to {high:.3f}"
    verdict = f"{opening} {finding} among the {len(known)} with an outcome ({figures})."
    if "risk" in assigned:
        risk = concordance(assigned["risk"].rename(str)[known.index].to_numpy(), Outcomes.of(known))
        verdict += " The risk score's concordance is {:.3f} ({:.3f} to {:.3f}).".format(
            risk.value, *risk.interval
        )
    return Independent(assigned, True, verdict)


def _recognised(mutations: pd.DataFrame, training: pd.DataFrame) -> pd.Index:
    """Patients whose mutations alone show them to be training patients."""
    new, old = mutations.reindex(columns=training.columns, fill_value=0).to_numpy(), training.to_numpy()
    tells = telling(new)
    return mutations.index[tells][nearest_similarity(new[tells], old[telling(old)]) >= SAME_TUMOUR]


def _alike(one: pd.Series, other: pd.Series) -> bool:
    """Two studies may both have a patient `1`, and two pipelines call one tumour a little differently."""
    genes, others = set(one.index[one > 0]), set(other.index[other > 0])
    return len(genes & others) >= min(len(genes), len(others)) / 2
