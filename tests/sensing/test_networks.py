"""What the networks add to the physics: error bars, caution with unfamiliar motion, and the sharing of a load."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import Scene
from kinodyn.synthetic.gait import walk
from tests.sensing.motions import (
    FEET,
    HANDS,
    either_mode,
    estimate,
    holding,
    leaning_on_a_table,
    rms,
    script,
    shifted,
    turned,
)

ROLES = ("whole_file", "live")
BIAS = -1  # the row of a model's matrix


def nothing_is_novel(tensors):
    for role in ROLES:
        tensors[f"{role}.whitening"][:] = 0.0


def everything_is_novel(tensors):
    for role in ROLES:
        tensors[f"{role}.whitening"] *= 100.0


@pytest.fixture(scope="module")
def tumbling(body):
    """Motion unlike any in training: hurried steps while the whole body rocks far to either side."""
    motion, _ = walk(body, steps=3, pause=0.2)
    hurried = replace(motion, time=motion.time / 2.0)
    return turned(hurried, 1.5 * np.sin(4.0 * hurried.time), axis=(1.0, 0.0, 0.0))


@either_mode
def test_every_foot_on_the_ground_has_an_error_bar_of_a_sensible_size(stroll, live):
    forces = estimate(stroll.motion, live=live)
    deviations = forces.force_std[forces.in_contact == 1.0] / stroll.body.weight
    assert deviations.min() > 0.0005
    assert deviations.max() < 0.5


@either_mode
def test_error_bars_are_wider_where_the_weight_changes_feet_than_on_one_foot(stroll, live):
    forces = estimate(stroll.motion, live=live)
    left_share = stroll.forces.force[:, 0, 2] / stroll.forces.force[:, FEET, 2].sum(axis=1)
    walking = (stroll.motion.time > 1.0) & (stroll.motion.time < 2.6)
    changing = np.median(forces.force_std[walking & (np.abs(left_share - 0.5) < 0.3), 0, 2])
    alone = np.median(forces.force_std[walking & (left_share > 0.99), 0, 2])
    assert changing > 1.3 * alone


def test_error_bars_turn_with_the_person(stroll):
    motion = stroll.motion
    facing_x = estimate(motion).force_std[:, FEET]
    facing_y = estimate(turned(motion, np.full(len(motion), np.pi / 2.0), axis=(0.0, 0.0, 1.0))).force_std[:, FEET]
    assert rms(facing_x[..., 0] - facing_x[..., 1]) > 0.1 * rms(facing_x[..., 0])
    np.testing.assert_allclose(facing_y[..., [1, 0, 2]], facing_x, rtol=0.01)


@either_mode
def test_a_model_s_widening_scales_its_error_bars(stroll, altered_model, live):
    def twice_as_wide(tensors):
        for role in ROLES:
            tensors[f"{role}.interval_widening"] *= 2.0

    shipped = estimate(stroll.motion[100:200], live=live)
    widened = estimate(stroll.motion[100:200], live=live, model=altered_model(twice_as_wide))
    np.testing.assert_allclose(widened.force_std[:, FEET], 2.0 * shipped.force_std[:, FEET], rtol=1e-4)
    np.testing.assert_array_equal(widened.force, shipped.force)


def test_a_model_that_was_never_calibrated_takes_its_error_bars_from_its_one_widening(stroll, altered_model):
    def as_first_released(tensors):
        for role in ROLES:
            del tensors[f"{role}.interval_widening"]

    def spelt_out(tensors):
        for role in ROLES:
            tensors[f"{role}.interval_widening"] = np.outer(tensors[f"{role}.widening"][:3], np.float32([1, 0, 0, 0]))

    found = estimate(stroll.motion[100:200], model=altered_model(as_first_released))
    expected = estimate(stroll.motion[100:200], model=altered_model(spelt_out))
    np.testing.assert_array_equal(found.force_std, expected.force_std)


@either_mode
def test_novelty_widens_the_error_bars_of_unfamiliar_motion_and_leaves_a_walk_alone(
    stroll, tumbling, altered_model, live
):
    naive_model = altered_model(nothing_is_novel)

    def widening(motion):
        shipped = estimate(motion, live=live).force_std[:, FEET]
        naive = estimate(motion, live=live, model=naive_model).force_std[:, FEET]
        return shipped / naive

    assert np.nanmedian(widening(stroll.motion)) == pytest.approx(1.0)
    assert np.nanmax(widening(tumbling)) > 1.2


@either_mode
def test_novelty_pulls_the_total_force_towards_what_the_motion_requires(stroll, altered_model, live):
    def vertical_residual(alter):
        forces = estimate(stroll.motion, live=live, model=altered_model(alter))
        return rms(forces.residual[:, 2])

    assert vertical_residual(everything_is_novel) < 0.1 * vertical_residual(nothing_is_novel)


@pytest.mark.parametrize(("live", "most_lacking"), [(False, 0.012), (True, 0.025)])
def test_the_feet_supply_the_impulse_of_a_steady_acceleration(body, live, most_lacking):
    """The network takes a steady forward push for noise, and alone would lack 0.022 and 0.030 body weights."""
    motion, _ = walk(body, steps=6, pause=0.4)
    speeding_up = shifted(motion, 0.5 * motion.time**2, direction=(1.0, 0.0, 0.0))  # at 1 m/s^2
    two_strides = slice(100, 320)
    lacking = estimate(speeding_up, live=live).residual[two_strides, 0].mean()
    assert abs(lacking) < most_lacking * body.weight


@either_mode
@pytest.mark.parametrize("kind", ["wall", "table", "seat", "bar"])
def test_hands_and_seat_have_error_bars_while_they_touch(body, kind, live):
    scripted = script(body, kind)
    _, loaded_pose = scripted.keys[4]
    forces = estimate(holding(body, loaded_pose, duration=0.25), scene=scripted.scene, live=live)
    touching = forces.in_contact[:, 2:] == 1.0
    deviations = forces.force_std[:, 2:] / body.weight
    assert touching.any()
    assert deviations[touching].min() > 0.001
    assert deviations[touching].max() < 0.5


@either_mode
def test_the_sharing_network_changes_the_hands_forces_and_error_bars_but_not_the_total(body, altered_model, live):
    def silent_sharing(tensors):
        tensors["sharing.answer"][:] = 0.0

    motion, scene = leaning_on_a_table(body)
    shipped = estimate(motion, scene=scene, live=live)[5:-5]
    least_effort = estimate(motion, scene=scene, live=live, model=altered_model(silent_sharing))[5:-5]
    assert np.abs(shipped.force - least_effort.force)[:, HANDS].max() > 2.0
    assert not np.allclose(shipped.force_std[:, HANDS], least_effort.force_std[:, HANDS], rtol=0.05)
    np.testing.assert_allclose(shipped.force.sum(axis=1), least_effort.force.sum(axis=1), atol=5.0)


@either_mode
def test_hands_push_the_way_that_the_sharing_network_asks_whichever_way_the_person_faces(body, altered_model, live):
    def more_to_the_left(tensors):
        tensors["sharing.answer"][BIAS, 1] += 0.2

    hanging = holding(body, script(body, "bar").keys[0][1])
    motion = turned(hanging, np.full(len(hanging), np.pi / 2.0), axis=(0.0, 0.0, 1.0))
    swinging = shifted(motion, 0.5 * (motion.time - 0.25) ** 2, direction=(0.0, 0.0, 1.0))
    grasping = np.tile([0.0, 0.0, 1.0, 1.0, 0.0], (len(motion), 1))
    shipped = estimate(swinging, contacts=grasping, live=live)
    biased = estimate(swinging, contacts=grasping, live=live, model=altered_model(more_to_the_left))
    x, y, _ = (biased.force - shipped.force)[10, HANDS].sum(axis=0)
    assert -x > 10.0
    assert abs(y) < 0.1 * abs(x)


@pytest.mark.parametrize("method", ["min-l2", "wbn-d", "wbn-f"])
def test_the_paper_s_methods_claim_no_error_bars(stroll, method):
    forces = estimate(stroll.motion[:10], method=method)
    assert np.isfinite(forces.force).all()
    assert np.isnan(forces.force_std).all()


@either_mode
@pytest.mark.parametrize(("method", "remembers"), [("wbn-d", False), ("wbn-f", True)])
def test_only_wbn_f_remembers_how_its_earlier_forces_were_corrected(body, method, remembers, live):
    """Friction is no input of either network, so ice can only act later through the feedback of Eq. 16."""
    standing, _ = walk(body, steps=0, pause=0.3, rate=50.0)
    gliding = shifted(standing, 0.5 * standing.time, direction=(1.0, 0.0, 0.0))
    ice = {"name": "ice", "kind": "box", "center": (-0.95, 0.0, -0.5), "size": (2.0, 2.0, 1.0), "friction": 0.01}
    after_ice = estimate(gliding, method=method, live=live, scene=Scene(surfaces=[ice]))
    after_floor = estimate(gliding, method=method, live=live)
    on_ice = np.flatnonzero((after_ice.friction[:, FEET] < 1.0).any(axis=1))
    later = slice(on_ice[-1] + 1, None)
    assert (np.abs(after_ice.force - after_floor.force)[later].max() > 0.05) == remembers


@pytest.mark.parametrize("method", ["wbn-d", "wbn-f"])
def test_the_paper_s_networks_step_every_10_ms_at_any_rate(stroll, method):
    dense = estimate(stroll.motion[120:150], method=method)
    sparse = estimate(stroll.motion[120:150:2], method=method)
    assert rms(sparse.force[:, FEET] - dense.force[::2, FEET]) < 10.0


@pytest.mark.parametrize("method", ["wbn-d", "wbn-f"])
def test_the_paper_s_networks_decide_how_two_feet_share_the_weight(body, altered_model, method):
    def left_foot_forwards(tensors):
        tensors["output"][BIAS, 0] += 1.0

    standing, _ = walk(body, steps=0, pause=0.1)
    shipped = estimate(standing, method=method).force[-1]
    biased = estimate(standing, method=method, model=altered_model(left_foot_forwards, method)).force[-1]
    assert biased[0, 0] > shipped[0, 0] + 1.0
    np.testing.assert_allclose(biased.sum(axis=0), shipped.sum(axis=0), atol=0.5)
