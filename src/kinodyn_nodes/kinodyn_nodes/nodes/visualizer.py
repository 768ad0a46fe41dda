"""The person and their forces, for RViz and for anything that reads joint states."""

import time
from collections import deque
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from pydantic import Field
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from kinodyn.body.carried import with_loads
from kinodyn.body.urdf.description import Hinge, hinges, to_urdf
from kinodyn.body.urdf.joints import HINGES, hinge_angles, hinge_efforts, hinge_rotations
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import parse_scene
from kinodyn.dynamics.held.log import LoadLog
from kinodyn.dynamics.joints.live import JointLoadStage
from kinodyn.formats.bag.messages import BODY, USABLE, WORLD, PoseSample, PoseStatus, forces_of, held_span_of
from kinodyn_interfaces import msg
from kinodyn_nodes.common.drawing import estimate_markers, measurement_markers, scene_markers
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.messages import ROS, numbers
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FORCES, HELD_LOADS, MEASURED, POSES, SCENE, SESSION, Topic

DESCRIPTION = Topic("robot_description", String, "The URDF of this person.", depth=1, latched=True)
JOINT_STATES = Topic("joint_states", JointState, "The URDF's 66 hinges, with efforts where the forces are known.")
TF = Topic("/tf", TFMessage, "Every link under `world`. In a namespace, frames start with its name.", depth=100)
MARKERS = Topic("markers", MarkerArray, "Forces, torques, centres of pressure and of mass, and cones.", depth=10)
SCENE_MARKERS = Topic("scene_markers", MarkerArray, "The scene's surfaces.", depth=1, latched=True)

_POSES_KEPT = 500  # while they wait for their forces
_DEMAND_CHECK_PERIOD = 0.25  # s
_SHORTEST_INTERVAL = 0.9  # display periods; under 1, so that a frame that comes a little early is still drawn


class _Throttle:
    """Picks frames from a stream at no more than about `rate` Hz."""

    def __init__(self, rate: float) -> None:
        self._interval = _SHORTEST_INTERVAL / rate
        self._last_at = -np.inf

    def admit(self) -> bool:
        """Tell whether a frame is due, and if so, count this one as shown."""
        now = time.monotonic()
        if now - self._last_at <= self._interval:
            return False
        self._last_at = now
        return True


