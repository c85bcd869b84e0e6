"""A clinical table as one outcome for each patient."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data import gdc, layout
from stratalyst.data.archives import unpacked
from stratalyst.data.cells import few, key, spellings, too_many
from stratalyst.data.clinical import Clinical, one_row_each, typed, with_age_and_stage
from stratalyst.data.cohort import Account
from stratalyst.data.ids import (
    ID_COLUMNS,
    PATIENT_COLUMNS,
    SAMPLE_COLUMNS,
    folded,
    id_column,
    only_reading,
    patient_of,
)
from stratalyst.data.in_memory import FrameTable, open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.limits import check_limit
from stratalyst.data.outcome_columns import HEADINGS, Columns, NoOutcomeError, outcome_columns
from stratalyst.data.outcome_rows import check_losses, outcome_of_patients, outcome_of_rows
from stratalyst.data.outcome_values import is_date
from stratalyst.data.spec import Options, reader_options
from stratalyst.data.tables import Table, column_named
from stratalyst.errors import InputError

_ID_KINDS = (PATIENT_COLUMNS, SAMPLE_COLUMNS, "caseid case", "id")
_LETTERS_AND_DIGITS = r"(?=.*\d)(?=.*[^\W\d])\S+"
_NEVER_IDS = re.compile(
    r"age.*|.*(age|stage|grade|sex|gender|time|days|months|years|status|score|size|weight)"
)


def read_survival(path: str | Path | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """By patient: ``time`` in days, ``event`` (True if it was observed), and the table's other columns.

    ``path`` is a CSV, TSV or xlsx table, a cBioPortal study, a GDC export or a DataFrame. Patients whose time or
    status is missing are left out; where it is unreadable or impossible, with a warning. ``options`` are those of
    a parameter file's ``data`` section, such as ``endpoint="PFI"``.
    """
    usable = (
        "survival endpoint patient_column time_column status_column start_column time_unit date_order "
        "event_values decimal sheets"
    )
    given = reader_options("read_survival", usable, with_noted_endpoint(options | {"survival": path}))
    account = Account()
    with unpacked(given) as readable:
        assert readable.survival
        clinical = read_clinical(readable.survival, readable, account)
    check_losses(clinical.table, clinical.source)
    account.warn_of_faults()
    survival = with_outcome(clinical.table)
    survival.attrs["endpoint"] = given.endpoint
    return survival


def with_noted_endpoint(data: dict[str, Any]) -> dict[str, Any]:
    """A frame that this library has read says which endpoint its times are of. That is then the default."""
    noted = getattr(data.get("survival"), "attrs", {}).get("endpoint")
    return {"endpoint": noted} | data if noted else data


def with_outcome(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(subset=["time", "event"]).astype({"event": bool})


def read_clinical(
    path: Path | InMemory, options: Options, account: Account, *, need_outcome: bool = True
) -> Clinical:
    """Every patient of a clinical table, whether or not the outcome is known."""
    named = filter(None, [options.patient_column, options.time_column, options.status_column])
    words = "|".join([*ID_COLUMNS.split(), "case", *map(key, named), HEADINGS])
    path = layout.survival_file(path) if isinstance(path, Path) else path
    table = open_table(path, words, options.sheets.get("survival"))
    frame = gdc.as_plain_table(table.frame(), table, account)
    if frame.empty:
        raise InputError(f"{table.name} has a header and no patients.")
    try:
        columns = outcome_columns(frame, table, options)
        rows, detail = outcome_of_rows(frame, columns, table, options)
    except NoOutcomeError:
        if need_outcome or options.time_column or options.status_column:
            raise
        columns, detail = Columns([], [], [], []), "no outcome"
        rows = pd.DataFrame({"time": np.nan, "event": np.nan, "unreadable": False}, frame.index)

    ids = _id_column(frame, columns.used(), table, options)
    nameless = frame[frame[ids].isna() & rows["time"].notna()]
    if too_many(len(nameless), len(frame), share=0.05):
        raise InputError(
            f"{table.name}: the row {few(nameless.iloc[0].dropna())} has no id in the column {ids!r}. Fill it in, "
            "or name another `patient_column`."
        )
    account.note_fault(
        "Rows of the clinical table with no id, dropped", [f"row {n + 1}" for n in nameless.index]
    )
    patients = frame[ids].dropna().map(patient_of)
    patients = patients.map(spellings(patients))
    check_limit("patients or samples", patients.nunique(), table.name)
    account.count(
        "Patients in the clinical table", patients.nunique(), f"{table.name}: ids from {ids}; {detail}"
    )

    outcome = outcome_of_patients(rows, frame, patients, f"{table.name} ({detail})", account)
    others = frame.drop(columns=[ids, *(name for name in columns.used() if key(name) in ("time", "event"))])
    others = others.rename(columns={"time": "time in the file", "event": "event in the file"})
    others = one_row_each(others.loc[patients.index].set_axis(list(patients)), [], table.name)
    joined = outcome.join(typed(others, options.decimal, table.separator == ";")).rename_axis("patient")
    links = [name for name in frame if key(name) in ID_COLUMNS.split() and name != ids]
    owners = {} if options.patient_column else _owners(frame[links], patients)
    return Clinical(with_age_and_stage(joined), owners, table.name)


def _id_column(frame: pd.DataFrame, used: list[str], table: Table, options: Options) -> str:
    """The column that is named as one of ids, or else the only one that could be."""
    if options.patient_column:
        return column_named(list(frame), options.patient_column, "patient_column", table.name)
    if named := id_column(table, _ID_KINDS, parameter="patient_column"):
        return named
    varied = [name for name in frame if name not in used and frame[name].nunique() > len(frame) / 2]
    possible = [name for name in varied if not _NEVER_IDS.fullmatch(key(name)) and not is_date(frame[name])]
    first = frame.columns[0]

    def others_like(form: str) -> list[str]:
        distinct = [name for name in possible if name != first and frame[name].is_unique]
        return [name for name in distinct if frame[name].dropna().str.fullmatch(form).all()]

    if not table.may_number_rows():
        candidates = [first, *others_like(_LETTERS_AND_DIGITS)] if first in possible else []
    elif table.numbers_rows():
        candidates = others_like(_LETTERS_AND_DIGITS) or others_like(r"[\w -]+")
    else:  # Filtering leaves gaps in row numbers, which then look like ids.
        candidates = others_like(_LETTERS_AND_DIGITS) or [first, *others_like(r"[\w -]+")]
    if not candidates:
        raise InputError(
            f"{table.name}: which of {few(list(frame), 20)} holds the ids? Set `patient_column`"
            + (", or give the index a name if it holds them." if isinstance(table, FrameTable) else ".")
        )
    return only_reading(frame[candidates].fillna("").to_dict("list"), table.name, "patient_column")


def _owners(other_ids: pd.DataFrame, patients: pd.Series) -> dict[str, str]:
    """The patient of each sample id, GDC case id or other id that the table gives to one patient only."""
    owners: dict[str, str] = {}
    for _, column in other_ids.items():
        pairs = pd.DataFrame({"id": column, "patient": patients}).dropna().drop_duplicates()
        owners |= {folded(name): who for name, who in pairs.drop_duplicates("id", keep=False).to_numpy()}
    return owners
