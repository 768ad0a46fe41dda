from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.pinocchio_model import build_model, configuration
from kinodyn.body.segments import INDEX, JOINTS, MIRROR, OPPOSITE, PARENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import CONTACTS, SITES, ContactForces
from kinodyn.dynamics.joints.live import JointLoadStage
from kinodyn.dynamics.joints.loads import free_joint_moments, joint_loads, newton_euler
from kinodyn.dynamics.joints.segment_motion import Kinematics
from kinodyn.errors import InvalidInput
from kinodyn.motion.motion import Motion

BODY = Body.from_skeleton(Skeleton.from_height(1.75), 70.0)


def flailing(time):
    """Every joint swings about all three axes, at up to 1.5 Hz."""
    size, pace, phase = np.random.default_rng(0).uniform(0.2, 1.0, (3, 24, 3))
    waves = 0.6 * size * np.sin(3.0 * np.pi * pace * time[:, None, None] + 6.0 * phase)
    turns = []
    for segment, parent in enumerate(PARENTS):
        own = Rotation.from_rotvec(waves[:, segment])
        turns.append(turns[parent] * own if segment else own)
    rotations = np.stack([turn.as_matrix() for turn in turns], axis=1)
    orientations = np.stack([turn.as_quat() for turn in turns], axis=1)
    return Motion(time, BODY.skeleton.positions(0.3 * waves[:, 23], rotations), orientations, BODY.skeleton)


def pushes(motion):
    """Arbitrary wrenches on both hands and feet."""
    random, forces = np.random.default_rng(1), ContactForces.unknown(motion.time)
    forces.in_contact[:] = 1.0
    forces.force[:], forces.moment[:] = random.normal(0.0, 200.0, (4, 3)), random.normal(0.0, 10.0, (4, 3))
    forces.cop[:] = motion.positions[:, [INDEX[name] for name in CONTACTS]] + random.normal(0.0, 0.1, (4, 3))
    return forces


def held(turns=()):
    """A still T-pose with some segments turned, and no contact."""
    rotations = np.tile(np.eye(3), (5, 23, 1, 1))
    for segments, vector in turns:
        rotations[:, segments] = Rotation.from_rotvec(vector).as_matrix()
    orientations = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat().reshape(5, 23, 4)
    positions = BODY.skeleton.positions(BODY.skeleton.t_pose[0], rotations)
    forces = ContactForces.unknown(np.arange(5) / 100.0)
    forces.in_contact[:] = forces.force[:] = forces.moment[:] = 0.0
    return Motion(forces.time, positions, orientations, BODY.skeleton), forces


def press(forces, contact, force, point):
    k = CONTACTS.index(contact)
    forces.in_contact[:, k], forces.force[:, k], forces.cop[:, k] = 1.0, force, point


def rnea(model, data, q, v, a, forces, on_toes):
    """Pinocchio's force and moment at each joint, in world axes."""
    pin.forwardKinematics(model, data, q)
    external = [pin.Force.Zero() for _ in range(model.njoints)]
    for k, name in enumerate(CONTACTS):
        joint = INDEX[name] + 1 + (k < 2 and on_toes[k])
        at_cop = pin.Force(forces.force[0, k], forces.moment[0, k])
        external[joint] = data.oMi[joint].actInv(pin.SE3(np.eye(3), forces.cop[0, k]).act(at_cop))
    torques = pin.rnea(model, data, q, v, a, external)[6:].reshape(22, 3)
    turns = [data.oMi[j + 2].rotation for j in range(22)]
    return (
        np.array([turns[j] @ data.f[j + 2].linear for j in range(22)]),
        np.array([turns[j] @ torques[j] for j in range(22)]),
    )


def on_toes(loads, frame):
    return [bool(loads.force[frame, JOINTS.index(f"{side}_ball_foot")].any()) for side in ("left", "right")]


@pytest.mark.parametrize("seed", range(4))
def test_newton_euler_is_pinocchios_rnea(seed):
    model, motion = build_model(BODY), flailing(np.array([0.7 * seed]))
    data, forces = model.createData(), pushes(motion)
    q = configuration(motion.positions[0], motion.orientations[0])
    v, a = np.random.default_rng(seed).normal(0.0, 3.0, (2, model.nv))
    pin.forwardKinematics(model, data, q, v, a)
    axes, rows = pin.LOCAL_WORLD_ALIGNED, []
    for segment, com in enumerate(BODY.coms):
        at_com = segment + 1, pin.SE3(np.eye(3), com), axes
        change = pin.getFrameClassicalAcceleration(model, data, *at_com)
        rows.append([change.linear, pin.getFrameVelocity(model, data, *at_com).angular, change.angular])
    state = Kinematics(motion.positions, motion.rotations(), *np.swapaxes(rows, 0, 1)[:, None])
    loads = newton_euler(BODY, state, forces)
    force, moment = rnea(model, data, q, v, a, forces, on_toes(loads, 0))
    np.testing.assert_allclose(loads.force_in_world[0], force, atol=1e-9)
    np.testing.assert_allclose(loads.moment_in_world[0], moment, atol=1e-9)


