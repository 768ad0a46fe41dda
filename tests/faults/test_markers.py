"""Faults of single markers, put into a simulated walk at 100 Hz, and the real cases."""

from dataclasses import replace

import numpy as np
import pytest

import kinodyn
from kinodyn import Flag
from kinodyn.formats import read_markers
from kinodyn.motion.faults.markers import checked_markers
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.recognition import recognise
from kinodyn.synthetic import capture_faults as put

MID_WALK = slice(160, 200)


@pytest.fixture(scope="module")
def markers(walk_trc):
    return read_markers(walk_trc)


@pytest.fixture(scope="module")
def clean(markers):
    return fit_markers(markers)


@pytest.fixture(scope="module")
def on(markers):
    """List the columns of the markers on some segments."""
    found = recognise(markers)
    segments = {
        label: kinodyn.SEGMENTS[each.segment] for label, each in zip(found.labels, found.landmarks, strict=True)
    }
    return lambda *names: [markers.names.index(label) for label in segments if segments[label] in names]


def test_feet_that_rest_exactly_are_not_stuck(markers, clean):
    assert checked_markers(markers)[1] == []
    assert clean.faults == ()


@pytest.mark.parametrize("frames", [slice(180, 181), MID_WALK, slice(0, 50), slice(300, None)])
@pytest.mark.parametrize("unit", ["stated", None])
def test_labels_that_change_places_are_put_back_exactly(markers, on, frames, unit):
    faulty = put.swapped(markers, frames, on("left_foot", "left_lower_leg"), on("right_foot", "right_lower_leg"))
    repaired, faults = checked_markers(faulty if unit else replace(faulty, unit=None))
    np.testing.assert_array_equal(repaired.points, markers.points)
    assert {fault.frames.indices(381) for fault in faults} == {frames.indices(381)}


def test_three_labels_that_go_round_are_put_back(markers, on):
    first, second, third = (on(segment)[0] for segment in ("left_foot", "right_foot", "pelvis"))
    faulty = put.swapped(put.swapped(markers, MID_WALK, [first], [second]), MID_WALK, [second], [third])
    np.testing.assert_array_equal(checked_markers(faulty)[0].points, markers.points)


def test_a_swap_is_marked_filled_and_named(markers, clean, on, compare):
    left, right = on("left_foot")[0], on("right_foot")[0]
    found = compare(fit_markers(put.swapped(markers, MID_WALK, [left], [right])), clean)
    assert (found.flags[MID_WALK] == Flag.FILLED).all()
    assert markers.names[left] in found.reasons


def test_markers_that_all_stick_for_a_moment_are_bridged(markers, clean, compare):
    found = compare(fit_markers(put.held(markers, slice(180, 185))), clean)
    assert (found.flags[180:185] == Flag.FILLED).all()
    assert found.errors.max() < 0.1


@pytest.mark.parametrize("frames", [MID_WALK, slice(160, None)])
def test_markers_that_all_stick_for_long_leave_empty_rows(markers, clean, compare, live, frames):
    found = compare(fit_markers(put.held(markers, frames)), clean, live)
    assert (found.flags[frames] == Flag.SUSPECT | Flag.MISSING).all()
    assert found.worst_unflagged < 0.1
    assert found.reasons == "all markers stuck"


@pytest.mark.parametrize("frames", [slice(180, 181), MID_WALK])
def test_a_marker_that_jumps_away_and_back_is_blanked_meanwhile(markers, on, frames):
    column = on("pelvis")[0]
    repaired, _ = checked_markers(put.displaced(markers, frames, [column], (0.0, 0.04 / markers.unit, 0.0)))
    expected = put.displaced(markers, frames, [column], np.full(3, np.nan))
    np.testing.assert_array_equal(repaired.points, expected.points)


def test_a_marker_that_sticks_is_blanked_meanwhile(markers, on):
    column = on("pelvis")[0]
    repaired, _ = checked_markers(put.held(markers, MID_WALK, [column]))
    expected = put.displaced(markers, MID_WALK, [column], np.full(3, np.nan))
    np.testing.assert_array_equal(repaired.points, expected.points)


