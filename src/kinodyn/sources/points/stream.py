"""The numbered samples that one calibration gives."""

from collections import deque
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, skeleton_rows
from kinodyn.motion.markers.tracking.tracker import TrackedPose
from kinodyn.motion.motion import Motion
from kinodyn.sources.points.followers import Follower

_NO_POSITIONS = np.full((len(SEGMENTS), 3), np.nan)
_NO_ORIENTATIONS = np.full((len(SEGMENTS), 4), np.nan)


class Instant(NamedTuple):
    """When a frame was captured, on the sender's clock, and when it came, on this machine's. Both are in ns."""

    stamp: int
    received: int


class Stream:
    """Gives each frame its sample, in order. A sample comes later than its frame if the follower looks ahead.

    Args:
        follower: The calibration.
        identity: The samples' `stream`.
        origin: The stamp at which their `time` is zero, in ns.

    Attributes:
        recent: The latest samples, as many as the calibration had frames.
    """

    def __init__(self, follower: Follower, identity: int, origin: int) -> None:
        self.follower = follower
        self.identity = identity
        self.origin = origin
        self.recent: deque[PoseSample] = deque(maxlen=len(follower.fit.motion))
        self._skeleton = skeleton_rows(follower.fit.motion.skeleton)
        self._waiting: deque[Instant] = deque()

    def push(self, instant: Instant, points: np.ndarray) -> list[PoseSample]:
        """Take the points of the follower's labels, and return the samples that are now complete."""
        self._waiting.append(instant)
        return [self._sample(pose) for pose in self.follower.push(self._time(instant), points)]

    def end(self) -> list[PoseSample]:
        """Return the samples that are left, and the one that ends the stream."""
        samples = [self._sample(pose) for pose in self.follower.flush()]
        return [*samples, self.recent[-1].ending()] if self.recent else []

    def recent_motion(self) -> Motion:
        """Return the `recent` samples as a motion."""
        return Motion(
            np.array([sample.time for sample in self.recent]),
            np.array([sample.positions for sample in self.recent]),
            np.array([sample.orientations for sample in self.recent]),
            self.follower.fit.motion.skeleton,
        )

    def _time(self, instant: Instant) -> float:
        return (instant.stamp - self.origin) / 1e9

    def _sample(self, pose: TrackedPose | None) -> PoseSample:
        instant = self._waiting.popleft()
        status = PoseStatus.NO_POSE
        if pose:
            status = PoseStatus.SUSPECT if pose.suspect else PoseStatus.OK
        sample = PoseSample(
            stamp=max(instant.stamp, 0),
            stream=self.identity,
            sequence=self.recent[-1].sequence + 1 if self.recent else 0,
            time=self._time(instant),
            status=status,
            skeleton=self._skeleton,
            positions=pose.segments.positions if pose else _NO_POSITIONS,
            orientations=pose.segments.orientations if pose else _NO_ORIENTATIONS,
            filled=bool(pose and pose.filled),
            received=instant.received,
        )
        self.recent.append(sample)
        return sample
