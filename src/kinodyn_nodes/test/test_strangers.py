from dataclasses import replace

import numpy as np
from kinodyn_nodes.common.diagnostics import ERROR, WARN
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.topics import FORCES, POSES
from kinodyn_nodes.harness.graph import free_port
from kinodyn_nodes.nodes import visualizer
from rclpy.serialization import serialize_message

from kinodyn.formats.bag.messages import forces_of, nanoseconds
from kinodyn.formats.bag.recording import samples_of
from kinodyn.formats.bag.storage import deserialize, typestore
from kinodyn_interfaces import msg

LISTENERS = 2  # the first stage and the visualizer
NO_SKELETON = np.empty((0, 3))


def test_another_program_s_poses_give_the_same_forces_or_the_reason_why_not(graph, stroll):
    forces = graph.listen(FORCES)
    description = graph.listen(visualizer.DESCRIPTION)
    graph.start("pipeline", mass=70, port=free_port(), address="127.0.0.1", max_age=1.0)
    graph.status("/cone_correction", "nothing comes")
    clean = list(samples_of(stroll.motion))

    def publish(publisher, samples):
        graph.wait(lambda: publisher.get_subscription_count() >= LISTENERS)
        for sample in samples:
            publisher.publish(ROS.poses(sample, frame=""))

    def in_millimetres_with_only_a_stamp(sample):
        bare = {"time": 0.0, "sequence": 0, "skeleton": NO_SKELETON}
        return replace(sample, positions=1e3 * sample.positions, stamp=sample.stamp + 5 * 10**9, **bare)

    # The whole recording comes at once, with stamps that are decades old, and none of it is late.
    reliable = graph.node.create_publisher(POSES.type, POSES.name, POSES.qos)
    publish(reliable, map(in_millimetres_with_only_a_stamp, clean))
    graph.wait(lambda: len(forces) == len(stroll.motion) and description)
    np.testing.assert_allclose(forces_of(forces).force, stroll.forces.force, atol=1.0)
    assert [nanoseconds(each.header.stamp) - 5 * 10**9 for each in forces] == [each.stamp for each in clean[:-1]]
    assert forces[0].header.frame_id == "world"

    # The warning goes by a share of one report's frames, so the sound ones above must not count towards it.
    graph.status("/centroidal_features", "nothing comes")
    forces.clear()
    two_people = [replace(clean[100 + 150 * (row % 2) + row], time=row / 100.0, stream=3) for row in range(100)]
    publish(reliable, [*two_people, two_people[-1].ending()])
    assert graph.status("/centroidal_features", "frames are SUSPECT, not valid: the ").level == WARN
    graph.wait(lambda: len(forces) == len(two_people))

    forces.clear()
    publish(reliable, [replace(each, time=0.0, stamp=0, stream=1) for each in clean[:5]])
    assert graph.status("/centroidal_features", "neither header.stamp nor `time`").level == ERROR
    publish(reliable, [replace(each, positions=each.positions / 0.0254, stream=2) for each in clean[:20]])
    graph.status("/centroidal_features", "give metres")
    assert forces and not any(each.valid for each in forces)
    graph.node.destroy_publisher(reliable)

    best_effort = graph.node.create_publisher(POSES.type, POSES.name, POSES._replace(reliable=False).qos)
    wxyz = [replace(each, orientations=np.roll(each.orientations, 1, axis=1)) for each in clean[:30]]

    def comes_through():
        publish(best_effort, wxyz)
        return graph.status("/centroidal_features").message == "estimating; the quaternions are wxyz"

    graph.wait(comes_through)
    graph.wait(lambda: forces[-1].valid)


def test_whatever_rclpy_serialises_of_our_types_can_be_read_from_a_bag():
    for type_name in typestore().types:
        package, _, name = type_name.split("/")
        if package == "kinodyn_interfaces":
            assert deserialize(serialize_message(getattr(msg, name)()), type_name).__msgtype__ == type_name
