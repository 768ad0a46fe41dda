"""Sizing a skeleton, and placing the markers on it, from the recording itself.

No static trial is needed. Segment sizes, marker places and a sample of poses are adjusted together.
Anatomical markers stay near their landmarks; the places of cluster markers follow from how the
segments turn about their joints.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS, SUBTREES
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.markers.inverse_kinematics import (
    OUTLIER,
    RELAXED,
    MarkerModel,
    chain_frames,
    fit_pose,
    posture_springs,
)
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark

_COUNT = len(SEGMENTS)
_TEMPLATE = Skeleton.from_height(TABLE_HEIGHT)
_TRUNK = ("l5", "l3", "t12", "t8")

# Ways in which people differ: the segments stretched, along which axes, and the relative spread.
_SIZES = (
    (SEGMENTS, "xyz", 0.3),
    (("pelvis",), "y", 0.08),
    (("pelvis", *_TRUNK), "x", 0.10),
    (_TRUNK, "z", 0.07),
    (("neck", "head"), "xyz", 0.07),
    (("shoulder",), "y", 0.08),
    (("upper_arm",), "y", 0.05),
    (("forearm", "hand"), "y", 0.05),
    (("upper_leg",), "z", 0.04),
    (("lower_leg",), "z", 0.04),
    (("foot", "toe"), "xyz", 0.05),
)
_STRETCH = np.array(
    [[[name.endswith(parts) and axis in axes for parts, axes, _ in _SIZES] for axis in "xyz"] for name in SEGMENTS],
    dtype=float,
)

# How far skin carries a marker from its place, in m. Feet are held closest: contacts are told from them.
_SKIN = {"foot": 0.004, "toe": 0.006, "lower_leg": 0.008, "pelvis": 0.010}
_LOOSE_SKIN = 0.014
_INDEPENDENT_FRAMES = 8.0  # skin moves with the pose, so many frames are worth only a few
_ROUNDS = 14

_LIMBS = [at for at, name in enumerate(SEGMENTS) if name.endswith(("arm", "hand", "leg", "foot"))]


class Calibration(NamedTuple):
    """The fitted person.

    Attributes:
        weights: Each marker's inverse variance, in 1/m^2.
        misfits: Each marker's median distance from its place, in m.
        origins: The segments' origins in the sampled frames, shape (k, 23, 3).
    """

    skeleton: Skeleton
    model: MarkerModel
    weights: np.ndarray
    misfits: np.ndarray
    origins: np.ndarray


def _relaxed_markers(model: MarkerModel) -> tuple[np.ndarray, np.ndarray]:
    joints = Rotation.from_rotvec(RELAXED).as_quat()
    turns = joints[None].copy()
    origins = chain_frames(model.offsets, np.zeros((1, 3)), turns)[0]
    return joints, origins[model.segments] + Rotation.from_quat(turns[0, model.segments]).apply(model.places)


def _template_model(landmarks: Sequence[Landmark]) -> MarkerModel:
    places = np.array([landmark.position for landmark in landmarks])
    return MarkerModel(_TEMPLATE.offsets, np.array([landmark.segment for landmark in landmarks]), places)


def rough_height(landmarks: Sequence[Landmark], points: np.ndarray) -> float:
    """Guess the person's height, in the unit of `points` (k, m, 3), from distances that posture hardly changes."""
    model = _template_model(landmarks)
    _, relaxed = _relaxed_markers(model)
    first, second = np.nonzero(PARENTS[model.segments, None] == model.segments)
    usual = np.linalg.norm(relaxed[first] - relaxed[second], axis=1)
    seen = np.linalg.norm(points[:, first] - points[:, second], axis=2)
    ratios = (seen / usual)[np.isfinite(seen) & (usual > np.median(usual))]
    return TABLE_HEIGHT * float(np.median(ratios))


