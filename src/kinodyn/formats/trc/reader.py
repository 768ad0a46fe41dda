"""TRC marker files."""

import re
from collections.abc import Iterator
from pathlib import Path

from kinodyn.formats import limits
from kinodyn.formats.delimited.header import Line, header_number, opening_lines, without_trailing_blanks
from kinodyn.formats.delimited.markers import MarkerHeader, read_marker_rows
from kinodyn.formats.delimited.rows import Columns
from kinodyn.formats.limits import Malformed
from kinodyn.motion.markers.markers import Markers

_HEADER_LINES = 100
_CLOCK_COLUMNS = 2
_AXES_LINE = re.compile(r'(?i)[\s,;"]*x\d*\b')


def read_trc(path: Path) -> Markers:
    """Read the named markers in the file's own axes and unit.

    Time starts at the first row's. Frames that the numbering skips become rows of NaN.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        header = _read_header(path, opening_lines(file, _HEADER_LINES))
        return read_marker_rows(path, file, header)


def _read_header(path: Path, lines: Iterator[Line]) -> MarkerHeader:
    keys = next((line for line in lines if "datarate" in line.text.lower()), None)
    if keys is None:
        raise limits.not_this_format(path, "TRC", "no header line names DataRate")
    values = next(lines, keys)
    labels = next(lines, keys)
    first_row = next((line for line in lines if not _AXES_LINE.match(line.text)), None)
    if first_row is None:
        raise Malformed("it has no frames; it is cut off in or just after its header")
    fields = _fields([key.lower() for key in keys.cells(keys.separator)], values.cells(values.separator))
    rate = header_number(fields, "DataRate", default=0.0)
    frames = header_number(fields, "NumFrames", default=0.0)
    names = _names(labels.cells(labels.separator), int(header_number(fields, "NumMarkers", default=0.0)))
    named = {_CLOCK_COLUMNS + 3 * at: name for at, name in enumerate(names) if name}
    columns = Columns(_CLOCK_COLUMNS + 3 * len(names), frame=0, time=1, vectors=list(named), open_ended=True)
    unit = limits.METRES.get(fields.get("units", "").lower())
    return MarkerHeader(list(named.values()), columns, rate, frames, unit, first_row)


def _fields(keys: list[str], values: list[str]) -> dict[str, str]:
    """Pair the header's keys and values. Some writers double their separators, and some leave blanks."""
    if any(bool(value) > bool(key) for key, value in zip(keys + [""] * len(values), values, strict=False)):
        keys, values = (" ".join(cells).split() for cells in (keys, values))
    return dict(zip(keys, values, strict=False))


def _names(cells: list[str], count: int) -> list[str]:
    """Return a label for each three columns of numbers, which is empty for a marker without one."""
    if len(cells) < 3 or "frame" not in cells[0].lower() or "time" not in cells[1].lower():
        raise Malformed("the line of marker names must follow the header's values and start Frame#, Time")
    limits.check_size(0, count)
    cells = cells[_CLOCK_COLUMNS:]
    if not any(cells[1::3]) and not any(cells[2::3]):
        names = without_trailing_blanks(cells[::3])
        names += [""] * (count - len(names))
    else:
        names = list(filter(None, cells))
        if count and len(names) != count:
            raise Malformed(f"its header counts {count} markers but names {len(names)}")
    if not any(names):
        raise Malformed("it names no marker")
    return names
