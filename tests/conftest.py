"""Settings and fixtures for the whole suite."""

import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of public data, except where STRATALYST_REQUIRE_DATA says that it must be there."""
    return pytest.fail if os.environ.get("STRATALYST_REQUIRE_DATA") else pytest.skip


@pytest.fixture(scope="session")
def named_cohort(unavailable):
    """``named_cohort("ovarian")``: a named cohort, loaded once and shared, so tests must not change it."""
    from stratalyst.data.downloads import DownloadError
    from stratalyst.data.load import load_cohort

    @cache
    def attempt(name):
        try:
            return load_cohort(name)
        except DownloadError as error:
            return str(error)

    def load(name):
        cohort = attempt(name)
        return unavailable(cohort) if isinstance(cohort, str) else cohort

    return load


@pytest.fixture(scope="session")
def formats(unavailable):
    """The folder of real files in users' formats, which lies beside the one that STRATALYST_DATA names."""
    data = os.environ.get("STRATALYST_DATA")
    if not data or not (folder := Path(data).expanduser().resolve().parent / "formats").is_dir():
        unavailable("there is no folder of real sample files at $STRATALYST_DATA/../formats")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Network set-up made by the tests stays out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STRATALYST_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def small():
    """A small simulated mutation cohort, shared, so tests must not change it."""
    from stratalyst.data.simulate import simulate_mutations

    return simulate_mutations(n_patients=120, n_genes=200, drivers=4)


@pytest.fixture(scope="session")
def catalysis():
    """``catalysis(cohort, metric)``: a quick, seeded, unfitted model."""
    import stratalyst as st
    from stratalyst.subtyping.simple_generators import Resampler

    def build(cohort, metric="scm", k=3, **options):
        settings = {"generator": Resampler(), "n_candidates": 60, "random_state": 0} | options
        return st.CatalysisClustering(st.NBS(cohort.network, k, 12), metric=metric, **settings)

    return build


@pytest.fixture(scope="session")
def method(catalysis):
    """``method(cohort, name)``: guided clustering for ``"guided"``, and else `catalysis` with that metric."""
    import stratalyst as st

    def build(cohort, name, k=3, **options):
        if name == "guided":
            return st.GuidedClustering(cohort.network, k, random_state=0)
        return catalysis(cohort, name, k, **options)

    return build
