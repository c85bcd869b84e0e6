"""Stratified random splits that keep each patient's samples on one side."""

import numpy as np

from stratalyst.errors import InputError

_ATTEMPTS = 200


def draw_splits(
    classes: np.ndarray, groups: np.ndarray, share: float, least: int, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """``count`` masks, each of about ``share`` of the samples; none if no such split can be found.

    Every class has ``least`` samples or more inside a mask and two or more outside. ``groups`` numbers the
    patients from 0, and those who hold the same classes, such as a tumour and a normal, form one stratum.
    """
    strata, sizes = _by_classes_held(classes, groups), np.bincount(classes)
    masks: list[np.ndarray] = []
    failures = 0
    while len(masks) < count:
        taken = np.zeros(groups.max() + 1, bool)
        for stratum in strata:
            rounded = max(1, int(share * len(stratum) + 0.5))
            n_taken = rounded if len(stratum) > 1 else int(rng.random() < share)
            taken[rng.permutation(stratum)[:n_taken]] = True
        inside = np.bincount(classes[taken[groups]], minlength=len(sizes))
        if (inside >= least).all() and (sizes - inside >= 2).all():
            masks.append(taken[groups])
            failures = 0
        else:
            failures += 1
        if failures == _ATTEMPTS:
            return []
    return masks


def draw_folds(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """The held-out samples of each fold, as masks. A fold that leaves a class under two patients is not among them."""
    dealt = np.concatenate([rng.permutation(stratum) for stratum in _by_classes_held(classes, groups)])
    folds = (np.argsort(dealt) % n_folds)[groups]
    masks = [folds == fold for fold in np.unique(folds)]
    return [mask for mask in masks if patients_by_class(classes, groups, ~mask).min() >= 2]


def patients_by_class(
    classes: np.ndarray, groups: np.ndarray, among: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """How many patients have a sample of each class."""
    n_classes = classes.max() + 1
    return np.bincount(np.unique((groups * n_classes + classes)[among]) % n_classes, minlength=n_classes)


def too_few_patients(class_names: np.ndarray, counts: np.ndarray, needed: str) -> InputError:
    return InputError(
        f"Class {class_names[counts.argmin()]} has samples from only {counts.min()} patient(s), near-identical "
        f"samples counting as one. {needed}"
    )


def _by_classes_held(classes: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """The patients, grouped by which classes their samples hold."""
    holds = np.zeros((groups.max() + 1, classes.max() + 1), bool)
    holds[groups, classes] = True
    kinds = np.unique(holds, axis=0, return_inverse=True)[1].ravel()
    return [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
