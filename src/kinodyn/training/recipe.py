"""From examples to the two networks of a model file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np
import torch

from kinodyn.sensing.methods.default.model import WHITENED_COUNT, Model
from kinodyn.training.batches import Sampler
from kinodyn.training.checkpoint import Checkpoint, fingerprint
from kinodyn.training.examples import Example
from kinodyn.training.fit import fit, flushing_denormals
from kinodyn.training.torch_network import TorchNetwork

ROUNDS = 240
TUNING_ROUNDS = 20
_LEARNING_RATE = 3e-3
_TUNING_LEARNING_RATE = 1e-3
_WIDTH = 96

# At rest the moment balance is surer than the network. In brisk motion the network has made the most of it already.
_BALANCE_WIDENING = (1.6, 1.6, 1.85, 4.0)
_BRISK_NARROWING = 0.3
_STRIDE_GAIN = 1.0
_LIVE_STRIDE_GAIN = 0.7
_SMOOTHING = 0.018  # s, which is like the plates' low-pass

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
) -> Model:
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
        `start` with the new LSTM. Without one, the sharing network and the error bars' calibration are the
        shipped model's.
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
        return replace(start, weights=network.weights())
    clips = sampler.draw(_WHITENING_CLIPS, np.random.default_rng(seed))
    shipped = Model.read(live=live)
    return replace(
        shipped,
        weights=network.weights(),
        whitening=_whitening(clips.features),
        widening=shipped.widening._replace(
            balance=np.array(_BALANCE_WIDENING, np.float32), in_brisk_motion=_BRISK_NARROWING
        ),
        stride_gains=np.full(3, _LIVE_STRIDE_GAIN if live else _STRIDE_GAIN, np.float32),
        smoothing=0.0 if live else _SMOOTHING,
    )


def _whitening(features: np.ndarray) -> np.ndarray:
    """Return the affine map, with its offset as the last row, by which the novelty of features is measured."""
    rows = features[..., :WHITENED_COUNT].reshape(-1, WHITENED_COUNT).astype(float)
    mean = rows.mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(rows.T))
    matrix = directions / np.sqrt(variances + _VARIANCE_FLOOR)
    matrix /= np.percentile(np.linalg.norm((rows - mean) @ matrix, axis=1), _FAMILIAR)
    return np.vstack([matrix, -mean @ matrix]).astype(np.float32)
