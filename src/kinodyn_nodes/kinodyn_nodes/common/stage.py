"""What the three estimating nodes share."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from std_msgs.msg import Header

from kinodyn.body.body import Body
from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.frames import SiteFrames
from kinodyn.errors import InvalidInput
from kinodyn.sensing.age.hop import Delivery, Hop
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.description import Description
from kinodyn.sensing.live import LiveStream
from kinodyn.sensing.methods.table import method_class
from kinodyn.sensing.wire import LAYOUT, Envelope, enclose, open_envelope
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.lateness import TimelyNode
from kinodyn_nodes.common.messages import numbers
from kinodyn_nodes.common.topics import Topic

_REHEARSED_FRAMES = 12
_REHEARSED_PERIOD = 0.007  # s; most frames then fall between the network's steps
_FIRST_FRAME_WITH_HANDS = 10


class Frame(NamedTuple):
    """What goes with one frame through the stages.

    Attributes:
        header: Of its pose.
        stream: Of its pose.
        sequence: Of its pose.
        number: Counts the frames that the first stage took.
        time: In s, on its source's clock.
        due: When it was, in s since 1970.
        site_frames: Where the sites are; NaN without a pose.
    """

    header: Header
    stream: int
    sequence: int
    number: float
    time: float
    due: float
    site_frames: SiteFrames


class StageNode(TimelyNode):
    """A node that runs one stage of the sensing pipeline, and counts the frames that pass."""

    SOURCE: str
    _frames_at_last_report = 0

    def __init__(self) -> None:
        super().__init__()
        self.counts.update(frames=0, invalid=0)

    def progress(self) -> Status:
        has_new_frames = self.counts["frames"] > self._frames_at_last_report
        self._frames_at_last_report = self.counts["frames"]
        return Status(OK, "estimating") if has_new_frames else Status(WARN, f"nothing comes on {self.SOURCE}")

    def count(self, valid: bool) -> None:
        self.counts["frames"] += 1
        self.counts["invalid"] += not valid

    def follow_stage(self, topic: Topic, callback: Callable[[Frame, np.ndarray], None]) -> None:
        """Call back with each frame of the stage before and its values, unless it is too old."""
        hop = Hop()

        def on_message(message: Any, delivery: Delivery) -> None:
            if message.layout != LAYOUT:
                raise InvalidInput(f"its layout is {message.layout!r}, not {LAYOUT!r}; run one version of kinodyn")
            envelope, values = open_envelope(np.frombuffer(message.values))
            due = hop.due(message.stream, envelope.time, delivery, envelope.age)
            if self.age_limit.admit(due, delivery.taken, hop.backlog):
                pose = (message.header, message.stream, message.sequence)
                callback(Frame(*pose, envelope.number, envelope.time, due, envelope.site_frames), values)

        self.follow(topic, on_message)

    def stage_message(self, kind: type, frame: Frame, flags: np.ndarray, values: np.ndarray) -> Any:
        """Count a frame, and build the message that passes it on."""
        valid = not int(flags[0]) & Flag.MISSING
        self.count(valid)
        envelope = Envelope(frame.number, frame.time, time.time() - frame.due, frame.site_frames)
        return kind(
            header=frame.header,
            stream=frame.stream,
            sequence=frame.sequence,
            valid=valid,
            contacts=SITES,
            layout=LAYOUT,
            values=numbers(enclose(envelope, values)),
        )


def rehearsal(method: str) -> list[Description]:
    """Describe a few frames of a still person, so that a stage can load its code before the first real one."""
    body = Body.from_skeleton(Skeleton.from_height(1.7), 70.0)
    upright = np.tile([0.0, 0.0, 0.0, 1.0], (len(SEGMENTS), 1))
    stream = LiveStream(body)
    blocks = []
    for frame in range(_REHEARSED_FRAMES):
        override = np.ones(len(SITES)) if frame >= _FIRST_FRAME_WITH_HANDS else None
        blocks += stream.push(_REHEARSED_PERIOD * frame, body.skeleton.t_pose, upright, contact_override=override)
    blocks += stream.flush()
    describer = Describer(body, Scene(), joint_dynamics=method_class(method).needs_joint_dynamics)
    return [describer.describe(block) for block in blocks]
