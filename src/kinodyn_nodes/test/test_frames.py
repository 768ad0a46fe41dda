from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseArray, TransformStamped
from kinodyn_nodes.common.frames import TF
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.recorded import CAPTURES, DRAWINGS
from kinodyn_nodes.common.topics import POSES, SENSOR, WRENCH
from kinodyn_nodes.harness.graph import free_port
from kinodyn_nodes.nodes import recorder
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.formats.bag import storage
from kinodyn.formats.bag.messages import nanoseconds, xyz
from kinodyn.formats.bag.recording import recorded_inputs, samples_of
from kinodyn.measurement.rig import Rig, Sensor

PALM = Sensor(name="palm", topic="ati", segment="right_hand", position=(0.0, -0.07, -0.02), rpy_deg=(180.0, 0.0, 20.0))


def placements(messages, frame):
    """Return a frame's origin and rotation, by stamp."""
    found = (each for message in messages for each in message.transforms if each.child_frame_id == frame)
    return {nanoseconds(each.header.stamp): placement(each) for each in found}


def placement(stamped):
    assert stamped.header.frame_id == "world"
    rotation = stamped.transform.rotation
    return np.array(xyz(stamped.transform.translation)), Rotation.from_quat([*xyz(rotation), rotation.w])


def test_local_wrenches_come_with_their_frames_and_trials_keep_what_is_drawn(graph, stroll, tmp_path):
    (tmp_path / "rig.yaml").write_text(Rig(sensors=(PALM,)).to_yaml())
    (tmp_path / "scene.yaml").write_text("surfaces: [{name: t, kind: box, center: [9, 9, 1], size: [1, 1, 1]}]")
    tf = graph.listen(TF._replace(depth=2000))
    in_world = graph.listen(WRENCH, "/anna/wrench/left_foot")
    local = graph.listen(WRENCH, "/anna/wrench/left_foot/local")
    files = {"rig": tmp_path / "rig.yaml", "scene": tmp_path / "scene.yaml", "folder": tmp_path / "trials"}
    graph.start("pipeline", "/anna", mass=70, port=free_port(), address="127.0.0.1", **files)
    publishers = [
        graph.node.create_publisher(topic.type, name, topic.qos)
        for topic, name in [(POSES, "/anna/segment_poses"), (SENSOR, "/anna/ati"), (CAPTURES[1], "/anna/mocap_joints")]
    ]
    poses, readings, joints = publishers
    foreign_markers = graph.node.create_publisher(PoseArray, "/anna/markers", 10)  # as mocap4ros2's own type is
    fixed = graph.node.create_publisher(TF.type, "/tf_static", DRAWINGS[1].qos)
    fixed.publish(TF.type(transforms=[TransformStamped(child_frame_id="camera")]))
    for _ in range(2):
        graph.status("/anna/cone_correction", "nothing comes")
    graph.wait(lambda: all(publisher.get_subscription_count() for publisher in (*publishers, fixed)))

    def play(samples):
        count = len(local)
        readings.publish(ROS.wrench_stamped(ROS.header(0, "netft"), np.zeros(6)))
        joints.publish(PoseArray())
        foreign_markers.publish(PoseArray())
        for sample in samples:
            poses.publish(ROS.poses(sample, "world"))
        graph.wait(lambda: len(local) == len(in_world) == count + len(samples) - 1)

    samples = list(samples_of(stroll.motion))
    play(samples)
    graph.wait(lambda: len(placements(tf, "anna/left_foot_contact")) == len(local))
    soles = placements(tf, "anna/left_foot_contact")
    for own, released in zip(local, in_world, strict=True):
        assert own.header.frame_id == "anna/left_foot_contact" and own.header.stamp == released.header.stamp
        origin, rotation = soles[nanoseconds(own.header.stamp)]
        force, moment = rotation.apply([xyz(own.wrench.force), xyz(own.wrench.torque)])
        np.testing.assert_allclose(force, xyz(released.wrench.force), atol=1e-6)
        np.testing.assert_allclose(moment + np.cross(origin, force), xyz(released.wrench.torque), atol=1e-6)
    assert max(np.linalg.norm(xyz(each.wrench.torque)) for each in local) < 120.0
    assert not placements(tf, "anna/right_foot_contact")

    for frame in ("anna/palm_sensor", "anna/netft"):
        stamp, (origin, rotation) = max(placements(tf, frame).items())
        row = round(stamp / 1e7)
        expected = PALM.pose(stroll.motion.positions[row], stroll.motion.rotations()[row])
        np.testing.assert_allclose(np.vstack([origin, rotation.as_matrix()]), np.vstack(expected), atol=1e-9)

    # The second trial begins long after the latched messages came.
    second = Path(graph.call(recorder.START, "/anna/start_trial").bag)
    play([*samples[:60], samples[59].ending()])
    graph.status("/anna/recorder", poses=61)
    graph.call(recorder.STOP, "/anna/stop_trial")
    with storage.open_bag(second) as bag:
        decoded = {each.topic: list(bag.messages([each])) for each in bag.reader.connections}
    names = ("robot_description", "markers", "scene_markers", "mocap_joints")
    assert decoded.keys() >= {"/tf", "/tf_static", *(f"/anna/{name}" for name in names)}
    assert "<robot" in decoded["/anna/robot_description"][0].data
    assert {topic for _, topic, _, _ in recorded_inputs(second)} == {"segment_poses", "ati"}
    assert len(kinodyn.read_motion(second)) == 60
