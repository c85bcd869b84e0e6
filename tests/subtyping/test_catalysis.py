import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.subtyping import anchored
from stratalyst.subtyping.simple_generators import Resampler


@pytest.fixture(scope="module")
def vague():
    """Overlapping subtypes, so that catalysts have boundaries to move; a hidden module drives survival."""
    return simulate_mutations(n_patients=200, n_genes=300, drivers=1.5, hazard_ratio=1, hidden_hazard_ratio=5)


@pytest.fixture(scope="module")
def cloud():
    X = np.random.default_rng(0).normal(0, [1.3, 1], (60, 2))
    return X, (X @ [1, 2] > 0).astype(int)


def average_scm(labels, cohort):
    return st.scm(pd.Series(labels, cohort.mutations.index), cohort.survival).average


def test_every_catalyst_meets_the_definition_alone(vague, catalysis):
    model = catalysis(vague, "scm").fit(vague.mutations, vague.survival)
    baseline = average_scm(model.baseline_labels_, vague)
    assert len(model.catalysts_) and average_scm(model.labels_, vague) > baseline
    for name in model.catalysts_.index[:4]:
        alone = clone(model).fit(vague.mutations, vague.survival, candidates=model.catalysts_.loc[[name]])
        assert alone.baseline_labels_.tolist() == model.baseline_labels_.tolist()
        assert average_scm(alone.labels_, vague) > baseline
    assert (np.bincount(model.labels_) >= 0.8 * np.bincount(model.baseline_labels_)).all()
    assert model.predict(vague.mutations).tolist() == model.labels_.tolist()


def test_the_refit_solves_its_stated_objective_and_the_baseline_is_at_rest(vague, catalysis):
    prepared = catalysis(vague, "scm").prepare(vague.mutations)
    refit, consensus = prepared.search.refit, prepared.clustering.clusterer.labels_
    n, member = len(consensus), np.eye(3)[consensus]
    Z, H = refit.points[: n + 10].astype(float), np.vstack([member, np.zeros((10, 3))])
    for _ in range(400):  # The same minimisation, plainly, over genes.
        W = np.linalg.solve(
            H.T @ H + refit.anchor * member.T @ member, H.T @ Z + refit.anchor * member.T @ Z[:n]
        )
        H = np.array([nnls(W.T, row)[0] for row in Z])
    np.testing.assert_allclose(refit.rule(np.arange(n, n + 10)).weights / 2, W, atol=1e-3 * W.max())
    refit.tolerance = 1e-10
    assert refit.labelings([np.arange(0)])[0].tolist() == refit.baseline.tolist()


def test_a_refit_with_no_minimum_is_given_up_early_and_changes_nothing(monkeypatch):
    """The added points lie beyond the two components' reach, where only endless loadings would fit them."""
    rng, consensus, steps = np.random.default_rng(0), np.arange(40) % 2, []
    patients = np.eye(3)[consensus] + 0.05 * rng.random((40, 3))
    refit = anchored.AnchoredRefit(np.vstack([patients, [[0, 0, 3]] * 60]).astype(np.float32), consensus)
    step = anchored._step
    monkeypatch.setattr(anchored, "_step", lambda *state: steps.append(1) or step(*state))
    assert refit.labelings([np.arange(40, 100)])[0].tolist() == refit.baseline.tolist()
    early = len(steps)
    monkeypatch.setattr(anchored, "_RUNAWAY", np.inf)
    assert refit.labelings([np.arange(40, 100)])[0].tolist() == refit.baseline.tolist()
    assert 2 * early < len(steps) - early == anchored._MAX_STEPS
    assert refit.rule(np.arange(40, 100)).apply(patients).tolist() == refit.baseline.tolist()


@pytest.mark.parametrize("metric", ["scm", "logrank"])
def test_one_seed_gives_one_result(vague, catalysis, metric):
    X = vague.mutations.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first = catalysis(vague, metric, n_jobs=1).fit(vague.mutations, vague.survival[20:])
    again = catalysis(vague, metric, n_jobs=3).fit(X, vague.survival[20:][::-1])
    for labels in (lambda m: m.labels_, lambda m: m.baseline_labels_, lambda m: m.clusterer_.labels_):
        assert pd.Series(labels(again), X.index).sort_index().tolist() == labels(first).tolist()
    assert (first.labels_ >= 0).all() and len(first.catalysts_)  # Patients with no outcome are clustered.
    pd.testing.assert_frame_equal(again.catalysts_[vague.mutations.columns], first.catalysts_)


