"""The stability study of Abeel et al. (2010), with controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.parallel import parallel_map
from stratalyst.selection.base import fit_copy, read_ranking, takes_unscaled
from stratalyst.selection.design import Design, adjusted
from stratalyst.selection.ensemble import EnsembleRFE
from stratalyst.selection.filters import RandomRanker, TTestFilter
from stratalyst.selection.gram import add_genes
from stratalyst.selection.inputs import check_samples, signature_size
from stratalyst.selection.kuncheva import against_the_rest, every_pair, kuncheva
from stratalyst.selection.logs import as_logs, pseudocount
from stratalyst.selection.problem import check_cost, held_out_auc, pair_signs
from stratalyst.selection.scaling import fill_missing, robust_scale
from stratalyst.selection.splits import draw_splits, patients_by_class, too_few_patients

HELD_OUT = 0.1


@dataclass
class StabilityStudy:
    """How much each method's signature changes with the samples, and how well it classifies new ones."""

    summary: pd.DataFrame
    """A row for each ``method`` and ``fraction`` (``n_genes`` genes).

    ``kuncheva`` is the mean index over all pairs of subsamples, and ``auc`` the mean held-out AUC.
    ``kuncheva_disjoint`` is the index between two halves with no patient in common, NaN if the cohort is too
    small to halve. Each ``_sd`` is the spread over subsamples or halvings of this cohort: resampling error,
    not a confidence interval for new cohorts.
    """
    rankings: dict[str, np.ndarray] = field(repr=False)
    """For each method, subsamples by genes."""
    held_out: np.ndarray = field(repr=False)
    """Subsamples by samples, in the caller's order: who was scored rather than trained on."""
    genes: pd.Index = field(repr=False)
    n_missing: int
    n_constant: int

    def at_size(self, fraction: float) -> pd.DataFrame:
        """The summary's row for each method at one size of signature."""
        rows = self.summary[self.summary["fraction"] == fraction]
        if rows.empty:
            raise InputError(
                f"The study has no fraction {fraction}, only {sorted(set(self.summary.fraction))}."
            )
        return rows.drop(columns="fraction")

    def selection_frequency(self, fraction: float) -> pd.DataFrame:
        """Genes by methods: the share of subsamples whose signature of this size holds the gene."""
        return pd.DataFrame(
            {name: chosen.mean(axis=0) for name, chosen in self._chosen(fraction)}, self.genes
        )

    def pairwise(self, fraction: float) -> pd.DataFrame:
        """The distribution of the index over pairs of subsamples: ``method``, ``kuncheva``, ``share``."""
        shares = {
            name: pd.Series(every_pair(chosen), name="kuncheva").value_counts(normalize=True).sort_index()
            for name, chosen in self._chosen(fraction)
        }
        return pd.concat(shares, names=["method"]).rename("share").reset_index()

    def _chosen(self, fraction: float) -> list[tuple[str, np.ndarray]]:
        size = signature_size(fraction, len(self.genes))
        return [(name, ranks <= size) for name, ranks in self.rankings.items()]

    def _repr_html_(self) -> str:
        return self.summary.round(3).to_html(index=False)


