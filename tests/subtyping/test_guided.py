import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.subtyping.k_means import local_optima


@pytest.fixture(scope="module")
def fitted(small):
    return st.GuidedClustering(small.network, 3, random_state=0).fit(small.mutations, small.survival[20:])


@pytest.fixture(scope="module")
def glioma(named_cohort):
    cohort = named_cohort("glioma")
    return cohort, st.GuidedClustering(cohort.network, 3, random_state=0).fit(
        cohort.mutations, cohort.survival
    )


@given(some.integers(0, 10_000), some.integers(2, 4))
def test_k_means_ends_where_scikit_learns_does(seed, k):
    points = np.random.default_rng(seed).normal(size=(80, 3))
    expected = KMeans(k, init=points[:k], tol=0).fit_predict(points)
    filled = [expected.tolist()] * int(np.bincount(expected).min() >= 5)
    assert [
        labels.tolist() for labels in local_optima(points, [points[:k], points[:k][::-1]], len(points))
    ] == filled


def test_the_demos_planted_subtypes_are_found_about_as_well_as_by_nbs():
    demo = simulate_mutations()
    models = (
        st.GuidedClustering(demo.network, 3, random_state=0),
        st.NBS(demo.network, 3, 100, random_state=0),
    )
    ours, nbs = (model.fit(demo.mutations, demo.survival).subtypes_ for model in models)
    assert (
        st.evaluation.agreement(ours, demo.reference) >= st.evaluation.agreement(nbs, demo.reference) - 0.05
    )


def test_subtypes_count_up_with_risk(small, fitted):
    assert small.reference.groupby(fitted.subtypes_).median().tolist() == [1, 2, 3]
    assert fitted.predict(small.mutations).tolist() == fitted.labels_.tolist()
    assert fitted.risk(small.mutations).groupby(small.reference).mean().is_monotonic_increasing


def test_order_and_other_patients_change_nothing(small, fitted):
    X = small.mutations.sample(frac=1, random_state=1).iloc[:, ::-1].assign(NEVER=0)
    again = clone(fitted).fit(X, small.survival[20:][::-1])
    pd.testing.assert_series_equal(again.subtypes_.sort_index(), fitted.subtypes_)
    together = fitted.assigner_.assign(small.mutations)
    pd.testing.assert_frame_equal(
        pd.concat(again.assigner_.assign(X[i : i + 1]) for i in range(9)), together.loc[X.index[:9]]
    )


def test_the_form_without_outcomes_is_the_fit_without_them(small, fitted):
    plain = clone(fitted).fit(small.mutations)
    assert st.evaluation.agreement(plain.subtypes_, fitted.without_outcomes_.subtypes_) == 1
    assert (fitted.without_outcomes_.subtypes_ == fitted.subtypes_).mean() > 0.9
    assert plain.subtypes_.value_counts().sort_index().is_monotonic_decreasing
    with pytest.raises(st.InputError, match="no risk score"):
        plain.risk(small.mutations)


def test_the_risk_score_finds_weak_structure_and_shrinks_on_noise():
    spreads = {}
    for ratio in (1, 5):
        cohort = simulate_mutations(n_patients=600, n_genes=300, hazard_ratio=1, hidden_hazard_ratio=ratio)
        X, new = cohort.mutations[:300], cohort.mutations[300:]
        risk = st.GuidedClustering(cohort.network, 3, random_state=0).fit(X, cohort.survival).risk(new)
        spreads[ratio] = risk.std()
    assert roc_auc_score(new[cohort.planted["hidden"]].sum(axis=1) >= 2, risk) > 0.8
    assert spreads[1] < spreads[5] / 3


def test_a_patient_is_placed_by_a_common_gene_outside_the_network_and_always_has_a_risk(small):
    X = small.mutations.assign(COMMON=np.arange(120) % 2, RARE=0)
    X.iloc[:3] = 0
    X.loc["P0001", "COMMON"] = X.loc["P0002", "RARE"] = 1
    model = st.GuidedClustering(small.network, 3, random_state=0).fit(X, small.survival)
    assert (model.subtypes_[:3] > 0).tolist() == [False, True, False] and np.isfinite(model.risk(X)).all()


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({"n_clusters": 3}, 14, "do not fill 3 subtypes"),
        ({"n_clusters": 1}, 99, "n_clusters"),
        ({"horizon": 0}, 99, "horizon"),
    ],
)
def test_bad_input_is_refused(small, options, rows, message):
    with pytest.raises(st.InputError, match=message):
        st.GuidedClustering(small.network, **options).fit(small.mutations[:rows], small.survival)


def test_glioma_subtypes_are_the_who_classes_under_any_seed(glioma):
    cohort, model = glioma
    assert st.evaluation.agreement(model.subtypes_, cohort.known_classes) >= 0.8
    other = clone(model).set_params(random_state=1).fit(cohort.mutations, cohort.survival)
    assert st.evaluation.agreement(other.subtypes_, model.subtypes_) >= 0.95


def test_glioma_subtypes_are_named_and_marked_by_their_drivers(glioma):
    cohort, model = glioma
    names = st.evaluation.subtype_names(model.subtypes_, cohort.mutations)
    assert "TP53 and ATRX mutated" in names.tolist() and names[3].startswith("IDH1 unmutated, often EGFR")
    genes = set(st.evaluation.subtype_markers(model.subtypes_, cohort.mutations).gene)
    assert {"IDH1", "CIC", "FUBP1", "TP53", "ATRX", "EGFR"} <= genes and "UBC" not in genes


def test_passengers_leave_a_textbook_oligodendroglioma_where_it_is(glioma):
    (cohort, model), rng, drivers = glioma, np.random.default_rng(0), ["IDH1", "CIC", "FUBP1"]
    X = cohort.mutations
    passengers = X.columns[X.mean() < 0.02]
    tumours = pd.DataFrame(0, range(30), X.columns, dtype="int8").assign(**dict.fromkeys(drivers, 1))
    for row, count in enumerate(np.linspace(0, X.sum(axis=1).quantile(0.99), 30).astype(int)):
        tumours.loc[row, rng.choice(passengers, count, replace=False)] = 1
    assigned = model.assigner_.assign(tumours, check_burden=False)
    assert set(assigned.reported_subtype) == {
        model.subtypes_[
            cohort.known_classes.index[cohort.known_classes == "IDHmut-codel"].intersection(X.index)
        ].mode()[0]
    }
    assert all(gene in assigned.reason[29].split(";")[0] for gene in drivers) and "TP53" in assigned.reason[0]
