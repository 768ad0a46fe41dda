"""How the markers' errors in some frames depend on the person's shape, with the poses free to follow.

The shape is a vector: the values of `SIZES`, then three coordinates of each marker's shift. As in
bundle adjustment, each frame's pose is eliminated from the normal equations by its Schur complement.
Array shapes count k frames and m markers.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import PARENTS, SEGMENTS, SUBTREES
from kinodyn.motion.kinematics import LocalPose, WorldPose, forward_kinematics
from kinodyn.motion.markers.inverse_kinematics import OUTLIER, improve_poses
from kinodyn.motion.markers.model import SIZES, STRETCH_PER_SIZE, MarkerModel
from kinodyn.motion.markers.posture import slack_springs, stretch_springs

_STEPS_PER_POSE = 40
_POSE_RIDGE = 1e-6  # keeps a pose's equations solvable where its markers leave the pelvis open


class NormalEquations(NamedTuple):
    """The equations `matrix @ step = pull` of a least-squares step."""

    matrix: np.ndarray
    pull: np.ndarray


@dataclass(frozen=True, eq=False)
class PosedSample:
    """A model posed on each sampled frame. Lengths are in m, in the axes of the markers.

    Attributes:
        local: The k poses as joint rotations.
        world: The same poses as the segments' places.
        segment_to_world: Their orientations as matrices, shape (k, 23, 3, 3).
        modelled: Where the model puts each marker, shape (k, m, 3).
        errors: From there to the measured marker, and zero where that is unseen, shape (k, m, 3).
        seen: Shape (k, m).
    """

    local: LocalPose
    world: WorldPose
    segment_to_world: np.ndarray
    modelled: np.ndarray
    errors: np.ndarray
    seen: np.ndarray

    @property
    def misfits(self) -> np.ndarray:
        """Each marker's median error in m, shape (m,); infinite for one that no frame shows."""
        distances = np.ma.masked_array(np.linalg.norm(self.errors, axis=2), mask=~self.seen)
        return np.ma.median(distances, axis=0).filled(np.inf)


def pose_sample(model: MarkerModel, points: np.ndarray, weights: np.ndarray, start: LocalPose) -> PosedSample:
    """Fit the model's pose to each frame by itself.

    Args:
        model: The skeleton and its markers.
        points: In m, NaN where unseen, shape (k, m, 3).
        weights: Each marker's inverse variance, in 1/m^2, shape (m,).
        start: The k poses to start from.
    """
    seen = ~np.isnan(points[..., 0])
    local = LocalPose(start.root_in_world.copy(), start.joint_to_parent.copy())
    improve_poses(model, points, weights * seen, local, max_steps=_STEPS_PER_POSE)

    world = forward_kinematics(model.parents, model.offsets, local)
    matrices = Rotation.from_quat(world.orientations.reshape(-1, 4)).as_matrix()
    segment_to_world = matrices.reshape(len(points), len(SEGMENTS), 3, 3)
    levers = np.einsum("kmij,mj->kmi", segment_to_world[:, model.segments], model.places)
    modelled = world.positions[:, model.segments] + levers
    errors = np.nan_to_num(points - modelled)
    return PosedSample(local, world, segment_to_world, modelled, errors, seen)


def shape_equations(average: MarkerModel, sample: PosedSample, weights: np.ndarray) -> NormalEquations:
    """Return the normal equations for a change of shape, summed over the frames.

    Args:
        average: The model that the shape stretches.
        sample: Posed with the present shape.
        weights: Each marker's inverse variance, in 1/m^2, shape (m,).
    """
    distances = np.linalg.norm(sample.errors, axis=2)
    robust_weights = weights * sample.seen / np.hypot(1.0, distances / OUTLIER)
    errors = _weighted_rows(sample.errors[..., None], robust_weights)
    by_pose = _weighted_rows(_markers_by_pose(average, sample), robust_weights)
    by_shape = _weighted_rows(_markers_by_shape(average, sample), robust_weights)

    pose = _pose_equations(average, sample, by_pose, errors)
    coupling = by_pose.mT @ by_shape
    pose_per_shape = np.linalg.inv(pose.matrix) @ coupling

    matrix = _sum_of_products(by_shape, by_shape) - _sum_of_products(coupling, pose_per_shape)
    pull = _sum_of_products(by_shape, errors) - _sum_of_products(pose_per_shape, pose.pull)
    return NormalEquations(matrix, pull.ravel())


