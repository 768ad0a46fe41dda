import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from kinodyn import Body, InvalidInput, Motion, Skeleton
from kinodyn.body.pinocchio_model import build_model, configuration
from kinodyn.body.segments import INDEX
from kinodyn.dynamics.momentum import required_wrench


@pytest.mark.parametrize(("sex", "thigh"), [("female", 0.146), ("male", 0.123)])
def test_the_body_has_its_mass_its_height_and_the_tables_thigh(sex, thigh):
    body = Body.from_skeleton(Skeleton.from_height(1.6), 55.0, sex=sex)
    assert (body.mass, body.skeleton.height) == pytest.approx((55.0, 1.6))
    assert body.masses[INDEX["left_upper_leg"]] == pytest.approx(thigh * 55.0, rel=0.01)
    x, y, z = body.masses @ (body.skeleton.t_pose + body.coms) / body.mass
    assert abs(x) < 0.02 and abs(y) < 1e-12 and 0.53 < z / 1.6 < 0.6


@pytest.mark.parametrize("mass", [0.0, -70.0, np.nan, np.inf, 70_000.0])
def test_an_impossible_mass_is_refused(mass):
    with pytest.raises(InvalidInput, match="in kg"):
        Body.from_skeleton(Skeleton.from_height(1.7), mass)


@pytest.mark.parametrize("seed", range(3))
def test_the_momentum_rate_is_pinocchios(body, seed):
    rng, time = np.random.default_rng(seed), 1e-4 * np.arange(-20, 21)
    terms = np.tensordot(time[:, None] ** [0, 1, 2], rng.normal(0.0, [[[0.7]], [[2.0]], [[5.0]]], (3, 24, 3)), 1)
    turns = Rotation.from_rotvec(terms[:, 1:].reshape(-1, 3))
    positions = body.skeleton.positions(terms[:, 0], turns.as_matrix().reshape(-1, 23, 3, 3))
    motion = Motion(time, positions, turns.as_quat().reshape(-1, 23, 4), body.skeleton)
    model = build_model(body)
    data, (before, q, after) = (model.createData(), map(configuration, positions[19:22], motion.orientations[19:22]))
    back, ahead = pin.difference(model, q, before), pin.difference(model, q, after)
    rate = pin.computeCentroidalMomentumTimeVariation(model, data, q, (ahead - back) / 2e-4, (ahead + back) / 1e-8)
    com, wrench = required_wrench(motion, body, width=2e-4)
    np.testing.assert_allclose(com[20], pin.centerOfMass(model, data, q), atol=1e-10)
    np.testing.assert_allclose(wrench[20] - body.weight * np.eye(6)[2], rate.vector, atol=0.02)
