"""Evidence on the number of subtypes that does not look at survival."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.metrics import silhouette_score

from stratalyst.errors import InputError
from stratalyst.subtyping.method import baseline_of


def compare_k(
    model: Any, mutations: pd.DataFrame, values: Iterable[int], n_jobs: int | None = -1
) -> pd.DataFrame:
    """For each k, the consensus's PAC (lower is better) and silhouette (higher is better).

    PAC is the share of pairs with a consensus between 0.1 and 0.9 (Şenbabaoğlu et al. 2014). Both are
    missing at a k that the patients cannot fill. ``model`` is `NBS`, or a method that is compared with it.
    """
    nbs = baseline_of(model)
    if not hasattr(nbs, "n_rounds"):
        raise InputError(f"Values of k are compared by their consensus, and {type(nbs).__name__} has none.")
    rows = []
    for k in sorted(set(values)):
        try:
            fit = clone(nbs).set_params(n_clusters=k, n_jobs=n_jobs).fit(mutations)
        except InputError:
            rows.append((k, np.nan, np.nan))
            continue
        shares, labels = (
            fit.consensus_.to_numpy(),
            pd.Series(fit.labels_, mutations.index)[fit.consensus_.index],
        )
        pairs = squareform(shares, checks=False)
        rows.append(
            (
                k,
                np.mean((pairs > 0.1) & (pairs < 0.9)),
                silhouette_score(1 - shares, labels, metric="precomputed"),
            )
        )
    return pd.DataFrame(rows, columns=["k", "pac", "silhouette"])
