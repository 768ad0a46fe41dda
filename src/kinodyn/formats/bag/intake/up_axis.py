"""Noticing a world whose Z is not up, around segments that have Z up. Only what the person does can show it.

A posture alone seldom does: whoever stands along Y might lie, and whoever stands along -Z might hang by the feet.
So the person must stand on the plane at zero, or use both feet as only a floor allows.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.formats.bag.intake.posture import FEET, HANDS, HIPS, KNEES, NECK, PELVIS, UPRIGHT, cosine, is_upright
from kinodyn.formats.bag.messages import BODY, PoseSample

_WRONG_AXES = {
    "X": np.array([1.0, 0.0, 0.0]),
    "-X": np.array([-1.0, 0.0, 0.0]),
    "Y": np.array([0.0, 1.0, 0.0]),
    "-Y": np.array([0.0, -1.0, 0.0]),
    "-Z": np.array([0.0, 0.0, -1.0]),
}
_USUAL_WRONG_AXES = ("Y", "-Z")

# Cosines
_FLAT_FOOT = 0.97
_NEARLY_FLAT_FOOT = 0.9  # a capture's feet are often pitched
_UNTURNED_FOOT = math.cos(math.radians(11.0))  # a foot that swings with its leg turns further over a sweep
_LEVEL_HIPS = 0.7  # between the line through the hips and Z; under it, the person could be prone or supine

_ANKLE_HEIGHTS = (0.0, 0.2)  # m, of a standing person
_PELVIS_HEIGHTS = (0.04, 0.25)  # m, of a lying person
_LOWEST_JOINT_HEIGHTS = (-0.03, 0.15)  # m, of a person on the floor

# In lengths of a leg
_SAME_LEVEL = 0.05
_STANCE_SWEEP = 0.25  # of a hip over its planted foot
_SWING_SWEEP = 0.1  # of the other foot past that hip
_SQUAT_DEPTH = 0.25

_BOTH_FEET_WITHIN = 2.0  # s


class _Stance(NamedTuple):
    """One leg of a person who may stand along an axis.

    Attributes:
        sole_normal: In the world.
        level: Of the ankle along the axis, in m.
        hip_from_ankle: In the world, in m.
        other_ankle_from_hip: Likewise.
    """

    sole_normal: np.ndarray
    level: float
    hip_from_ankle: np.ndarray
    other_ankle_from_hip: np.ndarray


class UpAxisWatch:
    """Follows one stream, from its first pose."""

    def __init__(self) -> None:
        self._problem: str | None = None
        self._follow(None)

    def problem(self, sample: PoseSample) -> str | None:
        """Take the next pose, and name the fault from when it shows until the person is upright along Z."""
        positions = sample.positions
        trunk = positions[NECK] - positions[PELVIS]
        if self._problem:
            legs = positions[PELVIS] - positions[FEET].mean(axis=0)
            if is_upright(trunk) and is_upright(legs):
                self._problem = None
            return self._problem
        axis = _wrong_axis_along(trunk)
        if axis != self._axis:
            self._follow(axis)
        if axis and (_stands_at_zero(sample, axis) or self._has_used_both_feet(sample, _WRONG_AXES[axis])):
            self._problem = _advice(axis)
            self._follow(None)
        return self._problem

    def _follow(self, axis: str | None) -> None:
        self._axis = axis
        self._footfalls: list[_Stance | None] = [None, None]
        self._bore_at = [-math.inf, -math.inf]

    def _has_used_both_feet(self, sample: PoseSample, up: np.ndarray) -> bool:
        """Tell whether each foot has lately stayed flat across `up`, while the body stepped or squatted on it."""
        positions = sample.positions
        knee = positions[KNEES[0]]
        leg = math.dist(positions[HIPS[0]], knee) + math.dist(knee, positions[FEET[0]])
        for side, footfall in enumerate(self._footfalls):
            stance = _stance(sample, side, up)
            if stance.sole_normal @ up < _NEARLY_FLAT_FOOT:
                self._footfalls[side] = None
            elif footfall is None or not _is_planted(footfall, stance, leg):
                self._footfalls[side] = stance
            elif _has_stepped(footfall, stance, up, leg) or _has_squatted(footfall, stance, up, leg, positions):
                self._bore_at[side] = sample.time
        return sample.time - min(self._bore_at) < _BOTH_FEET_WITHIN


def _advice(axis: str) -> str:
    if axis == "-Z":
        return "the person stands upside down, as in a world with Z down (NED); turn the poses into a world with Z up"
    return f"the person stands along {axis}; turn the poses into a world with Z up"


def _wrong_axis_along(trunk: np.ndarray) -> str | None:
    """Name the signed axis that is nearest to a trunk, unless that is Z."""
    x, y, z = trunk.tolist()
    _, axis = max((x, "X"), (-x, "-X"), (y, "Y"), (-y, "-Y"), (z, "Z"), (-z, "-Z"))
    return axis if axis in _WRONG_AXES else None


def _sole_normal(foot_to_world: np.ndarray) -> np.ndarray:
    """Return a foot's Z axis in the world, from its unit quaternion."""
    x, y, z, w = foot_to_world.tolist()
    return np.array([2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)])


