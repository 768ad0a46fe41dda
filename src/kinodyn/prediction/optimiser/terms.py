"""The rows of Eq. 1 at the optimiser's nodes, each divided by its tolerance."""

from typing import NamedTuple

import numpy as np

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.dynamics import Sharing, derivatives, inverse_dynamics, skew, to_origin
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.schedule import FRICTION, Box

# Breaking a constraint by this much throughout costs as much as one joint at full strength.
_PLACE = 7e-4  # m
_GUIDE = 0.1  # m
_FORCE = 2e-3  # body weights
_MOMENT = 5e-4  # body weights times m
_OVERLOAD = 5e-3  # of a torque limit
# Limits are drawn in, to leave room for what happens between nodes.
_USABLE_STRENGTH = 0.93
_USABLE_FRICTION = 0.9
_PRELOAD = 0.1  # body weights, per unit of share
_ROOM = 0.01  # m, around limbs and trunk
_EDGE = 0.03  # m, in front of a box, whose edge a fast foot could cut between nodes


class Rows(NamedTuple):
    """Values, shape (n, rows), and if asked their derivatives, shape (n, orders, rows, state)."""

    value: np.ndarray
    slope: np.ndarray | None = None


class Terms(NamedTuple):
    """Rows to be made small, rows to be made zero, and rows to be kept below zero."""

    cost: Rows
    equal: Rows
    below: Rows


def _watched(plan: Plan, names: tuple[str, ...] | list[str]) -> np.ndarray:
    """In a symmetric plan the left side's constraints only repeat the right's."""
    return np.flatnonzero([not (plan.symmetric and name.startswith("left_")) for name in names])


