"""The defaults and limits that the library and the parameter files share. Nothing slow is imported here."""

from numbers import Integral
from typing import Any, Final

from stratalyst.errors import InputError

N_CLUSTERS = 4
N_ROUNDS = 300
ALPHA = 0.7
PENALTY = 200.0
N_NEIGHBORS = 11
SUBSAMPLE = 0.8
N_ITER = 50
NBS_PATIENTS, RIVAL_PATIENTS = 5000, 1000
"""The most patients that NBS clusters: as a study's own method, and where it is only there for comparison."""
MAX_PATIENTS = 50_000

PRESET: Final = "compact"
N_CANDIDATES = 1000
SIZE_FLOOR = 0.8
N_FOLDS = 5
N_PERMUTATIONS = 199
N_MARKERS = 8

FDR = 0.05
SIGNATURE_FRACTION = 0.01
FRACTIONS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5)
N_SUBSAMPLES = 500
N_BOOTSTRAPS = 40
DROP_FRACTION = 0.2
N_SHUFFLES = 39

COUNTS = {
    "n_clusters": (2, 20),
    "n_rounds": (1, 100_000),
    "n_neighbors": (1, 1_000),
    "n_iter": (1, 10_000),
    "max_patients": (100, 20_000),
    "n_steps": (1, 1_000_000),
    "n_candidates": (1, 20_000),
    "n_folds": (2, 1_000),
    "n_permutations": (0, 100_000),
    "n_markers": (1, 50),
    "n_subsamples": (2, 10_000),
    "n_halvings": (0, 10_000),
    "n_bootstraps": (1, 10_000),
    "n_shuffles": (1, 10_000),
}
"""The least and the most that each count may be. A slip of the hand is refused, and does not run for a year."""


def check_count(name: str, value: Any) -> None:
    least, most = COUNTS[name]
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{name} must be a whole number of at least {least} and at most {most:,}, not {value!r}."
        )
