"""The notebooks in live kernels, used as people use them in JupyterLab."""

import copy
import json
import re
import shutil

import nbformat
import networkx as nx
import pandas as pd
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.workflow.template import start_study

pytestmark = pytest.mark.xdist_group("by_hand")
STUDY = """
name: mine
out: results
data: {mutations: calls.csv, survival: clinical.csv, network: edges.txt, gene_aliases: false}
wgan: {n_steps: 10, n_samples: 40}
nbs: {n_clusters: 3, n_rounds: 10}
validation: {n_folds: 2, n_permutations: 19}
evaluation: {n_markers: 2}
"""
FIRST, SET_UP, FIT, VALIDATE, LAST = "study = ", "open_study(", "ours.fit(", "st.validate(", "run.report()"


class CellError(Exception):
    """What a cell showed in red."""


class Tab:
    """One notebook with a kernel of its own."""

    def __init__(self, number):
        self.number = number
        self.manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport_encryption="auto"
        )
        self.manager.start_kernel(extra_arguments=["--HistoryManager.hist_file=:memory:"])
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(120)

    def open(self, folder):
        """As after a restart, less the time to import."""
        (self.path,) = folder.glob(f"{self.number}_*.ipynb")
        self.cells = [cell.source for cell in nbformat.read(self.path, 4).cells if cell.cell_type == "code"]
        self.type(f"import os; os.chdir({str(folder)!r}); get_ipython().reset()")
        return self

    def type(self, source):
        """Run code, and give the text that it showed. Nothing may appear on stderr, which is shown in pink."""
        messages = []
        self.client.execute_interactive(source, output_hook=messages.append, timeout=600)
        contents = [message["content"] for message in messages]
        for content in contents:
            if "traceback" in content:
                raise CellError("\n".join(content["traceback"]))
        assert [content["text"] for content in contents if content.get("name") == "stderr"] == []
        shown = [content.get("text") or content.get("data", {}).get("text/html", "") for content in contents]
        return "\n".join(shown)

    def run(self, *markers, **edits):
        """Run the cells that hold the ``markers``, in that order, or else all. ``edits`` are (old, new) pairs."""
        cells = [next(cell for cell in self.cells if marker in cell) for marker in markers] or self.cells
        for old, new in edits.values():
            assert any(old in cell for cell in cells)
            cells = [cell.replace(old, new, 1) for cell in cells]
        return "\n".join(map(self.type, cells))

    def refuses(self, message, *markers, **edits):
        with pytest.raises(CellError, match=message) as stopped:
            self.run(*markers, **edits)
        assert "\n" not in str(stopped.value) and len(str(stopped.value)) < 300


@pytest.fixture(scope="module")
def kernels():
    tabs = [Tab(number) for number in ("01", "02", "03", "04")]
    yield tabs
    for tab in tabs:
        tab.client.stop_channels()
        tab.manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def first_pass(kernels, tmp_path_factory):
    """A study that was gone through with Shift+Enter, which leaves an empty cell that JupyterLab saves."""
    home, cohort = (
        tmp_path_factory.mktemp("by_hand"),
        simulate_mutations(n_patients=100, n_genes=150, n_subtypes=5, drivers=4),
    )
    cohort.mutations.to_csv(home / "calls.csv")
    cohort.survival.assign(smoker=["no", "yes"] * 50).to_csv(home / "clinical.csv")
    nx.write_edgelist(cohort.network, home / "edges.txt", data=False)
    (home / "params.yaml").write_text(STUDY)
    start_study(home)
    shown = []
    for tab in kernels:
        shown.append(tab.open(home / "notebooks").run())
        notebook = nbformat.read(tab.path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell())
        nbformat.write(notebook, tab.path)
    return home, shown


@pytest.fixture
def home(first_pass, tmp_path):
    """The finished study, put back as it was after the test."""
    home = first_pass[0]
    shutil.copytree(home, tmp_path / "before")
    yield home
    shutil.rmtree(home)
    shutil.copytree(tmp_path / "before", home)


@pytest.fixture
def tabs(kernels, home):
    return [tab.open(home / "notebooks") for tab in kernels]


def report(home):
    return (home / "results/mine/report.html").read_text()


def assert_one_fit(home, k):
    """Every part of the folder and of the report speaks of k subtypes."""
    run, subtypes = home / "results/mine", set(range(1, k + 1))
    for table in ("subtypes", "held_out", "markers"):
        assert set(pd.read_csv(run / f"tables/{table}.csv").subtype) == subtypes
    assert set(pd.read_csv(run / "figures/consensus.csv").subtype) == subtypes
    record, page = json.loads((run / "run.json").read_text()), report(home)
    assert record["finished"] and record["parameters"]["nbs"]["n_clusters"] == k
    assert f"k = {k}," in page and f"n_clusters: {k}" in page and "held-out concordance is" in page
    assert f"subtype {k}" in page and f"subtype {k + 1}" not in page


