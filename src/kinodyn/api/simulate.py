"""A suit and force sensors on loopback, played from a motion and its forces."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.measurement.rig import Rig, Sensor
from kinodyn.motion.motion import Motion
from kinodyn.sources.netft.simulator import NetFTSimulator
from kinodyn.sources.network import Network, send
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.simulator import mvn_packets

Readings = Callable[[np.ndarray], np.ndarray]
"""From n times since the first frame, in s, to a sensor's force and torque in N and N m, shape (n, 6)."""

_HEAD_START = 0.1  # s from the call to `play` to the first frame
_UNTIL_PLAYED = 1e6  # s by which a box's start is put off, so that it holds its first reading


class Devices(NamedTuple):
    """Simulated devices that are being served.

    Attributes:
        boxes: The Net F/T box of each sensor, by the sensor's name.
        play: Streams the suit and starts the boxes' readings with it. It returns at the end of the
            motion, or once the event that it is given is set.
    """

    boxes: dict[str, NetFTSimulator]
    play: Callable[..., None]


def sensor_readings(
    motion: Motion, forces: ContactForces, sensor: Sensor, *, share: float = 1.0, loop: bool = False
) -> Readings:
    """Return what a sensor reads during a motion.

    Args:
        motion: Places a sensor that is worn.
        forces: The contact wrenches, frame for frame. Unknown ones read as zero.
        sensor: Its site, pose and sign.
        share: How much of its site's wrench goes through it, from 0 to 1.
        loop: Start over after the last frame, instead of holding its reading.
    """
    origin_in_world, axes_in_world = sensor.pose(motion.positions, motion.rotations())
    wrench_in_world = share * _wrench_about(origin_in_world, forces, SITES[sensor.site])
    readings = np.nan_to_num(sensor.to_reading(wrench_in_world, axes_in_world))
    elapsed = motion.time - motion.time[0]
    period = elapsed[-1] + 1.0 / motion.rate if loop else None

    def interpolate(times: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(times, elapsed, channel, period=period) for channel in readings.T])

    return interpolate


def rig_readings(motion: Motion, forces: ContactForces, rig: Rig, *, loop: bool = False) -> dict[str, Readings]:
    """Return what each sensor of a rig reads, by its name. The sensors of one site take equal shares."""
    sensors_at_site = Counter(sensor.site for sensor in rig.sensors)
    return {
        sensor.name: sensor_readings(motion, forces, sensor, share=1.0 / sensors_at_site[sensor.site], loop=loop)
        for sensor in rig.sensors
    }


@contextmanager
def simulated_devices(
    motion: Motion,
    readings: Mapping[str, Readings],
    *,
    port: int = mxtp.PORT,
    first_box_port: int = 0,
    box_rate: float = 1000.0,
    network: Network | None = None,
    types: Collection[int] = (mxtp.QUATERNION,),
    loop: bool = False,
) -> Iterator[Devices]:
    """Serve a Net F/T box for each sensor, and offer to stream the suit.

    Args:
        motion: What the suit sends.
        readings: What each box sends, by its sensor's name.
        port: The UDP port that the suit sends to.
        first_box_port: Each box takes the next port from this one on, for UDP and HTTP; 0 takes free ones.
        box_rate: In Hz.
        network: The loss and delay of the datagrams; none by default.
        types: The MVN datagram types to send.
        loop: Have the suit start over after its last frame.
    """
    network = network or Network()
    with ExitStack() as stack:
        boxes = {}
        for number, name in enumerate(readings):
            box_port = first_box_port + number if first_box_port else 0
            box = NetFTSimulator(readings[name], port=box_port, http_port=box_port, rate=box_rate, network=network)
            box.start += _UNTIL_PLAYED
            boxes[name] = stack.enter_context(box)

        def play(stop: Event | None = None) -> None:
            start = time.monotonic() + _HEAD_START
            for box in boxes.values():
                box.start = start
            packets = mvn_packets(motion, types=types, loop=loop)
            send(network.carry(packets), port, stop=stop, start=start)

        yield Devices(boxes, play)


def _wrench_about(point_in_world: np.ndarray, forces: ContactForces, site_name: str) -> np.ndarray:
    """Return a site's force and its moment about a point, shape (n, 6), and zero where they are unknown."""
    if site_name not in forces.names:
        return np.zeros((len(forces), 6))
    site = forces.names.index(site_name)
    force = forces.force[:, site]
    moment_about_point = forces.moment[:, site] + np.cross(forces.cop[:, site] - point_in_world, force)
    return np.nan_to_num(np.hstack([force, moment_about_point]))
