"""A simulated expression cohort, with planted truth."""

import numpy as np
import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.errors import InputError

_MODULE_SIZE = 20


def simulate_expression(
    *,
    random_state: int | None = 0,
    n_samples: int = 80,
    n_genes: int = 1000,
    n_planted: int = 20,
    n_classes: int = 2,
    effect: float = 1.2,
) -> ExpressionCohort:
    """Log-scale expression in which only the ``planted`` genes differ between the classes.

    Each planted gene is shifted up or down in one class, by 0.5 to 1.5 times ``effect`` within-class
    standard deviations. As on a real array, the noise has heavy tails, genes vary together in modules
    that have nothing to do with the classes, and every gene has its own level and spread.
    """
    if not (0 <= n_planted <= n_genes and n_genes >= 1 and 2 <= n_classes <= n_samples // 2):
        raise InputError(
            "A simulation needs two or more classes, two samples each, and no more planted genes than genes."
        )
    rng = np.random.default_rng(random_state)
    classes = rng.permutation(n_samples) % n_classes

    activity = rng.standard_normal((n_samples, n_genes // _MODULE_SIZE + 1))
    module = rng.integers(activity.shape[1], size=n_genes)
    loading = rng.uniform(0, 0.8, n_genes)
    noise = rng.standard_t(5, (n_samples, n_genes)) * np.sqrt(3 / 5)
    values = loading * activity[:, module] + np.sqrt(1 - loading**2) * noise

    planted = np.sort(rng.choice(n_genes, n_planted, replace=False))
    shift = effect * rng.permutation(np.linspace(0.5, 1.5, n_planted)) * rng.choice([-1, 1], n_planted)
    values[:, planted] += shift * (classes[:, None] == np.arange(n_planted) % n_classes)
    values = rng.normal(8, 1.5, n_genes) + rng.lognormal(-0.5, 0.4, n_genes) * values

    samples = pd.Index([f"SIM-{i + 1:04d}" for i in range(n_samples)], name="sample")
    genes = pd.Index([f"GENE{i + 1:05d}" for i in range(n_genes)], name="gene")
    return ExpressionCohort(
        expression=pd.DataFrame(values, samples, genes),
        labels=pd.Series([f"class {label + 1}" for label in classes], samples, name="label"),
        planted=list(genes[planted]),
        credit="Simulated data with planted truth; no real patient.",
        account=Account(
            counts=[
                ("simulated samples", n_samples, f"{n_classes} classes"),
                ("simulated genes", n_genes, f"{n_planted} differ between the classes"),
            ]
        ),
    )


def simulate_subtypes(
    random_state: int = 0, n_samples: int = 150, hazard_ratio: float = 2.2
) -> ExpressionCohort:
    """Three classes, each marked by 50 genes, and each dying ``hazard_ratio`` times as fast as the one before."""
    cohort = simulate_expression(random_state=random_state, n_samples=n_samples, n_planted=150, n_classes=3)
    rng, place = np.random.default_rng([random_state, 1]), pd.factorize(cohort.labels, sort=True)[0]
    death, last_seen = rng.exponential(3000 / hazard_ratio**place), rng.uniform(500, 4000, n_samples)
    facts = {
        "time": np.minimum(death, last_seen),
        "event": death < last_seen,
        "age": rng.normal(60, 10, n_samples),
    }
    cohort.sample_info, cohort.known_classes = pd.DataFrame(facts, cohort.labels.index).round(), cohort.labels
    return cohort
