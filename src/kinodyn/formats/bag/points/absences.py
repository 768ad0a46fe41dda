"""The frames in which a capture system saw nothing, among the messages that hold no points.

Such a message may stand for a frame, or only clear a viewer's drawing before the next. An empty `MarkerArray` has no
header to stamp either, and its time of arrival would be a poor guess among true stamps. So these messages are only
counted, and the stamp of the next frame with points shows what they were. The count is worth having: where stamps
come in bursts, nothing else tells how many frames a gap has held.
"""

from collections import deque

import numpy as np

from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.stamps import LONGEST_DELAY

_STAMPS_KEPT = 100
_LEAST_SLACK = 0.25  # periods
_NO_POINTS = np.empty((0, 3))


class Absences:
    """Takes a stream's messages in order, and gives its frames."""

    def __init__(self) -> None:
        self._stamps: deque[int] = deque(maxlen=_STAMPS_KEPT)
        self._empty_messages = 0  # since the last frame with points

    def push(self, message: PointFrame) -> list[PointFrame]:
        """Return nothing for a message without points, and otherwise the empty frames before it and itself."""
        if not message.labels:
            self._empty_messages += 1
            return []
        frames = [PointFrame(stamp, (), _NO_POINTS) for stamp in self._empty_stamps_before(message.stamp)]
        frames.append(message)
        self._stamps.extend(frame.stamp for frame in frames)
        self._empty_messages = 0
        return frames

    def _empty_stamps_before(self, stamp: int) -> list[int]:
        """Spread the empty messages evenly up to a stamp, in ns, if they are as many as the frames that it skips."""
        if not self._empty_messages or len(self._stamps) < 2:
            return []
        steps = self._empty_messages + 1
        last = self._stamps[-1]
        gap = stamp - last

        recent = np.array(self._stamps) - last
        steady, period = np.linspace(recent[0], 0.0, len(recent), retstep=True)
        jitter = np.ptp(recent - steady)
        error_of_period = jitter / (len(recent) - 1)
        slack = jitter + steps * error_of_period + _LEAST_SLACK * period

        skips_frames = period + slack < gap < LONGEST_DELAY * 1e9
        if not skips_frames or abs(gap - steps * period) > slack:
            return []
        return [last + gap * step // steps for step in range(1, steps)]
