from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

from kinodyn import InvalidInput, UnusableMotion
from kinodyn.body.segments import INDEX, PARENTS, SUBTREES
from kinodyn.motion.kinematics import forward_kinematics
from kinodyn.motion.markers.articulated_body import LINK, add_point, fold_into_parents, solve_pelvis, unfold_joints
from kinodyn.motion.markers.calibration import calibrate
from kinodyn.motion.markers.checks import usable_frames
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.inverse_kinematics import guess_poses
from kinodyn.motion.markers.landmarks import identify
from kinodyn.motion.markers.model import average_model
from kinodyn.motion.markers.posture import Springs
from kinodyn.motion.markers.unit import find_unit
from tests.motion.postures import hold

LEG_JOINTS = slice(INDEX["right_upper_leg"], None)
LEFT_ARM = ("LELB", "LWRA", "LWRB")


@pytest.fixture(scope="module")
def markers(wear_markers, walking):
    return wear_markers(walking)


@pytest.fixture(scope="module")
def landmarks(markers):
    return list(identify(markers.names).values())


@pytest.fixture(scope="module")
def clean(markers):
    return fit_markers(markers)


def hidden(markers, labels, frames=slice(None)):
    points = markers.points.copy()
    for label in labels:
        points[frames, markers.names.index(label)] = np.nan
    return replace(markers, points=points)


def misses(found, expected):
    return np.linalg.norm(found.positions - expected.positions, axis=2)


def test_markers_on_their_landmarks_give_the_legs_within_millimetres(clean, walking):
    assert misses(clean, walking)[:, LEG_JOINTS].max() < 0.008
    assert not clean.notes
    assert not clean.filled.any()


def test_calibration_finds_legs_that_are_not_average(wear_markers, walking):
    longer = np.array([0.0, 0.0, -0.03])
    offsets = walking.skeleton.offsets.copy()
    offsets[[INDEX["right_lower_leg"], INDEX["left_lower_leg"]]] += longer
    skeleton = replace(walking.skeleton, offsets=offsets)
    motion = replace(walking, positions=skeleton.positions(walking.positions[:, 0], walking.rotations()))
    found = fit_markers(wear_markers(motion, shifts={"RKNE": longer, "LKNE": longer})).skeleton
    thigh_over_shank = found.length("right_lower_leg") - found.length("right_foot")
    assert thigh_over_shank == pytest.approx(
        skeleton.length("right_lower_leg") - skeleton.length("right_foot"), abs=0.012
    )


def test_calibration_finds_where_a_cluster_marker_was_stuck(wear_markers, walking, landmarks):
    shift = np.array([0.05, 0.0, 0.08])
    markers = wear_markers(walking, shifts={"RTHI": shift})
    column = markers.names.index("RTHI")
    person = calibrate(landmarks, markers.points[::6], height=1.6)
    np.testing.assert_allclose(person.model.places[column], landmarks[column].position + shift, atol=0.008)
    assert person.skeleton.height == pytest.approx(1.75, abs=0.01)


def test_calibration_trusts_the_feet_most_and_a_loose_marker_least(markers, landmarks):
    points = markers.points[::6].copy()
    points[:, markers.names.index("RTHI")] += np.random.default_rng(0).normal(0.0, 0.03, (len(points), 3))
    weights = dict(zip(markers.names, calibrate(landmarks, points, height=1.75).weights, strict=True))
    assert weights["RTHI"] < 0.5 * weights["LTHI"]
    assert weights["LHEE"] > 5.0 * weights["LTHI"]


def test_a_marker_seen_only_between_the_sampled_frames_is_still_used(markers):
    assert not fit_markers(hidden(markers, ["RTHI"], np.r_[:1, 2 : len(markers.time)])).notes


def test_a_mislabelled_marker_is_named_and_left_out(markers, clean):
    points = markers.points.copy()
    points[:, markers.names.index("RTIB")] = points[:, markers.names.index("LWRA")]
    found = fit_markers(replace(markers, points=points))
    assert found.notes == ("markers that do not follow the segment their label names were left out: RTIB",)
    np.testing.assert_allclose(found.positions[:, LEG_JOINTS], clean.positions[:, LEG_JOINTS], atol=0.01)


