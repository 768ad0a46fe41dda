"""Finding the topic of a bag that holds what a capture system sent, and reading its frames."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import get_types_from_msg
from rosbags.typesys.store import Typestore

from kinodyn.body.segments import SEGMENTS
from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points import marker_array, mocap4ros2, pose_array, tf
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.labels import as_sent, names_for_fit
from kinodyn.formats.bag.points.tf.recorded import transform_messages
from kinodyn.formats.bag.storage import Bag, typestore
from kinodyn.formats.limits import Malformed, check_size
from kinodyn.motion.animation.joint_presets import JOINT_COUNTS, SIDES
from kinodyn.motion.animation.people import choose_person
from kinodyn.motion.markers.landmarks import identify

Source = Literal["markers", "joints", "tf"]

_MESSAGES_TRIED = 2000  # of a topic whose name does not say what it holds
_TRIED_EVERY = 50
_FEWEST_ON_A_LEG = 3  # markers


class Arrival(NamedTuple):
    """A frame, and when the recorder received it, in ns."""

    frame: PointFrame
    received: int


@dataclass
class Capture:
    """What one capture system sent of one person, or of several whom their markers' labels tell apart.

    Attributes:
        source: What the points are.
        topic: Where they came.
        arrivals: In the order of their recording.
        person: The user's choice, unless the topic has settled it.
        notes: What the user should know, a sentence each.
    """

    source: Source
    topic: str
    arrivals: list[Arrival]
    person: str | None = None
    notes: list[str] = field(default_factory=list)


@cache
def capture_types() -> Typestore:
    """The message types of a bag, with those of mocap4ros2."""
    store = typestore()
    for name, definition in mocap4ros2.DEFINITIONS.items():
        store.register(get_types_from_msg(definition, name))
    return store


def marker_topics(bag: Bag, marker_map: Mapping[str, str] | None = None) -> list[Connection]:
    """Return the topics of markers: those that say so by name or type, or else those with markers on both legs."""
    arrays = bag.topics(marker_array.MESSAGE_TYPE)
    stated = _named(arrays, marker_array.TOPIC) or bag.topics(*mocap4ros2.MESSAGE_TYPES)
    return stated or [topic for topic in arrays if any(_shows_legs(each, marker_map) for each in _sample(bag, topic))]


def joint_topics(bag: Bag, *, by_name_only: bool = False) -> list[Connection]:
    """Return the topics of joints: those that say so by name, or else those with as many poses as a skeleton has."""
    arrays = bag.topics(pose_array.MESSAGE_TYPE)
    stated = _named(arrays, pose_array.TOPIC)
    if stated or by_name_only:
        return stated
    counts = set(JOINT_COUNTS.values())
    return [topic for topic in arrays if any(len(each.labels) in counts for each in _sample(bag, topic))]


def read_topic(bag: Bag, topics: Sequence[Connection], person: str | None) -> Capture:
    """Read a topic of markers or of joints. Among several, `person` is the namespace of the one that is meant."""
    names = list(dict.fromkeys(topic.topic for topic in topics))
    name = names[0]
    if len(names) > 1:
        name = names[choose_person(_distinguished(names), person and person.strip("/"))]
        person = None
    topics = [topic for topic in topics if topic.topic == name]
    check_size(sum(topic.msgcount for topic in topics))

    arrivals = []
    refusals: Counter[str] = Counter()
    for topic, received, data in bag.reader.messages(topics):
        try:
            arrivals += [Arrival(frame, received) for frame in _reader(topic.msgtype)(data)]
        except InvalidInput as error:
            refusals[str(error)] += 1
    notes = []
    if refusals:
        reason = refusals.most_common(1)[0][0]
        if refusals.total() > len(arrivals):
            raise Malformed(f"on {name}, {reason}")
        notes.append(f"{refusals.total()} of the messages on {name} are left out: {reason}.")
    source: Source = "joints" if topics[0].msgtype == pose_array.MESSAGE_TYPE else "markers"
    return Capture(source, name, _named_for_fit(arrivals, person), person, notes)


def read_transforms(
    bag: Bag, frame_map: Mapping[str, str] | None, person: str | None, world_frame: str | None
) -> Capture | str:
    """Read a skeleton's frames, or say why the bag has none."""
    skeleton = tf.SkeletonFrames(frame_map, person, world_frame)
    arrivals = []
    followed: dict[str | None, None] = {}
    received = 0
    for message, received, is_static in transform_messages(bag):
        for frame in skeleton.read(message, static=is_static):
            arrivals.append(Arrival(frame, received))
            followed[skeleton.person] = None
        check_size(len(arrivals))
    arrivals += [Arrival(frame, received) for frame in skeleton.end()]

    if person is None and skeleton.bystanders:
        choose_person(skeleton.people, person)
    if person is not None and skeleton.person is None and skeleton.people:
        chosen = skeleton.people[choose_person(skeleton.people, person)]
        return read_transforms(bag, frame_map, chosen or None, world_frame)
    if not arrivals:
        return skeleton.problem or "no instant shows two joints"
    capture = Capture("tf", tf.TOPIC, arrivals)
    if doubt := skeleton.doubt:
        capture.notes.append(doubt)
    if len(followed) > 1:
        ids = ", ".join(map(str, followed))
        capture.notes.append(f"The ids {ids} follow one another, and are taken for one person.")
    return capture


