"""The rig's readings, as contact forces beside the estimate."""

import time
from functools import partial

import numpy as np
from geometry_msgs.msg import WrenchStamped
from pydantic import Field

from kinodyn.contact.forces import SITES
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, xyz
from kinodyn.measurement.rig import forces_now
from kinodyn_interfaces import msg
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.messages import ROS, numbers
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import MEASURED, POSES, SENSOR, SESSION, TOUCHING

_FRESH = 0.1  # s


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
        self._latest: dict[str, tuple[float, np.ndarray]] = {}
        self._measured, self._touching = map(self.publisher, self.PUBLISHES)

    def prepare(self, experiment: Experiment) -> None:
        if experiment.rig and not self._latest:
            self.subscribe(POSES, self._on_pose)
        for name in set(experiment.sensor_topics) - set(self._latest):
            self._latest[name] = -np.inf, np.full(6, np.nan)
            self.subscribe(SENSOR._replace(name=name), partial(self._on_reading, name))

    def progress(self) -> Status:
        silent = [name for name in self.experiment.sensor_topics if time.monotonic() - self._latest[name][0] > 1.0]
        if silent:
            return Status(WARN, f"nothing comes on {', '.join(silent)}; start its driver")
        return Status(OK, "reading" if self.experiment.rig else "there is no rig")

    def _on_reading(self, name: str, message: WrenchStamped) -> None:
        self._latest[name] = (time.monotonic(), np.array([*xyz(message.wrench.force), *xyz(message.wrench.torque)]))

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        if message.status != PoseStatus.OK or not self.experiment.rig:
            return
        latest, now = [self._latest[name] for name in self.experiment.sensor_topics], time.monotonic()
        readings = [reading if now - at < _FRESH else np.nan * reading for at, reading in latest]
        forces = forces_now(self.experiment.rig, message.time, *PoseSample.from_message(message).body_pose(), readings)
        if self.settings.contacts_from_sensors:
            self._touching.publish(
                msg.Touching(header=message.header, contacts=SITES, touching=numbers(forces.in_contact))
            )
        if self._measured.get_subscription_count():
            self._measured.publish(
                ROS.contact_forces(message.header, forces, stream=message.stream, sequence=message.sequence)
            )


def main() -> None:
    run(ForceSensors)
