"""The project's ROS messages, to and from the library's types, without importing ROS.

Reading needs only a message's attributes. Building needs its class, which `rosbags` supplies for a
bag and `rclpy` for a node.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from math import isnan, nan
from typing import Any, Self

import numpy as np
import yaml

from kinodyn.body.carried import Load
from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.dynamics.held.log import HeldSpan
from kinodyn.errors import InvalidInput
from kinodyn.motion.spatial import add, cross, store, vector_at
from kinodyn.settings import parse_settings

BODY = len(SEGMENTS)
BAG_VERSION = "1"
WORLD = "world"


class PoseStatus(IntEnum):
    """The constants of `SegmentPoses`."""

    OK = 0
    NO_POSE = 1
    UNUSABLE = 2
    END = 3
    SUSPECT = 4


USABLE = (PoseStatus.OK, PoseStatus.SUSPECT)
"""The statuses of a pose that gives forces."""


@dataclass(eq=False)
class PoseSample:
    """A `SegmentPoses` message, with its arrays in rows and its stamps in ns."""

    stamp: int
    stream: int
    sequence: int
    time: float
    status: PoseStatus
    skeleton: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    positions: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    orientations: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))
    linear: np.ndarray = field(default_factory=lambda: np.empty((0, 6)))
    angular: np.ndarray = field(default_factory=lambda: np.empty((0, 6)))
    filled: bool = False
    received: int = 0
    device_counter: int = 0
    device_milliseconds: int = 0
    props: int = 0
    fingers: int = 0

    @classmethod
    def from_message(cls, message: Any) -> Self:
        """Read a message as it is, or refuse one whose arrays do not hold a body. `PoseIntake` checks the rest."""
        try:
            arrays: dict[str, Any] = {
                name: np.asarray(getattr(message, name)).reshape(-1, n) for name, n in _COLUMNS.items()
            }
            status = PoseStatus(message.status)
        except ValueError as error:
            raise InvalidInput(f"not a valid SegmentPoses message: {error}") from None
        rows = min(len(arrays["positions"]), len(arrays["orientations"]))
        if status != PoseStatus.END and (rows < BODY or len(arrays["skeleton"]) not in _SKELETON_ROWS):
            raise InvalidInput(
                f"a SegmentPoses message needs {BODY} poses and {BODY + 4} rows of skeleton, or no skeleton; "
                f"this one has {rows} and {len(arrays['skeleton'])}"
            )
        return cls(
            stamp=nanoseconds(message.header.stamp),
            received=nanoseconds(message.received),
            status=status,
            **arrays,
            **{name: getattr(message, name) for name in _SCALARS},
        )

    def body_pose(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the body's positions and orientations for an estimate: NaN unless they are usable."""
        if self.status in USABLE:
            return self.positions[:BODY], self.orientations[:BODY]
        return np.full((BODY, 3), nan), np.full((BODY, 4), nan)

    def ending(self) -> "PoseSample":
        """Return the message that ends the stream after this sample."""
        return PoseSample(self.stamp, self.stream, self.sequence + 1, self.time, PoseStatus.END)


_SUSPECT = int(Flag.SUSPECT)
_SKELETON_ROWS = (0, BODY, BODY + 4)  # none, without the extremities, and whole
_COLUMNS = {"skeleton": 3, "positions": 3, "orientations": 4, "linear": 6, "angular": 6}
_SCALARS = ("stream", "sequence", "time", "filled", "device_counter", "device_milliseconds", "props", "fingers")


@dataclass(frozen=True)
class Session:
    """A `Session` message. The scene and the rig are the text of their files."""

    mass: float
    subject: str = ""
    height: float | None = None
    sex: str | None = None
    scene: str = ""
    rig: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_message(cls, message: Any) -> Self:
        """Read a message."""
        height = None if isnan(message.height) else message.height
        settings = {each.key: each.value for each in message.settings}
        return cls(message.mass, message.subject, height, message.sex or None, message.scene, message.rig, settings)


def nanoseconds(stamp: Any) -> int:
    """Read a `builtin_interfaces/Time`."""
    return stamp.sec * 10**9 + stamp.nanosec


