"""From MVN's network stream to `segment_poses`."""

import select
import socket
import time

from pydantic import Field

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import WORLD
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.stream import XsensStream
from kinodyn_nodes.common.diagnostics import ERROR, OK, WARN, Status
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import POSES

_FAULTS = ("malformed", "duplicates", "late", "skipped", "strays")


class XsensDriver(KinodynNode):
    """Receives one character of Xsens MVN's UDP stream. Stamps follow MVN's counter, not the arrival."""

    NAME = "xsens_driver"
    PUBLISHES = (POSES,)

    class Parameters(Settings):
        address: str = Field("0.0.0.0", description="The local address to listen on; all by default.")
        port: int = Field(mxtp.PORT, ge=1, le=65535, description="The UDP port that MVN sends to.")
        character: int = Field(0, ge=0, le=255, description="MVN's id of the person to follow.")
        silence: float = Field(0.5, ge=0.2, le=60.0, description="Seconds without a pose that end a stream.")

    def __init__(self) -> None:
        super().__init__()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self._socket.settimeout(0.1)
        try:
            self._socket.bind((self.settings.address, self.settings.port))
        except OSError as error:
            raise InvalidInput(
                f"cannot listen on UDP {self.settings.address}:{self.settings.port}: {error.strerror}. "
                "Stop the program that holds the port, or give another `port` here and in MVN's streamer"
            ) from None
        self._stream = XsensStream(self.settings.character)
        self._poses = self.publisher(POSES)
        self._reported = self._stream.counts.copy()
        self.in_background(self._receive)

    def close(self) -> None:
        self._socket.close()

    def status(self) -> Status:
        stream, clock, counts = self._stream, self._stream.clock, self._stream.counts.copy()
        recent, self._reported = counts - self._reported, counts
        self.counts = {**counts, "name": stream.name, "scale": stream.scale.source}
        self.counts["characters"] = sorted(stream.characters.copy())
        self.counts["capture_rate"] = round(1.0 / clock.period, 2) if clock else ""
        if self._is_silent():
            return Status(WARN, self._explain_silence(recent))
        if stream.problem:
            return Status(ERROR, stream.problem)
        if faults := [f"{recent[name]} {name}" for name in _FAULTS if recent[name]]:
            return Status(WARN, f"streaming, with faults in the last second: {', '.join(faults)}")
        return Status(OK, "streaming")

    def _explain_silence(self, recent: dict[str, int]) -> str:
        port, character = self.settings.port, self.settings.character
        if recent["other_characters"]:
            others = sorted(self._stream.characters - {character})
            return f"no poses of character {character}; set `character` to one of {others}"
        if recent["other_types"] or recent["malformed"]:
            return f"no poses among the datagrams on port {port}; in MVN, tick Position + Orientation (Quaternion)"
        return (
            f"no poses on UDP port {port}; in MVN's Options > Network Streamer, add this computer's "
            "address and that port, and let it through the firewall"
        )

    def _is_silent(self) -> bool:
        return time.time_ns() - self._stream.heard > 1e9 * self.settings.silence

    def _receive(self) -> None:
        while not self.closing.is_set():
            try:
                samples = self._stream.feed(self._socket.recv(65535), time.time_ns())
            except TimeoutError:
                samples = []
            # If datagrams wait, it was this process that paused, and not the suit.
            if not samples and self._is_silent() and not select.select([self._socket], [], [], 0.0)[0]:
                samples = self._stream.end()
            for sample in samples:
                self._poses.publish(ROS.poses(sample, WORLD))


def main() -> None:
    run(XsensDriver)
