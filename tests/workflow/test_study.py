import subprocess
import sys
from pathlib import Path

import pytest

from stratalyst.errors import InputError
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.plan import plan_run
from stratalyst.workflow.run import notebook_parameters
from stratalyst.workflow.study import expand, merge, read_study, safe_name, shipped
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
    assert parameters.title == parameters.data.cohort == path.stem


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
        ("data: {mutations: absent.maf}", "absent.maf does not exist"),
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


def test_a_notebook_refuses_a_name_that_papermill_injected_in_vain():
    namespace = {"study": "demo", "In": ["# Parameters\nnbz = {'n_clusters': 2}\n"], "nbz": {"n_clusters": 2}}
    with pytest.raises(InputError, match="Did you mean `nbs`"):
        notebook_parameters(namespace)
    lung = notebook_parameters({"study": "lung", "data": {"endpoint": "PFI"}})
    assert (lung.data.cohort, lung.data.endpoint, lung.nbs.n_clusters) == ("lung", "PFI", 6)
    overridden = notebook_parameters({"study": "demo", "nbs": {"n_clusters": 5}})
    assert (overridden.nbs.n_clusters, overridden.nbs.n_rounds) == (5, 100)


@pytest.mark.parametrize(
    ("change", "unchanged"),
    [
        ({"n_jobs": 1, "scheduler": "tcp://127.0.0.1:1"}, 5),
        ({"name": "other"}, 4),
        ({"validation": {"n_folds": 3}}, 3),
        ({"nbs": {"n_clusters": 2}}, 2),
        ({"seed": 1}, 1),
        ({"data": {"keep": {"stage": "I"}}}, 0),
    ],
)
def test_a_change_reaches_the_stages_from_its_own_on(change, unchanged):
    settings = {"data": {"cohort": "demo"}}
    before, after = (plan_run(Parameters(**s)).plan for s in (settings, merge(settings, change)))
    assert [before[stage] == after[stage] for stage in before] == [True] * unchanged + [False] * (
        5 - unchanged
    )


def test_an_edited_input_or_notebook_changes_the_plan(tmp_path):
    (tmp_path / "calls.tsv").write_text("a\tTP53\n")
    start_study(tmp_path)
    parameters = Parameters(data={"mutations": tmp_path / "calls.tsv"}, notebooks=tmp_path / "notebooks")
    first, notebook = plan_run(parameters).plan, tmp_path / "notebooks" / "03_catalysis.ipynb"
    notebook.write_text(notebook.read_text().replace("run.finish()", "run.finish();"))
    assert [a == b for a, b in zip(first.values(), plan_run(parameters).plan.values(), strict=True)][1:3] == [
        True,
        False,
    ]
    (tmp_path / "calls.tsv").write_text("a\tKRAS\n")
    assert not set(first.values()) & set(plan_run(parameters).plan.values())


def test_the_commented_file_shows_the_true_defaults_and_is_never_overwritten(tmp_path):
    path = start_study(tmp_path / "my study")
    (plain,) = expand(*read_study(str(path)))
    opening, _, rest = path.read_text().partition("\n")
    path.write_text(rest.replace(" # ", " ").replace("\n# ", "\n"))
    assert opening.startswith("#") and expand(*read_study(str(path)))[0].model_dump() == plain.model_dump()
    with pytest.raises(InputError, match="exists already"):
        start_study(tmp_path / "my study")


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
        ("import stratalyst.workflow.runner, stratalyst.workflow.study", {"numpy", "papermill"}),
    ],
)
def test_slow_libraries_load_only_when_needed(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not absent & set(loaded.split())
