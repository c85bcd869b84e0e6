import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from scipy import stats

from stratalyst import Signature
from stratalyst.selection.moderated import controlled_list

# The p-values of genes 0, 1, 2, 50 and 299 of `experiment` in limma 3.54.1: topTable(eBayes(lmFit(x, design))).
LIMMA = {
    "two": [0.28260563, 0.470099024, 0.00348495577, 0.0732377507, 0.379684739],
    "two + batch + age": [0.0609285486, 0.795311636, 0.00618699584, 0.172037614, 0.721635697],
    "three": [0.438762909, 6.01523045e-08, 0.914519348, 0.634020982, 0.573249302],
    "three + batch": [0.600951614, 7.81103949e-08, 0.938634689, 0.670934669, 0.415535938],
    "two + patient": [0.188430476, 0.51745312, 0.00265965618, 0.093406387, 0.289480015],
}


def experiment():
    rng = np.random.default_rng(0)
    facts = pd.DataFrame(
        {
            "two": np.arange(18) % 2,
            "three": np.arange(18) % 3,
            "batch": rng.integers(3, size=18),
            "age": rng.normal(60, 10, 18),
            "patient": np.arange(18) // 2,
        }
    )
    X = rng.normal(size=(18, 300)) * rng.lognormal(-1, 0.5, 300)
    X[:, :2] += facts[["two", "three"]].to_numpy()
    return X, facts


@pytest.mark.parametrize("design", LIMMA)
def test_p_values_are_limmas(design):
    (X, facts), (label, *others) = experiment(), design.split(" + ")
    options = {"groups": facts.patient} if others == ["patient"] else {"covariates": facts[others]}
    table = Signature(n_genes=5).fit(X, facts[label], **options).table_.sort_values("gene")
    np.testing.assert_allclose(table.p_value.iloc[[0, 1, 2, 50, 299]], LIMMA[design], rtol=1e-6)
    np.testing.assert_allclose(table.q_value, stats.false_discovery_control(table.p_value))


@given(some.integers(0, 2**32 - 1), some.integers(1, 60))
def test_a_list_is_the_longest_and_earliest_that_holds_its_own_rate(seed, most):
    rng = np.random.default_rng(seed)
    p_values, order = rng.random(50) ** rng.choice([1, 8], 50), rng.permutation(50)
    passing = {k: [gene for gene in order if p_values[gene] <= 0.05 * k / 50] for k in range(most + 1)}
    size = max(k for k, genes in passing.items() if len(genes) >= k)
    chosen = controlled_list(order, p_values, most, 0.05)
    assert list(chosen) == passing[size][:size]
    assert (stats.false_discovery_control(p_values)[chosen] <= 0.05).all()
