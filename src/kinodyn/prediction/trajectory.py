"""A plan's splines read at given times: angles, torques and contact wrenches."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body import hinges
from kinodyn.body.rotations import quaternions_of
from kinodyn.body.segments import MIRROR
from kinodyn.contact.forces import CONTACTS, ContactForces
from kinodyn.motion.motion import Motion
from kinodyn.prediction.optimiser import check
from kinodyn.prediction.optimiser.dynamics import Sharing, inverse_dynamics, joint_axes
from kinodyn.prediction.optimiser.plan import WRENCH_REFLECT, Plan
from kinodyn.prediction.person import Person
from kinodyn.prediction.schedule import FRICTION

_OTHER_SIDE = [CONTACTS.index(hinges.opposite(name)) for name in CONTACTS]


class Placement(NamedTuple):
    """Where a plan's origin lies in the world, in m, and its turn about Z, in rad."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0

    def turn(self, vectors: np.ndarray) -> np.ndarray:
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return vectors @ np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])

    def move(self, points: np.ndarray) -> np.ndarray:
        return self.turn(points) + self[:3]


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A whole-body motion with its loads, at n instants, in SI units.

    Attributes:
        states: The 55 coordinates, their velocities and their accelerations, shape (n, 3, 55).
        torques: Shape (n, 49).
        touching: For each of `CONTACTS`, shape (n, 4).
        wrenches: On the person, in world axes, about `anchors`, shape (n, 4, 6).
        anchors: A point of each touched surface, shape (n, 4, 3).
        total: The wrench that the motion calls for, about the origin, shape (n, 6).
    """

    person: Person
    time: np.ndarray
    states: np.ndarray
    torques: np.ndarray
    touching: np.ndarray
    wrenches: np.ndarray
    anchors: np.ndarray
    total: np.ndarray

    @classmethod
    def sample(cls, plan: Plan, unknowns: np.ndarray, time: np.ndarray, at: Placement | None = None) -> Self:
        """Read a solution. A gait goes on beyond its first step, alternating sides."""
        n, step = len(time), np.floor(time / plan.duration + 1e-9) * (plan.advance is not None)
        local = time - step * plan.duration
        sharing = Sharing.at(plan, local, plan.phase_at(local))
        states = plan.states(unknowns, plan.basis(local))
        axes = joint_axes(plan.model, states[:, 0, : hinges.SIZE])
        loads = inverse_dynamics(plan.model, states, sharing, axes, admissible=True)
        states, torques, total = states[..., : hinges.SIZE], loads.torques, loads.total
        touching, wrenches, anchors = np.zeros((n, 4), dtype=bool), np.zeros((n, 4, 6)), np.zeros((n, 4, 3))
        own = [CONTACTS.index(name) for name in plan.contacts]
        touching[:, own], anchors[:, own] = sharing.touching, sharing.anchor
        wrenches[:, own] = sharing.share[..., None] * loads.wrenches

        odd = step % 2.0 == 1.0
        states[odd], torques[odd] = states[odd] @ hinges.REFLECT, torques[odd] @ hinges.REFLECT[6:, 6:]
        touching[odd], total[odd] = touching[odd][:, _OTHER_SIDE], total[odd] * WRENCH_REFLECT
        wrenches[odd] = wrenches[odd][:, _OTHER_SIDE] * WRENCH_REFLECT
        anchors[odd] = anchors[odd][:, _OTHER_SIDE] * MIRROR

        at = at or Placement()
        origin = at.move(np.outer(step, [plan.advance or 0.0, 0.0, 0.0]))
        states[..., :3] = at.turn(states[..., :3])
        states[:, 0, :3] += origin
        states[:, 0, hinges.AT["root_z"]] += at.yaw
        total = at.turn(total.reshape(-1, 3)).reshape(n, 6)
        total[:, 3:] += np.cross(origin, total[:, :3])
        wrenches = at.turn(wrenches.reshape(-1, 3)).reshape(n, 4, 6)
        return cls(plan.person, time, states, torques, touching, wrenches, at.turn(anchors) + origin[:, None], total)

    @cached_property
    def pressure(self) -> tuple[np.ndarray, np.ndarray]:
        """The centres of pressure, NaN without contact, and the moments about them, each shape (n, 4, 3)."""
        force, moment = self.wrenches[..., :3], self.wrenches[..., 3:]
        pressing = force[..., 2:] > 1e-3 * self.person.body.weight
        arm = moment[..., [1, 0, 2]] * (-1.0, 1.0, 0.0) / np.where(pressing, force[..., 2:], np.inf)
        return np.where(self.touching[..., None], self.anchors + arm, np.nan), moment - np.cross(arm, force)

    @cached_property
    def _poses(self) -> tuple[np.ndarray, np.ndarray]:
        rotations = hinges.segment_rotations(self.states[:, 0])
        return self.person.body.skeleton.positions(self.states[:, 0, :3], rotations), rotations

    def root_path(self) -> np.ndarray:
        """Return the pelvis's position and its xyzw orientation, shape (n, 7)."""
        q = self.states[:, 0]
        return np.hstack([q[:, :3], Rotation.from_euler("ZXY", q[:, 3:6]).as_quat(canonical=True)])

    def motion(self) -> Motion:
        positions, rotations = self._poses
        return Motion(self.time, positions, quaternions_of(rotations), self.person.body.skeleton)

    def forces(self) -> ContactForces:
        """The centre of mass includes the backpack."""
        (positions, rotations), body, (cop, moment) = self._poses, self.person.loaded, self.pressure
        com = body.masses @ (positions + np.einsum("nsij,sj->nsi", rotations, body.coms)) / body.mass
        result, force = ContactForces.unknown(self.time), self.wrenches[..., :3]
        result.in_contact[:], result.force[:], result.cop[:], result.moment[:] = (self.touching, force, cop, moment)
        result.surface[self.touching], result.friction[self.touching] = (0.0, 0.0, 0.0, 1.0), FRICTION
        result.com[:], result.residual[:, :3] = com, self.total[:, :3] - force.sum(axis=1)
        supplied = (self.wrenches[..., 3:] + np.cross(self.anchors, force)).sum(axis=1)
        result.residual[:, 3:] = self.total[:, 3:] - supplied - np.cross(com, result.residual[:, :3])
        return result


def dense_times(plan: Plan, per_piece: int) -> np.ndarray:
    """Return times that fill every piece of the spline, from just after its start to just before its end."""
    margin = 2.0 * check.STEP
    return np.linspace(plan.breaks[:-1] + margin, plan.breaks[1:] - margin, per_piece).T.ravel()


def verify(plan: Plan, unknowns: np.ndarray) -> check.Report:
    """Run the physical check on a grid ten times as dense as the optimiser's, over a stride or a whole motion."""

    def sample(time: np.ndarray) -> tuple[Motion, ContactForces]:
        trajectory = Trajectory.sample(plan, unknowns, time)
        return trajectory.motion(), trajectory.forces()

    time = dense_times(plan, 10 * plan.nodes)
    return check.check(sample, np.r_[time, time + plan.duration] if plan.advance else time, plan.person, plan.boxes)
