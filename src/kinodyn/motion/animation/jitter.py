"""Smoothing the joints of a pose estimator, where their jitter would pass for accelerations of the body.

Jitter is measured on the lengths of the legs' bones, which no motion changes. So an animation, or a clip that
was filtered already, is left as it is, however fast it moves.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.linalg import solveh_banded

from kinodyn.motion.animation.handedness import Limbs
from kinodyn.motion.inferred import Inferred

_USUAL_BONE = 0.42  # m; a thigh or a shank, which stands in for the clip's unit
_MEDIAN_STEP_PER_DEVIATION = 1.349  # of a distance between two points that each jitter normally
_SMALLEST_JITTER = 0.002  # m

_ACCELERATION_NOISE = 2.0  # m/s^2 that a point's jitter may leave; the centre of mass averages over many
_LOWEST_CUT_OFF = 3.5  # Hz; running has its first harmonic just below
_HIGHEST_CUT_OFF = 0.4  # of the rate

_THIRD_DIFFERENCE = (-1.0, 3.0, -3.0, 1.0)
_ORDER = len(_THIRD_DIFFERENCE) - 1
_WEIGHT_IN_A_GAP = 1e-6  # keeps a long gap well-conditioned


def find_cut_off(limbs: Limbs, rate: float) -> Inferred[float | None]:
    """Return the frequency in Hz at which to filter the joints of consecutive frames; None if they need no filter."""
    jitter = _measure_jitter(limbs)
    if jitter < _SMALLEST_JITTER or len(limbs.hips) <= _ORDER:
        return Inferred(None)

    # White noise below a frequency f has accelerations of variance jitter^2 (2 pi)^4 f^5 / (2.5 rate).
    quiet = (2.5 * rate * (_ACCELERATION_NOISE / jitter) ** 2 / (2.0 * np.pi) ** 4) ** 0.2
    cut_off = min(max(quiet, _LOWEST_CUT_OFF), _HIGHEST_CUT_OFF * rate)
    note = (
        f"the joints jitter by about {1000.0 * jitter:.0f} mm, so they are low-pass filtered at {cut_off:.1f} Hz; "
        "impacts come out too soft"
    )
    return Inferred(cut_off, (note,))


def low_pass(points: np.ndarray, cut_off: float) -> np.ndarray:
    """Filter points without delay.

    Args:
        points: In consecutive frames, in any unit, shape (n, m, 3). A NaN stays one.
        cut_off: In cycles per frame.
    """
    if len(points) <= _ORDER:
        return points
    roughness = _roughness(len(points)) / (2.0 * np.sin(np.pi * cut_off)) ** (2 * _ORDER)
    is_seen = np.isfinite(points).all(axis=2)
    with_the_same_gaps = defaultdict(list)
    for point, seen in enumerate(is_seen.T):
        with_the_same_gaps[seen.tobytes()].append(point)
    smoothed = np.empty(points.shape)
    for group in with_the_same_gaps.values():
        coordinates = points[:, group].reshape(len(points), -1)
        smoothed[:, group] = _smooth(coordinates, roughness).reshape(len(points), -1, 3)
    return smoothed


def _measure_jitter(limbs: Limbs) -> float:
    """Return the standard deviation of a coordinate's noise, in m."""
    lengths = np.linalg.norm([limbs.knees - limbs.hips, limbs.ankles - limbs.knees], axis=-1)
    steps = np.abs(np.diff(lengths, axis=1))
    if np.isnan(steps).all():
        return 0.0
    return float(_USUAL_BONE * np.nanmedian(steps) / np.nanmedian(lengths) / _MEDIAN_STEP_PER_DEVIATION)


@lru_cache(maxsize=1)
def _roughness(frames: int) -> np.ndarray:
    """Return the quadratic form of a path's squared third differences, as the lower bands of its matrix."""
    differences = sparse.diags_array(_THIRD_DIFFERENCE, offsets=range(_ORDER + 1), shape=(frames - _ORDER, frames))
    form = differences.T @ differences
    return np.array([np.pad(form.diagonal(band), (0, band)) for band in range(_ORDER + 1)])


def _smooth(path: np.ndarray, roughness: np.ndarray) -> np.ndarray:
    """Apply Whittaker's smoother, which acts as a Butterworth filter run both ways, but needs no value in a gap."""
    seen = np.isfinite(path).all(axis=1)
    if not seen.any():
        return path
    bridged = path
    if not seen.all():
        frames = np.arange(len(path))
        bridged = np.column_stack([np.interp(frames, frames[seen], coordinate) for coordinate in path[seen].T])
    weights = np.where(seen, 1.0, _WEIGHT_IN_A_GAP)
    bands = roughness.copy()
    bands[0] += weights
    smoothed = solveh_banded(bands, weights[:, None] * bridged, lower=True)
    return np.where(seen[:, None], smoothed, np.nan)
