import json
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import InvalidInput, KinodynError, UnreadableFile, UnusableMotion, read_motion
from kinodyn.body.segments import INDEX
from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.formats.osim import model as model_module
from kinodyn.formats.osim.clock import distinct_rows, unrounded
from kinodyn.formats.osim.reader import holds_joint_angles
from kinodyn.formats.osim.table import read_columns, read_header

TO_OPENSIM = Rotation.from_euler("x", -90, degrees=True)

# Each body's parent, and the segment that it stands for.
BODIES = {"pelvis": ("ground", "pelvis"), "torso": ("pelvis", "t8")}
for s, side in (("r", "right"), ("l", "left")):
    BODIES |= {
        f"femur_{s}": ("pelvis", f"{side}_upper_leg"),
        f"tibia_{s}": (f"femur_{s}", f"{side}_lower_leg"),
        f"calcn_{s}": (f"tibia_{s}", f"{side}_foot"),
        f"toes_{s}": (f"calcn_{s}", f"{side}_toe"),
        f"humerus_{s}": ("torso", f"{side}_upper_arm"),
        f"ulna_{s}": (f"humerus_{s}", f"{side}_forearm"),
        f"hand_{s}": (f"ulna_{s}", f"{side}_hand"),
    }

# Every joint turns about X, Y and Z. The left knee's flexion follows a coordinate of the kneecap, the right ankle
# is locked, the right hip is clamped, and no geometry file exists.
BUILD_MODELS = """
import json
import opensim as osim

def build(joints, path):
    model = osim.Model()
    frames = {"ground": model.getGround()}
    for name, (parent, offset) in joints.items():
        frames[name] = osim.Body(name, 30.0 if name == "torso" else 1.0, osim.Vec3(0), osim.Inertia(1.0))
        frames[name].attachGeometry(osim.Mesh("absent.vtp"))
        kind = osim.FreeJoint if name == "pelvis" else osim.GimbalJoint
        zero = osim.Vec3(0)
        joint = kind("to_" + name, frames[parent], osim.Vec3(*offset), zero, frames[name], zero, zero)
        for at, axis in enumerate(["x", "y", "z", "tx", "ty", "tz"][: joint.numCoordinates()]):
            coordinate = joint.upd_coordinates(at)
            coordinate.setName(f"{name}_{axis}")
            coordinate.set_locked(name == "calcn_r")
            if name == "femur_r":
                coordinate.setRangeMin(-0.01)
                coordinate.setRangeMax(0.01)
                coordinate.set_clamped(True)
        model.addBody(frames[name])
        model.addJoint(joint)
    coupler = osim.CoordinateCouplerConstraint()
    drivers = osim.ArrayStr()
    drivers.append("patella_l_z")
    coupler.setIndependentCoordinateNames(drivers)
    coupler.setDependentCoordinateName("tibia_l_z")
    coupler.setFunction(osim.LinearFunction(2.0, 0.0))
    model.addConstraint(coupler)
    model.finalizeConnections()
    model.printToXML(path)
    return model

joints = json.load(open("joints.json"))
model = build(joints, "whole.osim")
open("floor.obj", "w").write("v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nv 0 0 1\\nf 1 3 2\\nf 1 2 4\\nf 1 4 3\\nf 2 3 4\\n")
model.addContactGeometry(osim.ContactMesh("floor.obj", osim.Vec3(0), osim.Vec3(0), model.getGround(), "floor"))
model.finalizeConnections()
model.printToXML("with_mesh.osim")
build({name: joint for name, joint in joints.items() if name[:2] not in ("hu", "ul", "ha")}, "armless.osim")
"""


@pytest.fixture(scope="module")
def motion(stroll):
    return stroll.motion[60:260]


@pytest.fixture(scope="module")
def models(motion, tmp_path_factory):
    if find_spec("opensim") is None:
        pytest.skip("the opensim extra is not installed")
    folder = tmp_path_factory.mktemp("models")
    rest = {name: TO_OPENSIM.apply(motion.skeleton.t_pose[INDEX[segment]]) for name, (_, segment) in BODIES.items()}
    rest["ground"] = rest["pelvis"]
    joints = {name: (parent, (rest[name] - rest[parent]).tolist()) for name, (parent, _) in BODIES.items()}
    (folder / "joints.json").write_text(json.dumps(joints | {"patella_l": ("femur_l", [0.05, -0.4, 0.0])}))
    subprocess.run([sys.executable, "-c", BUILD_MODELS], cwd=folder, check=True, capture_output=True)
    (folder / "floor.obj").unlink()
    return folder


