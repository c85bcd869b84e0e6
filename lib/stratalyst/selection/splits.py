"""Stratified random splits that keep each patient's samples on one side."""

from typing import Any

import numpy as np
import pandas as pd

from stratalyst.selection.inputs import per_sample

_ATTEMPTS = 200


def number_patients(groups: Any, X: Any, rows: np.ndarray) -> np.ndarray:
    """The patient, numbered from 0, of each of these rows of X. Without groups, each sample is one."""
    if groups is None:
        return np.arange(len(rows))
    return pd.factorize(per_sample(groups, X, len(rows), "group")[rows])[0]


def draw_splits(
    classes: np.ndarray, groups: np.ndarray, share: float, least: int, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """``count`` masks, each of about ``share`` of the samples; none if no such split can be found.

    Every class has ``least`` samples or more inside a mask and two or more outside. ``groups`` numbers the
    patients from 0, and those who hold the same classes, such as a tumour and a normal, form one stratum.
    """
    holds = np.zeros((groups.max() + 1, classes.max() + 1), bool)
    holds[groups, classes] = True
    kinds = np.unique(holds, axis=0, return_inverse=True)[1].ravel()
    strata = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
    sizes = np.bincount(classes)
    masks: list[np.ndarray] = []
    failures = 0
    while len(masks) < count:
        taken = np.zeros(len(holds), bool)
        for stratum in strata:
            n_taken = (
                max(1, int(share * len(stratum) + 0.5)) if len(stratum) > 1 else int(rng.random() < share)
            )
            taken[rng.permutation(stratum)[:n_taken]] = True
        inside = np.bincount(classes[taken[groups]], minlength=len(sizes))
        if (inside >= least).all() and (sizes - inside >= 2).all():
            masks.append(taken[groups])
            failures = 0
        elif (failures := failures + 1) == _ATTEMPTS:
            return []
    return masks
