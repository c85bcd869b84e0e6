"""How torch runs the WGAN: on which device, with which optimiser, and on a GPU as one recorded graph."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock

import torch
from torch.optim.adam import adam

from stratalyst.errors import InputError

_WARM_UP = 3
_turn = RLock()


def device_named(name: str) -> torch.device:
    n_gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    known = ["auto", "cpu", *(["cuda"] if n_gpus else []), *(f"cuda:{number}" for number in range(n_gpus))]
    if name in known:
        return torch.device(name if name != "auto" else "cuda" if n_gpus else "cpu")
    cause = "PyTorch finds no CUDA GPU on this machine" if name.startswith("cuda") and not n_gpus else ""
    raise InputError(
        f"`device` is {name!r}, but {cause or 'there is no such device'}. Choose from {', '.join(known)}."
    )


@contextmanager
def running_on(device: torch.device, n_threads: int | None) -> Iterator[None]:
    """Threads take turns. On a CPU they would only fight for the GIL, and on a GPU spoil each other's recording."""
    with _turn, torch.cuda.device(device if device.type == "cuda" else -1):
        before = torch.get_num_threads()
        torch.set_num_threads(n_threads or before)
        try:
            yield
        finally:
            torch.set_num_threads(before)


class Optimiser:
    """Adam, or RMSprop: that is Adam with no momentum, and so many steps behind it that no bias is corrected.

    Both thus take torch's fused kernel. Its optimiser classes would import its compiler, which takes seconds.
    """

    def __init__(self, weights: list[torch.Tensor], *, rmsprop: bool) -> None:
        self.weights, self._momentum = weights, 0.0 if rmsprop else 0.5
        self.state = {
            "weights": weights,
            "means": [torch.zeros_like(own) for own in weights],
            "squares": [torch.zeros_like(own) for own in weights],
            "steps": [torch.full((), 1000.0 * rmsprop, device=own.device) for own in weights],
        }

    def descend(self, loss: torch.Tensor, rate: float) -> None:
        """One step. No other network's gradients are computed."""
        gradients = [own.contiguous() for own in torch.autograd.grad(loss, self.weights)]
        with torch.no_grad():
            adam(
                self.weights,
                gradients,
                self.state["means"],
                self.state["squares"],
                [],
                self.state["steps"],
                fused=True,
                amsgrad=False,
                beta1=self._momentum,
                beta2=0.9,
                lr=rate,
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )


def replayed(step: Callable[[], torch.Tensor], random: torch.Generator) -> Iterator[torch.Tensor]:
    """The results of ``step``, without end. A recorded graph spares launching each of its kernels from Python."""
    stream = torch.cuda.Stream()
    for _ in range(_WARM_UP):  # These are real steps, in which torch sets up its libraries.
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            result = step()
        stream.synchronize()
        yield result
    graph = torch.cuda.CUDAGraph()
    graph.register_generator_state(random)
    with torch.cuda.graph(graph, stream=stream):
        result = step()
    while True:
        graph.replay()
        yield result
