import numpy as np
import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.simulate import simulate_mutations
from stratalyst.evaluation import permutation
from stratalyst.survival.outcomes import Outcomes


def doubled(*tables):
    return (pd.concat([table, table.rename(index="copy-{}".format)]) for table in tables)


def n_copies(X, y):
    return st.evaluation.find_copies(X, y).duplicated().sum()


@pytest.fixture(scope="module")
def panel():
    """Eight genes, so that most patients have another's very profile, and times in whole months."""
    rng, ids = np.random.default_rng(0), [f"P{number}" for number in range(400)]
    X = pd.DataFrame(rng.random((400, 8)) < np.linspace(0.1, 0.5, 8), ids, list("ABCDEFGH"), dtype="int8")
    time = rng.exponential(40, 400).round()
    return X, pd.DataFrame({"time": time.clip(max=60) * 30, "event": time < 60}, ids)


def test_identical_profiles_on_a_small_panel_are_not_copies(panel):
    assert panel[0].duplicated().mean() > 0.5 and n_copies(*panel) == 0


@pytest.mark.parametrize("name", ["glioma", "uterine", "ovarian"])
def test_real_patients_are_not_copies(named_cohort, name):
    assert n_copies(named_cohort(name).mutations, named_cohort(name).survival) == 0


def test_a_doubled_panel_is_recognised_by_its_outcomes(named_cohort):
    cohort = named_cohort("msk_met")
    ids = cohort.survival.query("tumor_type == 'PAAD'").index
    X, y = cohort.mutations.loc[ids], cohort.survival.loc[ids]
    assert X.duplicated().sum() > 500 and n_copies(X, y) == 0
    same = st.evaluation.find_copies(*doubled(X, y))
    assert (same[: len(X)].to_numpy() == same[len(X) :].to_numpy()).mean() > 0.6


def test_one_exome_under_two_ids_is_found_with_other_calls_and_no_outcome(named_cohort):
    cohort = named_cohort("ovarian")
    again = cohort.mutations[:1].rename(index=lambda _: "again") * (
        np.arange(cohort.mutations.shape[1]) % 5 > 0
    )
    same = st.evaluation.find_copies(pd.concat([cohort.mutations, again]), cohort.survival)
    assert same["again"] == cohort.mutations.index[0] and same.duplicated().sum() == 1


def test_a_doubled_noise_cohort_does_not_pass(method):
    passed = 0
    for seed in range(5):
        null = simulate_mutations(n_patients=80, n_genes=200, hazard_ratio=1, random_state=seed)
        X, y = doubled(null.mutations, null.survival)
        result = st.validate(method(null, "guided"), X, y, 3, 39, rivals=[st.NBS(null.network, 3, 5)])
        folds = result.held_out.fold.groupby(lambda name: name.removeprefix("copy-"))
        assert (folds.nunique() == 1).all() and "80 ids seem to repeat" in st.evaluation.subtyping_verdict(
            result
        )
        passed += (result.p_value <= 0.05) + (result.risk_p_value <= 0.05)
    assert passed <= 2


def test_copies_move_together_in_a_permutation(monkeypatch):
    patients = pd.Series(list("abacdbe"))
    survival = pd.DataFrame({"time": [1, 2, 1, 3, 4, 2, np.nan], "event": 1.0})
    monkeypatch.setattr(permutation, "statistics", lambda folds, dealt: dealt.time.fillna(0).tolist())
    blocks = permutation._blocks(patients, np.zeros(len(patients)), Outcomes.of(survival))
    dealt = {tuple(permutation._permuted(seed, [], survival, blocks)) for seed in range(40)}
    assert dealt == {(a, b, a, c, d, b, 0) for a, b in [(1, 2), (2, 1)] for c, d in [(3, 4), (4, 3)]}
