"""The nearest point of a triangle, and a tree of bounding boxes that finds the triangles near a point.

The tree is complete and binary, and lies in one array. Node 1 is the root, node i has the children 2 i
and 2 i + 1, and the leaves divide the triangles evenly among them, in order.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, cross, dot, norm, plus, scaled, subtract, vector_at

_LEAF_SIZE = 4  # a leaf holds up to twice as many triangles


class Tree(NamedTuple):
    """Triangles with their bounding boxes.

    Attributes:
        triangles: Reordered so that neighbours in space are neighbours here, shape (t, 3, 3).
        boxes: The lowest and the highest corner of each node, shape (2 leaves, 2, 3). Node 0 is unused.
    """

    triangles: np.ndarray
    boxes: np.ndarray


def build_tree(triangles: np.ndarray) -> Tree:
    """Sort at least one triangle, shape (t, 3, 3), into a tree."""
    order = KDTree(triangles.mean(axis=1), leafsize=_LEAF_SIZE).indices
    triangles = triangles[order]
    leaf_count = 1 << (max(len(triangles) // _LEAF_SIZE, 1).bit_length() - 1)
    leaf_starts = np.arange(leaf_count) * len(triangles) // leaf_count

    boxes = np.zeros((2 * leaf_count, 2, 3))
    boxes[leaf_count:, 0] = np.minimum.reduceat(triangles.min(axis=1), leaf_starts)
    boxes[leaf_count:, 1] = np.maximum.reduceat(triangles.max(axis=1), leaf_starts)
    width = leaf_count
    while width > 1:
        children = boxes[width : 2 * width].reshape(-1, 2, 2, 3)
        boxes[width // 2 : width, 0] = children[:, :, 0].min(axis=1)
        boxes[width // 2 : width, 1] = children[:, :, 1].max(axis=1)
        width //= 2
    return Tree(triangles, boxes)


@kernel
def distance_to_box(boxes: np.ndarray, node: int, point: Vector) -> float:
    """Return how far a point lies outside a node's box."""
    squared = 0.0
    for axis in range(3):
        outside = max(boxes[node, 0, axis] - point[axis], point[axis] - boxes[node, 1, axis], 0.0)
        squared += outside**2
    return squared**0.5


@kernel
def nearest_on_triangle(corners: np.ndarray, point: Vector) -> tuple[Vector, Vector]:
    """Return a triangle's nearest point, and the unit normal about which its corners run anticlockwise."""
    first = vector_at(corners, 0)
    normal = cross(subtract(vector_at(corners, 1), first), subtract(vector_at(corners, 2), first))
    normal = scaled(normal, 1.0 / norm(normal))

    nearest = plus(point, normal, -dot(subtract(point, first), normal))
    least_distance = np.inf
    for edge in range(3):
        start = vector_at(corners, edge)
        along = subtract(vector_at(corners, (edge + 1) % 3), start)
        is_outside = dot(cross(along, subtract(point, start)), normal) < 0.0
        if is_outside:
            on_edge = nearest_on_segment(start, along, point)
            distance = norm(subtract(point, on_edge))
            if distance < least_distance:
                least_distance = distance
                nearest = on_edge
    return nearest, normal


@kernel
def nearest_on_segment(start: Vector, along: Vector, point: Vector) -> Vector:
    """Return the nearest point of the line segment from `start` to `start + along`, which may have no length."""
    share = dot(subtract(point, start), along) / (dot(along, along) + 1e-18)
    return plus(start, along, min(max(share, 0.0), 1.0))
