import numpy as np
import pinocchio as pin
import trimesh
from kinodyn_nodes.common.topics import FORCES
from kinodyn_nodes.nodes import visualizer
from kinodyn_nodes.nodes.player import CLOCK

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.formats.bag.messages import forces_of, nanoseconds
from kinodyn.sources.replay.timeline import LAP_GAP
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact


def test_a_looping_file_is_estimated_and_shown_with_the_urdf_on_its_segments(graph, stroll, tmp_path):
    stroll.save(tmp_path / "walk.bvh")
    expected = kinodyn.estimate(tmp_path / "walk.bvh", 70.0, live=True)
    scene = tmp_path / "scene.yaml"
    scene.write_text("surfaces: [{name: t, kind: box, center: [9, 9, 1], size: [1, 1, 1]}]")
    forces = graph.listen(FORCES)
    clock = graph.listen(CLOCK)
    description = graph.listen(visualizer.DESCRIPTION)
    joints = graph.listen(visualizer.JOINT_STATES)
    tf = graph.listen(visualizer.TF)
    markers = graph.listen(visualizer.MARKERS)
    surfaces = graph.listen(visualizer.SCENE_MARKERS)
    graph.replay(tmp_path / "walk.bvh", mass=70, loop=True, rate=1.5, scene=scene)
    graph.wait(lambda: len(forces) >= 2 * 381 and len(joints) > 381)
    np.testing.assert_allclose(forces_of(forces[:762]).force, np.tile(expected.forces.force, (2, 1, 1)), atol=1e-6)
    assert (np.diff([nanoseconds(each.header.stamp) for each in forces]) > 0).all()
    assert clock and surfaces[-1].markers[-1].pose.position.x == 9.0
    drawn = {marker.ns for each in markers for marker in each.markers}
    assert drawn == {"force", "torque", "center_of_pressure", "center_of_mass", "friction_cone"}
    assert {each.child_frame_id for each in tf[-1].transforms} >= set(kinodyn.SEGMENTS)

    def states_of_frame_150():
        """Of any lap, since a visualizer that falls behind leaves out some states, or their efforts."""
        lap = 3_800_000_000 + LAP_GAP
        return [each for each in joints if each.effort and nanoseconds(each.header.stamp) % lap == 1_500_000_000]

    state, *_ = graph.wait(states_of_frame_150)
    model = pin.buildModelFromXML(description[-1].data)
    angles = dict(zip(state.name, state.position, strict=True))
    data = model.createData()
    q = pin.integrate(model, pin.neutral(model), np.array([angles[name] for name in model.names[1:]]))
    pin.framesForwardKinematics(model, data, q)
    in_pelvis = np.array([data.oMf[model.getFrameId(name)].translation for name in kinodyn.SEGMENTS])
    in_world = expected.motion.positions[150, 0] + in_pelvis @ expected.motion.rotations()[150, 0].T
    np.testing.assert_allclose(in_world, expected.motion.positions[150], atol=1e-5)
    assert 20.0 < np.abs(state.effort).max() < 300.0


def test_a_mesh_beside_its_scene_bears_the_seat_and_is_drawn(graph, stroll, tmp_path):
    motion, boxes, _ = simulate_multi_contact(stroll.body, "seat", rate=50.0)
    expected = kinodyn.estimate(motion[:150], 70.0, scene=boxes, live=True)
    expected.save(tmp_path / "sit.bvh")
    (seat,) = boxes.surfaces
    trimesh.creation.box(1000.0 * np.array(seat.size)).export(tmp_path / "seat.stl")
    scene = tmp_path / "scene.yaml"
    scene.write_text(f"surfaces: [{{kind: mesh, file: seat.stl, unit: mm, position: {list(seat.center)}}}]")
    forces = graph.listen(FORCES)
    markers = graph.listen(visualizer.MARKERS)
    surfaces = graph.listen(visualizer.SCENE_MARKERS)
    graph.replay(tmp_path / "sit.bvh", mass=70, loop=True, scene=scene)
    graph.wait(lambda: len(forces) >= 150 and surfaces)

    np.testing.assert_allclose(forces_of(forces[:150]).force, expected.forces.force, atol=5.0)
    arrows = {marker.id for each in markers for marker in each.markers if marker.ns == "force" and marker.points}
    assert SITES.index("seat") in arrows
    drawn = surfaces[0].markers[-1]
    corners = np.array([[point.x, point.y, point.z] for point in drawn.points])
    assert drawn.type == drawn.TRIANGLE_LIST and len(corners) == 36
    np.testing.assert_allclose(np.ptp(corners, axis=0), seat.size, atol=1e-6)
    assert drawn.pose.position.z == seat.center[2]
