"""A Wasserstein GAN that draws synthetic profiles (Andreeva et al. 2020)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from stratalyst import defaults
from stratalyst.errors import InputError
from stratalyst.progress import progress
from stratalyst.subtyping.codings import Measurements, Mutations
from stratalyst.subtyping.frames import seed_from
from stratalyst.subtyping.presets import COMPACT_FOR_MEASUREMENTS, PRESETS

CHECKPOINT_STEPS = {"cpu": 250, "cuda": 2500}

Checkpoint = dict[str, np.ndarray]


class WGAN(BaseEstimator):
    """Learns a cohort's profiles, and draws new ones like them. It never sees outcomes.

    Parameters
    ----------
    preset : ``"compact"`` trains in seconds. It has a gradient penalty, an output for each of the 128
        commonest genes, and one for the number of rarer ones, which are then drawn by frequency: a gene
        seen in three patients shows nothing of what it occurs with. ``"paper"`` and ``"paper_lung"`` are
        the published architectures and schedule, and take hours on a CPU. Of measurements such as
        expression, any preset learns up to 16 principal components, and the rest is drawn as independent noise.
    n_steps : generator steps, if not the preset's.
    device : ``"auto"`` takes CUDA where there is one. One seed gives one result on one kind of device.

    Attributes
    ----------
    history_ : the critic's estimate of the Wasserstein distance, and the generator's loss, at each step.
    """

    def __init__(
        self,
        preset: str = defaults.PRESET,
        *,
        n_steps: int | None = None,
        device: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.n_steps = n_steps
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: pd.DataFrame,
        y: Any = None,
        *,
        resume: Checkpoint | None = None,
        on_checkpoint: Callable[[Checkpoint], None] | None = None,
    ) -> WGAN:
        """Train on a table of patients by genes: mutations if it holds 0 and 1, and else measurements.

        ``on_checkpoint`` receives plain arrays every 250 steps (2,500 on a GPU) and at the end. Passed back as
        ``resume``, with the same data, settings and kind of device, they give the result of unbroken training.
        """
        from stratalyst.subtyping.adversaries import (
            Adversaries,
            MeasurementAdversaries,
        )  # torch is slow to import.
        from stratalyst.subtyping.training import device_named, running_on

        device = device_named(self.device)
        if self.preset not in PRESETS:
            raise InputError(f"Unknown preset {self.preset!r}; choose from {', '.join(PRESETS)}.")
        values = np.asarray(X)
        is_binary = np.mean((values == 0) | (values == 1)) > 0.99  # A stray value is then named.
        preset = PRESETS[self.preset] if is_binary or self.preset != "compact" else COMPACT_FOR_MEASUREMENTS
        n_steps = preset.n_steps if self.n_steps is None else self.n_steps
        defaults.check_count("n_steps", n_steps)
        self._coding = Mutations(pd.DataFrame(X), preset) if is_binary else Measurements(pd.DataFrame(X))
        self.columns_ = pd.DataFrame(X).columns
        self._seed = seed_from(self.random_state)
        # A small model is fastest, and repeatable, on one thread.
        self._threads = None if preset.as_published else 1

        contest = Adversaries if is_binary else MeasurementAdversaries
        with running_on(device, self._threads):
            self._adversaries = contest(self._coding.rows, preset, device, self._seed)
            history = []
            if resume is not None:
                self._adversaries.restore(resume)
                history = resume["history"].tolist()
            steps = self._adversaries.steps(len(history), n_steps)
            between_checkpoints = CHECKPOINT_STEPS[device.type]
            for _ in progress(range(len(history), n_steps), "WGAN steps"):
                history.append(next(steps).tolist())
                if on_checkpoint and (len(history) % between_checkpoints == 0 or len(history) == n_steps):
                    on_checkpoint({"history": np.array(history), **self._adversaries.export()})
        self.history_ = pd.DataFrame(history, columns=["distance", "generator_loss"]).rename_axis("step")
        return self

    def sample(self, n_samples: int = defaults.N_CANDIDATES, random_state: Any = None) -> pd.DataFrame:
        """Synthetic profiles with the training columns. The same call gives the same profiles."""
        from stratalyst.subtyping.training import running_on

        check_is_fitted(self)
        rng = np.random.default_rng([self._seed, 0 if random_state is None else 1 + seed_from(random_state)])
        with running_on(self._adversaries.device, self._threads):
            rows = self._adversaries.sample(n_samples, int(rng.integers(2**62)))
        return synthetic_frame(self._coding.profiles(rows, rng), self._coding.columns)[self.columns_]

    def describe(self) -> str:
        """The trained generator, for a methods section."""
        kind = (
            "the Wasserstein GAN of Andreeva et al. (2020)"
            if PRESETS[self.preset].as_published
            else "a compact Wasserstein GAN with a gradient penalty, far smaller than that of Andreeva et al. (2020)"
        )
        return f"{kind}, trained for {len(self.history_):,} steps"


def synthetic_frame(profiles: np.ndarray, columns: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(profiles, pd.Index([f"synthetic-{i:05d}" for i in range(len(profiles))]), columns)
