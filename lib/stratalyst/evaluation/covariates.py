"""Clinical columns by subtype: as a table of characteristics, and as terms for a Cox model."""

from collections.abc import Sequence
from difflib import get_close_matches

import pandas as pd

from stratalyst.errors import InputError
from stratalyst.survival.kaplan_meier import survival_summary

MAX_LEVELS = 20
_STAGE = r"(?i)^\s*(?:stage)?\s*(IV|I{1,3}|[0-4])\s*[A-C]?\d?\s*$"
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}


def covariates(survival: pd.DataFrame, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The named columns, by default age and stage where present: numbers, or text with substages merged."""
    available = {str(column).casefold(): column for column in survival.columns.drop(["time", "event"])}
    table = pd.DataFrame(index=survival.index)
    for name in [n for n in ("age", "stage") if n in available] if names is None else names:
        if name not in available.values() and name.casefold() not in available:
            near = get_close_matches(name.casefold(), available, n=1)
            hint = f"Did you mean {available[near[0]]!r}?" if near else f"It has {list(available.values())}."
            raise InputError(f"evaluation.covariates: the clinical table has no column {name!r}. {hint}")
        values = survival[name if name in survival else available[name.casefold()]].infer_objects()
        numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
        if "stage" in name.casefold() or not numeric:
            values = values.dropna().astype(str).str.removesuffix(".0")
            if "stage" in name.casefold():
                values = values.str.extract(_STAGE)[0].str.upper().replace(_ROMAN).fillna(values)
            if values.nunique() > MAX_LEVELS:
                if names is None:
                    continue
                raise InputError(
                    f"evaluation.covariates: {name!r} holds {values.nunique()} different texts, such as "
                    f"{values.iloc[0]!r}. Give numbers, or at most {MAX_LEVELS} levels."
                )
        table[name] = values
    return table


def model_terms(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as they are, and each level of a text column against its commonest. No value may be missing."""
    terms = pd.DataFrame(index=table.index)
    for name, values in table.items():
        if pd.api.types.is_numeric_dtype(values):
            terms[name] = values.astype(float)
        elif len(values):
            reference = values.mode()[0]
            for level in sorted(set(values) - {reference}, key=lambda level: (len(level), level)):
                terms[f"{name} {level} vs {reference}"] = (values == level).astype(float)
    return terms.loc[:, terms.nunique() > 1]


def characteristics(
    subtypes: pd.Series, burden: pd.Series, survival: pd.DataFrame, clinical: pd.DataFrame
) -> pd.DataFrame:
    """A column for each subtype: counts, medians with quartiles, and Kaplan-Meier survival."""
    groups = subtypes[subtypes > 0]
    outcome = survival_summary(groups, survival).reindex(sorted(set(groups)))
    rows = {
        "patients": groups.value_counts().astype(str),
        "with an outcome": outcome["patients"].fillna(0).map("{:.0f}".format),
        "events": outcome["events"].fillna(0).map("{:.0f}".format),
        "median survival, days": outcome["median_days"].map("{:.0f}".format).replace("nan", "not reached"),
        "3-year survival": outcome["survival_3y"].map("{:.0%}".format).replace("nan%", "not followed"),
        "5-year survival": outcome["survival_5y"].map("{:.0%}".format).replace("nan%", "not followed"),
    }
    for name, values in [("mutated genes", burden), *clinical.items()]:
        values = values.reindex(groups.index)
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
