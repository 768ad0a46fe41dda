"""Telling a mesh's unit and up axis from the motion, and noticing a mesh that does not fit it."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from kinodyn.contact.scene import Mesh, Scene
from kinodyn.contact.scene.mesh.reading import matched_to_motion
from kinodyn.errors import InvalidInput
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose
from tests.motion.postures import hold

PER_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0}


def scripted(body, kind):
    """Return a script's motion, and its box as a mesh."""
    script = SCRIPTS[kind](body.skeleton, lambda low, high: (low + high) / 2.0, np.array([True, True]))
    time = np.arange(0.0, script.keys[-1][0], 0.02)
    (box,) = script.scene.surfaces
    motion = pose(body.skeleton, time, blend(script.keys, time))
    return motion, trimesh.creation.box(box.size).apply_translation(box.center)


def saved(mesh, path, unit="m", up_axis="z", **keys):
    trimesh.Trimesh(PER_METRE[unit] * mesh.vertices @ TO_Z_UP[up_axis], mesh.faces).export(path)
    return Mesh(file=path, **keys)


@pytest.mark.parametrize("kind", ["seat", "table"])
@pytest.mark.parametrize(
    ("ending", "unit", "up_axis", "is_default"),
    [
        ("obj", "m", "z", True),
        ("glb", "m", "y", True),
        ("obj", "m", "y", False),
        ("obj", "cm", "y", False),
        ("stl", "mm", "z", False),
        ("glb", "m", "z", False),
    ],
)
def test_a_mesh_is_read_so_that_the_person_rests_on_it(body, tmp_path, kind, ending, unit, up_axis, is_default):
    motion, box = scripted(body, kind)
    scene, notes = matched_to_motion(Scene(surfaces=(saved(box, tmp_path / f"a.{ending}", unit, up_axis),)), motion)
    np.testing.assert_allclose(scene.meshes[0].triangles(), box.triangles, atol=1e-6)
    assert [f"in {unit} with {up_axis.upper()} up" in note for note in notes] == [True] * (not is_default)


def test_furniture_that_is_never_touched_is_read_like_the_rest(body, tmp_path):
    motion, seat = scripted(body, "seat")
    shelf = trimesh.creation.box(bounds=[[3.0, 3.0, 0.0], [4.0, 3.5, 2.0]])
    meshes = (saved(shelf, tmp_path / "shelf.obj", "cm", "y"), saved(seat, tmp_path / "seat.obj", "cm", "y"))
    scene, notes = matched_to_motion(Scene(surfaces=meshes), motion)
    np.testing.assert_allclose(scene.meshes[0].triangles(), shelf.triangles, atol=1e-6)
    assert len(notes) == 1


def test_what_the_scene_states_prevails_but_a_misfit_is_noted(body, tmp_path):
    motion, seat = scripted(body, "seat")
    on_its_side = saved(seat, tmp_path / "seat.obj", "m", "y").model_copy(update={"up_axis": "z"})
    scene, (note,) = matched_to_motion(Scene(surfaces=(on_its_side,)), motion)
    assert scene.meshes[0].up_axis == "z"
    assert "never rests on the mesh seat.obj" in note and "`up_axis`" in note


def test_a_large_mesh_without_a_unit_is_refused_unless_it_is_walked_on(stroll, tmp_path):
    field = trimesh.creation.box(bounds=[[-40.0, -40.0, -1.0], [40.0, 40.0, 0.0]])
    scene, notes = matched_to_motion(Scene(surfaces=(saved(field, tmp_path / "field.stl"),)), stroll.motion)
    assert scene.meshes[0].unit == "m" and not notes
    with pytest.raises(InvalidInput, match="give its `unit`"):
        matched_to_motion(Scene(surfaces=(Mesh(file=tmp_path / "field.stl", position=(0, 0, -5)),)), stroll.motion)


def test_walking_through_a_mesh_is_noted(stroll, tmp_path):
    x, y, _ = stroll.motion.positions[190, 0]
    floor = trimesh.creation.box(bounds=[[-5.0, -5.0, -0.1], [5.0, 5.0, 0.0]])
    wall = trimesh.creation.box(bounds=[[x, y - 1.0, 0.0], [x + 0.1, y + 1.0, 2.0]])
    _, (note,) = matched_to_motion(Scene(surfaces=(saved(floor + wall, tmp_path / "room.obj"),)), stroll.motion)
    assert "passes through the mesh room.obj" in note


def test_a_bed_that_is_lain_on_throughout_keeps_its_default_reading(tmp_path):
    lying = hold("supine")
    on_the_bed = replace(lying, positions=lying.positions - [2.0, 3.0, -0.5])
    bed = trimesh.creation.box(bounds=[[-1.1, -0.6, 0.0], [1.1, 0.6, 0.5]])
    scene, notes = matched_to_motion(Scene(surfaces=(saved(bed, tmp_path / "bed.obj"),)), on_the_bed)
    assert scene.meshes[0].up_axis == "z" and not notes


def test_two_readings_that_suit_the_motion_alike_are_asked_about(body, tmp_path):
    motion, seat = scripted(body, "seat")
    top = seat.bounds[1, 2]
    around_its_axis = trimesh.creation.box(bounds=[[-0.55, -top, -top], [-0.15, top, top]])
    with pytest.raises(InvalidInput, match=r"whether the mesh seat\.obj is in cm with Z up or in cm with Y up"):
        matched_to_motion(Scene(surfaces=(saved(around_its_axis, tmp_path / "seat.obj", "cm"),)), motion)
