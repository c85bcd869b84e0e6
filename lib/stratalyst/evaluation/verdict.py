"""What a validation found, in plain words."""

import numpy as np

from stratalyst.evaluation.validation import Validation
from stratalyst.subtyping.assignment import RECURS
from stratalyst.subtyping.method import clusterer_of
from stratalyst.subtyping.reasons import listed

LEVEL = 0.05
MIN_PERMUTATIONS = 19
MIN_EVENTS = 20
"""With fewer, the interval on a difference in concordance is too narrow to be trusted."""
_WORTHWHILE = 0.02
"""A method is "no better" only if its interval rules out this gain in concordance."""
WITHOUT_OUTCOMES = (
    "The steering by survival is therefore dropped: the subtypes delivered are formed without outcomes."
)


def was_tested(validation: Validation) -> bool:
    return len(validation.null) >= MIN_PERMUTATIONS


def subtypes_hold(validation: Validation) -> bool:
    """Whether held-out subtypes differ in survival, in the order that training gave them."""
    return was_tested(validation) and _passes(validation.p_value) and validation.concordance > 0.5


def risk_holds(validation: Validation) -> bool:
    """Whether the method has a risk score that ranks held-out patients better than chance."""
    return was_tested(validation) and _passes(validation.risk_p_value) and validation.tests[1][0] > 0.5


def subtyping_verdict(validation: Validation | None, endpoint: str = "OS", why_none: str = "") -> str:
    """Whether held-out subtypes differ in survival, beat their rival and recur, and whether the risk score holds."""
    if validation is None:
        return (
            "Held-out validation was not run, so these results are unvalidated: nothing shows that the subtypes "
            f"recur, or differ in survival ({endpoint}). Their curves and scores are in-sample. {why_none}"
        ).strip()
    sentences = [
        _survival(validation, endpoint),
        _against_rival(validation),
        _risk_score(validation),
        WITHOUT_OUTCOMES * (validation.delivered != validation.method),
        _reproducibility(validation),
        _lowered(validation),
        _sampled(validation),
    ]
    if validation.n_copies:
        sentences.append(
            f"{validation.n_copies:,} ids seem to repeat another id's patient. Each patient's copies stayed in one "
            "fold, and moved together in permutations."
        )
    return " ".join(filter(None, sentences))


def quoted_p(validation: Validation) -> str:
    """The subtypes' p-value in brief, with ≤ if it is the smallest that the permutations can give."""
    is_smallest = validation.p_value == 1 / (1 + len(validation.null))
    return f"p {'≤' if is_smallest else '='} {validation.p_value:.2g}"


def _passes(p: float | None) -> bool:
    return p is not None and p <= LEVEL


def _quoted(p: float | None, null: np.ndarray) -> str:
    if p == 1 / (1 + len(null)):
        return f"p = {p:.2g}, the smallest that {len(null):,} permutations can give"
    return f"p = {p:.2g}, {len(null):,} permutations"


def _survival(validation: Validation, endpoint: str) -> str:
    if not was_tested(validation):
        needs = f"that takes {MIN_PERMUTATIONS} permutations or more"
        return f"A difference in survival ({endpoint}) was not tested: {needs}."
    p = _quoted(validation.p_value, validation.null)
    if subtypes_hold(validation):
        return f"The subtypes differ in survival ({endpoint}) on held-out patients ({p})."
    unordered = ", but not in the order that training gave them" if _passes(validation.p_value) else ""
    return (
        f"There is no evidence of a difference in survival ({endpoint}) between the subtypes on held-out "
        f"patients ({p}{unordered})."
    )


def rank_against_rival(validation: Validation) -> str:
    """Such as "better than"; empty if the method is its own rival, or the events are too few to compare them."""
    too_few = np.isnan(validation.concordance) or validation.patients["event"].sum() < MIN_EVENTS
    if too_few or validation.method == validation.rival:
        return ""
    low, high = validation.difference.interval
    # Subtypes that show no association with survival are not called better, however badly the rival scored.
    if low > 0 and (subtypes_hold(validation) or not was_tested(validation)):
        return "better than"
    if high < 0:
        return "worse than"
    return "no better than" if high < _WORTHWHILE else "not shown to be better than"


def _against_rival(validation: Validation) -> str:
    method, rival, events = validation.method, validation.rival, validation.patients["event"].sum()
    if np.isnan(validation.concordance):
        return "No fold holds two patients whose survival can be compared, so there is no concordance."
    if method == rival:
        return f"Held-out concordance is {validation.concordance:.3f}, where 0.5 is chance."
    if not (rank := rank_against_rival(validation)):
        return f"With {events:.0f} events, there are too few to compare {method} with {rival}."
    gain = validation.difference
    low, high = gain.interval
    return (
        f"{method[0].upper()}{method[1:]} is {rank} {rival}: held-out concordance is "
        f"{validation.concordance:.3f} against {validation.baseline_concordance:.3f}, where 0.5 is chance "
        f"(difference {gain.value:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
    )


def _risk_score(validation: Validation) -> str:
    if validation.risk_p_value is None or validation.risk_score is None or not was_tested(validation):
        return ""
    score, p = (
        validation.score(validation.risk_score),
        _quoted(validation.risk_p_value, validation.tests[1][1]),
    )
    if np.isnan(score.value):
        return ""
    finding = (
        "The risk score predicts"
        if risk_holds(validation)
        else "There is no evidence that the risk score predicts"
    )
    low, high = np.clip(score.interval, 0, 1)
    events = validation.patients["event"].sum()
    spread = (
        f"95% interval {low:.3f} to {high:.3f}" if events >= MIN_EVENTS else f"from only {events:.0f} events"
    )
    return f"{finding} held-out survival (concordance {score.value:.3f}, {spread}; {p})."


def _reproducibility(validation: Validation) -> str:
    overlaps = validation.subtype_reproducibility
    each = listed([f"{overlap:.2f} for subtype {subtype}" for subtype, overlap in overlaps.items()])
    text = (
        f"Models from different folds agree on these subtypes at an adjusted Rand index of "
        f"{validation.reproducibility:.2f}, where 1 is identical and 0 is chance. Their overlap is {each}."
    )
    weak = overlaps.index[overlaps.round(2) < RECURS].astype(str).tolist()
    if len(weak) > 1:
        return f"{text} Subtypes {listed(weak)} do not recur reliably."
    return f"{text} Subtype {weak[0]} does not recur reliably." if weak else text


def _sampled(validation: Validation) -> str:
    n_training = max(np.sum(~fold.held_out) for fold in validation.folds)
    limits = {
        name: getattr(clusterer_of(own), "max_patients", np.inf)
        for name, own in validation.estimators.items()
    }
    sampled = [f"{name} a random {limit:,}" for name, limit in limits.items() if limit < n_training]
    if not sampled:
        return ""
    return f"Not every method clustered all of a fold's {n_training:,} training patients: {listed(sampled)}."


def _lowered(validation: Validation) -> str:
    sentences = []
    for name, estimator in validation.estimators.items():
        k = getattr(clusterer_of(estimator), "n_clusters", None)
        filled = validation.labelings[name].max(axis=1) + 1
        if k and filled.min() < k:
            folds = f"{np.sum(filled < k)} of {len(filled)} folds"
            sentences.append(f"For {name}, k was lowered from {k} in {folds}, to as few as {filled.min()}.")
    return " ".join(sentences + ["Those folds' patients did not fill more subtypes."] * bool(sentences))
