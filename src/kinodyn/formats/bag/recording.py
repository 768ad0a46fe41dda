"""Reading motion, sessions, sensors and forces from ROS 2 bags."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rosbags.interfaces import Connection

from kinodyn.contact.forces import ContactForces
from kinodyn.errors import UnusableMotion
from kinodyn.formats import is_bag
from kinodyn.formats.bag.losses import with_lost_frames
from kinodyn.formats.bag.messages import (
    BAG_VERSION,
    USABLE,
    PoseSample,
    PoseStatus,
    Session,
    forces_of,
    nanoseconds,
    skeleton_of,
    skeleton_rows,
    xyz,
)
from kinodyn.formats.bag.poses import RecordedPoses
from kinodyn.formats.bag.storage import (
    EVENT,
    FORCES,
    LINK_STATES,
    POSES,
    SESSION,
    TOUCHING,
    WRENCH,
    Bag,
    open_bag,
)
from kinodyn.formats.bag.xsens import read_link_states
from kinodyn.formats.limits import Malformed, check_size
from kinodyn.motion.faults.fault import Fault
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion

_BREAK = 0.5  # s without a pose between two streams, so that nothing is interpolated across them
_ROUNDING = 5e-10  # s
_MOST_PROBLEMS = 2  # that a note names
_UNUSABLE = "frozen or set up with a fixed pelvis or an upper body only"
_DOUBTED = "the source of the poses doubted them"
SUSPECT_EVENT = "suspect"  # the kind of event that opens a span of such frames; its one value is the duration in s
REPAIRED_EVENT = "repaired"  # likewise


class Event(NamedTuple):
    """An `Event` message, with its time on the clock of the bag's `Motion`."""

    time: float
    kind: str
    label: str
    values: np.ndarray


def pose_topics(bag: Bag) -> list[Connection]:
    """Return the topics of poses: ours, or else the official Xsens driver's. They prevail over markers and joints."""
    return bag.topics(POSES) or bag.topics(LINK_STATES)


def motion_topic(bag: Bag) -> Connection:
    """Return the one topic of poses."""
    topics = pose_topics(bag)
    if not topics:
        raise bag.lacks(f"motion, which is a {POSES} or a {LINK_STATES}")
    if len(topics) > 1:
        names = ", ".join(each.topic for each in topics)
        raise Malformed(f"it holds several people ({names}); keep one with `ros2 bag convert`")
    return topics[0]


def holds_our_poses(path: Path) -> bool:
    """Tell whether a path is a bag whose motion can be played as it is."""
    if not is_bag(path):
        return False
    with open_bag(path) as bag:
        return bool(pose_topics(bag)) and motion_topic(bag).msgtype == POSES


def recorded_inputs(path: Path, *, first_only: bool = False) -> Iterator[tuple[int, str, str, bytes]]:
    """Yield what an estimate started from: time of recording in ns, topic without the namespace, type and data."""
    with open_bag(path) as bag:
        poses = motion_topic(bag)
        namespace = poses.topic.rpartition("/")[0] + "/"
        others = [each for each in bag.topics(TOUCHING, WRENCH) if not each.topic.startswith(f"{namespace}wrench/")]
        for group in [[each] for each in (poses, *others)] if first_only else [[poses, *others]]:
            for topic, recorded, data in islice(bag.reader.messages(group), 1 if first_only else None):
                name = "segment_poses" if topic.msgtype == POSES else topic.topic.removeprefix(namespace)
                yield recorded, name, topic.msgtype, bytes(data)


def read_bag(path: Path) -> Motion:
    """Read a bag's motion. Its first frame keeps its source's time, and the stamps give the rest."""
    with open_bag(path) as bag:
        topic = motion_topic(bag)
        check_size(topic.msgcount)
        if topic.msgtype == LINK_STATES:
            return read_link_states(bag.messages([topic]))
        motion = _motion_of(RecordedPoses(bag.messages([topic])), path)
        return replace(motion, faults=_faults(bag) or motion.faults)


def _motion_of(poses: RecordedPoses, path: Path) -> Motion:
    rows: list[tuple] = []
    notes = []
    latest = skeleton = None
    latest_time = blank_until = -np.inf
    unusable_count = 0
    for time, sample in poses:
        if time == latest_time:  # a message that was recorded twice
            continue
        if time < latest_time:
            notes.append(f"The stamps run backwards after {len(rows)} frames, as in a loop; the rest is left out.")
            break
        if latest and sample.stream != latest.stream:
            blank_until = latest_time + _BREAK - _ROUNDING
        latest = sample
        latest_time = time
        unusable_count += sample.status == PoseStatus.UNUSABLE
        if time < blank_until:
            sample = replace(sample, status=PoseStatus.NO_POSE)
        if sample.status in USABLE:
            skeleton = sample.skeleton
        rows.append(
            (time, *(array.copy() for array in sample.body_pose()), sample.filled, sample.stream, sample.status)
        )
    problems = poses.problems.most_common(_MOST_PROBLEMS)
    if skeleton is None or len(rows) < 2:
        reason = problems[0][0] if problems else f"the suit was silent, {_UNUSABLE}"
        raise UnusableMotion(f"{path} holds no poses that can give forces: {reason}")
    if poses.assumptions:
        notes.append(f"The poses are another program's: {'; '.join(poses.assumptions)}.")
    notes += [f"In {count} frames, {problem}." for problem, count in problems]
    if np.isfinite(blank_until):
        notes.append("The stream stopped and started again; each part is estimated on its own.")
    if unusable_count and not problems:
        notes.append(f"In {unusable_count} frames the suit was {_UNUSABLE}; they are left empty.")
    times, positions, orientations, filled, streams, statuses = map(np.array, zip(*rows, strict=True))
    suspect_spans = runs(statuses == PoseStatus.SUSPECT)
    faults = tuple(Fault(times[run.start], times[run.stop - 1], _DOUBTED, repaired=False) for run in suspect_spans)
    motion = Motion(
        times, positions, orientations, skeleton_of(skeleton), filled=filled, notes=tuple(notes), faults=faults
    )
    return with_lost_frames(motion, same_stream=streams[1:] == streams[:-1])


