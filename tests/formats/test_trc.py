import re
from dataclasses import replace

import numpy as np
import pytest

from kinodyn import UnreadableFile, read_motion
from kinodyn.body.segments import INDEX
from kinodyn.formats.trc.reader import read_trc

POINTS = np.random.default_rng(0).uniform(-2000.0, 2000.0, (40, 3, 3)).round(3)
POINTS[5, 1] = POINTS[6, 2] = np.nan
NAMES = ("LASI", "RASI", "SACR")


def trc_text(*, rate=100.0, first=1, digits=5, counted=40, kept=range(40)):
    rows = [
        [f"{first + n}", f"{n / rate:.{digits}f}", *("" if np.isnan(v) else f"{v:.3f}" for v in POINTS[n].flat)]
        for n in kept
    ]
    header = [
        ["PathFileType", "4", "(X/Y/Z)", "walk"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [f"{rate:.0f}", f"{rate:.0f}", f"{counted}", "3", "mm"],
        ["Frame#", "Time", *(cell for name in NAMES for cell in (name, "", ""))],
        ["", "", *(f"{axis}{n}" for n in "123" for axis in "XYZ")],
        [],
    ]
    return "".join("\t".join(cells) + "\n" for cells in header + rows)


def unseen_as(word):
    return lambda text: re.sub(r"(?m)^\d+\t\d\..*", lambda row: re.sub(r"\t(?=\t|$)", f"\t{word}", row[0]), text)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "take.trc").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_trc(tmp_path / "take.trc")

    return read


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.rstrip,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\t\t\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "\ufeffPilot study\n\n" + text,
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", "\t  "),
        lambda text: re.sub(r"[^\t\n]+", r'"\g<0>"', text),
        lambda text: re.sub(r"\t+\n", "\n", text),
        lambda text: re.sub(r"-?\d+\.\d{3}\b", lambda cell: f"{float(cell[0]):.8E}", text),
        lambda text: text.replace("walk", "Müller").encode("cp1252"),
        lambda text: unseen_as("nan")(text).replace("\t", "   "),
        *map(unseen_as, ["NaN", "0.000", "NA", "-1.#IND"]),
    ],
)
def test_every_way_of_saving_gives_the_same_markers(read, change):
    markers = read(change(trc_text()))
    assert (markers.names, markers.unit, markers.notes) == (NAMES, 0.001, ())
    np.testing.assert_array_equal(markers.points, POINTS)
    np.testing.assert_allclose(markers.time, np.arange(40) / 100.0, atol=1e-12)


@pytest.mark.parametrize(("rate", "digits"), [(120.0, 3), (240.0, 2), (60.0, 2)])
def test_a_coarsely_rounded_time_column_does_not_jitter_the_clock(read, rate, digits):
    np.testing.assert_allclose(read(trc_text(rate=rate, digits=digits)).time, np.arange(40) / rate, atol=1e-12)


def test_skipped_frames_stay_missing(read):
    markers = read(trc_text(kept=[*range(10), *range(13, 40)], counted=37))
    assert np.isnan(markers.points[10:13]).all()
    np.testing.assert_array_equal(markers.points[13:], POINTS[13:])


def test_a_trimmed_file_with_its_old_frame_count_is_read(read):
    assert read(trc_text(first=4, counted=44)).notes == ()
    assert "may be cut off" in read(trc_text(counted=44)).notes[0]
    for text in (trc_text(counted=40_000_000), trc_text(counted=80).rstrip()):
        markers = read(text)
        np.testing.assert_array_equal(markers.points, POINTS)
        assert "trimmed" in markers.notes[0]


def test_frames_keep_the_file_s_numbers(read):
    markers = read(trc_text(first=725, kept=[*range(10), *range(13, 40)]))
    np.testing.assert_array_equal(markers.frame_numbers, np.arange(725, 765))


def test_trailing_markers_without_a_name_are_left_out(read):
    text = trc_text().splitlines()
    rows = [row + "\t1.5\t2.5\t3.5" * (n % 4) for n, row in enumerate(text[6:])]
    markers = read("\n".join([*text[:6], *rows, ""]))
    assert markers.names == NAMES
    np.testing.assert_array_equal(markers.points, POINTS)


def test_repeated_labels_keep_their_own_columns(read):
    markers = read(trc_text().replace("SACR", "LASI"))
    assert markers.names == ("LASI", "RASI", "LASI")
    np.testing.assert_array_equal(markers.points, POINTS)


def test_a_header_without_a_rate_leaves_it_to_the_time_column(read):
    np.testing.assert_allclose(read(trc_text().replace("100\t100", "0\t0")).time, np.arange(40) / 100.0, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "empty"),
        (lambda text: "HIERARCHY\nROOT Hips\n", "not a TRC"),
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (lambda text: "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (lambda text: text[:120], "no frames"),
        (lambda text: text[: text.index("\n30\t") - 2], "cut off"),
        (lambda text: text.replace("100\t100", "50\t50"), "50 frames a second, but its time column"),
        (lambda text: text.replace("100\t100", "fast\t100"), "DataRate as 'fast'"),
        (lambda text: text.replace("\t0.20000", "\t0.10000"), "must increase"),
        (lambda text: text.replace("\t0.20000", "\t0.20000\t1"), "line 27 has more"),
        (lambda text: text.replace(f"{POINTS[20, 0, 0]:.3f}", "1,234.5"), "line 27, column 3"),
        (lambda text: text + "\n" * 1_100_000, "limit"),
        (lambda text: text.replace("\t40\t3", "\t40\t30000"), "limit"),
        (lambda text: text + "1" * 10**7, "limit"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(read, change, message):
    with pytest.raises(UnreadableFile, match=message):
        read(change(trc_text()))


def test_real_files_read_without_a_note(recordings):
    paths = sorted(recordings.rglob("*.trc"))
    assert paths
    assert [path for path in paths if read_trc(path).notes] == []


@pytest.mark.parametrize("up_axis", ["z", "y"])
def test_what_is_written_reads_back_with_its_axes_and_gaps(stroll, tmp_path, up_axis):
    positions = stroll.motion.positions.copy()
    positions[100:140] = np.nan
    replace(stroll, motion=replace(stroll.motion, positions=positions, up_axis=up_axis)).save(tmp_path / "a.trc")
    found = read_motion(tmp_path / "a.trc")
    joints = [INDEX[name] for name in ("pelvis", "left_lower_leg", "right_foot", "left_forearm", "right_hand")]
    assert found.up_axis == up_axis
    np.testing.assert_allclose(found.positions[:, joints], positions[:, joints], atol=0.015)
