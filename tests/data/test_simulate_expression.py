import pandas as pd
import pytest
from scipy import stats

from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.errors import InputError


@pytest.mark.parametrize("n_classes", [2, 4])
def test_only_planted_genes_differ(n_classes):
    cohort = simulate_expression(n_samples=800, n_genes=300, n_classes=n_classes)
    p_values = stats.f_oneway(*(rows for _, rows in cohort.expression.groupby(cohort.labels))).pvalue
    assert list(cohort.expression.columns[p_values < 1e-5]) == cohort.planted
    assert cohort.labels.value_counts().tolist() == [800 // n_classes] * n_classes


def test_the_seed_decides_the_cohort():
    first, again, other = (simulate_expression(random_state=seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first.expression, again.expression)
    assert first.planted == again.planted != other.planted


def test_impossible_sizes_are_refused():
    with pytest.raises(InputError, match="planted genes"):
        simulate_expression(n_genes=5, n_planted=6)
