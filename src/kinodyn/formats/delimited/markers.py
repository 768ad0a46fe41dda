"""The rows of a text export as markers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.delimited.clock import find_clock, rate_of
from kinodyn.formats.delimited.header import Line
from kinodyn.formats.delimited.rows import Columns, count_rows, read_rows, shortfall
from kinodyn.motion.markers.markers import Markers


class MarkerHeader(NamedTuple):
    """What a header says of the markers below it.

    Attributes:
        names: A label for each vector of `columns`.
        columns: The layout of a row.
        rate: In Hz, or 0 if only the time column tells it.
        frames: How many it counts, or 0.
        unit: Metres per unit, if it states one.
        first_row: The line after the header.
    """

    names: Sequence[str]
    columns: Columns
    rate: float
    frames: float
    unit: float | None
    first_row: Line


def read_marker_rows(path: Path, file: TextIO, header: MarkerHeader) -> Markers:
    """Read the rest of a file that has been read up to the end of its first row.

    Time starts at the first row's, or at 0. Frames that the file skips become rows of NaN.
    """
    markers, _ = read_markers_and_scalars(path, file, header)
    return markers


def read_markers_and_scalars(path: Path, file: TextIO, header: MarkerHeader) -> tuple[Markers, np.ndarray]:
    """Do as `read_marker_rows` does, and also return each frame's scalar columns, shape (n, s)."""
    count = len(header.names)
    most = count_rows(path, header.first_row, limits.MAX_FRAMES)
    limits.check_size(most - 1, count)
    rows = read_rows(file, header.first_row, header.columns, most)
    rate = limits.check_rate(header.rate or rate_of(rows.numbers, rows.stamps))
    clock = find_clock(rows.numbers, rows.stamps, rate)
    limits.check_size(clock.frames, count)
    notes = shortfall(rows, clock.frames, header.frames)
    limits.blank_unseen(rows.vectors)
    points = limits.with_dropped_frames(rows.vectors, clock.row_frames)
    numbers = clock.frame_numbers(rows.numbers)
    markers = Markers(clock.time(), tuple(header.names), points, header.unit, notes, numbers)
    return markers, limits.with_dropped_frames(rows.scalars, clock.row_frames)
