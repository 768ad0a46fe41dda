"""The rig's readings, as contact forces beside the estimate."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import WrenchStamped
from pydantic import Field

from kinodyn.contact.forces import SITES
from kinodyn.formats.bag.messages import USABLE, PoseSample, xyz
from kinodyn.measurement.rig import forces_now
from kinodyn_interfaces import msg
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.messages import ROS, numbers
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import MEASURED, POSES, SENSOR, SESSION, TOUCHING

_OLDEST_READING = 0.1  # s; an older one counts as missing
_SILENCE = 1.0  # s without a reading, after which a sensor is reported
_NO_WRENCH = np.full(6, np.nan)


class _Reading(NamedTuple):
    """A sensor's force and torque in its own frame, and the time of their arrival on the monotonic clock."""

    wrench_in_sensor: np.ndarray
    arrived_at: float

    @property
    def age(self) -> float:
        return time.monotonic() - self.arrived_at


class ForceSensors(ExperimentNode):
    """Turns each sensor's latest reading into the world and removes its tool's weight. It is idle without a rig."""

    NAME = "force_sensors"
    SUBSCRIBES = (SESSION, POSES, SENSOR)
    PUBLISHES = (MEASURED, TOUCHING)

    class Parameters(Settings):
        contacts_from_sensors: bool = Field(
            False, description="Tell the estimate which contacts touch, by the rig's thresholds."
        )

    def __init__(self) -> None:
        super().__init__()
        self._latest_by_topic: dict[str, _Reading] = {}
        self._measured_publisher = self.publisher(MEASURED)
        self._touching_publisher = self.publisher(TOUCHING)

    def prepare(self, experiment: Experiment) -> None:
        is_first_rig = experiment.rig and not self._latest_by_topic
        if is_first_rig:
            self.subscribe(POSES, self._on_pose)
        for topic in experiment.sensor_topics:
            if topic not in self._latest_by_topic:
                self._latest_by_topic[topic] = _Reading(_NO_WRENCH, arrived_at=-np.inf)
                self.subscribe(SENSOR._replace(name=topic), partial(self._on_reading, topic))

    def progress(self) -> Status:
        silent = [topic for topic in self.experiment.sensor_topics if self._latest_by_topic[topic].age > _SILENCE]
        if silent:
            return Status(WARN, f"nothing comes on {', '.join(silent)}; start its driver")
        return Status(OK, "reading" if self.experiment.rig else "there is no rig")

    def _on_reading(self, topic: str, message: WrenchStamped) -> None:
        wrench_in_sensor = np.array([*xyz(message.wrench.force), *xyz(message.wrench.torque)])
        self._latest_by_topic[topic] = _Reading(wrench_in_sensor, arrived_at=time.monotonic())

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        if message.status not in USABLE or not self.experiment.rig:
            return
        wrenches = [self._fresh_wrench(topic) for topic in self.experiment.sensor_topics]
        positions, orientations = PoseSample.from_message(message).body_pose()
        forces = forces_now(self.experiment.rig, message.time, positions, orientations, wrenches)

        if self.settings.contacts_from_sensors:
            touching = msg.Touching(header=message.header, contacts=SITES, touching=numbers(forces.in_contact))
            self._touching_publisher.publish(touching)
        if self._measured_publisher.get_subscription_count():
            measured = ROS.contact_forces(message.header, forces, stream=message.stream, sequence=message.sequence)
            self._measured_publisher.publish(measured)

    def _fresh_wrench(self, topic: str) -> np.ndarray:
        reading = self._latest_by_topic[topic]
        return reading.wrench_in_sensor if reading.age < _OLDEST_READING else _NO_WRENCH


def main() -> None:
    run(ForceSensors)
