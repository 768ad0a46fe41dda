from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn import InvalidInput, UnusableMotion
from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.checks import count_inserted, require_free_body
from kinodyn.motion.gaps import fill_short_gaps
from kinodyn.motion.kinematics import LocalPose, forward_kinematics
from kinodyn.motion.resampling import neighbours, resample


def without(motion, frames):
    positions = motion.positions.copy()
    positions[frames] = np.nan
    return replace(motion, positions=positions)


def test_a_motion_refuses_wrong_shapes_and_a_clock_that_stalls(walking):
    with pytest.raises(InvalidInput, match="positions has shape"):
        replace(walking, positions=walking.positions[:, :22])
    with pytest.raises(InvalidInput, match="increase"):
        walking[np.array([0, 1, 1])]


def test_a_nan_or_a_quaternion_of_zeros_is_no_pose(walking):
    motion = without(walking[np.arange(4)], 1)
    motion.orientations[2, 5] = 0.0
    assert motion.valid.tolist() == [True, False, False, True]
    assert np.isnan(motion.rotations()[1:3]).all()


@pytest.mark.parametrize("axis", TO_Z_UP)
def test_each_up_axis_is_turned_to_z_without_mirroring(axis):
    up = np.eye(3)["xyz".index(axis[-1])] * (-1.0 if "-" in axis else 1.0)
    np.testing.assert_array_equal(TO_Z_UP[axis] @ up, [0.0, 0.0, 1.0])
    assert np.linalg.det(TO_Z_UP[axis]) == pytest.approx(1.0)


def test_forward_kinematics_agrees_with_the_skeleton_and_spares_its_input(walking):
    to_world = walking.rotations()
    to_parent = to_world[:, PARENTS].mT @ to_world
    to_parent[:, 0] = to_world[:, 0]
    joints = Rotation.from_matrix(to_parent.reshape(-1, 3, 3)).as_quat().reshape(len(walking), -1, 4)
    poses = LocalPose(walking.positions[:, 0], joints.copy())
    world = forward_kinematics(PARENTS, walking.skeleton.offsets, poses)
    np.testing.assert_allclose(world.positions, walking.positions, atol=1e-9)
    np.testing.assert_array_equal(poses.joint_to_parent, joints)


def test_only_short_gaps_inside_a_path_are_bridged():
    time = np.arange(100) / 100.0
    path = np.column_stack([np.sin(5.0 * time), time**2])
    holed = path.copy()
    holed[np.r_[:2, 20:35, 50:66, 98:100]] = np.nan
    filled = fill_short_gaps(time, holed)
    assert np.flatnonzero(filled).tolist() == list(range(20, 35))
    np.testing.assert_allclose(holed[filled], path[filled], atol=2e-3)
    assert np.isnan(holed[np.r_[:2, 50:66, 98:100]]).all()


def test_resampling_recovers_the_frames_between_whatever_the_quaternions_signs(walking):
    coarse = walking[::2]
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(coarse), 23, 1))
    found = resample(replace(coarse, orientations=signs * coarse.orientations), walking.time[:-1])
    np.testing.assert_allclose(found.positions, walking.positions[:-1], atol=2e-3)
    np.testing.assert_allclose(found.rotations(), walking.rotations()[:-1], atol=0.02)
    np.testing.assert_allclose(np.linalg.norm(found.orientations, axis=2), 1.0, atol=1e-12)


def test_resampling_invents_nothing_in_gaps_in_dropouts_or_beyond_the_ends(walking):
    kept = np.r_[5:60, 90:130]
    found = resample(without(walking, np.r_[20:25, 26:30])[kept], walking.time)
    assert np.flatnonzero(found.valid).tolist() == np.r_[5:20, 25, 30:60, 90:130].tolist()


def test_an_instant_beside_a_filled_frame_counts_as_filled(walking):
    motion = replace(walking, filled=np.arange(len(walking)) == 10)
    assert np.flatnonzero(resample(motion, walking.time + 0.005).filled).tolist() == [9, 10]


def test_neighbours_are_one_frame_on_a_frame_and_beyond_the_ends():
    around = neighbours(np.array([0.0, 1.0, 3.0]), np.array([-1.0, 1.0 + 1e-9, 1.5, 4.0]))
    assert around.before.tolist() == [0, 1, 1, 2]
    assert around.after.tolist() == [0, 1, 2, 2]
    assert around.share.tolist() == [0.0, 0.0, 0.25, 0.0]


@pytest.mark.parametrize("held", [0, 1, 3])
def test_a_reference_pose_is_counted_for_as_long_as_it_is_held(walking, held):
    opening = walking.positions[:8].copy()
    opening[:held] = walking.skeleton.t_pose
    assert count_inserted(opening) == held


def test_fast_motion_is_not_an_inserted_pose(walking):
    assert count_inserted(walking.positions[::10][:8]) == 0


def test_walking_and_standing_still_are_free(walking):
    require_free_body(walking)
    first = np.zeros(len(walking), dtype=int)
    require_free_body(replace(walking, positions=walking.positions[first], orientations=walking.orientations[first]))


def test_legs_frozen_to_a_swaying_pelvis_are_refused(walking):
    orientations = walking.orientations.copy()
    sway = Rotation.from_rotvec(np.outer(0.1 * np.sin(5.0 * walking.time), [1.0, 0.0, 0.0])).as_quat()
    orientations[:, [0, *range(INDEX["right_upper_leg"], 23)]] = sway[:, None]
    with pytest.raises(UnusableMotion, match="only the upper body"):
        require_free_body(replace(walking, orientations=orientations))


def test_arms_that_move_on_a_still_pelvis_are_refused_only_at_floor_level(walking):
    orientations = walking.orientations.copy()
    orientations[:, [0, *range(INDEX["right_upper_leg"], 23)]] = [0.0, 0.0, 0.0, 1.0]
    t_pose = np.tile(walking.skeleton.t_pose, (len(walking), 1, 1))
    require_free_body(replace(walking, positions=t_pose, orientations=orientations))
    with pytest.raises(UnusableMotion, match="only the upper body"):
        require_free_body(replace(walking, positions=t_pose - t_pose[:, :1], orientations=orientations))


def test_a_pin_some_way_off_the_pelvis_is_found(walking):
    root = walking.positions[:, 0] + walking.rotations()[:, 0] @ [-0.05, 0.0, 0.1]
    with pytest.raises(UnusableMotion, match="root translation"):
        require_free_body(replace(walking, positions=walking.positions - root[:, None] + [0.0, 0.0, 1.0]))
