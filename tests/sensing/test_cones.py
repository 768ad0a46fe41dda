"""Whatever the networks propose, the wrenches balance the motion as far as their contacts allow."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import Flag, Scene
from kinodyn.synthetic.gait import walk
from kinodyn.synthetic.multi_contact.scripts import standing
from tests.sensing.motions import FEET, HANDS, either_mode, estimate, holding, leaning_on_a_table, rms, script, turned

BIAS = -1  # the row of a model's matrix
FORWARD_PRESSURE = 15  # columns of the default network's output, as model files store it
SIDEWAYS_PRESSURE = 16
TWIST = 17


def biased_in(column, amount):
    def biased(tensors):
        for role in ("whole_file", "live"):
            tensors[f"{role}.output"][BIAS, column] += amount

    return biased


def in_surface_axes(forces, vectors, sites):
    """Return the vectors of those `sites` that touch, in axes whose Z is their surface's normal."""
    touching = forces.in_contact[:, sites] == 1.0
    return Rotation.from_quat(forces.surface[:, sites][touching]).inv().apply(vectors[:, sites][touching])


def friction_used(forces, sites):
    force = in_surface_axes(forces, forces.force, sites)
    return np.linalg.norm(force[:, :2], axis=1) / force[:, 2]


def torsion_used(forces, sites):
    """Return the free moment per newton of normal force, in m."""
    moment = in_surface_axes(forces, forces.moment, sites)
    force = in_surface_axes(forces, forces.force, sites)
    return np.abs(moment[:, 2]) / force[:, 2]


@either_mode
def test_the_residual_is_what_the_contacts_leave_of_weight_and_moment_at_rest(body, live):
    forces = estimate(holding(body, standing(body.skeleton, lean=0.4, bow=0.4)), live=live)[5:-5]
    required = forces.about_com().sum(axis=1) + forces.residual
    assert np.abs(forces.residual[:, 4]).min() > 50.0
    np.testing.assert_allclose(required - [0.0, 0.0, body.weight, 0.0, 0.0, 0.0], 0.0, atol=0.1)


@either_mode
def test_the_moment_balance_brings_a_misplaced_centre_of_pressure_back_under_the_centre_of_mass(
    body, altered_model, live
):
    far_forward = altered_model(biased_in(FORWARD_PRESSURE, 1.0))  # by 7 cm
    forces = estimate(holding(body, standing(body.skeleton)), live=live, model=far_forward)
    assert forces.cop[10, FEET, 0].mean() == pytest.approx(forces.com[10, 0], abs=0.02)


@either_mode
@pytest.mark.parametrize("lean", [-0.3, 0.4])
def test_the_centre_of_pressure_stops_at_the_end_of_the_foot(body, lean, live):
    forces = estimate(holding(body, standing(body.skeleton, lean, bow=lean)), live=live)
    skeleton = body.skeleton
    heel = skeleton.heel[0]
    toe_tip = skeleton.offsets[-1, 0] + skeleton.toe_tip[0]
    end = toe_tip if lean > 0.0 else heel
    assert abs(forces.com[10, 0] - end) > 0.1
    np.testing.assert_allclose(forces.cop[10, FEET, 0], end, atol=0.03)


@either_mode
def test_the_centre_of_pressure_stops_at_the_side_of_the_foot(body, live):
    upright = standing(body.skeleton)
    only_left = np.tile([1.0, 0.0, 0.0, 0.0, 0.0], (20, 1))
    wide = replace(upright, pelvis=upright.pelvis - [0.0, 0.0, 0.05], ankles=upright.ankles * [1.0, 2.5, 1.0])
    forces = estimate(holding(body, wide), contacts=only_left, live=live)
    inwards = wide.ankles[0, 1] - forces.cop[10, 0, 1]
    assert 0.03 < inwards < 0.08


@either_mode
@pytest.mark.parametrize("method", ["default", "min-l2", "wbn-d", "wbn-f"])
def test_feet_use_all_the_friction_of_a_slippery_floor_and_no_more(stroll, method, live):
    forces = estimate(stroll.motion[130:160], scene=Scene(floor_friction=0.04), method=method, live=live)
    assert friction_used(forces, FEET).max() == pytest.approx(0.04, abs=1e-3)


