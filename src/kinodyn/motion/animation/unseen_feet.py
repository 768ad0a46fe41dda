"""Turning feet that a clip does not show, so that they stand on the floor and roll over it.

A foot without markers is fitted square to its shank, which digs its heel or its toes into the floor for most
of a stance. The ankle's height above its lowest level nearby tells how far the foot can pitch.
"""

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.motion.animation.joint_names import SIDES
from kinodyn.motion.axes import FORWARD, LEFT, UP
from kinodyn.motion.gaps import runs
from kinodyn.motion.kinematics import WorldPose
from kinodyn.motion.motion import Motion

FROZEN_ANKLES = "the ankles never bend, so the feet are turned to suit the floor; centres of pressure are rough"
NO_FEET = "the clip has no points on the feet, so they are turned to suit the floor; centres of pressure are rough"

_FEET = [INDEX[f"{side}_foot"] for side in SIDES]
_TOES = [INDEX[f"{side}_toe"] for side in SIDES]

_SAMPLED_FRAMES = 500
_FROZEN = 1e-4  # rad; a joint whose range is smaller was not captured
_BENDING = 0.2  # rad; a knee whose range is larger would move a real ankle too

_STRIDE = 1.5  # s; within this a foot comes down flat
_LEVELLING_SPEED = 4.0  # per stride; a live level that jumped would jerk the foot
_ROLLING_HEIGHT = 0.1  # m; a foot that is raised less is levelled sideways too

# The shank's tilt from the vertical. Between these, standing becomes kneeling or lying, where feet stay square.
_STANDING = np.radians(55.0)
_KNEELING = np.radians(75.0)


def has_frozen_ankles(motion: Motion) -> bool:
    """Tell whether both feet are fixed to shanks that move, as in an animation that was made without them."""
    posed = np.flatnonzero(motion.valid)
    segment_to_world = motion[posed[:: len(posed) // _SAMPLED_FRAMES + 1]].rotations()

    def largest_range(part: str) -> float:
        segments = [INDEX[f"{side}_{part}"] for side in SIDES]
        segment_to_parent = segment_to_world[:, PARENTS[segments]].mT @ segment_to_world[:, segments]
        return float(np.ptp(segment_to_parent, axis=0).max())

    return largest_range("foot") < _FROZEN and largest_range("lower_leg") > _BENDING


def stand_feet(motion: Motion) -> None:
    """Turn both feet of a motion about their ankles, in place."""
    for side in SIDES:
        foot = INDEX[f"{side}_foot"]
        toe = INDEX[f"{side}_toe"]
        ball_in_foot = motion.skeleton.offsets[toe].copy()
        for run in runs(motion.valid):
            ankles = motion.positions[run, foot]
            square_to_world = Rotation.from_quat(motion.orientations[run, foot])
            rise = _rise(ankles @ UP, motion.rate)
            foot_to_world = _on_the_floor(square_to_world, rise, motion.skeleton.heel, ball_in_foot)
            motion.orientations[run, foot] = foot_to_world.as_quat()
            motion.orientations[run, toe] = foot_to_world.as_quat()
            motion.positions[run, toe] = ankles + foot_to_world.apply(ball_in_foot)


class LiveFeet:
    """Does what `stand_feet` does, a frame at a time, by the lowest that each ankle has lately been.

    Args:
        earlier: Some frames of the same person.
    """

    def __init__(self, earlier: Motion) -> None:
        frames = max(round(_STRIDE * earlier.rate), 1)
        self._heel = earlier.skeleton.heel
        self._balls = earlier.skeleton.offsets[_TOES]
        self._levels = np.nanmin(earlier.positions[:, _FEET] @ UP, axis=0)
        self._heights = np.tile(self._levels, (frames, 1))
        self._frame_count = 0

    def stand(self, pose: WorldPose) -> None:
        """Turn both feet of the next frame about their ankles, in place."""
        ankles = pose.positions[_FEET]
        self._heights[self._frame_count % len(self._heights)] = ankles @ UP
        self._frame_count += 1
        self._levels += _LEVELLING_SPEED * (self._heights.min(axis=0) - self._levels) / len(self._heights)
        rise = np.maximum(ankles @ UP - self._levels, 0.0)
        foot_to_world = _on_the_floor(Rotation.from_quat(pose.orientations[_FEET]), rise, self._heel, self._balls[0])
        pose.orientations[_FEET] = foot_to_world.as_quat()
        pose.orientations[_TOES] = foot_to_world.as_quat()
        pose.positions[_TOES] = ankles + foot_to_world.apply(self._balls)


def _rise(heights: np.ndarray, rate: float) -> np.ndarray:
    """Return how far an ankle is above where it is on a flat foot, in m."""
    frames = max(round(_STRIDE * rate), 1)
    level = uniform_filter1d(minimum_filter1d(heights, frames), frames)
    return np.maximum(heights - level, 0.0)


def _on_the_floor(square_to_world: Rotation, rise: np.ndarray, heel: np.ndarray, ball: np.ndarray) -> Rotation:
    """Turn a foot just far enough that neither its heel nor its ball, given in its frame, is below the floor."""
    up_in_foot = square_to_world.inv().apply(UP)
    pitch = np.arctan2(-up_in_foot @ FORWARD, up_in_foot @ UP)  # positive with the toes down
    roll = np.arcsin(np.clip(up_in_foot @ LEFT, -1.0, 1.0))
    allowed_pitch = np.clip(pitch, -_largest_pitch(heel, rise), _largest_pitch(ball, rise))
    allowed_roll = roll * np.minimum(rise / _ROLLING_HEIGHT, 1.0)

    tilt = np.arccos(np.clip(up_in_foot @ UP, -1.0, 1.0))
    standing = np.interp(tilt, [_STANDING, _KNEELING], [1.0, 0.0])
    pitch_change = standing * (allowed_pitch - pitch)
    roll_change = standing * (allowed_roll - roll)
    return (
        square_to_world
        * Rotation.from_rotvec(np.outer(pitch_change, LEFT))
        * Rotation.from_rotvec(np.outer(roll_change, FORWARD))
    )


def _largest_pitch(end: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """Return the angle by which one end of a foot can dip from flat before it is as low as it was, in rad."""
    reach = np.hypot(end @ FORWARD, end @ UP)
    depth = -end @ UP
    return np.arcsin(np.minimum((depth + rise) / reach, 1.0)) - np.arcsin(depth / reach)
