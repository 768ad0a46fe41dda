"""Some frames of a motion, reduced to what shows the direction of gravity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.flesh import outline
from kinodyn.body.inertias import segment_inertias
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.axes import TO_Z_UP, UP
from kinodyn.motion.kinematics import WorldPose
from kinodyn.motion.motion import Motion

SegmentsAt = Callable[[np.ndarray], WorldPose]
"""Gives the 23 segments' poses in some frames, in m and in the file's axes."""

_SAMPLED_FRAMES = 200
_GOLDEN_STEP = 0.618034  # of the recording; steps of the golden ratio cannot fall in step with the gait
_DIFFERENCE_TIME = 0.08  # s to either side; long enough to quell noise, and short enough for a hop
_FEET = [INDEX["left_foot"], INDEX["right_foot"]]


class Sample(NamedTuple):
    """A body in k frames, in the file's axes. Its outline has b balls.

    Attributes:
        segments: The segment that carries each ball, shape (b,).
        radii: In m, shape (b,).
        centres: In m, shape (k, b, 3).
        speeds: Of the balls, in m/s, shape (k, b).
        com: The body's centre of mass, in m, shape (k, 3).
        com_velocity: In m/s, shape (k, 3).
        com_acceleration: In m/s^2, shape (k, 3).
        sole_normals: Unit vectors up from the left and the right sole, shape (k, 2, 3).
        along_trunk: From the hips to the neck, in m, shape (k, 3).
    """

    segments: np.ndarray
    radii: np.ndarray
    centres: np.ndarray
    speeds: np.ndarray
    com: np.ndarray
    com_velocity: np.ndarray
    com_acceleration: np.ndarray
    sole_normals: np.ndarray
    along_trunk: np.ndarray

    def balls_on(self, *segments: str) -> np.ndarray:
        """Tell which balls are fixed to any of these segments, as a mask of shape (b,)."""
        return np.isin(self.segments, [INDEX[name] for name in segments])


def take_sample(skeleton: Skeleton, time: np.ndarray, posed: np.ndarray, segments_at: SegmentsAt) -> Sample:
    """Pick frames throughout a recording. At its ends and beside a gap, the acceleration is taken as zero.

    Args:
        skeleton: The person's.
        time: Of all n frames, in s, shape (n,).
        posed: The indices of those that hold a pose, at least one.
        segments_at: The poses.
    """
    frames = _with_neighbours(time, posed)
    poses = segments_at(frames.ravel())
    shape = (*frames.shape, len(SEGMENTS), 3)
    origins = poses.positions.reshape(shape)
    rotations = Rotation.from_quat(poses.orientations.reshape(-1, 4)).as_matrix().reshape(*shape, 3)

    def in_world(segments: np.ndarray, points: np.ndarray) -> np.ndarray:
        return origins[:, :, segments] + np.einsum("tksij,sj->tksi", rotations[:, :, segments], points)

    segments, centres_in_segment, radii = (np.array(column) for column in zip(*outline(skeleton), strict=True))
    centres = in_world(segments, centres_in_segment)
    inertias = segment_inertias(skeleton, sex=None)
    com = np.average(in_world(np.arange(len(SEGMENTS)), inertias.coms), axis=2, weights=inertias.masses)

    steps = np.diff(time[frames], axis=0)
    span = np.maximum(steps.sum(axis=0), np.finfo(float).eps)[:, None]
    has_both_sides = (steps > 0.0).all(axis=0)[:, None]
    com_velocities = np.diff(com, axis=0) / np.where(has_both_sides, steps[..., None], np.inf)

    before, now, after = range(3)
    return Sample(
        segments=segments,
        radii=radii,
        centres=centres[now],
        speeds=np.linalg.norm(centres[after] - centres[before], axis=2) / span,
        com=com[now],
        com_velocity=(com[after] - com[before]) / span,
        com_acceleration=2.0 * (com_velocities[1] - com_velocities[0]) / span,
        sole_normals=rotations[now][:, _FEET] @ UP,
        along_trunk=origins[now, :, INDEX["neck"]] - origins[now, :, INDEX["pelvis"]],
    )


def sample_in_file_axes(motion: Motion) -> Sample:
    """Sample a motion that was read with some up axis, so that this axis can be weighed against the others."""
    world_to_file = Rotation.from_matrix(TO_Z_UP[motion.up_axis].T)

    def segments_at(frames: np.ndarray) -> WorldPose:
        positions = world_to_file.apply(motion.positions[frames].reshape(-1, 3))
        segment_to_file = world_to_file * Rotation.from_quat(motion.orientations[frames].reshape(-1, 4))
        shape = (len(frames), len(SEGMENTS), -1)
        return WorldPose(positions.reshape(shape), segment_to_file.as_quat().reshape(shape))

    return take_sample(motion.skeleton, motion.time, np.flatnonzero(motion.valid), segments_at)


def _with_neighbours(time: np.ndarray, posed: np.ndarray) -> np.ndarray:
    """Return k posed frames between an earlier and a later one, shape (3, k). A frame stands in for one it lacks."""
    fractions = np.arange(_SAMPLED_FRAMES) * _GOLDEN_STEP % 1.0
    picked = np.unique(posed[(fractions * len(posed)).astype(int)])
    rows = []
    for shift in (-_DIFFERENCE_TIME, 0.0, _DIFFERENCE_TIME):
        wanted = time[picked] + shift
        nearest = posed[np.rint(np.interp(wanted, time[posed], np.arange(len(posed)))).astype(int)]
        is_near = np.abs(time[nearest] - wanted) < _DIFFERENCE_TIME / 2.0
        rows.append(np.where(is_near, nearest, picked))
    return np.array(rows)
