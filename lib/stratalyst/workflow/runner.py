"""The batch runner. It runs the notebooks that are not up to date in a draft folder, and then swaps that in."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from stratalyst.errors import UPGRADE, InputError
from stratalyst.storage.files import digest, read_json
from stratalyst.storage.folder import Folder, Record
from stratalyst.storage.ownership import checksums, claim
from stratalyst.storage.provenance import code_digest
from stratalyst.workflow.kernel import Kernel
from stratalyst.workflow.parameters import NOTEBOOKS, Parameters
from stratalyst.workflow.settings import shipped


class Runner:
    """The runs of one command. They share a kernel, as starting one takes longer than a small study does."""

    def __init__(self, kernel: Kernel, say: Callable[[str], None]) -> None:
        self._kernel, self._say = kernel, say

    def study(self, parameters: Parameters, source: str | Path | None) -> Path:
        folder, values = Folder(parameters.folder), parameters.model_dump(mode="json")
        header = parameters.header(claim(folder, source, parameters.data))
        needs = {
            name: {key: values[key] for key in keys} for name, keys in NOTEBOOKS[parameters.data.kind].items()
        }
        inputs = {key: checksums(spec) for key, spec in parameters.studies.items()}
        # Every parameter is passed, so that none left in a notebook's own cell counts.
        self._run(folder, header, needs, inputs, values | {"study": None}, parameters.notebooks)
        return folder.path

    def summary(self, runs: list[Path], path: Path, source: str | Path | None) -> Path:
        header = {"name": f"{path.parent.name} sweep", "source": claim(Folder(path), source, None)}
        needs = {"06_sweep_summary": {run.name: Folder(run).summary()["files"] for run in runs}}
        self._run(Folder(path), header, needs, {}, {"runs": list(map(str, runs)), "folder": str(path)}, None)
        return path

    def _run(
        self, folder: Folder, header: Record, needs: Record, inputs: Record, given: Record, own: Path | None
    ) -> None:
        draft, notebooks = Folder(folder.work / "draft"), {name: _notebook(name, own) for name in needs}
        draft.work.mkdir(parents=True, exist_ok=True)
        try:  # The system frees the lock when its holder dies, so none is ever stale.
            held = FileLock(folder.work / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"{folder.path} is in use by another run. Wait for it, or choose another --out."
            ) from None
        with held:
            for scratch in draft.work.glob("scratch-*"):
                shutil.rmtree(scratch)
            for name, path in notebooks.items():
                label, started = f"{header['name']}: {name}", time.monotonic()
                fingerprint = digest(code_digest(), _code_cells(path), needs[name], header["name"])
                if _is_done(draft, name, fingerprint, inputs):
                    self._say(f"{label} is up to date")
                    continue
                self._say(f"{label} ...")
                self._execute(draft, path, given, fingerprint)
                if not (folder.path / "report.html").exists():  # There is no finished run to spoil.
                    _swap_in(draft, folder, header)
                self._say(f"{label} took {time.monotonic() - started:.0f} s")
            _swap_in(draft, folder, header)

    def _execute(self, draft: Folder, path: Path, given: Record, fingerprint: str) -> None:
        for record in reversed(draft.records()):  # Notebooks sort by their order, and later ones are redone.
            if record["notebook"] >= path.stem:
                draft.forget(record)
        executed, is_edited = draft.work / path.name, _code_cells(path) != _code_cells(_notebook(path.stem))
        self._kernel.execute(path, executed, given | {"draft_folder": str(draft.path)}, alone=is_edited)
        basis = {name: step["id"] for name, step in draft.steps().items()}
        record = {"kind": "notebook", "name": path.stem, "notebook": path.stem, "of": basis, "asked": None}
        with draft.saving(record | {"fingerprint": fingerprint}) as scratch:
            (scratch / "notebooks").mkdir()
            executed.replace(scratch / "notebooks" / path.name)


def _is_done(draft: Folder, notebook: str, fingerprint: str, inputs: Record) -> bool:
    """Whether it ran as it would now, on the very bytes that the inputs now hold, and its files are intact."""
    records = [record for record in draft.current() if record["notebook"] == notebook]
    read = [(key, found) for record in records for key, found in record.get("inputs", {}).items()]
    return (
        any(record.get("fingerprint") == fingerprint for record in records)
        and all(inputs.get(key) == found for key, found in read)
        and all(map(draft.is_intact, records))
    )


def _swap_in(draft: Folder, folder: Folder, header: Record) -> None:
    """Copy what differs. Results saved by hand stay, where the draft has none of their name and the same fit."""
    records, present = draft.current(), folder.records()
    changed = [record for record in records if record not in present or not folder.is_intact(record)]
    if changed:
        folder.summarise(header | {"finished": False})
    for record in changed:
        with folder.saving(dict(record)) as scratch:
            for name in record["files"]:
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(draft.path / name, scratch / name)
    if any(record["kind"] == "report" for record in records):
        folder.keep_only(
            [*records, *(record for record in folder.current() if record.get("by_hand"))], spare_by_hand=True
        )
    folder.summarise(header)


def _notebook(name: str, own: Path | None = None) -> Path:
    path = (own or shipped("notebooks")) / f"{name}.ipynb"
    if not path.is_file():
        raise InputError(f"There is no notebook {path}.")
    if any("from stratalyst.workflow.run import" in cell for cell in _code_cells(path)):
        raise InputError(f"{path}: {UPGRADE}")
    return path


def _code_cells(notebook: Path) -> list[str]:
    """A notebook's code, less its parameters and empty cells."""
    cells = [cell for cell in read_json(notebook)["cells"] if cell["cell_type"] == "code"]
    code = [cell["source"] for cell in cells if "parameters" not in cell["metadata"].get("tags", [])]
    return [text for source in code if (text := "".join(source).strip())]
