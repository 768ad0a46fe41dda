"""The whole body's equations of motion, solved for the force and moment at each joint.

A wrench is a force and then a moment, in world axes. Until they reach a joint, all moments are taken
about the origin of the pelvis, so that the wrenches of different segments simply add.
"""

from typing import NamedTuple, Protocol, Self

import numpy as np

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.dynamics.held.loads import LoadForces
from kinodyn.dynamics.joints.segment_motion import Kinematics

_GRAVITY_IN_WORLD = np.array([0.0, 0.0, -GRAVITY])
_TOE_OF_FOOT = {
    INDEX["left_foot"]: INDEX["left_toe"],
    INDEX["right_foot"]: INDEX["right_toe"],
}

# Plates and sensors measure feet, hands and seat. Were an unmeasured shin unknown, so would every knee be.
_FREE_UNLESS_KNOWN = [
    INDEX[name] for name in ("left_lower_leg", "right_lower_leg", "left_forearm", "right_forearm", "t8", "head")
]


class ExternalWrenches(Protocol):
    """What k contacts apply to the body in n frames, in world axes. A `ContactForces` is one."""

    @property
    def time(self) -> np.ndarray:
        """In s, shape (n,)."""

    @property
    def segments(self) -> np.ndarray:
        """The index of the segment on which each contact acts, shape (k,). A foot includes its toes."""

    @property
    def in_contact(self) -> np.ndarray:
        """1.0, 0.0 or NaN for unknown, shape (n, k). Where it is zero, the other fields are ignored."""

    @property
    def force(self) -> np.ndarray:
        """In N, shape (n, k, 3)."""

    @property
    def cop(self) -> np.ndarray:
        """The point at which the force acts, in m, shape (n, k, 3)."""

    @property
    def moment(self) -> np.ndarray:
        """About `cop`, in N m, shape (n, k, 3)."""

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        """Select some of the frames."""


class JointWrenches(NamedTuple):
    """What each of the 22 joints passes from the parent segment to the child, in world axes.

    Attributes:
        force: In N, shape (n, 22, 3).
        moment: About the joint's centre, in N m, shape (n, 22, 3).
    """

    force: np.ndarray
    moment: np.ndarray


def equations_of_motion(
    body: Body, state: Kinematics, external: ExternalWrenches | None, held: LoadForces | None = None
) -> JointWrenches:
    """Solve H(q) q'' + C(q, q') = tau + sum_k J_k^T F_k for the joints' tau (Pham et al., Eq. 1).

    The Newton-Euler recursion does so without forming H, C or J. It runs from the hands, feet and
    head inwards, so whatever the contacts leave unexplained ends up at the pelvis and in no joint.

    Args:
        body: The inertias.
        state: The segments' motion in n frames.
        external: The wrenches F_k in the same frames, or None if nothing touches the body.
        held: The loads that come and go, in the same frames.

    Returns:
        The moments tau, and the forces that hold the joints together.
    """
    origins_from_pelvis = state.origins - state.origins[:, :1]
    wrenches = _inertial_wrenches(body, state, origins_from_pelvis)
    if external is not None:
        _subtract_external(wrenches, external, state)
    if held is not None:
        moments_about_pelvis = np.cross(held.places - state.origins[:, :1], held.forces)
        for point, segment in enumerate(held.segments):
            wrenches[:, segment, :3] += held.forces[:, point]
            wrenches[:, segment, 3:] += moments_about_pelvis[:, point]
    for child in reversed(range(1, len(SEGMENTS))):
        wrenches[:, PARENTS[child]] += wrenches[:, child]

    force = wrenches[:, 1:, :3]
    moment_about_pelvis = wrenches[:, 1:, 3:]
    moment_about_joint = moment_about_pelvis - np.cross(origins_from_pelvis[:, 1:], force)
    return JointWrenches(force, moment_about_joint)


def _inertial_wrenches(body: Body, state: Kinematics, origins_from_pelvis: np.ndarray) -> np.ndarray:
    """Return the wrench that each segment needs to move as it does under gravity, shape (n, 23, 6)."""
    force = body.masses[:, None] * (state.com_acceleration - _GRAVITY_IN_WORLD)

    angular_momentum = _inertia_times(body, state.rotations, state.angular_velocity)
    moment_about_com = _inertia_times(body, state.rotations, state.angular_acceleration)
    moment_about_com += np.cross(state.angular_velocity, angular_momentum)

    coms_from_pelvis = origins_from_pelvis + np.einsum("nsab,sb->nsa", state.rotations, body.coms)
    moment_about_pelvis = moment_about_com + np.cross(coms_from_pelvis, force)
    return np.concatenate([force, moment_about_pelvis], axis=2)


def _inertia_times(body: Body, segment_to_world: np.ndarray, vectors_in_world: np.ndarray) -> np.ndarray:
    """Multiply one vector for each segment by that segment's inertia tensor, in world axes."""
    vectors_in_segment = np.einsum("nsba,nsb->nsa", segment_to_world, vectors_in_world)
    products_in_segment = np.einsum("sab,nsb->nsa", body.inertias, vectors_in_segment)
    return np.einsum("nsab,nsb->nsa", segment_to_world, products_in_segment)


def _subtract_external(segment_wrenches: np.ndarray, external: ExternalWrenches, state: Kinematics) -> None:
    """Take each contact's wrench off that of the segment on which it acts, in place."""
    cop_from_pelvis = external.cop - state.origins[:, :1]
    moment_about_pelvis = external.moment + np.cross(cop_from_pelvis, external.force)
    contact_wrenches = np.concatenate([external.force, moment_about_pelvis], axis=2)
    contact_wrenches[external.in_contact == 0.0] = 0.0
    contact_wrenches[np.isnan(external.in_contact) & np.isin(external.segments, _FREE_UNLESS_KNOWN)] = 0.0

    frames = np.arange(len(segment_wrenches))
    for contact, segment in enumerate(external.segments):
        wrench = contact_wrenches[:, contact]
        if segment in _TOE_OF_FOOT:
            segment_wrenches[frames, _foot_or_toe(segment, wrench, state)] -= wrench
        else:
            segment_wrenches[:, segment] -= wrench


def _foot_or_toe(foot: int, wrench: np.ndarray, state: Kinematics) -> np.ndarray:
    """Return the segment that takes the wrench under a foot in each frame, shape (n,).

    The toes take it while it would bend them upwards, which keeps their moment continuous. They also
    take an unknown wrench, which makes their own load unknown.
    """
    toe = _TOE_OF_FOOT[foot]
    ball_from_pelvis = state.origins[:, toe] - state.origins[:, 0]
    moment_about_ball = wrench[:, 3:] - np.cross(ball_from_pelvis, wrench[:, :3])
    leftward_in_world = state.rotations[:, foot, :, 1]
    toes_down_moment = np.einsum("na,na->n", moment_about_ball, leftward_in_world)
    return np.where(toes_down_moment >= 0.0, foot, toe)