@pytest.mark.parametrize(("rate", "width", "smoothed_away"), [(1000.0, 0.002, 0.001), (100.0, 0.014, 0.03)])
def test_loads_from_sampled_poses_agree_with_rnea(rate, width, smoothed_away):
    model, motion = build_model(BODY), flailing(np.arange(-20, 21) / rate)
    signs = np.random.default_rng(2).choice([-1.0, 1.0], (41, 23, 1))
    forces = pushes(motion)
    loads = joint_loads(replace(motion, orientations=signs * motion.orientations), BODY, forces, width=width)
    fine = flailing(np.array([-1e-4, 0.0, 1e-4]))
    before, q, after = map(configuration, fine.positions, fine.orientations)
    back, on = pin.difference(model, before, q) / 1e-4, pin.difference(model, q, after) / 1e-4
    state = q, (back + on) / 2.0, (on - back) / 1e-4
    _, moment = rnea(model, model.createData(), *state, forces[20:21], on_toes(loads, 20))
    assert np.abs(moment).max() > 100.0
    np.testing.assert_allclose(loads.moment_in_world[20], moment, atol=smoothed_away * np.abs(moment).max())


def test_stooping_takes_an_extension_moment_and_shear_at_l5_s1():
    motion, forces = held([(slice(1, 15), [0.0, np.pi / 2.0, 0.0])])
    columns = joint_loads(motion, BODY, forces).columns()
    heights = (BODY.skeleton.t_pose + BODY.coms)[1:15, 2] - BODY.skeleton.t_pose[1, 2]
    np.testing.assert_allclose(columns["l5_s1_moment_flexion"], -GRAVITY * BODY.masses[1:15] @ heights)
    np.testing.assert_allclose(columns["l5_s1_force_anterior"], -GRAVITY * BODY.masses[1:15].sum())
    assert len(columns) == 132


def test_a_t_pose_compresses_the_spine_and_takes_abduction_at_the_shoulders():
    motion, forces = held()
    columns = joint_loads(motion, BODY, forces).columns()
    np.testing.assert_allclose(columns["l5_s1_force_compression"], GRAVITY * BODY.masses[1:15].sum())
    for side in ("left", "right"):
        assert 7.0 < columns[f"{side}_shoulder_moment_abduction"][2] < 12.0
        assert columns[f"{side}_wrist_moment_flexion"][2] < -0.2


@pytest.mark.parametrize(("ahead", "toe_moment"), [(-0.02, 0.0), (0.02, 14.0)])
def test_standing_on_one_forefoot_has_the_textbook_signs(ahead, toe_moment):
    motion, forces = held()
    point = motion.positions[0, INDEX["left_toe"]] * [1.0, 0.0, 0.0] + [ahead, 0.0, 0.0]
    press(forces, "left_foot", [0.0, 0.0, 700.0], point)
    at = {name: values[2] for name, values in joint_loads(motion, BODY, forces).columns().items()}
    assert at["left_ankle_moment_flexion"] == pytest.approx(-700.0 * point[0], abs=1.0)
    assert at["left_knee_moment_flexion"] > 70.0 and at["left_hip_moment_flexion"] < -70.0
    assert at["left_hip_moment_abduction"] == pytest.approx(700.0 * 0.0875, abs=2.0)
    assert 640.0 < at["left_knee_force_compression"] < 700.0
    assert at["left_ball_foot_moment_flexion"] == pytest.approx(toe_moment)


@pytest.mark.parametrize("pronation", [0.0, 1.2])
def test_elbow_flexion_does_not_depend_on_pronation(pronation):
    motion, forces = held([(slice(9, 11), [0.0, pronation, 0.0])])
    press(forces, "right_hand", [-100.0, 0.0, 0.0], motion.positions[0, INDEX["right_hand"]])
    moment = joint_loads(motion, BODY, forces).columns()["right_elbow_moment_flexion"]
    np.testing.assert_allclose(moment, 100.0 * BODY.skeleton.length("right_hand"))


def test_a_mirrored_motion_swaps_the_limbs_loads():
    motion = flailing(np.arange(30) / 100.0)
    forces, sides = pushes(motion), [1, 0, 3, 2]
    poses = MIRROR * motion.positions[:, OPPOSITE], motion.orientations[:, OPPOSITE] * [-1, 1, -1, 1]
    mirrored = replace(
        forces,
        force=MIRROR * forces.force[:, sides],
        cop=MIRROR * forces.cop[:, sides],
        moment=-MIRROR * forces.moment[:, sides],
    )
    loads = joint_loads(motion, BODY, forces)
    other = joint_loads(Motion(motion.time, *poses, BODY.skeleton), BODY, mirrored)
    np.testing.assert_allclose(other.moment[:, OPPOSITE[7:] - 1], loads.moment[:, 6:], atol=1e-6)
    np.testing.assert_allclose(other.force[:, OPPOSITE[7:] - 1], loads.force[:, 6:], atol=1e-6)


