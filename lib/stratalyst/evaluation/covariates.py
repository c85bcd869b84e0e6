"""Clinical columns by subtype: as a table of characteristics, and as terms for a Cox model."""

from collections.abc import Sequence
from difflib import get_close_matches

import pandas as pd

from stratalyst.batches import names_a_batch
from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.subtyping.frames import are_mutations
from stratalyst.survival.kaplan_meier import survival_summary
from stratalyst.survival.outcomes import by_id, placed
from stratalyst.survival.stage import main_stage

MAX_LEVELS = 20
_USUAL = ("age", "stage")

__getattr__ = only_in_old_notebooks("covariates")


def select_covariates(survival: pd.DataFrame, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The named columns, as numbers or as text with substages merged.

    By default age and stage, each if it is known for half the patients: a model takes complete cases only.
    """
    clinical = survival.drop(columns=["time", "event"])
    if names is not None:
        return _named(clinical, names, "evaluation.covariates")
    usual = {str(column).casefold(): values for column, values in clinical.items()}
    table = pd.DataFrame(index=survival.index)
    for name in filter(usual.__contains__, _USUAL):
        values = _tidy(usual[name].dropna(), name)
        if not _too_varied(values) and values.count() >= len(survival) / 2:
            table[name] = values
    return table


def select_confounders(sample_info: pd.DataFrame, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The named columns of a cohort's ``sample_info``, and any that is plainly a batch, a plate or a site.

    An empty list of ``names`` gives none at all. A column with one value, or with under two samples to a value, is no
    batch.
    """
    named = {name.casefold() for name in names or ()}
    batches = [
        column
        for column, values in sample_info.items()
        if names_a_batch(column)
        and (str(column).casefold() in named or 1 < values.nunique(dropna=False) <= len(values) / 2)
    ]
    others = [name for name in names or () if name.casefold() not in map(str.casefold, map(str, batches))]
    table = _named(sample_info, others, "selection.covariates")
    if names is None or names:
        for column in batches:
            table[column] = sample_info[column].dropna().astype(str).str.casefold()
    return table


def _named(clinical: pd.DataFrame, names: Sequence[str], setting: str) -> pd.DataFrame:
    available = {str(column).casefold(): column for column in clinical.columns}
    table = pd.DataFrame(index=clinical.index)
    for name in names:
        if name.casefold() not in available:
            near = get_close_matches(name.casefold(), available, n=1)
            hint = f"Did you mean {available[near[0]]!r}?" if near else f"It has {list(available.values())}."
            raise InputError(f"{setting}: the clinical table has no column {name!r}. {hint}")
        values = _tidy(clinical[name if name in clinical else available[name.casefold()]].dropna(), name)
        if _too_varied(values):
            raise InputError(
                f"{setting}: {name!r} holds {values.nunique()} different texts, such as "
                f"{values.iloc[0]!r}. Give numbers, or at most {MAX_LEVELS} levels."
            )
        table[name] = values
    return table


def is_in_years(ages: pd.Series) -> bool:
    """Some tables give age in days, or as a group's name."""
    return bool(pd.api.types.is_numeric_dtype(ages) and 1 < ages.median() < 120)


def _too_varied(values: pd.Series) -> bool:
    return values.dtype == object and values.nunique() > MAX_LEVELS


def columns_named(columns: Sequence[str], names: Sequence[str] | None) -> list[str]:
    """The clinical columns that `select_covariates` may read for these names."""
    wanted = {name.casefold() for name in (_USUAL if names is None else names)} - {"time", "event"}
    return [column for column in columns if column.casefold() in wanted]


def describe_covariates(table: pd.DataFrame, names: Sequence[str] | None = None) -> str:
    absent = " and ".join(name for name in _USUAL if name not in table and names is None)
    used = (
        f"The clinical values allowed for: {', '.join(table)}."
        if len(table.columns)
        else "There are no clinical covariates."
    )
    return (
        f"{used} Not adjusted for, as fewer than half the patients have a usable value: {absent}."
        if absent
        else used
    )


def _tidy(values: pd.Series, name: str) -> pd.Series:
    """A mostly numeric column is numbers, with a censored age such as `>89` or `90+` at its bound."""
    text = values.astype(str).str.removesuffix(".0")
    if "stage" in name.casefold():
        return main_stage(text).where(lambda stage: stage.notna(), text)
    numbers = pd.to_numeric(text.str.strip("<>=≥≤+ "), errors="coerce")
    return numbers if numbers.count() >= 0.9 * len(text) else text


def model_terms(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as they are, and each level of a text column against its commonest. No value may be missing."""
    terms = pd.DataFrame(index=table.index)
    for name, values in table.items():
        if pd.api.types.is_numeric_dtype(values):
            terms[name] = values.astype(float)
        elif len(values):
            for level, term in level_terms(name, values).items():
                if term:
                    terms[term] = (values == level).astype(float)
    return terms.loc[:, terms.nunique() > 1]


def level_terms(name: str, values: pd.Series) -> dict[str, str]:
    """A text column's levels in order, each with the name of its term. The commonest is the reference, and has none."""
    reference = values.mode()[0]
    levels = sorted(set(values), key=lambda level: (len(level) * level.isdigit(), level))
    return {level: "" if level == reference else f"{name} {level} vs {reference}" for level in levels}


def characteristics(
    subtypes: pd.Series, mutations: pd.DataFrame, survival: pd.DataFrame, clinical: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A column for each subtype: counts, medians with quartiles, and Kaplan-Meier survival.

    ``clinical`` is `select_covariates`' table, and by default holds age and stage.
    """
    groups = placed(subtypes, mutations.index)
    clinical = select_covariates(survival) if clinical is None else clinical
    outcome = survival_summary(groups, survival).reindex(sorted(set(groups)))
    rows = {
        "patients": groups.value_counts().astype(str),
        "with an outcome": outcome["patients"].fillna(0).map("{:.0f}".format),
        "events": outcome["events"].fillna(0).map("{:.0f}".format),
        "median survival, days": outcome["median_days"].map("{:.0f}".format).replace("nan", "not reached"),
        "3-year survival": outcome["survival_3y"].map("{:.0%}".format).replace("nan%", "not followed"),
        "5-year survival": outcome["survival_5y"].map("{:.0%}".format).replace("nan%", "not followed"),
    }
    burden = [("mutated genes", mutations.sum(axis=1))] * are_mutations(mutations)
    for name, values in [*burden, *clinical.items()]:
        values = by_id(values, groups.index)
        if pd.api.types.is_numeric_dtype(values):
            rows[f"{name}, median (quartiles)"] = values.groupby(groups).apply(_quartiles)
        else:
            counts = pd.crosstab(groups, values)
            for level, count in counts.items():
                rows[f"{name} {level}"] = count.astype(str) + (count / counts.sum(axis=1)).map(
                    " ({:.0%})".format
                )
        if values.isna().any():
            rows[f"{name} missing"] = values.isna().groupby(groups).sum().astype(str)
    return (
        pd.DataFrame(rows)
        .sort_index()
        .fillna("")
        .T.add_prefix("subtype ")
        .rename_axis(index="characteristic", columns=None)
    )


def _quartiles(values: pd.Series) -> str:
    return (
        "{:.4g} ({:.4g} to {:.4g})".format(*values.quantile([0.5, 0.25, 0.75]))
        if values.notna().any()
        else ""
    )
