"""Kaplan-Meier curves as tables."""

from typing import Any

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter

from stratalyst.survival.outcomes import YEAR, match_labels


def kaplan_meier(labels: Any, survival: pd.DataFrame, *, horizon: float | None = None) -> pd.DataFrame:
    """A row for each cluster and time (days): survival, its 95% log-log band, and who is at risk or leaves.

    ``scaled_time`` runs from 0 at the shortest follow-up to 1 at the longest, as in the SCM.
    """
    names, codes, outcomes = match_labels(labels, survival)
    outcomes, curves = outcomes.until(horizon), []
    for code, name in enumerate(names):
        own = codes[outcomes.rows] == code
        fit = KaplanMeierFitter().fit(outcomes.time[own], outcomes.event[own])
        curve = pd.concat([fit.survival_function_, fit.confidence_interval_], axis=1)
        curve.columns = ["survival", "lower", "upper"]
        curve[["at_risk", "events", "censored"]] = fit.event_table[["at_risk", "observed", "censored"]]
        curves.append(curve.rename_axis("time").reset_index().assign(subtype=name))
    table = pd.concat(curves, ignore_index=True)
    table["scaled_time"] = ((table["time"] - outcomes.time[0]) / (np.ptp(outcomes.time) or 1)).clip(lower=0)
    return table


def survival_summary(labels: Any, survival: pd.DataFrame) -> pd.DataFrame:
    """By cluster: patients, events, median survival (NaN if not reached), and survival at 3 and 5 years.

    ``low`` and ``high`` bound 95% intervals. Survival is missing at a time beyond the cluster's follow-up, unless
    its curve has reached zero.
    """
    rows = {}
    for name, curve in kaplan_meier(labels, survival).groupby("subtype"):
        row = {"patients": curve["at_risk"].iloc[0], "events": curve["events"].sum()}
        for suffix, column in {"days": "survival", "low": "lower", "high": "upper"}.items():
            row[f"median_{suffix}"] = curve["time"][curve[column] <= 0.5 + 1e-12].min()
        for years in (3, 5):
            latest = curve[curve["time"] <= years * YEAR].iloc[-1]
            is_known = latest["survival"] == 0 or curve["time"].iloc[-1] >= years * YEAR
            for suffix, column in {"": "survival", "_low": "lower", "_high": "upper"}.items():
                row[f"survival_{years}y{suffix}"] = latest[column] if is_known else np.nan
        rows[name] = row | {
            "followed_5y": curve["at_risk"][curve["time"] >= 5 * YEAR].to_numpy().max(initial=0)
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("subtype")
