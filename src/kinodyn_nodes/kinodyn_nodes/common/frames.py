"""Frames on `/tf`."""

from collections.abc import Sequence

from geometry_msgs.msg import Transform, TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.topics import Topic

TF = Topic("/tf", TFMessage, "Frames that move.", depth=100)
TF_STATIC = Topic("/tf_static", TFMessage, "Frames that do not move.", depth=100, latched=True)


def frame_prefix(node: Node) -> str:
    """Return what the frames of a node start with, such as "anna/" in the namespace /anna."""
    namespace = node.get_namespace().strip("/")
    return f"{namespace}/" if namespace else ""


def transform(parent: Header, child: str, origin: Sequence[float], quaternion: Sequence[float]) -> TransformStamped:
    """Place the frame `child` by its origin in the parent's frame, in m, and its xyzw rotation to that frame."""
    placement = Transform(translation=ROS.geometry("Vector3", origin), rotation=ROS.geometry("Quaternion", quaternion))
    return TransformStamped(header=parent, child_frame_id=child, transform=placement)
