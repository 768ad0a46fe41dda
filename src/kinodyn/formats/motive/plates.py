"""The force plates of a Motive take, each in a CSV file of its own."""

from pathlib import Path
from typing import TextIO

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.delimited import plates
from kinodyn.formats.delimited.clock import find_clock
from kinodyn.formats.delimited.header import header_number, without_trailing_blanks
from kinodyn.formats.delimited.rows import Columns, Rows, shortfall
from kinodyn.formats.limits import Malformed
from kinodyn.formats.motive.header import read_header
from kinodyn.formats.motive.reader import is_motive_export
from kinodyn.motion.gaps import runs

_METRE = limits.METRES["m"]
_COLUMNS = ("MocapFrame", "MocapTime", "DeviceFrame", "Fx", "Fy", "Fz", "Mx", "My", "Mz", "Cx", "Cy", "Cz")

# Motive writes zeros where a plate's samples did not arrive. Longer runs of zeros may be a plate that is empty.
_LONGEST_DROPOUT = 0.05  # s
_ABRUPT = 300.0  # N; no foot leaves a plate from such a load within one sample


def _read_plate(path: Path, file: TextIO) -> plates.PlateFile:
    header = read_header(path, file)
    fields = header.fields
    names = without_trailing_blanks(header.lines[-1])
    if [name.lower() for name in names[: len(_COLUMNS)]] != [name.lower() for name in _COLUMNS]:
        raise Malformed(f"it is no force plate's file, whose columns are {', '.join(_COLUMNS)}")
    surface = plates.surface_in_header(fields, "", _METRE)
    frame_rate = limits.check_rate(header_number(fields, "Mocap Rate"))
    per_frame = header_number(fields, "Mocap Rate Multiple")
    rate = limits.check_rate(frame_rate * per_frame, plates.RATE_RANGE)
    vectors = [_COLUMNS.index(name) for name in ("Fx", "Mx", "Cx")]
    columns = Columns(len(names), _COLUMNS.index("DeviceFrame"), _COLUMNS.index("MocapTime"), vectors)
    rows = plates.read_plate_rows(path, file, header.first_row, columns)
    time, index = _place_samples(rows, frame_rate, per_frame)
    notes = shortfall(rows, len(time), header_number(fields, "Total Exported Frames", default=0.0))
    readings = limits.with_dropped_frames(rows.vectors, index)
    _blank_dropouts(readings, rate)
    is_local = fields.get("coordinate space", "local").lower() == "local"
    return plates.PlateFile(time, plates.reaction(surface, readings, _METRE, is_local=is_local), notes)


def _place_samples(rows: Rows, frame_rate: float, per_frame: float) -> tuple[np.ndarray, np.ndarray]:
    """Return every sample's time, and the sample of each row.

    All samples of one camera frame bear its time, and the cameras see the middle one.
    """
    if not (np.abs(rows.numbers) < 2**53).all() or not (np.diff(rows.numbers) >= 1.0).all():
        raise Malformed("its DeviceFrame must increase from each row to the next")
    index = (rows.numbers - rows.numbers[0]).astype(int)
    plates.check_sample_count(index[-1] + 1)
    frames, first_rows = np.unique(rows.numbers // per_frame, return_index=True)
    cameras = find_clock(frames, rows.stamps[first_rows], frame_rate)
    from_first_frame = rows.numbers[0] % per_frame - (per_frame - 1.0) / 2.0 + np.arange(index[-1] + 1)
    return cameras.start + cameras.period * from_first_frame / per_frame, index


def _blank_dropouts(readings: np.ndarray, rate: float) -> None:
    """Set to NaN, in place, the zeros that stand for lost samples."""
    load = np.linalg.norm(readings[:, 0], axis=1)
    for zeros in runs(np.count_nonzero(readings, axis=(1, 2)) == 0):
        is_brief = zeros.stop - zeros.start <= _LONGEST_DROPOUT * rate
        if is_brief or load[max(zeros.start - 1, 0)] > _ABRUPT:
            readings[zeros] = np.nan


MOTIVE_PLATES = plates.PlateExport("_forceplate", is_motive_export, _read_plate)
"""Their time is on the clock of the take's markers."""
