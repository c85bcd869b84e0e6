"""What notebooks that follow one another do and do not share."""

import itertools

import nbformat
import pytest

from stratalyst.workflow import plan
from stratalyst.workflow.kernel import MANAGED, Kernel, StageError
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.plan import FIRST, is_edited, notebook_path
from stratalyst.workflow.runner import Runner
from stratalyst.workflow.template import start_study

PROBE = (
    "import sys; print('mine' in dir(), hasattr(sys, 'mark'), 'pandas' in sys.modules); mine = sys.mark = 1"
)


@pytest.fixture
def execute(tmp_path):
    """Executes one cell as a stage in a folder of its own, and gives what it printed."""
    kernel, numbers = Kernel(), itertools.count()

    def run(source, alone=False):
        home = tmp_path / f"it's {{{next(numbers)}}}"
        home.mkdir()
        finish = f"import os, pathlib; pathlib.Path(os.environ[{MANAGED!r}], 'page.json').touch()"
        cells = [nbformat.v4.new_code_cell(cell) for cell in (source, finish)]
        metadata = {"language_info": {"name": "python"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), home / "stage.ipynb")
        with kernel.ready(alone=alone):
            kernel.execute(home / "stage.ipynb", home / "notebooks/stage.ipynb", {}, home, lambda: None)
        return nbformat.read(home / "notebooks/stage.ipynb", 4).cells[0].outputs[0].text.strip()

    yield run
    kernel.stop()


def test_notebooks_share_modules_but_no_variables_and_one_alone_shares_nothing(execute):
    found = [execute(PROBE, alone) for alone in (False, False, True, False)]
    assert found == ["False False True", "False True True", "False False False", "False False True"]


def test_the_notebook_after_a_dead_kernel_runs(execute):
    with pytest.raises(StageError, match="kernel died"):
        execute("import os; os._exit(1)")
    assert execute("print(1 + 1)") == "2"


def test_a_studys_own_notebook_counts_as_edited_once_its_code_changes(tmp_path):
    path = notebook_path(FIRST, start_study(tmp_path).parent / "notebooks")
    assert not is_edited(path)
    path.write_text(path.read_text().replace("nlargest(15)", "nlargest(20)"))
    assert is_edited(path)


def test_a_command_records_the_code_that_it_started_with(monkeypatch):
    """Or a rerun would take results of the old code, still in the kernel, for those of the new."""
    parameters, runner = Parameters(data={"cohort": "demo"}), Runner(print)
    before = plan.plan_run(parameters).plan
    monkeypatch.setattr(plan, "version", lambda name: "upgraded")
    monkeypatch.setattr(runner, "_run", lambda folder, *_: folder.plan)
    assert runner.study(parameters) == before != plan.plan_run(parameters).plan
