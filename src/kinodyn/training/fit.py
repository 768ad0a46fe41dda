"""The training loop of one network. It runs in rounds, each seeded on its own, so that it can resume."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from kinodyn.training.batches import Batch, Sampler
from kinodyn.training.checkpoint import Checkpoint
from kinodyn.training.loss import loss
from kinodyn.training.torch_decode import decode
from kinodyn.training.torch_network import State, TorchNetwork

# Drawing a clip costs about as much as learning from it, so each serves several times, over some rounds.
_CLIPS = 256  # drawn for each round
_POOLED_ROUNDS = 12
_STEPS = 64  # in a round
_BATCH = 16  # clips

_INNER_DECAY = 0.15
_OTHER_DECAY = 0.05
_HAS_HALF_PRECISION = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # which halves the time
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
    optimisers = _optimisers(network)
    first = checkpoint.restore(network, optimisers)
    pools: deque[Batch] = deque(maxlen=_POOLED_ROUNDS)
    for done in range(max(first - _POOLED_ROUNDS + 1, 0), rounds if first < rounds else 0):
        rng = np.random.default_rng([seed, done])
        pools.append(sampler.draw(_CLIPS, rng))
        if done < first:
            continue
        noise = torch.Generator().manual_seed(int(rng.integers(2**31)))
        losses = []
        state: State | None = None
        for step in range(_STEPS):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * schedule((done + (step + 1) / _STEPS) / rounds)
            features, centroidal, targets, required = _pick(pools, rng)
            with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_HALF_PRECISION):
                outputs, (hidden, cells) = network(features, state, noise)
            # Half the clips start from another's state, so that a long stream cannot lead it astray.
            kept = (torch.arange(hidden.shape[1]) < _BATCH)[:, None]
            state = (hidden.detach() * kept, cells.detach() * kept)
            priors = decode(outputs.float(), centroidal, live=sampler.live)
            losses.append(descend(optimisers, loss(priors, targets, required)))
        checkpoint.save(network, optimisers, done + 1)
        yield done + 1, float(np.mean(losses))


def _optimisers(network: TorchNetwork) -> list[torch.optim.Optimizer]:
    """Muon learns the inner matrices in about half the steps that Adam takes. Adam has the rest."""
    inner: list[torch.Tensor] = []
    others: list[torch.Tensor] = []
    for name, parameter in network.named_parameters():
        is_inner = parameter.ndim == 2 and not name.startswith("output")
        (inner if is_inner else others).append(parameter)
    return [
        torch.optim.Muon(inner, weight_decay=_INNER_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_OTHER_DECAY, fused=True),
    ]


def _pick(pools: Sequence[Batch], rng: np.random.Generator) -> list[torch.Tensor]:
    """Return the fields of a `Batch` of clips from the pools, with the step as their first axis."""
    picks = list(zip(rng.integers(len(pools), size=_BATCH), rng.integers(_CLIPS, size=_BATCH), strict=True))
    fields = range(len(Batch._fields))
    return [torch.from_numpy(np.stack([pools[pool][field][row] for pool, row in picks], axis=1)) for field in fields]


def schedule(progress: float) -> float:
    """Scale the learning rate: up quickly, then down to nothing."""
    return min(progress / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * progress))


def descend(optimisers: Sequence[torch.optim.Optimizer], value: torch.Tensor) -> float:
    """Take one step down a loss."""
    parameters = [parameter for optimiser in optimisers for parameter in optimiser.param_groups[0]["params"]]
    value.backward()
    torch.nn.utils.clip_grad_norm_(parameters, _LARGEST_GRADIENT)
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()
    return value.item()
