"""The markers and skeletons in a CSV export of Motive."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from kinodyn.errors import UnreadableFile
from kinodyn.formats import limits
from kinodyn.formats.delimited.header import header_number, without_trailing_blanks
from kinodyn.formats.delimited.markers import MarkerHeader, read_marker_rows
from kinodyn.formats.delimited.rows import Columns
from kinodyn.formats.limits import Malformed
from kinodyn.formats.motive.header import Header, read_header
from kinodyn.motion.markers.markers import Markers

_CLOCK_COLUMNS = 2
_UNLABELLED = re.compile(r"(?i)unlabell?ed\b|unlabell?ed_|$")


class _Track(NamedTuple):
    """Three columns that start with an X, and what the lines above call them.

    Attributes:
        column: The first of them.
        kind: In lower case, such as "marker", "bone marker" or "rigid body".
        name: Such as "Ann:LKNE".
        quantity: In lower case, "position" or "rotation".
    """

    column: int
    kind: str
    name: str
    quantity: str


def read_motive(path: Path) -> Markers:
    """Read the labelled markers, in the file's own axes and unit. Time is that of the file's time column."""
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        header = read_header(path, file)
        if header.is_of_device:
            raise Malformed(
                "it holds a force plate's or another device's readings, not motion; plates go after --forces "
                "or --measured, and the recording is the take's own .csv"
            )
        tracks = _tracks(header)
        markers = _markers(tracks)
        if not markers:
            kinds = ", ".join(sorted({track.kind for track in tracks})) or "nothing"
            raise Malformed(f"it holds no labelled marker, only: {kinds}; label the markers in Motive and export them")
        return read_marker_rows(path, file, _marker_header(header, markers))


def is_motive_export(path: Path) -> bool:
    """Tell from its header whether a file is Motive's export of a take's motion, and not that of a device."""
    try:
        with limits.reading(path), limits.open_text(path) as file:
            return not read_header(path, file).is_of_device
    except UnreadableFile:
        return False


def _tracks(header: Header) -> list[_Track]:
    """List the vectors of a row. Between their names and their quantities stand lines of ids and parents."""
    *above, axes = header.lines
    described = [line for line in above if not line[0]]
    if len(described) < 3:
        raise Malformed("its header lacks the lines that give each column's type, name and quantity")
    kinds, names, *_, quantities = described
    axes = [axis.upper() for axis in axes]
    return [
        _Track(column, kind.lower(), name, quantity.lower())
        for column, (kind, name, quantity) in enumerate(zip_longest(kinds, names, quantities, fillvalue=""))
        if axes[column : column + 3] == ["X", "Y", "Z"]
    ]


def _markers(tracks: list[_Track]) -> list[_Track]:
    """Choose the labelled markers. Where a model expects one stands in only for a marker that was not exported."""
    labelled = [track for track in tracks if track.quantity == "position" and not _UNLABELLED.match(track.name)]
    captured = [track for track in labelled if track.kind == "marker"]
    names = {track.name for track in captured}
    return captured + [track for track in labelled if "marker" in track.kind and track.name not in names]


def _marker_header(header: Header, tracks: list[_Track]) -> MarkerHeader:
    fields = header.fields
    if not header.lines[-1][_CLOCK_COLUMNS - 1].lower().startswith("time"):
        raise Malformed("its columns must start with Frame and Time")
    width = max(len(without_trailing_blanks(line)) for line in header.lines[-2:])
    columns = Columns(width, frame=0, time=1, vectors=[track.column for track in tracks])
    captured_at = header_number(fields, "Capture Frame Rate", default=0.0)
    rate = header_number(fields, "Export Frame Rate", default=captured_at)
    frames = header_number(fields, "Total Exported Frames", default=0.0)
    unit = limits.METRES.get(fields.get("length units", "").lower())
    return MarkerHeader([track.name for track in tracks], columns, rate, frames, unit, header.first_row)
