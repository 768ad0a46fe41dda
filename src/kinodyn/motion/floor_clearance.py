"""Bending hands and toes so that they lie on the floor, and do not pass through it.

Most captures show poorly or not at all how these bend, so they go on along the forearm or the foot. Under
a person on all fours, that puts the fingertips a hand's length into the floor.

Each frame is mended from itself and earlier ones, so cutting a recording short changes nothing.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.flesh import FINGER_RADIUS, outline
from kinodyn.body.segments import INDEX, MIRROR, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.motion.axes import FORWARD, LEFT, UP
from kinodyn.motion.kinematics import WorldPose

_FEET = (INDEX["left_foot"], INDEX["right_foot"])
_IS_OF_A_FOOT = np.array([name.endswith(("foot", "toe")) for name in SEGMENTS])

_LARGEST_FLOOR_RISE = 0.15  # m above the lowest that the body has been; a higher body is in the air or on something

# The air under the lowest part but the feet, in body heights. Between these, gait becomes floor work.
_FLOOR_WORK = 0.06
_GAIT = 0.12
_CLEAR_OF_THE_FEET = 0.175  # the latter, and the thickest flesh

# What turns a part that is laid down from pointing straight at the floor, against its captured direction.
_PULL_OF_THE_BEND = 3.0  # a fit to markers shows which way a wrist bends, but much too little of how far
_PULL_OF_THE_USUAL_HEADING = 0.7

_LARGEST_ROLL = np.radians(120.0)
_TINY = 1e-9


class _Extremity(NamedTuple):
    """A hand or a toe, as a rod from its segment's origin.

    Attributes:
        segment: Its index.
        direction: In the segment's frame, shape (3,).
        length: In m.
        radius: In m.
        guide: The segment whose heading it usually has on the floor.
    """

    segment: int
    direction: np.ndarray
    length: float
    radius: float
    guide: int


def keep_above_floor(poses: WorldPose, skeleton: Skeleton, lowest_before: float = math.inf) -> float:
    """Bend each wrist and toe joint, in place, as far as it takes to keep its tip out of the floor.

    The floor of a frame lies under the lowest part of the body. Toes are bent only while more than the
    feet are near it, since the network knows gait with toes as they are captured.

    Args:
        poses: The 23 segments in n frames, in m in a Z-up world. NaN in a missing frame.
        skeleton: The person's.
        lowest_before: What this returned for the frames before these.

    Returns:
        The lowest that the body has been, in m.
    """
    lowest_foot, lowest_other = _lowest_points(poses, skeleton)
    lowest = np.minimum(lowest_foot, lowest_other)
    lowest_yet = np.fmin(np.fmin.accumulate(lowest), lowest_before)
    floor = np.minimum(lowest, lowest_yet + _LARGEST_FLOOR_RISE)
    gait_share = np.interp((lowest_other - floor) / skeleton.height, [_FLOOR_WORK, _GAIT], [0.0, 1.0])

    hand_length = float(np.linalg.norm(skeleton.fingertip))
    finger_radius = FINGER_RADIUS * skeleton.height
    toe_length, _, toe_sole = skeleton.toe_tip
    for side, from_right in (("left", MIRROR), ("right", np.ones(3))):
        along_hand = from_right * skeleton.fingertip / hand_length
        hand = _Extremity(INDEX[f"{side}_hand"], along_hand, hand_length, finger_radius, guide=INDEX["t8"])
        toe = _Extremity(INDEX[f"{side}_toe"], FORWARD, toe_length, -toe_sole, guide=INDEX[f"{side}_foot"])
        _bend(poses, hand, floor)
        _bend(poses, toe, floor - gait_share * toe_length)
    return float(lowest_yet[-1])


@kernel
def is_on_feet_alone(positions: np.ndarray, height: float) -> bool:
    """Tell quickly that a pose needs no bending, from its origins, shape (23, 3), and the person's height, in m."""
    lowest_foot = math.inf
    lowest_other = math.inf
    for segment in range(len(positions)):
        if _IS_OF_A_FOOT[segment]:
            lowest_foot = min(lowest_foot, positions[segment, 2])
        else:
            lowest_other = min(lowest_other, positions[segment, 2])
    return lowest_other - lowest_foot > _CLEAR_OF_THE_FEET * height


