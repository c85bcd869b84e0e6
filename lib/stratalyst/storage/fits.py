"""A fit, and the methods beside it, as one notebook leaves them for the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.evaluation.subtypes import subtype_table
from stratalyst.storage.cohorts import read_frame, write_frame
from stratalyst.storage.estimators import read_estimator, write_estimator
from stratalyst.storage.models import load_model, save_model
from stratalyst.subtyping.method import Fit, built_on, has_risk_score, uses_outcomes


def write_fit(folder: Path, model: Any, others: Sequence[Any]) -> None:
    write_frame(folder / "values.npz", subtype_table(model, *others))
    for number, estimator in enumerate([model, *others]):
        write_estimator(folder / f"estimator-{number}", estimator)
    (folder / "count").write_text(str(1 + len(others)))
    forms = {"fitted": model, "plain": getattr(model, "without_outcomes_", None) or model}
    for name, form in forms.items():
        save_model(form, folder / name)
        write_frame(folder / name / "subtypes.npz", form.subtypes_.to_frame())


def read_fit(folder: Path) -> tuple[Fit, list[Any], pd.DataFrame]:
    """The fit, the unfitted estimators, and the table of subtypes."""

    def form(name: str, plain: Fit | None = None) -> Fit:
        subtypes = read_frame(folder / name / "subtypes.npz").rename_axis("patient")["subtype"]
        return Fit(subtypes, load_model(folder / name), plain)

    count = int((folder / "count").read_text())  # Files of an earlier fit may lie beside this one's.
    estimators = [read_estimator(folder / f"estimator-{number}") for number in range(count)]
    fit = form("fitted", form("plain") if uses_outcomes(estimators[0]) else None)
    return fit, estimators, read_frame(folder / "values.npz").rename_axis("patient")


def holds_fit(folder: Path, model: Any, others: Sequence[Any]) -> bool:
    """Whether these are fitted, and have the subtypes that were written."""
    if not all(hasattr(method, "subtypes_") for method in (model, *others)):
        return False
    written = read_frame(folder / "values.npz").to_dict("list")
    return all(written.get(name) == own.tolist() for name, own in subtype_table(model, *others).items())


def settings_of(model: Any, others: Sequence[Any]) -> dict[str, Any]:
    """The values that these were built with, under the keys of a parameter file. The ``model``'s prevail."""
    values: dict[str, Any] = {}
    for method in (*others, model):
        clusterer = built_on(method)
        values |= vars(method) if clusterer is None else vars(clusterer) | vars(method)
    return values | {"metric": getattr(model, "metric", "risk" if has_risk_score(model) else "none")}
