"""The unit and the up axis of a marker file, from the size and the stature of the person in it."""

from collections.abc import Sequence

import numpy as np

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.body.skeleton import HEIGHT_RANGE
from kinodyn.errors import UnusableMotion
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.model import average_model, relaxed_markers

_METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}

# Guessing a unit takes a likelier height than believing the stated one.
_SHORTEST_PERSON = 0.9  # m
_TALLEST_PERSON = 2.4  # m

_UPRIGHT_COSINE = 0.8  # the body leans less than 37 degrees from the axis
_STILL_FEET = 0.05  # m, as a standard deviation
_LOWEST_JOINT_HEIGHT = 0.05  # m above the floor, for a joint that rests on it
_FLOOR_TOLERANCE = 0.1  # m
_USUAL_UP_AXES = ("y", "z")


def rough_height(landmarks: Sequence[Landmark], points: np.ndarray) -> float:
    """Guess the person's height from distances that posture hardly changes.

    These are the longer half of the distances between markers on adjacent segments.

    Args:
        landmarks: Of the m markers.
        points: Some frames of them, in any unit, NaN where unseen, shape (k, m, 3).

    Returns:
        The height in the unit of `points`.
    """
    model = average_model(landmarks)
    relaxed = relaxed_markers(model)
    on_child, on_parent = np.nonzero(PARENTS[model.segments, None] == model.segments)
    usual = np.linalg.norm(relaxed[on_child] - relaxed[on_parent], axis=1)
    measured = np.linalg.norm(points[:, on_child] - points[:, on_parent], axis=2)
    telling = np.isfinite(measured) & (usual > np.median(usual))
    ratios = measured / usual
    return TABLE_HEIGHT * float(np.median(ratios[telling]))


def find_unit(height: float, stated: float | None) -> Inferred[float]:
    """Return the metres per unit that give the person a human height.

    Args:
        height: The person's, in the file's unit.
        stated: Metres per unit according to the file, or None. It stands unless it is absurd.

    Raises:
        UnusableMotion: Neither the stated unit nor a metric one fits.
    """
    shortest, tallest = HEIGHT_RANGE
    if stated and shortest <= stated * height <= tallest:
        return Inferred(stated)
    for name, unit in _METRES_PER_UNIT.items():
        if _SHORTEST_PERSON <= unit * height <= _TALLEST_PERSON:
            if not stated:
                return Inferred(unit)
            note = f"the file's unit would make the person {stated * height:.3g} m tall; read as {name}"
            return Inferred(unit, (note,))
    raise UnusableMotion(
        f"the person is about {height:.3g} units tall, which fits none of m, cm and mm; state the unit in the file"
    )


def find_up_axis(origins: np.ndarray) -> str:
    """Find the axis along which the person mostly stands.

    Args:
        origins: Of the segments in some frames, in m and in the file's axes, shape (k, 23, 3).

    Returns:
        A key of `TO_Z_UP`.

    Raises:
        UnusableMotion: The person is not upright along any axis.
    """
    feet = origins[:, [INDEX["left_foot"], INDEX["right_foot"]]]
    trunk = (origins[:, INDEX["pelvis"]] + origins[:, INDEX["t8"]]) / 2.0
    along_body = (trunk - feet.mean(axis=1)).mean(axis=0)
    along_body /= np.linalg.norm(along_body)
    cosines = {axis: _heights(along_body, axis) for axis in TO_Z_UP}
    best = max(cosines, key=lambda axis: float(cosines[axis]))

    # A plank looks like standing along a horizontal axis, but for where the floor is.
    feet_are_still = np.linalg.norm(feet.std(axis=0), axis=1).max() < _STILL_FEET
    has_a_floor = any(_rests_on_zero(origins, axis) for axis in _USUAL_UP_AXES)
    is_lying = feet_are_still and has_a_floor and not _rests_on_zero(origins, best)
    if cosines[best] < _UPRIGHT_COSINE or is_lying:
        raise UnusableMotion("the person is not upright enough to tell which axis is up; give the up axis")
    return best


def _heights(points: np.ndarray, up_axis: str) -> np.ndarray:
    up_in_file = TO_Z_UP[up_axis][2]
    return points @ up_in_file


def _rests_on_zero(origins: np.ndarray, up_axis: str) -> bool:
    """Tell whether, with this axis up, the person lies or stands on a floor at zero in every frame."""
    lowest = _heights(origins, up_axis).min(axis=1)
    return bool((np.abs(lowest - _LOWEST_JOINT_HEIGHT) < _FLOOR_TOLERANCE).all())
