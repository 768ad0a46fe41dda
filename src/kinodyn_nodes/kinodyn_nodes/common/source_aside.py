"""Listening to another maker's messages, whose package may be absent and whose topic may bear a name of ours."""

from collections.abc import Iterable
from importlib import import_module

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from kinodyn_nodes.common.node import KinodynNode

_STOP_CHECK_PERIOD = 0.1  # s


def installed_types(names: Iterable[str]) -> list[type]:
    """Return the classes of those of some messages, such as "std_msgs/msg/Header", that can be imported."""
    classes = []
    for name in names:
        module, _, message = name.replace("/", ".").rpartition(".")
        try:
            classes.append(getattr(import_module(module), message))
        except (ImportError, AttributeError):
            continue
    return classes


class Aside:
    """A node in a ROS context of its own, since one context cannot hold two types under one topic's name.

    Args:
        owner: The node that it works for.
        purpose: The end of its name.
    """

    def __init__(self, owner: KinodynNode, purpose: str) -> None:
        self._closing = owner.closing
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            f"{owner.get_name()}_{purpose}",
            namespace=owner.get_namespace(),
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)

    def spin(self) -> None:
        """Take the node's messages until its owner closes."""
        self._executor.add_node(self.node)
        while not self._closing.is_set():
            self._executor.spin_once(timeout_sec=_STOP_CHECK_PERIOD)

    def close(self) -> None:
        """Leave the domain."""
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()
