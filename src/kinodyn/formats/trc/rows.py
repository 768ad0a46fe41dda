"""The rows of numbers below a TRC file's header, read a block at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from kinodyn.formats.limits import MAX_FRAMES, MAX_LINE, Malformed

_BLOCK = 1 << 22
_SPARE = 3  # columns read past the last marker's, to notice rows that are too long
_UNSEEN = r"(?i)^(|-|[+-]?nan(\(ind\))?|n/?a|#n/a|null|none|-?1\.#(qnan|ind)0*)$"


def count_lines(path: Path) -> int:
    """Count the lines, or stop at a number well past the frame limit."""
    feeds = returns = 0
    with path.open("rb") as file:
        while feeds + returns < 4 * MAX_FRAMES and (block := file.read(_BLOCK)):
            codes = np.frombuffer(block, dtype=np.uint8)
            feeds += int(np.count_nonzero(codes == ord("\n")))
            returns += int(np.count_nonzero(codes == ord("\r")))
    return max(feeds, returns) + 1


def separator_of(line: str) -> str:
    """Return what divides a line's cells. A space stands for any run of blanks."""
    line = line.strip()
    for separator in "\t;":
        if separator in line:
            return separator
    return "," if "," in line and not re.search(r"\d +[-+\d]", line) else " "


def read_rows(file: TextIO, start: str, first_line: int, width: int) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield blocks of `width` columns with NaN for empty cells, and whether each ends in a line end.

    Args:
        file: Read up to the end of the first row.
        start: That row.
        first_line: Its line number, for messages.
        width: Frame number, time, and three columns for each marker.
    """
    separator, decimal_comma = separator_of(start), None
    text = start + file.read(_BLOCK)
    while text:
        text += file.readline(MAX_LINE)
        if len(text) - text.rfind("\n") > MAX_LINE:
            raise Malformed(f"a line is longer than {MAX_LINE:,} characters, which is the limit")
        if decimal_comma is None:
            decimal_comma = separator != "," and "," in text and "." not in text
        text = text.replace(",", ".") if decimal_comma else text
        if '"' in text:  # inside quotes, a comma can only be the decimal mark
            text = re.sub(r'"([^"\n]*)"', lambda cell: cell[1].replace(",", "."), text)
        lines = dict(enumerate(text.split("\n"), first_line))
        first_line += len(lines) - 1
        if rows := {number: line for number, line in lines.items() if line.strip(" \t,;")}:
            yield _parse(rows, separator, width), first_line not in rows
        text = file.read(_BLOCK)


def _parse(rows: dict[int, str], separator: str, width: int) -> np.ndarray:
    if separator == " ":
        separator, rows = "\t", {number: "\t".join(line.split()) for number, line in rows.items()}
        for number, line in rows.items():
            # Without separators, nothing tells which marker a short row leaves out.
            if line.count("\t") + 1 < width:
                raise _wrong_length(number, "fewer", width)
    names = [str(column) for column in range(width + _SPARE)]
    source = "\n".join([separator.join(names), *rows.values()]).encode()

    def read(kind: type[pl.DataType]) -> pl.DataFrame:
        schema = dict.fromkeys(names, kind)
        return pl.read_csv(source, separator=separator, schema=schema, quote_char=None, truncate_ragged_lines=True)

    try:
        table = read(pl.Float64)
    except pl.exceptions.ComputeError:
        table = _from_text(read(pl.String), list(rows))
    values, numbers = table.to_numpy(order="c", writable=True), list(rows)
    if len(long := np.flatnonzero(~np.isnan(values[:, width:]).all(axis=1))):
        raise _wrong_length(numbers[long[0]], "more", width)
    # Writers leave out unseen markers at the end of a row, but never part of one.
    for row in np.flatnonzero(np.isnan(values[:, width - 1])):
        cells = rows[numbers[row]].split(separator)
        filled = len(separator.join(cells).rstrip(separator + " ").split(separator))
        if len(cells) < width and filled % 3 != 2:
            raise _wrong_length(numbers[row], "fewer", width)
    return values[:, :width]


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
