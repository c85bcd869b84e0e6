"""A fitted model on disk: ``model.json`` and the plain arrays of ``arrays.npz``. The two are all that it needs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst import __version__
from stratalyst.checking import checked
from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.load import load_new_patients, load_new_samples
from stratalyst.data.spec import DataSpec
from stratalyst.errors import InputError
from stratalyst.selection.classifier import Classifier
from stratalyst.storage.files import DAMAGED, checksum, read_arrays, read_json, write_arrays, write_json
from stratalyst.storage.signatures import from_parts, parts_of
from stratalyst.subtyping.assays import Assay
from stratalyst.subtyping.assignment import Assigner, Findings, frozen
from stratalyst.subtyping.components import ComponentSpace
from stratalyst.subtyping.network import GeneNetwork
from stratalyst.subtyping.rules import Rule, unchanged_numbers
from stratalyst.subtyping.spaces import DriverSpace, NetworkSpace, PlainSpace, Space

FORMAT = 2
_NOTICE = "For research use only. Confidence is of membership in the subtype, and is not a prognosis."
_READING = ("variant_classes", "filters", "gene_aliases", "panel")
_READING_EXPRESSION = ("transform", "genes_read", "repeated")
_FINDINGS_OF_FORMAT_1 = {
    "evidence": "not recorded",
    "verdict": "This model comes from stratalyst 0.1, which stored no verdict. Read the one in its run's report.",
}


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Assigner):
    """Gives new patients subtypes, with ``assign``, and reads their files as the training cohort's were read."""

    @property
    def genes(self) -> list[str]:
        """The names under which the model knows genes."""
        seen = self.assay.genes if self.assay else ()
        return sorted(map(str, {*self.space.genes, *seen, *(self.reading.get("panel") or ())}))

    def read_patients(self, **data: Any) -> MutationCohort:
        """New patients from ``mutations=`` and any other keys of `load_cohort`, under the model's gene names.

        The variants that counted in training count here, unless ``variant_classes`` says otherwise.
        """
        data = {key: value for key, value in data.items() if value is not None}
        data.setdefault("gene_aliases", self.reading.get("gene_aliases"))
        if "cohort" not in data:
            data = {key: self.reading.get(key) for key in ("variant_classes", "filters")} | data
        return load_new_patients(checked(DataSpec, data).resolve(Path.cwd()), self.genes)

    def read_samples(self, *, recentre: bool = False, **data: Any) -> ExpressionCohort:
        """As `read_patients`, from ``expression=``. Another platform, to ``recentre``, keeps its own ``transform``."""
        return load_new_samples(data, pd.Series(self.genes, self.genes), self.reading, recentre)

    def assign_file(
        self, file: Path, data: dict[str, Any], recentre: bool
    ) -> tuple[pd.DataFrame, Account, str]:
        """For the command: the patients' subtypes, how they were read, and how far to trust them."""
        words = f"{self.findings.verdict}\n{_NOTICE}"
        if self.assay:
            if recentre:
                raise InputError("Only expression can be recentred, and this is a model of mutations.")
            patients = self.read_patients(**data | {"mutations": file})
            return self.assign(patients.mutations), patients.account, words
        new = self.read_samples(recentre=recentre, **data | {"expression": file})
        new.account.count("Genes of the model found", new.expression.shape[1], f"of {len(self.genes):,}")
        table = self.assign(self.recentred(new.expression) if recentre else new.expression)
        return table.rename_axis("patient"), new.account, words

    def __repr__(self) -> str:
        return f"<A saved model of {len(np.unique(self.rule.labels))} subtypes>"


def save_model(model: Any, folder: str | Path, *, panel: list[str] | None = None) -> None:
    """Save a fitted estimator, or what `deliver` or `validate_signature` gives, with how its cohort was read.

    New patients are held to the genes of ``panel``, which by default is the cohort's ``genes`` list. No patient's
    profile is stored, except where a clusterer has no centres and new points take the nearest one's label.
    """
    folder = Path(folder).expanduser()
    signature = getattr(model, "classifier_", model)
    if isinstance(signature, Classifier):
        facts, arrays = parts_of(signature)
    else:
        facts, arrays = _subtyping_parts(frozen(model), panel)
    write_arrays(folder / "arrays.npz", arrays)
    stamp = {"format": FORMAT, "written_by": __version__}
    write_json(folder / "model.json", stamp | facts | {"sha256": checksum(folder / "arrays.npz")})


