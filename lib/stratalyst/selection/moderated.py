"""The moderated test of Smyth (2004), and the choice of a list that keeps its false discovery rate."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.optimize import brentq
from scipy.stats import false_discovery_control

from stratalyst.selection.design import Design, basis, indicators, information_left

_TOLERABLE_SKEWNESS = 0.1
"""The skewness allowed in the contrast of the smallest class with the rest. A class of 100 is always under it."""


@dataclass(frozen=True)
class Units:
    """What counts as independent evidence: the mean of a patient's samples of one class."""

    values: np.ndarray
    classes: np.ndarray
    terms: np.ndarray
    """The covariates; and the patients too, where most of the contrast lies within patients."""

    @classmethod
    def of(cls, values: np.ndarray, classes: np.ndarray, design: Design) -> Units:
        terms, patients = design.terms, design.patients
        if patients.max() + 1 == len(patients):
            return cls(values, classes, terms)
        keys, unit = np.unique(np.column_stack([patients, classes]), axis=0, return_inverse=True)
        patients, classes = keys.T
        averaging = indicators(unit.ravel()).T / np.bincount(unit.ravel())[:, None]
        values, terms = averaging @ (values - values[0]), averaging @ terms
        if patients.max() + 1 < len(patients):
            paired = np.column_stack([terms, indicators(patients)])
            if information_left(classes, paired) >= information_left(classes, terms) / 2:
                terms = paired
        return cls(values, classes, terms)


@dataclass(frozen=True)
class GeneTests:
    effects: np.ndarray
    """Classes by genes: each class's level against the mean of the classes, with the terms held equal."""
    spread: np.ndarray
    """Each gene's residual standard deviation, on ``freedom`` degrees of freedom."""
    freedom: int
    p_values: np.ndarray
    """NaN for a gene that does not vary."""

    def q_values(self) -> np.ndarray:
        """Benjamini and Hochberg's adjustment, over the genes that were tested."""
        tested, q_values = ~np.isnan(self.p_values), self.p_values.copy()
        q_values[tested] = false_discovery_control(self.p_values[tested])
        return q_values


def moderated_test(units: Units) -> GeneTests:
    """Test each gene for any difference between the classes, in a linear model that holds the terms.

    The genes' variances are shrunk toward their common value by empirical Bayes. For two classes this is limma's
    moderated t, and for more its moderated F.

    Against a much larger class, a few outliers in a small one pass that test far too often. There a gene takes the
    larger of two p-values, the other being that of its normal scores.
    """
    tests, n_units = _linear_test(units), len(units.classes)
    sizes = np.bincount(units.classes)
    share = sizes.min() / n_units
    skewness = (1 - 2 * share) / np.sqrt(n_units * share * (1 - share))
    if share >= 0.5 / len(sizes) or skewness < _TOLERABLE_SKEWNESS:
        return tests
    shuffle = np.random.default_rng(0).permutation(n_units)  # Ties in a fixed order would skew the scores.
    ranks = units.values[shuffle].argsort(axis=0, kind="stable").argsort(axis=0)[shuffle.argsort()]
    scores = special.ndtri(np.arange(1, n_units + 1) / (n_units + 1))[ranks]
    on_scores = _linear_test(replace(units, values=scores))
    return replace(tests, p_values=np.maximum(tests.p_values, on_scores.p_values))


def _linear_test(units: Units) -> GeneTests:
    """The moderated F of the classes, with the terms projected out of them."""
    values = units.values - units.values[0]
    values -= values.mean(axis=0)
    covariates, members = basis(units.terms), indicators(units.classes)
    members -= members.mean(axis=0)
    members -= covariates @ (covariates.T @ members)
    contrasts = basis(members)
    effects = np.linalg.pinv(members, rcond=1e-8) @ values
    total = np.einsum("sg,sg->g", values, values)
    between = np.square(contrasts.T @ values).sum(axis=0)
    unexplained = total - np.square(covariates.T @ values).sum(axis=0)
    freedom = len(values) - 1 - covariates.shape[1] - contrasts.shape[1]
    variances = np.maximum(unexplained - between, 0) / max(freedom, 1)

    p_values, varies = np.full(len(total), np.nan), unexplained > 1e-10 * total
    if freedom > 0 and varies.any():
        shrunk, prior_freedom = _shrunk(variances[varies], freedom)
        statistic = between[varies] / contrasts.shape[1] / shrunk
        pooled_freedom = min(freedom + prior_freedom, freedom * varies.sum())
        p_values[varies] = special.fdtrc(contrasts.shape[1], pooled_freedom, statistic)
    return GeneTests(effects, np.sqrt(variances), freedom, p_values)


def controlled_list(order: np.ndarray, p_values: np.ndarray, most: int, rate: float) -> np.ndarray:
    """The earliest genes in ``order`` that hold the false discovery ``rate`` by themselves, ``most`` at most.

    Part of a list need not keep the whole list's rate, least of all a part chosen for large effects, which noisy
    genes have by chance. So k genes out of m must each have p ≤ rate × k / m (Blanchard and Roquain 2008).
    """
    n_tested = max(int(np.count_nonzero(~np.isnan(p_values))), 1)
    possible = order[p_values[order] <= rate * most / n_tested]
    bounds = rate * np.arange(1, min(most, len(possible)) + 1) / n_tested
    sizes = np.flatnonzero(np.sort(p_values[possible])[: len(bounds)] <= bounds) + 1
    if not len(sizes):
        return possible[:0]
    return possible[p_values[possible] <= bounds[sizes[-1] - 1]][: sizes[-1]]


def _shrunk(variances: np.ndarray, freedom: int) -> tuple[np.ndarray, float]:
    """The posterior variances, and the prior's degrees of freedom, from the moments of the log variances."""
    floored = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    if len(variances) < 3:
        return floored, 0
    logs = np.log(floored) - special.digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - special.polygamma(1, freedom / 2)
    if excess <= 1e-8:
        return np.full(len(variances), floored.mean()), np.inf
    # ζ(2, x) is the trigamma function, which this inverts.
    half_freedom = brentq(lambda x: special.zeta(2, x) - excess, 1 / excess, 1 + 1 / excess)
    prior = np.exp(logs.mean() + special.digamma(half_freedom) - np.log(half_freedom))
    return (freedom * variances + 2 * half_freedom * prior) / (freedom + 2 * half_freedom), 2 * half_freedom
