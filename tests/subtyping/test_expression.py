"""Subtypes from expression, through the same estimators, validation and model as mutations."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from scipy import stats
from sklearn.cluster import KMeans

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_subtypes
from stratalyst.evaluation.expression import mostly_batches
from stratalyst.workflow.cli import main

BRIEF = {"n_folds": 3, "n_permutations": 19}


@pytest.fixture(scope="module")
def study():
    cohort = simulate_subtypes(n_samples=300)
    X, survival = cohort.expression, cohort.survival
    model = st.GuidedClustering(n_clusters=3, random_state=0).fit(X[:200], survival)
    return (
        cohort,
        X,
        survival,
        st.deliver(model, st.validate(model, X[:200], survival, **BRIEF), X[:200], survival),
    )


def test_planted_subtypes_are_found_named_and_marked(study):
    cohort, X, _, delivered = study
    checked = delivered.validation
    assert st.evaluation.agreement(checked.held_out.subtype, cohort.known_classes) > 0.85
    assert checked.rival == "k-means" and delivered.evidence == "subtypes differ in held-out survival"
    markers = st.evaluation.expression_markers(delivered.subtypes_, X, n_markers=3)
    assert markers.gene.isin(cohort.planted).all() and not {"p_value", "q_value"} & set(markers)
    best = markers.iloc[0]
    own, rest = (X[:200].loc[(delivered.subtypes_ == 1) == side, best.gene] for side in (True, False))
    assert best.effect_size == pytest.approx(
        stats.ttest_ind(own, rest).statistic * np.sqrt(1 / len(own) + 1 / len(rest))
    )
    assert delivered.summary.name[1].startswith(best.gene)
    higher = markers.query("subtype == 2 and direction == 'higher'").gene
    sets = {"own": [*higher, *cohort.planted[:2]], "other": X.columns.difference(cohort.planted)[:30]}
    assert (
        st.evaluation.expression_pathways(delivered.subtypes_, X, sets).query("subtype == 2").pathway.iloc[0]
        == "own"
    )


def test_a_fold_is_fitted_without_its_held_out_samples(study):
    _, X, survival, delivered = study
    held_out = delivered.validation.held_out
    test = held_out.index[held_out.fold == 0]
    blind = st.GuidedClustering(n_clusters=3, random_state=0).fit(X[:200].drop(test), survival.drop(test))
    np.testing.assert_allclose(held_out.risk_score[test], blind.risk(X.loc[test]), atol=1e-9)
    assert st.evaluation.agreement(held_out.subtype[test], pd.Series(blind.predict(X.loc[test]), test)) == 1


def test_the_order_of_samples_and_genes_is_irrelevant(study):
    _, X, survival, delivered = study
    turned = st.GuidedClustering(n_clusters=3, random_state=0).fit(X[:200].iloc[::-1, ::-1], survival)
    pd.testing.assert_series_equal(turned.subtypes_[::-1], delivered.subtypes_)


def test_a_saved_model_assigns_each_sample_alone_and_another_platform_once_recentred(study, tmp_path):
    _, X, _, delivered = study
    st.save_model(delivered, tmp_path / "model")

    def assigned(table, *words):
        table.to_csv(tmp_path / "new.csv")
        done = CliRunner().invoke(
            main, ["assign", str(tmp_path / "model"), str(tmp_path / "new.csv"), *words]
        )
        assert done.exit_code == 0, done.output
        return pd.read_csv(io.StringIO(done.stdout), index_col=0)

    together = assigned(X[200:])
    assert list(together.subtype) == list(delivered.assigner_.predict(X[200:]))
    pd.testing.assert_frame_equal(assigned(X[200:201]), together[:1])
    assert (assigned(X[200:].iloc[:, :700]).subtype == together.subtype).mean() > 0.9
    far = assigned(X[200:] + 5)
    assert (far.subtype == -1).all() and far.risk.isna().all() and far.flag.str.contains("recentre").all()
    assert (assigned(X[200:] + 5, "--recentre").subtype == together.subtype).mean() > 0.9
    assert "SIM-" not in (tmp_path / "model/model.json").read_text()


def test_a_second_study_is_recentred_and_loses_training_samples(study):
    _, X, survival, delivered = study
    tested = st.evaluation.check_independent(delivered, X[190:] * 1.2 + 4, survival, X[:200], survival)
    assert "10 patients are also in the training cohort" in tested.verdict and "own mean" in tested.verdict
    expected = concordance_index(survival.time[200:], -tested.assigned.risk, survival.event[200:])
    assert tested.concordance.concordance[1] == pytest.approx(expected) and expected > 0.6


def test_a_batch_forms_no_subtype_and_earns_no_p_value():
    cohort, rng = simulate_subtypes(hazard_ratio=1), np.random.default_rng(0)
    batches = pd.DataFrame({"batch": rng.integers(2, size=150)}, cohort.labels.index)
    X = cohort.expression + batches.to_numpy() * rng.normal(0, 0.7, 1000)
    survival = cohort.survival.assign(time=lambda table: table.time / (1 + 5 * batches.batch))
    blind = st.GuidedClustering(n_clusters=3, random_state=0)
    aware = st.GuidedClustering(n_clusters=3, batches=batches, random_state=0).fit(X, survival)
    assert st.evaluation.agreement(aware.subtypes_, cohort.known_classes) > 0.6
    assert (
        st.validate(blind, X, survival, **BRIEF).p_value
        == 0.05
        < st.validate(aware, X, survival, **BRIEF).p_value
    )
    assert (st.evaluation.prognostic_genes(X, survival).q_value <= 0.05).sum() > 100
    assert (st.evaluation.prognostic_genes(X, survival, batches).q_value > 0.05).all()


def test_a_subtype_that_is_only_a_batch_is_called_so():
    """This plate's two halves are shifted in opposite ways, which no centring removes."""
    cohort, rng = simulate_subtypes(), np.random.default_rng(0)
    batches = pd.DataFrame({"plate": np.arange(150) < 40}, cohort.labels.index)
    X = cohort.expression + np.outer(np.resize([-5, 5], 150) * batches.plate, rng.normal(0, 0.3, 1000))
    model = st.GuidedClustering(n_clusters=3, batches=batches, random_state=0).fit(X, cohort.survival)
    delivered = st.deliver(model, None, X, cohort.survival)
    own = delivered.subtypes_.iloc[0]
    assert f"Subtype {own} is mostly a batch: `plate`" in delivered.verdict
    assert delivered.summary.name[own].startswith("mostly a batch")


