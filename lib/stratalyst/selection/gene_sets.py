"""The gene sets that a signature draws on."""

from collections.abc import Collection, Mapping

import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from stratalyst.selection.signature import Signature

_COLUMNS = "gene_set in_signature expected measured passing genes"


def signature_gene_sets(signature: Signature, gene_sets: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """Each set that holds a gene of the signature, the least likely by chance first.

    Of the set's ``measured`` genes, some are ``in_signature``, against an ``expected`` count, and a share are
    ``passing`` the false discovery rate. Probes of one gene count once. The ``q_value`` is hypergeometric, over all the
    sets. It takes genes for independent, and so is too small for a set whose genes vary together.
    """
    table = signature.table_
    table = table.assign(passing=table.q_value <= signature.fdr, name=table.get("symbol", table.gene))
    genes = table.groupby("name", sort=False)[["in_signature", "passing"]].any()
    size, rows = genes.in_signature.sum(), []
    for name, members in gene_sets.items():
        if len(own := genes[genes.index.isin(members)]):
            chosen = own.index[own.in_signature]
            expected = len(own) * size / len(genes)
            rows.append((name, len(chosen), expected, len(own), own.passing.mean(), ", ".join(chosen[:8])))
    sets = pd.DataFrame(rows, columns=_COLUMNS.split()).astype({"in_signature": int, "measured": int})
    p_values = pd.Series(hypergeom.sf(sets.in_signature - 1, len(genes), sets.measured, size)).clip(0, 1)
    sets.insert(3, "q_value", false_discovery_control(p_values))
    ordered = sets.loc[p_values.sort_values(kind="stable").index]
    return ordered[ordered.in_signature > 0].reset_index(drop=True)
