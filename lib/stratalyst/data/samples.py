"""What a study says of its samples: who was sequenced, on which panel, and whose sample each one is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from stratalyst.data import layout
from stratalyst.data.cells import few, key
from stratalyst.data.clinical import Clinical, one_row_each, typed
from stratalyst.data.cohort import Account
from stratalyst.data.ids import PATIENT_COLUMNS, SAMPLE_COLUMNS, folded, id_column, paired, standard
from stratalyst.data.in_memory import open_table
from stratalyst.data.layout import InMemory
from stratalyst.data.panels import EXOME, PANEL_COLUMNS
from stratalyst.data.spec import Options
from stratalyst.data.tables import Table
from stratalyst.errors import InputError


@dataclass
class Samples:
    """Empty where a cohort has no sample table. The mappings and the table are keyed by folded sample id."""

    in_table: list[str] = field(default_factory=list)
    sequenced: list[str] | None = None
    """Those that the study lists as sequenced. Without such a list, all in the table were."""
    owners: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    panels: dict[str, str] = field(default_factory=dict)
    table: pd.DataFrame = field(default_factory=pd.DataFrame)

    def add_listed_in(self, calls: Table) -> None:
        """cBioPortal lets a MAF list the sequenced samples above its header."""
        for words in (" ".join(row).split() for row in calls.preamble):
            if words[:1] == ["#sequenced_samples:"]:
                self.sequenced = list(dict.fromkeys([*(self.sequenced or []), *words[1:]]))

    def add_stated(
        self, owners: Mapping[str, str], kinds: Mapping[str, str], panels: Mapping[str, str]
    ) -> None:
        """What the calls themselves say of each sample. The study's own tables prevail."""
        self.owners = {folded(s): who for s, who in owners.items() if folded(s) != folded(who)} | self.owners
        self.kinds = {folded(sample): kind for sample, kind in kinds.items()} | self.kinds
        self.panels = {folded(sample): panel for sample, panel in panels.items()} | self.panels

    def ignore(self, left_out: Collection[str]) -> None:
        """Keep samples that were left out from coming back as sequenced and unmutated."""
        self.in_table = [name for name in self.in_table if standard(name) not in left_out]
        if self.sequenced:
            self.sequenced = [name for name in self.sequenced if standard(name) not in left_out]

    def without_calls(self, called: Collection[str], account: Account) -> list[str]:
        """The sequenced samples that are not among those ``called``."""
        sequenced = self.in_table if self.sequenced is None else self.sequenced
        for ours, theirs in paired(called, self.in_table).items():  # R may have rewritten a matrix's ids.
            for facts in (self.owners, self.kinds, self.panels):
                if folded(theirs) in facts:
                    facts[folded(ours)] = facts[folded(theirs)]
        tested = set(map(folded, [*sequenced, *called]))
        account.leave_out([name for name in self.in_table if folded(name) not in tested], "not sequenced")
        seen = set(paired(called, sequenced).values())
        uncalled = [standard(name) for name in sequenced if name not in seen]
        account.note_patients("Sequenced samples with no call at all", uncalled)
        return uncalled

    def by_patient(self, chosen: Mapping[str, str]) -> pd.DataFrame:
        """The table's row for each patient's chosen sample."""
        return self.table.reindex([folded(sample) for sample in chosen]).set_axis(list(chosen.values()))

    def panels_of(self, chosen: Mapping[str, str], clinical: Clinical | None) -> pd.Series | None:
        """Each patient's gene panel, as the study or else the clinical table states it, if either does."""
        panels = {patient: self.panels.get(folded(sample)) for sample, patient in chosen.items()}
        columns = [name for name in clinical.table if key(name) in PANEL_COLUMNS.split()] if clinical else []
        if clinical and columns and not self.panels:
            stated = clinical.table[columns[0]].dropna().astype(str).str.removesuffix(".0")
            panels |= {ours: stated[theirs] for ours, theirs in paired(panels, stated.index).items()}
        return pd.Series(panels).fillna("not stated") if any(panels.values()) else None


def read_samples(mutations: Path | InMemory, options: Options, account: Account) -> Samples:
    """The table that ``samples`` names, or that of the cBioPortal study at ``mutations``, with the study's lists."""
    path = options.samples or layout.study_file(mutations, "SAMPLE_ATTRIBUTES")
    samples = _read_table(path, account) if path else Samples()
    if listing := layout.sequenced_list(mutations):
        samples.sequenced = list(dict.fromkeys(layout.fields_of(listing).get("case_list_ids", "").split()))
        if options.samples:  # The user's own table chooses among them.
            samples.sequenced = list(paired(samples.in_table, samples.sequenced))
    if matrix := layout.study_file(mutations, "GENE_PANEL_MATRIX"):
        table = Table(matrix, "sampleid|mutations")
        if column := table.find("mutations"):  # NA there means that no panel was used.
            frame = table.frame().dropna(subset=table.header[0])
            ids, panels = frame.iloc[:, 0].map(folded), frame[column].fillna(EXOME)
            samples.panels |= dict(zip(ids, panels, strict=True))
    return samples


def _read_table(path: Path | InMemory, account: Account) -> Samples:
    table = open_table(path, "|".join(f"{SAMPLE_COLUMNS} {PATIENT_COLUMNS} caseid".split()))
    patient = id_column(table, [PATIENT_COLUMNS, "caseid"])
    sample = id_column(table, ["tumorsamplebarcode", SAMPLE_COLUMNS]) or patient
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
    columns = {
        "patient": patient,
        "type": table.find("sampletype tissuetype"),
        "panel": table.find(PANEL_COLUMNS),
    }
    used = ", ".join(f"{role}: {name}" for role, name in ({"sample": sample} | columns).items() if name)
    account.count("Samples in the sample table", len(names), f"{table.name}: {used}")
    facts: list[dict] = [frame[name].dropna().to_dict() if name else {} for name in columns.values()]
    owners, kinds, panels = facts
    described = typed(frame.drop(columns=list({sample, patient or sample})))
    return Samples(in_table=names, owners=owners, kinds=kinds, panels=panels, table=described)
