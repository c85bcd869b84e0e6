"""What a study scores when the labels mean nothing."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from stratalyst import defaults
from stratalyst.parallel import parallel_map
from stratalyst.selection.inputs import check_samples
from stratalyst.selection.splits import number_patients
from stratalyst.selection.study import stability_study

_SUBSAMPLES = 10


def shuffled_scores(
    ranker: Any,
    X: Any,
    y: Any,
    *,
    fraction: float = defaults.SIGNATURE_FRACTION,
    groups: Any = None,
    n_shuffles: int = defaults.N_SHUFFLES,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The ``kuncheva`` and ``auc`` of a small study under each ``shuffle`` of the labels.

    The null hypothesis is that expression says nothing about the class. Each study has only 10 subsamples,
    which widens the spread, so comparing a larger study with these is conservative.
    """
    defaults.check_count("n_shuffles", n_shuffles)
    samples = check_samples(X, y)
    patients = number_patients(groups, X, samples.rows)
    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_shuffles).tolist()
    shared = ranker, samples.values, samples.classes, patients, fraction
    scores = list(parallel_map(_score, seeds, *shared, n_jobs=n_jobs, label="Shuffles"))
    return pd.DataFrame(
        scores, pd.RangeIndex(1, n_shuffles + 1, name="shuffle"), ["kuncheva", "auc"]
    ).reset_index()


def shuffle_labels(classes: np.ndarray, patients: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Patients of one class trade labels whole; one with several has them shuffled among its samples."""
    shuffled = np.empty_like(classes)
    shuffled[np.argsort(patients, kind="stable")] = classes[np.lexsort((rng.random(len(classes)), patients))]
    by_patient = pd.Series(classes).groupby(patients)
    own = by_patient.first()[by_patient.nunique() == 1]
    traded = pd.Series(rng.permutation(own), own.index).reindex(patients, fill_value=-1).to_numpy()
    return np.where(traded < 0, shuffled, traded)


def _score(
    seed: int, ranker: Any, values: np.ndarray, classes: np.ndarray, patients: np.ndarray, fraction: float
) -> list[float]:
    labels = shuffle_labels(classes, patients, np.random.default_rng(seed))
    options: dict[str, Any] = {
        "n_subsamples": _SUBSAMPLES,
        "n_halvings": 0,
        "random_state": seed,
        "n_jobs": 1,
    }
    study = stability_study(
        {"ranker": ranker}, values, labels, groups=patients, fractions=[fraction], **options
    )
    return [study.summary.kuncheva[0], study.summary.auc[0]]
