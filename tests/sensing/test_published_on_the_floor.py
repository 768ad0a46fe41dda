"""The paper's methods where sites bear that their networks do not monitor."""

import numpy as np
import pytest

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.synthetic.posing import KeyPose, blend, pose

SHINS = [SITES.index("left_shin"), SITES.index("right_shin")]


@pytest.fixture(scope="module")
def kneeling(body):
    """Upright on both knees, with the toes tucked under."""
    thigh, shank = np.linalg.norm(body.skeleton.offsets[-3:-1], axis=1)
    sides = np.array([[0.0, 0.09, 0.0], [0.0, -0.09, 0.0]])
    knee_height = 0.055
    ankle = np.array([-np.sqrt(shank**2 - 0.1**2), 0.0, knee_height + 0.1])
    pelvis = np.array([-0.05, 0.0, knee_height + thigh])
    key = KeyPose(pelvis, ankle + sides, pelvis + 2.5 * sides, heel_lift=np.array([1.3, 1.3]))
    time = np.arange(40) / 50.0
    return pose(body.skeleton, time, blend([(0.0, key)], time))


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("method", ["min-l2", "wbn-d", "wbn-f"])
def test_the_papers_methods_put_a_kneeling_person_on_the_shins(kneeling, body, method, live):
    forces = kinodyn.estimate(kneeling, 70.0, method=method, live=live).forces[20:]
    np.testing.assert_allclose(forces.force[..., 2].sum(axis=1), body.weight, rtol=0.01)
    assert np.abs(forces.residual).max() < 0.01 * body.weight
    assert forces.force[:, SHINS, 2].sum(axis=1).min() > 0.5 * body.weight


def test_an_override_takes_five_columns_or_one_for_each_site(kneeling, body):
    five = np.full((len(kneeling), 5), np.nan)
    np.testing.assert_allclose(
        kinodyn.estimate(kneeling, 70.0, contacts=five).forces.force, kinodyn.estimate(kneeling, 70.0).forces.force
    )
    every = np.full((len(kneeling), len(SITES)), np.nan)
    every[:, SHINS[0]] = 0.0
    shins = kinodyn.estimate(kneeling, 70.0, contacts=every).forces.force[20, SHINS, 2]
    assert shins[0] == 0.0 and shins[1] > 0.3 * body.weight
    with pytest.raises(kinodyn.InvalidInput, match=r"\(40, 11\), or \(40, 5\)"):
        kinodyn.estimate(kneeling, 70.0, contacts=every[:, :7])
