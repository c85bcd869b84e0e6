from stratalyst.data.simulate import simulate_mutations
from stratalyst.survival.logrank import logrank


def test_the_simulation_is_seeded_and_holds_what_was_planted():
    cohort = simulate_mutations()
    assert cohort.mutations.equals(simulate_mutations().mutations)
    assert not cohort.mutations.equals(simulate_mutations(random_state=1).mutations)
    assert cohort.mutations.loc[cohort.reference == 2, cohort.planted["subtype 2"]].any(axis=1).all()
    burden = cohort.mutations.sum(axis=1)
    assert burden.max() > 3 * burden.median() and 0.1 < cohort.survival.event.mean() < 0.9
    assert logrank(cohort.reference, cohort.survival).p_value < 0.001
