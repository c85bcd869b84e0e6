"""Which stages a run has, and the fingerprint of everything that each one depends on."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from stratalyst.errors import InputError
from stratalyst.workflow.files import checksum, digest, read_json
from stratalyst.workflow.folder import Folder, read_record
from stratalyst.workflow.parameters import Parameters
from stratalyst.workflow.study import safe_name, shipped

FIRST, REPORT, SUMMARY = "01_data_prep", "report", "06_sweep_summary"
STAGES = {  # Each notebook, and the parameters that it is the first to use.
    "mutations": {
        FIRST: ("data",),
        "02_wgan": ("seed", "wgan"),
        "03_catalysis": ("nbs", "catalysis"),
        "04_evaluation": ("validation", "evaluation", "independent"),
    },
    "expression": {FIRST: ("data",), "05_efs_stability": ("seed", "selection")},
}
_LIBRARIES = (
    "stratalyst",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "numba",
    "torch",
    "lifelines",
    "networkx",
)


@dataclass(frozen=True)
class Code:
    """Figures are drawn from stored tables by the last stage, so a change of ``looks`` redoes that alone."""

    versions: dict[str, str]
    analysis: str
    looks: str

    @classmethod
    def installed(cls) -> "Code":
        package = Path(__file__).parents[1]
        files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".tsv", ".html"))
        looks = [p for p in files if p.parent.name == "plots" or p.stem == "report"]
        versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
        return cls(
            versions,
            digest(versions, [checksum(p) for p in files if p not in looks]),
            digest(version("matplotlib"), [checksum(p) for p in looks]),
        )


def notebook_path(stage: str, own: Path | None = None) -> Path:
    path = (own or shipped("notebooks")) / f"{stage}.ipynb"
    if not path.is_file():
        raise InputError(f"There is no notebook {path}.")
    return path


def is_edited(notebook: Path) -> bool:
    """Whether its code differs from that of the notebook that comes with stratalyst."""
    return _cells(notebook) != _cells(notebook_path(notebook.stem))


def plan_run(parameters: Parameters, code: Code | None = None) -> Folder:
    settings = parameters.model_dump(mode="json")
    specs = {"data": parameters.data, "independent": parameters.independent}
    inputs = {
        key: {str(path): checksum(path) for path in spec.files()} for key, spec in specs.items() if spec
    }
    stages = {
        stage: [
            _cells(notebook_path(stage, parameters.notebooks)),
            [(settings[k], inputs.get(k)) for k in keys],
        ]
        for stage, keys in STAGES[parameters.data.kind].items()
    }
    header = {"name": parameters.title, "parameters": settings, "seed": parameters.seed, "inputs": inputs}
    return _folder(parameters.out / safe_name(parameters.title), stages, header, code)


def plan_summary(runs: list[Path], path: Path, code: Code | None = None) -> Folder:
    records = [(run.name, read_record(run).get("files")) for run in runs]
    return _folder(
        path,
        {SUMMARY: [_cells(notebook_path(SUMMARY)), records]},
        {"name": f"{path.parent.name} sweep"},
        code,
    )


def _folder(path: Path, stages: dict[str, list], header: dict, code: Code | None) -> Folder:
    code = code or Code.installed()
    fingerprint, plan = code.analysis, {}
    for stage, needs in stages.items():
        fingerprint = plan[stage] = digest(fingerprint, needs)
    plan[REPORT] = digest(fingerprint, header["name"], code.looks)
    return Folder(path, plan, header | {"versions": code.versions})


def _cells(notebook: Path) -> list[str]:
    """A notebook's code, less its parameters: the fingerprint holds those as they were resolved."""
    cells = read_json(notebook)["cells"]
    code = [
        c for c in cells if c["cell_type"] == "code" and "parameters" not in c["metadata"].get("tags", [])
    ]
    return ["".join(cell["source"]) for cell in code]
