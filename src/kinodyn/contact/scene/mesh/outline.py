"""A mesh with few enough triangles or lines to draw."""

import numpy as np

_FINEST_CELL = 0.002  # m
_CELL_GROWTH = 1.6
_FLAT = 0.9999  # the cosine between the normals of two triangles that are drawn as one face


def thinned(triangles: np.ndarray, most: int) -> np.ndarray:
    """Merge the corners in each cell of an ever coarser grid, until at most `most` triangles are left.

    Both the argument and the result are corners in m, shape (n, 3, 3).
    """
    if len(triangles) <= most:
        return triangles
    areas = np.linalg.norm(_area_vectors(triangles), axis=1)
    cell = max(float(np.sqrt(np.median(areas) * len(triangles) / most)), _FINEST_CELL)
    while len(triangles) > most:
        points, faces = _merged(triangles, cell)
        triangles = points[faces]
        cell *= _CELL_GROWTH
    return triangles


def creases(triangles: np.ndarray) -> np.ndarray:
    """Return the ends of the edges, shape (e, 2, 3), but for those that cross a flat face."""
    points, faces = _merged(triangles, _FINEST_CELL)
    normals = _area_vectors(points[faces])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), np.finfo(float).tiny)
    sides = faces[:, [[0, 1], [1, 2], [0, 2]]].reshape(-1, 2)
    edges, first_sides, edge_of_side, counts = np.unique(
        sides, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    edge_of_side = edge_of_side.ravel()
    side_normals = np.repeat(normals, 3, axis=0)
    is_bent = np.abs(np.vecdot(side_normals, side_normals[first_sides[edge_of_side]])) < _FLAT
    is_crease = counts == 1
    is_crease[edge_of_side[is_bent]] = True
    return points[edges[is_crease]]


def _area_vectors(triangles: np.ndarray) -> np.ndarray:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2.0


def _merged(triangles: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean corner of each cell, and the distinct triangles among those as rising indices."""
    corners = triangles.reshape(-1, 3)
    cells = np.floor(corners / cell).astype(np.int64)
    cells -= cells.min(axis=0, initial=0)
    keys = np.ravel_multi_index(tuple(cells.T), cells.max(axis=0, initial=0) + 1)
    _, cell_of_corner, counts = np.unique(keys, return_inverse=True, return_counts=True)
    points = np.column_stack([np.bincount(cell_of_corner, axis) / counts for axis in corners.T])
    faces = np.sort(cell_of_corner.reshape(-1, 3), axis=1)
    return points, np.unique(faces[(np.diff(faces, axis=1) > 0).all(axis=1)], axis=0)
