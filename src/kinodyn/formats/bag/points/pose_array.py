"""Joint positions in a `geometry_msgs/PoseArray`, in the order of a skeleton that the message does not name."""

from functools import cache

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points import cdr
from kinodyn.formats.bag.points.cdr import BROKEN, DOUBLE, WORD, read_bits, read_pose, read_stamp, skip, skip_string
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.limits import MAX_MARKERS, blank_unseen

MESSAGE_TYPE = "geometry_msgs/msg/PoseArray"
TOPIC = "mocap_joints"

_NUMBERS_IN_A_POSE = 7


def read_pose_array(data: bytes) -> list[PointFrame]:
    """Read a serialised message as one frame, whose labels are "0", "1" and so on.

    Orientations are ignored. A joint that is not finite, or is exactly 0, 0, 0, was not seen.

    Raises:
        InvalidInput: The bytes are no such message, or it has too many poses.
    """
    end, stamp, position_bits = _walk(*cdr.open_message(data, MESSAGE_TYPE))
    if end == BROKEN:
        raise cdr.not_a_message(MESSAGE_TYPE)
    if len(position_bits) > MAX_MARKERS:
        raise InvalidInput(f"the PoseArray has {len(position_bits):,} poses and the limit is {MAX_MARKERS:,}")
    points = position_bits.view(np.float64)
    blank_unseen(points)
    return [PointFrame(stamp, _numbers(len(points)), points)]


@cache
def _numbers(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


@kernel
def _walk(body: np.ndarray, is_little_endian: bool) -> tuple[int, int, np.ndarray]:
    """Return where the message ends, its stamp in ns, and the bits of its positions, shape (j, 3)."""
    at, stamp = read_stamp(body, 0, is_little_endian)
    at, _ = skip_string(body, at, is_little_endian)
    at, count = read_bits(body, at, WORD, is_little_endian)
    end = skip(body, at, DOUBLE, _NUMBERS_IN_A_POSE * count)
    position_bits = np.empty((0 if end == BROKEN else count, 3), np.int64)
    for bits in position_bits:
        at = read_pose(body, at, is_little_endian, bits)
    return end, stamp, position_bits
