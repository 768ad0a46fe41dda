"""Training the network that shares the weight among hands, feet and seat."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation
from torch import Tensor

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.body.segments import MIRROR
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.dynamics.held.loads import HeldLoads
from kinodyn.motion.motion import Motion
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.contact_features import LEAST_EFFORT_FACTOR
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.methods.default import sharing
from kinodyn.sensing.methods.default.sharing import SharingWeights
from kinodyn.training.fit import descend, schedule

_INPUT_COUNT = len(sharing.INPUT_NAMES)
_LEAST_EFFORT_COLUMNS = [sharing.INPUT_NAMES.index(f"features.least_effort_force[{axis}]") for axis in range(3)]

_LEAST_FORCE = 0.05  # body weights; a site that never bore more taught nothing
_MOSTLY = 0.5  # the least `whole_body` of a frame to learn from

# Few real trials leave much to chance, so several networks are trained apart and averaged.
_MEMBERS = 3
_WIDTH = 48  # of each
_STEPS = 12000
_TUNING_STEPS = 2000
_BATCH = 256
_LEARNING_RATE = 4e-3
_INPUT_NOISE = 0.1
_LONG_TRIAL_DISCOUNT = 0.75  # a frame's odds fall with this power of its trial's length

# The loss.
_SMOOTHING = 1e-3  # makes an absolute error differentiable at zero
_STD_WEIGHT = 0.002
_BALANCE_WEIGHT = 0.2


class Shares(NamedTuple):
    """The n frames of one trial in which more than the feet carry the body.

    Attributes:
        inputs: Of the network, shape (n, sites, 35).
        touching: 1 or 0, shape (n, sites).
        forces: The true ones, in body weights and the heading frame, shape (n, sites, 3). NaN if unknown.
    """

    inputs: np.ndarray
    touching: np.ndarray
    forces: np.ndarray


def shares_of(motion: Motion, body: Body, scene: Scene, truth: ContactForces) -> Shares:
    """Find the contacts as an estimate would, and pair them with the true forces."""
    body = with_loads(body, scene.loads)
    describer = Describer(body, scene)
    parts = []
    for rows, block in whole_file_blocks(motion, body, held=HeldLoads.of(scene.loads)):
        description = describer.describe(block)
        kept = description.frames["whole_body"] > _MOSTLY
        in_world = truth.force[rows[kept]] / description.weight[kept, None, None]
        parts.append(_shares(description.contacts[kept], description.frames["heading"][kept], in_world))
    return Shares(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def _shares(contacts: np.ndarray, headings: np.ndarray, forces_in_world: np.ndarray) -> Shares:
    inputs = np.zeros((*contacts.shape, _INPUT_COUNT), np.float32)
    touching = np.zeros(contacts.shape, np.float32)
    sharing.fill_examples(inputs, touching, contacts)
    # The vertical force stays apart, since it may be known where the horizontal ones are NaN.
    heading_to_world = Rotation.from_rotvec(np.outer(headings, [0.0, 0.0, 1.0])).as_matrix()
    forces = forces_in_world.astype(np.float32)
    forces[..., :2] = forces_in_world[..., :2] @ heading_to_world[:, :2, :2]
    return Shares(inputs, touching, forces)


def measured_sites(trials: Sequence[Shares], known_before: Sequence[str] = ()) -> tuple[str, ...]:
    """Name the sites that a network knows once it has learnt from some trials: those with a true force in them."""
    is_measured = np.isin(SITES, known_before)
    for trial in trials:
        bears = (np.abs(trial.forces) > _LEAST_FORCE).any(axis=2)
        is_measured |= ((trial.touching > 0.0) & bears).any(axis=0)
    return tuple(compress(SITES, is_measured))


def fit_sharing(trials: Sequence[Shares], seed: int, start: SharingWeights | None = None) -> SharingWeights:
    """Train from scratch, on mirrored frames too; or from `start`, keeping one person's sidedness."""
    trials = [trial for trial in trials if np.isfinite(trial.forces[trial.touching > 0.0]).any()]
    if start and not trials:
        return start
    if start:
        return _fit(trials, seed, start, steps=_TUNING_STEPS, mirror=False)
    seeds = range(_MEMBERS * seed, _MEMBERS * (seed + 1))
    return averaged([_fit(trials, each, _fresh_weights(each), steps=_STEPS, mirror=True) for each in seeds])


