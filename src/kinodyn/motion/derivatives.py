"""Values, velocities and accelerations at any instant, from samples at any times.

A cubic is fitted under a Gaussian window. With samples on both sides its acceleration is the
Gaussian-smoothed one; at an end, beside a gap or with limited look-ahead it becomes one-sided by
itself. This is also how a recording at any rate is brought to the network's.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import eliminate

REACH = 3.5
"""How many widths the window extends to either side."""

_EDGE = math.exp(-0.5 * REACH**2)
_RIDGE = (0.0, 1e-9, 1e-7, 0.02)  # on each power; that on the cube calms one-sided fits


@kernel
def _third_nearest(time: np.ndarray, at: float) -> float:
    after = np.searchsorted(time, at)
    before, distance = after - 1, 0.0
    for _ in range(min(3, len(time))):
        if after == len(time) or (before >= 0 and at - time[before] < time[after] - at):
            distance, before = at - time[before], before - 1
        else:
            distance, after = time[after] - at, after + 1
    return distance


@kernel
def differentiate(time: np.ndarray, samples: np.ndarray, at: float, width: float, out: np.ndarray) -> None:
    """Fit the samples around one instant.

    Args:
        time: Increasing, shape (n,).
        samples: Shape (n, c).
        at: The instant.
        width: The window's standard deviation in s. It widens where samples are too sparse for it.
        out: Filled with the value and two derivatives of the first channels, shape (3, at most c).
    """
    width = max(width, 0.6 * _third_nearest(time, at))
    first, stop = np.searchsorted(time, at - REACH * width), np.searchsorted(time, at + REACH * width)
    weights, system = np.empty(stop - first), np.zeros((4, 7))
    for i in range(stop - first):
        u = (time[first + i] - at) / width
        weights[i] = math.exp(-0.5 * u * u) - _EDGE
        powers = (1.0, u, u * u, u * u * u)
        for row in range(4):
            for column in range(4):
                system[row, column] += weights[i] * powers[row] * powers[column]
    for row in range(4):
        system[row, row] += _RIDGE[row] * system[0, 0]
    for order in range(3):
        system[order, 4 + order] = max(order, 1) / width**order
    eliminate(system)
    out[:] = 0.0
    for i in range(stop - first):
        u = (time[first + i] - at) / width
        for order in range(3):
            c = 4 + order
            tap = weights[i] * (system[0, c] + u * (system[1, c] + u * (system[2, c] + u * system[3, c])))
            for channel in range(out.shape[1]):
                out[order, channel] += tap * (samples[first + i, channel] - samples[first, channel])
    for channel in range(out.shape[1]):
        out[0, channel] += samples[first, channel]


@kernel
def derivatives(time: np.ndarray, samples: np.ndarray, queries: np.ndarray, width: float) -> np.ndarray:
    """Return value, velocity and acceleration at each query time, shape (queries, 3, c)."""
    out = np.empty((len(queries), 3, samples.shape[1]))
    for query, at in enumerate(queries):
        differentiate(time, samples, at, width, out[query])
    return out
