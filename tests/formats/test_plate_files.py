"""Force plates as C3D, Qualisys and Motive store them."""

import re
import tracemalloc

import ezc3d
import numpy as np
import pytest

import kinodyn
from kinodyn import InvalidInput, KinodynWarning, UnreadableFile
from kinodyn.formats import read_markers
from kinodyn.measurement.mismatch import Comparison
from kinodyn.measurement.plates.files import read_plate_file
from kinodyn.measurement.plates.forces import read_plates
from tests.formats.c3d_files import DEC, INTEL, MIPS, c3d_bytes
from tests.formats.exports import marker_tracks, motive_text, qualisys_text
from tests.formats.plates import (
    SAMPLES,
    SENSOR,
    Plate,
    motive_plate_text,
    plate_parameters,
    qualisys_plate_text,
    random_plate,
)


def assert_reads(plates, expected, at=0):
    np.testing.assert_allclose(plates.force[:, at], expected.force, atol=0.01)
    np.testing.assert_allclose(plates.cop[:, at], expected.cop, atol=1e-4)
    np.testing.assert_allclose(plates.moment[:, at], np.outer(expected.free_moment, [0.0, 0.0, 1.0]), atol=0.01)


@pytest.fixture
def c3d(tmp_path):
    def write(readings, parameters, **options):
        analog = readings.reshape(-1, 5, readings.shape[1])
        (tmp_path / "a.c3d").write_bytes(c3d_bytes(parameters, np.ones((len(analog), 1, 3)), analog, **options))
        return tmp_path / "a.c3d"

    return write


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("kind", [1, 2, 3, 4, 5])
def test_each_type_of_c3d_plate_gives_back_its_wrench(c3d, kind, processor):
    plate = random_plate(kind + processor)
    plates = read_plate_file(c3d(*plate_parameters(plate, kind), processor=processor))
    assert_reads(plates, plate)
    np.testing.assert_allclose(plates.time, np.arange(SAMPLES) / 500.0)


@pytest.mark.parametrize(("form", "offset"), [("SIGNED", -12), ("UNSIGNED", 32790)])
def test_integer_channels_are_offset_and_scaled(c3d, form, offset):
    plate = random_plate()
    readings, parameters = plate_parameters(plate, 2)
    scales = np.abs(readings).max(axis=0) / 30_000
    parameters |= {"ANALOG:FORMAT": [form], "ANALOG:OFFSET": [offset] * 6}
    parameters |= {"ANALOG:SCALE": scales / 2.0, "ANALOG:GEN_SCALE": [2.0]}
    plates = read_plate_file(c3d(readings / scales + offset, parameters, scale=0.1))
    np.testing.assert_allclose(plates.force[:, 0], plate.force, atol=0.05)


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_a_c3d_s_plates_need_few_of_the_parameters(c3d, kind):
    plate = random_plate()
    readings, parameters = plate_parameters(plate, kind)
    for name in ("POINT:UNITS", "ANALOG:OFFSET", "FORCE_PLATFORM:CAL_MATRIX"):
        del parameters[name]
    assert_reads(read_plate_file(c3d(readings, parameters | {"ANALOG:RATE": [0.0]})), plate)


@pytest.mark.parametrize("sensor", [SENSOR, np.array([-1.5, 1.0, 0.0])])
def test_an_origin_of_the_opposite_sign_is_noticed(c3d, sensor):
    plate = random_plate()
    force, moment, _ = plate.reaction(about=sensor)
    _, parameters = plate_parameters(plate, 2)
    parameters["FORCE_PLATFORM:ORIGIN"] = [1e3 * sensor]
    assert_reads(read_plate_file(c3d(np.hstack([force, 1e3 * moment]), parameters)), plate)


