"""Subtypes for the patients in a file."""

from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data.cohort import Account, MutationCohort
from stratalyst.data.load import load_new_patients
from stratalyst.data.spec import DataSpec
from stratalyst.subtyping.network import set_up_cache
from stratalyst.workflow.folder import read_record
from stratalyst.workflow.model import SavedModel, load_model
from stratalyst.workflow.storage import cached_set_up
from stratalyst.workflow.study import check

NOTICE = "For research use only. Confidence is of membership in the subtype, and is not a prognosis."
_READ_ALIKE = ("variant_classes", "gene_aliases")


def read_for(model: SavedModel, spec: DataSpec) -> MutationCohort:
    """New patients, their genes named as the model names them."""
    return load_new_patients(spec, sorted({*model.genes, *(model.panel or ())}))


def assign_file(run: Path, mutations: Path, options: dict[str, Any]) -> tuple[pd.DataFrame, Account]:
    """A row for each patient, and the account of the reading. Variants count as they did in training."""
    model, trained = load_model(run), read_record(run).get("parameters", {}).get("data", {})
    data = {key: trained.get(key) for key in _READ_ALIKE} | options | {"mutations": mutations}
    cohort = read_for(model, check({"data": data}, Path.cwd()).data)
    set_up_cache.store = cached_set_up
    table = model.assign(cohort.mutations).rename_axis("patient")
    for flag, flagged in table[table["flag"] != ""].groupby("flag"):
        cohort.account.note(f"Flagged: {flag}", flagged.index)
    return table.assign(use="research use only"), cohort.account
