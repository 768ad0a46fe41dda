"""A folder of recorded trials: a bag for each, and a batch table that lists them."""

import csv
import io
import re
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile

from kinodyn.errors import InvalidInput
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.bag.messages import Session
from kinodyn.formats.bag.storage import POSES, WRENCH, BagWriter

TABLE = "trials.csv"
_COLUMNS = ("name", "motion", "mass_kg", "height_m", "sex")
_NAME = re.compile(r"\w[\w.-]{0,79}", re.ASCII)


def prepare_folder(folder: Path) -> None:
    """Make the folder, and refuse now what would otherwise fail in the middle of an experiment."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InvalidInput(f"cannot record into {folder}: {error.strerror}; give another `folder`") from None
    _read_table(folder / TABLE)


class TrialBag:
    """A trial that is being recorded. It enters the table with its first pose, in case of a crash.

    Attributes:
        path: The bag's folder: `name`, or `trial`, with a number if that is taken.
        counts: Of messages, by topic.
        session: What the table says of the person. It may be replaced until `has_motion`.
        has_motion: Whether it holds poses, or what they are fitted to.
    """

    def __init__(self, folder: Path, name: str, session: Session) -> None:
        if name and not _NAME.fullmatch(name):
            raise InvalidInput(f"the name is {name!r}; use up to 80 letters, digits, _, . and -")
        self.path, self.is_open, self.poses = folder, False, 0
        self.counts: Counter[str] = Counter()
        self.session = session
        self.has_motion = False
        self._has_readings = False
        with self._writing():
            taken = {path.name.lower() for path in folder.iterdir()} | {TABLE}
            taken |= {(row["name"] or "").lower() for row in _read_table(folder / TABLE)[1]}
            numbered = (f"{name or 'trial'}_{number:03d}" for number in count(2 if name else 1))
            self.path = folder / next(n for n in chain([name], numbered) if n and n.lower() not in taken)
            self._writer = BagWriter(self.path)
            self._writer.flush()
        self.is_open = True

    def write(self, topic: str, type_name: str, stamp: int, data: bytes, *, is_capture: bool = False) -> None:
        """Add a serialised message, recorded at `stamp` ns. `is_capture` marks what poses are fitted to."""
        with self._writing():
            self._writer.write(topic, type_name, stamp, data)
        self.counts[topic] += 1
        self.poses += type_name == POSES
        self.has_motion |= type_name == POSES or is_capture
        self._has_readings |= type_name == WRENCH
        if type_name == POSES and self.poses == 1:
            self._add_to_table()

    def flush(self) -> None:
        """Make all that was written so far survive a kill."""
        with self._writing():
            self._writer.flush()

    def close(self) -> None:
        """Finish the bag. One that no device sent anything to is removed."""
        self.is_open = False
        with self._writing():
            self._writer.close()
            if not (self.has_motion or self._has_readings):
                shutil.rmtree(self.path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.is_open = False
            raise InvalidInput(f"cannot write {self.path}: {error}; make room and start a new trial") from None

    def _add_to_table(self) -> None:
        table, name, session = self.path.with_name(TABLE), self.path.name, self.session
        row = dict(zip(_COLUMNS, (name, name, session.mass, session.height, session.sex), strict=True))
        columns, rows = _read_table(table)
        with atomic_path(table) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows([*rows, row])


def _read_table(path: Path) -> tuple[list[str], list[dict]]:
    """Return the columns, with any that the user has added, and the rows."""
    if not path.exists():
        return list(_COLUMNS), []
    try:
        reader = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
        columns, rows = list(reader.fieldnames or _COLUMNS), list(reader)
    except (OSError, UnicodeError, csv.Error) as error:
        raise InvalidInput(f"cannot add trials to {path}: {error}") from None
    if not set(_COLUMNS[:3]) <= set(columns) or len(set(columns)) < len(columns) or any(None in r for r in rows):
        raise InvalidInput(
            f"cannot add trials to {path}: it must be comma-separated, with one header line that has "
            f"{', '.join(_COLUMNS[:3])}; move it away or record into another folder"
        )
    return columns, rows