def averaged(members: Sequence[SharingWeights]) -> SharingWeights:
    """Lay networks side by side in one, whose outputs are the mean of theirs."""
    from_own, from_others = zip(*(np.split(member.together[:-1], 2) for member in members), strict=True)
    together_bias = np.hstack([member.together[-1] for member in members])
    answer_bias = np.sum([member.answer[-1] for member in members], axis=0)
    return SharingWeights(
        alone=np.hstack([member.alone for member in members]),
        together=np.vstack([block_diag(*from_own), block_diag(*from_others), together_bias]),
        answer=np.vstack([*(member.answer[:-1] for member in members), answer_bias]) / len(members),
    )


def _fit(trials: Sequence[Shares], seed: int, start: SharingWeights, *, steps: int, mirror: bool) -> SharingWeights:
    noise = torch.Generator().manual_seed(seed)
    weights = [torch.tensor(matrix, dtype=torch.float32, requires_grad=True) for matrix in start]
    joined = Shares(*(np.concatenate(each) for each in zip(*trials, strict=True)))
    ever_touches = joined.touching.any(axis=0)
    all_inputs, all_touching, all_forces = (torch.from_numpy(each[:, ever_touches]) for each in joined)
    lengths = [len(trial.inputs) for trial in trials]
    odds = torch.cat([torch.full((length,), length**-_LONG_TRIAL_DISCOUNT) for length in lengths])

    optimiser = torch.optim.AdamW(weights, weight_decay=0.05)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * schedule((step + 1) / steps)
        rows = torch.multinomial(odds, _BATCH, replacement=True, generator=noise)
        inputs = all_inputs[rows]
        forces = all_forces[rows]
        touching = all_touching[rows, :, None]
        if step % 2 and mirror:
            inputs = inputs * torch.tensor(sharing.MIRRORED, dtype=torch.float32)
            forces = forces * torch.tensor(MIRROR, dtype=torch.float32)
        jitter = _INPUT_NOISE * torch.randn(inputs.shape, generator=noise)
        outputs = _forward(weights, inputs + jitter, touching)
        descend([optimiser], _loss(outputs, inputs, touching, forces))
    return SharingWeights(*(matrix.detach().numpy() for matrix in weights))


def _fresh_weights(seed: int) -> SharingWeights:
    rng = np.random.default_rng(seed)
    return SharingWeights(
        alone=0.15 * rng.standard_normal((_INPUT_COUNT + 1, _WIDTH)),
        together=0.1 * rng.standard_normal((2 * _WIDTH + 1, _WIDTH)),
        answer=np.zeros((_WIDTH + 1, 4)),
    )


def _forward(weights: Sequence[Tensor], inputs: Tensor, touching: Tensor) -> Tensor:
    """Do as `fill_corrections`, up to its outputs, for a batch of frames."""
    alone, together, answer = weights
    own = touching * torch.relu(inputs @ alone[:-1] + alone[-1])
    others = own.sum(dim=1, keepdim=True) - own
    mixed = torch.relu(torch.cat([own, others], dim=2) @ together[:-1] + together[-1])
    return mixed @ answer[:-1] + answer[-1]


def _loss(outputs: Tensor, inputs: Tensor, touching: Tensor, forces: Tensor) -> Tensor:
    known = touching * forces.isfinite()
    least_effort = touching * inputs[..., _LEAST_EFFORT_COLUMNS] / LEAST_EFFORT_FACTOR
    change = touching * sharing.CHANGE_UNIT * outputs[..., :3]
    error = known * (least_effort + change - forces.nan_to_num())

    std = sharing.STD_UNIT * outputs[..., 3:].clamp(*sharing.LOG_STD_RANGE).exp()
    surprise = known * (std.log() + 0.5 * (error.detach() / std) ** 2)

    # Contacts that were not measured learn to make up the rest.
    imbalance = change.sum(dim=1) * (known < touching).any(dim=1)

    total = (error**2 + _SMOOTHING).sqrt().sum()
    total = total + _STD_WEIGHT * surprise.sum()
    total = total + _BALANCE_WEIGHT * (imbalance**2 + _SMOOTHING).sqrt().sum()
    return total / known.sum().clamp(min=1.0)
