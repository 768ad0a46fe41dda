"""The segment poses that Theia3D stores in a C3D file's ROTATION data."""

import re

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.c3d.frames import Frames
from kinodyn.formats.c3d.layout import BLOCK, Layout
from kinodyn.formats.limits import Malformed
from kinodyn.formats.segment_poses import Pose

_FLOATS = 17  # a 4 by 4 matrix column by column, and a reliability that is negative where the pose is unknown
_FLOAT_SIZE = 4
_BYTES_AT_ONCE = 1 << 23
_MATRIX_SUFFIX = re.compile(r"_4x4$")

_LIMBS = {
    "thigh": "upper_leg",
    "shank": "lower_leg",
    "foot": "foot",
    "toes": "toe",
    "uarm": "upper_arm",
    "larm": "forearm",
    "hand": "hand",
}
_SEGMENTS = {
    "pelvis": "pelvis",
    "torso": "t8",
    "thorax": "t8",
    "head": "head",
    **{f"{side[0]}_{name}": f"{side}_{segment}" for side in ("left", "right") for name, segment in _LIMBS.items()},
}
"""Our segments, by Theia3D's names."""


def segment_columns(layout: Layout) -> dict[str, int]:
    """Return the place in a frame of each of our segments that the file has a pose for."""
    labels = layout.strings("ROTATION:LABELS")[: max(int(layout.number("ROTATION:USED")), 0)]
    names = [_MATRIX_SUFFIX.sub("", label.lower()) for label in labels]
    return {_SEGMENTS[name]: column for column, name in enumerate(names) if name in _SEGMENTS}


def poses_per_frame(layout: Layout) -> int:
    """Return how many poses of each segment a frame holds."""
    return max(int(layout.number("ROTATION:RATIO")), 1)


def read_poses(frames: Frames, columns: dict[str, int]) -> dict[str, Pose]:
    """Return the segments' poses in the file's axes and unit, NaN where unknown."""
    layout = frames.layout
    used = int(layout.number("ROTATION:USED"))
    count = frames.count * poses_per_frame(layout)
    limits.check_size(count, used)
    start = (int(layout.number("ROTATION:DATA_START")) - 1) * BLOCK
    stride = used * _FLOATS * _FLOAT_SIZE
    room = max(frames.path.stat().st_size - start, 0) // stride
    if start < BLOCK:
        raise Malformed("its ROTATION:DATA_START is missing or damaged")
    if room < count:
        raise Malformed(f"it is cut off after frame {room} of {count}")
    stored = np.empty((count, len(columns), _FLOATS))
    step = max(_BYTES_AT_ONCE // stride, 1)
    with frames.path.open("rb") as file:
        file.seek(start)
        for block in np.split(stored, range(step, count, step)):
            values = layout.encoding.floats(file.read(len(block) * stride))
            block[:] = values.reshape(len(block), used, _FLOATS)[:, list(columns.values())]
    stored[stored[..., -1] < 0.0] = np.nan
    matrices = stored[..., :-1].reshape(count, len(columns), 4, 4).swapaxes(2, 3)
    return {segment: Pose.of(matrices[:, at, :3, 3], matrices[:, at, :3, :3]) for at, segment in enumerate(columns)}
