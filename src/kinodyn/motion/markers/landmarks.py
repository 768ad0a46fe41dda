"""Recognising marker labels.

landmarks.csv says where on a segment each landmark usually lies (in mm, for a person of 1.75 m), how
far labs and people stray from that, and how it is spelled. A spelling is a regular expression for the
label in lower case, without punctuation or side. A starred landmark exists on both sides, and its row
describes the right one.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.errors import InvalidInput, UnusableMotion

TABLE_HEIGHT = 1.75

_SIDES = {"right": "right", "left": "left", "r": "right", "l": "left", "rt": "right", "lt": "left"}
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_PELVIS_SURFACE = re.compile(r"asis|psis|sacrum|waist|iliac|pelvis_cluster")
_XSENS_PREFIX = re.compile(r"^p(?=Right|Left|Sacrum|PX$|IJ$|[CTL]\d+Spinal|TopOfHead|BackOfHead)")

# Without markers on the pelvis's skin, a label that only names a joint is that joint's centre.
_BARE_JOINTS = {
    **{joint: f"{joint}_centre" for joint in ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")},
    "foot": "forefoot",
}


class Landmark(NamedTuple):
    """A place for a marker: its segment's index, and its usual position and spread there, in m."""

    name: str
    segment: int
    position: np.ndarray
    spread: np.ndarray


class _Row(NamedTuple):
    spelling: re.Pattern[str]
    landmark: Landmark


@cache
def _table() -> dict[str | None, list[_Row]]:
    """Return the rows for the right side, the left side and the midline (None)."""
    table: dict[str | None, list[_Row]] = {"right": [], "left": [], None: []}
    for row in csv.DictReader((files(__package__) / "landmarks.csv").read_text("utf-8").splitlines()):
        name = row["landmark"].lstrip("*")
        spelling = re.compile(f"{name.replace('_', '')}|{row['spellings']}")
        position, spread = (np.array([float(row[key + a]) for a in "xyz"]) / 1e3 for key in ("", "spread_"))
        for side in ("right", "left") if name != row["landmark"] else (None,):
            segment = INDEX.get(f"{side}_{row['segment']}") or INDEX[row["segment"]]
            placed = MIRROR * position if side == "left" else position
            table[side].append(_Row(spelling, Landmark(f"{side}_{name}" if side else name, segment, placed, spread)))
    return table


def _readings(label: str) -> Iterator[tuple[str | None, str]]:
    """Yield the ways to split a label into a side and a spelling, likeliest first."""
    label = _XSENS_PREFIX.sub("", label.rpartition(":")[2].strip()).removesuffix("_study")
    words = [word.lower() for word in _WORDS.findall(label)]
    whole = "".join(words)
    yield None, whole
    for at, word in enumerate(words):
        if word in _SIDES:
            yield _SIDES[word], "".join(words[:at] + words[at + 1 :])
    for mark, side in _SIDES.items():
        if whole.startswith(mark):
            yield side, whole.removeprefix(mark)
    for mark, side in _SIDES.items():
        if whole.endswith(mark) and len(whole) > len(mark) + 2:
            yield side, whole.removesuffix(mark)


def _recognise(label: str, synonyms: Mapping[str, str]) -> Landmark | None:
    for side, spelling in _readings(label):
        spelling = synonyms.get(spelling, spelling).replace("_", "")
        for row in _table()[side]:
            if row.spelling.fullmatch(spelling):
                return row.landmark
    return None


def identify(labels: Sequence[str], marker_map: Mapping[str, str] | None = None) -> dict[int, Landmark]:
    """Find the landmark of each label that has one.

    Args:
        labels: A file's marker labels.
        marker_map: From a file's label to a landmark's name or any known spelling. An empty name
            leaves that marker out.

    Returns:
        Landmarks by position in `labels`.
    """
    renamed = {label.strip().casefold(): name for label, name in (marker_map or {}).items()}
    for label, name in renamed.items():
        if name and not _recognise(name, {}):
            known = ", ".join(row.landmark.name for side in (None, "right") for row in _table()[side])
            raise InvalidInput(
                f"the marker map calls {label!r} {name!r}, which is no landmark; use one of {known}, "
                "or the same with left_"
            )
    keys = [label.strip().casefold() for label in labels]
    short = [key.rpartition(":")[2] for key in keys]
    axes = _bone_axes(set(short))
    names = [
        renamed.get(key, renamed.get(bare, "" if bare in axes else label))
        for key, bare, label in zip(keys, short, labels, strict=True)
    ]

    def recognise_all(synonyms: Mapping[str, str]) -> dict[int, Landmark]:
        return {at: found for at, name in enumerate(names) if (found := _recognise(name or "", synonyms))}

    found = recognise_all({})
    if not any(_PELVIS_SURFACE.search(landmark.name) for landmark in found.values()):
        found = recognise_all(_BARE_JOINTS)
    _refuse_several_people([labels[at] for at in found])
    return found


def _bone_axes(labels: set[str]) -> set[str]:
    """Return the points that Vicon's models add to draw a bone's axes, some of which read like markers."""
    axes = {f"{side}tib{axis}" for side in "lr" for axis in "0123" if f"{side}hdf0" in labels}  # Oxford foot
    for stem in {label[:3] for label in labels}:
        if (bone := {stem + axis for axis in "oalp"}) <= labels:  # Plug-in Gait
            axes |= bone
    return axes


def _refuse_several_people(labels: Sequence[str]) -> None:
    counts = Counter(label.rpartition(":")[0] for label in labels if ":" in label)
    people = sorted(person for person, count in counts.items() if count >= 8)
    if len(people) > 1:
        raise UnusableMotion(
            f"the file holds markers of several people ({', '.join(people)}); export one of them, "
            "or leave the others' markers out with a marker map"
        )
