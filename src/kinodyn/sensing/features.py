"""The features from which the default method's LSTM learns how the feet share the weight.

They are taken in the level frame that faces where the person does, in units of leg length and gravity.
None holds a position, a height above the floor or a horizontal speed over it, so place, heading,
treadmills and steps make no difference. They are written twice: for the left foot, and mirrored for
the right, so that one network serves both.

The factor on each feature brings its usual range to about 1. Trained models depend on every one of them.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.compiled import kernel
from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.motion.spatial import Vector, assign, cross, norm, plus, subtract
from kinodyn.records import Record, column_names
from kinodyn.sensing.centroidal import (
    CENTROIDAL_STATE,
    SHARP,
    Fits,
    acceleration,
    empty_fits,
    fit_signals,
    fit_with_loads,
    required_wrench_of,
    value,
    velocity,
    write_state,
)
from kinodyn.sensing.signals import BALL, BENDS, CHEST, COM, FOOT_LEFTWARD, HEEL, KNEE, PELVIS, PELVIS_LEFTWARD
from kinodyn.sensing.timing import PERIOD, TICK

LAYOUT = "centroidal-2"
"""Names this set of features in a model file. Each set begins with all of the one before it."""

_POINT_FEATURES = np.dtype(
    [
        ("velocity", float, 3),  # less the horizontal one of the centre of mass
        ("acceleration", float, 3),
        ("coming_forward_change", float),  # of the velocity, over the next 25 ms
        ("coming_upward_change", float),
        ("rising", float),  # from -1 to 1
    ]
)

_FOOT_FEATURES = np.dtype(
    [
        ("lever", float, 3),  # from the centre of mass to the middle of the sole
        ("direction", float, 3),  # from the heel to the ball
        ("heel_to_knee", float, 3),
        ("heel", _POINT_FEATURES),
        ("ball", _POINT_FEATURES),
        ("moment_if_alone", float, 2),  # about the sole's middle, if this foot carried the whole body
        ("roll", float),
        ("knee_upward_acceleration", float),
    ]
)

_LEG_FEATURES = np.dtype(
    [
        # Through the finest filter, which keeps the shock of a landing.
        ("heel_forward_shock", float),
        ("heel_upward_shock", float),
        ("ball_upward_shock", float),
        ("knee_upward_shock", float),
        ("knee_level_acceleration", float, 2),
        ("quick_moment_if_alone", float, 2),  # through the medium filter, which a double support outlasts
    ]
)

FEATURES = np.dtype(
    [
        ("sharp_com_acceleration", float, 3),
        ("medium_com_acceleration", float, 3),
        ("broad_com_acceleration", float, 3),
        ("coming_com_acceleration", float, 3),  # 25 ms ahead
        ("angular_momentum_rate", float, 3),
        ("com_to_chest", float, 3),
        ("pelvis_acceleration", float, 3),
        ("com_upward_velocity", float),
        ("turning_rate", float),
        ("chest_upward_acceleration", float),
        ("this_foot", _FOOT_FEATURES),
        ("other_foot", _FOOT_FEATURES),
        ("heel_moves_with_other_foot", float),  # as it does when both are on the ground
        ("ball_moves_with_other_foot", float),
        ("is_above_other_foot", float),  # from -1 to 1
        ("height_above_other_foot", float),
        ("near_start", float),  # of the poses that can be seen
        ("near_horizon", float),
        ("sparseness", float),  # of the poses, 0 from 67 Hz up
        # The set "centroidal-1" ends here.
        ("this_leg", _LEG_FEATURES),
        ("other_leg", _LEG_FEATURES),
        ("com_shock", float, 3),
        ("pelvis_upward_shock", float),
        ("medium_pelvis_acceleration", float, 3),
        ("medium_chest_acceleration", float, 3),
        ("com_to_pelvis", float, 3),
        ("broad_angular_momentum_rate", float, 2),
        ("quick_share", float),  # of the weight that the lever rule gives this foot, from -1 for none to 1 for all
        ("broad_share", float),
        ("trunk_moves", float),  # 0 where it follows the pelvis, as it does without markers, and else towards 1
        ("arms_move", float),
        ("size", float),  # of the person, to which the filters' widths are not scaled
    ]
)
"""What the network sees of one instant for one foot, in the order of its inputs."""

FEATURE_NAMES = column_names(FEATURES)
FEATURE_COUNT = len(FEATURE_NAMES)

_COMING = 0.025  # s
_EDGE_TIME = 0.03  # s over which the start or the horizon stops mattering to the filters
_MID_SOLE = 0.3  # of the way from the ball back to the heel
_FINE = 0.006  # s; the standard deviation of the finest filter
_NARROWEST_STANCE = 0.1  # leg lengths; between feet that are closer, the lever rule says little
_LEAST_LOAD = 0.2  # body weights; nor does it under a smaller force
_STIRRING = 0.03  # rad/s; a joint that is captured hardly ever moves less
_STIRRING_TIME = 0.1  # s; turns a joint's acceleration into a speed
_USUAL_LEG_LENGTH = 0.75  # m
_SHORTEST_LEG = 0.35  # m; training sees none beyond these
_LONGEST_LEG = 1.25
_STANDING_LEVER = 1.125  # leg lengths from the centre of mass down to the sole


class _View(NamedTuple):
    """How one foot's features see the world.

    Attributes:
        cos: Of the heading.
        sin: Of the heading.
        mirror: 1 for the left foot, and -1 for the right.
        leg_length: The unit of length, in m.
        speed: The unit of speed, the root of gravity times leg length, in m/s.
    """

    cos: float
    sin: float
    mirror: float
    leg_length: float
    speed: float


@kernel
def observe(
    time: np.ndarray,
    signals: np.ndarray,
    loads: LoadSamples,
    leg_length: float,
    instants: np.ndarray,
    horizons: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Find the features at some instants of one stretch of motion.

    Args:
        time: Of the poses, in s, shape (p,).
        signals: Of the poses, shape (p, 14, 3).
        loads: What is borne around the instants.
        leg_length: In m.
        instants: In s, shape (m,).
        horizons: For each instant, the latest time that may be looked at, in s, shape (m,).

    Returns:
        The `FEATURES` of the left and the right foot as single-precision numbers, shape (m, 2, features),
        and the `CENTROIDAL_STATE` of each instant, shape (m,).
    """
    features = np.empty((len(instants), 2, FEATURE_COUNT), np.float32)
    states = np.empty(len(instants), CENTROIDAL_STATE)
    samples = signals.reshape(len(time), -1)
    fits = empty_fits()
    coming = np.empty_like(fits.sharp)
    fine = np.empty_like(fits.sharp)
    numbers = np.empty(FEATURE_COUNT)
    named = numbers.view(FEATURES)[0]
    unit_speed = math.sqrt(GRAVITY * leg_length)
    for row, instant in enumerate(instants):
        seen = time[: max(np.searchsorted(time, horizons[row] + TICK), 1)]
        now = min(instant, seen[-1])
        fit_signals(seen, samples, loads, now, fits)
        fit_with_loads(seen, samples, loads, min(now + _COMING, seen[-1]), SHARP, coming)
        fit_with_loads(seen, samples, loads, now, _FINE, fine)
        write_state(states[row], fits, loads, now, leg_length)
        _write_sampling(named, seen, now)
        _write_person(named, fits.medium, leg_length)
        heading = states[row].heading
        for foot in range(2):
            mirror = 1.0 if foot == 0 else -1.0
            view = _View(math.cos(heading), math.sin(heading), mirror, leg_length, unit_speed)
            _write_trunk(named, view, fits, coming)
            _write_foot(named.this_foot, foot, view, fits, coming)
            _write_foot(named.other_foot, 1 - foot, view, fits, coming)
            _write_feet_compared(named, foot, view, fits.sharp)
            _write_leg(named.this_leg, foot, view, fits, fine)
            _write_leg(named.other_leg, 1 - foot, view, fits, fine)
            _write_upper_body(named, view, fits, fine)
            named.quick_share = _share_by_lever_rule(foot, view, fits.sharp, fits.medium)
            named.broad_share = _share_by_lever_rule(foot, view, fits.sharp, fits.broad)
            for column in range(FEATURE_COUNT):
                features[row, foot, column] = _compressed(numbers[column])
    return features, states