@pytest.mark.parametrize(
    "clusterer", [KMeans(2), GaussianMixture(2, covariance_type="spherical"), AgglomerativeClustering(2)]
)
@pytest.mark.parametrize("generator", [KernelDensity(bandwidth=0.4), GaussianMixture(2)])
def test_any_clusterer_generator_and_metric(clusterer, generator):
    """A single point often moves nothing, so a gain is asked of four clouds together and a loss of none."""
    options, gains = {"n_candidates": 25, "size_floor": 0.5, "random_state": 0}, []
    model = st.CatalysisClustering(clusterer, generator, adjusted_rand_score, **options)
    for X in np.random.default_rng(0).normal(0, [1.3, 1], (4, 50, 2)):
        y = X @ [1, 2] > 0
        labels = model.fit_predict(X, y)
        gains.append(adjusted_rand_score(labels, y) - adjusted_rand_score(model.baseline_labels_, y))
        assert model.predict(X).tolist() == labels.tolist() and not hasattr(clusterer, "labels_")
    assert min(gains) >= 0 and max(gains) > 0
    assert clone(model).fit_predict(X[::-1], y[::-1])[::-1].tolist() == labels.tolist()


@pytest.mark.parametrize("framed", [False, True])
def test_a_metric_of_ones_own_sees_rows_in_the_given_order(cloud, framed):
    (X, y), seen = cloud, []
    if framed:
        X, y = pd.DataFrame(X), pd.Series(y)[::-1]

    def metric(labels, given):
        seen.append((labels.tolist(), list(given)))
        return 0

    model = st.CatalysisClustering(KMeans(2), KernelDensity(), metric, n_candidates=5, random_state=0).fit(
        X, y
    )
    assert (model.baseline_labels_.tolist(), list(cloud[1])) in seen


@pytest.mark.parametrize("clusterer", [KMeans(3), AgglomerativeClustering(2)])
def test_the_search_cannot_win_by_shrinking_a_cluster(cloud, clusterer):
    """The metric rewards exactly that, and without the floor the search does it."""

    def lopsided(labels, _):
        return -np.bincount(labels[labels >= 0]).min()

    kept = {}
    for floor in (0, 0.85):
        options = {"n_candidates": 150, "size_floor": floor, "random_state": 0}
        model = st.CatalysisClustering(clusterer, KernelDensity(bandwidth=3), lopsided, **options).fit(
            cloud[0]
        )
        kept[floor] = (np.bincount(model.labels_) / np.bincount(model.baseline_labels_)).min()
        assert len(model.catalysts_)
    assert kept[0] < 0.85 <= kept[0.85] < 1


def test_a_clusterer_that_calls_points_noise_keeps_them_unplaced(cloud):
    model = st.CatalysisClustering(
        DBSCAN(0.6), KernelDensity(), lambda labels, _: labels.max(), n_candidates=40, random_state=0
    )
    model.fit(cloud[0])
    assert (model.labels_ == -1).any() and model.labels_.max() == model.baseline_labels_.max()
    assert model.subtypes_.tolist() == np.where(model.labels_ < 0, -1, model.labels_ + 1).tolist()


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"metric": "silhouette"}, lambda y: y, "must be scm or logrank"),
        ({"metric": "risk"}, lambda y: y, r"use st\.GuidedClustering"),
        ({"metric": "auto"}, lambda y: y, r"use st\.GuidedClustering"),
        ({}, lambda y: y.assign(event=False), "No patient has had the event"),
        ({}, lambda y: y.reset_index(drop=True), "No patient has an outcome"),
    ],
)
def test_bad_input_is_refused(small, options, change, message):
    model = st.CatalysisClustering(st.NBS(small.network, 3, 2), Resampler()).set_params(**options)
    with pytest.raises(st.InputError, match=message):
        model.fit(small.mutations, change(small.survival))


def test_the_baseline_keeps_every_subtype_where_the_tightest_anchor_never_settles(named_cohort):
    cohort = named_cohort("uterine")
    nbs = st.NBS(cohort.network, 8, 60, random_state=0)
    model = st.CatalysisClustering(nbs, st.Resampler(), n_candidates=2, random_state=0)
    model.fit(cohort.mutations, cohort.survival)
    assert len(set(model.baseline_labels_) - {-1}) == 8
    assert adjusted_rand_score(model.baseline_labels_, model.clusterer_.labels_) > 0.7
