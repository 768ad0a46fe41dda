"""Playing a recording's messages when they are due, lap after lap."""

import time
from collections.abc import Callable, Iterator
from threading import Event
from typing import Any, NamedTuple, Protocol

from kinodyn.sources.replay.timeline import LAP_GAP, Timeline

_RESUME_CHECK_PERIOD = 0.02  # s


class Cue(NamedTuple):
    """A message of a recording.

    Attributes:
        due: When to play it, in ns on the clock that recorded it.
        stamp: Its own, in ns.
        topic: Its topic's name, relative to the player's namespace.
        message: What to publish.
    """

    due: int
    stamp: int
    topic: str
    message: Any


class Programme(Protocol):
    """What there is to play of a recording.

    Attributes:
        topics: The name of each topic's type, by the topic's name.
        frame_topic: The one that carries the motion.
        first_stamp: The first on that topic, in ns.
        notes: What had to be assumed or is left out, a sentence each, for the user.
    """

    topics: dict[str, str]
    frame_topic: str
    first_stamp: int
    notes: tuple[str, ...]

    def cues(self) -> Iterator[Cue]:
        """Yield one lap's messages in order."""

    def stamped(self, cue: Cue, stamp: int) -> Any:
        """Return what to publish for a cue with this stamp, in ns."""


class Playback:
    """Paces a programme, and gives its messages stamps that keep rising.

    Args:
        programme: What to play.
        rate: Times real time.
        stop: Ends the playing once it is set.

    Attributes:
        is_paused: It may be set from any thread. Playing then goes on from where it was.
        laps: How many have been played to their end.
    """

    def __init__(self, programme: Programme, *, rate: float, stop: Event) -> None:
        self.is_paused = False
        self.laps = 0
        self._programme = programme
        self._rate = rate
        self._stop = stop
        self._due_at = 0.0
        self._is_after_a_break = True

    def play(self, clock: Callable[[], int], *, loop: bool) -> Iterator[Cue]:
        """Yield each cue when it is due, with its new stamp and what to publish.

        Args:
            clock: Gives the time in ns that the stamps join at the start, at each lap and after a pause.
            loop: Start over at the end.
        """
        programme = self._programme
        self._wait(0)
        timeline = Timeline(programme.frame_topic, programme.first_stamp, clock())
        while True:
            for cue in self._paced_lap():
                if self._is_after_a_break and cue.topic == programme.frame_topic:
                    timeline.catch_up(cue.stamp, clock())
                    self._is_after_a_break = False
                stamp = timeline.stamp(cue.topic, cue.stamp)
                yield cue._replace(stamp=stamp, message=programme.stamped(cue, stamp))
            if self._stop.is_set():
                return
            self.laps += 1
            if not loop:
                return
            timeline.start_over()
            self._is_after_a_break = True
            self._wait(LAP_GAP)

    def _paced_lap(self) -> Iterator[Cue]:
        previous = None
        for cue in self._programme.cues():
            if previous is None:  # a lap that was slow to open must not be rushed
                self._due_at = max(self._due_at, time.monotonic())
            self._wait(cue.due - previous.due if previous else 0)
            if self._stop.is_set():
                return
            previous = cue
            yield cue

    def _wait(self, interval: int) -> None:
        """Let this many ns of the recording pass, and any pause."""
        self._due_at += interval / 1e9 / self._rate
        self._stop.wait(max(0.0, self._due_at - time.monotonic()))
        while self.is_paused and not self._stop.wait(_RESUME_CHECK_PERIOD):
            self._due_at = time.monotonic()
            self._is_after_a_break = True
