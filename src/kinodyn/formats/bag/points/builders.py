"""Building a capture system's messages, with the classes of rclpy or of `rosbags`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from kinodyn.formats.bag.messages import WORLD, Messages, nanoseconds
from kinodyn.formats.bag.points import marker_array, pose_array, tf
from kinodyn.formats.bag.points.frame import PointFrame

_DIAMETER = 0.02  # m
_UNTURNED = (0.0, 0.0, 0.0, 1.0)


def build_marker_array(messages: Messages, frame: PointFrame) -> Any:
    """Build a sphere for each marker.

    One that was not seen is deleted, so that even an empty frame has a stamp. The namespace is empty, or "2" where a
    label comes for the second time, as for a second person.
    """
    header = messages.header(frame.stamp, WORLD)
    marker = messages.type("visualization_msgs/msg/Marker")
    alike = _fields_of_a_sphere(messages)
    unturned = messages.geometry("Quaternion", _UNTURNED)
    occurrences: Counter[str] = Counter()
    markers = []
    for number, (label, point) in enumerate(zip(frame.labels, frame.points.tolist(), strict=True)):
        is_seen = isfinite(sum(point))
        pose = _pose(messages, point if is_seen else (0.0, 0.0, 0.0), unturned)
        action = marker_array.ADD if is_seen else marker_array.DELETE
        occurrences[label] += 1
        namespace = str(occurrences[label]) if occurrences[label] > 1 else ""
        markers.append(marker(header=header, ns=namespace, id=number, action=action, pose=pose, text=label, **alike))
    return messages.type(marker_array.MESSAGE_TYPE)(markers=markers)


def build_pose_array(messages: Messages, frame: PointFrame) -> Any:
    """Build a pose for each joint, in the frame's order."""
    unturned = messages.geometry("Quaternion", _UNTURNED)
    poses = [_pose(messages, point, unturned) for point in frame.points.tolist()]
    return messages.type(pose_array.MESSAGE_TYPE)(header=messages.header(frame.stamp, WORLD), poses=poses)


def build_transforms(messages: Messages, stamp: int, links: Iterable[tuple[str, str, Sequence[float]]]) -> Any:
    """Build a `TFMessage` from each link's parent, its child, and the child's origin and xyzw quaternion."""
    transforms = []
    for parent, child, placement in links:
        transform = messages.type("geometry_msgs/msg/Transform")(
            translation=messages.geometry("Vector3", placement[:3]),
            rotation=messages.geometry("Quaternion", placement[3:]),
        )
        stamped = messages.type("geometry_msgs/msg/TransformStamped")
        transforms.append(stamped(header=messages.header(stamp, parent), child_frame_id=child, transform=transform))
    return messages.type(tf.MESSAGE_TYPE)(transforms=transforms)


def rebuilt(messages: Messages, value: Any) -> Any:
    """Copy a message that `rosbags` has read, or one of its fields, into the classes of `messages`."""
    if isinstance(value, list):
        return [rebuilt(messages, item) for item in value]
    if not is_dataclass(value):
        return value
    message: Any = value
    names = [field.name for field in fields(message) if field.name.islower() and not field.name.startswith("_")]
    return messages.type(message.__msgtype__)(**{name: rebuilt(messages, getattr(message, name)) for name in names})


def headers_of(message: Any) -> list[Any]:
    """List the headers of a `MarkerArray`, a `PoseArray` or a `TFMessage`."""
    if hasattr(message, "header"):
        return [message.header]
    return [part.header for part in (message.markers if hasattr(message, "markers") else message.transforms)]


def stamp_of_message(message: Any) -> int:
    """Return the first stamp that such a message has, in ns; 0 if it has none."""
    return next(filter(None, (nanoseconds(header.stamp) for header in headers_of(message))), 0)


def restamp(message: Any, stamp: int) -> None:
    """Move such a message in time, in place, so that it has this stamp in ns.

    Its headers stay as far apart as they were, and those without a stamp get this one.
    """
    shift = stamp - stamp_of_message(message)
    distinct_times = {id(time): time for time in [header.stamp for header in headers_of(message)]}
    for time in distinct_times.values():
        own = nanoseconds(time)
        time.sec, time.nanosec = divmod(own + shift if own else stamp, 10**9)


def _pose(messages: Messages, point: Sequence[float], orientation: Any) -> Any:
    return messages.type("geometry_msgs/msg/Pose")(position=messages.geometry("Point", point), orientation=orientation)


def _fields_of_a_sphere(messages: Messages) -> dict[str, Any]:
    """Return what all markers share. `rosbags` has no defaults, and rclpy would build them anew for each marker."""
    no_bytes = np.empty(0, np.uint8)
    no_header = messages.header(0, "")
    return {
        "type": marker_array.SPHERE,
        "scale": messages.geometry("Vector3", (_DIAMETER,) * 3),
        "color": messages.type("std_msgs/msg/ColorRGBA")(r=0.9, g=0.9, b=0.9, a=1.0),
        "lifetime": messages.type("builtin_interfaces/msg/Duration")(sec=0, nanosec=0),
        "frame_locked": False,
        "points": [],
        "colors": [],
        "texture_resource": "",
        "texture": messages.type("sensor_msgs/msg/CompressedImage")(header=no_header, format="", data=no_bytes),
        "uv_coordinates": [],
        "mesh_resource": "",
        "mesh_file": messages.type("visualization_msgs/msg/MeshFile")(filename="", data=no_bytes),
        "mesh_use_embedded_materials": False,
    }
