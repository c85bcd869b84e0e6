"""A larger study whose patients serve as catalysts, and whose outcomes inform the risk score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.subtyping.assays import held_to

N_CATALYSTS = 600
ALIKE = 0.55
"""The least `resemblance` of a usable reference. Patients of another disease would form subtypes of their own."""
_MOST_LOST = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """What `st.as_reference` makes of a study, for one cohort."""

    mutations: pd.DataFrame
    survival: pd.DataFrame
    genes: pd.Index
    """The genes that it shares with the cohort. Empty if the two were sequenced alike."""
    lacks: pd.Index
    """The cohort's patients, none of whom is in it under any id."""

    def __repr__(self) -> str:
        return f"<A reference of {len(self.mutations):,} patients>"

    def held_to(self, genes: Collection[str]) -> Self:
        shared = self.genes.intersection(list(genes)) if len(self.genes) else pd.Index(genes)
        return replace(self, mutations=held_to(self.mutations, genes), genes=shared)

    def stacked(self, X: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        """The patients of ``X`` and then these ``rows`` of the reference, on the genes that both cover."""
        genes = self.genes if len(self.genes) else X.columns.union(self.mutations.columns)
        parts = [own.reindex(columns=genes, fill_value=0) for own in (X, self.mutations.iloc[rows])]
        return pd.concat(parts, ignore_index=True)

    def resemblance(self, X: pd.DataFrame) -> float:
        """From 0 to 1: Σ lower frequency / Σ higher frequency, over the ten commonest genes of each study."""
        shares = pd.DataFrame({"ours": X.mean(), "theirs": self.mutations.mean()}).fillna(0).sort_index()
        shares = shares[shares.index.isin(self.genes)] if len(self.genes) else shares
        common = shares.loc[shares["ours"].nlargest(10).index.union(shares["theirs"].nlargest(10).index)]
        return float(common.min(axis=1).sum() / common.max(axis=1).sum())

    def suits(self, X: pd.DataFrame) -> bool:
        return not self._objection(X)

    def describe(self, X: pd.DataFrame) -> str:
        """What guided clustering of ``X`` makes of this reference."""
        if objection := self._objection(X):
            return f"The reference study was not used: {objection}."
        n_patients, n_events = len(self.mutations), self.survival["event"].sum()
        sentences = [
            f"Guided clustering drew on a reference study of {n_patients:,} patients, of whom "
            f"{min(N_CATALYSTS, n_patients):,} were clustered with the cohort and then removed."
        ]
        if n_events:
            sentences.append(
                f"Its {n_events:,.0f} events informed the risk score as far as the cohort's own agree."
            )
        if len(self.genes):
            sentences.append(
                f"Beside burden, only the {len(self.genes):,} genes that both studies cover were used."
            )
        return " ".join(sentences)

    def _objection(self, X: pd.DataFrame) -> str:
        """Why the reference cannot be used for ``X``, or "" if it can."""
        if not X.index.astype(str).isin(self.lacks).all():
            raise InputError("This reference was made for another cohort, and may hold patients of this one.")
        is_mutated = X.to_numpy(bool)
        is_shared = X.columns.isin(self.genes) | (not len(self.genes))
        lost = np.mean(is_mutated.any(axis=1) & ~is_mutated[:, is_shared].any(axis=1))
        if lost > _MOST_LOST:
            return (
                f"{lost:.0%} of the cohort have no mutation in the {len(self.genes):,} genes that it shares"
            )
        if (alike := self.resemblance(X)) < ALIKE:
            return (
                f"it seems to be of another disease, as its gene frequencies resemble the cohort's at {alike:.2f}, "
                f"where {ALIKE} is needed"
            )
        return ""