def test_a_mislabelled_marker_cannot_carry_its_segment_through_a_gap(markers):
    points = markers.points.copy()
    points[:, markers.names.index("RFHD")] = points[:, markers.names.index("LTOE")]
    only_the_stray_on_the_head = hidden(replace(markers, points=points), ["LFHD", "RBHD", "LBHD"], slice(60, 90))
    assert fit_markers(only_the_stray_on_the_head).filled[60:90].all()


def test_a_set_in_which_many_markers_stray_is_refused(markers):
    points = markers.points.copy()
    points[:, ::2] += np.random.default_rng(0).normal(0.0, 0.1, points[:, ::2].shape)
    with pytest.raises(UnusableMotion, match="do not move like one person"):
        fit_markers(replace(markers, points=points), up_axis="z")


def test_a_short_gap_of_one_marker_flags_its_frames(markers):
    assert np.flatnonzero(fit_markers(hidden(markers, ["RKNE"], slice(60, 64))).filled).tolist() == [60, 61, 62, 63]


def test_a_marker_that_jumps_away_hardly_drags_the_pose(markers, clean):
    points = markers.points.copy()
    points[70, markers.names.index("RTHI")] += [0.5, 0.0, 0.0]
    assert misses(fit_markers(replace(markers, points=points)), clean)[70, LEG_JOINTS].max() < 0.01


def test_the_pose_does_not_jump_when_a_marker_vanishes(markers):
    # Skin holds this marker off its place for a while, so that it pulls on the pose.
    points = markers.points.copy()
    points[:, markers.names.index("RASI"), 2] += 0.03 * np.exp(-(((np.arange(len(points)) - 60) / 15.0) ** 2))
    loose = replace(markers, points=points)
    effect = fit_markers(hidden(loose, ["RASI"], slice(60, 90))).positions - fit_markers(loose).positions
    assert np.abs(np.diff(effect[:, INDEX["right_upper_leg"]], axis=0)).max() < 0.001


def test_a_hidden_arm_is_bridged_between_its_last_and_next_pose(markers, clean):
    found = fit_markers(hidden(markers, LEFT_ARM, slice(60, 80)))
    assert np.flatnonzero(found.filled).tolist() == list(range(60, 80))
    hand_steps = np.diff(found.positions[:, INDEX["left_hand"]] - clean.positions[:, INDEX["left_hand"]], axis=0)
    assert np.abs(hand_steps).max() < 0.01


def test_an_arm_without_markers_hangs(markers):
    found = fit_markers(hidden(markers, LEFT_ARM))
    arm = found.positions[:, INDEX["left_forearm"]] - found.positions[:, INDEX["left_upper_arm"]]
    assert (arm[:, 2] < -0.9 * found.skeleton.length("left_forearm")).all()
    assert found.notes == ("no markers on the left arm, so it hangs still",)


def test_a_sole_is_level_at_rest_however_high_the_heel_marker_was_stuck(wear_markers, walking):
    found = fit_markers(wear_markers(walking, shifts={"RHEE": [0.0, 0.0, 0.03]}))
    foot = INDEX["right_foot"]
    flat = walking.rotations()[:, foot, 2, 2] > 0.99999
    assert np.degrees(np.arccos(np.median(found.rotations()[flat, foot, 2, 2]))) < 1.0


@pytest.mark.parametrize(
    ("labels", "missing"),
    [(("LHEE", "LTOE", "LMT5"), "the left foot"), (("RTHI", "RKNE", "RTIB"), "the right leg")],
)
def test_a_part_of_a_leg_that_is_never_seen_is_refused(markers, labels, missing):
    with pytest.raises(UnusableMotion, match=f"markers are missing for {missing}"):
        fit_markers(hidden(markers, labels))


def test_a_frame_is_usable_while_it_shows_the_trunk_the_legs_and_the_feet(markers, landmarks):
    markers = hidden(markers, ["LHEE", "LTOE", "LMT5"], 1)
    markers = hidden(markers, ["RTHI", "RKNE", "RTIB", "RANK", "RMT5"], 2)
    markers = hidden(markers, ["C7", "T10", "CLAV", "STRN", "RSHO", "LSHO", "RASI", "LASI", "RPSI"], 3)
    markers = hidden(markers, ["RASI", "LASI", "RPSI", "LPSI", "RHEE", *LEFT_ARM], 4)
    seen = ~np.isnan(markers.points[..., 0])
    assert np.flatnonzero(~usable_frames(landmarks, seen)).tolist() == [1, 2, 3]
    with pytest.raises(UnusableMotion, match="fewer than three frames"):
        usable_frames(landmarks, seen[:5])


