"""A result as a ROS 2 bag."""

import sqlite3
from collections.abc import Iterator
from heapq import merge
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from kinodyn.body.carried import HAND_OVER
from kinodyn.contact.forces import Flag
from kinodyn.formats.atomic import atomic_path
from kinodyn.formats.bag.drawing.result import drawings
from kinodyn.formats.bag.marks import mark_events
from kinodyn.formats.bag.messages import (
    BAG_VERSION,
    WORLD,
    PoseStatus,
    Session,
    wrenches_about_origin,
)
from kinodyn.formats.bag.recording import REPAIRED_EVENT, SUSPECT_EVENT, samples_of, stamp_of
from kinodyn.formats.bag.storage import (
    BAG,
    BagWriter,
    serialize,
)
from kinodyn.result import Result


def _scene_without_markers(result: Result) -> str:
    """Return the scene with the spans that its loads' markers showed, since a bag holds no markers."""
    first, last = result.motion.time[[0, -1]]
    loads = [load for load in result.scene.loads if not load.markers]
    for hold in result.held_loads.holds:
        if hold.load.markers:
            loads.append(hold.load.during(np.clip(hold.spans, first - HAND_OVER, last + HAND_OVER)))
    return result.scene.model_copy(update={"loads": tuple(loads)}).to_yaml()


def write_bag(result: Result, path: Path) -> None:
    """Write a result as one .mcap or .db3 file, with the topics that the nodes would publish.

    A `WrenchStamped` has no flags, so a SUSPECT frame gets none. The capture's faults and the trial's marks
    become events. The topics from which a viewer draws have about 30 frames a second.
    """
    settings = {key: str(value) for key, value in result.settings.items() if value is not None}
    if any(load.markers for load in result.scene.loads):
        settings["scene"] = _scene_without_markers(result)
    session = Session(
        mass=result.body.mass,
        height=result.body.skeleton.height,
        sex=result.body.sex,
        scene=settings.pop("scene", ""),
        settings=settings | {"bag_version": BAG_VERSION},
    )
    storage = path.suffix.lower()
    with atomic_path(path, sqlite3.Error) as scratch:
        folder = scratch.with_name("bag")
        writer = BagWriter(folder, storage)
        streams = (_frames(result, session), _fault_events(result), mark_events(result.motion), drawings(result))
        for stamp, topic, message in merge(*streams, key=itemgetter(0)):
            writer.write(f"/{topic}", message.__msgtype__, stamp, serialize(message))
        writer.close()
        (folder / f"bag{storage}").replace(scratch)


def _frames(result: Result, session: Session) -> Iterator[tuple[int, str, Any]]:
    """Yield the stamp, the topic and the message of the session, and of all that goes with each frame."""
    forces = result.forces
    model = session.settings.get("model", "")
    wrenches = wrenches_about_origin(forces)
    wrenches[result.suspect] = np.nan
    for sample in samples_of(result.motion):
        header = BAG.header(sample.stamp, WORLD)
        row = sample.sequence
        if row == 0:
            yield sample.stamp, "session", BAG.session(header, session)
        yield sample.stamp, "segment_poses", BAG.poses(sample, WORLD)
        if sample.status == PoseStatus.END:
            return
        yield sample.stamp, "contact_forces", BAG.contact_forces(header, forces, row, sequence=row, model=model)
        for name, wrench in zip(forces.names, wrenches[row], strict=True):
            if np.isfinite(wrench).all():
                yield sample.stamp, f"wrench/{name}", BAG.wrench_stamped(header, wrench)


def _fault_events(result: Result) -> Iterator[tuple[int, str, Any]]:
    """Yield the same for each span that is suspect, or in which a fault was repaired."""
    repairs = {fault.reason for fault in result.motion.faults if fault.repaired}
    for span in result.flagged_spans():
        if span.flag == Flag.SUSPECT or span.reason in repairs:
            stamp = stamp_of(result.motion, span.start)
            kind = SUSPECT_EVENT if span.flag == Flag.SUSPECT else REPAIRED_EVENT
            yield stamp, "events", BAG.event(stamp, kind, span.reason, [span.end - span.start])
