"""A subscription that loses nothing from a reliable publisher, and still hears a best-effort one."""

import inspect
from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.subscription import Subscription

from kinodyn_nodes.common.topics import Topic


def with_info(callback: Callable[[Any, dict], None]) -> Callable[..., None]:
    """Adapt a callback that takes a message and rclpy's information on it to every executor.

    rclpy gives that information to a callback whose signature needs two arguments. But the `EventsExecutor` then
    passes one, which is the pair.
    """

    def adapted(first: Any, second: dict | None = None) -> None:
        message, info = first if second is None else (first, second)
        callback(message, info)

    adapted.__signature__ = inspect.signature(lambda _message, _info: None)  # type: ignore[attr-defined]
    return adapted


class AnyReliability:
    """Subscribes reliably, and also by best effort from when a publisher offers no more until a reliable one sends.

    Args:
        node: It owns the subscriptions, which keep this object alive.
        topic: Its declaration.
        callback: Takes each message once, with rclpy's information on it.
        raw: Whether messages stay serialised.

    Attributes:
        reliable: The subscription that always exists.
    """

    def __init__(self, node: Node, topic: Topic, callback: Callable[[Any, dict], None], *, raw: bool) -> None:
        self._node = node
        self._topic = topic
        self._callback = callback
        self._raw = raw
        self._best_effort: Subscription | None = None
        self._heard_by_best_effort: set[int] = set()
        events = SubscriptionEventCallbacks(incompatible_qos=self._on_mismatch)
        on_message = with_info(self._on_reliable)
        self.reliable = node.create_subscription(
            topic.type, topic.name, on_message, topic.qos, raw=raw, event_callbacks=events
        )

    def _on_mismatch(self, _event: object) -> None:
        if self._best_effort is None:
            topic = self._topic._replace(reliable=False)
            self._best_effort = self._node.create_subscription(
                topic.type, topic.name, with_info(self._on_best_effort), topic.qos, raw=self._raw
            )

    def _on_best_effort(self, message: Any, info: dict) -> None:
        if self._best_effort is None:
            return
        if len(self._heard_by_best_effort) >= self._topic.depth:
            self._heard_by_best_effort.clear()
        self._heard_by_best_effort.add(info["source_timestamp"])
        self._callback(message, info)

    def _on_reliable(self, message: Any, info: dict) -> None:
        if self._best_effort is not None:  # it would hear this publisher too
            self._node.destroy_subscription(self._best_effort)
            self._best_effort = None
        if info["source_timestamp"] not in self._heard_by_best_effort:
            self._callback(message, info)