def stamp_in(data: bytes) -> int:
    """Read the stamp of a serialised message that starts with a header, in ns."""
    is_little_endian = data[1] & 1  # by the four bytes that precede every message
    seconds, nanos = struct.unpack_from("<iI" if is_little_endian else ">iI", data, 4)
    return seconds * 10**9 + nanos


def xyz(vector: Any) -> tuple[float, float, float]:
    """Read a point or a vector."""
    return vector.x, vector.y, vector.z


def skeleton_rows(skeleton: Skeleton) -> np.ndarray:
    """Lay a skeleton out as `SegmentPoses` carries it, shape (27, 3)."""
    return np.vstack([skeleton.offsets, skeleton.head_top, skeleton.fingertip, skeleton.heel, skeleton.toe_tip])


def skeleton_of(rows: np.ndarray) -> Skeleton:
    """The inverse of `skeleton_rows`."""
    is_whole = len(rows) == _SKELETON_ROWS[-1] and (np.abs(rows) < 2.0).all()
    if not is_whole or (skeleton := Skeleton(rows[:BODY], *rows[BODY:])).leg_length < 0.1:
        raise InvalidInput("the skeleton in a SegmentPoses message is not that of a person, in metres")
    return skeleton


def load_of(mass: float, at: str, offset: Sequence[float]) -> Load:
    """Check the fields with which a message or a request describes a load, as a scene's would be."""
    fields = {"mass": float(mass), "at": at, "offset": [float(each) for each in offset] or None}
    return parse_settings(Load, yaml.safe_dump(fields), "the load")


def held_span_of(message: Any) -> HeldSpan:
    """Read a `HeldLoad`."""
    if not message.start <= message.end:
        raise InvalidInput(f"a HeldLoad message starts at {message.start} s and ends at {message.end} s")
    return HeldSpan(message.stream, load_of(message.mass, message.at, message.offset), message.start, message.end)


def forces_of(messages: Sequence[Any]) -> ContactForces:
    """Read `ContactForces` messages that name the same contacts."""
    names = tuple(contact.name for contact in messages[0].contacts)
    forces = ContactForces.unknown(np.array([message.time for message in messages]), names)
    for row, message in enumerate(messages):
        forces.flags[row], forces.com[row] = message.flags, xyz(message.center_of_mass)
        forces.residual[row] = *xyz(message.residual.force), *xyz(message.residual.torque)
        for column, contact in enumerate(message.contacts):
            at = row, column
            forces.in_contact[at] = contact.in_contact if contact.valid else nan
            forces.force[at], forces.moment[at] = xyz(contact.force), xyz(contact.moment)
            forces.cop[at], forces.force_std[at] = xyz(contact.center_of_pressure), contact.force_std
            forces.surface[at], forces.friction[at] = ((*xyz(contact.surface), contact.surface.w), contact.friction)
    return forces


def wrenches_about_origin(forces: ContactForces) -> np.ndarray:
    """Return force and moment about the world's origin, shape (n, k, 6)."""
    fields = (forces.in_contact, forces.force, forces.cop, forces.moment)
    return _about_origin(*(np.ascontiguousarray(each, float) for each in fields))


@kernel
def _about_origin(in_contact: np.ndarray, force: np.ndarray, cop: np.ndarray, moment: np.ndarray) -> np.ndarray:
    wrenches = np.empty((*in_contact.shape, 6))
    for row, contact in np.ndindex(in_contact.shape):
        own_force = vector_at(force[row], contact)
        lever = (0.0, 0.0, 0.0) if in_contact[row, contact] == 0.0 else vector_at(cop[row], contact)
        about_origin = add(vector_at(moment[row], contact), cross(lever, own_force))
        store(wrenches[row], contact, own_force + about_origin)  # the two tuples, joined
    return wrenches


