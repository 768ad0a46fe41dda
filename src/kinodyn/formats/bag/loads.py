"""The loads that were taken up and set down while a bag was recorded."""

import math
from dataclasses import dataclass
from pathlib import Path

from kinodyn.body.carried import HAND_OVER, Load
from kinodyn.dynamics.held.log import HeldSpan, spans_by_load
from kinodyn.formats.bag.messages import held_span_of
from kinodyn.formats.bag.poses import RecordedPoses
from kinodyn.formats.bag.storage import HELD_LOAD, POSES, Bag, open_bag


@dataclass
class _Stream:
    """Where a stream of poses lies on the clock of the bag's `Motion`.

    Attributes:
        offset: From its own clock to that one, in s.
        earliest: Its loads are taken up no earlier, in s.
        latest: They are set down no later, in s.
    """

    offset: float
    earliest: float
    latest: float


def read_held_spans(path: Path) -> list[HeldSpan]:
    """Return each span of a bag once, with its end if it got one, in the order of their starts."""
    with open_bag(path) as bag:
        return _held_spans(bag)


def read_loads(path: Path) -> tuple[Load, ...]:
    """Return those loads as a scene would list them, with spans on the clock of the bag's `Motion`."""
    with open_bag(path) as bag:
        spans = _held_spans(bag)
        streams = _streams(bag) if spans else {}
    on_motion_clock = []
    for span in spans:
        if stream := streams.get(span.stream):
            start = max(span.start + stream.offset, stream.earliest)
            end = min(span.end + stream.offset, stream.latest)
            if start < end:
                on_motion_clock.append(span._replace(start=start, end=end))
    return tuple(load.during(times) for load, times in spans_by_load(on_motion_clock).items())


def _held_spans(bag: Bag) -> list[HeldSpan]:
    spans = [held_span_of(message) for message in bag.messages(bag.topics(HELD_LOAD))]
    earliest_ends = {span.key: span for span in sorted(spans, key=lambda span: span.end, reverse=True)}
    return sorted(earliest_ends.values(), key=lambda span: span.start)


def _streams(bag: Bag) -> dict[int, _Stream]:
    """Place the streams. A load that outlasts one is set down once no frame of it can tell."""
    streams: dict[int, _Stream] = {}
    latest = -math.inf
    for time, pose in RecordedPoses(bag.messages(bag.topics(POSES))):
        if time + HAND_OVER <= latest:  # as in a loop, where the motion ends too
            break
        if pose.stream not in streams:
            streams[pose.stream] = _Stream(time - pose.time, max(time - HAND_OVER, latest), latest)
        latest = time + HAND_OVER
        streams[pose.stream].latest = latest
    return streams
