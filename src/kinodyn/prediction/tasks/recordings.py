"""Recordings as the stuff of seed motions."""

from typing import NamedTuple

import numpy as np

from kinodyn.body import hinges
from kinodyn.body.segments import INDEX
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.spatial import yaw_rotation

_FEWEST_FRAMES = 10


class AlignedRecording(NamedTuple):
    """The n frames of a recording that hold a pose, turned about Z until the hips face +X on average.

    Attributes:
        time: In s, shape (n,).
        configurations: Of the hinge model, shape (n, 55).
        positions: Of the segments' origins, in m, shape (n, 23, 3).
    """

    time: np.ndarray
    configurations: np.ndarray
    positions: np.ndarray


def align(recording: Motion) -> AlignedRecording:
    """Express a recording as a plan would: in the hinge model, facing +X."""
    motion = recording[recording.valid]
    if len(motion) < _FEWEST_FRAMES:
        raise InvalidRequest(f"the seed has {len(motion)} frames with a pose; it needs at least {_FEWEST_FRAMES}")
    rotations = motion.rotations()
    pelvis = INDEX["pelvis"]
    left_x, left_y, _ = rotations[:, pelvis, :, 1].mean(axis=0)
    rotation_world_to_plan = yaw_rotation(np.arctan2(left_x, left_y))

    positions = motion.positions @ rotation_world_to_plan.T
    configurations = hinges.configurations_of(positions[:, pelvis], rotation_world_to_plan @ rotations)
    return AlignedRecording(motion.time, configurations, positions)
