"""The data section is checked without reading, and knows every file that loading reads."""

import subprocess
import sys

import pytest
from pydantic import ValidationError

import stratalyst as st
from stratalyst.data.spec import DataSpec


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "exactly one of"),
        ({"cohort": "lung", "mutations": "a.maf"}, "exactly one of"),
        ({"cohort": "ovarain"}, "Did you mean 'ovarian'"),
        ({"cohort": "lung", "survival": "s.csv"}, "`survival` applies to your own files"),
        ({"expression": "e.csv", "endpoint": "PFI"}, "`endpoint` applies to a cohort of mutations"),
        ({"cohort": "lung", "keep": {"stage": []}}, "at least 1 item"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(fields, message):
    with pytest.raises(ValidationError, match=message):
        DataSpec(**fields)


def test_paths_are_resolved_and_survive_a_round_trip(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    calls, table = write("study/a.maf", ""), write("home/s.csv", "")
    spec = DataSpec(mutations="a.maf", survival="~/s.csv", network="humannet", keep={"smoker": False})
    resolved = spec.resolve(tmp_path / "study")
    assert (resolved.files(), resolved.network) == ([calls, table], "humannet")
    assert DataSpec(**resolved.model_dump(mode="json")) == resolved
    with pytest.raises(st.InputError, match=r"data\.network.*does not exist.*humannet"):
        DataSpec(cohort="lung", network="humanet").resolve(tmp_path).files()


def test_implied_neighbours_are_listed(write, tmp_path):
    names = ["data_mutations.txt", "data_clinical_sample.txt", "data_clinical_patient.txt"]
    names += ["case_lists/cases_sequenced.txt", "9.protein.links.txt", "9.protein.info.txt"]
    read = {write(name, "") for name in names}
    write("meta_study.txt", "")
    assert set(DataSpec(mutations=".", network="9.protein.links.txt").resolve(tmp_path).files()) == read
    pair = [write("e.gct", ""), write("e.cls", "")]
    assert DataSpec(expression=pair[0]).files() == pair


def test_the_section_is_documented_and_light():
    assert all(field.description for field in DataSpec.model_fields.values())
    check = "import sys, stratalyst.data.spec; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
