"""The instants at which frames were captured, from stamps that may have been taken when they arrived.

A stamp that is off by a millisecond differentiates into a force of about a body weight. But cameras
run at a steady rate, and a frame can only arrive late. So the frames are put on the regular grid that
touches the earliest stamps from below. A late stamp may also mean that frames were lost, and the
points tell which: they have then moved further than in one period. Where the motion contradicts
the instants that result, they are doubted.
"""

from bisect import bisect_left
from collections import deque

import numpy as np

from kinodyn.motion.faults.fault import Fault
from kinodyn.motion.gaps import FEWEST_FRAMES, runs
from kinodyn.motion.pace import FRAMES_COMPARED, roughness, slips
from kinodyn.motion.stamp_grid import ASTRAY, ENVELOPE_SPAN, EXACT, MOSTLY, SAME_DIRECTION, Grid, measure_steps

LONGEST_DELAY = 0.5
"""In s. Stamps that are further apart lie on either side of a pause."""

MISTIMED = "the motion contradicts the stamps; send each frame as it comes, not on a timer, with its time of capture"

_SMOOTHER = 0.85  # the roughness of a motion by its stamps, as a share of that by the grid, which shows them to be true

# The grid follows the sender's clock so gently that no force shows it.
_CATCH_UP_TIME = 3.0  # s
_LEARNING_TIME = 4.0 * _CATCH_UP_TIME  # s; the loop is then critically damped
_EASING_TIME = 0.3  # s
_LARGEST_STRETCH = 0.01  # of the period
_DRIFTING = 1.5  # periods between the grid and the earliest stamp
_REFIT_PERIOD = 0.5  # s

_LONGEST_OPENING = 2000  # frames of a recording from which the rate is found


class CaptureClock:
    """Gives each frame of a stream its instant, from what has come so far.

    Args:
        stamps: Of the stream's first n frames, in s. They do not fall, and the last lies after the first.
        points: In those frames, in any unit, NaN where unseen, shape (n, m, 3).

    Attributes:
        opening: The instants of those frames, in s on the sender's clock, shape (n,).
        period: From one frame to the next, in s.
        follows_stamps: Whether the stamps are the instants of capture, and so are left as they are.
        fits_its_opening: Whether the opening's stamps are followed, or show one steady rate.
        doubts: The spans in which the instants are probably wrong, in order.
        lost: How many frames have been missing since the opening.
    """

    def __init__(self, stamps: np.ndarray, points: np.ndarray) -> None:
        grid = Grid.under(stamps, points)
        on_the_grid = stamps - grid.delays
        self.period = grid.period
        self._is_exact = bool(np.ptp(grid.delays) < EXACT)
        self.follows_stamps = self._is_exact or _are_smoother(stamps, on_the_grid, points)
        self.opening = stamps if self.follows_stamps else on_the_grid
        self.fits_its_opening = self.follows_stamps or grid.fits
        self.doubts: list[Fault] = []
        self.lost = 0
        if not self.fits_its_opening:
            self._doubt(self.opening[0], self.opening[-1])
        elif not self._is_exact:
            self._check(self.opening, points)

        self._time = float(self.opening[-1])
        self._stretch = 0.0
        self._usual_delay = float(np.percentile(grid.delays, MOSTLY))
        self._earliest: deque[tuple[float, float]] = deque([(self._time, 0.0)])  # instants with rising delays
        frames_kept = max(len(stamps), FRAMES_COMPARED)
        self._stamps = deque(stamps.tolist(), maxlen=frames_kept)
        self._points = deque(points, maxlen=frames_kept)
        self._instants = deque(self.opening.tolist(), maxlen=FRAMES_COMPARED)
        self._fitted_at = self._time
        self._ticks = int(grid.ticks[-1] - grid.ticks[-2])

    def advance(self, stamp: float, points: np.ndarray) -> float | None:
        """Return the next frame's instant, or None if its stamp cannot belong to this stream."""
        instant = self._follow(stamp) if self.follows_stamps else self._tick(stamp, points)
        if instant is None or self._is_exact:
            return instant
        self._stamps.append(stamp)
        self._instants.append(instant)
        self._points.append(points)
        latest_points = [self._points[frame] for frame in range(-len(self._instants), 0)]
        self._check(np.array(self._instants), np.array(latest_points))
        return instant

    def is_doubted(self, instant: float) -> bool:
        """Tell whether an instant that has been given lies in one of the `doubts`."""
        first_to_end_later = bisect_left(self.doubts, instant, key=lambda doubt: doubt.end)
        return first_to_end_later < len(self.doubts) and self.doubts[first_to_end_later].start <= instant

    def _check(self, instants: np.ndarray, points: np.ndarray) -> None:
        for instant in instants[slips(instants, points)]:
            self._doubt(instant - self.period, instant)

    def _doubt(self, start: float, end: float) -> None:
        doubt = Fault.around(start, end, MISTIMED, repaired=False)
        if self.doubts and doubt.start <= self.doubts[-1].end:
            doubt = doubt._replace(start=self.doubts.pop().start)
        self.doubts.append(doubt)

    def _tick(self, stamp: float, points: np.ndarray) -> float | None:
        self._ticks = self._ticks_until(stamp, points)
        step = self._ticks * self.period * (1.0 + self._stretch)
        self.lost += self._ticks - 1
        self._time += step
        error = self._least_recent_delay(stamp - self._time)
        if abs(error) > ASTRAY:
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
            self.period = Grid.under(np.array(self._stamps), np.array(self._points)).period

    def _follow(self, stamp: float) -> float | None:
        if stamp <= self._time:
            return None
        self.lost += max(round((stamp - self._time) / self.period) - 1, 0)
        self._time = stamp
        return stamp

    def _ticks_until(self, stamp: float, points: np.ndarray) -> int:
        """Count the periods since the frame before, which are more than one if frames were lost."""
        elapsed = stamp - self._time - self._earliest[0][1]
        most = round(elapsed / self.period)
        if most <= 1:
            return 1
        fewest = max(round((elapsed - self._usual_delay) / self.period), 1)
        lengths, agreement = measure_steps(np.array([self._points[-2], self._points[-1], points]))
        if not agreement[0] > SAME_DIRECTION:
            return fewest
        shown = round(self._ticks * lengths[1] / lengths[0])
        return 1 if shown <= 1 else min(max(shown, fewest), most)

    def _least_recent_delay(self, delay: float) -> float:
        earliest = self._earliest
        while earliest and earliest[-1][1] >= delay:
            earliest.pop()
        earliest.append((self._time, delay))
        while earliest[0][0] < self._time - ENVELOPE_SPAN:
            earliest.popleft()
        return earliest[0][1]