class Visualizer(ExperimentNode):
    """Shows each pose together with its forces. It works only while someone listens."""

    NAME = "visualizer"
    SUBSCRIBES = (SESSION, POSES, FORCES, MEASURED, SCENE, HELD_LOADS)
    PUBLISHES = (DESCRIPTION, JOINT_STATES, TF, MARKERS, SCENE_MARKERS)

    class Parameters(Settings):
        display_rate: float = Field(30.0, ge=1.0, le=1000.0, description="Of `/tf` and the markers, in Hz.")

    def __init__(self) -> None:
        super().__init__()
        self._description_publisher = self.publisher(DESCRIPTION)
        self._joint_publisher = self.publisher(JOINT_STATES)
        self._tf_publisher = self.publisher(TF)
        self._marker_publisher = self.publisher(MARKERS)
        self._scene_publisher = self.publisher(SCENE_MARKERS)

        namespace = self.get_namespace().strip("/")
        self._frame_prefix = f"{namespace}/" if namespace else ""
        self._estimate_throttle = _Throttle(self.settings.display_rate)
        self._measurement_throttle = _Throttle(self.settings.display_rate)
        self._recent_poses: deque[PoseSample] = deque(maxlen=_POSES_KEPT)
        self._described_skeleton = None
        self._hinges: list[Hinge] = []
        self._previous_angles: np.ndarray | None = None

        self._force_subscriptions: list[Subscription] = []
        self.subscribe(POSES, self._on_pose)
        self.subscribe(SCENE, self._on_scene)
        self._load_log = LoadLog()
        self.subscribe(HELD_LOADS, lambda message: self._load_log.add(held_span_of(message)))
        self.every(_DEMAND_CHECK_PERIOD, self._follow_demand)

    def prepare(self, experiment: Experiment) -> None:
        self._described_skeleton = None
        self._on_scene(String(data=experiment.scene.to_yaml()))

    def _follow_demand(self) -> None:
        """Listen to forces only while someone listens to us, so that other nodes need not build their messages."""
        outputs = (self._joint_publisher, self._tf_publisher, self._marker_publisher)
        is_wanted = any(publisher.get_subscription_count() for publisher in outputs)
        if not is_wanted:
            for subscription in self._force_subscriptions:
                self.destroy_subscription(subscription)
            self._force_subscriptions = []
        elif not self._force_subscriptions:
            self._force_subscriptions = [
                self.subscribe(FORCES, self._on_forces),
                self.subscribe(MEASURED, self._on_measured),
            ]

    def _on_scene(self, message: String) -> None:
        markers = scene_markers(Header(frame_id=WORLD), parse_scene(message.data))
        self._scene_publisher.publish(MarkerArray(markers=list(markers)))

    def _on_pose(self, message: msg.SegmentPoses) -> None:
        if self.experiment is None or message.status not in (*USABLE, PoseStatus.UNUSABLE):
            return
        if message.skeleton != self._described_skeleton:
            self._describe_body(message)
        if self._force_subscriptions:
            pose = PoseSample.from_message(message)
            self._recent_poses.append(pose)
            self._joint_loads.add_pose(pose.time, *pose.body_pose())

    def _describe_body(self, message: msg.SegmentPoses) -> None:
        """Take on the skeleton that a pose carries, and publish its URDF."""
        body = self.experiment.body(PoseSample.from_message(message).skeleton)
        self._joint_loads = JointLoadStage(with_loads(body, self.experiment.scene.loads))
        self._hinges = list(hinges(body.skeleton))
        self._described_skeleton = message.skeleton
        self._description_publisher.publish(String(data=to_urdf(body)))

    def _on_forces(self, message: msg.ContactForces) -> None:
        pose = self._pose_of(message)
        joints_are_wanted = self._joint_publisher.get_subscription_count() > 0
        drawing_is_due = self._estimate_throttle.admit()
        if pose is None or not (joints_are_wanted or drawing_is_due):
            return
        forces = forces_of([message])
        orientations = pose.orientations[:BODY]
        angles = hinge_angles(orientations, near=self._previous_angles)
        self._previous_angles = angles

        if joints_are_wanted:
            self._joint_loads.held = self._load_log.held(message.stream, self.experiment.scene.loads)
            self._publish_joint_states(message.header, orientations, angles, forces)
        if drawing_is_due and self._tf_publisher.get_subscription_count():
            self._publish_transforms(message.header, pose, angles)
        if drawing_is_due and self._marker_publisher.get_subscription_count():
            self._publish_markers(estimate_markers(message.header, forces))

    def _on_measured(self, message: msg.ContactForces) -> None:
        if self._measurement_throttle.admit() and self._marker_publisher.get_subscription_count():
            self._publish_markers(measurement_markers(message.header, forces_of([message])))

    def _pose_of(self, forces: msg.ContactForces) -> PoseSample | None:
        for pose in reversed(self._recent_poses):
            if pose.stream == forces.stream and pose.sequence == forces.sequence:
                return pose
        return None

    def _publish_joint_states(
        self, header: Header, orientations: np.ndarray, angles: np.ndarray, forces: ContactForces
    ) -> None:
        moments_in_world = self._joint_loads.step(forces).moment_in_world[0]
        efforts = hinge_efforts(orientations, angles, moments_in_world)
        known_efforts = efforts if np.isfinite(efforts).all() else []
        state = JointState(header=header, name=HINGES, position=numbers(angles), effort=numbers(known_efforts))
        self._joint_publisher.publish(state)

    def _publish_transforms(self, header: Header, pose: PoseSample, angles: np.ndarray) -> None:
        transforms = [self._transform(header, "pelvis", pose.positions[0], pose.orientations[0])]
        for hinge, quaternion in zip(self._hinges, hinge_rotations(angles), strict=True):
            parent = Header(stamp=header.stamp, frame_id=self._frame_prefix + hinge.parent)
            transforms.append(self._transform(parent, hinge.child, hinge.origin, quaternion))
        self._tf_publisher.publish(TFMessage(transforms=transforms))

    def _transform(
        self, parent: Header, link: str, origin_in_parent: np.ndarray, quaternion_link_to_parent: np.ndarray
    ) -> TransformStamped:
        transform = Transform(
            translation=ROS.geometry("Vector3", origin_in_parent),
            rotation=ROS.geometry("Quaternion", quaternion_link_to_parent),
        )
        return TransformStamped(header=parent, child_frame_id=self._frame_prefix + link, transform=transform)

    def _publish_markers(self, markers: Iterable[Marker]) -> None:
        self._marker_publisher.publish(MarkerArray(markers=list(markers)))


def main() -> None:
    run(Visualizer)
