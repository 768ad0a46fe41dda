"""The force plates of a C3D file."""

from dataclasses import dataclass
from pathlib import Path

import ezc3d
import numpy as np

from kinodyn.errors import UnreadableFile

MAX_BYTES = 2**31
_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}


@dataclass(frozen=True, eq=False)
class Plates:
    """What p force plates apply to the person, in the file's own axes and in SI units.

    Attributes:
        time: Shape (n,).
        force: Shape (n, p, 3).
        cop: Centre of pressure, shape (n, p, 3). Meaningless or NaN while a plate is unloaded.
        moment: About the centre of pressure, shape (n, p, 3). NaN if the file has none.
    """

    time: np.ndarray
    force: np.ndarray
    cop: np.ndarray
    moment: np.ndarray


def check_size(path: Path) -> None:
    """Refuse a force file that is absent or over `MAX_BYTES`."""
    if not path.is_file():
        raise UnreadableFile(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise UnreadableFile(f"{path} is over {MAX_BYTES >> 30} GiB; split it into trials")


def read_c3d_plates(path: Path) -> Plates:
    """Read every plate. Time starts at zero on the file's first frame."""
    check_size(path)
    try:
        c3d = ezc3d.c3d(str(path), extract_forceplat_data=True)
    except (OSError, RuntimeError, ValueError, IndexError) as error:
        raise UnreadableFile(f"{path}: cannot read its force plates: {error}") from error
    plates = c3d["data"]["platform"]
    if not plates or not plates[0]["force"].size:
        raise UnreadableFile(f"{path} holds no force plates; name a file that does as the trial's forces")
    unit = (c3d["parameters"]["POINT"]["UNITS"]["value"] or [""])[0].strip().lower() or "mm"
    if unit not in _METRES:
        raise UnreadableFile(f"{path}: the unit of length is {unit!r}; it must be {', '.join(_METRES)}")
    force, cop, moment = (
        np.stack([plate[key].T for plate in plates], axis=1) for key in ("force", "center_of_pressure", "Tz")
    )
    time = np.arange(len(force)) / c3d["header"]["analogs"]["frame_rate"]
    return Plates(time, force, _METRES[unit] * cop, _METRES[unit] * moment)
