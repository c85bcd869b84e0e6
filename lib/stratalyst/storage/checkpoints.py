"""The state of a WGAN in training."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from stratalyst.storage.files import DAMAGED, digest, read_arrays, write_arrays
from stratalyst.storage.provenance import code_digest


def checkpoints(folder: Path, generator: Any, cohort_id: str) -> dict[str, Any]:
    """Arguments for ``WGAN.fit``. The folder keeps one checkpoint, which serves only the training that made it."""
    path, resume = folder / f"checkpoint-{digest(cohort_id, generator.get_params(), code_digest())}.npz", None
    for outdated in set(folder.glob("checkpoint-*.npz")) - {path}:
        outdated.unlink()
    with suppress(*DAMAGED):
        resume = read_arrays(path)
    return {"resume": resume, "on_checkpoint": partial(write_arrays, path, compress=False)}
