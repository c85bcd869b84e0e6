"""No text overlaps other text or leaves the figure, at few and many subtypes and with long names."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from stratalyst.evaluation import markers
from stratalyst.evaluation.subtypes import consensus_map, contingency
from stratalyst.plots import subtypes as subtype_plots
from stratalyst.plots import survival as plots
from stratalyst.plots.style import Panel, colour, compose, style
from stratalyst.survival.kaplan_meier import kaplan_meier
from stratalyst.survival.scm import shuffled_scm
from stratalyst.workflow.tables import flat


def faults(figure, monkeypatch):
    boxes, draw = {}, Text.draw

    def recording(self, renderer):
        draw(self, renderer)
        if self.get_visible() and self.get_text().strip():
            boxes[self] = self.get_window_extent(renderer).padded(-0.5)

    canvas = FigureCanvasAgg(figure)
    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", recording)
        canvas.draw()
    assert len(boxes) > 3
    level = [(text.get_text(), box) for text, box in boxes.items() if text.get_rotation() % 90 == 0]
    clipped = [
        t.get_text() for t, box in boxes.items() if box.min.min() < 0 or (box.max > figure.bbox.max).any()
    ]
    return clipped + [(a, b) for (a, one), (b, other) in combinations(level, 2) if one.overlaps(other)]


@pytest.mark.parametrize("k", [2, 10])
def test_subtype_figures_are_legible(small, k, monkeypatch):
    sizes = [5] * (k - 1) + [125 - 5 * k]
    labels = pd.Series(np.repeat(np.arange(1, k + 1), sizes), small.mutations.index)
    X = small.mutations.add_prefix("ENSG00000141510.18|A_VERY_LONG_READTHROUGH-")
    homes = pd.Series(np.repeat(np.arange(1, k + 1), 8), X.columns[: 8 * k])
    graph = markers.marker_network(
        homes, nx.relabel_nodes(small.network, dict(zip(small.mutations, X, strict=True)))
    )
    curves, scores = kaplan_meier(labels, small.survival), shuffled_scm(labels, small.survival, n_shuffles=20)
    shares = pd.DataFrame(np.eye(120), labels.index, labels.index)
    counts = contingency(pd.DataFrame({"subtype": labels, "nbs_subtype": labels}))
    figures = [
        ([Panel(plots.kaplan_meier, curves, title="Catalysis (in-sample)")] * 2, {"height": 2.4 + 0.12 * k}),
        ([Panel(plots.angle_diagram, curves)] * 2 + [Panel(plots.scm_bars, scores)] * 2, {}),
        ([Panel(subtype_plots.contingency, flat(counts))], {"width": "single"}),
        (
            [Panel(subtype_plots.consensus, flat(consensus_map(shares, labels)))],
            {"width": "single", "height": 3},
        ),
        (
            [Panel(subtype_plots.oncoplot, flat(markers.oncoplot_table(homes, X, labels)))],
            {"height": 0.8 + 0.84 * k},
        ),
        (
            [Panel(subtype_plots.subnetwork, markers.network_table(graph))],
            {"height": max(4.2, 0.056 * len(graph))},
        ),
    ]
    with style():
        for panels, layout in figures:
            assert faults(compose(panels, **layout), monkeypatch) == [], panels[0].plot.__name__


def test_numbers_at_risk_are_those_still_followed(small):
    with style():
        figure = compose([Panel(plots.kaplan_meier, kaplan_meier(small.reference, small.survival))])
    (ax,) = figure.axes
    shown = [int(text.get_text()) for text in ax.texts if text.get_ha() == "center"]
    times = small.survival.time.groupby(small.reference)
    assert shown == [(own >= 365.25 * years).sum() for _, own in times for years in ax.get_xticks()]
    assert len({colour(subtype) for subtype in range(1, 11)}) == 10
