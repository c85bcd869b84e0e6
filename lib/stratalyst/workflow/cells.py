"""A table's numbers and headings, as a reader should see them."""

import re
from typing import Any

import pandas as pd

from stratalyst.headings import column_heading
from stratalyst.selection.verdict import NAMES

_CHANCES = ("p_value", "q_value")
_SHARES = re.compile(r".*_in_(subtype|others)|selection_frequency|share_copied|passing")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SMALLEST = 1e-300


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """For a notebook: three decimals, except that no p-value becomes 0."""
    chances = {name: table[name].map(_chance) for name in table.select_dtypes("number") if name in _CHANCES}
    return table.round(3).assign(**chances)


def as_given(table: pd.DataFrame) -> pd.DataFrame:
    """For a report: a table whose columns we did not name. Decimals are cut to four significant digits."""

    def text(value: Any) -> str:
        if pd.isna(value):
            return ""
        if not isinstance(value, float):
            return str(value)
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    return table.astype(object).map(text)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """For a report, one of our own tables: every cell as text, an interval as one cell, and headings in words."""
    columns = {name: _as_text(name, values) for name, values in table.items()}
    headings = {name: column_heading(name) for name in columns}
    for low in table.filter(regex=r"^(\w+_)?low$"):
        prefix = low.removesuffix("low")
        if f"{prefix}high" in columns:
            ends = zip(columns[low], columns.pop(f"{prefix}high"), strict=True)
            columns[low] = [f"{start} to {end}" if start else "" for start, end in ends]
            headings[low] = column_heading(f"{prefix}95% interval")
    return pd.DataFrame(columns).rename(columns=headings)


def _as_text(name: str, values: pd.Series) -> list[str]:
    if pd.api.types.is_bool_dtype(values):
        return ["yes" if value else "no" for value in values]
    if not pd.api.types.is_numeric_dtype(values):
        texts = values.astype(str).mask(values.isna(), "")
        return [NAMES.get(text, text) if name == "method" else text for text in texts]
    if name in _CHANCES:
        return list(map(_chance, values))
    if _SHARES.fullmatch(name):
        return list(map(_share, values))
    largest = values.abs().max()
    decimals = 0 if (values.dropna() % 1 == 0).all() else 3 if largest <= 1 else 2 if largest < 100 else 1
    return [_number(value, decimals) for value in values]


def _share(share: float) -> str:
    if pd.isna(share):
        return ""
    return "< 1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _number(value: float, decimals: int) -> str:
    if pd.isna(value):
        return ""
    if 0 < value < 0.5 * 0.1**decimals:
        return f"< {0.1**decimals:.{decimals}f}"
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _chance(p: float) -> str:
    if pd.isna(p) or p >= 0.001:
        return "" if pd.isna(p) else f"{p:.2g}"
    digits, power = f"{max(p, _SMALLEST):.1e}".split("e")
    bound = "< " if p < _SMALLEST else ""
    return f"{bound}{digits} × 10{str(int(power)).translate(_SUPERSCRIPTS)}"
