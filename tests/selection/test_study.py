from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from joblib import parallel_config
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.svm import SVC

from stratalyst import SVMRFE, EnsembleRFE, InputError, StableSelector, stability_study
from stratalyst.selection.scaling import robust_scale
from stratalyst.selection.sensitivity import sensitivity
from stratalyst.selection.shuffled import shuffle_labels, shuffled_scores
from stratalyst.selection.splits import draw_splits


def small_study(methods, X, y, **options):
    return stability_study(
        methods, X, y, **{"n_subsamples": 6, "fractions": [0.05], "n_halvings": 2} | options
    )


def test_the_study_equals_a_pipeline_fitted_on_each_training_set(plain_rfe):
    """Scaling, imputing, ranking or fitting on a held-out sample would each break this."""
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(size=(60, 40)), np.arange(60) % 2
    X[rng.random(X.shape) < 0.1] = np.nan
    study = small_study({"rfe": SVMRFE()}, X, y, fractions=[0.5, 0.1])
    aucs = {4: [], 20: []}
    for test, ranking in zip(study.held_out, study.rankings["rfe"], strict=True):
        assert np.bincount(y[test]).tolist() == [3, 3]
        scaled = 1.35 * make_pipeline(RobustScaler(), SimpleImputer(strategy="median")).fit(
            X[~test]
        ).transform(X)
        np.testing.assert_array_equal(ranking, plain_rfe(scaled[~test], y[~test]))
        for size, found in aucs.items():
            kept = scaled[:, ranking <= size]
            svm = SVC(kernel="linear", tol=1e-9).fit(kept[~test], y[~test])
            found.append(roc_auc_score(y[test], svm.decision_function(kept[test])))
    for row in study.summary.query("method == 'rfe'").itertuples():
        size = row.n_genes
        signatures = [set(np.flatnonzero(ranking <= size)) for ranking in study.rankings["rfe"]]
        pairs = [(len(a & b) - size**2 / 40) / (size - size**2 / 40) for a, b in combinations(signatures, 2)]
        assert (row.auc, row.auc_sd) == pytest.approx((np.mean(aucs[size]), np.std(aucs[size], ddof=1)))
        assert row.kuncheva == pytest.approx(np.mean(pairs))
        shares = study.pairwise(row.fraction).query("method == 'rfe'")
        np.testing.assert_allclose(np.repeat(shares.kuncheva, (shares.share * 15).round()), sorted(pairs))
    assert study.n_missing == np.isnan(X).sum()


def test_shuffled_labels_score_one_half(X, y):
    aucs = shuffled_scores(EnsembleRFE(n_bootstraps=5), X, y, fraction=0.05, n_shuffles=40).auc
    assert abs(aucs.mean() - 0.5) < 3 * aucs.sem() < 0.1


def test_the_ensemble_is_more_stable_than_plain_rfe(named_cohort):
    cohort = named_cohort("colon")
    methods = {"rfe": SVMRFE(), "cla": EnsembleRFE(), "stable": StableSelector()}
    study = small_study(methods, cohort.expression, cohort.labels, fractions=[0.01], n_subsamples=20)
    kuncheva = study.summary.set_index("method").kuncheva
    assert kuncheva["stable"] > kuncheva["cla"] > kuncheva["rfe"] + 0.15


def test_controls_show_what_chance_and_shared_samples_give():
    X, y = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 2
    summary = small_study({}, X, y, n_subsamples=20, n_halvings=10).summary.set_index("method")
    assert summary.kuncheva["random"] == pytest.approx(0, abs=0.02)
    assert summary.kuncheva["t-test"] > 0.5
    assert summary.kuncheva_disjoint["t-test"] == pytest.approx(0, abs=0.05)


def test_sharing_bootstraps_changes_no_result(X, y):
    methods = {
        "small": EnsembleRFE(n_bootstraps=3),
        "cwa": EnsembleRFE(n_bootstraps=25, aggregation="cwa"),
        "cla": EnsembleRFE(n_bootstraps=25),
        "soft": EnsembleRFE(n_bootstraps=3, C=1e-3),
    }
    together = small_study(methods, X, y)
    for name, ranker in methods.items():
        np.testing.assert_array_equal(
            together.rankings[name], small_study({name: ranker}, X, y).rankings[name]
        )


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_neither_workers_nor_the_order_of_samples_matter(X, y, backend):
    methods = {"cla": EnsembleRFE(n_bootstraps=4)}
    expected = small_study(methods, X, y, n_jobs=1)
    with parallel_config(backend):
        found = small_study(methods, X[::-1], y, n_jobs=2)
    pd.testing.assert_frame_equal(found.summary, expected.summary, check_exact=True)
    np.testing.assert_array_equal(found.held_out[:, ::-1], expected.held_out)


