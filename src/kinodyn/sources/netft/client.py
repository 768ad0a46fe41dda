"""A client of one Net F/T box."""

import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.sources.netft import rdt

_CLOCK_ERROR = 0.01  # the most by which the box may run slower than its set rate
_REORDERED = 0.1  # s; records further from the latest than this start a new count


class Readings(NamedTuple):
    """New records in order, their stamps in ns, and their wrenches in N and N m, NaN where faulty."""

    records: np.ndarray
    stamps: np.ndarray
    wrenches: np.ndarray

    def means(self, size: float) -> Iterator[tuple[int, np.ndarray]]:
        """Yield the stamp and the mean wrench of groups of about `size` records."""
        for group in np.array_split(np.arange(len(self.stamps)), max(round(len(self.stamps) / max(size, 1.0)), 1)):
            yield ((int(self.stamps[group[0]]) + int(self.stamps[group[-1]])) // 2, self.wrenches[group].mean(axis=0))


class RecordStream:
    """Orders, times and scales records. They carry no time, so it comes from their count and the rate."""

    def __init__(self, calibration: rdt.BoxSettings, counts: Counter[str]) -> None:
        self.calibration = calibration
        self.counts = counts
        self._latest: tuple[int, int, int] | None = None  # record, sample, stamp

    def feed(self, datagrams: list[bytes], received: int) -> Readings | None:
        """Take all the datagrams that were waiting at `received`, in ns."""
        whole = [data for data in datagrams if rdt.is_records(data)]
        self.counts["malformed"] += len(datagrams) - len(whole)
        records = np.frombuffer(b"".join(whole), rdt.RECORD)
        if not len(records):
            return None
        period = 1e9 / self.calibration.rate
        reach = len(records) + _REORDERED * self.calibration.rate
        # The median record speaks for the batch, so that a stray one cannot move the count.
        middle = int(np.sort(records["record"])[len(records) // 2])
        if self._latest and abs(_ahead(middle, self._latest[0])) > reach + (received - self._latest[2]) / period:
            self._latest = None
            self.counts["restarts"] += 1
        base = self._latest[0] if self._latest else middle
        ahead, first = np.unique(_ahead(records["record"].astype(np.int64), base), return_index=True)
        new = (np.abs(ahead - _ahead(middle, base)) <= 2 * reach) & ((ahead > 0) | (self._latest is None))
        self.counts["late_or_duplicate"] += len(records) - int(new.sum())
        if not new.any():
            return None
        records = records[first[new]]
        ahead = ahead[new]
        before = (0, self._latest[1]) if self._latest else (int(ahead[0]) - 1, -1)
        self.counts["records"] += len(records)
        self.counts["lost"] += int(ahead[-1]) - before[0] - len(records)

        # The newest record is no later than its arrival, nor much later than the count says.
        last = received
        earliest = 0
        if self._latest:
            earliest = self._latest[2]
            last = max(min(last, earliest + round(ahead[-1] * period * (1.0 + _CLOCK_ERROR))), earliest + 1)
            period = min(period, (last - earliest) / ahead[-1])
        stamps = last - np.round((ahead[-1] - ahead) * period).astype(np.int64)
        self._latest = int(records["record"][-1]), int(records["sample"][-1]), last

        stuck = np.diff(records["sample"].astype(np.int64), prepend=before[1]) == 0
        good = rdt.healthy(records["status"]) & ~stuck
        saturated = records["status"] & rdt.SATURATED > 0
        self.counts["saturated"] += int(saturated.sum())
        self.counts["faulty"] += int((~good & ~saturated).sum())
        return Readings(records, stamps, np.where(good[:, None], records["counts"] * self.calibration.scale, np.nan))


def _ahead(record: np.ndarray | int, base: int) -> np.ndarray:
    """Return the signed difference of counters that wrap at 2^32."""
    return (np.asarray(record) - base + 2**31) % 2**32 - 2**31


class NetFT:
    """Reads a box's settings and starts its stream; `close` stops it."""

    def __init__(self, address: str, port: int, http_port: int, counts: Counter[str]) -> None:
        try:
            with closing(HTTPConnection(address, http_port, timeout=2.0)) as web:
                web.request("GET", rdt.SETTINGS_PAGE)
                calibration = rdt.parse_settings(web.getresponse().read(1 << 20))
            self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
            self._socket.setblocking(False)
            self._socket.connect((address, port))
        except (OSError, HTTPException, UnicodeError) as error:
            raise InvalidInput(
                f"no Net F/T box answers at {address}:{http_port} ({error}); check its power, cable and address"
            ) from None
        self.stream = RecordStream(calibration, counts)
        self._send(rdt.STREAM)

    def drain(self) -> list[bytes]:
        """Return every datagram that is waiting, so that no backlog can build up."""
        datagrams = []
        with suppress(OSError):
            for _ in range(20_000):
                datagrams.append(self._socket.recv(2048))
        return datagrams

    def bias(self) -> None:
        """Take the present wrench as zero. Records from before it are dropped."""
        self._send(rdt.STOP)
        self._send(rdt.BIAS)
        self.drain()
        self.stream = RecordStream(self.stream.calibration, self.stream.counts)
        self._send(rdt.STREAM)

    def close(self) -> None:
        """Stop the stream."""
        self._send(rdt.STOP)
        self._socket.close()

    def _send(self, command: int) -> None:
        with suppress(OSError):  # no command is acknowledged; silence tells
            self._socket.send(rdt.request(command))
