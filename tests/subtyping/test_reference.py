"""Catalysts from a reference study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.storage.estimators import read_estimator, write_estimator
from stratalyst.subtyping.assays import held_to


@pytest.fixture(scope="module")
def everyone():
    return simulate_mutations(n_patients=900, n_genes=300, drivers=3, hazard_ratio=3)


def part(cohort, rows):
    return replace(cohort, mutations=cohort.mutations[rows], survival=cohort.survival[rows])


def guided(cohort, study=None):
    reference = study and st.as_reference(study, cohort)
    return st.GuidedClustering(cohort.network, 3, catalysts_from=reference, random_state=0)


def test_a_reference_helps_a_small_cohort_and_leaves_it(everyone):
    ours, new = part(everyone, slice(45)), part(everyone, slice(45, 300))
    alone, helped = (
        guided(ours, study).fit(ours.mutations, ours.survival)
        for study in (None, part(everyone, slice(300, None)))
    )
    assert helped.subtypes_.index.equals(ours.mutations.index) and helped.subtypes_.value_counts().min() >= 5
    truth = everyone.reference[new.mutations.index]
    assert helped.risk(new.mutations).corr(truth) > max(0.7, alone.risk(new.mutations).corr(truth))
    found = [pd.Series(own.predict(new.mutations), truth.index) for own in (alone, helped)]
    assert st.evaluation.agreement(found[1], truth) > st.evaluation.agreement(found[0], truth)


def test_outcomes_that_contradict_the_cohorts_are_not_followed(everyone):
    ours, study = part(everyone, slice(400)), part(everyone, slice(400, None))
    reversed_risk = replace(study, survival=study.survival.assign(time=1e6 / study.survival.time, event=True))
    model = guided(ours, reversed_risk).fit(ours.mutations, ours.survival)
    assert model.risk(study.mutations).corr(everyone.reference) > 0.7


def test_another_disease_changes_nothing_and_is_named(everyone):
    ours = part(everyone, slice(100))
    other = part(simulate_mutations(n_patients=400, n_genes=300, random_state=1), slice(100, None))
    alone, offered = (guided(ours, study).fit(ours.mutations, ours.survival) for study in (None, other))
    assert offered.risk(everyone.mutations).equals(alone.risk(everyone.mutations))
    assert "was not used" in offered.catalysts_from.describe(ours.mutations)


def test_anyone_in_both_is_removed_under_any_id(everyone):
    ours, study = part(everyone, slice(100)), part(everyone, slice(60, None))
    assert st.as_reference(study, ours).mutations.index.equals(everyone.mutations.index[100:])
    renamed = replace(
        study, mutations=study.mutations.rename("x{}".format), survival=study.survival.rename("x{}".format)
    )
    kept = st.as_reference(renamed, ours).mutations.index.str.removeprefix("x")
    assert not kept.isin(ours.mutations.index).any() and len(kept) > 780
    with pytest.raises(st.InputError, match="100 share an id"):
        st.as_reference(ours, ours)
    with pytest.raises(st.InputError, match="made for another cohort"):
        guided(ours, study).fit(everyone.mutations[:150])


def test_an_independent_cohort_loses_the_references_patients(everyone):
    ours, new = part(everyone, slice(100)), part(everyone, slice(100, 400))
    model = guided(ours, part(everyone, slice(300, None))).fit(ours.mutations, ours.survival)
    tested = st.evaluation.check_independent(
        model, new.mutations, new.survival, ours.mutations, ours.survival
    )
    assert tested.assigned.index.isin(everyone.mutations.index[100:300]).all() and len(tested.assigned) > 190
    assert "also in the reference study" in tested.verdict


def test_a_reference_on_a_panel_survives_saving_validation_and_any_order(everyone, tmp_path):
    ours, study = part(everyone, slice(80)), part(everyone, slice(80, None))
    panel = sorted({*np.concatenate(list(everyone.planted.values())), *everyone.mutations.columns[:30]})
    model = guided(ours, replace(study, mutations=held_to(study.mutations, panel)))
    expected = model.fit(ours.mutations, ours.survival).assigner_.assign(study.mutations)
    assert set(model.assigner_.space.drivers) <= set(panel)
    write_estimator(tmp_path, model)
    st.save_model(
        read_estimator(tmp_path).fit(ours.mutations.iloc[::-1, ::-1], ours.survival), tmp_path / "model"
    )
    pd.testing.assert_frame_equal(st.load_model(tmp_path / "model").assign(study.mutations), expected)
    checked = st.validate(
        clone(model), ours.mutations, ours.survival, 3, 0, rivals=[st.NBS(ours.network, 3, 2)]
    )
    held_out = checked.held_out.fold == 0
    by_hand = clone(model).fit(ours.mutations[~held_out], ours.survival).risk(ours.mutations[held_out])
    assert checked.held_out.risk_score[held_out].to_numpy() == pytest.approx(by_hand)


def test_a_reference_of_few_genes_takes_nobodys_subtype(everyone):
    ours, study = part(everyone, slice(100)), part(everyone, slice(100, None))
    narrow = replace(study, mutations=held_to(study.mutations, everyone.planted["subtype 1"]))
    model = guided(ours, narrow).fit(ours.mutations, ours.survival)
    assert (model.subtypes_ != -1).all() and "no mutation in the 15 genes" in model.catalysts_from.describe(
        ours.mutations
    )
