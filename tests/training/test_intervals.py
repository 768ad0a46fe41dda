"""The calibration of the feet's error bars."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kinodyn
from kinodyn.training.intervals import TrialErrors, interval_widening

SCRIPT = Path(__file__).parents[2] / "scripts/calibrate_intervals.py"
WEIGHTS = np.array([1.5, 0.02, 0.1, 0.05])


def gaussian_errors(person, activity, weights, samples=40_000):
    """Draw errors whose deviation is the root sum of squares of random doubts, times `weights`."""
    rng = np.random.default_rng(samples)
    doubts = rng.exponential([0.01, 1.0, 0.1, 0.3], (samples, 3, 4))
    stds = np.linalg.norm(weights * doubts, axis=2)
    return TrialErrors(person, activity, np.abs(rng.normal(0.0, stds)), doubts)


def calibrate(table, output, *options):
    subprocess.run([sys.executable, SCRIPT, table, "-o", output, *options], check=True, capture_output=True)


def test_gaussian_errors_get_the_weights_that_they_were_drawn_with():
    weights = np.outer([0.5, 1.0, 3.0], WEIGHTS)
    np.testing.assert_allclose(interval_widening([gaussian_errors("a", "walk", weights)]), weights, rtol=0.1)


def test_a_long_trial_counts_no_more_than_another_person_s_short_one():
    steady = gaussian_errors("a", "walk", WEIGHTS, samples=10_000)
    erratic = gaussian_errors("b", "walk", 4.0 * WEIGHTS, samples=10_000)
    np.testing.assert_allclose(interval_widening([erratic, *[steady] * 20]), interval_widening([erratic, steady]), 0.02)


def test_trials_without_a_measured_step_are_refused():
    with pytest.raises(kinodyn.InvalidInput, match="no trial has a measured foot"):
        interval_widening([TrialErrors("a", "walk", np.empty((0, 3)), np.empty((0, 3, 4)))])


def test_the_script_makes_the_intervals_cover_90_percent_and_leaves_the_forces_alone(stroll, tmp_path):
    noise = np.random.default_rng(0).normal(0.0, [5.0, 40.0, 20.0], stroll.forces.force.shape)
    noisy = replace(stroll.forces, force=stroll.forces.force + noise * stroll.forces.in_contact[..., None])
    replace(stroll, forces=noisy).save(tmp_path / "forces.csv")
    stroll.save(tmp_path / "walk.bvh")
    (tmp_path / "trials.csv").write_text("name,motion,mass_kg,forces\na,walk.bvh,70,forces.csv\n")
    model = tmp_path / "calibrated.safetensors"
    calibrate(tmp_path / "trials.csv", model)

    for live in (False, True):
        covered = kinodyn.evaluate(tmp_path / "trials.csv", model=model, live=live, jobs=1)["all"]["covered_pct"]
        assert covered == pytest.approx(90.0, abs=2.5)
        calibrated = kinodyn.estimate(stroll.motion, 70.0, model=model, live=live).forces
        np.testing.assert_array_equal(calibrated.force, kinodyn.estimate(stroll.motion, 70.0, live=live).forces.force)
