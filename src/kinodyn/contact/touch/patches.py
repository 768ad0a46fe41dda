"""How firmly each sphere touches its support, and the patch that a site's spheres make together.

A firmness of 1 is a sure contact. It falls smoothly to 0 with the gap and the speed, and a patch grows
and shrinks smoothly with its spheres' firmness, so no force has to jump.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import fill_frame
from kinodyn.contact.sites.geometry import COVERED_TOWARDS, FIRST_SPHERES, SPHERE_SEGMENTS, SPHERE_SITES
from kinodyn.contact.sites.table import ALL_SITES, FEET
from kinodyn.contact.touch.posture import axis_of, ramp, spheres_of
from kinodyn.motion.spatial import Vector, assign, dot, norm, plus, scaled, subtract, vector, vector_at
from kinodyn.records import Record

PATCH = np.dtype(
    [
        ("firmness", float),  # the other fields mean nothing where it is zero
        # As a `Patch` has them.
        ("point", float, 3),
        ("rotation", float, (3, 3)),
        ("bounds", float, 4),
        # Of the support of the site's leading sphere.
        ("gap", float),
        ("surface", float),
    ]
)
"""The rectangle in which one site touches."""

FIRM = 0.5
"""The firmness from which a site counts as touching, where that must be a yes or a no."""

_TOLERANCES = np.array([site.tolerance for site in ALL_SITES])
_HALF_WIDTHS = np.array([site.half_width for site in ALL_SITES])
_GRIP_TOLERANCE = 0.04  # m; closed fingers are seldom captured well
_GRIP_HALF_SIZE = 0.04  # m

# The speeds, in m/s, that a part commonly has while it touches.
_PRESSED_SPEED = 0.35
_FOOT_SPEED = 0.7
_GRIP_SPEED = 0.7

# In tolerances: up to here a contact is sure, and from here on there is none.
_SURE = 0.5
_GONE = 2.0

_COVERED = (0.92, 0.75)  # cosines between a normal and the limb, from fully covered to not at all
_FIRMNESS_PER_MISFIT = 1.0  # per m
_SAME_SURFACE = 0.9  # the cosine between two spheres' normals
_FLATTENING = 0.6  # the radius over which flesh spreads, as a share of its sphere's


class Leeway(NamedTuple):
    """Factors on the gap and the speed that a contact may have."""

    gap: float
    speed: float


NO_LEEWAY = Leeway(gap=1.0, speed=1.0)


@kernel
def firmness_of(posture: Record, sphere: int, support: Record, leeway: Leeway) -> float:
    """Return how firmly a sphere touches its `SUPPORT`, from 0 to 1."""
    site = SPHERE_SITES[sphere]
    is_grasp = math.isinf(support.friction)
    gap = support.gap / (leeway.gap * tolerance_of(site, support))
    if gap >= _GONE:
        return 0.0
    speed = slip_of(posture, sphere) / (_FOOT_SPEED if site in FEET else _GRIP_SPEED if is_grasp else _PRESSED_SPEED)
    nearness = ramp(math.sqrt(gap**2 + (speed / leeway.speed) ** 2), _GONE, _SURE)
    return nearness * _exposure(posture, sphere, vector(support.normal))


@kernel
def _exposure(posture: Record, sphere: int, normal: Vector) -> float:
    """Return 1 if a face with some normal can reach a sphere, falling to 0 where the body itself is in its way."""
    segment = COVERED_TOWARDS[sphere]
    if segment < 0:
        return 1.0
    from_cover = subtract(vector(posture.spheres[sphere].centre), vector_at(posture.positions, segment))
    return ramp(dot(from_cover, normal) / norm(from_cover), *_COVERED)


@kernel
def is_within_reach(site: int, supports: np.ndarray, leeway: Leeway) -> bool:
    """Tell whether any sphere of a site is near enough to its `SUPPORT` to have some firmness."""
    for sphere in spheres_of(site):
        if supports[sphere].gap < _GONE * leeway.gap * tolerance_of(site, supports[sphere]):
            return True
    return False


@kernel
def tolerance_of(site: int, support: Record) -> float:
    """Return the air, in m, that is common between a site and a `SUPPORT` that it touches."""
    return _GRIP_TOLERANCE if math.isinf(support.friction) else _TOLERANCES[site]


@kernel
def slip_of(posture: Record, sphere: int) -> float:
    """Return a sphere's speed, but forgive a foot a backward slide, as on a treadmill."""
    speed = posture.spheres[sphere].speed
    if SPHERE_SITES[sphere] not in FEET:
        return speed
    velocity = vector_at(posture.velocities, SPHERE_SEGMENTS[sphere])
    forward = axis_of(posture, 0, (1.0, 0.0, 0.0))
    is_upright = abs(forward[2]) < 0.7
    if is_upright and velocity[0] * forward[0] + velocity[1] * forward[1] < 0.0:
        return min(speed, 2.0 * abs(velocity[2]))
    return speed


