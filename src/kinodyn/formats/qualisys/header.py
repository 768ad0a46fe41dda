"""The header of any of QTM's TSV exports: a line for each key, and perhaps a line that names the columns."""

import re
from pathlib import Path
from typing import NamedTuple, TextIO

from kinodyn.formats import limits
from kinodyn.formats.delimited.header import Line, opening_lines, without_trailing_blanks
from kinodyn.formats.limits import Malformed

_TITLE_LINES = 100
_HEADER_LINES = 100_000  # each event has one
_FIRST_LINE = re.compile(r'(?i)[\s"]*(file_version|no_of_[a-z_]+|frequency|marker_names|frame|sample)[ "]*[\t,;]')
_COLUMN_NAME = re.compile(r"(?i)frame|sample|time|force_x|.* x")
_AXIS = re.compile(r"(?i)(.*?)[ _]?([xyz])")
_KEY = re.compile(r"(?i)(?!nan$|null$|none$|na$)[a-z][\w ]*")

EXPECTED = "it must open with lines such as NO_OF_FRAMES; in QTM, export with 'Include TSV header' ticked"


class Header(NamedTuple):
    """What stands above the rows.

    Attributes:
        lists: The cells after each key, by the key in lower case.
        column_names: Empty if they were not exported.
        first_row: The line after the header, or None if the file ends before it.
    """

    lists: dict[str, list[str]]
    column_names: list[str]
    first_row: Line | None

    @property
    def fields(self) -> dict[str, str]:
        """The first cell after each key."""
        return {key: cells[0] for key, cells in self.lists.items() if cells}

    @property
    def vectors(self) -> dict[int, str]:
        """The names of columns such as "LASI X", "LASI Y", "LASI Z", by the first of the three."""
        matches = [_AXIS.fullmatch(name) for name in self.column_names]
        parts = [(match[1].strip(), match[2].lower()) if match else ("", "") for match in matches]
        return {
            column: name
            for column, (name, _) in enumerate(parts)
            if parts[column : column + 3] == [(name, axis) for axis in "xyz"]
        }

    def column(self, *names: str) -> int | None:
        """Return the first column that has one of these names, which are in lower case."""
        return next((at for at, name in enumerate(self.column_names) if name.lower() in names), None)

    def require_rows(self) -> Line:
        """Return the first row, or refuse the file."""
        if self.first_row is None:
            raise Malformed("it has no rows; it is cut off in or just after its header")
        return self.first_row


def read_header(path: Path, file: TextIO) -> Header:
    """Read a file up to the end of its first row."""
    lines = opening_lines(file, _HEADER_LINES)
    line = next((each for each in lines if each.number > _TITLE_LINES or _FIRST_LINE.match(each.text)), None)
    if line is None or line.number > _TITLE_LINES:
        raise limits.not_this_format(path, "Qualisys TSV", EXPECTED)
    separator = line.first_separator
    lists: dict[str, list[str]] = {}
    while line is not None:
        cells = without_trailing_blanks(line.cells(separator)) or [""]
        if _COLUMN_NAME.fullmatch(cells[0]):
            return Header(lists, cells, next(lines, None))
        if not _KEY.fullmatch(cells[0]):
            break
        lists[cells[0].lower()] = cells[1:]
        line = next(lines, None)
    return Header(lists, [], line)
