from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import InvalidInput, UnusableMotion
from kinodyn.body.segments import INDEX
from kinodyn.formats import read_markers, read_motion
from kinodyn.formats.bag.points.simulated import worn_markers
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.recognition import recognise
from tests.motion.postures import hold

LEG_JOINTS = slice(INDEX["right_upper_leg"], None)
MIRROR_IMAGE = "left-handed.*swapped.*--mirrored axes or --mirrored labels"


def on_both_sides(*names):
    return tuple(side + name for side in "RL" for name in names)


LOWER_BODY = on_both_sides("ASI", "PSI", "THI", "KNE", "TIB", "ANK", "HEE", "TOE")
SETS = {
    "lower body": LOWER_BODY,
    "joint centres": on_both_sides("Hip", "Knee", "Ankle", "Foot", "Shoulder", "Elbow", "Wrist"),
    "no feet": on_both_sides("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist"),
}


@pytest.fixture(scope="module")
def markers(wear_markers, walking):
    return wear_markers(walking)


@pytest.fixture(scope="module")
def clean(markers):
    return recognise(markers)


def renamed(markers, rename):
    return replace(markers, names=tuple(rename(name) for name in markers.names))


def exchanged(markers, *pairs):
    other = dict(pairs) | {second: first for first, second in pairs}
    return renamed(markers, lambda name: other.get(name, name))


def sides_exchanged(markers, *names):
    names = names or [name[1:] for name in markers.names if name.startswith("L")]
    return exchanged(markers, *((f"L{name}", f"R{name}") for name in names))


def with_points(markers, **paths):
    added = np.stack([np.broadcast_to(path, markers.points[:, 0].shape) for path in paths.values()], axis=1)
    return replace(markers, names=(*markers.names, *paths), points=np.concatenate([markers.points, added], axis=1))


def fixed_to(motion, segment, place):
    return motion.positions[:, INDEX[segment]] + motion.rotations()[:, INDEX[segment]] @ place


def places(found):
    return [landmark.name for landmark in found.landmarks]


def leg_error(found, motion):
    return np.linalg.norm(found.positions - motion.positions, axis=2)[:, LEG_JOINTS].max()


@pytest.mark.parametrize("pattern", ["Skeleton_{}", "Ann 001_{}", "L{}", "{}_filtered", "Ann_{}_raw", "Take:Ann_{}"])
def test_what_all_labels_share_is_no_part_of_their_names(markers, clean, pattern):
    found = recognise(renamed(markers, pattern.format))
    assert places(found) == places(clean)
    assert found.labels[0] == pattern.format("C7")
    assert not found.notes


def test_a_label_with_two_meanings_gets_the_one_that_fits(markers):
    found = recognise(renamed(markers, lambda name: name.replace("MT5", "FTC")))
    assert found.landmarks[found.labels.index("RFTC")].name == "right_foot_cluster"


def test_a_marker_that_is_not_where_its_label_says_goes_to_the_segment_it_rides_on(markers, walking):
    found = recognise(with_points(markers, RMT1=fixed_to(walking, "right_upper_leg", [0.08, 0.0, -0.2])))
    assert found.landmarks[found.labels.index("RMT1")].segment == INDEX["right_upper_leg"]
    assert "RMT1 (right upper leg)" in found.notes[0]


def test_a_marker_in_the_room_with_a_landmarks_label_is_dropped(markers, clean):
    found = recognise(with_points(markers, LBack=[3.0, 2.0, 0.0]))
    assert found.dropped_markers == ("LBack",)
    assert found.labels == clean.labels
    assert not found.unknown_labels


