"""What the network sees of an instant, and what is needed to read its answer.

Features are taken in a level frame that faces where the person does, in units of leg length and
gravity. None holds a position, a height above the floor or a horizontal speed over it, so place,
heading, treadmills and steps make no difference. They are written twice: for the left foot, and
mirrored for the right, so that one network serves both.
"""

import math

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.compiled import kernel
from kinodyn.motion.derivatives import differentiate
from kinodyn.motion.spatial import Vector, cross, dot, plus
from kinodyn.sensing.signals import BALL, CHEST, COM, COUNT, FOOT_LEFTWARD, HEEL, KNEE, PELVIS, PELVIS_LEFTWARD, SPIN

LAYOUT = "centroidal-1"
"""Names this set of features. A model made for another is refused."""

WIDTH = 93
PERIOD = 0.01
"""The network's time step, in s."""

LOOK_AHEAD = 0.05
LONGEST_GAP = 0.15
"""Poses further apart than this, in s, belong to separate stretches of motion."""

TICK = 1e-5
"""Times closer than this are the same instant; files round their frame times."""

SHARP, MEDIUM, BROAD = 0.012, 0.025, 0.05  # widths of the filters, in s
_AHEAD = 0.025
_SWING = 0.1  # s; turns a swinging foot's acceleration into a speed

# Columns of the context. Forces are in body weights, in the heading frame; the rest is in the world.
CENTRE = 0  # of mass
HEADING = 3
FORCES = 4  # required, through the sharp, medium and broad filters
MOMENT = 13  # required, about the centre of mass, in body weights times m
AGITATION = 16  # 0 at rest, towards 1 in any brisk motion
SOLES = 17  # for each foot: the middle of its footprint, its yaw, and its half length
SIZE = 27  # leg length
CONTEXT_WIDTH = 28

_TOES = 0.4  # beyond the ball, in distances from heel to ball


@kernel
def _read(fit: np.ndarray, order: int, signal: int) -> Vector:
    return fit[order, 3 * signal], fit[order, 3 * signal + 1], fit[order, 3 * signal + 2]


@kernel
def _yaw(leftward: Vector) -> float:
    return math.atan2(-leftward[0], leftward[1])


@kernel
def _heading(fit: np.ndarray, size: float) -> float:
    """Return where the pelvis faces, drawn towards the line along which the feet pass each other.

    The pelvis alone would swing with every step, and mix fore-aft forces into the sideways ones.
    """
    x, y, _ = _read(fit, 0, PELVIS_LEFTWARD)
    facing = forward = (y, -x, 0.0)
    for order, scale in ((1, 1.0), (2, _SWING)):
        left, right = (
            plus(_read(fit, order, HEEL[0]), _read(fit, order, BALL[0]), 1.0),
            plus(_read(fit, order, HEEL[1]), _read(fit, order, BALL[1]), 1.0),
        )
        passing = plus(left, right, -1.0)
        facing = plus(facing, passing, 2.0 * scale**2 * dot(passing, forward) / (GRAVITY * size))
    return math.atan2(facing[1], facing[0])


@kernel
def _facing(v: Vector, view: Vector, scale: float) -> Vector:
    """Express a world vector in a view: the heading's cosine and sine, and -1 if mirrored."""
    cos, sin, mirror = view
    return scale * (cos * v[0] + sin * v[1]), scale * mirror * (cos * v[1] - sin * v[0]), scale * v[2]


@kernel
def _put(out: np.ndarray, at: int, values: tuple[float, ...]) -> int:
    for offset in range(len(values)):
        out[at + offset] = values[offset]
    return at + len(values)


@kernel
def _required_force(fit: np.ndarray) -> Vector:
    return plus((0.0, 0.0, 1.0), _read(fit, 2, COM), 1.0 / GRAVITY)


@kernel
def _footprint(sharp: np.ndarray, foot: int) -> tuple[float, float, float, float, float]:
    """Return the level patch under a foot. As the heel rises it shrinks onto the forefoot."""
    heel, ball = _read(sharp, 0, HEEL[foot]), _read(sharp, 0, BALL[foot])
    yaw, along = _yaw(_read(sharp, 0, FOOT_LEFTWARD[foot])), plus(ball, heel, -1.0)
    forward, toes = (math.cos(yaw), math.sin(yaw), 0.0), _TOES * math.sqrt(dot(along, along))
    behind = max(dot(along, forward), 0.5 * toes)
    x, y, _ = plus(ball, forward, 0.5 * (toes - behind))
    return x, y, min(heel[2], ball[2]), yaw, 0.5 * (toes + behind)


