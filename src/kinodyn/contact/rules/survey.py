"""A compiled glance at each frame, so that ordinary gait never pays for a closer look."""

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.compiled import kernel
from kinodyn.contact.rules.posture import CALM, DIRECTIONS, KNEELING, RESTING, STEP_HEIGHT, STILL
from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.contact.sites.table import FEET, SEAT
from kinodyn.motion.spatial import Vector, dot, plus, quaternion_at, rotate, vector_at

_ANKLES = (INDEX["left_foot"], INDEX["right_foot"])
_WRISTS = (INDEX["left_hand"], INDEX["right_hand"])
_NECK = INDEX["neck"]
_SPAN = 0.02  # s to either side over which a velocity is taken

WATCHED_SEGMENTS = np.delete(SITE_SEGMENTS[: SEAT + 1], [*FEET, SEAT])
"""The segments of the sites that have no rule of their own here."""


@kernel
def survey(
    time: np.ndarray,
    positions: np.ndarray,
    orientations: np.ndarray,
    com: np.ndarray,
    sole: tuple[float, float, float, float],
    watched: np.ndarray,
    frames: np.ndarray,
) -> np.ndarray:
    """Screen some frames of an unbroken stretch.

    Args:
        com: The centre of mass in each of `frames`.
        sole: X and Z of the heel in the foot's frame, then of the tip in the toe's.
        watched: Segments that may be touching the ground whenever they are near it: `WATCHED_SEGMENTS`.

    Returns:
        For each frame: the height of the lowest heel or ball; 1 if that foot keeps its height; and 1 if
        the posture deserves a closer look. Shape (frames, 3).
    """
    found, soles = np.zeros((len(frames), 3)), np.empty((2, 3, 3))
    for row, frame in enumerate(frames):
        before = max(np.searchsorted(time, time[frame] - _SPAN + 1e-5) - 1, 0)
        after = min(np.searchsorted(time, time[frame] + _SPAN - 1e-5), len(time) - 1)
        rate = 1.0 / max(time[after] - time[before], 1e-9)
        at, start, end = positions[frame], positions[before], positions[after]
        lowest, steady = np.inf, False
        for foot, ankle in enumerate(_ANKLES):
            _fill_sole(at, orientations[frame], ankle, sole, soles[foot])
            for point in range(2):
                if soles[foot, point, 2] < lowest:
                    lowest = soles[foot, point, 2]
                    steady = rate * abs(end[ankle + point, 2] - start[ankle + point, 2]) < STILL
        curious = False
        for side in range(2):
            wrist, knee = _WRISTS[side], _ANKLES[side] - 1
            overhead = at[wrist, 2] > at[_NECK, 2] - 0.1 and rate * _moved(start, end, wrist) < RESTING
            curious |= overhead or at[knee, 2] < lowest + 1.5 * KNEELING
        for segment in watched:
            curious |= at[segment, 2] < lowest + 0.25
        if rate * _moved(start, end, 0) < CALM:
            curious |= at[0, 2] < lowest + 0.25
            if rate * max(_moved(start, end, _ANKLES[0] + 1), _moved(start, end, _ANKLES[1] + 1)) < RESTING:
                curious |= _is_outside(vector_at(com, row), soles, lowest + STEP_HEIGHT)
        found[row] = lowest, 1.0 * steady, 1.0 * curious
    return found


@kernel
def _fill_sole(at: np.ndarray, turns: np.ndarray, ankle: int, sole: tuple, out: np.ndarray) -> None:
    foot, toe = quaternion_at(turns, ankle), quaternion_at(turns, ankle + 1)
    out[0] = plus(vector_at(at, ankle), rotate(foot, (sole[0], 0.0, sole[1])), 1.0)
    out[1] = plus(vector_at(at, ankle + 1), rotate(toe, (0.0, 0.0, sole[3])), 1.0)
    out[2] = plus(vector_at(out, 1), rotate(toe, (sole[2], 0.0, 0.0)), 1.0)


@kernel
def _moved(start: np.ndarray, end: np.ndarray, segment: int) -> float:
    step = plus(vector_at(end, segment), vector_at(start, segment), -1.0)
    return dot(step, step) ** 0.5


@kernel
def _is_outside(com: Vector, soles: np.ndarray, highest: float) -> bool:
    for x, y in DIRECTIONS:
        edge = -np.inf
        for sole in soles:
            if min(sole[0, 2], sole[1, 2]) < highest:
                for point in sole:
                    edge = max(edge, x * point[0] + y * point[1])
        if x * com[0] + y * com[1] > edge:
            return True
    return False
