"""Labelled points over time, as a marker file holds them."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kinodyn.motion.faults.fault import Fault


@dataclass(frozen=True, eq=False)
class Markers:
    """Marker or joint-centre trajectories in the file's own axes and unit.

    Attributes:
        time: In s, increasing, shape (n,).
        names: The file's labels.
        points: Shape (n, len(names), 3). NaN where a marker was not seen.
        unit: Metres per unit of `points` as the file states it, or None if it does not.
        notes: What the reader noticed, a sentence each, for the user.
        frame_numbers: The file's own, shape (n,). Where it has none, its frames are counted from 0.
        time_cut_off: How much of the recording's start was left out, in s.
        faults: Where the reader doubts the times.
    """

    time: np.ndarray
    names: tuple[str, ...]
    points: np.ndarray
    unit: float | None = None
    notes: tuple[str, ...] = ()
    frame_numbers: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=int))
    time_cut_off: float = 0.0
    faults: tuple[Fault, ...] = ()

    def __post_init__(self) -> None:
        if len(self.frame_numbers) != len(self.time):
            object.__setattr__(self, "frame_numbers", np.arange(len(self.time)))

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        """Select frames by a slice, by increasing indices or by a mask."""
        frame_numbers = self.frame_numbers[frames]
        return replace(self, time=self.time[frames], points=self.points[frames], frame_numbers=frame_numbers)
