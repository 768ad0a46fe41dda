"""Checking markers' paths before the fit, whatever their labels mean and whatever their unit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.faults.fills import dead_start, straight_lines
from kinodyn.motion.faults.holds import LEAST_STEP_OF_A_POSE
from kinodyn.motion.faults.marker_faults import DISPLACED, HELD, MADE_UP, REPEATED_AT_THE_END, SWAPPED, MarkerFault
from kinodyn.motion.faults.steps import UNCHANGED, jump, stops_dead
from kinodyn.motion.faults.swaps import unswap
from kinodyn.motion.gaps import LONGEST_FILLED_GAP, runs
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.spatial import norm, scaled, store, subtract, vector_at

# The markers' median distance from their middle, in m: on one person, and in any file whose unit is right.
_USUAL_SPREAD = 0.45
_SPREAD_RANGE = (0.1, 3.0)
_SAMPLED_FRAMES = 20

# A jump is a fault above a distance, what an acceleration adds over the step, and a multiple of the marker's usual.
_LEAST_JUMP = 0.015  # m
_ACCELERATION = 60.0  # m/s^2
_NOISE_MARGIN = 4.0

_MOST_OF_THE_BODY = 0.6  # of the markers; if more jump at once, the check of poses deals with it
_RETURN = 0.5  # of a jump; what is left of it after one that takes the marker back
_LONGEST_EXCURSION = 1.0  # s; two jumps further apart may well be unrelated
_SMALLEST_NOISE = 5e-6  # m
_LASTING_SWAP = 0.25  # of the frames
_ROUNDING_MARGIN = 2.5  # a step of one count along each axis is no motion
_RARELY = 0.02  # of the frames; a marker that repeats more often is rounded or simulated


def checked_markers(markers: Markers, scale: float | None = None) -> tuple[Markers, list[MarkerFault]]:
    """Put swapped labels back, and blank markers that are held or displaced, so that they count as gaps.

    Args:
        markers: They are left untouched.
        scale: Metres per unit; `rough_scale` by default.
    """
    time = np.ascontiguousarray(markers.time, float)
    scale = scale or rough_scale(markers)
    columns = range(len(markers.names))
    markers, faults = _without_repeated_frames(markers, scale)

    jumps = np.zeros(markers.points.shape[:2], dtype=bool)
    is_too_steady = np.zeros(len(columns), dtype=bool)
    for column in columns:
        path = _path(markers.points, column, scale)
        jumps[:, column] = _is_jumping(time, path)
        is_too_steady[column] = _repeats(path).any() or any(straight_lines(time, path))
    doubtful = np.flatnonzero(jumps.any(axis=0) | is_too_steady)
    if not len(doubtful):
        return markers, faults

    points = markers.points[:, doubtful]
    labels = [markers.names[column] for column in doubtful]
    for swap in unswap(time, points, jumps[:, doubtful]):
        faults += [MarkerFault(labels[swap.column], run, SWAPPED) for run in _swapped_spans(swap.frames)]
        jumps[:, doubtful[swap.column]] = _is_jumping(time, _path(points, swap.column, scale))
    body_jumps = jumps.sum(axis=1) > _MOST_OF_THE_BODY * np.count_nonzero(~np.isnan(markers.points[..., 0]), axis=1)
    for column, label in enumerate(labels):
        for frames, what in _wrong_spans(time, _path(points, column, scale), body_jumps):
            points[frames, column] = np.nan
            faults.append(MarkerFault(label, frames, what))
    if faults:
        markers = replace(markers, points=markers.points.copy())
        markers.points[:, doubtful] = points
    return markers, faults


def rough_scale(markers: Markers) -> float:
    """Return the file's metres per unit if they are credible, or else what makes the points about a person's size."""
    frames = np.linspace(0, len(markers.time) - 1, _SAMPLED_FRAMES).astype(int)
    distances = [np.zeros(1)]
    for points in markers.points[frames]:
        seen = points[~np.isnan(points[:, 0])]
        if len(seen):
            distances.append(np.linalg.norm(seen - np.median(seen, axis=0), axis=1))
    # The outer points count too, since a model's outputs may crowd about the origin.
    spreads = np.percentile(np.concatenate(distances), [50, 90])
    smallest, largest = _SPREAD_RANGE
    if markers.unit and any(smallest < markers.unit * spread < largest for spread in spreads):
        return markers.unit
    return _USUAL_SPREAD / float(spreads[0]) if spreads[0] > 0.0 else 1.0


def _path(points: np.ndarray, column: int, scale: float) -> np.ndarray:
    """Copy one marker's path, in m. It goes axis by axis, since NumPy is slow along rows of three."""
    path = np.empty((len(points), 3))
    return np.multiply(points[:, column], scale, out=path, dtype=float, order="F")


