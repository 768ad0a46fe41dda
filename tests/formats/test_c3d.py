import ezc3d
import numpy as np
import pytest

from kinodyn import UnreadableFile
from kinodyn.formats.c3d.reader import read_c3d
from tests.formats.c3d_files import DEC, INTEL, MIPS, c3d_bytes

POINTS = np.random.default_rng(0).uniform(-2000.0, 2000.0, (30, 16, 3)).astype(np.float32)
LEGS = ["LASI", "RASI", *(side + part for side in "LR" for part in ("KNE", "ANK", "TOE"))]


def write(path, labels, points=POINTS, *, analogs=0, **groups):
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [120.0]
    file["parameters"]["POINT"]["UNITS"]["value"] = ["mm"]
    file["parameters"]["POINT"]["LABELS"]["value"] = labels
    file["data"]["points"] = np.vstack([points[:, : len(labels)].T, np.ones((1, len(labels), len(points)))])
    if analogs:
        file["parameters"]["ANALOG"]["RATE"]["value"] = [1200.0]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = [f"F{n}" for n in range(analogs)]
        file["data"]["analogs"] = np.full((1, analogs, 10 * len(points)), 700.0)
    for name, members in groups.items():
        file.add_parameter("POINT", name, members)
    file.write(str(path))
    return path


@pytest.mark.parametrize("analogs", [0, 12])
def test_markers_are_the_same_with_and_without_plate_channels(tmp_path, analogs):
    points = POINTS[:, : len(LEGS)].copy()
    points[3, 2] = np.nan
    markers = read_c3d(write(tmp_path / "a.c3d", LEGS, points, analogs=analogs))
    assert (list(markers.names), markers.unit) == (LEGS, 0.001)
    np.testing.assert_array_equal(markers.points, points)
    np.testing.assert_allclose(markers.time, np.arange(30) / 120.0)


def test_model_outputs_among_the_markers_are_not_read(tmp_path):
    outputs = ["LHip", "LNormalisedGRF", "RKneeMoment", "CentreOfMass", "P_ForcePlate1", "LHJC"]
    path = write(tmp_path / "a.c3d", outputs + LEGS, FORCES=["LHip"], MODELED_MARKERS=["LHJC"])
    markers = read_c3d(path)
    assert list(markers.names) == LEGS
    np.testing.assert_array_equal(markers.points, POINTS[:, len(outputs) : len(outputs + LEGS)])


def test_modelled_markers_are_read_only_if_the_others_cannot_place_the_legs(tmp_path):
    assert list(read_c3d(write(tmp_path / "a.c3d", LEGS, MODELED_MARKERS=["LASI", "RASI"])).names) == LEGS


def test_more_frames_than_the_header_can_count(tmp_path):
    points = np.tile(POINTS[:, :2], (2200, 1, 1))
    np.testing.assert_array_equal(read_c3d(write(tmp_path / "a.c3d", LEGS[:2], points)).points[:66_000], points)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda raw: b"", "empty"),
        (lambda raw: b"PathFileType" * 100, "not a C3D"),
        (lambda raw: raw[:700], "cut off"),
        (lambda raw: raw[:-2000], r"cut off after frame \d+ of 30"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, change, message):
    path = write(tmp_path / "a.c3d", LEGS)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(UnreadableFile, match=message):
        read_c3d(path)


def test_each_lab_s_files_agree_with_ezc3d(recordings):
    paths = {path.relative_to(recordings).parts[0]: path for path in sorted(recordings.rglob("*.c3d"))}
    assert paths
    for path in paths.values():
        ours, theirs = read_c3d(path), ezc3d.c3d(str(path))
        labels = theirs["parameters"]["POINT"]["LABELS"]["value"]
        for name, found in zip(ours.names, ours.points.swapaxes(0, 1), strict=True):
            expected = theirs["data"]["points"][:3, labels.index(name)].T
            expected[~expected.any(axis=1)] = np.nan
            np.testing.assert_allclose(found, expected, rtol=1e-6, err_msg=f"{path.name}: {name}")


def read_built(tmp_path, parameters, points=POINTS, **options):
    (tmp_path / "a.c3d").write_bytes(c3d_bytes(parameters, points, **options))
    return read_c3d(tmp_path / "a.c3d")


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("scale", [-1.0, 0.125])
def test_every_processor_s_floats_and_integers_give_the_same_markers(tmp_path, processor, scale):
    points = np.random.default_rng(processor).integers(-4000, 4000, (7, 300, 3)).astype(float)
    points[2, 280] = np.nan
    names = [f"M{n}" for n in range(300)]
    stale_scale = [0.02]
    parameters = {"POINT:LABELS": names[:255], "POINT:LABELS2": names[255:], "POINT:SCALE": stale_scale}
    markers = read_built(tmp_path, parameters, points, processor=processor, scale=scale)
    assert list(markers.names) == names
    np.testing.assert_array_equal(markers.points, points)


@pytest.mark.parametrize("first", [0, 725, 65_520, 200_000])
def test_frames_keep_the_file_s_numbers(tmp_path, first):
    fields = {"START": first, "END": first + len(POINTS) - 1}
    parameters = {f"TRIAL:ACTUAL_{end}_FIELD": divmod(number, 1 << 16)[::-1] for end, number in fields.items()}
    markers = read_built(tmp_path, parameters | {"POINT:LABELS": LEGS}, first=first)
    np.testing.assert_array_equal(markers.frame_numbers, first + np.arange(len(POINTS)))


def test_several_subjects_prefixes_become_names(tmp_path):
    parameters = {"POINT:LABELS": ["Ann_LASI", "Ann_B_LASI", "Bob:LASI", "*4"]}
    parameters["SUBJECTS:LABEL_PREFIXES"] = ["Ann_", "Ann_B_", "Bob:"]
    assert read_built(tmp_path, parameters).names == ("Ann:LASI", "Ann_B:LASI", "Bob:LASI", "*4")


def test_labels_that_were_shortened_to_the_same_letters_are_told_apart(tmp_path):
    parameters = {"POINT:LABELS": ["RKNE", "RKNE", "RHEE", "RTOE", "RTOE"]}
    parameters["POINT:DESCRIPTIONS"] = ["R.Knee", "R.Knee.Medial", "R.Heel", "a marker", ""]
    assert read_built(tmp_path, parameters).names == ("R.Knee", "R.Knee.Medial", "RHEE", "RTOE", "RTOE")


def test_cortex_s_number_for_an_unseen_marker_is_no_place(tmp_path):
    points = POINTS.copy()
    points[3, 0] = 9_999_999.0
    assert np.isnan(read_built(tmp_path, {"POINT:LABELS": LEGS}, points).points[3, 0]).all()
