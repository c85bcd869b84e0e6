"""The generator and critic of a Wasserstein GAN for mutation profiles, and their training step."""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import torch
from torch.nn import functional

from stratalyst.errors import InputError
from stratalyst.subtyping.presets import Preset
from stratalyst.subtyping.training import Optimiser, replayed

Layers = list[tuple[torch.Tensor, torch.Tensor]]


class Adversaries:
    """Both networks, their optimisers and their random stream.

    A row of ``patients`` holds 0 or 1 for each modelled gene and, last, the count of other mutated genes.
    """

    can_be_recorded = True

    def __init__(self, patients: np.ndarray, preset: Preset, device: torch.device, seed: int) -> None:
        self.preset, self.device = preset, device
        self.random = torch.Generator(self.device).manual_seed(seed)
        self.patients = torch.as_tensor(patients, dtype=torch.float32, device=self.device)
        self._start()
        self.optimisers = {
            side: Optimiser(list(chain.from_iterable(layers)), rmsprop=preset.as_published)
            for side, layers in {"generator": self.generator, "critic": self.critic}.items()
        }
        self._real = self._features(self.patients)

    def _start(self) -> None:
        preset, n_genes = self.preset, self.patients.shape[1] - 1
        burden = self._burden(self.patients)
        self.centre, self.spread = burden.mean(0), burden.std(0).clamp(min=0.1)
        n_out, n_in = (2 * n_genes, n_genes) if preset.as_published else (n_genes + 2, n_genes + 2)
        self.generator = self._layers([preset.n_inputs, *preset.generator_units, n_out])
        self.critic = self._layers([n_in, *preset.critic_units, 1])
        if not preset.as_published:  # Start from independent draws at the patients' own frequencies.
            weight, bias = self.generator[-1]
            weight.data *= 0.1
            bias.data[:n_genes] = torch.logit(self.patients[:, :-1].mean(0), eps=1e-3)
            bias.data[n_genes] = self.patients[:, -1].median().clamp(min=1e-3).log()

    def steps(self, first: int, n_steps: int) -> Iterator[torch.Tensor]:
        """The results of `train_step`, from the ``first`` on."""
        if self.device.type == "cuda" and self.preset.as_published and self.can_be_recorded:
            return replayed(lambda: self.train_step(0), self.random)  # The paper's rate is constant.
        return (self.train_step(step / n_steps) for step in range(first, n_steps))

    def train_step(self, progress: float) -> torch.Tensor:
        """Several critic steps, then one for the generator. Gives the distance estimate and its loss."""
        preset, size = self.preset, self.preset.batch_size
        rate = preset.learning_rate * (1 if preset.as_published else 1 - progress)
        generator, critic = self.optimisers["generator"], self.optimisers["critic"]
        with torch.no_grad():
            fakes = self._features(self.generate(size * preset.critic_steps, self.random)).split(size)
        for fake in fakes:
            rows = torch.randint(len(self.patients), (size,), generator=self.random, device=self.device)
            real = self._real.index_select(0, rows)
            real_score, fake_score = self._judge(torch.cat([real, fake])).view(2, -1).mean(1)
            distance = real_score - fake_score
            if preset.as_published:
                critic.descend(-distance, rate)
                for weights in critic.weights:
                    weights.data.clamp_(-0.01, 0.01)
            else:
                critic.descend(self._gradient_penalty(real, fake) - distance, rate)
        loss = -self._judge(self._features(self.generate(size, self.random))).mean()
        generator.descend(loss, rate)
        return torch.stack([distance, loss]).detach()

    def generate(self, size: int, random: torch.Generator, *, training: bool = True) -> torch.Tensor:
        """Rows like those of ``patients``. Draws pass the gradient of their expectation straight through."""
        noise = 2 * torch.rand(size, self.preset.n_inputs, generator=random, device=self.device) - 1
        out = self._forward(self.generator, noise, dropout=training)
        if self.preset.as_published:
            chance = functional.leaky_relu(out, 0.2).view(size, -1, 2).softmax(2)[:, :, 1]
            return functional.pad(chance if training else (chance > 0.5).float(), (0, 1))
        logits = out[:, :-1] + 4 * out[:, -1:]  # The shared output moves the whole burden.
        chance, rate = logits[:, :-1].sigmoid(), logits[:, -1:].clamp(max=10).exp()
        mutated = torch.rand(chance.shape, generator=random, device=self.device) < chance
        drawn = torch.cat([mutated, torch.poisson(rate.detach(), generator=random)], 1)
        if not logits.requires_grad:
            return drawn
        expected = torch.cat([chance, rate], 1)
        return drawn + (expected - expected.detach())

    def sample(self, size: int, seed: int) -> np.ndarray:
        with torch.no_grad():
            return (
                self.generate(size, torch.Generator(self.device).manual_seed(seed), training=False)
                .cpu()
                .numpy()
            )

    def export(self) -> dict[str, np.ndarray]:
        """Everything that training needs to go on exactly where it is, as plain arrays."""
        held = {"random": self.random.get_state(), **self._state()}
        arrays = {name: value.detach().cpu().numpy().copy() for name, value in held.items()}
        return arrays | {"device": np.array(self.device.type)}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        if (written_on := str(arrays.get("device", "another version"))) != self.device.type:
            raise InputError(
                f"This checkpoint comes from training on {written_on}, whose random draws {self.device.type} "
                "cannot continue. Resume it there, or train afresh without it."
            )
        self.random.set_state(torch.tensor(arrays["random"]))
        for name, value in self._state().items():
            value.data.copy_(torch.tensor(arrays[name]))

    def _state(self) -> dict[str, torch.Tensor]:
        return {
            f"{side}.{place}.{name}": value
            for side, optimiser in self.optimisers.items()
            for name, values in optimiser.state.items()
            for place, value in enumerate(values)
        }

    def _layers(self, sizes: list[int]) -> Layers:
        layers = []
        for n_in, n_out in pairwise(sizes):
            weight = torch.empty(n_out, n_in, device=self.device)
            torch.nn.init.xavier_uniform_(weight, generator=self.random)
            layers.append(
                (weight.requires_grad_(), torch.zeros(n_out, device=self.device, requires_grad=True))
            )
        return layers

    def _forward(self, layers: Layers, values: torch.Tensor, *, dropout: bool) -> torch.Tensor:
        for depth, layer in enumerate(layers[:-1]):
            values = functional.leaky_relu(functional.linear(values, *layer), 0.2)
            if dropout and depth == 0 and self.preset.as_published:
                values = (
                    values * (torch.rand(values.shape, generator=self.random, device=self.device) > 0.4) / 0.6
                )
        return functional.linear(values, *layers[-1])

    def _judge(self, features: torch.Tensor) -> torch.Tensor:
        return self._forward(self.critic, features, dropout=True)

    @staticmethod
    def _burden(rows: torch.Tensor) -> torch.Tensor:
        return torch.stack([rows.sum(1), rows[:, :-1].sum(1)], 1).log1p()

    def _features(self, rows: torch.Tensor) -> torch.Tensor:
        """What the critic sees: the genes and, in the compact model, the burden."""
        if self.preset.as_published:
            return rows[:, :-1]
        return torch.cat([rows[:, :-1], (self._burden(rows) - self.centre) / self.spread], 1)

    def _gradient_penalty(self, real: torch.Tensor, fake: torch.Tensor) -> torch.Tensor:
        """Gulrajani et al. 2017, one-sided: the critic may be flat, but not steep."""
        mixed = torch.lerp(real, fake, torch.rand(len(real), 1, generator=self.random, device=self.device))
        (slope,) = torch.autograd.grad(self._judge(mixed.requires_grad_()).sum(), mixed, create_graph=True)
        return 10 * (slope.norm(dim=1) - 1).relu().square().mean()


class MeasurementAdversaries(Adversaries):
    """The same contest over uncorrelated columns of spread 1. The generator bends Gaussian noise toward them.

    Each batch of its output is made uncorrelated too, so that it cannot drop a small group of patients.
    """

    can_be_recorded = False  # Cholesky's factorisation waits for the GPU, to check its result.

    def _start(self) -> None:
        width = self.patients.shape[1]
        self.generator = self._layers([self.preset.n_inputs, *self.preset.generator_units, width])
        self.critic = self._layers([width, *self.preset.critic_units, 1])
        self.generator[-1][0].data *= 0.1

    def generate(self, size: int, random: torch.Generator, *, training: bool = True) -> torch.Tensor:
        noise = torch.randn(max(size, 128), self.preset.n_inputs, generator=random, device=self.device)
        rows = noise[:, : self.patients.shape[1]] + self._forward(self.generator, noise, dropout=training)
        rows = rows - rows.mean(0)
        factor = torch.linalg.cholesky(
            rows.T @ rows / len(rows) + 1e-3 * torch.eye(rows.shape[1], device=self.device)
        )
        return torch.linalg.solve_triangular(factor, rows.T, upper=False).T[:size]

    def _features(self, rows: torch.Tensor) -> torch.Tensor:
        return rows
