"""The equations of motion: contact wrenches and joint torques from a state, with their derivatives.

The motion fixes the total wrench that the surroundings must supply. The contacts split it by their
nominal shares, and the state's shifts move load between them without changing the sum. So the
floating base is balanced at every instant of contact, not only at the optimiser's nodes; with one
contact, the centre of pressure is the zero-moment point. Wrenches are force then moment, in world axes.
"""

import threading
from dataclasses import dataclass
from typing import Self

import numpy as np
import pinocchio as pin

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.schedule import FRICTION

_LEEWAY = 0.003  # m by which a support rectangle falls short of the skin
_THREAD = threading.local()


def _workspace(model: pin.Model) -> pin.Data:
    """Return this thread's buffers. They take milliseconds to make, and every person's model fits them."""
    if not hasattr(_THREAD, "data"):
        _THREAD.data = model.createData()
    return _THREAD.data


def skew(vectors: np.ndarray) -> np.ndarray:
    """Return the matrices of the cross product, shape (..., 3, 3)."""
    matrices = np.zeros((*vectors.shape, 3))
    matrices[..., [2, 0, 1], [1, 2, 0]] = vectors
    return matrices - matrices.mT


def to_origin(points: np.ndarray) -> np.ndarray:
    """Return the matrices that take a wrench about `points` to the origin, shape (..., 6, 6)."""
    matrices = np.tile(np.eye(6), (*points.shape[:-1], 1, 1))
    matrices[..., 3:, :3] = skew(points)
    return matrices


@dataclass(frozen=True, eq=False)
class Sharing:
    """How k contacts share the load at n instants.

    Attributes:
        touching: Shape (n, k).
        share: Shape (n, k).
        anchor: The middle of each contact's support, shape (n, k, 3).
        patch: That rectangle's yaw, half length and half width, shape (n, k, 3).
        movers: Marks the coordinates between each contact and the world, shape (n, k, 55).
        spread: From the total wrench about the origin and the shifts to each contact's wrench about
            its anchor, per unit of share, shape (n, k, 6, 6 + 6k).
        applied: From those to the contacts' wrenches about the origin, shape (n, k, 6, 6).
    """

    touching: np.ndarray
    share: np.ndarray
    anchor: np.ndarray
    patch: np.ndarray
    movers: np.ndarray
    spread: np.ndarray
    applied: np.ndarray

    @classmethod
    def at(cls, plan: Plan, time: np.ndarray, phase: np.ndarray) -> Self:
        """Read the schedule. `phase` says on which side of a switch each instant lies."""
        k = len(plan.contacts)
        table = np.zeros((len(plan.phases), k, 9))
        for row, each in zip(table, plan.phases, strict=True):
            for stance in each.stances:
                anchor, *half = stance.support(plan.person)
                column = plan.contacts.index(stance.contact)
                row[column] = *anchor, *stance.share, stance.segment, stance.yaw, *half
        rows = table[phase]
        anchor, first, last, segment = rows[..., :3], rows[..., 3], rows[..., 4], rows[..., 5].astype(int)
        progress = (time - plan.switches[phase]) / np.diff(plan.switches)[phase]
        share = first + progress[:, None] * (last - first)
        applied = share[..., None, None] * to_origin(anchor)
        to_centre = to_origin(-np.einsum("nk,nki->ni", share, anchor))
        shifted = to_centre @ applied.swapaxes(1, 2).reshape(-1, 6, 6 * k)
        own = np.eye(6 * k, 6 + 6 * k, 6).reshape(k, 6, -1)
        spread = np.concatenate([to_centre, -shifted], axis=2)[:, None] + own
        return cls(segment > 0, share, anchor, rows[..., 6:], hinges.MOVERS[segment], spread, applied)

    def admissible(self, wrenches: np.ndarray) -> np.ndarray:
        """Cut wrenches about the anchors down until they neither pull, slip nor tip."""
        normal = np.maximum(wrenches[..., 2:3], 0.0)
        sliding = np.maximum(np.linalg.norm(wrenches[..., :2], axis=-1, keepdims=True), 1e-12)
        tangent = wrenches[..., :2] * np.minimum(1.0, (1.0 - 1e-9) * FRICTION * normal / sliding)
        turn, bounds = np.exp(1j * self.patch[..., :1]), normal * (self.patch[..., [2, 1]] + _LEEWAY)
        tipping = (np.ascontiguousarray(wrenches[..., 3:5]).view(complex) / turn).view(float)
        tipping = (np.clip(tipping, -bounds, bounds, out=tipping).view(complex) * turn).view(float)
        spin = FRICTION * bounds.max(axis=-1, keepdims=True)
        return np.concatenate([tangent, normal, tipping, np.clip(wrenches[..., 5:], -spin, spin)], axis=-1)


