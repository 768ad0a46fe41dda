"""From poses to what the network sees."""

from collections import deque

import numpy as np
from std_msgs.msg import String

from kinodyn.contact.forces import SITES
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, nanoseconds
from kinodyn.sensing.frames import CentroidalFrame
from kinodyn.sensing.live import FeatureStage
from kinodyn_interfaces import msg
from kinodyn_nodes.common.experiment import Experiment
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.stage import StageNode, rehearsal
from kinodyn_nodes.common.topics import FEATURES, POSES, SCENE, SESSION, TOUCHING

_TOLD_FOR = 0.2e9  # ns


class CentroidalFeatures(StageNode):
    """Filters the momentum rate and finds what touches. A frame leaves 50 ms after it came."""

    NAME = "centroidal_features"
    SOURCE = POSES.name
    SUBSCRIBES = (SESSION, POSES, TOUCHING)
    PUBLISHES = (FEATURES, SCENE)

    def __init__(self) -> None:
        super().__init__()
        self._stage: FeatureStage | None = None
        self._waiting: deque[msg.SegmentPoses] = deque()
        self._told: tuple[int, np.ndarray | None] = 0, None
        self._features, self._scenes, self._shown = None, self.publisher(SCENE), None

    def prepare(self, experiment: Experiment) -> None:
        self._flush()
        self._stage, self._scene, self._stream, self._skeleton = None, experiment.scene, None, None
        if self._features is None:
            list(rehearsal(experiment.method))
            self._features = self.publisher(FEATURES)
            self.subscribe(POSES, self._on_pose)
            self.subscribe(TOUCHING, self._on_touching)
            self.every(0.5, self._show_scene)

    def _on_touching(self, message: msg.Touching) -> None:
        if not set(message.contacts) <= set(SITES) or len(message.contacts) != len(message.touching):
            raise InvalidInput(f"give one value for each contact, among {', '.join(SITES)}")
        said = dict(zip(message.contacts, message.touching, strict=True))
        told = np.array([said.get(site, np.nan) for site in SITES])
        self._told = nanoseconds(message.header.stamp), np.where(np.isnan(told), np.nan, told > 0.5)

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        sample = PoseSample.from_message(message)
        if sample.status == PoseStatus.END or sample.stream != self._stream:
            self._flush()
        if sample.status == PoseStatus.END:
            return
        if self._stage is None or message.skeleton != self._skeleton:
            self._flush()
            self._scene = self._stage.scene if self._stage else self._scene
            self._stage = FeatureStage(self.experiment.body(sample.skeleton), self._scene, self.experiment.method)
        self._stream, self._skeleton = sample.stream, message.skeleton
        told = self._told[1] if abs(sample.stamp - self._told[0]) < _TOLD_FOR else None
        frames = self._stage.step(sample.time, *sample.body_pose(), filled=sample.filled, touching=told)
        self._waiting.append(message)
        self._send(frames)

    def _flush(self) -> None:
        self._send(self._stage.flush() if self._stage else [])

    def _send(self, frames: list[CentroidalFrame]) -> None:
        for frame in frames:
            self._features.publish(self.wrap(msg.CentroidalFeatures, self._waiting.popleft(), frame))

    def _show_scene(self) -> None:
        if (scene := self._stage.scene if self._stage else self._scene) != self._shown:
            self._shown = scene
            self._scenes.publish(String(data=scene.to_yaml()))


def main() -> None:
    run(CentroidalFeatures)