@kernel
def _write_foot(
    out: np.ndarray,
    at: int,
    foot: int,
    view: Vector,
    size: float,
    sharp: np.ndarray,
    ahead: np.ndarray,
    broad: np.ndarray,
) -> int:
    speed = 1.0 / math.sqrt(GRAVITY * size)
    com, travel = _read(sharp, 0, COM), (broad[1, 0], broad[1, 1], 0.0)
    heel, ball = _read(sharp, 0, HEEL[foot]), _read(sharp, 0, BALL[foot])
    along, lever = plus(ball, heel, -1.0), plus(plus(ball, com, -1.0), plus(ball, heel, -1.0), -0.3)
    x, y, z = _facing(lever, view, 4.0 / size)
    at = _put(out, at, (x, 2.0 * y, 2.0 * (z + 4.5)))
    at = _put(out, at, _facing(along, view, 2.0 / math.sqrt(dot(along, along))))
    at = _put(out, at, _facing(plus(_read(sharp, 0, KNEE[foot]), heel, -1.0), view, 3.0 / size))
    for point in (HEEL[foot], BALL[foot]):
        at = _put(out, at, _facing(plus(_read(sharp, 1, point), travel, -1.0), view, 3.0 * speed))
        at = _put(out, at, _facing(_read(sharp, 2, point), view, 2.0 / GRAVITY))
        soon = _facing(plus(_read(ahead, 1, point), _read(sharp, 1, point), -1.0), view, 12.0 * speed)
        rising = math.tanh(25.0 * speed * _read(sharp, 1, point)[2])
        at = _put(out, at, (soon[0], soon[2], rising))
    # The moment that would be left about this foot if it carried the body alone.
    left_over = plus(cross(lever, _required_force(broad)), _read(broad, 2, SPIN), -1.0 / GRAVITY)
    x, y, _ = _facing(left_over, view, 12.0 * view[2] / size)
    roll = 3.0 * view[2] * _read(sharp, 0, FOOT_LEFTWARD[foot])[2]
    return _put(out, at, (x, y, roll, 2.0 * _read(sharp, 2, KNEE[foot])[2] / GRAVITY))


@kernel
def _write_features(out: np.ndarray, foot: int, view: Vector, size: float, fits: tuple[np.ndarray, ...]) -> int:
    sharp, medium, broad, ahead = fits
    speed, com, at = 1.0 / math.sqrt(GRAVITY * size), _read(sharp, 0, COM), 0
    for fit in fits:
        x, y, z = _facing(_read(fit, 2, COM), view, 1.0 / GRAVITY)
        at = _put(out, at, (5.0 * x, 5.0 * y, 3.0 * z))
    at = _put(out, at, _facing(_read(medium, 2, SPIN), view, 10.0 * view[2] / (GRAVITY * size)))
    at = _put(out, at, _facing(plus(_read(sharp, 0, CHEST), com, -1.0), view, 3.0 / size))
    at = _put(out, at, _facing(_read(sharp, 2, PELVIS), view, 1.5 / GRAVITY))
    turning = view[2] * cross(_read(medium, 0, PELVIS_LEFTWARD), _read(medium, 1, PELVIS_LEFTWARD))[2]
    at = _put(out, at, (8.0 * speed * medium[1, 2], turning * size * speed, 1.5 * _read(sharp, 2, CHEST)[2] / GRAVITY))
    at = _write_foot(out, at, foot, view, size, sharp, ahead, broad)
    at = _write_foot(out, at, 1 - foot, view, size, sharp, ahead, broad)
    for point in (HEEL, BALL):
        slip = plus(_read(sharp, 1, point[foot]), _read(sharp, 1, BALL[1 - foot]), -1.0)
        at = _put(out, at, (2.0 * math.exp(-8.0 * speed * math.sqrt(dot(slip, slip))),))
    lowest = (
        min(sharp[0, 3 * HEEL[0] + 2], sharp[0, 3 * BALL[0] + 2]),
        min(sharp[0, 3 * HEEL[1] + 2], sharp[0, 3 * BALL[1] + 2]),
    )
    above = (lowest[foot] - lowest[1 - foot]) / size
    return _put(out, at, (math.tanh(25.0 * above), 5.0 * above))


