"""How every node takes `segment_poses`, so that they all read them alike."""

from collections.abc import Callable
from typing import NamedTuple

from std_msgs.msg import Header

from kinodyn.formats.bag.intake import PoseIntake
from kinodyn.formats.bag.messages import WORLD, PoseSample
from kinodyn.sensing.age.hop import Delivery, Hop
from kinodyn.sensing.age.source import SourceDelay
from kinodyn_interfaces import msg
from kinodyn_nodes.common.diagnostics import ERROR
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.topics import POSES


class HeardPose(NamedTuple):
    """A pose as a node gets it.

    Attributes:
        sample: As `PoseIntake` gives it.
        frame_id: The world's frame.
        due: When a pipeline without delay would have had it, in s since 1970.
        backlog: How many poses wait behind it.
    """

    sample: PoseSample
    frame_id: str
    due: float
    backlog: int

    @property
    def header(self) -> Header:
        """The header for whatever is made of this pose."""
        return ROS.header(self.sample.stamp, self.frame_id)


class PoseListener:
    """Subscribes a node to the poses, and reports in its diagnostics how they are read and what is wrong with them.

    Args:
        node: It listens.
        on_pose: Is called with each pose, and with the end of each stream.
    """

    def __init__(self, node: KinodynNode, on_pose: Callable[[HeardPose], None]) -> None:
        self._node = node
        self._on_pose = on_pose
        self._intake = PoseIntake()
        self._source_delay = SourceDelay()
        self._hop = Hop()
        node.follow(POSES, self._on_message)

    @property
    def assumptions(self) -> list[str]:
        """How the poses are read, where that is not as `SegmentPoses` defines them."""
        return self._intake.assumptions

    def _on_message(self, message: msg.SegmentPoses, delivery: Delivery) -> None:
        samples = self._intake.feed(PoseSample.from_message(message))
        if self._intake.problem:
            self._node.fault(f"{POSES.name}: {self._intake.problem}", ERROR)
        frame_id = message.header.frame_id or WORLD
        for checked in samples:
            for sample, age_when_sent in self._source_delay.feed(checked, delivery.sent):
                due = self._hop.due(sample.stream, sample.time, delivery, age_when_sent)
                self._on_pose(HeardPose(sample, frame_id, due, self._hop.backlog))
