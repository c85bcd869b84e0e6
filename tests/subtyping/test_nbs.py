import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations


@pytest.fixture(scope="module")
def fitted(small):
    return st.NBS(small.network, 3, 20, random_state=0).fit(small.mutations)


def test_planted_subtypes_are_found_and_predicted(small, fitted):
    assert adjusted_rand_score(small.reference, fitted.labels_) > 0.8
    assert adjusted_rand_score(fitted.predict(small.mutations), fitted.labels_) > 0.95


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_one_seed_gives_one_result(small, fitted, n_jobs):
    X = small.mutations.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    again = clone(fitted).set_params(n_jobs=n_jobs).fit(X)
    assert pd.Series(again.labels_, X.index)[small.mutations.index].tolist() == fitted.labels_.tolist()
    pd.testing.assert_frame_equal(again.consensus_, fitted.consensus_, check_exact=True)


def test_a_patient_with_no_network_gene_is_not_placed(small, fitted):
    X = small.mutations.assign(ELSEWHERE=1)
    X.iloc[4, :-1] = 0
    model = clone(fitted).fit(X)
    assert np.flatnonzero(model.labels_ < 0).tolist() == [4]
    assert model.assigner_.assign(X).iloc[4].flag == "no mutated gene in the network"


def test_patients_who_were_never_drawn_still_get_a_subtype(small):
    labels = st.NBS(small.network, 3, 1, random_state=0).fit_predict(small.mutations)
    assert set(labels) == {0, 1, 2}


def test_a_subtype_does_not_depend_on_the_other_patients(small, fitted):
    together = fitted.assigner_.assign(small.mutations)
    for patient, row in small.mutations[:15].iterrows():
        alone = fitted.assigner_.assign(row[row > 0].to_frame().T)
        assert alone.loc[patient].tolist() == together.loc[patient].tolist()


def test_confidence_is_lower_for_new_patients_who_are_put_in_the_wrong_subtype():
    cohort = simulate_mutations(n_patients=600, n_genes=300, drivers=2)
    model = st.NBS(cohort.network, 3, 15, random_state=0).fit(cohort.mutations[:200])
    new, truth = model.assigner_.assign(cohort.mutations[200:]), cohort.reference[200:]
    right = truth == truth.groupby(new.subtype).transform(lambda own: own.mode()[0])
    assert new.confidence[right].mean() > new.confidence[~right].mean() + 0.05


def test_another_assay_is_refused_and_one_outlier_is_flagged(small, fitted):
    panel = small.mutations.iloc[:, :15]
    with pytest.raises(st.InputError, match=r"median of [01] mutated genes, against \d+.*genes that both"):
        fitted.predict(panel)
    X = small.mutations.copy()
    X.iloc[0, :150] = 1
    assert "more mutated genes" in fitted.assigner_.assign(X).flag.iloc[0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda X: X[:12], {}, "too few to fill 3 subtypes"),
        (lambda X: X.rename(columns=str.lower), {}, "name genes alike"),
        (lambda X: X * 2, {}, "0 or 1"),
        (lambda X: X.where(X == 1), {}, "0 or 1"),
        (lambda X: pd.concat([X, X[:1]]), {}, "'P0000' is repeated"),
        (lambda X: X.to_numpy(), {}, "DataFrame"),
        (lambda X: X, {"alpha": 1}, "alpha"),
        (lambda X: X, {"n_clusters": 1}, "n_clusters"),
        (lambda X: pd.DataFrame(np.ones((50_001, 1))), {}, "the limit is 50,000"),
    ],
)
def test_bad_input_is_refused(small, fitted, change, options, message):
    with pytest.raises(st.InputError, match=message):
        clone(fitted).set_params(**options).fit(change(small.mutations))


@pytest.mark.parametrize(("name", "rounds", "least"), [("ovarian", 100, 0.8), ("uterine", 150, 0.7)])
def test_published_subtypes_are_reproduced(named_cohort, name, rounds, least):
    """One seed and fewer rounds than the default, as a guard. The benchmark has the figures that count."""
    cohort = named_cohort(name)
    labels = pd.Series(
        st.NBS(cohort.network, 4, rounds, random_state=0).fit_predict(cohort.mutations),
        cohort.mutations.index,
    )
    assert adjusted_rand_score(cohort.reference, labels[cohort.reference.index]) >= least
    assert labels[labels >= 0].value_counts().min() >= 5


def test_a_large_cohort_is_clustered_on_a_sample_and_the_rest_assigned(catalysis):
    cohort = simulate_mutations(n_patients=300, n_genes=200, drivers=4)
    model = catalysis(cohort, n_jobs=1).set_params(clusterer__max_patients=100)
    nbs = model.fit(cohort.mutations, cohort.survival).clusterer_
    rest = ~cohort.mutations.index.isin(nbs.consensus_.index)
    assert rest.sum() == 200 and "a random 100 patients" in model.describe()
    for own in (model, nbs):
        assert (own.labels_ == own.predict(cohort.mutations))[rest].all()
        assert st.evaluation.agreement(own.subtypes_, cohort.reference) > 0.8
    backwards = clone(model).set_params(n_jobs=2).fit(cohort.mutations[::-1], cohort.survival)
    assert backwards.subtypes_[::-1].equals(model.subtypes_)
    checked = st.validate(model, cohort.mutations, cohort.survival, 3, 0)
    assert checked.reproducibility > 0.8 and (checked.labelings["NBS"] >= 0).all()
    assert "catalysis a random 100" in st.evaluation.subtyping_verdict(checked)


def test_rounds_stop_early_only_where_they_agree(small):
    noise = small.mutations.apply(np.random.default_rng(0).permutation)
    model = st.NBS(small.network, 3, 120, early_stop=True, random_state=0)
    assert [model.fit(X).rounds_.shape[1] for X in (noise, small.mutations)] == [120, 50]
    every_round = clone(model).set_params(early_stop=False).fit(small.mutations)
    assert st.evaluation.agreement(model.subtypes_, every_round.subtypes_) > 0.95
