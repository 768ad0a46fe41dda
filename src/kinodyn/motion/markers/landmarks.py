"""The places on the body where markers are stuck, and which label means which.

landmarks.csv says where on a segment each landmark usually lies (in mm, for a person of 1.75 m), how
far labs and people stray from that, and how it is spelled. A spelling is a regular expression for the
label in lower case, without punctuation or side. A starred landmark exists on both sides, and its row
describes the right one.

regions.csv does the same for whole parts of the body. Its spellings are the stems of words, so it
places a label such as "R.Post.Fem." roughly.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE
from kinodyn.errors import InvalidInput
from kinodyn.motion.markers.labels import Reading, model_outputs, names_within, readings, without_subject

TABLE_HEIGHT = 1.75
"""The height, in m, of the person whom the table describes."""

LEFT_OUT = ""
"""The name that a marker map gives to a marker that is to be ignored."""

_MILLIMETRES_PER_METRE = 1e3
_OTHER_SIDE = {"left": "right", "right": "left"}
_REMEMBERED_READINGS = 4096

_FEWEST_WITHOUT_REGIONS = 2  # landmarks on a segment; with fewer, labels that only name its region count too
_QUALIFIERS = (
    "(lat(eral)?|med(ial)?|ant(erior)?|post(erior)?|sup(erior)?|inf(erior)?|prox(imal)?|dist(al)?|"
    "up(per)?|low(er)?|top|bottom|front|rear|back|mid|in(ner)?|out(er)?|great(er)?|cluster|[lm]|[0-9])*"
)

# A set without markers on the pelvis's skin holds joint centres. There "knee" is the middle of the
# knee, and not the marker on its outside.
_ON_THE_PELVIS_SKIN = re.compile(r"asis|psis|sacrum|waist|iliac|pelvis_(cluster|girdle|region)")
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

    @property
    def side(self) -> str | None:
        """Either "left" or "right", or None on the midline."""
        first_word = self.name.partition("_")[0]
        return first_word if first_word in _OTHER_SIDE else None

    def opposite(self) -> "Landmark":
        """Return its twin on the other side. One on the midline is its own."""
        if self.side is None:
            return self
        name = _OTHER_SIDE[self.side] + self.name.removeprefix(self.side)
        return Landmark(name, int(OPPOSITE[self.segment]), MIRROR * self.position, self.spread)


class _Entry(NamedTuple):
    spellings: re.Pattern[str]
    landmark: Landmark


_Table = dict[str | None, list[_Entry]]  # by side


def identify(labels: Sequence[str], marker_map: Mapping[str, str] | None = None) -> dict[int, Landmark]:
    """Find the likeliest landmark of each label that has one. The arguments are those of `meanings`."""
    return {column: landmarks[0] for column, landmarks in meanings(labels, marker_map).items()}


def meanings(labels: Sequence[str], marker_map: Mapping[str, str] | None = None) -> dict[int, list[Landmark]]:
    """Find the landmarks that each label may stand for, likeliest first.

    Args:
        labels: Those of one person's markers.
        marker_map: From a file's label to a landmark's name or any known spelling. An empty name
            leaves that marker out.

    Returns:
        Landmarks by position in `labels`, for the labels that have any.

    Raises:
        InvalidInput: The marker map names something that is no landmark.
    """
    names = apply_marker_map(labels, marker_map or {})
    found = _look_up_all(names, synonyms={})
    if not any(_ON_THE_PELVIS_SKIN.search(landmarks[0].name) for landmarks in found.values()):
        found = _look_up_all(names, synonyms=_AS_JOINT_CENTRES)
    return found


def is_spelling(name: str) -> bool:
    """Tell whether a name, just as it stands, is a spelling of some landmark."""
    return any(_landmarks_spelled(reading) for reading in readings(name))


@cache
def all_regions() -> list[Landmark]:
    """List the regions of both sides and of the midline."""
    return [entry.landmark for entries in _region_table().values() for entry in entries]


def mapped_name(label: str, marker_map: Mapping[str, str]) -> str | None:
    """Return what a marker map calls a label, whatever its case or subject, or None if the map lacks it."""
    names = {key.strip().casefold(): name or LEFT_OUT for key, name in marker_map.items()}
    key = label.strip().casefold()
    return names.get(key, names.get(without_subject(key)))


def apply_marker_map(labels: Sequence[str], marker_map: Mapping[str, str]) -> list[str]:
    """Return the name to look up for each label, which is `LEFT_OUT` for a point that is no marker of the body."""
    _require_landmarks(marker_map)
    not_markers = model_outputs(labels)
    names = []
    for label in labels:
        name = mapped_name(label, marker_map)
        if name is None:
            name = LEFT_OUT if label in not_markers else label
        names.append(name)
    return names


def _require_landmarks(marker_map: Mapping[str, str]) -> None:
    for label, name in marker_map.items():
        if name and not _look_up(name, synonyms={}):
            entries = _landmark_table()[None] + _landmark_table()["right"]
            known = ", ".join(entry.landmark.name for entry in entries)
            raise InvalidInput(
                f"the marker map calls {label!r} {name!r}, which is no landmark; use one of {known}, "
                "or the same with left_"
            )


def _look_up_all(names: Sequence[str], synonyms: Mapping[str, str]) -> dict[int, list[Landmark]]:
    """Find the names' landmarks, and the regions of other names where a segment would have too few."""
    exact = [_look_up(name, synonyms) for name in names]
    on_segment = Counter(landmarks[0].segment for landmarks in exact if landmarks)
    found = {}
    for index, name in enumerate(names):
        if exact[index]:
            found[index] = exact[index]
            continue
        regions = _distinct(_regions(name))
        if regions and on_segment[regions[0].segment] < _FEWEST_WITHOUT_REGIONS:
            found[index] = regions
    return found


