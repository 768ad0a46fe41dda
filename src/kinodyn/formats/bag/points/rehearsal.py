"""Any recording as the messages of a capture system, so that a live source can be tried without one."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np

from kinodyn.errors import InvalidInput, KinodynError
from kinodyn.formats import BAG_ENDINGS, MARKER_READERS, is_bag, read_markers, read_motion
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.bag.messages import WORLD, Messages
from kinodyn.formats.bag.points import marker_array, pose_array, tf
from kinodyn.formats.bag.points.builders import (
    build_marker_array,
    build_pose_array,
    build_transforms,
    rebuilt,
    restamp,
)
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.simulated import ROS4HRI_PARENTS, joint_positions, ros4hri_placements, worn_markers
from kinodyn.formats.bag.points.tf.recorded import skeleton_messages
from kinodyn.formats.bag.points.topics import Source, joint_topics, marker_topics, read_topic
from kinodyn.formats.bag.points.trajectories import in_order
from kinodyn.formats.bag.storage import Bag, BagWriter, open_bag, serialize
from kinodyn.formats.marker_map import marker_map_of
from kinodyn.motion.animation.joint_orders import presets_named
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

__all__ = ["Rehearsed", "rehearse", "rehearse_motion", "restamp", "write_rehearsal"]

Rehearsed = tuple[int, str, Any]
"""A stamp in ns, a topic and a message."""

BODY_ID = "rehearsal"

_DEFAULT_SKELETON = "smpl"


def rehearse(
    path: Path,
    source: Source,
    messages: Messages,
    *,
    skeleton: str | None = None,
    height: float | None = None,
    marker_map: Mapping[str, str] | str | PathLike[str] | None = None,
    person: str | None = None,
) -> Iterator[Rehearsed]:
    """Read a recording now, and return the messages that a source would send of it, in order of their stamps.

    A marker file gives its own markers, in m and in its own axes. So does a bag that holds the source's topic, as it
    gives its own joints or transforms. Anything else is fitted first; see `rehearse_motion`. Each message is built
    when it is asked for. Those for /tf_static come first, and want a publisher that latches.

    Args:
        path: Anything that `read_motion` reads.
        source: Which messages to build.
        messages: Builds them.
        skeleton: The order of the joints to send, and of a clip's own if that cannot be told.
        height: The person's, in m, for the fit.
        marker_map: For the fit of markers, or the names of a bag's frames.
        person: Whom to fit, or whose topic to take, where the recording holds several people.

    Raises:
        KinodynError: The recording or an argument cannot be used.
    """
    _check_choices(source, skeleton)
    path = Path(path)
    marker_map = marker_map_of(marker_map)
    if is_bag(path):
        with open_bag(path) as bag:
            if own := _own_messages(bag, source, messages, marker_map, person):
                return own
    elif source == "markers" and path.suffix.lower() in MARKER_READERS:
        return _marker_arrays(read_markers(path), messages)
    motion = _read_motion(path, skeleton, height=height, marker_map=marker_map, person=person)
    return rehearse_motion(motion, source, messages, skeleton=skeleton)


def rehearse_motion(
    motion: Motion, source: Source, messages: Messages, *, skeleton: str | None = None
) -> Iterator[Rehearsed]:
    """Return a motion as 50 markers on the body, as joints in a preset's order, or as a tree of ROS4HRI's frames.

    The stamps are the motion's times, moved only if negative. On /tf, a frame without a pose gives no message.
    """
    _check_choices(source, skeleton)
    if source == "markers":
        return _marker_arrays(worn_markers(motion), messages)
    if source == "joints":
        positions = joint_positions(motion, skeleton or _DEFAULT_SKELETON)
        frames = map(PointFrame, _stamps(motion.time), repeat(()), positions)
        return _built(frames, source, messages)

    parents = [f"{parent}_{BODY_ID}" if parent else WORLD for parent in ROS4HRI_PARENTS.values()]
    children = [f"{child}_{BODY_ID}" for child in ROS4HRI_PARENTS]
    valid = motion.valid
    stamps = np.array(_stamps(motion.time))[valid].tolist()
    return (
        (stamp, tf.TOPIC, build_transforms(messages, stamp, zip(parents, children, placements.tolist(), strict=True)))
        for stamp, placements in zip(stamps, ros4hri_placements(motion[valid]), strict=True)
    )


def write_rehearsal(path: Path, rehearsed: Iterable[Rehearsed]) -> None:
    """Write messages that `storage.BAG` built as one .mcap or .db3 file, each as if received at its stamp."""
    storage = path.suffix.lower()
    if storage not in BAG_ENDINGS:
        raise InvalidInput(f"{path} is no bag's name; it must end in {' or '.join(BAG_ENDINGS)}")
    with atomic_path(path, sqlite3.Error) as scratch:
        folder = scratch.with_name("bag")
        writer = BagWriter(folder, storage)
        for stamp, topic, message in rehearsed:
            writer.write(f"/{topic.lstrip('/')}", message.__msgtype__, stamp, serialize(message))
        writer.close()
        (folder / f"bag{storage}").replace(scratch)


def _check_choices(source: str, skeleton: str | None) -> None:
    if source not in get_args(Source):
        raise InvalidInput(f"the source to rehearse is {source!r}; give one of {', '.join(get_args(Source))}")
    if source == "joints" and skeleton:
        presets_named(skeleton)


def _read_motion(path: Path, skeleton: str | None, **options: Any) -> Motion:
    """Read a recording. The order that is to be sent is taken for its own only if it cannot be read otherwise."""
    try:
        return read_motion(path, **options)
    except InvalidInput:
        if skeleton:
            with suppress(KinodynError):
                return read_motion(path, skeleton=skeleton, **options)
        raise


def _stamps(time: np.ndarray) -> list[int]:
    return np.round((time - min(time[0], 0.0)) * 1e9).astype(np.int64).tolist()


def _marker_arrays(markers: Markers, messages: Messages) -> Iterator[Rehearsed]:
    points = markers.points * (markers.unit or 1.0)
    return _built(map(PointFrame, _stamps(markers.time), repeat(markers.names), points), "markers", messages)


def _built(frames: Iterable[PointFrame], source: Source, messages: Messages) -> Iterator[Rehearsed]:
    if source == "markers":
        return ((frame.stamp, marker_array.TOPIC, build_marker_array(messages, frame)) for frame in frames)
    return ((frame.stamp, pose_array.TOPIC, build_pose_array(messages, frame)) for frame in frames)


def _own_messages(
    bag: Bag, source: Source, messages: Messages, marker_map: Mapping[str, str] | None, person: str | None
) -> Iterator[Rehearsed] | None:
    """Return the first lap of the source's topic, if the bag has it.

    Markers and joints are built anew from their labels, places and stamps, since the bag's message may be
    mocap4ros2's or an older distribution's.
    """
    if source == "tf":
        own = skeleton_messages(bag, marker_map)
        topic = {True: tf.STATIC_TOPIC, False: tf.TOPIC}
        return ((each.time, topic[each.is_static], rebuilt(messages, each.message)) for each in own) if own else None
    topics = marker_topics(bag, marker_map) if source == "markers" else joint_topics(bag)
    if not topics:
        return None
    frames, _ = in_order(read_topic(bag, topics, person).arrivals)
    return _built(frames, source, messages)
