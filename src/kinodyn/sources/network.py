"""A simulated network on loopback: pacing, loss, jitter and reordering."""

import heapq
import random
import socket
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from kinodyn.errors import InvalidInput

LOOPBACK = "127.0.0.1"

Item = TypeVar("Item")
Packet = tuple[float, bytes]
"""When to send, in s from the start, and what."""


@dataclass(frozen=True)
class Network:
    """What happens to datagrams on their way.

    Attributes:
        loss: The share that never arrives.
        jitter: Each is delayed by up to this, in s, without overtaking another.
        reorder: The share that arrives after the next instant's.
    """

    loss: float = 0.0
    jitter: float = 0.0
    reorder: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("loss", "jitter", "reorder"):
            if not 0.0 <= getattr(self, name) <= 1.0:
                raise InvalidInput(f"{name} is {getattr(self, name)}; it must be from 0 to 1")

    def carry(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """Yield packets as they would arrive."""
        chance = random.Random(self.seed)
        latest = 0.0
        held: list[Packet] = []
        for sent, data in packets:
            if chance.random() < self.loss:
                continue
            if chance.random() < self.reorder:
                heapq.heappush(held, (sent, data))
                continue
            latest = max(latest, sent + self.jitter * chance.random())
            yield latest, data
            while held and held[0][0] < sent:
                yield latest, heapq.heappop(held)[1]
        yield from ((max(latest, sent), data) for sent, data in sorted(held))


def paced(packets: Iterable[tuple[float, Item]], stop: Event, start: float | None = None) -> Iterator[Item]:
    """Yield each packet at its time after `start`, on the monotonic clock, until `stop` is set."""
    start = time.monotonic() if start is None else start
    for due, data in packets:
        if stop.wait(max(0.0, start + due - time.monotonic())):
            return
        yield data


def send(packets: Iterable[Packet], port: int, *, stop: Event | None = None, start: float | None = None) -> None:
    """Send packets to a port of this machine, each at its time."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for data in paced(packets, stop or Event(), start):
            sender.sendto(data, (LOOPBACK, port))
