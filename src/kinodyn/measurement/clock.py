"""How far a force sensor's clock is off the motion's."""

from collections.abc import Callable

import numpy as np

_STEP = 0.001  # s
_ROUGH_STEP = 20.0 * _STEP
_FINE_STEPS = 15  # on either side of the best rough lag
LEAST_VARIATION = 0.03  # body weights; a flatter force says nothing about time
_FEWEST_FRAMES = 20
_CLEARLY_BETTER = 0.95  # of the misfit without a lag


def best_lag(mismatch: Callable[[float], np.ndarray], reach: float) -> float:
    """Return the lag within `reach` whose mismatch, a row for each frame, varies least.

    A constant bias does no harm. The answer is 0 unless another is clearly better.
    """
    count = np.isfinite(mismatch(0.0)).all(axis=1).sum()

    def misfit(lag: float) -> float:
        gaps = mismatch(lag)
        gaps = gaps[np.isfinite(gaps).all(axis=1)]
        if len(gaps) <= max(count / 2, _FEWEST_FRAMES):
            return np.inf
        return float(gaps.var(axis=0).sum())

    rough = min(np.arange(-reach, reach + _STEP, _ROUGH_STEP), key=misfit)
    best = float(min(rough + _STEP * np.arange(-_FINE_STEPS, _FINE_STEPS + 1), key=misfit))
    return best if misfit(best) < _CLEARLY_BETTER * misfit(0.0) else 0.0


def find_lag(time: np.ndarray, required: np.ndarray, measured: np.ndarray, reach: float) -> float:
    """Return by how many seconds a measured vertical force trails the required one, both in body weights."""
    if np.isfinite(measured).sum() < _FEWEST_FRAMES or np.nanstd(measured) < LEAST_VARIATION:
        return 0.0

    def mismatch(lag: float) -> np.ndarray:
        shifted = np.interp(time + lag, time, measured, left=np.nan, right=np.nan)
        return (shifted - required)[:, None]

    return best_lag(mismatch, reach)
