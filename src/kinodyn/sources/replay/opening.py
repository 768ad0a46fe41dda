"""From a path and the name of a source to what is played."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, cast

from kinodyn.formats import MARKER_READERS, READERS, is_bag, read_motion
from kinodyn.formats.bag.messages import Messages
from kinodyn.formats.bag.points.rehearsal import rehearse
from kinodyn.formats.bag.points.topics import Source, joint_topics, marker_topics
from kinodyn.formats.bag.recording import holds_our_poses, pose_topics
from kinodyn.formats.bag.storage import BAG, open_bag
from kinodyn.formats.marker_map import marker_map_of
from kinodyn.formats.options import takes_keyword
from kinodyn.motion.motion import Motion
from kinodyn.sources.replay.playback import Programme
from kinodyn.sources.replay.poses import Decoder, fitted_poses, recorded_poses
from kinodyn.sources.replay.rehearsal import Rehearsal, as_captured

_ONLY_THE_MOTION = "A rehearsal sends only the motion, without the bag's sensors, marks or loads that were taken up."
_CHOICES = ("skeleton", "person")  # the options that a reader refuses if they do not apply to it


def open_programme(path: Path, source: str, messages: Messages, decode: Decoder, **reading: Any) -> Programme:
    """Read what is needed to start playing a recording.

    Args:
        path: Anything that `read_motion` reads.
        source: "xsens" to play poses, or "markers", "joints" or "tf" to play what such a capture system would send.
        messages: Builds the poses and what goes with them.
        decode: Reads those from a bag, into the same classes.
        reading: `height`, `skeleton`, `marker_map`, `up_axis` and `person`. Each is used where it applies.

    Raises:
        KinodynError: The recording or an option cannot be used.
    """
    if source != "xsens":
        return _rehearsal(path, cast(Source, source), reading)
    if holds_our_poses(path):
        return recorded_poses(path, messages, decode)
    motion = _read(path, reading)
    return fitted_poses(motion, messages)


def _rehearsal(path: Path, source: Source, reading: dict[str, Any]) -> Rehearsal:
    skeleton = reading.get("skeleton")
    person = reading.get("person")
    marker_map = marker_map_of(reading.get("marker_map"))
    notes = (_ONLY_THE_MOTION,) if holds_our_poses(path) else ()
    if _holds_messages_of(source, path, marker_map):
        own = partial(rehearse, path, source, BAG, skeleton=skeleton, marker_map=marker_map, person=person)
        return Rehearsal(own, notes)
    motion = _read(path, reading)
    seen = partial(as_captured, motion, source, skeleton, reading.get("up_axis"), person)
    return Rehearsal(seen, (*motion.notes, *notes))


def _holds_messages_of(source: Source, path: Path, marker_map: Mapping[str, str] | None) -> bool:
    """Tell whether a recording has a source's own markers, joints or frames, which then need no fit."""
    if not is_bag(path):
        return source == "markers" and path.suffix.lower() in MARKER_READERS
    with open_bag(path) as bag:
        if source == "markers":
            return bool(marker_topics(bag, marker_map))
        if source == "joints":
            return bool(joint_topics(bag))
        return not (pose_topics(bag) or marker_topics(bag, marker_map) or joint_topics(bag, by_name_only=True))


def _read(path: Path, reading: dict[str, Any]) -> Motion:
    refused = set(_CHOICES) - _choices_of(path)
    return read_motion(path, **{name: value for name, value in reading.items() if name not in refused})


def _choices_of(path: Path) -> set[str]:
    """Return those of `_CHOICES` that apply to a recording."""
    if is_bag(path):
        with open_bag(path) as bag:
            if pose_topics(bag):
                return set()
            return set(_CHOICES) if joint_topics(bag) else {"person"}
    if import_reader := READERS.get(path.suffix.lower()):
        return {name for name in _CHOICES if takes_keyword(import_reader(), name)}
    return {"person"}
