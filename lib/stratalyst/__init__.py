"""Cancer subtypes and stable biomarkers, with held-out evidence."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that the command line answers at once and torch loads only to train.
_PUBLIC = {
    "InputError": "errors",
    "read_mutations": "data.mutations",
    "read_survival": "data.survival",
    "read_network": "data.network",
    "read_expression": "data.expression",
    "load_cohort": "data.named",
    "NBS": "subtyping.nbs",
    "WGAN": "subtyping.wgan",
    "CatalysisClustering": "subtyping.catalysis",
    "scm": "survival.scm",
    "validate": "evaluation.validation",
    "save_model": "workflow.model",
    "load_model": "workflow.model",
    "SVMRFE": "selection.rfe",
    "EnsembleRFE": "selection.ensemble",
    "StableSelector": "selection.stable",
    "stability_study": "selection.study",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'stratalyst' has no attribute {name!r}")
    return getattr(import_module(f"stratalyst.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
