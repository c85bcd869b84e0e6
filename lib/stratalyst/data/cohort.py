"""A cohort, read and matched, with the account of how it came to be."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import pandas as pd

from stratalyst.data.cells import few
from stratalyst.errors import InputError


@dataclass
class Account:
    """What was read, matched and left out. Shown or printed, it names a few patients; ``to_frame`` names none."""

    counts: list[tuple[str, int, str]] = field(default_factory=list)
    """In reading order: what was counted, how many, and a detail such as a few of the names."""
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Each patient or sample that is not clustered or not scored, with the reason."""
    naming: list[str] = field(default_factory=list)
    """The counts whose detail names patients or samples, and so is kept out of reports."""
    faults: list[str] = field(default_factory=list)
    """The counts of data lost through a fault in the files. The single readers turn these into warnings."""

    def count(self, what: str, n: int, detail: str = "", *, is_fault: bool = False) -> None:
        self.counts.append((what, int(n), detail))
        if is_fault:
            self.faults.append(what)

    def note(self, what: str, names: Collection[str], most: int = 5) -> None:
        """Count these names and show a few, if there are any."""
        if len(names):
            self.count(what, len(names), few(names, most))

    def note_patients(self, what: str, ids: Collection[str]) -> None:
        """As `note`, for the ids of patients or samples."""
        self.note(what, ids)
        self.naming.append(what)

    def note_fault(self, what: str, ids: Collection[str]) -> None:
        """As `note_patients`, for a loss that deserves a warning."""
        self.note_patients(what, ids)
        self.faults.append(what)

    def leave_out(self, names: Collection[str], reason: str, *, is_fault: bool = False) -> None:
        (self.note_fault if is_fault else self.note_patients)(f"Left out: {reason}", names)
        self.left_out += [(name, reason) for name in names]

    def warn_of_faults(self) -> None:
        for what, n, detail in self.counts:
            if what in self.faults:
                warnings.warn(f"{what}: {n:,} ({detail}).", stacklevel=3)

    def to_frame(self) -> pd.DataFrame:
        """The counts without anyone's id, fit for a report."""
        rows = [(what, n, "" if what in self.naming else detail) for what, n, detail in self.counts]
        return pd.DataFrame(rows, columns=["what", "count", "detail"])

    def left_out_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.left_out, columns=["id", "reason"])

    def __repr__(self) -> str:
        return "\n".join(
            f"{n:>9,}  {what}{f': {detail}' if detail else ''}" for what, n, detail in self.counts
        )

    def _repr_html_(self) -> str:
        table = Account(self.counts).to_frame()
        with pd.option_context("display.max_colwidth", None, "display.html.use_mathjax", False):
            return table.to_html(index=False, border=0, formatters={"count": "{:,}".format})


@dataclass(kw_only=True, repr=False)
class Cohort:
    """Where a cohort came from. It shows as its account."""

    credit: str = ""
    account: Account = field(default_factory=Account)
    options: dict[str, Any] = field(default_factory=dict)
    """The keys of ``data`` with which it was loaded."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each of the user's files, as it was read."""

    def __repr__(self) -> str:
        return repr(self.account)


@dataclass(repr=False)
class MutationCohort(Cohort):
    """Patients with somatic mutations, their outcomes, and a gene network under the same gene names."""

    mutations: pd.DataFrame
    """Every sequenced patient by gene, 0 or 1 (int8). Ids and gene names are text."""
    survival: pd.DataFrame
    """The patients of ``mutations`` who have an outcome: time (days), event (bool), and clinical columns."""
    network: nx.Graph
    endpoint: str = "OS"
    reference: pd.Series | None = None
    """Published or planted subtypes, by patient."""
    planted: dict[str, list[str]] | None = None
    """In a simulation, the genes of each planted module."""
    entrez: dict[str, str] = field(default_factory=dict)
    """The Entrez ids that the mutation file gives its own gene names."""
    known_classes: pd.Series | None = None
    """Classes that others have defined, such as glioma's WHO classes, for the patients who have one."""
    variants: pd.DataFrame | None = None
    """The ``patient``, ``gene`` and ``kind`` of each call that counts, if the calls had variant classes."""


@dataclass(repr=False)
class ExpressionCohort(Cohort):
    """Samples with expression values, and class labels or outcomes."""

    expression: pd.DataFrame
    """Samples by genes, with unique text names on both axes. Missing values are NaN."""
    labels: pd.Series
    """The class of each row of ``expression``, as text."""
    groups: pd.Series | None = None
    """The patient of each sample, where samples share patients."""
    symbols: pd.Series | None = None
    """The gene symbol of each column, where columns are probes."""
    planted: list[str] | None = None
    """In a simulation, the genes that differ between the classes."""
    sample_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The other columns of the label and clinical tables, or a GEO series' other characteristics, by sample."""
    known_classes: pd.Series | None = None
    """Classes with which to compare subtypes, such as PAM50's."""

    @property
    def endpoint(self) -> str:
        return self.options.get("endpoint", "OS")

    @property
    def survival(self) -> pd.DataFrame:
        """The samples that have an outcome: time (days), event (bool), and clinical columns."""
        if "event" not in self.sample_info or "time" not in self.sample_info:
            raise InputError("This cohort has no outcomes. Give `survival` beside `expression`.")
        table = self.sample_info.dropna(subset=["time", "event"]).astype({"event": bool})
        table.attrs["endpoint"] = self.endpoint
        return table
