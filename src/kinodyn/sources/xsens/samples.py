"""From MXTP datagrams to whole instants: parts joined, types merged, repeats dropped."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from kinodyn.sources.xsens import mxtp

_MEMORY = 512  # datagrams, for repeats and unfinished samples
_ECHO = 0.25e9  # ns; the same datagram any later is MVN playing a short file again
_EXPECTED_FOR = 20  # instants, after which a type that stopped coming is no longer waited for


@dataclass(eq=False)
class Instant:
    """What MVN sent for one sample counter: rows by datagram type, and when the first came, in ns."""

    counter: int
    milliseconds: int
    received: int
    fingers: int
    rows: dict[int, np.ndarray] = field(default_factory=dict)


class Assembler:
    """Gathers one character's motion datagrams.

    An instant is handed on as soon as it has every type that MVN has lately been sending, or
    else when another begins.
    """

    def __init__(self, counts: Counter[str]) -> None:
        self.kinds: dict[int, int] = {}
        self._counts = counts
        self._instants = 0
        self._open: Instant | None = None
        self._seen: dict[tuple[int, ...], int] = {}
        self._parts: dict[tuple[int, ...], dict[int, mxtp.Datagram]] = {}
        self._latest = (-1, -1)

    def add(self, datagram: mxtp.Datagram, received: int) -> list[Instant]:
        """Take a datagram of a type in `mxtp.FLOATS`, and return the instants that it finishes."""
        payload = self._join(datagram, received)
        if payload is None:
            return []
        rows = mxtp.decode_rows(datagram.kind, payload)
        done = []
        if (when := (datagram.counter, datagram.milliseconds)) != self._latest:
            done = self.flush()
            self._open = Instant(*when, received, datagram.fingers)
            self._latest = when
            self._instants = self._instants + 1
            self.kinds = {kind: at for kind, at in self.kinds.items() if self._instants - at < _EXPECTED_FOR}
        self.kinds[datagram.kind] = self._instants
        if self._open:
            self._open.rows[datagram.kind] = rows
            if self._open.rows.keys() >= self.kinds.keys() and self._open.rows.keys() not in _HALVES:
                done += self.flush()
        return done

    def flush(self) -> list[Instant]:
        """Hand on the instant that is still open, if any."""
        done = self._open
        self._open = None
        return [done] if done else []

    def _join(self, datagram: mxtp.Datagram, received: int) -> bytes | None:
        sample = datagram.kind, datagram.counter, datagram.milliseconds
        if received - self._seen.get((*sample, datagram.part), -_ECHO) < _ECHO:
            self._counts["duplicates"] += 1
            return None
        self._seen[(*sample, datagram.part)] = received
        parts = self._parts.setdefault(sample, {})
        parts[datagram.part] = datagram
        for memory in (self._seen, self._parts):
            if len(memory) > _MEMORY:
                del memory[next(iter(memory))]
        if not (parts[max(parts)].last and len(parts) == max(parts) + 1):
            return None
        del self._parts[sample]
        return b"".join(parts[index].payload for index in range(len(parts)))


_HALVES = ({mxtp.LINEAR}, {mxtp.ANGULAR})
