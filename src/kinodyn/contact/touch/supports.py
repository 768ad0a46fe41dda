"""What each sphere of the body would rest on: the nearest of the floor and the scene's surfaces."""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import PLACED, UP, Surfaces
from kinodyn.contact.scene.triangles import distance_to_box, nearest_on_segment, nearest_on_triangle
from kinodyn.contact.sites.geometry import LIMB_ROOTS, SPHERE_SITES
from kinodyn.contact.sites.table import ALL_SITES, FEET, SEAT
from kinodyn.contact.touch.cues import could_rest_unseen
from kinodyn.contact.touch.posture import SPHERE_COUNT, back_of, underside
from kinodyn.motion.spatial import (
    Vector,
    add,
    assign,
    dot,
    matrix_times,
    norm,
    plus,
    scaled,
    subtract,
    vector,
    vector_at,
)
from kinodyn.records import Record

# What a support is, if it is not the index of a scene's surface.
FLOOR = -1
ASSUMED = -2

SUPPORT = np.dtype(
    [
        ("surface", np.int64),
        ("point", float, 3),  # on it, in the world
        ("normal", float, 3),  # towards the sphere
        ("friction", float),  # infinite for a grasp
        ("gap", float),  # the air between the two, in m; zero if they overlap
        ("misfit", float),  # in m: their distance, and more if they lie askew. The least one wins.
        ("waits_for_need", bool),  # whether the sphere may well lie against it without bearing
    ],
    align=True,
)
"""What one sphere would rest on."""

LEVEL_ENOUGH = 0.5
"""The least upward part of a normal on which a body can lie or stand."""

NEAR_THE_FLOOR = 0.15
"""In m. A listed surface that is no higher, such as a mat, is like the floor."""

CAN_GRASP = np.array([site.can_grasp for site in ALL_SITES])
REACHES = np.array([site.reaches for site in ALL_SITES])

_FLOOR_MISFIT = 0.03  # m; a listed surface at the floor's level wins over it
_FLOOR_TOLERANCE = 0.03  # m
_UNDER_THE_FLOOR = 0.08  # m; a ground that is lower lies down some stairs
_LEVEL = 0.999  # the upward part of the normal
_BEHIND_THE_LIMB = 0.1  # m by which a hip or a shoulder may lie behind the face that its limb touches
_ON_TOP_OF_A_BAR = 0.9  # the upward part of the normal
_SEARCH_RADIUS = 0.35  # m
_DEEPEST_TREE = 64


class Search(NamedTuple):
    """How a sphere is matched to faces.

    Attributes:
        askew_misfit: In m, for a face that neither looks up nor lies along the palm or the sole.
        sinking: How deep the sphere may lie in the face, in m, or its radius if that is more.
    """

    askew_misfit: float
    sinking: float


_IN_PLACE = Search(askew_misfit=0.05, sinking=0.06)


@kernel
def find_supports(
    supports: np.ndarray, posture: Record, surfaces: Surfaces, ground: float, floor: float, friction: float
) -> bool:
    """Fill the `SUPPORT` of each sphere. Tell whether a listed surface has a part in any.

    Args:
        ground: The floor's height as the body shows it, in m.
        floor: Its height according to the scene, in m.
        friction: The floor's.
    """
    for index in range(SPHERE_COUNT):
        _put_on_the_floor(supports[index], posture, index, ground)
        supports[index].friction = friction

    is_any_listed = False
    for surface in range(len(surfaces.records)):
        if _distance_from_bounds(surfaces, surface, vector(posture.com)) > posture.height:
            continue
        for index in range(SPHERE_COUNT):
            if try_surface(supports[index], posture, index, surfaces, surface, _IN_PLACE):
                is_any_listed = True
                is_low = supports[index].point[2] < ground + NEAR_THE_FLOOR
                supports[index].waits_for_need |= REACHES[SPHERE_SITES[index]] and is_low

    for index in range(SPHERE_COUNT if is_any_listed else 0):
        if _is_the_floor(supports[index], floor) and ground > floor - _UNDER_THE_FLOOR:
            _put_on_the_floor(supports[index], posture, index, ground)
    return is_any_listed


@kernel
def _put_on_the_floor(support: Record, posture: Record, sphere: int, ground: float) -> None:
    """Fill all of a `SUPPORT` but its friction."""
    x, y, _ = vector(posture.spheres[sphere].centre)
    support.surface = FLOOR
    assign(support.point, (x, y, ground))
    assign(support.normal, UP)
    support.gap = max(underside(posture, sphere) - ground, 0.0)
    support.misfit = min(support.gap + _FLOOR_MISFIT, _SEARCH_RADIUS)
    support.waits_for_need = REACHES[SPHERE_SITES[sphere]]


@kernel
def _is_the_floor(support: Record, floor: float) -> bool:
    """Tell whether a face is just the scene's floor, as a room's mesh has it. Only its friction is news."""
    is_level = support.normal[2] > _LEVEL and math.isfinite(support.friction)
    return is_level and abs(support.point[2] - floor) < _FLOOR_TOLERANCE


@kernel
def try_surface(
    support: Record, posture: Record, sphere: int, surfaces: Surfaces, surface: int, search: Search
) -> bool:
    """Make a surface a sphere's support if it fits better than the present one, and tell whether it does."""
    record = surfaces.records[surface]
    distance = _distance_from_bounds(surfaces, surface, vector(posture.spheres[sphere].centre))
    if record.waits_for != PLACED or distance - posture.spheres[sphere].radius > support.misfit:
        return False
    if record.radius > 0.0:
        fits_better = _try_bar(support, posture, sphere, record)
    else:
        fits_better = _try_faces(support, posture, sphere, surfaces, record, search)
    if fits_better:
        support.surface = surface
    return fits_better


