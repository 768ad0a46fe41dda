"""The physical check, which trusts nothing of the optimiser's.

It sees what a user sees: segment poses and contact forces. It differentiates the poses numerically,
runs them through the body's own Pinocchio model with spherical joints, and finds what touches from
the geometry. Of the prediction it knows only the rules: the person's outline and limits, and the boxes.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from kinodyn.body.hinges import HINGES
from kinodyn.body.pinocchio_model import build_model
from kinodyn.body.rotations import hinge_angles, quaternions_of
from kinodyn.body.segments import JOINTS, PARENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.motion.motion import Motion
from kinodyn.prediction.person import Person
from kinodyn.prediction.schedule import FRICTION, Box

STEP = 1e-5  # s, of the finite differences
_TOUCH = 0.003  # m
_LOADED = 0.02  # body weights, under which a centre of pressure or a friction ratio means little
_PARTS = {"foot": ("heel", "ball", "toes"), "hand": ("wrist", "fingers")}


class Report(NamedTuple):
    """The worst of each fault over a motion.

    Attributes:
        stance: How far a foot or hand in contact hovers or slides, in m.
        penetration: Into the floor or a box, in m.
        pressure: How far a centre of pressure lies outside what touches, in m.
        friction: Tangential over normal force.
        torque: As a part of its limit.
        overbend: Beyond a joint's range, in rad.
        residual: The unbalanced force, or moment over 1 m, on the pelvis, in body weights.
    """

    stance: float
    penetration: float
    pressure: float
    friction: float
    torque: float
    overbend: float
    residual: float

    def faults(self) -> list[str]:
        """Say what exceeds `LIMITS`; nothing, if the motion is valid."""
        texts = (
            f"a foot or hand is {1e3 * self.stance:.0f} mm off its contact",
            f"the body goes {1e3 * self.penetration:.0f} mm into a surface",
            f"a centre of pressure is {1e3 * self.pressure:.0f} mm outside its support",
            f"a contact needs a friction coefficient of {self.friction:.2f}",
            f"a joint needs {self.torque:.0%} of its strength",
            f"a joint is {np.degrees(self.overbend):.1f} degrees beyond its range",
            f"{self.residual:.1%} of body weight is unbalanced",
        )
        return [text for text, value, limit in zip(texts, self, LIMITS, strict=True) if not value <= limit]


LIMITS = Report(0.003, 0.003, 0.010, FRICTION, 1.0, 0.005, 0.01)


def check(
    sample: Callable[[np.ndarray], tuple[Motion, ContactForces]], time: np.ndarray, person: Person, boxes: Sequence[Box]
) -> Report:
    """Check a motion at the given times. `sample` must answer for `STEP` before and after each."""
    motion, forces = sample((time[:, None] + [-STEP, 0.0, STEP]).ravel())
    now, forces = motion[1::3], forces[1::3]
    rotations = now.rotations()
    outline = {
        part: np.stack([now.positions[:, s] + rotations[:, s] @ local for s, local, _ in points], axis=1)
        for part, points in person.outline.items()
    }
    depths = [person.outline[part][0].radius - _height(points, boxes).min() for part, points in outline.items()]
    contacts = []
    for index, name in enumerate(forces.names):
        side, limb = name.split("_")
        corners = np.hstack([outline[f"{side}_{part}"] for part in _PARTS[limb]])
        contacts.append(_contact_faults(corners, forces, index, boxes, person.body.weight))
    stance, pressure, friction = np.max(contacts, axis=0)
    angles, torques, base = _joint_loads(motion, forces, person, outline)
    return Report(
        float(stance),
        float(max(0.0, *depths)),
        float(pressure),
        float(friction),
        float(np.max(torques[:, None] / person.strength)),
        float(max(0.0, np.max(person.ranges[0] - angles), np.max(angles - person.ranges[1]))),
        float(np.linalg.norm(base.reshape(-1, 3), axis=1).max() / person.body.weight),
    )


def _height(points: np.ndarray, boxes: Sequence[Box]) -> np.ndarray:
    """Return the distance to the nearest surface; negative inside."""
    heights = [points[..., 2]]
    for box in boxes:
        half = np.array([box.depth / 2.0, box.width / 2.0, box.height])
        out = np.abs(points - (box.front + half[0], 0.0, 0.0)) - half
        heights.append(np.linalg.norm(np.maximum(out, 0.0), axis=-1) + np.minimum(out.max(axis=-1), 0.0))
    return np.min(heights, axis=0)


def _contact_faults(
    corners: np.ndarray, forces: ContactForces, index: int, boxes: Sequence[Box], weight: float
) -> tuple[float, float, float]:
    """Return one contact's worst stance error, pressure error and friction ratio."""
    force, down, height = forces.force[:, index], forces.in_contact[:, index] == 1.0, _height(corners, boxes)
    touching = down[:, None] & (height <= np.maximum(height.min(axis=1, keepdims=True), _TOUCH))
    stance = np.abs(height.min(axis=1)[down]).max(initial=0.0)
    for corner, rests in zip(corners.swapaxes(0, 1), touching.T, strict=True):
        for stay in np.split(corner[rests], np.flatnonzero(np.diff(np.flatnonzero(rests)) > 1) + 1):
            if len(stay):
                stance = max(stance, np.linalg.norm(stay[:, :2] - np.median(stay[:, :2], axis=0), axis=1).max())
    loaded = np.linalg.norm(force, axis=1) > _LOADED * weight
    friction = np.linalg.norm(force[loaded, :2], axis=1) / np.maximum(force[loaded, 2], 1e-9)
    # The distance to a convex hull is the widest gap along any direction that could separate the two.
    offsets = (corners - forces.cop[:, index, None])[loaded, :, :2]
    sides = [(offsets[:, i] - offsets[:, j])[:, ::-1] * (1, -1) for i, j in combinations(range(offsets.shape[1]), 2)]
    directions = np.hstack([offsets, np.stack(sides, axis=1), -np.stack(sides, axis=1)])
    directions /= np.maximum(np.linalg.norm(directions, axis=2, keepdims=True), 1e-12)
    gaps = np.where(touching[loaded, None], directions @ offsets.mT, np.inf).min(axis=2)
    return stance, np.nan_to_num(gaps, nan=np.inf).max(initial=0.0), friction.max(initial=0.0)