def first_guess(model: MarkerModel, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pose the model roughly on one frame of markers, from nothing. Return its root and joints."""
    joints, relaxed = _relaxed_markers(model)
    seen = ~np.isnan(points[:, 0])
    weights = np.where(SUBTREES[_LIMBS][:, model.segments].any(axis=0), 0.002, 1.0)[seen]
    centre, relaxed_centre = (np.average(each[seen], axis=0, weights=weights) for each in (points, relaxed))
    turn = Rotation.align_vectors(points[seen] - centre, relaxed[seen] - relaxed_centre, weights)[0]
    joints[0] = turn.as_quat()
    root = centre - turn.apply(relaxed_centre)
    # Reaching outwards from the trunk keeps a raised limb from settling the wrong way round.
    links = SUBTREES[_LIMBS].sum(axis=0)[model.segments]
    for reach in range(3):
        fit_pose(model, points, seen * (links <= reach) / 0.02**2, root, joints, 10)
    return root, joints


class _Adjustment:
    """Gauss-Newton on the sizes and the markers' shifts, with the poses solved out at each step."""

    def __init__(self, landmarks: Sequence[Landmark], points: np.ndarray, height: float) -> None:
        self.template, self.points = _template_model(landmarks), points
        self.seen = ~np.isnan(points[..., 0])
        scale = height / TABLE_HEIGHT
        self.spreads = scale * np.array([landmark.spread for landmark in landmarks])
        self.prior_std = np.concatenate([[scale * size[2] for size in _SIZES], self.spreads.ravel()])
        self.prior = np.zeros(len(self.prior_std))
        self.prior[0] = scale
        self.values = self.prior.copy()
        guesses = [first_guess(self.model, frame) for frame in points]
        self.roots, self.joints = (np.array(each) for each in zip(*guesses, strict=True))

    @property
    def stretch(self) -> np.ndarray:
        return _STRETCH @ self.values[: len(_SIZES)]

    @property
    def model(self) -> MarkerModel:
        offsets, segments, places = self.template
        shifts = self.values[len(_SIZES) :].reshape(-1, 3)
        return MarkerModel(self.stretch[PARENTS] * offsets, segments, self.stretch[segments] * places + shifts)

    def fit_poses(self, weights: np.ndarray) -> None:
        model = self.model
        for points, seen, root, joints in zip(self.points, self.seen, self.roots, self.joints, strict=True):
            fit_pose(model, points, weights * seen, root, joints, 40)
        self.turns = self.joints.copy()
        self.origins = chain_frames(model.offsets, self.roots, self.turns)
        self.rotations = Rotation.from_quat(self.turns.reshape(-1, 4)).as_matrix().reshape(-1, _COUNT, 3, 3)
        levers = np.einsum("kmij,mj->kmi", self.rotations[:, model.segments], model.places)
        self.placed = self.origins[:, model.segments] + levers
        self.errors = np.nan_to_num(self.points - self.placed)

    @property
    def misfits(self) -> np.ndarray:
        distances = np.ma.masked_array(np.linalg.norm(self.errors, axis=2), ~self.seen)
        return np.ma.median(distances, axis=0).filled(np.inf)

    def _by_pose(self) -> np.ndarray:
        """Differentiate the markers by each joint's world turn, then the root's shift: (k, m, 3, 72)."""
        levers = (self.placed[:, :, None] - self.origins[:, None]) * SUBTREES.T[self.template.segments, :, None]
        jacobian = np.zeros((*self.placed.shape, _COUNT + 1, 3))
        for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            jacobian[:, :, i, :-1, j], jacobian[:, :, i, :-1, k] = levers[..., k], -levers[..., j]
        jacobian[..., -1, :] = np.eye(3)
        return jacobian.reshape(*self.placed.shape, -1)

    def _by_values(self) -> np.ndarray:
        """Differentiate the markers by the sizes, then by their own shifts: (k, m, 3, values)."""
        offsets, segments, places = self.template
        frames, count = self.seen.shape
        bones = self.rotations[:, PARENTS] @ (_STRETCH[PARENTS] * offsets[..., None])
        jacobian = np.zeros((frames, count, 3, len(self.values)))
        jacobian[..., : len(_SIZES)] = self.rotations[:, segments] @ (_STRETCH[segments] * places[..., None])
        jacobian[..., : len(_SIZES)] += np.moveaxis(np.tensordot(SUBTREES.T[segments], bones, (1, 1)), 0, 1)
        for marker, segment in enumerate(segments):
            first = len(_SIZES) + 3 * marker
            jacobian[:, marker, :, first : first + 3] = self.rotations[:, segment]
        return jacobian

    def improve(self, weights: np.ndarray) -> float:
        """Take one step, and return its size in standard deviations of the prior."""
        frames = len(self.points)
        trust = np.sqrt(weights * self.seen / np.hypot(1.0, np.linalg.norm(self.errors, axis=2) / OUTLIER))
        trust = trust[..., None, None]
        by_pose = (trust * self._by_pose()).reshape(frames, -1, 3 * _COUNT + 3)
        by_values = (trust * self._by_values()).reshape(frames, -1, len(self.values))
        errors = (trust[..., 0] * self.errors).reshape(frames, -1, 1)
        pose_matrix, pose_pull = by_pose.mT @ by_pose + 1e-6 * np.eye(by_pose.shape[2]), by_pose.mT @ errors
        rows, strains = np.zeros((frames, _COUNT, 3, 3)), np.zeros((frames, _COUNT, 3))
        for frame in range(frames):
            posture_springs(self.joints[frame], self.turns[frame], rows[frame], strains[frame])
        for joint in range(1, _COUNT):
            block = slice(3 * joint, 3 * joint + 3)
            pose_matrix[:, block, block] += rows[:, joint].mT @ rows[:, joint]
            pose_pull[:, block] += rows[:, joint].mT @ strains[:, joint, :, None]
        coupling = by_pose.mT @ by_values
        solved = (np.linalg.inv(pose_matrix) @ coupling).reshape(-1, len(self.values))
        by_values, coupling = by_values.reshape(-1, len(self.values)), coupling.reshape(solved.shape)
        share = min(1.0, _INDEPENDENT_FRAMES / frames)
        matrix = share * (by_values.T @ by_values - coupling.T @ solved) + np.diag(self.prior_std**-2)
        pull = share * (by_values.T @ errors.ravel() - solved.T @ pose_pull.ravel())
        step = np.linalg.solve(matrix, pull + (self.prior - self.values) / self.prior_std**2)
        self.values += step
        return float(np.sqrt(np.mean(np.square(step / self.prior_std))))


def calibrate(landmarks: Sequence[Landmark], points: np.ndarray, height: float) -> Calibration:
    """Fit a person to sample frames of markers, shape (k, m, 3) in m, starting from a rough height."""
    parts = (SEGMENTS[landmark.segment].removeprefix("left_").removeprefix("right_") for landmark in landmarks)
    skin = np.array([_SKIN.get(part, _LOOSE_SKIN) for part in parts])
    fit = _Adjustment(landmarks, points, height)
    weights = 1.0 / (skin**2 + np.square(fit.spreads).mean(axis=1))
    fit.fit_poses(weights)
    for round_ in range(_ROUNDS):
        # A marker is trusted no further than it fits, so a mislabelled one cannot drag the others.
        if round_ >= 2:
            weights = 1.0 / (skin**2 + np.square(fit.misfits) / 3.0)
        step = fit.improve(weights)
        fit.fit_poses(weights)
        if step < 0.02 and round_ >= 4:
            break
    stretch = fit.stretch
    skeleton = Skeleton(
        offsets=fit.model.offsets,
        head_top=stretch[INDEX["head"]] * _TEMPLATE.head_top,
        fingertip=stretch[INDEX["right_hand"]] * _TEMPLATE.fingertip,
        heel=stretch[INDEX["right_foot"]] * _TEMPLATE.heel,
        toe_tip=stretch[INDEX["right_toe"]] * _TEMPLATE.toe_tip,
    )
    return Calibration(skeleton, fit.model, weights, fit.misfits, fit.origins)