@either_mode
def test_hands_use_all_the_friction_of_a_slippery_wall_and_no_more(body, live):
    wall = script(body, "wall")
    slippery = Scene(surfaces=[wall.scene.surfaces[0].model_copy(update={"friction": 0.05})])
    forces = estimate(holding(body, wall.keys[4][1]), scene=slippery, live=live)
    assert friction_used(forces, HANDS).max() == pytest.approx(0.05, abs=1e-4)


@either_mode
def test_a_foot_cannot_twist_harder_than_its_size_allows(body, altered_model, live):
    twisting = altered_model(biased_in(TWIST, 50.0))  # 0.2 m times the normal force
    forces = estimate(holding(body, standing(body.skeleton)), live=live, model=twisting)
    assert 0.03 < torsion_used(forces, FEET).max() < 0.07


@either_mode
def test_feet_can_hardly_twist_on_ice(body, live):
    still, _ = walk(body, steps=0, pause=0.3, rate=50.0)
    motion = turned(still, 0.1 * np.sin(12.0 * still.time), axis=(0.0, 0.0, 1.0))
    ice = {"name": "ice", "kind": "box", "center": (0.0, 0.0, -0.5), "size": (4.0, 4.0, 1.0), "friction": 0.01}
    on_floor = estimate(motion, live=live)
    on_ice = estimate(motion, scene=Scene(surfaces=[ice]), live=live)
    assert torsion_used(on_ice, FEET).max() < 0.25 * torsion_used(on_floor, FEET).max()


@either_mode
def test_feet_press_on_a_ramp_within_its_own_cone(body, live):
    slope = 0.2  # rad
    normal = np.array([-np.sin(slope), 0.0, np.cos(slope)])
    ramp = {"name": "ramp", "kind": "plane", "point": (0.0, 0.0, 0.0), "normal": tuple(normal), "friction": 0.22}
    motion, _ = walk(body, steps=2, step_length=0.5, rise=0.5 * np.tan(slope), pause=0.3, rate=40.0)
    forces = estimate(motion, scene=Scene(surfaces=[ramp]), live=live)
    touching = forces.in_contact == 1.0
    normals = Rotation.from_quat(forces.surface[touching]).apply([0.0, 0.0, 1.0])
    np.testing.assert_allclose(normals - normal, 0.0, atol=1e-6)
    np.testing.assert_allclose(forces.cop[touching] @ normal, 0.0, atol=1e-6)
    assert friction_used(forces, FEET).max() == pytest.approx(0.22, abs=1e-4)
    assert forces.force[..., 2].sum(axis=1).mean() == pytest.approx(body.weight, rel=0.03)


@either_mode
def test_hands_and_feet_together_balance_a_lean_on_a_table(body, live):
    motion, scene = leaning_on_a_table(body)
    forces = estimate(motion, scene=scene, live=live)[5:-5]
    assert forces.force[:, HANDS, 2].min() > 10.0
    assert rms(forces.residual, axis=0).max() < 0.01 * body.weight
    assert not (forces.flags & Flag.UNEXPLAINED).any()


def test_a_motion_that_its_contacts_cannot_carry_is_warned_of(body):
    with pytest.warns(kinodyn.KinodynWarning, match="cannot carry the motion"):
        kinodyn.estimate(holding(body, standing(body.skeleton, lean=0.4, bow=0.4)), body.mass)


@either_mode
def test_hands_that_would_have_to_pull_on_a_table_leave_the_motion_unexplained(body, live):
    table = script(body, "table")
    only_hands = np.tile([0.0, 0.0, 1.0, 1.0, 0.0], (20, 1))
    forces = estimate(holding(body, table.keys[3][1]), scene=table.scene, contacts=only_hands, live=live)
    assert forces.force[10, HANDS, 2].min() >= 0.0
    assert forces.flags[10] & Flag.UNEXPLAINED
