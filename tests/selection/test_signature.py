import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.selection import held_out
from stratalyst.selection.auc import pooled_auc, with_interval
from stratalyst.selection.scaling import robust_scale
from stratalyst.selection.tables import signature_values


def test_the_table_describes_each_gene(X, y):
    symbols = pd.Series(X.columns.str.lower(), X.columns)
    table = st.Signature().fit(X, y[::-1], symbols=symbols[::-1]).table_
    assert list(table.gene) == list(X.columns[np.argsort(st.StableSelector().fit(X, y).ranking_)])
    for row in table.head().itertuples():
        second, first = (X.loc[y == name, row.gene] for name in ("class 2", "class 1"))
        test = stats.ttest_ind(second, first)
        cohens_d = test.statistic * np.sqrt(1 / len(first) + 1 / len(second))
        assert row.effect_size == pytest.approx(cohens_d * (1 - 3 / (4 * test.df - 1)))
        assert row.difference == pytest.approx(second.mean() - first.mean())
        assert row.direction == ("higher in class 2" if cohens_d > 0 else "lower in class 2")
        assert row.symbol == row.gene.lower()


def test_with_more_classes_the_direction_names_the_one_that_differs():
    y = np.array(["c", "a", "b"] * 10)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["up", "down", "flat"])
    X = X.assign(up=X.up + 9 * (y == "a"), down=X.down - 9 * (y == "b"), flat=1.0)
    fitted = st.Signature().fit(X, y)
    directions = dict(zip(fitted.table_.gene, fitted.table_.direction, strict=True))
    assert directions == {"up": "higher in a", "down": "lower in b", "flat": "none"}
    assert set(fitted.genes_) == {"up", "down"} and list(fitted.predict(X)) == list(y)

    values = signature_values(fitted.table_, X, y)
    up = values[values.gene == "up"]
    samples = sorted(X.index, key=lambda sample: (y[sample], str(sample)))
    assert list(up.label) == sorted(y) and list(up.position) == list(range(1, len(y) + 1))
    np.testing.assert_allclose(up.value, ((X.up - X.up.median()) / stats.iqr(X.up) * 1.35)[samples])


def test_a_size_is_an_upper_limit_on_genes_that_pass(cohort, X, y):
    passing = st.Signature().fit(X, y).table_.query("q_value <= 0.05").gene
    assert 8 <= passing.isin(cohort.planted).sum() <= len(passing) < 15
    for most, size in [(3, 3), (0.02, 4), (100, len(passing)), (10_000, len(passing))]:
        genes = st.Signature(n_genes=most).fit(X, y).genes_
        assert len(genes) == size and genes.isin(passing).all()


def test_the_default_size_grows_when_more_genes_help():
    strong = simulate_expression(n_samples=100, n_genes=300, n_planted=60, effect=2.5)
    weak = simulate_expression(n_samples=300, n_genes=300, n_planted=60, effect=0.4)
    sizes = [len(st.Signature().fit(cohort.expression, cohort.labels).genes_) for cohort in (strong, weak)]
    assert sizes[0] == 5 and sizes[1] >= 20


def test_the_papers_selectors_rank_scaled_genes(X, y):
    expected = X.columns[np.argsort(st.SVMRFE().fit(robust_scale(X.to_numpy()), y).ranking_)]
    assert list(st.Signature(st.SVMRFE(), n_genes=5).fit(X, y).table_.gene) == list(expected)


def test_shuffled_labels_give_no_signature(X, y):
    rng = np.random.default_rng(0)
    assert sum(len(st.Signature().fit(X, rng.permutation(y)).genes_) == 0 for _ in range(100)) >= 90


def test_a_noisy_gene_that_only_rides_on_the_others_is_in_the_table_but_not_in_a_short_list():
    rng = np.random.default_rng(0)
    y, X = np.arange(40) % 2, rng.normal(size=(40, 400)) * rng.uniform(0.1, 0.3, 400)
    X[:, 1:150] += 0.5 * np.outer(y, rng.choice([-1, 1], 149))
    X[:, 0] = 5 * (np.repeat(stats.zscore(np.arange(20)), 2) + 0.85 * y)
    table = st.Signature(n_genes=5).fit(X, y).table_.set_index("gene")
    assert table["rank"][0] <= 150 and table.q_value[0] < 0.05 and table.in_signature.sum() == 5
    assert table.p_value[table.in_signature].max() <= 0.05 * 5 / 400 < table.p_value[0]


def test_probabilities_are_calibrated_on_new_samples():
    tables = []
    for seed in range(20):
        cohort = simulate_expression(random_state=seed, n_samples=400, n_genes=300, effect=0.7)
        X, is_second = cohort.expression, cohort.labels == "class 2"
        given = st.Signature().fit(X[:100], is_second[:100]).predict_proba(X[100:])[:, 1]
        tables.append(pd.DataFrame({"given": given, "real": is_second[100:]}))
    table = pd.concat(tables, ignore_index=True)
    bins = table.groupby(pd.qcut(table.given, 5, labels=False)).mean()
    assert (bins.given - bins.real).abs().max() < 0.1 and bins.real.max() > 0.85


def test_it_serves_as_a_scikit_learn_classifier(X, y):
    assert cross_val_score(st.Signature(), X, y, cv=3, scoring="roc_auc").mean() > 0.95
    assert cross_val_score(st.Signature(), X.to_numpy(), y, cv=3).mean() > 0.85