def test_what_is_unknown_spoils_only_the_joints_that_carry_it():
    motion = flailing(np.arange(30) / 100.0)
    forces = pushes(motion)
    motion.positions[10] = np.nan
    forces.in_contact[20, 0] = forces.force[20, 0] = np.nan
    unknown = np.isnan(joint_loads(motion, BODY, forces).moment).any(axis=2)
    assert unknown[10].all() and unknown.sum() == 22 + 4
    assert all(name.startswith("left") for name in np.array(JOINTS)[unknown[20]])
    with pytest.raises(InvalidInput, match="5 rows of forces for 30 frames"):
        joint_loads(motion, BODY, forces[:5])


@pytest.mark.parametrize("rate", [60, 240])
def test_live_loads_are_those_of_the_whole_file(rate):
    motion, stage, lag = flailing(1e3 + np.arange(50) / rate), JointLoadStage(BODY), rate // 20
    forces = pushes(motion)
    whole = joint_loads(motion, BODY, forces)
    for frame in range(len(motion)):
        stage.add_pose(motion.time[frame], motion.positions[frame], motion.orientations[frame])
        if (row := frame - lag) >= 3:
            np.testing.assert_allclose(stage.step(forces[row : row + 1]).moment[0], whole.moment[row], atol=1e-4)
    stage.add_pose(0.0, motion.positions[0], motion.orientations[0])
    assert np.isnan(stage.step(forces[30:31]).moment).all()


def test_a_contact_on_a_shin_loads_the_knee_but_not_the_ankle():
    class OnShin(ContactForces):
        segments = np.array([INDEX["left_lower_leg"]])

    motion, untouched = held()
    forces = OnShin.unknown(motion.time, ("left_shin",))
    forces.in_contact[:] = 1.0
    forces.force[:] = [100.0, 0.0, 0.0]
    forces.moment[:] = 0.0
    forces.cop[:] = motion.positions[0, INDEX["left_lower_leg"]] - [0.0, 0.0, 0.2]
    added = joint_loads(motion, BODY, forces).moment - joint_loads(motion, BODY, untouched).moment
    loaded = np.abs(added).max(axis=(0, 2)) > 1e-9
    assert set(np.array(JOINTS)[loaded]) == {"left_hip", "left_knee"}
    np.testing.assert_allclose(added[:, JOINTS.index("left_knee"), 0], 100.0 * 0.2)


@pytest.mark.parametrize("frames", [[], [30], [59, 3, 20]])
def test_free_moments_are_the_loads_of_a_body_that_nothing_touches(frames):
    motion = flailing(np.arange(60) / 100.0)
    untouched = ContactForces.unknown(motion.time)
    untouched.in_contact[:] = 0.0
    frames = np.array(frames, dtype=int)
    expected = joint_loads(motion, BODY, untouched, width=0.05).moment_in_world[frames]
    moments = free_joint_moments(BODY, motion.time, motion.positions, motion.orientations, frames, width=0.05)
    np.testing.assert_allclose(moments, expected, atol=1e-9, equal_nan=False, strict=True)


@pytest.mark.parametrize(
    ("site", "loaded", "spared"),
    [
        ("left_shin", "left_knee", "left_ankle"),
        ("right_shin", "right_hip", "left_hip"),
        ("left_forearm", "left_elbow", "left_wrist"),
        ("right_forearm", "l5_s1", "right_wrist"),
        ("trunk", "l5_s1", "c1_head"),
        ("head", "c1_head", "left_shoulder"),
    ],
)
def test_a_contact_loads_the_joints_between_its_site_and_the_pelvis(site, loaded, spared):
    motion, _ = held()
    forces = ContactForces.unknown(motion.time, SITES)
    forces.in_contact[:] = forces.force[:] = forces.moment[:] = 0.0
    free = joint_loads(motion, BODY, forces)
    column = SITES.index(site)
    push = np.array([30.0, 0.0, 200.0])
    point = motion.positions[0, forces.segments[column]] + [0.05, 0.0, -0.03]
    forces.in_contact[:, column], forces.force[:, column], forces.cop[:, column] = 1.0, push, point
    change = joint_loads(motion, BODY, forces).moment_in_world[2] - free.moment_in_world[2]
    joint = JOINTS.index(loaded)
    np.testing.assert_allclose(change[joint], -np.cross(point - motion.positions[0, joint + 1], push), atol=1e-9)
    np.testing.assert_allclose(change[JOINTS.index(spared)], 0.0, atol=1e-9)


def test_plates_under_the_feet_alone_give_the_knees_and_hips():
    motion, _ = held()
    forces = ContactForces.unknown(motion.time, SITES)
    forces.in_contact[:, :2] = forces.force[:, :2] = forces.moment[:, :2] = 0.0
    is_known = np.isfinite(joint_loads(motion, BODY, forces).moment[2]).all(axis=1)
    assert is_known[[JOINTS.index("left_knee"), JOINTS.index("right_hip")]].all()
    assert not is_known[JOINTS.index("l5_s1")]