def _subtyping_parts(assigner: Assigner, panel: list[str] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    space = assigner.space
    arrays = {**vars(assigner.rule), "subtypes": assigner.subtypes}
    if assigner.assay:
        arrays |= {f"training_{name}": value for name, value in vars(assigner.assay).items()}
    facts: dict[str, Any] = {"temperature": assigner.temperature}
    if isinstance(space, NetworkSpace):
        facts |= {"space": "network", "alpha": space.alpha}
        arrays |= {**vars(space.network), "reference": space.reference, "drivers": space.drivers}
    elif isinstance(space, DriverSpace):
        facts |= {"space": "drivers", "alpha": space.alpha}
        arrays |= vars(space.network)
        arrays |= {name: getattr(space, name) for name in ("drivers", "centre", "axes", "shared")}
    elif isinstance(space, ComponentSpace):
        facts["space"] = "components"
        arrays |= vars(space)
    else:
        facts |= {"space": "plain", "absent_is_zero": space.absent_is_zero}
        arrays |= {"columns": space.columns}
    if assigner.risk_weights is not None:
        arrays["risk_weights"] = assigner.risk_weights
    facts |= _reading_in(assigner.reading) | {"findings": vars(assigner.findings)}
    if panel is not None:
        facts["panel"] = list(panel)
    return facts, arrays


def load_model(folder: str | Path) -> Any:
    """A `SavedModel` of subtypes or a `SavedSignature`, from a run's folder or one that `save_model` wrote."""
    folder = Path(folder).expanduser()
    folder = folder / "model" if (folder / "model").is_dir() else folder
    if not (folder / "model.json").is_file():
        raise InputError(f"{folder} holds no model. Give the folder of a finished run.")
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
        if "signature" in facts:
            return from_parts(facts["signature"], held)
        rule = Rule(held["weights"], held["offsets"], held["labels"])
        if facts["format"] == 1:
            held["subtypes"] = unchanged_numbers(rule)
            facts |= _reading_of_format_1(folder) | {"findings": _FINDINGS_OF_FORMAT_1}
        trained = {
            name.removeprefix("training_"): held[name] for name in held if name.startswith("training_")
        }
        assay = Assay(**trained) if len(trained.get("burden", ())) else None
        parts = _space(facts, held), rule, facts["temperature"], assay, held["subtypes"], _reading_in(facts)
        return SavedModel(*parts, held.get("risk_weights"), Findings(**facts["findings"]))
    except InputError:
        raise
    except (*DAMAGED, TypeError) as error:
        raise InputError(
            f"The model in {folder} is damaged or truncated ({error}). Copy or fit it again."
        ) from error


def _reading_in(facts: dict[str, Any]) -> dict[str, Any]:
    present = [key for key in _READING_EXPRESSION if key in facts]
    return {key: facts.get(key) for key in (*_READING, *present)}


def _space(facts: dict[str, Any], held: dict[str, Any]) -> Space:
    if facts["space"] == "plain":
        return PlainSpace(held["columns"], facts["absent_is_zero"])
    if facts["space"] == "components":
        return ComponentSpace(held["genes"], held["centre"], held["spread"], held["axes"])
    network = GeneNetwork(held["genes"], held["edges"])
    if facts["space"] == "drivers":
        parts = held["drivers"], held["centre"], held["axes"], held["training_burden"]
        shared = held.get("shared", np.array([], str))
        return DriverSpace(network, facts["alpha"], *parts, shared)
    return NetworkSpace(network, facts["alpha"], held["reference"], held["drivers"], held["training_burden"])


def _reading_of_format_1(folder: Path) -> dict[str, Any]:
    """Format 1 left the variant classes in the record of the run that holds the model, if there is one."""
    with suppress(*DAMAGED, TypeError):
        record = read_json(folder.resolve().parent / "run.json")
        if folder.resolve().name == "model":
            return {key: record["parameters"]["data"][key] for key in ("variant_classes", "gene_aliases")}
    return {}
