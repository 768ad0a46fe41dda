"""The poses that a network or a recorder lost, which show only as long steps in a bag's stamps."""

from dataclasses import replace

import numpy as np

from kinodyn.formats.limits import check_size, with_dropped_frames
from kinodyn.motion.gaps import LONGEST_FILLED_GAP
from kinodyn.motion.motion import Motion

_LONG_STEP = 1.75  # usual steps; a suit that is streamed at another rate than its own has steps of up to 1.5
_USUAL = (0.1, 0.85)  # the quantiles of the shortest and the longest usual step
_MOST_IN_A_ROW = 1000  # so that a stamp that is hours off does not fill the memory


def lost_counts(time: np.ndarray) -> np.ndarray:
    """Count the frames that are absent between each two of n times, shape (n - 1,)."""
    steps = np.diff(time)
    in_usual_steps = steps / np.median(steps)
    counts = np.where(in_usual_steps > _LONG_STEP, np.round(in_usual_steps) - 1.0, 0.0)
    return np.minimum(counts, _MOST_IN_A_ROW).astype(int)


def _is_uneven(time: np.ndarray) -> bool:
    """Tell whether the usual steps differ by two frames or more, as when MVN skips frames by itself."""
    steps = np.diff(time)
    shortest, longest = np.quantile(steps, _USUAL, method="lower")
    return bool(longest - shortest > _LONG_STEP * steps.min())


def with_lost_frames(motion: Motion, *, same_stream: np.ndarray) -> Motion:
    """Put in a frame without a pose for each one that was lost, and a note on them.

    Args:
        motion: The n frames that were recorded.
        same_stream: Whether each frame but the first continues the one before, shape (n - 1,).
    """
    counts = lost_counts(motion.time) * same_stream
    if _is_uneven(motion.time):
        counts *= np.diff(motion.time) > LONGEST_FILLED_GAP
    if not counts.any():
        return motion
    rows = np.r_[0, np.cumsum(counts + 1)]
    frame_count = int(rows[-1]) + 1
    check_size(frame_count)
    filled = np.zeros(frame_count, dtype=bool)
    filled[rows] = motion.filled
    note = f"The bag lacks {counts.sum()} of {frame_count} poses, which were lost before they were recorded."
    return replace(
        motion,
        time=np.interp(np.arange(frame_count), rows, motion.time),
        positions=with_dropped_frames(motion.positions, rows),
        orientations=with_dropped_frames(motion.orientations, rows),
        filled=filled,
        notes=(*motion.notes, note),
    )
