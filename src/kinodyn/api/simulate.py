"""A suit and force sensors on loopback, played from a motion and its forces."""

import time
from collections.abc import Callable, Collection, Iterator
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

Load = Callable[[np.ndarray], np.ndarray]


def sensor_load(
    motion: Motion, forces: ContactForces, sensor: Sensor, *, share: float = 1.0, loop: bool = False
) -> Load:
    """Return what a sensor that takes `share` of its contact's wrench reads, by the time since the first frame."""
    origin, axes = sensor.pose(motion.positions, motion.rotations())
    wrench = np.zeros((len(motion), 6))
    if SITES[sensor.site] in forces.names:
        force, cop, moment = (
            each[:, forces.names.index(SITES[sensor.site])] for each in (forces.force, forces.cop, forces.moment)
        )
        wrench = share * np.nan_to_num(np.hstack([force, moment + np.cross(cop - origin, force)]))
    elapsed, readings = motion.time - motion.time[0], np.nan_to_num(sensor.to_reading(wrench, axes))
    period = elapsed[-1] + 1.0 / motion.rate if loop else None
    return lambda at: np.column_stack([np.interp(at, elapsed, column, period=period) for column in readings.T])


class Devices(NamedTuple):
    """A box for each sensor, by its name, and a function that streams the suit and starts the boxes' loads."""

    boxes: dict[str, NetFTSimulator]
    play: Callable[..., None]


@contextmanager
def simulated_devices(
    motion: Motion,
    loads: dict[str, Load],
    *,
    port: int = mxtp.PORT,
    first_box_port: int = 0,
    box_rate: float = 1000.0,
    network: Network | None = None,
    types: Collection[int] = (mxtp.QUATERNION,),
    loop: bool = False,
) -> Iterator[Devices]:
    """Serve the boxes. Each takes the next port from `first_box_port` on, for UDP and HTTP; 0 takes free ones."""
    with ExitStack() as stack:
        boxes = {}
        for number, (name, load) in enumerate(loads.items()):
            own = first_box_port and first_box_port + number
            boxes[name] = box = NetFTSimulator(load, port=own, http_port=own, rate=box_rate, network=network)
            box.start += 1e6  # the load holds its first value until the suit starts
            stack.enter_context(box)

        def play(stop: Event | None = None) -> None:
            start = time.monotonic() + 0.1
            for box in boxes.values():
                box.start = start
            send(
                (network or Network()).carry(mvn_packets(motion, types=types, loop=loop)), port, stop=stop, start=start
            )

        yield Devices(boxes, play)


def rig_loads(motion: Motion, forces: ContactForces, rig: Rig, *, loop: bool = False) -> dict[str, Load]:
    """Return each sensor's load. Those of one contact take equal shares."""
    sites = [sensor.site for sensor in rig.sensors]
    return {
        each.name: sensor_load(motion, forces, each, share=1.0 / sites.count(each.site), loop=loop)
        for each in rig.sensors
    }
