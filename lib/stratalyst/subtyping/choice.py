"""What a search for catalysts gives for one set of outcomes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stratalyst.subtyping.assignment import Rule


@dataclass(frozen=True)
class Choice:
    catalysts: np.ndarray
    """Positions among the usable candidates."""
    labels: np.ndarray
    rule: Rule
    temperature: Callable[[], float]
    """Finds the scale of the rule's confidence, which no permutation needs."""
    steps: list[tuple[int, float, bool]]
    """Each set of catalysts tried, the empty one first: its size, its in-sample score, and whether allowed."""
    risk_weights: np.ndarray | None = None
    """The supervised risk score behind guided catalysis, as weights on the embedded profile."""
