"""Ground reactions in an OpenSim `.mot` or `.sto` table."""

import re
from pathlib import Path

import numpy as np

from kinodyn.errors import UnreadableFile
from kinodyn.formats.limits import check_file
from kinodyn.formats.plates import PRESSED, Plates, blank_absurd

# What the X column of each triple is called. The first kind that matches claims the column.
_X_COLUMNS = {
    "cop": re.compile(r"(^|_|\d|co)p_?\d*_?x_?\d*$|point.*x$"),
    "moment": re.compile(r"(torque|moment).*x$|(^|_|\d)[mt]_?\d*_?x_?\d*$"),
    "force": re.compile(r"force.*x$|(^|_|\d)[fv]_?\d*_?x_?\d*$"),
}
_LARGEST_LAB = 50.0  # m; centres of pressure that lie farther out are in mm
_LARGEST_FREE_ARM = 0.5  # m; a free moment over this times the force is in N mm


def read_mot_plates(path: Path) -> Plates:
    """Read each triple of force columns, with its centre of pressure and moment, as one plate.

    The format states no units, so millimetres are told from metres by their size.
    """
    names, table = _read_table(path)
    triples: dict[str, list[np.ndarray]] = {kind: [] for kind in _X_COLUMNS}
    for index, name in enumerate(names):
        if kind := next((kind for kind, pattern in _X_COLUMNS.items() if pattern.search(name)), None):
            before, _, after = name.rpartition("x")
            columns = [before + axis + after for axis in "xyz"]
            if absent := [column for column in columns if column not in names]:
                raise UnreadableFile(f"{path} has the column {name} but not {absent[0]}")
            # Older files give every plate the same names, so take the nearest column of each name.
            same = [np.flatnonzero(np.array(names) == column) for column in columns]
            triples[kind].append(table[:, [at[np.abs(at - index).argmin()] for at in same]])
    counts = {kind: len(found) for kind, found in triples.items()}
    if not counts["force"] or counts["cop"] != counts["force"] or counts["moment"] not in (0, counts["cop"]):
        raise UnreadableFile(
            f"{path} has {counts['force']} forces, {counts['cop']} centres of pressure and "
            f"{counts['moment']} moments; each plate needs columns such as ground_force_vx and "
            f"ground_force_px. Its columns are {', '.join(names)}"
        )
    force, cop = np.stack(triples["force"], axis=1), np.stack(triples["cop"], axis=1)
    moment = np.stack(triples["moment"], axis=1) if counts["moment"] else np.full_like(force, np.nan)
    magnitude = np.linalg.norm(force, axis=2)
    if (pressed := magnitude > PRESSED).any():
        if np.nanmedian(np.abs(cop[pressed]).max(axis=1)) > _LARGEST_LAB:
            cop = 1e-3 * cop
        if np.median(np.linalg.norm(np.nan_to_num(moment[pressed]), axis=1) / magnitude[pressed]) > _LARGEST_FREE_ARM:
            moment = 1e-3 * moment
    return Plates(table[:, 0], force, cop, moment)


def _read_table(path: Path) -> tuple[list[str], np.ndarray]:
    check_file(path)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    header = next((i for i, line in enumerate(lines) if re.match(r"time\s+\S+\s+\S+\s", line, re.I)), None)
    if header is None or len(lines) < header + 3:
        raise UnreadableFile(f"{path} has no table: a line of names that starts with `time`, then its rows")
    names = lines[header].lower().split()
    try:
        table = np.loadtxt(lines[header + 1 :], ndmin=2)
    except ValueError as error:
        raise UnreadableFile(f"{path}: below the column names, {str(error).split(';')[0]}") from error
    if table.shape[1] != len(names):
        raise UnreadableFile(f"{path} names {len(names)} columns, but its rows have {table.shape[1]}")
    blank_absurd(table)
    if not (np.diff(table[:, 0]) > 0.0).all():
        raise UnreadableFile(f"{path}: time must increase from each row to the next")
    return names, table
