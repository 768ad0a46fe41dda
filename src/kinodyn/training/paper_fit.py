"""Training WBN-D and WBN-F as published: mini-batch gradient descent on the mean square error, with dropout."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kinodyn.body.body import Body
from kinodyn.contact.forces import CONTACTS, ContactForces
from kinodyn.measurement.plates.forces import sample
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.sensing.estimator import blocks, stretches
from kinodyn.sensing.features import PERIOD
from kinodyn.sensing.paper import Instant, nearest
from kinodyn.sensing.paper_network import FEATURES, HIDDEN, OUTPUTS, PaperNetwork
from kinodyn.training.checkpoint import Checkpoint
from kinodyn.training.fit import descend, schedule

_STEPS, _BATCH, _BATCHES, _DROPOUT, _RATE = 40, 16, 40, 0.2, 1.0
_LEAST_DEVIATION = np.array([10.0] * 6 + [0.05] * 16 + [10.0] * OUTPUTS)


def ground_truth(motion: Motion, body: Body, measured: ContactForces, surfaces: ContactForces) -> Iterator[tuple]:
    """Yield each measured frame's index, `Instant`, touches, and wrenches as measured and as corrected.

    Args:
        surfaces: An estimate that was told the measured contacts, and says where they are.
    """
    for frames, vectors in stretches(motion, body):
        for rows, stretch, block in blocks(motion, frames, vectors):
            for row, frame in zip(rows, block, strict=True):
                instant = Instant.at(body, stretch, frame) if np.isfinite(measured.force[row, :2]).all() else None
                touches = instant.touches(surfaces, row) if instant else []
                if instant and np.isfinite(measured.force[row, [touch.site for touch in touches]]).all():
                    raw = np.zeros((len(touches), 2, 3))
                    for at, touch in enumerate(touches):
                        force, cop, moment = (
                            getattr(measured, name)[row, touch.site] for name in ("force", "cop", "moment")
                        )
                        raw[at] = [
                            force,
                            np.nan_to_num(moment) + np.nan_to_num(np.cross(cop - touch.point, force)),
                        ] @ touch.rotation
                    yield (row, instant, touches, raw.reshape(-1, 6), nearest(instant, touches, raw.reshape(-1, 6)))


def sequences_of(motion: Motion, body: Body, measured: ContactForces, surfaces: ContactForces) -> list[np.ndarray]:
    """Return unbroken runs of Eq. 12 and Eq. 13 side by side, at 100 Hz."""
    table = np.full((len(motion), FEATURES + OUTPUTS), np.nan)
    for row, instant, touches, _, wrenches in ground_truth(motion, body, measured, surfaces):
        touching = np.isin(np.arange(len(CONTACTS)), [touch.site for touch in touches])
        table[row] = np.append(instant.features(touching), instant.outputs(touches, wrenches))
    spans = [(motion.time[run], table[run]) for run in runs(np.isfinite(table[:, 0]))]
    return [
        sample(time, rows, np.arange(time[0], time[-1], PERIOD))
        for time, rows in spans
        if np.ptp(time) > (_STEPS + 1) * PERIOD
    ]


class _Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first, self.second, self.output = (
            nn.LSTM(inputs, HIDDEN),
            nn.LSTM(HIDDEN, HIDDEN),
            nn.Linear(HIDDEN, OUTPUTS),
        )

    def forward(self, values: Tensor, noise: torch.Generator) -> Tensor:
        for layer in (self.first, self.second):
            values = layer(values)[0]
            values = values * (torch.rand(values.shape, generator=noise) > _DROPOUT) / (1.0 - _DROPOUT)
        return self.output(values)


def fit_paper(
    sequences: Sequence[np.ndarray], *, feedback: bool, rounds: int, seed: int, checkpoint: Checkpoint
) -> Iterator[PaperNetwork]:
    """Yield the network after each round. WBN-F is fed the true wrenches of the step before."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rows = np.concatenate(sequences)
    scaling = (
        np.array([rows.mean(axis=0), np.maximum(rows.std(axis=0), _LEAST_DEVIATION)])
        .astype(np.float16)
        .astype(np.float32)
    )
    table, ends = (
        torch.tensor((rows - scaling[0]) / scaling[1], dtype=torch.float32),
        np.cumsum([len(each) for each in sequences]),
    )
    starts = np.concatenate(
        [np.arange(end - len(each), end - _STEPS) for end, each in zip(ends, sequences, strict=True)]
    )
    network = _Network(FEATURES + OUTPUTS * feedback)
    optimiser = torch.optim.SGD(network.parameters(), _RATE, momentum=0.9)

    def exported() -> PaperNetwork:
        def matrix(*parts: Tensor) -> np.ndarray:
            return torch.column_stack(parts).detach().numpy().T

        layers = (each.parameters() for each in (network.first, network.second))
        first, second = (matrix(w, u, b + c) for w, u, b, c in layers)
        output = matrix(*network.output.parameters())
        return PaperNetwork(first, second, output, scaling, {"rounds": rounds, "seed": seed})

    first_round = checkpoint.restore(network, optimiser)
    yield exported()
    for done in range(first_round, rounds):
        rng = np.random.default_rng([seed, done])
        noise = torch.Generator().manual_seed(int(rng.integers(2**31)))
        for count in range(_BATCHES):
            optimiser.param_groups[0]["lr"] = _RATE * schedule((done + (count + 1) / _BATCHES) / rounds)
            clips = table[rng.choice(starts, _BATCH) + np.arange(_STEPS + 1)[:, None]]
            inputs = torch.cat(
                [clips[1:, :, :FEATURES], clips[:-1, :, FEATURES : FEATURES + OUTPUTS * feedback]], dim=2
            )
            descend(optimiser, nn.functional.mse_loss(network(inputs, noise), clips[1:, :, FEATURES:]))
        checkpoint.save(network, optimiser, done + 1)
        yield exported()
