"""Whole runs through real kernels, on a small study of awkwardly named patients and genes."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.workflow.cli import main
from stratalyst.workflow.settings import shipped

pytestmark = pytest.mark.xdist_group("runs")
SCRIPTS = Path(sys.executable).parent
STUDY = """
name: "../<script>$a_b^$ {x}"
data: {mutations: calls.tsv, survival: clinical.tsv, network: edges.tsv, endpoint: PFI, gene_aliases: false,
  keep: {hiv_status: negative}}
independent: {mutations: new.tsv, survival: clinical.tsv, gene_aliases: false}
wgan: {n_steps: 20, n_samples: 60}
nbs: {n_clusters: 3, n_rounds: 12}
validation: {n_folds: 3, n_permutations: 19, controls: true}
evaluation: {k_range: [2, 3], n_markers: 4}
"""


def stratalyst(*words, cwd, **options):
    return subprocess.run(
        [SCRIPTS / "stratalyst", *words], cwd=cwd, capture_output=True, text=True, **options
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home, cohort = (
        tmp_path_factory.mktemp("study"),
        simulate_mutations(n_patients=200, n_genes=200, drivers=4),
    )
    genes = {
        g: f"{odd}{g}"
        for odd, module in zip(["<script>", "$\\x$", "=A1+"], cohort.planted.values(), strict=False)
        for g in module
    }
    patients = {"P0000": "=CMD()", "P0001": "<script>alert(1)</script>", "P0002": "007"}
    calls = cohort.mutations.rename(index=patients, columns=genes).rename_axis(columns="gene")
    calls.loc["P0005"], calls["OUTSIDE"] = 0, 0
    calls.loc["P0005", "OUTSIDE"] = 1
    for name, part in (("calls", calls[:120]), ("new", calls[120:])):
        part.stack().loc[lambda value: value > 0].index.to_frame().to_csv(
            home / f"{name}.tsv", sep="\t", index=False
        )
    clinical = cohort.survival.rename(index=patients, columns={"time": "PFI.time", "event": "PFI"}).drop(
        "P0007"
    )
    clinical["surname"], clinical["hiv_status"] = "Roe", "negative"
    clinical.loc["P0009", "hiv_status"] = "positive"
    clinical.to_csv(home / "clinical.tsv", sep="\t")
    nx.write_edgelist(nx.relabel_nodes(cohort.network, genes), home / "edges.tsv", delimiter="\t", data=False)
    (home / "study.yaml").write_text(STUDY)
    return home


@pytest.fixture(scope="module")
def finished(study):
    done = stratalyst("run", "study.yaml", cwd=study)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    (folder,) = (study / "results").iterdir()
    assert done.stdout.strip() == str(folder / "report.html")
    return folder


def test_a_run_writes_its_tables_figures_and_record(finished):
    subtypes = pd.read_csv(finished / "tables/subtypes.csv", dtype={"patient": str}, index_col="patient")
    assert len(subtypes) == 118 and {"007", "'=CMD()"} <= set(subtypes.index)
    assert subtypes.subtype["P0005"] == -1 and set(subtypes.subtype) == set(subtypes.nbs_subtype) == {
        -1,
        1,
        2,
        3,
    }
    assert set(pd.read_csv(finished / "tables/left_out.csv").id) == {"P0005", "P0007", "P0009"}
    figures = pd.read_csv(finished / "figures/index.csv").name
    assert {"held_out_survival", "controls", "independent_survival", "choice_of_k", "oncoplot"} <= set(
        figures
    )
    assert all(
        (finished / "figures" / f"{name}.{kind}").exists()
        for name in figures
        for kind in ("pdf", "svg", "png")
    )
    record = json.loads((finished / "run.json").read_text())
    assert record["finished"] and len(record["stages"]) == 4 and len(record["inputs"]["data"]) == 3


def test_the_report_opens_in_plain_words_and_all_its_links_lead_somewhere(finished):
    page = BeautifulSoup((finished / "report.html").read_text(), "html.parser")
    headings = [heading.text for heading in page.select("h2")]
    assert headings[:4] == ["Who was studied", "What was found", "How far to trust it", "Contents"]
    assert not any("Further results" in heading for heading in headings)
    assert page.select("h2")[2].find_next("p").text.startswith("In a second cohort")
    assert "progression-free interval" in page.select("h2")[1].find_next("p").text
    assert not [cell.text for cell in page.select("h2, h3, th, figcaption b") if "_" in cell.text]
    assert {"PFI", "NBS", "WGAN", "SCM"} <= {term.text for term in page.select("dt")}
    links = [link["href"] for link in page.select("a")]
    assert {"tables.xlsx", "figures/main_figure.pdf"} <= set(links)
    assert all(page.select(link) if link[0] == "#" else (finished / link).is_file() for link in links)


def test_the_report_keeps_names_as_text(study, finished):
    page = (finished / "report.html").read_text()
    assert "80 of 80 patients got a subtype" in page and str(study) not in page
    assert "<script" not in page and "&lt;script&gt;SIM" in page and not re.search('src="(?!data:)', page)
    drawing = (finished / "figures/oncoplot.svg").read_text()
    assert "$\\x$SIM" in drawing and "&lt;script&gt;SIM" in drawing
    book = openpyxl.load_workbook(finished / "tables.xlsx")
    assert "=CMD()" in [cell.value for cell in book["subtypes"]["A"]]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert any(
        gene.startswith("<script>") for gene in nx.read_graphml(finished / "tables/subnetwork.graphml")
    )


def test_only_the_files_that_the_manual_lists_name_patients_and_none_holds_an_unused_column(finished):
    texts = {p.relative_to(finished).as_posix(): p.read_bytes() for p in finished.rglob("*") if p.is_file()}
    texts = {
        name: re.sub(rb"[A-Za-z0-9+/]{200,}", b"", text)
        for name, text in texts.items()
        if name[-4:] not in (".png", ".pdf", ".npz", "xlsx")
    }
    naming = {name for name, text in texts.items() if re.search(rb"P0\d{3}|CMD|alert", text)}
    tables = {f"tables/{name}.csv" for name in ("subtypes", "held_out", "left_out", "independent_subtypes")}
    assert {name for name in naming if not name.startswith((".stages/", "notebooks/"))} == tables
    assert b"hiv_status is not negative" in texts["report.html"]
    assert not [name for name, text in texts.items() if b"Roe" in text]


def test_another_parameter_file_does_not_replace_a_finished_run(study, finished, tmp_path):
    other = STUDY.splitlines()[1] + "\ndata: {cohort: demo_expression}"
    (tmp_path / "study.yaml").write_text(other)
    before = (finished / "run.json").read_text()
    done = stratalyst("run", "study.yaml", "--out", finished.parent, cwd=tmp_path)
    assert done.returncode == 1 and "finished run of another study" in done.stderr
    assert (finished / "run.json").read_text() == before and (finished / "model/model.json").exists()


def test_runs_of_one_name_in_two_folders_are_both_compared(finished, tmp_path):
    copies = [shutil.copytree(finished, tmp_path / name / "study") for name in "ab"]
    assert st.compare_runs(copies).run.tolist() == [str(Path("a/study")), str(Path("b/study"))]


def test_a_missing_file_stops_the_command_at_once(tmp_path):
    (tmp_path / "study.yaml").write_text("data: {mutations: absent.maf}")
    done = CliRunner().invoke(main, ["run", "demo", str(tmp_path / "study.yaml"), "--out", str(tmp_path)])
    assert (
        done.exit_code == 1
        and "absent.maf does not exist" in done.output
        and not (tmp_path / "demo").exists()
    )


def test_assign_gives_back_the_runs_subtypes(study, finished):
    done = stratalyst("assign", finished, "calls.tsv", cwd=study)
    assert done.stderr.index("Independent cohort: The subtypes") < done.stderr.index("The training cohort:")
    assert "research use only" in done.stderr and "Flagged: no mutated gene" in done.stderr
    assert "The subtypes differ in survival (PFI)" in done.stderr
    assert done.stdout.startswith("patient,subtype,confidence,flag,use,")
    columns = ["patient", "subtype", "confidence", "name", "reason", "reproducibility", "evidence", "risk"]
    found, expected = (
        pd.read_csv(t)[columns] for t in (io.StringIO(done.stdout), finished / "tables/subtypes.csv")
    )
    pd.testing.assert_frame_equal(
        found[found.patient.isin(expected.patient)].reset_index(drop=True), expected
    )
    alone = shutil.copytree(finished / "model", study / "elsewhere")
    assert stratalyst("assign", alone, "calls.tsv", cwd=study).stdout == done.stdout
    kept = CliRunner().invoke(
        main, ["assign", str(finished), str(study / "new.tsv"), "--out", str(study / "calls.tsv")]
    )
    assert kept.exit_code == 1 and "exists already" in kept.output


def test_a_rerun_with_nothing_to_do_does_nothing(study, finished):
    before = (finished / "report.html").stat().st_mtime_ns
    assert stratalyst("run", "study.yaml", cwd=study).stderr.count("is up to date") == 4
    assert (finished / "report.html").stat().st_mtime_ns == before


def test_stopped_runs_spoil_nothing_and_the_next_gives_the_unbroken_result(study, finished):
    folder = Path(shutil.copytree(finished, study / "stopped" / finished.name))
    files = json.loads((folder / "run.json").read_text())["files"]
    results = [name for name in files if not name.endswith((".ipynb", ".xlsx"))]
    command = [SCRIPTS / "stratalyst", "run", "study.yaml", "--out", "stopped"]
    listen = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # A background job's children ignore Ctrl-C.
    for stop, change in ((signal.SIGINT, "nbs.n_rounds=99999"), (signal.SIGKILL, "nbs.n_rounds=99998")):
        with subprocess.Popen(
            [*command, "--set", change],
            cwd=study,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=listen,
        ) as running:
            heard, deadline = b"", time.monotonic() + 300
            while b"NBS rounds" not in heard and time.monotonic() < deadline and running.poll() is None:
                heard += running.stderr.read1()
            assert b"NBS rounds" in heard, heard
            second = stratalyst(*command[1:], cwd=study)
            assert second.returncode == 1 and "in use by another run" in second.stderr
            os.killpg(running.pid, stop)
            assert b"Traceback" not in running.stderr.read() and running.wait() != 0
        assert all((folder / name).read_bytes() == (finished / name).read_bytes() for name in files)
    shutil.rmtree(folder / "figures")
    done = stratalyst(*command[1:], cwd=study)
    assert done.returncode == 0 and done.stderr.count("is up to date") == 2, done.stderr
    assert [name for name in results if (folder / name).read_bytes() != (finished / name).read_bytes()] == []


def test_a_sweep_goes_on_past_a_failure_and_is_summarised(tmp_path):
    (tmp_path / "sweep.yaml").write_text(
        "data: {cohort: demo_expression, transform: [log_cpm, none]}\n"
        "selection: {n_subsamples: 4, n_bootstraps: 3, n_shuffles: 19, sensitivity_subsamples: 2}"
    )
    done = stratalyst("run", "sweep.yaml", cwd=tmp_path)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert (
        "transform=log_cpm: stage 01_data_prep failed: " in done.stderr
        and "1 of 2 runs failed" in done.stderr
    )
    assert pd.read_csv(tmp_path / "results/sweep/summary/tables/runs.csv").run.tolist() == ["transform=none"]
    assert {"gene", "rank"} <= set(
        pd.read_csv(tmp_path / "results/sweep/transform=none/tables/signature.csv")
    )


def test_bare_papermill_follows_the_file_that_it_is_given(tmp_path):
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}

    def papermill(notebook, *words):
        command = [SCRIPTS / "papermill", shipped("notebooks") / f"{notebook}.ipynb", "out.ipynb", *words]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    demo = "-f", shipped("params") / "demo.yaml"
    assert papermill("01_data_prep", *demo).returncode == 0
    assert (tmp_path / "results/demo/tables/account.csv").exists()
    assert "run 02_wgan.ipynb first" in papermill("03_catalysis", *demo).stderr
    assert (
        "The study lung has no cohort" in papermill("02_wgan", "-f", shipped("params") / "lung.yaml").stderr
    )
    assert "Did you mean `wgan`" in papermill("02_wgan", "-y", "wgam: {n_steps: 5}").stderr
