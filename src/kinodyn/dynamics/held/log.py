"""The loads that are taken up and set down during a live stream, as they become known."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinodyn.body.carried import HAND_OVER, Load
from kinodyn.dynamics.held.loads import HeldLoads, Hold
from kinodyn.errors import InvalidInput

_MEMORY = 10.0  # s after its end for which a span is kept; far longer than any frame waits
_STREAMS_KEPT = 4


class HeldSpan(NamedTuple):
    """One time that a load is carried.

    Attributes:
        stream: The stream of poses, on whose clock the times are.
        load: Without spans of its own.
        start: The middle of taking it up, in s. Minus infinity if that was before the stream began.
        end: The middle of setting it down, in s. Infinity while it is held.
    """

    stream: int
    load: Load
    start: float
    end: float = math.inf

    @property
    def key(self) -> tuple[int, Load, float]:
        """What stays the same when the span gets its end."""
        return self.stream, self.load, self.start


def spans_by_load(spans: Iterable[HeldSpan]) -> dict[Load, list[tuple[float, float]]]:
    """Gather the starts and ends of equal loads, in order."""
    gathered: dict[Load, list[tuple[float, float]]] = {}
    for span in sorted(spans, key=lambda span: span.start):
        gathered.setdefault(span.load, []).append((span.start, span.end))
    return gathered


class LoadLog:
    """The recent spans of the latest streams. Hearing a span twice, or ahead of its time, does no harm."""

    def __init__(self) -> None:
        self._streams: dict[int, dict[tuple, HeldSpan]] = {}

    def add(self, span: HeldSpan) -> None:
        """Note a span, or the end of one that is known."""
        spans = self._streams.setdefault(span.stream, {})
        spans[span.key] = min(span, spans.get(span.key, span), key=lambda each: each.end)
        for old in [each for each in spans.values() if each.end < span.start - _MEMORY]:
            del spans[old.key]
        for stream in list(self._streams)[:-_STREAMS_KEPT]:
            del self._streams[stream]

    def recent(self) -> list[HeldSpan]:
        """Return every span that may still bear on a frame, and some that are over."""
        return [span for spans in self._streams.values() for span in spans.values()]

    def held(self, stream: int | None, scene_loads: Sequence[Load]) -> HeldLoads:
        """Return all that comes and goes in one stream, by the log and by a scene."""
        spans = [] if stream is None else self._streams.get(stream, {}).values()
        holds = [Hold(load, np.array(times, float)) for load, times in spans_by_load(spans).items()]
        of_scene = HeldLoads.of(scene_loads)
        return replace(of_scene, holds=(*of_scene.holds, *holds))


class Porter:
    """Turns a user's word on what is carried now into spans. A load stays held when the stream changes."""

    def __init__(self) -> None:
        self._loads: dict[str, Load] = {}
        self._spans: dict[str, HeldSpan] = {}
        self._stream: int | None = None
        self._time = -math.inf

    def see_pose(self, stream: int, time: float) -> list[HeldSpan]:
        """Follow the poses' clock, and return the spans that a new stream begins with."""
        self._time = time
        if stream == self._stream:
            return []
        self._stream = stream
        self._spans = {at: HeldSpan(stream, load, -math.inf) for at, load in self._loads.items()}
        return list(self._spans.values())

    def take_up(self, load: Load) -> list[HeldSpan]:
        """Carry a load instead of any other at its place, and return the spans that end and begin."""
        if self._loads.get(load.at) == load:
            return []
        changes = self.set_down(load.at) if load.at in self._loads else []
        self._loads[load.at] = load
        if self._stream is not None:
            self._spans[load.at] = HeldSpan(self._stream, load, self._next_hand_over())
            changes.append(self._spans[load.at])
        return changes

    def set_down(self, at: str) -> list[HeldSpan]:
        """Stop carrying the load at a place, and return its span if a stream has seen it."""
        if at not in self._loads:
            places = ", ".join(self._loads) or "no place"
            raise InvalidInput(f"nothing was taken up at {at!r}; this service has put a load at {places}")
        del self._loads[at]
        span = self._spans.pop(at, None)
        return [] if span is None else [span._replace(end=max(self._next_hand_over(), span.start))]

    def _next_hand_over(self) -> float:
        """Return the middle of a hand-over that begins at the latest pose, and so alters no frame that is done."""
        return self._time + HAND_OVER / 2.0
