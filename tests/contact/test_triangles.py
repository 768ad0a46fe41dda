"""The geometry of meshes, against trimesh."""

import numpy as np
import pytest
import trimesh

from kinodyn.contact.scene.triangles import build_tree, nearest_on_triangle


def test_the_nearest_point_of_a_triangle_is_that_of_trimesh():
    rng = np.random.default_rng(0)
    triangles = rng.normal(size=(500, 3, 3))
    points = rng.normal(size=(500, 3))
    found = [nearest_on_triangle(corners, tuple(point))[0] for corners, point in zip(triangles, points, strict=True)]
    np.testing.assert_allclose(found, trimesh.triangles.closest_point(triangles, points), atol=1e-9)


@pytest.mark.parametrize("count", [1, 7, 8, 1001])
def test_each_box_of_a_tree_is_the_bounds_of_its_triangles(count):
    triangles = np.random.default_rng(count).normal(size=(count, 3, 3))
    tree = build_tree(triangles)
    assert sorted(tree.triangles.ravel()) == sorted(triangles.ravel())
    for node in range(1, len(tree.boxes)):
        level_width = 1 << (node.bit_length() - 1)
        start = (node - level_width) * count // level_width
        stop = (node - level_width + 1) * count // level_width
        corners = tree.triangles[start:stop].reshape(-1, 3)
        np.testing.assert_array_equal(tree.boxes[node], [corners.min(axis=0), corners.max(axis=0)])
