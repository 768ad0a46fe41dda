"""Labelled points over time, as a marker file holds them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Markers:
    """Marker or joint-centre trajectories in the file's own axes and unit.

    Attributes:
        time: In s, increasing, shape (n,).
        names: The file's labels.
        points: Shape (n, len(names), 3). NaN where a marker was not seen.
        unit: Metres per unit of `points` as the file states it, or None if it does not.
        notes: What the reader noticed, a sentence each, for the user.
    """

    time: np.ndarray
    names: tuple[str, ...]
    points: np.ndarray
    unit: float | None = None
    notes: tuple[str, ...] = ()
