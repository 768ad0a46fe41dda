"""The centroidal state of an instant: the wrench that the motion requires, and where the feet are.

No one filter suits every motion. A sharp one keeps an impact and a broad one removes noise, so the
required force is given through three.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.compiled import kernel
from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.dynamics.held.mixing import mix_in, weights_at
from kinodyn.dynamics.momentum import centroidal_dynamics
from kinodyn.motion.derivatives import differentiate
from kinodyn.motion.spatial import Vector, add, assign, dot, norm, plus, scaled, subtract, turned_about_z
from kinodyn.records import Record
from kinodyn.sensing.signals import BALL, CHEST, COM, FOOT_LEFTWARD, HEEL, PELVIS, PELVIS_LEFTWARD, SIGNAL_COUNT, SPIN

# The standard deviations of the filters' Gaussian windows, in s.
SHARP = 0.012
MEDIUM = 0.025
BROAD = 0.05

_SWING_TIME = 0.1  # s; turns a swinging foot's acceleration into a speed
_TOES = 0.4  # their length beyond the ball, in distances from heel to ball
_HEELS_IN_AGITATION = 0.05  # the weight of their squared acceleration, against the centre of mass's
_HEAVY_LOAD = 0.1  # of the whole weight
_BRISK_ACCELERATION = 2.0  # m/s^2

FOOTPRINT = np.dtype([("centre", float, 3), ("yaw", float), ("half_length", float)])
"""The level rectangle under a foot, in the world, in m and rad."""

CENTROIDAL_STATE = np.dtype(
    [
        ("weight", float),  # of the person and all that they carry now, in N; this is one body weight
        ("held", float, 2),  # the part of it that is loads in the left and the right hand, constant ones too
        ("com", float, 3),  # of all that, in the world, in m
        ("heading", float),  # in rad; the heading frame is the world's, turned by this about Z
        # The required wrench, in the heading frame. Forces are in body weights.
        ("sharp_force", float, 3),
        ("medium_force", float, 3),
        ("broad_force", float, 3),
        ("moment", float, 3),  # about `com`, through the medium filter, in body weights times m
        ("broad_moment", float, 3),  # the same through the broad filter
        # How much more than the centre of mass these accelerate, through the medium filter, in g, in the heading frame.
        # It hints at errors of the body model, and so fades out with a load in the hands, which causes it too.
        ("pelvis_sway", float, 3),
        ("chest_sway", float, 3),
        ("agitation", float),  # 0 at rest, towards 1 in any brisk motion
        ("footprints", FOOTPRINT, 2),  # left, then right
        ("leg_length", float),  # in m
    ]
)
"""The momentum rate and the feet's contact geometry at one instant."""


class Fits(NamedTuple):
    """The value, velocity and acceleration of the signals at one instant, through each filter.

    Each has shape (3, 3 times the number of signals). The broad fit holds only COM and SPIN.
    """

    sharp: np.ndarray
    medium: np.ndarray
    broad: np.ndarray


@kernel
def value(fit: np.ndarray, signal: int) -> Vector:
    """Read a signal from one of the `Fits`."""
    return _derivative(fit, 0, signal)


@kernel
def velocity(fit: np.ndarray, signal: int) -> Vector:
    """Read a signal's first derivative from one of the `Fits`."""
    return _derivative(fit, 1, signal)


@kernel
def acceleration(fit: np.ndarray, signal: int) -> Vector:
    """Read a signal's second derivative from one of the `Fits`."""
    return _derivative(fit, 2, signal)


@kernel
def _derivative(fit: np.ndarray, order: int, signal: int) -> Vector:
    x = 3 * signal
    return fit[order, x], fit[order, x + 1], fit[order, x + 2]


@kernel
def empty_fits() -> Fits:
    """Make room for `fit_signals`."""
    return Fits(np.empty((3, 3 * SIGNAL_COUNT)), np.empty((3, 3 * SIGNAL_COUNT)), np.empty((3, 3 * (SPIN + 1))))


@kernel
def fit_signals(time: np.ndarray, samples: np.ndarray, loads: LoadSamples, instant: float, fits: Fits) -> None:
    """Fill `fits` from the signals of the poses at `time`, flattened to shape (p, 42)."""
    fit_with_loads(time, samples, loads, instant, SHARP, fits.sharp)
    fit_with_loads(time, samples, loads, instant, MEDIUM, fits.medium)
    fit_with_loads(time, samples, loads, instant, BROAD, fits.broad)


@kernel
def fit_with_loads(
    time: np.ndarray, samples: np.ndarray, loads: LoadSamples, instant: float, width: float, fit: np.ndarray
) -> None:
    """Fill one fit, whose COM and SPIN are those of the body with what it bears at the instant."""
    differentiate(time, samples, instant, width, fit)
    mix_in(fit, loads, instant, width, time[-1])


@kernel
def required_wrench_of(fit: np.ndarray) -> tuple[Vector, Vector]:
    """Return the force and the moment that one of the `Fits` requires, in the world, in body weights."""
    return centroidal_dynamics(acceleration(fit, COM), acceleration(fit, SPIN))


