"""A stream of labelled points, as timed and checked poses. No topic is involved."""

import math
from collections import Counter, deque
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.errors import KinodynError
from kinodyn.formats.bag.messages import PoseSample, PoseStatus, skeleton_rows
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.tracking.tracker import TrackedPose
from kinodyn.motion.stamps import LONGEST_DELAY, CaptureClock
from kinodyn.sources.points.followers import Calibrator, Follower
from kinodyn.sources.points.intake import Intake
from kinodyn.sources.points.window import Arrival, Window, points_of

CALIBRATION_SPAN = 1.5
"""How much of a stream's start is held back to calibrate on, in s."""

_SHORTEST_SPAN = 0.3  # s; a stream that ends sooner gives nothing
_RETRY_PERIOD = 1.0  # s
_LONGEST_ABSENCE = 3.0  # s without a sound pose, after which it may be somebody else
_REVIEW_PERIOD = 0.5  # s between looks for points that the calibration did not see
_STEADILY = 0.9  # of the frames
_MOST_REVIEWS = 3  # fresh calibrations for such points, so that passers-by cannot keep a stream calibrating

_NO_POSITIONS = np.full((len(SEGMENTS), 3), np.nan)
_NO_ORIENTATIONS = np.full((len(SEGMENTS), 4), np.nan)

NOBODY = "the frames hold no points"
HIDDEN = "too few points are seen to place the trunk, both legs and both feet"
MISFIT = "points are missing on the upper body, or lie far from the calibrated person; check their labels"


class _Timed(NamedTuple):
    """A frame that waits for its pose: its instant in s since the stream's origin, and its arrival in ns."""

    time: float
    received: int


