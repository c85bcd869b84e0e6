"""Why a patient has their subtype: what in their tumour pulls hardest toward it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.frames import on_genes
from stratalyst.subtyping.spaces import DriverSpace, Space

_MOST = 3
_WORTH_NAMING = 0.25
"""A gene is named if its pull is over this share of the strongest gene's."""


def reasons(
    space: Space,
    directions: pd.DataFrame,
    mutations: pd.DataFrame,
    labels: np.ndarray,
    runners_up: np.ndarray,
    is_covered: np.ndarray,
) -> list[str]:
    """The mutations that favour each patient's label, those they lack that favour the next best, and their burden.

    ``directions`` has a column for each label: its prototype's weights, less the mean of all labels'. A patient
    ``is_covered`` if tested for all the training genes. For any other, only the mutations found are reasons.
    """
    assert not isinstance(space, ComponentSpace)
    pulls = space.pulls(directions.to_numpy()).set_axis(directions.columns, axis=1)
    genes = pulls.index.to_numpy(str)
    calls = on_genes(mutations, genes)
    burdens = space.burden_features(mutations) if isinstance(space, DriverSpace) else None
    found = [""] * len(labels)
    for label, other in {*zip(labels[labels >= 0], runners_up[labels >= 0], strict=True)}:
        toward, away = pulls[label].to_numpy(), (pulls[other] - pulls[label]).to_numpy()
        least_toward, least_away = (_WORTH_NAMING * np.abs(pull).max() for pull in (toward, away))
        against = [gene for gene in np.argsort(-away, kind="stable")[:_MOST] if away[gene] > 2 * least_away]
        for patient in np.flatnonzero((labels == label) & (runners_up == other)):
            own = calls.indices[calls.indptr[patient] : calls.indptr[patient + 1]]
            named = own[(toward[own] > least_toward) | (-away[own] > least_away)]
            present = named[np.argsort(away[named] - toward[named], kind="stable")[:_MOST]]
            absent = [gene for gene in against if gene not in own and is_covered[patient]]
            states = {"mutated": present, "not mutated": absent}
            parts = [f"{listed(genes[some].tolist())} {state}" for state, some in states.items() if len(some)]
            if burdens is not None and is_covered[patient]:
                burden_pull = burdens[patient] @ directions[label].iloc[-2:]
                if burden_pull > 2 * least_toward:
                    parts.append(f"{'high' if burdens[patient, 0] > 0 else 'low'} mutation burden")
            found[patient] = "; ".join(parts) or "no one gene: the profile as a whole is nearest"
    return found


def listed(words: Sequence[str], last: str = "and") -> str:
    """As in "A, B and C"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
