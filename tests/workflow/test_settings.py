import subprocess
import sys
from pathlib import Path

import pytest

from stratalyst.errors import InputError
from stratalyst.storage.files import safe_name
from stratalyst.workflow.first_cell import resolved
from stratalyst.workflow.settings import expand, read_study, shipped
from stratalyst.workflow.template import start_study

DEMO = "data: {cohort: demo}\n"


@pytest.fixture
def runs(tmp_path):
    def read(text):
        (tmp_path / "mine.yaml").write_text(text)
        return expand(*read_study(str(tmp_path / "mine.yaml")))

    return read


@pytest.mark.parametrize("path", sorted(shipped("params").glob("*.yaml")), ids=lambda path: path.stem)
def test_each_named_set_runs_its_cohort(path):
    (parameters,) = expand(*read_study(path.stem))
    assert parameters.title == path.stem and path.stem.removesuffix("_to_msk") in (
        parameters.data.cohort,
        f"{parameters.data.cohort}_subtypes",
    )
    assert (parameters.data.analysis == "subtypes") == path.stem.endswith("_subtypes")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEMO + "nbs: {n_cluster: 3}", "Did you mean `nbs.n_clusters`"),
        (DEMO + "n_clusters: 3", "Did you mean `nbs.n_clusters`"),
        (DEMO + "validaton: {}", "Did you mean `validation`"),
        ("data: {cohort: demo, endpont: OS}", "Did you mean `data.endpoint`"),
        (DEMO + "nbs: {alpha: 1.5}", "nbs.alpha: .*less than 1"),
        (DEMO + "nbs: {n_clusters: [3, many]}", "nbs.n_clusters: .*'many'"),
        (DEMO + "nbs: {alpha: 0.5}\nnbs: {n_rounds: 5}", "`nbs` is given twice"),
        (DEMO + "selection: {C: 2}", "does not apply"),
        (DEMO + "nbs: {n_rounds: 1000000}", "nbs.n_rounds: .*100000"),
        (DEMO + "validation: {n_permutations: 1000000000}", "validation.n_permutations: .*100000"),
        ("seed: 1", "`data` is missing"),
        ("data: [unclosed", "not valid YAML"),
        ("!!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "must hold"),
    ],
)
def test_mistakes_are_named(runs, text, message):
    with pytest.raises(InputError, match=message):
        runs(text)


def test_yaml_as_people_type_it(runs, tmp_path):
    (tmp_path / "calls.maf").touch()
    (p,) = runs(
        "name: 2027\ndata: {mutations: calls.maf}\nnbs: {penalty: 5e-5}\nwgan:\nvalidation: {controls: no}"
    )
    assert (p.title, p.nbs.penalty, p.validation.controls) == ("2027", 5e-5, False)
    assert p.data.mutations == tmp_path / "calls.maf"


def test_lists_make_a_sweep_except_where_a_list_is_the_value(runs):
    swept = runs(
        "data: {cohort: demo, genes: [A, B]}\nseed: [0, 1]\nnbs: {n_clusters: [3, 4]}\nevaluation: {k_range: [2, 3]}"
    )
    assert [(p.seed, p.nbs.n_clusters) for p in swept] == [(0, 3), (0, 4), (1, 3), (1, 4)]
    assert swept[1].out / swept[1].title == Path("results/mine/seed=0,n_clusters=4").absolute()
    assert len(runs("data: {cohort: lung, network: [humannet, cancer_subnetwork]}")) == 2


def test_validation_is_on_except_under_the_paper_preset(runs):
    texts = ["", "wgan: {preset: paper}", "wgan: {preset: paper}\nvalidation: {enabled: true}"]
    assert [runs(DEMO + text)[0].validates for text in texts] == [True, False, True]


