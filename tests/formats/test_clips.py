import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.body.segments import INDEX
from kinodyn.formats.amass import read_parameters
from kinodyn.motion.animation import smpl


@pytest.fixture(scope="module")
def estimated(stroll):
    return kinodyn.estimate(stroll.motion, 70.0)


@pytest.fixture(scope="module")
def saved(estimated, tmp_path_factory):
    estimated.save(path := tmp_path_factory.mktemp("clip") / "walk.npz", rate=30.0)
    return path


def test_the_npz_has_the_rate_the_labels_and_a_schedule(saved):
    clip, schedule = np.load(saved), json.loads(saved.with_suffix(".contacts.json").read_text())["phases"]
    assert clip["fps"] == 30.0 and clip["wrenches"].shape == (115, 11, 6)
    assert clip["wrenches"][..., 2].sum(axis=1).mean() == pytest.approx(9.81 * 70.0, rel=0.02)
    assert {(1.0, 1.0), (0.0, 1.0), (0.0, 0.0)} <= set(map(tuple, clip["left_foot_contacts"].tolist()))
    assert [phase["contact"] for phase in schedule[2:]] == ["left_foot", "right_foot"] * 2


@pytest.mark.parametrize("change", [lambda joints: joints, lambda joints: 100.0 * joints[..., [0, 2, 1]] * [1, 1, -1]])
def test_joint_positions_without_a_mass_give_the_contacts_and_forces_in_body_weights(saved, tmp_path, change):
    clip = np.load(saved)
    result = kinodyn.estimate(change(clip["global_joint_positions"]), skeleton="smpl", rate=30.0)
    assert (result.forces.in_contact[:, :2] == clip["foot_contacts"]).mean() > 0.96
    result.save(tmp_path / "forces.csv")
    table = np.genfromtxt(tmp_path / "forces.csv", delimiter=",", names=True)
    assert "left_foot_force_z" not in table.dtype.names
    assert sum(table[name].mean() for name in table.dtype.names if "foot_force_bw_z" in name) == pytest.approx(
        1.0, abs=0.02
    )


def test_smpl_parameters_with_a_body_model_give_the_forces(stroll, estimated, tmp_path):
    order, motion = [INDEX[name] for name in smpl.SEGMENTS], stroll.motion
    rest = np.vstack([motion.skeleton.t_pose[order], np.zeros((2, 3))])
    rest[0, 2] += 0.08
    rest = smpl.TO_SEGMENT.inv().apply(rest)
    np.savez(tmp_path / "model.npz", v_template=rest, J_regressor=np.eye(24), shapedirs=np.zeros((24, 3, 10)))
    turns = [Rotation.from_quat(motion.orientations[:, at]) * smpl.TO_SEGMENT for at in order]
    local = [turns[0], *(turns[parent].inv() * turn for parent, turn in zip(smpl.PARENTS[1:], turns[1:], strict=True))]
    poses = np.hstack([*(each.as_rotvec() for each in local), np.zeros((len(motion), 6))])
    clip = {
        "poses": poses,
        "trans": motion.positions[:, 0] + [0, 0, 0.08] - rest[0],
        "mocap_framerate": 100.0,
        "betas": np.zeros(10),
    }
    np.savez(tmp_path / "amass.npz", **clip)
    found = kinodyn.estimate(tmp_path / "amass.npz", 70.0, body_model=tmp_path / "model.npz").forces
    assert np.abs(found.force - estimated.forces.force)[:, :2].mean() < 6.0
    with pytest.raises(kinodyn.InvalidInput, match="--body-model"):
        kinodyn.estimate(clip)


def test_frames_of_zeros_are_padding_and_the_callers_array_is_untouched(stroll):
    joints = stroll.motion.positions[100:160].copy()
    joints[50:] = 0.0
    assert kinodyn.read_motion(joints, rate=100.0).valid.tolist() == [True] * 50 + [False] * 10
    assert not joints[50:].any()


@pytest.mark.parametrize(
    ("arrays", "rate", "message"),
    [
        ({}, None, "states no frame rate"),
        ({"fps": 30.0}, 60.0, "states 30 Hz, but the rate given is 60"),
        ({"fps": [30.0, 30.0]}, None, "must be one number"),
    ],
)
def test_a_clip_needs_one_rate(stroll, arrays, rate, message):
    with pytest.raises(kinodyn.InvalidInput, match=message):
        kinodyn.read_motion({"joints": stroll.motion.positions, **arrays}, rate=rate)


@pytest.fixture
def body_models(tmp_path):
    """A folder of models whose joints all lie at X = their count, and move along Y with the first beta."""
    for name, joints in {"smplx/SMPLX_MALE": 55, "smplh/male/model": 52, "smplh/female/model": 52}.items():
        path = tmp_path / f"{name}.npz"
        path.parent.mkdir(parents=True)
        shapedirs = np.zeros((joints, 3, 10))
        shapedirs[:, 1, 0] = 1.0
        vertices = np.tile([joints, 0.0, 0.0], (joints, 1))
        np.savez(path, v_template=vertices, J_regressor=np.eye(joints), shapedirs=shapedirs)
    return tmp_path


@pytest.mark.parametrize("joints", [52, 55])
def test_a_clips_kind_and_gender_pick_the_body_model_and_its_betas_shape_it(body_models, joints):
    clip = {"poses": np.zeros((4, 3 * joints)), "trans": np.zeros((4, 3)), "gender": "Male", "betas": np.full(16, 0.5)}
    assert read_parameters(clip, body_models).rest_joints.tolist() == [[joints, 0.5, 0.0]] * 22


def test_a_body_model_of_another_kind_and_angles_in_degrees_are_refused(body_models):
    clip = {"poses": np.zeros((4, 3 * 52)), "trans": np.zeros((4, 3)), "fps": 30.0}
    with pytest.raises(kinodyn.InvalidInput, match=r"for smplh, but .* is a smplx model"):
        kinodyn.read_motion(clip, body_model=body_models / "smplx/SMPLX_MALE.npz")
    with pytest.raises(kinodyn.InvalidInput, match="radians"):
        kinodyn.read_motion(clip | {"poses": clip["poses"] + 45.0}, body_model=body_models)


def test_a_pickle_is_never_loaded(tmp_path):
    np.savez(tmp_path / "clip.npz", joints=np.array([{"a": 1}], dtype=object), fps=30)
    with pytest.raises(kinodyn.KinodynError, match=r"(?i)pickle"):
        kinodyn.read_motion(tmp_path / "clip.npz")


def test_jitter_and_skating_lower_the_plausibility(stroll, estimated):
    motion = stroll.motion
    noise = np.random.default_rng(0).normal(0.0, 0.01, (len(motion), 1, 3))
    for shift in (noise, np.outer(motion.time, [1.0, 0.0, 0.0])[:, None]):
        assert kinodyn.estimate(replace(motion, positions=motion.positions + shift)).plausibility() < 0.5
    assert estimated.plausibility() > 0.85
