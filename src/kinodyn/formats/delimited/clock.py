"""The even clock behind a text export's rounded times."""

from typing import NamedTuple

import numpy as np

from kinodyn.formats.limits import Malformed

_RATE_TOLERANCE = 0.02  # a header's rate is often rounded, as 59.94 is to 60
_JITTER = 0.25  # frames
_LARGEST_STAMP = 1e11  # s
_LARGEST_NUMBER = 1e15
_DECIMALS = range(2, 7)  # to which times are rounded

# A camera's own stamps are uneven, but within these bounds.
_UNEVEN_RATE_TOLERANCE = 0.1
_LONGEST_UNEVEN_STEP = 3.0  # frames


class Clock(NamedTuple):
    """When each of a file's rows was captured.

    Attributes:
        start: The first row's time, in s.
        period: From frame to frame, in s.
        row_frames: Each row's frame, counted from 0. Frames that the file skips have no row.
        uneven: Each row's own time, if they follow no even clock.
    """

    start: float
    period: float
    row_frames: np.ndarray
    uneven: np.ndarray | None = None

    @property
    def frames(self) -> int:
        """How many frames there are, with those that the file skips."""
        return int(self.row_frames[-1]) + 1

    def time(self) -> np.ndarray:
        """Return every frame's time, in s."""
        return self.start + self.period * np.arange(self.frames) if self.uneven is None else self.uneven

    def frame_numbers(self, numbers: np.ndarray) -> np.ndarray:
        """Return every frame's number from those of the rows. If these do not increase, count from 0."""
        known = np.abs(numbers) < _LARGEST_NUMBER
        if not known.all() or (np.diff(numbers) <= 0.0).any():
            return np.arange(self.frames)
        return np.interp(np.arange(self.frames), self.row_frames, numbers).round().astype(int)


def find_clock(numbers: np.ndarray, stamps: np.ndarray, rate: float) -> Clock:
    """Find the clock of rows with these frame numbers and times, which are NaN where absent.

    A time column is rounded, often too coarsely to differentiate. So it only tells which even clock the rows follow.
    """
    rows = np.arange(len(stamps))
    known = np.flatnonzero(np.abs(stamps) < _LARGEST_STAMP)
    times = stamps[known]
    if len(known) < 2 or not times.any():
        start = times[0] - known[0] / rate if len(known) else 0.0
        return Clock(start, 1.0 / rate, _frame_indices([numbers - numbers[0]])[-1])
    with np.errstate(all="ignore"):
        candidates = _frame_indices([numbers - numbers[0], np.round((stamps - stamps[0]) * rate)])
    tolerance = _rounding(times) + _JITTER / rate
    elapsed = times - times[0]
    for index in candidates:
        counted = index[known] - index[known[0]]
        for period in (1.0 / rate, elapsed[-1] / counted[-1]):
            is_close = np.abs(elapsed - counted * period).max() <= tolerance
            if is_close and abs(period * rate - 1.0) <= _RATE_TOLERANCE:
                return Clock(times[0] - period * index[known[0]], period, index)
    steps = np.diff(times) / np.diff(known)
    if steps.min() <= 0.0:
        at = steps.argmin()
        raise Malformed(f"its time goes from {times[at]:g} s to {times[at + 1]:g} s; it must increase")
    suits_rate = abs(np.median(steps) * rate - 1.0) < _UNEVEN_RATE_TOLERANCE
    if len(known) == len(rows) and suits_rate and steps.max() * rate < _LONGEST_UNEVEN_STEP:
        return Clock(times[0], 1.0 / rate, rows, uneven=times)
    extremes = " to ".join(dict.fromkeys(f"{step:g}" for step in (steps.min(), steps.max())))
    raise Malformed(
        f"its header gives {rate:g} frames a second, but its time column steps by {extremes} s; "
        "correct the one that is wrong"
    )


def rate_of(numbers: np.ndarray, stamps: np.ndarray) -> float:
    """Return the frames per second of a file whose header states none."""
    with np.errstate(all="ignore"):
        frames = numbers[-1] - numbers[0] if np.isfinite(numbers).all() else len(stamps) - 1
        rate = frames / (stamps[-1] - stamps[0])
    if not 0.0 < rate < np.inf:
        raise Malformed("it states neither a frame rate nor each frame's time; export it with one of them")
    return float(rate)


def _frame_indices(guesses: list[np.ndarray]) -> list[np.ndarray]:
    """List the ways in which rows may map to frames: one to one, or by a guess that skips a few frames."""
    candidates = [np.arange(len(guesses[0]))]
    for guess in guesses:
        with np.errstate(all="ignore"):
            steps = np.diff(guess)
        # A guess that skips most frames contradicts the rate.
        if len(steps) and steps.min() == 1.0 and guess[-1] < _LARGEST_NUMBER and np.median(steps) == 1.0:
            candidates.append(guess.astype(np.int64))
    return candidates


def _rounding(times: np.ndarray) -> float:
    """Return the step, in s, to which times were rounded; 0 if it is too small to matter."""
    for decimals in _DECIMALS:
        if np.abs(times - times.round(decimals)).max() < 1e-9:
            return 10.0**-decimals
    return 0.0
