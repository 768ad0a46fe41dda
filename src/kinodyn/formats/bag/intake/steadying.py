"""Times for poses that have only a stamp, which may have been taken when they were sent."""

from dataclasses import replace

import numpy as np

from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.stamps import MISTIMED, CaptureClock

_OPENING = 0.5  # s that are held back to find the rate


class Steadier:
    """Puts one unbroken run of poses on the grid of a `CaptureClock`. Exact stamps stay as they are.

    Attributes:
        problem: Why the latest pose that it gave is suspect, if the motion contradicts its time.
    """

    def __init__(self) -> None:
        self.problem: str | None = None
        self._opening: list[PoseSample] = []
        self._clock: CaptureClock | None = None
        self._start = 0.0

    @property
    def moves_times(self) -> bool:
        """Whether the stamps were found not to be the instants of capture."""
        return self._clock is not None and not self._clock.follows_stamps

    def feed(self, sample: PoseSample) -> list[PoseSample]:
        """Take the next pose, whose time lies after the last one's, and return those that are now timed."""
        if self._clock:
            instant = self._clock.advance(sample.time - self._start, sample.body_pose()[0])
            if instant is not None:
                return [self._at(instant, sample)]
            self._clock = None
        self._opening.append(sample)
        return self.flush() if sample.time - self._opening[0].time >= _OPENING else []

    def flush(self) -> list[PoseSample]:
        """Return the poses that are held back."""
        opening = self._opening
        self._opening = []
        if len(opening) < FEWEST_FRAMES:
            return opening
        self._start = opening[0].time
        stamps = np.array([sample.time - self._start for sample in opening])
        self._clock = CaptureClock(stamps, np.array([sample.body_pose()[0] for sample in opening]))
        return list(map(self._at, self._clock.opening.tolist(), opening))

    def _at(self, instant: float, sample: PoseSample) -> PoseSample:
        self.problem = MISTIMED if self._clock and self._clock.is_doubted(instant) else None
        if self.problem and sample.status == PoseStatus.OK:
            sample = replace(sample, status=PoseStatus.SUSPECT)
        return replace(sample, time=self._start + instant) if self.moves_times else sample