def test_replicates_share_a_fold(study):
    _, X, survival, _ = study
    twins = X[:60] + np.random.default_rng(0).normal(0, 0.1, (60, 1000))
    both, outcomes = (
        pd.concat([a[:60], b[:60].add_suffix("b", axis=0)]) for a, b in [(X, twins), (survival, survival)]
    )
    checked = st.validate(st.GuidedClustering(n_clusters=2), both, outcomes, n_permutations=0)
    assert checked.n_copies == 60 and (checked.held_out.fold.to_numpy().reshape(60, 2).std(axis=1) == 0).all()


def test_prognostic_genes_agree_with_lifelines(study):
    _, X, survival, _ = study
    survival = survival.assign(time=survival.time + np.arange(300) / 1000)  # No ties.
    age = (survival.age - 3 * X[X.columns[0]]).to_frame("age")
    table = st.evaluation.prognostic_genes(X, survival, age).set_index("gene")
    known = survival[["time", "event"]].join(age)
    residuals = CoxPHFitter().fit(known, "time", "event").compute_residuals(known, "martingale").martingale
    for gene in table.index[[0, 30, 500]]:
        scores = stats.zscore(stats.norm.ppf(X[gene].rank() / 301))
        left = [
            own - np.polyval(np.polyfit(age.age, own, 1), age.age) for own in (residuals[X.index], scores)
        ]
        r = stats.pearsonr(*left).statistic
        assert table.t[gene] == pytest.approx(r * np.sqrt(297 / (1 - r**2)), rel=1e-3)
        ratio = CoxPHFitter().fit(known.assign(gene=scores), "time", "event").hazard_ratios_.gene
        assert table.q_value[gene] > 0.05 or table.hazard_ratio[gene] == pytest.approx(ratio, rel=1e-3)
    assert table.hazard_ratio.count() > 10


@pytest.mark.parametrize("kind", ["mostly off", "many sites"])
def test_the_prognostic_list_of_a_null_cohort_is_empty(kind):
    rng, survival, n_listed = np.random.default_rng(0), simulate_subtypes(n_samples=120).survival, 0
    for _ in range(200):
        X = pd.DataFrame(rng.normal(size=(120, 400)), survival.index)
        X = X.clip(lower=rng.uniform(0, 2.5, 400), axis=1) if kind == "mostly off" else X
        sites = pd.DataFrame({"site": rng.integers(40 if kind == "many sites" else 1, size=120)}, X.index)
        n_listed += (st.evaluation.prognostic_genes(X, survival, sites).q_value <= 0.05).any()
    assert n_listed <= 20


