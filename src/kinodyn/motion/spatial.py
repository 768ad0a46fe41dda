"""Vectors and xyzw quaternions for compiled loops. They are tuples, so nothing is allocated."""

import math
from typing import Any

from kinodyn.compiled import kernel

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Indexable = Any  # a tuple, or a row of an array


@kernel
def vector(values: Indexable) -> Vector:
    """Read the first three entries of an array."""
    return values[0], values[1], values[2]


@kernel
def vector_at(rows: Indexable, at: int) -> Vector:
    """Read one row of an (n, 3) array."""
    return rows[at, 0], rows[at, 1], rows[at, 2]


@kernel
def quaternion_at(rows: Indexable, at: int) -> Quaternion:
    """Read one row of an (n, 4) array."""
    return rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3]


@kernel
def assign(target: Indexable, values: Indexable) -> None:
    """Write the first entries of a one-dimensional array."""
    for index in range(len(values)):
        target[index] = values[index]


@kernel
def store(rows: Indexable, at: int, values: Indexable) -> None:
    """Write one row of a two-dimensional array."""
    for column in range(len(values)):
        rows[at, column] = values[column]


@kernel
def plus(a: Vector, b: Vector, factor: float) -> Vector:
    """Return a + factor b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@kernel
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scaled(v: Vector, factor: float) -> Vector:
    return factor * v[0], factor * v[1], factor * v[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def norm(v: Vector) -> float:
    return math.sqrt(dot(v, v))


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return (
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    )


@kernel
def matrix_times(matrix: Indexable, v: Vector) -> Vector:
    """Multiply a vector by a (3, 3) array."""
    return (
        matrix[0, 0] * v[0] + matrix[0, 1] * v[1] + matrix[0, 2] * v[2],
        matrix[1, 0] * v[0] + matrix[1, 1] * v[1] + matrix[1, 2] * v[2],
        matrix[2, 0] * v[0] + matrix[2, 1] * v[1] + matrix[2, 2] * v[2],
    )


@kernel
def turned_about_z(v: Vector, angle: float) -> Vector:
    """Turn a vector anticlockwise, as seen from above, by an angle in rad."""
    cos = math.cos(angle)
    sin = math.sin(angle)
    return cos * v[0] - sin * v[1], sin * v[0] + cos * v[1], v[2]


@kernel
def inverse(q: Quaternion) -> Quaternion:
    """Return the opposite turn of a unit quaternion."""
    return -q[0], -q[1], -q[2], q[3]


@kernel
def normalised(q: Quaternion) -> Quaternion:
    scale = 1.0 / math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2)
    return scale * q[0], scale * q[1], scale * q[2], scale * q[3]


@kernel
def compose(p: Quaternion, q: Quaternion) -> Quaternion:
    """Return the turn q followed by p."""
    axis = cross(p[:3], q[:3])
    axis = plus(axis, q[:3], p[3])
    x, y, z = plus(axis, p[:3], q[3])
    return x, y, z, p[3] * q[3] - dot(p[:3], q[:3])


@kernel
def rotate(q: Quaternion, v: Vector) -> Vector:
    """Turn a vector by a unit quaternion."""
    turned = cross(q[:3], v)
    return plus(plus(v, turned, 2.0 * q[3]), cross(q[:3], turned), 2.0)


@kernel
def rotation_vector(q: Quaternion) -> Vector:
    """Return axis times angle, the short way round."""
    sine = math.sqrt(dot(q[:3], q[:3])) + 1e-30
    scale = math.copysign(2.0 * math.atan2(sine, abs(q[3])) / sine, q[3])
    return scale * q[0], scale * q[1], scale * q[2]


@kernel
def quaternion_of(rotation: Indexable) -> Quaternion:
    """Convert a rotation matrix, shape (3, 3), to the quaternion whose w is not negative.

    Each branch gives the quaternion times one of its components, chosen to be far from zero.
    """
    m = rotation
    trace = m[0, 0] + m[1, 1] + m[2, 2]
    if trace > 0.0:
        q = (m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1], 1.0 + trace)
    elif m[0, 0] > max(m[1, 1], m[2, 2]):
        q = (1.0 + 2.0 * m[0, 0] - trace, m[0, 1] + m[1, 0], m[0, 2] + m[2, 0], m[2, 1] - m[1, 2])
    elif m[1, 1] > m[2, 2]:
        q = (m[0, 1] + m[1, 0], 1.0 + 2.0 * m[1, 1] - trace, m[1, 2] + m[2, 1], m[0, 2] - m[2, 0])
    else:
        q = (m[0, 2] + m[2, 0], m[1, 2] + m[2, 1], 1.0 + 2.0 * m[2, 2] - trace, m[1, 0] - m[0, 1])
    if q[3] < 0.0:
        q = (-q[0], -q[1], -q[2], -q[3])
    return normalised(q)


@kernel
def eliminate(augmented: Indexable) -> None:
    """Reduce [A | B] to [I | A^-1 B] in place, for a positive definite A."""
    size, width = augmented.shape
    for pivot in range(size):
        scale = 1.0 / augmented[pivot, pivot]
        for column in range(pivot, width):
            augmented[pivot, column] *= scale
        for row in range(size):
            if row != pivot:
                factor = augmented[row, pivot]
                for column in range(pivot, width):
                    augmented[row, column] -= factor * augmented[pivot, column]
