"""Every parameter of a run, with its default and its description. Nothing slow is imported here."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from stratalyst.data.spec import DataSpec
from stratalyst.workflow.selection_parameters import SelectionParameters

Clusters = Annotated[int, Field(ge=2, le=20)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class NBSParameters(Section):
    """Network-based stratification."""

    n_clusters: Clusters = Field(
        4, description="The number of subtypes, k, from 2 to 20. Colours repeat beyond 10."
    )
    n_rounds: int = Field(300, ge=1, description="Factorisations in the consensus.")
    alpha: float = Field(0.7, ge=0, lt=1, description="How far a mutation spreads over the network.")
    penalty: float = Field(
        200.0, ge=0, description="λ, the pull between neighbouring genes in a factorisation."
    )
    n_neighbors: int = Field(11, ge=1, description="Genes, itself counted, to which the penalty ties a gene.")
    subsample: float = Field(
        0.8, gt=0, le=1, description="The share of patients and genes drawn for a round."
    )
    n_iter: int = Field(50, ge=1, description="Accelerated steps of a factorisation, each worth five plain.")


class WGANParameters(Section):
    """The generator of candidates."""

    preset: Literal["compact", "paper", "paper_lung"] = Field(
        "compact", description="`compact` trains in seconds; `paper` and `paper_lung` take hours on a CPU."
    )
    n_steps: int | None = Field(
        None, ge=1, description="Generator steps. By default 1,500, or the paper's 25,000."
    )
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="`cpu`, `cuda`, or `auto` for CUDA if it is there.",
    )
    n_samples: int = Field(1000, ge=10, le=20_000, description="Candidates drawn, up to 20,000.")


class CatalysisParameters(Section):
    """The choice of catalysts."""

    metric: Literal["risk", "scm", "logrank"] = Field(
        "risk", description="`risk` is guided catalysis. `scm` and `logrank` are the paper's screening."
    )
    size_floor: float = Field(
        0.8, ge=0, le=1, description="In screening, the share of its size a subtype keeps."
    )
    horizon: float | None = Field(
        None, gt=0, description="Days of follow-up used for the choice and the SCM."
    )


class ValidationParameters(Section):
    """Held-out validation."""

    enabled: bool | None = Field(
        None, description="By default it runs, except under the paper's WGAN presets."
    )
    n_folds: int = Field(5, ge=2, description="Cross-validation folds.")
    n_permutations: int = Field(199, ge=0, description="At most this many; they stop once the answer is no.")
    controls: bool = Field(
        False, description="Also try other generators, no screening and a shuffled network."
    )


class EvaluationParameters(Section):
    """The description of the subtypes."""

    covariates: list[str] | None = Field(
        None, description="Clinical columns for the Cox model. By default age and stage, where present."
    )
    k_range: list[Clusters] = Field([], description="Values of k to compare by PAC and silhouette.")
    n_markers: int = Field(8, ge=1, le=50, description="Marker genes for each subtype.")

    @field_validator("covariates", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Parameters(Section):
    """One run."""

    name: str | None = Field(
        None, description="The run's folder and title. By default the parameter file's name."
    )
    out: Path = Field(Path("results"), description="The folder that holds the runs.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds everything. One seed gives one result.")
    n_jobs: int = Field(-1, description="Workers; -1 is all cores. The result does not depend on it.")
    scheduler: str | None = Field(
        None, description="A Dask scheduler's address, to use all of a cluster's workers."
    )
    notebooks: Path | None = Field(None, description="A folder of your own copies of the notebooks.")
    data: DataSpec
    independent: DataSpec | None = Field(
        None,
        description="A second cohort on which to test the frozen model. It takes the keys of `data`, "
        "and inherits `genes`, `endpoint`, `gene_aliases` and `variant_classes`.",
    )
    wgan: WGANParameters = WGANParameters()
    nbs: NBSParameters = NBSParameters()
    catalysis: CatalysisParameters = CatalysisParameters()
    validation: ValidationParameters = ValidationParameters()
    evaluation: EvaluationParameters = EvaluationParameters()
    selection: SelectionParameters = SelectionParameters()

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.n_jobs == 0:
            raise ValueError("n_jobs cannot be 0")
        if self.scheduler:
            self.n_jobs = -1
        subtyping = ("independent", "wgan", "nbs", "catalysis", "validation", "evaluation")
        for name in subtyping if self.data.kind == "expression" else ("selection",):
            given, default = getattr(self, name), type(self).model_fields[name].default
            if given and (default is None or given.model_dump() != default.model_dump()):
                raise ValueError(f"`{name}` does not apply to a cohort of {self.data.kind}")
        if self.independent:
            if self.independent.kind != "mutations":
                raise ValueError("`independent` must be a cohort of mutations")
            shared = {
                "genes",
                "endpoint",
                "gene_aliases",
                *([] if self.independent.cohort else ["variant_classes"]),
            }
            unset = shared - self.independent.model_fields_set
            self.independent = self.independent.model_copy(
                update={key: getattr(self.data, key) for key in unset}
            )
        return self

    @property
    def validates(self) -> bool:
        return self.wgan.preset == "compact" if self.validation.enabled is None else self.validation.enabled

    @property
    def title(self) -> str:
        return self.name or self.data.cohort or "study"