def test_an_overwhelming_batch_hides_neither_subtypes_nor_replicates():
    cohort, rng = simulate_subtypes(n_samples=240), np.random.default_rng(0)
    X, batches = cohort.expression, pd.DataFrame({"batch": np.arange(240) % 2}, cohort.labels.index)
    X.iloc[1:20:2] = X.iloc[:20:2].to_numpy() + rng.normal(0, 0.1, (10, 1000))
    X += batches.to_numpy() * rng.normal(0, 3, 1000)
    model = st.GuidedClustering(n_clusters=3, batches=batches, random_state=0).fit(X[:160])
    assert st.evaluation.agreement(pd.Series(model.predict(X[160:]), X.index[160:]), cohort.labels) > 0.8
    assert st.evaluation.find_copies(X, cohort.survival, batches).duplicated().sum() == 10


def test_subtypes_that_share_one_batch_are_each_called_so():
    subtypes, batches = pd.Series(np.arange(120) % 6 + 1), pd.DataFrame({"lab": np.arange(120) % 2})
    assert list(mostly_batches(subtypes, batches)) == ["lab"] * 6
    assert mostly_batches(pd.Series(np.arange(120) % 5 + 1), batches).empty


def test_a_second_studys_batches_earn_no_finding(study):
    _, X, _, delivered = study
    rng, ids = np.random.default_rng(0), [f"new {i}" for i in range(150)]
    batches = pd.DataFrame({"batch": np.arange(150) % 2}, ids)
    means = X[:200].groupby(delivered.subtypes_).mean().loc[1 + 2 * batches.batch].set_axis(ids)
    other = means + rng.normal(0, 0.6, means.shape)
    survival = pd.DataFrame({"time": rng.exponential(1000 / (1 + 3 * batches.batch)), "event": True}, ids)
    blind, aware = (
        st.evaluation.check_independent(delivered, other, survival, X, study[2], batches=b)
        for b in (None, batches)
    )
    assert "subtypes differ" in blind.verdict and "no evidence" in aware.verdict


def test_mutations_are_not_taken_for_measurements(small):
    with pytest.raises(st.InputError, match="need a `network`"):
        st.GuidedClustering().fit(small.mutations)
    stray = small.mutations.copy()
    stray.iloc[0, 0] = 2
    with pytest.raises(st.InputError, match="must be 0 or 1"):
        st.WGAN(n_steps=1).fit(stray)


def test_the_wgan_learns_three_clouds_and_serves_any_table_and_metric():
    rng, centres = np.random.default_rng(0), np.array([[0, 0], [5, 0], [0, 500]])
    kinds = np.arange(300) % 3
    points = centres[kinds] + rng.normal(0, [0.5, 50], (300, 2))
    drawn = st.WGAN(random_state=0).fit(points).sample(600).to_numpy()
    near = np.linalg.norm((drawn[:, None] - centres) / [1, 100], axis=2) < 1.5
    assert near.mean(axis=0).min() > 0.2 and near.any(axis=1).mean() > 0.75  # A Gaussian has under 0.45.
    model = st.CatalysisClustering(
        KMeans(3),
        st.WGAN(n_steps=20),
        lambda labels, y: np.std(np.bincount(labels)),
        n_candidates=20,
        random_state=0,
    )
    assert len(model.fit(points, kinds).labels_) == 300


def test_the_papers_method_runs_on_expression_with_its_fidelity(study):
    _, X, survival, _ = study
    generator = st.WGAN(n_steps=50, random_state=0)
    samples = {"WGAN": generator.fit(X).sample(300), "independent": st.IndependentGenes(0).fit(X).sample(300)}
    summary = st.evaluation.compare_samples(X, samples).summary
    assert summary.spread_r.min() > 0.95 and summary.share_copied.max() == 0
    assert summary.component_ks["WGAN"] < summary.component_ks["independent"] / 1.5
    paper = st.CatalysisClustering(st.ComponentKMeans(3), generator, n_candidates=50, random_state=0).fit(
        X, survival
    )
    assert st.evaluation.agreement(paper.subtypes_, paper.without_outcomes_.subtypes_) > 0.9
    assert "k-means, with k = 3" in paper.describe()