@dataclass(frozen=True)
class Messages:
    """Builds messages.

    Attributes:
        type: Gives the class for a name such as "std_msgs/msg/Header".
        numbers: Turns an array into what those classes take for a `float64[]`.
    """

    type: Callable[[str], Any]
    numbers: Callable[[np.ndarray], Any]

    def time(self, stamp: int) -> Any:
        """Build a `builtin_interfaces/Time` from ns."""
        return self.type("builtin_interfaces/msg/Time")(sec=stamp // 10**9, nanosec=stamp % 10**9)

    def header(self, stamp: int, frame: str) -> Any:
        """Build a `std_msgs/Header`."""
        return self.type("std_msgs/msg/Header")(stamp=self.time(stamp), frame_id=frame)

    def geometry(self, kind: str, values: Sequence[float]) -> Any:
        """Build a `Point`, a `Vector3` or a `Quaternion`."""
        return self.type(f"geometry_msgs/msg/{kind}")(**dict(zip("xyzw", map(float, values), strict=False)))

    def wrench(self, values: Sequence[float]) -> Any:
        """Build a `Wrench` from force and torque."""
        force, torque = self.geometry("Vector3", values[:3]), self.geometry("Vector3", values[3:])
        return self.type("geometry_msgs/msg/Wrench")(force=force, torque=torque)

    def wrench_stamped(self, header: Any, values: Sequence[float]) -> Any:
        """Build a `WrenchStamped`."""
        return self.type("geometry_msgs/msg/WrenchStamped")(header=header, wrench=self.wrench(values))

    def poses(self, sample: PoseSample, frame: str) -> Any:
        """Build a `SegmentPoses`."""
        return self.type("kinodyn_interfaces/msg/SegmentPoses")(
            header=self.header(sample.stamp, frame),
            received=self.time(sample.received),
            status=int(sample.status),
            **{name: self.numbers(getattr(sample, name)) for name in _COLUMNS},
            **{name: getattr(sample, name) for name in _SCALARS},
        )

    def session(self, header: Any, session: Session) -> Any:
        """Build a `Session`."""
        pair = self.type("diagnostic_msgs/msg/KeyValue")
        return self.type("kinodyn_interfaces/msg/Session")(
            header=header,
            subject=session.subject,
            mass=float(session.mass),
            height=float(session.height or nan),
            sex=session.sex or "",
            scene=session.scene,
            rig=session.rig,
            settings=[pair(key=key, value=value) for key, value in session.settings.items()],
        )

    def event(self, stamp: int, kind: str, label: str, values: Sequence[float] = ()) -> Any:
        """Build an `Event`."""
        return self.type("kinodyn_interfaces/msg/Event")(
            header=self.header(stamp, ""), kind=kind, label=label, values=self.numbers(np.array(values))
        )

    def held_load(self, header: Any, span: HeldSpan) -> Any:
        """Build a `HeldLoad`."""
        return self.type("kinodyn_interfaces/msg/HeldLoad")(
            header=header,
            stream=span.stream,
            mass=span.load.mass,
            at=span.load.at,
            offset=self.numbers(np.array(span.load.offset or ())),
            start=float(span.start),
            end=float(span.end),
        )

    def contact_forces(
        self, header: Any, forces: ContactForces, row: int = 0, *, stream: int = 0, sequence: int = 0, model: str = ""
    ) -> Any:
        """Build a `ContactForces` from one row."""
        known = np.isfinite(forces.force[row].sum(axis=1) + forces.in_contact[row]).tolist()
        contacts = [
            self.type("kinodyn_interfaces/msg/Contact")(
                name=name,
                valid=known[column],
                in_contact=bool(forces.in_contact[row, column] == 1.0),
                force=self.geometry("Vector3", forces.force[row, column].tolist()),
                center_of_pressure=self.geometry("Point", forces.cop[row, column].tolist()),
                moment=self.geometry("Vector3", forces.moment[row, column].tolist()),
                force_std=forces.force_std[row, column].astype(float),
                center_of_pressure_std=np.full(3, nan),
                moment_std=np.full(3, nan),
                surface=self.geometry("Quaternion", forces.surface[row, column].tolist()),
                friction=float(forces.friction[row, column]),
            )
            for column, name in enumerate(forces.names)
        ]
        return self.type("kinodyn_interfaces/msg/ContactForces")(
            header=header,
            stream=stream,
            sequence=sequence,
            time=float(forces.time[row]),
            valid=any(known) and not int(forces.flags[row]) & _SUSPECT,
            flags=int(forces.flags[row]),
            model=model,
            contacts=contacts,
            center_of_mass=self.geometry("Point", forces.com[row].tolist()),
            residual=self.wrench(forces.residual[row].tolist()),
        )
