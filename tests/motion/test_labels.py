import pytest

from kinodyn import InvalidInput
from kinodyn.motion.markers.landmarks import identify


def names(labels, marker_map=None):
    return {labels[column]: landmark.name for column, landmark in identify(labels, marker_map).items()}


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("pRightHeelFoot", "right_heel_sole"),
        ("L_calc_study", "left_heel"),
        ("heell", "left_heel"),
        ("Knee_R_Med", "right_knee_medial"),
        ("LowerBack", "sacrum"),
        ("9 - L_Knee_Med", "left_knee_medial"),
        ("l_heel_pos", "left_heel"),
        ("RHEE_12", "right_heel"),
        ("RxAsis", "right_asis"),
        ("LxLatMal", "left_ankle_lateral"),
        ("r bar 1", "right_thigh_cluster"),
        ("l met", "left_metatarsal_5"),
        ("RFMA", "right_thigh_cluster"),
        ("LANI", "left_ankle_medial"),
        ("WaistLFront", "left_waist_front"),
        ("RShinFrontHigh", "right_shank_cluster"),
        ("ThighR:Marker2", "right_thigh_cluster"),
        ("R.Post.Fem.", "right_thigh_region"),
        ("Knie_links", "left_knee_region"),
    ],
)
def test_the_side_and_an_exporters_additions_are_told_from_the_name(label, name):
    assert names([label]) == {label: name}


def test_the_left_side_mirrors_the_right():
    right, left = identify(["RKNE", "LKNE"]).values()
    assert right.position[1] < 0.0
    assert left.position.tolist() == (right.position * [1.0, -1.0, 1.0]).tolist()


def test_a_bare_joint_is_its_centre_only_without_markers_on_the_pelvis():
    assert names(["LKnee"])["LKnee"] == "left_knee_centre"
    assert names(["LKnee", "LASI"])["LKnee"] == "left_knee_lateral"


def test_the_points_that_draw_a_bones_axes_are_not_markers():
    assert names(["LTIB1"])
    assert not names(["LTIB1", "LHDF0"])
    assert names(["LUPA"])
    assert not names(["LUPO", "LUPA", "LUPL", "LUPP"])


@pytest.mark.parametrize(
    "labels",
    [["LKneeAngles"], ["RThigh_CoM"], ["RFOOT_X", "RFOOT_Y", "RFOOT_Z"], [f"LFEMUR_2{axis}" for axis in "OALP"]],
)
def test_what_a_model_computed_is_no_marker(labels):
    assert not names(labels)


def test_a_word_for_a_region_counts_only_where_its_segment_lacks_landmarks():
    assert "R.Post.Fem." not in names(["R.Post.Fem.", "RKNE", "RTHI"])


def test_a_map_renames_and_leaves_out_whatever_the_case_or_subject():
    found = names(["Bob:Odd", "Bob:RHEE", "Bob:LHEE"], {"odd": "sacrum", "BOB:RHEE": ""})
    assert found == {"Bob:Odd": "sacrum", "Bob:LHEE": "left_heel"}


def test_a_map_to_no_landmark_lists_the_landmarks():
    with pytest.raises(InvalidInput, match=r"'tail', which is no landmark.*sacrum"):
        identify(["X"], {"X": "tail"})