def _stance(sample: PoseSample, side: int, up: np.ndarray) -> _Stance:
    hip = sample.positions[HIPS[side]]
    ankle = sample.positions[FEET[side]]
    other_ankle = sample.positions[FEET[1 - side]]
    return _Stance(_sole_normal(sample.orientations[FEET[side]]), float(ankle @ up), hip - ankle, other_ankle - hip)


def _is_planted(footfall: _Stance, stance: _Stance, leg: float) -> bool:
    """Tell whether a foot has kept its level and its slope. It may have slid, as on a treadmill."""
    is_level = abs(stance.level - footfall.level) < _SAME_LEVEL * leg
    return is_level and stance.sole_normal @ footfall.sole_normal > _UNTURNED_FOOT


def _has_stepped(footfall: _Stance, stance: _Stance, up: np.ndarray, leg: float) -> bool:
    """Tell whether the hip has passed over a planted foot, and the other foot has swung the same way."""
    if cosine(stance.hip_from_ankle, stance.hip_from_ankle @ up) < UPRIGHT:
        return False
    travel = stance.hip_from_ankle - footfall.hip_from_ankle
    sweep = travel - (travel @ up) * up
    distance = math.hypot(*sweep.tolist())
    swing = stance.other_ankle_from_hip - footfall.other_ankle_from_hip
    return distance > _STANCE_SWEEP * leg and swing @ sweep / distance > _SWING_SWEEP * leg


def _has_squatted(footfall: _Stance, stance: _Stance, up: np.ndarray, leg: float, positions: np.ndarray) -> bool:
    """Tell whether the hip has sunk or risen over a planted foot, other than in a crawl or on a leg press."""
    rise = (stance.hip_from_ankle - footfall.hip_from_ankle) @ up
    return abs(rise) > _SQUAT_DEPTH * leg and not _could_be_prone_or_supine(positions, up)


def _stands_at_zero(sample: PoseSample, axis: str) -> bool:
    """Tell whether the person stands on the plane at zero across an axis, and could not be on the floor Z = 0."""
    if axis not in _USUAL_WRONG_AXES:
        return False
    up = _WRONG_AXES[axis]
    positions = sample.positions
    trunk = positions[NECK] - positions[PELVIS]
    if cosine(trunk, trunk @ up) < UPRIGHT or _could_be_on_the_floor(positions):
        return False
    has_arms_overhead = ((positions[HANDS] - positions[NECK]) @ up > 0.0).all()
    if has_arms_overhead:  # as in a handstand, or in lying stretched out
        return False
    feet_stand = [
        _ANKLE_HEIGHTS[0] < positions[foot] @ up < _ANKLE_HEIGHTS[1]
        and _sole_normal(sample.orientations[foot]) @ up > _FLAT_FOOT
        for foot in FEET
    ]
    return all(feet_stand) if _could_be_prone_or_supine(positions, up) else any(feet_stand)


def _could_be_prone_or_supine(positions: np.ndarray, up: np.ndarray) -> bool:
    across_hips = positions[HIPS[0]] - positions[HIPS[1]]
    return up[2] == 0.0 and abs(cosine(across_hips, across_hips[2])) < _LEVEL_HIPS


def _could_be_on_the_floor(positions: np.ndarray) -> bool:
    could_be_lying = _PELVIS_HEIGHTS[0] < positions[PELVIS, 2] < _PELVIS_HEIGHTS[1]
    return could_be_lying or _LOWEST_JOINT_HEIGHTS[0] < positions[:BODY, 2].min() < _LOWEST_JOINT_HEIGHTS[1]