def test_a_marker_that_was_filled_in_a_straight_line_is_blanked_meanwhile(markers, on):
    column = on("left_lower_leg")[0]
    points = markers.points.copy()
    points[150:191, column] = np.linspace(points[150, column], points[190, column], 41)
    repaired, _ = checked_markers(replace(markers, points=points))
    assert np.flatnonzero(np.isnan(repaired.points[:, column, 0])).tolist() == list(range(151, 190))


def test_a_swap_whose_start_is_hidden_is_not_carried_into_sound_frames(markers, on):
    left, right = on("left_foot"), on("right_foot")
    faulty = put.displaced(
        put.swapped(markers, slice(150, 200), left, right), slice(130, 150), left + right, [np.nan] * 3
    )
    np.testing.assert_array_equal(checked_markers(faulty)[0].points[200:], markers.points[200:])


def test_a_person_who_stands_still_on_rounded_numbers_is_not_stuck(markers):
    sway = 0.004 * np.sin(np.arange(500) / 50.0) / markers.unit
    points = np.round((markers.points[:1] + sway[:, None, None]) * markers.unit, 3) / markers.unit
    assert checked_markers(replace(markers, time=np.arange(500) / 100.0, points=points))[1] == []


@pytest.mark.parametrize("unit", ["stated", None])
def test_a_crowd_of_model_outputs_does_not_upset_the_scale_of_the_checks(markers, unit):
    outputs = np.random.default_rng(0).uniform(0.0, 1.0, size=(len(markers.time), 100, 3))
    noise = np.random.default_rng(1).normal(scale=2e-4 / markers.unit, size=markers.points.shape)
    names = (*markers.names, *(f"Muscle{number}" for number in range(100)))
    crowded = replace(markers, names=names, points=np.hstack([markers.points + noise, outputs]))
    assert fit_markers(crowded if unit else replace(crowded, unit=None)).faults == ()


def test_a_marker_that_slides_off_is_left_out_from_then_on(markers, clean, on):
    column = on("left_foot")[0]
    slide = np.outer(np.minimum(np.arange(131) / 40, 1.0), (0.0, 0.3, 0.0)) / markers.unit
    motion = fit_markers(put.displaced(markers, slice(250, None), [column], slide))
    assert np.abs(motion.positions - clean.positions)[300:].max() < 0.01
    assert markers.names[column] in " ".join([*motion.notes, *(fault.reason for fault in motion.faults)])


def test_a_fault_that_the_forces_cannot_feel_is_a_note_and_no_flag(markers, on):
    column = on("left_hand")[0]
    motion = fit_markers(put.held(markers, MID_WALK, [column]))
    assert motion.faults == ()
    assert any(f"{markers.names[column]} (40)" in note for note in motion.notes)


def test_a_whole_cloud_that_jumps_is_rejoined_and_not_blanked(markers, clean, compare):
    faulty = put.displaced(markers, MID_WALK, slice(None), (0.1 / markers.unit, 0.0, 0.0))
    found = compare(fit_markers(faulty), clean)
    assert found.errors.max() < 0.1


@pytest.mark.parametrize(
    ("name", "twin", "most_seconds"),
    [
        ("heels_swapped.trc", "../walk_clean.trc", 0.5),
        ("held_right_foot.trc", "../walk_clean.trc", 0.8),
        ("held_whole_body.trc", "../walk_clean.trc", 0.8),
        ("legs_swapped_10_frames.trc", "../walk_clean.trc", 0.3),
        ("lower_asis_held.trc", "lower_clean.trc", 0.7),
        ("lower_asis_spike.trc", "lower_clean.trc", 0.2),
        ("suit_freeze.bvh", "suit_clean.bvh", 0.8),
        ("suit_jump_10cm.bvh", "suit_clean.bvh", 0.25),
    ],
)
def test_a_real_case_matches_its_clean_twin_wherever_it_is_not_flagged(cases, compare, live, name, twin, most_seconds):
    found = compare(cases / "faults" / name, cases / "faults" / twin, live)
    assert found.worst_unflagged < 0.3
    assert 0.0 < found.seconds_flagged < most_seconds


def test_a_real_walk_without_a_trunk_is_plausible(cases):
    assert kinodyn.estimate(cases / "faults/lower_clean.trc").plausibility() > 0.8
