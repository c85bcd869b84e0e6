"""Which genes a cohort was sequenced for. A gene that was not sequenced is not unmutated."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from stratalyst.errors import InputError
from stratalyst.reading import reading_of, set_reading
from stratalyst.subtyping.frames import binary, on_genes

MAX_BURDEN_RATIO = 4
N_DRAWS = 20
NEGLIGIBLE = 0.02
"""The share of a cohort's mutations that another assay may miss, and still count as the same."""
_LARGEST_PANEL = 2000


def held_to(X: pd.DataFrame, genes: Collection[str]) -> pd.DataFrame:
    """The mutations in these genes, with a note that no others count."""
    kept = X.loc[:, X.columns.astype(str).isin(genes)]
    set_reading(kept, reading_of(X) | {"panel": sorted(genes)})
    return kept


def declared_panels(X: pd.DataFrame, sequenced: Collection[str] | None) -> list[tuple[np.ndarray, set[str]]]:
    """For each panel, a mask of its patients and its genes: the ``sequenced``, or else what the readers noted."""
    if isinstance(sequenced, str):
        raise InputError("`sequenced` is a list of genes. For a file of them, give `genes` to read_patients.")
    reading, remaining = reading_of(X), np.ones(len(X), bool)
    listed = reading.get("panel") if sequenced is None else list(map(str, sequenced))
    found = []
    for panel in json.loads(getattr(X, "attrs", {}).get("panels", "[]")) if sequenced is None else []:
        own = X.index.isin(panel["patients"])
        found.append((own, set(panel["genes"]).intersection(listed or panel["genes"])))
        remaining &= ~own
    return found if listed is None else [*found, (remaining, set(listed))]


def shared_genes(mutations: pd.DataFrame, other: pd.DataFrame) -> list[str] | None:
    """The genes that two cohorts both cover, or None if nothing shows that their assays differ.

    A cohort covers the genes of its panel or `genes` list. Without a list, its calls show a panel: the other
    cohort has far more calls outside them than chance allows. TERT is never shared across assays, since panels
    sequence its promoter and exomes do not. Outcomes take no part.
    """
    by_cohort = {side: X.rename(columns=str).sum() for side, X in enumerate((mutations, other))}
    counts = pd.DataFrame(by_cohort).fillna(0)
    shares, covered = counts / [len(mutations), len(other)], pd.Series(True, counts.index)
    for X in (mutations, other):
        covered &= counts.index.isin(reading_of(X).get("panel") or counts.index)
    listed = counts[covered]
    for ours, theirs in ((0, 1), (1, 0)):
        if _is_narrower(listed[ours], listed[theirs]):
            covered &= counts[ours] > 0
    expected = shares[[1, 0]].to_numpy() * [len(mutations), len(other)]  # At the other cohort's frequency.
    is_scarce = (expected >= 7) & (counts <= expected / 4)
    has_promoter_calls = is_scarce.any(axis=1) & (shares.max(axis=1) >= 0.1) & (counts.index == "TERT")
    if covered.all() and not has_promoter_calls.any():
        return None
    covered &= ~(is_scarce & (counts == 0)).any(axis=1)  # Such a gene is not called, or goes by another name.
    return sorted(set(counts.index[covered]) - {"TERT"})


def _is_narrower(ours: pd.Series, theirs: pd.Series) -> bool:
    """Whether far more of their calls fall in genes that we never saw than under one assay."""
    expected = _unseen_share(ours)
    found = theirs[ours == 0].sum() / max(theirs.sum(), 1)
    error = np.sqrt((2 * expected + 0.01) / max(min(ours.sum(), theirs.sum()), 1))
    return bool((ours > 0).sum() <= _LARGEST_PANEL and expected < 0.6 and found > expected + 0.05 + 2 * error)


def _unseen_share(carriers: pd.Series | np.ndarray) -> float:
    """The share of new calls expected in genes not yet seen: that of calls alone in their gene (Good 1953)."""
    return float((carriers == 1).sum() / max(carriers.sum(), 1))


