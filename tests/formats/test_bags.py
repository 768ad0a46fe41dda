import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.formats.bag.recording import read_forces
from kinodyn.formats.bag.storage import BAG, LINK_STATES, BagWriter, serialize
from kinodyn.motion.resampling import resample


@pytest.mark.parametrize("name", ["walk.mcap", "WALK.DB3"])
def test_a_bag_holds_the_result_and_all_that_is_needed_to_repeat_it(stroll, tmp_path, name):
    result = kinodyn.estimate(stroll.motion, 61.0, sex="female", scene=kinodyn.Scene(floor_friction=0.1))
    result.save(tmp_path / name)
    np.testing.assert_array_equal(read_forces(tmp_path / name).force, result.forces.force)
    np.testing.assert_allclose(kinodyn.estimate(tmp_path / name).forces.force, result.forces.force, atol=1e-3)


def test_a_bag_that_is_cut_off_is_refused(stroll, tmp_path):
    stroll.save(path := tmp_path / "walk.mcap")
    path.write_bytes(path.read_bytes()[:200_000])
    with pytest.raises(kinodyn.UnreadableFile, match="cut off"):
        kinodyn.read_motion(path)


@pytest.mark.parametrize(("rate", "newtons"), [(60.0, 2.0), (240.0, 3.0)])
def test_the_official_driver_s_turned_arms_and_repeated_or_skipped_poses_are_undone(stroll, tmp_path, rate, newtons):
    stamps = np.arange(380) / 100.0 + 0.003
    latest = resample(stroll.motion, np.arange(int(3.8 * rate)) / rate)
    turns = np.zeros((23, 3))
    turns[8:11, 0], turns[12:15, 0] = -np.pi / 2.0, np.pi / 2.0
    writer, state = BagWriter(tmp_path / "bag"), BAG.type("xsens_mvn_msgs/msg/LinkState")
    zero = BAG.geometry("Vector3", [0, 0, 0])
    rates = {key: BAG.type(f"geometry_msgs/msg/{key.title()}")(zero, zero) for key in ("twist", "accel")}
    for stamp, frame in zip((1e9 * (stamps + 100.0)).astype(int).tolist(), (rate * stamps).astype(int), strict=True):
        quaternions = (Rotation.from_quat(latest.orientations[frame]) * Rotation.from_rotvec(turns)).as_quat()
        states = [
            state(
                BAG.header(stamp, f"skeleton_{name}"),
                BAG.type("geometry_msgs/msg/Pose")(BAG.geometry("Point", place), BAG.geometry("Quaternion", turn)),
                **rates,
            )
            for name, place, turn in sorted(
                zip(kinodyn.SEGMENTS, latest.positions[frame], quaternions, strict=True), key=lambda each: each[0]
            )
        ]
        writer.write(
            "/link_states", LINK_STATES, stamp, serialize(BAG.type(LINK_STATES)(BAG.header(stamp, "world"), states))
        )
    writer.close()
    with pytest.warns(kinodyn.KinodynWarning, match="stamps"):
        found = kinodyn.estimate(tmp_path / "bag", 70.0)
    expected = kinodyn.estimate(resample(stroll.motion, found.motion.time + 0.003 - 0.5 / rate), 70.0)
    assert np.nanmax(np.abs(found.motion.rotations() - expected.motion.rotations())[:, 8:15]) < 0.05
    assert np.nanmean(np.abs(found.forces.force - expected.forces.force)[:, :2]) < newtons
