import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_subtypes
from stratalyst.workflow.settings import check


@pytest.fixture
def frames():
    cohort = simulate_subtypes(n_samples=30)
    return cohort.expression, cohort.survival.rename_axis("patient").assign(kind=cohort.labels)


def test_tcga_samples_meet_their_patients_and_everyone_is_counted(frames):
    X, survival = frames
    patients = [f"TCGA-AA-{i:04}" for i in range(30)]
    samples = [f"{name}-01A" for name in patients[:28]] + [f"{patients[0]}-11A", f"{patients[1]}-06A"]
    clinical = survival.set_axis(patients).rename_axis("patient").drop(patients[5])
    cohort = st.load_cohort(expression=X.set_axis(samples), survival=clinical[::-1], label_column="kind")
    assert list(cohort.expression.index) == samples[:28] and len(cohort.survival) == 27
    np.testing.assert_array_equal(cohort.survival.time, clinical.time[:27])
    assert list(cohort.known_classes) == list(clinical.kind[:27])
    assert dict(cohort.account.left_out) == {
        samples[28]: "a normal sample",
        samples[29]: "a further sample of a patient",
        samples[5]: "no OS time or status (clustered, not scored)",
    }


@pytest.mark.parametrize("column", ["donor", "patient_id"])
def test_a_patient_has_one_sample(frames, column):
    X, survival = frames
    table = (
        survival.iloc[np.arange(30) // 2]
        .set_axis(X.index)
        .assign(**{column: [f"p{i // 2}" for i in range(30)]})
    )
    cohort = st.load_cohort(expression=X, survival=table)
    assert list(cohort.survival.index) == list(X.index[::2]) and len(cohort.account.left_out) == 15


@pytest.mark.parametrize(("column", "options"), [("batch", {}), ("run", {"batch_column": "Run"})])
def test_a_sample_sheet_gives_its_batches(frames, column, options):
    X, survival = frames
    sheet = pd.DataFrame({column: np.arange(30) % 3}, X.index)
    cohort = st.load_cohort(expression=X, survival=survival, labels=sheet, **options)
    assert list(st.evaluation.select_confounders(cohort.sample_info).nunique()) == [3]


def test_probes_become_genes(frames):
    X, survival = frames
    annotation = pd.DataFrame({"probe": X.columns, "symbol": [f"S{i // 2}" for i in range(1000)]})
    cohort = st.load_cohort(expression=X, survival=survival, annotation=annotation)
    np.testing.assert_allclose(cohort.expression["S1"], X.iloc[:, 2:4].mean(axis=1))


def test_which_question_a_study_asks():
    def kinds(**settings):
        found = check(settings, None)
        assert check(found.model_dump(mode="json"), None).data == found.data  # As the runner passes it on.
        return {spec.kind for spec in (found.data, found.independent) if spec}

    pair = {"data": {"cohort": "freije"}, "independent": {"cohort": "phillips"}}
    assert kinds(**pair) == {"expression"}
    assert kinds(**pair, nbs={"n_clusters": 4}) == {"expression with survival"}
    assert kinds(data={"expression": "x.csv", "survival": "s.csv"}) == {"expression with survival"}
    for settings, message in [
        ({"data": {"cohort": "colon", "analysis": "subtypes"}}, "need `survival`"),
        ({"data": {"cohort": "scanb"}, "nbs": {"alpha": 0.5}}, "`nbs.alpha` applies to mutations only"),
        ({"data": {"cohort": "demo_subtypes"}, "selection": {"n_genes": 5}}, "`selection` does not apply"),
        ({"data": {"cohort": "colon"}, "selection": {"n_genes": 5, "signature_fraction": 0.1}}, "not both"),
    ]:
        with pytest.raises(st.InputError, match=message):
            check(settings, None)
