"""The library reads and builds a capture system's messages without rclpy, and must agree with it to the byte."""

from importlib import import_module

import numpy as np
import pytest
from geometry_msgs.msg import Point
from kinodyn_nodes.common.messages import numbers
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray, UVCoordinate

from kinodyn import Body, Skeleton
from kinodyn.formats.bag.messages import Messages
from kinodyn.formats.bag.points.labels import as_sent
from kinodyn.formats.bag.points.marker_array import read_marker_array
from kinodyn.formats.bag.points.pose_array import read_pose_array
from kinodyn.formats.bag.points.rehearsal import rehearse, rehearse_motion, restamp, write_rehearsal
from kinodyn.formats.bag.points.tf import SkeletonFrames
from kinodyn.formats.bag.storage import BAG, serialize
from kinodyn.synthetic.gait import walk

STAMP = 1_700_000_000_123_456_789


def ros_class(name):
    package, _, message = name.split("/")
    return getattr(import_module(f"{package}.msg"), message)


def test_markers_that_rclpy_serialises_are_read_whatever_else_they_carry():
    rng = np.random.default_rng(0)
    for count in range(20):
        points = rng.normal(size=(count, 3))
        markers = [Marker(action=Marker.DELETEALL), Marker(type=Marker.LINE_STRIP, points=[Point()] * count)]
        for number, (x, y, z) in enumerate(points.tolist()):
            marker = Marker(id=number, ns="n" * rng.integers(9), text=f"é{number}", mesh_resource="m" * rng.integers(9))
            marker.header.stamp.sec, marker.header.stamp.nanosec = divmod(STAMP, 10**9)
            marker.pose.position = Point(x=x, y=y, z=z)
            marker.colors = [ColorRGBA()] * rng.integers(3)
            marker.uv_coordinates = [UVCoordinate()] * rng.integers(3)
            marker.texture.data = bytes(int(rng.integers(9)))
            marker.mesh_file.data = bytes(int(rng.integers(9)))
            markers.append(marker)
        (frame,) = read_marker_array(serialize_message(MarkerArray(markers=markers)))
        assert frame.stamp == (STAMP if count else 0)
        assert tuple(map(as_sent, frame.labels)) == tuple(f"é{number}" for number in range(count))
        np.testing.assert_array_equal(frame.points, points)


@pytest.mark.parametrize("source", ["markers", "joints", "tf"])
def test_a_rehearsal_is_the_same_with_rclpy_s_classes_as_in_a_bag(source, tmp_path):
    motion, _ = walk(Body.from_skeleton(Skeleton.from_height(1.75), 70.0), steps=2, rate=20.0)
    write_rehearsal(tmp_path / "bag.mcap", rehearse_motion(motion[:4], source, BAG))
    *_, (_, _, stored) = rehearse_motion(motion[:4], source, BAG)
    *_, (_, _, message) = rehearse(tmp_path / "bag.mcap", source, Messages(ros_class, numbers))
    restamp(stored, STAMP)
    restamp(message, STAMP)
    if source == "tf":
        (frame,) = SkeletonFrames().read(deserialize_message(serialize(stored), type(message)))
        (found,) = SkeletonFrames().read(deserialize_message(serialize_message(message), type(message)))
    else:
        read = read_marker_array if source == "markers" else read_pose_array
        (frame,) = read(serialize(stored))
        (found,) = read(serialize_message(message))
    assert (found.stamp, found.labels) == (STAMP, frame.labels)
    np.testing.assert_array_equal(found.points, frame.points)