def stability_study(
    methods: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    covariates: Any = None,
    n_subsamples: int = defaults.N_SUBSAMPLES,
    fractions: Sequence[float] = defaults.FRACTIONS,
    n_halvings: int | None = None,
    C: float = 1.0,
    controls: bool = True,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> StabilityStudy:
    """Rank the genes on many stratified 90% subsamples, and score each signature on the other 10%.

    Adjusting, scaling, imputation, ranking and the scoring SVM all see the 90% only, and every method gets the
    same splits. Two ``controls`` join the methods, unless those use their names: ``"t-test"`` and ``"random"``.
    Ensembles that differ only in aggregation or size share their bootstraps.

    Parameters
    ----------
    methods : rankers by name: estimators whose fit sets ``ranking_``, ``scores_``, ``feature_importances_``
        or ``coef_``. Each subsample fits a copy, under a seed that the study gives it. The genes are
        robustly scaled for it, unless it ``takes_unscaled`` ones, as `StableSelector` does.
    X, y : unscaled expression (samples by genes; NaN is missing) and classes.
    groups : each sample's patient. A patient's samples stay on one side of every split, as do near-identical ones.
    covariates : a table by sample. What they explain is removed from the log values, so an AUC is that beyond them.
    fractions : signature sizes, as shares of all genes.
    n_halvings : splits into disjoint halves; by default one for every 20 subsamples, and at least 5.
    C : the cost in the SVM that is refitted on each signature.
    """
    if not isinstance(methods, Mapping):
        raise InputError("methods must be a dict of rankers by name, such as {'cla': EnsembleRFE()}.")
    defaults.check_count("n_subsamples", n_subsamples)
    n_halvings = max(5, n_subsamples // 20) if n_halvings is None else n_halvings
    defaults.check_count("n_halvings", n_halvings)
    samples = check_samples(X, y)
    n_genes = samples.values.shape[1]
    if not len(shares := np.unique(np.asarray(fractions, float))):
        raise InputError("fractions is empty: give at least one signature size.")
    sizes = [signature_size(share, n_genes) for share in shares.tolist()]
    simple = {"t-test": TTestFilter(), "random": RandomRanker()} if controls else {}
    methods = {**methods, **{name: ranker for name, ranker in simple.items() if name not in methods}}

    design = Design.of(samples, X, groups, covariates)
    patients = design.patients
    rng, halves_rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1)).spawn(2)
    held_out = draw_splits(samples.classes, patients, HELD_OUT, 1, n_subsamples, rng)
    if not held_out:
        needed = (
            "A study needs two samples of each class to train on, and one of another patient to hold out."
        )
        raise too_few_patients(samples.class_names, patients_by_class(samples.classes, patients), needed)
    halves = draw_splits(samples.classes, patients, 0.5, 2, n_halvings, halves_rng)

    tasks = [(~mask, int(rng.integers(2**31)), sizes) for mask in held_out]
    tasks += [(side, int(halves_rng.integers(2**31)), []) for mask in halves for side in (mask, ~mask)]
    shared = samples.values, samples.classes, design.terms, _plan(methods), check_cost(C)
    rankings = {name: np.empty((len(tasks), n_genes), np.min_scalar_type(n_genes)) for name in methods}
    aucs = {name: np.empty((len(tasks), len(sizes))) for name in methods}
    for i, done in enumerate(parallel_map(_run_split, tasks, *shared, n_jobs=n_jobs, label="Subsamples")):
        for name, (ranking, scores) in done.items():
            rankings[name][i], aucs[name][i, : len(scores)] = ranking, scores

    rows = [
        {"method": name, "fraction": share, "n_genes": size}
        | _measure(rankings[name] <= size, aucs[name][:n_subsamples, column])
        for name in methods
        for column, (share, size) in enumerate(zip(shares, sizes, strict=True))
    ]
    return StabilityStudy(
        summary=pd.DataFrame(rows),
        rankings={name: ranks[:n_subsamples] for name, ranks in rankings.items()},
        held_out=np.array(held_out)[:, np.argsort(samples.rows)],
        genes=X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(n_genes),
        n_missing=samples.n_missing,
        n_constant=samples.n_constant,
    )


def _plan(methods: Mapping[str, Any]) -> list[tuple[Any, dict[str, Any]]]:
    """The rankers to fit, each with the methods that it serves."""
    families: dict[Any, dict[str, Any]] = {}
    for name, ranker in methods.items():
        family: Any = name
        if type(ranker) is EnsembleRFE:
            ranker.check_aggregation()
            family = (repr(ranker.C), repr(ranker.drop_fraction), id(ranker.ranker))
        families.setdefault(family, {})[name] = ranker
    return [
        (max(served.values(), key=lambda ranker: getattr(ranker, "n_bootstraps", 0)), served)
        for served in families.values()
    ]


def _run_split(
    task: tuple[np.ndarray, int, list[int]],
    values: np.ndarray,
    classes: np.ndarray,
    terms: np.ndarray,
    plan: list[tuple[Any, dict[str, Any]]],
    C: float,
) -> dict[str, tuple[np.ndarray, list[float]]]:
    """Every method's ranking from the training samples, and its AUC on the others at each size."""
    train, seed, sizes = task
    if terms.shape[1]:
        logs = as_logs(values, pseudocount(values[train]))
        values = adjusted(fill_missing(logs, train), terms, train)
    genes = robust_scale(values, train).T
    scaled = genes.compress(train, axis=1).T
    scaled.flags.writeable = False
    signs, cost, everyone, done = pair_signs(classes), C * train, np.arange(len(classes)), {}
    for ranker, served in plan:
        training = fill_missing(values.T.compress(train, axis=1).T) if takes_unscaled(ranker) else scaled
        fitted = fit_copy(ranker, training, classes[train], seed)
        for name, method in served.items():
            ranking = read_ranking(fitted, len(genes), seed) if method is ranker else method.aggregate(fitted)
            order = np.empty_like(ranking)
            order[ranking - 1] = np.arange(len(genes))
            gram, aucs = np.zeros((len(classes), len(classes))), []
            for smaller, size in zip([0, *sizes], sizes, strict=False):
                add_genes(gram, genes, order[smaller:size], everyone, 1.0)
                aucs.append(held_out_auc(gram, signs, cost))
            done[name] = ranking, aucs
    return done


def _measure(chosen: np.ndarray, aucs: np.ndarray) -> dict[str, float]:
    """Means and spreads; ``chosen`` holds the subsamples' signatures and then those of paired halves."""
    halves = chosen[len(aucs) :]
    overlap = (halves[::2] & halves[1::2]).sum(axis=1)
    measures = {
        "kuncheva": against_the_rest(chosen[: len(aucs)]),
        "auc": aucs,
        "kuncheva_disjoint": kuncheva(overlap, int(chosen[0].sum()), chosen.shape[1]),
    }
    row = {}
    for name, values in measures.items():
        row[name], row[f"{name}_sd"] = pd.Series(values).mean(), pd.Series(values).std()
    return row