def test_an_unknown_marker_is_attached_only_if_it_rides_on_the_skin(markers, walking):
    handle, tip = (fixed_to(walking, "right_hand", [ahead, -0.08, 0.0]) for ahead in (0.04, 0.6))
    asis = markers.points[:, [markers.names.index("LASI"), markers.names.index("LPSI")]]
    found = recognise(
        with_points(
            markers,
            Extra=fixed_to(walking, "left_lower_leg", [0.06, 0.0, -0.2]),
            Corner=markers.points[0, markers.names.index("RTOE")] + [0.0, 0.03, 0.0],
            Inside=fixed_to(walking, "pelvis", [0.01, 0.0, 0.1]),
            Between=asis.mean(axis=1),
            Handle=handle,
            Tip=tip,
        )
    )
    assert found.landmarks[found.labels.index("Extra")].segment == INDEX["left_lower_leg"]
    assert found.unknown_labels == ("Corner", "Inside", "Between", "Handle", "Tip")


def test_nothing_is_attached_in_a_file_that_a_model_has_drawn_into(markers, walking):
    on_the_foot = fixed_to(walking, "left_foot", [0.06, 0.0, -0.01])
    axes = {f"PEL{letter}": walking.positions[:, 0] for letter in "OALP"}
    assert recognise(with_points(markers, LPROXFF=on_the_foot, **axes)).unknown_labels == ("LPROXFF",)


def test_more_markers_than_a_person_can_wear_are_refused(markers):
    with pytest.raises(UnusableMotion, match="300 is the limit"):
        recognise(replace(markers, names=9 * markers.names, points=np.tile(markers.points, (1, 9, 1))))


def test_nothing_is_attached_to_a_person_who_stands_still(wear_markers, stroll):
    standing = stroll.motion[:40]
    beside_a_foot = fixed_to(standing, "left_foot", [0.1, 0.05, -0.05])[0]
    assert recognise(with_points(wear_markers(standing), Corner=beside_a_foot)).unknown_labels == ("Corner",)


@pytest.mark.parametrize("unknown", [("ASI", "PSI"), ("HEE", "TOE", "MT5")], ids=["pelvis", "feet"])
def test_a_part_with_unknown_labels_is_found_from_the_legs(markers, walking, unknown):
    found = fit_markers(renamed(markers, lambda name: f"Q{markers.names.index(name)}" if name[1:] in unknown else name))
    assert not found.unknown_labels
    assert leg_error(found, walking) < 0.04


def test_a_walk_with_numbers_for_labels_is_read_by_its_shape(wear_markers, walking):
    markers = wear_markers(walking, LOWER_BODY)
    found = fit_markers(renamed(markers, lambda name: str(markers.names.index(name))))
    assert leg_error(found, walking) < 0.03
    assert "taken as right-handed" in found.notes[1]


def test_numbered_legs_of_a_narrow_gait_hang_on_their_own_hips():
    walked = read_motion(Path(__file__).parents[2] / "bags/walk.mcap")
    markers = worn_markers(walked)
    assert leg_error(fit_markers(renamed(markers, lambda name: f"M{markers.names.index(name)}")), walked) < 0.03


def test_the_sides_in_unknown_labels_still_show_a_mirror_image(wear_markers, walking):
    markers = wear_markers(walking, LOWER_BODY)
    cryptic = renamed(markers, lambda name: f"{name[0]}_Q{markers.names.index(name)}")
    with pytest.raises(UnusableMotion, match=MIRROR_IMAGE):
        recognise(replace(cryptic, points=cryptic.points * [1.0, -1.0, 1.0]))


def test_unknown_labels_are_not_guessed_for_a_person_who_tips_over(wear_markers, walking):
    markers = wear_markers(walking, LOWER_BODY)
    pitches = Rotation.from_euler("y", np.linspace(0.0, 90.0, len(walking))[:, None], degrees=True).as_matrix()
    tipping = replace(markers, points=markers.points @ pitches.mT)
    with pytest.raises(UnusableMotion, match="markers are missing"):
        recognise(renamed(tipping, lambda name: str(LOWER_BODY.index(name))))


