"""A recording as the messages of a capture system, for the node of that source to fit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import UnusableMotion
from kinodyn.formats.bag.points import tf
from kinodyn.formats.bag.points.rehearsal import BODY_ID, Rehearsed, rehearse_motion, restamp
from kinodyn.formats.bag.points.topics import Source
from kinodyn.formats.bag.storage import BAG, serialize
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.motion import Motion
from kinodyn.sources.replay.playback import Cue


class Rehearsal:
    """The `Programme` of such messages. It gives their bytes, since rclpy takes milliseconds to build 50 markers.

    Args:
        rehearse: Gives one lap's messages as `storage.BAG` builds them, each time that it is called.
        notes: For the user.
    """

    def __init__(self, rehearse: Callable[[], Iterator[Rehearsed]], notes: tuple[str, ...] = ()) -> None:
        self.notes = notes
        self._rehearse = rehearse
        first_lap = rehearse()
        opening = []
        for rehearsed in first_lap:
            opening.append(rehearsed)
            self.first_stamp, self.frame_topic, _ = rehearsed
            if self.frame_topic != tf.STATIC_TOPIC:
                break
        else:
            raise UnusableMotion("no frame of the recording shows the person")
        self.topics = {topic: message.__msgtype__ for _, topic, message in opening}
        self._first_lap: Iterator[Rehearsed] | None = chain(opening, first_lap)

    def cues(self) -> Iterator[Cue]:
        """Yield one lap's messages, each due at its stamp."""
        lap = self._first_lap or self._rehearse()
        self._first_lap = None
        return (Cue(stamp, stamp, topic, message) for stamp, topic, message in lap)

    def stamped(self, cue: Cue, stamp: int) -> bytes:
        """Return the bytes of a cue's message with this stamp, in ns."""
        restamp(cue.message, stamp)
        return serialize(cue.message)


def as_captured(
    motion: Motion, source: Source, skeleton: str | None, up_axis: str | None, person: str | None
) -> Iterator[Rehearsed]:
    """Yield what a capture system would send of a motion, for a source's node that has these settings too."""
    if up_axis:
        motion = _with_up_axis(motion, up_axis.lower().removeprefix("+"))
    for stamp, topic, message in rehearse_motion(motion, source, BAG, skeleton=skeleton):
        if person and source == "markers":
            for marker in message.markers:
                marker.text = f"{person}:{marker.text}"
        elif person and source == "tf":
            for link in message.transforms:
                link.child_frame_id = link.child_frame_id.replace(BODY_ID, person)
                link.header.frame_id = link.header.frame_id.replace(BODY_ID, person)
        yield stamp, topic, message


def _with_up_axis(motion: Motion, up_axis: str) -> Motion:
    room_to_world = TO_Z_UP[up_axis]
    valid = motion.valid
    segment_to_world = Rotation.from_quat(motion.orientations[valid].reshape(-1, 4))
    segment_to_room = Rotation.from_matrix(room_to_world.T) * segment_to_world
    orientations = np.full_like(motion.orientations, np.nan)
    orientations[valid] = segment_to_room.as_quat().reshape(-1, *orientations.shape[1:])
    return replace(motion, positions=motion.positions @ room_to_world, orientations=orientations)
