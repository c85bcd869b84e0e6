"""The promises of the public library: ids, numbering, visible steps, and limits."""

import ast
import dis
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import stratalyst as st
from stratalyst.workflow.parameters import Parameters

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def nbs(small):
    return st.NBS(small.network, 3, 12, random_state=0).fit(small.mutations, small.survival)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_uses_the_public_names_and_nothing_else_of_ours(path):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
    nodes = list(ast.walk(ast.parse("\n".join("".join(cell["source"]) for cell in cells))))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if "stratalyst" in line] == ["import stratalyst as st"]
    packages = {"st": st, "st.plots": st.plots, "st.evaluation": st.evaluation}
    for node in [node for node in nodes if isinstance(node, ast.Attribute)]:
        owner = ast.unparse(node.value)
        assert not node.attr.startswith("_") and (
            owner not in packages or node.attr in packages[owner].__all__
        )


@pytest.mark.parametrize(
    "path", [path for path in NOTEBOOKS if path.stem[:2] not in ("00", "06")], ids=lambda path: path.stem
)
def test_no_later_cell_sets_a_parameter_that_a_rerun_would_then_read(path):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"][1:]
    code = compile("\n".join("".join(cell["source"]) for cell in cells), path.name, "exec")
    assigned = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME"}
    assert "run" in assigned and not assigned & {"study", *Parameters.model_fields}


@pytest.mark.parametrize("package", [st, st.plots, st.evaluation])
def test_every_public_name_loads_and_hides_no_module(package):
    home = Path(package.__file__).parent
    for name in package.__all__:
        assert getattr(package, name) is not None and not (home / f"{name}.py").exists()


def test_labels_without_ids_are_refused_where_the_outcomes_have_ids(small, nbs):
    for survival in (small.survival[::-1], small.survival[::-1].reset_index()):
        with pytest.raises(st.InputError, match=r"matched by id.*model\.subtypes_"):
            st.scm(nbs.labels_, survival)
    with pytest.raises(st.InputError, match="matched by id"):
        st.evaluation.subtype_markers(nbs.labels_, small.mutations)


def test_a_metric_may_score_its_array_of_labels_unless_it_reorders_the_outcomes(small, catalysis):
    X, y = small.mutations, small.survival[::-1]
    built_in, own = (
        catalysis(small, metric).fit(X, y) for metric in ("scm", lambda labels, y: st.scm(labels, y).average)
    )
    assert own.search_.in_sample_score[0] == pytest.approx(built_in.search_.in_sample_score[0])
    with pytest.raises(st.InputError, match="matched by id"):
        catalysis(small, lambda labels, y: st.scm(labels, y.sort_values("time")).average).fit(X, y)


@pytest.mark.parametrize("names", [{1: 0, 2: 1, 3: 2}, {1: 10, 2: 20, 3: 30}, {1: "a", 2: "b", 3: "c"}])
def test_any_numbering_in_any_order_gives_the_same_results(small, nbs, names):
    X, y, usual = small.mutations, small.survival, nbs.subtypes_.mask(small.mutations.index == "P0003", -1)
    other = usual.map(names | {-1: -1}).sample(frac=1, random_state=0)
    assert st.scm(other, y).average == st.scm(usual, y).average
    assert st.evaluation.agreement(other, usual) == 1
    assert st.evaluation.contingency(other, usual).to_numpy().trace() == 119
    one, two = (st.evaluation.characteristics(labels, X, y) for labels in (usual, other))
    assert one.to_numpy().tolist() == two.to_numpy().tolist() and one.loc["patients"].astype(int).sum() == 119
    one, two = (st.evaluation.subtype_markers(labels, X, n_markers=2) for labels in (usual, other))
    pd.testing.assert_frame_equal(one.assign(subtype=one.subtype.map(names)), two)
    graph = st.evaluation.marker_network(two, other, X, small.network)
    assert {node["subtype"] for node in graph.nodes.values() if node["marker"]} == set(names.values())


def test_markers_of_any_labels(small):
    markers = st.evaluation.subtype_markers(small.reference, small.mutations, n_markers=3)
    higher = markers[markers.direction == "higher"]
    assert set(higher.subtype) == {1, 2, 3}
    assert all(row.gene in small.planted[f"subtype {row.subtype}"] for row in higher.itertuples())


