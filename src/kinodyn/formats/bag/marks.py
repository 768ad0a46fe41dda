"""A trial's marks in a bag.

The recorder stamps a mark with its own clock, while the poses may be stamped with another: that of a capture
computer, of a sender that starts at 0, or of a replay. The bag's record times tie the two together.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from kinodyn.formats.bag.messages import nanoseconds
from kinodyn.formats.bag.poses import RecordedPoses
from kinodyn.formats.bag.recording import read_events, stamp_of
from kinodyn.formats.bag.storage import BAG, EVENT, POSES, Bag, open_bag, typestore
from kinodyn.formats.limits import Malformed
from kinodyn.motion.marks import LONGEST_TEXT, MOST_MARKS, Mark, shortened
from kinodyn.motion.motion import Motion

MARK_EVENT = "mark"

_SAME_CLOCK = 10**9  # ns between a message's stamp and its record time, within which one clock gave both
_NEARBY = 0.5  # s of record time, in which some pose is sure to have come without delay
_REAL_TIME = 0.05  # how far from 1 jitter can take the pace that is measured of a live capture


class _Poses(NamedTuple):
    """The two clocks of a bag's n poses.

    Attributes:
        recorded: When each was recorded, in s after the first, shape (n,).
        time: Each one's time on the motion's clock, in s, shape (n,).
        first_recorded: The first one's record time, in ns.
        first_stamp: Its stamp, in ns.
        pace: Seconds of the motion for each second of recording. Only a replay's differs from 1.
    """

    recorded: np.ndarray
    time: np.ndarray
    first_recorded: int
    first_stamp: int
    pace: float

    @classmethod
    def read(cls, bag: Bag) -> Self:
        """Take the poses that make the bag's `Motion`, which ends where their stamps run backwards."""
        record_times: list[int] = []

        def numbered_messages() -> Iterator[Any]:
            for recorded_at, message in _recorded(bag, POSES):
                message.device_counter = len(record_times)  # a pose keeps it, though some are held back or dropped
                record_times.append(recorded_at)
                yield message

        times: list[float] = []
        numbers: list[int] = []
        for time, sample in RecordedPoses(numbered_messages()):
            if not times:
                first_stamp = sample.stamp
            elif time < times[-1]:
                break
            times.append(time)
            numbers.append(sample.device_counter)
        if not times:
            raise bag.lacks("poses")
        first_recorded = record_times[numbers[0]]
        recorded = (np.array(record_times)[numbers] - first_recorded) / 1e9
        return cls(recorded, np.array(times), first_recorded, first_stamp, _pace(recorded, np.array(times)))

    def time_of(self, stamp: int, recorded_at: int) -> float:
        """Return an event's time on the motion's clock, from its stamp and its record time in ns."""
        is_on_recorders_clock = stamp > 0 and abs(stamp - recorded_at) < _SAME_CLOCK
        if is_on_recorders_clock or stamp == 0:
            return self._time_when_recording((recorded_at - self.first_recorded) / 1e9)
        return float(self.time[0]) + (stamp - self.first_stamp) / 1e9

    def _time_when_recording(self, instant: float) -> float:
        """Return how far the motion had got. A pose is never recorded early, so the least delayed one tells."""
        following = int(self.recorded.searchsorted(instant))
        if following == len(self.recorded):
            nearby = slice(self.recorded.searchsorted(self.recorded[-1] - _NEARBY), None)
        else:
            nearby = slice(following, self.recorded.searchsorted(self.recorded[following] + _NEARBY))
        time = (self.time[nearby] + self.pace * (instant - self.recorded[nearby])).max()
        # While a replay is paused, the motion stays at its latest pose.
        return float(max(time, self.time[following - 1]) if following else time)


def _pace(recorded: np.ndarray, time: np.ndarray) -> float:
    """Compare the clocks over spans of record time, of which a burst or a pause spoils only one."""
    ends = np.flatnonzero(np.diff(recorded // _NEARBY, append=np.inf))
    if len(ends) < 3:
        return 1.0
    pace = float(np.median(np.diff(time[ends]) / np.diff(recorded[ends])))
    return 1.0 if abs(pace - 1.0) < _REAL_TIME else pace


def _recorded(bag: Bag, type_name: str) -> Iterator[tuple[int, Any]]:
    """Yield the record time and the content of each message of a type."""
    topics = bag.topics(type_name)
    for _, recorded_at, data in bag.reader.messages(topics) if topics else ():
        yield recorded_at, typestore().deserialize_cdr(data, type_name)


def read_marks(path: Path) -> tuple[Mark, ...]:
    """Return a bag's marks on the clock of its `Motion`, in order of time.

    A mark whose stamp is not the recorder's, as one that a replay passed on, is taken to be on the poses' clock.
    A text of over `LONGEST_TEXT` characters is cut, and ends in an ellipsis.
    """
    with open_bag(path) as bag:
        events = [(at, event) for at, event in _recorded(bag, EVENT) if event.kind == MARK_EVENT]
        if not events:
            return ()
        if len(events) > MOST_MARKS:
            raise Malformed(f"it has {len(events):,} marks, and the limit is {MOST_MARKS:,}; split it")
        if bag.topics(POSES):
            poses = _Poses.read(bag)
            times = [poses.time_of(nanoseconds(event.header.stamp), at) for at, event in events]
        else:
            times = [event.time for event in read_events(path) if event.kind == MARK_EVENT]
    marks = [Mark(time, shortened(event.label, LONGEST_TEXT)) for time, (_, event) in zip(times, events, strict=True)]
    return tuple(sorted(marks, key=lambda mark: mark.time))


def mark_events(motion: Motion) -> Iterator[tuple[int, str, Any]]:
    """Yield the record time, the topic and the message that save each of a motion's marks beside `samples_of` it."""
    for mark in sorted(motion.marks, key=lambda mark: mark.time):
        stamp = stamp_of(motion, mark.time)
        yield max(stamp, 0), "events", BAG.event(stamp, MARK_EVENT, mark.text)
