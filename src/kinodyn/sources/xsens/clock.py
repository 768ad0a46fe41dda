"""Time from MVN's sample counter.

MVN's clock counts whole milliseconds, and that rounding alone would differentiate into tens of
newtons. So time is the counter times a period, and the clock only serves to find the period.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

_USUAL_RATES = (240, 120, 100, 60, 200, 250, 150, 50, 30, 25, 300, 360, 400, 480, 500, 1000)
_RATE_RANGE = (10.0, 2000.0)
_DRIFT = 0.0025  # s between counter and clock, past which the period is fitted again
_JUMP = 0.02  # s between them within one step, past which they no longer tell the same story
_LONGEST_STEP = 1.0  # s


class SampleClock:
    """Seconds since the first sample of an unbroken stream."""

    def __init__(self, counter: int, milliseconds: int, period: float) -> None:
        self.period = period
        self.counter = counter
        self.milliseconds = milliseconds
        self.time = 0.0
        self._first = counter, milliseconds
        self._anchor = counter, 0.0
        self._excused = 0.0

    @classmethod
    def fit(cls, counters: Sequence[int], milliseconds: Sequence[int]) -> Self | None:
        """Find the period from the first samples, in order; None if they are not on one line.

        A quarter of a second fixes it to 0.4 %. Within that, a usual rate or a whole one is taken.
        """
        counts = np.subtract(counters, counters[0])
        clock = np.subtract(milliseconds, milliseconds[0]) / 1e3
        if len(counts) < 3 or clock[-1] <= 0.0:
            return None
        fitted = 1.0 / max(np.polyfit(counts, clock, 1)[0], 1e-9)
        if not _RATE_RANGE[0] - 0.5 <= fitted <= _RATE_RANGE[1] + 0.5:
            return None
        usual = min(_USUAL_RATES, key=lambda rate: abs(rate - fitted))
        for rate, spread in ((usual, 0.00101), (round(fitted), 0.00101), (usual, 0.0025), (fitted, 0.005)):
            if np.ptp(clock - counts / rate) <= spread:
                return cls(counters[0], milliseconds[0], 1.0 / float(rate))
        return None

    def step_to(self, counter: int, milliseconds: int) -> float | None:
        """Return how far a sample lies after the latest, in s; None if it is not of this stream."""
        step = (counter - self.counter) * self.period
        agrees = abs(step - (milliseconds - self.milliseconds) / 1e3) <= _JUMP
        return step if agrees and abs(step) <= _LONGEST_STEP else None

    def advance(self, counter: int, milliseconds: int) -> float:
        """Return a later sample's time. A new period changes its slope, but never makes it jump."""
        elapsed = (milliseconds - self._first[1]) / 1e3
        error = elapsed - self._at(counter)
        if abs(error - self._excused) > _DRIFT and elapsed > 0.1:
            self.period = elapsed / (counter - self._first[0])
            self._excused = error
            self._anchor = self.counter, self.time
        self.counter = counter
        self.milliseconds = milliseconds
        self.time = self._at(counter)
        return self.time

    def _at(self, counter: int) -> float:
        return self._anchor[1] + (counter - self._anchor[0]) * self.period
