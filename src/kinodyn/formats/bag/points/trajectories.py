"""From the frames of a bag, as they arrived, to trajectories on a steady clock."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kinodyn.formats.bag.losses import lost_counts
from kinodyn.formats.bag.points.absences import Absences
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.tf.tree import RESTART
from kinodyn.formats.bag.points.topics import Arrival
from kinodyn.formats.limits import MAX_MARKERS, Malformed, check_rate, check_size, with_dropped_frames
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.stamps import capture_times

_LONGEST_RECORDING = 86_400e9  # ns; among later stamps, one of zero is none


def trajectories(arrivals: Sequence[Arrival]) -> Markers:
    """Lay the frames out by label, in s after the first stamp, with a row of NaN for each that is missing."""
    frames, notes = in_order(arrivals)
    if len(frames) < FEWEST_FRAMES:
        raise Malformed(f"it holds only {len(frames)} frames")
    labels = _labels(frames)
    check_size(len(frames), len(labels))
    points = _by_label(frames, labels)
    time, doubts = capture_times(np.array([frame.stamp for frame in frames]), points)
    is_later = time > np.maximum.accumulate(np.r_[-np.inf, time[:-1]])
    if not is_later.all():
        time = time[is_later]
        points = points[is_later]
    if len(time) < FEWEST_FRAMES:
        raise Malformed("neither its stamps nor the times of its recording advance")
    check_rate(round(1.0 / np.median(np.diff(time)), 1))

    rows = np.r_[0, np.cumsum(lost_counts(time) + 1)]
    frame_count = int(rows[-1]) + 1
    if frame_count > len(time):
        notes.append(f"The bag lacks {frame_count - len(time)} of {frame_count} frames, which are taken as gaps.")
    check_size(frame_count, len(labels))
    time = np.interp(np.arange(frame_count), rows, time)
    return Markers(time, labels, with_dropped_frames(points, rows), notes=tuple(notes), faults=tuple(doubts))


def in_order(arrivals: Sequence[Arrival]) -> tuple[list[PointFrame], list[str]]:
    """Return the frames of the first lap, each once, with stamps that do not fall, and notes on what was done."""
    notes = []
    messages = [arrival.frame for arrival in arrivals]
    with_points = [message for message in messages if message.labels]
    steps = [later.stamp - earlier.stamp for earlier, later in pairwise(with_points) if not _are_one(earlier, later)]
    if 2 * np.count_nonzero(steps) < len(steps):
        messages = [message._replace(stamp=received) for message, received in arrivals]
        notes.append("The messages have no stamps of their own, so the times of their recording are used.")
    elif np.median([message.stamp for message in with_points] or [0]) > _LONGEST_RECORDING:
        # Some drivers send a frame before they know the time.
        messages = [message for message in messages if message.stamp or not message.labels]
    absences = Absences()
    frames = [frame for message in messages for frame in absences.push(message)]

    lap = frames[:1]
    for index in range(1, len(frames)):
        is_behind = [frame.stamp < lap[-1].stamp - RESTART for frame in frames[index : index + 2]]
        if all(is_behind):  # one alone has gone astray
            notes.append(f"The stamps run backwards after {len(lap)} frames, as in a loop; the rest is left out.")
            break
        if not is_behind[0]:
            lap.append(frames[index])
    lap.sort(key=lambda frame: frame.stamp)
    return lap[:1] + [later for earlier, later in pairwise(lap) if not _are_one(earlier, later)], notes


def _are_one(earlier: PointFrame, later: PointFrame) -> bool:
    """Tell whether a message was recorded twice."""
    return earlier.stamp == later.stamp and np.array_equal(earlier.points, later.points, equal_nan=True)


def _labels(frames: Sequence[PointFrame]) -> tuple[str, ...]:
    """List the labels in the order of their coming. Past the limit, the rarest are reflections with passing ids."""
    counts: Counter[str] = Counter()
    for labels, count in Counter(frame.labels for frame in frames).items():
        counts.update(dict.fromkeys(labels, count))
    commonest = dict(counts.most_common(MAX_MARKERS))
    return tuple(label for label in counts if label in commonest)


def _by_label(frames: Sequence[PointFrame], labels: Sequence[str]) -> np.ndarray:
    column_of_label = {label: column for column, label in enumerate(labels)}
    discarded = len(labels)
    columns_of_labels: dict[tuple[str, ...], np.ndarray] = {}
    points = np.full((len(frames), len(labels) + 1, 3), np.nan)
    for row, frame in enumerate(frames):
        if frame.labels not in columns_of_labels:
            columns = [column_of_label.get(label, discarded) for label in frame.labels]
            columns_of_labels[frame.labels] = np.array(columns, dtype=int)
        points[row, columns_of_labels[frame.labels]] = frame.points
    return np.ascontiguousarray(points[:, :discarded])
