"""Tables as JSON between stages, and as CSV and a workbook for people."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.workflow.files import whole


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """A named index becomes a column, and any other is dropped."""
    return table.reset_index(drop=not any(table.index.names)).rename(columns=str)


def to_plain(table: pd.DataFrame) -> dict[str, list[Any]]:
    """Columns as lists, which keep `007` text and every digit of a number."""
    columns = {
        name: column.astype(object).where(column.notna(), None) for name, column in flat(table).items()
    }
    return json.loads(json.dumps({name: c.tolist() for name, c in columns.items()}, default=_plain_value))


def from_plain(columns: Mapping[str, list[Any]]) -> pd.DataFrame:
    empty = {name: float for name, values in columns.items() if all(value is None for value in values)}
    return pd.DataFrame(columns).astype(empty)


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = flat(table).rename(columns=_inert)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].astype(object).map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with whole(path) as partial:
        partial.write_text(as_csv(table), "utf-8")


def write_workbook(path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """Text is stored as text, so SEPT2 stays SEPT2 and nothing is a formula or a link."""
    with whole(path) as partial, pd.ExcelWriter(partial, engine="xlsxwriter") as writer:
        for name, table in sheets.items():
            sheet = writer.book.add_worksheet(name[:31])
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
            table.to_excel(writer, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
            sheet.autofit()


def _inert(value: Any) -> Any:
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )


def _plain_value(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)
