from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.body.rotations import hinge_angles, quaternions_of

ORDERS = ["".join(axes) for axes in permutations("xyz")]


def test_quaternions_equal_scipy_s_even_near_half_turns():
    nearly_half_turns = Rotation.from_rotvec((np.pi - 1e-9) * np.eye(3))
    turns = Rotation.concatenate([Rotation.random(200, rng=0), nearly_half_turns])
    np.testing.assert_allclose(quaternions_of(turns.as_matrix()), turns.as_quat(canonical=True), atol=1e-14)


@pytest.mark.parametrize("axes", ORDERS)
def test_the_angles_of_three_hinges_equal_scipy_s(axes):
    turns = Rotation.random(200, rng=0)
    np.testing.assert_allclose(hinge_angles(turns.as_matrix(), axes), turns.as_euler(axes.upper()), atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("axes", ORDERS)
def test_angles_at_gimbal_lock_compose_to_the_rotation_without_a_warning(axes):
    locked = Rotation.from_euler(axes.upper(), [[0.3, np.pi / 2.0, 0.5], [-1.0, -np.pi / 2.0, 2.0]]).as_matrix()
    composed = Rotation.from_euler(axes.upper(), hinge_angles(locked, axes)).as_matrix()
    np.testing.assert_allclose(composed, locked, atol=1e-12)


def test_the_second_of_two_hinges_can_pass_a_right_angle():
    angles = np.radians([[20.0, -95.0], [-30.0, 120.0]])
    np.testing.assert_allclose(hinge_angles(Rotation.from_euler("ZX", angles).as_matrix(), "zx"), angles)