def _named_for_fit(arrivals: list[Arrival], person: str | None) -> list[Arrival]:
    """Give the points the labels that a marker file would, now that all who come are known."""
    layouts = dict.fromkeys(arrival.frame.labels for arrival in arrivals)
    labels = list(dict.fromkeys(label for layout in layouts for label in layout))
    name_of = names_for_fit(labels, person)
    if list(name_of.values()) == labels:
        return arrivals
    rows_of = {layout: [row for row, label in enumerate(layout) if label in name_of] for layout in layouts}
    names_of = {layout: tuple(name_of[layout[row]] for row in rows) for layout, rows in rows_of.items()}
    return [
        Arrival(frame._replace(labels=names_of[frame.labels], points=frame.points[rows_of[frame.labels]]), received)
        for frame, received in arrivals
    ]


def _reader(type_name: str) -> Callable[[bytes], list[PointFrame]]:
    if type_name == marker_array.MESSAGE_TYPE:
        return marker_array.read_marker_array
    if type_name == pose_array.MESSAGE_TYPE:
        return pose_array.read_pose_array

    def read_serialised(data: bytes) -> list[PointFrame]:
        try:
            return mocap4ros2.read_mocap4ros2(capture_types().deserialize_cdr(data, type_name))
        except SerdeError:
            raise InvalidInput(f"the message is cut off, or is not a {type_name} as defined since July 2022") from None

    return read_serialised


def _named(topics: Sequence[Connection], name: str) -> list[Connection]:
    """Pick the topics of one name, in any namespace."""
    return [topic for topic in topics if topic.topic.rpartition("/")[2] == name.lstrip("/")]


def _distinguished(topics: Sequence[str]) -> list[str]:
    """Name each topic by its namespace, or in full where that does not tell them apart."""
    namespaces = [topic.rpartition("/")[0].strip("/") for topic in topics]
    are_distinct = all(namespaces) and len(set(namespaces)) == len(topics)
    return namespaces if are_distinct else [topic.strip("/") for topic in topics]


def _sample(bag: Bag, topic: Connection) -> Iterator[PointFrame]:
    for _, _, data in islice(bag.reader.messages([topic]), 0, _MESSAGES_TRIED, _TRIED_EVERY):
        with suppress(InvalidInput):
            yield from _reader(topic.msgtype)(data)


def _shows_legs(frame: PointFrame, marker_map: Mapping[str, str] | None) -> bool:
    """Tell markers on a person from a drawing, whose parts may be named after segments."""
    labels = [label for label in map(as_sent, frame.labels) if label not in SEGMENTS]
    try:
        segments = [SEGMENTS[landmark.segment] for landmark in identify(labels, marker_map).values()]
    except InvalidInput:  # the map is one of frames
        return False
    on_legs = [segment for segment in segments if segment.endswith(("leg", "foot"))]
    return all(sum(segment.startswith(side) for segment in on_legs) >= _FEWEST_ON_A_LEG for side in SIDES)
