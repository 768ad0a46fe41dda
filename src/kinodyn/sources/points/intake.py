"""What drivers do to frames before anything can be made of them: leave out the stamp, and send one twice."""

from collections import Counter

import numpy as np

from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.faults.steps import stops_dead

_LEAST_STEP = 1e-5  # of the points' size; a motion that has faded to less may repeat itself by rounding
_LONGEST_BURST = 0.5e9  # ns for which frames may bear one stamp

FROZEN = "the capture is frozen: the same frame comes again and again"


class Intake:
    """Stamps the frames of a sender that does not, and drops those that bring nothing new.

    Attributes:
        problem: Why the latest frame was dropped, if that is a fault.
    """

    def __init__(self, counts: Counter[str]) -> None:
        self.problem: str | None = None
        self._counts = counts
        self._recent: list[PointFrame] = []  # the last three that differed, the latest last
        self._changed_at = 0
        self._stamp = 0
        self._stamp_came_at = 0
        self._clock_offset = 0  # from this machine's clock to the sender's, in ns

    def admit(self, frame: PointFrame, received: int) -> PointFrame | None:
        """Return a frame that came at `received` ns with a stamp to go by, or None if it is to be left out."""
        self.problem = None
        if self._is_repeated(frame):
            self._counts["repeated"] += 1
            self.problem = FROZEN if received - self._changed_at > _LONGEST_BURST else None
            return None
        self._changed_at = received

        if frame.stamp and frame.stamp != self._stamp:
            self._stamp = frame.stamp
            self._stamp_came_at = received
            self._clock_offset = frame.stamp - received
        has_a_stamp = frame.stamp and received - self._stamp_came_at < _LONGEST_BURST
        return frame if has_a_stamp else frame._replace(stamp=received + self._clock_offset)

    def _is_repeated(self, frame: PointFrame) -> bool:
        """Tell a copy of the last frame from a person who stands quite still, as only a simulated one can."""
        recent = self._recent
        is_the_same = bool(recent) and frame.points.tobytes() == recent[-1].points.tobytes()
        if not is_the_same:
            self._recent = [*recent[-2:], frame]
            return False
        if frame.stamp and frame.stamp == self._stamp:
            return True
        if len(recent) < 3 or not np.isfinite(frame.points).any() or len({each.labels for each in recent}) > 1:
            return False
        earlier_step, last_step = np.nan_to_num(np.abs(np.diff([each.points for each in recent], axis=0))).max(
            axis=(1, 2)
        )
        return stops_dead(earlier_step, last_step, _LEAST_STEP * np.nanmax(np.abs(frame.points)))
