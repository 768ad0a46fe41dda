"""A UDP port that tells who sent each datagram, and when it reached this machine."""

import select
import socket
import struct
import sys
import time
from ipaddress import IPv4Address
from typing import NamedTuple, Self

from kinodyn.errors import InvalidInput

_RECEIVE_BUFFER = 4 * 2**20  # bytes, so that no datagram is lost while this process is held up
_LARGEST_DATAGRAM = 65535  # bytes
_LAST_PORT = 65535
_SO_TIMESTAMP = 29  # Linux's number, which the socket module does not name
_TIMEVAL = struct.Struct("@ll")


class Sender(NamedTuple):
    """An IPv4 address, and the port that it sends from. A port of 0 stands for any."""

    address: str
    port: int = 0

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read an address or a computer's name, with or without `:port`."""
        host, colon, port = text.strip().partition(":")
        advice = f"the sender is {text!r}; give the IPv4 address or the name of the computer that sends"
        if not host or (colon and not (port.isdecimal() and int(port) <= _LAST_PORT)):
            raise InvalidInput(advice)
        is_numeric = host.replace(".", "").isdecimal()
        try:
            address = str(IPv4Address(host)) if is_numeric else socket.gethostbyname(host)
        except (OSError, ValueError) as error:
            raise InvalidInput(f"{advice} ({error})") from None
        return cls(address, int(port or 0))

    def includes(self, other: "Sender") -> bool:
        """Tell whether the other has this address, and this port if there is one."""
        return self.address == other.address and self.port in (0, other.port)

    def __str__(self) -> str:
        return f"{self.address}:{self.port}" if self.port else self.address


class Arrival(NamedTuple):
    """A datagram, when it came in ns, and who sent it."""

    data: bytes
    received: int
    sender: Sender


class Receiver:
    """Listens on a UDP port.

    On Linux the kernel notes when each datagram comes, so the time is right even if it is read much later.
    Elsewhere it is the time of reading.

    Raises:
        OSError: The port is taken, or the address is not one of this machine's.
    """

    def __init__(self, address: str, port: int) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
        if sys.platform == "linux":
            self._socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        self._socket.setblocking(False)
        try:
            self._socket.bind((address, port))
        except OSError:
            self.close()
            raise

    @property
    def port(self) -> int:
        """The port that it listens on, which the system chose if 0 was asked for."""
        return self._socket.getsockname()[1]

    def receive(self, timeout: float) -> Arrival | None:
        """Return the next datagram, or None if there is none within `timeout` s."""
        select.select([self._socket], [], [], timeout)
        try:
            data, extras, _, sender = self._socket.recvmsg(_LARGEST_DATAGRAM, socket.CMSG_SPACE(_TIMEVAL.size))
        except BlockingIOError:
            return None
        received = time.time_ns()
        for _, kind, content in extras:
            if kind == _SO_TIMESTAMP and len(content) == _TIMEVAL.size:
                seconds, microseconds = _TIMEVAL.unpack(content)
                received = seconds * 10**9 + microseconds * 10**3
        return Arrival(data, received, Sender(*sender))

    def close(self) -> None:
        """Give the port back."""
        self._socket.close()