def angles_of(motion, world=TO_OPENSIM):
    """Return each coordinate's values by its name, in rad and m."""
    turns = {"ground": Rotation.identity()}
    columns = {"time": motion.time}
    for name, (parent, segment) in BODIES.items():
        turns[name] = world * Rotation.from_quat(motion.orientations[:, INDEX[segment]]) * TO_OPENSIM.inv()
        angles = (turns[parent].inv() * turns[name]).as_euler("XYZ")
        columns |= {f"{name}_{axis}": angle for axis, angle in zip("xyz", angles.T, strict=True)}
    columns |= {
        f"pelvis_t{axis}": path for axis, path in zip("xyz", world.apply(motion.positions[:, 0]).T, strict=True)
    }
    columns["patella_l_z"] = columns.pop("tibia_l_z") / 2.0
    return columns


def text_of(columns, *, degrees=True, title="Coordinates", spelling="{}"):
    names = [name if name == "time" else spelling.format(name) for name in columns]
    is_angle = [degrees and name[-2:] in ("_x", "_y", "_z") for name in columns]
    table = np.column_stack(list(columns.values()))
    rows = ["\t".join(f"{value:14.8f}" for value in row) for row in np.where(is_angle, np.degrees(table), table)]
    header = [title, "version=1", f"inDegrees={'yes' if degrees else 'no'}", "", "endheader", "\t".join(names)]
    return "\n".join([*header, *rows, ""])


@pytest.fixture(scope="module")
def angles(motion):
    return angles_of(motion)


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "ik.mot").write_bytes(text.encode())
        return tmp_path / "ik.mot"

    return write


def test_angles_give_the_motion_and_its_forces_without_noise_or_a_log(
    motion, angles, models, written, monkeypatch, capfd
):
    path = written(text_of(angles))
    monkeypatch.chdir(path.parent)
    result = kinodyn.estimate(path, 70.0, osim=models / "whole.osim")
    limbs = [INDEX[segment] for _, segment in BODIES.values() if segment != "t8"]
    np.testing.assert_allclose(result.motion.positions[:, limbs], motion.positions[:, limbs], atol=0.02)
    np.testing.assert_allclose(result.motion.time, motion.time, atol=1e-7)
    assert np.abs(result.forces.force - kinodyn.estimate(motion, 70.0).forces.force)[:, :2].mean() < 4.0
    assert (result.motion.up_axis, result.motion.notes) == ("y", ())
    assert list(path.parent.iterdir()) == [path]
    assert capfd.readouterr().out == ""


def test_states_in_radians_are_read_with_what_they_and_the_model_lack(motion, angles, models, written):
    columns = {name: values.copy() for name, values in angles.items() if name != "torso_y"}
    columns["femur_l_x"][20:50] = np.nan
    columns["tibia_r_z"][100:130] = 1.5
    path = written(text_of(columns, degrees=False, spelling="/jointset/joint/{}/value"))
    found = read_motion(path, osim=models / "armless.osim", height=1.5)
    assert np.flatnonzero(~found.valid).tolist() == [*range(20, 50), *range(100, 130)]
    np.testing.assert_allclose(found.positions[150:, 15:], motion.positions[150:, 15:], atol=0.02)
    for remark in ("default values: torso_y", "30 rows from 1.60 s on bend a knee", "the scaled one", "left arm"):
        assert remark in " ".join(found.notes)


def test_angles_from_markers_with_z_up_are_not_taken_for_a_person_who_lies(motion, models, written):
    path = written(text_of(angles_of(motion, world=Rotation.identity())))
    assert read_motion(path, osim=models / "with_mesh.osim").up_axis == "z"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda angles: text_of(angles).replace("=yes", "=no"), "too large for radians"),
        (lambda angles: text_of(angles, degrees=False).replace("=no", "=yes"), "too small for degrees"),
        (
            lambda angles: text_of(angles).replace("pelvis_tx", "other"),
            "lacks these coordinates of whole.osim: pelvis_tx",
        ),
        (
            lambda angles: text_of(angles | {name: -angles[name] for name in ("tibia_r_z", "patella_l_z")}),
            "opposite senses",
        ),
    ],
)
def test_angles_that_do_not_suit_their_header_or_model_are_refused(angles, models, written, change, message):
    with pytest.raises((UnreadableFile, UnusableMotion), match=message):
        read_motion(written(change(angles)), osim=models / "whole.osim")