@dataclass(frozen=True, eq=False)
class Assay:
    """What a model remembers of how its cohort was sequenced. A model of format 1 has only the ``burden``."""

    burden: np.ndarray
    """Mutated genes of each training patient, sorted."""
    genes: np.ndarray = field(default_factory=lambda: np.array([], str))
    carriers: np.ndarray = field(default_factory=lambda: np.arange(0))
    """How many training patients have each of the ``genes`` mutated."""
    usual_rarity: np.ndarray = field(default_factory=lambda: np.array([-np.inf, np.inf]))
    """The range of `_rarity` outside which a patient is flagged."""

    @classmethod
    def of(cls, X: pd.DataFrame) -> Self:
        mutated = binary(X)
        carriers = pd.Series(mutated.sum(axis=0), X.columns.astype(str)).sort_index()
        carriers = carriers[carriers > 0]
        assay = cls(np.sort(mutated.sum(axis=1)), carriers.index.to_numpy(str), carriers.to_numpy())
        low, high = np.quantile(assay._rarity(X, is_training=True), [0.01, 0.995], method="nearest")
        return replace(assay, usual_rarity=np.array([min(low, -2.5), max(high, 4)]))

    def flags(self, X: pd.DataFrame) -> np.ndarray:
        """What is unlike training in each patient's calls, or "". No flag depends on the other patients."""
        burden, rarity, flags = binary(X).sum(axis=1), self._rarity(X), np.full(len(X), "", object)
        low, high = np.quantile(self.burden, [0.01, 0.99], method="nearest")
        flags[burden < low] = "fewer mutated genes than 99% of training patients"
        flags[burden > high] = "more mutated genes than 99% of training patients"
        low, high = self.usual_rarity
        flags[rarity < low] = "another assay? too few rarely mutated genes, as on a narrower panel"
        flags[rarity > high] = "another assay? too many genes that training seldom saw mutated"
        return flags

    def refuse_another(self, X: pd.DataFrame) -> None:
        """Stop at a whole cohort whose burden shows another assay."""
        burden = binary(X).sum(axis=1)
        if len(burden) < 5:
            return
        new, trained = np.median(burden), np.median(self.burden)
        if trained / MAX_BURDEN_RATIO <= new <= trained * MAX_BURDEN_RATIO:
            return
        from scipy.stats import mannwhitneyu  # Slow to import, and seldom needed.

        # The rank test keeps a handful of unusual patients from being taken for another assay.
        if mannwhitneyu(burden, self.burden).pvalue < 1e-3:
            raise InputError(
                f"These patients have a median of {new:g} mutated genes, against {trained:g} in the training "
                "cohort. They seem to have been measured differently (a gene panel against exomes, say), so "
                "their subtypes would reflect the assay. List the genes that were sequenced, with `--genes` or "
                "`sequenced`; or train again on the genes that both cohorts cover, with `data.genes`."
            )

    def is_panel_within(self, sequenced: Collection[str]) -> bool:
        """Whether training's calls look like a panel's, and far more genes than those were ``sequenced``."""
        is_panel = 0 < len(self.genes) <= _LARGEST_PANEL and _unseen_share(self.carriers) < 0.05
        return is_panel and len(sequenced) > 1.25 * len(self.genes)

    def share_outside(self, sequenced: Collection[str]) -> float:
        """Of the training patients' mutations, the share in other genes than these."""
        return float(self.carriers[~pd.Index(self.genes).isin(sequenced)].sum() / self.carriers.sum())

    def completions(self, X: pd.DataFrame, sequenced: Collection[str]) -> Iterator[pd.DataFrame]:
        """Versions of these patients, with the genes that were not sequenced drawn as training had them.

        A gene's chance rises with burden, which each patient's own calls suggest. All patients get the same random
        numbers, so that nobody's result depends on the others.
        """
        known = pd.Index(self.genes).isin(sequenced)
        unsequenced = self.genes[~known]
        # Each gene's chance of being unmutated at 101 levels of burden, and each patient's likelihood at those.
        levels = np.quantile(self.burden.clip(1), np.linspace(0, 1, 101)) / self.burden.mean()
        log_spared = np.outer(levels, np.log1p(-self.carriers / (len(self.burden) + 1)))
        log_odds = np.log(-np.expm1(log_spared[:, known])) - log_spared[:, known]
        log_likelihood = on_genes(X, self.genes[known]) @ log_odds.T + log_spared[:, known].sum(axis=1)
        cumulative = softmax(log_likelihood, axis=1).cumsum(axis=1)

        kept = X.loc[:, ~X.columns.isin(unsequenced)]
        mutated, genes = binary(kept), pd.Index([*kept.columns, *unsequenced])
        called = X.reindex(columns=unsequenced, fill_value=0).to_numpy(bool)
        for draw in range(N_DRAWS):
            level = (cumulative < (draw + 0.5) / N_DRAWS).sum(axis=1)
            log_uniform = np.log(np.random.default_rng(draw).random(len(unsequenced)))
            drawn = (log_uniform > log_spared[:, ~known])[level] | called
            yield pd.DataFrame(np.hstack([mutated, drawn]), X.index, genes)

    def _rarity(self, X: pd.DataFrame, is_training: bool = False) -> np.ndarray:
        """How seldom others have a patient's genes mutated: the calls' mean rank among training's, as a z-score."""
        if not len(self.genes):
            return np.zeros(len(X))
        calls = np.append(np.bincount(self.carriers - 1, self.carriers), 0) / self.carriers.sum()
        rank = 0.5 - calls.cumsum() + calls / 2  # By the number of other carriers.
        known, burden = on_genes(X, self.genes), binary(X).sum(axis=1)
        n_others = self.carriers - is_training  # A training patient is one of the carriers.
        total = known @ rank[n_others] + (burden - known.sum(axis=1)) * rank[0]
        return total / burden.clip(1) * np.sqrt(12 * burden.clip(1, 30))
