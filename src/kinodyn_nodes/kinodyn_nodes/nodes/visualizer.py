"""The person and their forces, for RViz and for anything that reads joint states."""

import time
from collections import deque

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from pydantic import Field
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from kinodyn.body.carried import with_loads
from kinodyn.body.urdf.description import hinges, to_urdf
from kinodyn.body.urdf.joints import HINGES, hinge_angles, hinge_efforts, hinge_rotations
from kinodyn.contact.scene import parse_scene
from kinodyn.dynamics.joints.live import JointLoadStage
from kinodyn.formats.bag.messages import BODY, WORLD, PoseSample, PoseStatus, forces_of
from kinodyn_interfaces import msg
from kinodyn_nodes.common.drawing import force_markers, scene_markers
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.messages import ROS, numbers
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FORCES, MEASURED, POSES, SCENE, SESSION, Topic

DESCRIPTION = Topic("robot_description", String, "The URDF of this person.", depth=1, latched=True)
JOINT_STATES = Topic("joint_states", JointState, "The URDF's 66 hinges, with efforts where the forces are known.")
TF = Topic("/tf", TFMessage, "Every link under `world`. In a namespace, frames start with its name.", depth=100)
MARKERS = Topic("markers", MarkerArray, "Forces, torques, centres of pressure and of mass, and cones.", depth=10)
SCENE_MARKERS = Topic("scene_markers", MarkerArray, "The scene's surfaces.", depth=1, latched=True)


class Visualizer(ExperimentNode):
    """Shows each pose together with its forces. It works only while someone listens."""

    NAME = "visualizer"
    SUBSCRIBES = (SESSION, POSES, FORCES, MEASURED, SCENE)
    PUBLISHES = (DESCRIPTION, JOINT_STATES, TF, MARKERS, SCENE_MARKERS)

    class Parameters(Settings):
        display_rate: float = Field(30.0, ge=1.0, le=1000.0, description="Of `/tf` and the markers, in Hz.")

    def __init__(self) -> None:
        super().__init__()
        self._description, self._joints, self._tf, self._markers, self._scene = map(self.publisher, self.PUBLISHES)
        self._prefix = (self.get_namespace().strip("/") + "/").lstrip("/")
        self._poses: deque[PoseSample] = deque(maxlen=500)
        self._skeleton = self._angles = None
        self._drawn: dict[str, float] = {}
        self._listening: list = []
        self.subscribe(POSES, self._on_pose)
        self.subscribe(SCENE, self._on_scene)
        self.every(0.25, self._follow_demand)

    def prepare(self, experiment: Experiment) -> None:
        self._skeleton = None
        self._on_scene(String(data=experiment.scene.to_yaml()))

    def _follow_demand(self) -> None:
        wanted = any(each.get_subscription_count() for each in (self._joints, self._tf, self._markers))
        if wanted and not self._listening:
            self._listening = [self.subscribe(FORCES, self._on_forces), self.subscribe(MEASURED, self._on_measured)]
        while not wanted and self._listening:
            self.destroy_subscription(self._listening.pop())

    def _on_scene(self, message: String) -> None:
        self._scene.publish(MarkerArray(markers=list(scene_markers(Header(frame_id=WORLD), parse_scene(message.data)))))

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        if self.experiment is None or message.status not in (PoseStatus.OK, PoseStatus.UNUSABLE):
            return
        if message.skeleton != self._skeleton:
            body = self.experiment.body(PoseSample.from_message(message).skeleton)
            self._loads = JointLoadStage(with_loads(body, self.experiment.scene.loads))
            self._hinges, self._skeleton = list(hinges(body.skeleton)), message.skeleton
            self._description.publish(String(data=to_urdf(body)))
        if self._listening:
            self._poses.append(sample := PoseSample.from_message(message))
            self._loads.add_pose(sample.time, *sample.body_pose())

    def _on_forces(self, message: msg.ContactForces) -> None:
        key = message.stream, message.sequence
        sample = next((each for each in reversed(self._poses) if (each.stream, each.sequence) == key), None)
        joints, draw = self._joints.get_subscription_count(), self._is_due("force")
        if sample is None or not (joints or draw):
            return
        forces, turns = forces_of([message]), sample.orientations[:BODY]
        self._angles = angles = hinge_angles(turns, near=self._angles)
        if joints:
            efforts = hinge_efforts(turns, angles, self._loads.step(forces).moment_in_world[0])
            known = numbers(efforts if np.isfinite(efforts).all() else [])
            self._joints.publish(JointState(header=message.header, name=HINGES, position=numbers(angles), effort=known))
        if draw and self._tf.get_subscription_count():
            links = [(message.header.frame_id, "pelvis", sample.positions[0], turns[0])]
            links += [
                (self._prefix + parent, child, origin, turn)
                for (_, parent, child, origin), turn in zip(self._hinges, hinge_rotations(angles), strict=True)
            ]
            self._tf.publish(TFMessage(transforms=[self._transform(message.header, *link) for link in links]))
        if draw and self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=list(force_markers(message.header, forces))))

    def _on_measured(self, message: msg.ContactForces) -> None:
        if self._is_due("measured") and self._markers.get_subscription_count():
            self._markers.publish(
                MarkerArray(markers=list(force_markers(message.header, forces_of([message]), "measured_force")))
            )

    def _is_due(self, name: str) -> bool:
        if due := time.monotonic() - self._drawn.get(name, -np.inf) > 0.9 / self.settings.display_rate:
            self._drawn[name] = time.monotonic()
        return due

    def _transform(
        self, header: Header, parent: str, child: str, origin: np.ndarray, turn: np.ndarray
    ) -> TransformStamped:
        moved = Transform(translation=ROS.geometry("Vector3", origin), rotation=ROS.geometry("Quaternion", turn))
        return TransformStamped(
            header=Header(stamp=header.stamp, frame_id=parent), child_frame_id=self._prefix + child, transform=moved
        )


def main() -> None:
    run(Visualizer)
