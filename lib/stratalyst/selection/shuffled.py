"""What a study scores when the labels mean nothing."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from stratalyst import defaults
from stratalyst.parallel import parallel_map
from stratalyst.selection.design import Design
from stratalyst.selection.inputs import check_samples
from stratalyst.selection.study import stability_study

_SUBSAMPLES = 10
_HALVINGS = 2
_MEASURES = ["kuncheva", "auc", "kuncheva_disjoint"]


def shuffled_scores(
    ranker: Any,
    X: Any,
    y: Any,
    *,
    fraction: float = defaults.SIGNATURE_FRACTION,
    groups: Any = None,
    covariates: Any = None,
    n_shuffles: int = defaults.N_SHUFFLES,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The ``kuncheva``, ``auc`` and ``kuncheva_disjoint`` of a small study under each ``shuffle`` of the labels.

    The null hypothesis is that expression says nothing about the class beyond the ``covariates``: labels move only
    among samples that are alike in those. Each study has only 10 subsamples, which widens the spread, so comparing
    a larger study with these is conservative.
    """
    defaults.check_count("n_shuffles", n_shuffles)
    samples = check_samples(X, y)
    design = Design.of(samples, X, groups, covariates)
    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_shuffles).tolist()
    shared = ranker, samples.values, samples.classes, design, fraction
    scores = list(parallel_map(_score, seeds, *shared, n_jobs=n_jobs, label="Shuffles"))
    return pd.DataFrame(scores, pd.RangeIndex(1, n_shuffles + 1, name="shuffle"), _MEASURES).reset_index()


def shuffle_labels(
    classes: np.ndarray, patients: np.ndarray, strata: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Patients with one label swap it within their stratum. One with several has them shuffled among their samples."""
    table = pd.DataFrame({"label": classes, "patient": patients, "stratum": strata})
    shuffled = table.groupby(["patient", "stratum"]).label.transform(rng.permutation)
    by_patient = table.groupby("patient")
    one_label = by_patient.first()[by_patient.label.nunique() == 1]
    traded = one_label.groupby("stratum").label.transform(rng.permutation).reindex(patients, fill_value=-1)
    return np.where(traded < 0, shuffled, traded)


def _score(
    seed: int, ranker: Any, values: np.ndarray, classes: np.ndarray, design: Design, fraction: float
) -> list[float]:
    labels = shuffle_labels(classes, design.patients, design.strata(), np.random.default_rng(seed))
    study = stability_study(
        {"ranker": ranker},
        values,
        labels,
        groups=design.patients,
        covariates=design.covariates,
        fractions=[fraction],
        n_subsamples=_SUBSAMPLES,
        n_halvings=_HALVINGS,
        controls=False,
        random_state=seed,
        n_jobs=1,
    )
    return study.summary.loc[0, _MEASURES].tolist()