def _without_repeated_frames(markers: Markers, scale: float) -> tuple[Markers, list[MarkerFault]]:
    """Blank the frames that repeat the one before. A few at the very end stay, as nothing could bridge them."""
    faults = []
    points = markers.points
    for run in _repeated_frames(markers.time, markers.points, scale):
        if run.stop == len(points) and markers.time[-1] - markers.time[run.start] < LONGEST_FILLED_GAP:
            faults.append(MarkerFault(None, run, REPEATED_AT_THE_END))
            continue
        if points is markers.points:
            points = points.copy()
        points[run] = np.nan
        faults.append(MarkerFault(None, run, HELD))
    return replace(markers, points=points), faults


def _repeated_frames(time: np.ndarray, points: np.ndarray, scale: float) -> Iterator[slice]:
    """Yield the frames in which every marker that is seen has stopped dead."""
    largest_steps = np.full(len(points), np.nan)
    for column in range(points.shape[1]):
        largest_steps = np.fmax(largest_steps, _step_lengths(_path(points, column, scale)))
    if first_frames := dead_start(time, largest_steps):
        yield first_frames
    repeats = runs(largest_steps < UNCHANGED)
    least_step = max(LEAST_STEP_OF_A_POSE, _ROUNDING_MARGIN * scale * _rounding(points)) if repeats else 0.0
    moved_until = 0
    for run in repeats:
        earlier_step, last_step = np.append([0.0, 0.0], largest_steps[moved_until : run.start][-2:])[-2:]
        if stops_dead(earlier_step, last_step, least_step):
            yield run
        moved_until = run.stop


def _rounding(points: np.ndarray) -> float:
    """Return the smallest change of any coordinate in some frames, which is what the file rounds to."""
    frames = np.linspace(1, len(points) - 1, _SAMPLED_FRAMES).astype(int)
    changes = np.abs(points[frames] - points[frames - 1])
    return float(changes[changes > 0.0].min(initial=np.inf))


def _swapped_spans(is_swapped: np.ndarray) -> Iterator[slice]:
    """Yield the spans of a swap. Of one that is never undone only the moment is known, and not which side is wrong."""
    for run in runs(is_swapped):
        if run.stop - run.start < _LASTING_SWAP * len(is_swapped) or (run.start > 0 and run.stop < len(is_swapped)):
            yield run
        else:
            moment = run.start or run.stop
            yield slice(moment - 1, moment + 1)


def _is_jumping(time: np.ndarray, path: np.ndarray) -> np.ndarray:
    """Tell on its way into which frames a marker jumps, shape (n,)."""
    by_axis: np.ndarray = np.asfortranarray(_jumps(time, path))
    return np.logical_or.reduce(by_axis, axis=1)


def _repeats(path: np.ndarray) -> np.ndarray:
    return _step_lengths(path) < UNCHANGED


