"""The mechanics between the LSTM's answers and the feet's forces, and what the shipped model makes of hard cases."""

import numpy as np
import pytest

import kinodyn
from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.records import as_records
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.features import FEATURE_NAMES, observe
from kinodyn.sensing.methods.default import impulse
from kinodyn.sensing.methods.default.answers import ANSWER, OUTPUT_COUNT
from kinodyn.sensing.methods.default.decode import FOOT_PRIOR, decode
from kinodyn.sensing.methods.model_file import SHIPPED, read_model_file, write_model_file
from kinodyn.sensing.signals import signals
from kinodyn.synthetic.capture_errors import as_legs_only
from kinodyn.synthetic.gait import walk
from kinodyn.training.simulated import KINDS, simulate
from tests.sensing.motions import FEET, either_mode, estimate, rms, shifted

UNSEEN_SEEDS = range(100 * len(KINDS), 102 * len(KINDS))  # training takes the first few hundred


def standing(com, heading=0.0, **answered):
    """Decode one answer for someone at rest, whose feet are 0.4 m to either side of the origin."""
    state = np.zeros(1, CENTROIDAL_STATE)
    forward = np.array([np.cos(heading), np.sin(heading), 0.0])
    leftward = np.cross([0.0, 0.0, 1.0], forward)
    state["com"] = com[0] * forward + com[1] * leftward + [0.0, 0.0, com[2]]
    state["heading"] = heading
    state["leg_length"] = 0.85
    state["footprints"]["centre"] = np.outer([0.4, -0.4], leftward)
    state["footprints"]["yaw"] = heading
    for force in ("sharp_force", "medium_force", "broad_force"):
        state[force] = (0.0, 0.0, 1.0)
    answers = np.zeros((1, 2, OUTPUT_COUNT + 1), np.float32)
    for name, value in answered.items():
        as_records(answers, ANSWER)[name] = value
    return decode(answers, state)[0]


@pytest.mark.parametrize("heading", [0.0, 2.0])
def test_a_network_that_doubts_its_share_gets_the_lever_rule(heading):
    np.testing.assert_allclose(standing((0.0, 0.2, 1.0), heading)["force"][:, 2], [0.5, 0.5])
    doubting = standing((0.0, 0.2, 1.0), heading, share_doubt=100.0)
    np.testing.assert_allclose(doubting["force"][:, 2], [0.75, 0.25], atol=1e-3)


@pytest.mark.parametrize("heading", [0.0, 2.0])
def test_a_network_that_doubts_its_pressure_gets_it_under_the_centre_of_mass(heading):
    doubting = standing((0.05, 0.02, 1.0), heading, cop_doubt=100.0)
    np.testing.assert_allclose(doubting["cop"], [[0.05, 0.02]] * 2, atol=1e-4)


def test_at_full_thrust_each_foot_pushes_straight_at_the_centre_of_mass():
    force = standing((0.0, 0.2, 1.0), share_doubt=100.0, leg_thrust=1.0)["force"]
    np.testing.assert_allclose(force[:, 1] / force[:, 2], [-0.2, 0.6], atol=1e-3)


@either_mode
def test_a_lasting_bias_is_taken_back_over_strides_but_a_quick_difference_is_not(live):
    time = np.arange(1000) / 100.0
    states = np.zeros(len(time), CENTROIDAL_STATE)
    states["medium_force"] = (0.0, 0.0, 1.0)
    states["heading"] = 1.0
    states["agitation"] = 1.0
    quick = 0.1 * np.sin(4.0 * np.pi * time)
    feet = np.zeros((len(time), 2), FOOT_PRIOR)
    feet["force"][:, 0] = np.column_stack([0.05 + quick, 0.0 * time, 1.0 + 0.0 * time])
    feet["impulse_gain"] = np.negative(impulse.GAINS_FROM_THE_PAST if live else impulse.GAINS_BOTH_WAYS)
    arguments = (time, np.zeros(len(time), int), states, feet, np.ones(3, np.float32))
    if live:
        impulse.keep_from_the_past(*arguments, impulse.no_past())
    else:
        impulse.keep_both_ways(*arguments)
    left_over = (feet["force"][:, 0, 0] - quick)[400:600]
    assert left_over.mean() == pytest.approx(0.025 if live else 0.017, abs=0.002)
    assert left_over.std() < 0.005


