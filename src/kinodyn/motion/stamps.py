"""The instants at which frames were captured, from stamps that may have been taken when they arrived.

A stamp that is off by a millisecond differentiates into a force of about a body weight. But cameras
run at a steady rate, and a frame can only arrive late. So the frames are put on the regular grid that
touches the earliest stamps from below. A late stamp may also mean that frames were lost, and the
points tell which: they have then moved further than in one period.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import convolve1d, median_filter
from scipy.optimize import minimize_scalar

from kinodyn.motion.gaps import FEWEST_FRAMES, runs

LONGEST_DELAY = 0.5
"""In s. Stamps that are further apart lie on either side of a pause."""

_EXACT = 2e-5  # s; stamps that lie this near to a grid were not taken on arrival
_NEAR_A_TICK = 0.25  # periods
_MOST_PERIODS = 1.6  # between frames, on average; with more, the usual interval is that within a burst
_MOSTLY = 90.0  # percent
_PERIOD_RANGE = (0.5, 2.0)  # times the mean, for the search
_SMOOTHER = 0.7  # the roughness of a motion by its stamps, as a share of that by the grid, which shows them to be true

_SAME_DIRECTION = 0.7  # a cosine; two steps that agree less are noise or a jump, and measure no time
_SMOOTH_MOTION = 0.93  # the same, for most steps around; filtered noise keeps its direction for a step or two
_STEPS_COMPARED = 5

# The grid follows the sender's clock so gently that no force shows it.
_ENVELOPE_SPAN = 1.0  # s over which the earliest stamp is sought
_CATCH_UP_TIME = 3.0  # s
_LEARNING_TIME = 4.0 * _CATCH_UP_TIME  # s; the loop is then critically damped
_EASING_TIME = 0.3  # s
_LARGEST_STRETCH = 0.01  # of the period
_DRIFTING = 1.5  # periods between the grid and the earliest stamp
_REFIT_PERIOD = 0.5  # s

_LONGEST_OPENING = 2000  # frames of a recording from which the rate is found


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
    def under(cls, stamps: np.ndarray, points: np.ndarray | None) -> Self:
        """Fit the grid to n stamps, in s, of frames that hold these points, shape (n, m, 3)."""
        ticks = _count_ticks(stamps, points)
        mean_period = (stamps[-1] - stamps[0]) / ticks[-1]

        def delays(stretch: float) -> np.ndarray:
            behind = stamps - stretch * mean_period * ticks
            return behind - behind.min()

        best = minimize_scalar(lambda stretch: delays(stretch).mean(), bounds=_PERIOD_RANGE, options={"xatol": 1e-9})
        return cls(best.x * mean_period, ticks, delays(best.x))


class CaptureClock:
    """Gives each frame of a stream its instant, from what has come so far.

    Args:
        stamps: Of the stream's first n frames, in s. They do not fall, and the last lies after the first.
        points: In those frames, in any unit, NaN where unseen, shape (n, m, 3).

    Attributes:
        opening: The instants of those frames, in s on the sender's clock, shape (n,).
        period: From one frame to the next, in s.
        follows_stamps: Whether the stamps are the instants of capture, and so are left as they are.
        lost: How many frames have been missing since the opening.
    """

    def __init__(self, stamps: np.ndarray, points: np.ndarray | None = None) -> None:
        grid = Grid.under(stamps, points)
        on_the_grid = stamps - grid.delays
        self.period = grid.period
        self.follows_stamps = _are_true(stamps, on_the_grid, points)
        self.opening = stamps if self.follows_stamps else on_the_grid
        self.lost = 0

        self._time = float(self.opening[-1])
        self._stretch = 0.0
        self._usual_delay = float(np.percentile(grid.delays, _MOSTLY))
        self._earliest: deque[tuple[float, float]] = deque([(self._time, 0.0)])  # instants with rising delays
        self._stamps = deque(stamps.tolist(), maxlen=len(stamps))
        self._points = deque(() if points is None else points, maxlen=len(stamps))
        self._fitted_at = self._time
        self._ticks = int(grid.ticks[-1] - grid.ticks[-2])

    def advance(self, stamp: float, points: np.ndarray | None = None) -> float | None:
        """Return the next frame's instant, or None if its stamp cannot belong to this stream."""
        if self.follows_stamps:
            return self._follow(stamp)
        self._ticks = self._ticks_until(stamp, points)
        step = self._ticks * self.period * (1.0 + self._stretch)
        self.lost += self._ticks - 1
        self._time += step
        self._stamps.append(stamp)
        if points is not None:
            self._points.append(points)
        error = self._least_recent_delay(stamp - self._time)
        if abs(error) > LONGEST_DELAY:
            return None
        self._steer(error, step)
        return self._time

    def _steer(self, error: float, step: float) -> None:
        """Stretch the coming steps towards stamps that lie `error` s behind the grid, after a step of `step` s."""
        wanted_stretch = min(max(error / _CATCH_UP_TIME, -_LARGEST_STRETCH), _LARGEST_STRETCH)
        self._stretch += (wanted_stretch - self._stretch) * min(step / _EASING_TIME, 1.0)
        if abs(error) < _DRIFTING * self.period:
            self.period *= 1.0 + self._stretch * min(step / _LEARNING_TIME, 1.0)
        elif self._time - self._fitted_at > _REFIT_PERIOD and self._stamps[-1] > self._stamps[0]:
            # The period is wrong, as it may be if frames were lost while nothing moved.
            self._fitted_at = self._time
            self.period = Grid.under(np.array(self._stamps), np.array(self._points) if self._points else None).period

    def _follow(self, stamp: float) -> float | None:
        if stamp <= self._time:
            return None
        self.lost += max(round((stamp - self._time) / self.period) - 1, 0)
        self._time = stamp
        return stamp

    def _ticks_until(self, stamp: float, points: np.ndarray | None) -> int:
        """Count the periods since the frame before, which are more than one if frames were lost."""
        elapsed = stamp - self._time - self._earliest[0][1]
        most = round(elapsed / self.period)
        if most <= 1:
            return 1
        fewest = max(round((elapsed - self._usual_delay) / self.period), 1)
        if points is None:
            return fewest
        lengths, agreement = _steps(np.array([self._points[-2], self._points[-1], points]))
        if not agreement[0] > _SAME_DIRECTION:
            return fewest
        shown = round(self._ticks * lengths[1] / lengths[0])
        return 1 if shown <= 1 else min(max(shown, fewest), most)

    def _least_recent_delay(self, delay: float) -> float:
        earliest = self._earliest
        while earliest and earliest[-1][1] >= delay:
            earliest.pop()
        earliest.append((self._time, delay))
        while earliest[0][0] < self._time - _ENVELOPE_SPAN:
            earliest.popleft()
        return earliest[0][1]


