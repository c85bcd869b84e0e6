"""The state of a WGAN in training."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from stratalyst.storage.files import DAMAGED, digest, read_arrays, write_arrays
from stratalyst.storage.provenance import code_digest


def checkpoints(folder: Path, generator: Any, cohort_id: str) -> dict[str, Any]:
    """Arguments for ``WGAN.fit``. A checkpoint serves only the training, and the kind of device, that made it."""
    from stratalyst.subtyping.training import device_named  # torch is slow to import.

    training = f"checkpoint-{digest(cohort_id, generator.get_params(), code_digest())}"
    path, resume = folder / f"{training}-{device_named(generator.device).type}.npz", None
    for outdated in set(folder.glob("checkpoint-*.npz")) - set(folder.glob(f"{training}-*.npz")):
        outdated.unlink()
    with suppress(*DAMAGED):
        resume = read_arrays(path)
    return {"resume": resume, "on_checkpoint": partial(write_arrays, path, compress=False)}
