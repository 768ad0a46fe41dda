"""Labels that change places for a while, found by following each marker along its own path."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

_CLEAR_MATCH = 0.4  # a marker's miss under another label, as a share of that under its own
_LOOK_BACK = 0.15  # s; a marker that has been hidden for longer cannot be followed


class Swap(NamedTuple):
    """The frames in which a column held another marker than its own."""

    column: int
    frames: np.ndarray


def unswap(time: np.ndarray, points: np.ndarray, jumps: np.ndarray) -> list[Swap]:
    """Give markers that jump to each other's places their labels back, in place.

    Each marker keeps the label that it has for most of the recording.

    Args:
        time: Of each frame, in s, shape (n,).
        points: The m markers that jump at all, NaN where unseen, shape (n, m, 3).
        jumps: Whether each jumps on its way into each frame, shape (n, m).

    Returns:
        What was wrong in each column that has changed.
    """
    frame_count, marker_count = jumps.shape
    own_columns = np.arange(marker_count)
    column_of = np.tile(own_columns.astype(np.int16), (frame_count, 1))  # where the file has each marker
    events = np.flatnonzero(jumps.sum(axis=1) > 1).tolist()
    for frame, stop in zip(events, [*events[1:], frame_count], strict=False):
        columns = column_of[frame - 1].copy()
        movers = np.flatnonzero(jumps[frame, columns] | (columns != own_columns))
        expected = np.array([_expected(time, points, column_of[:, mover], frame) for mover in movers])
        columns[movers] = columns[movers][_matches(expected, points[frame, columns[movers]])]
        column_of[frame:stop] = columns

    _undo_unsure_ending(column_of, points, jumps)

    frames_in_column = np.array([np.bincount(columns, minlength=marker_count) for columns in column_of.T])
    _, marker_of_label = linear_sum_assignment(frames_in_column.T, maximize=True)
    column_of = column_of[:, marker_of_label]
    misplaced = column_of != own_columns
    changed = np.flatnonzero(misplaced.any(axis=1))
    points[changed] = points[changed[:, None], column_of[changed]]
    return [Swap(int(column), misplaced[:, column]) for column in np.flatnonzero(misplaced.any(axis=0))]


def _undo_unsure_ending(column_of: np.ndarray, points: np.ndarray, jumps: np.ndarray) -> None:
    """Give up a swap that lasts to the end, if a gap or another jump could hide where it really began or ended.

    Undoing one half of a swap would carry it into sound frames.
    """
    own_columns = np.arange(column_of.shape[1])
    displaced = np.flatnonzero(column_of[-1] != own_columns)
    appearances = np.diff(np.isnan(points[:, displaced, 0]), axis=0, prepend=True, append=True).sum(axis=0) // 2
    if (appearances > 1).any() or (jumps[:, displaced].sum(axis=0) > 1).any():
        last_in_order = np.flatnonzero((column_of == own_columns).all(axis=1))[-1]
        column_of[last_in_order:] = own_columns


def _expected(time: np.ndarray, points: np.ndarray, columns: np.ndarray, frame: int) -> np.ndarray:
    """Extrapolate a marker, which the file has in these columns, to a frame. NaN if it was not seen lately."""
    recent = np.arange(time.searchsorted(time[frame] - _LOOK_BACK), frame)
    path = points[recent, columns[recent]]
    seen = np.flatnonzero(~np.isnan(path[:, 0]))
    if len(seen) < 2:
        return path[seen[0]] if len(seen) else np.full(3, np.nan)
    earlier, latest = seen[-2:]
    velocity = (path[latest] - path[earlier]) / (time[recent[latest]] - time[recent[earlier]])
    return path[latest] + velocity * (time[frame] - time[recent[latest]])


def _matches(expected: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Return for each expected place the index of the found one that is clearly its own, or else its own index."""
    misses = np.linalg.norm(expected[:, None] - found, axis=2)
    as_labelled = np.nan_to_num(misses.diagonal())
    costs = np.where(misses < _CLEAR_MATCH * as_labelled[:, None], misses, np.inf)
    np.fill_diagonal(costs, as_labelled)
    return linear_sum_assignment(costs)[1]