def capture_times(stamps: np.ndarray, points: np.ndarray | None = None) -> np.ndarray:
    """Return when each frame of a recording was captured, in s after the first one's stamp.

    Args:
        stamps: In ns, as integers that do not fall, shape (n,).
        points: In each frame, in any unit, NaN where unseen, shape (n, m, 3). They tell lost frames from late ones.
    """
    times = (stamps - stamps[0]) / 1e9
    for steps in runs(np.diff(times) < LONGEST_DELAY):
        frames = slice(steps.start, steps.stop + 1)
        _put_on_a_grid(times[frames], [None] * len(times[frames]) if points is None else points[frames])
    return times


def _put_on_a_grid(times: np.ndarray, points: np.ndarray | Sequence[None]) -> None:
    """Replace the stamps of a stretch without a pause by instants, in place."""
    start = 0
    while len(times) - start >= FEWEST_FRAMES and times[-1] > times[start]:
        opening = slice(start, start + _LONGEST_OPENING)
        first_points = points[opening] if isinstance(points, np.ndarray) else None
        clock = CaptureClock(times[opening].copy(), first_points)
        times[opening] = clock.opening
        start += len(clock.opening)
        while start < len(times) and (instant := clock.advance(times[start], points[start])) is not None:
            times[start] = instant
            start += 1


def _count_ticks(stamps: np.ndarray, points: np.ndarray | None) -> np.ndarray:
    """Number some frames, leaving out the numbers of lost ones. The motion prevails where it shows them."""
    intervals = np.diff(stamps)
    in_periods = intervals / max(np.median(intervals), _EXACT)
    whole = np.rint(in_periods)
    misses = np.where(whole > 0, np.abs(in_periods - whole), np.inf)
    is_paced = np.percentile(np.minimum(misses, 1.0), _MOSTLY) < _NEAR_A_TICK and in_periods.mean() < _MOST_PERIODS

    steps = np.ones(len(intervals))
    if is_paced:
        # Frames that come at once after a late one show that it was not preceded by a loss.
        spare = np.cumsum(np.append(0.0, whole - 1.0))
        steps += np.diff(np.minimum.accumulate(spare[::-1])[::-1])
    is_exact = is_paced and misses.max() * np.median(intervals) < _EXACT
    if points is not None and not is_exact:
        shown = _periods_shown(points)
        steps[shown == 1.0] = 1.0
        if not is_paced:
            steps = np.fmax(steps, shown)
    return np.cumsum(np.append(0.0, steps))


def _periods_shown(points: np.ndarray) -> np.ndarray:
    """Return how many periods each step between n frames seems to span, shape (n - 1,); NaN where nothing moves."""
    lengths, agreement = _steps(points)
    agreement = np.nan_to_num(np.append(agreement[0], agreement))
    is_telling = (agreement > _SAME_DIRECTION) & (median_filter(agreement, 2 * _STEPS_COMPARED - 1) > _SMOOTH_MOTION)
    with np.errstate(divide="ignore", invalid="ignore"):
        roughly = np.fmax(np.rint(lengths / median_filter(lengths, _STEPS_COMPARED, mode="mirror")), 1.0)
        of_neighbours = convolve1d(lengths / roughly, [0.5, 0.0, 0.5], mode="mirror")
        periods = np.fmax(np.rint(lengths / of_neighbours), 1.0)
    return np.where(is_telling & np.isfinite(periods), periods, np.nan)


def _steps(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _are_true(stamps: np.ndarray, on_the_grid: np.ndarray, points: np.ndarray | None) -> bool:
    """Tell whether stamps are instants of capture: they are regular, or the motion is smoother by them."""
    if np.ptp(stamps - on_the_grid) < _EXACT:
        return True
    if points is None or np.diff(stamps).min() <= 0.0:
        return False

    def roughness(time: np.ndarray) -> float:
        velocities = np.diff(points, axis=0) / np.diff(time)[:, None, None]
        return math.sqrt(np.nansum(np.diff(velocities, axis=0) ** 2))

    return roughness(stamps) < _SMOOTHER * roughness(on_the_grid)
