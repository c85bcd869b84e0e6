"""Architectures and schedules of the WGAN."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Preset:
    as_published: bool
    """Weight clipping, RMSprop, dropout and a thresholded softmax; else a gradient penalty, Adam and draws."""
    n_inputs: int
    generator_units: tuple[int, ...]
    critic_units: tuple[int, ...]
    learning_rate: float
    critic_steps: int
    n_steps: int
    batch_size: int
    max_genes: int | None
    """How many of the commonest genes get outputs of their own. The others share one count."""


_PAPER = Preset(True, 500, (512,), (1024, 256), 5e-5, 5, 25_000, 64, None)
PRESETS = {
    "compact": Preset(False, 32, (64,), (64,), 5e-3, 2, 300, 128, 128),
    "paper": _PAPER,
    "paper_lung": replace(_PAPER, generator_units=(1024,), critic_units=(1024, 512, 256)),
}
COMPACT_FOR_MEASUREMENTS = replace(
    PRESETS["compact"], generator_units=(64, 64), critic_units=(64, 64), learning_rate=1.2e-2
)
