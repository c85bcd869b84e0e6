"""Cohorts by name."""

from stratalyst.data.cohort import ExpressionCohort, MutationCohort
from stratalyst.data.load import load_data
from stratalyst.data.spec import DataSpec, check_cohort


def load_cohort(name: str) -> MutationCohort | ExpressionCohort:
    """A public or simulated cohort, whose files are downloaded on first use.

    ovarian, lung, uterine, bladder, head_neck, glioma and demo have ``mutations``, ``survival`` and
    ``network``. leukemia, colon, lymphoma, prostate, srbct and demo_expression have ``expression`` and
    ``labels``.
    """
    return load_data(DataSpec(cohort=check_cohort(name)))
