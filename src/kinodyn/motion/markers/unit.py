"""The unit of a marker file, from the size of the person in it."""

from collections.abc import Sequence

import numpy as np

from kinodyn.body.segments import PARENTS
from kinodyn.body.skeleton import HEIGHT_RANGE
from kinodyn.errors import UnusableMotion
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.model import average_model, relaxed_markers

_METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}

# Guessing a unit takes a likelier height than believing the stated one.
_SHORTEST_PERSON = 0.9  # m
_TALLEST_PERSON = 2.4  # m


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
