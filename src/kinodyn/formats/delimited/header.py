"""The lines above the rows of a text export."""

import csv
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TextIO

from kinodyn.formats.limits import Malformed

LONGEST_LINE = 1 << 22
"""In characters. Motive gives each fragment of an unlabelled marker three columns."""

_LARGEST_NUMBER = 1e18


class Line(NamedTuple):
    """A line of a file, and its number from 1."""

    number: int
    text: str

    @property
    def separator(self) -> str:
        """What divides the cells. A space stands for any run of blanks."""
        text = self.text.strip()
        for separator in "\t;":
            if separator in text:
                return separator
        return "," if "," in text and not re.search(r"\d +[-+\d]", text) else " "

    @property
    def first_separator(self) -> str:
        """The tab, comma or semicolon that ends the first cell, for a line whose later cells hold free text."""
        found = re.search(r"[\t,;]", self.text)
        return found[0] if found else "\t"

    def cells(self, separator: str) -> list[str]:
        """Split the line, and take the quotes and the padding off its cells."""
        if separator == " ":
            return self.text.split()
        try:
            cells = next(csv.reader([self.text], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise Malformed(f"its line {self.number} is damaged: {error}") from error
        return [cell.strip() for cell in cells]


def opening_lines(file: TextIO, count: int) -> Iterator[Line]:
    """Yield those of the first `count` lines that hold more than separators, and read no further than asked."""
    for number in range(1, count + 1):
        text = file.readline(LONGEST_LINE)
        if not text:
            return
        check_length(text)
        if text.strip(' \t,;"\n'):
            yield Line(number, text)


def check_length(line: str) -> None:
    """Refuse a line that was read up to the limit."""
    if len(line) >= LONGEST_LINE:
        raise Malformed(f"a line has {LONGEST_LINE:,} characters or more, which is the limit")


def without_trailing_blanks(cells: list[str]) -> list[str]:
    """Drop the empty cells with which spreadsheets and some writers end a line."""
    filled = max((at + 1 for at, cell in enumerate(cells) if cell), default=0)
    return cells[:filled]


def header_number(fields: Mapping[str, str], key: str, default: float | None = None) -> float:
    """Return a header's number, which may have either decimal mark.

    Args:
        fields: The header's values, by their keys in lower case.
        key: As the format spells it.
        default: For a value that is absent or empty. Without one, that is refused.
    """
    text = fields.get(key.lower(), "")
    if not text and default is not None:
        return default
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = _LARGEST_NUMBER
    if not abs(number) < _LARGEST_NUMBER:
        raise Malformed(f"its header gives {key} as {text[:30]!r}; that must be a number")
    return number
