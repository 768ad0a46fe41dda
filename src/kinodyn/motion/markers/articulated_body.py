"""One Gauss-Newton step of inverse kinematics, solved in time linear in the segments.

The step's normal equations are those of forward dynamics: a marker's weight acts as a point mass, its
weighted error as a force, and the step as the acceleration that follows. So Featherstone's
articulated-body recursion solves them, and lends its words to this module.

Everything is in the world's axes and about its origin. A twist is a small turn in rad followed by a
shift in m, and a wrench is a moment followed by a force.

A step calls `clear`, `add_point` for each marker, `fold_into_parents`, `solve_pelvis` and `unfold_joints`.
"""

import numpy as np

from kinodyn.body.segments import PARENTS
from kinodyn.compiled import kernel
from kinodyn.motion.markers.posture import UNIT_VECTORS, Springs
from kinodyn.motion.spatial import Vector, cross, dot, eliminate, plus, store, vector_at

Matrix = tuple[Vector, Vector, Vector]

LINK = np.dtype(
    [
        ("inertia", float, (6, 6)),  # the left side of the segment's equations for its twist
        ("wrench", float, (6,)),  # their right side
        ("free_turn", float, (3,)),  # how the joint would turn if its parent stayed still
        ("gain", float, (6, 3)),  # how far it turns back for each coordinate of the parent's twist
        ("turn", float, (3,)),  # the joint's step as a rotation vector; for the pelvis, its own turn
        ("twist", float, (6,)),  # the segment's step
    ]
)
"""What the recursion keeps for a segment and the joint above it. A body is an array of 23 links."""

_LINEAR = 3  # where a twist's shift and a wrench's force start
_TURN_DAMPING = 4.0  # per rad^2; shortens a step where neither markers nor springs hold a joint
_RIDGE = 1e-9  # keeps the pelvis's equations solvable when no marker is seen


@kernel
def clear(body: np.ndarray) -> None:
    """Take all points off a body's segments."""
    for link in body:
        link.inertia[:] = 0.0
        link.wrench[:] = 0.0


@kernel
def add_point(link: np.record, position: Vector, error: Vector, weight: float) -> None:
    """Add a point of a segment to its equations.

    Args:
        link: Of the segment that carries the point.
        position: Where the point is, in m.
        error: From there to where it should be, in m.
        weight: In 1/m^2.
    """
    inertia = link.inertia
    wrench = link.wrench
    moment = cross(position, error)
    for row in range(3):
        shift_per_turn = cross(UNIT_VECTORS[row], position)
        moment_per_turn = cross(position, shift_per_turn)
        for column in range(3):
            inertia[row, column] += weight * moment_per_turn[column]
            inertia[row, _LINEAR + column] += weight * shift_per_turn[column]
            inertia[_LINEAR + column, row] += weight * shift_per_turn[column]
        inertia[_LINEAR + row, _LINEAR + row] += weight
        wrench[row] += weight * moment[row]
        wrench[_LINEAR + row] += weight * error[row]


@kernel
def fold_into_parents(body: np.ndarray, origins: np.ndarray, springs: Springs) -> None:
    """Eliminate the joints, leaves first, so that each segment's equations speak for all beyond it.

    Args:
        body: With all points added.
        origins: Of the segments, which are the joints' pivots, in m, shape (23, 3).
        springs: On the joints.
    """
    coupling = np.empty((6, 3))  # the torque at the joint for each coordinate of the segment's twist
    joint_inertia = np.empty((3, 3))
    for joint in range(len(body) - 1, 0, -1):
        link = body[joint]
        pivot = vector_at(origins, joint)
        for coordinate in range(6):
            store(coupling, coordinate, _moment_about(pivot, link.inertia[coordinate]))
        for axis in range(3):
            from_points = _moment_about(pivot, coupling[:, axis])
            for column in range(3):
                joint_inertia[axis, column] = from_points[column] + springs.stiffness[joint, axis, column]
            joint_inertia[axis, axis] += _TURN_DAMPING
        compliance = _invert_symmetric(joint_inertia)

        torque = plus(_moment_about(pivot, link.wrench), vector_at(springs.torque, joint), 1.0)
        free_turn = _apply(compliance, torque)
        for axis in range(3):
            link.free_turn[axis] = free_turn[axis]

        # The parent feels only what the joint does not give way to.
        parent = body[PARENTS[joint]]
        for row in range(6):
            torque_per_twist = vector_at(coupling, row)
            gain = _apply(compliance, torque_per_twist)
            for axis in range(3):
                link.gain[row, axis] = gain[axis]
            parent.wrench[row] += link.wrench[row] - dot(torque_per_twist, free_turn)
            for column in range(6):
                given_way = dot(vector_at(coupling, column), gain)
                parent.inertia[row, column] += link.inertia[row, column] - given_way


@kernel
def solve_pelvis(pelvis: np.record) -> Vector:
    """Solve the six equations that folding leaves, and return the shift of the pelvis's point at the origin."""
    right_side = 6
    system = np.empty((6, right_side + 1))
    for row in range(6):
        for column in range(6):
            system[row, column] = pelvis.inertia[row, column]
        system[row, right_side] = pelvis.wrench[row]
        system[row, row] += _RIDGE + (_TURN_DAMPING if row < _LINEAR else 0.0)
    eliminate(system)
    for row in range(6):
        pelvis.twist[row] = system[row, right_side]
    for axis in range(3):
        pelvis.turn[axis] = pelvis.twist[axis]
    return pelvis.twist[_LINEAR], pelvis.twist[_LINEAR + 1], pelvis.twist[_LINEAR + 2]


@kernel
def unfold_joints(body: np.ndarray, origins: np.ndarray) -> None:
    """Find each joint's turn from its parent's twist, from the solved pelvis outwards."""
    for joint in range(1, len(body)):
        link = body[joint]
        parent_twist = body[PARENTS[joint]].twist
        for axis in range(3):
            turn = link.free_turn[axis]
            for coordinate in range(6):
                turn -= link.gain[coordinate, axis] * parent_twist[coordinate]
            link.turn[axis] = turn
        shift = cross(vector_at(origins, joint), turn_of(link))
        for axis in range(3):
            link.twist[axis] = parent_twist[axis] + link.turn[axis]
            link.twist[_LINEAR + axis] = parent_twist[_LINEAR + axis] + shift[axis]


@kernel
def turn_of(link: np.record) -> Vector:
    """Return the step of a link's joint, as a rotation vector in rad."""
    return link.turn[0], link.turn[1], link.turn[2]


@kernel
def _moment_about(pivot: Vector, wrench: np.ndarray) -> Vector:
    moment_about_origin = (wrench[0], wrench[1], wrench[2])
    force = (wrench[_LINEAR], wrench[_LINEAR + 1], wrench[_LINEAR + 2])
    return plus(moment_about_origin, cross(force, pivot), 1.0)


@kernel
def _invert_symmetric(matrix: np.ndarray) -> Matrix:
    """Invert a symmetric matrix of shape (3, 3) by its cofactors."""
    first = vector_at(matrix, 0)
    second = vector_at(matrix, 1)
    third = vector_at(matrix, 2)
    scale = 1.0 / dot(first, cross(second, third))
    zero = (0.0, 0.0, 0.0)
    return (
        plus(zero, cross(second, third), scale),
        plus(zero, cross(third, first), scale),
        plus(zero, cross(first, second), scale),
    )


@kernel
def _apply(matrix: Matrix, vector: Vector) -> Vector:
    return dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)