@kernel
def _write_trunk(out: Record, view: _View, fits: Fits, coming: np.ndarray) -> None:
    assign(out.sharp_com_acceleration, _com_acceleration(fits.sharp, view))
    assign(out.medium_com_acceleration, _com_acceleration(fits.medium, view))
    assign(out.broad_com_acceleration, _com_acceleration(fits.broad, view))
    assign(out.coming_com_acceleration, _com_acceleration(coming, view))

    _, moment = required_wrench_of(fits.medium)
    assign(out.angular_momentum_rate, _moment_in_view(moment, view, 10.0 / view.leg_length))
    com_to_chest = subtract(value(fits.sharp, CHEST), value(fits.sharp, COM))
    assign(out.com_to_chest, _in_view(com_to_chest, view, 3.0 / view.leg_length))
    assign(out.pelvis_acceleration, _in_view(acceleration(fits.sharp, PELVIS), view, 1.5 / GRAVITY))

    yaw_rate = cross(value(fits.medium, PELVIS_LEFTWARD), velocity(fits.medium, PELVIS_LEFTWARD))[2]
    out.turning_rate = view.mirror * yaw_rate * view.leg_length / view.speed
    out.com_upward_velocity = 8.0 * velocity(fits.medium, COM)[2] / view.speed
    out.chest_upward_acceleration = 1.5 * acceleration(fits.sharp, CHEST)[2] / GRAVITY


