"""BVH animation files."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.bvh.channels import animate
from kinodyn.formats.bvh.hierarchy import parse_hierarchy
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.retarget import retarget
from kinodyn.motion.motion import Motion

MAX_HEADER = 1 << 20

_HIERARCHY = re.compile(r"(?im)^[ \t]*HIERARCHY\b")
_MOTION = re.compile(r"(?i)\bMOTION\s+Frames\s*:?\s*(\d{1,18})\s+Frame\s*Time\s*:?[ \t]*(\S{1,40})[ \t]*\n?")
_COMMON_RATES = (24, 25, 30, 50, 60, 90, 100, 120, 150, 180, 200, 240, 250, 300, 360, 480, 500, 1000)
_ROWS_AT_ONCE = 1024


def read_bvh(path: Path, *, height: float | None = None, up_axis: str | None = None) -> Motion:
    """Read a human skeleton's motion. Time starts at 0. See `retarget` for the options."""
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        head = file.read(MAX_HEADER)
        if not (start := _HIERARCHY.search(head)):
            raise limits.not_this_format(path, "BVH", "no line says HIERARCHY")
        if not (end := _MOTION.search(head, start.end())):
            raise Malformed(f"it is cut off, or has no MOTION, Frames and Frame Time in {MAX_HEADER:,} bytes")
        rig, columns = parse_hierarchy(head[start.end() : end.start()])
        frames, rate = int(end[1]), _rate(end[2])
        limits.check_size(frames, len(columns) // 3)
        file.seek(0)
        rows = _rows(file, first_line=file.read(end.end()).count("\n") + 1)
        table = _read_table(rows, frames, len(columns))
        surplus = next(rows, None)
    rig, poses = animate(rig, columns, table)
    motion = retarget(rig, np.arange(frames) / rate, poses, height=height, up_axis=up_axis)
    note = f"rows beyond the {frames} frames that the header counts are ignored"
    return replace(motion, notes=(*motion.notes, note)) if surplus else motion


def _rate(text: str) -> float:
    """Return the frame rate, undoing the rounding of a time such as 0.016667."""
    text = text.replace(",", ".")
    try:
        step = float(text)
    except ValueError:
        raise Malformed(f"its Frame Time is {text!r}, which is not a number") from None
    rate = limits.check_rate(1.0 / step if step else math.inf)
    digits = len(text.partition(".")[2].rstrip("0"))
    if "e" in text.lower() or abs(rate - round(rate)) < 1e-9 or step * 10**digits < 10.0:
        return rate
    rounding = max(10.0**-digits, 1e-6 * step)
    return float(next((r for r in (*_COMMON_RATES, round(rate)) if abs(1.0 / r - step) < rounding), rate))


def _rows(file: TextIO, first_line: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: file.readline(limits.MAX_LINE), ""), first_line):
        if len(line) == limits.MAX_LINE or number > 3 * limits.MAX_FRAMES:
            raise Malformed(f"line {number} is past the limit of {limits.MAX_LINE:,} characters, or of lines")
        if line.strip(" \t\n\0\x1a"):
            yield number, line.replace(",", ".")


def _read_table(rows: Iterator[tuple[int, str]], frames: int, width: int) -> np.ndarray:
    if not frames:
        raise Malformed("it has no frames")
    table, count = np.empty((frames, width)), 0
    while block := dict(islice(rows, min(_ROWS_AT_ONCE, frames - count))):
        try:
            values = np.loadtxt(block.values(), ndmin=2, comments=None)
            table[count : count + len(block)] = values.reshape(len(block), width)
        except ValueError:
            raise _bad_row(block, width) from None
        count += len(block)
    if count < frames:
        raise Malformed(f"it is cut off after frame {count} of {frames}; if that is all, correct `Frames:`")
    table[~(np.abs(table) < 1e9)] = np.nan
    return table


def _bad_row(block: dict[int, str], width: int) -> Malformed:
    for number, line in block.items():
        if len(cells := line.split()) != width:
            return Malformed(f"line {number} has {len(cells)} values for {width} channels; is it cut off?")
        for cell in cells:
            if not re.fullmatch(r"(?ai)[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)", cell[:60]):
                return Malformed(f"line {number} holds {cell[:30]!r}, which is not a number")
    return Malformed(f"the rows from line {min(block)} on are not plain numbers")
