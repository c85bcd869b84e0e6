"""A fitted model on disk: ``model.json`` and the plain arrays of ``arrays.npz``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst import __version__
from stratalyst.errors import InputError
from stratalyst.subtyping.assignment import Assigner, NetworkSpace, PlainSpace, Rule
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.workflow.files import checksum, read_arrays, read_json, write_arrays, write_json
from stratalyst.workflow.storage import DAMAGED

FORMAT = 1


@dataclass
class SavedModel:
    assigner: Assigner
    panel: list[str] | None
    """The genes that the training cohort was restricted to, if it was."""

    @property
    def genes(self) -> list[str]:
        """The names under which the model knows genes."""
        space = self.assigner.space
        known = (
            space.columns if isinstance(space, PlainSpace) else np.union1d(space.network.genes, space.drivers)
        )
        return known.tolist()

    def assign(self, X: Any, *, check_burden: bool = True) -> pd.DataFrame:
        """``subtype``, ``confidence`` and ``flag`` for each row."""
        if self.panel is not None:
            X = X.loc[:, X.columns.isin(self.panel)]
        return self.assigner.assign(X, check_burden=check_burden)

    def predict(self, X: Any) -> np.ndarray:
        return self.assign(X)["subtype"].to_numpy()


def save_model(model: Any, folder: str | Path, *, panel: list[str] | None = None) -> None:
    """Save a fitted `NBS` or `CatalysisClustering`, or its ``assigner_``. No patient's profile is stored,
    except where a clusterer has no centres and new points take the label of the nearest training point."""
    assigner, folder = getattr(model, "assigner_", model), Path(folder)
    if not isinstance(assigner, Assigner):
        raise InputError("Only a fitted NBS or CatalysisClustering can be saved.")
    space, arrays = assigner.space, {**vars(assigner.rule), "training_burden": assigner.burden}
    facts: dict[str, Any] = {"format": FORMAT, "written_by": __version__, "temperature": assigner.temperature}
    if isinstance(space, NetworkSpace):
        facts |= {"space": "network", "alpha": space.alpha}
        arrays |= {**vars(space.network), "reference": space.reference, "drivers": space.drivers}
    else:
        facts |= {"space": "plain", "absent_is_zero": space.absent_is_zero}
        arrays |= {"columns": space.columns}
    write_arrays(folder / "arrays.npz", arrays)
    write_json(folder / "model.json", facts | {"panel": panel, "sha256": checksum(folder / "arrays.npz")})


def load_model(folder: str | Path) -> SavedModel:
    """Load from the folder given to `save_model`, or from a run's folder."""
    folder = Path(folder)
    folder = folder / "model" if (folder / "model").is_dir() else folder
    if not (folder / "model.json").is_file():
        raise InputError(f"{folder} holds no model. Give the folder of a finished run on mutations.")
    try:
        facts = read_json(folder / "model.json")
        if facts["format"] > FORMAT:
            raise InputError(
                f"The model in {folder} has format {facts['format']}, and this stratalyst reads up to {FORMAT}. "
                "Upgrade stratalyst to use it."
            )
        if checksum(folder / "arrays.npz") != facts["sha256"]:
            raise ValueError("arrays.npz does not match its checksum")
        held = read_arrays(folder / "arrays.npz")
        space: NetworkSpace | PlainSpace
        if facts["space"] == "network":
            network = GeneNetwork(held["genes"], held["edges"])
            space = NetworkSpace(
                network, facts["alpha"], held["reference"], held["drivers"], held["training_burden"]
            )
        else:
            space = PlainSpace(held["columns"], facts["absent_is_zero"])
        rule = Rule(held["weights"], held["offsets"], held["labels"])
        return SavedModel(
            Assigner(space, rule, facts["temperature"], held["training_burden"]), facts["panel"]
        )
    except InputError:
        raise
    except (*DAMAGED, TypeError) as error:
        raise InputError(
            f"The model in {folder} is damaged or truncated ({error}). Copy or fit it again."
        ) from error
