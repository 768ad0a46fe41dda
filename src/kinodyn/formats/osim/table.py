"""The text of a .mot or .sto file: some lines of header, the columns' names, and a row for each frame."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.formats.table import is_blank

MAX_HEADER_LINES = 200

_MAX_LINES = 3 * limits.MAX_FRAMES  # leaves room for empty lines between the rows
_LARGEST_NUMBER = 1e9
_QUOTED_CHARACTERS = 30
_PADDING = " \t\n\"',;"  # with what a spreadsheet adds to a line
_DELIMITERS = "\t;,"
_NAMES = re.compile(r"""time["']?[\s,;]+["']?[\w/]""", re.IGNORECASE)
_SETTING = re.compile(r"(\w+)\s*=\s*(\w+)")


class Line(NamedTuple):
    """A line that is not empty."""

    number: int
    text: str


class Header(NamedTuple):
    """All that precedes the rows.

    Attributes:
        remarks: The lines above the names, in lower case. The first is OpenSim's title.
        names: Of the columns, of which the first is the time.
        delimiter: What divides the cells, or None for blanks.
    """

    remarks: list[str]
    names: list[str]
    delimiter: str | None

    def setting(self, key: str) -> str | None:
        """Return the value in a line such as "inDegrees=yes", given its key in lower case."""
        matches = (_SETTING.fullmatch(remark) for remark in self.remarks)
        return next((match[2] for match in matches if match and match[1] == key), None)


def read_lines(file: TextIO) -> Iterator[Line]:
    """Yield the lines that hold more than delimiters."""
    for number in count(1):
        text = file.readline(limits.MAX_LINE)
        if not text:
            return
        if len(text) == limits.MAX_LINE or number > _MAX_LINES:
            raise Malformed(f"line {number} is past the limit of {limits.MAX_LINE:,} characters, or of lines")
        if text.strip(_PADDING):
            yield Line(number, text)


def read_header(lines: Iterator[Line], path: Path) -> Header:
    """Take the lines down to the columns' names."""
    remarks: list[str] = []
    for line in islice(lines, MAX_HEADER_LINES):
        text = line.text.strip(_PADDING)
        if _NAMES.match(text):
            delimiter = next((mark for mark in _DELIMITERS if mark in text), None)
            return Header(remarks, _cells(text, delimiter), delimiter)
        remarks.append(text.lower())
    raise limits.not_this_format(path, "motion or storage", "no line of column names starts with `time`")


def read_columns(lines: Iterator[Line], header: Header, columns: Sequence[int]) -> np.ndarray:
    """Take all remaining lines as rows.

    Returns:
        The numbers in some columns, with NaN for an empty cell or an absurd number, shape (n, len(columns)).

    Raises:
        Malformed: A row is not a cell for each name, or a cell is no number.
    """
    numbers = array("d")
    rows = 0
    for rows, line in enumerate(lines, start=1):
        limits.check_size(rows, markers=len(columns) // 3)
        cells = _row(line, header)
        numbers.extend(_number(cells[column], line) for column in columns)
    if not rows:
        raise Malformed("it has no rows")
    table = np.array(numbers).reshape(rows, len(columns))
    table[~(np.abs(table) < _LARGEST_NUMBER)] = np.nan
    return table


def _cells(text: str, delimiter: str | None) -> list[str]:
    return [cell.strip(_PADDING) for cell in text.split(delimiter)]


def _row(line: Line, header: Header) -> list[str]:
    """Split a row as the names are split or, since OpenSim takes any white space, at that."""
    width = len(header.names)
    for delimiter in (header.delimiter, None):
        cells = _cells(line.text, delimiter)
        if len(cells) >= width and not any(cells[width:]):
            return cells
    found = len(_cells(line.text.rstrip(), header.delimiter))
    raise Malformed(f"line {line.number} has {found} values for {width} columns; is it cut off?")


def _number(cell: str, line: Line) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        if is_blank(cell) or "nan" in cell.lower():  # Windows prints -nan(ind)
            return np.nan
        raise Malformed(f"line {line.number} holds {cell[:_QUOTED_CHARACTERS]!r}, which is not a number") from None
