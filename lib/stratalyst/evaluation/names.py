"""A name for each subtype, from its genes."""

import pandas as pd

from stratalyst.evaluation.expression import expression_markers, mostly_batches
from stratalyst.evaluation.markers import differing_genes
from stratalyst.subtyping.frames import are_mutations
from stratalyst.subtyping.reasons import listed
from stratalyst.survival.outcomes import placed

_BURDEN_RATIO = 2.5


def subtype_names(
    subtypes: pd.Series, mutations: pd.DataFrame, batches: pd.DataFrame | None = None
) -> pd.Series:
    """Such as "TP53 and ATRX mutated", which most of its patients must be. No two subtypes share a name.

    A gene is "unmutated" if it is rare here and common in the rest, and "often" mutated if it is a marker that
    under half have. In a subtype of high or low burden, only genes that burden does not explain are named.
    With expression in place of mutations, a name has the subtype's best markers, and says if it is mostly a batch.
    """
    if not are_mutations(mutations):
        best = expression_markers(subtypes, mutations, batches=batches).groupby("subtype").head(2)
        words = best["gene"].astype(str) + best["direction"].map({"higher": " high", "lower": " low"})
        named = words.groupby(best["subtype"]).agg(", ".join)
        batch = "mostly a batch: " + named[mostly_batches(subtypes, batches).index]
        return _distinct(batch.combine_first(named))
    subtypes = placed(subtypes, mutations.index)
    markers, burden = differing_genes(subtypes, mutations), mutations.loc[subtypes.index].sum(axis=1)
    names = {}
    for subtype, own in burden.groupby(subtypes):
        ratio = (own.median() + 1) / (burden[subtypes != subtype].median() + 1)
        names[subtype] = _name(markers[markers["subtype"] == subtype], ratio)
    return _distinct(pd.Series(names))


def _distinct(names: pd.Series) -> pd.Series:
    named = names.rename("name").rename_axis("subtype")
    return named.mask(named.duplicated(keep=False), named + " (" + named.index.astype(str) + ")")


def _name(markers: pd.DataFrame, burden_ratio: float) -> str:
    parts = []
    if burden_ratio >= _BURDEN_RATIO**3:
        parts.append("very high mutation burden")
    elif not 1 / _BURDEN_RATIO < burden_ratio < _BURDEN_RATIO:
        parts.append(f"{'high' if burden_ratio > 1 else 'low'} mutation burden")
    genes, inside, outside = (
        markers["gene"].astype(str),
        markers["mutated_in_subtype"],
        markers["mutated_in_others"],
    )
    own = markers["beyond_burden"] | (not parts)
    typical = genes[own & (inside > 0.5) & (inside - outside >= 0.15)].tolist()[:2]
    absent = genes[own & (inside <= 0.1) & (outside >= 0.3)].tolist()
    often = genes[markers["beyond_burden"] & (markers["direction"] == "higher")].tolist()[:2]
    if typical:
        parts.insert(0, f"{listed(typical)} mutated")
    if absent and len(typical) < 2:
        parts.insert(len(typical), f"{absent[0]} unmutated")
    if often and not typical:
        parts.append(f"often {listed(often, 'or')} mutated")
    return ", ".join(parts) or "no distinctive gene"
