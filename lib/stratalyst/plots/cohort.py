"""A cohort's mutations, and how a generator's samples compare with them."""

from typing import Literal

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stratalyst.errors import InputError, only_in_old_notebooks
from stratalyst.evaluation.fidelity import Fidelity
from stratalyst.plots.style import GREY, PALETTE, axes_or_new, finished, plain_log
from stratalyst.plots.text import shorten

__getattr__ = only_in_old_notebooks("boundary")

_SOURCES = [
    "black",
    PALETTE[6],
    GREY,
    *PALETTE[7:9],
]  # Patients, then generators: no common subtype's colour.


def commonest_genes(mutations: pd.DataFrame, n_genes: int = 15, *, ax: Axes | None = None) -> Axes:
    """The share of patients with a mutation in each of the commonest genes."""
    ax = axes_or_new(ax)
    table = mutations.mean().nlargest(n_genes).rename_axis("gene").reset_index(name="share")
    ax.barh(range(len(table)), table["share"], color=GREY)
    ax.set_yticks(range(len(table)), [shorten(gene) for gene in table["gene"]], style="italic")
    ax.set(ylim=(len(table) - 0.4, -0.6), xlabel="Patients with a mutation")
    ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return finished(ax, table)


def burden(mutations: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The cumulative distribution of mutated genes per patient."""
    table = pd.DataFrame({"source": "patients", "value": mutations.sum(axis=1).to_numpy()})
    return _distribution(table, axes_or_new(ax), "Mutated genes", log=True)


def training_curve(
    history: pd.DataFrame,
    measure: Literal["distance", "generator_loss"] = "distance",
    *,
    ax: Axes | None = None,
) -> Axes:
    """One column of a `WGAN`'s ``history_``."""
    ax, labels = axes_or_new(ax), {"distance": "Wasserstein distance", "generator_loss": "Generator loss"}
    ax.plot(history.index, history[measure], color=_SOURCES[1], linewidth=0.5)
    ax.set(xlabel="Generator step", ylabel=labels[measure])
    return finished(ax, history)


def fidelity(
    compared: Fidelity,
    measure: Literal["frequency", "burden", "cooccurrence", "similarity"] = "frequency",
    *,
    ax: Axes | None = None,
) -> Axes:
    """Samples against patients on one ``measure`` of `compare_samples`."""
    per_gene, per_patient, likeness = compared.titles
    match measure:
        case "frequency":
            return _agreement(compared.frequency, axes_or_new(ax), per_gene)
        case "cooccurrence":
            return _agreement(compared.cooccurrence, axes_or_new(ax), "Correlation")
        case "burden":
            return _distribution(
                compared.burden, axes_or_new(ax), per_patient, log=bool(compared.burden["value"].min() >= 0)
            )
        case "similarity":
            return _distribution(compared.similarity, axes_or_new(ax), f"{likeness} with the nearest patient")
    raise InputError(f"The measure must be frequency, burden, cooccurrence or similarity, not {measure!r}.")


def _distribution(table: pd.DataFrame, ax: Axes, label: str, log: bool = False) -> Axes:
    """The cumulative distribution of ``value``, for each ``source``."""
    for (source, rows), own in zip(table.groupby("source", sort=False), _SOURCES, strict=False):
        values = rows["value"].clip(lower=1 if log else None)
        sns.ecdfplot(x=values, log_scale=log, color=own, label=source, ax=ax)
    if log:
        plain_log(ax.xaxis)
    ax.set(xlabel=label, ylabel="Share at or below")
    if table["source"].nunique() > 1:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0, columnspacing=1)
    return finished(ax, table)


def _agreement(table: pd.DataFrame, ax: Axes, label: str) -> Axes:
    """``samples`` against ``patients``, for each ``source``. The diagonal is a perfect match."""
    sources = zip(table.groupby("source", sort=False), _SOURCES[1:], strict=False)
    for depth, ((source, rows), own) in enumerate(sources):
        rows = rows.drop_duplicates()
        ax.scatter(
            rows["patients"], rows["samples"], 6, own, label=source, alpha=0.6, linewidths=0, zorder=3 - depth
        )
    ax.axline((0, 0), slope=1, color="black", linewidth=0.5)
    ax.set(xlabel=f"{label} in patients", ylabel=f"{label} in samples")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return finished(ax, table)
