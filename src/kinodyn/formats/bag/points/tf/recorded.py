"""A skeleton's frames in a bag."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from kinodyn.formats.bag.messages import nanoseconds
from kinodyn.formats.bag.points.tf.frames import MESSAGE_TYPE, STATIC_TOPIC
from kinodyn.formats.bag.points.tf.names import FrameNames, are_our_own
from kinodyn.formats.bag.points.tf.tree import RESTART
from kinodyn.formats.bag.storage import Bag, typestore
from kinodyn.motion.animation.joint_presets import LEG_JOINTS


class Recorded(NamedTuple):
    """A `TFMessage`, its time in ns, and whether it came on /tf_static."""

    message: Any
    time: int
    is_static: bool


def transform_messages(bag: Bag) -> Iterator[Recorded]:
    """Yield the messages of any namespace with the times of their recording, the static ones first."""
    topics = bag.topics(MESSAGE_TYPE)
    static = [topic for topic in topics if f"/{topic.topic}".endswith(STATIC_TOPIC)]
    moving = [topic for topic in topics if topic not in static]
    for group in (static, moving):
        for topic, received, data in bag.reader.messages(group) if group else ():
            yield Recorded(typestore().deserialize_cdr(data, topic.msgtype), received, group is static)


def skeleton_messages(bag: Bag, frame_map: Mapping[str, str] | None) -> list[Recorded]:
    """Return what a live source would need of a bag's first lap, timed by the stamps; nothing if it has no skeleton.

    That is the static transforms, and then those on the way to a skeleton's frames. Others may keep another clock.
    """
    recorded = [each for each in transform_messages(bag) if not are_our_own(map(_child, each.message.transforms))]
    needed = _frames_above_skeletons(recorded, FrameNames(frame_map or {})) if recorded else set()
    moving = []
    latest: dict[str, int] = {}
    for message, received, is_static in recorded:
        if is_static:
            continue
        message.transforms = [transform for transform in message.transforms if _child(transform) in needed]
        if not message.transforms:
            continue
        frame = _child(message.transforms[0])
        stamp = nanoseconds(message.transforms[0].header.stamp)
        if stamp < latest.get(frame, stamp) - RESTART:
            break
        latest[frame] = stamp
        moving.append(Recorded(message, received, is_static=False))
    if not moving:
        return []
    if any(latest.values()):
        moving = [each._replace(time=nanoseconds(each.message.transforms[0].header.stamp)) for each in moving]
    moving.sort(key=attrgetter("time"))
    return [each._replace(time=moving[0].time) for each in recorded if each.is_static] + moving


def _frames_above_skeletons(recorded: Sequence[Recorded], names: FrameNames) -> set[str]:
    parents = defaultdict(set)
    for each in recorded:
        for transform in each.message.transforms:
            parents[_child(transform)].add(transform.header.frame_id.lstrip("/"))
    joints = {frame: joint.name for frame in parents if (joint := names.joint_at(frame))}
    frames = set(joints) if set(joints.values()) >= LEG_JOINTS else set()
    while further := {parent for frame in frames for parent in parents[frame]} - frames:
        frames |= further
    return frames


def _child(transform: Any) -> str:
    return transform.child_frame_id.lstrip("/")
