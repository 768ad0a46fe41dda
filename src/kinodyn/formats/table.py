"""Small CSV tables that people type, or save from a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.limits import check_file

MAX_BYTES = 20 * 10**6

_TITLE_LINES = 100
_BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "none", "null")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def read_table(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return each row's line number and filled cells, below the header that has the `required` names.

    Commas, semicolons or tabs divide the cells. A column's name loses its case and punctuation, so
    "Mass (kg)" is `mass_kg`.
    """
    check_file(path, max_bytes=MAX_BYTES)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
    except (OSError, UnicodeError) as error:
        raise UnreadableFile(f"cannot read {path} as UTF-8 text; save it as CSV UTF-8 ({error})") from error
    start, delimiter, header = _find_header(path, lines, required)
    reader, rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True), []
    try:
        for cells in reader:
            line, cells = start + reader.line_num, [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise InvalidInput(
                    f"{path}, line {line}: {len(cells)} cells stand under {len(header)} columns; "
                    f"put a cell that holds {delimiter!r} in quotes"
                )
            row = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
            if row and list(map(_column, cells)) != header:
                rows.append((line, row))
    except csv.Error as error:
        raise InvalidInput(f"{path}, line {start + reader.line_num}: check its quotes: {error}") from None
    return rows


def is_blank(cell: str) -> bool:
    """Tell whether a cell is empty, or holds a usual word for "unknown"."""
    return cell.lower() in _BLANKS


def to_number(cell: str, column: str) -> float:
    """Read a number with either decimal mark."""
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell[:100]):
        raise InvalidInput(f"{column} is {cell[:40]!r}; give a plain number, such as 1.5")
    return float(cell.replace(",", "."))


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def guarded(cell: object) -> object:
        return as_text(cell) if isinstance(cell, str) else cell

    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        # Quoted, text also stays whole in a spreadsheet that divides cells at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows([columns, *([guarded(row.get(name)) for name in columns] for row in rows)])


def _column(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.lower()))


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= set(header := list(map(_column, cells))):
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InvalidInput(f"{path} has two columns named {twice[0]}")
                return number, delimiter, header
    raise InvalidInput(
        f"{path} needs a header with the columns {', '.join(required)}, divided by commas, semicolons or "
        f"tabs; it starts {''.join(lines[:1]).strip()[:80]!r}"
    )
