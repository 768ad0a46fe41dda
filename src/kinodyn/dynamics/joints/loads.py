"""Net force and moment at every joint, from the motion and the contact wrenches (Pham et al., Eq. 1).

Newton-Euler runs from the hands, feet and head inwards, so whatever the contacts leave unexplained
ends up at the pelvis and in no joint.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import INDEX, JOINTS, PARENTS, SEGMENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.dynamics.joints.axes import FORCE_AXES, MOMENT_AXES, anatomical
from kinodyn.errors import InvalidInput
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.motion import Motion
from kinodyn.motion.resampling import without_flips

WIDTH = 0.014
"""Of the Gaussian that smooths accelerations, in s. It passes 9.5 Hz and reaches under 50 ms ahead."""

_FRAMES_AT_ONCE = 4096
_CARRIERS = INDEX | {"seat": INDEX["pelvis"]}


@dataclass(frozen=True, eq=False)
class JointLoads:
    """What each segment receives from its parent, in N and N m, at the joints of `JOINTS`.

    These are net loads: muscles that span a joint add to the force between its bones. NaN means unknown.

    Attributes:
        time: Shape (n,).
        force: Anterior, lateral and compression, shape (n, 22, 3).
        moment: Flexion, abduction and internal rotation, about the joint's centre, shape (n, 22, 3).
        force_in_world: Shape (n, 22, 3).
        moment_in_world: Shape (n, 22, 3).
    """

    time: np.ndarray
    force: np.ndarray
    moment: np.ndarray
    force_in_world: np.ndarray
    moment_in_world: np.ndarray

    names = JOINTS

    @classmethod
    def unknown(cls, time: np.ndarray) -> Self:
        """Build loads that are all unknown, for their maker to fill."""
        return cls(time, *np.full((4, len(time), len(JOINTS), 3), np.nan))

    def columns(self) -> dict[str, np.ndarray]:
        """Name each anatomical component, such as `l5_s1_moment_flexion`."""
        kinds = (("moment", MOMENT_AXES, self.moment), ("force", FORCE_AXES, self.force))
        return {
            f"{joint}_{kind}_{axis}": values[:, j, a]
            for j, joint in enumerate(JOINTS)
            for kind, axes, values in kinds
            for a, axis in enumerate(axes)
        }


class Kinematics(NamedTuple):
    """The segments' state in world axes. Vectors have shape (n, 23, 3)."""

    origins: np.ndarray
    rotations: np.ndarray
    com_acceleration: np.ndarray
    angular_velocity: np.ndarray
    angular_acceleration: np.ndarray


def joint_loads(motion: Motion, body: Body, forces: ContactForces, *, width: float = WIDTH) -> JointLoads:
    """Find the load at every joint in every frame.

    A joint's load is unknown where the pose is, or a contact beyond that joint.

    Args:
        motion: The poses.
        body: The inertias, with anything that is carried.
        forces: One row per frame of `motion`, estimated, predicted or measured.
        width: Standard deviation of the Gaussian that smooths accelerations, in s.
    """
    if len(forces) != len(motion):
        raise InvalidInput(f"there are {len(forces)} rows of forces for {len(motion)} frames of motion")
    loads, frames = JointLoads.unknown(motion.time), np.flatnonzero(motion.valid)
    if len(frames) < 3:
        return loads
    time, tracks = (motion.time[frames], pose_tracks(body, motion.positions[frames], motion.orientations[frames]))
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        block = frames[start : start + _FRAMES_AT_ONCE]
        fits = derivatives(time, tracks, motion.time[block], width)
        part = newton_euler(body, kinematics(motion.positions[block], motion.orientations[block], fits), forces[block])
        loads.force[block], loads.force_in_world[block] = part.force, part.force_in_world
        loads.moment[block], loads.moment_in_world[block] = part.moment, part.moment_in_world
    return loads


