"""MXTP, the datagrams of Xsens MVN's network streamer. All numbers are big-endian."""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import SEGMENTS
from kinodyn.errors import InvalidInput

PORT = 9763

# Types of datagram.
EULER = 1
QUATERNION = 2
METADATA = 12
SCALE = 13
LINEAR = 21
ANGULAR = 22

FLOATS = {EULER: 6, QUATERNION: 7, LINEAR: 9, ANGULAR: 10}
"""Numbers per segment, for the types that describe motion."""

FROM_Y_UP = [2, 0, 1]
"""Reorders a vector from MVN's Y-up axes to its Z-up ones."""

SEGMENT_NAMES = tuple(name.title().replace("_", "").replace("Forearm", "ForeArm") for name in SEGMENTS)

Points = dict[tuple[int, str], np.ndarray]
"""Offsets from a segment's origin, by the segment's index and the point's name."""

_HEADER = struct.Struct(">4s2sIBBIBBBB2xH")
_LAST = 0x80
_ITEMS = {kind: np.dtype([("id", ">i4"), ("values", ">f4", count)]) for kind, count in FLOATS.items()}


class BadDatagram(InvalidInput):
    """Bytes that do not follow the protocol."""


class Datagram(NamedTuple):
    """A header and its payload. A sample too large for one datagram comes in parts, from 0."""

    kind: int
    counter: int
    milliseconds: int
    payload: bytes
    character: int = 0
    items: int = 0
    props: int = 0
    fingers: int = 0
    part: int = 0
    last: bool = True

    def to_bytes(self) -> bytes:
        """The inverse of `parse`."""
        position = self.part | (_LAST if self.last else 0)
        header = (b"MXTP", b"%02d" % self.kind, self.counter, position, self.items, self.milliseconds)
        counts = (self.character, len(SEGMENTS), self.props, self.fingers, len(self.payload))
        return _HEADER.pack(*header, *counts) + self.payload


def parse(data: bytes) -> Datagram:
    """Split a datagram. Its size field is ignored, since MVN before 2019 leaves it zero."""
    if len(data) < _HEADER.size:
        raise BadDatagram("a datagram is shorter than an MXTP header")
    magic, digits, counter, position, items, time, character, _, props, fingers, _ = _HEADER.unpack_from(data)
    if magic != b"MXTP" or not digits.isdigit():
        raise BadDatagram("a datagram does not begin with MXTP and a type")
    kind = int(digits)
    payload = data[_HEADER.size :]
    if kind in _ITEMS and len(payload) != items * _ITEMS[kind].itemsize:
        raise BadDatagram(f"a type {kind:02d} datagram is not as long as its header says")
    return Datagram(
        kind, counter, time, payload, character, items, props, fingers, position & ~_LAST, position >= _LAST
    )


def decode_rows(kind: int, payload: bytes) -> np.ndarray:
    """Return a whole sample's numbers as sent, a row per segment: the body's by id, the rest in order."""
    items = np.frombuffer(payload, _ITEMS[kind])
    ids = items["id"][: len(SEGMENTS)].tolist()
    body = range(1, len(SEGMENTS) + 1)
    if sorted(ids) != list(body):
        raise BadDatagram(f"a type {kind:02d} sample does not hold the body's {len(SEGMENTS)} segments")
    with np.errstate(invalid="ignore"):
        rows = items["values"].astype(float)
    if ids != list(body):
        rows[: len(SEGMENTS)] = rows[np.argsort(ids)]
    return rows


def encode_rows(kind: int, rows: np.ndarray, *, per_datagram: int = 255, **header: int) -> Iterator[bytes]:
    """Yield one sample's datagrams. `header` holds the other fields of `Datagram`."""
    items = np.empty(len(rows), _ITEMS[kind])
    items["id"] = np.arange(1, len(rows) + 1)
    items["values"] = rows
    for part, start in enumerate(range(0, len(rows), per_datagram)):
        share = items[start : start + per_datagram]
        last = start + per_datagram >= len(rows)
        yield Datagram(kind, payload=share.tobytes(), items=len(share), part=part, last=last, **header).to_bytes()


def pose_of(rows: Mapping[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """Return positions in m and xyzw orientations from one instant's rows by type, if they hold both."""
    if QUATERNION in rows:
        return rows[QUATERNION][:, :3], rows[QUATERNION][:, [4, 5, 6, 3]]
    if LINEAR in rows and ANGULAR in rows and len(rows[LINEAR]) == len(rows[ANGULAR]):
        return rows[LINEAR][:, :3], rows[ANGULAR][:, [1, 2, 3, 0]]
    if EULER not in rows:
        return None
    known = np.isfinite(rows[EULER]).all(axis=1, keepdims=True)
    y_up = Rotation.from_euler("xyz", np.where(known, rows[EULER][:, 3:], 0.0), degrees=True).as_quat()
    return rows[EULER][:, FROM_Y_UP] / 100.0, np.where(known, y_up[:, [*FROM_Y_UP, 3]], np.nan)


def euler_rows(positions: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Return a pose as type 01 sends it: Y-up, in cm and degrees."""
    to_y_up = np.argsort(FROM_Y_UP)
    if not np.isfinite(orientations).all():
        return np.full((len(positions), 6), np.nan)
    angles = Rotation.from_quat(orientations[:, [*to_y_up, 3]]).as_euler("xyz", degrees=True)
    return np.hstack([100.0 * positions[:, to_y_up], angles])


class _Cursor:
    def __init__(self, payload: bytes) -> None:
        self.rest = memoryview(payload)

    def take(self, layout: str) -> tuple:
        try:
            values = struct.unpack_from(layout, self.rest)
        except struct.error:
            raise BadDatagram("a type 12 or 13 datagram is cut off") from None
        self.rest = self.rest[struct.calcsize(layout) :]
        return values

    def text(self) -> str:
        return self.take(f"{self.take('>I')[0]}s")[0].decode(errors="replace")


def _text(text: str) -> bytes:
    return struct.pack(">I", len(text.encode())) + text.encode()


def decode_metadata(payload: bytes) -> dict[str, str]:
    """Read type 12: tags such as `name` and `color`."""
    lines = (line.partition(":") for line in _Cursor(payload).text().splitlines())
    return {tag: value for tag, colon, value in lines if colon}


def encode_metadata(tags: Mapping[str, str]) -> bytes:
    """The inverse of `decode_metadata`."""
    return _text("".join(f"{tag}:{value}\n" for tag, value in tags.items()))


def decode_scale(payload: bytes) -> tuple[dict[str, np.ndarray], Points]:
    """Read one type 13 datagram: T-pose origins by segment name, and points. Either may be empty."""
    cursor = _Cursor(payload)
    origins = {cursor.text(): np.array(cursor.take(">3f")) for _ in range(cursor.take(">I")[0])}
    points = {}
    for _ in range(cursor.take(">I")[0]):
        key = cursor.take(">HH")[0] - 1, cursor.text()
        points[key] = np.array(cursor.take(">4x3f"))
    return origins, points


def encode_scale(origins: Mapping[str, np.ndarray], points: Points) -> bytes:
    """The inverse of `decode_scale`."""
    parts = [struct.pack(">I", len(origins))]
    parts += [_text(name) + struct.pack(">3f", *origin) for name, origin in origins.items()]
    parts.append(struct.pack(">I", len(points)))
    for number, ((segment, name), offset) in enumerate(points.items(), start=1):
        parts.append(struct.pack(">HH", segment + 1, number) + _text(name) + struct.pack(">4x3f", *offset))
    return b"".join(parts)
