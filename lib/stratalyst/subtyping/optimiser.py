"""Adam and RMSprop through torch's functions. Its classes cost seconds to import, and a tenth of each step."""

import torch
from torch.optim.adam import adam
from torch.optim.rmsprop import rmsprop


class Optimiser:
    """``state`` holds the weights and their running averages, under torch's names."""

    def __init__(self, weights: list[torch.Tensor], use_rmsprop: bool) -> None:
        averages = ("square_avg",) if use_rmsprop else ("exp_avg", "exp_avg_sq")
        self.state = {name: [torch.zeros_like(tensor) for tensor in weights] for name in averages}
        # Fused Adam counts its steps beside the weights, and RMSprop on the CPU.
        steps = [torch.zeros((), device="cpu" if use_rmsprop else tensor.device) for tensor in weights]
        self.state |= {"weights": weights, "step": steps}

    def descend(self, loss: torch.Tensor, rate: float) -> None:
        state, weights = self.state, self.state["weights"]
        slopes = [slope.contiguous() for slope in torch.autograd.grad(loss, weights)]
        shared = {"lr": rate, "eps": 1e-8, "weight_decay": 0, "maximize": False}
        with torch.no_grad():
            if "square_avg" in state:
                held: tuple[list[torch.Tensor], ...] = state["square_avg"], [], [], state["step"]
                rmsprop(weights, slopes, *held, alpha=0.9, momentum=0, centered=False, **shared)
            else:
                held = state["exp_avg"], state["exp_avg_sq"], [], state["step"]
                adam(weights, slopes, *held, fused=True, amsgrad=False, beta1=0.5, beta2=0.9, **shared)
