"""Which fields of a sender's `SegmentPoses` tell the time."""

import math
from dataclasses import dataclass, replace
from typing import Self

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import PoseSample

LONGEST_STEP = 0.4
"""In s. A longer step is a pause, or is in another unit: at 2000 Hz, a step in ms is 0.5."""

_TIME_UNITS = {"ms": 1e-3, "µs": 1e-6, "ns": 1e-9}  # in s
_AGREEMENT = 2.0  # the factor within which two clocks tell the same step
_SEQUENCE_TICK = 1e-6  # s
_SEQUENCES = 2**32
_LATEST_STAMP = 2**31  # s


@dataclass(frozen=True)
class Clock:
    """How a sender times and numbers its messages.

    Attributes:
        time_unit: Of `time`: "s", one of `_TIME_UNITS`, or None if only the stamps tell the time.
        has_stamps: Whether `header.stamp` is set.
        has_sequence: Whether `sequence` changes. If not, it is made from the time, and so does not count by one.
        problem: Why its poses are too far apart for forces, if they are.
    """

    time_unit: str | None
    has_stamps: bool
    has_sequence: bool
    problem: str | None

    @classmethod
    def of(cls, first: PoseSample, second: PoseSample) -> Self:
        """Examine two successive messages, or raise `InvalidInput` if they do not tell how far apart they are."""
        time_step = second.time - first.time
        stamp_step = (second.stamp - first.stamp) / 1e9
        unit = _unit_of_time(time_step, stamp_step)
        step = stamp_step if unit is None else time_step * _TIME_UNITS.get(unit, 1.0)
        problem = f"the poses are {step:.3g} s apart; forces need 15 or more a second" if step >= LONGEST_STEP else None
        return cls(unit, bool(first.stamp or second.stamp), first.sequence != second.sequence, problem)

    @property
    def assumptions(self) -> list[str]:
        """What is read otherwise than the message defines it."""
        made = {
            "the time is taken from header.stamp": self.time_unit is None,
            f"the time is in {self.time_unit}": self.time_unit in _TIME_UNITS,
            "the stamps are made from the time": not self.has_stamps,
            "the sequence is made from the time": not self.has_sequence,
        }
        return [sentence for sentence, holds in made.items() if holds]

    def read(self, sample: PoseSample) -> PoseSample:
        """Return a sample with its time in s, a stamp and a sequence."""
        if self.time_unit == "s" and self.has_stamps and self.has_sequence:
            return sample
        time = sample.stamp / 1e9 if self.time_unit is None else sample.time * _TIME_UNITS.get(self.time_unit, 1.0)
        if not math.isfinite(time):
            return replace(sample, time=time)
        needs_stamp = not self.has_stamps and 0.0 <= time < _LATEST_STAMP
        return replace(
            sample,
            time=time,
            stamp=round(time * 1e9) if needs_stamp else sample.stamp,
            sequence=sample.sequence if self.has_sequence else round(time / _SEQUENCE_TICK) % _SEQUENCES,
        )


def _unit_of_time(time_step: float, stamp_step: float) -> str | None:
    """Return the unit in which `time` advances, or None if the stamps must serve instead."""
    if 0.0 < time_step < LONGEST_STEP:
        return "s"
    if stamp_step > 0.0:
        for unit, seconds in {"s": 1.0, **_TIME_UNITS}.items():
            if 1.0 / _AGREEMENT < time_step * seconds / stamp_step < _AGREEMENT:
                return unit
        return None
    if time_step > 0.0:
        raise InvalidInput(
            f"`time` advances by {time_step:g} from one pose to the next, and header.stamp does not; "
            "give `time` in seconds, not in ms or frames"
        )
    raise InvalidInput("neither header.stamp nor `time` advances; set header.stamp to the instant of capture")
