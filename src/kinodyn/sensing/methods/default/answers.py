"""What the LSTM answers for each foot at each of its steps, and what that makes for the frames between them."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.records import column_names

OUTPUTS = np.dtype(
    [
        ("contact_logit", np.float32),
        ("share_logit", np.float32),
        # The total force, along the heading frame's axes.
        ("extra_force", np.float32, 3),
        ("towards_sharp", np.float32, 3),  # from the medium filter
        ("towards_broad", np.float32, 3),
        ("distrust", np.float32, 2),  # of the required horizontal force
        ("squeeze", np.float32, 2),  # the horizontal force of one foot against the other
        ("cop", np.float32, 2),
        ("free_moment", np.float32),
        ("log_std", np.float32, 4),  # as `FOOT_PRIOR` has them
        # The outputs of a network for the features "centroidal-1" end here. The rest change nothing where they are 0.
        ("pelvis_mass", np.float32, 3),  # how much more of the body moves with the pelvis than its model says
        ("chest_mass", np.float32, 3),
        ("leg_thrust", np.float32, 2),  # 1 if each foot pushes straight at the centre of mass
        ("share_doubt", np.float32),  # against that of the required moment
        ("cop_doubt", np.float32, 2),  # the same, along the heading frame's level axes
        ("towards_broad_moment", np.float32),
        ("extra_moment", np.float32, 2),  # about the heading frame's level axes
        ("impulse_gain", np.float32, 3),  # as `FOOT_PRIOR` has it
        ("log_moment_doubt", np.float32),
    ]
)
"""What the network says of a left foot, or of a mirrored right one, in the order of its outputs."""

OUTPUT_COUNT = len(column_names(OUTPUTS))

ANSWER = np.dtype([*OUTPUTS.descr, ("novelty", np.float32)])
"""The network's outputs for one foot, followed by how unfamiliar its inputs were."""

_ANSWER_WIDTH = len(column_names(ANSWER))

# What an output of 1 stands for.
EXTRA_FORCE_UNITS = (0.05, 0.03, 0.15)  # body weights
SQUEEZE_UNIT = 0.2  # of the vertical force
COP_UNITS = (0.08, 0.02)  # leg lengths
FREE_MOMENT_UNIT = 0.005  # leg lengths times the foot's vertical force
STD_UNITS = (0.02, 0.01, 0.04, 0.02)  # body weights, and m
LARGEST_LOG_STD = 3.0
MASS_UNIT = 0.3  # of the body's
EXTRA_MOMENT_UNIT = 0.03  # body weights times leg lengths
SHARE_DOUBT_UNIT = 4.0  # per leg length

MIRRORS = (1.0, -1.0)  # by which the leftward outputs for the left and the right foot are read


def no_answers_yet() -> np.ndarray:
    """Return the `earlier` of `at_frames` before any step."""
    return np.full((2, 2, _ANSWER_WIDTH), np.nan, np.float32)


@kernel
def at_frames(answers: np.ndarray, earlier: np.ndarray, following: np.ndarray, lag: np.ndarray) -> np.ndarray:
    """Interpolate from the network's steps to n frames.

    Args:
        answers: At a block's m steps: the `ANSWER` for each foot, as numbers, shape (m, 2, width).
        earlier: The answers at the two steps before those, shape (2, 2, width). It advances.
        following: As in `Steps`.
        lag: As in `Steps`.
    """
    joined = np.concatenate((earlier, answers))
    interpolated = np.empty((len(lag), 2, _ANSWER_WIDTH), np.float32)
    for row in range(len(lag)):
        after = joined[len(earlier) + following[row]]
        before = joined[len(earlier) + following[row] - 1]
        if math.isnan(before[0, 0]):
            before = after
        for foot, column in np.ndindex(after.shape):
            change = before[foot, column] - after[foot, column]
            interpolated[row, foot, column] = after[foot, column] + lag[row] * change
    for step, foot, column in np.ndindex(earlier.shape):
        earlier[step, foot, column] = joined[len(answers) + step, foot, column]
    return interpolated
