import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.scene import Box, Handle, Plane, Scene
from kinodyn.contact.scene.shapes import shapes


def drawn(surface):
    (shape,) = shapes(Scene(surfaces=(surface,)))
    return shape, Rotation.from_quat(shape.orientation)


def test_a_handle_is_a_cylinder_between_its_ends():
    shape, turn = drawn(Handle(name="bar", start=(0, 1, 2), end=(1, 3, 2), radius=0.03))
    half_length = turn.apply([0.0, 0.0, shape.size[2] / 2.0])
    assert shape.kind == "cylinder" and shape.size[0] == 0.06
    np.testing.assert_allclose(
        [shape.center - half_length, shape.center + half_length], [[0, 1, 2], [1, 3, 2]], atol=1e-12
    )


def test_a_box_is_turned_by_its_yaw():
    _, turn = drawn(Box(name="table", center=(0, 0, 0.4), size=(1, 2, 0.8), yaw_deg=90))
    np.testing.assert_allclose(turn.apply([1.0, 0.0, 0.0]), [0.0, 1.0, 0.0], atol=1e-12)


def test_a_wall_is_a_slab_behind_its_plane():
    shape, turn = drawn(Plane(name="wall", point=(2, 0, 1), normal=(-1, 0, 0)))
    front_face = shape.center + turn.apply([0.0, 0.0, shape.size[2] / 2.0])
    np.testing.assert_allclose(front_face, [2.0, 0.0, 1.0], atol=1e-12)
    assert shape.center[0] > 2.0


def test_a_plane_that_waits_to_be_touched_is_not_drawn():
    assert not shapes(Scene(surfaces=(Plane(name="shelf", touched_by="left_hand"),)))
