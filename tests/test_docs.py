"""The README and the manual do what they say."""

import json
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml
from click.testing import CliRunner
from nbval.plugin import get_sanitize_patterns

import stratalyst as st
from stratalyst.workflow import runner
from stratalyst.workflow.cli import main
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.settings import merge, nested, sweep_axes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BRIEF = ["wgan.n_steps=10", "wgan.n_samples=40", "nbs.n_rounds=10", "validation.enabled=false"]


def blocks(language):
    found = {page.name: re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S) for page in PAGES}
    return {name: own for name, own in found.items() if own}


@pytest.mark.parametrize("page", blocks("python"))
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("python")[page]), {})
    printed = capsys.readouterr().out
    assert "The subtypes differ in survival" in printed and "mutated_in_others" in printed
    assert (tmp_path / "main_figure.pdf").stat().st_size and (tmp_path / "my_model/model.json").exists()
    plt.close("all")


def test_the_library_page_lists_every_public_name():
    page = (ROOT / "docs/library.md").read_text()
    for package in (st, st.plots, st.evaluation):
        assert [name for name in package.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


@pytest.mark.parametrize("page", blocks("yaml"))
def test_yaml_examples_are_valid_parameters(page):
    for block in blocks("yaml")[page]:
        settings = yaml.safe_load(block)
        settings.setdefault("data", {"cohort": "demo"})
        for key, values in sweep_axes(settings).items():
            settings = merge(settings, nested(key, values[0]))
        accepted = Parameters(**settings).model_dump(mode="json")
        for (
            section,
            keys,
        ) in settings.items():  # Each value arrives as it was written, or as a list of that one.
            for key, value in keys.items() if isinstance(keys, dict) else ():
                assert accepted[section][key] in (value, [value]), (page, section, key)


def test_commands_run(tmp_path, monkeypatch):
    """In order, in one folder. Runs are shortened, and those on real cohorts stop once they are planned."""
    monkeypatch.chdir(tmp_path)
    calls = st.load_cohort("demo").mutations.stack().loc[lambda value: value > 0].index
    calls.to_frame(name=["Tumor_Sample_Barcode", "Hugo_Symbol"]).to_csv("new.maf", sep="\t", index=False)
    real = runner.Runner.study

    def study(self, parameters, source):
        return real(self, parameters, source) if parameters.data.cohort == "demo" else parameters.folder

    monkeypatch.setattr(runner.Runner, "study", study)
    commands = [
        shlex.split(line, comments=True)
        for own in blocks("sh").values()
        for b in own
        for line in b.splitlines()
    ]
    for program, *words in filter(None, commands):
        if program == "make":
            subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)
        elif program == "stratalyst":
            shortened = [word for pair in BRIEF for word in ("--set", pair)] if words[0] == "run" else []
            done = CliRunner().invoke(main, [*words, *shortened])
            assert done.exit_code == 0, (words, done.output)
    run = tmp_path / "my_study/results/my_study"
    assert "validation was not run" in (run / "report.html").read_text()
    assert "unvalidated" in (run / "tables/subtypes.csv").read_text()
    assert st.load_model(run).findings.evidence == "unvalidated"


def test_the_parameter_page_and_a_new_studys_file_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/write_parameters.py"))["pages"]().items():
        assert path.read_text() == text, "Run `make docs`."
        assert "|  |\n" not in text


def test_nbval_compares_the_numbers_that_are_the_same_on_every_machine():
    patterns = get_sanitize_patterns((ROOT / "tests/nbval.cfg").read_text())

    def as_compared(text):
        for pattern, replacement in patterns:
            text = re.sub(pattern, replacement, text)
        return text

    for text in [
        "Patients in the cohort 240",
        "NBS agrees with the planted subtypes at 0.81.",
        "AUC is 0.97",
    ]:
        assert as_compared(text) != as_compared(re.sub(r"\d(\.?)$", r"5\1", text))


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "figures/README.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_hold_small_outputs_and_no_local_path(path):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in cells) and path.stat().st_size < 600_000, (
        "Run `make notebooks`."
    )
    outputs = [output for cell in cells for output in cell["outputs"]]
    text = json.dumps([[o.get("text"), o.get("data", {}).get("text/plain")] for o in outputs])
    assert outputs and not re.search(r"/(tmp|home|root|Users|work)/|site-packages", text)
