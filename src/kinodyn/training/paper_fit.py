"""Training WBN-D and WBN-F as published: mini-batch gradient descent on the mean square error, with dropout."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.patch import Patch
from kinodyn.contact.sites.table import FEET
from kinodyn.measurement.plates.forces import sample
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import joint_dynamics
from kinodyn.sensing.methods.pham.frame import Frame
from kinodyn.sensing.methods.pham.network import (
    INPUT_COUNT,
    LAYER_SIZE,
    MONITORED_SITES,
    OUTPUT_COUNT,
    WholeBodyNetwork,
)
from kinodyn.sensing.timing import PERIOD
from kinodyn.training.checkpoint import Checkpoint
from kinodyn.training.fit import descend, flushing_denormals, schedule
from kinodyn.training.torch_network import affine_matrix, layer_matrix

_STEPS = 40  # of a clip
_BATCH = 16
_BATCHES = 40  # of a round
_DROPOUT = 0.2
_LEARNING_RATE = 1.0
# Floors on the deviations that scale the features, so that one which hardly varies is not magnified.
_LEAST_DEVIATION = np.array([10.0] * 6 + [0.05] * 16 + [10.0] * OUTPUT_COUNT)


class MeasuredFrame(NamedTuple):
    """A frame in which everything that touches was measured. Wrenches are as `Frame` has them.

    Attributes:
        row: Its index in the motion.
        frame: Its dynamics and contacts.
        measured: The sensors' wrenches.
        truth: The nearest physical ones, which the paper calls the ground truth.
    """

    row: int
    frame: Frame
    measured: np.ndarray
    truth: np.ndarray


def ground_truth(
    motion: Motion, body: Body, measured: ContactForces, surfaces: ContactForces
) -> Iterator[MeasuredFrame]:
    """Yield the frames in which both feet and all else that touches were measured.

    Args:
        motion: The poses.
        body: The person.
        measured: One row for each frame.
        surfaces: An estimate with the measured contacts as its override, which says where they are.
    """
    is_measured = np.isfinite(measured.force).all(axis=2)
    for rows, block in whole_file_blocks(motion, body):
        all_dynamics = joint_dynamics(body, block.poses, block.frames[block.own])
        for row, dynamics in zip(rows.tolist(), all_dynamics, strict=True):
            frame = Frame.with_contacts_of(dynamics, surfaces, row)
            if is_measured[row, [*FEET, *(patch.site for patch in frame.patches)]].all():
                raw = np.reshape([_measured_wrench(measured, row, patch) for patch in frame.patches], (-1, 6))
                yield MeasuredFrame(row, frame, raw, frame.nearest_physical(raw))


def _measured_wrench(measured: ContactForces, row: int, patch: Patch) -> np.ndarray:
    """Express a measured wrench in a patch's frame. Without a centre of pressure, it acts at the patch's centre."""
    cop = measured.cop[row, patch.site]
    about = cop if np.isfinite(cop).all() else patch.point
    moment = np.nan_to_num(measured.moment[row, patch.site])
    return patch.wrench_in_contact_frame(measured.force[row, patch.site], moment, about)


def sequences_of(motion: Motion, body: Body, measured: ContactForces, surfaces: ContactForces) -> list[np.ndarray]:
    """Return unbroken runs of the input and the output features side by side, at 100 Hz."""
    table = np.full((len(motion), INPUT_COUNT + OUTPUT_COUNT), np.nan)
    for row, frame, _, truth in ground_truth(motion, body, measured, surfaces):
        table[row, :INPUT_COUNT] = frame.input_features(MONITORED_SITES)
        table[row, INPUT_COUNT:] = frame.output_features(MONITORED_SITES, truth)
    sequences = []
    for run in runs(np.isfinite(table[:, 0])):
        time = motion.time[run]
        if np.ptp(time) > (_STEPS + 1) * PERIOD:
            sequences.append(sample(time, table[run], np.arange(time[0], time[-1], PERIOD)))
    return sequences


class _PaperNetwork(nn.Module):
    """Two LSTM layers, each followed by dropout, and a linear output."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.LSTM(inputs, LAYER_SIZE)
        self.second = nn.LSTM(LAYER_SIZE, LAYER_SIZE)
        self.output = nn.Linear(LAYER_SIZE, OUTPUT_COUNT)

    def forward(self, values: Tensor, noise: torch.Generator) -> Tensor:
        for layer in (self.first, self.second):
            values, _ = layer(values)
            values = values * (torch.rand(values.shape, generator=noise) > _DROPOUT) / (1.0 - _DROPOUT)
        return self.output(values)

    def exported(self, scaling: np.ndarray, about: dict[str, int]) -> WholeBodyNetwork:
        first = layer_matrix(*self.first.parameters())
        second = layer_matrix(*self.second.parameters())
        output = affine_matrix(self.output.weight, self.output.bias)
        return WholeBodyNetwork(first, second, output, scaling, about)


def fit_paper(
    sequences: Sequence[np.ndarray], *, feedback: bool, rounds: int, seed: int, checkpoint: Checkpoint
) -> Iterator[WholeBodyNetwork]:
    """Yield the network at the start and after each round. WBN-F is fed the true wrenches of the step before."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rows = np.concatenate(sequences)
    scaling = _scaling(rows)
    mean, deviation = scaling
    table = torch.tensor((rows - mean) / deviation, dtype=torch.float32)
    starts = _clip_starts(sequences)
    network = _PaperNetwork(INPUT_COUNT + OUTPUT_COUNT if feedback else INPUT_COUNT)
    optimiser = torch.optim.SGD(network.parameters(), _LEARNING_RATE, momentum=0.9)
    about = {"rounds": rounds, "seed": seed}

    first_round = checkpoint.restore(network, [optimiser])
    yield network.exported(scaling, about)
    for done in range(first_round, rounds):
        rng = np.random.default_rng([seed, done])
        noise = torch.Generator().manual_seed(int(rng.integers(2**31)))
        for count in range(_BATCHES):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * schedule((done + (count + 1) / _BATCHES) / rounds)
            clips = table[rng.choice(starts, _BATCH) + np.arange(_STEPS + 1)[:, None]]
            inputs = clips[1:, :, :INPUT_COUNT].contiguous()
            if feedback:
                inputs = torch.cat([inputs, clips[:-1, :, INPUT_COUNT:]], dim=2)
            targets = clips[1:, :, INPUT_COUNT:]
            with flushing_denormals():
                descend([optimiser], nn.functional.mse_loss(network(inputs, noise), targets))
        checkpoint.save(network, [optimiser], done + 1)
        yield network.exported(scaling, about)


def _scaling(rows: np.ndarray) -> np.ndarray:
    """Return each column's mean and deviation, rounded to half precision as a model file stores them."""
    deviation = np.maximum(rows.std(axis=0), _LEAST_DEVIATION)
    return np.array([rows.mean(axis=0), deviation]).astype(np.float16).astype(np.float32)


def _clip_starts(sequences: Sequence[np.ndarray]) -> np.ndarray:
    """Return the rows of the joined sequences from which a clip stays within one sequence."""
    lengths = [len(sequence) for sequence in sequences]
    ends = np.cumsum(lengths)
    return np.concatenate([np.arange(end - length, end - _STEPS) for end, length in zip(ends, lengths, strict=True)])
