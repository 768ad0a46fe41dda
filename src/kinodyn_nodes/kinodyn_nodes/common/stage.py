"""What the three estimating nodes share."""

from typing import Any

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.scene import Scene
from kinodyn.errors import InvalidInput
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.description import Description
from kinodyn.sensing.live import LiveStream
from kinodyn.sensing.methods.table import method_class
from kinodyn.sensing.wire import LAYOUT
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.experiment import ExperimentNode
from kinodyn_nodes.common.messages import numbers

_REHEARSED_FRAMES = 12
_REHEARSED_PERIOD = 0.007  # s; most frames then fall between the network's steps
_FIRST_FRAME_WITH_HANDS = 10


class StageNode(ExperimentNode):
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

    def stage_message(self, kind: type, received: Any, flags: np.ndarray, values: np.ndarray) -> Any:
        """Count a frame, and build the message that passes it on with the header, stream and sequence it came with."""
        valid = not int(flags[0]) & Flag.MISSING
        self.count(valid)
        return kind(
            header=received.header,
            stream=received.stream,
            sequence=received.sequence,
            valid=valid,
            contacts=SITES,
            layout=LAYOUT,
            values=numbers(values),
        )


def values_of(message: Any) -> np.ndarray:
    """Return the values of another stage's message, if they are laid out as this version expects."""
    if message.layout != LAYOUT:
        raise InvalidInput(f"its layout is {message.layout!r}, not {LAYOUT!r}; run one version of kinodyn")
    return np.frombuffer(message.values)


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
