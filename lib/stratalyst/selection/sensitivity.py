"""The two sensitivity analyses of Abeel et al. (2010)."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone

from stratalyst.selection.ensemble import EnsembleRFE
from stratalyst.selection.rfe import SVMRFE
from stratalyst.selection.study import stability_study


def sensitivity(
    ensemble: EnsembleRFE,
    X: Any,
    y: Any,
    *,
    n_bootstraps: Sequence[int],
    drop_fractions: Sequence[float],
    **study_options: Any,
) -> pd.DataFrame:
    """Stability and AUC of RFE, CLA and CWA as one ``setting`` of the ensemble takes each ``value``.

    The signature has the ensemble's ``n_features_to_select``, a share of the genes. All variants meet the
    same subsamples. Plain RFE has no bootstraps, so its rows repeat along that setting.
    """
    cases, methods = [], {}
    for setting, values in {"n_bootstraps": n_bootstraps, "drop_fraction": drop_fractions}.items():
        for value in sorted(set(values)):
            varied = clone(ensemble).set_params(**{setting: value})
            variants = {
                "rfe": SVMRFE(C=varied.C, drop_fraction=varied.drop_fraction),
                "cla": clone(varied).set_params(aggregation="cla"),
                "cwa": clone(varied).set_params(aggregation="cwa"),
            }
            for method, ranker in variants.items():
                name = f"{method} {varied.drop_fraction} {getattr(ranker, 'n_bootstraps', 0)}"
                methods[name] = ranker
                cases.append({"setting": setting, "value": value, "method": method, "name": name})
    fractions = [ensemble.n_features_to_select]
    summary = stability_study(
        methods, X, y, fractions=fractions, n_halvings=0, controls=False, **study_options
    ).summary
    measures = summary.set_index("method")[["kuncheva", "kuncheva_sd", "auc", "auc_sd"]]
    return pd.DataFrame(cases).join(measures, on="name").drop(columns="name")
