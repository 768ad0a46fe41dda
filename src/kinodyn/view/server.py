"""The web server behind the view."""

import errno
import io
import socket
from contextlib import redirect_stdout
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from kinodyn.errors import InvalidInput, KinodynError

try:
    import viser
except ImportError as error:
    raise KinodynError("the web view needs viser; in kinodyn's folder, run: pip install '.[view]'") from error

_LAST_PORT = 65535
_PORTS_TRIED = 100


class Server(viser.ViserServer):
    """A viser server that prints nothing and opens no tunnel to the internet.

    Args:
        address: One of this computer's IP addresses, or "localhost".
        port: If it is taken, the next free one is used. With 0, the system picks one.

    Raises:
        InvalidInput: The address is not this computer's, or no port near `port` can be used.
    """

    def __init__(self, address: str, port: int) -> None:
        self._address = _parse_address(address)
        self._wanted_port = port
        with redirect_stdout(io.StringIO()):
            super().__init__(str(self._address), _first_free_port(self._address, port), verbose=False)

    @property
    def url(self) -> str:
        """Where a browser on this computer finds the view."""
        host = f"[{self._address}]" if self._address.version == 6 else str(self._address)
        return f"http://{'localhost' if self._address.is_unspecified else host}:{self.get_port()}"

    @property
    def announcement(self) -> str:
        """A sentence that gives the view's address, and whatever is unexpected about it."""
        sentence = f"the view is at {self.url}"
        if self._wanted_port not in (0, self.get_port()):
            sentence = f"port {self._wanted_port} is taken, so {sentence}"
        if not self._address.is_loopback:
            sentence += f" (it listens on {self._address}, and asks nobody for a password)"
        return sentence

    @property
    def is_watched(self) -> bool:
        """Whether a browser has the page open."""
        return bool(self.get_clients())

    def request_share_url(self, *_: Any, **__: Any) -> None:
        """Refuse. viser would relay the view through a public host for any page that asked, button or not."""

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):
            super().stop()


def _parse_address(address: str) -> IPv4Address | IPv6Address:
    text = address.strip().strip("[]").lower()
    try:
        return ip_address("127.0.0.1" if text == "localhost" else text)
    except ValueError:
        raise InvalidInput(f"the view's address is {address!r}; give an IP address, such as 127.0.0.1") from None


def _first_free_port(address: IPv4Address | IPv6Address, first: int) -> int:
    """Find a port to listen on. viser takes any failure for a taken port, and hangs once it has tried a thousand."""
    if not 0 <= first <= _LAST_PORT:
        raise InvalidInput(f"the view's port is {first}; give one from 1024 to {_LAST_PORT}")
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    ports = range(first, min(first + _PORTS_TRIED, _LAST_PORT + 1))
    for port in ports:
        try:
            socket.create_server((str(address), port), family=family).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InvalidInput(f"the view cannot listen on {address}, port {port}: {error.strerror}") from None
        else:
            return port
    raise InvalidInput(f"every port from {first} to {ports[-1]} is taken; give the view another")
