"""The regular grid of instants under some stamps, with the motion telling lost frames from late ones."""

from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import convolve1d, median_filter, minimum_filter1d
from scipy.optimize import minimize_scalar

EXACT = 2e-5  # s; stamps that lie this near to a grid were not taken on arrival
_NEAR_A_TICK = 0.38  # periods
_MOST_PERIODS = 1.6  # between frames, on average; with more, the usual interval is that within a burst
_CATCHING_UP = 0.75  # periods; a frame that follows sooner shows that the one before was late
MOSTLY = 90.0  # percent
_PERIOD_RANGE = (0.5, 2.0)  # times the mean, for the search
ENVELOPE_SPAN = 1.0  # s over which the earliest stamp is sought
ASTRAY = 0.08  # s between the grid and the earliest stamp; the rate is then another, or not steady

SAME_DIRECTION = 0.7  # a cosine; two steps that agree less are noise or a jump, and measure no time
_SMOOTH_MOTION = 0.93  # the same, for most steps around; filtered noise keeps its direction for a step or two
_STEPS_COMPARED = 5


class Grid(NamedTuple):
    """Regular instants under some stamps.

    Attributes:
        period: In s.
        ticks: How many periods after the first each frame was captured, shape (n,).
        delays: Of each stamp behind its instant, in s, shape (n,). The least is zero.
    """

    period: float
    ticks: np.ndarray
    delays: np.ndarray

    @classmethod
    def under(cls, stamps: np.ndarray, points: np.ndarray) -> Self:
        """Fit the grid to n stamps, in s, of frames that hold these points, shape (n, m, 3)."""
        ticks = _count_ticks(stamps, points)
        mean_period = (stamps[-1] - stamps[0]) / ticks[-1]

        def delays(stretch: float) -> np.ndarray:
            behind = stamps - stretch * mean_period * ticks
            return behind - behind.min()

        best = minimize_scalar(lambda stretch: delays(stretch).mean(), bounds=_PERIOD_RANGE, options={"xatol": 1e-9})
        return cls(best.x * mean_period, ticks, delays(best.x))

    @property
    def fits(self) -> bool:
        """Whether it stays near the earliest stamps throughout."""
        frames_in_a_span = min(round(ENVELOPE_SPAN / 2.0 / self.period) + 1, len(self.delays))
        return bool(minimum_filter1d(self.delays, frames_in_a_span).max() < ASTRAY)


def _count_ticks(stamps: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Number some frames, leaving out the numbers of lost ones. The motion prevails where it shows them."""
    intervals = np.diff(stamps)
    in_periods = intervals / max(np.median(intervals), EXACT)
    whole = np.rint(in_periods)
    misses = np.where(whole > 0, np.abs(in_periods - whole), np.inf)
    is_paced = np.percentile(np.minimum(misses, 1.0), MOSTLY) < _NEAR_A_TICK and in_periods.mean() < _MOST_PERIODS

    steps = np.ones(len(intervals))
    if is_paced:
        # Frames that come at once after a late one show that it was not preceded by a loss.
        spare = np.cumsum(np.append(0.0, whole - 1.0))
        steps += np.diff(np.minimum.accumulate(spare[::-1])[::-1])
    is_exact = is_paced and misses.max() * np.median(intervals) < EXACT
    if not is_exact:
        shown = _periods_shown(points)
        may_be_late = np.append(in_periods[1:], 0.0) < _CATCHING_UP
        steps[(shown == 1.0) & may_be_late] = 1.0
        if not is_paced:
            steps = np.fmax(steps, shown)
    return np.cumsum(np.append(0.0, steps))


def _periods_shown(points: np.ndarray) -> np.ndarray:
    """Return how many periods each step between n frames seems to span, shape (n - 1,); NaN where nothing moves."""
    lengths, agreement = measure_steps(points)
    agreement = np.nan_to_num(np.append(agreement[0], agreement))
    is_telling = (agreement > SAME_DIRECTION) & (median_filter(agreement, 2 * _STEPS_COMPARED - 1) > _SMOOTH_MOTION)
    with np.errstate(divide="ignore", invalid="ignore"):
        roughly = np.fmax(np.rint(lengths / median_filter(lengths, _STEPS_COMPARED, mode="mirror")), 1.0)
        in_one_period = np.where(lengths > 0.0, lengths / roughly, np.nan)  # an unseen step is no measure for others
        of_neighbours = convolve1d(in_one_period, [0.5, 0.0, 0.5], mode="mirror")
        periods = np.maximum(np.rint(lengths / of_neighbours), 1.0)
    return np.where(is_telling & np.isfinite(periods), periods, np.nan)


def measure_steps(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Measure the motion of the points that n frames show, shape (n, m, 3).

    Returns:
        The root mean square of each step, shape (n - 1,); and the cosine between each but the first and the
        one before it, shape (n - 2,), which is NaN if nothing moves.
    """
    steps = np.diff(points, axis=0).reshape(len(points) - 1, -1)
    is_known = np.isfinite(steps)
    steps = np.where(is_known, steps, 0.0)
    sizes = np.linalg.norm(steps, axis=1)
    with np.errstate(invalid="ignore"):
        agreement = np.vecdot(steps[1:], steps[:-1]) / (sizes[1:] * sizes[:-1])
    return sizes / np.sqrt(np.maximum(is_known.sum(axis=1), 1)), agreement
