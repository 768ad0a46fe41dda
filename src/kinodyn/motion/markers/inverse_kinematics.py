"""Inverse kinematics: the pose of a rigid skeleton that best explains one frame of markers.

The pose minimises the markers' weighted errors plus the strain of the `posture` springs. It is found
by Gauss-Newton steps, each of which `articulated_body` solves.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import PARENTS, SEGMENTS, SUBTREES
from kinodyn.compiled import kernel
from kinodyn.motion.kinematics import LocalPose, WorldPose, chain
from kinodyn.motion.markers.articulated_body import (
    LINK,
    add_point,
    clear,
    fold_into_parents,
    solve_pelvis,
    turn_of,
    unfold_joints,
)
from kinodyn.motion.markers.model import MarkerModel, relaxed_markers
from kinodyn.motion.markers.posture import RELAXED, Springs, slack_springs, stretch_springs
from kinodyn.motion.spatial import compose, dot, inverse, normalised, plus, quaternion_at, rotate, store, vector_at

OUTLIER = 0.03
"""In m. Beyond this error a marker's pull stops growing, so that one bad marker cannot drag the pose."""

_LARGEST_TURN = 0.4  # rad in one step; the linearisation holds no further
_SETTLED_TURN = 5e-3  # rad; the error left after such a step is far smaller

_WELL_SHOWN = 0.85  # of the most markers that any frame shows

_STEPS_PER_REACH = 10
STEPS_FROM_A_GUESS = 60
STEPS_FROM_THE_FRAME_BEFORE = 12

_LIMB_SEGMENTS = [index for index, name in enumerate(SEGMENTS) if name.endswith(("arm", "hand", "leg", "foot"))]
_LIMB_JOINTS_TO_TRUNK = SUBTREES[_LIMB_SEGMENTS].sum(axis=0)  # for each segment; 0 on the trunk, 2 on a shank
_REACHES = (0, 1, 2)  # in such joints; hands and feet are left to the fit that follows the guess
_LIMB_VOTE = 0.002  # of a trunk marker's, in telling which way the trunk faces
_GUESS_SPREAD = 0.02  # m, for every marker


class Workspace(NamedTuple):
    """What a step computes on its way, allocated once.

    Attributes:
        segments: The present pose, with positions relative to the pelvis's origin.
        springs: The posture's, at that pose.
        body: A `LINK` for each segment.
    """

    segments: WorldPose
    springs: Springs
    body: np.ndarray


def guess_poses(model: MarkerModel, points: np.ndarray) -> LocalPose:
    """Pose the model roughly on each of k frames of markers, starting from nothing.

    Args:
        model: The skeleton and its m markers.
        points: In m in the world, NaN where unseen, shape (k, m, 3).
    """
    seen = ~np.isnan(points[..., 0])
    joints_to_trunk = _LIMB_JOINTS_TO_TRUNK[model.segments]
    votes = np.where(joints_to_trunk > 0, _LIMB_VOTE, 1.0)
    relaxed_in_pelvis = relaxed_markers(model)

    poses = LocalPose(np.empty((len(points), 3)), np.tile(RELAXED.as_quat(), (len(points), 1, 1)))
    for frame, shown in enumerate(seen):
        _place_rigidly(poses.at(frame), relaxed_in_pelvis[shown], points[frame, shown], votes[shown])

    # Reaching outwards from the trunk keeps a raised limb from settling the wrong way round.
    for reach in _REACHES:
        within_reach = seen & (joints_to_trunk <= reach)
        improve_poses(model, points, within_reach / _GUESS_SPREAD**2, poses, max_steps=_STEPS_PER_REACH)
    return poses


def improve_poses(
    model: MarkerModel, points: np.ndarray, weights: np.ndarray, poses: LocalPose, *, max_steps: int
) -> None:
    """Improve the poses of k unrelated frames in place, each until it settles.

    Args:
        model: The skeleton and its m markers.
        points: In m in the world, NaN where unseen, shape (k, m, 3).
        weights: Inverse variances in 1/m^2, shape (k, m); zero for a marker that was not seen.
        poses: Of the 23 segments, with the pelvis as the root.
        max_steps: The most Gauss-Newton steps to take in a frame.
    """
    workspace = new_workspace()
    for frame in range(len(points)):
        settle(model, points[frame], weights[frame], poses.at(frame), max_steps, workspace)


def fit_consecutive_poses(model: MarkerModel, points: np.ndarray, weights: np.ndarray, poses: LocalPose) -> None:
    """Fit n consecutive frames, each starting from its neighbour's pose.

    The fit spreads from the first frame that shows most of the markers, since a guess from few can settle wrongly.

    Args:
        model: The skeleton and its m markers.
        points: In m in the world, NaN where unseen, shape (n, m, 3).
        weights: Inverse variances in 1/m^2, shape (n, m); zero for a marker that was not seen.
        poses: Filled with the n poses.
    """
    shown = np.count_nonzero(weights, axis=1)
    first = int(np.argmax(shown >= _WELL_SHOWN * shown.max()))
    _fit_onwards(model, points[first:], weights[first:], poses.at(slice(first, None)))
    if first > 0:
        backwards = np.arange(first, -1, -1)
        earlier = poses.at(backwards)  # a copy
        _settle_each_frame(model, points[backwards], weights[backwards], earlier, new_workspace())
        poses.root_in_world[backwards] = earlier.root_in_world
        poses.joint_to_parent[backwards] = earlier.joint_to_parent


def _fit_onwards(model: MarkerModel, points: np.ndarray, weights: np.ndarray, poses: LocalPose) -> None:
    guess = guess_poses(model, points[:1].astype(float)).at(0)
    poses.root_in_world[0] = guess.root_in_world
    poses.joint_to_parent[0] = guess.joint_to_parent
    _settle_each_frame(model, points, weights, poses, new_workspace())


