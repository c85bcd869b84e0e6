"""Every parameter of a run, with its description, and the notebook that uses it. Nothing slow is imported here."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from stratalyst import defaults
from stratalyst.data.spec import WITH_SURVIVAL, DataSpec
from stratalyst.storage.files import safe_name

NOTEBOOKS = {  # For each kind of cohort, its notebooks in order, and the parameters that each is the first to use.
    "mutations": {
        "01_data_prep": ("data",),
        "02_wgan": ("seed", "wgan"),
        "03_catalysis": ("nbs", "catalysis", "catalysts_from"),
        "04_evaluation": ("validation", "evaluation", "independent"),
    },
    "expression": {"01_data_prep": ("data",), "05_efs_stability": ("seed", "selection", "independent")},
    "expression with survival": {
        "01_data_prep": ("data",),
        "07_expression_subtypes": (
            "seed",
            "wgan",
            "nbs",
            "catalysis",
            "validation",
            "evaluation",
            "independent",
        ),
    },
}
_FOR_MUTATIONS = ["validation.controls", "evaluation.k_range"] + [
    f"nbs.{key}"
    for key in ("n_rounds", "alpha", "penalty", "n_neighbors", "subsample", "n_iter", "max_patients")
]
STUDIES = ("data", "independent", "catalysts_from")
"""The sections that each name a study's files."""
CHOICE = ".stratalyst-study.json"
"""The file, in the notebooks' working folder, that holds what notebook 01's first cell set."""


def _count(name: str, default: Any, description: str, least: int = 0) -> Any:
    low, high = defaults.COUNTS[name]
    return Field(default, ge=max(low, least), le=high, description=f"{description} At most {high:,}.")


