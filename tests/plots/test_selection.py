import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.plots.style import numbers_behind


@pytest.fixture
def cohort():
    return simulate_expression(n_samples=40, n_genes=200, n_planted=10, effect=2.0)


def fits_the_page(figure):
    figure.canvas.draw()
    used, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    return page.contains(*used.min) and page.contains(*used.max)


def test_curves_and_bars_show_the_table(cohort):
    methods = {"rfe": st.SVMRFE(), "stable": st.StableSelector(), "wilcoxon": st.WilcoxonFilter()}
    options = {"n_subsamples": 5, "fractions": [0.05, 0.5], "n_halvings": 0}
    study = st.stability_study(methods, cohort.expression, cohort.labels, **options)
    figure, (curves, aucs, bars, empty, ridges) = st.plots.panels(5)
    st.plots.by_size(study, "kuncheva", ax=curves)
    st.plots.by_size(study, "auc", ax=aucs)
    st.plots.spread(study, 0.05, "auc", ax=bars)
    st.plots.spread(study, 0.05, "kuncheva_disjoint", ax=empty)
    st.plots.pairwise(study, 0.05, ax=ridges)
    assert fits_the_page(figure)
    np.testing.assert_allclose(np.ravel([line.get_ydata() for line in curves.lines]), study.summary.kuncheva)
    assert [line.get_xdata()[0] for line in bars.lines] == list(study.summary.query("fraction == 0.05").auc)
    assert empty.texts[0].get_text() == "Too few samples"
    centres = [bar.get_center()[0] for bar in ridges.patches]
    assert centres == pytest.approx(list(study.pairwise(0.05).kuncheva))


def test_the_heat_map_holds_each_gene_in_its_row_despite_long_names(cohort):
    X, y = cohort.expression, cohort.labels
    X.iloc[0] = np.nan
    symbols = pd.Series("$a_long_symbol$" * 4, X.columns)
    signature = st.Signature(n_genes=6).fit(X, y, symbols=symbols).table_.query("in_signature")
    ax = st.plots.heat_map(signature, X, y + " with a very long name" * 3)
    (table,) = numbers_behind(ax.figure)
    assert fits_the_page(ax.figure) and "SIM-" not in table.to_csv()
    for label, row in zip(ax.get_yticklabels(), ax.images[0].get_array(), strict=True):
        np.testing.assert_array_equal(
            row.filled(np.nan), table.value[table.gene.str.endswith(label.get_text()[-6:])]
        )


@pytest.mark.parametrize("n_planted", [0, 10])
def test_the_signatures_panels_show_every_gene_and_sample_and_name_no_sample(n_planted, faults):
    cohort = simulate_expression(n_samples=60, n_genes=200, n_planted=n_planted, n_classes=3, effect=3.0)
    data = cohort.expression, cohort.labels + " with a very long name"
    checked = st.validate_signature(st.Signature().fit(*data), *data, n_folds=3, n_rounds=1)
    figure, (genes, samples) = st.plots.panels(2)
    st.plots.volcano(checked.signature, ax=genes)
    st.plots.held_out_probabilities(checked, ax=samples)
    assert fits_the_page(figure) and not any("SIM-" in table.to_csv() for table in numbers_behind(figure))
    assert sum(len(line.get_xdata()) for line in genes.lines) == 200
    assert sorted(genes.lines[2].get_xdata()) == sorted(checked.genes.difference)
    drawn = np.concatenate([line.get_ydata() for line in samples.lines[:3]])
    assert sorted(drawn) == sorted(checked.held_out.probability)

    cohort.labels = data[1]
    study = st.stability_study({"stable": st.StableSelector()}, *data, n_subsamples=4, fractions=[0.05])
    assert faults(st.plots.signature_figure(checked, cohort, study, 0.05)) == []
