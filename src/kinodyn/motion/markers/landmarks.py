"""The places on the body where markers are stuck, and which label means which.

landmarks.csv says where on a segment each landmark usually lies (in mm, for a person of 1.75 m), how
far labs and people stray from that, and how it is spelled. A spelling is a regular expression for the
label in lower case, without punctuation or side. A starred landmark exists on both sides, and its row
describes the right one.
"""

import csv
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.errors import InvalidInput
from kinodyn.motion.markers.labels import bone_axes, readings, require_one_person, without_subject

TABLE_HEIGHT = 1.75
"""The height, in m, of the person whom the table describes."""

_MILLIMETRES_PER_METRE = 1e3
_LEFT_OUT = ""

# A set without markers on the pelvis's skin holds joint centres. There "knee" is the middle of the
# knee, and not the marker on its outside.
_ON_THE_PELVIS_SKIN = re.compile(r"asis|psis|sacrum|waist|iliac|pelvis_cluster")
_AS_JOINT_CENTRES = {
    "hip": "hip_centre",
    "knee": "knee_centre",
    "ankle": "ankle_centre",
    "foot": "forefoot",
    "shoulder": "shoulder_centre",
    "elbow": "elbow_centre",
    "wrist": "wrist_centre",
}


class Landmark(NamedTuple):
    """A place on the body for a marker.

    Attributes:
        name: Such as "sacrum" or "left_heel".
        segment: The index of the segment that carries it.
        position: Where it usually lies in that segment's frame, in m at `TABLE_HEIGHT`, shape (3,).
        spread: The standard deviation of that position along each axis, in m, shape (3,).
    """

    name: str
    segment: int
    position: np.ndarray
    spread: np.ndarray


class _Entry(NamedTuple):
    spellings: re.Pattern[str]
    landmark: Landmark


def identify(labels: Sequence[str], marker_map: Mapping[str, str] | None = None) -> dict[int, Landmark]:
    """Find the landmark of each label that has one.

    Args:
        labels: A file's marker labels.
        marker_map: From a file's label to a landmark's name or any known spelling. An empty name
            leaves that marker out.

    Returns:
        Landmarks by position in `labels`.

    Raises:
        InvalidInput: The marker map names something that is no landmark.
        UnusableMotion: The labels belong to several people.
    """
    names = _apply_marker_map(labels, marker_map or {})
    found = _recognise_all(names, synonyms={})
    if not any(_ON_THE_PELVIS_SKIN.search(landmark.name) for landmark in found.values()):
        found = _recognise_all(names, synonyms=_AS_JOINT_CENTRES)
    require_one_person([labels[index] for index in found])
    return found


def _apply_marker_map(labels: Sequence[str], marker_map: Mapping[str, str]) -> list[str]:
    """Return the name to look up for each label, which is empty for a point to leave out."""
    renamed = {label.strip().casefold(): name or _LEFT_OUT for label, name in marker_map.items()}
    _require_landmarks(renamed)
    keys = [label.strip().casefold() for label in labels]
    not_markers = bone_axes({without_subject(key) for key in keys})

    names = []
    for label, key in zip(labels, keys, strict=True):
        short_key = without_subject(key)
        if key in renamed:
            names.append(renamed[key])
        elif short_key in renamed:
            names.append(renamed[short_key])
        elif short_key in not_markers:
            names.append(_LEFT_OUT)
        else:
            names.append(label)
    return names


def _require_landmarks(marker_map: Mapping[str, str]) -> None:
    for label, name in marker_map.items():
        if name != _LEFT_OUT and _recognise(name, synonyms={}) is None:
            entries = _table()[None] + _table()["right"]
            known = ", ".join(entry.landmark.name for entry in entries)
            raise InvalidInput(
                f"the marker map calls {label!r} {name!r}, which is no landmark; use one of {known}, "
                "or the same with left_"
            )


def _recognise_all(names: Sequence[str], synonyms: Mapping[str, str]) -> dict[int, Landmark]:
    found = {}
    for index, name in enumerate(names):
        landmark = _recognise(name, synonyms)
        if landmark is not None:
            found[index] = landmark
    return found


def _recognise(name: str, synonyms: Mapping[str, str]) -> Landmark | None:
    for reading in readings(name):
        spelling = synonyms.get(reading.spelling, reading.spelling).replace("_", "")
        for entry in _table()[reading.side]:
            if entry.spellings.fullmatch(spelling):
                return entry.landmark
    return None


@cache
def _table() -> dict[str | None, list[_Entry]]:
    """Read landmarks.csv into entries for the right side, the left side and the midline (None)."""
    text = (files(__package__) / "landmarks.csv").read_text("utf-8")
    table: dict[str | None, list[_Entry]] = {"right": [], "left": [], None: []}
    for row in csv.DictReader(text.splitlines()):
        name = row["landmark"].removeprefix("*")
        spellings = re.compile(f"{name.replace('_', '')}|{row['spellings']}")
        position = np.array([float(row[axis]) for axis in "xyz"]) / _MILLIMETRES_PER_METRE
        spread = np.array([float(row[f"spread_{axis}"]) for axis in "xyz"]) / _MILLIMETRES_PER_METRE
        if row["landmark"].startswith("*"):
            right = Landmark(f"right_{name}", _segment_on("right", row["segment"]), position, spread)
            left = Landmark(f"left_{name}", _segment_on("left", row["segment"]), MIRROR * position, spread)
            table["right"].append(_Entry(spellings, right))
            table["left"].append(_Entry(spellings, left))
        else:
            midline = Landmark(name, INDEX[row["segment"]], position, spread)
            table[None].append(_Entry(spellings, midline))
    return table


def _segment_on(side: str, segment: str) -> int:
    """Return the index of a limb's segment on one side, or of the trunk's, which both sides share."""
    return INDEX[segment] if segment in INDEX else INDEX[f"{side}_{segment}"]
