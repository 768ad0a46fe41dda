"""Sizing a skeleton, and placing the markers on it, from the recording itself.

No static trial is needed. Segment sizes, marker places and a sample of poses are adjusted together.
Anatomical markers stay near their landmarks; the places of cluster markers follow from how the
segments turn about their joints.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.axes import FORWARD
from kinodyn.motion.markers.adjustment import NormalEquations, PosedSample, pose_sample, shape_equations
from kinodyn.motion.markers.inverse_kinematics import guess_poses
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.model import OVERALL_SCALE, SIZES, MarkerModel, average_model, sized_model, sized_skeleton
from kinodyn.motion.markers.posture import habitual_angles

# How far skin carries a marker from its place, in m. Feet are held closest: contacts are told from them.
_SKIN_MOTION = {"foot": 0.004, "toe": 0.006, "lower_leg": 0.008, "pelvis": 0.010}
_OTHER_SKIN_MOTION = 0.014

_INDEPENDENT_FRAMES = 8.0  # skin moves with the pose, so many frames are worth only a few

_BACK_OF_PELVIS = -0.05  # m ahead of the hip joints

_ROUNDS_ON_THE_PRIOR = 2  # until then, a marker's misfit says more of the first guess than of the marker
_FEWEST_ROUNDS = 5
_MOST_ROUNDS = 14
_SETTLED_STEP = 0.02  # root mean square, in standard deviations of the prior


class Calibration(NamedTuple):
    """The fitted person.

    Attributes:
        skeleton: Their geometry.
        model: The same skeleton, with the m markers where they were stuck.
        weights: Each marker's inverse variance, in 1/m^2, shape (m,).
        misfits: Each marker's median distance from its place, in m, shape (m,).
        displacements: How far each place is from its landmark, in the landmark's standard deviations, shape (m,).
        posed: The model in the k frames that it was fitted to.
    """

    skeleton: Skeleton
    model: MarkerModel
    weights: np.ndarray
    misfits: np.ndarray
    displacements: np.ndarray
    posed: PosedSample


class _Shape(NamedTuple):
    """The unknowns: a value for each of `SIZES`, and each marker's shift from its landmark, shape (m, 3)."""

    sizes: np.ndarray
    shifts: np.ndarray

    @classmethod
    def from_vector(cls, vector: np.ndarray) -> "_Shape":
        sizes, shifts = np.split(vector, [len(SIZES)])
        return cls(sizes, shifts.reshape(-1, 3))

    def as_vector(self) -> np.ndarray:
        return np.append(self.sizes, self.shifts)


class _Prior(NamedTuple):
    """What is expected of the shape before any marker is looked at, as a mean and a standard deviation."""

    mean: _Shape
    spread: _Shape


def calibrate(landmarks: Sequence[Landmark], points: np.ndarray, height: float) -> Calibration:
    """Fit a person to a sample of frames.

    Args:
        landmarks: Of the m markers.
        points: The k frames, in m and in any axes, NaN where unseen, shape (k, m, 3).
        height: A rough guess of the person's, in m.
    """
    average = average_model(landmarks)
    prior = _prior(landmarks, height)

    shape = prior.mean
    model = sized_model(average, shape.sizes, shape.shifts)
    weights = marker_weights(landmarks, misfits=np.linalg.norm(prior.spread.shifts, axis=1))
    sample = pose_sample(model, points, weights, start=guess_poses(model, points))
    on_front_of_pelvis = (average.segments == INDEX["pelvis"]) & (average.places @ FORWARD > _BACK_OF_PELVIS)
    front_is_hidden = np.count_nonzero(sample.seen[:, on_front_of_pelvis], axis=1) == 0

    for round_number in range(1, _MOST_ROUNDS + 1):
        if round_number > _ROUNDS_ON_THE_PRIOR:
            weights = marker_weights(landmarks, sample.misfits)
        step = _shape_step(shape_equations(average, sample, weights), len(points), shape, prior)
        shape = _Shape.from_vector(shape.as_vector() + step)
        average = average._replace(slack_angles=habitual_angles(sample.local.joint_to_parent, front_is_hidden))
        model = sized_model(average, shape.sizes, shape.shifts)
        sample = pose_sample(model, points, weights, start=sample.local)

        step_size = np.sqrt(np.mean(np.square(step / prior.spread.as_vector())))
        if step_size < _SETTLED_STEP and round_number >= _FEWEST_ROUNDS:
            break
    displacements = np.linalg.norm(shape.shifts / prior.spread.shifts, axis=1)
    return Calibration(sized_skeleton(shape.sizes), model, weights, sample.misfits, displacements, sample)


def marker_weights(landmarks: Sequence[Landmark], misfits: np.ndarray) -> np.ndarray:
    """Trust each marker no further than it fits, so that a mislabelled one cannot drag the others.

    Args:
        landmarks: Of the m markers.
        misfits: Their usual distances from their places, in m, shape (m,).

    Returns:
        Inverse variances in 1/m^2, shape (m,).
    """
    skin_variance = np.square([_skin_motion(landmark) for landmark in landmarks])
    misfit_variance_per_axis = np.square(misfits) / 3.0
    return 1.0 / (skin_variance + misfit_variance_per_axis)


def _prior(landmarks: Sequence[Landmark], height: float) -> _Prior:
    """Expect a person of average proportions and of this height, with each marker on its landmark."""
    scale = height / TABLE_HEIGHT
    sizes = np.zeros(len(SIZES))
    sizes[OVERALL_SCALE] = scale
    mean = _Shape(sizes, shifts=np.zeros((len(landmarks), 3)))
    spread = _Shape(
        sizes=scale * np.array([size.spread for size in SIZES]),
        shifts=scale * np.array([landmark.spread for landmark in landmarks]),
    )
    return _Prior(mean, spread)


def _skin_motion(landmark: Landmark) -> float:
    part = SEGMENTS[landmark.segment].removeprefix("left_").removeprefix("right_")
    return _SKIN_MOTION.get(part, _OTHER_SKIN_MOTION)


def _shape_step(from_markers: NormalEquations, frames: int, shape: _Shape, prior: _Prior) -> np.ndarray:
    """Weigh the markers against the prior, and return the Gauss-Newton step of the shape as a vector."""
    worth_of_a_frame = min(1.0, _INDEPENDENT_FRAMES / frames)
    prior_weights = prior.spread.as_vector() ** -2
    towards_prior = prior.mean.as_vector() - shape.as_vector()
    matrix = worth_of_a_frame * from_markers.matrix + np.diag(prior_weights)
    pull = worth_of_a_frame * from_markers.pull + prior_weights * towards_prior
    return np.linalg.solve(matrix, pull)
