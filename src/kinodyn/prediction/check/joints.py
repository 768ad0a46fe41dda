"""The check of the joints: their angles and torques, found again from the poses and the contact forces."""

from typing import NamedTuple

import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from kinodyn.body.hinges import JOINT_AXES
from kinodyn.body.pinocchio_model import build_model
from kinodyn.body.rotations import hinge_angles, quaternions_of
from kinodyn.body.segments import JOINTS, PARENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.prediction.check.contacts import TOUCHING_DISTANCE, PlacedOutline
from kinodyn.prediction.outline import parts_of
from kinodyn.prediction.person import Person

DIFFERENCE_STEP = 1e-5  # s
_PELVIS = 0


class SegmentFrames(NamedTuple):
    """The segments' origins in m, shape (n, 23, 3), and rotations to the world, shape (n, 23, 3, 3)."""

    origins: np.ndarray
    rotations: np.ndarray


class PoseStencil(NamedTuple):
    """The poses at n instants, and `DIFFERENCE_STEP` before and after each."""

    before: SegmentFrames
    now: SegmentFrames
    after: SegmentFrames


class JointFaults(NamedTuple):
    """The worst values of all joints, as in `Report`."""

    torque: float
    overbend: float
    residual: float


class _Unbalanced(NamedTuple):
    """What the joints must supply, each in its own segment's axes.

    Attributes:
        pelvis_force: In N, shape (n, 3).
        moments: About each segment's origin, in N m, shape (n, 23, 3). The pelvis has no joint, so its
            force and moment should be zero.
    """

    pelvis_force: np.ndarray
    moments: np.ndarray


def joint_faults(person: Person, poses: PoseStencil, outline: PlacedOutline, forces: ContactForces) -> JointFaults:
    """Run inverse dynamics with the given contact forces, and compare the joints with their limits."""
    unbalanced = _without_contacts(person, poses)
    for index in range(len(forces.names)):
        _subtract_contact(unbalanced, person, poses.now, outline, forces, index)
    angles, torques = _at_hinges(_rotations_to_parents(poses.now), unbalanced.moments)

    lowest_angle, highest_angle = person.ranges
    overbend = np.maximum(lowest_angle - angles, angles - highest_angle)
    on_pelvis = np.vstack([unbalanced.pelvis_force, unbalanced.moments[:, _PELVIS]])
    residuals = np.linalg.norm(on_pelvis, axis=1) / person.body.weight
    return JointFaults(
        torque=float(np.max(torques[:, None] / person.strength)),
        overbend=float(overbend.max(initial=0.0)),
        residual=float(residuals.max()),
    )


def _rotations_to_parents(poses: SegmentFrames) -> np.ndarray:
    """Return each segment's rotation to its parent, and the pelvis's to the world, shape (n, 23, 3, 3)."""
    rotations = poses.rotations
    to_parents = rotations[:, PARENTS[1:]].mT @ rotations[:, 1:]
    return np.concatenate([rotations[:, :1], to_parents], axis=1)


def _spherical_configurations(poses: SegmentFrames) -> np.ndarray:
    """Return the pelvis's position and every segment's quaternion to its parent, a row for each instant."""
    quaternions = quaternions_of(_rotations_to_parents(poses))
    pelvis = poses.origins[:, _PELVIS]
    return np.hstack([pelvis, quaternions.reshape(len(pelvis), -1)])


def _without_contacts(person: Person, poses: PoseStencil) -> _Unbalanced:
    """Differentiate the poses, and find what the motion would need if nothing touched."""
    model = build_model(person.loaded)
    data = model.createData()
    rows = []
    for before, now, after in zip(*map(_spherical_configurations, poses), strict=True):
        backwards = pin.difference(model, now, before)
        forwards = pin.difference(model, now, after)
        velocity = (forwards - backwards) / (2.0 * DIFFERENCE_STEP)
        acceleration = (forwards + backwards) / DIFFERENCE_STEP**2
        rows.append(pin.rnea(model, data, now, velocity, acceleration))
    vectors = np.reshape(rows, (len(rows), -1, 3))
    return _Unbalanced(pelvis_force=vectors[:, 0], moments=vectors[:, 1:])


def _subtract_contact(
    unbalanced: _Unbalanced,
    person: Person,
    poses: SegmentFrames,
    outline: PlacedOutline,
    forces: ContactForces,
    index: int,
) -> None:
    """Take one contact's wrench off the joints between it and the pelvis, in place."""
    site = forces.names[index]
    force = forces.force[:, index]
    centre_of_pressure = np.nan_to_num(forces.cop[:, index])
    unbalanced.pelvis_force[:] -= _in_segment_axes(force, poses, _PELVIS)

    tip_part = parts_of(site)[-1]
    tip_segment = person.outline[tip_part][0].segment
    segment = tip_segment
    while segment >= 0:
        lever = centre_of_pressure - poses.origins[:, segment]
        moment = forces.moment[:, index] + np.cross(lever, force)
        if segment == tip_segment and site.endswith("foot"):
            moment *= _heel_is_raised(outline, site)[:, None]  # only then do the toes carry the force
        unbalanced.moments[:, segment] -= _in_segment_axes(moment, poses, segment)
        segment = PARENTS[segment]


def _in_segment_axes(vectors_in_world: np.ndarray, poses: SegmentFrames, segment: int) -> np.ndarray:
    return np.einsum("nji,nj->ni", poses.rotations[:, segment], vectors_in_world)


def _heel_is_raised(outline: PlacedOutline, foot: str) -> np.ndarray:
    heel, ball, _ = parts_of(foot)
    heel_height = outline[heel][..., 2].min(axis=1)
    ball_height = outline[ball][..., 2].max(axis=1)
    return heel_height > ball_height + TOUCHING_DISTANCE


def _at_hinges(rotations_to_parents: np.ndarray, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split the joints' rotations and moments into the hinges' angles and torques, each shape (n, 49)."""
    angles = []
    torques = []
    for segment, joint in enumerate(JOINTS, start=1):
        to_parent = rotations_to_parents[:, segment]
        joint_angles = hinge_angles(to_parent, JOINT_AXES[joint])
        # Start in the parent's axes, and turn with one hinge after the other.
        moment = np.einsum("nij,nj->ni", to_parent, moments[:, segment])
        for axis_name, angle in zip(JOINT_AXES[joint], joint_angles.T, strict=True):
            axis = np.eye(3)["xyz".index(axis_name)]
            angles.append(angle)
            torques.append(moment @ axis)
            moment = Rotation.from_rotvec(np.outer(-angle, axis)).apply(moment)
    return np.transpose(angles), np.transpose(torques)