def _wrong_spans(time: np.ndarray, path: np.ndarray, body_jumps: np.ndarray) -> Iterator[tuple[slice, str]]:
    """Yield the frames in which one marker is held, made up or displaced, and which of these."""
    jumps = _jumps(time, path)
    jumps[body_jumps] = 0.0
    for run in _holds(time, path, jumps):
        yield run, HELD
        jumps[run.start : run.stop + 1] = 0.0

    for run in straight_lines(time, path):
        yield run, MADE_UP

    departure = None
    for frame in np.flatnonzero(jumps.any(axis=1)):
        if departure is not None and _is_return(jumps[departure], jumps[frame], time[frame] - time[departure]):
            yield slice(departure, frame), DISPLACED
            departure = None
        else:
            departure = frame


def _holds(time: np.ndarray, path: np.ndarray, jumps: np.ndarray) -> Iterator[slice]:
    """Yield the frames in which a marker is stuck. A foot that an animation has planted repeats its place too."""
    steps = _step_lengths(path)
    repeats = runs(steps < UNCHANGED)
    repeat_count = sum(run.stop - run.start for run in repeats)
    first_frames = dead_start(time, steps)
    if first_frames and repeat_count - first_frames.stop <= _RARELY * len(path):
        yield first_frames
    for run in repeats:
        if run.stop < len(path) and not np.isnan(steps[run.stop]):
            is_stuck = jumps[run.stop].any()  # it catches up
        else:
            repeats_elsewhere = repeat_count - (run.stop - run.start) > _RARELY * len(path)
            is_long = time[run.stop - 1] - time[run.start - 1] > LONGEST_FILLED_GAP
            is_stuck = is_long and not repeats_elsewhere and _ends_abruptly(steps[: run.start])
        if is_stuck:
            yield run


def _ends_abruptly(steps: np.ndarray) -> bool:
    """Tell from the lengths of a marker's steps that it did not glide to rest. Noise can mimic that once."""
    last_steps = steps[-3:]
    return any(stops_dead(earlier, later, _SMALLEST_NOISE) for earlier, later in pairwise(last_steps))


def _is_return(departure: np.ndarray, arrival: np.ndarray, elapsed: float) -> bool:
    left_over = np.linalg.norm(departure + arrival) / max(np.linalg.norm(departure), np.linalg.norm(arrival))
    return bool(left_over < _RETURN and elapsed < _LONGEST_EXCURSION)


@kernel
def _step_lengths(path: np.ndarray) -> np.ndarray:
    """Return how far a marker moves on its way into each frame, shape (n,); NaN where that is unknown."""
    lengths = np.full(len(path), np.nan)
    for frame in range(1, len(path)):
        lengths[frame] = norm(subtract(vector_at(path, frame), vector_at(path, frame - 1)))
    return lengths


@kernel
def _jumps(time: np.ndarray, path: np.ndarray) -> np.ndarray:
    """Return how a marker jumps on its way into each frame, in m, shape (n, 3); zero where it is within the limit.

    A step may lead across a gap. The first and the last are judged by the two steps beside them.
    """
    seen = np.flatnonzero(~np.isnan(path[:, 0]))
    jumps = np.zeros_like(path)
    step_count = len(seen) - 1
    if step_count < 3:
        return jumps
    durations = np.diff(time[seen])
    velocities = np.empty((step_count, 3))
    for step in range(step_count):
        travel = subtract(vector_at(path, seen[step + 1]), vector_at(path, seen[step]))
        store(velocities, step, scaled(travel, 1.0 / durations[step]))

    sizes = np.empty(step_count)
    for step in range(step_count):
        before = vector_at(velocities, step - 1 if step > 0 else 2)
        after = vector_at(velocities, step + 1 if step < step_count - 1 else step - 2)
        own = jump(before, vector_at(velocities, step), after, durations[step])
        store(jumps, seen[step + 1], own)
        sizes[step] = norm(own)

    usual = np.minimum(sizes, _LEAST_JUMP + 2.0 * np.mean(sizes)).mean()  # a mean that faults hardly raise
    for step in range(step_count):
        if sizes[step] < _LEAST_JUMP + _ACCELERATION * durations[step] ** 2 + _NOISE_MARGIN * usual:
            store(jumps, seen[step + 1], (0.0, 0.0, 0.0))
    return jumps
