"""Leaving laboratories out, and scoring with one clock offset for each person."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kinodyn
from kinodyn.api import cross_validate as cross_validation
from kinodyn.measurement.alignment import shifted
from kinodyn.measurement.trials import read_trials
from kinodyn.sensing.methods.default.model import Model

SCRIPT = Path(__file__).parents[2] / "scripts/calibrate_intervals.py"


def trials_of(tmp_path, rows, columns="name,motion,person"):
    (tmp_path / "trials.csv").write_text(f"mass_kg,{columns}\n" + "".join(f"70,{row}\n" for row in rows))
    return read_trials(tmp_path / "trials.csv")


@pytest.fixture
def three_laboratories(tmp_path):
    return trials_of(tmp_path, ["a,oslo/a.trc,ann", "b,oslo/b.trc,bo", "c,rome1/c.trc,cy", "d,rome2/d.trc,di"])


@pytest.mark.parametrize(
    ("motion", "laboratory"),
    [("oslo/s1/a.trc", "oslo"), (r"oslo\s1\a.trc", "oslo"), ("../oslo/a.trc", "oslo"), ("/data/oslo/a.trc", "oslo")],
)
def test_a_trial_s_laboratory_is_its_folder_unless_the_table_names_one(tmp_path, motion, laboratory):
    trials = trials_of(tmp_path, [f"a,{motion},", f"b,{motion},Rome"], "name,motion,laboratory")
    assert [trial.laboratory for trial in trials] == [laboratory, "rome"]


def test_a_row_without_a_motion_is_refused_by_its_line(tmp_path):
    with pytest.raises(kinodyn.InvalidInput, match="line 3: motion is ''"):
        trials_of(tmp_path, ["a,oslo/a.trc,ann", "total,,"])


@pytest.mark.parametrize(
    ("leave_out", "folds"), [([], ["ab", "c", "d"]), (["Rome*"], ["cd"]), (["oslo, rome2", "rome1"], ["abd", "c"])]
)
def test_a_fold_is_each_laboratory_or_those_that_are_named_together(three_laboratories, leave_out, folds):
    found = cross_validation.folds_of(three_laboratories, leave_out)
    assert ["".join(trial.name for trial in fold) for fold in found] == folds


@pytest.mark.parametrize(
    ("leave_out", "message"),
    [(["paris"], "no laboratory matches 'paris'"), (["rome*", "rome1"], "in two of the folds"), (["*"], "nobody")],
)
def test_folds_that_cannot_work_are_refused(three_laboratories, leave_out, message):
    with pytest.raises(kinodyn.InvalidInput, match=message):
        cross_validation.folds_of(three_laboratories, leave_out)


def test_the_command_refuses_a_table_of_one_laboratory(table, tmp_path, kinodyn_command):
    kinodyn_command("cross-validate", table, "-o", tmp_path, refused="give the table a column `laboratory`")


@pytest.mark.usefixtures("short_rounds")
def test_no_fold_learns_from_the_people_that_it_is_scored_on(table, tmp_path, monkeypatch):
    files = f"{table.parent / 'walk.bvh'},{table.parent / 'forces.csv'}"
    rows = [f"a,{files},oslo,walk", f"b,{files},rome,stroll"]
    trials_of(tmp_path, rows, "name,motion,forces,laboratory,activity")
    learnt_from = []
    train_networks = cross_validation.train_networks

    def watched(examples, *arguments, **options):
        learnt_from.append({example.person for example in examples})
        return train_networks(examples, *arguments, **options)

    monkeypatch.setattr(cross_validation, "train_networks", watched)
    folds = tmp_path / "folds"
    motions = tmp_path / "motions.csv"
    motions.write_text(f"name,motion,mass_kg,laboratory\nc,{table.parent / 'walk.bvh'},70,oslo\n")
    figures = cross_validation.cross_validate(tmp_path / "trials.csv", folds, motions=motions, rounds=1)

    assert learnt_from == [{"b", "simulated 0"}, {"a", "c", "simulated 0"}]
    assert sorted(path.name for path in folds.iterdir()) == ["fold-1.safetensors", "fold-2.safetensors"]
    by_the_first = kinodyn.evaluate(tmp_path / "trials.csv", model=folds / "fold-1.safetensors", align=True, jobs=1)
    assert figures["whole-file"]["walk"]["vertical"] == pytest.approx(by_the_first["walk"]["vertical"])
    assert figures["whole-file"]["stroll"]["vertical"] != pytest.approx(by_the_first["stroll"]["vertical"])

    calibrated = tmp_path / "calibrated.safetensors"
    command = [sys.executable, SCRIPT, tmp_path / "trials.csv", "--folds", folds, "-o", calibrated]
    subprocess.run(command, check=True, capture_output=True)
    assert Model.read(calibrated).about["calibration_people"] == 2


def test_another_model_in_the_folder_is_not_taken_for_a_fold(three_laboratories, tmp_path):
    (tmp_path / "fold-9.safetensors").touch()
    with pytest.raises(kinodyn.InvalidInput, match="would pass for one of these 3 folds"):
        cross_validation.cross_validate(tmp_path / "trials.csv", tmp_path)
    with pytest.raises(kinodyn.InvalidInput, match="is a file; give a folder"):
        cross_validation.cross_validate(tmp_path / "trials.csv", tmp_path / "fold-9.safetensors")


def test_a_force_that_is_known_along_one_axis_only_is_shifted_too():
    time = np.arange(100) / 100.0
    force = np.full((100, 2, 3), np.nan)
    force[:, 0, 2] = np.sin(20.0 * time)
    found = shifted(time, force, 0.004)
    np.testing.assert_allclose(found[:-1, 0, 2], np.sin(20.0 * (time[:-1] + 0.004)), atol=1e-4)
    np.testing.assert_array_equal(np.isnan(found), np.isnan(force))


@pytest.mark.parametrize(("second_person", "is_forgiven"), [("bo", True), ("ann", False)])
def test_aligning_forgives_one_clock_offset_for_each_person(stroll, tmp_path, second_person, is_forgiven):
    stroll.save(tmp_path / "walk.bvh")
    estimate = kinodyn.estimate(tmp_path / "walk.bvh", 70.0)
    for name, lag in (("early", -0.012), ("late", 0.012)):
        force = shifted(estimate.forces.time, estimate.forces.force, lag)
        replace(estimate, forces=replace(estimate.forces, force=force)).save(tmp_path / f"{name}.csv")
    trials = trials_of(
        tmp_path, ["a,walk.bvh,early.csv,ann", f"b,walk.bvh,late.csv,{second_person}"], "name,motion,forces,person"
    )
    as_recorded, aligned = (kinodyn.evaluate(trials, align=align, jobs=1)["all"]["vertical"] for align in (False, True))
    assert as_recorded > 2.0
    assert (aligned < 0.1 * as_recorded) == is_forgiven
