"""From an ATI Net F/T box to a `WrenchStamped` topic."""

import time
from array import array
from collections import Counter
from threading import Lock

import numpy as np
from geometry_msgs.msg import WrenchStamped
from pydantic import Field
from std_srvs.srv import Trigger

from kinodyn.errors import KinodynError
from kinodyn.sources.netft import rdt
from kinodyn.sources.netft.client import NetFT, Readings
from kinodyn_interfaces.msg import ForceSamples
from kinodyn_nodes.common.diagnostics import ERROR, OK, WARN, Status
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import EVENTS, Topic

READING = Topic(
    "~/wrench",
    WrenchStamped,
    "The load on the sensor, in its own frame, averaged down to `publish_rate`. NaN while it is saturated.",
)
SAMPLES = Topic("~/samples", ForceSamples, "Every record as it came.")
BIAS = Topic("~/bias", Trigger, "Take the present load as zero.")

_SILENCE = 1.0  # s, after which the box is asked again


class NetFTDriver(KinodynNode):
    """Streams one ATI Net F/T box, with the units and the rate that the box reports."""

    NAME = "netft_driver"
    PUBLISHES = (READING, SAMPLES, EVENTS)
    SERVES = (BIAS,)

    class Parameters(Settings):
        netft: str = Field(description="The box's address.")
        rdt_port: int = Field(rdt.PORT, ge=1, le=65535, description="Its UDP port.")
        http_port: int = Field(80, ge=1, le=65535, description="The port of its web pages.")
        sensor_frame: str = Field("netft", description="The `frame_id` of the readings.")
        publish_rate: float = Field(250.0, ge=1.0, le=1000.0, description="Of `~/wrench`, in Hz.")

    def __init__(self) -> None:
        super().__init__()
        self.counts = self._tally = Counter[str]()
        self._reported = Counter[str]()
        self._box: NetFT | None = None
        self._problem, self._latest, self._lock = "", np.full(6, np.nan), Lock()
        self._wrench, self._samples, self._events = map(self.publisher, self.PUBLISHES)
        self.serve(BIAS, self._bias)
        self.in_background(self._stream)

    def status(self) -> Status:
        counts = self._tally.copy()
        recent, self._reported = counts - self._reported, counts
        if self._problem:
            return Status(ERROR, self._problem)
        if recent["saturated"]:
            return Status(ERROR, "the sensor is saturated; lower the load or shorten its lever")
        if recent["faulty"]:
            return Status(ERROR, "the box reports a fault; see the status on its web page")
        if recent["lost"]:
            return Status(WARN, "records are being lost; lower the box's RDT rate or give it its own cable")
        return Status(OK, "streaming") if recent["records"] else Status(WARN, "waiting for the box")

    def _stream(self) -> None:
        while not self.closing.is_set():
            try:
                box = NetFT(self.settings.netft, self.settings.rdt_port, self.settings.http_port, self._tally)
            except KinodynError as error:
                self._problem = str(error)
                self.closing.wait(_SILENCE)
                continue
            self._box = box
            try:
                self._read(box)
            finally:
                with self._lock:
                    self._box, self._latest = None, np.full(6, np.nan)
                    box.close()

    def _read(self, box: NetFT) -> None:
        heard, patience = time.monotonic(), _SILENCE + 2.0 / box.stream.calibration.rate
        while not self.closing.wait(1.0 / self.settings.publish_rate):
            with self._lock:
                if readings := box.stream.feed(box.drain(), received := time.time_ns()):
                    heard, self._problem = time.monotonic(), ""
                    self._publish(readings, received, box.stream.calibration)
            if time.monotonic() - heard > patience and not readings:
                self._problem = "the box sends no records; check its cable, and that no other program reads it"
                return

    def _publish(self, readings: Readings, received: int, calibration: rdt.Calibration) -> None:
        frame, records = self.settings.sensor_frame, readings.records
        for stamp, wrench in readings.means(calibration.rate / self.settings.publish_rate):
            self._wrench.publish(ROS.wrench_stamped(ROS.header(stamp, frame), wrench))
            self._latest = wrench
        if self._samples.get_subscription_count():
            self._samples.publish(
                ForceSamples(
                    header=ROS.header(int(readings.stamps[-1]), frame),
                    received=ROS.time(received),
                    record_sequence=array("I", records["record"].tolist()),
                    sample_sequence=array("I", records["sample"].tolist()),
                    status=array("I", records["status"].tolist()),
                    counts=array("i", records["counts"].ravel().tolist()),
                    **calibration._asdict(),
                )
            )

    def _bias(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        with self._lock:
            if self._box is None or not np.isfinite(self._latest).all():
                response.message = "there is no valid reading to take as zero; see /diagnostics"
                return response
            self._box.bias()
            self._events.publish(ROS.event(time.time_ns(), "bias", self._wrench.topic_name, self._latest))
        response.success, response.message = True, "zeroed"
        return response


def main() -> None:
    run(NetFTDriver)