def capture_times(stamps: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, list[Fault]]:
    """Return when each frame of a recording was captured, in s after the first one's stamp, and where that is in doubt.

    Args:
        stamps: In ns, as integers that do not fall, shape (n,).
        points: In each frame, in any unit, NaN where unseen, shape (n, m, 3). They tell lost frames from late ones.
    """
    times = (stamps - stamps[0]) / 1e9
    doubts = []
    for steps in runs(np.diff(times) < LONGEST_DELAY):
        frames = slice(steps.start, steps.stop + 1)
        doubts += _put_on_a_grid(times[frames], points[frames])
    return times, doubts


def _put_on_a_grid(times: np.ndarray, points: np.ndarray) -> list[Fault]:
    """Replace the stamps of a stretch without a pause by instants, in place, and return the doubts about them."""
    doubts = []
    start = 0
    while len(times) - start >= FEWEST_FRAMES and times[-1] > times[start]:
        clock = _opening_clock(times[start:], points[start:])
        times[start : start + len(clock.opening)] = clock.opening
        start += len(clock.opening)
        while start < len(times):
            instant = clock.advance(times[start], points[start])
            if instant is None:
                doubts.append(Fault.around(times[start], times[start], MISTIMED, repaired=False))
                break
            times[start] = instant
            start += 1
        doubts += clock.doubts
    return doubts


def _opening_clock(stamps: np.ndarray, points: np.ndarray) -> CaptureClock:
    """Start a clock on as many frames as one rate fits."""
    count = min(len(stamps), _LONGEST_OPENING)
    while True:
        clock = CaptureClock(stamps[:count].copy(), points[:count])
        count //= 2
        is_too_short = count < FEWEST_FRAMES or stamps[count] - stamps[0] < ENVELOPE_SPAN
        if clock.fits_its_opening or is_too_short:
            return clock


def _are_smoother(stamps: np.ndarray, on_the_grid: np.ndarray, points: np.ndarray) -> bool:
    """Tell whether the motion shows irregular stamps to be the instants of capture."""
    if np.diff(stamps).min() <= 0.0:
        return False
    return roughness(stamps, points) < _SMOOTHER * roughness(on_the_grid, points)
