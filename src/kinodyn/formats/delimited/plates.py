"""Text exports of force plates: a file for each plate, with its corners, wrench and centre of pressure."""

import re
from collections.abc import Callable, Mapping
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


class PlateExport(NamedTuple):
    """How a capture program exports a trial's plates.

    Attributes:
        tag: With "_f", the plates of walk.tsv are walk_f_1.tsv, walk_f_2.tsv and so on, or walk_f.tsv.
        holds_motion: Tells whether a file is a trial's motion.
        read_plate: Reads one plate's open file.
    """

    tag: str
    holds_motion: Callable[[Path], bool]
    read_plate: Callable[[Path, TextIO], PlateFile]

    def files(self, path: Path) -> list[Path]:
        """List in order the files of all plates of a trial, given its motion's file or one of theirs."""
        if self.holds_motion(path):
            return self._plates_of(path)
        motion = path.with_name(re.sub(rf"(?i){self.tag}(_\d+)?$", "", path.stem) + path.suffix)
        siblings = self._plates_of(motion)
        is_among_them = any(sibling.name.casefold() == path.name.casefold() for sibling in siblings)
        return siblings if is_among_them else [path]

    def read(self, path: Path) -> Plates:
        """Read all plates of a trial, and put them on the clock of the one with the most samples."""
        paths = self.files(path)
        if not paths:
            raise UnreadableFile(
                f"{path} holds markers, and no {path.stem}{self.tag}_1{path.suffix} lies beside it; export the "
                "plates too, or name a file that holds the forces"
            )
        if len(paths) > MAX_PLATES:
            raise UnreadableFile(f"the trial of {path} has {len(paths)} plates, and the limit is {MAX_PLATES}")
        files: list[PlateFile] = []
        for plate_path in paths:
            with limits.reading(plate_path), limits.open_text(plate_path) as text:
                files.append(self.read_plate(plate_path, text))
                limits.check_samples(len(files[-1].time), _CHANNELS * len(paths))
        time = max((file.time for file in files), key=len)
        notes = [f"{each.name}: {note}" for each, file in zip(paths, files, strict=True) for note in file.notes]
        return Plates.gather(time, [_resampled(file, time) for file in files], notes)

    def _plates_of(self, motion: Path) -> list[Path]:
        name = re.compile(rf"(?i){re.escape(motion.stem)}{self.tag}(?:_(\d+))?{re.escape(motion.suffix)}")
        try:
            matches = {other: name.fullmatch(other.name) for other in motion.parent.iterdir()}
        except OSError:
            return []
        numbers = {other: int(match[1] or 0) for other, match in matches.items() if match}
        return sorted(numbers, key=numbers.__getitem__)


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