@kernel
def fill_patch(patch: Record, posture: Record, site: int, supports: np.ndarray, firmness: np.ndarray) -> None:
    """Fill a site's `PATCH` from the `SUPPORT` and the firmness of each sphere."""
    leader = _leading_sphere(site, supports, firmness)
    patch.firmness = firmness[leader]
    if patch.firmness == 0.0:
        return
    support = supports[leader]
    patch.gap = support.gap
    patch.surface = support.surface

    middle = (0.0, 0.0, 0.0)
    total_share = 0.0
    for sphere in spheres_of(site):
        share = _share(sphere, leader, supports, firmness)
        middle = plus(middle, vector(supports[sphere].point), share)
        total_share += share
    middle = scaled(middle, 1.0 / total_share)
    if math.isfinite(support.friction):
        normal = vector(support.normal)
        middle = plus(middle, normal, dot(subtract(vector(support.point), middle), normal))

    fill_frame(patch.rotation, vector(support.normal), (1.0, 0.0, 0.0))
    if math.isinf(support.friction):
        assign(patch.point, middle)
        assign(patch.bounds, cone_bounds(math.inf, _GRIP_HALF_SIZE, _GRIP_HALF_SIZE))
        return
    fill_frame(patch.rotation, vector(support.normal), _long_axis(patch, site, leader, middle, supports, firmness))

    half_sizes = (0.0, 0.0)
    centre = middle
    for axis in range(2):
        direction = vector_at(patch.rotation.T, axis)
        low = np.inf
        high = -np.inf
        for sphere in spheres_of(site):
            share = _share(sphere, leader, supports, firmness)
            offset = dot(subtract(vector(supports[sphere].point), middle), direction)
            spread = _FLATTENING * posture.spheres[sphere].radius
            low = min(low, share * (offset - spread))
            high = max(high, share * (offset + spread))
        centre = plus(centre, direction, 0.5 * (low + high))
        half_sizes = (half_sizes[1], max(0.5 * (high - low), posture.height * _HALF_WIDTHS[site]))
    assign(patch.point, centre)
    assign(patch.bounds, cone_bounds(support.friction, half_sizes[0], half_sizes[1]))


@kernel
def cone_bounds(friction: float, half_length: float, half_width: float) -> tuple[float, float, float, float]:
    """Return a patch's cone: the friction, then the largest moment about each axis per newton of normal force."""
    torsion = 0.5 * min(friction, 1.0) * math.sqrt(half_length**2 + half_width**2)
    return friction, half_width, half_length, torsion


@kernel
def _leading_sphere(site: int, supports: np.ndarray, firmness: np.ndarray) -> int:
    """Return a site's firmest sphere or, of those that are about as firm, the one whose support fits best."""
    leader = FIRST_SPHERES[site]
    best_score = -np.inf
    for sphere in spheres_of(site):
        score = firmness[sphere] - _FIRMNESS_PER_MISFIT * supports[sphere].misfit
        if firmness[sphere] > 0.0 and score > best_score:
            leader = sphere
            best_score = score
    return leader


@kernel
def _share(sphere: int, leader: int, supports: np.ndarray, firmness: np.ndarray) -> float:
    """Return how fully a sphere counts in the patch of its site's leading one."""
    if dot(vector(supports[sphere].normal), vector(supports[leader].normal)) < _SAME_SURFACE:
        return 0.0
    return min(firmness[sphere] / firmness[leader], 1.0)


@kernel
def _long_axis(
    patch: Record, site: int, leader: int, middle: Vector, supports: np.ndarray, firmness: np.ndarray
) -> Vector:
    """Return the direction within the patch's plane along which its spheres spread most."""
    x_axis = vector_at(patch.rotation.T, 0)
    y_axis = vector_at(patch.rotation.T, 1)
    twice_xy = 0.0
    xx_less_yy = 0.0
    for sphere in spheres_of(site):
        offset = subtract(vector(supports[sphere].point), middle)
        share = _share(sphere, leader, supports, firmness)
        x = dot(offset, x_axis)
        y = dot(offset, y_axis)
        twice_xy += share * 2.0 * x * y
        xx_less_yy += share * (x * x - y * y)
    angle = 0.5 * math.atan2(twice_xy, xx_less_yy)
    return plus(scaled(x_axis, math.cos(angle)), y_axis, math.sin(angle))
