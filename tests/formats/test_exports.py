"""The markers in the text exports of Qualisys and Motive."""

import re

import numpy as np
import pytest

import kinodyn
from kinodyn import UnreadableFile
from kinodyn.formats import read_markers
from kinodyn.formats.motive.reader import is_motive_export
from kinodyn.formats.qualisys.reader import is_qualisys_markers
from tests.formats.exports import marker_tracks, motive_text, qualisys_text

NAMES = ("Ann:LASI", "9 - L_Knee", "l_toe_pos")
POINTS = np.random.default_rng(0).uniform(-2000.0, 2000.0, (40, 3, 3)).round(3)
POINTS[0, 2] = POINTS[5, 1] = np.nan
TEXTS = {".tsv": qualisys_text(NAMES, POINTS), ".csv": motive_text(marker_tracks(NAMES, POINTS))}
SEPARATORS = {".tsv": "\t", ".csv": ","}


@pytest.fixture
def saved(tmp_path):
    def save(text, ending):
        path = tmp_path / f"take{ending}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def padded(text, separator):
    """Fill every line up to the longest, as a spreadsheet does."""
    lines = text.splitlines()
    width = max(line.count(separator) for line in lines)
    return "".join(line + separator * (width - line.count(separator)) + "\n" for line in lines)


