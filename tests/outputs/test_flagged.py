"""What the user is told of a recording and its flagged frames, in the summary and in each format."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import kinodyn
from kinodyn import Flag
from kinodyn.api.batch.summary import TrialSummary, with_figures
from kinodyn.formats.bag.recording import read_forces, read_wrenches
from kinodyn.motion.faults.fault import Fault


def with_flags(result, *spans):
    forces = result.forces[np.arange(len(result.forces))]
    for frames, flag in spans:
        forces.flags[frames] |= flag
    return replace(result, forces=forces)


def listed(result):
    return [(round(span.start, 2), round(span.end, 2), span.flag) for span in result.flagged_spans()]


def test_a_fault_gives_the_reason_for_its_frames_and_the_flag_for_the_others(faulty):
    result = with_flags(faulty, (slice(61, 65), Flag.FILLED), (slice(300, 310), Flag.SUSPECT))
    assert list(map(str, result.flagged_spans())) == [
        "0.50 to 0.60 s, filled: the heels changed places",
        "0.61 to 0.64 s, filled: the motion was interpolated across a short gap",
        "2.00 to 2.20 s, suspect: the pelvis <b>jumps</b>",
        "3.00 to 3.09 s, suspect: the capture is at fault",
    ]


@pytest.mark.parametrize("flag", Flag)
def test_every_flag_has_a_reason(stroll, flag):
    assert listed(with_flags(stroll, (slice(100, 111), flag))) == [(1.0, 1.1, flag)]


def test_one_sided_frames_are_listed_beside_a_gap_but_not_at_the_ends(stroll):
    result = with_flags(
        stroll,
        (slice(0, 3), Flag.MISSING),
        (np.r_[3:8, 95:100, 376:381], Flag.ONE_SIDED),
        (slice(100, 130), Flag.MISSING),
    )
    assert listed(result) == [(0.0, 0.02, Flag.MISSING), (0.95, 0.99, Flag.ONE_SIDED), (1.0, 1.29, Flag.MISSING)]


def test_a_fault_is_cut_to_the_frames_that_were_kept(faulty):
    part = replace(faulty, motion=faulty.motion[100:211], forces=faulty.forces[100:211])
    assert listed(part) == [(2.0, 2.1, Flag.SUSPECT)]


def test_the_summary_says_how_the_file_was_read(faulty):
    lines = str(faulty).splitlines()
    assert lines[1:5] == [
        "unit: mm; height: 1.75 m",
        "up axis: z, as the format defines it",
        "labels not recognised: M1, M2",
        "markers dropped: LASI",
    ]
    assert "up axis" not in str(kinodyn.predict("walk").result)


def test_the_summary_stays_short_and_many_slight_spans_do_not_hide_a_grave_one(faulty):
    result = with_flags(faulty, (slice(2, 42, 2), Flag.FILLED))
    labels = ("\x1b[2J", *(f"M{number}" for number in range(99)))
    text = str(replace(result, motion=replace(result.motion, unknown_labels=labels)))
    assert text.splitlines()[-2:] == [
        "flagged: 2.00 to 2.20 s, suspect: the pelvis <b>jumps</b>",
        "flagged: 17 more: 17 filled",
    ]
    assert text.count("flagged:") == 6 and "M10 and 88 more" in text and "\x1b" not in text


def test_suspect_frames_count_in_no_peak_and_no_mean(faulty, stroll):
    sound = ~faulty.suspect
    without = replace(stroll, motion=stroll.motion[sound], forces=stroll.forces[sound])
    figures = [line for line in str(without).splitlines() if "body weights" in line]
    assert len(figures) == 3 and set(figures) <= set(str(faulty).splitlines())

    row, expected = (with_figures(TrialSummary("", ""), each) for each in (faulty, without))
    assert (row.mean_vertical_bw, row.peak_vertical_bw) == (expected.mean_vertical_bw, expected.peak_vertical_bw)
    assert (row.unit, row.unknown_labels, row.dropped_markers, row.suspect_frames) == ("mm", "M1; M2", "LASI", 21)
    assert row.flagged_spans == " | ".join(map(str, faulty.flagged_spans()))


def test_a_recording_that_is_suspect_throughout_has_no_figures(stroll):
    result = with_flags(stroll, (slice(None), Flag.SUSPECT))
    assert "peak" not in str(result) and with_figures(TrialSummary("", ""), result).peak_vertical_bw is None


def save_with_warning(result, path):
    with pytest.warns(kinodyn.KinodynWarning, match=f"2.000 to 2.200 s are suspect; in {path.name}"):
        result.save(path)
    return path


def test_a_table_for_opensim_has_no_suspect_row(faulty, tmp_path):
    table = np.loadtxt(save_with_warning(faulty, tmp_path / "walk.mot"), skiprows=7)
    np.testing.assert_allclose(table[:, 0], faulty.forces.time[~faulty.suspect])


def test_a_marker_file_has_empty_cells_in_suspect_frames(faulty, tmp_path):
    table = np.genfromtxt(save_with_warning(faulty, tmp_path / "walk.trc"), delimiter="\t", skip_header=6)
    assert np.isnan(table[faulty.suspect, 2:]).all() and np.isfinite(table[~faulty.suspect]).all()


def test_a_clip_and_an_animation_keep_suspect_frames_with_a_warning(faulty, tmp_path):
    save_with_warning(faulty, tmp_path / "walk.bvh")
    flags = np.load(save_with_warning(faulty, tmp_path / "walk.npz"))["flags"]
    np.testing.assert_array_equal(flags & Flag.SUSPECT > 0, faulty.suspect)


def test_a_bag_keeps_flags_and_reasons_and_has_no_bare_wrench_of_a_suspect_frame(faulty, tmp_path):
    result = with_flags(faulty, (slice(300, 310), Flag.SUSPECT))
    with pytest.warns(kinodyn.KinodynWarning, match="suspect"):
        result.save(bag := tmp_path / "walk.mcap")
    np.testing.assert_array_equal(read_forces(bag).flags, result.forces.flags)
    np.testing.assert_allclose(read_wrenches(bag, "wrench/left_foot")[0], result.forces.time[~result.suspect])
    expected = (*faulty.motion.faults, Fault(3.0, 3.09, "the capture is at fault", False))
    assert kinodyn.read_motion(bag).faults == tuple(pytest.approx(fault) for fault in expected)


def test_the_last_column_is_the_file_s_own_frame_number(stroll, tmp_path):
    motion = replace(stroll.motion, frame_numbers=725 + np.arange(len(stroll.motion)))
    kinodyn.estimate(motion, start=1.0).save(tmp_path / "forces.csv", joint_loads=True)
    last = pl.read_csv(tmp_path / "forces.csv")[:, -1]
    assert last.name == "frame" and last.to_list() == list(range(825, 1106))


@pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")
def test_a_c3d_s_first_frame_number_reaches_the_table(cases, tmp_path):
    kinodyn.estimate(cases / "files/first_frame_725.c3d", 70.0).save(tmp_path / "forces.csv")
    assert pl.read_csv(tmp_path / "forces.csv")["frame"][:2].to_list() == [725, 726]
