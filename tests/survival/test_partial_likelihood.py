import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from lifelines import CoxPHFitter
from scipy.stats import multivariate_normal

from stratalyst.subtyping.risk import prior_scales, risk_weights
from stratalyst.survival.outcomes import Outcomes
from stratalyst.survival.partial_likelihood import lasso_cox, log_likelihood, score_and_information


def cohort(seed, tied=False):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(120, 5))
    time = rng.exponential(np.exp(-x[:, 0] + 0.5 * x[:, 1]))
    return x, pd.DataFrame({"time": time.round(1) if tied else time, "event": rng.random(120) < 0.7})


def test_without_a_penalty_the_fit_is_that_of_lifelines():
    x, survival = cohort(0)
    expected = CoxPHFitter().fit(survival.join(pd.DataFrame(x).add_prefix("x")), "time", "event")
    weights = lasso_cox(x, Outcomes.of(survival), 0)
    assert weights == pytest.approx(expected.params_.to_numpy(), abs=1e-3)
    assert log_likelihood(x @ weights, Outcomes.of(survival)) == pytest.approx(expected.log_likelihood_)
    errors = np.linalg.inv(score_and_information(x, Outcomes.of(survival), weights)[1]).diagonal() ** 0.5
    assert errors == pytest.approx(expected.standard_errors_.to_numpy(), rel=1e-3)


@given(some.integers(0, 10_000), some.floats(0.02, 1.2))
def test_the_lasso_meets_its_optimality_conditions_with_tied_times(seed, share):
    """The gradient is taken numerically, from the likelihood alone."""
    x, survival = cohort(seed, tied=True)
    outcomes = Outcomes.of(survival)
    penalty = share * np.abs(score_and_information(x, outcomes)[0]).max()
    weights = lasso_cox(x, outcomes, penalty)
    above, below = (
        [log_likelihood(x @ (weights + step), outcomes) for step in side * np.eye(5)]
        for side in (1e-5, -1e-5)
    )
    gradient = np.subtract(above, below) / 2e-5
    used = np.abs(weights) > 1e-9
    assert gradient[used] == pytest.approx(penalty * np.sign(weights[used]), abs=0.02)
    assert (np.abs(gradient[~used]) <= penalty + 0.02).all()


def test_risk_weights_are_the_posterior_mean_over_the_priors():
    """To second order, the unpenalised estimate is normal about the true weights."""
    x, survival = cohort(1)
    outcomes, scales = Outcomes.of(survival), prior_scales([(2, (0.01, 0.5)), (3, (0, 0.1))])
    score, information = score_and_information(x, outcomes)
    noise = np.linalg.inv(information)
    estimate, priors = noise @ score, [np.diag(scale**2) for scale in scales]
    chances = [multivariate_normal(cov=noise + prior).pdf(estimate) for prior in priors]
    means = [prior @ np.linalg.solve(noise + prior, estimate) for prior in priors]
    assert risk_weights(x, outcomes, scales) == pytest.approx(np.average(means, 0, chances))