Share = Annotated[float, Field(gt=0, lt=1)]
Portion = Annotated[float, Field(gt=0, le=1)]
Clusters = Annotated[int, Field(ge=2, le=defaults.COUNTS["n_clusters"][1])]
Bootstraps = Annotated[int, Field(ge=1, le=defaults.COUNTS["n_bootstraps"][1])]
Names = Annotated[
    list[str] | None, BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class NBSParameters(Section):
    n_clusters: int = _count(
        "n_clusters",
        defaults.N_CLUSTERS,
        "Subtypes, k, of mutations or of expression. Colours repeat beyond 10.",
    )
    n_rounds: int = _count("n_rounds", defaults.N_ROUNDS, "Factorisations in the consensus.")
    alpha: float = Field(
        defaults.ALPHA, ge=0, lt=1, description="How far a mutation spreads over the network."
    )
    penalty: float = Field(defaults.PENALTY, ge=0, description="λ, the pull between neighbouring genes.")
    n_neighbors: int = _count(
        "n_neighbors", defaults.N_NEIGHBORS, "Genes, itself counted, to which the penalty ties a gene."
    )
    subsample: Portion = Field(defaults.SUBSAMPLE, description="The share of patients and genes in a round.")
    n_iter: int = _count("n_iter", defaults.N_ITER, "Steps of a factorisation, each worth five plain ones.")
    max_patients: int | None = _count(
        "max_patients",
        None,
        f"NBS and catalysis cluster a sample of this size, and assign the rest. By default {defaults.NBS_PATIENTS:,}, "
        f"or {defaults.RIVAL_PATIENTS:,} where they are only rivals.",
    )


class WGANParameters(Section):
    preset: Literal["compact", "paper", "paper_lung"] = Field(
        defaults.PRESET,
        description="`compact` trains in seconds; `paper` and `paper_lung` take hours on a CPU.",
    )
    n_steps: int | None = _count("n_steps", None, "Generator steps. By default 300, or the paper's 25,000.")
    device: str = Field(
        "auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="`cpu`, `cuda`, or `auto` for CUDA if present.",
    )
    n_samples: int = _count("n_candidates", defaults.N_CANDIDATES, "Candidates drawn.", least=10)


class CatalysisParameters(Section):
    metric: Literal["risk", "scm", "logrank", "none"] = Field(
        "risk",
        description="The subtypes delivered: `risk` is guided clustering, `scm` and `logrank` are the paper's "
        "catalysis, and `none` is NBS.",
    )
    size_floor: float = Field(
        defaults.SIZE_FLOOR, ge=0, le=1, description="In screening, the share of its size a subtype keeps."
    )
    horizon: float | None = Field(None, gt=0, description="Days of follow-up for the choice and the SCM.")


class ValidationParameters(Section):
    enabled: bool | None = Field(None, description="By default it runs, except under the paper's presets.")
    n_folds: int = _count("n_folds", defaults.N_FOLDS, "Cross-validation folds.")
    n_permutations: int = _count(
        "n_permutations",
        defaults.N_PERMUTATIONS,
        "Permutations for the p-value. They stop once the answer is no.",
    )
    rivals: bool = Field(True, description="Also score the other methods, and simple predictors.")
    controls: bool = Field(False, description="Also vary steering, generator, screening and network.")


class EvaluationParameters(Section):
    covariates: Names = Field(None, description="Clinical columns to adjust for. By default age and stage.")
    k_range: list[Clusters] = Field([], description="Values of k to compare by PAC and silhouette.")
    n_markers: int = _count("n_markers", defaults.N_MARKERS, "Marker genes for each subtype.")


class SelectionParameters(Section):
    method: Literal["stable", "cla", "cwa", "rfe"] = Field(
        "stable", description="The method that chooses the final signature. The study compares all four."
    )
    n_genes: int | None = Field(
        None, ge=1, description="The most genes in the signature. By default cross-validation sets its size."
    )
    signature_fraction: Share | None = Field(None, description="The same limit, as a share of all genes.")
    fdr: Share = Field(defaults.FDR, description="The false discovery rate that the signature holds.")
    covariates: Names = Field(
        None, description="Columns to adjust for, beside any batch, plate or site. `[]` adjusts for nothing."
    )
    fractions: list[Share] = Field(
        list(defaults.FRACTIONS),
        description="Sizes at which the methods are compared, as shares of all genes.",
    )
    n_subsamples: int = _count("n_subsamples", defaults.N_SUBSAMPLES, "Training sets, of 90% of the samples.")
    n_bootstraps: int = _count("n_bootstraps", defaults.N_BOOTSTRAPS, "Bootstrap samples in an ensemble.")
    drop_fraction: Share = Field(
        defaults.DROP_FRACTION, description="The share of genes that an RFE round drops."
    )
    C: Annotated[float, Field(gt=0)] | Literal["search"] = Field(
        1.0,
        description="The SVM's cost of a margin violation, or `search` for a grid search in each training set.",
    )
    n_shuffles: int = _count(
        "n_shuffles", defaults.N_SHUFFLES, "Shuffles of the labels, which show the level of chance.", least=19
    )
    sensitivity_subsamples: int = _count("n_subsamples", 30, "Training sets for each sensitivity analysis.")
    sensitivity_bootstraps: list[Bootstraps] = Field(
        [1, 5, 10, 20, 40, 60], min_length=1, description="Ensemble sizes compared in the first of them."
    )
    sensitivity_drop_fractions: list[Portion] = Field(
        [0.1, 0.2, 0.5, 1.0],
        min_length=1,
        description="Shares dropped per round in the second. At 1, a single SVM ranks all genes.",
    )

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.n_genes and self.signature_fraction:
            raise ValueError("set `n_genes` or `signature_fraction`, not both")
        return self

    def compared_at(self, n_all: int) -> float:
        """The share of all genes at which the methods are compared in detail: the signature's limit, or else 1%."""
        if self.n_genes:
            return min(self.n_genes / n_all, 1.0)
        return self.signature_fraction or defaults.SIGNATURE_FRACTION


class Parameters(Section):
    name: str | None = Field(None, description="The run's folder and title. By default the file's name.")
    out: Path = Field(Path("results"), description="The folder that holds the runs.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds everything. One seed gives one result.")
    n_jobs: int = Field(
        -1, le=4096, description="Workers, at most 4,096; -1 is all cores. It changes no result."
    )
    scheduler: str | None = Field(None, description="A Dask scheduler's address, to use a cluster's workers.")
    notebooks: Path | None = Field(None, description="A folder of your own copies of the notebooks.")
    data: DataSpec
    independent: DataSpec | None = Field(
        None,
        description="A second cohort on which to test the model. It takes the keys of `data`, "
        "and inherits `gene_aliases`; for mutations also `genes`, `endpoint` and `variant_classes`.",
    )
    catalysts_from: DataSpec | None = Field(
        None,
        description="A larger study of the same cancer, whose patients and outcomes inform guided clustering of "
        "mutations. It takes the same keys as `independent`.",
    )
    wgan: WGANParameters = WGANParameters()
    nbs: NBSParameters = NBSParameters()
    catalysis: CatalysisParameters = CatalysisParameters()
    validation: ValidationParameters = ValidationParameters()
    evaluation: EvaluationParameters = EvaluationParameters()
    selection: SelectionParameters = SelectionParameters()

    @model_validator(mode="before")
    @classmethod
    def _infer_analysis(cls, given: Any) -> Any:
        """A named cohort of expression may serve either question. Setting k asks for subtypes, of both studies."""
        data = given.get("data") if isinstance(given, dict) else None
        if not isinstance(data, dict):
            return given
        wants_subtypes = data.get("survival") is not None or data.get("analysis") == "subtypes"
        if wants_subtypes or (given.get("nbs") and not data.get("analysis")):
            for key in ("data", "independent"):
                if isinstance(own := given.get(key), dict) and own.get("cohort") in WITH_SURVIVAL:
                    given = given | {key: {"analysis": "subtypes"} | own}
        return given

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.n_jobs == 0:
            raise ValueError("n_jobs cannot be 0")
        if self.scheduler:
            self.n_jobs = -1
        subtyping = ("wgan", "nbs", "catalysis", "validation", "evaluation")
        for name in subtyping if self.data.kind == "expression" else ("selection",):
            given, default = getattr(self, name), type(self).model_fields[name].default
            if given and (default is None or given.model_dump() != default.model_dump()):
                raise ValueError(f"`{name}` does not apply to a cohort of {self.data.kind}")
        for name in _FOR_MUTATIONS if self.data.kind != "mutations" else ():
            section, key = name.split(".")
            if getattr(own := getattr(self, section), key) != type(own).model_fields[key].default:
                raise ValueError(f"`{name}` applies to mutations only")
        if self.catalysts_from and (self.data.kind != "mutations" or self.catalysis.metric != "risk"):
            raise ValueError(
                "`catalysts_from` applies to mutations under `catalysis.metric: risk`, the default"
            )
        for name, study in self.studies.items():
            setattr(self, name, self._with_inherited(name, study))
        return self

    def _with_inherited(self, name: str, study: DataSpec) -> DataSpec:
        if study.kind != self.data.kind:
            raise ValueError(f"`{name}` must be a cohort of {self.data.kind}, as `data` is")
        shared = {"endpoint", "gene_aliases"}
        if study.kind == "mutations":
            shared |= {"genes"} if study.cohort else {"genes", "variant_classes", "filters"}
        return study.model_copy(
            update={key: getattr(self.data, key) for key in shared - study.model_fields_set}
        )

    @property
    def studies(self) -> dict[str, DataSpec]:
        return {name: study for name in STUDIES if (study := getattr(self, name))}

    @property
    def covariates(self) -> list[str] | None:
        return (self.selection if self.data.kind == "expression" else self.evaluation).covariates

    @property
    def nbs_patients(self) -> int:
        is_rival = self.catalysis.metric == "risk"
        return self.nbs.max_patients or (defaults.RIVAL_PATIENTS if is_rival else defaults.NBS_PATIENTS)

    @property
    def validates(self) -> bool:
        return self.wgan.preset == "compact" if self.validation.enabled is None else self.validation.enabled

    @property
    def title(self) -> str:
        return self.name or self.data.cohort or "study"

    @property
    def folder(self) -> Path:
        return self.out / safe_name(self.title)

    def header(self, source: dict[str, str]) -> dict[str, Any]:
        """What opens the run's ``run.json``."""
        return {
            "name": self.title,
            "source": source,
            "seed": self.seed,
            "parameters": self.model_dump(mode="json"),
        }
