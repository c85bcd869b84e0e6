"""The ``data:`` section of a parameter file. It imports nothing slow, so that it is checked at once."""

from collections.abc import Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from stratalyst.checking import checked
from stratalyst.data import layout
from stratalyst.data.layout import InMemory
from stratalyst.errors import InputError

MUTATION_COHORTS = ("ovarian", "lung", "uterine", "bladder", "head_neck", "glioma", "msk_met", "demo")
EXPRESSION_COHORTS = (
    "leukemia",
    "colon",
    "lymphoma",
    "prostate",
    "srbct",
    "freije",
    "phillips",
    "scanb",
    "vdx",
    "demo_expression",
    "demo_subtypes",
)
WITH_SURVIVAL = ("freije", "phillips", "scanb", "demo_subtypes")
NETWORKS = {"humannet": "HumanNet90_Symbol.txt", "cancer_subnetwork": "CancerSubnetwork.txt"}
DEFAULT_NETWORK = "cancer_subnetwork"
GENE_SETS = {"oncogenic": "oncogenic_sig_patwhays.tsv", "hallmark": "h.all.v7.0.symbols.gmt"}
_BUILT_IN = {"network": [*NETWORKS], "panels": ["none"], "gene_sets": [*GENE_SETS, "none"]}
"""The keys that take one of these names, or else a path."""

_as_list = BeforeValidator(lambda value: value if isinstance(value, list | tuple | set) else [value])
# YAML reads `no` as false and `007` as 7. The types are kept, so that matching can allow for that.
Value = bool | int | float | str
Values = Annotated[list[Value], _as_list, Field(min_length=1)]
Unit = Literal["days", "weeks", "months", "years"]
Orientation = Literal["genes_in_rows", "genes_in_columns"]
Mark = Literal[".", ","]

SOURCES = ("cohort", "mutations", "expression")
"""The keys of which one says where a cohort comes from."""
_PATHS = "mutations survival samples panels network network_info expression labels annotation genes gene_sets"
_OF_MUTATIONS = (
    "mutations samples network network_info min_score gene_column class_column variant_classes sample_column "
    "missing_as_unmutated panels filters"
)
_OF_SURVIVAL = "survival endpoint time_column status_column time_unit event_values start_column date_order"
_OF_EXPRESSION = (
    "expression labels label_column groups annotation symbol_column transform min_cpm analysis batch_column"
)
_NOT_FOR = {
    "mutations": _OF_EXPRESSION,
    "expression": f"{_OF_MUTATIONS} {_OF_SURVIVAL}",
    "expression with survival": _OF_MUTATIONS,
}
_FOR_NAMED = (
    "cohort keep genes endpoint network network_info min_score gene_aliases transform min_cpm annotation "
    "symbol_column sheets decimal gene_sets analysis"
)


def check_cohort(name: str) -> str:
    """The name of a named cohort, or an error that offers the nearest one."""
    known = MUTATION_COHORTS + EXPRESSION_COHORTS
    if name not in known:
        hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name.lower(), known, n=1))
        raise InputError(f"There is no cohort named {name!r}.{hint} The cohorts are {', '.join(known)}.")
    return name


def in_memory(value: Any, key: str) -> Any:
    """A frame or graph that was given for ``key``, wrapped so that it prints as its name. Anything else as it is."""
    if key == "genes" and hasattr(value, "tolist"):
        return value.tolist()
    is_object = hasattr(value, "iloc") or hasattr(value, "edges")
    return InMemory(value, f"the {key} {type(value).__name__}") if is_object else value


def _path_or_object(value: Any, info: ValidationInfo) -> Path | InMemory:
    value = in_memory(value, str(info.field_name))
    if isinstance(value, InMemory):
        return value
    if not isinstance(value, str | PathLike | int | float):
        raise ValueError("give the path of a file, or a DataFrame")
    return Path(str(value))


def _name_or_object(value: Any, info: ValidationInfo) -> str | InMemory:
    source = _path_or_object(value, info)
    return source if isinstance(source, InMemory) else str(source)


Source = Annotated[Path | InMemory, PlainValidator(_path_or_object), PlainSerializer(str, when_used="json")]
NameOrSource = Annotated[
    str | InMemory, PlainValidator(_name_or_object), PlainSerializer(str, when_used="json")
]
Genes = Annotated[
    Path | Annotated[list[str], Field(min_length=1)], BeforeValidator(lambda value: in_memory(value, "genes"))
]


