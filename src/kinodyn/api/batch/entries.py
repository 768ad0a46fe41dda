"""The trials of a batch, from a table or a folder tree."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kinodyn.errors import InvalidInput
from kinodyn.formats import MARKER_READERS, READERS
from kinodyn.formats.table import is_blank, read_table, to_number

HIDDEN = ".kinodyn"
"""The subfolder of a batch's results that records which are finished."""

_SEXES = {"f": "female", "m": "male"}


@dataclass(frozen=True)
class Trial:
    """One recording to estimate.

    Attributes:
        name: Its result's path within the output folder, without the ending.
        options: The keywords of `estimate` that are its own.
        forces: The measured forces that its row names. They are never read, and never replaced.
        error: Why it cannot be run, if that is already known.
    """

    name: str
    motion: Path
    options: Mapping[str, Any] = field(default_factory=dict)
    forces: Path | None = None
    error: str = ""


def trials_in_table(table: Path, *, has_mass: bool) -> list[Trial]:
    """Read a table. A row that is wrong becomes a trial with an error, so that the others can run.

    Args:
        table: Its paths are relative to it.
        has_mass: Whether a mass was given for all trials, so that the table needs none.
    """
    required = ("name", "motion") if has_mass else ("name", "motion", "mass_kg")
    trials, lines = [], dict[str, int]()
    for line, row in read_table(table, required):
        name, motion = row.get("name", ""), _beside(table, row.get("motion", ""))
        try:
            if empty := [column for column in required if column not in row]:
                raise InvalidInput(f"{empty[0]} is empty")
            if {"", ".", "..", HIDDEN} & set(name.split("/")) or not name.isprintable() or "\\" in name:
                raise InvalidInput(f"the name {name!r} cannot be that of a file within the output folder")
            if lines.setdefault(name.casefold(), line) != line:
                raise InvalidInput(f"line {lines[name.casefold()]} has the same name")
            trials.append(Trial(name, motion, _options(table, row), _beside(table, row.get("forces", ""))))
        except InvalidInput as error:
            trials.append(Trial(name, motion, error=f"{table.name}, line {line}: {error}"))
    if not trials:
        raise InvalidInput(f"{table} lists no trial")
    return trials


def trials_in_folder(folder: Path, output: Path) -> list[Trial]:
    """Find every recording in a tree, apart from hidden files and the results of batches."""
    motions = sorted(_recordings(folder, output))
    if not motions:
        endings = ", ".join(sorted({*MARKER_READERS, *READERS}))
        raise InvalidInput(f"{folder} holds no recording; their names end in {endings}")
    places = [motion.relative_to(folder) for motion in motions]
    stems = [place.with_suffix("").as_posix() for place in places]
    shared = Counter(stem.casefold() for stem in stems)
    return [
        Trial(stem if shared[stem.casefold()] == 1 else place.as_posix(), motion)
        for stem, place, motion in zip(stems, places, motions, strict=True)
    ]


def _recordings(folder: Path, output: Path) -> Iterator[Path]:
    results: set[Path] = set()
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        if HIDDEN in folders and (here != folder or here == output):
            records = (here / HIDDEN).rglob("*.json")
            results |= {here / record.relative_to(here / HIDDEN).with_suffix("") for record in records}
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = [name for name in files if not name.startswith(".") and here / name not in results]
        if here != folder and "metadata.yaml" in files and any(n.endswith((".mcap", ".db3")) for n in files):
            yield here  # a bag, perhaps split over several files
        else:
            yield from (here / name for name in files if Path(name).suffix.lower() in MARKER_READERS | READERS)


def _beside(table: Path, cell: str) -> Path:
    return table.parent / cell.replace("\\", "/")


def _options(table: Path, row: Mapping[str, str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if "mass_kg" in row:
        options["mass"] = to_number(row["mass_kg"], "mass_kg")
    if not is_blank(height := row.get("height_m", "")):
        options["height"] = to_number(height, "height_m")
    if not is_blank(sex := row.get("sex", "").lower()):
        options["sex"] = _SEXES.get(sex, sex)
    for key in ("scene", "marker_map"):
        if not is_blank(cell := row.get(key, "")):
            options[key] = _beside(table, cell)
    return options
