"""A person's geometry from the named points of Xsens's body model."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, JOINTS, PARENTS, SEGMENTS
from kinodyn.body.skeleton import HEIGHT_RANGE, Skeleton
from kinodyn.errors import UnusableMotion


def spelling(label: str) -> str:
    """Reduce the file's labels and our names to the same spelling."""
    return label.lower().replace("_", "").replace(" ", "").replace("c7shoulder", "t4shoulder")


def xsens_skeleton(points: dict[tuple[str, str], np.ndarray], origins: np.ndarray, turns: np.ndarray) -> Skeleton:
    """Take the geometry from the points, and what they lack from one pose.

    Args:
        points: In their segments' frames, by our name of the segment and the `spelling` of their label.
        origins: The segments' positions in that pose, shape (23, 3).
        turns: Their xyzw orientations, shape (23, 4).
    """
    offsets = Rotation.from_quat(turns[PARENTS]).inv().apply(origins - origins[PARENTS])
    offsets[0] = 0.0
    measured = offsets.copy()
    for child, joint in enumerate(JOINTS, start=1):
        offsets[child] = points.get((SEGMENTS[PARENTS[child]], spelling(f"j{joint}")), offsets[child])
    usual = Skeleton.from_height(1.0)
    usual = usual.scaled(Skeleton(offsets, *np.zeros((4, 3))).leg_length / usual.leg_length)
    toe_tip = points.get(("right_toe", "prighttoe"), usual.toe_tip)
    sole = offsets[INDEX["right_toe"], 2] + toe_tip[2]
    skeleton = Skeleton(
        offsets,
        points.get(("head", "ptopofhead"), usual.head_top),
        points.get(("right_hand", "prighttopofhand"), usual.fingertip),
        points.get(("right_foot", "prightheelfoot"), np.array([usual.heel[0], 0.0, sole])),
        toe_tip,
    )
    ends = np.array([skeleton.head_top, skeleton.fingertip, skeleton.heel, toe_tip])
    if not (np.abs([*offsets, *ends]) < 1.0).all() or not HEIGHT_RANGE[0] < skeleton.height < HEIGHT_RANGE[1]:
        raise UnusableMotion("the segments do not have a person's size; lengths must be in metres")
    if (misfit := np.linalg.norm(offsets - measured, axis=1)).max() > 0.15:
        raise UnusableMotion(
            f"the first frame puts {SEGMENTS[misfit.argmax()]} {misfit.max():.2f} m from its joint; "
            "positions must be in metres, and orientations in the convention of the file's version"
        )
    if (upper_arm := np.abs(offsets[INDEX["right_forearm"]]))[1] < upper_arm[2]:
        raise UnusableMotion("the arms' orientations are not in the convention of the file's version")
    return skeleton
