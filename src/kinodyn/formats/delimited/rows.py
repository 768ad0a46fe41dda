"""The rows of numbers below a text export's header, read a block at a time."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import polars as pl

from kinodyn.formats.delimited.header import LONGEST_LINE, Line, check_length
from kinodyn.formats.limits import Malformed

_BLOCK = 1 << 22
_SLIGHT_TRIM = 0.9  # of the counted frames
_UNSEEN = r"(?i)^(|-|[+-]?nan(\(ind\))?|n/?a|#n/a|null|none|-?1\.#(qnan|ind)0*)$"


class Columns(NamedTuple):
    """What a header says of the rows below it. Columns are counted from 0.

    Attributes:
        width: How many cells a row has.
        frame: The column of the frame's number, if there is one.
        time: The column of its time, if there is one.
        vectors: The X column of each vector to read. Y and Z follow it.
        scalars: Further columns to read. All others may hold any text.
        open_ended: Whether a row may go on with whole vectors that the header does not name.
    """

    width: int
    frame: int | None
    time: int | None
    vectors: Sequence[int]
    scalars: Sequence[int] = ()
    open_ended: bool = False

    @property
    def numeric(self) -> list[int]:
        """The columns to read: the frame's number, its time, the scalars, and then the vectors."""
        clock = [column for column in (self.frame, self.time) if column is not None]
        return [*clock, *self.scalars, *(start + axis for start in self.vectors for axis in range(3))]


class Rows(NamedTuple):
    """The n rows of a file, with NaN for whatever is empty or absent.

    Attributes:
        numbers: Of the frames, shape (n,).
        stamps: Their times as written, shape (n,).
        scalars: Shape (n, s).
        vectors: Shape (n, v, 3).
        ends_abruptly: Whether the file stops in the middle of its last row.
    """

    numbers: np.ndarray
    stamps: np.ndarray
    scalars: np.ndarray
    vectors: np.ndarray
    ends_abruptly: bool


def count_rows(path: Path, first_row: Line, limit: int) -> int:
    """Return how many rows a file can have at most, or stop counting at a number well past the limit."""
    feeds = returns = 0
    with path.open("rb") as file:
        while max(feeds, returns) < 2 * limit and (block := file.read(_BLOCK)):
            feeds += block.count(b"\n")
            returns += block.count(b"\r")
    lines = max(feeds, returns) + 1
    return lines - first_row.number + 1


def read_rows(file: TextIO, first_row: Line, columns: Columns, most: int) -> Rows:
    """Read the rest of a file that has been read up to the end of its first row, and has at most `most` rows."""
    separator = first_row.separator
    values = np.empty((max(most, 0), len(columns.numeric)))
    count = 0
    ends_abruptly = False
    for lines, unfinished in _blocks(file, first_row):
        if count + len(lines) > most:
            raise Malformed("it mixes several kinds of line end; save it again with one")
        values[count : count + len(lines)] = _parse(lines, separator, columns)
        count += len(lines)
        ends_abruptly = _is_cut(unfinished, separator, columns.width)
    has_units_row = count > 1 and columns.time is not None and np.isnan(values[0]).all()
    values = values[int(has_units_row) : count]
    count = len(values)
    absent = np.full(count, np.nan)
    clock = iter(values.T)
    numbers = absent if columns.frame is None else next(clock)
    stamps = absent if columns.time is None else next(clock)
    first_vector = values.shape[1] - 3 * len(columns.vectors)
    scalars = values[:, first_vector - len(columns.scalars) : first_vector]
    vectors = values[:, first_vector:]
    return Rows(numbers, stamps, scalars, vectors.reshape(count, len(columns.vectors), 3), ends_abruptly)


def shortfall(rows: Rows, held: int, counted: float) -> tuple[str, ...]:
    """Judge a file that holds fewer frames than its header counts: labs trim files and leave the count."""
    if held >= counted:
        return ()
    if rows.ends_abruptly:
        raise Malformed(f"it is cut off in frame {held} of {counted:.0f}")
    is_trimmed_at_start = rows.numbers[0] > 1
    if is_trimmed_at_start and held >= _SLIGHT_TRIM * counted:
        return ()
    return (f"the header counts {counted:.0f} frames but the file holds {held}; it was trimmed, or may be cut off",)


