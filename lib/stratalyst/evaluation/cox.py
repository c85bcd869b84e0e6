"""What held-out subtypes say about survival beyond what the clinic already knows."""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError, ConvergenceWarning
from lifelines.statistics import proportional_hazard_test

from stratalyst.errors import InputError
from stratalyst.evaluation.covariates import is_in_years, level_terms, model_terms
from stratalyst.evaluation.folds import Fold
from stratalyst.evaluation.validation import Validation
from stratalyst.evaluation.verdict import MIN_EVENTS
from stratalyst.subtyping.frames import are_mutations
from stratalyst.survival.concordance import concordance
from stratalyst.survival.logrank import risk_ranks
from stratalyst.survival.outcomes import Outcomes, by_id

_BURDEN = "burden, per doubling"
_RIDGE = 1e-3  # Keeps the estimate finite for a level with no event, and leaves the others all but unchanged.


@dataclass
class Adjusted:
    """A Cox model's terms, or the ``problem`` that kept it from being fitted."""

    terms: pd.DataFrame
    n_complete: int
    n_events: int
    problem: str = ""
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The terms as a forest plot lists them: by ``variable`` and ``level``, each ``reference`` included, with their
    ``patients`` and ``events``. Numbers have a unit that suits them, such as ten years of age."""

    def describe(self) -> str:
        if self.problem:
            return f"No Cox model is shown: {self.problem}"
        unequal = ", ".join(self.terms["term"][~self.terms["proportional"]])
        check = (
            f"suggest that hazards are not proportional for {unequal}"
            if unequal
            else "show no departure from proportional hazards"
        )
        cases = f"The Cox model has {self.n_complete:,} complete cases and {self.n_events:,} events."
        return f"{cases} Schoenfeld residuals {check}."


def adjusted_hazards(validation: Validation, mutations: pd.DataFrame, clinical: pd.DataFrame) -> Adjusted:
    """Hazard ratios of held-out subtypes, adjusted for any burden and the clinical columns, on complete cases.

    They are descriptive and carry no p-value: the folds share training patients. ``proportional`` is false
    where the Schoenfeld residuals' test fails at 5%, after Bonferroni's correction.
    """
    held = validation.held_out[~validation.patients["same_as"].duplicated()].query("subtype >= 0")
    burden, clinical = by_id(mutations.sum(axis=1), held.index), by_id(clinical, held.index)
    own = held[["subtype"]].astype(str)
    if are_mutations(mutations):
        own[_BURDEN] = np.log2(burden + 1)
    cases = own.join(clinical, rsuffix=" (clinical)").loc[held[["time", "event"]].dropna().index].dropna()
    terms, outcomes = model_terms(cases), held.loc[cases.index, ["time", "event"]]
    result = Adjusted(pd.DataFrame(), len(cases), int(outcomes["event"].sum()))
    try:
        fit = _fit(terms, outcomes)
    except InputError as error:
        result.problem = str(error)
        return result
    check = proportional_hazard_test(fit, _frame(terms, outcomes), time_transform="km")
    columns = {"exp(coef)": "hazard_ratio", "exp(coef) lower 95%": "low", "exp(coef) upper 95%": "high"}
    table = fit.summary[list(columns)].rename(columns=columns).set_axis(terms.columns.rename("term"))
    result.terms = table.assign(proportional=check.p_value * len(table) >= 0.05).reset_index()
    result.levels = _levels(cases, outcomes["event"].astype(bool), table)
    return result


def _levels(cases: pd.DataFrame, events: pd.Series, ratios: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, values in cases.loc[:, cases.nunique() > 1].items():
        is_number = pd.api.types.is_numeric_dtype(values)
        if is_number and values.nunique() > 2:
            variable, unit, step = _unit(name, values)
            rows.append((variable, unit, len(values), events.sum(), False, *ratios.loc[name] ** step))
            continue
        if is_number:
            for level in sorted(set(values)):
                own, step = values == level, float(level) - float(values.min())
                figures = ratios.loc[name] ** step if step else (1, np.nan, np.nan)
                rows.append((name, f"{level:g}", own.sum(), events[own].sum(), not step, *figures))
            continue
        for level, term in level_terms(name, values).items():
            own, figures = values == level, ratios.loc[term] if term else (1, np.nan, np.nan)
            rows.append((name, level, own.sum(), events[own].sum(), not term, *figures))
    return pd.DataFrame(rows, columns=["variable", "level", "patients", "events", "reference", *ratios])


def _unit(name: str, values: pd.Series) -> tuple[str, str, float]:
    """A numeric term's variable, its unit in words, and how many of the term's own units that is."""
    if name == _BURDEN:
        return "burden", "per doubling", 1
    if name.casefold() == "age" and is_in_years(values):
        return name, "per 10 years", 10
    step = 10.0 ** np.floor(np.log10(values.std()))  # So that platelets do not get a ratio of 1.00.
    return name, "per unit" if step == 1 else f"per {step:,g}", step


def added_concordance(validation: Validation, clinical: pd.DataFrame, survival: pd.DataFrame) -> pd.DataFrame:
    """Held-out concordance of a Cox model on the clinical columns, without and with the subtype's rank.

    The table is empty if there are too few complete cases for such models.
    """
    held = validation.held_out
    clinical, survival = by_id(clinical, held.index), by_id(survival, held.index)
    cases = clinical.notna().all(axis=1) & held[["time", "event"]].notna().all(axis=1)
    cases = (cases & (held["risk_group"] >= 0) & ~validation.patients["same_as"].duplicated()).to_numpy()
    table, risks = clinical[cases], np.full((2, len(held)), np.nan)
    terms, nothing = model_terms(table), pd.DataFrame(columns=["method", "concordance", "low", "high"])
    if terms.empty or held["event"][cases].sum() < MIN_EVENTS:
        return nothing
    for fold in validation.folds:
        training, tested = ~fold.held_out[cases], cases & fold.held_out
        ranks = np.where(
            fold.held_out, held["risk_group"], _inner_ranks(fold, survival, validation.patients["same_as"])
        )
        for risk, columns in zip(risks, (terms, terms.assign(**{"subtype rank": ranks[cases]})), strict=True):
            columns = columns.loc[:, columns[training].nunique() > 1]
            try:
                fit = _fit(columns[training], held[cases][training])
            except InputError:
                return nothing
            risk[tested] = columns[~training].to_numpy() @ fit.params_.to_numpy()
    outcomes = Outcomes.of(held[["time", "event"]].mask(pd.Series(~cases, held.index)))
    without, with_subtype = (concordance(risk, outcomes, held["fold"].to_numpy()) for risk in risks)
    names = " + ".join(clinical.columns)
    rows = {names: without, f"{names} + subtype": with_subtype, "difference": with_subtype - without}
    return pd.DataFrame([(n, e.value, *e.interval) for n, e in rows.items()], columns=nothing.columns)


def _inner_ranks(fold: Fold, survival: pd.DataFrame, patients: pd.Series, n_parts: int = 5) -> np.ndarray:
    """Training patients' subtype ranks, each found without that patient's outcome or any held-out one.

    In-sample subtypes would get far more weight in the Cox model than they earn on new patients.
    """
    rows, ranks = np.flatnonzero(~fold.held_out)[fold.prepared.rows], np.ones(len(survival))
    parts = pd.factorize(patients.iloc[rows])[0] % n_parts  # Copies of a patient share a part.
    for part in range(n_parts):
        masked, own = survival.copy(), parts == part
        masked.loc[survival.index[rows[own]], "time"] = np.nan
        outcomes = Outcomes.of(masked.iloc[rows])
        if outcomes.event.any():
            labels = fold.choose(masked).labels
            ranks[rows[own]] = risk_ranks(labels, outcomes)[labels[own]]
    return ranks


def _frame(terms: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    """Terms under neutral names, which sort as they stand and cannot clash with `time` or `event`."""
    frame = terms.set_axis([f"x{i:04d}" for i in range(terms.shape[1])], axis=1)
    return frame.assign(time=outcomes["time"], event=outcomes["event"].astype(bool)).reset_index(drop=True)


def _fit(terms: pd.DataFrame, outcomes: pd.DataFrame) -> CoxPHFitter:
    events = int(outcomes["event"].sum())
    if not 0 < 2 * terms.shape[1] <= events:
        raise InputError(
            f"{len(terms)} complete cases with {events} events cannot support {terms.shape[1]} terms."
        )
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Wide intervals show it.
            return CoxPHFitter(penalizer=_RIDGE).fit(_frame(terms, outcomes), "time", "event")
    except ConvergenceError as error:
        raise InputError("it did not converge. Name fewer covariates.") from error


def adds_to_clinical(added: pd.DataFrame) -> bool | None:
    """Whether the gain in `added_concordance`'s table is beyond chance; None if it could not be measured."""
    return None if added.empty or added.isna().any(axis=None) else bool(added["low"].iloc[-1] > 0)


def describe_added(added: pd.DataFrame) -> str:
    """`added_concordance`'s table as a sentence."""
    if (adds := adds_to_clinical(added)) is None:
        return "There are too few clinical values or events to ask whether the subtypes add to age and stage."
    clinical, (gain, low, high) = added["method"].iloc[0].replace(" + ", " and "), added.iloc[-1, 1:]
    finding = "The subtypes add" if adds else "There is no evidence that the subtypes add"
    return f"{finding} concordance to {clinical} ({gain:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
