"""The clinical tables of GDC, and of TCGA before it."""

from pathlib import Path

import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import key
from stratalyst.data.cohort import Account
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

_VISIT = "follow_ups.days_to_follow_up"


def as_plain_table(frame: pd.DataFrame, table: Table, account: Account) -> pd.DataFrame:
    """Drop a biotab's extra headers, blank out other diagnoses, and add each case's last follow-up visit."""
    above = [row[0] for row in table.preamble]
    first_column = " ".join([*above, table.header[0], *frame.iloc[:, 0].dropna()])
    if "bcr_patient_barcode" in first_column and "vital_status" in first_column:
        raise InputError(f"{table.name} has patients in its columns, as Firehose writes them. Transpose it.")
    is_code = frame.iloc[:2, 0].str.startswith("CDE_ID:", na=False).to_numpy(bool)
    if is_code.any():  # A biotab has a second row of names, and then one of codes.
        frame = frame[is_code.argmax() + 1 :]
    primary = table.find("diagnosisisprimarydisease")
    if primary:  # A patient's other cancers have rows of their own.
        of_diagnosis = [
            name for name in frame if name.startswith(("diagnoses.", "treatments.")) or "stage" in name
        ]
        of_diagnosis = [name for name in of_diagnosis if key(name) != "daystolastfollowup"]
        frame = frame.copy()
        frame.loc[frame[primary].str.lower() == "false", of_diagnosis] = None
    case = table.find("caseid")
    visits = None if table.path == Path() else layout.follow_up_file(table.path)  # A frame has no path.
    if case and visits and visits != table.path and visits.stat().st_size:
        frame = frame.assign(**{_VISIT: frame[case].map(_last_visits(visits, account)).astype(object)})
    return frame


def _last_visits(path: Path, account: Account) -> pd.Series:
    """Each case's last day of follow-up, as text."""
    table = Table(path, "caseid|daystofollowup")
    case, day = table.find("caseid"), table.find("daystofollowup")
    if not case or not day:
        return pd.Series(dtype=object)
    visits = table.frame().dropna(subset=day)
    account.count("Follow-up visits read", len(visits), f"{table.name}: {case} and {day}")
    in_order = pd.to_numeric(visits[day], errors="coerce").sort_values(na_position="first").index
    return visits.loc[in_order].groupby(case)[day].last()
