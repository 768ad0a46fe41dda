"""An unbroken run of frames, from its calibration to its end."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import KinodynError
from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.motion.axes import UP, Tilt
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion
from kinodyn.motion.stamps import CaptureClock
from kinodyn.sources.points.followers import Calibrator, Follower
from kinodyn.sources.points.stream import Instant, Stream
from kinodyn.sources.points.window import Arrival, Window, labels_seen, points_of

TiltFinder = Callable[[Motion], Tilt]
"""Tells how a short motion's vertical is tilted, or raises `KinodynError` if it cannot give forces."""

_LONGEST_ABSENCE = 3.0e9  # ns without a sound pose, after which it may be somebody else
_REVIEW_PERIOD = 0.5e9  # ns
_STEADILY = 0.9  # of the frames
_MOST_ENLARGEMENTS = 3  # so that passers-by cannot keep a capture calibrating
_TILT_PERIOD = 1.5e9  # ns


class Capture:
    """Times and poses frames, and calibrates anew where later ones show the first calibration to be lacking.

    Args:
        window: The first frames. Whoever adds later ones to it then calls `advance`.
        calibrator: It knows what the points are.
        find_tilt: It is asked at the start, and for a camera that may be tilted until the person has walked.
        identity: Of its first stream. Further ones count on from it.
        height: The person's, in m, if it is known.
        may_level: Whether a tilted vertical may be turned upright. Otherwise it makes every pose suspect.

    Attributes:
        clock: Of the frames.
        stream: That of the calibration in use.
        tilt: What the motion last showed.
        levelling: The turn that has made the points upright, in the sender's axes.

    Raises:
        KinodynError: The frames do not show a person, or cannot give forces.
    """

    def __init__(
        self,
        window: Window,
        calibrator: Calibrator,
        find_tilt: TiltFinder,
        *,
        identity: int,
        height: float | None,
        may_level: bool,
    ) -> None:
        self._window = window
        self._calibrator = calibrator
        self._find_tilt = find_tilt
        self._height = height
        self._may_level = may_level
        self._first_stamp = window[0].frame.stamp
        self._labels = window.labels()
        self.levelling = np.eye(3)

        points = window.points(self._labels)
        self.clock = CaptureClock(window.times_since(self._first_stamp), points)
        follower = self._calibrate(self.clock.opening)
        self.tilt = find_tilt(follower.fit.motion)
        if self._level(follower):
            follower = self._calibrate(self.clock.opening)
        self.stream = Stream(follower, identity=identity, origin=self._stamp(self.clock.opening[0]))

        self._seen_labels = labels_seen(self._labels, points, share=0.0)
        self._enlargements = 0
        self._sound_at = window[-1].frame.stamp
        self._reviewed_at = self._sound_at
        self._tilt_found_at = self._sound_at

    @property
    def is_askew(self) -> bool:
        """Whether the vertical is tilted, and has been left so."""
        return self.tilt.is_tilted and not self._may_level

    @property
    def is_leaning(self) -> bool:
        """Whether the person leans in a way that only a tilted camera explains."""
        return self.tilt.lean > 0.0 and self._may_level and self._calibrator.may_be_tilted

    def is_mistimed(self, sample: PoseSample) -> bool:
        """Tell whether the motion contradicts the instant of one of its samples."""
        return self.clock.is_doubted((sample.stamp - self._first_stamp) / 1e9)

    def open(self) -> list[PoseSample]:
        """Return the samples of the frames that were calibrated on."""
        timed = zip(self.clock.opening.tolist(), self._window, strict=True)
        return [sample for time, arrival in timed for sample in self._pose(time, arrival)]

    def advance(self) -> list[PoseSample] | None:
        """Return the samples that the window's last frame completes, or None if it does not continue the capture."""
        arrival = self._window[-1]
        stamp = arrival.frame.stamp
        time = self.clock.advance((stamp - self._first_stamp) / 1e9, points_of(arrival.frame, self._labels))
        if time is None or stamp - self._sound_at > _LONGEST_ABSENCE:
            return None
        is_due = stamp - self._reviewed_at > _REVIEW_PERIOD
        if is_due and not self._passes_its_check():
            return None
        samples = self._pose(time, arrival)
        if is_due:
            self._reviewed_at = stamp
            with suppress(KinodynError):  # the calibration in use stands
                samples += self._take_in_newcomers() or self._review_tilt(stamp)
        return samples

    @property
    def _is_settled(self) -> bool:
        """Whether later frames can tell nothing new about the sender's axes."""
        return self.tilt.is_certain or not self._calibrator.may_be_tilted

    def _passes_its_check(self) -> bool:
        follower = self.stream.follower
        try:
            if not self._is_settled:
                follower.check(self._window.points(follower.labels))
        except KinodynError:
            return False
        return True

    def _stamp(self, time: float) -> int:
        return self._first_stamp + round(time * 1e9)

    def _pose(self, time: float, arrival: Arrival) -> list[PoseSample]:
        points = points_of(arrival.frame, self.stream.follower.labels) @ self.levelling.T
        samples = self.stream.push(Instant(self._stamp(time), arrival.received), points)
        for sample in samples:
            if sample.status == PoseStatus.OK:
                self._sound_at = max(self._sound_at, arrival.frame.stamp)
                is_doubted = self.is_askew or self.is_leaning or self.is_mistimed(sample)
                sample.status = PoseStatus.SUSPECT if is_doubted else PoseStatus.OK
        return samples

    def _calibrate(self, times: np.ndarray | None = None) -> Follower:
        """Calibrate on the window, whose frames were captured at these times, if they are known."""
        labels = self._window.labels()
        points = self._window.points(labels) @ self.levelling.T
        if times is None:
            times = CaptureClock(self._window.times_since(self._first_stamp), points).opening
        return self._calibrator.calibrate(Markers(times, labels, points), self._height)

    def _change_to(self, follower: Follower) -> list[PoseSample]:
        """End the stream, and begin one with another calibration and the same clock."""
        old = self.stream
        self.stream = Stream(follower, old.identity + 1, old.origin)
        return old.end()

    def _take_in_newcomers(self) -> list[PoseSample]:
        """Calibrate anew if points that were hidden at the start are now seen, as when a person walks into view."""
        latest = self._window[-1].frame
        has_nothing_new = labels_seen(latest.labels, latest.points, share=0.0) <= self._seen_labels
        if has_nothing_new or self._enlargements == _MOST_ENLARGEMENTS:
            return []
        labels = tuple(label for label in latest.labels if label not in self._seen_labels)
        newcomers = labels_seen(labels, self._window.points(labels), _STEADILY)
        if not newcomers:
            return []
        self._seen_labels |= newcomers
        if newcomers <= self.stream.follower.bystanders(latest.labels):
            return []
        self._enlargements += 1
        fuller = self._calibrate()
        return self._change_to(fuller) if len(fuller.labels) > len(self.stream.follower.labels) else []

    def _review_tilt(self, stamp: int) -> list[PoseSample]:
        """Look at the vertical again, since a person who stands does not show all of a camera's tilt."""
        if self._is_settled or stamp - self._tilt_found_at < _TILT_PERIOD or not self.stream.recent:
            return []
        self._tilt_found_at = stamp
        self.tilt = self._find_tilt(self.stream.recent_motion())
        levelling = self.levelling
        try:
            return self._change_to(self._calibrate()) if self._level(self.stream.follower) else []
        except KinodynError:
            self.levelling = levelling
            self.tilt = Tilt()
            raise

    def _level(self, follower: Follower) -> bool:
        """Turn all further points by the tilt of a follower's poses, if that is to be done. Tell whether it was."""
        if not self.tilt.is_tilted or not self._may_level:
            return False
        file_to_world = follower.fit.file_to_world
        turn_in_world, _ = Rotation.align_vectors([UP], [self.tilt.vertical])
        self.levelling = np.linalg.solve(file_to_world, turn_in_world.as_matrix() @ file_to_world) @ self.levelling
        return True
