"""The ``selection:`` section of a parameter file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[int, Field(ge=1)]


class SelectionParameters(BaseModel):
    """The gene signature, and the stability study that stands behind it."""

    model_config = ConfigDict(extra="forbid")

    method: Literal["stable", "cla", "cwa", "rfe"] = Field(
        "stable", description="The method that chooses the final signature. The study compares all four."
    )
    signature_fraction: Share = Field(0.01, description="The size of the signature, as a share of all genes.")
    fractions: list[Share] = Field(
        [0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5],
        description="Further signature sizes at which the study is scored, as shares of all genes.",
    )
    n_subsamples: int = Field(
        500, ge=2, description="Training sets drawn for the study, each with 90% of the samples."
    )
    n_bootstraps: Count = Field(40, description="Bootstrap samples in an ensemble.")
    drop_fraction: Share = Field(0.2, description="The share of the remaining genes that an RFE round drops.")
    C: Annotated[float, Field(gt=0, allow_inf_nan=False)] | Literal["search"] = Field(
        1.0,
        description="The cost of a margin violation in SVM-RFE, or `search` for a 5-fold grid search "
        "inside each training set.",
    )
    n_shuffles: int = Field(
        39, ge=19, description="Small studies with shuffled labels, which the signature's AUC must beat."
    )
    sensitivity_subsamples: int = Field(
        30, ge=2, description="Training sets drawn for each of the two sensitivity analyses."
    )
    sensitivity_bootstraps: list[Count] = Field(
        [1, 5, 10, 20, 40, 60], min_length=1, description="Ensemble sizes compared in the first of them."
    )
    sensitivity_drop_fractions: list[Annotated[float, Field(gt=0, le=1)]] = Field(
        [0.1, 0.2, 0.5, 1.0],
        min_length=1,
        description="Shares dropped per round compared in the second. At 1, a single SVM ranks all genes.",
    )
