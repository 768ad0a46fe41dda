"""Noticing that a new calibration is of somebody else, whose mass the session does not hold."""

import math
from dataclasses import replace

from kinodyn.errors import KinodynError
from kinodyn.motion.markers.markers import Markers
from kinodyn.sources.points.followers import Calibrator, Follower

_SAME_SIZE = 0.07  # as the logarithm of a ratio; calibrations of one person differ by less
_BETWEEN_UNITS = math.log(10.0)  # a sender may come back in another metric unit

_ADVICE = "so the mass may not be theirs; set the session's subject or mass, or call ~/recalibrate if it is right"


class Subject:
    """A `Calibrator` that remembers the session's person from one calibration to the next.

    Attributes:
        doubt: Why the latest calibration seems to be of somebody else, and what to do about it.
    """

    def __init__(self, calibrator: Calibrator) -> None:
        self.may_be_tilted = calibrator.may_be_tilted
        self.doubt: str | None = None
        self._calibrator = calibrator
        self._followed: Follower | None = None
        self._reference: Follower | None = None

    def calibrate(self, points: Markers, height: float | None) -> Follower:
        """Calibrate, if need be on the markers of the person who was followed alone, and compare the two."""
        try:
            follower = self._calibrator.calibrate(points, height)
        except KinodynError:
            own_points = self._without_bystanders(points)
            if own_points is None:
                raise
            follower = self._calibrator.calibrate(own_points, height)
        self.doubt = _doubt(follower, self._reference) if self._reference else None
        return follower

    def follow(self, follower: Follower) -> None:
        """Note that a calibration is in use. The subject's size is that of the first with the most points."""
        self._followed = follower
        reference = self._reference
        if reference is None or (not self.doubt and len(follower.labels) > len(reference.labels)):
            self._reference = follower

    def change_mass(self) -> None:
        """Take a new mass for that of the person in doubt, or else of whoever is calibrated next."""
        self._reference = self._followed if self.doubt else None
        self.doubt = None

    def forget(self) -> None:
        """Take whoever is calibrated next for the subject."""
        self._followed = None
        self._reference = None
        self.doubt = None

    def _without_bystanders(self, points: Markers) -> Markers | None:
        """Return the points but for other people's, or None unless the followed person is there among others."""
        followed = self._followed
        if followed is None or set(followed.labels).isdisjoint(points.names):
            return None
        others = followed.bystanders(points.names)
        if not others:
            return None
        columns = [column for column, label in enumerate(points.names) if label not in others]
        names = tuple(points.names[column] for column in columns)
        return replace(points, names=names, points=points.points[:, columns])


def _doubt(follower: Follower, reference: Follower) -> str | None:
    """Say how a calibrated person differs from the subject, if they clearly do."""
    growth = math.remainder(math.log(_size(follower) / _size(reference)), _BETWEEN_UNITS)
    if abs(growth) > _SAME_SIZE:
        comparison = "larger" if growth > 0.0 else "smaller"
        return f"the person is {100.0 * abs(math.expm1(growth)):.0f} % {comparison} than the subject was, {_ADVICE}"
    if reference.bystanders(follower.labels) == set(follower.labels):
        return f"the markers come under another name than the subject's did, {_ADVICE}"
    return None


def _size(follower: Follower) -> float:
    """Return the height in the sender's unit, since a height that is given would scale anybody to itself."""
    motion = follower.fit.motion
    return motion.skeleton.height / (motion.unit or 1.0)
