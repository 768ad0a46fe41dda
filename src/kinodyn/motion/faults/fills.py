"""Frames that an exporter made up: a straight line across a gap, or a first pose that is repeated backwards.

Neither has a jump or a dead stop, and only its end gives it away. So they are looked for in files alone.
"""

from collections.abc import Iterator

import numpy as np

from kinodyn.motion.faults.steps import UNCHANGED, stops_dead
from kinodyn.motion.gaps import runs

_SHORTEST_FILL = 0.1  # s; the filters do about as well across a shorter one
_FEWEST_STEPS = 5  # fewer may be straight by chance
_STRAIGHT = 0.05  # of the path's usual change from one step to the next
_COARSEST_ROUNDING = 3e-4  # m of that change, in a file that keeps tenths of a mm
_LEAST_KINK = 0.04  # m/s by which the velocity changes at once at an end of the line
_SHARP_CORNER = 10.0  # times the largest bend along the line, which a point that merely rests does not reach
_LEAST_TRAVEL = 0.003  # m

_LEAST_FIRST_STEP = 0.002  # m


def straight_lines(time: np.ndarray, path: np.ndarray) -> Iterator[slice]:
    """Yield the frames in which a point goes exactly straight and steady, and turns a corner at an end.

    Args:
        time: Of each frame, in s, shape (n,).
        path: In m, NaN where unseen, shape (n, 3).
    """
    by_axis = np.asfortranarray(path)  # NumPy is slow along rows of three
    bends = np.linalg.norm(np.diff(by_axis, n=2, axis=0), axis=1)  # at the frames but the first and the last
    is_bent = bends > UNCHANGED
    if not is_bent.any():
        return
    for run in runs(bends < min(_STRAIGHT * np.median(bends[is_bent]), _COARSEST_ROUNDING)):
        first = run.start
        last = run.stop + 1
        duration = time[last] - time[first]
        is_at_an_end = first == 0 or last == len(path) - 1  # where no gap can have been filled
        if is_at_an_end or last - first < _FEWEST_STEPS or duration < _SHORTEST_FILL:
            continue
        kink = np.fmax(bends[run.start - 1], bends[run.stop])
        is_kinked = kink > max(_LEAST_KINK * duration / (last - first), _SHARP_CORNER * bends[run].max())
        if is_kinked and np.linalg.norm(path[last] - path[first]) > _LEAST_TRAVEL:
            yield slice(first + 1, last)


def dead_start(time: np.ndarray, largest_steps: np.ndarray) -> slice | None:
    """Return the first frames if they repeat a pose from which the body then sets off at full speed.

    Args:
        time: Of each frame, in s, shape (n,).
        largest_steps: How far any point moves on its way into each frame, in m, shape (n,).
    """
    if len(largest_steps) < 2:
        return None
    first_move = 1 + int(np.argmax(~(largest_steps[1:] < UNCHANGED)))
    if time[first_move - 1] - time[0] < _SHORTEST_FILL or first_move + 1 >= len(largest_steps):
        return None
    first_step, second_step = largest_steps[first_move : first_move + 2]
    return slice(0, first_move - 1) if stops_dead(second_step, first_step, _LEAST_FIRST_STEP) else None
