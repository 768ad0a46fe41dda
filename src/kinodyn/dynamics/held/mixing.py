"""Adding the loads that come and go to the body's smoothed centroidal motion.

The common centre of mass leaps when a load is taken up, and differentiating it would give a spike. So
the body and each load are smoothed apart, and mixed by the weights of one instant. A load is at rest
relative to the hands while it changes over, so the change of mass brings no force of its own.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.dynamics.held.loads import HAND_SEGMENTS, LoadSamples
from kinodyn.dynamics.momentum import centroidal_dynamics
from kinodyn.motion.derivatives import differentiate
from kinodyn.motion.spatial import assign, cross, plus, scaled, subtract, vector

_VALUE = 0
_ACCELERATION = 2


@kernel
def borne_weight(loads: LoadSamples, point: int, instant: float) -> float:
    """Return what the person bears of one point mass at an instant, in N."""
    later = min(int(np.searchsorted(loads.time, instant)), len(loads.time) - 1)
    if later == 0:
        return loads.weights[0, point]
    progress = (instant - loads.time[later - 1]) / (loads.time[later] - loads.time[later - 1])
    before = loads.weights[later - 1, point]
    return before + min(progress, 1.0) * (loads.weights[later, point] - before)


@kernel
def weights_at(loads: LoadSamples, instant: float) -> tuple[float, float, float]:
    """Return the whole weight at an instant, and what the left and the right hand hold of it, in N."""
    whole = loads.body_weight
    left, right = loads.always_held
    for point, segment in enumerate(loads.segments):
        weight = borne_weight(loads, point, instant)
        whole += weight
        left += weight if segment == HAND_SEGMENTS[0] else 0.0
        right += weight if segment == HAND_SEGMENTS[1] else 0.0
    return whole, left, right


@kernel
def mix_in(fit: np.ndarray, loads: LoadSamples, instant: float, width: float, horizon: float) -> None:
    """Turn the body's centre of mass and spin into those of the body with what it bears at an instant.

    Args:
        fit: From `differentiate`. Its first six columns are the centre of mass and the spin, and are
            changed in place. Of the spin only the acceleration has a meaning afterwards.
        loads: Around the instant.
        instant: In s.
        width: Of the filter that gave `fit`, in s.
        horizon: The latest time that may be looked at, in s.
    """
    if len(loads.segments) == 0:
        return
    seen = loads.time[: np.searchsorted(loads.time, horizon, side="right")]
    place_fits = np.empty((3, loads.places.shape[1]))
    differentiate(seen, loads.places, instant, width, place_fits)

    whole = loads.body_weight
    for point in range(len(loads.segments)):
        weight = borne_weight(loads, point, instant)
        whole += weight
        _add_point_mass(fit, place_fits[:, 3 * point : 3 * point + 3], weight / whole)


@kernel
def required_in_newtons(
    time: np.ndarray, com_and_spin: np.ndarray, loads: LoadSamples, instant: float, width: float
) -> np.ndarray:
    """Do as `required_wrench_at` for one instant, with the loads, in N and N m, shape (6,)."""
    fit = np.empty((3, 6))
    differentiate(time, com_and_spin, instant, width, fit)
    mix_in(fit, loads, instant, width, time[-1])
    force, moment = centroidal_dynamics(vector(fit[_ACCELERATION]), vector(fit[_ACCELERATION, 3:]))
    weight, _, _ = weights_at(loads, instant)
    return weight * np.array(force + moment)


@kernel
def _add_point_mass(fit: np.ndarray, place_fit: np.ndarray, share: float) -> None:
    """Add a point that makes up some `share` of the new whole."""
    lever = subtract(vector(place_fit[_VALUE]), vector(fit[_VALUE]))
    relative_acceleration = subtract(vector(place_fit[_ACCELERATION]), vector(fit[_ACCELERATION]))
    # About their common centre, two masses add the angular momentum of their reduced mass.
    own_spin = scaled(vector(fit[_ACCELERATION, 3:]), 1.0 - share)
    assign(fit[_ACCELERATION, 3:], plus(own_spin, cross(lever, relative_acceleration), share * (1.0 - share)))
    for order in range(3):
        com = vector(fit[order])
        assign(fit[order], plus(com, subtract(vector(place_fit[order]), com), share))
