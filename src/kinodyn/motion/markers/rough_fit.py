"""How well an average person explains the markers, given a landmark for each.

This takes a tenth of a calibration's time, and nothing in it adapts to a wrong label. So it serves to
compare different readings of the labels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SUBTREES
from kinodyn.motion.markers.adjustment import PosedSample, pose_sample, shape_equations
from kinodyn.motion.markers.inverse_kinematics import guess_poses
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.model import OVERALL_SCALE, MarkerModel, average_model
from kinodyn.motion.markers.posture import strains

_FRAMES = 8
_FEWEST_IN_A_FRAME = 4  # markers
_RESCALING_STEPS = 2
_LARGEST_RESCALING = 0.15  # of the height, in one step

_OTHER_BUILD = 0.015  # m along each axis, by which skin and unusual proportions move a marker
_TAIL = 4.0  # degrees of freedom of Student's distribution, so that one bad marker does not outweigh the rest

# These are sums of three squared standard deviations.
_DOUBTFUL_MISS = 12.0
_DOUBTFUL_STRAIN = 16.0
_OUT_OF_REACH_MISS = 400.0

_REACH_MARGIN = 0.2  # m beyond the longest that a body can stretch between two landmarks
_MOST_OUT_OF_REACH = 0.4  # of the other markers


class RoughFit(NamedTuple):
    """The verdict on a landmark for each of m markers.

    Attributes:
        cost: Roughly minus the logarithm of its likelihood.
        misses: Each marker's usual squared distance from its landmark, in standard deviations, shape (m,).
        doubtful: The markers that miss their landmarks, or that lie beyond an unnaturally turned joint, shape (m,).
        out_of_reach: Those that no posture could bring to their landmarks, shape (m,).
    """

    cost: float
    misses: np.ndarray
    doubtful: np.ndarray
    out_of_reach: np.ndarray


class Snapshots:
    """A few frames of m markers, scaled so that the person is of `TABLE_HEIGHT`.

    Args:
        sample: Frames throughout a recording, NaN where unseen, shape (k, m, 3).
        height: A rough guess of the person's, in the same unit.
    """

    def __init__(self, sample: np.ndarray, height: float) -> None:
        self.points = TABLE_HEIGHT / height * sample
        self.distances = usual(np.linalg.norm(self.points[:, :, None] - self.points[:, None], axis=3))

    def fit(self, landmarks: Sequence[Landmark]) -> RoughFit:
        """Pose an average person on the frames, with the markers on these landmarks."""
        model = average_model(landmarks)
        out_of_reach = self._out_of_reach(model)
        variances = _variances(landmarks)
        posed = self._pose(model, weights=~out_of_reach / variances.mean(axis=1))

        errors = np.einsum("kmji,kmj->kmi", posed.segment_to_world[:, model.segments], posed.errors)
        squares = np.where(posed.seen, (np.square(errors) / variances).sum(axis=2), np.nan)
        misses = np.where(out_of_reach, _OUT_OF_REACH_MISS, usual(squares))
        joint_strains = usual(strains(posed.local.joint_to_parent))
        beyond_a_strain = SUBTREES[joint_strains > _DOUBTFUL_STRAIN][:, model.segments].any(axis=0)
        cost = _surprise(misses) + _surprise(joint_strains)
        return RoughFit(cost, misses, (misses > _DOUBTFUL_MISS) | beyond_a_strain, out_of_reach)

    def rescale(self, landmarks: Sequence[Landmark]) -> None:
        """Correct the guess of the person's height, in place, by what a fit to these landmarks shows."""
        model = average_model(landmarks)
        weights = ~self._out_of_reach(model) / _variances(landmarks).mean(axis=1)
        for _ in range(_RESCALING_STEPS):
            matrix, pull = shape_equations(model, self._pose(model, weights), weights)
            step = pull[OVERALL_SCALE] / (matrix[OVERALL_SCALE, OVERALL_SCALE] + _LARGEST_RESCALING**-2)
            size = 1.0 + np.clip(step, -_LARGEST_RESCALING, _LARGEST_RESCALING)
            self.points /= size
            self.distances /= size

    def _pose(self, model: MarkerModel, weights: np.ndarray) -> PosedSample:
        """Pose a model on some of the frames, by those markers whose weight, in 1/m^2, is not zero."""
        frames = self.points[:: max(len(self.points) // _FRAMES, 1)]
        points = np.where(weights[:, None] > 0.0, frames, np.nan)
        too_few = np.isfinite(points[..., 0]).sum(axis=1) < _FEWEST_IN_A_FRAME
        points[too_few] = frames[too_few]
        return pose_sample(model, points, weights, start=guess_poses(model, points))

    def _out_of_reach(self, model: MarkerModel) -> np.ndarray:
        """Tell which markers are further from many others than the bones between them are long."""
        bone_leads_to_marker = SUBTREES.T[model.segments]
        bone_is_between = bone_leads_to_marker[:, None] != bone_leads_to_marker
        levers = np.linalg.norm(model.places, axis=1)
        reach = bone_is_between @ np.linalg.norm(model.offsets, axis=1) + levers[:, None] + levers
        return (self.distances > reach + _REACH_MARGIN).mean(axis=1) > _MOST_OUT_OF_REACH


def usual(per_frame: np.ndarray, share: float = 0.5) -> np.ndarray:
    """Return the median, or another quantile, over the first axis. NaN is ignored, and all NaN gives zero."""
    ordered = np.sort(per_frame, axis=0)  # NaN goes last
    rank = (share * np.isfinite(per_frame).sum(axis=0, keepdims=True)).astype(int)
    return np.nan_to_num(np.take_along_axis(ordered, rank, axis=0)[0])


def _variances(landmarks: Sequence[Landmark]) -> np.ndarray:
    return np.square([landmark.spread for landmark in landmarks]) + _OTHER_BUILD**2


def _surprise(squares: np.ndarray) -> float:
    """Sum Student's negative log-likelihood over points in three dimensions, from their squared deviations."""
    return float((_TAIL + 3.0) / 2.0 * np.log1p(squares / _TAIL).sum())