class PointSource:
    """The `PoseSource` of markers and joints. Each stream calibrates on its own start, whatever the motion.

    Attributes:
        counts: Of samples, and of each kind of fault.
        heard: When the latest new frame came, in ns.
        problem: Why the latest frames give no forces, and what to do about it.
        height: The person's, in m, if it is known. The next calibration reads it.
        follower: The calibration in use, or None while there is none.
        clock: That of the stream, or None likewise.
    """

    def __init__(self, calibrator: Calibrator) -> None:
        self.counts: Counter[str] = Counter()
        self.heard = 0
        self.problem: str | None = None
        self.height: float | None = None
        self.follower: Follower | None = None
        self.clock: CaptureClock | None = None
        self._calibrator = calibrator
        self._intake = Intake(self.counts)
        self._window = Window()
        self._retry_at = -math.inf
        self._waiting: deque[_Timed] = deque()
        self._latest: PoseSample | None = None

    def feed(self, data: PointFrame, received: int) -> list[PoseSample]:
        """Take a frame and when it came, in ns. Return the samples that are now complete."""
        frame = self._intake.admit(data, received)
        if frame is None:
            self.problem = self._intake.problem or self.problem
            return []
        self.heard = received
        since_the_last = (frame.stamp - self._window[-1].frame.stamp) / 1e9 if self._window else 0.0
        samples = [] if 0.0 <= since_the_last < LONGEST_DELAY else self.end()

        self._window.append(Arrival(frame, received))
        if self.follower and self.clock:
            return samples + self._follow(self.follower, self.clock)
        return samples + self._gather()

    def end(self) -> list[PoseSample]:
        """Close the stream after a silence. Whatever comes next starts another, with a calibration of its own."""
        was_cut_short = self.follower is None and self._retry_at == -math.inf
        samples = self._start() if was_cut_short and self._window.span() >= _SHORTEST_SPAN else []
        self._window.clear()
        self._retry_at = -math.inf
        return samples + self._close()

    def describe(self) -> dict[str, object]:
        """Return what the calibration in use has found, for the user to check."""
        if not self.follower or not self.clock:
            return {}
        motion = self.follower.fit.motion
        return {
            "points": len(self.follower.labels),
            "height": round(motion.skeleton.height, 2),
            "metres_per_unit": motion.unit,
            "up_axis": motion.up_axis,
            "capture_rate": round(1.0 / self.clock.period, 1),
            "stamps": "as sent" if self.clock.follows_stamps else "evened out",
            "points_left_out": self.follower.tracker.left_out,
        }

    def _gather(self) -> list[PoseSample]:
        """Wait for enough frames that show something, and try to start a stream with them."""
        window = self._window
        if len(window) == 1 and not np.isfinite(window[0].frame.points).any():
            self.problem = NOBODY
            window.clear()
            return []
        if self._retry_at > -math.inf:
            window.keep_last(CALIBRATION_SPAN)
        now = window[-1].frame.stamp / 1e9
        if window.span() < CALIBRATION_SPAN or now < self._retry_at:
            return []
        self._retry_at = now + _RETRY_PERIOD
        return self._start()

    def _start(self) -> list[PoseSample]:
        """Calibrate on the window, and return its frames as the start of a stream."""
        self._origin = self._window[0].frame.stamp
        stamps = np.array([arrival.frame.stamp - self._origin for arrival in self._window]) / 1e9
        self._labels = self._window.labels()
        points = self._window.points(self._labels)
        try:
            clock = CaptureClock(stamps, points)
            follower = self._calibrator.calibrate(Markers(clock.opening, self._labels, points), self.height)
        except KinodynError as error:
            self.problem = str(error)
            return []

        self.clock = clock
        self._first_time = float(clock.opening[0])
        self._seen_labels = _labels_seen(self._labels, points, share=0.0)
        self._reviews = 0
        self._take_on(follower, float(clock.opening[-1]))
        samples = []
        for time, arrival in zip(clock.opening.tolist(), self._window, strict=True):
            samples += self._pose(follower, time, arrival)
        return samples

    def _take_on(self, follower: Follower, time: float) -> None:
        self.follower = follower
        self.counts["calibrations"] += 1
        self._skeleton = skeleton_rows(follower.fit.motion.skeleton)
        self._stream = max(self.heard, self._latest.stream + 1 if self._latest else 0)
        self._sequence = 0
        self._sound_at = time
        self._reviewed_at = time

    def _follow(self, follower: Follower, clock: CaptureClock) -> list[PoseSample]:
        arrival = self._window[-1]
        lost_before = clock.lost
        time = clock.advance((arrival.frame.stamp - self._origin) / 1e9, points_of(arrival.frame, self._labels))
        if time is None or time - self._sound_at > _LONGEST_ABSENCE:
            samples = self.end()
            self._window.append(arrival)
            return samples + self._gather()

        self.counts["lost"] += clock.lost - lost_before
        self._window.keep_last(CALIBRATION_SPAN)
        samples = self._pose(follower, time, arrival)
        if time - self._reviewed_at > _REVIEW_PERIOD and self._reviews < _MOST_REVIEWS:
            self._reviewed_at = time
            samples += self._take_in_newcomers(follower, time)
        return samples

    def _take_in_newcomers(self, follower: Follower, time: float) -> list[PoseSample]:
        """Calibrate anew if points that were hidden at the start are now seen, as when a person walks into view."""
        if self._seen_labels.issuperset(_labels_seen(*self._window[-1].frame[1:], share=0.0)):
            return []
        labels = self._window.labels()
        points = self._window.points(labels)
        newcomers = _labels_seen(labels, points, _STEADILY) - self._seen_labels
        if not newcomers:
            return []
        self._seen_labels |= newcomers
        self._reviews += 1
        stamps = np.array([arrival.frame.stamp - self._origin for arrival in self._window]) / 1e9
        try:
            times = CaptureClock(stamps, points).opening
            fuller = self._calibrator.calibrate(Markers(times, labels, points), self.height)
        except KinodynError:
            return []  # the person stands without them
        if len(fuller.labels) <= len(follower.labels):
            return []
        samples = self._end_stream(follower)
        self._take_on(fuller, time)
        return samples

    def _pose(self, follower: Follower, time: float, arrival: Arrival) -> list[PoseSample]:
        self._waiting.append(_Timed(time, arrival.received))
        return [self._sample(pose) for pose in follower.push(time, points_of(arrival.frame, follower.labels))]

    def _close(self) -> list[PoseSample]:
        follower = self.follower
        self.follower = None
        self.clock = None
        return self._end_stream(follower) if follower else []

    def _end_stream(self, follower: Follower) -> list[PoseSample]:
        samples = [self._sample(pose) for pose in follower.flush()]
        return [*samples, self._latest.ending()] if self._latest else samples

    def _sample(self, pose: TrackedPose | None) -> PoseSample:
        """Give the earliest frame that waits its pose."""
        time, received = self._waiting.popleft()
        self.counts["samples"] += 1
        if pose is None:
            status = PoseStatus.NO_POSE
            self.problem = HIDDEN
            self.counts["empty_poses"] += 1
        elif pose.suspect:
            status = PoseStatus.SUSPECT
            self.problem = MISFIT
            self.counts["suspect"] += 1
        else:
            status = PoseStatus.OK
            self.problem = None
            self._sound_at = max(self._sound_at, time)
        self._latest = PoseSample(
            stamp=max(self._origin + round(time * 1e9), 0),
            stream=self._stream,
            sequence=self._sequence,
            time=time - self._first_time,
            status=status,
            skeleton=self._skeleton,
            positions=pose.segments.positions if pose else _NO_POSITIONS,
            orientations=pose.segments.orientations if pose else _NO_ORIENTATIONS,
            filled=bool(pose and pose.filled),
            received=received,
        )
        self._sequence += 1
        return self._latest


def _labels_seen(labels: tuple[str, ...], points: np.ndarray, share: float) -> set[str]:
    """Return the labels whose points, of one frame or of several, are seen in more than a share of those."""
    shares = np.isfinite(points[..., 0]).reshape(-1, len(labels)).mean(axis=0)
    return {label for label, seen in zip(labels, shares, strict=True) if seen > share}