def test_the_two_faces_of_one_leg_are_not_taken_for_two_legs(wear_markers, walking):
    labels = ("RASI", "LASI", "SACR", "RTHI", "RKNE", "RMKNE", "RTIB", "RANK", "RMED", "RHEE", "RTOE", "RMT1", "RMT5")
    markers = wear_markers(walking, labels)
    with pytest.raises(UnusableMotion, match="markers are missing"):
        recognise(renamed(markers, lambda name: str(labels.index(name))))


def couple(markers, first, second):
    smaller = 0.9 * markers.points + [0.0, 1.0, 0.0]
    names = tuple(pattern.format(name) for pattern in (first, second) for name in markers.names)
    return replace(markers, names=names, points=np.concatenate([markers.points, smaller], axis=1))


@pytest.mark.parametrize(
    ("first", "second", "listed", "choice"),
    [
        ("Ann:{}", "Bob:{}", "1: Ann; 2: Bob", "bob"),
        ("Ann_{}", "Bob_{}", "1: Ann; 2: Bob", "Bob"),
        ("Subject1_{}", "Subject2_{}", "1: Subject1; 2: Subject2", "2"),
        ("{}", "{}", "1: unnamed; 2: unnamed", "2"),
    ],
)
def test_several_people_are_listed_and_one_can_be_picked(markers, first, second, listed, choice):
    both = couple(markers, first, second)
    with pytest.raises(UnusableMotion, match=rf"several people \({listed}.*--person"):
        recognise(both)
    found = recognise(both, person=choice)
    assert found.person.skeleton.height == pytest.approx(0.9 * 1.75, abs=0.01)
    assert not found.unknown_labels


@pytest.mark.parametrize("choice", ["Eve", "0", "3"])
def test_a_person_who_is_not_there_is_refused(markers, choice):
    with pytest.raises(InvalidInput, match="1: Ann; 2: Bob"):
        recognise(couple(markers, "Ann:{}", "Bob:{}"), person=choice)


def test_a_filtered_copy_and_a_prop_are_no_second_person(markers, walking):
    copies = {f"{name}_filtered": markers.points[:, column] + 0.001 for column, name in enumerate(markers.names)}
    prop = {"Bag:Top": fixed_to(walking, "t8", [-0.15, 0.0, 0.1])}
    found = recognise(with_points(markers, **copies, **prop))
    assert found.labels == list(markers.names)
    assert found.unknown_labels == ("Bag:Top",)


@pytest.mark.parametrize("labels", SETS.values(), ids=SETS)
def test_a_mirror_image_is_refused_with_both_causes(wear_markers, walking, labels):
    markers = wear_markers(walking, labels)
    recognise(markers)
    with pytest.raises(UnusableMotion, match=MIRROR_IMAGE):
        recognise(sides_exchanged(markers))


def test_a_mirror_image_is_told_on_all_fours_too(wear_markers):
    markers = wear_markers(hold("all fours"))
    with pytest.raises(UnusableMotion, match=MIRROR_IMAGE):
        recognise(replace(markers, points=markers.points * [1.0, -1.0, 1.0]))


def test_exchanged_sides_are_put_right_when_the_user_blames_the_labels(markers, walking):
    found = fit_markers(sides_exchanged(markers), mirrored="labels")
    assert leg_error(found, walking) < 0.01
    assert found.notes == ("the markers show a mirror image, so left and right labels were exchanged",)


@pytest.mark.parametrize("up", ["x", "y", "z"])
def test_left_handed_axes_are_put_right_and_keep_their_up_axis(markers, walking, up):
    left_handed = replace(markers, points=(markers.points * [1.0, -1.0, 1.0]) @ TO_Z_UP[up])
    found = fit_markers(left_handed, mirrored="axes")
    assert found.up_axis == up
    np.testing.assert_allclose(found.positions[:, LEG_JOINTS, 2], walking.positions[:, LEG_JOINTS, 2], atol=0.01)
    assert "axis was reversed" in found.notes[0]


