"""Putting capture faults into clean recordings, to try the check stage. Each function returns a copy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SUBTREES
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

Recording = TypeVar("Recording", Markers, Motion)
Columns = Sequence[int] | slice

_ALL = slice(None)


def shifted(motion: Motion, frames: slice, by: ArrayLike) -> Motion:
    """Move the whole body in some frames, by one vector or by one for each, in m."""
    positions = motion.positions.copy()
    positions[frames] += np.reshape(by, (-1, 1, 3))
    return replace(motion, positions=positions)


def turned(motion: Motion, frames: slice, segment: str, by: ArrayLike) -> Motion:
    """Turn a segment and all beyond it about its origin in some frames, by a rotation vector in the world, in rad."""
    turn = Rotation.from_rotvec(by)
    positions = motion.positions.copy()
    orientations = motion.orientations.copy()
    posed = np.intersect1d(np.arange(len(motion))[frames], np.flatnonzero(motion.valid))
    pivots = motion.positions[posed, INDEX[segment]]
    for moved in np.flatnonzero(SUBTREES[INDEX[segment]]):
        positions[posed, moved] = pivots + turn.apply(positions[posed, moved] - pivots)
        orientations[posed, moved] = (turn * Rotation.from_quat(orientations[posed, moved])).as_quat()
    return replace(motion, positions=positions, orientations=orientations)


def with_heading_reset(motion: Motion, frame: int, angle: float) -> Motion:
    """Turn all that follows a frame about the vertical through the pelvis there, by an angle in rad."""
    later = slice(frame, None)
    turn = (0.0, 0.0, angle)
    travel = motion.positions[later, INDEX["pelvis"]] - motion.positions[frame, INDEX["pelvis"]]
    return shifted(turned(motion, later, "pelvis", turn), later, Rotation.from_rotvec(turn).apply(travel) - travel)


def frozen(motion: Motion, frames: slice) -> Motion:
    """Repeat the pose before some frames throughout them."""
    source = np.arange(len(motion))
    source[frames] = frames.start - 1
    return replace(motion, positions=motion.positions[source], orientations=motion.orientations[source])


def with_frozen_root(motion: Motion, frames: slice) -> Motion:
    """Keep the pelvis where it was before some frames, while the limbs go on."""
    pelvis = motion.positions[:, INDEX["pelvis"]]
    return shifted(motion, frames, pelvis[frames.start - 1] - pelvis[frames])


def without_poses(motion: Motion, frames: slice) -> Motion:
    """Empty some frames."""
    return shifted(motion, frames, np.full(3, np.nan))


def skipped(recording: Recording, frames: slice) -> Recording:
    """Take frames out and close the clock over them. The others keep their `frame_numbers`."""
    kept = np.delete(np.arange(len(recording.time)), frames)
    return replace(recording[kept], time=recording.time[: len(kept)])


def held(markers: Markers, frames: slice, columns: Columns = _ALL) -> Markers:
    """Keep markers where they were before some frames."""
    points = markers.points.copy()
    points[frames, columns] = points[frames.start - 1, columns]
    return replace(markers, points=points)


def displaced(markers: Markers, frames: slice, columns: Columns, by: ArrayLike) -> Markers:
    """Move markers in some frames, by one vector or by one for each frame, in the file's unit. NaN hides them."""
    points = markers.points.copy()
    points[frames, columns] += np.reshape(by, (-1, 1, 3))
    return replace(markers, points=points)


def swapped(markers: Markers, frames: slice, columns: Sequence[int], others: Sequence[int]) -> Markers:
    """Let each of some markers change places with one of the others in some frames."""
    points = markers.points.copy()
    points[frames, [*columns, *others]] = markers.points[frames, [*others, *columns]]
    return replace(markers, points=points)
