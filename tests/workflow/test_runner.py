"""What the runner skips and swaps, and what notebooks that follow one another do and do not share."""

import itertools
import json
from contextlib import closing
from pathlib import Path

import nbformat
import pytest

from stratalyst.errors import InputError
from stratalyst.storage.files import checksum
from stratalyst.storage.folder import Folder
from stratalyst.workflow import runner
from stratalyst.workflow.kernel import Kernel
from stratalyst.workflow.settings import check, merge
from stratalyst.workflow.template import start_study

PROBE = (
    "import sys; print('mine' in dir(), hasattr(sys, 'mark'), 'pandas' in sys.modules); mine = sys.mark = 1"
)


@pytest.fixture
def execute(tmp_path):
    """Executes one cell as a notebook in a folder of its own, and gives what it printed."""
    numbers = itertools.count()

    def run(source, alone=False):
        home = tmp_path / f"it's {{{next(numbers)}}}"
        home.mkdir()
        cells, metadata = [nbformat.v4.new_code_cell(source)], {"language_info": {"name": "python"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), home / "in.ipynb")
        kernel.execute(home / "in.ipynb", home / "out.ipynb", {}, alone=alone)
        return nbformat.read(home / "out.ipynb", 4).cells[0].outputs[0].text.strip()

    with closing(Kernel()) as kernel:
        yield run


def test_notebooks_share_modules_but_no_variables_and_one_alone_shares_nothing(execute):
    found = [execute(PROBE, alone) for alone in (False, False, True, False)]
    assert found == ["False False True", "False True True", "False False False", "False False True"]


def test_the_notebook_after_a_dead_kernel_runs(execute):
    with pytest.raises(InputError, match="kernel died"):
        execute("import os; os._exit(1)")
    assert execute("print(1 + 1)") == "2"


class Pretend:
    """A kernel whose notebooks each save one file, named after them, that holds the seed."""

    def __init__(self):
        self.ran, self.before_reading, self.fails_at = {}, lambda: None, None

    def execute(self, notebook, executed, given, *, alone):
        number = notebook.stem[:2]
        self.ran[number] = alone
        if number == self.fails_at:
            raise InputError("failed")
        record = {
            "kind": "report" if number == "04" else "step",
            "name": number,
            "notebook": notebook.stem,
            "of": {},
        }
        if number == "01":
            self.before_reading()
            record["inputs"] = {
                "data": {given["data"]["mutations"]: checksum(Path(given["data"]["mutations"]))}
            }
        with Folder(Path(given["draft_folder"])).saving(record) as scratch:
            (scratch / ("report.html" if number == "04" else f"{number}.csv")).write_text(str(given["seed"]))
        executed.write_text("executed")


@pytest.fixture
def kernel():
    return Pretend()


@pytest.fixture
def run(kernel, tmp_path):
    """``run(seed=1)`` gives the notebooks that were executed."""
    start_study(tmp_path)
    (tmp_path / "calls.tsv").write_text("a\tTP53\n")
    settings = {"name": "mine", "out": tmp_path, "notebooks": "notebooks", "data": {"mutations": "calls.tsv"}}

    def study(**changes):
        kernel.ran, source = {}, tmp_path / "params.yaml"
        runner.Runner(kernel, lambda _: None).study(check(merge(settings, changes), source), source)
        return " ".join(kernel.ran)

    return study


def seeds(home):
    return "".join(
        path.read_text() for path in [*sorted(home.glob("mine/0?.csv")), *home.glob("mine/*.html")]
    )


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"n_jobs": 1, "scheduler": "tcp://127.0.0.1:1"}, ""),
        ({"validation": {"n_folds": 3}}, "04"),
        ({"nbs": {"n_clusters": 2}}, "03 04"),
        ({"seed": 1}, "02 03 04"),
        ({"data": {"keep": {"stage": "I"}}}, "01 02 03 04"),
    ],
)
def test_a_change_reaches_the_notebooks_from_its_own_on(run, change, redone):
    assert run() == "01 02 03 04" and run(**change) == redone


def test_edits_to_an_input_a_notebook_the_library_or_the_draft_are_noticed(
    run, kernel, tmp_path, monkeypatch
):
    run()
    path = tmp_path / "notebooks/03_catalysis.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(notebook, path)
    assert run() == ""
    path.write_text(path.read_text().replace("run.finish()", "run.finish();"))
    assert run() == "03 04" and kernel.ran == {"03": True, "04": False}
    (tmp_path / "mine/.stages/draft/02.csv").write_text("damaged")
    assert run() == "02 03 04"
    (tmp_path / "calls.tsv").write_text("a\tKRAS\n")
    assert run() == "01 02 03 04"
    monkeypatch.setattr(runner, "code_digest", lambda: "upgraded")
    assert run() == "01 02 03 04"


def test_an_input_saved_while_the_kernel_starts_is_recorded_as_it_was_read(run, kernel, tmp_path):
    calls = tmp_path / "calls.tsv"
    kernel.before_reading = lambda: calls.write_text("a\tKRAS\n")
    run()
    assert json.loads((tmp_path / "mine/run.json").read_text())["inputs"]["data"] == {
        str(calls): checksum(calls)
    }
    assert run() == ""
    calls.write_text("a\tTP53\n")
    assert run() == "01 02 03 04"


def test_a_finished_run_stays_whole_until_its_successor_is_finished(run, kernel, tmp_path):
    kernel.fails_at = "03"
    with pytest.raises(InputError):
        run()
    assert seeds(tmp_path) == "00"
    kernel.fails_at = None
    assert run() == "03 04" and seeds(tmp_path) == "0000"
    kernel.fails_at = "04"
    with pytest.raises(InputError):
        run(seed=1)
    assert seeds(tmp_path) == "0000" and Folder(tmp_path / "mine").summary()["finished"]
    kernel.fails_at = None
    assert run(seed=1) == "04" and seeds(tmp_path) == "0111"


def test_a_swap_that_was_cut_short_is_marked_and_then_finished(run, tmp_path, monkeypatch):
    run()
    replace, late = Path.replace, tmp_path / "mine/03.csv"
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda self, to: 1 / 0 if to == late else replace(self, to))
        run(seed=1)
    assert seeds(tmp_path) == "0100" and not Folder(tmp_path / "mine").summary()["finished"]
    assert run(seed=1) == "" and seeds(tmp_path) == "0111" and Folder(tmp_path / "mine").summary()["finished"]
    assert not list(tmp_path.rglob("*.yours-*"))


def test_copies_of_the_old_notebooks_are_refused_with_the_upgrade_step(run, tmp_path):
    old = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("from stratalyst.workflow.run import Run")]
    )
    nbformat.write(old, tmp_path / "notebooks/02_wgan.ipynb")
    with pytest.raises(InputError, match="Run `stratalyst init`"):
        run()
    start_study(tmp_path)
    assert run() == "01 02 03 04"


def test_a_figure_saved_by_hand_stays_with_its_fit_and_is_then_set_aside(run, tmp_path):
    run()
    folder = Folder(tmp_path / "mine")
    record = {"kind": "figure", "name": "own", "notebook": "04", "by_hand": True}
    with folder.saving(record | {"of": {"03": folder.steps()["03"]["id"]}}) as scratch:
        (scratch / "figures").mkdir()
        (scratch / "figures/own.pdf").touch()
    for seed, name in enumerate(["own.pdf", "own.yours-1.pdf"]):
        run(seed=seed)
        assert [path.name for path in folder.path.glob("figures/*")] == [name]
