"""One clock among several replays: what time it is, and which of them keeps it.

The time is the latest stamp that any of them has played, so it never runs backwards. Each tells the others often
that it is there. If none keeps the clock, the one that was started first takes it.
"""

import math
from typing import NamedTuple

SILENCE = 2.0
"""In s without a sign of life, after which a replay counts as gone."""

_STALL = SILENCE / 2.0  # s between a replay's own ticks, past which the others may be about to give it up
_LISTENING_AFTER_A_STALL = 0.5  # s


class Beat(NamedTuple):
    """A replay's sign of life.

    Attributes:
        started: When it was started, in ns.
        name: Its node's.
        time: The shared time as it knows it, in ns; None if it knows none yet.
        is_keeper: Whether it publishes the clock.
    """

    started: int
    name: str
    time: int | None
    is_keeper: bool


class SharedClock:
    """One replay's part in the shared clock. Wherever a method takes `now`, that is in s on a monotonic clock.

    Args:
        started: When the replay was started, in ns.
        name: Its node's.
        first_stamp: The time with which it starts the clock, if it is the first to keep it, in ns.
        listening_until: It takes the clock no earlier, since it may not have found the others yet.

    Attributes:
        time: In ns; None until some replay keeps the clock.
    """

    def __init__(self, started: int, name: str, *, first_stamp: int, listening_until: float) -> None:
        self.time: int | None = None
        self._rank = (started, name)
        self._first_stamp = first_stamp
        self._listening_until = listening_until
        self._is_keeper = False
        self._ticked_at = -math.inf
        self._clock_heard_at = -math.inf
        self._others: dict[tuple[int, str], tuple[Beat, float]] = {}

    def advance(self, stamp: int) -> None:
        """Take a stamp that was played."""
        self.time = stamp if self.time is None else max(self.time, stamp)

    def hear(self, beat: Beat, now: float) -> None:
        """Take a replay's sign of life, which may be this one's own."""
        rank = (beat.started, beat.name)
        if rank != self._rank:
            self._others[rank] = (beat, now)
        if beat.time is not None:
            self.advance(beat.time)

    def hear_clock(self, stamp: int, now: float) -> None:
        """Take the time from whoever else publishes the clock, be it a replay or another program."""
        self._clock_heard_at = now
        self.advance(stamp)

    def is_kept_here(self, now: float) -> bool:
        """Tell whether this replay may publish the clock. One that was held up may have been replaced meanwhile."""
        return self._is_keeper and now - self._ticked_at < _STALL

    def keeper(self) -> str | None:
        """Name the replay that keeps the clock, if one does."""
        if self._is_keeper:
            return self._rank[1]
        return next((beat.name for beat, _ in self._others.values() if beat.is_keeper), None)

    def tick(self, now: float) -> Beat:
        """Take the clock or give it up, and return what to tell the others. Call this many times a second."""
        if now - self._ticked_at >= _STALL:
            self._is_keeper = False
            self._listening_until = max(self._listening_until, now + _LISTENING_AFTER_A_STALL)
        self._ticked_at = now
        self._others = {rank: (beat, at) for rank, (beat, at) in self._others.items() if now - at < SILENCE}
        seniors = [beat for rank, (beat, _) in self._others.items() if rank < self._rank]

        if self._is_keeper:
            # Two can have taken it only if they found each other late.
            self._is_keeper = not any(senior.is_keeper for senior in seniors)
        elif now >= self._listening_until and not seniors:
            self._is_keeper = self.keeper() is None and now - self._clock_heard_at >= SILENCE
        if self._is_keeper and self.time is None:
            self.time = self._first_stamp
        return Beat(*self._rank, self.time, self._is_keeper)
