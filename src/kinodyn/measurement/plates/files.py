"""Which files hold a trial's force plates, and which reader they need."""

from pathlib import Path

from kinodyn.errors import InvalidInput
from kinodyn.formats import recording_endings
from kinodyn.formats.c3d.plates import read_c3d_plates
from kinodyn.formats.mot import read_mot_plates
from kinodyn.formats.motive.header import opens_as_motive
from kinodyn.formats.motive.plates import MOTIVE_PLATES
from kinodyn.formats.plates import Plates
from kinodyn.formats.qualisys.plates import QUALISYS_PLATES

_READERS = {".c3d": read_c3d_plates, ".csv": MOTIVE_PLATES.read, ".tsv": QUALISYS_PLATES.read}
"""By ending. Any other file is taken for an OpenSim table."""

_OPENSIM_ENDINGS = (".mot", ".sto")


def is_force_table(path: Path) -> bool:
    """Tell whether a file is a CSV table of each contact's forces, and not Motive's export of plates."""
    return path.suffix.lower() == ".csv" and not opens_as_motive(path)


def has_stated_sign(path: Path) -> bool:
    """Tell whether a file's format says that its forces act on the person. Capture systems write either sign."""
    return path.suffix.lower() not in _READERS


def force_files(path: Path) -> list[Path]:
    """List the files that are read when this one is named for a trial's forces."""
    if path.suffix.lower() == ".tsv":
        return [path, *QUALISYS_PLATES.files(path)]
    if path.suffix.lower() == ".csv" and opens_as_motive(path):
        return [path, *MOTIVE_PLATES.files(path)]
    return [path]


def read_plate_file(path: Path) -> Plates:
    """Read the plates as the file has them, with those of its sibling files."""
    if path.suffix.lower() in {*recording_endings()} - {*_READERS, *_OPENSIM_ENDINGS}:
        raise InvalidInput(f"{path} holds only motion; name the file of its measured forces, such as --forces walk.mot")
    return _READERS.get(path.suffix.lower(), read_mot_plates)(path)
