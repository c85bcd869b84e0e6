"""Tables for people: as CSV and as a workbook, in which text stays text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.storage.files import atomic_write


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The index becomes a column, unless it only numbers the rows."""
    only_numbers = not any(table.index.names) and pd.api.types.is_integer_dtype(table.index)
    return table.reset_index(drop=only_numbers).rename(columns=str)


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = flat(table).rename(columns=_escaped)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].astype(object).map(_escaped)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with atomic_write(path) as partial:
        partial.write_text(as_csv(table), "utf-8")


def text_columns(table: pd.DataFrame) -> list[str]:
    """The columns that `read_csv` must not take for numbers, since they may hold an id such as `007`."""
    return list(flat(table).select_dtypes(exclude=["number", "bool"]))


def read_csv(path: Path, texts: list[str]) -> pd.DataFrame:
    """A table as it was given to `write_csv`, to ten digits. ``texts`` are its `text_columns`."""
    if path.stat().st_size <= 1:
        return pd.DataFrame()
    kinds = dict.fromkeys(map(_escaped, texts), object)
    table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""], skip_blank_lines=False)
    for name in kinds:
        table[name] = table[name].map(_unescaped)
    return table.rename(columns=_unescaped)


def write_workbook(path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """Text is stored as text, so SEPT2 stays SEPT2 and nothing is a formula or a link."""
    with atomic_write(path) as partial, pd.ExcelWriter(partial, engine="xlsxwriter") as writer:
        for name, table in sheets.items():
            sheet = writer.book.add_worksheet(name[:31])
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
            table.to_excel(writer, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
            sheet.autofit()


def _escaped(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _unescaped(value: Any) -> Any:
    was_marked = isinstance(value, str) and value.startswith("'") and _escaped(value[1:]) == value
    return value[1:] if was_marked else value


def names_patients(table: pd.DataFrame, ids: frozenset[str]) -> bool:
    """Whether a column is named as one of ids, or holds any. All-digit ids must fill it, as `1` may be a subtype."""
    words = {name for name in ids if not name.isdigit()}
    columns = [values for _, values in table[text_columns(table)].items()]
    holds_ids = any(own.isin(words).any() or (own.is_unique and own.isin(ids).all()) for own in columns)
    return holds_ids or bool({"patient", "sample", "id"} & set(table))