@dataclass(frozen=True, eq=False)
class Loads:
    """The dynamics at n instants. Derivatives have a further axis of size 3 after the first, for the
    state and its two rates, and a last axis over the state.

    Attributes:
        torques: Shape (n, 49).
        wrenches: About each contact's anchor, per unit of its share, shape (n, k, 6).
        total: What the motion calls for, about the origin, shape (n, 6).
    """

    torques: np.ndarray
    wrenches: np.ndarray
    total: np.ndarray


def joint_axes(model: pin.Model, q: np.ndarray) -> np.ndarray:
    """Return each coordinate's unit twist about the origin, linear part first, shape (n, 55, 6)."""
    data = _workspace(model)
    return np.array([pin.computeJointJacobians(model, data, each).T for each in q])


def inverse_dynamics(
    model: pin.Model, states: np.ndarray, sharing: Sharing, axes: np.ndarray, *, admissible: bool = False
) -> Loads:
    """Return the loads for states of shape (n, 3, 55 + 6k).

    With `admissible`, the contacts give only what a real surface could, and the rest stays unbalanced.
    """
    data = _workspace(model)
    unsupported = np.array([pin.rnea(model, data, *state) for state in states[..., : hinges.SIZE]])
    total = np.linalg.solve(axes[:, :6], unsupported[:, :6, None])[..., 0]
    wrenches = np.einsum("nkij,nj->nki", sharing.spread, np.hstack([total, states[:, 0, hinges.SIZE :]]))
    if admissible:
        wrenches = sharing.admissible(wrenches)
    torques = unsupported - np.einsum("nji,nji->nj", axes, _borne(sharing, wrenches))
    return Loads(torques[:, 6:], wrenches, total)


def derivatives(model: pin.Model, states: np.ndarray, sharing: Sharing, axes: np.ndarray, at: Loads) -> Loads:
    """Differentiate `inverse_dynamics`, whose result is `at`."""
    (n, _, width), data, k = states.shape, _workspace(model), sharing.share.shape[1]
    torques = np.zeros((n, 3, hinges.SIZE, width))
    for block, state in zip(torques[..., : hinges.SIZE], states[..., : hinges.SIZE], strict=True):
        block[0], block[1], block[2] = pin.computeRNEADerivatives(model, data, *state)
    inputs = np.zeros((n, 3, 6 + 6 * k, width))
    inputs[:, :, :6] = torques[:, :, :6]
    inputs[:, 0, :6, :6] -= _turning(axes[:, :6], at.total[:, None])
    inputs[:, :, :6] = np.linalg.inv(axes[:, None, :6]) @ inputs[:, :, :6]
    inputs[:, 0, 6:, hinges.SIZE :] = np.eye(6 * k)
    wrenches = sharing.spread.reshape(n, 1, 6 * k, -1) @ inputs
    levers = sharing.movers[..., None] * (axes[:, None] @ sharing.applied)
    torques -= levers.swapaxes(1, 2).reshape(n, 1, hinges.SIZE, 6 * k) @ wrenches
    torques[:, 0, :, : hinges.SIZE] -= _turning(axes, _borne(sharing, at.wrenches))
    return Loads(torques[:, :, 6:], wrenches.reshape(n, 3, k, 6, width), inputs[:, :, :6])


def _borne(sharing: Sharing, wrenches: np.ndarray) -> np.ndarray:
    """Sum, for each coordinate, the contact wrenches beyond it, about the origin."""
    return sharing.movers.mT @ (sharing.applied @ wrenches[..., None])[..., 0]


def _turning(axes: np.ndarray, wrenches: np.ndarray) -> np.ndarray:
    """Differentiate `axes[j] . wrenches[j]` by coordinate i, which carries axis j if it is an ancestor."""
    linear, angular, force, moment = axes[..., :3], axes[..., 3:], wrenches[..., :3], wrenches[..., 3:]
    crossed = np.concatenate([np.cross(angular, force), np.cross(angular, moment) + np.cross(linear, force)], -1)
    count = axes.shape[1]
    return hinges.ANCESTORS[:count, :count] * (crossed @ axes.mT)
