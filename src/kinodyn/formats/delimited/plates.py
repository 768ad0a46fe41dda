"""Text exports of force plates: a file for each plate, with its corners, wrench and centre of pressure."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from kinodyn.errors import UnreadableFile
from kinodyn.formats import limits
from kinodyn.formats.delimited.header import Line, header_number
from kinodyn.formats.delimited.rows import Columns, Rows, count_rows, read_rows
from kinodyn.formats.limits import Malformed
from kinodyn.formats.plates import Plate, Plates, Surface, blank_absurd, free_moment

MAX_PLATES = 32
MAX_SAMPLES = 10_000_000
RATE_RANGE = (10.0, 100_000.0)  # Hz

_CORNERS = ("PosX_PosY", "NegX_PosY", "NegX_NegY", "PosX_NegY")
_CHANNELS = 9


class PlateFile(NamedTuple):
    """One plate, the time of each of its samples in s, and what the reader noticed."""

    time: np.ndarray
    plate: Plate
    notes: tuple[str, ...]


def sibling_plates(path: Path, tag: str) -> list[Path]:
    """List in order the files of all plates of a trial, given its motion's file or one of theirs.

    With the tag "_f", the plates of walk.tsv are walk_f_1.tsv, walk_f_2.tsv and so on, or walk_f.tsv.
    """
    plate_suffix = rf"{tag}(?:_(\d{{1,9}}))?"
    trial = re.sub(f"(?i){plate_suffix}$", "", path.stem)
    plate_name = re.compile(f"(?i){re.escape(trial)}{plate_suffix}{re.escape(path.suffix)}")
    try:
        matches = {other: plate_name.fullmatch(other.name) for other in path.parent.iterdir()}
    except OSError:
        return []
    numbers = {other: int(match[1] or 0) for other, match in matches.items() if match}
    return sorted(numbers, key=numbers.__getitem__)


def read_plate_files(paths: Sequence[Path], read: Callable[[Path, TextIO], PlateFile]) -> Plates:
    """Read a file for each plate, and put them all on the clock of the one with the most samples."""
    if len(paths) > MAX_PLATES:
        raise UnreadableFile(f"{paths[0]} is one of {len(paths)} plates, and the limit is {MAX_PLATES}")
    files: list[PlateFile] = []
    for path in paths:
        with limits.reading(path), limits.open_text(path) as file:
            files.append(read(path, file))
            limits.check_samples(len(files[-1].time), _CHANNELS * len(paths))
    time = max((file.time for file in files), key=len)
    notes = [f"{path.name}: {note}" for path, file in zip(paths, files, strict=True) for note in file.notes]
    return Plates.gather(time, [_resampled(file, time) for file in files], notes)


def read_plate_rows(path: Path, file: TextIO, first_row: Line, columns: Columns) -> Rows:
    """Read the rest of a plate's file."""
    most = count_rows(path, first_row, MAX_SAMPLES)
    check_sample_count(most - 1)
    rows = read_rows(file, first_row, columns, most)
    blank_absurd(rows.vectors)
    return rows


def check_sample_count(samples: int) -> None:
    """Refuse a plate past the limit."""
    if samples > MAX_SAMPLES:
        raise Malformed(f"it has more than {MAX_SAMPLES:,} samples, which is the limit; split it")


def surface_in_header(fields: Mapping[str, str], prefix: str, unit: float) -> Surface:
    """Place a plate by keys such as `prefix` + "PosX_PosY_Z", which are usually in `unit`."""
    corners = [[header_number(fields, f"{prefix}{corner}_{axis}") for axis in "XYZ"] for corner in _CORNERS]
    return Surface.from_corners(np.array(corners), unit)


def reaction(surface: Surface, readings: np.ndarray, cop_unit: float, *, is_local: bool) -> Plate:
    """Return what a plate applies to the person, from what the person applies to it.

    Args:
        surface: The plate's top.
        readings: Force in N, moment in N m about any point, and centre of pressure, shape (n, 3, 3).
        cop_unit: Metres per unit of the centre of pressure.
        is_local: Whether these are in the plate's axes and from the centre of its top, and not the laboratory's.
    """
    force, moment, cop = readings.swapaxes(0, 1)
    cop = cop_unit * cop
    if not is_local:
        force = force @ surface.plate_to_lab
        moment = moment @ surface.plate_to_lab
        cop = (cop - surface.centre) @ surface.plate_to_lab
    return surface.in_lab(-force, cop[:, :2], -free_moment(force, moment))


def _resampled(file: PlateFile, time: np.ndarray) -> Plate:
    if np.array_equal(file.time, time):
        return file.plate
    columns = [np.interp(time, file.time, column, left=np.nan, right=np.nan) for column in np.hstack(file.plate).T]
    return Plate(*np.split(np.column_stack(columns), len(Plate._fields), axis=1))