@kernel
def _com_acceleration(fit: np.ndarray, view: _View) -> Vector:
    forward, sideways, upward = _in_view(acceleration(fit, COM), view, 1.0 / GRAVITY)
    return 5.0 * forward, 5.0 * sideways, 3.0 * upward


@kernel
def _write_foot(out: Record, foot: int, view: _View, fits: Fits, coming: np.ndarray) -> None:
    heel = value(fits.sharp, HEEL[foot])
    ball = value(fits.sharp, BALL[foot])
    heel_to_ball = subtract(ball, heel)
    heel_to_knee = subtract(value(fits.sharp, KNEE[foot]), heel)
    lever = _lever(fits.sharp, foot)

    forward, sideways, upward = _in_view(lever, view, 1.0 / view.leg_length)
    assign(out.lever, (4.0 * forward, 8.0 * sideways, 8.0 * (upward + _STANDING_LEVER)))
    assign(out.direction, _in_view(heel_to_ball, view, 2.0 / norm(heel_to_ball)))
    assign(out.heel_to_knee, _in_view(heel_to_knee, view, 3.0 / view.leg_length))
    _write_point(out.heel, HEEL[foot], view, fits, coming)
    _write_point(out.ball, BALL[foot], view, fits, coming)

    moment_if_alone = _moment_if_alone(lever, fits.broad)
    assign(out.moment_if_alone, _moment_in_view(moment_if_alone, view, 12.0 / view.leg_length)[:2])
    out.roll = 3.0 * view.mirror * value(fits.sharp, FOOT_LEFTWARD[foot])[2]
    out.knee_upward_acceleration = 2.0 * acceleration(fits.sharp, KNEE[foot])[2] / GRAVITY


@kernel
def _lever(fit: np.ndarray, foot: int) -> Vector:
    """Return the vector from the centre of mass to the middle of a sole, in the world, in m."""
    ball = value(fit, BALL[foot])
    heel_to_ball = subtract(ball, value(fit, HEEL[foot]))
    return plus(subtract(ball, value(fit, COM)), heel_to_ball, -_MID_SOLE)


@kernel
def _moment_if_alone(lever: Vector, fit: np.ndarray) -> Vector:
    """Return the excess of moment if the whole required force acted at the end of a lever, in the world."""
    force, moment = required_wrench_of(fit)
    return subtract(cross(lever, force), moment)


@kernel
def _share_by_lever_rule(foot: int, view: _View, sharp: np.ndarray, fit: np.ndarray) -> float:
    """Return how far towards this foot the wrench that `fit` requires lies, from -1 at the other foot to 1 at this."""
    own_x, own_y, _ = _moment_if_alone(_lever(sharp, foot), fit)
    other_x, other_y, _ = _moment_if_alone(_lever(sharp, 1 - foot), fit)
    nearer_by = other_x**2 + other_y**2 - own_x**2 - own_y**2
    apart = (own_x - other_x) ** 2 + (own_y - other_y) ** 2
    force, _ = required_wrench_of(fit)
    least_apart = (_NARROWEST_STANCE * view.leg_length * max(force[2], _LEAST_LOAD)) ** 2
    return 2.0 * math.tanh(0.5 * nearer_by / (apart + least_apart))


@kernel
def _write_leg(out: Record, foot: int, view: _View, fits: Fits, fine: np.ndarray) -> None:
    out.heel_forward_shock, _, out.heel_upward_shock = _in_view(acceleration(fine, HEEL[foot]), view, 1.0 / GRAVITY)
    out.ball_upward_shock = acceleration(fine, BALL[foot])[2] / GRAVITY
    out.knee_upward_shock = acceleration(fine, KNEE[foot])[2] / GRAVITY
    assign(out.knee_level_acceleration, _in_view(acceleration(fits.sharp, KNEE[foot]), view, 1.5 / GRAVITY)[:2])
    moment_if_alone = _moment_if_alone(_lever(fits.sharp, foot), fits.medium)
    assign(out.quick_moment_if_alone, _moment_in_view(moment_if_alone, view, 8.0 / view.leg_length)[:2])


