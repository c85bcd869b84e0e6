"""A signature, frozen: all that it takes to classify new samples."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.selection.discriminant import Discriminant
from stratalyst.selection.inputs import numbers_of
from stratalyst.selection.logs import as_logs, pseudocount
from stratalyst.selection.new_values import FAR, MIN_TO_RECENTRE, distance, recentred, values_of


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    genes: np.ndarray
    symbols: np.ndarray
    """The names under which the genes are sought on another platform. A gene with no symbol keeps its own."""
    classes: np.ndarray
    discriminant: Discriminant
    pseudocount: float
    """What was added to the training values before their logarithm, or 0 if they came logged."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the training files were read."""
    evidence: str = "unvalidated"
    verdict: str = "The signature was not validated."

    def assign(self, X: pd.DataFrame, *, recentre: bool = False) -> pd.DataFrame:
        """Each sample's ``class``, its ``probability``, that of every class, and the number of ``genes_found``.

        A sample's row depends on that sample alone. With ``recentre``, for another platform, each gene is first given
        its training mean and spread, which supposes a like mix of classes. A sample that lacks most of the signature,
        or resembles no class, gets a ``flag`` in place of a class.
        """
        values, rule = self.values_of(X, recentre), self.discriminant
        known = ~np.isnan(values)
        standard = (values - rule.centre) / rule.spread
        distances = [distance(standard - means) for means in rule.means]
        is_lacking = known @ self._gene_weights() < self._gene_weights().sum() / 2
        is_far = np.min(distances, axis=0) > FAR
        flags = np.full(len(X), "", object)
        flags[is_far] = "unlike every training class: check `transform`, or recentre another platform"
        flags[is_lacking] = "most of the signature is missing"
        shares = rule.probabilities(values)
        table = pd.DataFrame(shares, columns=[f"probability of {name}" for name in self.classes])
        table.insert(0, "class", self.classes[shares.argmax(axis=1)].astype(object))
        table.insert(1, "probability", shares.max(axis=1))
        table = table.mask(pd.Series(flags != ""))
        table.insert(2, "genes_found", known.sum(axis=1))
        return table.assign(flag=flags.astype(str), evidence=self.evidence).set_axis(X.index.rename("sample"))

    def values_of(self, X: pd.DataFrame, recentre: bool) -> np.ndarray:
        """Samples by the signature's genes, on the training scale, with NaN for a gene that X lacks."""
        if not len(self.genes):
            raise InputError(f"This model has no genes, so it classifies no sample. {self.verdict}")
        values, rule = values_of(X, self.genes, self._gene_weights(), "signature"), self.discriminant
        if recentre:
            return recentred(as_logs(values, pseudocount(numbers_of(X))), rule.centre, rule.spread)
        return as_logs(values, self.pseudocount)

    def describe_samples(self, X: pd.DataFrame, *, recentre: bool = False) -> str:
        """How many of the genes were found, and whether the samples as a whole sit where the training samples did."""
        values, rule = pd.DataFrame(self.values_of(X, recentre)), self.discriminant
        found = values.notna().any()
        words = f"{found.sum()} of the signature's {len(found)} genes were found."
        if not found.all():
            words += f" Missing: {', '.join(map(str, self.genes[~found][:10]))}."
        if recentre:
            return f"{words} Each was recentred on these samples, which supposes a like mix of classes."
        level = (values.mean().to_numpy() - rule.centre) / rule.spread
        beyond = np.maximum(level - rule.means.max(axis=0), rule.means.min(axis=0) - level)
        if len(X) >= MIN_TO_RECENTRE and np.mean(beyond[found] > 0.5) > 0.25:
            words += " No mix of the classes explains their levels. If the platform differs, recentre them."
        return words

    def _gene_weights(self) -> np.ndarray:
        return np.abs(self.discriminant.weights).sum(axis=0)

    def __repr__(self) -> str:
        return f"<A signature of {len(self.genes)} genes for {', '.join(map(str, self.classes))}>"