def pose_tracks(body: Body, positions: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Return each segment's centre of mass and quaternion, free of sign flips, shape (n, 23 * 7)."""
    turns = without_flips(orientations)
    swung = 2.0 * np.cross(turns[..., :3], body.coms)
    centres = positions + body.coms + turns[..., 3:] * swung + np.cross(turns[..., :3], swung)
    return np.concatenate([centres, turns], axis=2).reshape(len(positions), -1)


def kinematics(positions: np.ndarray, orientations: np.ndarray, fits: np.ndarray) -> Kinematics:
    """Join poses with the value and two derivatives of their `pose_tracks`, shape (n, 3, 23 * 7)."""
    fits = fits.reshape(len(fits), 3, len(SEGMENTS), 7)
    q, rates = fits[:, :1, :, 3:], fits[:, 1:, :, 3:]
    scale = 2.0 / np.square(q).sum(axis=3, keepdims=True)  # smoothing leaves q a little short
    v, w, dv, dw = q[..., :3], q[..., 3:], rates[..., :3], rates[..., 3:]
    velocity, acceleration = (scale * (w * dv - dw * v + np.cross(v, dv))).swapaxes(0, 1)
    acceleration -= velocity * (scale * (q * rates).sum(axis=3, keepdims=True))[:, 0]
    rotations = Rotation.from_quat(orientations.reshape(-1, 4)).as_matrix().reshape(*positions.shape, 3)
    return Kinematics(positions, rotations, fits[:, 2, :, :3], velocity, acceleration)


def newton_euler(body: Body, state: Kinematics, forces: ContactForces) -> JointLoads:
    """Sum what each segment needs, less what touches it, from the extremities to the pelvis."""
    rotations = state.rotations

    def inertia_times(vectors: np.ndarray) -> np.ndarray:
        in_segment = np.einsum("nsba,nsb->nsa", rotations, vectors)
        return np.einsum("nsab,nsb->nsa", rotations, np.einsum("sab,nsb->nsa", body.inertias, in_segment))

    # Moments are about the pelvis until the end.
    origins = state.origins - state.origins[:, :1]
    force = body.masses[:, None] * (state.com_acceleration + np.array([0.0, 0.0, GRAVITY]))
    moment = (
        inertia_times(state.angular_acceleration)
        + np.cross(state.angular_velocity, inertia_times(state.angular_velocity))
        + np.cross(origins + np.einsum("nsab,sb->nsa", rotations, body.coms), force)
    )
    wrenches = np.concatenate([force, moment], axis=2)
    carriers, contacts = _contact_wrenches(state, forces)
    for carrier, contact in zip(carriers.T, contacts.swapaxes(0, 1), strict=True):
        wrenches[np.arange(len(wrenches)), carrier] -= contact
    for child in range(len(SEGMENTS) - 1, 0, -1):
        wrenches[:, PARENTS[child]] += wrenches[:, child]
    force = wrenches[:, 1:, :3]
    moment = wrenches[:, 1:, 3:] - np.cross(origins[:, 1:], force)
    return JointLoads(forces.time, *anatomical(rotations, force, moment), force, moment)


def _contact_wrenches(state: Kinematics, forces: ContactForces) -> tuple[np.ndarray, np.ndarray]:
    """Return the segment that each contact acts on, shape (n, k), and its wrench about the pelvis.

    The toes take a foot's wrench while it would bend them upwards, which keeps their moment continuous.
    """
    moment = forces.moment + np.cross(forces.cop - state.origins[:, :1], forces.force)
    wrenches = np.concatenate([forces.force, moment], axis=2)
    wrenches[forces.in_contact == 0.0] = 0.0
    carriers = np.tile([_CARRIERS[name] for name in forces.names], (len(forces), 1))
    for k, name in enumerate(forces.names):
        if name.endswith("foot"):
            foot, toe = INDEX[name], INDEX[name] + 1
            ball = state.origins[:, toe] - state.origins[:, 0]
            about_ball = wrenches[:, k, 3:] - np.cross(ball, wrenches[:, k, :3])
            pitch = np.einsum("na,na->n", about_ball, state.rotations[:, foot, :, 1])
            carriers[~(pitch >= 0.0), k] = toe
    return carriers, wrenches
