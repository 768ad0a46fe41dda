"""From MVN's network stream to `segment_poses`."""

import select
import socket
import time
from collections import Counter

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

_FAULTS = ("malformed", "duplicates", "late", "skipped", "strays")  # among the stream's counts
_RECEIVE_BUFFER = 4 * 2**20  # bytes, so that no datagram is lost while this process is held up
_LARGEST_DATAGRAM = 65535  # bytes
_RECEIVE_TIMEOUT = 0.1  # s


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
        self._socket = _listen(self.settings.address, self.settings.port)
        self._stream = XsensStream(self.settings.character)
        self._counts_at_last_report = self._stream.counts.copy()
        self._pose_publisher = self.publisher(POSES)
        self.in_background(self._receive)

    def close(self) -> None:
        self._socket.close()

    def status(self) -> Status:
        counts = self._stream.counts.copy()
        recent = counts - self._counts_at_last_report
        self._counts_at_last_report = counts
        self.counts = {**counts, **self._describe_stream()}

        if self._is_silent():
            return Status(WARN, self._explain_silence(recent))
        if self._stream.problem:
            return Status(ERROR, self._stream.problem)
        faults = [f"{recent[fault]} {fault}" for fault in _FAULTS if recent[fault]]
        if faults:
            return Status(WARN, f"streaming, with faults in the last second: {', '.join(faults)}")
        return Status(OK, "streaming")

    def _describe_stream(self) -> dict[str, object]:
        clock = self._stream.clock
        return {
            "name": self._stream.name,
            "scale": self._stream.scale.source,
            "characters": sorted(self._stream.characters.copy()),
            "capture_rate": round(1.0 / clock.period, 2) if clock else "",
        }

    def _explain_silence(self, recent: Counter[str]) -> str:
        port = self.settings.port
        character = self.settings.character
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
        seconds_since_pose = (time.time_ns() - self._stream.heard) / 1e9
        return seconds_since_pose > self.settings.silence

    def _datagrams_are_waiting(self) -> bool:
        readable, _, _ = select.select([self._socket], [], [], 0.0)
        return bool(readable)

    def _receive(self) -> None:
        while not self.closing.is_set():
            try:
                datagram = self._socket.recv(_LARGEST_DATAGRAM)
            except TimeoutError:
                samples = []
            else:
                samples = self._stream.feed(datagram, time.time_ns())
            # If datagrams wait, it was this process that paused, and not the suit.
            if not samples and self._is_silent() and not self._datagrams_are_waiting():
                samples = self._stream.end()
            for sample in samples:
                self._pose_publisher.publish(ROS.poses(sample, WORLD))


def _listen(address: str, port: int) -> socket.socket:
    receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
    receiver.settimeout(_RECEIVE_TIMEOUT)
    try:
        receiver.bind((address, port))
    except OSError as error:
        raise InvalidInput(
            f"cannot listen on UDP {address}:{port}: {error.strerror}. "
            "Stop the program that holds the port, or give another `port` here and in MVN's streamer"
        ) from None
    return receiver


def main() -> None:
    run(XsensDriver)
