"""No text overlaps other text or leaves the figure, at few and many subtypes and with long names."""

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import stratalyst as st


@pytest.mark.parametrize("style", [st.plots.STYLE, "default"], ids=["for print", "matplotlib's own"])
@pytest.mark.parametrize(("k", "first"), [(2, 0), (10, 1)])
def test_subtype_figures_are_legible(small, k, first, style, faults):
    """Each plot is given the library's results just as they come, with a name that is no valid formula."""
    sizes = [5] * (k - 1) + [125 - 5 * k]
    labels = pd.Series(np.repeat(np.arange(first, first + k), sizes), small.mutations.index, name="subtype")
    X, y = small.mutations.add_prefix("$\\x$ENSG00000141510.18|A_VERY_LONG_READTHROUGH-"), small.survival
    markers = pd.DataFrame({"gene": X.columns[: 8 * k]})
    names = pd.Series("KMT2D and ARID1A mutated, very high mutation burden, often MUC16", labels.unique())
    plt.style.use(style)
    before = dict(mpl.rcParams)
    drawn = [
        st.plots.kaplan_meier(labels, y, names=names, title="Catalysis (in-sample)"),
        st.plots.angle_diagram(labels, y),
        st.plots.scm_bars(st.evaluation.shuffled_scm(labels, y, n_shuffles=20)),
        st.plots.contingency(labels.rename("nbs_subtype"), labels),
        st.plots.consensus(pd.DataFrame(np.eye(120), labels.index, labels.index), labels),
        st.plots.oncoplot(markers, labels, X, names=names, clinical=y[["age", "stage"]]),
    ]
    assert [faults(ax.figure) for ax in drawn] == [[]] * len(drawn)
    assert dict(mpl.rcParams) == before


def test_the_pictures_of_the_three_stages_are_legible(small, catalysis, faults):
    candidates = st.Resampler(0).fit(small.mutations).sample(60)
    model = catalysis(small, k=8).fit(small.mutations, small.survival, candidates)
    points = st.evaluation.catalysis_map(model, small.mutations, candidates)
    assert (points.kind == "catalyst").sum() == len(model.catalysts_)
    assert points.moved.sum() == (model.labels_ != model.baseline_labels_).sum() > 0
    for ax in (st.plots.candidates(points), st.plots.screening(model.screening_), st.plots.catalysts(points)):
        assert faults(ax.figure) == []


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


@pytest.mark.parametrize("k", [2, 8])
def test_the_main_figure_of_subtypes_is_legible_and_fits_a_page(small, k, faults):
    X, y = small.mutations, small.survival
    model = st.GuidedClustering(small.network, k, random_state=0).fit(X, y)
    checked = st.validate(model, X, y, 3, 19, rivals=[st.NBS(small.network, k, 4)])
    delivered, clinical = st.deliver(model, checked, X, y), st.evaluation.select_covariates(y)
    adjusted = st.evaluation.adjusted_hazards(delivered.validation, X, clinical)
    markers = st.evaluation.subtype_markers(delivered.subtypes_, X)
    compared = st.evaluation.compare_methods(checked, X, clinical)
    figure = st.plots.subtype_figure(
        delivered, small, markers, adjusted, compared=compared, clinical=clinical
    )
    width, height = figure.get_size_inches() * 25.4
    assert faults(figure) == [] and round(width) == 183 and height < 247
    assert "Held-out" in figure.axes[1].get_title() and f"{checked.p_value:.2g}" in figure.axes[1].get_title()

    curves, squares = figure.axes[1].lines[::2], figure.axes[3].collections[1].get_facecolors()
    assert [to_hex(line.get_color()) for line in curves] == list(map(to_hex, squares[: len(curves)]))


def test_names_in_other_scripts_are_drawn_without_a_warning(small, faults, tmp_path, caplog):
    """Matplotlib warns of each letter that it draws as a box, and here warnings are errors."""
    scripts = ["腫瘍", "종양", "Опухоль", "ट्यूमर", "เนื้องอก", "ورم", "\U00010348"]
    labels = pd.Series(np.resize(scripts[:3], 120), small.mutations.index)
    X = small.mutations.iloc[:, :7].set_axis(scripts, axis=1)
    clinical = small.survival[["age"]].rename(columns={"age": "年齢"})
    drawn = [
        st.plots.oncoplot(pd.DataFrame({"gene": scripts}), labels, X, clinical=clinical),
        st.plots.kaplan_meier(labels, small.survival, title="全生存期間"),
        st.plots.commonest_genes(X),
    ]
    for ax in drawn:
        assert faults(ax.figure) == []
        ax.figure.savefig(tmp_path / "figure.pdf")
    assert "Опухоль" in [label.get_text() for label in drawn[0].get_yticklabels()]
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]
