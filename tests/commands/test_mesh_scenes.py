"""A scene with a mesh, through an estimate, a bag and a batch."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import kinodyn
from kinodyn.contact.scene import Box, Mesh, Scene
from kinodyn.motion.axes import TO_Z_UP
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


def test_a_walk_on_a_raised_mesh_is_that_on_its_box(stroll, tmp_path):
    stage = Box(name="stage", center=(0.0, 0.0, 0.2), size=(8.0, 8.0, 0.4))
    as_mesh([stage]).export(tmp_path / "stage.obj")
    motion = replace(stroll.motion, positions=stroll.motion.positions + np.array([0.0, 0.0, 0.4]))
    on_box = kinodyn.estimate(motion, 70.0, scene=Scene(surfaces=(stage.model_copy(update={"friction": 0.05}),)))
    on_mesh = kinodyn.estimate(motion, 70.0, scene=Scene(surfaces=(Mesh(file=tmp_path / "stage.obj", friction=0.05),)))
    assert np.nanmax(on_mesh.forces.friction) == 0.05
    np.testing.assert_allclose(on_mesh.forces.force, on_box.forces.force, atol=5.0)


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


def test_a_batch_redoes_a_trial_whose_mesh_has_changed(sitting, lab):
    (lab / "trials.csv").write_text("name,motion,mass_kg,scene\nsit,sit.bvh,70,scene.yaml\n")

    def is_skipped():
        (summary,) = kinodyn.estimate_batch(lab / "trials.csv", lab / "results", jobs=1)
        assert not summary.error
        return summary.skipped

    assert [is_skipped(), is_skipped()] == [False, True]
    as_mesh(sitting.scene.surfaces).subdivide().export(lab / "seat.obj")
    assert not is_skipped()
