"""Meshes as data sets and modelling programs save them."""

import contextlib
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from kinodyn.contact.scene import Mesh, parse_scene, read_scene
from kinodyn.contact.scene.mesh import files
from kinodyn.contact.scene.mesh.outline import creases, thinned
from kinodyn.errors import InvalidInput, KinodynError, UnreadableFile

BOUNDS = np.array([[1.0, 2.0, 0.0], [1.5, 3.0, 0.25]])  # of a step, in m with Z up
Z_UP_TO_Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2.0, [1.0, 0.0, 0.0])
SQUARES = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nv 0 0 1\nv 2 0 1\nv 2 2 1\nv 0 2 1\nf 5 6 7 8\n"


def step():
    return trimesh.creation.box(bounds=BOUNDS)


def exported(mesh, kind):
    content = mesh.export(file_type=kind)
    return content.encode() if isinstance(content, str) else content


def bounds(triangles):
    return np.array([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))])


def area(triangles):
    return trimesh.triangles.area(triangles).sum()


def glb_with(change):
    """Return the step as a GLB whose JSON `change` has altered."""
    content = exported(step(), "glb")
    (length,) = struct.unpack_from("<I", content, 12)
    header = json.loads(content[20 : 20 + length])
    change(header)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    rest = struct.pack("<I4s", len(text), b"JSON") + text + content[20 + length :]
    return content[:8] + struct.pack("<I", 12 + len(rest)) + rest


@pytest.fixture
def read(tmp_path):
    """Return the triangles of a scene that lists one file with some content, and more keys."""

    def run(name, content, keys=""):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (tmp_path / "scene.yaml").write_text(f"surfaces: [{{kind: mesh, file: {name}, {keys}}}]")
        (mesh,) = read_scene(tmp_path / "scene.yaml").surfaces
        return mesh.triangles()

    return run


@pytest.mark.parametrize(("name", "kind"), [("a.obj", "obj"), ("A.STL", "stl"), ("a.Stl", "stl_ascii")])
def test_obj_and_stl_are_in_metres_with_z_up(read, name, kind):
    triangles = read(name, exported(step(), kind))
    assert triangles.shape == (12, 3, 3) and triangles.dtype == np.float64
    np.testing.assert_allclose(bounds(triangles), BOUNDS)


def test_a_glb_has_y_up_and_each_part_where_its_nodes_put_it(read):
    room = trimesh.Scene()
    room.graph.update("floor", matrix=Z_UP_TO_Y_UP)
    room.add_geometry(step(), geom_name="step", node_name="first", parent_node_name="floor")
    room.graph.update("second", "floor", geometry="step", translation=[0.5, 0.0, 0.25])
    room.add_geometry(trimesh.PointCloud([[9.0, 9.0, 9.0]]))
    triangles = read("room.glb", exported(room, "glb"))
    assert len(triangles) == 24
    np.testing.assert_allclose(bounds(triangles), [BOUNDS[0], [2.0, 3.0, 0.5]], atol=1e-6)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("unit: CM, up_axis: Y", BOUNDS),
        ("scale: 1e-2, up_axis: y, position: [0, 0, 1]", BOUNDS + np.array([0.0, 0.0, 1.0])),
        ("unit: cm, up_axis: y, scale: [1, 2, 1]", BOUNDS * [1.0, 1.0, 2.0]),
        ("unit: cm, up_axis: y, yaw_deg: 90", [[-3.0, 1.0, 0.0], [-2.0, 1.5, 0.25]]),
        ("unit: cm, orientation: [0.7071068, 0, 0, 0.7071068], yaw_deg: 90", [[-3.0, 1.0, 0.0], [-2.0, 1.5, 0.25]]),
    ],
)
def test_a_mesh_is_scaled_stood_up_turned_and_moved(read, keys, expected):
    in_file = step().apply_transform(Z_UP_TO_Y_UP).apply_scale(100.0)
    np.testing.assert_allclose(bounds(read("a.obj", exported(in_file, "obj"), keys)), expected, atol=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        SQUARES.replace("\n", "\r\n").encode("utf-8-sig"),
        SQUARES.replace("\n", "\r"),
        SQUARES.replace(" ", "\t").replace("f", "  f"),
        SQUARES.replace("f 1 2 3 4", "f -4 -3 -2 -1").replace("f 5 6 7 8", "f -4 -3 -2 -1"),
        SQUARES.replace("f 1 2 3 4", "vt 0 0\nvn 0 0 1\nusemtl wood\nf 1/1/1 2/1/1 3/1/1 4//1 # floor"),
        SQUARES.replace("f 5 6 7 8", "o top\nf 5 6 7\nf 5 7 \\\n8\nl 1 5"),
        SQUARES.replace("v 1 1 0", "v 1 1 0 0.5 0.5 0.5"),
        f"# Küche\nmtllib absent.mtl\n{SQUARES}".encode("cp1252"),
        SQUARES + "v nan 0 0\nv inf 0 0\nv 0.5 0 0\nf 1 2 9\nf 1 2 10\nf 1 2 11\nf 1 1 2\n",
    ],
    ids=["windows", "mac", "tabs", "relative", "textured", "mixed", "coloured", "latin", "degenerate"],
)
def test_an_obj_reads_the_same_however_it_is_spelled(read, content):
    triangles = read("a.obj", content)
    assert len(triangles) == 4
    assert [area(triangles[(triangles[..., 2] == z).all(axis=1)]) for z in (0.0, 1.0)] == [1.0, 4.0]