class Undecided(BaseEstimator):
    def fit(self, X, y):
        self.scores_ = np.zeros(X.shape[1])


def test_any_ranker_is_accepted_and_ties_earn_no_stability(cohort):
    methods = {
        "scores": SelectKBest(),
        "coef": make_pipeline(StandardScaler(), LogisticRegression()),
        "importances": RandomForestClassifier(20),
        "undecided": Undecided(),
    }
    study = small_study(methods, cohort.expression, cohort.labels, n_halvings=0)
    found = study.selection_frequency(0.05).loc[cohort.planted].mean()
    assert (found[["scores", "coef", "importances"]] > 0.4).all()
    assert study.summary.set_index("method").kuncheva["undecided"] < 0.1


def test_a_patient_is_never_on_both_sides():
    """Twins with a random label each are told apart only by having seen the other twin. Values cannot show these."""
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(40), 2)
    X, y = rng.normal(size=(40, 1000))[patients] + 1.2 * rng.normal(size=(80, 1000)), patients % 2
    apart, together = (
        small_study({}, X, y, groups=groups, fractions=[0.5], n_subsamples=40) for groups in (None, patients)
    )
    np.testing.assert_array_equal(together.held_out[:, ::2], together.held_out[:, 1::2])
    assert apart.summary.auc[0] > 0.9 > 0.7 > together.summary.auc[0]


@given(some.integers(0, 2**32 - 1), some.integers(1, 4))
def test_splits_and_shuffles_respect_patients(seed, per_patient):
    rng = np.random.default_rng(seed)
    patients = np.repeat(np.arange(24), per_patient)
    classes = np.where(patients < 12, patients % 2, rng.integers(2, size=len(patients)))
    masks = draw_splits(classes, patients, 0.1, 1, 3, rng)
    assert len(masks) == 3
    for mask in masks:
        assert not set(patients[mask]) & set(patients[~mask])
        assert set(classes[mask]) == set(classes[~mask]) == {0, 1}
    before, after = (
        labels.reshape(24, -1).sum(axis=1)
        for labels in (classes, shuffle_labels(classes, patients, patients // 8, rng))
    )
    mixed = before % per_patient > 0
    assert (
        np.sort(before.reshape(3, 8)) == np.sort(after.reshape(3, 8))
    ).all()  # Each stratum keeps its labels.
    assert (before == after)[mixed].all()


def test_scaling_guards_a_zero_iqr_and_ignores_held_out_rows():
    values = np.array([[0, 0, 0, 0, 5, 10], [3, 3, 3, 3, 3, 9], [np.nan] * 5 + [1]]).T
    np.testing.assert_array_equal(
        robust_scale(values, np.arange(6) < 5).T, [[0, 0, 0, 0, 2.5, 5], [0] * 6, [0] * 6]
    )


def test_a_class_of_three_can_be_studied_but_not_halved(X):
    summary = small_study({}, X, ["rare"] * 3 + ["common"] * 37).summary
    assert summary.auc.notna().all() and summary.kuncheva_disjoint.isna().all()
    with pytest.raises(InputError, match="Class rare has samples from only 2 patient"):
        small_study({}, X, ["rare"] * 2 + ["common"] * 38)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_subsamples": 1}, "n_subsamples"),
        ({"fractions": []}, "fractions is empty"),
        ({"fractions": [20]}, "signature of 20"),
        ({"groups": pd.Series(range(40))}, "groups match no sample"),
    ],
)
def test_bad_options_are_refused(X, y, options, message):
    with pytest.raises(InputError, match=message):
        small_study({}, X, y, **options)


def test_sensitivity_rows_equal_separate_studies(X, y):
    ensemble = EnsembleRFE(0.05, n_bootstraps=4)
    table = sensitivity(ensemble, X, y, n_bootstraps=[2, 4], drop_fractions=[0.2, 1.0], n_subsamples=6)
    kuncheva = table.set_index(["setting", "value", "method"]).kuncheva
    for row, ranker in {
        ("n_bootstraps", 2, "cwa"): EnsembleRFE(n_bootstraps=2, aggregation="cwa"),
        ("drop_fraction", 1, "cla"): EnsembleRFE(n_bootstraps=4, drop_fraction=1),
        ("drop_fraction", 1, "rfe"): SVMRFE(drop_fraction=1),
    }.items():
        assert kuncheva[row] == small_study({"alone": ranker}, X, y).summary.kuncheva[0]
