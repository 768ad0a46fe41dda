"""The force plates of a QTM trial, each in a TSV file of its own."""

from pathlib import Path
from typing import TextIO

from kinodyn.formats import limits
from kinodyn.formats.delimited import plates
from kinodyn.formats.delimited.clock import find_clock
from kinodyn.formats.delimited.header import header_number, without_trailing_blanks
from kinodyn.formats.delimited.rows import Columns, shortfall
from kinodyn.formats.limits import Malformed
from kinodyn.formats.qualisys.header import Header, read_header
from kinodyn.formats.qualisys.reader import is_qualisys_markers

_MILLIMETRE = limits.METRES["mm"]
_VECTORS = ("Force", "Moment", "COP")
_CLOCK_COLUMNS = 2


def _read_plate(path: Path, file: TextIO) -> plates.PlateFile:
    header = read_header(path, file)
    fields = header.fields
    included = fields.get("data_included", "")
    if included.lower() != "force":
        raise Malformed(f"its DATA_INCLUDED is {included[:30]!r}; a plate's file, such as walk_f_1.tsv, has 'Force'")
    surface = plates.surface_in_header(fields, "FORCE_PLATE_CORNER_", _MILLIMETRE)
    rate = limits.check_rate(header_number(fields, "FREQUENCY"), plates.RATE_RANGE)
    rows = plates.read_plate_rows(path, file, header.require_rows(), _columns(header))
    clock = find_clock(rows.numbers, rows.stamps, rate)
    plates.check_sample_count(clock.frames)
    notes = shortfall(rows, clock.frames, header_number(fields, "NO_OF_SAMPLES", default=0.0))
    readings = limits.with_dropped_frames(rows.vectors, clock.row_frames)
    is_local = "world" not in fields.get("description", "").lower()
    return plates.PlateFile(clock.time(), plates.reaction(surface, readings, _MILLIMETRE, is_local=is_local), notes)


def _columns(header: Header) -> Columns:
    if header.column_names:
        starts = {name.lower(): column for column, name in header.vectors.items()}
        if any(name.lower() not in starts for name in _VECTORS):
            raise Malformed(f"it needs the columns X, Y and Z of {', '.join(_VECTORS)} in that order, such as Force_X")
        vectors = [starts[name.lower()] for name in _VECTORS]
        return Columns(len(header.column_names), header.column("sample", "frame"), header.column("time"), vectors)
    first_row = header.require_rows()
    width = len(without_trailing_blanks(first_row.cells(first_row.separator)))
    leading = width - 3 * len(_VECTORS)
    if leading == 0:
        return Columns(width, frame=None, time=None, vectors=range(0, width, 3))
    if leading < _CLOCK_COLUMNS:
        raise Malformed(f"line {first_row.number} has {width} values; export it with the column headers")
    return Columns(width, frame=0, time=1, vectors=range(leading, width, 3))


QUALISYS_PLATES = plates.PlateExport("_f", is_qualisys_markers, _read_plate)
"""Their time is that of their time column. Without one, it starts at 0."""
