"""Which contacts touch in each frame, with the heel and the toe of each foot told apart."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import LATER_SITES, ContactForces
from kinodyn.motion.motion import Motion


class FootEnds(NamedTuple):
    """The names of the labels for a foot's two ends."""

    heel: str
    toe: str


FOOT_ENDS = {
    "left_foot": FootEnds(heel="left_heel", toe="left_toe"),
    "right_foot": FootEnds(heel="right_heel", toe="right_toe"),
}

# An end is up once the sole pitches away from it by this much. While the centre of pressure lies in
# that end's half of the sole, it takes a greater pitch.
_HEEL_UP = math.radians(10.0)
_PRESSED_HEEL_UP = math.radians(20.0)
_TOE_UP = math.radians(8.0)
_PRESSED_TOE_UP = math.radians(16.0)
_MIDFOOT = 0.5  # of the way from heel to ball
_ON_INSTEP = math.cos(math.radians(120.0))  # a foot that is turned over by more lies on its back, with the heel up

_UP = np.array([0.0, 0.0, 1.0])
_TINY_SQUARED_LENGTH = 1e-9  # m^2; keeps a sole that stands on end from dividing by zero


def contact_labels(motion: Motion, forces: ContactForces) -> dict[str, np.ndarray]:
    """Label every contact, and the heel and the toe of each foot among them.

    A foot touches while it carries a force, and then at least one of its ends does.

    Args:
        motion: The poses.
        forces: One row for each frame of `motion`.

    Returns:
        For each name, 1.0 where it touches, 0.0 where it does not and NaN where that is unknown, shape (n,).
        Heels and toes follow the seat.
    """
    labels = {name: forces.in_contact[:, contact].copy() for contact, name in enumerate(forces.names)}
    for foot in feet_of(forces):
        heel_down, toe_down = _ends_down(motion, forces, foot)
        labels[FOOT_ENDS[foot].heel] = labels[foot] * heel_down
        labels[FOOT_ENDS[foot].toe] = labels[foot] * toe_down
    return {name: labels[name] for name in sorted(labels, key=lambda name: name in LATER_SITES)}


def feet_of(forces: ContactForces) -> list[str]:
    """Name those of the contacts that are feet."""
    return [foot for foot in FOOT_ENDS if foot in forces.names]


def sole_points(motion: Motion, foot: str) -> np.ndarray:
    """Locate the heel and the ball of a foot. The ball is the point of the sole under the toe joint.

    Args:
        motion: The poses.
        foot: "left_foot" or "right_foot".

    Returns:
        The heel and then the ball, in the world, in m, shape (n, 2, 3). NaN where there is no pose.
    """
    heel_x, _, sole_z = motion.skeleton.heel
    ball_x = motion.skeleton.offsets[INDEX["right_toe"], 0]
    points_in_foot = np.array([[heel_x, 0.0, sole_z], [ball_x, 0.0, sole_z]])

    points_in_world = np.full((len(motion), 2, 3), np.nan)
    valid = motion.valid
    if valid.any():
        foot_to_world = Rotation.from_quat(motion.orientations[valid, INDEX[foot]]).as_matrix()
        ankle_in_world = motion.positions[valid, INDEX[foot], None]
        points_in_world[valid] = ankle_in_world + points_in_foot @ foot_to_world.mT
    return points_in_world


def _ends_down(motion: Motion, forces: ContactForces, foot: str) -> tuple[np.ndarray, np.ndarray]:
    """Tell in which frames the heel, and in which the toe, would be down if the foot touched."""
    contact = forces.names.index(foot)
    normal = z_axes(forces.surface[:, contact])
    heel, ball = sole_points(motion, foot).swapaxes(0, 1)
    sole = ball - heel

    # The pitch is measured from the touched surface, and is positive with the toes up.
    rise = np.vecdot(sole, normal)
    sine = rise / np.linalg.norm(sole, axis=1)
    pitch = np.arcsin(np.clip(sine, -1.0, 1.0))

    # The centre of pressure is at 0 under the heel and at 1 under the ball.
    sole_on_surface = sole - rise[:, None] * normal
    squared_length = np.vecdot(sole_on_surface, sole_on_surface) + _TINY_SQUARED_LENGTH
    cop_along_sole = np.vecdot(forces.cop[:, contact] - heel, sole_on_surface) / squared_length

    heel_up_at = np.where(cop_along_sole < _MIDFOOT, _PRESSED_HEEL_UP, _HEEL_UP)
    toe_up_at = np.where(cop_along_sole > _MIDFOOT, _PRESSED_TOE_UP, _TOE_UP)
    on_instep = np.vecdot(z_axes(motion.orientations[:, INDEX[foot]]), normal) < _ON_INSTEP
    return (pitch > -heel_up_at) & ~on_instep, (pitch < toe_up_at) | on_instep


def z_axes(orientations: np.ndarray) -> np.ndarray:
    """Return the Z axes of xyzw orientations, shape (n, 3), and straight up for those that are unknown."""
    axes = np.tile(_UP, (len(orientations), 1))
    known = np.isfinite(orientations).all(axis=1)
    if known.any():
        axes[known] = Rotation.from_quat(orientations[known]).apply(_UP)
    return axes
