"""Training the network that shares a load among hands, feet and seat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.motion.motion import Motion
from kinodyn.sensing import sharing
from kinodyn.sensing.bearing import BearingFinder
from kinodyn.sensing.estimator import blocks, stretches
from kinodyn.sensing.features import FORCES, observe
from kinodyn.sensing.sharing import SharingWeights
from kinodyn.training.fit import descend, schedule

_UNITS, _BATCH, _STEPS, _INPUT_NOISE = 48, 256, 4000, 0.1


class Shares(NamedTuple):
    """The frames of one trial in which more than the feet bear load.

    Attributes:
        inputs: Shape (n, 5, sharing.WIDTH).
        touching: Shape (n, 5).
        forces: The true ones, in body weights and the heading frame, shape (n, 5, 3). NaN if unknown.
    """

    inputs: np.ndarray
    touching: np.ndarray
    forces: np.ndarray


def shares_of(motion: Motion, body: Body, scene: Scene, truth: ContactForces) -> Shares:
    """Find the touches as an estimate would, and pair them with the true forces."""
    finder, rows = BearingFinder(with_loads(body, scene.loads), scene), []
    for frames, vectors in stretches(motion, finder.body):
        finder.touches.restart()
        for own, stretch, block in blocks(motion, frames, vectors):
            time = stretch.time[block]
            contexts = observe(stretch.time, stretch.signals, body.skeleton.leg_length, time, time + np.inf)[1]
            for row, bearing in finder.step(stretch, block, contexts[:, FORCES + 5]).items():
                if bearing.shared:
                    sites, inputs = ([touch.site for touch in bearing.touches], np.zeros((len(SITES), sharing.WIDTH)))
                    inputs[sites], force = bearing.inputs, truth.force[own[row]] / finder.body.weight
                    force[:, :2] = force[:, :2] @ sharing.heading_axes(bearing.heading)[:2, :2]
                    rows.append((inputs, np.isin(np.arange(len(SITES)), sites), force))
    shapes = (len(SITES), sharing.WIDTH), (len(SITES),), (len(SITES), 3)
    return Shares(
        *(np.array([row[at] for row in rows], np.float32).reshape(-1, *shape) for at, shape in enumerate(shapes))
    )


def fit_sharing(trials: Sequence[Shares], seed: int, start: SharingWeights | None = None) -> SharingWeights:
    """Train from scratch, on mirrored frames too; or from `start`, keeping one person's sidedness."""
    trials = [each for each in trials if np.isfinite(each.forces[each.touching > 0.0]).any()]
    if start and not trials:
        return start
    noise, rng = torch.Generator().manual_seed(seed), np.random.default_rng(seed)
    shapes = (sharing.WIDTH + 1, _UNITS), (2 * _UNITS + 1, _UNITS), (_UNITS + 1, 4)
    fresh = [scale * rng.standard_normal(shape) for shape, scale in zip(shapes, (0.15, 0.1, 0.0), strict=True)]
    alone, together, answer = weights = [
        torch.tensor(each, dtype=torch.float32, requires_grad=True) for each in start or fresh
    ]
    inputs, touching, forces = (torch.from_numpy(np.concatenate(each)) for each in zip(*trials, strict=True))
    odds = torch.cat([torch.full((len(each.inputs),), len(each.inputs) ** -0.75) for each in trials])
    optimiser = torch.optim.AdamW(weights, weight_decay=0.05)
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = 4e-3 * schedule((step + 1) / _STEPS)
        rows = torch.multinomial(odds, _BATCH, replacement=True, generator=noise)
        seen, true, present = inputs[rows], forces[rows], touching[rows, :, None]
        if step % 2 and not start:
            seen, true = (
                seen * torch.tensor(sharing.MIRRORED, dtype=torch.float32),
                true * torch.tensor([1.0, -1.0, 1.0]),
            )
        jitter = _INPUT_NOISE * torch.randn(seen.shape, generator=noise)
        own = present * torch.relu((seen + jitter) @ alone[:-1] + alone[-1])
        both = torch.cat([own, own.sum(dim=1, keepdim=True) - own], dim=2)
        out = torch.relu(both @ together[:-1] + together[-1]) @ answer[:-1] + answer[-1]
        known = present * true.isfinite()
        shared = present * (0.5 * seen[..., sharing.PRIOR] + sharing.CHANGE_SCALE * out[..., :3])
        error = known * (shared - true.nan_to_num())
        # Contacts that were not measured learn to make up the rest.
        lacking = (shared - present * 0.5 * seen[..., sharing.PRIOR]).sum(dim=1) * (known < present).any(dim=1)
        std = sharing.STD_SCALE * out[..., 3:].clamp(-2.0, 3.0).exp()
        surprise = known * (std.log() + 0.5 * (error.detach() / std) ** 2)
        total = ((error**2 + 1e-3).sqrt() + 0.002 * surprise).sum() + 0.2 * (lacking**2 + 1e-3).sqrt().sum()
        descend(optimiser, total / known.sum().clamp(min=1.0))
    return SharingWeights(*(each.detach().numpy() for each in weights))
