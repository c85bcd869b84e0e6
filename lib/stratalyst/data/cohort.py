"""A cohort, read and matched, with the account of how it came to be."""

from collections.abc import Collection
from dataclasses import dataclass, field

import networkx as nx
import pandas as pd

from stratalyst.data.cells import few


@dataclass
class Account:
    """What was read, matched and left out."""

    counts: list[tuple[str, int, str]] = field(default_factory=list)
    """In reading order: what was counted, how many, and a detail such as a few of the names."""
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Each patient or sample that is not clustered or not scored, with the reason."""

    def count(self, what: str, n: int, detail: str = "") -> None:
        self.counts.append((what, int(n), detail))

    def note(self, what: str, names: Collection[str], most: int = 5) -> None:
        """Count these names and show a few, if there are any."""
        if len(names):
            self.count(what, len(names), few(names, most))

    def leave_out(self, names: Collection[str], reason: str) -> None:
        self.note(f"Left out: {reason}", names)
        self.left_out += [(name, reason) for name in names]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.counts, columns=["what", "count", "detail"])

    def __repr__(self) -> str:
        return "\n".join(
            f"{n:>9,}  {what}{f': {detail}' if detail else ''}" for what, n, detail in self.counts
        )

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return self.to_frame().to_html(index=False, border=0, formatters={"count": "{:,}".format})


@dataclass
class MutationCohort:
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
    credit: str = ""
    account: Account = field(default_factory=Account)
    entrez: dict[str, str] = field(default_factory=dict, repr=False)
    """The Entrez ids that the mutation file gives its own gene names."""


@dataclass
class ExpressionCohort:
    """Samples with expression values and class labels."""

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
    credit: str = ""
    account: Account = field(default_factory=Account)
