"""Calibrating on a stretch of points, and then turning each further frame into a pose."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from kinodyn.formats.bag.points.labels import names_for_fit
from kinodyn.motion.animation.jitter import low_pass
from kinodyn.motion.animation.joint_clip import JointFit, fit_joints, require_the_world
from kinodyn.motion.animation.joint_orders import presets_named
from kinodyn.motion.animation.joint_presets import LANDMARK_OF_JOINT
from kinodyn.motion.animation.unseen_feet import LiveFeet
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.markers.fit import MarkerFit, fit_person
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.tracking.tracker import TrackedPose, Tracker
from kinodyn.sources.points.bystanders import bystanders_labels

# What the filter against jitter sees of a frame's future and past, in cycles of its cut-off frequency.
_LOOK_AHEAD = 0.8
_LOOK_BACK = 1.5


class Follower:
    """Poses one calibrated person in each frame of their markers.

    Attributes:
        fit: The calibration.
        labels: Of the m points that it takes.
        tracker: It does the work.
    """

    def __init__(self, fit: MarkerFit, labels: tuple[str, ...]) -> None:
        self.fit = fit
        self.labels = labels
        self.tracker = Tracker(fit)

    def push(self, time: float, points: np.ndarray) -> list[TrackedPose | None]:
        """Take a frame's time in s and its points, shape (m, 3). Each frame gets one answer, in order.

        The answer is None where the points do not place the person.
        """
        return [self.tracker.track(time, points)]

    def flush(self) -> list[TrackedPose | None]:
        """Answer the frames that still wait for later ones."""
        return []

    def check(self, points: np.ndarray) -> None:
        """Look in n later frames, shape (n, m, 3), for what a calibration on a still person cannot show.

        Raises:
            UnusableMotion: They cannot give forces.
        """

    def bystanders(self, labels: Sequence[str]) -> set[str]:
        """Return those of some labels that are other people's, and so no reason to calibrate anew."""
        return set()


class MarkerFollower(Follower):
    """The same for markers, whose frames may hold several people."""

    def __init__(self, fit: MarkerFit, labels: tuple[str, ...], marker_map: Mapping[str, str] | None) -> None:
        super().__init__(fit, labels)
        self._marker_map = marker_map

    def bystanders(self, labels: Sequence[str]) -> set[str]:
        return bystanders_labels(labels, self.labels, self._marker_map)


class JointFollower(Follower):
    """The same for joint centres, which may jitter, and may not show the feet."""

    def __init__(self, fit: JointFit, labels: tuple[str, ...]) -> None:
        super().__init__(fit.as_markers, labels)
        motion = fit.as_markers.motion
        landmarks = fit.as_markers.labels
        used = [joint for joint in fit.order if LANDMARK_OF_JOINT[joint] in landmarks]
        self._order = {joint: landmarks.index(LANDMARK_OF_JOINT[joint]) for joint in used}
        self._feet = None if fit.shows_feet else LiveFeet(motion)
        self._filter = _LaggingFilter(fit.cut_off, motion.rate) if fit.cut_off else None

    def push(self, time: float, points: np.ndarray) -> list[TrackedPose | None]:
        frames = self._filter.push(time, points) if self._filter else [_Frame(time, points)]
        return [self._track(frame) for frame in frames]

    def flush(self) -> list[TrackedPose | None]:
        return [self._track(frame) for frame in self._filter.flush()] if self._filter else []

    def check(self, points: np.ndarray) -> None:
        whole = points[np.isfinite(points).all(axis=(1, 2))]
        if len(whole) > len(points) / 2:
            require_the_world(whole, self._order, first_joint=whole[:, 0])

    def _track(self, frame: "_Frame") -> TrackedPose | None:
        pose = self.tracker.track(*frame)
        if pose and self._feet:
            self._feet.stand(pose.segments)
        return pose


class _Frame(NamedTuple):
    time: float
    points: np.ndarray


