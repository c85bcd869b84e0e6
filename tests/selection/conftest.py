"""References and small cohorts for the selection tests."""

import runpy
from pathlib import Path

import pytest

from stratalyst.data.simulate_expression import simulate_expression


@pytest.fixture(scope="session")
def plain_rfe():
    """The loop around scikit-learn's SVC that the benchmarks use."""
    return runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/svc_loop.py"))["plain_rfe"]


@pytest.fixture
def cohort():
    return simulate_expression(n_samples=40, n_genes=200, n_planted=10, effect=2.0)


@pytest.fixture
def X(cohort):
    return cohort.expression


@pytest.fixture
def y(cohort):
    return cohort.labels