def _lowest_points(poses: WorldPose, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """Return the height of the feet's underside and that of the other parts', in m, each of shape (n,)."""
    lowest_foot = np.full(len(poses.positions), np.inf)
    lowest_other = lowest_foot.copy()
    for ball in outline(skeleton):
        lowest = lowest_foot if ball.segment in _FEET else lowest_other
        np.minimum(lowest, _heights(poses, ball.segment, ball.centre) - ball.radius, out=lowest)
    return lowest_foot, lowest_other


def _heights(poses: WorldPose, segment: int, point_in_segment: np.ndarray) -> np.ndarray:
    """Return the height of a point of a segment, shape (n,). Unlike scipy's rotations, this takes missing frames."""
    origin_heights = poses.positions[:, segment, 2]
    if not point_in_segment.any():
        return origin_heights
    x, y, z, w = poses.orientations[:, segment].T
    up_in_segment = np.array([2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)])
    return origin_heights + point_in_segment @ up_in_segment


def _bend(poses: WorldPose, part: _Extremity, floor: np.ndarray) -> None:
    """Turn a part about its joint until its tip rests on the floor, in the frames in which it lies under that."""
    tip_heights = _heights(poses, part.segment, part.length * part.direction)
    depths = floor + part.radius - tip_heights
    frames = np.flatnonzero(depths > _TINY)
    if not len(frames):
        return

    # How far the part is lifted, from 0 to 1, also says how far its usual place replaces the captured one.
    lift = np.minimum(depths[frames, None] / part.length, 1.0)
    captured = Rotation.from_quat(poses.orientations[frames, part.segment])
    direction = captured.apply(part.direction)
    unbent = Rotation.from_quat(poses.orientations[frames, PARENTS[part.segment]]).apply(part.direction)
    usual_heading = _heading(Rotation.from_quat(poses.orientations[frames, part.guide]))
    pull = _PULL_OF_THE_BEND * (direction - unbent) + _PULL_OF_THE_USUAL_HEADING * usual_heading
    heading = _unit(_horizontal(direction + lift * pull))
    rise = np.minimum(direction[:, 2:] + lift, 1.0)
    lifted = np.sqrt(1.0 - rise**2) * heading + rise * UP

    swing = Rotation.from_quat(np.column_stack([np.cross(direction, lifted), 1.0 + np.vecdot(direction, lifted)]))
    swung = swing * captured
    roll = Rotation.from_rotvec(lift * _roll_to_lie_flat(swung, lifted) * lifted)
    poses.orientations[frames, part.segment] = (roll * swung).as_quat()


def _heading(guide_to_world: Rotation) -> np.ndarray:
    """Return which way a chest or a foot would face if it were pitched upright, shape (n, 3).

    One that lies on its side heads along its own Z, which for the chest is towards the head.
    """
    left = guide_to_world.apply(LEFT)
    along = guide_to_world.apply(UP)
    return _unit(np.cross(left, UP) + left[:, 2:] ** 2 * _horizontal(along))


def _roll_to_lie_flat(segment_to_world: Rotation, along: np.ndarray) -> np.ndarray:
    """Return the angles about `along` that turn a palm or a sole down, in rad, shape (n, 1).

    One that faces up lies flat already, so the angle fades to zero there.
    """
    back = segment_to_world.apply(UP)
    angles = np.arctan2(np.vecdot(np.cross(back, UP), along), back @ UP)[:, None]
    return np.sign(angles) * np.interp(np.abs(angles), [0.0, _LARGEST_ROLL, np.pi], [0.0, _LARGEST_ROLL, 0.0])


def _horizontal(vectors: np.ndarray) -> np.ndarray:
    return vectors * (1.0 - UP)


def _unit(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to unit length. One that has none gets some horizontal direction."""
    nudged = vectors + _TINY * FORWARD
    return nudged / np.linalg.norm(nudged, axis=-1, keepdims=True)
