"""Arrays of joint positions, with the confidences, lost points and further people that pose estimators add."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.arrays import first_name, numbers, shape_of
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.people import choose_person

POSITION_KEYS = (
    "global_joint_positions",
    "joint_positions",
    "positions",
    "joints",
    "posed_joints",
    "joints3d",
    "joints_3d",
    "keypoints3d",
    "keypoints_3d",
    "keypoints",
    "arr_0",
)
"""What pipelines call such an array. The first that a clip has is taken."""

LOWEST_CONFIDENCE = 0.3

_HIGHEST_CONFIDENCE = 1.5  # some networks' scores pass 1 a little
_SMALLEST_IMAGE = 50.0  # pixels
_LARGEST_COORDINATE = 1e9  # in any unit; a larger one marks a joint that was not seen
_FLAT = "ground forces need points in three dimensions, triangulated from several cameras"


def positions_shape(arrays: Mapping[str, Any]) -> tuple[int, int]:
    """Return the numbers of frames and of people, without loading the positions.

    Raises:
        Malformed: The array is absent, has the wrong shape or is past the limits.
    """
    shape = shape_of(arrays, first_name(arrays, *POSITION_KEYS))
    if len(shape) not in (3, 4) or shape[-1] not in (3, 4) or 0 in shape:
        advice = f"; {_FLAT}" if shape[-1:] == (2,) else ""
        raise Malformed(f"its positions have shape {shape}; they must be frames by joints by 3{advice}")
    frames = max(shape[:-2])
    people = min(shape[:2]) if len(shape) == 4 else 1
    limits.check_size(frames, people * shape[-2])
    return frames, people


def read_positions(arrays: Mapping[str, Any], person: str | None) -> np.ndarray:
    """Return a copy of one person's positions, shape (n, j, 3), with NaN for whatever was not captured.

    Args:
        arrays: A clip's, by name. Its positions may have a confidence after each point's coordinates, and an axis
            of people before or after that of the frames.
        person: A number from 1.
    """
    _, people = positions_shape(arrays)
    chosen = choose_person([str(place) for place in range(1, people + 1)], person)
    values = numbers(arrays, *POSITION_KEYS)
    if values.ndim == 4:
        values = values.take(chosen, axis=values.shape.index(people))

    positions = values[..., :3]
    is_seen = (np.abs(positions) < _LARGEST_COORDINATE).all(axis=2)
    if values.shape[2] == 4:
        if not _are_confidences(values[is_seen, 3]):
            raise Malformed("the fourth number of its points is no confidence from 0 to 1; leave it out")
        is_seen &= values[..., 3] >= LOWEST_CONFIDENCE
    elif _are_confidences(positions[is_seen, 2]) and np.ptp(positions[is_seen, :2], axis=0).min() > _SMALLEST_IMAGE:
        raise Malformed(f"its points are pixels with a confidence; {_FLAT}")
    positions[~is_seen] = np.nan
    return positions


def _are_confidences(values: np.ndarray) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() >= 0.0 and LOWEST_CONFIDENCE < known.max() < _HIGHEST_CONFIDENCE)
