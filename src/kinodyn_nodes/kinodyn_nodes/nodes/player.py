"""A recording, played as if it were being captured."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from pydantic import Field
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from kinodyn.dynamics.held.log import HeldSpan
from kinodyn.formats import read_motion
from kinodyn.formats.bag.loads import read_held_spans
from kinodyn.formats.bag.messages import WORLD, PoseSample, PoseStatus, nanoseconds
from kinodyn.formats.bag.recording import holds_our_poses, recorded_inputs, samples_of
from kinodyn_interfaces import msg
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.messages import MESSAGE_CLASSES, ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FEATURES, HELD_LOADS, POSES, PRIOR, SENSOR, TOUCHING, Topic

CLOCK = Topic("/clock", Clock, "The stamp of the latest pose.", depth=1)
PAUSE = Topic("~/pause", SetBool, "True pauses and false resumes.")
READINGS = SENSOR._replace(description="Each force sensor that a bag holds.", reliable=True)

# Processes that start together can miss each other's first announcements, and Fast DDS repeats them after 3 s.
DISCOVERY_TIME = 4.0  # s for nodes that we can see to find each other too

_PIPELINE_CHECK_PERIOD = 0.1  # s
_RESUME_CHECK_PERIOD = 0.02  # s
_LOAD_LEAD = 2.0  # s by which a load is told ahead of its first frame, since topics keep no order between them
_STREAM_IDS = 2**64  # a stream's id is a uint64


class _Recorded(NamedTuple):
    """A message, the name of its topic, and the time at which it was recorded, in ns."""

    message: Any
    topic: str
    recorded_at: int


def pipeline_is_up(node: Node) -> bool:
    """Tell whether the three stages are there. Each joins its topics only once it can keep pace."""
    names = [node.resolve_topic_name(topic.name) for topic in (FEATURES, PRIOR)]
    return all(node.count_publishers(name) and node.count_subscribers(name) for name in names)


class Player(KinodynNode):
    """Plays a bag or any motion file. Of a bag it plays the inputs, so the forces are estimated anew."""

    NAME = "player"
    PUBLISHES = (POSES, TOUCHING, HELD_LOADS, READINGS, CLOCK)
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
        self._publisher_by_topic = {POSES.name: self.publisher(POSES)}
        self._motion = None  # a bag of ours is read while it plays
        self._held_spans: list[HeldSpan] = []
        self._load_publisher = self.publisher(HELD_LOADS)
        if holds_our_poses(self.settings.recording):
            self._held_spans = read_held_spans(self.settings.recording)
            self._advertise_bag_topics()
        else:
            self._motion = read_motion(self.settings.recording, height=self.settings.height)
            for note in self._motion.notes:
                self.get_logger().warning(note)
        self._clock_publisher = self.publisher(CLOCK) if self.settings.clock else None

        self._unpaused = Event()
        if not self.settings.paused:
            self._unpaused.set()
        self._progress = Status(WARN, "waiting for the estimating nodes; to play without them, set wait:=false")
        self.counts.update(poses=0, laps=0)
        self.serve(PAUSE, self._pause)
        self.in_background(self._play)

    def status(self) -> Status:
        return self._progress if self._unpaused.is_set() else Status(OK, "paused")

    def _advertise_bag_topics(self) -> None:
        for _, name, type_name, _ in recorded_inputs(self.settings.recording, first_only=True):
            if name not in self._publisher_by_topic:
                topic = Topic(name, MESSAGE_CLASSES[type_name], description="")
                self._publisher_by_topic[name] = self.publisher(topic)

    def _pause(self, request: SetBool.Request, _: object) -> SetBool.Response:
        if request.data:
            self._unpaused.clear()
        else:
            self._unpaused.set()
        return SetBool.Response(success=True)

    def _play(self) -> None:
        if self.settings.wait:
            while not pipeline_is_up(self) and not self.closing.is_set():
                self.closing.wait(_PIPELINE_CHECK_PERIOD)
        self._progress = Status(OK, "playing")
        self.closing.wait(DISCOVERY_TIME)

        while not self.closing.is_set():
            self._play_lap()
            self.counts["laps"] += 1
            if not self.settings.loop:
                break
        if not self.closing.is_set():
            self._progress = Status(OK, "finished")
            self.get_logger().info(f"finished {self.settings.recording}; Ctrl-C stops")

    def _play_lap(self) -> None:
        """Play the recording once, under stream ids that no earlier lap had."""
        stream_offset = time.time_ns()
        stamp_offset = None
        last_pose = None
        untold: dict[int, deque[HeldSpan]] = defaultdict(deque)
        for span in self._held_spans:
            untold[span.stream].append(span)
        for message, topic, _ in self._paced_messages():
            if not self.settings.clock:
                stamp = nanoseconds(message.header.stamp)
                if stamp_offset is None:
                    stamp_offset = time.time_ns() - stamp
                message.header.stamp = ROS.time(stamp + stamp_offset)
            if topic == POSES.name:
                spans = untold[message.stream]
                message.stream = (message.stream + stream_offset) % _STREAM_IDS
                self._tell_loads(spans, message)
                self._publish_pose(message)
                last_pose = message
            else:
                self._publisher_by_topic[topic].publish(message)

        # A trial that was stopped while the suit went on lacks the end of its stream.
        if last_pose and last_pose.status != PoseStatus.END:
            ending = PoseSample.from_message(last_pose).ending()
            self._publisher_by_topic[POSES.name].publish(ROS.poses(ending, last_pose.header.frame_id))

    def _tell_loads(self, untold: deque[HeldSpan], pose: msg.SegmentPoses) -> None:
        """Publish those of a stream's spans that are about to begin, and take them off the queue."""
        while untold and untold[0].start < pose.time + _LOAD_LEAD:
            span = untold.popleft()._replace(stream=pose.stream)
            self._load_publisher.publish(ROS.held_load(pose.header, span))

    def _publish_pose(self, pose: msg.SegmentPoses) -> None:
        if pose.status != PoseStatus.END:
            self.counts["poses"] += 1
        if self._clock_publisher:
            self._clock_publisher.publish(Clock(clock=pose.header.stamp))
        self._publisher_by_topic[POSES.name].publish(pose)

    def _paced_messages(self) -> Iterator[_Recorded]:
        """Yield each message when it is due. After a pause, playing goes on from where it was."""
        due_at = time.monotonic()
        previous = None
        for recorded in self._messages():
            if previous is not None:
                interval = (recorded.recorded_at - previous.recorded_at) / 1e9
                due_at += interval / self.settings.rate
            previous = recorded
            while not self._unpaused.is_set() and not self.closing.is_set():
                self.closing.wait(_RESUME_CHECK_PERIOD)
                due_at = time.monotonic()
            self.closing.wait(max(0.0, due_at - time.monotonic()))
            if self.closing.is_set():
                return
            yield recorded

    def _messages(self) -> Iterator[_Recorded]:
        if self._motion is not None:
            for sample in samples_of(self._motion):
                yield _Recorded(ROS.poses(sample, WORLD), POSES.name, sample.stamp)
        else:
            for recorded_at, topic, type_name, data in recorded_inputs(self.settings.recording):
                yield _Recorded(deserialize_message(data, MESSAGE_CLASSES[type_name]), topic, recorded_at)


def main() -> None:
    run(Player)
