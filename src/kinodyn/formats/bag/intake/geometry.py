"""The units and axes of a sender's `SegmentPoses`, told from the bones.

Whatever the posture, a bone points the same way in its own segment's frame. So of all the ways to read the
numbers, only the right one gives a person's skeleton.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.intake.posture import SIDES
from kinodyn.formats.bag.messages import BODY, PoseSample, skeleton_of, skeleton_rows
from kinodyn.formats.xsens_skeleton import complete_skeleton, offsets_in_pose

_LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}  # in m
# From hip to ankle, in m. Under 0.5, a leg in cm could as well be an adult's in inches.
_LEG_RANGES = {"m": (0.1, 1.5), "cm": (0.5, 1.5), "mm": (0.2, 1.5)}
_SAME_LEG = 1.25  # the factor within which the legs of the poses and of the skeleton agree
_SAME_DIRECTION = np.cos(np.radians(50.0))
_MOST_ASTRAY = 1  # bones; one may belong to a segment that the capture has flipped
_UNIT_NORM = 1e-3  # of a quaternion's squared norm
_SMALLEST_NORM = 1e-6  # likewise

_AS_IT_IS = [0, 1, 2]
_FROM_Y_UP = [2, 0, 1]
_SCALAR_LAST = [0, 1, 2, 3]
_SCALAR_FIRST = [1, 2, 3, 0]

_LEG_BONES = [INDEX[f"{side}_{part}"] for side in SIDES for part in ("lower_leg", "foot")]
_LONG_BONES = [*_LEG_BONES, *(INDEX[f"{side}_{part}"] for side in SIDES for part in ("upper_leg", "forearm", "hand"))]
_LEG_TOPS = [INDEX[f"{side}_{part}"] for side in SIDES for part in ("upper_leg", "lower_leg")]
_AVERAGE = Skeleton.from_height(1.7)


def stand_in_skeleton() -> np.ndarray:
    """Return the rows of an average person's skeleton, for messages that come before the first pose."""
    return skeleton_rows(_AVERAGE)


def has_pose(sample: PoseSample) -> bool:
    """Tell whether a sample's body is free of the zeros and NaN that stand for a lost pose."""
    quaternions = sample.orientations[:BODY]
    extent = np.abs(sample.positions[:BODY]).max()
    squared_norms = np.vecdot(quaternions, quaternions).tolist()
    return 0.0 < extent < np.inf and sum(squared_norms) < np.inf and min(squared_norms) > _SMALLEST_NORM