@kernel
def _try_bar(support: Record, posture: Record, sphere: int, bar: Record) -> bool:
    site = SPHERE_SITES[sphere]
    centre = vector(posture.spheres[sphere].centre)
    on_axis = nearest_on_segment(vector(bar.origin), vector(bar.along), centre)
    outward = subtract(centre, on_axis)
    gap = max(norm(outward) - bar.radius - posture.spheres[sphere].radius, 0.0)
    is_foot = site in FEET
    is_under_the_bar = outward[2] < -2.0 * bar.radius
    if gap >= support.misfit or (is_foot and is_under_the_bar):
        return False

    support.gap = gap
    support.misfit = gap
    if CAN_GRASP[site]:
        assign(support.point, on_axis)
        assign(support.normal, UP)
        support.friction = math.inf
        support.waits_for_need = False
        return True
    # A sole is flat, so it takes the bar from above wherever the nearest of its points lies.
    normal = UP if is_foot or norm(outward) == 0.0 else scaled(outward, 1.0 / norm(outward))
    assign(support.point, plus(on_axis, normal, bar.radius))
    assign(support.normal, normal)
    support.friction = bar.friction
    # Hands that hold a bar bring the chest and the thighs to it, whether or not these lean on it.
    sits_on_it = site == SEAT and normal[2] > _ON_TOP_OF_A_BAR and could_rest_unseen(posture, SEAT)
    support.waits_for_need = not (is_foot or sits_on_it)
    return True


@kernel
def _try_faces(
    support: Record, posture: Record, sphere: int, surfaces: Surfaces, surface: Record, search: Search
) -> bool:
    """Search a surface's tree, the nearer child first, and skip the nodes that are too far to fit better."""
    centre = _in_own_frame(surface, vector(posture.spheres[sphere].centre))
    radius = posture.spheres[sphere].radius
    boxes = surfaces.boxes[surface.first_box :]
    fits_better = False
    pending = np.empty(_DEEPEST_TREE, np.int64)
    pending[0] = 1
    pending_count = 1
    while pending_count:
        pending_count -= 1
        node = pending[pending_count]
        if distance_to_box(boxes, node, centre) - radius > support.misfit:
            continue
        if node < surface.leaf_count:
            left_is_nearer = distance_to_box(boxes, 2 * node, centre) < distance_to_box(boxes, 2 * node + 1, centre)
            pending[pending_count] = 2 * node + left_is_nearer
            pending[pending_count + 1] = 2 * node + 1 - left_is_nearer
            pending_count += 2
            continue
        leaf = node - surface.leaf_count
        start = surface.first_triangle + leaf * surface.triangle_count // surface.leaf_count
        stop = surface.first_triangle + (leaf + 1) * surface.triangle_count // surface.leaf_count
        for triangle in range(start, stop):
            point, normal = nearest_on_triangle(surfaces.triangles[triangle], centre)
            if norm(subtract(centre, point)) - radius > support.misfit:
                continue
            point = add(vector(surface.origin), matrix_times(surface.rotation, point))
            normal = matrix_times(surface.rotation, normal)
            fits_better |= _try_face(support, posture, sphere, point, normal, search)
            if surface.is_two_sided:
                fits_better |= _try_face(support, posture, sphere, point, scaled(normal, -1.0), search)
    if fits_better:
        support.friction = surface.friction
    return fits_better


@kernel
def _try_face(support: Record, posture: Record, sphere: int, point: Vector, normal: Vector, search: Search) -> bool:
    """Try one side of a face, given its normal and its point nearest to the sphere."""
    site = SPHERE_SITES[sphere]
    radius = posture.spheres[sphere].radius
    offset = subtract(vector(posture.spheres[sphere].centre), point)
    height = dot(offset, normal) - radius
    beyond_edge = norm(plus(offset, normal, -dot(offset, normal)))

    looks_up = normal[2] > LEVEL_ENOUGH
    to_limb_root = subtract(vector_at(posture.positions, LIMB_ROOTS[site]), point)
    comes_from_the_front = looks_up or dot(to_limb_root, normal) > -_BEHIND_THE_LIMB
    # A foot presses with its sole, and a hand with either side.
    along_back = dot(back_of(posture, site), normal)
    facing = abs(along_back) if CAN_GRASP[site] else along_back if site in FEET else 0.0
    misfit = math.hypot(height, beyond_edge) + search.askew_misfit * (1.0 - max(normal[2], facing))
    if misfit >= support.misfit or height < -max(search.sinking, radius) or not comes_from_the_front:
        return False

    assign(support.point, point)
    assign(support.normal, normal)
    support.gap = math.hypot(max(height, 0.0), beyond_edge)
    support.misfit = misfit
    support.waits_for_need = not (looks_up or CAN_GRASP[site] or facing > LEVEL_ENOUGH)
    return True


@kernel
def _distance_from_bounds(surfaces: Surfaces, surface: int, point: Vector) -> float:
    record = surfaces.records[surface]
    return distance_to_box(surfaces.boxes, record.first_box + 1, _in_own_frame(record, point))


@kernel
def _in_own_frame(surface: Record, point: Vector) -> Vector:
    return matrix_times(surface.rotation.T, subtract(point, vector(surface.origin)))
