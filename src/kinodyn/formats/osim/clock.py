"""The times of a table's rows, which may be rounded, or be the uneven steps of a simulation."""

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.motion.gaps import FEWEST_FRAMES

_SHORTEST_STEP = 0.9e-3  # s; an integrator takes far shorter ones, and writes some instants twice
_ROUNDING = 0.6e-3  # s; times are often printed in whole ms
_LARGEST_ROUNDING = 0.15  # of a step
_SAME = 1e-7  # s


def distinct_rows(time: np.ndarray) -> np.ndarray:
    """Return the indices of the rows that lie about 1 ms or more after the last one taken.

    Raises:
        Malformed: A time is missing or goes back, or the rate or the number of frames is outside the limits.
    """
    in_order = np.diff(time) >= 0.0
    if not in_order.all():
        raise Malformed(f"its time is missing or goes back after {time[in_order.argmin()]:g} s")
    rows = [0]
    while (following := int(time.searchsorted(time[rows[-1]] + _SHORTEST_STEP))) < len(time):
        rows.append(following)
    if len(rows) < FEWEST_FRAMES:
        raise Malformed("it has fewer than three instants, so it holds a pose and no motion")
    limits.check_rate(1.0 / np.median(np.diff(time[rows])))
    return np.array(rows)


def unrounded(time: np.ndarray) -> np.ndarray:
    """Space increasing times evenly if only rounding keeps them from it. Dropped frames stay dropped."""
    steps = np.diff(time)
    usual = np.median(steps)
    frames = np.append(0.0, np.round(steps / usual).clip(min=1.0).cumsum())
    step, start = np.polyfit(frames, time, deg=1)
    even = start + step * frames
    deviation = np.abs(even - time).max()
    is_rounded = _SAME < deviation < min(_ROUNDING, _LARGEST_ROUNDING * step)
    return even if is_rounded else time
