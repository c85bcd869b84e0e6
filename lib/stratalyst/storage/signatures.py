"""A signature as the two files of a model."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.load import load_new_samples
from stratalyst.selection.classifier import Classifier
from stratalyst.selection.discriminant import Discriminant

_NOTICE = "For research use only. The probabilities suppose that the classes are as common as they were in training."


@dataclass(frozen=True, eq=False, repr=False)
class SavedSignature(Classifier):
    """Gives new samples a class, with ``assign``, and reads their files as the training cohort's were read."""

    def read_samples(self, *, recentre: bool = False, **data: Any) -> ExpressionCohort:
        """New samples from ``expression=`` and any other keys of `load_cohort`, under the signature's gene names.

        They get the training samples' ``transform``, unless they are of another platform, to ``recentre``.
        """
        wanted = pd.Series(self.symbols, self.genes).astype(str).rename(str)
        return load_new_samples(data, wanted, self.reading, recentre)

    def assign_file(
        self, file: Path, data: dict[str, Any], recentre: bool
    ) -> tuple[pd.DataFrame, Account, str]:
        """For the command: the samples' classes, how they were read, and how far to trust them."""
        new = self.read_samples(recentre=recentre, **data | {"expression": file})
        words = [self.describe_samples(new.expression, recentre=recentre), self.verdict, _NOTICE]
        return self.assign(new.expression, recentre=recentre), new.account, "\n".join(words)


def parts_of(signature: Classifier) -> tuple[dict[str, Any], dict[str, Any]]:
    """What goes in ``model.json``, and the arrays."""
    facts = {field.name: getattr(signature, field.name) for field in fields(Classifier)}
    arrays = vars(facts.pop("discriminant"))
    facts |= {name: facts[name].tolist() for name in ("genes", "symbols", "classes")}
    return {"signature": facts}, arrays


def from_parts(facts: dict[str, Any], arrays: dict[str, Any]) -> SavedSignature:
    names: dict[str, Any] = {name: np.array(facts[name], object) for name in ("genes", "symbols", "classes")}
    return SavedSignature(**facts | names, discriminant=Discriminant(**arrays))
