from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.formats import read_motion
from kinodyn.motion.animation.joint_clip import motion_from_joints
from kinodyn.motion.floor_clearance import keep_above_floor
from kinodyn.motion.kinematics import WorldPose
from kinodyn.motion.markers.fit import fit_markers
from tests.motion.postures import hold

HANDS = [INDEX["left_hand"], INDEX["right_hand"]]
TOES = [INDEX["left_toe"], INDEX["right_toe"]]


def tips(motion, segments, right_tip):
    """The left and the right tip in the world, shape (n, 2, 3)."""
    levers = np.einsum("nsij,sj->nsi", motion.rotations()[:, segments], [MIRROR * right_tip, right_tip])
    return motion.positions[:, segments] + levers


def fingertips(motion):
    return tips(motion, HANDS, motion.skeleton.fingertip)


def mended(motion):
    orientations = motion.orientations.copy()
    keep_above_floor(WorldPose(motion.positions, orientations), motion.skeleton)
    return replace(motion, orientations=orientations)


@pytest.fixture(params=["markers", "joints", "bvh"])
def captured(request, wear_markers, stroll, tmp_path):
    """Pass a motion through one kind of capture."""

    def capture(motion):
        if request.param == "markers":
            return fit_markers(wear_markers(motion))
        if request.param == "joints":
            return motion_from_joints(motion.time, motion.positions)
        replace(stroll, motion=motion).save(tmp_path / "take.bvh")
        return read_motion(tmp_path / "take.bvh")

    return capture


@pytest.mark.parametrize("posture", ["plank", "all fours", "downward dog"])
def test_a_hand_on_the_floor_lies_on_it_with_the_fingers_forward(captured, posture):
    motion = hold(posture)
    assert fingertips(motion)[..., 2].max() < -0.1
    found = captured(motion)
    np.testing.assert_allclose(fingertips(found)[..., 2], 0.015, atol=0.025)
    assert (fingertips(found) - found.positions[:, HANDS])[..., 0].min() > 0.16


def test_the_hands_of_a_plank_lie_palm_down_and_its_toes_on_the_floor(captured):
    motion = hold("plank")
    assert tips(motion, TOES, motion.skeleton.toe_tip)[..., 2].max() < -0.05
    found = captured(motion)
    assert found.rotations()[:, HANDS, 2, 2].min() > 0.95
    np.testing.assert_allclose(tips(found, TOES, found.skeleton.toe_tip)[..., 2], 0.0, atol=0.015)


def test_a_wrist_goes_on_bending_the_way_that_was_captured():
    motion = hold("plank", frames=1)
    a_little_backwards = Rotation.from_euler("y", 25.0, degrees=True)
    motion.orientations[0, HANDS] = (a_little_backwards * Rotation.from_quat(motion.orientations[0, HANDS])).as_quat()
    assert (fingertips(mended(motion)) - motion.positions[:, HANDS])[..., 0].max() < -0.16


def test_a_hand_that_comes_down_bends_without_a_jump_and_only_once_it_touches():
    motion = hold("all fours", frames=301)
    wrist_lift = np.linspace(0.3, 0.0, len(motion))
    motion.positions[:, HANDS, 2] += wrist_lift[:, None]
    found = mended(motion)
    np.testing.assert_array_equal(found.orientations[wrist_lift > 0.19], motion.orientations[wrist_lift > 0.19])
    assert np.linalg.norm(np.diff(fingertips(found), axis=0), axis=2).max() < 0.025


def test_gait_is_left_as_captured_though_its_toes_dip_into_the_floor(walking):
    stiff = walking.orientations.copy()
    stiff[:, TOES] = stiff[:, [INDEX["left_foot"], INDEX["right_foot"]]]
    motion = replace(walking, orientations=stiff)
    assert tips(motion, TOES, motion.skeleton.toe_tip)[..., 2].min() < -0.01
    np.testing.assert_array_equal(mended(motion).orientations, stiff)


def test_hands_on_a_bar_above_the_floor_are_left_as_captured_and_missing_frames_stay_missing():
    motion = hold("plank", frames=3)
    motion.positions[1] = motion.orientations[1] = np.nan
    motion.positions[2, :, 2] += 1.0
    found = mended(motion)
    assert fingertips(found)[0, :, 2].min() > 0.0
    np.testing.assert_array_equal(found.orientations[1:], motion.orientations[1:])


@pytest.mark.parametrize("name", ["plank_no_finger_markers.trc", "mountain_climber.trc", "crawl_scripted.npz"])
def test_no_fingertip_of_the_reference_clips_sinks(floor_cases, name):
    assert fingertips(read_motion(floor_cases / name))[..., 2].min() > -0.02