def _joint_loads(
    motion: Motion, forces: ContactForces, person: Person, outline: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the hinges' angles and torques, and the wrench that is left on the pelvis."""
    model, rotations = build_model(person.loaded), motion.rotations()
    local = np.concatenate([rotations[:, :1], rotations[:, PARENTS[1:]].mT @ rotations[:, 1:]], axis=1)
    turns = quaternions_of(local).reshape(len(motion), -1)
    data, loads = model.createData(), np.empty((len(forces), model.nv))
    for row, (before, q, after) in enumerate(np.hstack([motion.positions[:, 0], turns]).reshape(-1, 3, model.nq)):
        back, ahead = pin.difference(model, q, before), pin.difference(model, q, after)
        loads[row] = pin.rnea(model, data, q, (ahead - back) / (2.0 * STEP), (ahead + back) / STEP**2)
    rotations, origins, local = rotations[1::3], motion.positions[1::3], local[1::3]
    moments = loads[:, 3:].reshape(len(forces), -1, 3)
    for index, name in enumerate(forces.names):
        force, cop = forces.force[:, index], np.nan_to_num(forces.cop[:, index])
        loads[:, :3] -= np.einsum("nji,nj->ni", rotations[:, 0], force)
        side, limb = name.split("_")
        segment = person.outline[f"{side}_{_PARTS[limb][-1]}"][0].segment
        # Toes bear the load only while the heel is up.
        raised = outline[f"{side}_heel"][..., 2].min(axis=1) > outline[f"{side}_ball"][..., 2].max(axis=1) + _TOUCH
        bears = raised[:, None] | (limb == "hand")
        while segment >= 0:
            moment = forces.moment[:, index] + np.cross(cop - origins[:, segment], force)
            moments[:, segment] -= bears * np.einsum("nji,nj->ni", rotations[:, segment], moment)
            segment, bears = PARENTS[segment], True
    angles, torques = [], []
    for joint, hinges in groupby(HINGES, key=lambda hinge: hinge[:-2]):
        segment, axes = JOINTS.index(joint) + 1, "".join(hinge[-1] for hinge in hinges)
        euler = hinge_angles(local[:, segment], axes)
        moment = np.einsum("nij,nj->ni", local[:, segment], moments[:, segment])
        for axis, angle in zip(axes, euler.T, strict=False):
            angles.append(angle)
            torques.append(moment[:, "xyz".index(axis)])
            moment = Rotation.from_euler(axis, -angle[:, None]).apply(moment)
    return np.transpose(angles), np.transpose(torques), np.hstack([loads[:, :3], moments[:, 0]])
