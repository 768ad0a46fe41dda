"""A solution in a few numbers, for planners."""

from typing import NamedTuple

import numpy as np

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.strength import effort_per_torque
from kinodyn.prediction.trajectory import Trajectory


class Summary(NamedTuple):
    """The duration, effort and peak torques of one step or one whole motion.

    Attributes:
        duration: In s.
        effort: The mean over time of the summed squares of torque over strength.
        peak_torques: The largest magnitude at each hinge, in N m, shape (49,). In a gait, of either side.
    """

    duration: float
    effort: float
    peak_torques: np.ndarray


def summary_of(plan: Plan, trajectory: Trajectory) -> Summary:
    """Summarise evenly spaced samples of whole steps or a whole motion."""
    relative_torques = trajectory.torques * effort_per_torque(plan.person.strength)
    effort = np.square(relative_torques).sum(axis=1).mean()
    peaks = np.abs(trajectory.torques).max(axis=0)
    if plan.is_gait:
        other_side_peaks = np.abs(hinges.mirrored_hinges(peaks))
        peaks = np.maximum(peaks, other_side_peaks)
    return Summary(plan.duration, float(effort), peaks)
