"""The time that poses waited in their source, which a stall of that source shows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.sensing.age.drift import Drift

_PRESENT = (-0.02, 0.25)  # s before its publication, within which a pose's clock shows it to be of the present
_STALL = 0.25  # s by which a source falls behind from one pose to the next
_CAUGHT_UP = 0.02  # s
_PROGRESS = 0.1  # s that a source with a backlog makes up within `_PATIENCE`
_PATIENCE = 0.3  # s
_LONGEST_HOLD_BACK = 10.0  # s


class AgedPose(NamedTuple):
    """A pose and its age when it was published.

    The age is negative in the burst that starts a live stream. It is minus infinity for a recording that is sent
    faster than real time, which can never be late.
    """

    sample: PoseSample
    age: float


@dataclass
class _Setback:
    """A live source's fall behind real time. A pose is as far *behind* as it was sent after its time.

    Attributes:
        behind_before: How far behind the last pose before it was, in s.
        behind_at_milestone: The same of the pose that fell behind, or that last showed progress.
        milestone: When that pose was sent.
        is_stall: Whether the source has been seen to catch up, which a paused one never does.
    """

    behind_before: float
    behind_at_milestone: float
    milestone: float
    is_stall: bool = False

    def goes_on(self, behind: float, sent: float) -> bool:
        """Take the next pose, and tell whether the source may still be working off a backlog."""
        if behind < self.behind_at_milestone - _PROGRESS:
            self.behind_at_milestone = behind
            self.milestone = sent
            self.is_stall = True
        return sent - self.milestone < _PATIENCE and behind > self.behind_before + _CAUGHT_UP


class _StreamDelay:
    """The ages of one stream's poses.

    Attributes:
        tells_receipt: Whether the stream's `received` has been the present, and so is on its publisher's clock.
        setback: The one that the source has not made up for yet.
    """

    def __init__(self, first: PoseSample, sent: float, *, begins_in_backlog: bool) -> None:
        self.id = first.stream
        self.tells_receipt = begins_in_backlog and first.received > 0
        self.setback: _Setback | None = None
        self._excused_wait = 0.0 if self.tells_receipt else math.inf
        self._is_live = False
        self._behind = sent - first.time
        self._pace = Drift(self._behind, sent)

    def age(self, sample: PoseSample, sent: float) -> float:
        behind = sent - sample.time
        if behind - self._behind > _STALL and (self._is_live or self.setback):
            self.setback = _Setback(self.setback.behind_before if self.setback else self._behind, behind, sent)
        elif self.setback and not self.setback.goes_on(behind, sent):
            self.setback = None
        self._behind = behind

        wait = sent - sample.received / 1e9
        self._excused_wait = min(self._excused_wait, wait)
        self.tells_receipt |= _is_present(wait)
        self._is_live = self.tells_receipt or _is_present(sent - sample.stamp / 1e9)
        self._pace.see(behind, sent)
        self._pace.usual = behind if self._is_live else max(self._pace.usual, behind)

        age = behind - (self.setback.behind_before if self.setback else self._pace.usual)
        if self.tells_receipt:
            return max(age, wait - self._excused_wait)
        if 0.0 < wait < _LONGEST_HOLD_BACK:  # the burst may take as long to work off as it was held back
            return age - wait
        return -math.inf if age < -_STALL else age


class SourceDelay:
    """Tells how long each pose waited before it was published.

    Only a live source can be late: one whose `received` or stamp has been the present. What it holds back at the
    start of a stream is excused. When it falls behind, it has either stalled or been paused. Poses then wait
    here for up to 0.3 s, until a burst of them shows a stall or their usual pace a pause.
    """

    def __init__(self) -> None:
        self._stream: _StreamDelay | None = None
        self._undecided: list[AgedPose] = []
        self._in_backlog_until = -math.inf

    def feed(self, sample: PoseSample, sent: float) -> list[AgedPose]:
        """Take a pose and when it was published, in s since 1970. Return the poses whose age is now known."""
        if sample.status == PoseStatus.END:
            return [*self._release(is_late=False), AgedPose(sample, 0.0)]
        if self._stream is None or sample.stream != self._stream.id:
            self._stream = _StreamDelay(sample, sent, begins_in_backlog=sent < self._in_backlog_until)
        pose = AgedPose(sample, self._stream.age(sample, sent))
        if self._stream.tells_receipt and pose.age > _STALL:
            self._in_backlog_until = sent + _PATIENCE
        setback = self._stream.setback
        if setback and not setback.is_stall:
            self._undecided.append(pose)
            return []
        return [*self._release(is_late=setback is not None), pose]

    def _release(self, *, is_late: bool) -> list[AgedPose]:
        released = self._undecided if is_late else [pose._replace(age=0.0) for pose in self._undecided]
        self._undecided = []
        return released


def _is_present(seconds_ago: float) -> bool:
    return _PRESENT[0] < seconds_ago < _PRESENT[1]
