"""The training loop of one network. It runs in rounds, each seeded on its own, so that it can resume."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from kinodyn.training.batches import Sampler
from kinodyn.training.checkpoint import Checkpoint
from kinodyn.training.loss import loss
from kinodyn.training.torch_network import State, TorchNetwork, decode

_CLIPS = 384  # drawn for each round
_BATCH = 16  # clips
_PASSES = 2  # over a round's clips, since drawing one costs almost half as much as learning from it
_WARM_UP = 0.02  # of the training
_LARGEST_GRADIENT = 0.5


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Round the tiniest numbers to zero, which is much faster. Left on, that can crash scipy's k-d tree."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def fit(
    network: TorchNetwork, sampler: Sampler, *, rounds: int, rate: float, seed: int, checkpoint: Checkpoint
) -> Iterator[tuple[int, float]]:
    """Train in place. After each round, yield how many are done and its mean loss."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    for done in range(checkpoint.restore(network, optimiser), rounds):
        rng = np.random.default_rng([seed, done])
        noise = torch.Generator().manual_seed(int(rng.integers(2**31)))
        pool = sampler.draw(_CLIPS, rng)
        losses = []
        batches = np.concatenate([rng.permutation(_CLIPS) for _ in range(_PASSES)]).reshape(-1, _BATCH)
        state: State | None = None
        for count, rows in enumerate(batches):
            optimiser.param_groups[0]["lr"] = rate * schedule((done + (count + 1) / len(batches)) / rounds)
            features, centroidal, targets = (torch.from_numpy(each[rows]).transpose(0, 1).contiguous() for each in pool)
            outputs, (hidden, cells) = network(features, state, noise)
            # Half the clips start from another's state, so that a long stream cannot lead it astray.
            kept = (torch.arange(hidden.shape[1]) < _BATCH)[:, None]
            state = (hidden.detach() * kept, cells.detach() * kept)
            losses.append(descend(optimiser, loss(decode(outputs, centroidal), targets)))
        checkpoint.save(network, optimiser, done + 1)
        yield done + 1, float(np.mean(losses))


def schedule(progress: float) -> float:
    """Scale the learning rate: up quickly, then down to nothing."""
    return min(progress / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * progress))


def descend(optimiser: torch.optim.Optimizer, value: torch.Tensor) -> float:
    """Take one step down a loss."""
    optimiser.zero_grad()
    value.backward()
    torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], _LARGEST_GRADIENT)
    optimiser.step()
    return value.item()
