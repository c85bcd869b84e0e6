"""The results folder, and whose it is."""

import json
import shutil

import pytest

from stratalyst.data.spec import DataSpec
from stratalyst.errors import InputError
from stratalyst.storage.files import checksum
from stratalyst.storage.folder import Folder
from stratalyst.storage.ownership import checksums, claim


def save(folder, name, text, of=None, kind="table", file=None):
    record = {"kind": kind, "name": name, "notebook": "01", "of": of or {}}
    with folder.saving(record) as scratch:
        (scratch / (file or f"{name}.csv")).write_text(text)
    return record


def visible(folder):
    return {file.name: file.read_text() for file in folder.path.glob("*.csv")}


def test_a_result_is_current_for_as_long_as_the_steps_that_it_rests_on(tmp_path):
    folder = Folder(tmp_path)
    fit = save(folder, "fit", "k = 3", kind="step")
    table = save(folder, "table", "of three", {"fit": fit["id"]})
    other = save(folder, "fit", "k = 5", kind="step")
    assert folder.current() == [other] and visible(folder) == {"fit.csv": "k = 5", "table.csv": "of three"}
    assert save(folder, "fit", "k = 3", kind="step") == fit and folder.current() == [fit, table]


def test_the_users_files_and_edits_survive(tmp_path):
    folder = Folder(tmp_path)
    for name in ("edited", "gone", "edited_and_gone"):
        save(folder, name, "old")
    shutil.copy(tmp_path / "gone.csv", tmp_path / "copy.csv")
    for name in ("edited", "edited_and_gone", "in_the_way"):
        (tmp_path / f"{name}.csv").write_text("mine")
    folder.keep_only([save(folder, "edited", "new"), save(folder, "in_the_way", "new")])
    mine = dict.fromkeys(["edited.yours-1.csv", "in_the_way.yours-1.csv", "edited_and_gone.csv"], "mine")
    assert visible(folder) == {"edited.csv": "new", "in_the_way.csv": "new", "copy.csv": "old"} | mine


def test_a_failure_while_saving_leaves_the_earlier_result(tmp_path):
    folder = Folder(tmp_path)
    before = save(folder, "table", "old")
    with pytest.raises(ZeroDivisionError), folder.saving(dict(before)) as scratch:
        (scratch / "table.csv").write_text(str(1 / 0))
    assert folder.current() == [before] and folder.is_intact(before)


def test_a_folder_of_format_1_is_taken_over_and_loses_its_clinical_columns(tmp_path):
    home = tmp_path / "run"
    (home / ".stages/01_data_prep/cohort").mkdir(parents=True)
    (home / ".stages/01_data_prep/cohort/facts.json").write_text("Jane Roe")
    for path in (home / "kept.csv", home / "gone.csv", tmp_path / "outside.csv"):
        path.write_text("old")
    files = dict.fromkeys(["kept.csv", "gone.csv", "../outside.csv"], checksum(home / "kept.csv"))
    (home / "run.json").write_text(json.dumps({"format": 1, "stages": [], "finished": True, "files": files}))
    folder = Folder(home)
    folder.summarise({})
    folder.keep_only([save(folder, "kept", "new")])
    assert visible(folder) == {"kept.csv": "new"} and (tmp_path / "outside.csv").exists()
    assert not list(home.rglob("facts.json"))
    (home / "run.json").write_text(json.dumps({"format": 3, "stages": []}))
    with pytest.raises(InputError, match=r"format 3\. Upgrade"):
        folder.summary()


@pytest.fixture
def finished(tmp_path):
    """The finished run of `a/params.yaml`, beside another study with a file of that name."""
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "params.yaml").touch()
        (tmp_path / name / "calls.maf").write_text(name)
    folder, data = Folder(tmp_path / "a/results/params"), DataSpec(mutations=tmp_path / "a/calls.maf")
    with folder.saving(
        {"kind": "report", "name": "report", "notebook": "04", "of": {}, "inputs": {"data": checksums(data)}}
    ) as scratch:
        (scratch / "report.html").touch()
    source = claim(folder, tmp_path / "a/params.yaml", data)
    folder.summarise({"source": source, "parameters": {"data": data.model_dump(mode="json")}})
    return folder


def is_free(folder, source, calls):
    try:
        claim(folder, source, DataSpec(mutations=calls))
    except InputError as error:
        assert "another study" in str(error) and "`name`" in str(error)
        return False
    return True


def test_a_finished_run_belongs_to_its_parameter_file_whatever_that_now_says(finished, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    assert is_free(finished, a / "params.yaml", b / "calls.maf")
    assert not is_free(finished, b / "params.yaml", b / "calls.maf")
    assert not is_free(finished, b / "params.yaml", a / "calls.maf")
    assert not is_free(finished, "demo", a / "calls.maf")
    assert is_free(finished, None, a / "calls.maf") and not is_free(finished, None, b / "calls.maf")


def test_a_study_keeps_its_run_when_it_moves_with_it_or_without_it(finished, tmp_path):
    copy = shutil.copytree(tmp_path / "a", tmp_path / "copy")
    assert is_free(Folder(copy / "results/params"), copy / "params.yaml", tmp_path / "b/calls.maf")
    (tmp_path / "a/params.yaml").unlink()
    assert is_free(finished, copy / "params.yaml", copy / "calls.maf")
    assert not is_free(finished, tmp_path / "b/params.yaml", tmp_path / "b/calls.maf")