def test_a_notebooks_settings_are_laid_over_its_study(tmp_path):
    lung = resolved({"study": "lung"}, {"data": {"endpoint": "PFI"}})[0]
    assert (lung.data.cohort, lung.data.endpoint, lung.nbs.n_clusters) == ("lung", "PFI", 6)
    overridden = resolved({"study": "demo", "nbs": {"n_clusters": 4}}, {"nbs": {"n_clusters": 5}})[0]
    assert (overridden.nbs.n_clusters, overridden.nbs.n_rounds) == (5, 100)
    own, source = resolved({"study": "demo", "data": {"mutations": "calls.maf"}})
    assert (own.title, own.data.cohort, own.nbs.n_rounds, source) == ("study", None, 300, None)
    (tmp_path / "mine.yaml").write_text("data: {cohort: lung, endpoint: PFI}\nnbs: {n_clusters: 2}")
    other = resolved({"study": tmp_path / "mine.yaml", "data": {"cohort": "glioma"}})[0]
    assert (other.title, other.data.endpoint, other.nbs.n_clusters) == ("mine", "OS", 2)


def test_the_commented_file_shows_the_true_defaults(tmp_path):
    start_study(tmp_path / "my study")
    path = tmp_path / "my study/params.yaml"
    (plain,) = expand(*read_study(str(path)))
    opening, _, rest = path.read_text().partition("\n")
    path.write_text(rest.replace(" # ", " ").replace("\n# ", "\n"))
    assert opening.startswith("#") and expand(*read_study(str(path)))[0].model_dump() == plain.model_dump()
    assert plain.folder == tmp_path / "my study/results/my_study"


def test_init_on_a_study_renews_its_notebooks_and_keeps_the_users_copies_and_parameters(tmp_path):
    assert start_study(tmp_path) == start_study(tmp_path) == []
    notebook, parameters = tmp_path / "notebooks/03_catalysis.ipynb", tmp_path / "params.yaml"
    fresh = notebook.read_text()
    for number in (1, 2):
        notebook.write_text(f"my copy {number}")
        parameters.write_text("mine")
        assert [copy.read_text() for copy in start_study(tmp_path)] == [f"my copy {number}"]
    assert (notebook.read_text(), parameters.read_text()) == (fresh, "mine")
    assert len(list(notebook.parent.glob("03_catalysis*"))) == 3


@pytest.mark.parametrize(
    "imports",
    [  # The lines with which each notebook of version 0.1 began, as far as the first that no longer works.
        "from stratalyst.plots.cohort import boundary",
        "from stratalyst.data.load import load_data; from stratalyst.evaluation.covariates import covariates",
        "from stratalyst.evaluation.fidelity import compare_samples; from stratalyst.plots.style import Panel",
        "from stratalyst.evaluation.subtypes import consensus_map, number_by_risk",
        "from stratalyst.evaluation import cox, markers; from stratalyst.evaluation.choice_of_k import compare_k\n"
        "from stratalyst.evaluation.controls import controls",
        "from stratalyst.plots import selection as plots; from stratalyst.plots.style import Panel",
    ],
)
def test_an_old_notebook_is_told_the_upgrade_step(imports):
    with pytest.raises(InputError, match="Run `stratalyst init`"):
        exec(imports, {})


@pytest.mark.parametrize("name", ["../../etc", "..", "/", "a/b\\c", "<script>", "=1+1", "$(x)", "{out}"])
def test_a_name_stays_one_harmless_folder(name):
    assert safe_name(name)[0].isalnum() and not set(safe_name(name)) & set("/\\<>$(){}")


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        (
            "import stratalyst as st; st.NBS, st.WGAN, st.EnsembleRFE, st.read_mutations",
            {"torch", "matplotlib"},
        ),
        ("import stratalyst.workflow.cli", {"pydantic", "numpy"}),
        ("import stratalyst.workflow.runner, stratalyst.workflow.settings", {"numpy", "papermill"}),
    ],
)
def test_slow_libraries_load_only_when_needed(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not absent & set(loaded.split())
