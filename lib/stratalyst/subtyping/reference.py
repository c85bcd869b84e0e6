"""A larger study whose patients serve as catalysts, and whose outcomes inform the risk score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from stratalyst.errors import InputError
from stratalyst.subtyping.assays import held_to

N_CATALYSTS = 600
ALIKE = 0.55
"""The least `resemblance` of a usable reference. Patients of another disease would form subtypes of their own."""


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """What `st.as_reference` makes of a study, for one cohort."""

    mutations: pd.DataFrame
    survival: pd.DataFrame
    genes: pd.Index
    """Those that it shares with the cohort. Empty if the two were sequenced alike."""
    lacks: pd.Index
    """The cohort's patients, none of whom is in it under any id."""

    def __repr__(self) -> str:
        return f"<A reference of {len(self.mutations):,} patients>"

    def held_to(self, genes: Collection[str]) -> Self:
        shared = self.genes.intersection(list(genes)) if len(self.genes) else pd.Index(genes)
        return replace(self, mutations=held_to(self.mutations, genes), genes=shared)

    def stacked(self, X: pd.DataFrame, rows: Collection[int] | slice = slice(None)) -> pd.DataFrame:
        """The patients of ``X`` and then these ``rows`` of the reference, on the genes that both cover."""
        genes = self.genes if len(self.genes) else X.columns.union(self.mutations.columns)
        parts = [own.reindex(columns=genes, fill_value=0) for own in (X, self.mutations.iloc[rows])]
        return pd.concat(parts, ignore_index=True)

    def resemblance(self, X: pd.DataFrame) -> float:
        """Over each study's ten commonest genes, the sum of the lower frequencies over that of the higher."""
        shares = pd.DataFrame({"ours": X.mean(), "theirs": self.mutations.mean()}).fillna(0).sort_index()
        shares = shares[shares.index.isin(self.genes)] if len(self.genes) else shares
        common = shares.loc[shares["ours"].nlargest(10).index.union(shares["theirs"].nlargest(10).index)]
        return float(common.min(axis=1).sum() / common.max(axis=1).sum())

    def suits(self, X: pd.DataFrame) -> bool:
        if not X.index.astype(str).isin(self.lacks).all():
            raise InputError("This reference was made for another cohort, and may hold patients of this one.")
        return self.resemblance(X) >= ALIKE

    def describe(self, X: pd.DataFrame) -> str:
        """What guided clustering of ``X`` makes of this reference."""
        alike = f"its gene frequencies resemble the cohort's at {self.resemblance(X):.2f}, where {ALIKE} is needed"
        if not self.suits(X):
            return f"The reference study was not used, as it seems to be of another disease: {alike}."
        genes = f" Beside burden, only the {len(self.genes):,} genes that both studies cover were used."
        return (
            f"Guided clustering drew on a reference study of {len(self.mutations):,} patients ({alike}). "
            f"{min(N_CATALYSTS, len(self.mutations)):,} of them were clustered with the cohort and then removed, and "
            f"its {self.survival['event'].sum():,.0f} events informed the risk score as far as the cohort's own agree."
            f"{genes if len(self.genes) else ''}"
        )
