"""A paper's main figure: the other plots, set together at the width of a journal's page."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratalyst.errors import InputError
from stratalyst.evaluation.cox import Adjusted
from stratalyst.evaluation.delivery import Delivery
from stratalyst.plots.forest import concordance, hazard_ratios
from stratalyst.plots.profiles import heat_map, oncoplot
from stratalyst.plots.selection import held_out_probabilities, spread, volcano
from stratalyst.plots.style import WIDTHS, height_for_rows, lettered, scaled
from stratalyst.plots.survival import held_out_survival
from stratalyst.selection.held_out import SignatureValidation
from stratalyst.selection.study import StabilityStudy

_N_GENES = 18
_LETTER = 0.2
"""Inches for a panel's letter."""


def subtype_figure(
    delivered: Delivery,
    cohort: Any,
    markers: pd.DataFrame,
    adjusted: Adjusted,
    *,
    compared: pd.DataFrame | None = None,
    clinical: pd.DataFrame | None = None,
) -> Figure:
    """(a) The oncoplot or heat map, (b) held-out survival, (c) the methods ``compared`` and (d) the forest plot.

    Panel a has each subtype's best ``markers``, below the ``clinical`` columns. Its axes are ``figure.axes[0]``.
    """
    validation, subtypes, names = delivered.validation, delivered.subtypes_, delivered.summary["name"]
    if validation is None:
        raise InputError("The main figure shows held-out patients: give `deliver` a validation.")
    figure = _page()
    rows = figure.add_gridspec(2, 1)
    top, bottom = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    left, right = bottom.subfigures(1, 2, squeeze=False, width_ratios=[2, 3])[0]
    stacked = right.add_gridspec(2, 1)
    genes, curves, methods, forest = lettered(
        [top, left, *map(right.add_subfigure, (stacked[0], stacked[1]))]
    )

    turns = markers.groupby("subtype").cumcount().sort_values(kind="stable")
    best = markers.loc[turns.index].drop_duplicates("gene").head(_N_GENES)
    if hasattr(cohort, "mutations"):
        oncoplot(
            best,
            subtypes,
            cohort.mutations,
            variants=cohort.variants,
            clinical=clinical,
            names=names,
            ax=genes,
        )
    else:
        heat_map(best, cohort.expression, subtypes, clinical=clinical, names=names, ax=genes)
    held_out_survival(
        validation, names=names if len(names) <= 4 else None, endpoint=cohort.endpoint, ax=curves
    )
    concordance(validation if compared is None else compared, ax=methods)
    if adjusted.problem:
        _say(forest, "There are too few events for a Cox model.")
    else:
        hazard_ratios(adjusted, ax=forest)

    upper, *lower = (height_for_rows(ax) + scaled(_LETTER) for ax in (genes, methods, forest))
    heights = [upper, max(sum(lower), scaled(3.1))]
    stacked.set_height_ratios(lower)
    rows.set_height_ratios(heights)
    figure.set_figheight(sum(heights))
    return figure


def signature_figure(
    checked: SignatureValidation, cohort: Any, study: StabilityStudy, fraction: float
) -> Figure:
    """(a) The signature's best genes, (b) every gene's test, (c) held-out samples, and the selectors compared.

    Those are (d) stability between disjoint halves and (e) held-out AUC, at one ``fraction`` of the genes.
    """
    figure = _page()
    rows = figure.add_gridspec(3, 1)
    top, *lower = (figure.add_subfigure(rows[row]) for row in range(3))
    halves = [half for row in lower for half in row.subfigures(1, 2, squeeze=False)[0]]
    genes, tests, samples, stability, accuracy = lettered([top, *halves])
    if len(checked.genes):
        heat_map(checked.genes.head(20), cohort.expression, cohort.labels, ax=genes)
    else:
        _say(genes, "The signature is empty.")
    volcano(checked.signature, ax=tests)
    held_out_probabilities(checked, ax=samples)
    spread(study, fraction, "kuncheva_disjoint", ax=stability)
    spread(study, fraction, "auc", ax=accuracy)

    heights = [height_for_rows(genes) + scaled(_LETTER), scaled(2.5), scaled(1.6)]
    rows.set_height_ratios(heights)
    figure.set_figheight(sum(heights))
    return figure


def _page() -> Figure:
    return plt.figure(figsize=(scaled(WIDTHS["double"]), scaled(8)), layout="constrained")


def _say(ax: Axes, words: str) -> None:
    ax.text(0.5, 0.5, words, ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