@kernel
def write_state(state: Record, fits: Fits, loads: LoadSamples, instant: float, leg_length: float) -> None:
    """Fill a `CENTROIDAL_STATE`."""
    heading = _heading(fits.medium, leg_length)
    sharp_force, _ = required_wrench_of(fits.sharp)
    medium_force, moment = required_wrench_of(fits.medium)
    broad_force, broad_moment = required_wrench_of(fits.broad)
    weight, in_left_hand, in_right_hand = weights_at(loads, instant)

    state.weight = weight
    assign(state.held, (in_left_hand, in_right_hand))
    assign(state.com, value(fits.sharp, COM))
    state.heading = heading
    assign(state.sharp_force, turned_about_z(sharp_force, -heading))
    assign(state.medium_force, turned_about_z(medium_force, -heading))
    assign(state.broad_force, turned_about_z(broad_force, -heading))
    assign(state.moment, turned_about_z(moment, -heading))
    assign(state.broad_moment, turned_about_z(broad_moment, -heading))
    unladen = max(1.0 - (in_left_hand + in_right_hand) / (_HEAVY_LOAD * weight), 0.0)
    assign(state.pelvis_sway, scaled(turned_about_z(_sway(fits.medium, PELVIS), -heading), unladen))
    assign(state.chest_sway, scaled(turned_about_z(_sway(fits.medium, CHEST), -heading), unladen))
    state.agitation = _agitation(fits)
    state.leg_length = leg_length
    for foot in range(2):
        _write_footprint(state.footprints[foot], fits.sharp, foot)


@kernel
def _sway(fit: np.ndarray, signal: int) -> Vector:
    """Return a point's acceleration relative to the centre of mass, in g."""
    return scaled(subtract(acceleration(fit, signal), acceleration(fit, COM)), 1.0 / GRAVITY)


@kernel
def _heading(fit: np.ndarray, leg_length: float) -> float:
    """Return where the pelvis faces, drawn towards the line along which the feet pass each other.

    The pelvis alone would swing with every step, and mix fore-aft forces into the sideways ones.
    """
    leftward = value(fit, PELVIS_LEFTWARD)
    forward = (leftward[1], -leftward[0], 0.0)
    facing = forward
    for order, duration in ((1, 1.0), (2, _SWING_TIME)):
        left_foot = add(_derivative(fit, order, HEEL[0]), _derivative(fit, order, BALL[0]))
        right_foot = add(_derivative(fit, order, HEEL[1]), _derivative(fit, order, BALL[1]))
        passing = subtract(left_foot, right_foot)
        pull = 2.0 * duration**2 * dot(passing, forward) / (GRAVITY * leg_length)
        facing = plus(facing, passing, pull)
    return math.atan2(facing[1], facing[0])


@kernel
def _agitation(fits: Fits) -> float:
    squared = 0.0
    for fit in fits:
        squared += norm(acceleration(fit, COM)) ** 2
    for heel in HEEL:
        squared += _HEELS_IN_AGITATION * norm(acceleration(fits.sharp, heel)) ** 2
    return math.tanh(math.sqrt(squared) / _BRISK_ACCELERATION)


@kernel
def _write_footprint(footprint: Record, fit: np.ndarray, foot: int) -> None:
    """Fill a `FOOTPRINT`. As the heel rises, it shrinks onto the forefoot."""
    heel = value(fit, HEEL[foot])
    ball = value(fit, BALL[foot])
    leftward = value(fit, FOOT_LEFTWARD[foot])
    yaw = math.atan2(-leftward[0], leftward[1])
    forward = (math.cos(yaw), math.sin(yaw), 0.0)

    heel_to_ball = subtract(ball, heel)
    before_ball = _TOES * norm(heel_to_ball)
    behind_ball = max(dot(heel_to_ball, forward), 0.5 * before_ball)
    x, y, _ = plus(ball, forward, 0.5 * (before_ball - behind_ball))

    assign(footprint.centre, (x, y, min(heel[2], ball[2])))
    footprint.yaw = yaw
    footprint.half_length = 0.5 * (before_ball + behind_ball)


@kernel
def centroidal_states(
    time: np.ndarray, signals: np.ndarray, loads: LoadSamples, leg_length: float, instants: np.ndarray
) -> np.ndarray:
    """Find the centroidal state at some instants of one stretch of motion.

    Args:
        time: Of the poses, in s, shape (p,).
        signals: Of the poses, shape (p, 14, 3).
        loads: What is borne around the instants.
        leg_length: In m.
        instants: In s, within the span of `time`, shape (n,).

    Returns:
        A `CENTROIDAL_STATE` for each instant, shape (n,).
    """
    states = np.empty(len(instants), CENTROIDAL_STATE)
    samples = signals.reshape(len(time), -1)
    fits = empty_fits()
    for row, instant in enumerate(instants):
        fit_signals(time, samples, loads, instant, fits)
        write_state(states[row], fits, loads, instant, leg_length)
    return states
