"""Labelled markers in a `visualization_msgs/MarkerArray`.

Building the fifty `Marker`s of a frame takes rclpy milliseconds, so the message is read from its bytes. What they say
of each marker but its place and stamp seldom changes, so the labels are worked out once and remembered.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points import cdr
from kinodyn.formats.bag.points.cdr import (
    BROKEN,
    DOUBLE,
    WORD,
    read_bits,
    read_pose,
    read_stamp,
    skip,
    skip_sequence,
    skip_string,
)
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.labels import FEWEST_OF_A_PERSON, Tag, distinct_labels
from kinodyn.formats.limits import MAX_MARKERS, blank_unseen

MESSAGE_TYPE = "visualization_msgs/msg/MarkerArray"
TOPIC = "mocap_markers"

# The constants of `Marker`.
SPHERE = 2
ADD = 0
DELETE = 2
_DELETE_ALL = 3
_TEXT = 9
_CLOUDS = (6, 7, 8)  # lists of cubes, spheres and points
_LINES_AND_TRIANGLES = (4, 5, 11, 12)

_MOST_ENTRIES = 4 * MAX_MARKERS  # a marker may come with a caption and lines
_MOST_PADDING = 7  # bytes after a message's last field
_HELD = 25_000_000  # ns; a marker whose stamp is older than the newest by more is left over from an earlier frame
_REMEMBERED_LAYOUTS = 256
_NUMBERS_OF_AN_ENTRY = 4
_STRINGS_OF_AN_ENTRY = 3


class _Entry(NamedTuple):
    """What one `Marker` says, besides where and when."""

    row: int
    id: int
    shape: int
    action: int
    has_points: int
    frame: str
    namespace: str
    text: str

    @property
    def is_a_point(self) -> bool:
        """Whether its pose is the place of one thing, rather than the origin of a drawing."""
        is_a_drawing = self.has_points or self.shape in _CLOUDS or self.shape in _LINES_AND_TRIANGLES
        return not is_a_drawing and self.action != _DELETE_ALL


def read_marker_array(data: bytes) -> list[PointFrame]:
    """Read a serialised message, of any ROS 2 distribution, as one frame.

    A marker's label is its `text`, or else that of the caption that its id pairs it with, or else a namespace
    that it has to itself. Its owner is its namespace; see `distinct_labels` for the rest. A marker was not seen if it
    is absent, deleted, not finite, exactly at 0, 0, 0, or stamped well before the others. Lines and lists of points
    are ignored. An empty array has stamp 0.

    Raises:
        InvalidInput: The bytes are no such message, or its markers cannot be told apart or lie in several frames.
    """
    body, is_little_endian = cdr.open_message(data, MESSAGE_TYPE)
    end, stamps, position_bits, numbers, strings = _walk(body, is_little_endian, True)
    if end == BROKEN:
        end, stamps, position_bits, numbers, strings = _walk(body, is_little_endian, False)
        if end == BROKEN or len(body) - end > _MOST_PADDING:
            raise cdr.not_a_message(MESSAGE_TYPE)
    if len(stamps) > _MOST_ENTRIES:
        raise InvalidInput(f"the MarkerArray has {len(stamps):,} entries and the limit is {_MOST_ENTRIES:,}")

    labels, rows = _layout(numbers.tobytes(), strings.tobytes())
    stamp, points = _gather(stamps, position_bits.view(np.float64), rows)
    blank_unseen(points)
    return [PointFrame(stamp, labels, points)]


@lru_cache(_REMEMBERED_LAYOUTS)
def _layout(numbers: bytes, strings: bytes) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the labels and their rows in the message, from what `_walk` gives."""
    entries = _entries(numbers, strings)
    points = [entry for entry in entries if entry.is_a_point]
    shown = [entry for entry in points if entry.action != DELETE]
    if not shown and any(entry.has_points and entry.shape in _CLOUDS for entry in entries):
        raise InvalidInput(
            "the MarkerArray holds lists of points, which have no labels; send a Marker for each point, with its "
            "label in `text`"
        )
    frames = sorted({entry.frame.lstrip("/") for entry in shown} - {""})
    if len(frames) > 1:
        raise InvalidInput(f"the markers are in the frames {frames[0]} and {frames[1]}; send all in one fixed frame")

    # A publisher may delete all of the last frame's markers one by one, and then add this frame's.
    replaced = {(entry.namespace, entry.id) for entry in shown}
    deleted = [entry for entry in points if entry.action == DELETE and (entry.namespace, entry.id) not in replaced]
    row_of_label = distinct_labels(_tags(sorted(shown + deleted)))
    if len(row_of_label) > MAX_MARKERS:
        raise InvalidInput(f"the MarkerArray has {len(row_of_label):,} markers and the limit is {MAX_MARKERS:,}")
    return tuple(row_of_label), np.array(list(row_of_label.values()), dtype=np.int64)