@dataclass(frozen=True, eq=False)
class Geometry:
    """How a sender lays out its poses.

    Attributes:
        unit: Of the positions, one of `_LENGTH_UNITS`.
        is_y_up: Whether the world and the segments have Y up, X left and Z forward.
        is_scalar_first: Whether the quaternions are wxyz.
        has_skeleton: Whether the messages carry one. If not, it is measured in a pose.
        skeleton: As `SegmentPoses` defines it, shape (27, 3).
    """

    unit: str
    is_y_up: bool
    is_scalar_first: bool
    has_skeleton: bool
    skeleton: np.ndarray

    @classmethod
    def of(cls, positions: np.ndarray, orientations: np.ndarray, skeleton: np.ndarray) -> Self:
        """Examine one pose of 23 segments and its skeleton, or raise `InvalidInput` if no reading gives a person."""
        leg = np.linalg.norm(positions[_LEG_BONES] - positions[_LEG_TOPS], axis=1).sum() / len(SIDES)
        unit = _unit_of_leg(leg, "`positions`")
        given = _given_skeleton(skeleton) if skeleton.any() else None
        leg_in_metres = leg * _LENGTH_UNITS[unit]
        if given and not 1.0 / _SAME_LEG < leg_in_metres / given.leg_length < _SAME_LEG:
            raise InvalidInput(
                f"a leg is {leg:.3g} long in `positions` but {given.leg_length:.3g} m in `skeleton`; "
                "give both in metres, or leave the skeleton empty"
            )
        for is_y_up, is_scalar_first in product((False, True), repeat=2):
            reading = cls(unit, is_y_up, is_scalar_first, given is not None, skeleton)
            offsets = offsets_in_pose(reading._positions(positions), reading._quaternions(orientations))
            if _count_astray(offsets, (given or _AVERAGE).offsets) <= _MOST_ASTRAY:
                return replace(reading, skeleton=skeleton_rows(given or complete_skeleton(offsets, {})))
        raise InvalidInput(
            "the orientations do not fit the positions; give the 23 segments in Xsens order, each with an xyzw "
            "quaternion from segment to world that is the identity in a T-pose facing X with Z up"
        )

    @property
    def assumptions(self) -> list[str]:
        """What is read otherwise than the message defines it."""
        made = {
            f"the positions are in {self.unit}": self.unit != "m",
            "Y is up, so the forces' x, y and z are the poses' Z, X and Y": self.is_y_up,
            "the quaternions are wxyz": self.is_scalar_first,
            "the skeleton is measured in the poses": not self.has_skeleton,
        }
        return [sentence for sentence, holds in made.items() if holds]

    def read(self, sample: PoseSample, skeleton: np.ndarray) -> PoseSample:
        """Return a sample that `has_pose` as `SegmentPoses` defines it, with this skeleton."""
        if self.unit == "m" and not self.is_y_up and not self.is_scalar_first:
            return replace(sample, skeleton=skeleton, orientations=_normalised(sample.orientations))
        return replace(
            sample,
            skeleton=skeleton,
            positions=self._positions(sample.positions),
            orientations=_normalised(self._quaternions(sample.orientations)),
            linear=sample.linear[:0],  # nothing tells their units
            angular=sample.angular[:0],
        )

    def _positions(self, positions: np.ndarray) -> np.ndarray:
        return _LENGTH_UNITS[self.unit] * positions.take(_FROM_Y_UP if self.is_y_up else _AS_IT_IS, axis=1)

    def _quaternions(self, orientations: np.ndarray) -> np.ndarray:
        xyzw = orientations.take(_SCALAR_FIRST if self.is_scalar_first else _SCALAR_LAST, axis=1)
        return xyzw.take([*_FROM_Y_UP, 3], axis=1) if self.is_y_up else xyzw


def _unit_of_leg(length: float, field: str) -> str:
    for unit, (shortest, longest) in _LEG_RANGES.items():
        if shortest <= length * _LENGTH_UNITS[unit] <= longest:
            return unit
    raise InvalidInput(f"a leg is {length:.3g} long in {field}, which is no person's in m, cm or mm; give metres")


def _given_skeleton(rows: np.ndarray) -> Skeleton:
    """Read a message's skeleton in any unit and with either axis up. It may lack the extremities."""
    bones = rows[_LEG_BONES]
    rows = rows * _LENGTH_UNITS[_unit_of_leg(np.linalg.norm(bones, axis=1).sum() / len(SIDES), "`skeleton`")]
    _, along_y, along_z = np.abs(bones.sum(axis=0))
    if along_y > along_z:
        rows = rows[:, _FROM_Y_UP]
    return skeleton_of(skeleton_rows(complete_skeleton(rows, {})) if len(rows) == BODY else rows)


def _count_astray(offsets: np.ndarray, expected: np.ndarray) -> int:
    """Count the long bones that point elsewhere in their segments' frames than expected."""
    found = offsets[_LONG_BONES]
    wanted = expected[_LONG_BONES]
    lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(wanted, axis=1)
    return int(np.count_nonzero(np.vecdot(found, wanted) < _SAME_DIRECTION * lengths))


def _normalised(quaternions: np.ndarray) -> np.ndarray:
    """Return unit quaternions. Those that are so already keep their very bits, and a prop's zeros stay."""
    squared_norms = np.vecdot(quaternions, quaternions)
    if np.abs(squared_norms[:BODY] - 1.0).max() < _UNIT_NORM:
        return quaternions
    return quaternions / np.sqrt(np.maximum(squared_norms, _SMALLEST_NORM))[:, None]