def _place_rigidly(pose: LocalPose, markers_in_pelvis: np.ndarray, points: np.ndarray, weights: np.ndarray) -> None:
    """Move a pose as one rigid body, in place, so that its markers come as near to the points as they can."""
    centre_in_world = np.average(points, axis=0, weights=weights)
    centre_in_pelvis = np.average(markers_in_pelvis, axis=0, weights=weights)
    pelvis_to_world, _ = Rotation.align_vectors(points - centre_in_world, markers_in_pelvis - centre_in_pelvis, weights)
    pose.root_in_world[:] = centre_in_world - pelvis_to_world.apply(centre_in_pelvis)
    pose.joint_to_parent[0] = pelvis_to_world.as_quat()


def new_workspace() -> Workspace:
    """Allocate what `settle` needs."""
    segments = WorldPose(positions=np.zeros((len(SEGMENTS), 3)), orientations=np.zeros((len(SEGMENTS), 4)))
    return Workspace(segments, slack_springs(), np.zeros(len(SEGMENTS), dtype=LINK))


@kernel
def _settle_each_frame(
    model: MarkerModel, points: np.ndarray, weights: np.ndarray, poses: LocalPose, workspace: Workspace
) -> None:
    """Run `settle` on each frame in turn. The first frame of `poses` holds its starting guess."""
    roots = poses.root_in_world
    joints = poses.joint_to_parent
    # A frame is copied to double precision, so that one compiled `settle` serves every caller.
    frame_points = np.empty((len(model.segments), 3))
    frame_weights = np.empty(len(model.segments))
    for frame in range(len(points)):
        for marker in range(len(model.segments)):
            frame_weights[marker] = weights[frame, marker]
            for axis in range(3):
                frame_points[marker, axis] = points[frame, marker, axis]

        max_steps = STEPS_FROM_A_GUESS
        if frame > 0:
            # The pelvis starts where its velocity takes it, and the joints as they were.
            max_steps = STEPS_FROM_THE_FRAME_BEFORE
            for axis in range(3):
                roots[frame, axis] = 2.0 * roots[frame - 1, axis] - roots[max(frame - 2, 0), axis]
            for joint in range(len(PARENTS)):
                for component in range(4):
                    joints[frame, joint, component] = joints[frame - 1, joint, component]
        settle(model, frame_points, frame_weights, LocalPose(roots[frame], joints[frame]), max_steps, workspace)


@kernel
def settle(
    model: MarkerModel, points: np.ndarray, weights: np.ndarray, pose: LocalPose, max_steps: int, workspace: Workspace
) -> None:
    """Take Gauss-Newton steps on one frame's pose, in place, until they become small."""
    segments, springs, body = workspace
    for _ in range(max_steps):
        # Working about the pelvis keeps the equations well scaled anywhere in the room.
        chain(model.parents, model.offsets, (0.0, 0.0, 0.0), pose.joint_to_parent, segments)
        stretch_springs(model.slack_angles, pose.joint_to_parent, segments.orientations, springs)
        _add_markers(model, points, weights, pose.root_in_world, segments, body)
        fold_into_parents(body, segments.positions, springs)
        pelvis_shift = solve_pelvis(body[0])
        unfold_joints(body, segments.positions)

        largest_turn = _largest_turn(body)
        fraction = _LARGEST_TURN / max(largest_turn, _LARGEST_TURN)
        for axis in range(3):
            pose.root_in_world[axis] += fraction * pelvis_shift[axis]
        _turn_joints(pose.joint_to_parent, segments.orientations, body, fraction)
        if largest_turn < _SETTLED_TURN:
            break


@kernel
def _add_markers(
    model: MarkerModel,
    points: np.ndarray,
    weights: np.ndarray,
    pelvis_in_world: np.ndarray,
    segments: WorldPose,
    body: np.ndarray,
) -> None:
    """Start the body's equations afresh, with each seen marker pulling its place on the model towards it."""
    clear(body)
    pelvis = (pelvis_in_world[0], pelvis_in_world[1], pelvis_in_world[2])
    for marker in range(len(points)):
        if weights[marker] > 0.0:
            segment = model.segments[marker]
            lever = rotate(quaternion_at(segments.orientations, segment), vector_at(model.places, marker))
            modelled = plus(vector_at(segments.positions, segment), lever, 1.0)
            measured = plus(vector_at(points, marker), pelvis, -1.0)
            error = plus(measured, modelled, -1.0)
            weight = weights[marker] / math.sqrt(1.0 + dot(error, error) / OUTLIER**2)
            add_point(body[segment], modelled, error, weight)


@kernel
def _largest_turn(body: np.ndarray) -> float:
    largest_squared = 0.0
    for link in body:
        turn = turn_of(link)
        largest_squared = max(largest_squared, dot(turn, turn))
    return math.sqrt(largest_squared)


@kernel
def _turn_joints(
    segment_to_parent: np.ndarray, segment_to_world: np.ndarray, body: np.ndarray, fraction: float
) -> None:
    """Turn each joint, in place, by a fraction of its solved step."""
    for joint in range(len(PARENTS)):
        world_to_segment = inverse(quaternion_at(segment_to_world, joint))
        x, y, z = rotate(world_to_segment, turn_of(body[joint]))
        # To first order the quaternion is (fraction * turn / 2, 1). Its scale is normalised away.
        step = (x, y, z, 2.0 / fraction)
        turned = compose(quaternion_at(segment_to_parent, joint), step)
        store(segment_to_parent, joint, normalised(turned))
