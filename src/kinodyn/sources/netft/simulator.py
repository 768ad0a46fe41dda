"""A Net F/T box on loopback: its settings page, its commands and its stream."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from threading import Event, Thread
from typing import Self

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.sources.netft import rdt
from kinodyn.sources.network import LOOPBACK, Network, Packet, paced

_INTERNAL_RATE = 7000
_BUFFER = 10  # records in a datagram of the buffered stream
_PAGE = """<netft><runstat>0x00000000</runstat><comrdte>Enabled</comrdte><comrdtrate>{rate:g}</comrdtrate>
<cfgcpf>100000</cfgcpf><cfgcpt>1000</cfgcpt><scfgfu>N</scfgfu><scfgtu>N-mm</scfgtu></netft>"""


class NetFTSimulator:
    """Serves while it is entered. Port 0 takes a free one, which `port` and `http_port` then give.

    Attributes:
        start: The zero of `wrenches_at`'s times, on the monotonic clock. Set it to line up with a suit.
    """

    def __init__(
        self,
        wrenches_at: Callable[[np.ndarray], np.ndarray],
        *,
        port: int = 0,
        http_port: int = 0,
        rate: float = 1000.0,
        limit: float = 10_000.0,
        network: Network | None = None,
    ) -> None:
        """Args:
        wrenches_at: Gives the sensor's readings in N and N m, shape (n, 6), for n times in s.
        limit: The force or torque at which the sensor saturates.
        """
        if not 1.0 <= rate <= _INTERNAL_RATE:
            raise InvalidInput(f"the box's rate is {rate} Hz; it must be from 1 to {_INTERNAL_RATE}")
        self.port = port
        self.http_port = http_port
        self.start = time.monotonic()
        self._wrenches_at = wrenches_at
        self._limit = limit
        self._network = network or Network()
        self._page = _PAGE.format(rate=rate).encode()
        self._calibration = rdt.parse_settings(self._page)
        self._bias = np.zeros(6)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        page = self._page

        class Handler(BaseHTTPRequestHandler):
            timeout = 2.0

            def do_GET(self) -> None:
                self.send_response(200 if self.path == rdt.SETTINGS_PAGE else 404)
                self.end_headers()
                self.wfile.write(page if self.path == rdt.SETTINGS_PAGE else b"")

            def log_message(self, *_: object, **__: object) -> None:
                pass

        with ExitStack() as stack:
            try:
                web = stack.enter_context(HTTPServer((LOOPBACK, self.http_port), Handler))
                self._socket = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
                self._socket.bind((LOOPBACK, self.port))
            except OSError as error:
                ports = f"{self.port} and {self.http_port}"
                raise InvalidInput(f"cannot serve on ports {ports}: {error.strerror}; choose others") from None
            self.port = self._socket.getsockname()[1]
            self.http_port = web.server_port
            closed = Event()
            for thread in (Thread(target=web.serve_forever, args=[0.1]), Thread(target=self._obey, args=[closed])):
                thread.start()
                stack.callback(thread.join)
            stack.callback(web.shutdown)
            stack.callback(closed.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _obey(self, closed: Event) -> None:
        self._socket.settimeout(0.1)
        with ExitStack() as streaming:
            while not closed.is_set():
                try:
                    data, client = self._socket.recvfrom(64)
                except OSError:
                    continue
                magic, command, samples = rdt.REQUEST.unpack(data) if len(data) == rdt.REQUEST.size else (0, 0, 0)
                if magic == rdt.MAGIC and command == rdt.BIAS:
                    self._bias = self._wrenches_at(np.array([time.monotonic() - self.start]))[0]
                elif magic == rdt.MAGIC and command in (rdt.STOP, rdt.STREAM, rdt.BUFFERED_STREAM):
                    streaming.close()
                    if command != rdt.STOP:
                        stop = Event()
                        size = _BUFFER if command == rdt.BUFFERED_STREAM else 1
                        thread = Thread(target=self._stream, args=[client, size, samples, stop])
                        thread.start()
                        streaming.callback(thread.join)
                        streaming.callback(stop.set)

    def _stream(self, client: tuple[str, int], size: int, samples: int, stop: Event) -> None:
        began = time.monotonic()
        for data in paced(self._network.carry(self._packets(began, size, samples)), stop, began):
            self._socket.sendto(data, client)

    def _packets(self, began: float, size: int, samples: int) -> Iterator[Packet]:
        rate = self._calibration.rate
        block = size * max(1, round(0.01 * rate / size))
        for first in range(0, samples, block) if samples else count(0, block):
            numbers = np.arange(first, min(first + block, samples or first + block))
            wrenches = self._wrenches_at(began - self.start + numbers / rate)
            records = np.zeros(len(numbers), rdt.RECORD)
            records["record"] = numbers + 1
            records["sample"] = (round(began * _INTERNAL_RATE) + np.round(numbers * _INTERNAL_RATE / rate)) % 2**32
            records["status"][~(np.abs(wrenches) <= self._limit).all(axis=1)] = rdt.ANY_FLAG | rdt.SATURATED
            reading = np.nan_to_num(np.clip(wrenches, -self._limit, self._limit) - self._bias)
            records["counts"] = np.clip(np.round(reading / self._calibration.scale), -(2**31), 2**31 - 1)
            for at in range(0, len(records), size):
                yield numbers[at : at + size][-1] / rate, records[at : at + size].tobytes()
