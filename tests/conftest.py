"""Settings and fixtures for the whole suite."""

import os

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of public data, except where STRATALYST_REQUIRE_DATA says that it must be there."""
    return pytest.fail if os.environ.get("STRATALYST_REQUIRE_DATA") else pytest.skip
