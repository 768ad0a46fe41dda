import numpy as np
import pytest

import kinodyn
from kinodyn.api.simulate import sensor_readings
from kinodyn.contact.forces import SITES
from kinodyn.contact.sites.table import ALL_SITES
from kinodyn.measurement.rig import Sensor, parse_rig
from kinodyn.measurement.sensors import SensorChannel, sensor_wrenches
from kinodyn.measurement.trials import read_trials
from kinodyn.measurement.truth import measure
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.gait import walk


def test_a_sensor_reads_its_tool_s_weight_and_the_opposite_of_what_it_is_pressed_with():
    sensor = Sensor(
        name="s", topic="t", segment="right_hand", reads="on_surroundings", tool_mass=1.0, tool_com=(0.1, 0.0, 0.0)
    )
    pressed = sensor.to_world(np.array([0.0, 0.0, 9.81 - 50.0, 0.0, -0.981, 0.0]), np.eye(3))
    np.testing.assert_allclose(pressed, [0.0, 0.0, 50.0, 0.0, 0.0, 0.0], atol=1e-12)


def test_a_sensor_can_be_on_any_segment_and_every_site_can_have_one():
    site_of = {segment: SITES[Sensor(name="s", topic="t", segment=segment).site] for segment in kinodyn.SEGMENTS}
    assert [site_of[site.segment] for site in ALL_SITES] == list(SITES)
    assert [site_of[segment] for segment in ("left_toe", "right_upper_leg", "t12")] == ["left_foot", "seat", "trunk"]


@pytest.mark.parametrize(("segment", "message"), [("left_shin", "is left_lower_leg"), ("knee", "one of pelvis")])
def test_a_rig_with_an_unknown_segment_is_told_the_right_one(segment, message):
    with pytest.raises(kinodyn.InvalidInput, match=message):
        parse_rig(f"sensors: [{{name: pad, topic: pad, segment: {segment}}}]")


def test_shoes_with_drift_and_a_late_clock_give_the_true_wrenches(body):
    motion, truth = walk(body, steps=8, step_time=0.7)
    stamps, channels = np.arange(-1.0, 9.0, 0.002), []
    for side in ("left", "right"):
        for part in ("foot", "toe"):
            sensor = Sensor(
                name=part,
                topic=part,
                segment=f"{side}_{part}",
                rpy_deg=(180, 0, 30),
                position=(0.02, 0, -0.03),
                tool_mass=0.3,
            )
            readings = sensor_readings(motion, truth, sensor, share=0.5)(stamps) + np.outer(
                6.0 + stamps, [0.3, 0, 1.0, 0, 0, 0]
            )
            channels.append(SensorChannel(sensor, stamps + 0.12, readings))
    wrenches = sensor_wrenches(channels, motion, estimate_contacts(motion, body), 0.002)
    assert [each.offset for each in channels] == pytest.approx([-0.12] * 4, abs=0.004)
    assert channels[0].bias[400, 2] == pytest.approx(10.0, abs=1.0)
    assert np.abs(wrenches[:, :2] - truth.about_com()[:, :2]).mean() < 2.0 and np.isnan(wrenches[:, 2:]).all()


def test_plates_are_matched_to_feet_as_the_table_has_them(recordings):
    trials = {
        trial.person[:7]: trial for name in ("train", "test") for trial in read_trials(recordings / f"{name}.csv")
    }
    agreed = []
    for trial in list(trials.values())[::3]:
        motion = kinodyn.read_motion(trial.motion)
        body = kinodyn.Body.from_skeleton(motion.skeleton, trial.mass_kg)
        found = measure(trial.model_copy(update={"plate_feet": None, "measured_s": None}), motion, body)
        agreed.append(found.plate_feet.lower() == trial.plate_feet and np.isfinite(found.forces.force).any())
    assert np.mean(agreed) > 0.85


def test_the_command_corrects_a_mot_into_its_cones(stroll, walk_trc, tmp_path, kinodyn_command):
    stroll.save(tmp_path / "plates.mot")
    done = kinodyn_command(
        "measure",
        walk_trc,
        "--mass",
        70,
        "--forces",
        tmp_path / "plates.mot",
        "--correct",
        "-o",
        tmp_path / "truth.csv",
    )
    assert "plate_feet: RL" in done.stderr
    assert "up axis: z, from the motion" in done.stderr
    table = np.genfromtxt(tmp_path / "truth.csv", delimiter=",", names=True)
    assert np.nanmean(np.abs(table["left_foot_force_z"] - stroll.forces.force[:, 0, 2])) < 15.0
    assert np.isnan(table["left_hand_force_z"]).all()


def test_a_bag_without_the_sensor_lists_its_topics(stroll, tmp_path):
    stroll.save(tmp_path / "walk.mcap")
    (rig := tmp_path / "rig.yaml").write_text("sensors: [{name: palm, topic: palm/wrench, segment: right_hand}]")
    with pytest.raises(kinodyn.UnreadableFile, match=r"palm/wrench.*/segment_poses"):
        kinodyn.measure(tmp_path / "walk.mcap", rig=rig)


def test_a_table_s_holes_stay_unknown_and_another_trial_s_forces_are_noticed(walk_trc, tmp_path):
    def measured(times, load):
        header = ",".join(f"{side}_foot_force_{axis}" for side in ("left", "right") for axis in "xyz")
        (tmp_path / "forces.csv").write_text(
            "\n".join([f"time,{header}", *(f"{at},0,0,{load},0,0,{load}" for at in times)])
        )
        return kinodyn.measure(walk_trc, 70.0, forces=tmp_path / "forces.csv").forces.force[:, 0, 2]

    np.testing.assert_array_equal(measured([0.0, 0.1, 2.0, 2.1], 343)[[5, 100, 205]], [343.0, np.nan, 343.0])
    with pytest.raises(kinodyn.InvalidInput, match="measures no frame"):
        measured([100.0, 100.1], 343)
    with pytest.warns(kinodyn.KinodynWarning, match="body weights off"):
        measured([0.0, 0.1], 700)