def test_each_notebook_says_which_study_it_is_on_and_links_what_it_wrote(first_pass):
    home, shown = first_pass
    assert_one_fit(home, 3)
    for text, file in zip(
        shown, ["account.csv", "wgan_fidelity.pdf", "screening.pdf", "model.json"], strict=True
    ):
        links = re.findall('href="([^"]*)"', text)
        assert "Study: mine." in text and any(link.endswith(file) for link in links)
        assert all((home / "notebooks" / link).is_file() for link in links)


@pytest.mark.parametrize(
    "edit",
    [("nbs = None", "nbs = {'n_clusters': 5}"), ("n_clusters=settings.nbs.n_clusters", "n_clusters=5")],
)
def test_k_changed_in_03_alone_is_what_04_validates(home, tabs, edit):
    assert "report in this folder is of earlier results" in tabs[2].run(k=edit)
    assert not json.loads((home / "results/mine/run.json").read_text())["finished"]
    assert "with 5 subtypes" in tabs[3].run()
    assert_one_fit(home, 5)


@pytest.mark.parametrize(("metric", "name"), [("none", "NBS"), ("logrank", "catalysis")])
def test_the_metric_picks_the_method_and_rivals_can_be_switched_off(home, tabs, metric, name):
    tabs[2].run(it=("catalysis = None", f"catalysis = {{'metric': '{metric}'}}"))
    assert f"The fit: {name}" in tabs[3].run(it=("validation = None", "validation = {'rivals': False}"))
    run = home / "results/mine"
    subtypes = pd.read_csv(run / "tables/subtypes.csv")
    assert "risk" not in subtypes and (metric != "none" or (subtypes.subtype == subtypes.nbs_subtype).all())
    assert set(pd.read_csv(run / "tables/validation.csv").method) <= {name, "NBS", "catalysis − NBS"}
    assert f"metric: {metric}" in report(home) and not (run / "tables/rivals.csv").exists()


def test_shuffled_survival_delivers_unsteered_subtypes_and_no_risk_score(home, tabs):
    clinical = pd.read_csv(home / "clinical.csv", index_col=0)
    clinical.sample(frac=1, random_state=0).set_axis(clinical.index).to_csv(home / "clinical.csv")
    for tab in tabs:
        tab.run()
    run, cohort = (
        home / "results/mine",
        simulate_mutations(n_patients=100, n_genes=150, n_subtypes=5, drivers=4),
    )
    subtypes = pd.read_csv(run / "tables/subtypes.csv", index_col=0)
    unsteered = st.GuidedClustering(cohort.network, 3, random_state=0).fit(cohort.mutations)
    assert st.evaluation.agreement(subtypes.subtype, unsteered.subtypes_) == 1 and "risk" not in subtypes
    assigned = st.load_model(run).assign(cohort.mutations)
    assert assigned.subtype.tolist() == subtypes.subtype.tolist() and "risk" not in assigned
    assert assigned.evidence.str.endswith("subtypes are not shown to differ in survival").all()
    assert "formed without outcomes" in report(home) and (run / "figures/scm.pdf").exists()


def test_rerunning_cells_and_whole_notebooks_changes_nothing(home, tabs):
    before = report(home)
    for tab in tabs[:3]:
        tab.run()
        tab.run(FIRST, SET_UP)  # The notebook's own variables are not taken for misspelt parameters.
    tabs[3].run(
        FIRST, SET_UP, LAST, VALIDATE, "plots.kaplan_meier(labels", "plots.contingency(", SET_UP, LAST
    )
    assert report(home) == before and not list(home.rglob("*.yours-*"))


def test_cells_out_of_order_say_what_to_do(home, tabs):
    before = report(home)
    tabs[3].refuses("`checked` is not defined yet: run the cells above", FIRST, SET_UP, "adjusted_hazards(")
    changed = "validation = None", "validation = {'n_folds': 3}"
    tabs[3].refuses(
        "no verdict for this fit and these settings yet: run the cells", FIRST, SET_UP, LAST, it=changed
    )
    tabs[2].run(FIRST, SET_UP)
    tabs[2].type(
        "model = paper = st.CatalysisClustering(st.NBS(cohort.network, 2, 5), st.Resampler(), n_candidates=20)"
    )
    tabs[2].type("model.fit(mutations, survival);")
    tabs[2].refuses(r"not the saved fit: .*run\.save_fit", "plots.consensus(")
    assert report(home) == before


