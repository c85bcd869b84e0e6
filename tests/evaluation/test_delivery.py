from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations

FAILED = 0, np.ones(30)


@pytest.fixture(scope="module")
def cohort():
    return simulate_mutations(n_patients=200, n_genes=200, drivers=2)


@pytest.fixture(scope="module")
def fits(cohort, method):
    job, found = (cohort.mutations, cohort.survival), {}
    for name in ("guided", "scm"):
        model = method(cohort, name).fit(*job)
        assert (model.subtypes_ != model.without_outcomes_.subtypes_).any()
        found[name] = (
            model,
            st.validate(model, *job, 3, 19, rivals=[st.NBS(cohort.network, 3, 5)] * (name == "guided")),
        )
    return found


def saved(delivered, cohort, folder):
    st.save_model(delivered, folder)
    model = st.load_model(folder)
    assert model.findings.verdict == delivered.verdict
    return model.labelled_by_subtype().assign(cohort.mutations)


def test_what_holds_is_delivered_with_names_reasons_and_its_verdict(cohort, fits, tmp_path):
    model, checked = fits["guided"]
    delivered = st.deliver(model, checked, cohort.mutations, cohort.survival)
    assigned = saved(delivered, cohort, tmp_path)
    assert delivered.in_sample and assigned.subtype.tolist() == model.subtypes_.tolist()
    assert assigned.risk.tolist() == model.risk(cohort.mutations).round(4).tolist()
    assert assigned.name.tolist() == delivered.summary.name[model.subtypes_].tolist()
    own_table = delivered.table(cohort.mutations)
    assert own_table.drop(columns="risk_evidence").equals(assigned.drop(columns="risk_evidence"))
    assert own_table.risk_evidence.str.startswith("in-sample").all()
    assert set(assigned.risk_evidence) == {"predicts held-out survival"}
    assert (
        assigned.evidence.str.endswith("subtypes differ in held-out survival").all()
        and "age and stage" in delivered.verdict
    )
    first = assigned.reason.str.extract(r"^(SIM\d+)[^;]*(?<!not) mutated")[0].dropna()
    assert len(first) > 150 and all(cohort.mutations.at[patient, gene] for patient, gene in first.items())
    own = [gene in cohort.planted[f"subtype {assigned.subtype[patient]}"] for patient, gene in first.items()]
    assert np.mean(own) > 0.85


@pytest.mark.parametrize("name", ["guided", "scm"])
def test_with_no_link_the_form_without_outcomes_is_delivered(cohort, fits, name, tmp_path):
    model, checked = fits[name]
    failed = replace(checked, tests=[FAILED] * len(checked.tests))
    delivered = st.deliver(model, failed, cohort.mutations, cohort.survival)
    plain = st.GuidedClustering(cohort.network, 3) if name == "guided" else st.NBS(cohort.network, 3, 12)
    plain.set_params(random_state=0).fit(cohort.mutations)
    assert st.evaluation.agreement(delivered.subtypes_, plain.subtypes_) == 1 and not delivered.in_sample
    assigned = saved(delivered, cohort, tmp_path)
    assert (
        "risk" not in assigned
        and assigned.evidence.str.endswith("subtypes are not shown to differ in survival").all()
    )
    assert st.evaluation.agreement(assigned.subtype, plain.assigner_.assign(cohort.mutations).subtype) == 1
    assert delivered.verdict.index("formed without outcomes") < delivered.verdict.index(
        "agree on these subtypes"
    )
    assert "add concordance" not in delivered.verdict
    assert (
        delivered.validation.summary.reproducibility[delivered.validation.delivered]
        == delivered.validation.reproducibility
    )
    held = delivered.validation.held_out
    in_fold = plain.fit(cohort.mutations[held.fold != 0]).predict(cohort.mutations[held.fold == 0])
    assert adjusted_rand_score(held.subtype[held.fold == 0], in_fold) == 1


def test_the_patients_of_a_subtype_that_does_not_recur_are_told_so(cohort, fits, tmp_path):
    model, checked = fits["guided"]
    labelings = np.tile(model.subtypes_[checked.patients.index] - 1, (3, 1))
    mixed, rng = labelings[0] > 0, np.random.default_rng(0)
    for labels in labelings:
        labels[mixed] = rng.permutation(labels[mixed])
    shaky = replace(checked, labelings=checked.labelings | {checked.method: labelings})
    delivered = st.deliver(model, shaky, cohort.mutations, cohort.survival)
    assigned = saved(delivered, cohort, tmp_path)
    assert assigned.evidence.str.contains("does not recur").tolist() == (assigned.subtype > 1).tolist()
    assert (
        assigned.reproducibility.tolist()
        == delivered.summary.reproducibility.round(2)[assigned.subtype].tolist()
    )


def test_the_subtypes_and_the_risk_score_pass_or_fail_apart(cohort, fits):
    model, checked = fits["guided"]
    for tests, steered in [([checked.tests[0], FAILED], True), ([FAILED, checked.tests[1]], False)]:
        delivered = st.deliver(model, replace(checked, tests=tests), cohort.mutations, cohort.survival)
        assert delivered.in_sample == steered != ("risk" in delivered.table(cohort.mutations))


def test_without_validation_all_is_kept_and_marked_unless_it_failed_to_run(cohort, fits, tmp_path):
    model, job = fits["guided"][0], (cohort.mutations, cohort.survival)
    assigned = saved(st.deliver(model, None, *job), cohort, tmp_path)
    assert set(assigned.evidence) == {"unvalidated"} and assigned.subtype.tolist() == model.subtypes_.tolist()
    stopped = st.deliver(model, None, *job, problem="Too few events.")
    assert (
        not stopped.in_sample and "risk" not in stopped.table(job[0]) and "Too few events." in stopped.verdict
    )
    assert set(model.assigner_.assign(job[0]).evidence) == {"unvalidated"}


def test_a_fit_without_survival_cannot_take_the_steered_fits_verdict(cohort, fits):
    plain = st.GuidedClustering(cohort.network, 3).fit(cohort.mutations)
    with pytest.raises(st.InputError, match="fitted without survival"):
        st.deliver(plain, fits["guided"][1], cohort.mutations, cohort.survival)
