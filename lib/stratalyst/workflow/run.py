"""A notebook's handle on its run: checked parameters, the earlier stages' files, and the models they set up."""

import ast
import contextlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.genes import GeneMatcher
from stratalyst.data.load import load_data
from stratalyst.errors import InputError
from stratalyst.evaluation.validation import Validation, validate
from stratalyst.subtyping.assignment import Assigner
from stratalyst.subtyping.catalysis import CatalysisClustering
from stratalyst.subtyping.nbs import NBS
from stratalyst.subtyping.network import set_up_cache
from stratalyst.subtyping.wgan import WGAN
from stratalyst.workflow import storage
from stratalyst.workflow.cluster import use_cluster
from stratalyst.workflow.files import checksum, digest, read_arrays, write_arrays
from stratalyst.workflow.folder import Folder
from stratalyst.workflow.model import save_model
from stratalyst.workflow.page import Page
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.plan import FIRST, plan_run
from stratalyst.workflow.study import check, merge, read_study, sweep_axes


class Run(Page):
    """``Run("03_catalysis", globals())``, just below the notebook's parameters."""

    def __init__(self, stage: str, namespace: Mapping[str, Any]) -> None:
        self.parameters = notebook_parameters(namespace)
        folder = plan_run(self.parameters)
        if stage not in folder.plan:
            raise InputError(f"{stage}.ipynb does not apply to a cohort of {self.parameters.data.kind}.")
        if self.parameters.data.cohort == "demo_expression" and stage != FIRST and not folder.is_done(FIRST):
            _simulate_first_stage(folder, self.parameters)
        super().__init__(folder, stage, "Simulated data. " if self.parameters.data.simulated else "")
        set_up_cache.store = storage.cached_set_up
        use_cluster(self.parameters.scheduler)

    def cohort(self) -> Any:
        """The cohort as notebook 01 left it."""
        return storage.read_cohort(self.file("cohort"))

    def keep_cohort(self, cohort: MutationCohort | ExpressionCohort) -> None:
        storage.write_cohort(self.path / "cohort", cohort)

    def frame(self, name: str) -> pd.DataFrame:
        return storage.read_frame(self.file(f"{name}.npz"))

    def keep_frame(self, name: str, frame: pd.DataFrame) -> None:
        """Pass a numeric frame on to later stages."""
        storage.write_frame(self.path / f"{name}.npz", frame)

    def generator(self) -> WGAN:
        return WGAN(
            **self.parameters.wgan.model_dump(exclude={"n_samples"}), random_state=self.parameters.seed
        )

    def model(self, cohort: MutationCohort) -> CatalysisClustering:
        """The unfitted procedure. Notebook 03 fits it and notebook 04 validates it, so they cannot differ."""
        p = self.parameters
        shared: dict[str, Any] = {"random_state": p.seed, "n_jobs": p.n_jobs}
        nbs = NBS(cohort.network, **p.nbs.model_dump(), **shared)
        return CatalysisClustering(
            nbs, self.generator(), n_candidates=p.wgan.n_samples, **p.catalysis.model_dump(), **shared
        )

    def validation(self, cohort: MutationCohort) -> tuple[Validation | None, str]:
        """The held-out validation, or why there is none: a fold can be too small where the cohort is not."""
        p = self.parameters
        if not p.validates:
            return None, "Set validation.enabled to find out."
        folds, permutations = p.validation.n_folds, p.validation.n_permutations
        try:
            return validate(
                self.model(cohort), cohort.mutations, cohort.survival, folds, permutations, p.seed, p.n_jobs
            ), ""
        except InputError as error:
            return None, str(error)

    def keep_model(self, assigner: Assigner, cohort: MutationCohort) -> None:
        """Save the model with the list under ``data.genes``, to which new patients are then held too."""
        spec, panel = self.parameters.data, None
        if spec.genes is not None:
            matcher = GeneMatcher(False if spec.simulated else spec.gene_aliases, cohort.entrez, Account())
            panel = sorted(
                {*cohort.mutations, *matcher.listed(spec.genes, [*cohort.network, *cohort.mutations])}
            )
        save_model(assigner, self.path / "model", panel=panel)

    def checkpoints(self) -> dict[str, Any]:
        """Arguments for ``WGAN.fit`` with which stopped training goes on from its last checkpoint."""
        key = digest(self.folder.plan[self.stage], checksum(self.file("cohort/values.npz")))
        path, resume = self.folder.work / f"checkpoint-{key}.npz", None
        for outdated in set(self.folder.work.glob("checkpoint-*.npz")) - {path}:
            outdated.unlink()
        with contextlib.suppress(*storage.DAMAGED):
            resume = read_arrays(path)
        return {"resume": resume, "on_checkpoint": partial(write_arrays, path, compress=False)}


def notebook_parameters(namespace: Mapping[str, Any]) -> Parameters:
    """The ``study`` file with the notebook's other parameters laid over it.

    Data from papermill, or in place of a demo's, starts from the defaults instead.
    """
    injected: set[str] = set()  # papermill only warns of a name that it injects in vain.
    for cell in namespace.get("In", []):
        if cell.startswith("# Parameters\n"):
            injected |= {
                ast.unparse(line.targets[0]) for line in ast.parse(cell).body if isinstance(line, ast.Assign)
            }
    names, study = {*Parameters.model_fields, *injected} - {"study"}, str(namespace.get("study"))
    given = {name: namespace[name] for name in names if namespace.get(name) is not None}
    new_data = isinstance(given.get("data"), dict) and {"cohort", "mutations", "expression"} & set(
        given["data"]
    )
    afresh = new_data and (
        study in ("demo", "demo_expression") or ("data" in injected and "study" not in injected)
    )
    settings, base = ({}, Path.cwd()) if afresh else read_study(study)
    if new_data:
        settings.pop("data", None)
    settings = merge(settings, given)
    if axes := sweep_axes(settings):
        raise InputError(
            f"A notebook takes one value for {', '.join(axes)}. Use `stratalyst run` for a sweep."
        )
    return check(settings, base)


def _simulate_first_stage(folder: Folder, parameters: Parameters) -> None:
    """Notebook 01 opens on the mutation demo, and a reader who goes on in order should not be stopped at 05."""
    page = Page(folder, FIRST)
    storage.write_cohort(page.path / "cohort", load_data(parameters.data))
    page.finish()
