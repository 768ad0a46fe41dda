"""The library's builder of messages, bound to rclpy's classes."""

from array import array

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import KeyValue
from geometry_msgs.msg import Point, Quaternion, Vector3, Wrench, WrenchStamped
from numpy.typing import ArrayLike
from std_msgs.msg import Header

from kinodyn.formats.bag.messages import Messages
from kinodyn_interfaces.msg import Contact, ContactForces, Event, HeldLoad, SegmentPoses, Session, Touching

MESSAGE_CLASSES: dict[str, type] = {
    "builtin_interfaces/msg/Time": Time,
    "diagnostic_msgs/msg/KeyValue": KeyValue,
    "geometry_msgs/msg/Point": Point,
    "geometry_msgs/msg/Quaternion": Quaternion,
    "geometry_msgs/msg/Vector3": Vector3,
    "geometry_msgs/msg/Wrench": Wrench,
    "geometry_msgs/msg/WrenchStamped": WrenchStamped,
    "kinodyn_interfaces/msg/Contact": Contact,
    "kinodyn_interfaces/msg/ContactForces": ContactForces,
    "kinodyn_interfaces/msg/Event": Event,
    "kinodyn_interfaces/msg/HeldLoad": HeldLoad,
    "kinodyn_interfaces/msg/SegmentPoses": SegmentPoses,
    "kinodyn_interfaces/msg/Session": Session,
    "kinodyn_interfaces/msg/Touching": Touching,
    "std_msgs/msg/Header": Header,
}
"""The class of each message that the library builds or that the player takes from a bag, by its ROS name."""


def numbers(values: ArrayLike) -> array:
    """Flatten an array, row by row, into a `float64[]` that rclpy takes without looking at each number."""
    return array("d", np.asarray(values, dtype=float).tobytes())


ROS = Messages(MESSAGE_CLASSES.__getitem__, numbers)
"""Builds messages for rclpy from the library's types."""
