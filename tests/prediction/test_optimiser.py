from functools import cache

import numpy as np
import pytest
from scipy.signal import find_peaks

import kinodyn
from kinodyn.body import hinges
from kinodyn.body.segments import INDEX
from kinodyn.prediction.optimiser.dynamics import Sharing, derivatives, inverse_dynamics, joint_axes
from kinodyn.prediction.optimiser.solver import solve
from kinodyn.prediction.tasks import find_task
from kinodyn.prediction.trajectory import verify


@cache
def solved(name, **parameters):
    task = find_task(name)
    plan = task.plan(task.space.complete(parameters)[0])
    return plan, solve(plan).unknowns


@cache
def walk(**parameters):
    return kinodyn.predict("walk", parameters, method="solve").result


def test_the_body_has_55_coordinates():
    assert solved("walk")[0].model.nv == hinges.SIZE == 55


@pytest.mark.parametrize("name", ["walk", "box-jump"])
def test_the_derivatives_of_torques_and_wrenches_are_finite_differences(name):
    plan, unknowns = solved(name)
    time = plan.switches[:-1] + 0.01
    sharing, states = Sharing.at(plan, time, plan.phase_at(time)), plan.states(unknowns, plan.basis(time))

    def loads(at):
        return inverse_dynamics(plan.model, at, sharing, joint_axes(plan.model, at[:, 0, : hinges.SIZE]))

    slopes = derivatives(
        plan.model, states, sharing, joint_axes(plan.model, states[:, 0, : hinges.SIZE]), loads(states)
    )
    change = np.random.default_rng(0).normal(size=states.shape)
    ahead, behind = loads(states + 1e-6 * change), loads(states - 1e-6 * change)
    for field in ("torques", "wrenches"):
        expected = (getattr(ahead, field) - getattr(behind, field)) / 2e-6
        np.testing.assert_allclose(np.einsum("no...s,nos->n...", getattr(slopes, field), change), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["walk", "box-jump"])
def test_the_paper_s_test_cases_pass_the_physical_check_and_spoilt_ones_do_not(name):
    task = find_task(name)
    for case in task.space.complete(task.paper_tests):
        plan = task.plan(case)
        unknowns = solve(plan).unknowns
        assert verify(plan, unknowns).faults() == []
    assert len(verify(plan, unknowns + np.random.default_rng(0).normal(0.0, 0.003, len(unknowns))).faults()) >= 3


@pytest.mark.parametrize("name", ["walk", "box-jump"])
def test_the_fitted_ranges_enclose_the_paper_s_tables(name):
    task = find_task(name)
    for table in (task.paper_grid, task.paper_tests):
        assert not task.space.outside(task.space.complete(table), "fitted").any()


def test_a_walk_rolls_from_heel_to_toe_with_two_humps_and_swinging_arms():
    result = walk()
    stance = result.forces.in_contact[:, 1] == 1.0
    labels, vertical = result.contact_labels(), result.forces.force[stance, 1, 2] / result.body.weight
    assert len(find_peaks(vertical, height=1.0, prominence=0.1)[0]) == 2
    assert labels["right_heel"][stance][[1, -2]].tolist() == [1.0, 0.0] == labels["right_toe"][stance][[-2, 1]].tolist()
    ahead = (result.motion.positions - result.motion.positions[:, :1])[..., 0]
    assert np.corrcoef(ahead[:, INDEX["left_hand"]], ahead[:, INDEX["right_foot"]])[0, 1] > 0.8


def test_a_pack_leans_the_trunk_and_a_faster_pace_lengthens_the_step():
    def lean(result):
        return (result.motion.positions[:, INDEX["neck"]] - result.motion.positions[:, 0])[:, 0].mean()

    assert lean(walk(backpack_weight=300.0)) > lean(walk()) + 0.03
    assert solved("walk", speed=1.6)[0].advance > solved("walk")[0].advance + 0.05


def test_a_recording_lends_its_strategy():
    plain = kinodyn.predict("walk", method="solve", steps=5).result.motion
    bent = kinodyn.predict("walk", method="solve", steps=5, knee_straight_limit=20.0).result.motion
    knees = [
        kinodyn.predict("walk", method="solve", seed=each).result.columns["right_knee_y_angle"]
        for each in (plain, bent)
    ]
    assert knees[1].mean() > knees[0].mean() + 0.05


def test_an_impossible_box_says_so():
    with pytest.raises(kinodyn.Infeasible, match="infeasible for this person") as caught:
        kinodyn.predict("box-jump", box_height=2.3, method="solve")
    assert caught.value.parameters["box_height"] == 2.3
