"""Recordings as seed motions."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body import hinges
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest


def recorded_configurations(recording: Motion) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the times, configurations and segment positions of the frames that hold a pose.

    The recording is turned about Z until its hips face +X on average.
    """
    motion = recording[recording.valid]
    if len(motion) < 10:
        raise InvalidRequest(f"the seed has {len(motion)} frames with a pose; it needs at least 10")
    rotations = motion.rotations()
    left_x, left_y, _ = rotations[:, 0, :, 1].mean(axis=0)
    turn = Rotation.from_euler("z", np.arctan2(left_x, left_y)).as_matrix()
    positions = motion.positions @ turn.T
    return motion.time, hinges.configurations(positions[:, 0], turn @ rotations), positions
