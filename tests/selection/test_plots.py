import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from stratalyst import SVMRFE, StableSelector, stability_study
from stratalyst.plots import selection as plots
from stratalyst.plots.style import Panel, compose, style
from stratalyst.selection.filters import WilcoxonFilter
from stratalyst.selection.signature import signature_table, signature_values


def draw(*panels):
    """The axes of a figure, once it is known that nothing sticks out of the page."""
    with style():
        figure = compose(panels)
        FigureCanvasAgg(figure).draw()
        used = figure.get_tightbbox()
    assert figure.bbox_inches.padded(0.01).contains(*used.min) and figure.bbox_inches.padded(0.01).contains(
        *used.max
    )
    return figure.axes


def test_curves_and_bars_show_the_table(X, y):
    methods = {"rfe": SVMRFE(), "stable": StableSelector(), "wilcoxon": WilcoxonFilter()}
    study = stability_study(methods, X, y, n_subsamples=5, fractions=[0.05, 0.5], n_halvings=0)
    summary, at_size = study.summary, study.summary.query("fraction == 0.05")
    curves, _, bars, empty, ridges = draw(
        Panel(plots.by_size, summary, measure="kuncheva"),
        Panel(plots.by_size, summary, measure="auc"),
        Panel(plots.spread, at_size, measure="auc"),
        Panel(plots.spread, at_size, measure="kuncheva_disjoint"),
        Panel(plots.pairwise, study.pairwise(0.05)),
    )
    np.testing.assert_allclose(np.ravel([line.get_ydata() for line in curves.lines]), summary.kuncheva)
    assert [line.get_xdata()[0] for line in bars.lines] == list(at_size.auc)
    assert empty.texts[0].get_text() == "Too few samples"
    assert [bar.get_center()[0] for bar in ridges.patches] == pytest.approx(
        list(study.pairwise(0.05).kuncheva)
    )


def test_the_heat_map_holds_each_gene_in_its_row_despite_long_names(X, y):
    X.iloc[0] = np.nan
    symbols = pd.Series("$a_long_symbol$" * 4, X.columns)
    signature = signature_table(StableSelector(6), X, y, pd.Series(1.0, X.columns), symbols)
    table = signature_values(signature, X, y + " with a very long name" * 3)
    ax = draw(Panel(plots.heat_map, table))[0]
    for label, row in zip(ax.get_yticklabels(), ax.images[0].get_array(), strict=True):
        np.testing.assert_array_equal(
            row.filled(np.nan), table.value[table.gene.str.endswith(label.get_text()[-6:])]
        )
