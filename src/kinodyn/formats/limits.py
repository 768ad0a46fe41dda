"""How large a recording may be, and the checks that every reader shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import TextIO

import numpy as np

from kinodyn.errors import UnreadableFile

MAX_BYTES = 2 * 10**9
MAX_FRAMES = 1_000_000
MAX_MARKERS = 1000
MAX_POINTS = 60_000_000  # frames times markers
MAX_READINGS = 200_000_000  # samples times channels of force plates
MAX_LINE = 1 << 18
RATE_RANGE = (10.0, 2000.0)

METRES = {
    **dict.fromkeys(("mm", "millimeter", "millimeters", "millimetre", "millimetres"), 1e-3),
    **dict.fromkeys(("cm", "centimeter", "centimeters", "centimetre", "centimetres"), 1e-2),
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    "dm": 0.1,
}
"""Metres per unit, by the unit's name in lower case."""

_LARGEST_COORDINATE = 9_999_999.0  # what Cortex writes for an unseen marker


class Malformed(Exception):
    """What is wrong with the file being read. `reading` adds the file's name."""


@contextmanager
def reading(path: Path, *, max_bytes: int = MAX_BYTES) -> Iterator[None]:
    """Check a file, and turn what goes wrong while it is read into one `UnreadableFile`."""
    check_file(path, max_bytes=max_bytes)
    try:
        yield
    except Malformed as error:
        raise UnreadableFile(f"cannot read {path}: {error}") from error
    except OSError as error:
        raise UnreadableFile(f"cannot read {path}: {error.strerror or error}") from error


def check_file(path: Path, *, max_bytes: int = MAX_BYTES) -> None:
    """Refuse a path that is not an ordinary file, or is empty or too large."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise UnreadableFile(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if not S_ISREG(status.st_mode):
        problem = "it is a folder" if S_ISDIR(status.st_mode) else "it is not an ordinary file"
    elif status.st_size == 0:
        problem = "it is empty"
    elif status.st_size > max_bytes:
        problem = f"it has {status.st_size:,} bytes and the limit is {max_bytes:,}; split it"
    else:
        return
    raise UnreadableFile(f"cannot read {path}: {problem}")


def open_text(path: Path) -> TextIO:
    """Open UTF-8 text with any line ends. A stray byte in a title or a label does no harm."""
    return path.open(encoding="utf-8-sig", errors="replace")


def not_this_format(path: Path, name: str, reason: str) -> Malformed:
    """Describe a file that lacks its format's opening, naming the usual causes."""
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Malformed("it is UTF-16 text; save it as UTF-8")
    if start.startswith(b"version https://git-lfs"):
        return Malformed("it is a Git LFS pointer, not the recording; run `git lfs pull`")
    return Malformed(f"it is cut off or is not a {name} file: {reason}")


def check_size(frames: int, markers: int = 0) -> None:
    """Refuse a recording past the limits."""
    if frames > MAX_FRAMES:
        raise Malformed(f"it has more than {MAX_FRAMES:,} frames, which is the limit; split it")
    if markers > MAX_MARKERS:
        raise Malformed(f"it has {markers:,} markers and the limit is {MAX_MARKERS:,}")
    if frames * markers > MAX_POINTS:
        raise Malformed(f"its frames times its markers exceed {MAX_POINTS:,}, which is the limit; split it")


def check_samples(samples: int, channels: int) -> None:
    """Refuse force plates past the limit."""
    if samples * channels > MAX_READINGS:
        raise Malformed(f"its plates' samples times their channels exceed {MAX_READINGS:,}, the limit; split it")


def check_rate(rate: float, accepted: tuple[float, float] = RATE_RANGE) -> float:
    """Return a frame rate in Hz, or refuse it."""
    low, high = accepted
    if not low <= rate <= high:
        raise Malformed(f"its frame rate is {rate:g} Hz; it must be from {low:g} to {high:g}")
    return rate


def blank_unseen(points: np.ndarray) -> None:
    """Set to NaN, in place, each point that is incomplete, absurdly far, or exactly 0, 0, 0."""
    sizes = np.abs(points)
    largest = np.maximum(np.maximum(sizes[..., 0], sizes[..., 1]), sizes[..., 2])
    points[~((largest > 0.0) & (largest < _LARGEST_COORDINATE))] = np.nan


def with_dropped_frames(rows: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Put each row at its increasing `index`, counted from 0, with NaN rows where there is none."""
    if index[-1] + 1 == len(rows):
        return rows
    spread = np.full((index[-1] + 1, *rows.shape[1:]), np.nan)
    spread[index] = rows
    return spread
