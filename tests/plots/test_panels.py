"""The figures printed in the oncoplot and the forest plot are those of the data."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from sklearn.cluster import KMeans

import stratalyst as st
from stratalyst.data.variants import kinds_of
from stratalyst.plots.style import numbers_behind
from stratalyst.storage.cohorts import read_cohort, write_cohort


def row_texts(ax, row):
    return [text.get_text() for text in ax.texts if getattr(text, "xy", (0, None))[1] == row]


def test_classes_of_each_vocabulary_have_their_kind():
    expected = {
        "Missense": ["Missense_Mutation", "nonsynonymous SNV", "missense_variant&splice_region_variant"],
        "Nonsense": ["Nonsense_Mutation", "stopgain", "stop_gained,splice_donor_variant"],
        "Frameshift": ["Frame_Shift_Del", "frameshift insertion", "Deletion - Frameshift"],
        "In-frame": ["In_Frame_Ins", "nonframeshift deletion", "disruptive_inframe_deletion"],
        "Splice site": ["Splice_Site", "splicing", "splice_acceptor_variant"],
        "Other": ["Nonstop_Mutation", "Splice_Region", "Silent"],
    }
    classes = pd.Series(expected).explode()
    assert list(kinds_of(classes.astype("category"))) == list(classes.index)


def test_the_oncoplot_shows_the_worst_call_of_each_patient_and_gene(small, tmp_path):
    pairs = small.mutations.stack().loc[lambda value: value > 0].index
    calls = pairs.to_frame(index=False, name=["Tumor_Sample_Barcode", "Hugo_Symbol"])
    commonest = small.mutations.sum().idxmax()
    twice = calls[calls.Hugo_Symbol == commonest].head(5)
    classes = {
        "Nonsense_Mutation": twice,
        "Missense_Mutation": calls,
        "Silent": calls.assign(Hugo_Symbol=commonest),
    }
    maf = pd.concat(own.assign(Variant_Classification=name) for name, own in classes.items())
    cohort = st.load_cohort(mutations=maf, survival=small.survival, network=small.network, gene_aliases=False)
    write_cohort(tmp_path, cohort)
    cohort, subtypes = read_cohort(tmp_path), small.reference.iloc[::-1]

    markers = pd.DataFrame({"gene": small.mutations.sum().nsmallest(60).index[-2:]})
    ax = st.plots.oncoplot(markers, subtypes, cohort.mutations, variants=cohort.variants)
    (table,) = numbers_behind(ax.figure)
    genes = [label.get_text() for label in ax.get_yticklabels()]
    assert genes[0] == commonest and genes[-2:] == sorted(markers.gene) and len(genes) == 12
    carriers = small.mutations[commonest]
    assert table[commonest].value_counts().to_dict() == {
        "": 120 - carriers.sum(),
        "Missense": carriers.sum() - 5,
        "Nonsense": 5,
    }
    shares = [carriers.mean(), *carriers.groupby(subtypes).mean()]
    assert row_texts(ax, 0) == [f"{100 * share:.0f}" for share in shares]
    assert "P0" not in table.to_csv()


def test_the_forest_plot_prints_lifelines_ratios_with_counts_and_references(small):
    X, y = small.mutations, small.survival
    modules = pd.DataFrame({name: X[genes].sum(axis=1) for name, genes in small.planted.items()})
    modules += np.random.default_rng(0).normal(0, 0.3, modules.shape)  # Equal rows would pass for copies.
    checked = st.validate(KMeans(2, n_init=3), modules, y, 3, 0)
    stages = np.resize(["IV", "II", "III", "II", "I"], len(y))
    clinical = y[["age"]].assign(stage=stages, smoker=np.arange(120) % 3 // 2)
    adjusted = st.evaluation.adjusted_hazards(checked, modules, clinical)
    ax = st.plots.hazard_ratios(adjusted, names=pd.Series({1: "quiet", 2: "loud"}))
    rows = {cells[0]: cells[1:] for cells in (row_texts(ax, row) for row in range(11))}
    assert list(rows) == [
        "Subtype 1: quiet",
        "Subtype 2: loud",
        "Age per 10 years",
        "Stage",
        *(f"   {stage}" for stage in ("I", "II", "III", "IV")),
        *("Smoker", "   0", "   1"),
    ]
    events = y.event[stages == "II"]
    assert rows["   II"] == [str(len(events)), str(events.sum()), "1 (reference)"]

    terms = pd.get_dummies(clinical, dtype=float).drop(columns="stage_II").assign(age=y.age / 10)
    frame = terms.assign(subtype=checked.held_out.subtype).join(y[["time", "event"]])
    fit = CoxPHFitter().fit(frame, "time", "event").summary.filter(like="exp(coef)")
    for label, term in {"Age per 10 years": "age", "   IV": "stage_IV", "   1": "smoker"}.items():
        printed = rows[label][2].replace(" to ", " ").replace("(", "").strip(")").split()
        assert list(map(float, printed)) == pytest.approx(list(fit.loc[term]), abs=0.006, rel=0.01)
