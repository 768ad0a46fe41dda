"""A recording as poses: a bag of ours as it was recorded, and anything else as it was fitted."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from kinodyn.dynamics.held.log import HeldSpan
from kinodyn.errors import UnusableMotion
from kinodyn.formats.bag.loads import read_held_spans
from kinodyn.formats.bag.marks import MARK_EVENT, read_marks
from kinodyn.formats.bag.messages import WORLD, Messages, PoseSample, PoseStatus, nanoseconds
from kinodyn.formats.bag.recording import recorded_inputs, samples_of
from kinodyn.formats.bag.storage import EVENT, HELD_LOAD, POSES
from kinodyn.motion.marks import Mark
from kinodyn.motion.motion import Motion
from kinodyn.sources.replay.playback import Cue

Decoder = Callable[[bytes, str], Any]
"""Takes a message's bytes and the name of its type, and returns the message."""

POSE_TOPIC = "segment_poses"
_LOAD_TOPIC = "held_loads"
_EVENT_TOPIC = "events"

_LOAD_LEAD = 2.0  # s by which a load is told ahead of its first frame, since topics keep no order between them
_STREAM_IDS = 2**64  # a stream's id is a uint64


class Poses:
    """The `Programme` of a recording's poses, with the loads and marks that go with them.

    Args:
        inputs: Gives the recorded cues, each time that it is called.
        messages: Builds the others.
        sensors: The type of each topic among the inputs, by its name.
        spans: The loads that were taken up, in the order of their starts.
        marks: In order of time. Those before the first pose or after the last are not played.
        notes: For the user.
    """

    frame_topic = POSE_TOPIC

    def __init__(
        self,
        inputs: Callable[[], Iterable[Cue]],
        messages: Messages,
        *,
        sensors: dict[str, str] | None = None,
        spans: Sequence[HeldSpan] = (),
        marks: Sequence[Mark] = (),
        notes: tuple[str, ...] = (),
    ) -> None:
        self.topics = {POSE_TOPIC: POSES, _LOAD_TOPIC: HELD_LOAD, _EVENT_TOPIC: EVENT, **(sensors or {})}
        self.notes = notes
        self._inputs = inputs
        self._messages = messages
        self._spans = spans
        poses = (cue for cue in inputs() if cue.topic == POSE_TOPIC and cue.message.status != PoseStatus.END)
        first = next(poses, None)
        if first is None:
            raise UnusableMotion("the recording holds no poses; the suit was silent")
        self.first_stamp = first.stamp
        self._marks = [(first.stamp + round(1e9 * (mark.time - first.message.time)), mark.text) for mark in marks]

    def stamped(self, cue: Cue, stamp: int) -> Any:
        """Return a cue's message with this stamp, in ns."""
        cue.message.header.stamp = self._messages.time(stamp)
        return cue.message

    def cues(self) -> Iterator[Cue]:
        """Yield one lap, under stream ids that no earlier lap had."""
        stream_offset = time.time_ns()
        untold_spans: dict[int, deque[HeldSpan]] = defaultdict(deque)
        for span in self._spans:
            untold_spans[span.stream].append(span)
        untold_marks = deque(mark for mark in self._marks if mark[0] >= self.first_stamp)
        last_pose = None
        for cue in self._inputs():
            if cue.topic != POSE_TOPIC:
                yield cue
                continue
            spans = untold_spans[cue.message.stream]
            cue.message.stream = (cue.message.stream + stream_offset) % _STREAM_IDS
            yield from self._loads_before(cue, spans)
            yield cue
            while untold_marks and untold_marks[0][0] <= cue.stamp:
                stamp, text = untold_marks.popleft()
                yield Cue(cue.due, stamp, _EVENT_TOPIC, self._messages.event(stamp, MARK_EVENT, text))
            last_pose = cue

        # A trial that was stopped while the suit went on lacks the end of its stream.
        if last_pose and last_pose.message.status != PoseStatus.END:
            ending = PoseSample.from_message(last_pose.message).ending()
            message = self._messages.poses(ending, last_pose.message.header.frame_id)
            yield last_pose._replace(due=cue.due, message=message)

    def _loads_before(self, pose: Cue, untold: deque[HeldSpan]) -> Iterator[Cue]:
        """Yield those of a stream's spans that are about to begin, and take them off the queue."""
        while untold and untold[0].start < pose.message.time + _LOAD_LEAD:
            span = untold.popleft()._replace(stream=pose.message.stream)
            header = self._messages.header(pose.stamp, pose.message.header.frame_id)
            yield pose._replace(topic=_LOAD_TOPIC, message=self._messages.held_load(header, span))


def recorded_poses(path: Path, messages: Messages, decode: Decoder) -> Poses:
    """Play what the estimate of one of our bags started from. The bag is read while it plays."""

    def inputs() -> Iterator[Cue]:
        for recorded_at, topic, type_name, data in recorded_inputs(path):
            message = decode(data, type_name)
            yield Cue(recorded_at, nanoseconds(message.header.stamp), topic, message)

    sensors = {topic: type_name for _, topic, type_name, _ in recorded_inputs(path, first_only=True)}
    return Poses(inputs, messages, sensors=sensors, spans=read_held_spans(path), marks=read_marks(path))


def fitted_poses(motion: Motion, messages: Messages) -> Poses:
    """Play a motion that was read as a whole."""

    def inputs() -> Iterator[Cue]:
        for sample in samples_of(motion):
            yield Cue(sample.stamp, sample.stamp, POSE_TOPIC, messages.poses(sample, WORLD))

    return Poses(inputs, messages, marks=motion.marks, notes=motion.notes)
