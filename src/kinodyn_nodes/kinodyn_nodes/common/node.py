"""The base class of every node."""

import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Any, ClassVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription

from kinodyn.errors import KinodynError
from kinodyn.sensing.age.hop import Delivery
from kinodyn_nodes.common.diagnostics import ERROR, OK, WARN, ProblemLog, Status
from kinodyn_nodes.common.parameters import Settings, read_parameters
from kinodyn_nodes.common.reliability import AnyReliability, with_info
from kinodyn_nodes.common.topics import DIAGNOSTICS, Topic

_REPORT_PERIOD = 1.0  # s
_FAULT_LIFETIME = 3.0  # s for which a passing fault stays in the diagnostics
_HELD_UP = 1.5 * _REPORT_PERIOD  # s between two reports that show a stall
_AFTERMATH = 5.0  # s for which messages that a stall held up may still come


class KinodynNode(Node):
    """A node whose class declares its name, parameters and topics; the manual is made from them.

    Attributes:
        settings: The checked values of `Parameters`.
        counts: Figures that are published on `/diagnostics` beside the status.
        failure: The exception that ended background work. It stops the process.
        closing: Set when the process stops, so that background work returns.
    """

    NAME: ClassVar[str]
    PUBLISHES: ClassVar[tuple[Topic, ...]] = ()
    SUBSCRIBES: ClassVar[tuple[Topic, ...]] = ()
    SERVES: ClassVar[tuple[Topic, ...]] = ()
    Parameters: ClassVar[type[Settings]] = Settings

    def __init__(self, name: str | None = None, **options: Any) -> None:
        super().__init__(name or self.NAME, **options)
        self.settings: Any = read_parameters(self, self.Parameters)
        self.counts: dict[str, Any] = {}
        self.failure: Exception | None = None
        self.closing = Event()
        self._threads: list[Thread] = []
        self._last_fault = Status(OK, "")
        self._fault_expires_at = 0.0
        self._problem_log = ProblemLog(self.get_logger())
        self._reported_at = time.monotonic()
        self._held_up_until = 0.0
        self._diagnostics_publisher = self.publisher(DIAGNOSTICS)
        self.every(_REPORT_PERIOD, self._report)

    def status(self) -> Status:
        """Say how the node is doing. This is asked once for each report on `/diagnostics`."""
        return Status(OK, "running")

    def is_catching_up(self, stopped_at: float) -> bool:
        """Tell whether messages may still wait that were sent before the process was told to stop, in s since 1970."""
        return False

    def close(self) -> None:
        """Release sockets and files. Background work has ended before this is called."""

    def fault(self, message: str, level: bytes = WARN) -> None:
        """Report something that went wrong once, in the log and for a while in the diagnostics."""
        self._last_fault = Status(level, message)
        self._fault_expires_at = time.monotonic() + _FAULT_LIFETIME
        self._problem_log.add(self._last_fault)

    def publisher(self, topic: Topic, name: str | None = None) -> Publisher:
        """Advertise a declared topic. Give `name` for a topic whose declared name has a placeholder."""
        return self.create_publisher(topic.type, name or topic.name, topic.qos)

    def subscribe(self, topic: Topic, callback: Callable[[Any], None], *, raw: bool = False) -> Subscription:
        """Listen to a declared topic. A message that the library refuses is reported and dropped.

        With `raw`, the callback gets each message's serialised bytes.
        """

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except KinodynError as error:
                self.fault(f"{topic.name}: {error}", ERROR)

        if topic.has_strangers:
            return AnyReliability(self, topic, lambda message, _info: guarded(message), raw=raw).reliable
        return self.create_subscription(topic.type, topic.name, guarded, topic.qos, raw=raw)

    def follow(self, topic: Topic, callback: Callable[[Any, Delivery], None], *, raw: bool = False) -> None:
        """Like `subscribe`, but also tell the callback how each message came."""

        def guarded(message: Any, info: dict[str, Any]) -> None:
            now = time.time()
            # A middleware that does not keep one of the two times gives zero.
            sent = info["source_timestamp"] / 1e9 or now
            received = info["received_timestamp"] / 1e9 or now
            try:
                callback(message, Delivery(sent, received, now, self.was_held_up()))
            except KinodynError as error:
                self.fault(f"{topic.name}: {error}", ERROR)

        if topic.has_strangers:
            AnyReliability(self, topic, guarded, raw=raw)
        else:
            self.create_subscription(topic.type, topic.name, with_info(guarded), topic.qos, raw=raw)

    def serve(self, service: Topic, callback: Callable[[Any, Any], Any]) -> None:
        """Offer a declared service. The callback takes a request and an empty response, and returns a response."""
        self.create_service(service.type, service.name, callback)

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call back every `period` s of real time, whatever `/clock` does."""
        self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def in_background(self, work: Callable[[], None]) -> None:
        """Run `work`, which returns once `closing` is set, in a thread. If it fails, the node stops."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.failure = error

        thread = Thread(target=guarded, daemon=True)
        self._threads.append(thread)
        thread.start()

    def join_background(self) -> None:
        """Wait until all background work has returned. Set `closing` first."""
        for thread in self._threads:
            thread.join()

    def was_held_up(self) -> bool:
        """Tell whether this process has stalled so lately that the messages which it takes may be old."""
        now = time.monotonic()
        if now - self._reported_at > _HELD_UP:
            self._held_up_until = now + _AFTERMATH
        return now < self._held_up_until

    def _report(self) -> None:
        self.was_held_up()
        self._reported_at = time.monotonic()
        status = self.status()
        fault_is_recent = time.monotonic() < self._fault_expires_at
        if fault_is_recent and self._last_fault.level > status.level:
            status = self._last_fault
        self._problem_log.add(status)

        counts = self.counts.copy()  # background work may add to them meanwhile
        entry = DiagnosticStatus(
            level=status.level,
            name=self.get_fully_qualified_name(),
            message=status.message,
            hardware_id="kinodyn",
            values=[KeyValue(key=key, value=str(value)) for key, value in counts.items()],
        )
        report = DiagnosticArray(status=[entry])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics_publisher.publish(report)
