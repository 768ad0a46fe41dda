"""TRC marker files."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.formats.trc.rows import count_lines, read_rows, separator_of
from kinodyn.motion.markers.markers import Markers

_HEADER_LINES = 100
_RATE_TOLERANCE = 0.02  # DataRate is often rounded, as 59.94 is to 60


class _Header(NamedTuple):
    rate: float
    frames: int
    unit: float | None
    names: list[str]  # empty for a marker that has columns but no label
    first_line: int
    first_row: str


def read_trc(path: Path) -> Markers:
    """Read markers in the file's own axes and unit.

    Time starts at the first row's. Frames that the numbering skips become rows of NaN.
    """
    path = Path(path)
    with limits.reading(path), limits.open_text(path) as file:
        lines = (file.readline(limits.MAX_LINE) for _ in range(_HEADER_LINES))
        header = _read_header(path, ((n, line) for n, line in enumerate(lines, 1) if line.strip(' \t,;"\n')))
        width = len(header.names)
        limits.check_size(header.frames, width)
        most = count_lines(path) - header.first_line + 1
        limits.check_size(most - 1, width)
        clock, points, count, whole = np.empty((most, 2)), np.empty((most, width, 3)), 0, True
        for rows, whole in read_rows(file, header.first_row, header.first_line, 2 + 3 * width):  # noqa: B007
            block = slice(count, count := count + len(rows))
            if count > most:
                raise Malformed("it mixes several kinds of line end; save it again with one")
            clock[block], points[block] = rows[:, :2], rows[:, 2:].reshape(len(rows), width, 3)
            limits.blank_unseen(points[block])
        if count < header.frames and not whole:
            raise Malformed(f"it is cut off in frame {count} of {header.frames}; if not, correct NumFrames")
        time, index = _place_frames(clock[:count, 0], clock[:count, 1], header.rate, width)
        notes = _shortfall(len(time), header.frames, trimmed=clock[0, 0] > 1)
    points = limits.with_dropped_frames(points[:count], index)
    if not all(header.names):
        points = points[:, np.flatnonzero(header.names)]
    return Markers(time, tuple(filter(None, header.names)), points, header.unit, notes)


def _shortfall(held: int, counted: int, *, trimmed: bool) -> tuple[str, ...]:
    """Judge whole rows that are fewer than the header counts: labs trim both ends and leave NumFrames."""
    if held >= (0.9 if trimmed else 1.0) * counted:
        return ()
    if held < 0.75 * counted and not trimmed:
        raise Malformed(f"it is cut off after frame {held} of {counted}; if that is all, correct NumFrames")
    return (f"the header counts {counted} frames but the file holds {held}; it may be cut off",)


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> _Header:
    keys = next((line for _, line in lines if "datarate" in line.lower()), None)
    if keys is None:
        raise limits.not_this_format(path, "TRC", "no header line names DataRate")
    (_, values), (_, labels) = next(lines, (0, "")), next(lines, (0, ""))
    first = next((each for each in lines if not re.match(r'(?i)[\s,;"]*x\d*\b', each[1])), None)
    if first is None:
        raise Malformed("it has no frames; it is cut off in or just after its header")
    fields = _fields([key.lower() for key in _cells(keys)], _cells(values))
    rate, frames, markers = (_number(fields, key) for key in ("DataRate", "NumFrames", "NumMarkers"))
    unit = limits.METRES.get(fields.get("units", "").lower())
    return _Header(limits.check_rate(rate), int(frames), unit, _names(_cells(labels), int(markers)), *first)


def _cells(line: str) -> list[str]:
    separator = separator_of(line)
    if separator == " ":
        return line.split()
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
    except csv.Error as error:
        raise Malformed(f"its header is damaged: {error}") from error


def _fields(keys: list[str], values: list[str]) -> dict[str, str]:
    """Pair the header's keys and values. Some writers double their separators, and some leave blanks."""
    if any(bool(value) > bool(key) for key, value in zip(keys + [""] * len(values), values, strict=False)):
        keys, values = (" ".join(cells).split() for cells in (keys, values))
    return dict(zip(keys, values, strict=False))


def _number(fields: dict[str, str], key: str) -> float:
    text = fields.get(key.lower(), "")
    if not text and key != "DataRate":
        return 0.0
    try:
        if 0.0 <= (number := float(text.replace(",", "."))) < 1e18:
            return number
    except ValueError:
        pass
    raise Malformed(f"its header gives {key} as {text[:30]!r}; that must be a positive number")


def _names(cells: list[str], count: int) -> list[str]:
    """Return a label for each three columns of numbers."""
    if len(cells) < 3 or "frame" not in cells[0].lower() or "time" not in cells[1].lower():
        raise Malformed("the line of marker names must follow the header's values and start Frame#, Time")
    limits.check_size(0, count)
    cells = cells[2:]
    if not any(cells[1::3]) and not any(cells[2::3]):
        names = cells[::3]
        while names and not names[-1]:
            names.pop()
        names += [""] * (count - len(names))
    else:
        names = list(filter(None, cells))
        if count and len(names) != count:
            raise Malformed(f"its header counts {count} markers but names {len(names)}")
    if not any(names):
        raise Malformed("it names no marker")
    return names


def _place_frames(numbers: np.ndarray, stamps: np.ndarray, rate: float, markers: int) -> tuple[np.ndarray, np.ndarray]:
    """Return every frame's time, and the frame of each row.

    The time column is rounded, often too coarsely to differentiate. So it only tells which even
    clock the rows follow.
    """
    rows, known = np.arange(len(stamps)), np.flatnonzero(np.abs(stamps) < 1e11)
    candidates = [rows]
    with np.errstate(all="ignore"):
        for guess in (numbers - numbers[0], np.round((stamps - stamps[0]) * rate)):
            if len(rows) > 1 and np.diff(guess).min() == 1.0 and guess[-1] < 1e15:
                candidates.append(guess.astype(np.int64))
    # Times alone may skip a few frames. If they skip most, they contradict the rate.
    candidates = [index for index in candidates if len(rows) == 1 or np.median(np.diff(index)) == 1.0]
    stamps = stamps[known]
    if len(known) < 2 or not stamps.any():
        return (stamps[0] - known[0] / rate if len(known) else 0.0) + rows / rate, rows
    rounding = next((10.0**-n for n in range(2, 7) if np.abs(stamps - stamps.round(n)).max() < 1e-9), 0.0)
    for index in candidates:
        elapsed, counted = stamps - stamps[0], index[known] - index[known[0]]
        for period in (1.0 / rate, elapsed[-1] / counted[-1]):
            close = np.abs(elapsed - counted * period).max() <= rounding + 0.25 / rate
            if close and abs(period * rate - 1.0) <= _RATE_TOLERANCE:
                limits.check_size(index[-1] + 1, markers)
                return stamps[0] + period * (np.arange(index[-1] + 1) - index[known[0]]), index
    steps = np.diff(stamps) / np.diff(known)
    if steps.min() <= 0.0:
        at = steps.argmin()
        raise Malformed(f"its time goes from {stamps[at]:g} s to {stamps[at + 1]:g} s; it must increase")
    if len(known) == len(rows) and abs(np.median(steps) * rate - 1.0) < 0.1 and steps.max() * rate < 3.0:
        return stamps, rows  # a camera's own, uneven stamps
    raise Malformed(
        f"its header gives {rate:g} frames a second, but its time column steps by {steps.min():g} to "
        f"{steps.max():g} s; correct the one that is wrong"
    )
