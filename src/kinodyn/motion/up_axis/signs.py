"""The signs that an axis points up, each as the share of a sample's frames that show it.

For one axis, the floor of a frame is the plane across that axis under the body's lowest point. No sign
decides alone: a prone body also balances on its toes, and a walk seen upside down also keeps one level.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.up_axis.sample import Sample

_SIDES = ("left", "right")
_LEG = ("upper_leg", "lower_leg", "foot")
_ARM = ("upper_arm", "forearm", "hand")
_TORSO = ("l3", "t8", "left_upper_leg", "right_upper_leg")

# Each is the miss at which a sign has faded to about a third.
_TOUCH_TOLERANCE = 0.08  # m above the floor
_LEVEL_TOLERANCE = 0.06  # m from the floor's usual level, or from zero
_BALANCE_TOLERANCE = 0.08  # m outside the support
_HANGING_TOLERANCE = 0.25  # m from a plumb line through the hip or the shoulder
_STILL_TOLERANCE = 0.3  # m/s
_FALL_TOLERANCE = 0.35 * GRAVITY
_SOLE_TOLERANCE = np.radians(20.0)
_UPRIGHT_TOLERANCE = np.radians(35.0)

_BRISK_SPEED = 1.5  # m/s
_ERROR_OF_SHAPE = 0.05  # m by which the outline of a body on the floor commonly misses it
_AIR_UNDER_A_SUPPORT = 0.07  # m, which such errors put under one part if another sinks
_REACH_LOST_PER_AIR = 8.0  # a ball with more air under it counts as this much further inside the support
_SUPPORT_MARGIN = 0.04  # m from a ball's centre to the edge of its patch
_LEAST_SUPPORT = 0.3 * GRAVITY  # under this, the direction of the supporting force is mostly noise

_BEARINGS = np.linspace(0.0, 2.0 * np.pi, 16, endpoint=False)
_HORIZONTALS = np.array([np.cos(_BEARINGS), np.sin(_BEARINGS)])


class Signs(NamedTuple):
    """A number for each sign. As measured, it runs from 0 to 1.

    Attributes:
        level: The floor stays at one level.
        at_zero: That level is zero, as laboratories and most exporters have it.
        balanced_at_zero: The body is also balanced there: the force that it needs passes through what touches.
        planted: Something that touches the floor is still.
        flat_footed: A sole lies flat on the floor. Two count for more than one.
        standing: The body is balanced on both soles, and these are quite flat.
        on_all_fours: The body is balanced, and every limb touches.
        on_torso: The body is balanced, and the seat or the trunk touches.
        limbs_at_rest: The limbs touch or hang, and are not held out.
        upright: The trunk points up.
        travelling_across: The body travels briskly across the axis, with its feet below it.
        falling: The centre of mass falls freely.
    """

    level: float
    at_zero: float
    balanced_at_zero: float
    planted: float
    flat_footed: float
    standing: float
    on_all_fours: float
    on_torso: float
    limbs_at_rest: float
    upright: float
    travelling_across: float
    falling: float


def measure_signs(sample: Sample, axis: str) -> Signs:
    """Measure the signs that a key of `TO_Z_UP` is the up axis."""
    file_to_world = TO_Z_UP[axis]
    up = file_to_world[2]
    undersides = sample.centres @ up - sample.radii
    floor = undersides.min(axis=1)
    air = undersides - floor[:, None]
    touching = _near(air, _TOUCH_TOLERANCE)

    at_zero = _near(np.maximum(np.abs(floor) - _ERROR_OF_SHAPE, 0.0), _LEVEL_TOLERANCE)
    balanced = _near(_imbalance(sample, file_to_world, floor, air), _BALANCE_TOLERANCE)
    support_per_mass = np.linalg.norm(sample.com_acceleration + GRAVITY * up, axis=1)
    planted = touching * _near(sample.speeds, _STILL_TOLERANCE)

    feet_touch = np.column_stack([touching[:, sample.balls_on(f"{side}_foot")].max(axis=1) for side in _SIDES])
    feet_are_flat = feet_touch * _near(_angles(sample.sole_normals, up), _SOLE_TOLERANCE)

    feet_to_com = sample.com - sample.centres[:, sample.balls_on("left_foot", "right_foot")].mean(axis=1)
    feet_are_below = _near(_angles(feet_to_com, up), _UPRIGHT_TOLERANCE)
    is_brisk = 1.0 - _near(np.linalg.norm(sample.com_velocity @ file_to_world[:2].T, axis=1), _BRISK_SPEED)

    limbs = [[f"{side}_{part}" for part in limb] for limb in (_LEG, _ARM) for side in _SIDES]
    limbs_touch = np.array([touching[:, sample.balls_on(*limb[1:])].max(axis=1) for limb in limbs])
    limbs_hang = np.array([_near(_lever(sample, limb, file_to_world), _HANGING_TOLERANCE) for limb in limbs])
    return Signs(
        level=_near(floor - np.median(floor), _LEVEL_TOLERANCE).mean(),
        at_zero=at_zero.mean(),
        balanced_at_zero=(balanced * at_zero).mean(),
        planted=planted.max(axis=1).mean(),
        flat_footed=np.sqrt(np.square(feet_are_flat).mean(axis=1)).mean(),
        standing=(balanced * feet_are_flat.prod(axis=1) ** 2).mean(),
        on_all_fours=(balanced * np.sqrt(limbs_touch.prod(axis=0))).mean(),
        on_torso=(balanced * touching[:, sample.balls_on(*_TORSO)].max(axis=1)).mean(),
        limbs_at_rest=np.maximum(limbs_touch, limbs_hang).mean(),
        upright=_near(_angles(sample.along_trunk, up), _UPRIGHT_TOLERANCE).mean(),
        travelling_across=(is_brisk * feet_are_below).mean(),
        falling=_near(support_per_mass, _FALL_TOLERANCE).mean(),
    )


def _imbalance(sample: Sample, file_to_world: np.ndarray, floor: np.ndarray, air: np.ndarray) -> np.ndarray:
    """Return how far outside what touches the floor the supporting force meets it, in m, shape (k,)."""
    com = sample.com @ file_to_world.T
    acceleration = sample.com_acceleration @ file_to_world.T
    lean = acceleration[:, :2] / np.maximum(acceleration[:, 2:] + GRAVITY, _LEAST_SUPPORT)
    center_of_pressure = com[:, :2] - (com[:, 2] - floor)[:, None] * lean

    # A point lies outside a convex hull by the most that it outreaches all corners in any direction.
    bears = ~sample.balls_on("head")
    corners = sample.centres[:, bears] @ file_to_world[:2].T
    reach_lost = _REACH_LOST_PER_AIR * np.maximum(air[:, bears] - _AIR_UNDER_A_SUPPORT, 0.0)
    reach = (corners @ _HORIZONTALS - reach_lost[..., None]).max(axis=1) + _SUPPORT_MARGIN
    return np.maximum(center_of_pressure @ _HORIZONTALS - reach, 0.0).max(axis=1)


def _lever(sample: Sample, limb: list[str], file_to_world: np.ndarray) -> np.ndarray:
    """Return the horizontal distance from a limb's first joint to the rest of it, in m, shape (k,)."""
    root, middle, end = (sample.centres[:, sample.balls_on(segment)].mean(axis=1) for segment in limb)
    root_to_rest = (middle + end) / 2.0 - root
    return np.linalg.norm(root_to_rest @ file_to_world[:2].T, axis=1)


def _near(miss: np.ndarray, tolerance: float) -> np.ndarray:
    return np.exp(-np.square(miss / tolerance))


def _angles(directions: np.ndarray, up: np.ndarray) -> np.ndarray:
    return np.arctan2(np.linalg.norm(np.cross(directions, up), axis=-1), directions @ up)
