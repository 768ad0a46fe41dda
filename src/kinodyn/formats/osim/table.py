"""The text of a .mot or .sto file: some lines of header, the columns' names, and a row for each frame."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.delimited.header import Line, opening_lines, without_trailing_blanks
from kinodyn.formats.delimited.rows import Columns, count_rows, read_rows, shortfall
from kinodyn.formats.limits import Malformed

MAX_HEADER_LINES = 400

_LARGEST_NUMBER = 1e9
_PADDING = ' \t\n",;'  # with what a spreadsheet adds to a line
_NAMES = re.compile(r"""time"?[\s,;]+"?[\w/]""", re.IGNORECASE)
_SETTING = re.compile(r"(\w+)\s*=\s*(\w+)")


class Header(NamedTuple):
    """All that precedes the rows.

    Attributes:
        remarks: The lines above the names, in lower case. The first is OpenSim's title.
        names: Of the columns, of which the first is the time.
        first_row: The line below them.
    """

    remarks: list[str]
    names: list[str]
    first_row: Line

    def setting(self, key: str) -> str | None:
        """Return the value in a line such as "inDegrees=yes", given its key in lower case."""
        matches = (_SETTING.fullmatch(remark) for remark in self.remarks)
        return next((match[2] for match in matches if match and match[1] == key), None)


class Table(NamedTuple):
    """The n rows of a file, with NaN for an empty cell or an absurd number.

    Attributes:
        time: In s, shape (n,).
        values: Of the c columns that were asked for, shape (n, c).
        notes: What was noticed, a sentence each.
    """

    time: np.ndarray
    values: np.ndarray
    notes: tuple[str, ...]


def read_header(file: TextIO, path: Path) -> Header:
    """Read a file up to the end of its first row."""
    remarks: list[str] = []
    lines = opening_lines(file, MAX_HEADER_LINES)
    for line in lines:
        text = line.text.strip(_PADDING)
        if _NAMES.match(text):
            first_row = next(lines, None)
            if first_row is None:
                raise Malformed("it has no rows")
            return Header(remarks, without_trailing_blanks(line.cells(line.separator)), first_row)
        remarks.append(text.lower())
    raise limits.not_this_format(path, "motion or storage", "no line of column names starts with `time`")


def read_columns(file: TextIO, path: Path, header: Header, columns: Sequence[int]) -> Table:
    """Read the rest of a file, after `read_header`.

    Raises:
        Malformed: The file is too long or is cut off, or a cell is no number.
    """
    most = count_rows(path, header.first_row, limits.MAX_FRAMES)
    limits.check_size(most - 1, markers=len(columns) // 3)
    layout = Columns(width=len(header.names), frame=None, time=0, vectors=(), scalars=columns)
    rows = read_rows(file, header.first_row, layout, most)
    counted = header.setting("nrows") or ""
    notes = shortfall(rows, held=len(rows.stamps), counted=float(counted) if counted.isdecimal() else 0.0)
    table = np.column_stack([rows.stamps, rows.scalars])
    table[~(np.abs(table) < _LARGEST_NUMBER)] = np.nan
    return Table(time=table[:, 0], values=table[:, 1:], notes=notes)
