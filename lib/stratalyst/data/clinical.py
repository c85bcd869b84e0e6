"""Clinical columns: one row a patient, numbers as numbers, a tidy age and stage, and subsets by value."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stratalyst.data.cells import decimal_mark, few, key, means, to_number, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.ids import ID_COLUMNS, folded, loose, patient_of
from stratalyst.data.spec import Value
from stratalyst.data.tables import column_named
from stratalyst.errors import InputError
from stratalyst.survival.stage import main_stage

_JOINED = " | "
_AGE = re.compile(r"age(in)?(years)?|(diagnosisage|ageat(index|dx|(initial)?(pathologic)?diagnosis))(years)?")
_STAGE = re.compile(r"(ajcc)?(pathologic(al)?|path|clinical|figo)?(tumou?r)?stage")


@dataclass
class Clinical:
    """A clinical table, with the other ids that it gives its patients."""

    table: pd.DataFrame
    """By patient. ``time`` (days) and ``event`` (0 or 1) are NaN where they are not known."""
    owners: dict[str, str] = field(default_factory=dict)
    """The patient of each folded sample id or GDC case id."""
    source: str = "the clinical table"

    def ids(self) -> set[str]:
        return set(map(loose, [*self.table.index, *self.owners]))

    def owners_of(self, samples: Collection[str], cases: Mapping[str, str]) -> dict[str, str]:
        """The patient of each folded sample id that the table links to one, by a sample id or a case id."""
        patients = {folded(name): name for name in self.table.index}
        direct = {folded(s): patients[name] for s in samples if (name := folded(patient_of(s))) in patients}
        linked = {}
        for sample in samples:
            case = folded(cases.get(sample, ""))
            if owner := self.owners.get(folded(sample)) or self.owners.get(case) or patients.get(case):
                linked[folded(sample)] = owner
        if clashes := [name for name in direct.keys() & linked if direct[name] != linked[name]]:
            raise InputError(
                f"{self.source}: {min(clashes)!r} is both a patient and another patient's sample or other id. Set "
                "`patient_column` to the column with the ids that the mutations use."
            )
        return linked


def one_row_each(frame: pd.DataFrame, unique: Sequence[str], source: str) -> pd.DataFrame:
    """Merge rows with the same index. They must agree on ``unique``; other differing text is joined."""
    repeated = frame.index.duplicated(keep=False)
    if not repeated.any():
        return frame
    rows = frame[repeated].groupby(level=0, sort=False)
    differing = rows.nunique() > 1
    for column in unique:
        if len(names := differing.index[differing[column]]):
            raise InputError(
                f"{source} has conflicting duplicates: {names[0]} has {few(frame.loc[names[0], column])} as "
                f"its {column}. Keep one row each for {few(names)}."
            )
    merged = rows.first()
    for column in differing.columns[differing.any()]:
        merged[column] = rows[column].agg(lambda cells: _JOINED.join(sorted(set(cells.dropna()))) or None)
    return pd.concat([frame[~repeated], merged]).loc[frame.index.unique()]


def typed(frame: pd.DataFrame, decimal: str | None = None, semicolons: bool = False) -> pd.DataFrame:
    """Columns of text with those that hold only numbers converted. Zero-padded codes stay text."""
    columns = {}
    for name, column in frame.items():
        columns[name] = column.where(column.notna(), np.nan)
        cells = column.dropna().unique()
        if column.dtype == object and not any(re.match(r"0\d", cell) for cell in cells):
            with suppress(ValueError):
                mark = decimal or decimal_mark(cells[:200], semicolons, "")
                columns[name] = column.map({cell: to_number(cell, mark) for cell in cells}).astype(float)
    return pd.DataFrame(columns, frame.index)


def with_age_and_stage(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``age`` (years) and ``stage`` (I to IV) from the usual columns, unless those names are taken."""
    ages = [pd.to_numeric(table[name], errors="coerce") for name in table if _AGE.fullmatch(key(name))]
    ages = [age for age in ages if not too_many(table[age.name].count() - age.count(), len(age))]
    if ages and "age" not in table:
        table = table.assign(age=ages[0] / 365.25 if ages[0].median() > 150 else ages[0])  # GDC counts days.
    staged = [name for name in table if _STAGE.fullmatch(key(name))]
    staged.sort(key=lambda name: "clinical" in key(name))  # A clinical stage only fills gaps in the others.
    if staged and "stage" not in table:
        stages = [main_stage(table[name]) for name in staged]
        stage = pd.concat(stages).dropna().groupby(level=0).first()
        if len(stage):
            table = table.assign(stage=stage)
    return table


def kept_by(table: pd.DataFrame, keep: Mapping[str, Sequence[Value]], account: Account) -> pd.Index:
    """The rows that have one of the wanted values in each column of ``keep``."""
    chosen = table.index
    for given, wanted in keep.items():
        column = table[column_named(list(table.columns), given, "keep", "the clinical table")]
        cells = column.dropna().value_counts().index
        matching = set()
        for value in wanted:
            found = {c for c in cells if any(means(part, value) for part in {c, *str(c).split(_JOINED)})}
            if not found:
                quote = "" if isinstance(value, str) else " Put codes such as '007' in quotes."
                raise InputError(
                    f"`keep`: nobody has {value!r} as {given}. It holds {few(cells, 15)}.{quote}"
                )
            matching |= found
        may_be_ids = column.nunique() > column.count() / 3 or key(given) in [*ID_COLUMNS.split(), "donor"]
        listed = "among those listed" if may_be_ids else few(wanted)
        column = column[chosen]
        account.leave_out(chosen[column.isna()], f"{given} is missing (`keep`)")
        account.leave_out(
            chosen[column.notna() & ~column.isin(matching)], f"{given} is not {listed} (`keep`)"
        )
        chosen = chosen[column.isin(matching)]
    if chosen.empty:
        raise InputError(f"`keep`: nobody meets all of the conditions on {few(keep)}.")
    return chosen
