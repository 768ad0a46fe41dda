"""The paths of the recognised markers, as the fit works on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kinodyn.motion.gaps import fill_short_gaps
from kinodyn.motion.markers.markers import Markers

_SAMPLED_FRAMES = 24
_GOLDEN_STEP = 0.618034  # of the recording; steps of the golden ratio cannot fall in step with the gait


@dataclass(eq=False)
class Paths:
    """A working copy of m markers in n frames.

    Single precision halves the memory of a long recording. It is enough because the points are kept
    relative to a centre among them.

    Attributes:
        points: Relative to `centre`, NaN where unseen, shape (n, m, 3).
        centre: Shape (3,).
        filled: The frames in which a short gap of any marker was interpolated, shape (n,).
    """

    points: np.ndarray
    centre: np.ndarray
    filled: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        """Whether each frame shows each marker, shape (n, m)."""
        return ~np.isnan(self.points[..., 0])

    def scale(self, factor: float) -> None:
        """Change the unit, in place."""
        self.centre *= factor
        self.points *= np.float64(factor)  # rounds once, where a plain float would be rounded first

    def sample(self, usable: np.ndarray) -> np.ndarray:
        """Pick frames throughout the recording, and one more for each marker that they miss.

        Args:
            usable: The frames to choose from, as a mask of shape (n,).

        Returns:
            The points of k frames, in double precision, shape (k, m, 3).
        """
        frames = np.flatnonzero(usable)
        fractions = np.arange(_SAMPLED_FRAMES) * _GOLDEN_STEP % 1.0
        picked = set(frames[(fractions * len(frames)).astype(int)])
        for marker_is_seen in self.seen[frames].T:
            showing = frames[marker_is_seen]
            if len(showing) and picked.isdisjoint(showing):
                picked.add(showing[len(showing) // 2])
        return self.points[sorted(picked)].astype(float)


def gather_paths(markers: Markers, columns: Sequence[int]) -> Paths:
    """Copy some markers, in the file's unit and axes, and fill their short gaps.

    Args:
        markers: As read from the file.
        columns: Which markers to copy. The first must be seen in some frame.
    """
    first_marker = markers.points[:, columns[0]]
    is_seen = np.isfinite(first_marker[:, 0])
    centre = np.median(first_marker[is_seen], axis=0).astype(float)

    points = np.empty((len(markers.time), len(columns), 3), dtype=np.float32)
    filled = np.zeros(len(markers.time), dtype=bool)
    for marker, column in enumerate(columns):
        path = np.subtract(markers.points[:, column], centre, order="F")  # NumPy is slow along rows of three
        path[~np.isfinite(path).all(axis=1)] = np.nan
        filled |= fill_short_gaps(markers.time, path)
        points[:, marker] = path
    return Paths(points, centre, filled)
