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
    chances = {name: table[name].map(_chance) for name in _CHANCES if name in table}
    return table.round(3).assign(**chances)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """For a report: every cell as text, each interval beside its estimate, and headings in words."""
    columns: dict[str, pd.Series] = {}
    for name, values in table.items():
        prefix = name.removesuffix("low")
        if name.endswith("low") and f"{prefix}high" in table and re.fullmatch(r"(\w+_)?", prefix):
            interval = values.map(_cell) + " to " + table[f"{prefix}high"].map(_cell)
            columns[f"{prefix}95% interval"] = interval.mask(values.isna(), "")
        elif not (name.endswith("high") and f"{name.removesuffix('high')}95% interval" in columns):
            columns[name] = _as_text(name, values)
    return pd.DataFrame(columns).rename(columns=column_heading)


def _as_text(name: str, values: pd.Series) -> pd.Series:
    if name in _CHANCES:
        return values.map(_chance)
    if _SHARES.fullmatch(name) and pd.api.types.is_numeric_dtype(values):
        return values.map("{:.0%}".format, na_action="ignore").fillna("")
    return (values.replace(NAMES) if name == "method" else values).map(_cell)


def _chance(p: Any) -> str:
    if not isinstance(p, float | int) or not 0 <= p < 0.001:
        return f"{p:.2g}" if isinstance(p, float) and not pd.isna(p) else _cell(p)
    digits, power = f"{max(p, _SMALLEST):.1e}".split("e")
    return f"{'< ' * (p < _SMALLEST)}{digits} × 10{str(int(power)).translate(_SUPERSCRIPTS)}"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float | int):
        return str(value)
    text = f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:z.3g}"
    return text.replace("-", "−")
