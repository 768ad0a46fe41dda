"""From worn sensors' readings in a bag to contact wrenches: clocks, biases, mountings and the correction."""

import numpy as np
import pytest
import yaml

import kinodyn
from kinodyn.synthetic.gait import walk
from tests.measurement.bags import SHOES, readings_of, write_sensor_bag


@pytest.fixture(scope="module")
def truth(body):
    motion, forces = walk(body, steps=3, step_time=0.7, pause=0.2, rate=50.0)
    return kinodyn.Result(motion, body, forces, {"mass": body.mass})


@pytest.fixture
def measure(truth, tmp_path):
    """Measure the walk with sensors in both shoes. `spoil` changes the left one's stamps and readings."""

    def run(spoil=lambda stamps, readings: (stamps, readings), *, left=None, smoothing=0.0, **options):
        in_step = {"clock_offset": 0.0}
        sensors = [SHOES[0] | in_step | (left or {}), SHOES[1] | in_step]
        topics = {sensor["topic"]: readings_of(truth, sensor) for sensor in sensors}
        topics[SHOES[0]["topic"]] = spoil(*topics[SHOES[0]["topic"]])
        bag = write_sensor_bag(tmp_path, truth, topics)
        rig = tmp_path / "rig.yaml"
        rig.write_text(yaml.safe_dump({"sensors": sensors, "smoothing": smoothing}))
        return kinodyn.measure(bag, rig=rig, **options)

    return run


def left_error(measured, truth):
    """Return the left foot's mean absolute error in force, in N."""
    return np.nanmean(np.abs(measured.forces.force[:, 0] - truth.forces.force[:, 0]))


def late(stamps, readings):
    return stamps + 0.2, readings


def test_a_turned_and_reversed_sensor_under_a_heavy_sole_gives_the_true_force_and_centre_of_pressure(measure, truth):
    mounting = {"rpy_deg": [180, 20, 30], "position": [0.05, 0.01, -0.06], "reads": "on_surroundings", "tool_mass": 1.5}
    measured = measure(left=mounting, correct=False)
    pressed = truth.forces.force[:, 0, 2] > 200.0
    assert left_error(measured, truth) < 1.0
    assert measured.settings["left_largest_bias_n"] < 1.0, "the sole's weight was taken for a bias"
    np.testing.assert_allclose(measured.forces.cop[pressed, 0], truth.forces.cop[pressed, 0], atol=0.01)
    assert np.isnan(measured.forces.force[:, 2:]).all()


def test_a_late_clock_is_found_reported_and_undone(measure, truth):
    measured = measure(late, left={"clock_offset": None}, correct=False)
    assert measured.settings["left_clock_offset_s"] == pytest.approx(-0.2, abs=0.005)
    assert left_error(measured, truth) < 2.0


def test_a_clock_offset_in_the_rig_is_taken_at_its_word(measure, truth):
    measured = measure(late, left={"clock_offset": -0.1}, correct=False)
    assert measured.settings["left_clock_offset_s"] == -0.1
    assert left_error(measured, truth) > 20.0


def test_a_drifting_bias_is_found_while_the_foot_swings_and_taken_off(measure, truth):
    def drifting(stamps, readings):
        return stamps, readings + np.outer(20.0 + 10.0 * stamps, [0.0, 0.0, 1.0, 0.0, 0.0, 0.0])

    measured = measure(drifting, correct=False)
    between_swings = (truth.motion.time > 0.8) & (truth.motion.time < 1.9)
    errors = measured.forces.force[between_swings, 0, 2] - truth.forces.force[between_swings, 0, 2]
    assert 35.0 < measured.settings["left_largest_bias_n"] < 50.0
    assert np.abs(errors).mean() < 2.0


def test_the_correction_takes_a_wrong_gain_towards_what_the_motion_requires_and_is_on_by_default(measure, truth):
    def too_sensitive(stamps, readings):
        return stamps, 1.2 * readings

    raw = measure(too_sensitive, correct=False)
    corrected = measure(too_sensitive)
    assert left_error(corrected, truth) < 0.9 * left_error(raw, truth)


def test_the_correction_keeps_measured_wrenches_in_the_floor_s_cones(measure):
    def twisted(stamps, readings):
        readings[:, 5] += 0.3 * readings[:, 2]
        return stamps, readings

    forces = measure(twisted, scene=kinodyn.Scene(floor_friction=0.05)).forces
    touching = forces.in_contact == 1.0
    force = forces.force[touching]
    assert (np.linalg.norm(force[:, :2], axis=1) / force[:, 2]).max() == pytest.approx(0.05, abs=1e-4)
    assert (np.abs(forces.moment[touching][:, 2]) / force[:, 2]).max() < 0.02


def test_a_sensor_s_silence_stays_unknown(measure, truth):
    def silent_for_a_while(stamps, readings):
        heard = np.abs(stamps - 1.5) > 0.2
        return stamps[heard], readings[heard]

    force = measure(silent_for_a_while).forces.force
    silent = np.abs(truth.motion.time - 1.5) < 0.18
    assert np.isnan(force[silent, 0]).all()
    assert np.isfinite(force[silent, 1]).all()


def test_a_sensor_touches_only_above_its_threshold(measure, truth):
    measured = measure(left={"threshold": 300.0}, correct=False)
    magnitude = np.linalg.norm(truth.forces.force[:, 0], axis=1)
    clear = np.abs(magnitude - 300.0) > 30.0
    np.testing.assert_array_equal(measured.forces.in_contact[clear, 0], magnitude[clear] > 300.0)


def test_the_rig_s_smoothing_takes_noise_off(measure, truth):
    def noisy(stamps, readings):
        noise = np.random.default_rng(0).normal(0.0, 40.0, (len(stamps), 1))
        return stamps, readings + noise * [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]

    raw = measure(noisy, correct=False)
    smoothed = measure(noisy, smoothing=0.015, correct=False)
    assert left_error(smoothed, truth) < 0.7 * left_error(raw, truth)
