"""Expression on one log scale for all samples. Depth or scale that differs by sample can fake a signature."""

import numpy as np
import pandas as pd

from stratalyst.data.cells import few
from stratalyst.data.cohort import Account
from stratalyst.data.spec import DataSpec
from stratalyst.errors import InputError

_ENOUGH_GENES = 30
"""With fewer, a sample's level cannot be told from its genes' own differences."""
_MAX_LEVEL_SPREAD = 0.4
"""The limit on the standard deviation of the samples' levels, over that of a typical gene once levels are removed.

Eight normalised public sets have up to 0.3, and the raw colon set 0.96.
"""
_OVERRIDE = "`transform: none` takes the values as they are."


def on_one_scale(values: pd.DataFrame, holds: str, spec: DataSpec, account: Account) -> pd.DataFrame:
    """Apply ``transform``, or what the format calls for, and note it in ``attrs``. ``holds`` is the `Matrix`'s."""
    transform: str | None = spec.transform
    if transform == "none" or (spec.cohort and not transform):
        return values
    if transform in (None, "log_cpm") and (base := logged_counts_base(values)):
        account.count(
            "Genes whose values are log(count + 1), taken back to counts", values.shape[1], f"base {base:.3g}"
        )
        values, transform = np.maximum(base**values - 1, 0), "log_cpm"
    transform = transform or _implied_transform(values, _some_genes(values), holds)
    if transform == "none":
        return values
    detail = transform if spec.transform else f"{transform} (by default)"
    account.count("Genes transformed", values.shape[1], detail)
    values = _transformed(values, transform, spec.min_cpm, account)
    values.attrs["transform"] = transform
    return values


def logged_counts_base(values: pd.DataFrame) -> float | None:
    """The base, if the values are log(count + 1)."""
    some = _some_genes(values)
    return next((base for base in (2, np.e, 10) if _are_logged_counts(some * np.log2(base))), None)


def _some_genes(values: pd.DataFrame) -> np.ndarray:
    return values.to_numpy()[:, :: 1 + values.shape[1] // 4000]


def _transformed(values: pd.DataFrame, transform: str, min_cpm: float, account: Account) -> pd.DataFrame:
    if transform == "centre":
        return values.sub(values.mean(axis=1), axis=0)
    if (lowest := values.min()).min() < 0:
        raise InputError(
            f"`transform: {transform}` needs values of 0 or more, but {lowest.idxmin()} has {lowest.min():g}. They "
            "may be on a log scale already: use `transform: none`."
        )
    if transform == "log_cpm":
        depth = values.sum(axis=1)
        if (depth == 0).any():
            raise InputError(
                f"These samples have no counts at all: {few(depth.index[depth == 0])}. Remove them."
            )
        values = values.div(depth / 1e6, axis=0)
    if transform == "log_cpm" and min_cpm:
        expressed = (values >= min_cpm).sum() >= max(2, len(values) / 10)
        account.count("Genes with low counts, dropped", (~expressed).sum(), f"`min_cpm` {min_cpm:g}")
        values = values.loc[:, expressed]
    return np.log2(values + 1)


def _implied_transform(values: pd.DataFrame, some: np.ndarray, holds: str) -> str:
    """The transform that the format implies, or "none". ``some`` is a sample of the genes."""
    positive, has_negatives = some[some > 0], bool((some < 0).any())
    # RSEM's and Salmon's estimated counts are whole for most genes only.
    are_whole = not has_negatives and np.sum(positive % 1 == 0) > len(positive) / 2
    if are_whole and holds == "counts":
        return "log_cpm"
    if are_whole and positive.max() > 20:
        depth = values.sum(axis=1)
        raise InputError(
            f"The expression values look like raw counts: whole numbers that add up to {depth.min():,.0f} in one "
            f"sample and {depth.max():,.0f} in another. Sequencing depth alone can fake a signature, so set "
            f"`transform: log_cpm`. {_OVERRIDE}"
        )
    is_unlogged = len(positive) > 0 and np.quantile(positive, 0.99) > 50
    if not is_unlogged:
        _check_alike(some, values.index, "Set `transform: centre`.")
        return "none"
    if has_negatives:  # Old arrays' differences from a background have no logarithm.
        _check_alike(np.log2(np.maximum(some, 1)), values.index, "Normalise the samples.")
        return "none"
    _check_alike(np.log2(some + 1), values.index, "Set `transform: log_cpm`.")
    if holds != "intensities":
        raise InputError(
            f"The expression values reach {positive.max():,.0f}, so they are not on a log scale, and a few high ones "
            f"would decide the result. Set `transform: log2`, or log_cpm if the samples differ in depth. {_OVERRIDE}"
        )
    return "log2"


def _are_logged_counts(some: np.ndarray) -> bool:
    """Whether 2^x − 1 is whole, as in Xena's counts. Rounding blurs all but the lowest values."""
    if not (np.nanmin(some) >= 0 and np.nanmax(some) < 40):
        return False
    fractional = np.sort(some[np.abs(some - some.round()) > 1e-3])
    counts = 2 ** fractional[: max(30, np.sum(fractional < 5))] - 1
    nearest = pd.Series(counts.round())
    # The commonest value is not counted: it may be an array's floor, and seem whole by chance.
    telling = ~nearest.isin(nearest.mode()[:1]).to_numpy()
    is_whole = (np.abs(counts - nearest) < 0.06) & (counts > 1)
    return nearest[is_whole].nunique() >= 6 and is_whole[telling].mean() > 0.7


def _check_alike(logs: np.ndarray, samples: pd.Index, remedy: str) -> None:
    """Stop if the samples differ much in spread, or in overall level compared with how much a gene varies."""
    logs = logs[:, np.isfinite(logs).mean(axis=0) > 0.5]
    if logs.shape[1] < _ENOUGH_GENES:
        return
    logs = np.where(np.isfinite(logs), logs, np.nanmedian(logs, axis=0))
    spreads = pd.Series(logs.std(axis=1), samples)
    if spreads.max() > 4 * spreads.min():
        raise InputError(
            f"The samples are not on one scale: the values of {spreads.idxmax()} spread over four times as wide as "
            f"those of {spreads.idxmin()}. Some may have been logged and others not. Put them on one. {_OVERRIDE}"
        )
    typical = np.median(logs, axis=0)
    expressed = typical >= np.median(typical)  # Genes at the floor say nothing of level.
    deviations = (logs - typical)[:, expressed]
    levels = pd.Series(np.median(deviations, axis=1), samples)
    rest = np.median((deviations - levels.to_numpy()[:, None]).std(axis=0))
    if levels.std() > rest * (_MAX_LEVEL_SPREAD + 2 / np.sqrt(deviations.shape[1])):
        raise InputError(
            f"The samples differ in level: most genes are {levels.max() - levels.min():.2g} higher, on a log scale, in "
            f"{levels.idxmax()} than in {levels.idxmin()}. That alone can fake a signature. {remedy} {_OVERRIDE}"
        )