def _entries(numbers: bytes, strings: bytes) -> list[_Entry]:
    rows = np.frombuffer(numbers, np.int32).reshape(-1, _NUMBERS_OF_AN_ENTRY).tolist()
    texts = [text.strip() for text in strings.decode(errors="replace").split("\0")]
    frames, namespaces, labels = (texts[first::_STRINGS_OF_AN_ENTRY] for first in range(_STRINGS_OF_AN_ENTRY))
    return [
        _Entry(row, marker_id, shape, action, has_points, frames[row], namespaces[row], labels[row])
        for row, (marker_id, shape, action, has_points) in enumerate(rows)
    ]


def _tags(entries: Sequence[_Entry]) -> list[Tag]:
    """Label the markers. A caption floats beside its marker, so its own place counts only where it has none."""
    captions = [entry for entry in entries if entry.shape == _TEXT and entry.text]
    solids = [entry for entry in entries if entry.shape != _TEXT]
    caption_of_row = _captions_to_lend(captions, solids) or _captions_by_namespace(captions, solids)
    in_namespace = Counter(solid.namespace for solid in solids)

    tags = []
    for solid in solids:
        own_namespace = solid.namespace if in_namespace[solid.namespace] == 1 else ""
        label = solid.text or caption_of_row.get(solid.row)
        owner = solid.namespace if label else ""
        number = f"{solid.namespace}:{solid.id}".removeprefix(":")
        tags.append(Tag(solid.row, label or own_namespace, number, owner))
    if sum(bool(solid.text) for solid in solids) >= FEWEST_OF_A_PERSON:
        return tags  # a caption that outlasts its marker would pass for another person's
    taken = {tag.label for tag in tags}
    return tags + [Tag(each.row, each.text, "", owner=each.namespace) for each in captions if each.text not in taken]


def _captions_by_namespace(captions: Sequence[_Entry], solids: Sequence[_Entry]) -> dict[int, str]:
    """Pair each person's solids with the captions of the most similar namespace, since people's ids may overlap."""
    if any(solid.text for solid in solids):
        return {}
    captions_in = _bodies_by_namespace(captions)
    caption_of_row: dict[int, str] = {}
    for namespace, own_solids in _bodies_by_namespace(solids).items():
        likeness = {other: SequenceMatcher(a=namespace, b=other).ratio() for other in captions_in}
        if likeness:
            likeliest = max(likeness, key=likeness.__getitem__)
            caption_of_row |= _captions_to_lend(captions_in[likeliest], own_solids)
    return caption_of_row


def _bodies_by_namespace(entries: Sequence[_Entry]) -> dict[str, list[_Entry]]:
    """Return the entries of each namespace that has enough for a person."""
    entries_in = defaultdict(list)
    for entry in entries:
        entries_in[entry.namespace].append(entry)
    return {namespace: own for namespace, own in entries_in.items() if len(own) >= FEWEST_OF_A_PERSON}


def _captions_to_lend(captions: Sequence[_Entry], solids: Sequence[_Entry]) -> dict[int, str]:
    """Return a text for each solid's row, if the captions' ids are the solids' own or lie equally far from them."""
    texts = {caption.id: caption.text for caption in captions}
    solid_ids = sorted({solid.id for solid in solids})
    if not len(solids) == len(solid_ids) == len(texts) == len(captions):
        return {}
    pairs = list(zip(solid_ids, sorted(texts), strict=True))
    shifts = {caption_id - solid_id for solid_id, caption_id in pairs}
    if len(shifts) != 1:
        return {}
    (shift,) = shifts
    return {solid.row: texts[solid.id + shift] for solid in solids}


