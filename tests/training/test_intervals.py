"""The calibration of the feet's error bars."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kinodyn
from kinodyn.sensing.methods.default.model import Model
from kinodyn.training.intervals import TrialErrors, interval_widening

SCRIPT = Path(__file__).parents[2] / "scripts/calibrate_intervals.py"
UNSEEN_BY_THE_SHIPPED_MODEL = ["camargo_*", "mdp_*", "nimble_*", "opensim_*", "rbds_*", "twente_*", "wbds_*"]


def gaussian_errors(person, activity, stds, samples=40_000):
    rng = np.random.default_rng(len(person) + samples)
    return TrialErrors(person, activity, np.abs(rng.normal(0.0, stds, (samples, 3))))


def calibrate(table, output, *options):
    subprocess.run([sys.executable, SCRIPT, table, "-o", output, *options], check=True, capture_output=True)


def test_gaussian_errors_get_their_own_standard_deviation_as_the_factor():
    factors = interval_widening([gaussian_errors("a", "walk", [0.5, 1.0, 3.0])])
    np.testing.assert_allclose(factors, [0.5, 1.0, 3.0], rtol=0.02)


def test_a_long_trial_counts_no_more_than_another_person_s_short_one():
    steady = gaussian_errors("a", "walk", 1.0, samples=10_000)
    erratic = gaussian_errors("b", "walk", 4.0, samples=10_000)
    np.testing.assert_allclose(interval_widening([erratic, *[steady] * 20]), interval_widening([erratic, steady]), 1e-3)


def test_trials_without_a_measured_step_are_refused():
    with pytest.raises(kinodyn.InvalidInput, match="no trial has a measured foot"):
        interval_widening([TrialErrors("a", "walk", np.empty((0, 3)))])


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


def test_the_shipped_model_has_the_widening_that_the_script_finds(recordings, tmp_path):
    model = tmp_path / "calibrated.safetensors"
    calibrate(recordings / "train.csv", model, "--person", *UNSEEN_BY_THE_SHIPPED_MODEL)
    for live in (False, True):
        found = Model.read(model, live=live).widening.intervals
        np.testing.assert_allclose(Model.read(live=live).widening.intervals, found, rtol=0.03)