def read_session(path: Path) -> Session | None:
    """Return what a bag says of its subject, scene and sensors; None if it is not one of ours."""
    with open_bag(path) as bag:
        sessions = [Session.from_message(message) for message in bag.messages(bag.topics(SESSION))]
        if sessions and sessions[-1].settings.get("bag_version", BAG_VERSION) != BAG_VERSION:
            raise Malformed("a later kinodyn wrote it; upgrade")
        return sessions[-1] if sessions else None


def read_forces(path: Path) -> ContactForces | None:
    """Return the contact forces that were stored with the motion, on its clock; None if there are none."""
    with open_bag(path) as bag:
        if not (messages := list(bag.messages(bag.topics(FORCES)[:1]))):
            return None
        forces = forces_of([each for each in messages if len(each.contacts) == len(messages[0].contacts)])
        stamps = [each.header.stamp for each in messages if len(each.contacts) == len(forces.names)]
        forces.time[:] = _on_motion_clock(bag, stamps)
        return forces


def read_wrenches(path: Path, topic: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a `WrenchStamped` topic's times on the motion's clock, and its rows of force and torque.

    A relative name matches in any namespace.
    """
    with open_bag(path) as bag:
        ending = "/" + topic.strip("/")
        topics = [each for each in bag.topics(WRENCH) if ("/" + each.topic.lstrip("/")).endswith(ending)]
        if not topics:
            raise bag.lacks(f"{WRENCH} on {topic}")
        rows = [
            (each.header.stamp, (*xyz(each.wrench.force), *xyz(each.wrench.torque)))
            for each in bag.messages([min(topics, key=lambda each: len(each.topic))])
        ]
        return _on_motion_clock(bag, [stamp for stamp, _ in rows]), np.array([wrench for _, wrench in rows])


def read_events(path: Path) -> list[Event]:
    """Return the bias events, and the trials' starts, marks and stops."""
    with open_bag(path) as bag:
        return _events(bag)


def _events(bag: Bag) -> list[Event]:
    messages = list(bag.messages(bag.topics(EVENT)))
    times = _on_motion_clock(bag, [each.header.stamp for each in messages]).tolist()
    return [Event(at, each.kind, each.label, each.values) for at, each in zip(times, messages, strict=True)]


def _faults(bag: Bag) -> tuple[Fault, ...]:
    """Return the faults that were known when the bag was written, since its poses may no longer show them."""
    return tuple(
        Fault(event.time, event.time + float(event.values[0]), event.label, repaired=event.kind == REPAIRED_EVENT)
        for event in _events(bag)
        if event.kind in (SUSPECT_EVENT, REPAIRED_EVENT) and len(event.values) == 1
    )


def _on_motion_clock(bag: Bag, stamps: list) -> np.ndarray:
    if not stamps:
        return np.empty(0)
    time, stamp = _start_of_motion(bag)
    return time + (np.array([nanoseconds(each) for each in stamps]) - stamp) / 1e9


def _start_of_motion(bag: Bag) -> tuple[float, int]:
    """Return the time of the motion's first frame, in s, and its stamp, in ns."""
    if not pose_topics(bag):
        from kinodyn.formats.bag.points.recording import first_stamp  # which imports the whole fit

        return 0.0, first_stamp(bag)
    topic = motion_topic(bag)
    messages = bag.messages([topic])
    if topic.msgtype == LINK_STATES:
        return 0.0, nanoseconds(next(messages).header.stamp)
    for time, sample in RecordedPoses(messages):
        return time, sample.stamp
    raise bag.lacks("poses")


def samples_of(motion: Motion) -> Iterator[PoseSample]:
    """Yield a motion as one stream, with its end. The stamps are its times, moved only if negative."""
    skeleton = skeleton_rows(motion.skeleton)
    statuses = np.select([~motion.valid, motion.suspect], [PoseStatus.NO_POSE, PoseStatus.SUSPECT], PoseStatus.OK)
    for index, time in enumerate(motion.time.tolist()):
        sample = PoseSample(
            stamp_of(motion, time),
            0,
            index,
            time,
            PoseStatus(statuses[index]),
            skeleton,
            motion.positions[index],
            motion.orientations[index],
            filled=bool(motion.filled[index]),
        )
        yield sample
    yield sample.ending()


def stamp_of(motion: Motion, time: float) -> int:
    """Return the stamp that `samples_of` gives to a time of the motion, in ns."""
    return round((time - min(float(motion.time[0]), 0.0)) * 1e9)
