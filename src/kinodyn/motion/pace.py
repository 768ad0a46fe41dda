"""What the motion of some points says about the instants that their frames were given.

A wrong instant makes all points seem to hurry or to lag together, each along its own path. Noise and
real changes of acceleration point every way. So the third difference of four frames is measured along
the points' velocities.
"""

import math

import numpy as np

from kinodyn.compiled import kernel

FRAMES_COMPARED = 4

# With their true times, 18 of 19 training recordings have no slip by these limits, even at 30 Hz.
_SLIP = 0.5  # of the pace
_ALONG_THE_PATHS = 0.8  # the cosine between the third difference and the velocities
_SAME_DIRECTION = 0.7  # the cosine between the first velocities and the last
_MOVING = 0.05  # of the points' spread, per s


def slips(time: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Tell which of n frames end four whose motion clearly contradicts their instants, shape (n,).

    Args:
        time: In s, increasing, shape (n,).
        points: In any unit, NaN where unseen, shape (n, m, 3).
    """
    return _compare(time, np.ascontiguousarray(points, dtype=float))[1]


def roughness(time: np.ndarray, points: np.ndarray) -> float:
    """Return by how much the points' pace wavers if n frames were captured at these times, in their unit per s."""
    return float(np.linalg.norm(_compare(time, np.ascontiguousarray(points, dtype=float))[0]))


@kernel
def _compare(time: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each frame how much faster than foreseen the points came to it, and whether that is a slip."""
    haste = np.zeros(len(time))
    is_slip = np.zeros(len(time), dtype=np.bool_)
    for last in range(FRAMES_COMPARED - 1, len(time)):
        frames = slice(last + 1 - FRAMES_COMPARED, last + 1)
        haste[last], is_slip[last] = _compare_four(time[frames], points[frames])
    return haste, is_slip


@kernel
def _compare_four(time: np.ndarray, points: np.ndarray) -> tuple[float, bool]:
    """The same for the last of four frames. Each product is summed over the coordinates that all four show."""
    reach = (time[3] - time[1]) / (time[2] - time[0])
    surplus_surplus = surplus_usual = usual_usual = 0.0
    first_first = first_last = last_last = 0.0
    squared_spread = 0.0
    for axis in range(3):
        origin = math.nan
        for point in range(points.shape[1]):
            path = points[:, point, axis]
            first = (path[1] - path[0]) / (time[1] - time[0])
            middle = (path[2] - path[1]) / (time[2] - time[1])
            last = (path[3] - path[2]) / (time[3] - time[2])
            if not math.isfinite(first + middle + last):
                continue
            foreseen = middle + reach * (middle - first)
            surplus = (last - foreseen) * 2.0 / (1.0 + reach)
            usual = 0.3 * first + 0.4 * middle + 0.3 * last  # by least squares, so that its noise is not the surplus's
            surplus_surplus += surplus * surplus
            surplus_usual += surplus * usual
            usual_usual += usual * usual
            first_first += first * first
            first_last += first * last
            last_last += last * last
            origin = path[0] if math.isnan(origin) else origin
            squared_spread += (path[0] - origin) ** 2

    if usual_usual == 0.0:
        return 0.0, False
    pace = math.sqrt(usual_usual)
    haste = surplus_usual / pace
    is_moving = pace > _MOVING * math.sqrt(squared_spread)
    keeps_its_direction = first_last > _SAME_DIRECTION * math.sqrt(first_first * last_last)
    is_along_the_paths = abs(haste) > _ALONG_THE_PATHS * math.sqrt(surplus_surplus)
    return haste, is_moving and keeps_its_direction and is_along_the_paths and abs(haste) > _SLIP * pace
