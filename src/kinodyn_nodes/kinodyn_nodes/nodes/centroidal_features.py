"""The pipeline's first stage: from poses to their description."""

from collections import deque

import numpy as np
from std_msgs.msg import String

from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene import Scene
from kinodyn.dynamics.held.log import HeldSpan, LoadLog
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, held_span_of, nanoseconds
from kinodyn.sensing.blocks import Block
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import LiveStream
from kinodyn.sensing.methods.table import method_class
from kinodyn.sensing.wire import write_description
from kinodyn_interfaces import msg
from kinodyn_nodes.common.carrying import CARRY, CarryService
from kinodyn_nodes.common.experiment import Experiment
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.stage import StageNode, rehearsal
from kinodyn_nodes.common.topics import FEATURES, HELD_LOADS, POSES, SCENE, SESSION, TOUCHING

_OVERRIDE_HOLDS = 0.2e9  # ns
_SCENE_PERIOD = 0.5  # s


class CentroidalFeatures(StageNode):
    """Filters the momentum rate and finds what touches. A frame leaves 50 ms after it came."""

    NAME = "centroidal_features"
    SOURCE = POSES.name
    SUBSCRIBES = (SESSION, POSES, TOUCHING, HELD_LOADS)
    PUBLISHES = (FEATURES, SCENE, HELD_LOADS)
    SERVES = (CARRY,)

    def __init__(self) -> None:
        super().__init__()
        self._stream: LiveStream | None = None
        self._describer: Describer | None = None
        self._waiting: deque[msg.SegmentPoses] = deque()
        self._override: np.ndarray | None = None
        self._override_stamp = 0
        self._features = None
        self._scenes = self.publisher(SCENE)
        self._shown_scene = None
        self._load_log = LoadLog()
        self._carry_service = CarryService(self, self._on_span)
        self.subscribe(HELD_LOADS, lambda message: self._on_span(held_span_of(message)))

    def prepare(self, experiment: Experiment) -> None:
        self._flush()
        self._stream = None
        self._describer = None
        self._stream_id = None
        self._skeleton = None
        if self._features is None:
            rehearsal(experiment.method)
            self._features = self.publisher(FEATURES)
            self.subscribe(POSES, self._on_pose)
            self.subscribe(TOUCHING, self._on_touching)
            self.every(_SCENE_PERIOD, self._show_scene)

    def _on_touching(self, message: msg.Touching) -> None:
        if not set(message.contacts) <= set(SITES) or len(message.contacts) != len(message.touching):
            raise InvalidInput(f"give one value for each contact, among {', '.join(SITES)}")
        by_name = dict(zip(message.contacts, message.touching, strict=True))
        values = np.array([by_name.get(site, np.nan) for site in SITES])
        self._override = np.where(np.isnan(values), np.nan, values > 0.5)
        self._override_stamp = nanoseconds(message.header.stamp)

    def _on_span(self, span: HeldSpan) -> None:
        self._load_log.add(span)
        self._renew_loads()

    def _renew_loads(self) -> None:
        if self._stream:
            self._stream.hold(self._load_log.held(self._stream_id, self.experiment.scene.loads))

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        sample = PoseSample.from_message(message)
        if sample.status == PoseStatus.END or sample.stream != self._stream_id:
            self._flush()
        if sample.status == PoseStatus.END:
            return
        is_new_body = self._stream is None or message.skeleton != self._skeleton
        if is_new_body:
            self._change_body(sample.skeleton)
        if is_new_body or sample.stream != self._stream_id:
            self._stream_id = sample.stream
            self._renew_loads()
        self._skeleton = message.skeleton
        self._carry_service.see_pose(sample)

        override = self._override if abs(sample.stamp - self._override_stamp) < _OVERRIDE_HOLDS else None
        positions, orientations = sample.body_pose()
        suspect = sample.status == PoseStatus.SUSPECT
        blocks = self._stream.push(
            sample.time, positions, orientations, filled=sample.filled, suspect=suspect, contact_override=override
        )
        self._waiting.append(message)
        self._publish(blocks)

    def _change_body(self, skeleton_rows: np.ndarray) -> None:
        self._flush()
        scene = self._scene()
        body = with_loads(self.experiment.body(skeleton_rows), scene.loads)
        method = method_class(self.experiment.method)
        self._stream = LiveStream(body)
        self._describer = Describer(body, scene, joint_dynamics=method.needs_joint_dynamics)

    def _flush(self) -> None:
        if self._stream:
            self._publish(self._stream.flush())

    def _publish(self, blocks: list[Block]) -> None:
        # Take every block's pose first, so that a frame that fails cannot shift the stamps of later ones.
        poses = [self._waiting.popleft() for _ in blocks]
        for pose, block in zip(poses, blocks, strict=True):
            description = self._describer.describe(block)
            values = write_description(description)
            self._features.publish(self.stage_message(msg.CentroidalFeatures, pose, description.flags, values))

    def _scene(self) -> Scene:
        """Return the scene, with its surfaces where they are now believed to be."""
        return self._describer.scene if self._describer else self.experiment.scene

    def _show_scene(self) -> None:
        scene = self._scene()
        if scene != self._shown_scene:
            self._shown_scene = scene
            self._scenes.publish(String(data=scene.to_yaml()))


def main() -> None:
    run(CentroidalFeatures)
