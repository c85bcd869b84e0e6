import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression


@pytest.fixture(scope="module")
def studies():
    """A signature, its training samples, and others on a platform with its own level and scale for each gene."""
    cohort = simulate_expression(n_samples=160, n_genes=200, n_planted=20, effect=1.2)
    X, y, rng = cohort.expression, cohort.labels, np.random.default_rng(0)
    other = X[80:] * rng.uniform(0.5, 1.5, 200) + rng.normal(0, 3, 200)
    return st.Signature(n_genes=8).fit(X[:80], y[:80]), X, other, y


def test_the_auc_and_signs_on_another_platform(studies):
    signature, X, other, y = studies
    other = other.drop(columns=signature.genes_[-1])
    other[signature.genes_[-2]] *= -1
    tested = st.evaluation.check_signature(signature, other, y.str.upper(), X[:80])
    assert tested.auc.value == pytest.approx(roc_auc_score(y[80:], tested.assigned["probability of class 2"]))
    assert list(tested.genes.same_sign) == [True] * 6 + [False]
    assert "carries over" in tested.verdict and "7 of the signature's 8 genes" in tested.verdict
    shuffled = np.random.default_rng(0).permutation(y[80:])
    assert (
        "not shown to carry over" in st.evaluation.check_signature(signature, other, shuffled, X[:80]).verdict
    )


def test_training_samples_under_other_ids_are_left_out(studies):
    signature, X, _, y = studies
    mixed, labels = (part[70:].reset_index(drop=True) for part in (X + 1, y))
    tested = st.evaluation.check_signature(signature, mixed, labels, X[:80])
    assert "10 samples are also in the training study" in tested.verdict and len(tested.assigned) == 80
    noise = np.random.default_rng(0).normal(size=(80, 200)) * X.std().to_numpy()
    for again in (X[:80], 2 * X[:80] - 8, X[:80] + noise):
        same = st.evaluation.check_signature(signature, again, y, X[:80])
        assert same.auc is None and "None remains" in same.verdict


def test_what_cannot_be_tested_says_why(studies):
    signature, X, other, y = studies
    check = st.evaluation.check_signature
    assert (
        "Only 1 of the signature's 8"
        in check(signature, other.drop(columns=signature.genes_[:-1]), y, X[:80]).verdict
    )
    assert "coincide with site" in check(signature, other, y, X[:80], covariates=y.rename("site")).verdict
    with pytest.raises(st.InputError, match="classes are group 1, group 2, and the signature's are class 1"):
        check(signature, other, y.str.replace("class", "group"), X[:80])


def test_probes_are_matched_by_symbol_and_averaged(studies):
    _, X, _, y = studies
    training = st.load_cohort(expression=X[:80], labels=y, gene_aliases=False)
    probes = pd.concat([X[80:] + 1, X[80:] - 1], axis=1).set_axis([f"{i}_at" for i in range(400)], axis=1)
    annotation = pd.DataFrame({"probe": probes.columns, "symbol": [*X.columns.str.lower()] * 2})
    second = st.load_cohort(expression=probes, labels=y, annotation=annotation, gene_aliases=False)
    matched = st.match_expression(second, training).expression
    assert list(matched) == list(X) and np.allclose(matched, X[80:])
