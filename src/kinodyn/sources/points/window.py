"""The latest frames of a stream, whose labels may come and go."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinodyn.formats.bag.points.frame import PointFrame

_UNSEEN = np.full((1, 3), np.nan)
_LAYOUTS_KEPT = 64


class Arrival(NamedTuple):
    """A frame, and when it came to this machine, in ns."""

    frame: PointFrame
    received: int


def points_of(frame: PointFrame, labels: tuple[str, ...]) -> np.ndarray:
    """Return a frame's points in the order of some labels, NaN for those that it lacks, shape (len(labels), 3)."""
    if frame.labels == labels:
        return frame.points
    return np.concatenate([frame.points, _UNSEEN])[_rows(frame.labels, labels)]


def labels_seen(labels: tuple[str, ...], points: np.ndarray, share: float) -> set[str]:
    """Return the labels whose points, of one frame or of several, are seen in more than a share of those."""
    shares = np.atleast_2d(np.isfinite(points[..., 0])).mean(axis=0)
    return {label for label, seen in zip(labels, shares, strict=True) if seen > share}


@lru_cache(maxsize=_LAYOUTS_KEPT)
def _rows(present: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    row_of = {label: row for row, label in enumerate(present)}
    return np.array([row_of.get(label, -1) for label in wanted], dtype=int)


class Window(deque[Arrival]):
    """Arrivals in order."""

    def span(self) -> float:
        """Return the time from the first stamp to the last, in s."""
        return (self[-1].frame.stamp - self[0].frame.stamp) / 1e9 if self else 0.0

    def times_since(self, origin: int) -> np.ndarray:
        """Return the frames' stamps in s after one in ns, shape (len(self),)."""
        return np.array([arrival.frame.stamp - origin for arrival in self]) / 1e9

    def keep_last(self, duration: float) -> None:
        """Drop as many of the earliest frames as leave a span of at least `duration` s."""
        start = self[-1].frame.stamp - duration * 1e9
        while len(self) > 1 and self[1].frame.stamp <= start:
            self.popleft()

    def labels(self) -> tuple[str, ...]:
        """Return the labels of all frames, each once, in the order in which they first came."""
        layouts = dict.fromkeys(arrival.frame.labels for arrival in self)
        return tuple(dict.fromkeys(label for layout in layouts for label in layout))

    def points(self, labels: Sequence[str]) -> np.ndarray:
        """Stack the frames' points in the order of some labels, shape (len(self), len(labels), 3)."""
        return np.array([points_of(arrival.frame, tuple(labels)) for arrival in self])