def test_two_notebooks_open_at_once_never_mix_two_fits(home, tabs):
    before, (_, second, third, fourth) = report(home), tabs
    second.run(FIRST, SET_UP)  # A half-run notebook stops no other.
    fourth.run(FIRST, SET_UP, VALIDATE)
    third.run(k=("nbs = None", "nbs = {'n_clusters': 2}"))
    fourth.refuses("the fit has changed: run this notebook again", "adjusted_hazards(")
    fourth.refuses("the fit has changed: run this notebook again", LAST)
    fourth.run(SET_UP)  # `checked` is still the earlier fit's.
    fourth.refuses("the fit has changed: run this notebook again", "adjusted_hazards(")
    fourth.refuses("no verdict", LAST)
    assert report(home) == before
    fourth.run(extra=("evaluation = None", "evaluation = {'covariates': 'smoker'}"))
    assert_one_fit(home, 2)
    assert "smoker yes" in report(home)


def test_a_restyled_figure_and_ones_own_reach_the_report(home, tabs):
    restyled = "moved = ", "ax.set_title('Restyled')\n    moved = "
    tabs[3].run(FIRST, SET_UP, VALIDATE, "plots.contingency(", it=restyled)
    tabs[3].type("fig, ax = plt.subplots(); ax.plot([1, 2]); run.figure('own', fig, 'My <own> figure.')")
    tabs[3].type("run.table('ages', survival.age.rename_axis(None).to_frame(), 'Ages.')")
    tabs[3].run(LAST)
    assert "Restyled" in (home / "results/mine/figures/contingency.svg").read_text()
    assert "My &lt;own&gt; figure." in report(home) and "P0001" not in report(home)
    assert "P0001" in (home / "results/mine/tables/ages.csv").read_text()


def test_a_changed_file_sends_one_back_to_the_notebook_that_reads_it(home, tabs):
    (home / "params.yaml").write_text(STUDY.replace("n_clusters: 3", "n_clusters: 4"))
    tabs[3].refuses("`nbs` has changed since .*: run 03_catalysis.ipynb again with it", FIRST, SET_UP)
    tabs[2].run(FIRST, SET_UP)
    (home / "clinical.csv").write_text((home / "clinical.csv").read_text().replace("yes", "daily"))
    tabs[2].refuses("clinical.csv has changed .*: run 01_data_prep.ipynb again", SET_UP)


def test_a_report_has_one_seed(home, tabs):
    (home / "params.yaml").write_text(STUDY + "seed: 3")
    tabs[3].refuses("`seed` has changed since .*: run 02_wgan.ipynb again", FIRST, SET_UP)


def test_other_data_in_01_does_not_replace_the_parameter_files_run(home, tabs):
    tabs[0].refuses("finished run of another study", it=("data = None", "data = {'cohort': 'demo'}"))


def test_own_frames_chosen_in_01_are_what_02_goes_on_with(home, tabs):
    data = (
        "import pandas as pd; data = {'mutations': pd.read_csv('../calls.csv', index_col=0)[:60], "
        "'survival': pd.read_csv('../clinical.csv'), 'network': '../edges.txt', 'gene_aliases': False}"
    )
    tabs[0].run(study=('"../params.yaml"', '"demo"'), data=("data = None", data))
    assert "P0001" not in (home / "notebooks/.stratalyst-study.json").read_text()
    assert "Study: study." in tabs[1].run(FIRST, SET_UP) and "60" in tabs[1].type("print(len(mutations))")
    tabs[2].refuses("The study study has no candidates yet: run 02_wgan.ipynb first", FIRST, SET_UP)


def test_mistakes_in_the_first_cell_are_one_sentence(home, tabs):
    first = tabs[0]
    first.refuses("no parameter `stduy`. Did you mean `study`", it=("study = ", "stduy = "))
    first.run(FIRST, SET_UP)
    first.refuses(
        "Did you mean `data.mutations`", FIRST, SET_UP, it=("out = None", "mutations = 'calls.maf'")
    )
    first.refuses(
        "absent.maf does not exist",
        it=("data = None", "name = 'other'; data = {'mutations': 'absent.maf'}"),
        name=("name = None", ""),
    )
    tabs[1].refuses("The study other has no cohort yet: run 01_data_prep.ipynb first", FIRST, SET_UP)
    first.run(FIRST, SET_UP, it=('"../params.yaml"', '"demo_expression"'))
    tabs[1].refuses("demo_expression is a study of expression, whose notebooks are", FIRST, SET_UP)
    tabs[2].refuses("no parameter `k`", FIRST, SET_UP, it=("nbs = None", "k = 5"))


def test_05_reads_a_study_itself_where_01_has_not_read_it_as_it_stands(home, tabs):
    fifth = copy.copy(tabs[3])
    fifth.number = "05"
    assert "this is the example, demo_expression" in fifth.open(home / "notebooks").run(FIRST, SET_UP)
    for genes, size in [("null", 1000), ("[GENE00001, GENE00002]", 2)]:
        (home / "genes.yaml").write_text(f"data: {{cohort: demo_expression, genes: {genes}}}")
        fifth.run(FIRST, SET_UP, it=("study = None", "study = '../genes.yaml'"))
        assert int(fifth.type("print(X.shape[1])")) == size
