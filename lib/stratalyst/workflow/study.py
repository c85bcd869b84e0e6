"""A notebook's handle on its study: the settings, and the cohort, candidates and fit that notebooks pass on."""

import os
from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd
from IPython.display import display

from stratalyst.data.spec import SOURCES
from stratalyst.errors import InputError
from stratalyst.parallel import use_cluster
from stratalyst.progress import show_progress
from stratalyst.storage.cache import keep_set_up_on_disk
from stratalyst.storage.checkpoints import checkpoints
from stratalyst.storage.cohorts import read_cohort, read_frame, read_ids, write_cohort, write_frame
from stratalyst.storage.estimators import read_estimator, write_estimator
from stratalyst.storage.files import digest
from stratalyst.storage.fits import holds_fit, read_fit, settings_of, write_fit
from stratalyst.storage.folder import Folder, Record
from stratalyst.storage.models import load_model, save_model
from stratalyst.storage.ownership import claim
from stratalyst.subtyping.method import Fit
from stratalyst.workflow.first_cell import USES, chosen_earlier, given_settings, remember_choice, resolved
from stratalyst.workflow.parameters import NOTEBOOKS, Parameters
from stratalyst.workflow.results import Results, Text

STEPS = {"cohort": "01_data_prep", "candidates": "02_wgan", "fit": "03_catalysis"}
_SAVED = Path(".stages/saved")


@dataclass(frozen=True, repr=False, kw_only=True)
class Study(Results):
    """`Results` that also save and load the steps. Each ``save_`` gives the results that rest on that step."""

    settings: Parameters
    given: Record
    """What the notebook's first cell set. Later notebooks inherit it from the step that it shaped."""

    def save_cohort(self, cohort: Any) -> Self:
        """Save the cohort, with only the clinical columns that the analysis uses, and its account."""
        facts = {"inputs": {"data": cohort.inputs}, "simulated": bool(cohort.planted)}
        with replace(self, basis={})._saving_step("cohort", cohort.options, **facts) as scratch:
            write_cohort(scratch / _SAVED / "cohort", cohort, self.settings.covariates)
        tables = replace(self._after("cohort"), asked=None)
        tables.table("account", cohort.account.to_frame(), "What was read, matched and left out.", rows=60)
        tables.table("left_out", cohort.account.left_out_frame(), "Who is not analysed in full.", rows=10)
        return self._after("cohort")

    def load_cohort(self) -> Any:
        return read_cohort(self._saved("cohort"), self.settings.covariates)

    def checkpoints(self, generator: Any) -> dict[str, Any]:
        """Arguments for ``WGAN.fit`` with which stopped training goes on from its last checkpoint."""
        return checkpoints(self.folder.work, generator, self.basis["cohort"])

    def save_candidates(self, generator: Any, candidates: pd.DataFrame) -> Self:
        with self._saving_step("candidates", vars(generator) | {"n_samples": len(candidates)}) as scratch:
            write_estimator(scratch / _SAVED / "candidates", generator)
            write_frame(scratch / _SAVED / "candidates/values.npz", candidates)
        return self._after("candidates")

    def load_candidates(self) -> tuple[Any, pd.DataFrame]:
        """The generator, unfitted, and the candidates that it drew."""
        return read_estimator(self._saved("candidates")), read_frame(self._saved("candidates") / "values.npz")

    def save_fit(self, model: Any, *others: Any) -> Self:
        """Save a fitted estimator for the next notebook to validate, and the ``others`` to compare it with."""
        with self._saving_step("fit", settings_of(model, others)) as scratch:
            write_fit(scratch / _SAVED / "fit", model, others)
        return self._after("fit")

    def load_fit(self) -> tuple[Fit, list[Any], pd.DataFrame]:
        """The fit; its estimator and then the others, unfitted and with the same settings; and `subtype_table`."""
        return read_fit(self._saved("fit"))

    def of(self, model: Any, *others: Any) -> Self:
        """The results of the saved fit, if ``model`` is that fit and the ``others`` were saved with it."""
        if "fit" in self.folder.steps() and holds_fit(self.folder.path / _SAVED / "fit", model, others):
            return self._after("fit")
        raise InputError("This model is not the saved fit: fit it, and call run.save_fit(model), first.")

    def save_delivery(self, delivered: Any) -> Self:
        """Save what `deliver` gave as ``model/``. The results that rest on it say so if it is unvalidated."""
        identity = digest(delivered.subtypes_.tolist(), delivered.verdict)
        with self._saving("step", "validation", identity=identity):
            pass
        results, mark = self._after("validation"), "Unvalidated. " * (delivered.evidence == "unvalidated")
        results._save_model(delivered, delivered.verdict)
        return replace(results, prefix=results.prefix + mark)

    def save_signature(self, checked: Any) -> Self:
        """Save what `validate_signature` gave as ``model/``."""
        with self._saving("step", "signature") as scratch:
            save_model(checked, scratch / "model")
        return self._after("signature")

    def save_independent(self, tested: Any, delivered: Any, inputs: dict[str, str]) -> Self:
        """Add what `check_independent` found to the model's verdict. A second model goes to ``shared_model/``."""
        facts = {"identity": digest(tested.verdict), "inputs": {"independent": inputs}}
        with self._saving("step", "independent", **facts) as scratch:
            if tested.second_model:
                save_model(tested.second_model, scratch / "shared_model")
        results = replace(self._after("independent"), prefix=self.prefix)
        results._save_model(delivered, f"{tested.verdict}\nThe training cohort: {delivered.verdict}")
        return results

    def load_model(self) -> Any:
        return load_model(self.folder.path)

    def _save_model(self, delivered: Any, verdict: str) -> None:
        model = delivered.assigner_.labelled_by_subtype()
        with self._saving("model", "model") as scratch:
            save_model(replace(model, findings=replace(model.findings, verdict=verdict)), scratch / "model")

    def _after(self, step: str) -> Self:
        prefix = "Simulated data. " if self.folder.steps()["cohort"]["simulated"] else ""
        return replace(
            super()._after(step), ids=read_ids(self.folder.path / _SAVED / "cohort"), prefix=prefix
        )

    def _saved(self, step: str) -> Path:
        self._check_basis()
        if step not in self.basis:
            raise InputError(f"The study was not opened after the {step}: pass after={step!r} to open_study.")
        return self.folder.path / _SAVED / step

    def _saving_step(self, step: str, values: Record, **facts: Any) -> Any:
        """``values`` are those that the step's objects were built with, which an edited cell may have changed."""
        wanted = self.settings.model_dump(mode="json", include=set(USES[STEPS[step]]))
        sections = {
            name: keys for name, keys in wanted.items() if name != "seed" and name != "catalysts_from"
        }
        used = {name: {key: values[key] for key in keys if key in values} for name, keys in sections.items()}
        if values.get("catalysts_from") is not None:
            used["catalysts_from"] = wanted["catalysts_from"]
        given = {name: value for name, value in self.given.items() if name in wanted}
        return self._saving("step", step, asked=None, used=used, wanted=wanted, given=given, **facts)


