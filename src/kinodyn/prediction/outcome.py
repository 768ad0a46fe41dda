"""A solution in a few numbers, for planners and for comparing two solutions."""

from typing import NamedTuple

import numpy as np

from kinodyn.body.hinges import REFLECT
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.terms import effort_scale
from kinodyn.prediction.trajectory import Trajectory


class Summary(NamedTuple):
    """Of one step or one whole jump.

    Attributes:
        duration: In s.
        effort: The mean over time of the summed squares of torque over strength.
        peak_torques: The largest magnitude at each hinge, in N m, shape (49,). In a gait, of either side.
    """

    duration: float
    effort: float
    peak_torques: np.ndarray


def summary_of(plan: Plan, trajectory: Trajectory) -> Summary:
    """Summarise evenly spaced samples of whole steps or a whole jump."""
    torques = trajectory.torques
    peaks = np.abs(torques).max(axis=0)
    if plan.advance is not None:
        peaks = np.maximum(peaks, np.abs(peaks @ REFLECT[6:, 6:]))
    return Summary(
        plan.duration, float(np.square(torques * effort_scale(plan.person.strength)).sum(axis=1).mean()), peaks
    )


def evenly(plan: Plan, unknowns: np.ndarray, count: int = 60) -> Trajectory:
    """Sample one step or the whole jump."""
    return Trajectory.sample(plan, unknowns, plan.duration * (np.arange(count) + 0.5) / count)