def _weighted_rows(per_marker: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Turn shape (k, m, 3, c) into each frame's rows of a least-squares problem, shape (k, 3 m, c)."""
    frames, markers = weights.shape
    weighted = np.sqrt(weights)[..., None, None] * per_marker
    return weighted.reshape(frames, 3 * markers, -1)


def _sum_of_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Sum `left[frame].T @ right[frame]` over the frames, as one matrix product."""
    left_rows = left.reshape(-1, left.shape[-1])
    right_rows = right.reshape(-1, right.shape[-1])
    return left_rows.T @ right_rows


def _pose_equations(
    model: MarkerModel, sample: PosedSample, by_pose: np.ndarray, errors: np.ndarray
) -> NormalEquations:
    """Return each frame's equations for its own pose, from its markers and the posture's springs."""
    frames, _, coordinates = by_pose.shape
    springs = [slack_springs() for _ in range(frames)]
    for frame in range(frames):
        stretch_springs(
            model.slack_angles, sample.local.joint_to_parent[frame], sample.world.orientations[frame], springs[frame]
        )
    stiffness = np.array([each.stiffness for each in springs])
    torque = np.array([each.torque for each in springs])

    matrix = by_pose.mT @ by_pose + _POSE_RIDGE * np.eye(coordinates)
    pull = by_pose.mT @ errors
    for joint in range(1, len(SEGMENTS)):
        turn = slice(3 * joint, 3 * joint + 3)
        matrix[:, turn, turn] += stiffness[:, joint]
        pull[:, turn, 0] += torque[:, joint]
    return NormalEquations(matrix, pull)


def _markers_by_pose(average: MarkerModel, sample: PosedSample) -> np.ndarray:
    """Differentiate the markers by each joint's turn in the world, then by the pelvis's shift: (k, m, 3, 72)."""
    joint_carries_marker = SUBTREES.T[average.segments]
    joint_to_marker = sample.modelled[:, :, None] - sample.world.positions[:, None]
    levers = joint_to_marker * joint_carries_marker[..., None]

    jacobian = np.zeros((*sample.modelled.shape, len(SEGMENTS) + 1, 3))
    by_turn = jacobian[..., :-1, :]
    by_shift = jacobian[..., -1, :]
    for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):  # a marker moves by turn x lever
        by_turn[:, :, x, :, y] = levers[..., z]
        by_turn[:, :, x, :, z] = -levers[..., y]
    by_shift[:] = np.eye(3)
    return jacobian.reshape(*sample.modelled.shape, -1)


def _markers_by_shape(average: MarkerModel, sample: PosedSample) -> np.ndarray:
    """Differentiate the markers by the sizes, then by their own shifts: (k, m, 3, sizes + 3 m)."""
    frames, markers = sample.seen.shape
    carrier_to_world = sample.segment_to_world[:, average.segments]
    jacobian = np.zeros((frames, markers, 3, len(SIZES) + 3 * markers))
    by_size = jacobian[..., : len(SIZES)]
    by_shift = jacobian[..., len(SIZES) :]

    # A size moves a marker within its own segment, and by every bone between there and the pelvis.
    places_by_size = STRETCH_PER_SIZE[average.segments] * average.places[..., None]
    offsets_by_size = STRETCH_PER_SIZE[PARENTS] * average.offsets[..., None]
    bones_by_size = sample.segment_to_world[:, PARENTS] @ offsets_by_size
    bone_leads_to_marker = SUBTREES.T[average.segments]
    origins_by_size = np.tensordot(bone_leads_to_marker, bones_by_size, axes=(1, 1)).swapaxes(0, 1)
    by_size[:] = carrier_to_world @ places_by_size + origins_by_size

    for marker in range(markers):
        by_shift[:, marker, :, 3 * marker : 3 * marker + 3] = carrier_to_world[:, marker]
    return jacobian
