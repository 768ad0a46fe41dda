"""What the three estimating nodes share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import SITES, Flag
from kinodyn.errors import InvalidInput
from kinodyn.sensing.frames import CentroidalFrame, WrenchPrior
from kinodyn.sensing.live import FeatureStage
from kinodyn.sensing.model import LAYOUT, Method
from kinodyn_nodes.common.diagnostics import OK, WARN, Status
from kinodyn_nodes.common.experiment import ExperimentNode
from kinodyn_nodes.common.messages import numbers


class StageNode(ExperimentNode):
    """Counts the frames that pass."""

    SOURCE: str
    _reported = 0

    def __init__(self) -> None:
        super().__init__()
        self.counts.update(frames=0, invalid=0)

    def progress(self) -> Status:
        before, self._reported = self._reported, self.counts["frames"]
        return Status(OK, "estimating") if before < self._reported else Status(WARN, f"nothing comes on {self.SOURCE}")

    def count(self, valid: bool) -> bool:
        self.counts["frames"] += 1
        self.counts["invalid"] += not valid
        return valid

    def wrap(self, kind: type, pose: Any, frame: CentroidalFrame | WrenchPrior) -> Any:
        """Build a stage's message, with the header, stream and sequence of `pose`."""
        valid = self.count(not frame.flags & Flag.MISSING)
        identity = {"header": pose.header, "stream": pose.stream, "sequence": pose.sequence}
        return kind(**identity, valid=valid, contacts=SITES, layout=LAYOUT, values=numbers(frame.to_array()))


def values_of(message: Any) -> np.ndarray:
    """Return the values of another stage's message, if they are laid out as this version expects."""
    if message.layout != LAYOUT:
        raise InvalidInput(f"its layout is {message.layout!r}, not {LAYOUT!r}; run one version of kinodyn")
    return np.frombuffer(message.values)


def rehearsal(method: Method) -> Iterator[CentroidalFrame]:
    """Yield frames of a still person, so that code is compiled and loaded before the first real one."""
    body = Body.from_skeleton(Skeleton.from_height(1.7), 70.0)
    stage, upright = FeatureStage(body, method=method), np.tile([0.0, 0.0, 0.0, 1.0], (23, 1))
    for frame in range(12):
        touching = np.ones(len(SITES)) if frame > 9 else None
        yield from stage.step(0.01 * frame, body.skeleton.t_pose, upright, touching=touching)
    yield from stage.flush()
