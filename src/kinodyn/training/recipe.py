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
from kinodyn.training.fit import fit, flushing_denormals
from kinodyn.training.torch_network import TorchNetwork

ROUNDS = 190
TUNING_ROUNDS = 20
_LEARNING_RATE = 3e-3
_TUNING_LEARNING_RATE = 1e-3
_WIDTH = 96

_WHITENING_CLIPS = 1000
_VARIANCE_FLOOR = 0.01  # keeps a feature that hardly varies from making everything novel
_FAMILIAR = 99.5  # percent of training steps that whiten to within the unit sphere

_SEEDING = Lock()  # torch has one seed for all threads, and two networks train at once


@flushing_denormals()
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
    """Train one of a model's two LSTMs.

    Args:
        examples: What to learn from.
        live: Whether the network may look only as far ahead as a live stream does.
        rounds: How long to train.
        seed: Of all that is random.
        scratch: A checkpoint file, from which an interrupted training resumes.
        start: A model to fine-tune.
        report: Called after each round with the number done and the mean loss.

    Returns:
        The weights and the whitening of a `Model`.
    """
    torch.set_num_threads(1)
    with _SEEDING:
        torch.manual_seed(seed)
        network = TorchNetwork.of(start.weights) if start else TorchNetwork(_WIDTH, live=live)
    arrays = [*network.weights(), *(each.wrenches for each in examples), *(each.views[0].signals for each in examples)]
    checkpoint = Checkpoint(scratch, fingerprint(arrays, rounds, seed))
    sampler = Sampler(examples, live=live)
    rate = _TUNING_LEARNING_RATE if start else _LEARNING_RATE
    for done, mean_loss in fit(network, sampler, rounds=rounds, rate=rate, seed=seed, checkpoint=checkpoint):
        report(done, mean_loss)
    if start:
        return network.weights(), start.whitening
    clips = sampler.draw(_WHITENING_CLIPS, np.random.default_rng(seed))
    return network.weights(), _whitening(clips.features)


def _whitening(features: np.ndarray) -> np.ndarray:
    """Return the affine map, with its offset as the last row, by which the novelty of features is measured."""
    rows = features.reshape(-1, FEATURE_COUNT).astype(float)
    mean = rows.mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(rows.T))
    matrix = directions / np.sqrt(variances + _VARIANCE_FLOOR)
    matrix /= np.percentile(np.linalg.norm((rows - mean) @ matrix, axis=1), _FAMILIAR)
    return np.vstack([matrix, -mean @ matrix]).astype(np.float32)
