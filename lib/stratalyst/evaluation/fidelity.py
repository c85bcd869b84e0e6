"""How closely synthetic profiles resemble patients, and whether they merely copy them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from stratalyst.evaluation.copies import similarities

N_COMMON = 30
COPY_SIMILARITY = 0.9


@dataclass
class Fidelity:
    """A ``summary`` row for each generator, and the values behind each of its columns."""

    summary: pd.DataFrame
    frequency: pd.DataFrame
    burden: pd.DataFrame
    cooccurrence: pd.DataFrame
    similarity: pd.DataFrame


def compare_samples(patients: pd.DataFrame, samples: Mapping[str, pd.DataFrame]) -> Fidelity:
    """Compare each named set of samples with the patients.

    Frequencies are compared over the genes seen mutated, burden by the Kolmogorov-Smirnov distance, and
    co-occurrence as the correlation of each pair of the 30 commonest genes. Similarity is the Jaccard index
    with the nearest patient (for a patient, the nearest other one); from 0.9 up it counts as a copy.
    """
    counts = patients.sum().sort_index().sort_values(ascending=False, kind="stable")
    genes = counts.index[counts > 0]
    real = patients[genes].to_numpy()
    sources = {"patients": real} | {name: frame[genes].to_numpy() for name, frame in samples.items()}
    frequency = pd.DataFrame({name: values.mean(axis=0) for name, values in sources.items()}, index=genes)
    pairs = pd.DataFrame({name: _pair_correlations(values[:, :N_COMMON]) for name, values in sources.items()})
    burden = {name: values.sum(axis=1) for name, values in sources.items()}
    similarity = {name: nearest_similarity(values, real) for name, values in sources.items()}
    summary = {
        "frequency_r": frequency.corr()["patients"],
        "burden_ks": {
            n: ks_2samp(v, burden["patients"], method="asymp").statistic for n, v in burden.items()
        },
        "cooccurrence_r": pairs.corr()["patients"],
        "median_similarity": {name: np.median(values) for name, values in similarity.items()},
        "share_copied": {name: np.mean(values >= COPY_SIMILARITY) for name, values in similarity.items()},
    }
    return Fidelity(
        pd.DataFrame(summary).rename_axis("source"),
        frequency.melt("patients", var_name="source", value_name="samples"),
        _stacked(burden),
        pairs.melt("patients", var_name="source", value_name="samples"),
        _stacked(similarity),
    )


def _stacked(values: dict[str, np.ndarray]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame({"source": n, "value": v}) for n, v in values.items()], ignore_index=True)


def _pair_correlations(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).corr().fillna(0).to_numpy()[np.triu_indices(values.shape[1], 1)]


def nearest_similarity(values: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Each row's highest Jaccard index with a row of ``real``, itself excepted."""
    nearest = [np.empty(0, np.float32)]
    for start, similarity in similarities(values, real):
        if values is real:
            np.fill_diagonal(similarity[:, start:], 0)
        nearest.append(similarity.max(axis=1, initial=0))
    return np.concatenate(nearest)
