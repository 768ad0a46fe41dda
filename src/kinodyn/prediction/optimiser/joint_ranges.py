"""The joint-angle limits of Eq. 1."""

from typing import NamedTuple

import numpy as np

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.plan import Plan

_TOLERANCE = 0.005  # rad; each range is also drawn in by this much


class RangeRows(NamedTuple):
    """Inequalities that depend on one unknown each. All three arrays have shape (rows,).

    Attributes:
        value: How far an angle passes the nearer end of its range, in tolerances.
        unknown: The index of that angle among the unknowns.
        slope: The derivative of the value by it.
    """

    value: np.ndarray
    unknown: np.ndarray
    slope: np.ndarray


class JointRanges:
    """Inequalities g of Bataineh et al., Eq. 1: every hinge stays within its range of motion.

    A B-spline stays between its control points, so bounding those holds the range at all times.
    """

    def __init__(self, plan: Plan) -> None:
        channels = plan.channels
        not_a_hinge = -1
        hinge_of_channel = np.full(channels.count, not_a_hinge)
        hinge_of_channel[channels.of_coordinates] = channels.coordinates - hinges.HINGE_ANGLES.start
        hinge_of_unknown = hinge_of_channel[plan.unknown_map.channel]

        self._unknowns = np.flatnonzero(hinge_of_unknown >= 0)
        lowest, highest = plan.person.ranges[:, hinge_of_unknown[self._unknowns]]
        self._lowest = lowest + _TOLERANCE
        self._highest = highest - _TOLERANCE

    def rows(self, unknowns: np.ndarray) -> RangeRows:
        """Compare each control point of a hinge with the nearer end of that hinge's range."""
        angles = unknowns[self._unknowns]
        is_high = angles > (self._lowest + self._highest) / 2.0
        nearer_end = np.where(is_high, self._highest, self._lowest)
        slope = np.where(is_high, 1.0, -1.0) / _TOLERANCE
        return RangeRows(slope * (angles - nearer_end), self._unknowns, slope)
