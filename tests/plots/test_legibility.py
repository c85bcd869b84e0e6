"""No text overlaps other text or leaves the figure, at few and many subtypes and with long names."""

from itertools import combinations

import matplotlib as mpl
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.text import Text

import stratalyst as st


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


@pytest.mark.parametrize("style", [st.plots.STYLE, "default"], ids=["for print", "matplotlib's own"])
@pytest.mark.parametrize(("k", "first"), [(2, 0), (10, 1)])
def test_subtype_figures_are_legible(small, k, first, style, monkeypatch):
    """Each plot is given the library's results just as they come, with a name that is no valid formula."""
    sizes = [5] * (k - 1) + [125 - 5 * k]
    labels = pd.Series(np.repeat(np.arange(first, first + k), sizes), small.mutations.index, name="subtype")
    X, y = small.mutations.add_prefix("$\\x$ENSG00000141510.18|A_VERY_LONG_READTHROUGH-"), small.survival
    markers = pd.DataFrame({"gene": X.columns[: 8 * k]})
    network = nx.relabel_nodes(small.network, dict(zip(small.mutations, X, strict=True)))
    plt.style.use(style)
    before = dict(mpl.rcParams)
    drawn = [
        st.plots.kaplan_meier(labels, y, title="Catalysis (in-sample)"),
        st.plots.angle_diagram(labels, y),
        st.plots.scm_bars(st.evaluation.shuffled_scm(labels, y, n_shuffles=20)),
        st.plots.contingency(labels.rename("nbs_subtype"), labels),
        st.plots.consensus(pd.DataFrame(np.eye(120), labels.index, labels.index), labels),
        st.plots.oncoplot(markers, labels, X),
        st.plots.subnetwork(st.evaluation.marker_network(markers, labels, X, network)),
    ]
    assert [faults(ax.figure, monkeypatch) for ax in drawn] == [[]] * len(drawn)
    assert dict(mpl.rcParams) == before


def test_the_pictures_of_the_three_stages_are_legible(small, catalysis, monkeypatch):
    candidates = st.Resampler(0).fit(small.mutations).sample(60)
    model = catalysis(small, k=8).fit(small.mutations, small.survival, candidates)
    points = st.evaluation.catalysis_map(model, small.mutations, candidates)
    assert (points.kind == "catalyst").sum() == len(model.catalysts_)
    assert points.moved.sum() == (model.labels_ != model.baseline_labels_).sum() > 0
    for ax in (st.plots.candidates(points), st.plots.screening(model.screening_), st.plots.catalysts(points)):
        assert faults(ax.figure, monkeypatch) == []


def test_numbers_at_risk_are_those_still_followed(small):
    ax = st.plots.kaplan_meier(small.reference, small.survival)
    shown = [int(text.get_text()) for text in ax.texts if text.get_ha() == "center"]
    times = small.survival.time.groupby(small.reference)
    assert shown == [(own >= 365.25 * years).sum() for _, own in times for years in ax.get_xticks()]


def test_a_subtype_keeps_its_colour_and_any_numbering_has_distinct_ones(small):
    def colours(labels):
        return [to_hex(line.get_color()) for line in st.plots.kaplan_meier(labels, small.survival).lines[::2]]

    ten = pd.Series(np.arange(120) % 10 + 1, small.survival.index)
    assert len(set(colours(ten))) == len(set(colours(ten - 1))) == len(set(colours(ten * 10))) == 10
    assert colours(ten.replace(1, -1)) == colours(ten)[1:]
