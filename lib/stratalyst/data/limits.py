"""The largest inputs that are accepted. Each is checked before the memory for it is asked for."""

from stratalyst.defaults import MAX_PATIENTS
from stratalyst.errors import InputError

LIMITS = {
    "patients or samples": MAX_PATIENTS,
    "features": 250_000,
    "matrix cells": 1_200_000_000,
    "network genes": 30_000,
    "network edges": 3_000_000,
    "rows of calls or edges": 20_000_000,
    "distinct names": 3_500_000,
    "rows": 1_000_000,
    "characters in a line": 10_000_000,
    "bytes in a workbook": 100_000_000,
    "bytes in an archive": 10_000_000_000,
    "files in an archive": 200_000,
}


def check_limit(what: str, count: int, source: object, remedy: str = "Use a subset.") -> None:
    if count > LIMITS[what]:
        raise InputError(f"{source} is over the limit of {LIMITS[what]:,} {what}. {remedy}")


def check_shape(n_samples: int, n_features: int, source: object) -> None:
    check_limit("patients or samples", n_samples, source)
    check_limit("features", n_features, source)
    check_limit("matrix cells", n_samples * n_features, source)
