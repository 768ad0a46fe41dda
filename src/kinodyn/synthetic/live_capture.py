"""Recorded points, sent a frame at a time as a capture system would, and what the nodes would make of them."""

from itertools import groupby
from operator import attrgetter

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.contact.scene import Scene
from kinodyn.errors import UnusableMotion
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, skeleton_of
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.sensing.timing import LOOK_AHEAD, TICK
from kinodyn.sensing.whole_recording.stretch import tilt_of
from kinodyn.sources.points.followers import Calibrator
from kinodyn.sources.points.source import PointSource

_EPOCH = 10**12  # ns; the stamp of time zero, since a stamp of zero counts as none
_WITHIN_A_BURST = 1e-4  # s from one frame to the next


def in_bursts(time: np.ndarray, period: float) -> np.ndarray:
    """Return when frames arrive that are captured at some times, in s, and fetched once every `period` s."""
    bursts = np.ceil(time / period)
    place_in_burst = np.arange(len(time)) - bursts.searchsorted(bursts)
    return period * bursts + _WITHIN_A_BURST * place_in_burst


def send(points: Markers, source: PointSource, stamps: np.ndarray | None = None) -> list[PoseSample]:
    """Feed a source each frame, stamped with its time or with these stamps, in s, and return its samples.

    A sample's `received` is its frame's true time, in ns.
    """
    samples = []
    stamps = points.time if stamps is None else stamps
    for time, stamp, shown in zip(points.time.tolist(), stamps.tolist(), points.points, strict=True):
        frame = PointFrame(_EPOCH + round(stamp * 1e9), points.names, shown.astype(float))
        samples += source.feed(frame, received=round(time * 1e9))
    return samples


def forces_live(
    points: Markers, calibrator: Calibrator, mass: float, *, stamps: np.ndarray | None = None
) -> ContactForces:
    """Return the live forces of the longest stream that some points give, each at its frame's true time.

    Raises:
        UnusableMotion: They give none.
    """
    source = PointSource(calibrator, tilt_of)
    samples = [each for each in (*send(points, source, stamps), *source.end()) if each.status != PoseStatus.END]
    if not samples:
        raise UnusableMotion(source.problem or "the points give no pose")
    stream = max((list(group) for _, group in groupby(samples, attrgetter("stream"))), key=len)
    motion = Motion(
        np.array([sample.time for sample in stream]),
        np.array([sample.positions for sample in stream]),
        np.array([sample.orientations for sample in stream]),
        skeleton_of(stream[0].skeleton),
        filled=np.array([sample.filled for sample in stream]),
    )
    forces = estimate_contacts(motion, body=Body.from_skeleton(motion.skeleton, mass), scene=Scene(), live=True)
    for sample in stream:
        if sample.status == PoseStatus.SUSPECT:
            looks_ahead_to_it = (motion.time <= sample.time) & (motion.time >= sample.time - LOOK_AHEAD - TICK)
            forces.flags[looks_ahead_to_it] |= Flag.SUSPECT
    received = np.array([sample.received for sample in stream]) / 1e9
    forces.time[:] = points.time[points.time.searchsorted(received - _WITHIN_A_BURST)]
    return forces