class _LaggingFilter:
    """Low-passes points without distorting their timing, by giving each frame back a little later."""

    def __init__(self, cut_off: float, rate: float) -> None:
        self._cut_off = cut_off / rate
        self._rate = rate
        self._lag = math.ceil(_LOOK_AHEAD / self._cut_off)
        self._frames: deque[_Frame] = deque(maxlen=self._lag + math.ceil(_LOOK_BACK / self._cut_off))
        self._waiting = 0

    def push(self, time: float, points: np.ndarray) -> list[_Frame]:
        self._frames.append(_Frame(time, points))
        self._waiting += 1
        return self._release(self._waiting - self._lag)

    def flush(self) -> list[_Frame]:
        return self._release(self._waiting)

    def _release(self, count: int) -> list[_Frame]:
        """Filter the recent frames, with gaps where some were lost, and give up the earliest that wait."""
        if count <= 0:
            return []
        times = np.array([frame.time for frame in self._frames])
        steps = np.clip(np.rint(np.diff(times) * self._rate), 1, len(times))
        rows = np.append(0, np.cumsum(steps)).astype(int)
        evenly = np.full((rows[-1] + 1, *self._frames[0].points.shape), np.nan)
        evenly[rows] = [frame.points for frame in self._frames]
        filtered = low_pass(evenly, self._cut_off)
        first = len(times) - self._waiting
        self._waiting -= count
        return [_Frame(times[frame], filtered[rows[frame]]) for frame in range(first, first + count)]


class Calibrator(Protocol):
    """Knows what the points of a stream are."""

    @property
    def may_be_tilted(self) -> bool:
        """Whether they often come in a camera's own axes, and not in those of a calibrated room."""

    def calibrate(self, points: Markers, height: float | None) -> Follower:
        """Find the person, whose height in m may be known, in a stretch of points.

        Raises:
            KinodynError: They show none. The message says what to change.
        """


@dataclass(frozen=True)
class MarkerCalibrator:
    """For labelled markers. The fields are arguments of `fit_person`."""

    may_be_tilted: ClassVar[bool] = False

    marker_map: Mapping[str, str] | None = None
    up_axis: str | None = None
    person: str | None = None
    mirrored: Mirrored | None = None

    def calibrate(self, points: Markers, height: float | None) -> Follower:
        name_of = names_for_fit(points.names, self.person)
        columns = [column for column, label in enumerate(points.names) if label in name_of]
        names = tuple(name_of[points.names[column]] for column in columns)
        fit = fit_person(replace(points, names=names, points=points.points[:, columns]), height=height, **vars(self))
        label_of = {name: label for label, name in name_of.items()}
        return MarkerFollower(fit, tuple(label_of[name] for name in fit.labels), self.marker_map)


@dataclass(frozen=True)
class JointCalibrator:
    """For joint centres. The fields are arguments of `fit_joints`, but joints that have names need no `skeleton`."""

    may_be_tilted: ClassVar[bool] = True

    skeleton: str | None = None
    up_axis: str | None = None
    mirrored: Mirrored | None = None

    def __post_init__(self) -> None:
        if self.skeleton:
            presets_named(self.skeleton)  # refuses one that is unknown

    def calibrate(self, points: Markers, height: float | None) -> Follower:
        skeleton: str | list[str] | None = self.skeleton
        if set(points.names) <= set(LANDMARK_OF_JOINT):
            points = _without_unseen(points)
            skeleton = list(points.names)
        options = {**vars(self), "skeleton": skeleton}
        fit = fit_joints(points.time, points.points, height=height, **options)
        label_of = {LANDMARK_OF_JOINT[joint]: points.names[column] for joint, column in fit.order.items()}
        return JointFollower(fit, tuple(label_of[landmark] for landmark in fit.as_markers.labels))


def _without_unseen(points: Markers) -> Markers:
    columns = np.flatnonzero(np.isfinite(points.points).any(axis=(0, 2)))
    return replace(points, names=tuple(points.names[column] for column in columns), points=points.points[:, columns])