@either_mode
@pytest.mark.parametrize("hands", [0.0, 1.0])
def test_what_the_feet_are_told_not_to_carry_is_not_made_up_before_or_after(body, hands, live):
    motion, _ = walk(body, steps=0, pause=1.2)
    contacts = np.full((len(motion), 5), np.nan)
    contacts[80:160] = (0.0, 0.0, hands, hands, 0.0)
    total = estimate(motion, contacts=contacts, live=live).force[..., 2].sum(axis=1) / body.weight
    np.testing.assert_allclose(total[np.r_[10:70, 180:230]], 1.0, atol=0.02)


def test_smoothing_takes_jitter_out_of_a_whole_file_and_keeps_the_peaks(stroll, altered_model):
    def unsmoothed(tensors):
        tensors["whole_file.smoothing"][:] = 0.0

    jitter = np.random.default_rng(0).normal(0.0, 0.0003, len(stroll.motion))
    jittery = shifted(stroll.motion, jitter, direction=(0.0, 0.0, 1.0))
    raw, smooth = (estimate(jittery, model=model).force[10:-10, FEET, 2] for model in (altered_model(unsmoothed), None))
    assert rms(np.diff(smooth, 3, axis=0)) < 0.75 * rms(np.diff(raw, 3, axis=0))
    np.testing.assert_allclose(smooth.max(axis=0), raw.max(axis=0), rtol=0.03)


def unseen(kind):
    return [simulate(seed) for seed in UNSEEN_SEEDS if KINDS[seed % len(KINDS)] == kind]


def test_the_features_tell_a_trunk_and_arms_that_were_not_captured():
    _, body, motion, _ = unseen("limping")[0]

    def moves(motion):
        horizons = np.full(len(motion), np.inf)
        features, _ = observe(motion.time, signals(motion, body), LoadSamples.none(1.0), 0.85, motion.time, horizons)
        return np.median(features[..., [FEATURE_NAMES.index("trunk_moves"), FEATURE_NAMES.index("arms_move")]], (0, 1))

    assert moves(motion).min() > 0.5
    assert moves(as_legs_only(motion)).max() < 1e-6


def foot_forces(simulation, live):
    """Return the estimated and the simulated forces of the feet, in body weights."""
    estimated = kinodyn.estimate(simulation.motion, simulation.body.mass, live=live).forces
    return (each.force[:, FEET] / simulation.body.weight for each in (estimated, simulation.forces))


@either_mode
def test_a_hovering_foot_carries_next_to_nothing(live):
    for simulation in unseen("hovering"):
        estimated, _ = foot_forces(simulation, live)
        assert estimated[simulation.forces.in_contact[:, FEET] == 0.0, 2].mean() < 0.02


@either_mode
def test_a_limp_s_asymmetry_comes_out_at_about_its_size(live):
    asymmetries = []
    for simulation in unseen("limping"):
        impulses = np.array([each[..., 2].sum(axis=0) for each in foot_forces(simulation, live)])
        asymmetries.append(np.diff(impulses)[:, 0] / impulses.mean(axis=1))
    estimated, simulated = np.transpose(asymmetries)
    assert estimated @ simulated / (simulated @ simulated) == pytest.approx(1.0, abs=0.1)


@either_mode
def test_the_sideways_forces_of_side_steps_are_found(live):
    for simulation in unseen("side stepping"):
        estimated, simulated = foot_forces(simulation, live)
        assert rms((estimated - simulated)[..., :2]) < 0.3 * rms(simulated[..., :2])


@either_mode
def test_a_model_for_the_first_features_runs_as_one_that_ignores_the_later_ones(stroll, tmp_path, live):
    tensors, about = read_model_file(SHIPPED / "default.safetensors", {})
    first = {
        name: tensor
        for name, tensor in tensors.items()
        if not name.endswith(("stride_gains", "smoothing", "brisk_widening"))
    }
    for role in ("whole_file", "live"):
        first[f"{role}.encoder"] = np.delete(tensors[f"{role}.encoder"], np.s_[93:-1], axis=0)
        first[f"{role}.output"] = tensors[f"{role}.output"][:, :22].copy()
        tensors[f"{role}.encoder"][93:-1] = 0.0
        tensors[f"{role}.output"][:, 22:] = 0.0
        tensors[f"{role}.stride_gains"][:] = 0.0
        tensors[f"{role}.smoothing"][:] = 0.0
        tensors[f"{role}.brisk_widening"][:] = 1.0
    write_model_file(tmp_path / "first.safetensors", first, about | {"features": "centroidal-1 sharing-1"})
    write_model_file(tmp_path / "later.safetensors", tensors, about)
    found, expected = (
        estimate(stroll.motion[100:200], model=tmp_path / f"{name}.safetensors", live=live)
        for name in ("first", "later")
    )
    np.testing.assert_array_equal(found.force, expected.force)