def absolute_paths(data: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """The paths among a ``data`` section's values, made absolute."""
    paths = {key: Path(data[key]) for key in _PATHS.split() if isinstance(data.get(key), str | Path)}
    for key, names in _BUILT_IN.items():
        if key in paths and str(paths[key]).lower() in names:
            del paths[key]
    # A frame or graph is recorded as "<its name>", which is no path.
    paths = {key: path for key, path in paths.items() if not str(path).startswith("<")}
    found = {key: (base / path.expanduser()).absolute() for key, path in paths.items()}
    return {key: str(path) if key in _BUILT_IN else path for key, path in found.items()}


def _option(description: str) -> Any:
    return Field(default=None, description=description)


class Options(BaseModel):
    """The parameters of the ``data:`` section, which the single readers share."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    cohort: str | None = _option(f"A named cohort: {', '.join(MUTATION_COHORTS + EXPRESSION_COHORTS)}.")

    mutations: Source | None = _option(
        "A MAF or other table of calls, a folder of them, a cBioPortal study, or a matrix. Archives will do."
    )
    survival: Source | None = _option(
        "The clinical table (CSV, TSV or xlsx), or a GDC export. A cBioPortal study has its own."
    )
    samples: Source | None = _option(
        "A table of the sequenced samples and their patients. A cBioPortal study has its own."
    )
    panels: NameOrSource | None = _option(
        "The genes of each gene panel: a file or folder in cBioPortal's form, or a table. `none` ignores panels."
    )
    network: NameOrSource | None = _option(
        f"An edge list, SIF, GraphML, STRING or BioGRID file, or a built-in network: {', '.join(NETWORKS)}. "
        f"By default a named cohort's own, else {DEFAULT_NETWORK}."
    )
    network_info: Source | None = _option("STRING's protein info file, if it is not beside the links file.")
    gene_sets: Annotated[str, BeforeValidator(str)] | None = _option(
        f"The sets that describe subtypes or a signature: a GMT file, {', '.join(GENE_SETS)} or none. By default "
        "oncogenic, and hallmark for expression."
    )
    min_score: float | None = _option(
        "Keep edges of at least this score. By default 700 of 1,000 for STRING links, else every edge."
    )
    endpoint: str = Field(
        default="OS", pattern="[A-Za-z]", description="The outcome: OS, PFI, DFS or another in the table."
    )
    patient_column: str | None = _option("The id column of the survival or label table.")
    time_column: str | None = _option("The survival table's column of times.")
    status_column: str | None = _option("The survival table's column that says who had the event.")
    time_unit: Unit | None = _option("The unit of the times. By default the one in the column's name.")
    start_column: str | None = _option("The date from which time runs, where the times are dates.")
    date_order: Literal["day_first", "month_first"] | None = _option("How to read a date such as 01/02/2020.")
    event_values: Values | None = _option("The status codes that mean an event; the others mean censored.")
    sample_column: str | None = _option("The mutation table's column of sample or patient ids.")
    gene_column: str | None = _option("The mutation table's column of genes.")
    class_column: str | None = _option("The mutation table's column of variant classes.")
    variant_classes: Annotated[list[str], _as_list] | None = _option(
        "The variant classes that count as mutations: `non_silent` (the default), `all`, or class names."
    )
    filters: Annotated[list[str], _as_list] | None = _option(
        "Words under FILTER that pass, beside PASS; or `all`."
    )
    missing_as_unmutated: bool = Field(
        default=False,
        description="Read a matrix's missing values as 0. Otherwise those patients, if few, are left out.",
    )
    gene_aliases: bool | None = _option(
        "Match Entrez ids and old symbols by NCBI's table: true insists, false never does. By default it "
        "is used, and if it cannot be fetched the account says so."
    )

    expression: Source | None = _option(
        "An expression matrix (CSV, TSV, xlsx, GCT or a GEO series matrix), or a folder of read counts."
    )
    labels: Source | None = _option(
        "A table of samples and classes, or a CLS file. GEO files have their own."
    )
    analysis: Literal["signature", "subtypes"] | None = _option(
        "What to find in expression. By default subtypes if `survival` or `nbs` is given, and else a signature."
    )
    label_column: str | None = _option("The column, or GEO characteristic, that holds the classes.")
    groups: str | None = _option("The column that names each sample's patient, to keep a patient's together.")
    batch_column: str | None = _option("A column of batches whose name does not say so.")
    annotation: Source | None = _option("A table of probes and their gene symbols, such as a GEO platform.")
    symbol_column: str | None = _option("The annotation table's column of symbols.")
    transform: Literal["none", "log2", "log_cpm", "centre"] | None = _option(
        "log2(x + 1), log2(counts per million + 1), x less the sample's mean, or none. By default the format's."
    )
    min_cpm: float = Field(
        default=1.0, ge=0, description="log_cpm keeps genes that reach this in a tenth of the samples."
    )

    keep: dict[str, Values] = Field(
        default={}, description="Keep the patients with one of the listed values in each clinical column."
    )
    genes: Genes | None = _option("Restrict the cohort to these genes: a list, or a file with one a line.")
    orientation: Orientation | None = _option("Which way round a matrix is, if its names do not show it.")
    decimal: Mark | None = _option("The decimal mark, where a number like 1,234 could be read two ways.")
    sheets: dict[Literal["mutations", "survival", "network", "expression", "labels"], str] = Field(
        default={}, description="The sheet to read from each workbook. By default the first with a table."
    )

    @field_validator("endpoint")
    @classmethod
    def _abbreviation_in_capitals(cls, name: str) -> str:
        return name.upper() if len(name) <= 4 else name


def reader_options(reader: str, usable: str, given: Mapping[str, Any]) -> Options:
    """A single reader's source and options. One that is not among the ``usable`` would be ignored, and is refused."""
    options = checked(Options, given)
    if ignored := [name for name in given if name not in usable.split()]:
        raise InputError(
            f"{reader} would ignore `{ignored[0]}`. Give it to st.load_cohort, which applies every key of `data`. "
            f"{reader} takes {', '.join(usable.split()[1:])}."
        )
    return options.model_copy(update=absolute_paths(dict(options), Path()))


class DataSpec(Options):
    """Where a cohort comes from, and how to read its files where they do not say so themselves."""

    @field_validator("cohort")
    @classmethod
    def _known_cohort(cls, name: str | None) -> str | None:
        return None if name is None else check_cohort(name)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(getattr(self, key) is not None for key in SOURCES) != 1:
            raise ValueError("give exactly one of `cohort`, `mutations` and `expression`")
        has_survival = self.survival is not None or self.cohort in WITH_SURVIVAL
        if self.mutations is None and self.cohort not in MUTATION_COHORTS:
            wants_subtypes = self.survival is not None or self.cohort == "demo_subtypes"
            self.analysis = self.analysis or ("subtypes" if wants_subtypes else "signature")
        if self.analysis == "subtypes" and self.kind != "mutations" and not has_survival:
            raise ValueError("subtypes of expression need `survival`, which these data lack")
        if self.cohort in WITH_SURVIVAL and self.endpoint != "OS":
            raise ValueError(f"`endpoint`: the cohort {self.cohort!r} has OS only")
        changed = [name for name, value in self if value != type(self).model_fields[name].default]
        for name in changed:
            if name in _NOT_FOR[self.kind].split():
                other = "expression" if self.kind == "mutations" else "mutations"
                raise ValueError(f"`{name}` applies to a cohort of {other}, and this is one of {self.kind}")
            if self.cohort and name not in _FOR_NAMED.split():
                raise ValueError(f"`{name}` applies to your own files, not to the cohort {self.cohort!r}")
        return self

    @property
    def kind(self) -> Literal["mutations", "expression", "expression with survival"]:
        if self.mutations or self.cohort in MUTATION_COHORTS:
            return "mutations"
        return "expression with survival" if self.analysis == "subtypes" else "expression"

    def resolve(self, base: Path) -> Self:
        """A copy whose paths are absolute, ``base`` being the folder of the parameter file."""
        return self.model_copy(update=absolute_paths(dict(self), base))

    def files(self) -> list[Path]:
        """Every file of the user's that loading reads, with folders expanded and implied neighbours."""
        paths: dict[str, Any] = {key: Path(path) for key, path in absolute_paths(dict(self), Path()).items()}
        for key, path in paths.items():
            if not path.exists():
                built_in = f" The built-in ones are {', '.join(_BUILT_IN[key])}." if key in _BUILT_IN else ""
                raise InputError(f"data.{key}: {path} does not exist.{built_in}")
        implied: list[Path | None] = []
        if mutations := paths.pop("mutations", None):
            paths.setdefault("samples", layout.study_file(mutations, "SAMPLE_ATTRIBUTES"))
            paths.setdefault("survival", layout.study_file(mutations, "PATIENT_ATTRIBUTES"))
            implied += [*layout.mutation_files(mutations), layout.sequenced_list(mutations)]
            implied += [layout.study_file(mutations, "GENE_PANEL_MATRIX"), *layout.panel_files(mutations)]
        if survival := paths.get("survival"):
            paths["survival"] = layout.survival_file(survival)
            paths["follow-up"] = layout.follow_up_file(paths["survival"])
        if network := paths.get("network"):
            paths.setdefault("network_info", layout.string_info(network))
        if expression := paths.get("expression"):
            paths.setdefault("labels", layout.class_file(expression))
        given = [file for path in filter(None, paths.values()) for file in layout.files_in(path)]
        return list(dict.fromkeys([*filter(None, implied), *given]))
