"""--from and --to, together with everything else that has a clock."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import yaml

import kinodyn
from kinodyn.body.body import GRAVITY
from kinodyn.body.carried import Load
from kinodyn.measurement.trials import Trial
from kinodyn.measurement.truth import measure
from kinodyn.report import page
from kinodyn.report.measured import Measured
from tests.measurement.bags import SHOES, readings_of, write_sensor_bag

WINDOW = {"start": 1.0, "end": 2.5}
FRAMES = slice(100, 251)


def test_the_command_keeps_the_times_and_the_frame_numbers_of_the_file(walk_trc, tmp_path, kinodyn_command):
    kinodyn_command("estimate", walk_trc, "--mass", 70, "--from", 1, "--to", 2.5, "-o", tmp_path / "part.csv")
    table = pl.read_csv(tmp_path / "part.csv")
    assert table["time"].gather([0, -1]).to_list() == [1.0, 2.5]
    assert table["frame"].to_list() == list(range(101, 252))
    whole = kinodyn.estimate(walk_trc, 70.0).forces.force[FRAMES, 0, 2]
    np.testing.assert_allclose(table["left_foot_force_z"][10:-10], whole[10:-10], atol=15.0)


@pytest.mark.parametrize(("start", "end"), [(2.0, 1.0), (1.0, 1.0), (9.0, None), (None, -1.0), (np.nan, 2.0)])
def test_a_window_without_frames_is_refused_with_the_recording_s_times(walk_trc, start, end):
    with pytest.raises(kinodyn.InvalidInput, match=r"0\.000 to 3\.800 s"):
        kinodyn.estimate(walk_trc, 70.0, start=start, end=end)


def test_a_table_of_contacts_stays_on_the_file_s_clock(stroll, tmp_path):
    (table := tmp_path / "touch.csv").write_text("time,left_foot_contact\n0,0\n1.5,1\n1.9,0\n")
    forces = kinodyn.estimate(stroll.motion, 70.0, contacts=table, **WINDOW).forces
    np.testing.assert_allclose(forces.time[forces.in_contact[:, 0] == 1.0][[0, -1]], [1.5, 1.89])


def test_a_load_that_was_taken_up_before_the_window_is_held_from_its_start_also_in_a_bag(stroll, tmp_path):
    scene = kinodyn.Scene(loads=(Load(mass=10.0).during([(0.3, 1.8)]),))
    whole = kinodyn.estimate(stroll.motion, 70.0, scene=scene)
    whole.save(tmp_path / "whole.mcap")
    part = kinodyn.estimate(tmp_path / "whole.mcap", **WINDOW)
    part.save(tmp_path / "part.mcap")
    assert part.weight()[0] == pytest.approx(80.0 * GRAVITY) and "held 1.00 to 1.80 s" in str(part)
    for result in (part, kinodyn.estimate(tmp_path / "part.mcap")):
        np.testing.assert_allclose(result.forces.time, whole.forces.time[FRAMES])
        np.testing.assert_allclose(result.weight(), whole.weight()[FRAMES])


@pytest.fixture
def overlay(monkeypatch, tmp_path):
    """Return the measured forces that a report lays over a result."""
    drawn = []

    def keep(file_name, forces):
        drawn.append(forces)
        return Measured(file_name, forces)

    monkeypatch.setattr(page, "Measured", keep)

    def save(result, measured):
        result.save(tmp_path / "report.html", measured=measured)
        return drawn.pop().force

    return save


@pytest.mark.parametrize("name", ["plates.mot", "plates.csv"])
def test_measured_forces_stay_in_step(stroll, tmp_path, overlay, name):
    stroll.save(tmp_path / name)
    found = overlay(kinodyn.estimate(stroll.motion, 70.0, **WINDOW), tmp_path / name)
    np.testing.assert_allclose(found[:, :2, 2], stroll.forces.force[FRAMES, :2, 2], atol=25.0)


def test_measured_forces_that_miss_the_window_are_refused_with_the_names_of_both_files(stroll, walk_trc, tmp_path):
    kinodyn.Result(stroll.motion[:50], stroll.body, stroll.forces[:50]).save(tmp_path / "plates.csv")
    with pytest.raises(kinodyn.InvalidInput, match=r"plates\.csv.*walk\.trc"):
        kinodyn.estimate(walk_trc, 70.0, **WINDOW).save(tmp_path / "report.html", measured=tmp_path / "plates.csv")


def test_a_c3d_s_plates_stay_in_step_with_its_own_markers_and_with_those_of_another_file(recordings, tmp_path, overlay):
    path = recordings / "biomechzoo/zoo_HC002D/HC002D06.c3d"
    whole = kinodyn.estimate(path, 32.1)
    later = replace(whole.motion, time=whole.motion.time + 7.0)
    replace(whole, motion=later).save(tmp_path / "later.trc")
    first = 30
    expected = overlay(whole, path)[first:]
    for recording, motion in ((path, whole.motion), (tmp_path / "later.trc", later)):
        found = overlay(kinodyn.estimate(recording, 32.1, start=motion.time[first]), path)
        assert np.nanmax(found) > 200.0 and np.nanmax(np.abs(found - expected)) < 1.0


def test_a_bag_s_sensors_stay_in_step(stroll, tmp_path):
    truth = kinodyn.Result(stroll.motion, stroll.body, stroll.forces, {"mass": 70.0})
    bag = write_sensor_bag(tmp_path, truth, {sensor["topic"]: readings_of(truth, sensor) for sensor in SHOES})
    rig = tmp_path / "rig.yaml"
    rig.write_text(yaml.safe_dump({"sensors": SHOES}))
    part = kinodyn.estimate(bag, **WINDOW)
    found = measure(Trial.single(bag, 70.0, bag, rig), part.motion, part.body).forces.force
    assert np.nanmean(np.abs(found[:, :2] - stroll.forces.force[FRAMES, :2])) < 5.0
