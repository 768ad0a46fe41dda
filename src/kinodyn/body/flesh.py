"""A rough outline of the body, for finding the floor in a recording: balls around the joints, and the heels."""

from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.body.skeleton import Skeleton

FINGER_RADIUS = 0.009
"""Half the thickness of a finger's end, in body heights."""

# The flesh around the origins of some segments, in body heights.
_TRUNK_RADII = {"l3": 0.055, "t8": 0.055}
_LIMB_RADII = {"upper_leg": 0.05, "lower_leg": 0.03, "upper_arm": 0.034, "forearm": 0.023, "hand": 0.015}
_SKULL_RADIUS = 0.054
_SKULL_CENTRE = 0.45  # of the way to the top of the head


class Ball(NamedTuple):
    """A part of the outline.

    Attributes:
        segment: The index of the segment that it is fixed to.
        centre: In that segment's frame, in m, shape (3,).
        radius: In m. It is zero for the heel, which is a point on the skin.
    """

    segment: int
    centre: np.ndarray
    radius: float


def outline(skeleton: Skeleton) -> list[Ball]:
    """Return the balls of a person. Fingers and toes have none, since most captures miss how they bend."""
    height = skeleton.height
    origin = np.zeros(3)
    balls = [Ball(INDEX["head"], _SKULL_CENTRE * skeleton.head_top, _SKULL_RADIUS * height)]
    balls += [Ball(INDEX[name], origin, radius * height) for name, radius in _TRUNK_RADII.items()]
    for side, from_right in (("left", MIRROR), ("right", np.ones(3))):
        balls += [Ball(INDEX[f"{side}_{part}"], origin, radius * height) for part, radius in _LIMB_RADII.items()]
        balls.append(Ball(INDEX[f"{side}_foot"], from_right * skeleton.heel, 0.0))
        balls.append(Ball(INDEX[f"{side}_foot"], skeleton.offsets[INDEX[f"{side}_toe"]], -skeleton.toe_tip[2]))
    return balls
