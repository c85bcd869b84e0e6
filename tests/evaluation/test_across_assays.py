"""Exomes against gene panels: the genes that they share, a second model, and patients on another assay."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from lifelines.utils import concordance_index

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.subtyping.assays import held_to, shared_genes
from stratalyst.workflow.cli import main


@pytest.fixture(scope="module")
def cohort():
    return simulate_mutations(n_patients=500, n_genes=600, drivers=4)


@pytest.fixture(scope="module")
def panel(cohort):
    return sorted(
        {*(gene for own in cohort.planted.values() for gene in own), *cohort.mutations.columns[:40]}
    )


@pytest.fixture(scope="module")
def model(cohort):
    return st.GuidedClustering(cohort.network, 3, random_state=0).fit(cohort.mutations[:250], cohort.survival)


@pytest.mark.parametrize("size", [10, 40, 250])
def test_one_assay_is_not_taken_for_two(cohort, panel, size):
    for X in (cohort.mutations, cohort.mutations[panel]):
        one, other = X[:size], X[250:]
        assert shared_genes(one.loc[:, one.any()], other) is None and shared_genes(other, one) is None


def test_a_panel_is_known_by_its_list_or_its_calls(cohort, panel):
    exomes, panels = cohort.mutations[:250], cohort.mutations[250:]
    assert (
        shared_genes(exomes, held_to(panels, panel)) == shared_genes(held_to(panels, panel), exomes) == panel
    )
    assert shared_genes(exomes, panels[panel]) == [gene for gene in panel if panels[gene].any()]


def test_tert_is_not_shared_even_where_both_list_it(cohort, panel):
    X, listed = cohort.mutations[panel], [*panel, "TERT"]
    coding, promoter = (X.assign(TERT=(np.arange(500) % every == 0).astype(int)) for every in (50, 2))
    assert shared_genes(held_to(coding[:250], listed), held_to(promoter[250:], listed)) == panel
    assert shared_genes(promoter[:250], promoter[250:]) is None


def test_tcga_meets_msk_met_on_the_panel_without_tert(named_cohort):
    bladder = named_cohort("bladder")
    other = st.load_beside(bladder, cohort="msk_met", keep={"tumor_type": ["BLCA"]})
    genes = shared_genes(bladder.mutations, other.mutations)
    assert other.mutations.TERT.mean() > 0.7 and "TERT" not in genes
    assert 330 < len(genes) < 341 and {"TP53", "FGFR3", "KDM6A"} <= set(genes)


def test_a_second_model_is_fitted_to_the_shared_genes_and_never_sees_the_new_outcomes(
    cohort, panel, model, tmp_path
):
    training, new, survival = cohort.mutations[:250], held_to(cohort.mutations[250:], panel), cohort.survival
    tested = st.evaluation.check_independent(model, new, survival, training, survival)
    assert (
        tested.verdict.startswith("Independent cohort, with a second model")
        and tested.markers.recurs.mean() > 0.8
    )
    by_hand = st.GuidedClustering(cohort.network, 3, random_state=0).fit(
        held_to(training, panel), survival[:250]
    )
    assert tested.assigned.risk.to_numpy() == pytest.approx(by_hand.risk(new), abs=1e-4)
    expected = concordance_index(survival.time[250:], -tested.assigned.risk, survival.event[250:])
    scores = tested.concordance.set_index("method").concordance
    assert scores["risk score"] == pytest.approx(expected) and expected > scores.iloc[-1] + 0.05

    st.save_model(tested.second_model, tmp_path)
    saved = st.load_model(tmp_path)
    assert saved.findings.verdict == tested.verdict
    pd.testing.assert_frame_equal(saved.assign(cohort.mutations[250:]), tested.assigned)
    frozen_only = st.evaluation.check_independent(model.assigner_, new, survival, training, survival)
    assert "needs the `estimator`" in frozen_only.verdict and not frozen_only.scored


def test_the_same_assay_tests_the_frozen_model(cohort, model):
    X, survival = cohort.mutations, cohort.survival
    tested = st.evaluation.check_independent(model, X[250:], survival, X[:250], survival)
    assert tested.second_model is None and tested.assigned.risk.equals(model.assigner_.assign(X[250:]).risk)
    unscored = st.evaluation.check_independent(model, X[250:], survival[:0], X[:250], survival)
    assert len(unscored.assigned) == 250 and not unscored.scored


def test_exomes_seen_through_a_panel_are_flagged_alone_as_in_a_batch(named_cohort):
    bladder = named_cohort("bladder")
    X = bladder.mutations
    model = st.GuidedClustering(bladder.network, random_state=0).fit(X[:250], bladder.survival).assigner_
    genes = X.sum().nlargest(400).index
    whole, blind = model.assign(X[250:]), model.assign(X[250:][genes], check_burden=False)
    assert whole.flag.str.startswith("another assay").mean() <= 0.03
    changed = blind.subtype != whole.subtype
    assert changed.mean() > 0.2 and (changed & (blind.flag == "")).mean() <= 0.02
    told = model.assign(X[250:][genes], sequenced=genes)
    assert (told.subtype == whole.subtype).mean() > 0.75 and told.risk.corr(whole.risk) > 0.9
    assert ((told.subtype != whole.subtype) & (told.subtype != -1)).mean() < 0.08
    for row in (0, 77):
        one = X[250 + row : 251 + row][genes]
        pd.testing.assert_frame_equal(model.assign(one), blind[row : row + 1])
        pd.testing.assert_frame_equal(model.assign(one, sequenced=genes), told[row : row + 1])


def test_a_gene_that_was_not_sequenced_is_not_unmutated(cohort, model):
    new, module = cohort.mutations[250:], cohort.planted["subtype 3"]
    theirs = new[cohort.reference[250:] == 3].drop(columns=[*module, *cohort.planted["subtype 2"]])
    blind, told = (model.assigner_.assign(theirs, sequenced=genes) for genes in (None, theirs.columns))
    assert (blind.subtype != -1).mean() > 0.9 and (told.subtype == -1).mean() > 0.8
    assert told.flag[told.subtype == -1].eq("the subtype depends on genes that were not sequenced").all()
    assert not told.reason.str.contains("not mutated").any()
    pd.testing.assert_frame_equal(
        model.assigner_.assign(new, sequenced=new.columns), model.assigner_.assign(new)
    )


def test_the_command_takes_a_list_of_genes_or_each_patients_panel(cohort, panel, model, tmp_path):
    st.save_model(model, tmp_path / "model")
    new = cohort.mutations[250:262]
    calls = new.rename_axis(columns="gene").stack().loc[lambda value: value > 0].index.to_frame(index=False)
    is_exome = calls.patient < "P0256"
    calls = calls.assign(GENE_PANEL=np.where(is_exome, "WES", "small"))[is_exome | calls.gene.isin(panel)]
    calls.to_csv(tmp_path / "calls.csv", index=False)
    (tmp_path / "panel.txt").write_text("stable_id: small\ngene_list: " + "\t".join(panel))

    def assigned(name, *options):
        words = [
            "assign",
            tmp_path / "model",
            tmp_path / "calls.csv",
            "--set",
            "gene_aliases=false",
            *options,
        ]
        done = CliRunner().invoke(main, [*map(str, words), "--out", str(tmp_path / name)])
        assert done.exit_code == 0, done.output
        return pd.read_csv(tmp_path / name, index_col=0).risk.tolist()

    on_panel, whole = (
        model.assigner_.assign(new[panel], sequenced=panel).risk,
        model.assigner_.assign(new).risk,
    )
    assert assigned("a.csv", "--genes", tmp_path / "panel.txt") == on_panel.tolist()
    assert assigned("b.csv", "--set", f"panels={tmp_path / 'panel.txt'}") == [*whole[:6], *on_panel[6:]]


def test_a_model_of_an_unlisted_panel_ignores_the_further_genes_of_a_declared_exome(cohort, panel):
    X = cohort.mutations
    model = (
        st.GuidedClustering(cohort.network, 3, random_state=0).fit(X[:250][panel], cohort.survival).assigner_
    )
    on_panel = model.assign(X[250:][model.assay.genes])
    pd.testing.assert_frame_equal(model.assign(X[250:], sequenced=X.columns), on_panel)
    with pytest.raises(st.InputError, match="None of the sequenced genes"):
        model.assign(X[250:], sequenced=["tp53"])


def test_renamed_training_patients_are_recognised_on_a_panel_and_strangers_are_not(cohort, panel):
    X, survival = cohort.mutations[panel], cohort.survival
    model = st.GuidedClustering(cohort.network, 3, random_state=0).fit(X[:250], survival)
    for first, n_left in ((200, 250), (250, 250)):
        renamed = (table[first:].rename("x{}".format) for table in (X, survival))
        assert len(st.evaluation.check_independent(model, *renamed, X[:250], survival).assigned) == n_left


def test_genes_may_be_listed_in_a_workbook(cohort, panel, tmp_path):
    pd.DataFrame({"gene": panel}).to_excel(tmp_path / "panel.xlsx", index=False)
    assert sorted(st.load_cohort("demo", genes=tmp_path / "panel.xlsx").mutations) == panel
