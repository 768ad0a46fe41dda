"""A rig: the force sensors that a person wears or holds, and how they are mounted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY
from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.scene import Vector
from kinodyn.contact.sites.geometry import SPHERE_SEGMENTS, SPHERE_SITES
from kinodyn.contact.sites.table import ALL_SITES
from kinodyn.settings import Entry, parse_settings, read_settings


class Sensor(Entry):
    """One six-axis sensor between a segment and the surroundings.

    Attributes:
        topic: Its `geometry_msgs/WrenchStamped`, in the sensor's own axes and about its origin.
        segment: The one of `SEGMENTS` that it is fixed to.
        position: Of that origin in the segment's frame, in m.
        rpy_deg: Roll, pitch and yaw of its axes in the segment's frame, as in URDF but in degrees.
        reads: `on_person` if it reports what the surroundings apply to the person, as a sensor does
            whose tool side faces outwards; `on_surroundings` if it reports the opposite.
        tool_mass: What lies beyond the sensing element, such as a sole or a pad, in kg.
        tool_com: That mass's centre in the sensor's frame, in m.
        threshold: The force above which it counts as touching, in N.
        clock_offset: What to add to its stamps to get the motion's, in s. Found if absent.
    """

    name: str
    topic: str
    segment: str
    position: Vector = (0.0, 0.0, 0.0)
    rpy_deg: Vector = (0.0, 0.0, 0.0)
    reads: Literal["on_person", "on_surroundings"] = "on_person"
    tool_mass: float = Field(default=0.0, ge=0.0, le=50.0)
    tool_com: Vector = (0.0, 0.0, 0.0)
    threshold: float = Field(default=20.0, gt=0.0)
    clock_offset: float | None = None

    @field_validator("segment")
    @classmethod
    def _is_a_segment(cls, segment: str) -> str:
        if segment in SITES and segment not in SEGMENTS:
            raise ValueError(f"that is a site, whose segment is {ALL_SITES[SITES.index(segment)].segment}")
        if segment not in SEGMENTS:
            raise ValueError(f"it must be one of {', '.join(SEGMENTS)}")
        return segment

    @field_validator("position", "tool_com")
    @classmethod
    def _is_in_metres(cls, vector: tuple[float, ...]) -> tuple[float, ...]:
        if np.linalg.norm(vector) > 2.0:
            raise ValueError("it must be in metres, and at most 2")
        return vector

    @property
    def site(self) -> int:
        """The index in `SITES` of the site that the sensor is on. Sensors of one site are summed.

        That is the site which covers its segment, or else the nearest segment towards the pelvis.
        """
        segment = INDEX[self.segment]
        while segment not in SPHERE_SEGMENTS:
            segment = PARENTS[segment]
        return int(SPHERE_SITES[segment == SPHERE_SEGMENTS][0])

    def pose(self, positions: np.ndarray, rotations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return its origin and its rotation to the world, from shapes (..., 23, 3) and (..., 23, 3, 3)."""
        segment_to_world = rotations[..., INDEX[self.segment], :, :]
        sensor_to_segment = Rotation.from_euler("xyz", self.rpy_deg, degrees=True).as_matrix()
        origin_in_world = positions[..., INDEX[self.segment], :] + segment_to_world @ self.position
        return origin_in_world, segment_to_world @ sensor_to_segment

    def to_world(self, reading: np.ndarray, sensor_to_world: np.ndarray) -> np.ndarray:
        """Turn readings (force, torque) into what the surroundings apply, in world axes about its origin."""
        return rotate(sensor_to_world, self._sign * reading - self._tool_weight(sensor_to_world))

    def to_reading(self, wrench_in_world: np.ndarray, sensor_to_world: np.ndarray) -> np.ndarray:
        """Return what it would read without bias: the inverse of `to_world`."""
        in_sensor = rotate(np.swapaxes(sensor_to_world, -1, -2), wrench_in_world)
        return self._sign * (in_sensor + self._tool_weight(sensor_to_world))

    @property
    def _sign(self) -> float:
        return 1.0 if self.reads == "on_person" else -1.0

    def _tool_weight(self, sensor_to_world: np.ndarray) -> np.ndarray:
        weight_in_sensor = -GRAVITY * self.tool_mass * sensor_to_world[..., 2, :]
        return np.concatenate([weight_in_sensor, np.cross(self.tool_com, weight_in_sensor)], axis=-1)


class Rig(Entry):
    """The sensors of one set-up.

    Attributes:
        smoothing: Standard deviation of the Gaussian filter on the forces, in s; the paper's is 0.05.
    """

    version: Literal[1] = 1
    sensors: tuple[Sensor, ...] = Field(min_length=1, max_length=32)
    smoothing: float = Field(default=0.01, ge=0.0, le=1.0)

    @model_validator(mode="after")
    def _sensors_differ(self) -> Self:
        for key in ("name", "topic"):
            values = [getattr(sensor, key) for sensor in self.sensors]
            twice = [value for value in values if values.count(value) > 1]
            if twice:
                raise ValueError(f"two sensors have the `{key}` {twice[0]!r}")
        return self


def forces_now(
    rig: Rig, time: float, positions: np.ndarray, orientations: np.ndarray, readings: Sequence[np.ndarray]
) -> ContactForces:
    """Return the contact forces of one instant, from a pose and a reading of each sensor.

    Args:
        rig: The sensors.
        time: In s.
        positions: Of the segments in the world, in m, shape (23, 3).
        orientations: Of the segments in the world, as xyzw quaternions, shape (23, 4).
        readings: For each sensor, force in N and torque in N m in its own frame, shape (6,).

    Returns:
        One row, in world axes. A site's moment is taken about the origin of its first sensor.
    """
    forces = ContactForces.unknown(np.array([time]), SITES)
    rotations = Rotation.from_quat(orientations).as_matrix()
    for site in {sensor.site for sensor in rig.sensors}:
        own = [(sensor, reading) for sensor, reading in zip(rig.sensors, readings, strict=True) if sensor.site == site]
        first_sensor, _ = own[0]
        point, _ = first_sensor.pose(positions, rotations)
        force = np.zeros(3)
        moment = np.zeros(3)
        for sensor, reading in own:
            origin, sensor_to_world = sensor.pose(positions, rotations)
            wrench = sensor.to_world(reading, sensor_to_world)
            force = force + wrench[:3]
            moment = moment + wrench[3:] + np.cross(origin - point, wrench[:3])
        if np.isfinite(force).all():
            forces.force[0, site] = force
            forces.moment[0, site] = moment
            forces.cop[0, site] = point
            forces.in_contact[0, site] = np.linalg.norm(force) > min(sensor.threshold for sensor, _ in own)
    return forces


def read_rig(path: Path) -> Rig:
    """Read a rig file. A refusal names the entry and the key."""
    return parse_rig(read_settings(path), source=str(path))


def parse_rig(text: str, *, source: str = "rig") -> Rig:
    """Read a rig from YAML text."""
    return parse_settings(Rig, text, source)


def rotate(rotation: np.ndarray, wrench: np.ndarray) -> np.ndarray:
    """Express wrenches, shape (..., 6), in other axes about the same point."""
    halves = wrench.reshape(*wrench.shape[:-1], 2, 3)
    return (halves @ np.swapaxes(rotation, -1, -2)).reshape(wrench.shape)
