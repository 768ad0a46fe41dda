"""The time that frames take from one node's publisher into the next node's callback."""

import math
from typing import NamedTuple

from kinodyn.sensing.age.drift import Drift
from kinodyn.sensing.timing import LONGEST_GAP, PERIOD


class Delivery(NamedTuple):
    """What the middleware tells of one message, in s since 1970.

    Attributes:
        sent: When it was published, on the publisher's computer.
        received: When it reached this process.
        taken: When its callback began.
        was_held_up: Whether this process has lately been stalled, so that it may have received the message late.
    """

    sent: float
    received: float
    taken: float
    was_held_up: bool = False


class Transit:
    """Tells when the messages of one topic were sent by this computer's clock, which may not be their sender's."""

    def __init__(self) -> None:
        self._drift = Drift(0.0, at=-math.inf)  # its usual value is the offset between the two clocks

    def sent_at(self, delivery: Delivery, *, may_be_another_sender: bool) -> float:
        """Take the next message, and return that instant."""
        transit = delivery.received - delivery.sent
        if may_be_another_sender and not delivery.was_held_up:
            self._drift = Drift(transit, delivery.received)
        self._drift.see(transit, delivery.received)
        self._drift.usual = min(self._drift.usual, transit)
        return delivery.sent + self._drift.usual


class Hop:
    """Tells when each frame of one topic was due.

    A frame is due no sooner after the one before than it was captured. So a burst is not late while it is
    worked off at least in real time, be it the held-back start of a stream or a whole recording.

    Attributes:
        backlog: How many frames came while the latest one waited for this node.
    """

    def __init__(self) -> None:
        self.backlog = 0
        self._transit = Transit()
        self._stream: int | None = None
        self._time = math.nan
        self._due = -math.inf

    def due(self, stream: int, time: float, delivery: Delivery, age_when_sent: float) -> float:
        """Take the next frame, and return when it was due. That lies ahead if its sender outruns real time.

        Args:
            stream: The frame's.
            time: The frame's, on its source's clock.
            delivery: Of its message.
            age_when_sent: As the node before found it.
        """
        sent = self._transit.sent_at(delivery, may_be_another_sender=stream != self._stream)
        step = min(time - self._time, LONGEST_GAP) if stream == self._stream and time > self._time else 0.0
        self._stream = stream
        self._time = time
        self._due = max(sent - age_when_sent, min(self._due + step, delivery.taken))
        self.backlog = int((delivery.taken - sent) / (step or PERIOD))
        return self._due
