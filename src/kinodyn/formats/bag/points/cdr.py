"""Stepping through a serialised ROS message without building it.

ROS serialises in plain CDR: four bytes name the byte order, and each number after them lies at a multiple of its
own size. Every step here takes a place in the bytes after those four and returns a later one. It returns `BROKEN`
where the bytes run out or make no sense, and passes `BROKEN` on, so that a walk need only check where it ends.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import InvalidInput

BROKEN = -1

WORD = 4  # bytes of a count, an int32 or a float32
DOUBLE = 8

_BIG_ENDIAN = b"\x00\x00"
_LITTLE_ENDIAN = b"\x00\x01"
_PREAMBLE = 4  # bytes


def open_message(data: bytes, type_name: str) -> tuple[np.ndarray, bool]:
    """Return a serialised message's bytes after the first four, and whether its numbers are little-endian."""
    data = bytes(data)
    if len(data) < _PREAMBLE or not data.startswith((_LITTLE_ENDIAN, _BIG_ENDIAN)):
        raise not_a_message(type_name)
    return np.frombuffer(data, np.uint8, offset=_PREAMBLE), data.startswith(_LITTLE_ENDIAN)


def not_a_message(type_name: str) -> InvalidInput:
    """Describe bytes that cannot be walked."""
    return InvalidInput(f"the message is cut off or is not a {type_name}")


@kernel
def skip(body: np.ndarray, at: int, size: int, count: int) -> int:
    """Pass `count` numbers of `size` bytes each."""
    if at == BROKEN or count == 0:
        return at
    end = (at + size - 1) // size * size + size * count
    return end if end <= len(body) else BROKEN


@kernel
def read_bits(body: np.ndarray, at: int, size: int, is_little_endian: bool) -> tuple[int, int]:
    """Return the place after a number, and its bits as an integer: 0 if it is not there."""
    end = skip(body, at, size, 1)
    bits = 0
    if end != BROKEN:
        for index in range(size):
            place = end - 1 - index if is_little_endian else end - size + index
            bits = (bits << 8) | np.int64(body[place])  # type: ignore[assignment]
    return end, bits


@kernel
def skip_sequence(body: np.ndarray, at: int, size: int, per_item: int, is_little_endian: bool) -> tuple[int, int]:
    """Return the place after a sequence whose items are `per_item` numbers of `size` bytes, and its length."""
    at, length = read_bits(body, at, WORD, is_little_endian)
    return skip(body, at, size, per_item * length), length


@kernel
def skip_string(body: np.ndarray, at: int, is_little_endian: bool) -> tuple[int, int]:
    """Return the place after a string, and its length with the zero that closes it."""
    end, length = skip_sequence(body, at, 1, 1, is_little_endian)
    if end == BROKEN or length == 0 or body[end - 1] != 0:
        return BROKEN, 0
    return end, length


@kernel
def read_stamp(body: np.ndarray, at: int, is_little_endian: bool) -> tuple[int, int]:
    """Return the place after a `builtin_interfaces/Time`, and that time in ns."""
    at, seconds = read_bits(body, at, WORD, is_little_endian)
    at, nanoseconds = read_bits(body, at, WORD, is_little_endian)
    return at, np.int64(np.int32(seconds)) * 1_000_000_000 + nanoseconds  # type: ignore[return-value]


@kernel
def read_pose(body: np.ndarray, at: int, is_little_endian: bool, position_bits: np.ndarray) -> int:
    """Pass a `geometry_msgs/Pose`, and put the bits of its position into three int64."""
    for axis in range(3):
        at, bits = read_bits(body, at, DOUBLE, is_little_endian)
        position_bits[axis] = bits
    return skip(body, at, DOUBLE, 4)