def test_subtypes_count_from_the_lowest_risk_or_else_from_the_largest(small, nbs):
    assert small.reference.groupby(nbs.subtypes_).median().tolist() == [
        1,
        2,
        3,
    ]  # Planted in order of hazard.
    alone = st.NBS(small.network, 3, 12, random_state=0).fit(small.mutations)
    assert alone.subtypes_.tolist() == (alone.labels_ + 1).tolist() == (nbs.labels_ + 1).tolist()


def test_the_steps_add_up_to_nbs(small, nbs):
    X = small.mutations[::-1]
    raw, profiles = (st.propagate(X, small.network, normalise=choice) for choice in (False, True))
    assert raw.sum(axis=1).to_numpy() == pytest.approx(X.sum(axis=1).to_numpy(), rel=1e-4)
    np.testing.assert_allclose(profiles, nbs.assigner_.space.embed(X)[0], rtol=1e-5)
    loadings = st.factorise(profiles.iloc[:, ::-1], small.network, 3)
    assert st.evaluation.agreement(loadings.idxmax(axis=1), small.reference) > 0.6
    shares = st.consensus(nbs.rounds_)
    pd.testing.assert_frame_equal(shares, nbs.consensus_)
    assert st.consensus_subtypes(shares, 3).tolist() == (nbs.labels_ + 1).tolist()


def test_a_candidates_gain_is_what_it_adds_alone(small, catalysis):
    X, y = small.mutations.iloc[:, ::3], small.survival
    pool = st.Resampler(0).fit(X).sample(30)[::-1]
    model = catalysis(small, "scm").fit(X, y, pool)
    assert list(model.screening_.index) == list(pool.index)
    assert set(model.screening_.query("catalyst").index) == set(model.catalysts_.index)
    best = model.screening_.gain.idxmax()
    alone = catalysis(small, "scm").fit(X, y, pool.loc[[best]])
    before, after = (
        st.scm(pd.Series(labels, X.index), y).average for labels in (alone.baseline_labels_, alone.labels_)
    )
    assert model.screening_.gain[best] == pytest.approx(after - before) and after > before


def test_plain_nbs_is_validated_as_it_is_inside_catalysis(small, catalysis):
    job = small.mutations, small.survival, 3, 19
    plain, inside = st.validate(st.NBS(small.network, 3, 12), *job), st.validate(catalysis(small), *job)
    assert plain.held_out.subtype.tolist() == inside.held_out.nbs_subtype.tolist()
    assert set(plain.held_out.subtype) == {1, 2, 3} and list(plain.summary.index) == ["NBS"]
    assert plain.concordance == plain.baseline_concordance == inside.baseline_concordance
    assert plain.p_value == 0.05 and "atalysis" not in st.evaluation.subtyping_verdict(plain)


def test_a_scikit_learn_clusterer_is_validated_as_it_is(small):
    modules = pd.DataFrame(
        {name: small.mutations[genes].sum(axis=1) for name, genes in small.planted.items()}
    )
    checked = st.validate(KMeans(3, n_init=5), modules, small.survival, 3, 19)
    assert checked.method == "KMeans" and checked.p_value == 0.05
    assert st.evaluation.agreement(checked.held_out.subtype, small.reference) > 0.6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: st.NBS(c.network, n_rounds=10**9).fit(c.mutations), "n_rounds .* at most 100,000"),
        (lambda c: st.WGAN(n_steps=10**9).fit(c.mutations), "n_steps .* at most 1,000,000"),
        (lambda c: st.validate(KMeans(2), c.mutations, c.survival, 5, 10**9), "n_permutations .* at most"),
        (
            lambda c: st.EnsembleRFE(n_bootstraps=10**9).fit(c.mutations, c.reference),
            "n_bootstraps .* at most",
        ),
        (
            lambda c: st.CatalysisClustering(KMeans(2), n_candidates=10**9).prepare(c.mutations),
            "n_candidates",
        ),
        (
            lambda c: st.CatalysisClustering(KMeans(2), metric=max, horizon=9).prepare(c.mutations),
            "would ignore",
        ),
    ],
)
def test_a_count_past_its_limit_or_an_option_without_effect_is_refused(small, call, message):
    with pytest.raises(st.InputError, match=message):
        call(small)