def test_nothing_in_a_fold_is_fitted_on_its_held_out_samples(monkeypatch):
    """Each fold must equal a fit that was never given those samples: its genes, its size and its probabilities."""
    cohort = simulate_expression(n_samples=60, n_genes=200, n_planted=60, effect=0.9)
    X, y = 2**cohort.expression - 30, cohort.labels  # The pseudocount, too, is fitted.
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.02)
    X.iloc[:, :8] = np.arange(60)[:, None]  # So that the samples are in their canonical order.
    folds, draw = [], held_out.draw_folds
    monkeypatch.setattr(held_out, "draw_folds", lambda *given: folds.extend(draw(*given)) or folds)
    checked = st.validate_signature(st.Signature().fit(X, y), X, y, n_folds=6, n_rounds=1)
    aucs, chosen = [], []
    for test, size in zip(folds, checked.sizes, strict=True):
        blind = st.Signature().fit(X[~test], y[~test])
        shares = blind.predict_proba(X[test])
        own = np.where(y[test] == "class 2", shares[:, 1], shares[:, 0])
        np.testing.assert_allclose(checked.held_out.probability[test], own)
        assert size == len(blind.genes_)
        aucs.append(roc_auc_score(y[test], shares[:, 1]))
        chosen += list(blind.genes_)
    assert len(set(checked.sizes)) > 1 and checked.auc.value == pytest.approx(np.mean(aucs))
    assert list(checked.genes.selection_frequency) == [chosen.count(gene) / 6 for gene in checked.genes.gene]


def test_neither_workers_nor_the_order_of_samples_matter(X, y):
    one, other = (
        st.validate_signature(st.Signature().fit(own, y), own, y, n_folds=3, n_rounds=1, n_jobs=n_jobs)
        for own, n_jobs in [(X, 1), (X[::-1], 2)]
    )
    pd.testing.assert_frame_equal(one.genes, other.genes)
    pd.testing.assert_frame_equal(one.held_out, other.held_out[::-1])


def test_the_auc_is_scikit_learns_and_its_interval_covers():
    rng = np.random.default_rng(0)
    classes, everyone = np.arange(40) % 2, np.zeros(40, int)
    truth, covered = stats.norm.cdf(1.5 / 2**0.5), 0
    for _ in range(300):
        scores = (rng.normal(size=40) + 1.5 * classes).round(1)
        value = pooled_auc(np.column_stack([-scores, scores]), classes, everyone)
        assert value == pytest.approx(roc_auc_score(classes, scores))
        auc = with_interval(value, classes, everyone, np.arange(40))
        covered += auc.low <= truth <= auc.high
    assert 0.92 <= covered / 300 <= 0.99
    perfect, repeated = (with_interval(1, classes, everyone, np.arange(40) % n) for n in (40, 10))
    assert repeated.low < perfect.low < 0.95 and perfect.high == 1


def test_outliers_in_a_small_class_give_no_signature():
    rng, y = np.random.default_rng(0), np.arange(100) < 8
    on_or_off = (rng.normal(size=(100, 500)) + 5 * (rng.random((100, 500)) < 0.05) for _ in range(40))
    floored = (np.maximum(rng.normal(size=(100, 500)), 1.5) for _ in range(40))
    for cohorts in (on_or_off, floored):
        assert sum(len(st.Signature().fit(X, y).genes_) > 0 for X in cohorts) <= 4


def test_the_verdict_names_a_pair_of_classes_that_it_cannot_tell_apart():
    y = np.array(["a", "b", "c"] * 20)
    X = np.random.default_rng(0).normal(size=(60, 100)) + 2 * np.outer(y == "b", np.arange(100) < 10)
    checked = st.validate_signature(st.Signature().fit(X, y), X, y, n_rounds=2)
    assert (
        "the hardest, a and c, have" in repr(checked) and checked.pairs["a and c"] < 0.7 < checked.auc.value
    )


def test_the_smallest_classes(X):
    X, y = X[:7].copy(), ["rare"] * 3 + ["common"] * 4
    X.iloc[:3, :20] += 10
    assert st.validate_signature(st.Signature().fit(X, y), X, y, n_rounds=1).auc.value == 1
    fitted = st.Signature().fit(X[1:], y[1:])
    assert 0.5 < fitted.predict_proba(X[:1])[0, 1] < 0.99
    with pytest.raises(st.InputError, match="Class rare has samples from only 2 patient"):
        st.validate_signature(fitted, X[1:], y[1:])


def test_gene_sets_count_a_gene_once_and_follow_fishers_test(cohort, X, y):
    symbols = pd.Series(X.columns, X.columns).replace(cohort.planted[1], cohort.planted[0])
    fitted = st.Signature(n_genes=200).fit(X, y, symbols=symbols)
    others = list(X.columns.difference(fitted.genes_))
    sets = {"planted": [*cohort.planted, *others[-11:]], "others": others[:20], "absent": ["nowhere"]}
    (row,) = st.evaluation.signature_gene_sets(fitted, sets).itertuples()
    chosen, members = set(symbols[fitted.genes_]), set(sets["planted"]) & set(symbols)
    counts = [
        [len(chosen & members), len(chosen - members)],
        [len(members - chosen), 199 - len(chosen | members)],
    ]
    assert (row.gene_set, row.in_signature, row.measured) == ("planted", counts[0][0], len(members))
    assert row.q_value == pytest.approx(2 * stats.fisher_exact(counts, "greater").pvalue)
    assert st.evaluation.signature_gene_sets(fitted, {}).empty
