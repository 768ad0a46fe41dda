"""The points of a person that can touch something: corners of the soles and palms, and balls along the limbs."""

from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE
from kinodyn.body.skeleton import Skeleton

_PARTS_OF_LIMB = {"foot": ("heel", "ball", "toes"), "hand": ("wrist", "fingers")}

# In body heights.
_HEEL_HALF_WIDTH = 0.018
_BALL_HALF_WIDTH = 0.026
_BALL_BEHIND_TOE_JOINT = 0.008
_TOES_HALF_WIDTH = 0.02
_PALM_HALF_WIDTH = 0.02
_PALM_BELOW_WRIST = 0.012
_THIGH_RADIUS = 0.04
_SHANK_RADIUS = 0.028
_FOREARM_RADIUS = 0.02
_TRUNK_RADIUS = 0.06
_HEAD_RADIUS = 0.055

_HEAD_CENTRE = 0.45  # of the way from the head's joint to its top


class Point(NamedTuple):
    """A ball of `radius` m, at `position` in a segment's frame. A corner of a sole or palm has no radius."""

    segment: int
    position: np.ndarray
    radius: float = 0.0


Outline = dict[str, list[Point]]
"""Points by the name of their part, such as `left_heel`, `right_shank` or `trunk`."""


def parts_of(site: str) -> list[str]:
    """Name the parts whose corners outline a site such as `left_foot`, from its root to its tip."""
    side, limb = site.split("_")
    return [f"{side}_{part}" for part in _PARTS_OF_LIMB[limb]]


def outline_of(skeleton: Skeleton) -> Outline:
    """Build the outline of a mirror-symmetric skeleton."""
    height = skeleton.height
    right_side = _right_side(skeleton, height)
    outline = {f"right_{part}": points for part, points in right_side.items()}
    for part, points in right_side.items():
        outline[f"left_{part}"] = [_mirrored(point) for point in points]
    trunk_radius = _TRUNK_RADIUS * height
    outline["trunk"] = [
        Point(INDEX["l3"], np.zeros(3), trunk_radius),
        Point(INDEX["t8"], np.zeros(3), trunk_radius),
    ]
    outline["head"] = [Point(INDEX["head"], _HEAD_CENTRE * skeleton.head_top, _HEAD_RADIUS * height)]
    return outline


def _right_side(skeleton: Skeleton, height: float) -> Outline:
    across_foot = np.array([0.0, height, 0.0])
    across_hand = np.array([height, 0.0, 0.0])  # the arms point sideways in the T-pose
    sole_level = skeleton.toe_tip[2]
    ball = np.array([-_BALL_BEHIND_TOE_JOINT * height, 0.0, sole_level])
    palm = np.array([0.0, 0.0, -_PALM_BELOW_WRIST * height])
    knee = skeleton.offsets[INDEX["right_lower_leg"]]
    ankle = skeleton.offsets[INDEX["right_foot"]]
    wrist = skeleton.offsets[INDEX["right_hand"]]
    return {
        "heel": _corners("right_foot", skeleton.heel, _HEEL_HALF_WIDTH * across_foot),
        "ball": _corners("right_toe", ball, _BALL_HALF_WIDTH * across_foot),
        "toes": _corners("right_toe", skeleton.toe_tip, _TOES_HALF_WIDTH * across_foot),
        "wrist": _corners("right_hand", palm, _PALM_HALF_WIDTH * across_hand),
        "fingers": _corners("right_hand", palm + skeleton.fingertip, _PALM_HALF_WIDTH * across_hand),
        "thigh": _balls("right_upper_leg", knee, _THIGH_RADIUS * height, count=4),
        "shank": _balls("right_lower_leg", ankle, _SHANK_RADIUS * height, count=5),
        "forearm": _balls("right_forearm", wrist, _FOREARM_RADIUS * height, count=2),
    }


def _corners(segment: str, middle: np.ndarray, half_edge: np.ndarray) -> list[Point]:
    """Return both ends of an edge."""
    return [Point(INDEX[segment], middle - half_edge), Point(INDEX[segment], middle + half_edge)]


def _balls(segment: str, far_joint: np.ndarray, radius: float, count: int) -> list[Point]:
    """Space balls evenly along a segment, from its origin to just short of its far joint."""
    return [Point(INDEX[segment], far_joint * index / count, radius) for index in range(count)]


def _mirrored(point: Point) -> Point:
    return Point(OPPOSITE[point.segment], MIRROR * point.position, point.radius)
