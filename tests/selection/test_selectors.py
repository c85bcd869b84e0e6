"""What every selector promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from stratalyst import SVMRFE, EnsembleRFE, InputError, StableSelector
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.selection.filters import TTestFilter

SELECTORS = [
    SVMRFE(),
    EnsembleRFE(n_bootstraps=10),
    EnsembleRFE(n_bootstraps=10, aggregation="cwa"),
    StableSelector(),
]
each_selector = pytest.mark.parametrize("selector", [*SELECTORS, TTestFilter()], ids=repr)


@parametrize_with_checks(SELECTORS)
def test_scikit_learn_contract(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check is skipped.
    check(estimator)


@each_selector
@pytest.mark.parametrize("n_classes", [2, 4])
def test_planted_genes_are_found_in_a_pipeline(selector, n_classes):
    cohort = simulate_expression(n_samples=100, n_genes=200, n_planted=8, n_classes=n_classes, effect=2.5)
    steps = [RobustScaler(), clone(selector).set_params(n_features_to_select=8)]
    pipeline = make_pipeline(*(steps[::-1] if selector.takes_unscaled else steps), SVC())
    assert cross_val_score(pipeline, cohort.expression, cohort.labels, cv=3).mean() > 0.8
    chosen = pipeline.fit(cohort.expression, cohort.labels)[:-1].get_feature_names_out()
    assert len(set(chosen) & set(cohort.planted)) >= 6


@each_selector
def test_the_order_of_samples_and_of_labels_is_irrelevant(selector, X, y):
    X.iloc[:, :20] = 0  # The first genes do not settle the order.
    expected = clone(selector).fit(X, y).ranking_
    assert sorted(expected) == list(range(1, 201))
    shuffled = X.sample(frac=1, random_state=1), y.sample(frac=1, random_state=2)
    np.testing.assert_array_equal(clone(selector).fit(*shuffled).ranking_, expected)


@each_selector
def test_constant_genes_and_missing_values_are_handled_and_counted(selector, X, y):
    X.iloc[:, 0], X.iloc[:, 1], X.iloc[:3, 2] = 0.1, np.nan, np.nan
    given = X.copy()
    fitted = clone(selector).fit(X, y)
    assert (fitted.n_constant_, fitted.n_missing_) == (2, 43)
    assert set(fitted.ranking_[:2]) == {199, 200}
    pd.testing.assert_frame_equal(X, given)
    filled = X.fillna(X.iloc[:, 2:].median()).fillna(0)
    np.testing.assert_array_equal(fitted.ranking_, clone(selector).fit(filled, y).ranking_)


def with_cell(X, value):
    X = X.astype(object)
    X.iloc[4, 6] = value
    return X


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X, ["a"] * 40), r"only one class \(a\)"),
        (lambda X, y: (X, ["rare", *y[1:]]), "Class rare has only one sample"),
        (lambda X, y: (with_cell(X, "high"), y), "text among the numbers: 'high'.*SIM-0005.*GENE00007"),
        (lambda X, y: (with_cell(X, -np.inf), y), "GENE00007 has an infinite value"),
        (lambda X, y: (X, y.reset_index(drop=True)), "labels match no sample"),
        (lambda X, y: (X, y[2:]), "2 sample.* no label.*SIM-0001"),
        (lambda X, y: (X, pd.concat([y, y[:1]])), "SIM-0001 has two labels"),
        (lambda X, y: (X, y.to_numpy()[1:]), "There are 40 samples"),
        (lambda X, y: (X, y.replace("class 1", 1)), "mix text and numbers"),
    ],
)
def test_bad_data_is_refused_by_cause(X, y, spoil, message):
    with pytest.raises(InputError, match=message):
        SVMRFE().fit(*spoil(X, y))


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (SVMRFE(201), "signature of 201"),
        (SVMRFE(0), "signature of 0"),
        (SVMRFE(C=0), "C must be"),
        (SVMRFE(drop_fraction=20), "drop_fraction"),
        (EnsembleRFE(aggregation="mean"), "'cla' or 'cwa'"),
        (EnsembleRFE(n_bootstraps=0), "n_bootstraps"),
        (EnsembleRFE(ranker=SVMRFE), "must be an estimator"),
        (EnsembleRFE(ranker=SVC()), "SVC has no ranking_"),
        (StableSelector(shrinkage=10), "no longer has a `shrinkage`. Remove it"),
    ],
)
def test_bad_settings_are_refused_by_name(X, y, selector, message):
    with pytest.raises(InputError, match=message):
        selector.fit(X, y)
