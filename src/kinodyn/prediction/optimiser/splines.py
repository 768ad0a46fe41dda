"""The cubic B-spline basis that all of a motion's curves share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BSpline

DEGREE = 3
POINTS_PER_PIECE = DEGREE + 1
"""Piece i of a spline depends on this many control points, from the i-th on."""


@dataclass(frozen=True, eq=False)
class Splines:
    """Cubic B-splines with continuous accelerations.

    Attributes:
        breaks: When each piece starts, and when the last one ends, in s.
        periodic: The pieces repeat beyond both ends. Otherwise a curve starts at its first control
            point, and ends at its last.
    """

    breaks: np.ndarray
    periodic: bool

    @property
    def piece_count(self) -> int:
        return len(self.breaks) - 1

    @property
    def point_count(self) -> int:
        """How many control points a curve has."""
        return self.piece_count + DEGREE

    @cached_property
    def knots(self) -> np.ndarray:
        """The breaks, with three more knots beyond each end, in s."""
        if not self.periodic:
            return np.pad(self.breaks, DEGREE, mode="edge")
        period = self.breaks[-1]
        before = self.breaks[:-1][-DEGREE:] - period
        after = self.breaks[1:][:DEGREE] + period
        return np.concatenate([before, self.breaks, after])

    @property
    def point_times(self) -> np.ndarray:
        """The Greville abscissae, in s. Control points sampled from a line at these times give that line."""
        moving_average = np.ones(DEGREE) / DEGREE
        return np.convolve(self.knots[1:-1], moving_average, mode="valid")

    def basis(self, time: np.ndarray, orders: int = 3) -> np.ndarray:
        """Evaluate every basis function and its derivatives.

        Args:
            time: In s, shape (n,).
            orders: 1 for the values alone, 2 for their first derivatives too, and so on.

        Returns:
            What multiplies the control points, shape (n, orders, control points).
        """
        functions = BSpline.construct_fast(self.knots, np.eye(self.point_count), DEGREE)
        return np.stack([functions(time, order) for order in range(orders)], axis=1)
