"""Bags of a simulated motion with the readings of worn force sensors."""

import shutil
from dataclasses import replace

import numpy as np
import yaml
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Writer
from scipy.spatial.transform import Rotation

import kinodyn

GRAVITY = np.array([0.0, 0.0, -9.81])  # m/s^2
SENSOR_RATE = 100.0  # Hz
WRENCH_STAMPED = "geometry_msgs/msg/WrenchStamped"

SHOES = [{"name": side, "topic": f"/shoes/{side}", "segment": f"{side}_foot"} for side in ("left", "right")]
"""The `sensors` of a rig file."""


def readings_of(truth, sensor):
    """Return the stamps and the readings, shape (m, 6), of a perfect sensor that an entry of a rig describes."""
    motion = truth.motion
    segment = kinodyn.SEGMENTS.index(sensor["segment"])
    site = truth.forces.segments.tolist().index(segment)
    segment_to_world = Rotation.from_quat(motion.orientations[:, segment])
    sensor_to_world = segment_to_world * Rotation.from_euler("xyz", sensor.get("rpy_deg", (0, 0, 0)), degrees=True)
    origin = motion.positions[:, segment] + segment_to_world.apply(sensor.get("position", (0.0, 0.0, 0.0)))

    force = truth.forces.force[:, site]
    torque = truth.forces.moment[:, site] + np.nan_to_num(np.cross(truth.forces.cop[:, site] - origin, force))
    force_with_tool = force + sensor.get("tool_mass", 0.0) * GRAVITY
    readings = np.hstack([sensor_to_world.inv().apply(force_with_tool), sensor_to_world.inv().apply(torque)])
    if sensor.get("reads") == "on_surroundings":
        readings = -readings

    stamps = np.arange(motion.time[0], motion.time[-1] + 1e-9, 1.0 / SENSOR_RATE)
    return stamps, np.column_stack([np.interp(stamps, motion.time, column) for column in readings.T])


def write_sensor_bag(folder, truth, topics, rig=None):
    """Write a bag of the poses and of `topics`, each with its stamps and readings. Return its path.

    Args:
        rig: What a rig file would hold, if the bag is to describe its own sensors.
    """
    saved = folder / "motion.mcap"
    truth.save(saved)
    bag = folder / "sensors"
    shutil.rmtree(bag, ignore_errors=True)
    with AnyReader([saved]) as reader, Writer(bag, version=8) as writer:
        typestore = reader.typestore
        for source in reader.connections:
            if source.topic in ("/session", "/segment_poses"):
                copy = writer.add_connection(source.topic, source.msgtype, typestore=typestore)
                for _, recorded, data in reader.messages([source]):
                    if rig and source.topic == "/session":
                        session = replace(reader.deserialize(data, source.msgtype), rig=yaml.safe_dump(rig))
                        data = typestore.serialize_cdr(session, source.msgtype)
                    writer.write(copy, recorded, data)
        for topic, (stamps, readings) in topics.items():
            connection = writer.add_connection(topic, WRENCH_STAMPED, typestore=typestore)
            for stamp, reading in zip(stamps, readings, strict=True):
                nanoseconds = round(stamp * 1e9)
                message = _wrench_stamped(typestore.types, nanoseconds, reading)
                writer.write(connection, nanoseconds, typestore.serialize_cdr(message, WRENCH_STAMPED))
    return bag


def _wrench_stamped(types, nanoseconds, reading):
    vector = types["geometry_msgs/msg/Vector3"]
    stamp = types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
    header = types["std_msgs/msg/Header"](stamp, "sensor")
    wrench = types["geometry_msgs/msg/Wrench"](vector(*reading[:3]), vector(*reading[3:]))
    return types[WRENCH_STAMPED](header, wrench)
