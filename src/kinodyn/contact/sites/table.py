"""The points of the body that can touch something."""

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.body.skeleton import Skeleton

FEET, HANDS, SEAT = (0, 1), (2, 3), 4
"""Indices into `kinodyn.contact.forces.SITES`."""

SITE_SEGMENTS = np.array([INDEX[name] for name in ("left_foot", "right_foot", "left_hand", "right_hand", "pelvis")])

KNUCKLES = 0.45  # of wrist to fingertip


def site_points(skeleton: Skeleton, positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Return three points along each site, back to front, shape (n, 5, 3, 3).

    A foot's lie on its sole: heel, ball and tip. A hand's lie on its axis: wrist, knuckles and
    fingertip. The seat's are all midway between the hips.

    Args:
        positions: Shape (n, 23, 3).
        rotations: Segment to world, shape (n, 23, 3, 3).
    """
    ball = np.array([0.0, 0.0, skeleton.toe_tip[2]])
    sole = np.array([skeleton.heel, ball, skeleton.toe_tip])
    hand = np.outer([0.0, KNUCKLES, 1.0], skeleton.fingertip)
    offsets = np.array([MIRROR * sole, sole, MIRROR * hand, hand, np.zeros((3, 3))])
    carriers = SITE_SEGMENTS[:, None] + np.outer([1, 1, 0, 0, 0], [0, 1, 1])  # a toe follows its foot
    return positions[:, carriers] + np.einsum("nspij,spj->nspi", rotations[:, carriers], offsets)
