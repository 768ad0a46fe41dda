"""A recording, played as if it were being captured."""

import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import Field
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from kinodyn.formats import read_motion
from kinodyn.formats.bag.messages import WORLD, PoseSample, PoseStatus, nanoseconds
from kinodyn.formats.bag.recording import holds_our_poses, recorded_inputs, samples_of
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.messages import MESSAGE_CLASSES, ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FEATURES, POSES, PRIOR, SENSOR, TOUCHING, Topic

CLOCK = Topic("/clock", Clock, "The stamp of the latest pose.", depth=1)
PAUSE = Topic("~/pause", SetBool, "True pauses and false resumes.")
READINGS = SENSOR._replace(description="Each force sensor that a bag holds.", reliable=True)

_DISCOVERY = 1.0  # s for nodes that we can see to find each other too


def pipeline_is_up(node: Node) -> bool:
    """Tell whether the three stages are there. Each joins its topics only once it can keep pace."""
    names = [node.resolve_topic_name(topic.name) for topic in (FEATURES, PRIOR)]
    return all(node.count_publishers(name) and node.count_subscribers(name) for name in names)


class Player(KinodynNode):
    """Plays a bag or any motion file. Of a bag it plays the inputs, so the forces are estimated anew."""

    NAME = "player"
    PUBLISHES = (POSES, TOUCHING, READINGS, CLOCK)
    SERVES = (PAUSE,)

    class Parameters(Settings):
        recording: Path = Field(description="A bag or a motion file.")
        height: float | None = Field(None, description="The person's, in m, for a file that has no unit.")
        rate: float = Field(1.0, ge=0.01, le=20.0, description="Times real time.")
        loop: bool = Field(False, description="Start over at the end.")
        clock: bool = Field(
            True, description="Keep the recorded stamps and publish `/clock`; or else move them to the present."
        )
        paused: bool = Field(False, description="Start paused.")
        wait: bool = Field(True, description="Start only when the estimating nodes are ready.")

    def __init__(self) -> None:
        super().__init__()
        path, self._motion = self.settings.recording, None
        self._outlets: dict[str, Publisher] = {POSES.name: self.publisher(POSES)}
        if holds_our_poses(path):
            for _, name, type_name, _ in recorded_inputs(path, first_only=True):
                if name not in self._outlets:
                    self._outlets[name] = self.publisher(Topic(name, MESSAGE_CLASSES[type_name], ""))
        else:
            self._motion = read_motion(path, height=self.settings.height)
            for note in self._motion.notes:
                self.get_logger().warning(note)
        self._clock_topic = self.publisher(CLOCK) if self.settings.clock else None
        self._playing = Event()
        if not self.settings.paused:
            self._playing.set()
        self._state = Status(WARN, "waiting for the estimating nodes; to play without them, set wait:=false")
        self.counts.update(poses=0, laps=0)
        self.serve(PAUSE, self._pause)
        self.in_background(self._play)

    def status(self) -> Status:
        return self._state if self._playing.is_set() else Status(OK, "paused")

    def _pause(self, request: SetBool.Request, _: object) -> SetBool.Response:
        (self._playing.clear if request.data else self._playing.set)()
        return SetBool.Response(success=True)

    def _messages(self) -> Iterator[tuple[int, str, Any]]:
        if self._motion is not None:
            for sample in samples_of(self._motion):
                yield sample.stamp, POSES.name, ROS.poses(sample, WORLD)
        else:
            for recorded, name, type_name, data in recorded_inputs(self.settings.recording):
                yield recorded, name, deserialize_message(data, MESSAGE_CLASSES[type_name])

    def _play(self) -> None:
        while self.settings.wait and not pipeline_is_up(self) and not self.closing.wait(0.1):
            pass
        self._state = Status(OK, "playing")
        self.closing.wait(_DISCOVERY)
        while not self.closing.is_set() and (self.settings.loop or not self.counts["laps"]):
            self._lap()
            self.counts["laps"] += 1
        if not self.closing.is_set():
            self._state = Status(OK, "finished")
            self.get_logger().info(f"finished {self.settings.recording}; Ctrl-C stops")

    def _lap(self) -> None:
        """Play once, as a stream or streams that no earlier lap had."""
        lap, shift, pose = time.time_ns(), None, None
        for name, message in self._paced():
            stamp = nanoseconds(message.header.stamp)
            if not self.settings.clock:
                shift = time.time_ns() - stamp if shift is None else shift
                message.header.stamp = ROS.time(stamp + shift)
            if name == POSES.name:
                pose, message.stream = message, (message.stream + lap) % 2**64
                self.counts["poses"] += message.status != PoseStatus.END
                if self._clock_topic:
                    self._clock_topic.publish(Clock(clock=message.header.stamp))
            self._outlets[name].publish(message)
        if pose and pose.status != PoseStatus.END:  # a trial that was stopped while the suit went on
            ending = PoseSample.from_message(pose).ending()
            self._outlets[POSES.name].publish(ROS.poses(ending, pose.header.frame_id))

    def _paced(self) -> Iterator[tuple[str, Any]]:
        due, previous = time.monotonic(), None
        for recorded, name, message in self._messages():
            due += (0 if previous is None else recorded - previous) / 1e9 / self.settings.rate
            previous = recorded
            while not self._playing.is_set() and not self.closing.wait(0.02):
                due = time.monotonic()
            if self.closing.wait(max(0.0, due - time.monotonic())):
                return
            yield name, message


def main() -> None:
    run(Player)
