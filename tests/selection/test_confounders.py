"""Batches and replicates, which fake a signature unless they are allowed for."""

import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.selection.replicates import near_identical

BRIEF = {"n_folds": 5, "n_rounds": 1}


def batched(n_planted, n_crossed=12):
    cohort = simulate_expression(n_genes=300, n_planted=n_planted, effect=2.5)
    X, y, rng = cohort.expression, cohort.labels, np.random.default_rng(0)
    batch = (y == "class 2") ^ (rng.permutation(80) < n_crossed)
    shifts = 2 * rng.normal(size=300) * (rng.random(300) < 0.2)
    return cohort, X + np.outer(batch, shifts), y, batch.astype(int).to_frame("batch")


def test_a_batch_that_follows_random_classes_gives_no_signature_and_no_auc():
    _, X, y, batch = batched(0)
    assert len(st.Signature().fit(X, y).genes_) >= 5
    fitted = st.Signature().fit(X, y, covariates=batch[::-1])
    checked = st.validate_signature(fitted, X, y, covariates=batch, **BRIEF)
    assert not len(fitted.genes_) and "adjusted for batch" in repr(checked)
    options = {"n_subsamples": 40, "fractions": [0.05]}
    plain, adjusted = (
        st.stability_study({"stable": st.StableSelector()}, X, y, covariates=known, **options).summary.iloc[0]
        for known in (None, batch)
    )
    assert (
        plain.auc > 0.7 > 0.6 > adjusted.auc
        and plain.kuncheva_disjoint > 0.5 > 0.2 > adjusted.kuncheva_disjoint
    )


def test_real_genes_are_found_under_such_a_batch():
    cohort, X, y, batch = batched(10)
    fitted = st.Signature().fit(X, y, covariates=batch)
    assert len(fitted.genes_) and fitted.genes_.isin(cohort.planted).all()
    assert st.validate_signature(fitted, X, y, covariates=batch, **BRIEF).auc.low > 0.75


@pytest.mark.parametrize("n_crossed", [0, 1])
def test_a_covariate_that_coincides_with_the_classes_stops_the_claim_by_name(n_crossed):
    _, X, y, batch = batched(10, n_crossed)
    known = batch.rename(columns={"batch": "plate"}).assign(age=np.arange(80.0))
    fitted = st.Signature().fit(X, y, covariates=known)
    verdict = repr(st.validate_signature(fitted, X, y, covariates=known, **BRIEF))
    assert not len(fitted.genes_) and fitted.table_.q_value.isna().all()
    assert "classes coincide with plate:" in verdict


def test_a_missing_covariate_costs_no_sample_and_a_wrong_table_is_refused(X, y):
    known = pd.DataFrame({"age": np.arange(40.0), "site": ["a", "b", None, "a"] * 10}, X.index)
    known.iloc[:5, 0] = np.nan
    checked = st.validate_signature(
        st.Signature().fit(X, y, covariates=known), X, y, covariates=known, **BRIEF
    )
    assert checked.held_out.probability.notna().all() and checked.auc.value > 0.9
    with pytest.raises(st.InputError, match="a row for each of 40 samples"):
        st.Signature().fit(X, y, covariates=[1, 2])


@pytest.mark.parametrize(("copies", "noise"), [(2, 0.0), (3, 0.1), (4, 0.6), (15, 0.2)])
def test_replicates_of_noise_give_no_signature(copies, noise):
    rng = np.random.default_rng(copies)
    patients = rng.permutation(16 * copies) % 16
    X, y = rng.normal(size=(16, 500))[patients] + noise * rng.normal(size=(len(patients), 500)), patients % 2
    fitted = st.Signature().fit(X, y)
    assert fitted.n_replicates_ == len(X) - 16 and not len(fitted.genes_)
    assert st.validate_signature(fitted, X, y, **BRIEF).auc.low < 0.5
    study = st.stability_study({}, X, y, n_subsamples=5, fractions=[0.1], n_halvings=0)
    assert all(not set(patients[test]) & set(patients[~test]) for test in study.held_out)


def test_tight_classes_and_chance_neighbours_are_no_replicates(named_cohort):
    rng = np.random.default_rng(0)
    classes = np.arange(40) % 8
    cases = [(5 * rng.normal(size=(8, 500))[classes] + rng.normal(size=(40, 500)), classes)]
    cases += [(rng.normal(size=(200, n_genes)), np.arange(200) % 2) for n_genes in (2, 10, 50)]
    for cohort in map(named_cohort, ["prostate", "freije"]):
        cases.append((cohort.expression.to_numpy(), pd.factorize(cohort.labels)[0]))
    for values, own in cases:
        assert list(near_identical(values, own)) == list(range(len(own)))


@pytest.mark.parametrize("column", ["donor", "Subject", "individual", "Donor ID"])
def test_a_column_of_donors_keeps_their_samples_together(X, y, column):
    table = pd.DataFrame({"group": y, column: [f"d{i // 2}" for i in range(40)]})
    assert st.load_cohort(expression=X, labels=table).groups.nunique() == 20


def test_which_columns_are_batches(X, y):
    plain = ["batch", "Sequencing Batch", "plate_id", "site", "Centre", "scan date"]
    others = ["tumor_site", "cancer_site", "site of biopsy", "platelets", "platform"]
    table = pd.DataFrame(dict.fromkeys(plain + others, np.arange(40) % 4), X.index).assign(
        label=y, lab="ours", plate_barcode=X.index + "-1", age=np.arange(40)
    )
    info = st.load_cohort(expression=X, labels=table).sample_info
    assert list(st.evaluation.select_confounders(info)) == plain
    assert list(st.evaluation.select_confounders(info, ["AGE", "batch"])) == ["AGE", *plain]
    assert st.evaluation.select_confounders(info, []).shape == (40, 0)
    with pytest.raises(st.InputError, match=r"selection\.covariates.*Did you mean 'age'"):
        st.evaluation.select_confounders(info, ["agee"])
    as_classes = st.load_cohort(expression=X, labels=table[["batch", "age"]], label_column="batch")
    assert st.evaluation.select_confounders(as_classes.sample_info).shape == (40, 0)


def test_samples_of_unknown_batch_do_not_let_the_batch_through():
    _, X, y, batch = batched(0)
    fitted = st.Signature().fit(X, y, covariates=batch.where(np.arange(80)[:, None] % 3 > 0))
    assert not len(fitted.genes_) and fitted.n_incomplete_ == 27


@pytest.mark.parametrize(("n_genes", "brightness", "missing"), [(30, 0, 0), (500, 1, 0), (500, 0, 0.4)])
def test_replicates_are_found_on_a_panel_and_despite_brightness_or_gaps(n_genes, brightness, missing):
    rng, patients = np.random.default_rng(0), np.arange(48) // 3
    X = rng.normal(size=(16, n_genes))[patients] + 0.3 * rng.normal(size=(48, n_genes))
    X = np.where(rng.random(X.shape) < missing, np.nan, X + brightness * rng.normal(size=(48, 1)))
    assert st.Signature().fit(X, patients % 2).n_patients_ == 16


def test_validation_refuses_another_design_than_the_fits():
    _, X, y, batch = batched(10)
    with pytest.raises(st.InputError, match="`covariates` that it was fitted with"):
        st.validate_signature(st.Signature().fit(X, y, covariates=batch), X, y)
