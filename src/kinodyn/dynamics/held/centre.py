"""The path of a rigid object's centre, from markers that come and go.

The mean of the visible markers would leap whenever one is hidden, and a leap reads as a force. So hidden
markers are carried along with the others, and what they turn out to be off by is made up gradually.
Nothing here looks ahead, so a live estimate can use it.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.motion.gaps import runs

_CATCH_UP = 0.6  # s over which an error of place is made up
_LEAST_INERTIA = 1e-6  # m^2; one or two markers leave a turn open, which is then taken to be none


class Centre(NamedTuple):
    """The mean of an object's markers in n frames, in the world, in m. It is NaN where none is seen.

    Attributes:
        place: Shape (n, 3).
        travel: The same but for an offset, and only ever moving as the object does, shape (n, 3).
    """

    place: np.ndarray
    travel: np.ndarray


def centre_of(time: np.ndarray, points: np.ndarray) -> Centre:
    """Follow m markers, shape (n, m, 3), which are NaN where unseen, through the times `time`, in s."""
    seen = np.isfinite(points).all(axis=2)
    frames = np.flatnonzero(seen.any(axis=1))
    completed = np.where(seen[..., None], points, np.nan)
    leaps = np.zeros((len(time), 3))
    is_complete = seen[frames].all(axis=1)
    for step in np.flatnonzero(~(is_complete[:-1] & is_complete[1:])):
        before, now = frames[step : step + 2]
        steady = seen[before] & seen[now]
        expected = _carried_along(completed[before], completed[now], steady if steady.any() else seen[now])
        completed[now, ~seen[now]] = expected[~seen[now]]
        leaps[now] = np.nanmean(completed[now], axis=0) - np.nanmean(expected, axis=0)

    mean = np.full((len(time), 3), np.nan)
    mean[frames] = np.nanmean(completed[frames], axis=1)
    place = mean.copy()
    for frame in np.flatnonzero(leaps.any(axis=1)).tolist():
        _fade_out(place, time, frame, -leaps[frame])
    return Centre(place, travel=mean - np.cumsum(leaps, axis=0))


def bridged(time: np.ndarray, place: np.ndarray, grip: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """Let an object move with its bearer while none of its markers is seen.

    Args:
        time: In s, shape (n,).
        place: Of its centre, NaN where unseen but not throughout, shape (n, 3).
        grip: Of the point of the body that carries it, without gaps, shape (n, 3).
        is_held: Shape (n,). A gap that starts while it is not held is bridged from its other end.
    """
    from_grip = place - grip
    for gap in runs(np.isnan(place[:, 0])):
        is_last = gap.stop == len(time)
        if gap.start > 0 and (is_last or is_held[gap.start - 1]):
            from_grip[gap] = from_grip[gap.start - 1]
            if not is_last:
                _fade_out(from_grip, time, gap.stop, from_grip[gap.start - 1] - from_grip[gap.stop])
        else:
            from_grip[gap] = from_grip[gap.stop]
    return grip + from_grip


def _carried_along(before: np.ndarray, now: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """Move all markers, shape (m, 3), as rigidly as those of the mask `guides` have moved."""
    guides = guides & np.isfinite(before[:, 0])
    if not guides.any():
        return before
    pivot_before = before[guides].mean(axis=0)
    pivot_now = now[guides].mean(axis=0)
    levers_before = before[guides] - pivot_before
    levers_now = now[guides] - pivot_now

    # Rodrigues: a lever changes by the Gibbs vector crossed with the sum of its two values.
    sums = levers_before + levers_now
    inertia = (np.sum(sums**2) + _LEAST_INERTIA) * np.eye(3) - sums.T @ sums
    gibbs = np.linalg.solve(inertia, np.cross(sums, levers_now - levers_before).sum(axis=0))
    turn = Rotation.from_quat([*gibbs, 1.0]).as_matrix()
    return pivot_now + (before - pivot_before) @ turn.T


def _fade_out(path: np.ndarray, time: np.ndarray, frame: int, offset: np.ndarray) -> None:
    """Add an offset to a path at one frame, and less and less of it afterwards, with least jerk."""
    frames = slice(frame, time.searchsorted(time[frame] + _CATCH_UP))
    progress = (time[frames] - time[frame]) / _CATCH_UP
    made_up = progress**3 * (10.0 - 15.0 * progress + 6.0 * progress**2)
    path[frames] += np.outer(1.0 - made_up, offset)