@kernel
def _gather(stamps: np.ndarray, positions: np.ndarray, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """Return the frame's stamp, and the positions of some rows with NaN for those that are left over."""
    points = positions[rows]
    own_stamps = stamps[rows]
    if not own_stamps.any():
        return (stamps.max() if len(stamps) else 0), points
    is_stamped = own_stamps != 0
    is_fresh = is_stamped & (own_stamps >= own_stamps[is_stamped].max() - _HELD)
    for index in range(len(rows)):
        if is_stamped[index] and not is_fresh[index]:
            points[index] = np.nan
    fresh_stamps = np.sort(own_stamps[is_fresh])
    return fresh_stamps[len(fresh_stamps) // 2], points


@kernel
def _walk(
    body: np.ndarray, is_little_endian: bool, has_textures: bool
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Take a message of m markers apart. `Marker` has had textures and embedded meshes since Humble.

    Returns:
        Where the message ends; the stamps in ns, shape (m,); the positions' bits, which are zero for a deleted
        marker, shape (m, 3); the numbers of each `_Entry`, shape (m, 4); and their strings, each closed by a zero.
    """
    at, count = read_bits(body, 0, WORD, is_little_endian)
    if skip(body, at, DOUBLE, 10 * count) == BROKEN:  # so that a wild count claims no memory
        at = BROKEN
        count = 0
    stamps = np.zeros(count, np.int64)
    position_bits = np.zeros((count, 3), np.int64)
    numbers = np.zeros((count, _NUMBERS_OF_AN_ENTRY), np.int32)
    strings = np.empty(len(body), np.uint8)
    used = 0
    for row in range(count):
        at, stamps[row] = read_stamp(body, at, is_little_endian)
        at, used = _copy_string(body, at, is_little_endian, strings, used)  # header.frame_id
        at, used = _copy_string(body, at, is_little_endian, strings, used)  # ns
        at, marker_id = read_bits(body, at, WORD, is_little_endian)
        at, shape = read_bits(body, at, WORD, is_little_endian)
        at, action = read_bits(body, at, WORD, is_little_endian)
        at = read_pose(body, at, is_little_endian, position_bits[row])
        at = skip(body, at, DOUBLE, 3)  # scale
        at = skip(body, at, WORD, 6)  # color, lifetime
        at = skip(body, at, 1, 1)  # frame_locked
        at, point_count = skip_sequence(body, at, DOUBLE, 3, is_little_endian)
        at, _ = skip_sequence(body, at, WORD, 4, is_little_endian)  # colors
        if has_textures:
            at = _skip_texture(body, at, is_little_endian)
        at, used = _copy_string(body, at, is_little_endian, strings, used)  # text
        at, _ = skip_string(body, at, is_little_endian)  # mesh_resource
        if has_textures:
            at, _ = skip_string(body, at, is_little_endian)  # mesh_file.filename
            at, _ = skip_sequence(body, at, 1, 1, is_little_endian)  # mesh_file.data
        at = skip(body, at, 1, 1)  # mesh_use_embedded_materials

        numbers[row, 0] = marker_id
        numbers[row, 1] = shape
        numbers[row, 2] = action
        numbers[row, 3] = point_count > 0
        if action == DELETE:
            position_bits[row] = 0
    return at, stamps, position_bits, numbers, strings[:used]


@kernel
def _skip_texture(body: np.ndarray, at: int, is_little_endian: bool) -> int:
    at, _ = skip_string(body, at, is_little_endian)  # texture_resource
    at, _ = read_stamp(body, at, is_little_endian)
    at, _ = skip_string(body, at, is_little_endian)  # texture.header.frame_id
    at, _ = skip_string(body, at, is_little_endian)  # texture.format
    at, _ = skip_sequence(body, at, 1, 1, is_little_endian)  # texture.data
    at, _ = skip_sequence(body, at, WORD, 2, is_little_endian)  # uv_coordinates
    return at


@kernel
def _copy_string(body: np.ndarray, at: int, is_little_endian: bool, strings: np.ndarray, used: int) -> tuple[int, int]:
    """Append a string up to its first zero, as C would. Return the place after it, and how much is now used."""
    end, length = skip_string(body, at, is_little_endian)
    for place in range(end - length, end):
        strings[used] = body[place]
        used += 1
        if body[place] == 0:
            break
    return end, used
