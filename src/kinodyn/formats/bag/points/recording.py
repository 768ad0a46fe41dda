"""The motion in a bag of markers, joints or a skeleton's frames, fitted as a whole file is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points import marker_array, mocap4ros2, pose_array, tf
from kinodyn.formats.bag.points.topics import Capture, joint_topics, marker_topics, read_topic, read_transforms
from kinodyn.formats.bag.points.trajectories import in_order, trajectories
from kinodyn.formats.bag.storage import LINK_STATES, POSES, Bag, open_bag
from kinodyn.motion.animation.joint_clip import motion_from_joints
from kinodyn.motion.animation.people import choose_person
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.motion import Motion
from kinodyn.motion.window import Window

_MOTION_TYPES = (POSES, LINK_STATES, marker_array.MESSAGE_TYPE, mocap4ros2.MESSAGE_TYPES[0], pose_array.MESSAGE_TYPE)


def read_capture_bag(
    path: Path,
    window: Window,
    *,
    marker_map: Mapping[str, str] | None = None,
    objects: Sequence[str] = (),
    skeleton: str | Sequence[str | None] | None = None,
    person: str | None = None,
    world_frame: str | None = None,
    height: float | None = None,
    up_axis: str | None = None,
    mirrored: Mirrored | None = None,
) -> Motion:
    """Fit the body to a bag's markers, or else to its joints, or else to the frames of a skeleton on /tf.

    Args:
        path: The bag.
        window: The part to fit, in s after the first frame's stamp.
        marker_map: From markers' labels to landmarks, or from frames' names to joints.
        objects: The labels of carried objects' markers.
        skeleton: The order of the joints. With it, joints prevail over markers.
        person: A topic's namespace, the name before the markers' labels, or a skeleton's id.
        world_frame: For /tf, a fixed frame; by default the root of the tree.
        height: The person's, in m. It sets the scale where the points contradict it.
        up_axis: A key of `TO_Z_UP`; found from the motion by default.
        mirrored: What to correct if the points show a mirror image, which is otherwise refused.
    """
    with open_bag(path) as bag:
        capture = find_capture(bag, marker_map, person, world_frame, wants_joints=skeleton is not None)
        markers = trajectories(capture.arrivals)
    for option, value, source in (("skeleton", skeleton, "joints"), ("world_frame", world_frame, "tf")):
        if value is not None and capture.source != source:
            raise InvalidInput(f"the option {option!r} does not apply to {path}, whose motion is on {capture.topic}")

    markers = window.cut(markers)
    hints: dict[str, Any] = {"height": height, "up_axis": up_axis, "mirrored": mirrored}
    if capture.source == "markers":
        motion = fit_markers(markers, marker_map=marker_map, objects=objects, person=capture.person, **hints)
    else:
        choose_person(["1"], capture.person)
        order = markers.names if capture.source == "tf" else skeleton
        motion = motion_from_joints(markers.time, markers.points, order, **hints)
    motion = motion.with_faults(markers.faults)
    notes = (*capture.notes, *markers.notes, *motion.notes)
    return replace(motion, notes=notes, frame_numbers=markers.frame_numbers, time_cut_off=markers.time_cut_off)


def find_capture(
    bag: Bag,
    marker_map: Mapping[str, str] | None = None,
    person: str | None = None,
    world_frame: str | None = None,
    *,
    wants_joints: bool = False,
) -> Capture:
    """Read the best of what a bag holds. Markers give the best fit, and a topic of unknown name is the last resort."""
    topics = joint_topics(bag) if wants_joints else []
    topics = topics or marker_topics(bag, marker_map) or joint_topics(bag, by_name_only=True)
    if topics:
        return read_topic(bag, topics, person)
    why_not_tf = ""
    if bag.topics(tf.MESSAGE_TYPE):
        found = read_transforms(bag, marker_map, person, world_frame)
        if isinstance(found, Capture):
            return found
        why_not_tf = f"; as for /tf, {found}"
    if topics := joint_topics(bag):
        return read_topic(bag, topics, person)
    raise bag.lacks(f"motion, which is a {', a '.join(_MOTION_TYPES)} or a skeleton on /tf{why_not_tf}")


def first_stamp(bag: Bag) -> int:
    """Return the stamp at which the clock of the bag's `Motion` reads 0, in ns."""
    frames, _ = in_order(find_capture(bag).arrivals)
    if not frames:
        raise bag.lacks("frame that shows anything")
    return frames[0].stamp
