"""How people walk, as a function of pace: the seed of the walking task, drawn from recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from kinodyn.body import hinges
from kinodyn.body.body import GRAVITY
from kinodyn.body.segments import INDEX
from kinodyn.motion.motion import Motion
from kinodyn.prediction.archive import MODELS, read_archive, write_archive
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.seeds import recorded_configurations

PROGRESS = np.linspace(0.0, 1.0, 26)
_PACES = (0.17, 0.7)  # Froude numbers between which a step counts as walking
_LANDS = 0.025  # s from the ankle's furthest reach to the heel's strike
_KIND = "gait seed"


class Step(NamedTuple):
    """From the right heel's strike to the left's.

    Attributes:
        length: In leg lengths.
        double_support: The part of it before the left toes leave the floor.
        profile: Configurations at `PROGRESS`, shape (26, 55). The pelvis's position is in leg lengths
            from its steady course.
    """

    length: float
    double_support: float
    profile: np.ndarray


def froude(speed: float, leg_length: float) -> float:
    return speed / np.sqrt(GRAVITY * leg_length)


def recorded_steps(recording: Motion) -> tuple[np.ndarray, np.ndarray]:
    """Cut a walk into steps, mirroring the left ones. Return each one's log pace and its traits, flat.

    A heel strikes when it is furthest ahead of the pelvis, and toes leave when furthest behind. Speed
    is measured against the stance foot, so a treadmill does as well as a floor.
    """
    time, q, positions = recorded_configurations(recording)
    leg, period = recording.skeleton.leg_length, 1.0 / recording.rate
    ahead = gaussian_filter1d(positions[..., 0] - positions[:, :1, 0], 0.015 / period, axis=0, mode="nearest")

    def peaks(series: np.ndarray) -> np.ndarray:
        return find_peaks(series, height=0.08 * leg, prominence=0.004, distance=max(0.5 / period, 1.0))[0]

    paces, traits, spline = [], [], CubicSpline(time, q)
    for side, other in (("right", "left"), ("left", "right")):
        next_strikes, lift_offs = (peaks(ahead[:, INDEX[f"{other}_foot"]]), peaks(-ahead[:, INDEX[f"{other}_toe"]]))
        for start in peaks(ahead[:, INDEX[f"{side}_foot"]]):
            end = next_strikes[next_strikes > start].min(initial=len(time))
            off = lift_offs[lift_offs > start].min(initial=len(time))
            if not off < end < len(time) or np.diff(time[start : end + 1]).max() > 3.0 * period:
                continue
            duration, toe = time[end] - time[start], ahead[:, INDEX[f"{side}_toe"]]
            speed = (toe[off] - toe[end]) / (time[end] - time[off])
            double_support = (time[off] - time[start] - _LANDS) / duration
            if not (_PACES[0] < froude(speed, leg) < _PACES[1] and duration < 1.2 and double_support < 0.45):
                continue
            profile = spline(np.minimum(time[start] + _LANDS + duration * PROGRESS, time[-1]))
            profile = profile if side == "right" else profile @ hinges.REFLECT
            profile[:, 0] -= profile[0, 0] + PROGRESS * (profile[-1, 0] - profile[0, 0])
            profile[:, 1] -= (profile[0, 1] + profile[-1, 1]) / 2.0
            profile[:, 2] -= profile[:, 2].mean()
            profile[:, :3] /= leg
            paces.append(np.log(froude(speed, leg)))
            traits.append(np.r_[np.log(speed * duration / leg), double_support, profile.ravel()])
    return np.array(paces), np.reshape(traits, (len(paces), 2 + len(PROGRESS) * hinges.SIZE))


@dataclass(frozen=True, eq=False)
class Gait:
    """A step's traits as a straight line in the logarithm of the Froude number."""

    intercept: np.ndarray
    slope: np.ndarray

    @classmethod
    def average(cls, recordings: Mapping[str, Sequence[Motion]]) -> Self:
        """Fit the line to recordings, listed by person. Each person counts once."""
        people = [
            [np.concatenate(part) for part in zip(*map(recorded_steps, motions), strict=True)]
            for motions in recordings.values()
        ]
        people = [(paces, traits) for paces, traits in people if len(paces)]  # type: ignore[misc]
        if sum(len(paces) for paces, _ in people) < 4:
            raise InvalidRequest("the recordings hold fewer than four whole walking steps")
        weights = np.concatenate([np.full(len(paces), len(paces) ** -0.5) for paces, _ in people])
        paces, traits = (np.concatenate(part) for part in zip(*people, strict=True))
        slope, intercept = np.polyfit(paces, traits, 1, w=weights)
        return cls(intercept, slope)

    def like(self, recording: Motion) -> Self:
        """Move the line so that it passes through one person's own steps."""
        paces, traits = recorded_steps(recording)
        if not len(paces):
            raise InvalidRequest(
                "the seed holds no whole walking step: it needs two heel strikes in a row, in a straight"
                " line at about 0.5 to 2 m/s"
            )
        return replace(self, intercept=(traits - np.outer(paces, self.slope)).mean(axis=0))

    def step(self, speed: float, leg_length: float) -> Step:
        traits = self.intercept + np.log(froude(speed, leg_length)) * self.slope
        return Step(np.exp(traits[0]), np.clip(traits[1], 0.12, 0.45), traits[2:].reshape(-1, hinges.SIZE))

    def save(self, path: Path) -> None:
        write_archive(path, _KIND, {}, {"intercept": self.intercept, "slope": self.slope})


@cache
def usual_gait() -> Gait:
    """Return the shipped average."""
    return Gait(**read_archive(MODELS / "gait-seed.npz", _KIND)[1])