def test_a_damaged_model_is_refused_by_name(angles, models, written, tmp_path):
    path = written(text_of(angles))
    (tmp_path / "cut.osim").write_text((models / "whole.osim").read_text()[:5000])
    with pytest.raises(UnreadableFile, match=r"cannot load the model .*cut\.osim"):
        read_motion(path, osim=tmp_path / "cut.osim")
    with pytest.raises(UnreadableFile, match=r"takes an \.osim file"):
        read_motion(path, osim=path)


def test_the_model_and_opensim_are_asked_for(angles, written, monkeypatch):
    path = written(text_of(angles))
    assert holds_joint_angles(path)
    with pytest.raises(InvalidInput, match="--osim"):
        read_motion(path)
    monkeypatch.setattr(model_module, "find_spec", lambda name: None)
    with pytest.raises(InvalidInput, match='"opensim" extra'):
        read_motion(path, osim="subject.osim")


def test_forces_and_speeds_are_not_taken_for_angles(stroll, angles, written, tmp_path):
    stroll.save(tmp_path / "forces.mot")
    for path, message in (
        (tmp_path / "forces.mot", "--measured"),
        (written(text_of(angles, title="Speeds")), "speeds"),
    ):
        assert not holds_joint_angles(path)
        with pytest.raises(UnreadableFile, match=message):
            read_motion(path)
    assert not holds_joint_angles(written("no table"))


def read_whole(path):
    with limits.reading(path), limits.open_text(path) as file:
        header = read_header(file, path)
        return header, np.column_stack(read_columns(file, path, header, range(1, len(header.names)))[:2])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeffMy trial\r\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\n", "\t\t\r"),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\t", ",").replace("\n", ",,\n"),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace(".", ","),
        lambda text: '"' + text.rstrip().replace("\t", '"\t"').replace("\n", '"\n"') + '"',
        str.upper,
    ],
)
def test_any_table_reads_back_however_it_is_saved(written, change):
    rng = np.random.default_rng(0)
    for _ in range(10):
        table = rng.normal(size=rng.integers(2, 9, size=2)) * 10.0 ** rng.integers(-3, 5)
        table[1:, 1:][rng.random(np.subtract(table.shape, 1)) < 0.1] = np.nan
        columns = {"time": table[:, 0]} | {f"q{at}": column for at, column in enumerate(table.T) if at}
        header, found = read_whole(written(change(text_of(columns))))
        assert [name.lower() for name in header.names] == list(columns)
        assert header.setting("indegrees") == "yes"
        np.testing.assert_allclose(found, table, atol=1e-8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_random_damage_to_a_table_is_never_a_crash(motion, written):
    text = text_of(angles_of(motion[:8]))
    tokens = ["", "nan", "1e999", "-1", "\0", "\t", "\n", '"', ";", "time\t", "-nan(ind)"]
    rng = np.random.default_rng(0)
    read = 0
    for _ in range(200):
        start = int(len(text) * rng.random() ** 2)
        path = written(text[:start] + rng.choice(tokens) + text[start + rng.integers(30) :])
        with suppress(KinodynError), limits.reading(path):
            time = read_whole(path)[1][:, 0]
            assert (np.diff(unrounded(time[distinct_rows(time)])) > 0.0).all()
            read += 1
    assert 0 < read < 200


def test_a_cut_off_row_and_too_many_rows_are_refused(angles, written, monkeypatch):
    with pytest.raises(UnreadableFile, match="cut off in frame 200 of 300"):
        read_whole(written(text_of(angles, title="nRows=300")[:-100]))
    monkeypatch.setattr(limits, "MAX_FRAMES", 100)
    with pytest.raises(UnreadableFile, match="limit"):
        read_whole(written(text_of(angles)))


def test_rounded_times_are_evened_out_and_an_integrators_are_thinned():
    exact = np.delete(np.arange(100), [40, 41]) / 60.0
    np.testing.assert_allclose(unrounded(exact.round(3)), exact, atol=5e-5)
    assert distinct_rows(np.array([0.0, 0.0, 1e-5, 0.002, 0.002, 0.005])).tolist() == [0, 3, 5]
    with pytest.raises(Malformed, match="frame rate is 1 Hz"):
        distinct_rows(np.arange(101.0))  # per cent of a gait cycle