def test_the_trochanters_can_stand_in_for_the_pelvis(wear_markers, walking):
    labels = tuple(side + name for side in "RL" for name in ("GTR", "KNE", "ANK", "HEE", "TOE"))
    found = fit_markers(wear_markers(walking, labels))
    assert misses(found, walking)[:, 0].max() < 0.03


def test_the_ankles_can_stand_in_for_the_feet(wear_markers, walking):
    joints = ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")
    labels = ("nose", *(f"{side}_{joint}" for side in ("left", "right") for joint in joints))
    found = fit_markers(wear_markers(walking, labels))
    assert misses(found, walking)[:, [INDEX["left_foot"], INDEX["right_foot"]]].max() < 0.02
    assert [note for note in found.notes if note.startswith("no markers on the feet")]


def test_a_stated_unit_stands_unless_it_is_absurd():
    assert find_unit(69.0, stated=0.0254) == (0.0254, ())
    assert find_unit(175.0, stated=None) == (0.01, ())
    assert find_unit(1.75, stated=0.001) == (1.0, ("the file's unit would make the person 0.00175 m tall; read as m",))
    with pytest.raises(UnusableMotion, match="fits none"):
        find_unit(30.0, stated=None)


@pytest.mark.parametrize("posture", ["plank", "all fours"])
def test_a_person_face_down_is_fitted_without_the_markers_that_the_body_hides(wear_markers, posture):
    motion = hold(posture)
    found = fit_markers(hidden(wear_markers(motion), ["LASI", "RASI", "CLAV", "STRN"]))
    assert misses(found, motion).max() < 0.04
    assert found.skeleton.height == pytest.approx(1.75, abs=0.04)


def test_an_unknown_up_axis_is_refused(markers):
    with pytest.raises(InvalidInput, match="give one of"):
        fit_markers(markers, up_axis="w")


def place_markers(model, poses):
    world = forward_kinematics(PARENTS, model.offsets, poses)
    to_world = Rotation.from_quat(world.orientations[0, model.segments])
    return world.positions[0, model.segments] + to_world.apply(model.places)


def test_a_first_guess_finds_a_person_who_lies_any_way_up(markers, landmarks):
    model = average_model(landmarks)
    for turn in Rotation.random(30, rng=0):
        points = turn.apply(markers.points[30]) + 20.0
        guessed = place_markers(model, guess_poses(model, points[None]))
        assert np.median(np.linalg.norm(guessed - points, axis=1)) < 0.01


def test_the_recursion_solves_the_dense_normal_equations(walking):
    random = np.random.default_rng(0)
    origins = walking.positions[30] - walking.positions[30, 0]
    springs = Springs(stiffness=np.tile(np.diag([50.0, 20.0, 80.0]), (23, 1, 1)), torque=random.normal(size=(23, 3)))
    springs.stiffness[0] = 0.0
    springs.torque[0] = 0.0
    # The unknowns are each joint's turn, which is damped by 4 per rad^2, and then the pelvis's shift.
    matrix = block_diag(*(springs.stiffness + 4.0 * np.eye(3)), np.zeros((3, 3)))
    pull = np.append(springs.torque, np.zeros(3))

    body = np.zeros(23, dtype=LINK)
    weight = 1e4
    for segment in random.integers(23, size=40):
        position = origins[segment] + random.normal(0.0, 0.1, 3)
        error = random.normal(0.0, 0.01, 3)
        add_point(body[segment], tuple(position), tuple(error), weight)
        levers = (position - origins) * SUBTREES[:, segment, None]
        jacobian = np.hstack([*(np.cross(np.eye(3), lever).T for lever in levers), np.eye(3)])
        matrix += weight * jacobian.T @ jacobian
        pull += weight * jacobian.T @ error

    fold_into_parents(body, origins, springs)
    shift = solve_pelvis(body[0])
    unfold_joints(body, origins)
    np.testing.assert_allclose(np.append(body["turn"], shift), np.linalg.solve(matrix, pull), atol=1e-9)