def _look_up(label: str, synonyms: Mapping[str, str]) -> list[Landmark]:
    for name in names_within(label):
        respelled = (Reading(side, synonyms.get(spelling, spelling)) for side, spelling in readings(name))
        landmarks = _distinct(landmark for reading in respelled for landmark in _landmarks_spelled(reading))
        if landmarks:
            return landmarks
    return []


@lru_cache(_REMEMBERED_READINGS)
def _landmarks_spelled(reading: Reading) -> tuple[Landmark, ...]:
    spelling = reading.spelling.replace("_", "")
    return tuple(entry.landmark for entry in _landmark_table()[reading.side] if entry.spellings.fullmatch(spelling))


def _regions(label: str) -> Iterator[Landmark]:
    """Yield the regions whose word a label begins with, after its side and words such as "lateral"."""
    table = _region_table()
    for name in names_within(label):
        for side, spelling in readings(name):
            entries = table[side] + table[None] if side else table[None]
            yield from (entry.landmark for entry in entries if entry.spellings.match(spelling))


def _distinct(landmarks: Iterator[Landmark]) -> list[Landmark]:
    return list({landmark.name: landmark for landmark in landmarks}.values())


@cache
def _landmark_table() -> _Table:
    return _read_table("landmarks.csv", pattern="{name}|{spellings}")


@cache
def _region_table() -> _Table:
    return _read_table("regions.csv", pattern=_QUALIFIERS + "({spellings})")


def _read_table(file_name: str, pattern: str) -> _Table:
    """Read a table's entries for the right side, the left side and the midline (None).

    Args:
        file_name: Of a table beside this module.
        pattern: Makes a regular expression of a row's `name` and `spellings`.
    """
    text = (files(__package__) / file_name).read_text("utf-8")
    table: _Table = {"right": [], "left": [], None: []}
    for row in csv.DictReader(text.splitlines()):
        name = row["landmark"].removeprefix("*")
        spellings = re.compile(pattern.format(name=name.replace("_", ""), spellings=row["spellings"]))
        position = np.array([float(row[axis]) for axis in "xyz"]) / _MILLIMETRES_PER_METRE
        spread = np.array([float(row[f"spread_{axis}"]) for axis in "xyz"]) / _MILLIMETRES_PER_METRE
        if row["landmark"].startswith("*"):
            right = Landmark(f"right_{name}", _right_segment(row["segment"]), position, spread)
            table["right"].append(_Entry(spellings, right))
            table["left"].append(_Entry(spellings, right.opposite()))
        else:
            midline = Landmark(name, INDEX[row["segment"]], position, spread)
            table[None].append(_Entry(spellings, midline))
    return table


def _right_segment(segment: str) -> int:
    """Return the index of a limb's segment on the right, or of the trunk's, which both sides share."""
    return INDEX[segment] if segment in INDEX else INDEX[f"right_{segment}"]
