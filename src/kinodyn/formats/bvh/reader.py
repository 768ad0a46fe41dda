"""From a BVH file to a Motion."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.bvh.cast import one_person
from kinodyn.formats.bvh.channels import Animation
from kinodyn.formats.bvh.hierarchy import Hierarchy, parse_hierarchy
from kinodyn.formats.bvh.rows import parse_rate, read_rows, read_table
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.retarget import retarget
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.motion import Motion

MAX_HEADER = 1 << 20  # characters

_HIERARCHY = re.compile(r"^[ \t]*HIERARCHY\b", re.IGNORECASE | re.MULTILINE)
_MOTION = re.compile(
    r"""\b (?:MOTION \s+)?
        Frames \s* :? \s* (?P<frames>\d{1,18}) \s+
        Frame \s* Time \s* :? [ \t]* (?P<frame_time>\S{1,40}) [ \t]* \n?""",
    re.IGNORECASE | re.VERBOSE,
)


class _Header(NamedTuple):
    """All that precedes the rows. The rate is in Hz."""

    hierarchy: Hierarchy
    frames: int
    rate: float
    whole_lines: int


def read_bvh(
    path: Path,
    *,
    height: float | None = None,
    up_axis: str | None = None,
    person: str | None = None,
    mirrored: Mirrored | None = None,
) -> Motion:
    """Read the motion of a human skeleton.

    Args:
        path: The file.
        height: The person's, in m. It sets the scale unless a known unit gives about that height.
        up_axis: A key of `TO_Z_UP`. By default Y, unless the motion shows another.
        person: Whom to take, where the file holds several people: the name of their root, or a number from 1.
        mirrored: What to correct if the skeleton is a mirror image, which is otherwise refused.

    Returns:
        The motion in m and with Z up. Its time and its frame numbers start at 0.

    Raises:
        UnreadableFile: The file is damaged, too large or not a BVH file.
        UnusableMotion: The skeleton is not one whole person, is mirrored, or its pelvis or legs were not captured.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        header = _read_header(file, path)
        channels = len(header.hierarchy.channels)
        limits.check_size(header.frames, markers=channels // 3)
        hierarchy, columns = one_person(header.hierarchy, person)
        rows = read_rows(file, first_line_number=header.whole_lines + 1)
        table = read_table(rows, header.frames, channels)
        has_more_rows = next(rows, None) is not None

    animation = Animation(hierarchy, table if len(columns) == channels else table[:, columns])
    time = np.arange(len(table)) / header.rate
    motion = retarget(animation.armature, time, animation.poses_at, height=height, up_axis=up_axis, mirrored=mirrored)
    notes = list(motion.notes)
    if has_more_rows:
        notes.append(f"rows beyond the {header.frames} frames that the header counts are ignored")
    if len(table) < header.frames:
        notes.append(f"the header counts {header.frames} frames, but the file ends after {len(table)}")
    return replace(motion, notes=tuple(notes))


def _read_header(file: TextIO, path: Path) -> _Header:
    """Parse the header, and leave the file at its end."""
    text = file.read(MAX_HEADER)
    hierarchy_line = _HIERARCHY.search(text)
    if hierarchy_line is None:
        raise limits.not_this_format(path, "BVH", "no line says HIERARCHY")
    motion_lines = _MOTION.search(text, hierarchy_line.end())
    if motion_lines is None:
        raise Malformed(f"it is cut off, or has no MOTION, Frames and Frame Time in {MAX_HEADER:,} bytes")

    # A text file cannot seek to a count of characters, so the header is read once more.
    file.seek(0)
    header_text = file.read(motion_lines.end())
    return _Header(
        hierarchy=parse_hierarchy(text[hierarchy_line.end() : motion_lines.start()]),
        frames=int(motion_lines["frames"]),
        rate=parse_rate(motion_lines["frame_time"]),
        whole_lines=header_text.count("\n"),
    )
