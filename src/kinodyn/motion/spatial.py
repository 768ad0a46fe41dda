"""Vectors and xyzw quaternions for compiled loops. Results are tuples, so nothing is allocated."""

import math
from typing import Any

from kinodyn.compiled import kernel

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Indexable = Any  # a tuple, or a row of an array


@kernel
def vector_at(rows: Indexable, at: int) -> Vector:
    """Read one row of an (n, 3) array."""
    return rows[at, 0], rows[at, 1], rows[at, 2]


@kernel
def quaternion_at(rows: Indexable, at: int) -> Quaternion:
    """Read one row of an (n, 4) array."""
    return rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3]


@kernel
def store(rows: Indexable, at: int, values: Indexable) -> None:
    """Write one row of an array."""
    for column in range(len(values)):
        rows[at, column] = values[column]


@kernel
def plus(a: Vector, b: Vector, factor: float) -> Vector:
    """Return a + factor b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


@kernel
def normalised(q: Quaternion) -> Quaternion:
    scale = 1.0 / math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2)
    return scale * q[0], scale * q[1], scale * q[2], scale * q[3]


@kernel
def compose(p: Quaternion, q: Quaternion) -> Quaternion:
    """Return the turn q followed by p."""
    x, y, z = plus(plus(cross(p[:3], q[:3]), q[:3], p[3]), p[:3], q[3])
    return x, y, z, p[3] * q[3] - dot(p[:3], q[:3])


@kernel
def rotate(q: Quaternion, v: Vector) -> Vector:
    turned = cross(q[:3], v)
    return plus(plus(v, turned, 2.0 * q[3]), cross(q[:3], turned), 2.0)


@kernel
def rotation_vector(q: Quaternion) -> Vector:
    """Return axis times angle, the short way round."""
    sine = math.sqrt(dot(q[:3], q[:3])) + 1e-30
    scale = math.copysign(2.0 * math.atan2(sine, abs(q[3])) / sine, q[3])
    return scale * q[0], scale * q[1], scale * q[2]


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
