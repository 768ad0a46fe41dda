"""A skeleton from what Xsens MVN tells of a person, in a file or in its stream."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.body.skeleton import Skeleton

EXTREMITIES = {
    "head_top": ("head", "pTopOfHead"),
    "fingertip": ("right_hand", "pRightTopOfHand"),
    "heel": ("right_foot", "pRightHeelFoot"),
    "toe_tip": ("right_toe", "pRightToe"),
}
"""The segment and MVN's point for each extremity of a `Skeleton`."""


def offsets_in_pose(positions: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Measure each segment's origin in its parent's frame, from any one pose. Rows after the body's are ignored."""
    positions = positions[: len(PARENTS)]
    orientations = orientations[: len(PARENTS)]
    offsets = Rotation.from_quat(orientations[PARENTS]).inv().apply(positions - positions[PARENTS])
    offsets[0] = 0.0
    return offsets


def complete_skeleton(offsets: np.ndarray, points: Mapping[tuple[str, str], np.ndarray]) -> Skeleton:
    """Add the extremities: from `points`, keyed by segment and lower-case label, or else in proportion."""
    usual = Skeleton.from_height(1.0)
    usual = usual.scaled(Skeleton(offsets, *np.zeros((4, 3))).leg_length / usual.leg_length)
    given = {name: points.get((segment, label.lower())) for name, (segment, label) in EXTREMITIES.items()}
    ends = {name: getattr(usual, name) if point is None else point for name, point in given.items()}
    if given["heel"] is None:
        ends["heel"] = np.array([usual.heel[0], 0.0, offsets[INDEX["right_toe"], 2] + ends["toe_tip"][2]])
    return Skeleton(offsets, **ends)
