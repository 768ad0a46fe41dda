"""The path of a walk, as poses on the floor, and its length in steps.

A *pose* is X and Y in m, then a yaw in rad. The yaws along a path do not jump by whole turns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.motion.axes import turned

PLACE = slice(0, 2)
YAW = 2

# The parts of a move from one pose to the next.
AHEAD = 0
LEFTWARD = 1
TURN = 2

_SHARPEST_DEPARTURE = 0.8  # rad between a curve's end and its chord; what is left is turned on the spot
_LONGEST_TANGENT = 2.0  # m, so that a long stretch bends near its ends and is straight between them
_FURTHEST_SHUFFLE = 0.7  # m
_NEAREST_WAYPOINT = 0.05  # m from the place before it or from the goal; a nearer one is passed anyway

# The cubic Hermite basis. Its samples crowd towards both ends, where a curve bends most.
_ALONG = (1.0 - np.cos(np.linspace(0.0, np.pi, 41))) / 2.0
_POWERS = np.vander(_ALONG, 4, increasing=True)
_POWER_RATES = np.arange(4) * np.roll(_POWERS, 1, axis=1)
_HERMITE = np.array(
    [
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [-3.0, -2.0, 3.0, -1.0],
        [2.0, 1.0, -2.0, 1.0],
    ]
)


class Reach(NamedTuple):
    """The most that one step gains in each direction, in m, and in turning, in rad."""

    forward: float
    backward: float
    sideways: float
    turn: float

    def steps_along(self, poses: np.ndarray) -> np.ndarray:
        """Count the steps, and parts of one, from the first pose to each, shape (n,)."""
        ahead, leftward, turn = moves_between(poses).T
        lengthwise = np.where(ahead > 0.0, self.forward, self.backward)
        parts = np.array([ahead / lengthwise, leftward / self.sideways, turn / self.turn])
        return np.concatenate([[0.0], np.cumsum(np.linalg.norm(parts, axis=0))])


def wrapped(angle: float) -> float:
    """Return the equivalent angle from -pi to pi."""
    return float(np.arctan2(np.sin(angle), np.cos(angle)))


def moves_between(poses: np.ndarray) -> np.ndarray:
    """Return the move from each pose to the next, in the axes of their mean yaw, shape (n - 1, 3)."""
    moves = np.diff(poses, axis=0)
    mean_yaws = poses[:-1, YAW] + moves[:, TURN] / 2.0
    moves[:, PLACE] = turned(moves[:, PLACE], -mean_yaws)
    return moves


def path_to(goal: np.ndarray, waypoints: Sequence[tuple[float, float]], reach: Reach) -> np.ndarray:
    """Lead from the origin, facing +X, through the waypoints to a pose.

    Returns:
        Poses between which the path is straight, shape (n, 3). The last yaw may differ from the
        goal's by whole turns.
    """
    places = _places_to_pass(goal[PLACE], waypoints)
    chords = np.diff(places, axis=0)
    bearings = np.unwrap(np.arctan2(chords[:, 1], chords[:, 0]))
    yaws_at_waypoints = (bearings[:-1] + bearings[1:]) / 2.0

    stretches = [np.zeros((1, 3))]
    for place, yaw in zip(places[1:], [*yaws_at_waypoints, goal[YAW]], strict=True):
        stretches.append(_stretch(stretches[-1][-1], place, yaw, reach))
    return np.vstack(stretches)


def _places_to_pass(goal: np.ndarray, waypoints: Sequence[tuple[float, float]]) -> np.ndarray:
    """List the origin, the waypoints and the goal, without those waypoints that repeat a neighbour."""
    places = [np.zeros(2)]
    for waypoint in np.reshape(waypoints, (-1, 2)):
        if np.linalg.norm(waypoint - places[-1]) > _NEAREST_WAYPOINT:
            places.append(waypoint)
    if len(places) > 1 and np.linalg.norm(goal - places[-1]) < _NEAREST_WAYPOINT:
        places.pop()
    return np.array([*places, goal])


def _stretch(start: np.ndarray, place: np.ndarray, yaw: float, reach: Reach) -> np.ndarray:
    """Face the way to a place. If it is near, shuffle there instead when that takes fewer steps."""
    facing = _curve(start, place, yaw)
    if np.linalg.norm(place - start[PLACE]) > _FURTHEST_SHUFFLE:
        return facing
    end = np.array([*place, start[YAW] + wrapped(yaw - start[YAW])])
    shuffling = np.linspace(start, end, len(_ALONG))
    return min(shuffling, facing, key=lambda poses: reach.steps_along(poses)[-1])


def _curve(start: np.ndarray, place: np.ndarray, yaw: float) -> np.ndarray:
    """Turn on the spot, follow a cubic along its tangent, and turn on the spot again."""
    chord = place - start[PLACE]
    bearing = start[YAW] + wrapped(np.arctan2(chord[1], chord[0]) - start[YAW])
    end = np.array([*place, bearing + wrapped(yaw - bearing)])

    # The cubic is laid out along its chord.
    length = np.linalg.norm(chord)
    departures = np.clip([start[YAW] - bearing, end[YAW] - bearing], -_SHARPEST_DEPARTURE, _SHARPEST_DEPARTURE)
    leaving, arriving = turned(np.array([min(length, _LONGEST_TANGENT), 0.0]), departures)
    coefficients = _HERMITE @ np.array([[0.0, 0.0], leaving, [length, 0.0], arriving])
    places = start[PLACE] + turned(_POWERS @ coefficients, bearing)
    tangents = _POWER_RATES @ coefficients
    yaws = bearing + np.arctan2(tangents[:, 1], tangents[:, 0])
    return np.vstack([start, np.column_stack([places, yaws]), end])
