"""A stream of labelled points, as timed and checked poses. No topic is involved."""

import math
import time
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import KinodynError
from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.formats.bag.points.absences import Absences
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.stamps import LONGEST_DELAY, MISTIMED
from kinodyn.sources.points.capture import Capture, TiltFinder
from kinodyn.sources.points.followers import Calibrator
from kinodyn.sources.points.intake import Intake
from kinodyn.sources.points.window import Arrival, Window

CALIBRATION_SPAN = 1.5
"""How much of a capture's start is held back to calibrate on, in s."""

_SHORTEST_SPAN = 0.3  # s; a capture that ends sooner gives nothing
_RETRY_PERIOD = 1.0e9  # ns
_MOST_FRAMES = 4000  # in the window, which is more than the highest rate gives
_MOST_BREAKS = 3  # in a row, of captures too short to use, before the stamps are blamed

NOBODY = "the frames hold no points"
BAD_STAMPS = "the stamps do not advance by a frame's period; stamp each frame with its time in s, or leave all at zero"
HIDDEN = "too few points are seen to place the trunk, both legs and both feet"
MISFIT = "points are missing on the upper body, or lie far from the calibrated person; check their labels"
ASKEW = "the vertical is tilted, and a scene keeps it from being turned upright; level the capture and its scene"
LEANING = "the person leans and does not fall; a few steps will show a tilted camera, or a scene their support"

_PROBLEMS = {PoseStatus.OK: None, PoseStatus.NO_POSE: HIDDEN, PoseStatus.SUSPECT: MISFIT}
_COUNTS = {PoseStatus.NO_POSE: "empty_poses", PoseStatus.SUSPECT: "suspect"}


class PointSource:
    """The `PoseSource` of markers and joints. Each capture calibrates on its own start, whatever the motion.

    The arguments, and `height` and `may_level`, which hold from the next capture on, are those of `Capture`.

    Attributes:
        counts: Of samples, and of each kind of fault.
        heard: When the latest new frame with labels came, in ns.
        problem: Why the latest frames give no forces or doubtful ones, and what to do about it.
        capture: The one that runs, or None until a calibration has succeeded.
    """

    def __init__(self, calibrator: Calibrator, find_tilt: TiltFinder) -> None:
        self.counts: Counter[str] = Counter()
        self.heard = 0
        self.problem: str | None = None
        self.height: float | None = None
        self.may_level = True
        self.capture: Capture | None = None
        self._calibrator = calibrator
        self._find_tilt = find_tilt
        self._intake = Intake(self.counts)
        self._absences = Absences()
        self._window = Window(maxlen=_MOST_FRAMES)
        self._failed_at: int | None = None
        self._breaks = 0

    def feed(self, data: PointFrame, received: int) -> list[PoseSample]:
        """Take a frame and when it came, in ns. Return the samples that are now complete."""
        if not data.labels:
            self._absences.push(data)
            self.problem = self.problem if self._window else NOBODY
            return []
        admitted = self._intake.admit(data, received)
        if admitted is None:
            self.problem = self._intake.problem or self.problem
            return []
        self.heard = received
        frames = self._absences.push(admitted)
        return [sample for frame in frames for sample in self._take(Arrival(frame, received))]

    def end(self) -> list[PoseSample]:
        """Close the stream after a silence. Whatever comes next starts another, with a calibration of its own."""
        is_untried = self.capture is None and self._failed_at is None
        is_long_enough = self._window.span() >= _SHORTEST_SPAN and len(self._window) > FEWEST_FRAMES
        samples = self._start() if is_untried and is_long_enough else []
        if self.capture:
            samples += self._counted(self.capture.stream.end())
            self.problem = None
        self.capture = None
        self._window.clear()
        self._failed_at = None
        return samples

    def describe(self) -> dict[str, object]:
        """Return what the calibration in use has found, for the user to check."""
        if not self.capture:
            return {}
        follower = self.capture.stream.follower
        motion = follower.fit.motion
        return {
            "points": len(follower.labels),
            "height": round(motion.skeleton.height, 2),
            "metres_per_unit": motion.unit,
            "up_axis": motion.up_axis,
            "levelled_by_degrees": round(math.degrees(Rotation.from_matrix(self.capture.levelling).magnitude())),
            "capture_rate": round(1.0 / self.capture.clock.period, 1),
            "stamps": "as sent" if self.capture.clock.follows_stamps else "evened out",
            "points_left_out": follower.tracker.left_out,
        }

    def _take(self, arrival: Arrival) -> list[PoseSample]:
        """Add a stamped frame to the running capture, or to the start of the next."""
        ending = [] if self._is_continued_by(arrival.frame) else self._break_off()

        self._window.append(arrival)
        if self.capture:
            self._window.keep_last(CALIBRATION_SPAN)
            lost_before = self.capture.clock.lost
            if (samples := self.capture.advance()) is not None:
                self.counts["lost"] += self.capture.clock.lost - lost_before
                return self._counted(samples)
            ending = self.end()
            self._window.append(arrival)
        return ending + self._gather()

    def _is_continued_by(self, frame: PointFrame) -> bool:
        return not self._window or 0.0 <= (frame.stamp - self._window[-1].frame.stamp) / 1e9 < LONGEST_DELAY

    def _break_off(self) -> list[PoseSample]:
        """End a capture whose stamps have jumped."""
        self._breaks = self._breaks + 1 if self._window.span() < _SHORTEST_SPAN else 0
        samples = self.end()
        if self._breaks >= _MOST_BREAKS:
            self.problem = BAD_STAMPS
        return samples

    def _gather(self) -> list[PoseSample]:
        """Wait for enough frames that show something, and try to start a capture with them."""
        window = self._window
        latest = window[-1].frame
        if len(window) == 1 and not np.isfinite(latest.points).any():
            self.problem = NOBODY
            window.clear()
            return []
        if self.problem == NOBODY:
            self.problem = None
        if len(window) == _MOST_FRAMES:
            self.problem = BAD_STAMPS
        if self._failed_at is not None:
            window.keep_last(CALIBRATION_SPAN)
            if latest.stamp - self._failed_at < _RETRY_PERIOD:
                return []
        return self._start() if window.span() >= CALIBRATION_SPAN else []

    def _start(self) -> list[PoseSample]:
        try:
            self.capture = Capture(
                self._window,
                self._calibrator,
                self._find_tilt,
                identity=time.time_ns(),
                height=self.height,
                may_level=self.may_level,
            )
        except KinodynError as error:
            self.problem = str(error)
            self._failed_at = self._window[-1].frame.stamp
            return []
        self.counts["captures"] += 1
        return self._counted(self.capture.open())

    def _counted(self, samples: list[PoseSample]) -> list[PoseSample]:
        """Count the running capture's samples, and take the problem from the last."""
        for sample in samples:
            if sample.status != PoseStatus.END:
                self.counts["samples"] += 1
                self.problem = _PROBLEMS[sample.status]
            if sample.status in _COUNTS:
                self.counts[_COUNTS[sample.status]] += 1
        if self.capture and self.capture.is_askew:
            self.problem = ASKEW
        elif self.capture and self.capture.is_leaning:
            self.problem = LEANING
        elif self.capture and samples and self.capture.is_mistimed(samples[-1]):
            self.problem = MISTIMED
        return samples
