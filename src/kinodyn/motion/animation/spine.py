"""Laying the seven segments from the pelvis to the head along an armature's spine.

Xsens divides its spine as kinodyn does. Other armatures divide theirs at will, so there the segments
take average proportions between the hips and C7, the vertebra at which the neck starts.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import NOT_A_PERSON, Armature
from kinodyn.motion.axes import UP

SPINE = slice(INDEX["pelvis"], INDEX["head"] + 1)
"""The segments from the pelvis to the head."""

_XSENS_NAMES_OF_T8 = ("chest4", "t8")

# In heights of the hips above the ankles.
_C7_ABOVE_SHOULDERS = 0.07
_C7_TOLERANCE = 0.07  # a joint this near to where C7 is expected is taken for it
_SHORTEST_TRUNK = 0.3
_LONGEST_TRUNK = 1.5

_SAME_HEIGHT = 1e-4  # of the spine's length


class Spine(NamedTuple):
    """How the segments of `SPINE` lie on an armature. Points are in the T-pose, in the armature's unit.

    Attributes:
        origins: Where each segment starts in the skeleton, shape (7, 3).
        anchors: The point of the armature that stands for each origin, shape (7, 3).
        holders: The joint that each anchor moves with, shape (7,).
        carriers: The joint that each segment turns with, shape (7,).
        is_xsens: Whether the armature is Xsens's, whose joints are taken as they are.
    """

    origins: np.ndarray
    anchors: np.ndarray
    holders: np.ndarray
    carriers: np.ndarray
    is_xsens: bool


def lay_spine(armature: Armature, t_pose: np.ndarray) -> Spine:
    """Divide an armature's spine into the seven segments.

    Args:
        armature: The skeleton.
        t_pose: Its joints' positions in the T-pose, shape (j, 3).

    Raises:
        UnusableMotion: The trunk is far too short or too long for the legs.
    """
    joints = np.array([armature.pelvis, *armature.spine_above(armature.pelvis)])
    hips = t_pose[armature.pair("upper_leg")].mean(axis=0)
    if _is_xsens(armature, joints):
        origins = np.vstack([hips, t_pose[joints[1:]]])
        return Spine(origins, anchors=origins, holders=joints, carriers=joints, is_xsens=True)

    anchors = _space_as_average(hips, _find_c7(armature, t_pose, joints, hips))
    holders = _joints_below(anchors, joints, t_pose)
    holders[INDEX["pelvis"]] = armature.pelvis

    # A vertebra turns with the bone that passes its middle.
    middles = (anchors[1:-1] + anchors[2:]) / 2.0
    carriers = np.array([armature.pelvis, *_joints_below(middles, joints, t_pose), armature.parts["head"]])
    carriers[INDEX["t8"]] = armature.chest

    # The skeleton's own spine stands straight above the hips, as the inertia tables have it.
    origins = hips + np.outer(np.linalg.norm(anchors - hips, axis=1), UP)
    return Spine(origins, anchors, holders, carriers, is_xsens=False)


def _is_xsens(armature: Armature, joints: np.ndarray) -> bool:
    if len(joints) != SPINE.stop:
        return False
    return armature.names[joints[INDEX["t8"]]].lower().endswith(_XSENS_NAMES_OF_T8)


def _find_c7(armature: Armature, t_pose: np.ndarray, joints: np.ndarray, hips: np.ndarray) -> np.ndarray:
    """Return the joint of the spine that lies just above the shoulders, or else the usual point there."""
    ankles = t_pose[armature.pair("foot")].mean(axis=0)
    shoulders = t_pose[armature.pair("upper_arm")].mean(axis=0)
    leg_height = (hips - ankles) @ UP
    expected = shoulders + _C7_ABOVE_SHOULDERS * leg_height * UP
    trunk_height = (expected - hips) @ UP
    if not _SHORTEST_TRUNK * leg_height < trunk_height < _LONGEST_TRUNK * leg_height:
        raise UnusableMotion(NOT_A_PERSON)

    misses = np.abs((t_pose[joints] - expected) @ UP)
    if misses.min() < _C7_TOLERANCE * leg_height:
        return t_pose[joints[misses.argmin()]]
    return expected


def _space_as_average(hips: np.ndarray, c7: np.ndarray) -> np.ndarray:
    """Space the seven origins along the line from the hips through C7, as an average person's are."""
    average_heights = Skeleton.from_height(1.0).t_pose[SPINE] @ UP
    above_hips = average_heights - average_heights[INDEX["pelvis"]]
    fractions = above_hips / above_hips[INDEX["neck"]]
    return hips + np.outer(fractions, c7 - hips)


def _joints_below(points: np.ndarray, joints: np.ndarray, t_pose: np.ndarray) -> np.ndarray:
    """Return, for each point, the joint of the spine whose bone passes its height."""
    heights = points @ UP
    margin = _SAME_HEIGHT * np.ptp(heights)
    joint_heights = t_pose[joints] @ UP
    return np.array([joints[joint_heights <= height + margin].max(initial=joints[0]) for height in heights])
