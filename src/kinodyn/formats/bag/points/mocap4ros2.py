"""The `Markers` message of mocap4ros2, the ROS 2 drivers for Vicon, Qualisys and OptiTrack.

All three publish reliably and in metres, and stamp a frame when it arrives.

- Vicon's publishes on `/markers`. It names each marker, but not its subject, and sends an occluded one at 0, 0, 0.
- Qualisys's publishes on `/markers`. It numbers the markers by their place in QTM's list of labels, although it leaves
  `id_type` at USE_NAME, and leaves an occluded one out.
- OptiTrack's publishes on `markers`, and takes the system's latency off its stamps. It sends only active and
  unlabelled markers, numbered by their place in the frame, so that a number need not stay with its marker.

kinodyn's visualizer draws on `markers` too, with another type. One of the two must be remapped or put in a namespace.
"""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.messages import nanoseconds, xyz
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.labels import Tag, distinct_labels
from kinodyn.formats.limits import MAX_MARKERS, blank_unseen

MESSAGE_TYPES = ("mocap4r2_msgs/msg/Markers", "mocap_msgs/msg/Markers")
"""The names that its package has had."""

TOPIC = "/markers"

_REMEMBERED_LAYOUTS = 256


def read_mocap4ros2(message: Any) -> list[PointFrame]:
    """Read a message as one frame.

    A marker's label is its name, or its index where the driver gives no names. Several subjects with the same names
    are numbered in the order of the message, as in "2:LASI".

    Raises:
        InvalidInput: The message has other fields, or too many markers.
    """
    try:
        stamp = nanoseconds(message.header.stamp)
        names = tuple([(marker.marker_name, marker.marker_index) for marker in message.markers])
        positions = [xyz(marker.translation) for marker in message.markers]
    except AttributeError as error:
        raise InvalidInput(f"the message is not the Markers of mocap4ros2 since July 2022: {error}") from None
    if len(names) > MAX_MARKERS:
        raise InvalidInput(f"the message has {len(names):,} markers and the limit is {MAX_MARKERS:,}")
    labels, rows = _layout(names)
    points = np.array(positions, dtype=float).reshape(-1, 3)[rows]
    blank_unseen(points)
    return [PointFrame(stamp, labels, points)]


@lru_cache(_REMEMBERED_LAYOUTS)
def _layout(names: tuple[tuple[str, int], ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the labels and their rows in the message, from each marker's name and index."""
    occurrences: Counter[str] = Counter()
    tags = []
    for row, (name, index) in enumerate(names):
        occurrences[name] += 1
        tags.append(Tag(row, name.strip(), str(index), owner=str(occurrences[name])))
    row_of_label = distinct_labels(tags)
    return tuple(row_of_label), np.array(list(row_of_label.values()), dtype=int)
