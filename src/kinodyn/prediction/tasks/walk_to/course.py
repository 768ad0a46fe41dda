"""The pelvis's course over a route's footsteps: where it faces, and how it sways as an inverted pendulum."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from kinodyn.body.body import GRAVITY
from kinodyn.motion.axes import turned
from kinodyn.prediction.optimiser.splines import DEGREE, Splines
from kinodyn.prediction.tasks.walk_to.fitting import Samples, fit_from_rest_to_rest
from kinodyn.prediction.tasks.walk_to.path import PLACE, YAW
from kinodyn.prediction.tasks.walk_to.route import Route

_PENDULUM_LENGTH = 0.56  # body heights
_RESTING_WEIGHT = 100.0  # on the first and last place, against the pressure's misses over a second

# In body heights ahead of the ankle.
_PELVIS_AT_REST = 0.018
PRESSURE_AT_REST = 0.025
_PRESSURE_AFTER_HEEL_STRIKE = 0.0
_PRESSURE_AT_PUSH_OFF = 0.085


def course_points(route: Route, splines: Splines) -> np.ndarray:
    """Return the control points of the pelvis's pose on the floor, shape (control points, 3).

    Its yaw follows the feet's mean direction, without the swing that the gait adds.
    """
    foot_yaws = route.footsteps.poses[:, YAW]
    mean_yaws = (foot_yaws[:-1] + foot_yaws[1:]) / 2.0
    yaws = through_stances(route, mean_yaws, splines.point_times)
    yaws[:DEGREE] = mean_yaws[0]
    yaws[-DEGREE:] = mean_yaws[-1]
    ahead_of_mass = _PELVIS_AT_REST - PRESSURE_AT_REST - backward_tilt(route) * _PENDULUM_LENGTH
    from_mass = np.array([ahead_of_mass * route.person.height, 0.0])
    return np.column_stack([_sway(route, splines) + turned(from_mass, yaws), yaws])


def backward_tilt(route: Route) -> float:
    """Return by how much a standing person tilts back about the ankles to balance the box, in rad."""
    return route.box_moment / route.weight_gain / _PENDULUM_LENGTH


def through_stances(route: Route, values: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Join a value for each section's double support by a curve that is level at both ends, and read it."""
    middles = (route.landings + route.lifts) / 2.0
    return PchipInterpolator([0.0, *middles, route.schedule.duration], np.pad(values, 1, mode="edge"))(time)


def _sway(route: Route, splines: Splines) -> np.ndarray:
    """Return the control points of the mass's path that best fits the centre of pressure.

    A mass at c is carried by the pressure at c - c'' length / g.
    """
    samples = Samples.of(splines)
    to_pressure = samples.position - samples.acceleration * _PENDULUM_LENGTH * route.person.height / GRAVITY
    pressure = samples.weights * _pressure(route, samples.time)

    # One more row of the first piece and of the last puts the mass over the pressure at rest.
    to_ends = np.zeros_like(to_pressure[:, :1])
    to_ends[[0, -1], 0, [0, -1]] = _RESTING_WEIGHT
    ends = np.zeros_like(pressure[:, :1])
    ends[[0, -1], 0] = _RESTING_WEIGHT * _pressure(route, splines.breaks[[0, -1]])
    return fit_from_rest_to_rest(np.hstack([to_pressure, to_ends]), np.hstack([pressure, ends]))


def _pressure(route: Route, time: np.ndarray) -> np.ndarray:
    """Return the centre of pressure of both feet together, in m, shape (..., 2)."""
    poses = route.footsteps.poses
    directions = turned(np.array([route.person.height, 0.0]), poses[:, YAW])
    ahead_at_landing = np.where(route.rolls, _PRESSURE_AT_PUSH_OFF, PRESSURE_AT_REST)
    ahead_at_lift = np.where(route.rolls, _PRESSURE_AFTER_HEEL_STRIKE, PRESSURE_AT_REST)
    at_landings = poses[:-1, PLACE] + ahead_at_landing[:, None] * directions[:-1]
    at_lifts = poses[1:, PLACE] + ahead_at_lift[:, None] * directions[1:]

    at_rest = poses[:, PLACE] + PRESSURE_AT_REST * directions
    at_landings[0] = at_rest[:2].mean(axis=0)
    at_lifts[-1] = at_rest[-2:].mean(axis=0)
    times = np.column_stack([route.landings, route.lifts]).ravel()
    places = np.hstack([at_landings, at_lifts]).reshape(-1, 2)
    return np.stack([np.interp(time, times, column) for column in places.T], axis=-1)
