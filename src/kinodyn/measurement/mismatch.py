"""Why measured forces do not suit a motion: the mass, the clock, or another trial."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinodyn.body.body import Body
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.measurement.clock import find_lag
from kinodyn.motion.motion import Motion

TOLERANCE = 0.25
"""The typical gap between the measured and the required force, in body weights, above which the user is warned."""

_SMOOTHING = 0.03  # s
_REACH = 2.0  # s; the largest lag that is looked for
_LOADED = 0.6  # body weights that the motion requires, and of the most that was measured
_FULLY_CARRIED = 75  # percentile of the measured share; below it a foot is often beside the plates
_FEWEST_FRAMES = 10
_POUND = 0.45359237  # kg
_POUND_TOLERANCE = 0.12


@dataclass(frozen=True)
class Comparison:
    """The vertical force that was measured and the one that a motion requires, in body weights, shape (n,).

    Attributes:
        time: In s.
        measured: NaN where unknown.
        required: NaN where unknown.
        mass: The person's, as given, in kg.
    """

    time: np.ndarray
    measured: np.ndarray
    required: np.ndarray
    mass: float

    @classmethod
    def of(cls, motion: Motion, body: Body, vertical: np.ndarray, weight: float) -> Self:
        """Compare a vertical force at each frame with a motion. `weight` includes what is carried. Both are in N."""
        _, required = required_wrench(motion, body, width=_SMOOTHING)
        return cls(motion.time, vertical / weight, required[:, 2] / body.weight, body.mass)

    @property
    def overlaps(self) -> bool:
        """Whether any frame has both forces."""
        return bool(np.isfinite(self.measured - self.required).any())

    def typical_gap(self, *, scale: float = 1.0, lag: float = 0.0) -> float:
        """Return the median gap, if the person weighed `scale` times as much and the forces trailed by `lag` s."""
        measured = np.interp(self.time + lag, self.time, self.measured, left=np.nan, right=np.nan)
        gaps = np.abs(measured / scale - self.required)
        gaps = gaps[np.isfinite(gaps)]
        return float(np.median(gaps)) if len(gaps) else 0.0

    def weight_carried(self) -> float | None:
        """Return how many times the given weight was measured while the whole person was, or None."""
        if not self.overlaps:
            return None
        is_loaded = (self.required > _LOADED) & (self.measured > _LOADED * np.nanpercentile(self.measured, 99).clip(0))
        if is_loaded.sum() < _FEWEST_FRAMES:
            return None
        return float(np.percentile(self.measured[is_loaded] / self.required[is_loaded], _FULLY_CARRIED))

    def blame_mass(self, scale: float) -> str:
        """Say which mass suits the forces."""
        in_pounds = abs(scale / _POUND - 1.0) < _POUND_TOLERANCE
        advice = "check that the mass is in kg and not in pounds" if in_pounds else "check the mass"
        return f"they suit a mass of about {scale * self.mass:.0f} kg, not {self.mass:g}; {advice}"

    def cause(self) -> str:
        """Say what would close most of the gap."""
        scale = self.weight_carried()
        explained = self.typical_gap() / 2.0
        if scale and self.typical_gap(scale=scale) < explained:
            return self.blame_mass(scale)
        lag = find_lag(self.time, self.required, self.measured, _REACH)
        if lag and self.typical_gap(lag=lag) < explained:
            return f"they fit when moved {abs(lag):.2f} s {'earlier' if lag > 0.0 else 'later'}; check the clocks"
        return "check the mass, the clocks and that they are one trial"