def test_a_header_that_counts_channels_for_samples_is_overruled(c3d):
    plate = random_plate()
    path = c3d(*plate_parameters(plate, 2), words=6)
    assert_reads(read_plate_file(path), plate)
    np.testing.assert_array_equal(read_markers(path).points, np.ones((12, 1, 3)))
    path.write_bytes(path.read_bytes() + bytes(9000))
    with pytest.raises(UnreadableFile, match="6 analog values in a frame and its parameters 30"):
        read_markers(path)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("TYPE", [7], "type 7"),
        ("USED", [0], "no force plates"),
        ("CORNERS", np.zeros((1, 4, 3)), "corners do not outline"),
        ("CHANNEL", [[1, 2, 3, 4, 5, 60_000]], "channels that the file lacks"),
        ("ORIGIN", [[9000.0, 0.0, -40.0]], "outside its corners"),
        ("ORIGIN", [0.0], "ORIGIN is missing or damaged"),
    ],
)
def test_a_wrongly_described_plate_is_refused_in_little_memory(c3d, name, value, message):
    readings, parameters = plate_parameters(random_plate(), 2)
    path = c3d(readings, parameters | {f"FORCE_PLATFORM:{name}": value, "POINT:FRAMES": [-1]})
    tracemalloc.start()
    with pytest.raises(UnreadableFile, match=message):
        read_plate_file(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**7


def test_one_wrongly_described_plate_does_not_cost_the_others(c3d):
    plate = random_plate()
    readings, parameters = plate_parameters(plate, 2)
    plates = read_plate_file(c3d(readings, parameters | {"FORCE_PLATFORM:USED": [2], "FORCE_PLATFORM:TYPE": [2, 2]}))
    assert_reads(plates, plate)
    assert np.isnan(plates.force[:, 1]).all()
    assert plates.notes[0].startswith("plate 2 is left out")


def test_each_lab_s_plates_agree_with_ezc3d(recordings):
    paths = {path.relative_to(recordings).parts[0]: path for path in sorted(recordings.rglob("*.c3d"))}
    for path in paths.values():
        ours, theirs = read_plate_file(path), ezc3d.c3d(str(path), extract_forceplat_data=True)
        for at, plate in enumerate(theirs["data"]["platform"]):
            unit = 1.0 if plate["unit_position"] == "m" else 1e-3
            pressed = np.linalg.norm(plate["force"], axis=0) > 50.0
            np.testing.assert_allclose(ours.force[:, at], plate["force"].T, atol=1e-6)
            np.testing.assert_allclose(ours.cop[pressed, at], unit * plate["center_of_pressure"].T[pressed], atol=1e-6)
            np.testing.assert_allclose(ours.moment[pressed, at], unit * plate["Tz"].T[pressed], atol=1e-6)


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize("clock", [0, 2])
@pytest.mark.parametrize("column_names", [True, False])
def test_a_qualisys_plate_gives_back_its_wrench_in_either_axes(tmp_path, local, clock, column_names):
    plate = random_plate(clock)
    text = qualisys_plate_text(plate, rate=2400, first=4801, local=local, clock=clock, column_names=column_names)
    (path := tmp_path / "plate.tsv").write_text(text)
    plates = read_plate_file(path)
    assert_reads(plates, plate)
    np.testing.assert_allclose(plates.time, (2.0 if clock else 0.0) + np.arange(SAMPLES) / 2400, atol=1e-9)


def test_a_motive_plate_s_middle_sample_has_its_frame_s_time(tmp_path):
    plate = random_plate()
    (path := tmp_path / "plate.csv").write_text(motive_plate_text(plate, per_frame=5, first=300))
    plates = read_plate_file(path)
    assert_reads(plates, plate)
    np.testing.assert_allclose(plates.time, 3.0 + (np.arange(SAMPLES) - 2) / 500.0, atol=1e-9)


@pytest.mark.parametrize(("name", "write"), [("a_f.tsv", qualisys_plate_text), ("a.csv", motive_plate_text)])
def test_a_plate_s_file_may_have_been_through_a_spreadsheet(tmp_path, name, write):
    plate = random_plate()
    text = re.sub("[\t,]", ";", write(plate)).replace(".", ",").replace("\n", ";;\r\n")
    (path := tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    assert_reads(read_plate_file(path), plate)


def test_any_of_a_trial_s_files_brings_all_its_plates_in_order(tmp_path):
    plates = {number: random_plate(number) for number in (1, 2, 10)}
    for number, plate in plates.items():
        (tmp_path / f"walk (1)_f_{number}.tsv").write_text(qualisys_plate_text(plate))
    (tmp_path / "walk (1)2_f_3.tsv").write_text(qualisys_plate_text(random_plate()))
    (tmp_path / "walk (1).tsv").write_text(qualisys_text(["LASI"], np.ones((3, 1, 3))))
    for name in ("walk (1).tsv", "walk (1)_f_2.tsv"):
        found = read_plate_file(tmp_path / name)
        assert found.force.shape[1] == len(plates)
        for at, plate in enumerate(plates.values()):
            assert_reads(found, plate, at)
    with pytest.raises(UnreadableFile, match=r"no other_f_1\.tsv lies beside it"):
        read_plate_file((tmp_path / "walk (1).tsv").rename(tmp_path / "other.tsv"))


def test_plates_of_different_rates_are_put_on_one_clock(tmp_path):
    plate = random_plate()
    (tmp_path / "a_f_1.tsv").write_text(qualisys_plate_text(plate, rate=500))
    (tmp_path / "a_f_2.tsv").write_text(qualisys_plate_text(plate, rate=1000))
    force = read_plate_file(tmp_path / "a_f_1.tsv").force[:, 1]
    np.testing.assert_allclose(force[: SAMPLES // 2], plate.force[::2], atol=0.01)
    assert np.isnan(force[SAMPLES // 2 :]).all()


@pytest.fixture(scope="module")
def walk(stroll, walk_trc):
    """The stroll's markers in mm, and a plate under each foot."""
    forces = stroll.forces
    markers = read_markers(walk_trc)
    cops = [np.where(np.isnan(cop), np.nanmean(cop, axis=0), cop) for cop in forces.cop.swapaxes(0, 1)[:2]]
    plates = [Plate(forces.force[:, foot], cop, forces.moment[:, foot, 2]) for foot, cop in enumerate(cops)]
    return markers.names, 1e3 * markers.unit * markers.points, plates


def write_take(folder, walk, ending, lost=slice(0)):
    """Export the stroll with its plates, from 2 s into the take."""
    names, points, plates = walk
    if ending == ".tsv":
        files = {f"walk_f_{n}": qualisys_plate_text(plate, rate=100, first=201) for n, plate in enumerate(plates, 1)}
        files["walk"] = qualisys_text(names, points, first=201)
    else:
        texts = [motive_plate_text(plate, first=200, lost=lost) for plate in plates]
        files = {f"walk_forceplate_{n}": text for n, text in enumerate(texts, 1)}
        files["walk"] = motive_text(marker_tracks(names, points), first=200)
    for stem, text in files.items():
        (folder / f"{stem}{ending}").write_text(text)
    return folder / f"walk{ending}"


def write_c3d_take(folder, walk, sign=1.0):
    names, points, plates = walk
    (left, parameters), (right, _) = (plate_parameters(plate, 2) for plate in plates)
    parameters |= {
        "POINT:LABELS": names,
        "ANALOG:SCALE": np.repeat([1.0, sign], 6),
        "ANALOG:OFFSET": [0] * 12,
        "FORCE_PLATFORM:USED": [2],
        "FORCE_PLATFORM:TYPE": [2, 2],
        "FORCE_PLATFORM:CORNERS": [1e3 * plate.corners for plate in plates],
        "FORCE_PLATFORM:ORIGIN": [-1e3 * SENSOR] * 2,
        "FORCE_PLATFORM:CHANNEL": np.arange(12).reshape(2, 6) + 1,
    }
    (folder / "walk.c3d").write_bytes(c3d_bytes(parameters, points, np.hstack([left, right])[:, None], first=725))
    return folder / "walk.c3d"


def assert_measures(result, truth, least=100):
    errors = np.abs(result.forces.force[:, :2] - truth.force[:, :2])
    assert np.isfinite(errors[:, 0, 2]).sum() >= least
    assert np.nanmean(errors) < 4.0
    assert np.nanmax(errors) < 60.0


@pytest.mark.parametrize("ending", [".tsv", ".csv"])
def test_an_export_is_measured_with_the_plates_beside_it(walk, stroll, tmp_path, ending):
    result = kinodyn.measure(write_take(tmp_path, walk, ending), 70.0)
    assert result.settings["plate_feet"] == "LR"
    assert_measures(result, stroll.forces)


def test_samples_that_motive_lost_stay_missing_and_spoil_no_others(walk, stroll, tmp_path):
    result = kinodyn.measure(write_take(tmp_path, walk, ".csv", lost=slice(180, 182)), 70.0)
    assert np.isnan(result.forces.force[180:182, :2, 2].sum(axis=1)).all()
    assert_measures(result, stroll.forces)


def test_a_plate_that_reads_what_the_person_applies_is_reversed(walk, stroll, tmp_path):
    assert_measures(kinodyn.measure(write_c3d_take(tmp_path, walk, sign=-1.0), 70.0), stroll.forces)


def test_a_window_keeps_a_c3d_s_plates_in_step(walk, stroll, tmp_path):
    c3d = write_c3d_take(tmp_path, walk)
    window = stroll.forces[120:281]
    assert_measures(kinodyn.measure(c3d, 70.0, start=1.2, end=2.8), window)
    assert_measures(kinodyn.measure(write_take(tmp_path, walk, ".tsv"), 70.0, forces=c3d, start=3.2, end=4.8), window)
    touching = kinodyn.estimate(c3d, 70.0, contacts="sensors", start=1.2, end=2.8).forces.in_contact
    assert np.mean(touching[:, :2] == window.in_contact[:, :2]) > 0.9


def test_a_wrong_mass_is_blamed_and_not_the_clock(walk, tmp_path):
    path = write_take(tmp_path, walk, ".tsv")
    with pytest.raises(InvalidInput, match=r"about 7[01] kg, not 154; check that the mass is in kg") as refusal:
        kinodyn.measure(path, 154.0)
    assert "clock" not in str(refusal.value)
    with pytest.warns(KinodynWarning, match=r"about 7[01] kg, not 45; check the mass$") as caught:
        kinodyn.measure(path, 45.0)
    assert str(caught[-1].message).count("walk.tsv") == 1


def test_plates_on_another_clock_are_refused_with_both_spans(walk, tmp_path):
    path = write_take(tmp_path, walk, ".tsv")
    path.write_text(qualisys_text(*walk[:2], first=2001))
    with pytest.raises(InvalidInput, match=r"from 2\.00 to 5\.80 s and the motion from 20\.00 to 23\.80 s"):
        kinodyn.measure(path, 70.0)


def test_measure_spares_a_plate_s_file_that_was_not_named(walk, tmp_path, kinodyn_command):
    path = write_take(tmp_path, walk, ".csv")
    sibling = tmp_path / "walk_forceplate_2.csv"
    before = sibling.read_bytes()
    kinodyn_command("measure", path, "--mass", 70, "-o", sibling, refused="input")
    with pytest.raises(InvalidInput, match="input"):
        kinodyn.measure(path, 70.0).save(sibling)
    assert sibling.read_bytes() == before


def test_a_file_of_motion_alone_asks_for_the_forces(walk_trc):
    with pytest.raises(InvalidInput, match=r"holds only motion.*--forces"):
        kinodyn.measure(walk_trc, 70.0)


def test_plates_are_not_matched_to_a_motion_whose_axes_were_mirrored(walk_trc):
    with pytest.raises(InvalidInput, match="right-handed"):
        kinodyn.measure(walk_trc, 70.0, mirrored="axes")


def test_forces_that_trail_the_motion_are_blamed_on_the_clock(stroll):
    time = stroll.motion.time
    bounce = 1.0 + 0.8 * np.sin(2.0 * np.pi * time**2 / 4.0)
    late = np.interp(time - 0.3, time, bounce)
    assert Comparison(time, late, bounce, 70.0).cause() == "they fit when moved 0.30 s earlier; check the clocks"


def test_a_plate_that_was_zeroed_under_a_load_reads_nothing_while_empty(walk, tmp_path):
    plate = walk[2][0]
    shifted = Plate(plate.force - [0.0, 0.0, 70.0], plate.cop, plate.free_moment)
    (path := tmp_path / "a.csv").write_text(motive_plate_text(shifted))
    np.testing.assert_allclose(read_plates(path, "z").force[:, 0], plate.force, atol=1.0)
