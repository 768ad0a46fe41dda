"""From examples to the two networks of a model file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch

from kinodyn.sensing.features import FEATURE_COUNT
from kinodyn.sensing.methods.default.model import Model
from kinodyn.sensing.methods.default.network import Weights
from kinodyn.training.batches import Sampler
from kinodyn.training.checkpoint import Checkpoint, fingerprint
from kinodyn.training.examples import Example
from kinodyn.training.fit import fit
from kinodyn.training.torch_network import Network

ROUNDS = 190
TUNING_ROUNDS = 20
_RATE = 3e-3
_TUNING_RATE = 1e-3
_WIDTH = 96
_FAMILIAR = 99.5  # percent of training steps

_SEEDING = Lock()


def train_network(
    examples: Sequence[Example],
    *,
    live: bool,
    rounds: int,
    seed: int,
    scratch: Path,
    start: Model | None = None,
    report: Callable[[int, float], None] = lambda *_: None,
) -> tuple[Weights, np.ndarray]:
    """Return a `Model`'s weights and whitening. It resumes from the file `scratch` if it can."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with _SEEDING:
        torch.manual_seed(seed)
        network = Network.of(start.weights) if start else Network(_WIDTH, live=live)
    arrays = [*network.weights(), *(each.wrenches for each in examples), *(each.views[0].signals for each in examples)]
    checkpoint = Checkpoint(scratch, fingerprint(arrays, rounds, seed))
    sampler, rate = Sampler(examples, live=live), _TUNING_RATE if start else _RATE
    for done, value in fit(network, sampler, rounds=rounds, rate=rate, seed=seed, checkpoint=checkpoint):
        report(done, value)
    whitening = start.whitening if start else _whitening(sampler.draw(1000, np.random.default_rng(seed)).features)
    return network.weights(), whitening


def _whitening(features: np.ndarray) -> np.ndarray:
    rows = features.reshape(-1, FEATURE_COUNT).astype(float)
    mean, (variances, directions) = rows.mean(axis=0), np.linalg.eigh(np.cov(rows.T))
    matrix = directions / np.sqrt(variances + 0.01)
    matrix /= np.percentile(np.linalg.norm((rows - mean) @ matrix, axis=1), _FAMILIAR)
    return np.vstack([matrix, -mean @ matrix]).astype(np.float32)
