"""The result of a subtyping study in plain words."""

from stratalyst.evaluation.validation import Validation


def verdict(validation: Validation | None, endpoint: str) -> str:
    if validation is None:
        return (
            "Held-out validation was not run, so this report cannot say whether the catalysis subtypes differ "
            f"in survival ({endpoint}). Their curves and scores are in-sample. Set validation.enabled to find out."
        )
    p, gain = validation.p_value, validation.difference
    low, high = gain.interval
    if p is None:
        survival = f"No permutations were run, so a difference in survival ({endpoint}) was not tested."
    elif p <= 0.05:
        order = "" if validation.concordance > 0.5 else ", though not in the order that training gave them"
        survival = f"The subtypes differ in survival ({endpoint}) on held-out patients{order} (p = {p:.2g})."
    else:
        survival = (
            f"There is no evidence of a difference in survival ({endpoint}) between the subtypes on held-out "
            f"patients (p = {p:.2g}, {len(validation.null)} permutations). Any gap between their in-sample "
            "curves may be an artefact of choosing them on those outcomes."
        )
    rank = "better than" if low > 0 else "worse than" if high < 0 else "no better than"
    comparison = (
        f"Catalysis is {rank} NBS: held-out concordance is {validation.concordance:.3f} against "
        f"{validation.baseline_concordance:.3f}, where 0.5 is chance (difference {gain.value:+.3f}, "
        f"95% interval {low:+.3f} to {high:+.3f})."
    )
    return f"{survival} {comparison}"
