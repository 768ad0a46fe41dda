"""Passing from one way of fitting a pose to another with no step in position or velocity.

A marker that vanishes moves the best pose by millimetres at once, which is an acceleration of several g.
So the pose that is shown keeps its offset from the new fit, and that fades like a critically damped spring.
"""

import math

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import (
    Quaternion,
    Vector,
    add,
    assign,
    compose,
    inverse,
    norm,
    plus,
    quaternion_at,
    rotation_vector,
    scaled,
    store,
    subtract,
    vector,
    vector_at,
)
from kinodyn.records import Record

_FREQUENCY = 7.0  # rad/s; an offset of 2 mm then fades with 1 % of g
_VISIBLE_TURN = 0.2  # rad
_JOINT_COUNT = len(SEGMENTS)
_SHIFT = _JOINT_COUNT  # the row of the root's position; those before it are turns, each in its joint's own frame

BLEND = np.dtype(
    [
        ("start", float),  # in s
        ("offsets", float, (_JOINT_COUNT + 1, 3)),  # at the start, in rad and m
        ("rates", float, (_JOINT_COUNT + 1, 3)),  # of those, per s
    ],
    align=True,
)
"""How the shown pose differs from the fitted one. Zeros make them the same."""


POSE = np.dtype([("root_in_world", float, 3), ("joint_to_parent", float, (_JOINT_COUNT, 4))], align=True)
"""A `LocalPose` as a record."""

FRAME = np.dtype([("time", float), ("fitted", POSE), ("shown", POSE)], align=True)
"""An instant in s, with the pose that suits its markers best and the one that is given out."""


@kernel
def begin(blends: np.ndarray, frames: np.ndarray) -> None:
    """Start a blend that continues two frames as they were shown.

    Args:
        blends: An array of one `BLEND`, which is overwritten.
        frames: The two `FRAME`s, the later one last, each fitted anew in the way that is to follow.
    """
    blend = blends[0]
    earlier = frames[0]
    later = frames[1]
    blend.start = later.time
    for row in range(_JOINT_COUNT + 1):
        offset = _offset(later, row)
        change = subtract(offset, _offset(earlier, row))
        store(blend.offsets, row, offset)
        store(blend.rates, row, scaled(change, 1.0 / (later.time - earlier.time)))


@kernel
def show(blend: Record, frame: Record) -> None:
    """Give a `FRAME` its shown pose: the fitted one, with what is left of a `BLEND` at that time."""
    elapsed = max(frame.time - blend.start, 0.0)
    fading = math.exp(-_FREQUENCY * elapsed)
    for row in range(_JOINT_COUNT + 1):
        kept = scaled(vector_at(blend.offsets, row), 1.0 + _FREQUENCY * elapsed)
        offset = scaled(plus(kept, vector_at(blend.rates, row), elapsed), fading)
        if row == _SHIFT:
            assign(frame.shown.root_in_world, add(vector(frame.fitted.root_in_world), offset))
        else:
            fitted_to_parent = quaternion_at(frame.fitted.joint_to_parent, row)
            store(frame.shown.joint_to_parent, row, compose(fitted_to_parent, _turn_by(offset)))


def time_to_fade(blend: Record) -> float:
    """Return about how long it takes until no joint is shown visibly off its fitted angle, in s."""
    turns = np.abs(blend["offsets"][:_SHIFT]) + np.abs(blend["rates"][:_SHIFT]) / _FREQUENCY
    return 2.0 * math.log(max(turns.max() / _VISIBLE_TURN, 1.0)) / _FREQUENCY


@kernel
def _offset(frame: Record, row: int) -> Vector:
    if row == _SHIFT:
        return subtract(vector(frame.shown.root_in_world), vector(frame.fitted.root_in_world))
    parent_to_fitted = inverse(quaternion_at(frame.fitted.joint_to_parent, row))
    return rotation_vector(compose(parent_to_fitted, quaternion_at(frame.shown.joint_to_parent, row)))


@kernel
def _turn_by(axis_times_angle: Vector) -> Quaternion:
    angle = norm(axis_times_angle)
    if angle == 0.0:
        return 0.0, 0.0, 0.0, 1.0
    x, y, z = scaled(axis_times_angle, math.sin(angle / 2.0) / angle)
    return x, y, z, math.cos(angle / 2.0)