def clearance(points: np.ndarray, boxes: tuple[Box, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return the signed distance to the nearest surface, and its gradient."""
    distance, normal = points[..., 2], np.broadcast_to([0.0, 0.0, 1.0], points.shape)
    for box in boxes:
        beyond = (points - (box.front - _EDGE, 0.0, box.height)) * (-1.0, 0.0, 1.0)
        nearest_face = np.eye(3)[2 * (beyond[..., 2] > beyond[..., 0])]
        away = np.where(beyond.max(axis=-1, keepdims=True) > 0.0, np.maximum(beyond, 0.0), nearest_face)
        away /= np.linalg.norm(away, axis=-1, keepdims=True)
        gap = (away * beyond).sum(axis=-1)
        normal = np.where((gap < distance)[..., None], away * (-1.0, 0.0, 1.0), normal)
        distance = np.minimum(gap, distance)
    return distance, normal


class Geometry:
    """Guides, contact positions and no penetration."""

    def __init__(self, plan: Plan, time: np.ndarray, phase: np.ndarray, guides: tuple) -> None:
        self.plan = plan
        named = [(part, point) for part, points in plan.person.outline.items() for point in points]
        named = [named[index] for index in _watched(plan, [part for part, _ in named])]
        parts = np.array([part for part, _ in named])
        self.segments, self.local, radii = map(np.array, zip(*(point for _, point in named), strict=True))

        targets = np.full((len(plan.phases), len(parts), 3), np.nan)
        lifts = np.zeros((len(plan.phases), len(parts), 3))
        for each, target, lift in zip(plan.phases, targets, lifts, strict=True):
            lift[radii == 0.0] = each.lift
            for stance in each.stances:
                lift[hinges.MOVERS[self.segments][:, hinges.MOVERS[stance.segment][6:].argmax() + 6] > 0.0] = 0.0
                for part, corners in stance.targets(plan.person).items():
                    if part in parts:
                        target[parts == part] = corners
        resting = np.isfinite(targets[..., 0])
        self.pinned = np.argsort(~resting, axis=1, kind="stable")[phase, : resting.sum(axis=1).max()]
        self.targets = np.nan_to_num(targets[phase[:, None], self.pinned])
        self.stiffness = resting[phase[:, None], self.pinned, None] / _PLACE

        progress = ((time - plan.switches[phase]) / np.diff(plan.switches)[phase])[:, None]
        lift = np.einsum("nk,npk->np", np.maximum(1.0 - np.abs(2.0 * progress - [0, 1, 2]), 0.0) ** 2, lifts[phase])
        self.room = np.where(resting[phase], -1.0, lift + radii + _ROOM * (radii > 0.0))
        self.guided = np.array([(parts == part) / (parts == part).sum() for part, _ in guides])
        self.guided = self.guided.reshape(-1, len(parts))
        self.paths = np.array([path(time) for _, path in guides]).reshape(-1, len(time), 3).swapaxes(0, 1)

    def __call__(self, q: np.ndarray, axes: np.ndarray | None) -> Terms:
        """Evaluate the rows, and with `axes` their derivatives by the configuration."""
        n, rotations = len(q), hinges.segment_rotations(q)
        origins = self.plan.person.body.skeleton.positions(q[:, :3], rotations)
        points = origins[:, self.segments] + np.einsum("npij,pj->npi", rotations[:, self.segments], self.local)
        distance, normal = clearance(points, self.plan.boxes)
        pinned = np.arange(n)[:, None], self.pinned
        values = (
            (self.guided @ points - self.paths).reshape(n, -1) / _GUIDE,
            (self.stiffness * (points[pinned] - self.targets)).reshape(n, -1),
            (self.room - distance) / _PLACE,
        )
        if axes is None:
            return Terms(*map(Rows, values))
        levers = np.concatenate([np.broadcast_to(np.eye(3), (*points.shape, 3)), -skew(points)], axis=-1)
        jacobians = (levers.reshape(n, -1, 6) @ axes.mT).reshape(*points.shape, hinges.SIZE)
        jacobians *= hinges.MOVERS[self.segments, None]
        slopes = (
            self.guided @ jacobians.reshape(n, -1, 3 * hinges.SIZE) / _GUIDE,
            self.stiffness[..., None] * jacobians[pinned],
            -normal[..., None, :] @ jacobians / _PLACE,
        )
        return Terms(*(Rows(v, s.reshape(n, 1, -1, hinges.SIZE)) for v, s in zip(values, slopes, strict=True)))


class Physics:
    """Normalised torques, the equations of motion in flight, torque limits, friction and ZMP."""

    def __init__(self, plan: Plan, time: np.ndarray, phase: np.ndarray, effort: np.ndarray) -> None:
        self.plan, self.sharing = plan, Sharing.at(plan, time, phase)
        self.hinges, self.contacts = _watched(plan, hinges.HINGES), _watched(plan, plan.contacts)
        self.limits = plan.person.strength[:, self.hinges]
        copies = 1.0 + plan.symmetric * np.char.startswith(hinges.HINGES, "right_")[self.hinges]
        self.per_torque = np.sqrt(copies * effort[6 + self.hinges]) * effort_scale(plan.person.strength)[self.hinges]
        cones = np.zeros((len(plan.phases), len(plan.contacts), 14, 6))
        for each, cone in zip(plan.phases, cones, strict=True):
            for stance in each.stances:
                cone[plan.contacts.index(stance.contact)] = _cone(stance.yaw, *stance.support(plan.person)[1:])
        self.cones = cones[phase][:, self.contacts] / plan.person.body.weight
        self.flying = self.sharing.touching.sum(axis=1) == 0
        # At a cone's tip the least error tips the contact over, so keep away unless flight is next.
        airborne = np.isclose(time[:, None], time[self.flying]).any(axis=1)
        self.tips = np.outer(~airborne, [0.0, 0.0, _PRELOAD * plan.person.body.weight, 0.0, 0.0, 0.0])[:, None]

    def __call__(self, states: np.ndarray, axes: np.ndarray, *, slopes: bool) -> Terms:
        """Evaluate the rows, and if asked their derivatives by the state and its rates."""
        n, model = len(states), self.plan.model
        loads = inverse_dynamics(model, states, self.sharing, axes)
        torques = loads.torques[:, self.hinges]
        per_limit = 1.0 / np.where(torques < 0.0, *self.limits)
        # About the pelvis rather than the origin. Its motion adds no slope where the force vanishes.
        balance = to_origin(-states[:, 0, :3])[:, : 6 * self.flying.any()]
        balance *= self.flying[:, None, None] / (_FORCE * self.plan.person.body.weight)
        cones = (self.cones @ (loads.wrenches[:, self.contacts] - self.tips)[..., None])[..., 0]
        cones -= ~self.sharing.touching[:, self.contacts, None] / _FORCE
        values = (
            self.per_torque * torques,
            (balance @ loads.total[..., None])[..., 0],
            np.hstack([(per_limit * torques - _USABLE_STRENGTH) / _OVERLOAD, cones.reshape(n, -1)]),
        )
        if not slopes:
            return Terms(*map(Rows, values))
        change = derivatives(model, states, self.sharing, axes, loads)
        by_torque = change.torques[:, :, self.hinges]
        by_cone = (self.cones[:, None] @ change.wrenches[:, :, self.contacts]).reshape(n, 3, -1, states.shape[2])
        return Terms(
            Rows(values[0], self.per_torque[:, None] * by_torque),
            Rows(values[1], balance[:, None] @ change.total),
            Rows(values[2], np.concatenate([per_limit[:, None, :, None] / _OVERLOAD * by_torque, by_cone], 2)),
        )


def effort_scale(strength: np.ndarray) -> np.ndarray:
    """Return what normalises each torque: one over the hinge's limit in its stronger direction."""
    return 1.0 / np.abs(strength).max(axis=0)


def _cone(yaw: float, half_length: float, half_width: float) -> np.ndarray:
    """Return rows that are negative for a wrench that neither slips, tips nor spins, shape (14, 6)."""
    rows, around = np.zeros((14, 6)), np.arange(8) * np.pi / 4.0
    rows[:8, 0], rows[:8, 1] = np.cos(around), np.sin(around)
    rows[:8, 2] = -_USABLE_FRICTION * FRICTION * np.cos(np.pi / 8.0)
    cos, sin = np.cos(yaw), np.sin(yaw)
    axes = np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])
    rows[8:, 3:] = np.vstack([axes, -axes])
    rows[8:, 2] = -np.tile([half_width, half_length, 0.4 * FRICTION * max(half_length, half_width)], 2)
    return rows / np.repeat([_FORCE, _MOMENT], [8, 6])[:, None]