def test_a_recording_that_is_no_mirror_image_is_not_turned_into_one(markers, clean):
    found = recognise(markers, mirrored="axes")
    np.testing.assert_array_equal(found.paths.points, clean.paths.points)
    assert "changed nothing" in found.notes[0]


@pytest.mark.parametrize(
    "swap",
    [
        lambda markers: sides_exchanged(markers, "HEE"),
        lambda markers: sides_exchanged(markers, "ASI"),
        lambda markers: sides_exchanged(markers, "SHO", "ELB", "WRA", "WRB"),
        lambda markers: sides_exchanged(markers, "THI", "KNE", "TIB", "ANK", "HEE", "TOE", "MT5"),
        lambda markers: exchanged(markers, ("LHEE", "LTOE")),
    ],
    ids=["heels", "asis", "arms", "legs", "heel and toe"],
)
def test_labels_that_are_swapped_throughout_are_read_by_their_places(markers, clean, swap):
    found = recognise(swap(markers))
    assert places(found) == places(clean)
    assert "swapped throughout" in found.notes[0]


def test_a_medial_and_a_lateral_marker_are_put_back(wear_markers, walking):
    markers = wear_markers(walking, (*LOWER_BODY, "RMKNE", "LMKNE"))
    assert "RMKNE as right_knee_lateral" in recognise(exchanged(markers, ("RKNE", "RMKNE"))).notes[0]


def test_a_passing_swap_does_not_change_the_person(markers, clean):
    legs = [[markers.names.index(side + name) for name in ("KNE", "TIB", "ANK", "HEE", "TOE")] for side in "RL"]
    points = markers.points.copy()
    points[30:55, legs[0] + legs[1]] = markers.points[30:55, legs[1] + legs[0]]
    found = recognise(replace(markers, points=points))
    assert not found.notes
    np.testing.assert_allclose(found.person.model.places, clean.person.model.places, atol=0.003)


def test_a_right_height_changes_nothing(markers, clean):
    found = recognise(markers, height=1.8)
    np.testing.assert_array_equal(found.person.model.places, clean.person.model.places)
    assert not found.notes


@pytest.mark.parametrize(
    ("unit", "stated", "note"),
    [(0.0254, None, "read as inches"), (0.37, None, "scaled to that height"), (1.2, 1.0, "tall, not 1.75 m")],
)
def test_the_height_settles_a_scale_that_contradicts_it(markers, unit, stated, note):
    found = recognise(replace(markers, points=markers.points / unit, unit=stated), height=1.75)
    assert found.unit == pytest.approx(unit, rel=0.005)
    assert note in found.notes[0]


def test_a_unit_that_makes_the_person_a_toddler_is_questioned(markers):
    assert "give --height" in recognise(replace(markers, points=markers.points / 2.54)).notes[0]


@pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")
@pytest.mark.parametrize("name", ["davis_labels", "subject_prefix_underscore", "vicon_cluster_labels"])
def test_other_labs_labels_give_the_weight(cases, name):
    result = kinodyn.estimate(cases / "files" / f"{name}.trc", 70.0)
    assert np.nanmean(result.forces.force[..., 2].sum(axis=1)) == pytest.approx(70.0 * 9.81, rel=0.05)
    assert not result.motion.unknown_labels + result.motion.dropped_markers


@pytest.mark.parametrize(("name", "cause"), [("left_handed_axes", "axes"), ("sides_swapped", "labels")])
def test_a_real_mirror_image_is_refused_or_put_right(cases, name, cause):
    markers = read_markers(cases / "faults" / f"{name}.trc")
    with pytest.raises(UnusableMotion, match=MIRROR_IMAGE):
        recognise(markers)
    expected = fit_markers(read_markers(cases / "walk_clean.trc"))
    np.testing.assert_allclose(fit_markers(markers, mirrored=cause).positions, expected.positions, atol=0.003)
