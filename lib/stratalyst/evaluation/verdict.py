"""The result of a subtyping study in plain words."""

from stratalyst.evaluation.validation import Validation

MIN_EVENTS = 20
"""With fewer, the interval on a difference in concordance is too narrow to be trusted."""
_ARTEFACT = " Any gap between their in-sample curves may be an artefact of choosing them on those outcomes."


def subtyping_verdict(validation: Validation | None, endpoint: str = "OS", why_none: str = "") -> str:
    """Whether the subtypes differ in survival on held-out patients, and whether the method beats its rival."""
    if validation is None:
        return (
            "Held-out validation was not run, so this report cannot say whether the subtypes differ "
            f"in survival ({endpoint}). Their curves and scores are in-sample. {why_none}"
        )
    p, n_permutations = validation.p_value, len(validation.null)
    if p is None or n_permutations < 19:
        survival = (
            f"A difference in survival ({endpoint}) was not tested: that takes 19 permutations or more."
        )
    elif p <= 0.05:
        order = "" if validation.concordance > 0.5 else ", though not in the order that training gave them"
        survival = f"The subtypes differ in survival ({endpoint}) on held-out patients{order} (p = {p:.2g})."
    else:
        survival = (
            f"There is no evidence of a difference in survival ({endpoint}) between the subtypes on held-out "
            f"patients (p = {p:.2g}, {n_permutations} permutations)."
        )
        if validation.method != validation.rival:
            survival += _ARTEFACT
    method, rival = validation.method, validation.rival
    if method == rival:
        return f"{survival} Held-out concordance is {validation.concordance:.3f}, where 0.5 is chance."
    if (events := validation.held_out["event"].sum()) < MIN_EVENTS:
        return f"{survival} With {events:.0f} events, there are too few to compare {method} with {rival}."
    gain = validation.difference
    low, high = gain.interval
    # Subtypes that show no association with survival are not called better, however badly NBS scored.
    rank = (
        "better than" if low > 0 and not (p and p > 0.05) else "worse than" if high < 0 else "no better than"
    )
    return (
        f"{survival} {method.capitalize()} is {rank} {rival}: held-out concordance is "
        f"{validation.concordance:.3f} against {validation.baseline_concordance:.3f}, where 0.5 is chance "
        f"(difference {gain.value:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
    )
