"""The numbers in the MOTION section of a BVH file: the frame time, and a row for each frame."""

import math
import re
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.bvh.hierarchy import LARGEST_NUMBER
from kinodyn.formats.limits import Malformed

_COMMON_RATES = (24, 25, 30, 50, 60, 90, 100, 120, 150, 180, 200, 240, 250, 300, 360, 480, 500, 1000)  # Hz
_WHOLE_RATE_TOLERANCE = 1e-9  # Hz
_SINGLE_PRECISION = 1e-6  # relative; an exporter may print more digits of the frame time than it kept

_MAX_LINES = 3 * limits.MAX_FRAMES  # leaves room for empty lines between the rows
_ROWS_AT_ONCE = 1024
_BLANKS = " \t\n\0\x1a"  # with the padding and the end-of-file mark of old exporters
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)", re.ASCII | re.IGNORECASE)
_LONGEST_NUMBER = 60  # characters
_QUOTED_CHARACTERS = 30


class Row(NamedTuple):
    """A line that is not empty, with decimal commas turned into points."""

    line_number: int
    text: str


def parse_rate(frame_time: str) -> float:
    """Return the frame rate in Hz, undoing the rounding of a frame time such as "0.016667".

    Raises:
        Malformed: The text is not a number, or gives a rate outside the limits.
    """
    frame_time = frame_time.replace(",", ".")
    try:
        step = float(frame_time)
    except ValueError:
        raise Malformed(f"its Frame Time is {frame_time!r}, which is not a number") from None
    rate = limits.check_rate(1.0 / step if step else math.inf)

    decimals = len(frame_time.partition(".")[2].rstrip("0"))
    has_an_exponent = "e" in frame_time.lower()
    has_one_digit = step * 10**decimals < 10.0  # such as 0.03, which is meant as it is written
    is_whole = abs(rate - round(rate)) < _WHOLE_RATE_TOLERANCE
    if has_an_exponent or has_one_digit or is_whole:
        return rate

    rounding = max(10.0**-decimals, _SINGLE_PRECISION * step)
    for candidate in (*_COMMON_RATES, round(rate)):
        if abs(1.0 / candidate - step) < rounding:
            return float(candidate)
    return rate


def read_rows(file: TextIO, first_line_number: int) -> Iterator[Row]:
    """Yield the rows from the file's present position on, numbering its next line as given."""
    for line_number in count(first_line_number):
        line = file.readline(limits.MAX_LINE)
        if not line:
            return
        if len(line) == limits.MAX_LINE or line_number > _MAX_LINES:
            raise Malformed(f"line {line_number} is past the limit of {limits.MAX_LINE:,} characters, or of lines")
        if line.strip(_BLANKS):
            yield Row(line_number, line.replace(",", "."))


def read_table(rows: Iterator[Row], frames: int, channels: int) -> np.ndarray:
    """Take up to `frames` rows, and leave any further ones unread.

    Returns:
        The numbers, with NaN for any that is absurdly large, shape (n, channels).

    Raises:
        Malformed: There is no row, or one is not a number for each channel.
    """
    table = np.empty((frames, channels))
    done = 0
    while block := list(islice(rows, min(_ROWS_AT_ONCE, frames - done))):
        table[done : done + len(block)] = _parse_block(block, channels)
        done += len(block)
    if not done:
        raise Malformed("it has no frames")
    table = table[:done]
    table[np.abs(table) >= LARGEST_NUMBER] = np.nan
    return table


def _parse_block(block: list[Row], channels: int) -> np.ndarray:
    try:
        values = np.loadtxt([row.text for row in block], ndmin=2, comments=None)
        return values.reshape(len(block), channels)
    except ValueError:
        raise Malformed(_describe_fault(block, channels)) from None


def _describe_fault(block: list[Row], channels: int) -> str:
    """Say what is wrong with the first bad row of a block that could not be parsed."""
    for row in block:
        cells = row.text.split()
        if len(cells) != channels:
            return f"line {row.line_number} has {len(cells)} values for {channels} channels; is it cut off?"
        for cell in cells:
            if not _NUMBER.fullmatch(cell[:_LONGEST_NUMBER]):
                return f"line {row.line_number} holds {cell[:_QUOTED_CHARACTERS]!r}, which is not a number"
    return f"the rows from line {block[0].line_number} on are not plain numbers"
