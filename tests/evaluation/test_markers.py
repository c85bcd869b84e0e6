"""What a subtype is: its markers, its name and its pathways."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.linear_model import LogisticRegression

import stratalyst as st
from stratalyst.evaluation.burden import Expectation


@pytest.fixture(scope="module")
def tumours():
    """Subtype 1 has a driver, and subtype 2 only has more passengers of every kind."""
    rng, ids = np.random.default_rng(0), [f"P{number:03}" for number in range(300)]
    subtypes = pd.Series(np.arange(300) % 3 + 1, ids)
    rates = rng.lognormal(np.where(subtypes == 2, -2, -4), 0.6)[:, None] * np.linspace(0.2, 3, 400)
    X = pd.DataFrame(rng.poisson(rates) > 0, ids, dtype="int8").add_prefix("G")
    return subtypes, X.assign(DRIVER=(rng.random(300) < np.where(subtypes == 1, 0.8, 0.03)).astype("int8"))


def test_markers_have_their_real_counts_and_say_what_burden_explains(tumours):
    subtypes, X = tumours
    markers = st.evaluation.subtype_markers(subtypes, X, n_markers=4)
    for row in markers.itertuples():
        counts = pd.crosstab(subtypes != row.subtype, X[row.gene] == 0).to_numpy()
        assert (row.mutated, row.others_mutated, row.patients) == (*counts[:, 0], 100)
        assert fisher_exact(counts).pvalue < 0.05 and (row.direction == "higher") == (
            row.mutated > row.others_mutated / 2
        )
    first = markers.iloc[0]
    assert first.gene == "DRIVER" and first.beyond_burden and first.selection_frequency == 1
    assert not markers.query("subtype == 2 and direction == 'higher'").beyond_burden.any()
    assert not [name for name in markers if name in ("p", "q", "p_value", "q_value")]


def test_random_groups_have_no_markers_and_no_name_to_speak_of(tumours):
    groups = pd.Series(np.random.default_rng(0).integers(1, 3, 300), tumours[1].index)
    assert st.evaluation.subtype_markers(groups, tumours[1]).empty
    assert st.evaluation.subtype_names(groups, tumours[1]).tolist() == [
        f"no distinctive gene ({n})" for n in (1, 2)
    ]


def test_names_come_from_drivers_and_burden_and_never_from_passengers(tumours):
    names = st.evaluation.subtype_names(*tumours)
    assert names[1].startswith("DRIVER mutated") and names[2].endswith("high mutation burden")
    assert names[3].startswith("DRIVER unmutated") and not names.str.contains(r"G\d").any()


def test_pathways_allow_for_burden(tumours):
    subtypes, X = tumours
    sets = {
        "driven": ["DRIVER", "G0", "ABSENT"],
        "long genes": list(X.columns[300:330]),
        "unseen": ["ABSENT"],
    }
    table = st.evaluation.subtype_pathways(subtypes, X, sets).set_index(["pathway", "subtype"])
    assert table.finding["driven", 1] == "higher" and table.genes["driven", 1].startswith("DRIVER")
    passengers = table.loc["long genes"]
    assert passengers.altered_in_subtype[2] > 1.3 * passengers.altered_in_others[2]
    assert set(passengers.finding) == {"as burden predicts"} and len(table) == 6
    assert st.evaluation.subtype_pathways(subtypes, X, {}).empty


def test_the_expectation_is_a_logistic_regression_on_log_burden(tumours):
    subtypes, X = tumours
    mutated, burden, own = (
        X[["G399", "DRIVER"]].to_numpy(bool),
        X.sum(axis=1).to_numpy(),
        (subtypes == 2).to_numpy(),
    )
    x = np.log1p(burden)[:, None]
    fits = [LogisticRegression(alpha=0.01, tol=1e-8).fit(x, y) for y in mutated.T]
    expected = [fit.predict_proba(x[own])[:, 1].sum() for fit in fits]
    assert Expectation(mutated, np.c_[burden, burden]).among(own)[0] == pytest.approx(expected, rel=0.01)


def test_leukaemia_lists_npm1(named_cohort, formats):
    files = formats / "maf/tcga_laml.maf.gz", formats / "maf/tcga_laml_annot.tsv"
    cohort = st.load_cohort(mutations=files[0], survival=files[1])
    model = st.GuidedClustering(cohort.network, random_state=0).fit(cohort.mutations, cohort.survival)
    markers = st.evaluation.subtype_markers(model.subtypes_, cohort.mutations)
    assert "NPM1" in set(markers.gene)
