"""What the columns of a Motive take hold: markers, and the bones of skeletons."""

import re
from itertools import zip_longest
from typing import NamedTuple

from kinodyn.formats.limits import Malformed
from kinodyn.formats.motive.header import Header

_UNLABELLED = re.compile(r"(?i)unlabell?ed(\b|_)|$")
_BONE_NAME = re.compile(r"(?:(.+)[:_])?(.+)")

_LIMBS = {
    "thigh": "upper_leg",
    "shin": "lower_leg",
    "foot": "foot",
    "toe": "toe",
    "uarm": "upper_arm",
    "farm": "forearm",
    "hand": "hand",
}
_SEGMENTS = {
    "hip": "pelvis",
    "chest": "t8",
    "head": "head",
    **{f"{side[0]}{bone}": f"{side}_{segment}" for side in ("left", "right") for bone, segment in _LIMBS.items()},
}
"""Our segments, by the names of Motive's bones in lower case."""


class Track(NamedTuple):
    """Columns that start with X, Y and Z, and what the lines above call them.

    Attributes:
        column: The first of them.
        kind: In lower case, such as "marker", "bone marker" or "rigid body".
        name: Such as "Ann:LKNE".
        quantity: "position", "quaternion", or "rotation" for Euler angles.
    """

    column: int
    kind: str
    name: str
    quantity: str


class Bone(NamedTuple):
    """One of our segments in a skeleton, with the X columns of its position and, if it has one, its quaternion."""

    skeleton: str
    segment: str
    position: int
    quaternion: int | None


def list_tracks(header: Header) -> list[Track]:
    """List the vectors of a row. Between their names and their quantities stand lines of ids and parents."""
    *above, last = header.lines
    described = [line for line in above if not line[0]]
    if len(described) < 3:
        raise Malformed("its header lacks the lines that give each column's type, name and quantity")
    kinds, names, *_, quantities = described
    axes = [axis.upper() for axis in last]
    tracks = []
    for column, (kind, name, quantity) in enumerate(zip_longest(kinds, names, quantities, fillvalue="")):
        if axes[column : column + 3] == ["X", "Y", "Z"]:
            is_quaternion = axes[column + 3 : column + 4] == ["W"]
            tracks.append(Track(column, kind.lower(), name, "quaternion" if is_quaternion else quantity.lower()))
    return tracks


def labelled_markers(tracks: list[Track]) -> list[Track]:
    """Choose the labelled markers. Where a model expects one stands in only for a marker that was not exported."""
    labelled = [track for track in tracks if track.quantity == "position" and not _UNLABELLED.match(track.name)]
    captured = [track for track in labelled if track.kind == "marker"]
    names = {track.name for track in captured}
    return captured + [track for track in labelled if "marker" in track.kind and track.name not in names]


def bones_without_markers(tracks: list[Track], markers: list[Track]) -> list[Bone]:
    """Choose the bones of those skeletons whose markers were not exported."""
    quaternions = {track.name: track.column for track in tracks if track.quantity == "quaternion"}
    positions = {track.name: track.column for track in tracks if (track.kind, track.quantity) == ("bone", "position")}
    parts = {name: match.groups("") for name in positions if (match := _BONE_NAME.fullmatch(name))}
    skeletons = {skeleton for skeleton, bone in parts.values() if bone.lower() == "lthigh"}
    bones = []
    for skeleton in sorted(skeletons):
        if any(marker.name.startswith((f"{skeleton}:", f"{skeleton}_")) for marker in markers):
            continue
        segments = {name: _SEGMENTS.get(bone.lower()) for name, (owner, bone) in parts.items() if owner == skeleton}
        segments |= dict.fromkeys({skeleton, f"{skeleton}:{skeleton}"} & set(positions), "pelvis")
        for name, segment in segments.items():
            if segment:
                bones.append(Bone(skeleton, segment, positions[name], quaternions.get(name)))
    return bones
