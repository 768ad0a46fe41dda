"""Values, velocities and accelerations at any instant, from samples at any times.

A cubic is fitted by least squares under a Gaussian window. With samples on both sides of the instant,
its acceleration is the Gaussian-smoothed one. At an end, beside a gap or with limited look-ahead it
becomes one-sided by itself. This is also how a recording at any rate is brought to the network's.

The cubic's variable is the `lag`: a sample's time since the instant, in widths of the window.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import eliminate

REACH = 3.5
"""How many widths the window extends to either side."""

_POWERS = 4  # of the lag in a cubic
_ORDERS = 3  # value, velocity and acceleration
_FACTORIALS = (1.0, 1.0, 2.0)

# Taken off the Gaussian, so that a sample's weight is zero as it enters or leaves the window.
_WEIGHT_AT_EDGE = math.exp(-0.5 * REACH**2)

# A penalty on each power's coefficient, as a share of the window's whole weight. The small ones keep
# the fit solvable with too few samples, and that on the cube calms one-sided fits.
_RIDGE = (0.0, 1e-9, 1e-7, 0.02)

# An acceleration takes three samples, so the window widens until the third lies within 1.7 widths.
_FEWEST_SAMPLES = 3
_WIDTH_PER_DISTANCE = 0.6


@kernel
def derivatives(time: np.ndarray, samples: np.ndarray, queries: np.ndarray, width: float) -> np.ndarray:
    """Smooth and differentiate sampled signals at many instants.

    Args:
        time: Of each sample, in s, increasing, shape (n,).
        samples: One column for each signal, in any unit, shape (n, channels).
        queries: The instants, in s, shape (q,).
        width: The window's standard deviation, in s. It widens where samples are too sparse for it.

    Returns:
        At each instant the value, its rate per s and its rate per s^2, shape (q, 3, channels).
    """
    fits = np.empty((len(queries), _ORDERS, samples.shape[1]))
    for query, instant in enumerate(queries):
        differentiate(time, samples, instant, width, fits[query])
    return fits


@kernel
def differentiate(time: np.ndarray, samples: np.ndarray, at: float, width: float, out: np.ndarray) -> None:
    """Smooth and differentiate sampled signals at one instant.

    Args:
        time: Of each sample, in s, increasing, shape (n,).
        samples: One column for each signal, in any unit, shape (n, channels).
        at: The instant, in s.
        width: The window's standard deviation, in s. It widens where samples are too sparse for it.
        out: Filled with the value, its rate per s and its rate per s^2, shape (3, channels). With
            fewer columns than `samples`, it gets the first signals.
    """
    width = max(width, _WIDTH_PER_DISTANCE * _distance_to_enough_samples(time, at))
    first = np.searchsorted(time, at - REACH * width)
    stop = np.searchsorted(time, at + REACH * width)

    weights = np.empty(stop - first)
    for sample in range(first, stop):
        lag = (time[sample] - at) / width
        weights[sample - first] = math.exp(-0.5 * lag * lag) - _WEIGHT_AT_EDGE
    filters = _solve_filters(time[first:stop], weights, at, width)

    # Filtering the change since the first sample keeps the digits of a signal that is far from zero.
    channels = out.shape[1]
    for channel in range(channels):
        out[0, channel] = 0.0
        out[1, channel] = 0.0
        out[2, channel] = 0.0
    for sample in range(first, stop):
        lag = (time[sample] - at) / width
        weight = weights[sample - first]
        value_tap = weight * _cubic(filters, 0, lag)
        velocity_tap = weight * _cubic(filters, 1, lag)
        acceleration_tap = weight * _cubic(filters, 2, lag)
        for channel in range(channels):
            change = samples[sample, channel] - samples[first, channel]
            out[0, channel] += value_tap * change
            out[1, channel] += velocity_tap * change
            out[2, channel] += acceleration_tap * change
    for channel in range(channels):
        out[0, channel] += samples[first, channel]


@kernel
def _cubic(filters: np.ndarray, order: int, lag: float) -> float:
    """Evaluate the cubic of one of the filters that `_solve_filters` gives."""
    return filters[0, order] + lag * (filters[1, order] + lag * (filters[2, order] + lag * filters[3, order]))


@kernel
def _distance_to_enough_samples(time: np.ndarray, at: float) -> float:
    """Return how far from an instant, in s, its third nearest sample lies."""
    later = np.searchsorted(time, at)
    earlier = later - 1
    distance = 0.0
    for _ in range(min(_FEWEST_SAMPLES, len(time))):
        if later == len(time) or (earlier >= 0 and at - time[earlier] < time[later] - at):
            distance = at - time[earlier]
            earlier -= 1
        else:
            distance = time[later] - at
            later += 1
    return distance


@kernel
def _solve_filters(time: np.ndarray, weights: np.ndarray, at: float, width: float) -> np.ndarray:
    """Solve the fit once for all signals, as one linear filter for each order of derivative.

    A sample's tap in a filter is its weight times a cubic in its lag.

    Returns:
        The coefficients of those cubics, by power and then by order, shape (4, 3).
    """
    # The normal equations, followed by a right-hand side for each order.
    system = np.zeros((_POWERS, _POWERS + _ORDERS))
    moments = _moments(time, weights, at, width)
    for row in range(_POWERS):
        for column in range(_POWERS):
            system[row, column] = moments[row + column]

    whole_weight = system[0, 0]
    for power in range(_POWERS):
        system[power, power] += _RIDGE[power] * whole_weight

    # At zero lag, a cubic's k-th derivative in time is its k-th coefficient times k! / width^k.
    for order in range(_ORDERS):
        system[order, _POWERS + order] = _FACTORIALS[order] / width**order
    eliminate(system)
    return system[:, _POWERS:]


@kernel
def _moments(time: np.ndarray, weights: np.ndarray, at: float, width: float) -> tuple[float, ...]:
    """Return the weighted sums of the lag's powers 0 to 6. As plain numbers they stay in registers."""
    m0 = m1 = m2 = m3 = m4 = m5 = m6 = 0.0
    for sample in range(len(time)):
        lag = (time[sample] - at) / width
        weight = weights[sample]
        m0 += weight
        m1 += weight * lag
        m2 += weight * lag**2
        m3 += weight * lag**3
        m4 += weight * lag**4
        m5 += weight * lag**5
        m6 += weight * lag**6
    return m0, m1, m2, m3, m4, m5, m6
