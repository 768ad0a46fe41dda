"""The markers in a TSV export of QTM."""

import re
from pathlib import Path

from kinodyn.errors import UnreadableFile
from kinodyn.formats import limits
from kinodyn.formats.delimited.header import Line, header_number, without_trailing_blanks
from kinodyn.formats.delimited.markers import MarkerHeader, read_marker_rows
from kinodyn.formats.delimited.rows import Columns
from kinodyn.formats.limits import Malformed
from kinodyn.formats.qualisys.header import EXPECTED, Header, read_header
from kinodyn.motion.markers.markers import Markers

_MILLIMETRE = limits.METRES["mm"]
_EXTERNAL_TIMEBASE = "ext"
_TRAJECTORY_TYPE = re.compile(r"(?i)measured|gap.?filled|virtual|edited|mixed|missing")

_OTHER_EXPORTS = {
    "2d": "the cameras' 2D data",
    "6d": "rigid bodies (6DOF)",
    "analog": "analog channels",
    "force": "a force plate's readings, which go after --forces or --measured",
    "skeleton": "a skeleton's segments",
}
"""What a file holds, by its DATA_INCLUDED in lower case."""


def read_qualisys(path: Path) -> Markers:
    """Read the labelled 3D trajectories, in the laboratory's axes and in mm.

    Time is that of the file's time column. Without one, it starts at 0.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        return read_marker_rows(path, file, _marker_header(read_header(path, file)))


def is_qualisys_markers(path: Path) -> bool:
    """Tell from its header whether a file is QTM's export of 3D trajectories."""
    try:
        with limits.reading(path), limits.open_text(path) as file:
            return _other_content(read_header(path, file)) is None
    except UnreadableFile:
        return False


def _other_content(header: Header) -> str | None:
    """Say what a file holds, unless that is markers."""
    included = header.fields.get("data_included", "3D")
    if included.lower() != "3d":
        return _OTHER_EXPORTS.get(included.lower(), f"data of the kind {included[:30]!r}")
    if "marker_names" in header.lists or header.vectors:
        return None
    return _OTHER_EXPORTS["skeleton"] if "solver" in header.lists else f"no MARKER_NAMES ({EXPECTED})"


def _marker_header(header: Header) -> MarkerHeader:
    if content := _other_content(header):
        raise Malformed(f"it holds {content}; a recording is QTM's export of 3D data, or a C3D")
    fields = header.fields
    first_row = header.require_rows()
    if header.column_names:
        named = header.vectors
        columns = Columns(len(header.column_names), header.column("frame"), header.column("time"), list(named))
    else:
        names = header.lists["marker_names"]
        count = int(header_number(fields, "NO_OF_MARKERS", default=len(names)))
        limits.check_size(0, count)
        if count < max(len(names), 1):
            raise Malformed(f"its header counts {count} markers but names {len(names)}")
        columns = _unnamed_columns(first_row, count)
        named = dict(zip(columns.vectors, names, strict=False))
    labelled = {column: name for column, name in named.items() if name}
    if not labelled:
        raise Malformed("it names no marker; label the trajectories in QTM")
    is_triggered = fields.get("frequency", "").lower() == _EXTERNAL_TIMEBASE
    rate = 0.0 if is_triggered else header_number(fields, "FREQUENCY", default=0.0)
    frames = header_number(fields, "NO_OF_FRAMES", default=0.0)
    columns = columns._replace(vectors=list(labelled))
    return MarkerHeader(list(labelled.values()), columns, rate, frames, _MILLIMETRE, first_row)


def _unnamed_columns(first_row: Line, markers: int) -> Columns:
    """Tell the layout from a row: perhaps the frame, its time and timecodes, then each marker, perhaps with a type."""
    cells = without_trailing_blanks(first_row.cells(first_row.separator))
    per_marker = 4 if any(map(_TRAJECTORY_TYPE.fullmatch, cells)) else 3
    # The remainder holds where the row's last markers are unseen and left empty.
    leading = max(len(cells) - per_marker * markers, len(cells) % per_marker)
    if leading and not cells[0].isdecimal():
        raise Malformed(f"line {first_row.number} has {len(cells)} values, which do not suit its {markers} markers")
    width = leading + per_marker * markers
    frame = 0 if leading > 0 else None
    time = 1 if leading > 1 else None
    return Columns(width, frame, time, range(leading, width, per_marker))