@kernel
def _write_context(out: np.ndarray, heading: float, size: float, fits: tuple[np.ndarray, ...]) -> None:
    sharp, medium, broad, _ = fits
    view, activity = (math.cos(heading), math.sin(heading), 1.0), 0.0
    at = _put(out, _put(out, CENTRE, _read(sharp, 0, COM)), (heading,))
    for fit in (sharp, medium, broad):
        at = _put(out, at, _facing(_required_force(fit), view, 1.0))
        activity += dot(_read(fit, 2, COM), _read(fit, 2, COM))
    at = _put(out, at, _facing(_read(medium, 2, SPIN), view, 1.0 / GRAVITY))
    for foot in range(2):
        activity += 0.05 * dot(_read(sharp, 2, HEEL[foot]), _read(sharp, 2, HEEL[foot]))
    at = _put(out, at, (math.tanh(math.sqrt(activity) / 2.0),))
    _put(out, _put(out, _put(out, at, _footprint(sharp, 0)), _footprint(sharp, 1)), (size,))


@kernel
def observe(
    time: np.ndarray, signals: np.ndarray, size: float, instants: np.ndarray, horizons: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Describe some instants of one unbroken stretch of motion.

    Args:
        time: Of the frames, shape (n,).
        signals: Shape (n, 13, 3).
        size: Leg length in m.
        instants: Shape (m,).
        horizons: For each instant, the latest time that may be looked at.

    Returns:
        Features for the left and the right foot, shape (m, 2, WIDTH), and contexts, (m, CONTEXT_WIDTH).
    """
    features, contexts = (np.empty((len(instants), 2, WIDTH), np.float32), np.empty((len(instants), CONTEXT_WIDTH)))
    samples, row = signals.reshape(len(time), -1), np.empty(WIDTH)
    fits = (np.empty((3, 3 * COUNT)), np.empty((3, 3 * COUNT)), np.empty((3, 6)), np.empty((3, 3 * COUNT)))
    for index, instant in enumerate(instants):
        known = time[: max(np.searchsorted(time, horizons[index] + TICK), 1)]
        now = min(instant, known[-1])
        for which, width in enumerate((SHARP, MEDIUM, BROAD)):
            differentiate(known, samples, now, width, fits[which])
        differentiate(known, samples, min(now + _AHEAD, known[-1]), SHARP, fits[3])
        heading = _heading(fits[1], size)
        _write_context(contexts[index], heading, size, fits)
        recent = known[max(np.searchsorted(known, now) - 3, 0) :][:5]
        spacing = (recent[-1] - recent[0]) / max(len(recent) - 1, 1)
        sight = (
            math.exp((known[0] - now) / 0.03),
            math.exp((now - known[-1]) / 0.03),
            max(spacing / PERIOD - 1.5, 0.0),
        )
        for foot in range(2):
            view = (math.cos(heading), math.sin(heading), 1.0 - 2.0 * foot)
            _put(row, _write_features(row, foot, view, size, fits), (2.0 * sight[0], 2.0 * sight[1], sight[2]))
            for column in range(WIDTH):  # compressed, so that a motion wilder than any in training stays near them
                features[index, foot, column] = row[column] / math.sqrt(math.sqrt(1.0 + 0.25 * row[column] ** 2))
    return features, contexts


def network_instants(start: float, end: float) -> np.ndarray:
    """Return the network's steps that cover a span of time."""
    return start + PERIOD * np.arange(math.ceil((end - start - TICK) / PERIOD) + 1)


def live_horizons(time: np.ndarray, instants: np.ndarray) -> np.ndarray:
    """Return how far each step sees in a live stream: as far as the first frame that needs it may."""
    return time[np.minimum(np.searchsorted(time, instants - PERIOD + TICK), len(time) - 1)] + LOOK_AHEAD