@pytest.mark.parametrize("ending", TEXTS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text, _: text.rstrip(),
        lambda text, _: text.replace("\n", "\r\n"),
        lambda text, _: text.replace("\n", "\r"),
        lambda text, _: text.replace("\n", "\n\n"),
        lambda text, _: "\ufeffPilot study\n\n" + text,
        lambda text, _: text.replace("Heel strike", "Fersenstoß").replace("walk", "Müller").encode("cp1252"),
        lambda text, separator: text.replace(separator, ";").replace(".", ","),
        lambda text, separator: text.replace(separator, "\t").replace(".", ","),
        lambda text, separator: text.replace(separator, f"{separator} "),
        lambda text, separator: re.sub(f"{separator}+\n", "\n", text),
        lambda text, separator: re.sub(f"[^{separator}\n]+", r'"\g<0>"', text.replace('"', "")),
        lambda text, separator: re.sub(
            "(\nFrame.*\n)", rf"\1-{separator}-{separator}-{separator}-{separator}-\n", text
        ),
        padded,
    ],
)
def test_every_way_of_saving_gives_the_same_markers(saved, ending, change):
    markers = read_markers(saved(change(TEXTS[ending], SEPARATORS[ending]), ending))
    assert (markers.names, markers.unit, markers.notes) == (NAMES, 0.001, ())
    np.testing.assert_array_equal(markers.points, POINTS)
    np.testing.assert_allclose(markers.time, np.arange(40) / 100.0, atol=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_any_of_qtm_s_export_settings_gives_back_the_markers_and_their_clock(saved, seed):
    rng = np.random.default_rng(seed)
    rate, first, clock = rng.choice([60, 100, 240, 300]), rng.integers(1, 90_000), rng.choice([0, 2, 3, 4])
    unseen = rng.choice(["0.000", "NULL", "NaN", ""])
    points = POINTS[1:] if unseen == "" else POINTS
    settings = {"column_names": rng.random() < 0.5, "types": rng.random() < 0.5, "unseen": unseen}
    markers = read_markers(saved(qualisys_text(NAMES, points, rate=rate, first=first, clock=clock, **settings), ".tsv"))
    frames = np.arange(len(points))
    assert markers.names == NAMES
    np.testing.assert_array_equal(markers.points, points)
    np.testing.assert_array_equal(markers.frame_numbers, frames + (first if clock else 0))
    np.testing.assert_allclose(markers.time, (frames + (first - 1 if clock else 0)) / rate, atol=1e-5)


def test_a_first_row_whose_last_marker_is_empty_still_shows_the_layout(saved):
    for clock in (0, 2):
        text = qualisys_text(NAMES, POINTS, clock=clock, column_names=False, unseen="")
        np.testing.assert_array_equal(read_markers(saved(text, ".tsv")).points, POINTS)


def test_an_external_timebase_leaves_the_rate_to_the_time_column(saved):
    text = TEXTS[".tsv"].replace("FREQUENCY\t100", "FREQUENCY\tEXT")
    np.testing.assert_allclose(read_markers(saved(text, ".tsv")).time, np.arange(40) / 100.0, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_only_motive_s_labelled_markers_are_read_whatever_stands_among_them(saved, seed):
    rng = np.random.default_rng(seed)
    tracks = [
        *marker_tracks(NAMES, POINTS),
        *marker_tracks(NAMES, np.ones_like(POINTS), "Bone Marker"),
        *marker_tracks(["Unlabeled 1204", "Unlabeled:7"], POINTS),
        ("Rigid Body", "Box", "Rotation", rng.random((40, 4))),
        ("Rigid Body", "Box", "Position", rng.random((40, 3))),
        ("Rigid Body", "Box", "Mean Marker Error", rng.random((40, 1))),
    ]
    tracks = [tracks[at] for at in rng.permutation(len(tracks))]
    rate, first = rng.choice([30, 120, 240, 360]), rng.integers(90_000)
    markers = read_markers(saved(motive_text(tracks, rate=rate, first=first, parents=seed % 2), ".csv"))
    assert sorted(markers.names) == sorted(NAMES)
    np.testing.assert_array_equal(markers.points[:, [markers.names.index(name) for name in NAMES]], POINTS)
    np.testing.assert_array_equal(markers.frame_numbers, first + np.arange(40))
    np.testing.assert_allclose(np.diff(markers.time), 1.0 / rate)
    assert markers.time[0] == pytest.approx(first / rate, abs=1e-3)


def test_a_model_s_markers_stand_in_for_those_that_were_not_exported(saved):
    markers = read_markers(saved(motive_text(marker_tracks(NAMES, POINTS, "Bone Marker")), ".csv"))
    np.testing.assert_array_equal(markers.points, POINTS)


def test_thousands_of_unlabelled_fragments_do_not_count_against_the_limit(saved):
    fragments = marker_tracks([f"Unlabeled {n}" for n in range(3000)], np.full((4, 3000, 3), np.nan))
    assert read_markers(saved(motive_text(marker_tracks(NAMES, POINTS[:4]) + fragments), ".csv")).names == NAMES


@pytest.mark.parametrize(
    ("ending", "change", "message"),
    [
        (".tsv", lambda text: "name\tmass\nAnn\t60\n", "not a Qualisys TSV.*NO_OF_FRAMES"),
        (".tsv", lambda text: text[text.index("\n1\t") :], "Include TSV header"),
        (".tsv", lambda text: text.replace("\t3D", "\t6D"), "rigid bodies"),
        (".tsv", lambda text: text.replace("\t3D", "\t2D"), "2D data"),
        (".tsv", lambda text: text.replace("\t3D", "\tForce"), "--forces"),
        (".tsv", lambda text: "NO_OF_FRAMES\t1\nSOLVER\tSports\nFrame\tTime\tHips\tQX\n1\t0\t\t0\n", "skeleton"),
        (".tsv", lambda text: text.replace("FREQUENCY\t100", "FREQUENCY\t50"), "50 frames a second"),
        (".tsv", lambda text: text[: text.index("\n30\t") - 2], "cut off in frame 29 of 40"),
        (".tsv", lambda text: text.replace("\t0.20000", "\t0.20000\t1"), "line 32 has more"),
        (".tsv", lambda text: text.encode("utf-16"), "UTF-16"),
        (".tsv", lambda text: text + "\n" * 1_100_000, "limit"),
        (".tsv", lambda text: qualisys_text([f"M{n}" for n in range(1001)], np.ones((2, 1001, 3))), "limit"),
        (".csv", lambda text: "time,left_foot_force_z\n0,1\n", "not a Motive CSV.*Format Version"),
        (".csv", lambda text: text.replace(",Marker", ",Rigid Body"), "no labelled marker.*rigid body"),
        (".csv", lambda text: text.replace("\nFrame,", "\nMocapFrame,"), "--forces"),
        (".csv", lambda text: text[: text.index("\n30,") - 2], "cut off in frame 30 of 40"),
        (".csv", lambda text: text[:400], "cut off"),
        (".csv", lambda text: text.replace(".", ","), "more than the 11 values"),
        (".csv", lambda text: "x" * 10**7, "limit"),
    ],
)
def test_another_or_a_damaged_file_is_refused_with_its_cause(saved, ending, change, message):
    with pytest.raises(UnreadableFile, match=message):
        read_markers(saved(change(TEXTS[ending]), ending))


def test_a_folder_s_other_tables_are_told_from_recordings(saved, tmp_path):
    assert is_qualisys_markers(saved(TEXTS[".tsv"], ".tsv"))
    assert is_motive_export(saved(TEXTS[".csv"], ".csv"))
    others = [TEXTS[".tsv"].replace("\t3D", "\tForce"), TEXTS[".csv"].replace("\nFrame,", "\nMocapFrame,")]
    for text in [*others, "", "frame,time,force\n1,0,3\n", b"\0\xff" * 99]:
        assert not is_qualisys_markers(saved(text, ".tsv"))
        assert not is_motive_export(saved(text, ".csv"))
    assert not is_motive_export(tmp_path / "absent.csv")


@pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")
@pytest.mark.parametrize(
    "name",
    [
        "qualisys_export.tsv",
        "motive_export.csv",
        "segment_poses_only.c3d",
        "extra_unnamed_columns.trc",
        "numframes_larger.trc",
        "first_frame_725.c3d",
    ],
)
def test_the_feet_carry_the_weight_in_each_kind_of_file(cases, name):
    result = kinodyn.estimate(cases / "files" / name, 70.0)
    assert np.nanmean(result.forces.force[..., 2].sum(axis=1)) == pytest.approx(result.body.weight, rel=0.05)
    assert (result.motion.frame_numbers[0] == 725) == ("725" in name)
