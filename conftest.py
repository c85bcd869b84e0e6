"""nbval compares the text of a notebook's outputs. Progress bars are switched off, and warnings count."""

import os

import pytest


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("nbval", False):
        os.environ["TQDM_DISABLE"] = "1"


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)  # It repeats the plain text.
