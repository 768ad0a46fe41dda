"""Inverse kinematics: the pose of a rigid skeleton that best explains one frame of markers.

Each Gauss-Newton step is solved in time linear in the segments. Its normal equations are those of
forward dynamics, with markers for point masses and their errors for forces, so the articulated-body
recursion applies. Soft springs towards a relaxed posture settle what the markers leave open.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE, PARENTS, SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import (
    compose,
    cross,
    dot,
    eliminate,
    inverse,
    normalised,
    plus,
    quaternion_at,
    rotate,
    rotation_vector,
    store,
    vector_at,
)

# The relaxed rotation vector of the joint above each segment, and how far it strays, in rad.
_POSTURE = {
    **dict.fromkeys(("l5", "l3", "t12", "t8"), ((0.0, 0.0, 0.0), (0.08, 0.10, 0.07))),
    **dict.fromkeys(("neck", "head"), ((0.0, 0.0, 0.0), (0.2, 0.25, 0.3))),
    "right_shoulder": ((0.0, 0.0, 0.0), (0.12, 0.05, 0.12)),
    "right_upper_arm": ((1.4, 0.0, 0.0), (1.0, 0.7, 1.0)),
    "right_forearm": ((0.0, 0.0, 0.4), (0.25, 0.7, 1.0)),
    "right_hand": ((0.0, 0.0, 0.0), (0.4, 0.1, 0.25)),
    "right_upper_leg": ((0.0, -0.15, 0.0), (0.3, 0.8, 0.25)),
    "right_lower_leg": ((0.0, 0.3, 0.0), (0.05, 1.0, 0.1)),
    "right_foot": ((0.0, 0.0, 0.0), (0.15, 0.4, 0.15)),
    "right_toe": ((0.0, 0.0, 0.0), (0.03, 0.3, 0.03)),
}
_COUNT = len(SEGMENTS)
RELAXED, _STIFFNESS = np.zeros((2, _COUNT, 3))
for _name, (_relaxed, _stray) in _POSTURE.items():
    RELAXED[OPPOSITE[INDEX[_name]]], RELAXED[INDEX[_name]] = -MIRROR * _relaxed, _relaxed
    _STIFFNESS[[INDEX[_name], OPPOSITE[INDEX[_name]]]] = np.reciprocal(_stray)

_DAMPING = 4.0  # per rad^2
_LARGEST_STEP = 0.4  # rad
_SETTLED = 5e-3  # rad; the error left after such a step is far smaller
OUTLIER = 0.03  # m; beyond it a marker's pull stops growing


class MarkerModel(NamedTuple):
    """A skeleton's offsets, shape (23, 3), and each marker's segment and place in its frame."""

    offsets: np.ndarray
    segments: np.ndarray
    places: np.ndarray


@kernel
def chain(offsets: np.ndarray, root: np.ndarray, joints: np.ndarray, origins: np.ndarray, turns: np.ndarray) -> None:
    """Fill world `origins` and `turns` from the root's position and each segment's turn in its parent."""
    store(origins, 0, (root[0], root[1], root[2]))
    store(turns, 0, quaternion_at(joints, 0))
    for child in range(1, _COUNT):
        parent = quaternion_at(turns, PARENTS[child])
        store(origins, child, plus(vector_at(origins, PARENTS[child]), rotate(parent, vector_at(offsets, child)), 1.0))
        store(turns, child, compose(parent, quaternion_at(joints, child)))


@kernel
def posture_springs(joints: np.ndarray, turns: np.ndarray, rows: np.ndarray, errors: np.ndarray) -> None:
    """Fill the springs' `errors`, shape (23, 3), and their gradients by world turn, (23, 3, 3)."""
    for child in range(1, _COUNT):
        angle = rotation_vector(quaternion_at(joints, child))
        curvature = 1.0 / 12.0 + dot(angle, angle) / 600.0  # series for the inverse left Jacobian of SO(3)
        for axis in range(3):
            unit = (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
            once = cross(angle, unit)
            in_parent = plus(plus(unit, once, 0.5), cross(angle, once), curvature)
            in_world = rotate(quaternion_at(turns, PARENTS[child]), in_parent)
            for column in range(3):
                rows[child, axis, column] = _STIFFNESS[child, axis] * in_world[column]
            errors[child, axis] = _STIFFNESS[child, axis] * (RELAXED[child, axis] - angle[axis])


@kernel
def _gather_markers(
    model: MarkerModel,
    points: np.ndarray,
    weights: np.ndarray,
    origins: np.ndarray,
    turns: np.ndarray,
    system: np.ndarray,
) -> None:
    """Fill each segment's normal equations [A | b] for its twist (turn, then shift) about the world's origin."""
    system[:] = 0.0
    for marker, segment in enumerate(model.segments):
        if weights[marker] > 0.0:
            lever = rotate(quaternion_at(turns, segment), vector_at(model.places, marker))
            at = plus(vector_at(origins, segment), lever, 1.0)
            error = plus((float(points[marker, 0]), float(points[marker, 1]), float(points[marker, 2])), at, -1.0)
            weight = weights[marker] / math.sqrt(1.0 + dot(error, error) / OUTLIER**2)
            moment, square = cross(at, error), dot(at, at)
            for i in range(3):
                j, k = (i + 1) % 3, (i + 2) % 3
                for column in range(3):
                    system[segment, i, column] += weight * (square * (i == column) - at[i] * at[column])
                system[segment, i, 3 + j] -= weight * at[k]
                system[segment, i, 3 + k] += weight * at[j]
                system[segment, 3 + j, i] -= weight * at[k]
                system[segment, 3 + k, i] += weight * at[j]
                system[segment, 3 + i, 3 + i] += weight
                system[segment, i, 6] += weight * moment[i]
                system[segment, 3 + i, 6] += weight * error[i]


@kernel
def _fold_into_parents(
    system: np.ndarray, origins: np.ndarray, rows: np.ndarray, errors: np.ndarray, gains: np.ndarray
) -> None:
    """Eliminate the joints, leaves first. A joint's step is then gains[:, 9] - gains[:, 3:9] @ parent's twist."""
    coupling, joint = np.empty((3, 7)), np.empty((3, 10))
    for child in range(_COUNT - 1, 0, -1):
        pivot = vector_at(origins, child)
        for column in range(7):
            moved = cross((system[child, 3, column], system[child, 4, column], system[child, 5, column]), pivot)
            for i in range(3):
                coupling[i, column] = joint[i, 3 + column] = system[child, i, column] + moved[i]
        for i in range(3):
            moved = cross((coupling[i, 3], coupling[i, 4], coupling[i, 5]), pivot)
            for j in range(3):
                joint[i, j] = coupling[i, j] + moved[j] + _DAMPING * (i == j)
                for axis in range(3):
                    joint[i, j] += rows[child, axis, i] * rows[child, axis, j]
                joint[i, 9] += rows[child, j, i] * errors[child, j]
        eliminate(joint)
        for column in range(7):
            solved = (joint[0, 3 + column], joint[1, 3 + column], joint[2, 3 + column])
            for i in range(3):
                gains[child, i, 3 + column] = solved[i]
            for row in range(6):
                through = dot((coupling[0, row], coupling[1, row], coupling[2, row]), solved)
                system[PARENTS[child], row, column] += system[child, row, column] - through


@kernel
def _unfold_steps(
    system: np.ndarray, origins: np.ndarray, gains: np.ndarray, twists: np.ndarray, steps: np.ndarray
) -> float:
    """Solve for the root's twist, then each joint's turn in world axes. Return the largest turn."""
    for i in range(6):
        system[0, i, i] += _DAMPING * (i < 3) + 1e-9
    eliminate(system[0])
    for i in range(6):
        twists[0, i] = system[0, i, 6]
    store(steps, 0, vector_at(twists, 0))
    largest = dot(vector_at(steps, 0), vector_at(steps, 0))
    for child in range(1, _COUNT):
        parent = PARENTS[child]
        for i in range(3):
            steps[child, i] = gains[child, i, 9]
            for column in range(6):
                steps[child, i] -= gains[child, i, 3 + column] * twists[parent, column]
        step = vector_at(steps, child)
        shift = cross(vector_at(origins, child), step)
        for i in range(3):
            twists[child, i], twists[child, 3 + i] = (twists[parent, i] + step[i], twists[parent, 3 + i] + shift[i])
        largest = max(largest, dot(step, step))
    return math.sqrt(largest)


@kernel
def fit_pose(
    model: MarkerModel, points: np.ndarray, weights: np.ndarray, root: np.ndarray, joints: np.ndarray, iterations: int
) -> None:
    """Improve a pose in place.

    Args:
        model: The skeleton and its markers.
        points: One frame of markers, shape (m, 3).
        weights: Inverse variances in 1/m^2, shape (m,); zero for a marker that was not seen.
        root: The pelvis's origin, shape (3,).
        joints: Each segment's turn in its parent (the pelvis's in the world), shape (23, 4).
        iterations: The most steps to take.
    """
    origins, errors, steps = np.empty((_COUNT, 3)), np.empty((_COUNT, 3)), np.empty((_COUNT, 3))
    turns, rows, twists = np.empty((_COUNT, 4)), np.empty((_COUNT, 3, 3)), np.empty((_COUNT, 6))
    system, gains = np.empty((_COUNT, 6, 7)), np.empty((_COUNT, 3, 10))
    centred, zero = np.empty((len(points), 3)), np.zeros(3)
    for _ in range(iterations):
        for marker in range(len(points)):
            for i in range(3):
                centred[marker, i] = points[marker, i] - root[i]
        chain(model.offsets, zero, joints, origins, turns)
        posture_springs(joints, turns, rows, errors)
        _gather_markers(model, centred, weights, origins, turns, system)
        _fold_into_parents(system, origins, rows, errors, gains)
        largest = _unfold_steps(system, origins, gains, twists, steps)
        fraction = _LARGEST_STEP / max(largest, _LARGEST_STEP)
        for i in range(3):
            root[i] += fraction * twists[0, 3 + i]
        for child in range(_COUNT):
            x, y, z = rotate(inverse(quaternion_at(turns, child)), vector_at(steps, child))
            store(joints, child, normalised(compose(quaternion_at(joints, child), (x, y, z, 2.0 / fraction))))
        if largest < _SETTLED:
            break


@kernel
def track(model: MarkerModel, points: np.ndarray, weights: np.ndarray, roots: np.ndarray, joints: np.ndarray) -> None:
    """Fit consecutive frames, each from the pose before it. The first frame holds the starting guess."""
    fit_pose(model, points[0], weights[0], roots[0], joints[0], 60)
    for frame in range(1, len(points)):
        for i in range(3):
            roots[frame, i] = 2.0 * roots[frame - 1, i] - roots[max(frame - 2, 0), i]
        for child in range(_COUNT):
            store(joints[frame], child, quaternion_at(joints[frame - 1], child))
        fit_pose(model, points[frame], weights[frame], roots[frame], joints[frame], 12)


@kernel
def chain_frames(offsets: np.ndarray, roots: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Return every frame's segment origins, and turn `joints` into world orientations in place."""
    origins = np.empty((len(roots), _COUNT, 3))
    for frame in range(len(roots)):
        chain(offsets, roots[frame], joints[frame], origins[frame], joints[frame])
    return origins
