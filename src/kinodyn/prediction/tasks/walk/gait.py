"""How people walk, as a function of pace: the seed of the walking task, drawn from recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from kinodyn.body import hinges
from kinodyn.motion.motion import Motion
from kinodyn.prediction.archive import SHIPPED_MODELS, read_archive, write_archive
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.tasks.walk.steps import LONGEST_DOUBLE_SUPPORT, RecordedStep, Step, froude, recorded_steps

_KIND = "gait seed"
_FEWEST_STEPS = 4
_SHORTEST_DOUBLE_SUPPORT = 0.12  # of a step

# The columns of a step's traits.
_LOG_LENGTH = 0
_DOUBLE_SUPPORT = 1
_PROFILE = slice(2, None)


@dataclass(frozen=True, eq=False)
class Gait:
    """A step's *traits* as a straight line in the logarithm of the Froude number.

    The traits are the logarithm of its length, its double support, and its flattened profile.
    """

    intercept: np.ndarray
    slope: np.ndarray

    @classmethod
    def average(cls, recordings: Mapping[str, Sequence[Motion]]) -> Self:
        """Fit the line to recordings, listed by person. Each person counts once."""
        steps: list[RecordedStep] = []
        weights: list[float] = []
        for motions in recordings.values():
            own_steps = [step for motion in motions for step in recorded_steps(motion)]
            steps += own_steps
            weights += [1.0 / len(own_steps) for _ in own_steps]
        if len(steps) < _FEWEST_STEPS:
            raise InvalidRequest(f"the recordings hold fewer than {_FEWEST_STEPS} whole walking steps")
        residual_weights = np.sqrt(weights)
        slope, intercept = np.polyfit(_log_paces(steps), _traits(steps), deg=1, w=residual_weights)
        return cls(intercept, slope)

    def like(self, recording: Motion) -> Self:
        """Move the line so that it passes through one person's own steps."""
        steps = recorded_steps(recording)
        if not steps:
            raise InvalidRequest(
                "the seed holds no whole walking step: it needs two heel strikes in a row, in a straight"
                " line at about 0.5 to 2 m/s"
            )
        intercepts = _traits(steps) - np.outer(_log_paces(steps), self.slope)
        return replace(self, intercept=intercepts.mean(axis=0))

    def step(self, speed: float, leg_length: float) -> Step:
        """Return the step of a person with legs of this length in m, at this speed in m/s."""
        traits = self.intercept + np.log(froude(speed, leg_length)) * self.slope
        return Step(
            length=np.exp(traits[_LOG_LENGTH]),
            double_support=np.clip(traits[_DOUBLE_SUPPORT], _SHORTEST_DOUBLE_SUPPORT, LONGEST_DOUBLE_SUPPORT),
            profile=traits[_PROFILE].reshape(-1, hinges.SIZE),
        )

    def save(self, path: Path) -> None:
        """Write the line as an `.npz` file."""
        write_archive(path, _KIND, header={}, arrays={"intercept": self.intercept, "slope": self.slope})


@cache
def usual_gait() -> Gait:
    """Return the shipped average."""
    arrays = read_archive(SHIPPED_MODELS / "gait-seed.npz", _KIND).arrays
    return Gait(arrays["intercept"], arrays["slope"])


def _log_paces(steps: list[RecordedStep]) -> np.ndarray:
    return np.log([step.froude for step in steps])


def _traits(steps: list[RecordedStep]) -> np.ndarray:
    rows = []
    for step, _ in steps:
        log_length = np.log(step.length)
        rows.append(np.hstack([log_length, step.double_support, step.profile.ravel()]))
    return np.array(rows)
