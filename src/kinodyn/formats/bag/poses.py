"""A bag's `SegmentPoses`, read as the nodes would read them, on the clock of its `Motion`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from kinodyn.formats.bag.intake import PoseIntake
from kinodyn.formats.bag.messages import PoseSample, PoseStatus

_SAME_STEP = 1e-6  # s


class RecordedPoses:
    """Yields the time in s and the sample of each pose, without the ends of streams.

    The first keeps its source's time, and the stamps give the rest. Another program's stamps may have been taken on
    arrival, so within one of its streams its own time prevails.

    Attributes:
        assumptions: How the messages so far were read, where that is not as `SegmentPoses` defines them.
        problems: Why some of them give no valid forces, and how many for each reason.
    """

    def __init__(self, messages: Iterable[Any]) -> None:
        self._messages = messages
        self._starts_at_zero: bool | None = None
        self.assumptions: dict[str, None] = {}
        self.problems: Counter[str] = Counter()

    def __iter__(self) -> Iterator[tuple[float, PoseSample]]:
        samples = (sample for sample in self._samples() if sample.status != PoseStatus.END)
        first = latest = next(samples, None)
        if first is None or latest is None:
            return
        start = 0.0 if self._starts_at_zero else first.time
        yield start, first
        for sample in samples:
            start -= _added_delay(latest, sample)
            latest = sample
            yield start + (sample.stamp - first.stamp) / 1e9, sample

    def _samples(self) -> Iterator[PoseSample]:
        intake = PoseIntake()
        for sample in map(PoseSample.from_message, self._messages):
            if self._starts_at_zero is None and sample.status != PoseStatus.END:
                self._starts_at_zero = sample.time == 0.0  # also where only the stamps tell the time
            complete = intake.feed(sample)
            self.assumptions |= dict.fromkeys(intake.assumptions)
            if intake.problem and sample.status != PoseStatus.END:
                self.problems[intake.problem] += 1
            yield from complete
        yield from intake.flush()


def _added_delay(earlier: PoseSample, later: PoseSample) -> float:
    """Return by how much more another program's stamps have advanced than its time, in s."""
    is_ours = later.received != 0
    if is_ours or later.stream != earlier.stream or later.time <= earlier.time:
        return 0.0
    delay = (later.stamp - earlier.stamp) / 1e9 - (later.time - earlier.time)
    return delay if abs(delay) > _SAME_STEP else 0.0
