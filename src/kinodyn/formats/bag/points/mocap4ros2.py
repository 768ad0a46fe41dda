"""The `Markers` message of mocap4ros2, the ROS 2 drivers for Vicon, Qualisys and OptiTrack.

All three publish reliably and in metres, and stamp a frame when it arrives.

- Vicon's publishes on `/markers`. It names each marker, but not its subject, and sends an occluded one at 0, 0, 0.
- Qualisys's publishes on `/markers`. It numbers the markers by their place in QTM's list of labels, although it leaves
  `id_type` at USE_NAME, and leaves an occluded one out.
- OptiTrack's publishes on `markers`, and takes the system's latency off its stamps. It sends only active and
  unlabelled markers, numbered by their place in the frame, so that a number need not stay with its marker.

A later package of messages, `mocap4r2_interfaces`, has other fields, and a flag for an occluded marker.

kinodyn's visualizer draws on `markers` too, with another type. One of the two must be remapped or put in a namespace.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import nanoseconds, xyz
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.labels import FEWEST_OF_A_PERSON, Tag, distinct_labels
from kinodyn.formats.limits import MAX_MARKERS, blank_unseen

_MARKER = "int8 id_type\nint32 marker_index\nstring marker_name\ngeometry_msgs/Point translation"
_MARKERS = "std_msgs/Header header\nuint32 frame_number\nMarker[] markers"

DEFINITIONS = {
    "mocap4r2_msgs/msg/Marker": _MARKER,
    "mocap4r2_msgs/msg/Markers": _MARKERS,
    "mocap4r2_interfaces/msg/Marker": (
        "int32 id\nstring name\ngeometry_msgs/Point position\nbool occluded\nfloat32 residual"
    ),
    "mocap4r2_interfaces/msg/Markers": "std_msgs/Header header\nuint64 frame_number\nMarker[] markers",
    "mocap_msgs/msg/Marker": _MARKER,
    "mocap_msgs/msg/Markers": _MARKERS,
    "mocap_interfaces/msg/Marker": f"std_msgs/Header header\n{_MARKER}",
    "mocap_interfaces/msg/MarkerArray": "std_msgs/Header header\nuint32 seq\nMarker[] markers",
}
"""The fields of the messages in each package that the project has had, so that a bag can be read without it."""

MESSAGE_TYPES = tuple(name for name in DEFINITIONS if not name.endswith("/Marker"))
"""What `read_mocap4ros2` reads. The first is what the released drivers send."""

TOPIC = "/markers"

_UNKNOWN_ID = -1
_UNSEEN: tuple[float, ...] = (np.nan,) * 3
_REMEMBERED_LAYOUTS = 256


def read_mocap4ros2(message: Any) -> list[PointFrame]:
    """Read a message as one frame.

    A marker's label is its name, or its index where the driver gives no names. Where further subjects have the
    same names, their owners are "2", "3" and so on, in the order of the message.

    Raises:
        InvalidInput: The message has other fields, or too many markers.
    """
    try:
        stamp = nanoseconds(message.header.stamp)
        names, positions = _names_and_positions(message.markers)
    except AttributeError as error:
        raise InvalidInput(f"the message is not the Markers of mocap4ros2 since July 2022: {error}") from None
    if len(names) > MAX_MARKERS:
        raise InvalidInput(f"the message has {len(names):,} markers and the limit is {MAX_MARKERS:,}")
    labels, rows = _layout(names)
    points = np.array(positions, dtype=float).reshape(-1, 3)[rows]
    blank_unseen(points)
    return [PointFrame(stamp, labels, points)]


def _names_and_positions(markers: Sequence[Any]) -> tuple[tuple[tuple[str, int], ...], list[tuple[float, ...]]]:
    """Return each marker's name with its index, and its position."""
    if markers and hasattr(markers[0], "occluded"):
        known = [marker for marker in markers if marker.name or marker.id != _UNKNOWN_ID]
        positions = [_UNSEEN if marker.occluded else xyz(marker.position) for marker in known]
        return tuple([(marker.name, marker.id) for marker in known]), positions
    positions = [xyz(marker.translation) for marker in markers]
    return tuple([(marker.marker_name, marker.marker_index) for marker in markers]), positions


@lru_cache(_REMEMBERED_LAYOUTS)
def _layout(names: tuple[tuple[str, int], ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the labels and their rows in the message, from each marker's name and index."""
    occurrences: Counter[str] = Counter()
    tags = []
    for row, (name, index) in enumerate(names):
        occurrences[name] += 1
        owner = str(occurrences[name]) if occurrences[name] > 1 else ""
        tags.append(Tag(row, name.strip(), str(index), owner))

    # A name that comes again outside a further subject could mean either marker.
    label_counts = Counter(tag.owner for tag in tags if tag.label)
    strays = {tag.label for tag in tags if tag.owner and label_counts[tag.owner] < FEWEST_OF_A_PERSON}
    row_of_label = distinct_labels([tag._replace(owner="") if tag.label in strays else tag for tag in tags])
    return tuple(row_of_label), np.array(list(row_of_label.values()), dtype=int)
