"""What a saved bag gives a viewer such as Foxglove to draw."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
import trimesh
from rosbags.interfaces import QosDurability
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.contact.scene import Box, Mesh, Scene
from kinodyn.formats.bag.drawing.marker import Action
from kinodyn.formats.bag.drawing.schedule import SceneSchedule
from kinodyn.formats.bag.messages import nanoseconds, xyz
from kinodyn.formats.bag.storage import open_bag


def topics_of(path):
    """Return each topic's messages, and the names of the latched ones."""
    with open_bag(path) as bag:
        connections = bag.reader.connections
        latched = {
            each.topic
            for each in connections
            if any(qos.durability == QosDurability.TRANSIENT_LOCAL for qos in each.ext.offered_qos_profiles)
        }
        return {each.topic: list(bag.messages([each])) for each in connections}, latched


def origins_in_world(transforms):
    frames = {"world": (np.zeros(3), Rotation.identity())}
    for each in transforms:
        origin, parent_to_world = frames[each.header.frame_id]
        turn = Rotation.from_quat([*xyz(each.transform.rotation), each.transform.rotation.w])
        child_origin = origin + parent_to_world.apply(xyz(each.transform.translation))
        frames[each.child_frame_id] = child_origin, parent_to_world * turn
    return {name: origin for name, (origin, _) in frames.items()}


@pytest.mark.parametrize("ending", [".mcap", ".db3"])
def test_a_bag_places_every_link_of_its_urdf_and_draws_the_forces_and_the_scene(stroll, tmp_path, ending):
    trimesh.creation.box().export(tmp_path / "step.stl")
    table = Box(name="table", center=(9.0, 0.0, 0.5), size=(1.0, 1.0, 1.0))
    scene = Scene(surfaces=(table, Mesh(name="step", file=tmp_path / "step.stl", position=(5.0, 5.0, 0.0))))
    motion = replace(stroll.motion, positions=stroll.motion.positions.copy())
    forces = stroll.forces[np.arange(len(motion))]
    motion.positions[200:230] = np.nan
    forces.forget(np.arange(200, 230))
    path = tmp_path / f"walk{ending}"
    kinodyn.Result(motion, stroll.body, forces, {"scene": scene.to_yaml()}).save(path)
    topics, latched = topics_of(path)
    assert latched == {"/session", "/robot_description", "/scene_markers"}
    np.testing.assert_array_equal(kinodyn.read_motion(path).positions, motion.positions)

    rows = [round(nanoseconds(each.transforms[0].header.stamp) / 1e7) for each in topics["/tf"]]
    assert len(rows) == len(topics["/joint_states"]) == 106 and not set(rows) & set(range(200, 230))
    origins = origins_in_world(topics["/tf"][rows.index(150)].transforms)
    model = pin.buildModelFromXML(topics["/robot_description"][0].data)
    assert {frame.name for frame in model.frames if frame.type == pin.BODY} == origins.keys() - {"world"}
    np.testing.assert_allclose([origins[name] for name in kinodyn.SEGMENTS], motion.positions[150], atol=1e-6)

    on_screen = {}
    for array in topics["/markers"]:
        for marker in array.markers:
            if marker.action == Action.DELETE:
                del on_screen[marker.ns, marker.id]
            else:
                on_screen[marker.ns, marker.id] = marker
        row = round(nanoseconds(array.markers[0].header.stamp) / 1e7)
        arrows = {site: marker.points for (kind, site), marker in on_screen.items() if kind == "force"}
        assert sorted(arrows) == np.flatnonzero(forces.in_contact[row] == 1.0).tolist()
        for site, (tail, tip) in arrows.items():
            np.testing.assert_allclose(1000.0 * np.subtract(xyz(tip), xyz(tail)), forces.force[row, site], atol=1e-6)

    clearing, box, mesh = topics["/scene_markers"][0].markers
    assert clearing.action == Action.DELETE_ALL and xyz(box.pose.position) == table.center and len(mesh.points) == 36


def test_a_mesh_that_has_gone_does_not_cost_the_result(stroll, tmp_path):
    scene = Scene(surfaces=(Mesh(name="step", file=tmp_path / "gone.stl"),))
    with pytest.warns(kinodyn.KinodynWarning, match="the bag shows no meshes"):
        replace(stroll, settings={"scene": scene.to_yaml()}).save(tmp_path / "walk.mcap")
    assert len(topics_of(tmp_path / "walk.mcap")[0]["/contact_forces"]) == len(stroll.forces)


def test_a_large_scene_is_repeated_rarely_but_comes_back_soon_after_a_reset():
    schedule = SceneSchedule()
    schedule.note_change()
    assert schedule.due_at < 0.0
    schedule.note_sent(0.0, 1000, is_empty=False)
    assert schedule.due_at == 2.0
    schedule.note_sent(2.0, 1_400_000, is_empty=False)
    assert schedule.due_at == 72.0
    schedule.note_reset(10.0)
    assert schedule.due_at == 10.5