@kernel
def _write_upper_body(out: Record, view: _View, fits: Fits, fine: np.ndarray) -> None:
    assign(out.com_shock, _in_view(acceleration(fine, COM), view, 2.0 / GRAVITY))
    out.pelvis_upward_shock = acceleration(fine, PELVIS)[2] / GRAVITY
    assign(out.medium_pelvis_acceleration, _in_view(acceleration(fits.medium, PELVIS), view, 3.0 / GRAVITY))
    assign(out.medium_chest_acceleration, _in_view(acceleration(fits.medium, CHEST), view, 3.0 / GRAVITY))
    com_to_pelvis = subtract(value(fits.sharp, PELVIS), value(fits.sharp, COM))
    assign(out.com_to_pelvis, _in_view(com_to_pelvis, view, 8.0 / view.leg_length))
    _, moment = required_wrench_of(fits.broad)
    assign(out.broad_angular_momentum_rate, _moment_in_view(moment, view, 12.0 / view.leg_length)[:2])


@kernel
def _write_person(out: Record, fit: np.ndarray, leg_length: float) -> None:
    """Tell the network how large the person is, and how much of the upper body the capture follows."""
    rates = velocity(fit, BENDS)
    changes = acceleration(fit, BENDS)
    trunk = math.hypot(rates[0], _STIRRING_TIME * changes[0])
    arms = math.hypot(math.hypot(rates[1], rates[2]), _STIRRING_TIME * math.hypot(changes[1], changes[2]))
    out.trunk_moves = math.tanh(trunk / _STIRRING)
    out.arms_move = math.tanh(arms / _STIRRING)
    out.size = 3.0 * math.log(min(max(leg_length, _SHORTEST_LEG), _LONGEST_LEG) / _USUAL_LEG_LENGTH)


@kernel
def _write_point(out: Record, point: int, view: _View, fits: Fits, coming: np.ndarray) -> None:
    point_velocity = velocity(fits.sharp, point)
    com_velocity = velocity(fits.broad, COM)
    travel = (com_velocity[0], com_velocity[1], 0.0)
    assign(out.velocity, _in_view(subtract(point_velocity, travel), view, 3.0 / view.speed))
    assign(out.acceleration, _in_view(acceleration(fits.sharp, point), view, 2.0 / GRAVITY))

    coming_change = _in_view(subtract(velocity(coming, point), point_velocity), view, 12.0 / view.speed)
    out.coming_forward_change = coming_change[0]
    out.coming_upward_change = coming_change[2]
    out.rising = math.tanh(25.0 * point_velocity[2] / view.speed)


@kernel
def _write_feet_compared(out: Record, foot: int, view: _View, fit: np.ndarray) -> None:
    other_velocity = velocity(fit, BALL[1 - foot])
    heel_slip = norm(subtract(velocity(fit, HEEL[foot]), other_velocity))
    ball_slip = norm(subtract(velocity(fit, BALL[foot]), other_velocity))
    out.heel_moves_with_other_foot = 2.0 * math.exp(-8.0 * heel_slip / view.speed)
    out.ball_moves_with_other_foot = 2.0 * math.exp(-8.0 * ball_slip / view.speed)

    height = (_sole_level(fit, foot) - _sole_level(fit, 1 - foot)) / view.leg_length
    out.is_above_other_foot = math.tanh(25.0 * height)
    out.height_above_other_foot = 5.0 * height


@kernel
def _sole_level(fit: np.ndarray, foot: int) -> float:
    return min(value(fit, HEEL[foot])[2], value(fit, BALL[foot])[2])


@kernel
def _write_sampling(out: Record, seen: np.ndarray, now: float) -> None:
    """Tell the network how far the filters can be trusted, given the times of the poses that they saw."""
    out.near_start = 2.0 * math.exp((seen[0] - now) / _EDGE_TIME)
    out.near_horizon = 2.0 * math.exp((now - seen[-1]) / _EDGE_TIME)

    first_nearby = max(int(np.searchsorted(seen, now)) - 3, 0)
    nearby = seen[first_nearby : first_nearby + 5]
    spacing = (nearby[-1] - nearby[0]) / max(len(nearby) - 1, 1)
    out.sparseness = max(spacing / PERIOD - 1.5, 0.0)


@kernel
def _in_view(vector_in_world: Vector, view: _View, factor: float) -> Vector:
    x, y, z = vector_in_world
    forward = view.cos * x + view.sin * y
    leftward = view.cos * y - view.sin * x
    return factor * forward, factor * view.mirror * leftward, factor * z


@kernel
def _moment_in_view(moment_in_world: Vector, view: _View, factor: float) -> Vector:
    """Express a moment in a view. A mirror reflects it, and also reverses its sense."""
    return _in_view(moment_in_world, view, view.mirror * factor)


@kernel
def _compressed(feature: float) -> float:
    """Shrink a large feature, so that a motion wilder than any in training stays near those."""
    return feature / math.sqrt(math.sqrt(1.0 + 0.25 * feature**2))
