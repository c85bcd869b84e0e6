import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stratalyst import StableSelector
from stratalyst.selection.signature import signature_table, signature_values


def test_the_table_describes_each_gene(X, y):
    X.iloc[0] = X.iloc[0].where(np.arange(200) % 2 == 0)
    frequency = pd.Series(np.linspace(0, 1, 200), X.columns)
    symbols = pd.Series(X.columns.str.lower(), X.columns)
    table = signature_table(StableSelector(5), X, y[::-1], frequency[::-1], symbols[::-1])
    assert list(table.gene) == list(X.columns[np.argsort(StableSelector().fit(X, y).ranking_)[:5]])
    for row in table.itertuples():
        second, first = (X.loc[y == name, row.gene].dropna() for name in ("class 2", "class 1"))
        test = stats.ttest_ind(second, first)
        cohens_d = test.statistic * np.sqrt(1 / len(first) + 1 / len(second))
        assert row.effect_size == pytest.approx(cohens_d * (1 - 3 / (4 * test.df - 1)))
        assert row.direction == ("higher in class 2" if cohens_d > 0 else "lower in class 2")
        assert (row.symbol, row.selection_frequency) == (row.gene.lower(), frequency[row.gene])


def test_with_more_classes_the_direction_names_the_one_that_differs():
    y = np.array(["c", "a", "b"] * 10)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["up", "down", "flat"])
    X = X.assign(up=X.up + 9 * (y == "a"), down=X.down - 9 * (y == "b"), flat=1.0)
    table = signature_table(StableSelector(3), X, y, pd.Series(1.0, X.columns))
    assert dict(zip(table.gene, table.direction, strict=True)) == {
        "up": "higher in a",
        "down": "lower in b",
        "flat": "none",
    }

    values = signature_values(table, X, y)
    up = values[values.gene == "up"]
    samples = sorted(X.index, key=lambda sample: (y[sample], str(sample)))
    assert list(up.label) == sorted(y) and list(up.position) == list(range(1, len(y) + 1))
    np.testing.assert_allclose(up.value, ((X.up - X.up.median()) / stats.iqr(X.up) * 1.35)[samples])