@pytest.mark.parametrize("start", range(6))
def test_a_concave_face_keeps_its_notch(read, start):
    corners = np.roll([[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]], start, axis=0)
    assert area(read("a.obj", "".join(f"v {x} {y} 1\n" for x, y in corners) + "f 1 2 3 4 5 6")) == 3.0


def test_a_binary_stl_may_have_any_title(read):
    content = exported(step(), "stl")
    assert len(read("a.stl", "solid Küche".encode("cp1252").ljust(80) + content[80:])) == 12


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", "", "empty"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0", "no face"),
        ("a.obj", SQUARES[:-5], "'f 5 6' is cut off"),
        ("a.obj", SQUARES + "f 1 2 9", "8 vertices"),
        ("a.obj", SQUARES + "f 0 1 2", "'f 0 1 2'"),
        ("a.obj", SQUARES.replace("v 1 1 0", "v 1,0 1,0 0,0"), "'v 1,0 1,0 0,0'"),
        ("a.obj", SQUARES.encode("utf-16"), "UTF-16"),
        ("a.obj", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.stl", exported(step(), "stl")[:-20], "cut off"),
        ("a.stl", exported(step(), "stl_ascii") + exported(step(), "stl_ascii")[:400], "cut off"),
        ("a.glb", exported(step(), "glb")[:-20], "cut off"),
        ("a.glb", SQUARES, "not GLB"),
        ("a.glb", glb_with(lambda header: header.update(extensionsRequired=["KHR_draco_mesh_compression"])), "draco"),
        ("a.glb", glb_with(lambda header: header["buffers"][0].update(uri="scene.yaml")), "refers to other files"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, name, content, message):
    with pytest.raises(UnreadableFile, match=f"{name}: .*{message}"):
        read(name, content)


@pytest.mark.parametrize("kind", ["obj", "stl", "stl_ascii", "glb"])
def test_a_damaged_file_is_read_or_refused(read, kind, request):
    rng = np.random.default_rng(0)
    for number in range(request.config.getoption("--fuzz")):
        content = np.frombuffer(exported(step(), kind), np.uint8).copy()
        content[rng.integers(len(content), size=2)] = rng.choice(list(b"0123456789- \n\xff"), 2)
        with contextlib.suppress(KinodynError):
            assert np.isfinite(read(f"{number}.{kind[:3]}", content.tobytes())).all()


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "bytes"), ("MAX_TRIANGLES", "12 triangles")])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, message):
    monkeypatch.setattr(files, limit, 10)
    with pytest.raises(UnreadableFile, match=f"{message} and the limit is 10"):
        read("a.stl", exported(step(), "stl"))


@pytest.mark.parametrize(("keys", "message"), [("", "1000 units long; give its `unit`"), ("unit: m", "3000 m from")])
def test_a_mesh_in_millimetres_is_not_taken_for_metres(read, keys, message):
    with pytest.raises(InvalidInput, match=message):
        read("a.stl", exported(step().apply_scale(1000.0), "stl"), keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "`file` is missing"),
        ("file: a.ply", "must end in one of .obj"),
        ("file: 'https://example.invalid/a.obj'", "must be a path"),
        ("file: a.obj, unit: yard", "`unit` is 'yard'.*'mm'"),
        ("file: a.obj, scale: 0", "`scale` is 0"),
        ("file: a.obj, orientation: [90, 0, 0, 1]", "unit quaternion"),
    ],
)
def test_a_bad_entry_names_its_key(keys, message):
    with pytest.raises(InvalidInput, match=f"surface 1: .*{message}"):
        parse_scene(f"surfaces: [{{kind: mesh, {keys}}}]")


def test_files_are_found_from_the_scene_and_named_after_it(tmp_path, monkeypatch):
    (tmp_path / "lab/models").mkdir(parents=True)
    step().export(tmp_path / "lab/models/step.obj")
    entries = "\n  - {kind: Mesh, file: models/step.obj}\n  - {kind: mesh, file: models\\step.obj, yaw_deg: 90}"
    (tmp_path / "lab/scene.yaml").write_text(f"surfaces:{entries}")
    monkeypatch.chdir(tmp_path)
    scene = read_scene(Path("lab/scene.yaml"))
    monkeypatch.chdir(tmp_path / "lab/models")
    stored = parse_scene(scene.to_yaml())
    assert stored == scene and [mesh.name for mesh in stored.meshes] == ["step", "step 2"]
    np.testing.assert_allclose(bounds(stored.meshes[0].triangles()), BOUNDS)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(UnreadableFile, match=r"nowhere\.obj: No such file"):
        Mesh(file=tmp_path / "nowhere.obj").triangles()


def test_a_thinned_mesh_keeps_its_shape():
    ball = trimesh.creation.icosphere(5).triangles
    few = thinned(ball, 1000)
    assert 200 < len(few) <= 1000
    assert area(few) == pytest.approx(4.0 * np.pi, rel=0.05)
    np.testing.assert_allclose(np.linalg.norm(few, axis=2), 1.0, atol=0.03)


def test_a_box_is_drawn_by_its_twelve_edges():
    turn = Rotation.from_euler("xyz", [0.1, 0.2, 0.3]).as_matrix()
    edges = creases(step().triangles @ turn.T)
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)
    np.testing.assert_allclose(np.sort(lengths), np.repeat([0.25, 0.5, 1.0], 4))
