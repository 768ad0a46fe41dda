"""The topics that several nodes share, and the builder of their messages."""

from array import array
from functools import cache
from importlib import import_module

import numpy as np
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import String

from kinodyn.formats.bag.messages import Messages
from kinodyn_interfaces import msg
from kinodyn_nodes.base import Topic

SESSION = Topic("session", msg.Session, "The subject, scene, rig and model.", depth=1, latched=True)
POSES = Topic("segment_poses", msg.SegmentPoses, "Each frame of the motion.")
TOUCHING = Topic("touching", msg.Touching, "Which contacts touch, if that is known. It holds for 0.2 s.")
FEATURES = Topic("centroidal_features", msg.CentroidalFeatures, "What the network sees of each frame.")
PRIOR = Topic("wrench_prior", msg.WrenchPrior, "The network's wrenches, before correction.")
FORCES = Topic("contact_forces", msg.ContactForces, "All contacts of each frame, valid or not.")
WRENCH = Topic(
    "wrench/<contact>",
    WrenchStamped,
    "What acts on the person at one contact, in world axes, with the torque about the world's origin. "
    "An unknown force is not published.",
)
SCENE = Topic("scene", String, "The scene as touches have anchored it, in YAML.", depth=1, latched=True)
MEASURED = Topic("measured_forces", msg.ContactForces, "The rig's readings, as contact forces.")
EVENTS = Topic("events", msg.Event, "Each time that a sensor is zeroed.", depth=100, latched=True)
# A best-effort subscriber hears any publisher, and another maker's driver may not be reliable.
SENSOR = Topic("<sensor>", WrenchStamped, "Each topic that the rig names.", reliable=False)


@cache
def message_class(name: str) -> type:
    """Return the class for a name such as "std_msgs/msg/Header"."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def numbers(values: np.ndarray) -> array:
    """Return a `float64[]` that rclpy takes without looking at each number."""
    return array("d", np.asarray(values, dtype=float).tobytes())


ROS = Messages(message_class, numbers)
"""Builds messages for rclpy."""
