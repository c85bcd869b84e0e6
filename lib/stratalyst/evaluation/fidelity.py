"""How closely synthetic profiles resemble patients, and whether they merely copy them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.utils.extmath import randomized_svd

from stratalyst.evaluation.copies import nearest_similarity
from stratalyst.subtyping.components import N_VARIABLE
from stratalyst.subtyping.frames import are_mutations

N_COMMON = 30
COPY_SIMILARITY = 0.9
Sources = dict[str, np.ndarray]


@dataclass
class Fidelity:
    """A ``summary`` row for each generator, and the values behind each of its columns."""

    summary: pd.DataFrame
    frequency: pd.DataFrame
    burden: pd.DataFrame
    cooccurrence: pd.DataFrame
    similarity: pd.DataFrame
    titles: tuple[str, ...]
    """What ``frequency``, ``burden`` and ``similarity`` measure in these data."""


def compare_samples(patients: pd.DataFrame, samples: Mapping[str, pd.DataFrame]) -> Fidelity:
    """Compare each named set of samples with the patients.

    Frequencies are compared over the genes seen mutated, burden by the Kolmogorov-Smirnov distance, and
    co-occurrence as the correlation of each pair of the 30 commonest genes. Similarity is the Jaccard index
    with the nearest patient (for a patient, the nearest other one); from 0.9 up it counts as a copy.

    For measurements, the same four are each gene's spread, the first principal component, the correlations among the
    30 most variable genes, and the correlation with the nearest patient, on centred genes.
    """
    if not are_mutations(patients):
        return _of_measurements(patients, samples)
    counts = patients.sum().sort_index().sort_values(ascending=False, kind="stable")
    genes = counts.index[counts > 0]
    real = patients[genes].to_numpy()
    sources = {"patients": real} | {name: frame[genes].to_numpy() for name, frame in samples.items()}
    frequency = pd.DataFrame({name: values.mean(axis=0) for name, values in sources.items()}, index=genes)
    pairs = pd.DataFrame({name: _pair_correlations(values[:, :N_COMMON]) for name, values in sources.items()})
    burden = {name: values.sum(axis=1) for name, values in sources.items()}
    similarity = {name: nearest_similarity(values, real) for name, values in sources.items()}
    return _summarised(frequency, burden, pairs, similarity, ("Frequency", "Mutated genes", "Jaccard index"))


def _of_measurements(patients: pd.DataFrame, samples: Mapping[str, pd.DataFrame]) -> Fidelity:
    genes = patients.var().sort_index().nlargest(N_VARIABLE).index
    frames = {"patients": patients, **samples}
    sources = {
        name: (frame[genes] - patients[genes].mean()).fillna(0).to_numpy() for name, frame in frames.items()
    }
    first = randomized_svd(sources["patients"], 1, random_state=0)[2][0]
    similarity = {name: cosine_similarity(values, sources["patients"]) for name, values in sources.items()}
    np.fill_diagonal(similarity["patients"], -1)
    found = _summarised(
        pd.DataFrame({name: values.std(axis=0) for name, values in sources.items()}, genes),
        {name: values @ first for name, values in sources.items()},
        pd.DataFrame({name: _pair_correlations(values[:, :N_COMMON]) for name, values in sources.items()}),
        {name: values.max(axis=1) for name, values in similarity.items()},
        ("Spread", "First principal component", "Correlation"),
    )
    found.summary.columns = ["spread_r", "component_ks", "correlation_r", *found.summary.columns[3:]]
    return found


def _summarised(
    frequency: pd.DataFrame,
    burden: Sources,
    pairs: pd.DataFrame,
    similarity: Sources,
    titles: tuple[str, ...],
) -> Fidelity:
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
        titles,
    )


def _stacked(values: dict[str, np.ndarray]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame({"source": n, "value": v}) for n, v in values.items()], ignore_index=True)


def _pair_correlations(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).corr().fillna(0).to_numpy()[np.triu_indices(values.shape[1], 1)]
