"""A scene with a mesh, through an estimate, a bag and a batch."""

import shutil

import numpy as np
import pytest
import trimesh

import kinodyn
from kinodyn.contact.scene import Box, Mesh, Scene
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.synthetic.gait import walk
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

SEAT = 4


def as_mesh(boxes):
    return trimesh.util.concatenate([trimesh.creation.box(box.size).apply_translation(box.center) for box in boxes])


@pytest.fixture(scope="module")
def sitting(body):
    """Two and a half seconds of sitting down on a box."""
    motion, scene, _ = simulate_multi_contact(body, "seat", rate=25.0)
    return kinodyn.estimate(motion[20:85], 70.0, scene=scene)


@pytest.fixture
def lab(sitting, tmp_path):
    """A folder with the seat as a mesh, its scene, and the motion."""
    folder = tmp_path / "lab"
    folder.mkdir()
    as_mesh(sitting.scene.surfaces).export(folder / "seat.obj")
    (folder / "scene.yaml").write_text("surfaces: [{kind: mesh, file: seat.obj}]")
    sitting.save(folder / "sit.bvh")
    return folder


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("kind", ["seat", "table"])
def test_a_mesh_bears_what_its_box_does(body, tmp_path, kind, live):
    motion, scene, _ = simulate_multi_contact(body, kind, rate=25.0)
    as_mesh(scene.surfaces).subdivide().export(tmp_path / "a.stl")
    with_box = kinodyn.estimate(motion, 70.0, scene=scene, live=live).forces
    with_mesh = kinodyn.estimate(motion, 70.0, scene=Scene(surfaces=(Mesh(file=tmp_path / "a.stl"),)), live=live).forces
    assert with_box.force[:, 2:, 2].max() > 50.0
    np.testing.assert_allclose(with_mesh.force, with_box.force, atol=5.0)
    np.testing.assert_array_equal(with_mesh.flags, with_box.flags)


def test_stairs_as_a_mesh_bear_what_their_boxes_do(body, tmp_path):
    motion, truth = walk(body, steps=5, step_length=0.3, rise=0.17)
    pressed = truth.force[:, :2, 2] > 300.0
    cops = truth.cop[:, :2][pressed]
    treads = []
    for height in np.unique(cops[:, 2].round(2))[1:]:
        x = cops[cops[:, 2].round(2) == height, 0]
        center = ((x.min() + x.max()) / 2.0, 0.0, height / 2.0)
        treads.append(Box(name=f"{height}", center=center, size=(0.3, 1.0, height), friction=0.6))
    as_mesh(treads).export(tmp_path / "stairs.obj")
    stairs = Mesh(file=tmp_path / "stairs.obj", friction=0.6)

    on_boxes = kinodyn.estimate(motion, 70.0, scene=Scene(surfaces=tuple(treads))).forces
    on_mesh = kinodyn.estimate(motion, 70.0, scene=Scene(surfaces=(stairs,))).forces
    upstairs = pressed & (truth.cop[:, :2, 2] > 0.1)
    assert np.mean(on_mesh.friction[:, :2][upstairs] == 0.6) > 0.95
    np.testing.assert_allclose(on_mesh.force, on_boxes.force, atol=5.0)


def test_the_command_says_how_it_read_a_mesh_in_centimetres_with_y_up(sitting, lab, kinodyn_command):
    seat = as_mesh(sitting.scene.surfaces)
    trimesh.Trimesh(100.0 * seat.vertices @ TO_Z_UP["y"], seat.faces).export(lab / "seat.obj")
    done = kinodyn_command(
        "estimate", "lab/sit.bvh", "--mass", 70, "--scene", "lab/scene.yaml", "-o", "a.csv", cwd=lab.parent
    )
    assert "seat.obj is taken to be in cm with Y up" in " ".join(done.stderr.split())
    table = np.genfromtxt(lab.parent / "a.csv", delimiter=",", names=True)
    assert table["seat_force_z"].max() > 300.0
    assert not (table["flags"].astype(int) & kinodyn.Flag.ASSUMED_CONTACT).any()


def test_a_bag_finds_its_mesh_beside_it_or_says_what_is_missing(sitting, lab, tmp_path):
    result = kinodyn.estimate(sitting.motion, 70.0, scene=lab / "scene.yaml")
    (tmp_path / "elsewhere").mkdir()
    bag = tmp_path / "elsewhere/sit.mcap"
    result.save(bag)
    mesh = (lab / "seat.obj").read_text()
    shutil.rmtree(lab)

    with pytest.raises(kinodyn.UnreadableFile, match=r"lab/seat\.obj is missing.*beside the bag"):
        kinodyn.estimate(bag)
    assert kinodyn.estimate(bag, scene=sitting.scene).forces.force[:, SEAT, 2].max() > 300.0
    bag.with_name("seat.obj").write_text(mesh)
    np.testing.assert_allclose(kinodyn.estimate(bag).forces.force, result.forces.force, atol=1.0)
    bag.with_name("seat.obj").write_text(mesh + "f 1 2 3\n")
    with pytest.raises(kinodyn.UnreadableFile, match="has changed"):
        kinodyn.estimate(bag)


def test_a_scene_of_plain_keys_may_name_its_mesh_by_a_path(sitting, lab):
    result = kinodyn.estimate(sitting.motion, 70.0, scene={"surfaces": [{"kind": "mesh", "file": lab / "seat.obj"}]})
    np.testing.assert_allclose(result.forces.force, sitting.forces.force, atol=5.0)


def test_a_batch_redoes_a_trial_whose_mesh_has_changed(sitting, lab):
    (lab / "trials.csv").write_text("name,motion,mass_kg,scene\nsit,sit.bvh,70,scene.yaml\n")

    def is_skipped():
        (summary,) = kinodyn.estimate_batch(lab / "trials.csv", lab / "results", jobs=1)
        assert not summary.error
        return summary.skipped

    assert [is_skipped(), is_skipped()] == [False, True]
    as_mesh(sitting.scene.surfaces).subdivide().export(lab / "seat.obj")
    assert not is_skipped()
