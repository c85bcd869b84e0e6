"""A study's sample table: who was sequenced, and whose sample each one is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import few
from stratalyst.data.clinical import one_row_each, typed
from stratalyst.data.cohort import Account
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, folded, standard
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.spec import Options
from stratalyst.data.tables import read_lines
from stratalyst.errors import InputError


@dataclass
class Samples:
    """Empty where a cohort has no sample table. All but ``sequenced`` are keyed by folded sample id."""

    sequenced: list[str] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    table: pd.DataFrame = field(default_factory=pd.DataFrame)

    def by_patient(self, chosen: Mapping[str, str]) -> pd.DataFrame:
        """The table's row for each patient's chosen sample."""
        return self.table.reindex([folded(sample) for sample in chosen]).set_axis(list(chosen.values()))


def read_samples(mutations: Path | InMemory, options: Options, account: Account) -> Samples:
    """The table that ``samples`` names, or that of the cBioPortal study at ``mutations``."""
    path = options.samples or layout.study_table(mutations, "sample")
    if path is None:
        return Samples()
    table = open_table(path, "|".join(f"{SAMPLE_COLUMNS} {PATIENT_COLUMNS}".split()))
    patient, kind = table.find(PATIENT_COLUMNS), table.find("sampletype tissuetype")
    sample = table.find(SAMPLE_COLUMNS) or patient
    if sample is None and len(table.header) > 1:
        raise InputError(
            f"{table.name} needs a column named SAMPLE_ID or PATIENT_ID. It has {few(table.header)}."
        )
    frame = table.frame(with_header=sample is None)
    sample = sample or frame.columns[0]
    frame = frame.dropna(subset=sample)
    ids = frame[sample].map(folded)
    names = list(frame[sample][~ids.duplicated()].map(standard))
    frame = one_row_each(frame.set_axis(list(ids)), [patient] if patient else [], table.name)
    if listing := layout.sequenced_list(mutations):
        lines = [line.split()[1:] for line in read_lines(listing) if line.startswith("case_list_ids:")]
        listed = {folded(name) for line in lines for name in line}
        account.leave_out([name for name in names if folded(name) not in listed], "not sequenced")
        names = [name for name in names if folded(name) in listed]
    owners = frame[patient].dropna().to_dict() if patient else {}
    kinds = frame[kind].dropna().to_dict() if kind else {}
    return Samples(names, owners, kinds, typed(frame.drop(columns=list({sample, patient or sample}))))