def _blocks(file: TextIO, first_row: Line) -> Iterator[tuple[dict[int, str], str]]:
    """Yield the filled lines of each block by number, with decimal points, and what follows its last line end."""
    decimal_comma = None
    number = first_row.number
    text = first_row.text + file.read(_BLOCK)
    while text:
        text += file.readline(LONGEST_LINE)
        if decimal_comma is None:
            decimal_comma = first_row.separator != "," and "," in text and "." not in text
        if decimal_comma:
            text = text.replace(",", ".")
        if '"' in text:  # inside quotes, a comma can only be the decimal mark
            text = re.sub(r'"([^"\n]*)"', lambda cell: cell[1].replace(",", "."), text)
        lines = text.split("\n")
        check_length(max(lines, key=len))
        if filled := {at: line for at, line in enumerate(lines, number) if line.strip(" \t,;")}:
            yield filled, lines[-1]
        number += len(lines) - 1
        text = file.read(_BLOCK)


def _is_cut(unfinished: str, separator: str, width: int) -> bool:
    """Tell whether a last line without a line end lacks cells, or digits of its last number."""
    cells = unfinished.split(None if separator == " " else separator)
    if not unfinished.strip():
        return False
    if len(cells) < width:
        return True
    before_last, last = (len(cell.partition(".")[2].strip()) for cell in cells[width - 2 : width])
    return last < before_last


def _parse(lines: dict[int, str], separator: str, columns: Columns) -> np.ndarray:
    """Return the numeric columns of some lines."""
    if separator == " ":
        separator = "\t"
        lines = {number: "\t".join(line.split()) for number, line in lines.items()}
        # Without separators, nothing tells which marker a short row leaves out.
        _check_lengths(lines, separator, columns, short_lengths=set())
    else:
        # Writers leave out unseen markers at the end of a row, but never part of one.
        _check_lengths(lines, separator, columns, short_lengths=_ends_of_vectors(columns))
    names = [str(column) for column in range(max(columns.numeric) + 1)]
    distinct, order = np.unique(columns.numeric, return_inverse=True)
    wanted = [names[column] for column in distinct]
    source = "\n".join([separator.join(names), *lines.values()]).encode()

    def read(kind: type[pl.DataType]) -> pl.DataFrame:
        schema = dict.fromkeys(names, pl.String) | dict.fromkeys(wanted, kind)
        table = pl.read_csv(source, separator=separator, schema=schema, quote_char=None, truncate_ragged_lines=True)
        return table[wanted]

    try:
        table = read(pl.Float64)
    except pl.exceptions.ComputeError:
        table = _from_text(read(pl.String), list(lines))
    return table.to_numpy(order="c")[:, order]


def _ends_of_vectors(columns: Columns) -> set[int]:
    """Return the lengths at which a row has its clock, and no vector is broken off."""
    inside_a_vector = {start + cells for start in columns.vectors for cells in (1, 2)}
    clock_length = max(columns.frame or 0, columns.time or 0) + 1
    return set(range(clock_length, columns.width)) - inside_a_vector


def _check_lengths(lines: dict[int, str], separator: str, columns: Columns, short_lengths: set[int]) -> None:
    """Refuse a line whose cells would fall into the wrong columns."""
    for number, line in lines.items():
        filled = line.rstrip(separator + " ").count(separator) + 1
        if filled > columns.width:
            surplus = line.split(separator)[columns.width : filled]
            while surplus and re.match(_UNSEEN, surplus[-1].strip()):
                surplus.pop()
            if surplus and not (columns.open_ended and len(surplus) % 3 == 0):
                raise _wrong_length(number, "more", columns.width)
        elif filled < columns.width and filled not in short_lengths and line.count(separator) + 1 < columns.width:
            raise _wrong_length(number, "fewer", columns.width)


def _from_text(cells: pl.DataFrame, numbers: list[int]) -> pl.DataFrame:
    """Convert cells that hold padding or a word for "unseen", or name the first that holds worse."""
    text = pl.all().str.strip_chars().str.replace("\N{MINUS SIGN}", "-", literal=True)
    table = cells.select(text.cast(pl.Float64, strict=False))
    suspect = [name for name in cells.columns if table[name].null_count() > cells[name].null_count()]
    wrong = text.cast(pl.Float64, strict=False).is_null() & ~text.fill_null("").str.contains(_UNSEEN)
    if suspect and len(places := np.argwhere(cells[suspect].select(wrong).to_numpy())):
        row, name = int(places[0, 0]), suspect[places[0, 1]]
        raise Malformed(
            f"line {numbers[row]}, column {int(name) + 1} holds {cells[name][row][:30]!r}, which is not a "
            "number; use one decimal mark throughout and no thousands separator"
        )
    return table


def _wrong_length(line: int, comparison: str, width: int) -> Malformed:
    return Malformed(
        f"line {line} has {comparison} than the {width} values that the header calls for; "
        "the file is cut off or its columns are shifted"
    )