def open_study(
    notebook: str,
    namespace: MutableMapping[str, Any],
    *,
    after: str | None = None,
    example: str | None = None,
) -> Study:
    """Open the study that a notebook's first cell names, or else the one that notebook 01 chose.

    Parameters
    ----------
    notebook : the notebook's name, under which its results are filed.
    namespace : ``globals()``, or any dict with ``study`` (a named set or a YAML file) and parameters.
    after : the step that the notebook builds on: ``"cohort"``, ``"candidates"`` or ``"fit"``.
    example : a named set to open if notebook 01 has chosen no study of this notebook's kind. The notebook
        must then be ready to save the cohort itself, whenever that is missing or out of date.
    """
    draft, given = namespace.get("draft_folder"), given_settings(notebook, namespace)
    earlier = chosen_earlier(notebook, given, example) if after else {}
    settings, source = resolved(earlier, given)
    if notebook in USES and notebook not in NOTEBOOKS[settings.data.kind]:
        follow = " and ".join(NOTEBOOKS[settings.data.kind])
        raise InputError(
            f"{settings.title} is a study of {settings.data.kind}, whose notebooks are {follow}."
        )
    folder = Folder(Path(draft) if draft else settings.folder)
    owner = {} if draft else claim(folder, source, settings.data)
    if not draft and not after:
        remember_choice(given)

    steps = folder.steps()
    needed = list(STEPS)[: list(STEPS).index(after) + 1] if after else []
    inherited = resolved(earlier, *(steps[name]["given"] for name in needed if name in steps), given)[0]
    faults = [fault for name in needed if (fault := _fault(name, folder, inherited, in_batch=bool(draft)))]
    if faults and not example:
        raise InputError(faults[0])
    settings, after = (settings, None) if faults else (inherited, after)

    show_progress(widgets=not draft)
    keep_set_up_on_disk()
    use_cluster(settings.scheduler)
    study = Study(
        folder=folder,
        notebook=notebook,
        header=settings.header(owner),
        in_batch=bool(draft),
        asked=settings.model_dump(mode="json", include={"seed", *USES.get(notebook, ())}),
        settings=settings,
        given={} if draft else given,
    )
    study = study._after(after) if after else study
    data = steps["cohort"]["used"]["data"] if after else settings.data.model_dump(mode="json")
    origin = Path(next(filter(None, map(data.get, SOURCES)), "your own")).name
    place = "" if draft else f" Results go to {os.path.relpath(folder.path)}."
    display(Text(f"Study: {settings.title}. Data: {origin}.{place}", strong=True))
    return study


def _fault(name: str, folder: Folder, settings: Parameters, in_batch: bool) -> str:
    """What keeps a notebook from building on this step, if anything does."""
    step, now, notebook = folder.steps().get(name), settings.model_dump(mode="json"), f"{STEPS[name]}.ipynb"
    if step is None or not folder.is_intact(step):
        return f"The study {settings.title} has no {name} yet: run {notebook} first."
    for key in [key for key, then in step["wanted"].items() if now[key] != then]:
        remedy = f"run {notebook} again with it, set there or in the parameter file"
        return f"`{key}` has changed since the {name} step was saved: {remedy}."
    for path, known in step.get("inputs", {}).get("data", {}).items():
        if not in_batch and Path(path).exists() and not folder.holds(path, known):
            return f"{path} has changed since it was read: run {notebook} again."
    return ""
