"""The latest forces of a live stream."""

import numpy as np

from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.errors import InvalidInput

_ROWS_KEPT = 5000  # the plots' span at 1 kHz


class History:
    """Keeps the latest rows of one stream, in memory of a fixed size."""

    def __init__(self) -> None:
        self._buffer = ContactForces.unknown(np.empty(0))
        self._length = 0
        self._stream: int | None = None

    def of(self, stream: int | None) -> ContactForces:
        """Return a stream's rows in order of time; none unless it is the latest. They hold until the next `add`."""
        return self._buffer[: self._length if stream == self._stream else 0]

    def add(self, stream: int, row: ContactForces) -> None:
        """Append one row. If it does not continue the others, they are forgotten."""
        if not np.isfinite(row.time[0]) or not set(row.names) <= set(SITES):
            raise InvalidInput(f"forces need a time, and contacts among {', '.join(SITES)}")
        if row.names != self._buffer.names or not len(self._buffer):
            self._buffer = ContactForces.unknown(np.zeros(2 * _ROWS_KEPT), row.names)
            self.clear()
        if stream != self._stream or (self._length and row.time[0] < self._buffer.time[self._length - 1]):
            self._stream = stream
            self.clear()
        if self._length == len(self._buffer):
            self._length = 0
            self._append(self._buffer[_ROWS_KEPT:])
        self._append(row)

    def clear(self) -> None:
        """Forget every row."""
        self._length = 0

    def _append(self, rows: ContactForces) -> None:
        place = slice(self._length, self._length + len(rows))
        self._buffer[place] = rows
        self._buffer.time[place] = rows.time
        self._length = place.stop
