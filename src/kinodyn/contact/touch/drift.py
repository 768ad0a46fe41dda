"""Bringing a scene's surfaces to the body: those that a suit has drifted from, and those defined by touching."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import PLACED, UP, Surfaces, fill_frame, move
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.posture import STILL, back_of, centre_of, main_spheres_of, speed_of, underside
from kinodyn.contact.touch.supports import NEAR_THE_FLOOR, Search, try_surface
from kinodyn.motion.spatial import Vector, assign, dot, norm, plus, scaled, subtract, vector, vector_at
from kinodyn.records import Record

_LARGEST_DRIFT = 0.35  # m
_AFTER_DRIFT = Search(askew_misfit=0.3, sinking=_LARGEST_DRIFT)
_INSIDE_THE_EDGE = 0.05  # m
_AT_THE_EDGE = 0.001  # m

# A hand that only suggests a lean must lie along the face, and not hover over it.
_PARALLEL = 0.85
_HOVERING = 0.02  # m
_LEAST_RISE = 0.06  # m; a ground that seems less high than this is an error of the feet, not drift

_DEEPEST_SEAT = 0.05  # m

_AT_REST = 0.5 * STILL


@kernel
def fetch_surface(support: Record, surfaces: Surfaces, posture: Record, site: int, ground: float) -> bool:
    """Move the surface that fits a still site best to it, if one is near. Tell whether that was done.

    The `SUPPORT` is only room to work in.
    """
    sphere = _nearest_after_drift(support, surfaces, posture, site, ground)
    if sphere >= 0:
        move(surfaces.records[support.surface], _step_to(posture, sphere, support))
    return sphere >= 0


@kernel
def fetch_face_under_palm(
    support: Record, surfaces: Surfaces, posture: Record, hand: int, ground: float, floor: float
) -> bool:
    """Do as `fetch_surface`, but only for a face that a flat hand lies beside or inside of.

    The hand may also be as far above it as the `ground` is above the scene's `floor`.
    """
    sphere = _nearest_after_drift(support, surfaces, posture, hand, ground)
    if sphere < 0 or surfaces.records[support.surface].radius > 0.0:
        return False
    surface = surfaces.records[support.surface]
    normal = vector(support.normal)
    step = _step_to(posture, sphere, support)
    rise = ground - floor - surface.raised
    allowed_height = _HOVERING + (rise * max(normal[2], 0.0) if rise > _LEAST_RISE else 0.0)
    if abs(dot(back_of(posture, hand), normal)) < _PARALLEL or dot(step, normal) > allowed_height:
        return False
    move(surface, step)
    return True


@kernel
def lower_seat(surfaces: Surfaces, posture: Record, supports: np.ndarray) -> None:
    """Take a surface down with the hips that sit on it, once they sink further than flesh and a cushion give."""
    for hip in main_spheres_of(SEAT):
        support = supports[hip]
        if support.surface >= 0 and support.gap == 0.0 and support.normal[2] > _PARALLEL:
            excess = support.point[2] - underside(posture, hip) - _DEEPEST_SEAT
            if excess > 0.0:
                move(surfaces.records[support.surface], scaled(UP, -excess))
                return


@kernel
def place_touched_plane(surfaces: Surfaces, posture: Record, site: int, elapsed: float, is_needed: bool) -> bool:
    """Put the first plane that waits for a site where that rests, if its time has come. Tell whether it had."""
    for plane in surfaces.records:
        is_due = is_needed if math.isnan(plane.after) else elapsed >= plane.after
        if plane.waits_for == site and is_due and speed_of(posture, site) < _AT_REST:
            if not plane.has_normal:
                fill_frame(plane.rotation, _normal_under(posture, site), (0.0, 0.0, 0.0))
            assign(plane.origin, _point_of_touch(posture, site, vector_at(plane.rotation.T, 2)))
            plane.waits_for = PLACED
            return True
    return False


@kernel
def _nearest_after_drift(support: Record, surfaces: Surfaces, posture: Record, site: int, ground: float) -> int:
    """Return the one of a site's first two spheres that fits a surface best, or -1. Fill its `SUPPORT`."""
    if site in FEET or speed_of(posture, site) > STILL:
        return -1
    nearest = -1
    support.misfit = _LARGEST_DRIFT
    for sphere in main_spheres_of(site):
        for surface in range(len(surfaces.records)):
            if try_surface(support, posture, sphere, surfaces, surface, _AFTER_DRIFT):
                nearest = sphere
    return nearest if support.point[2] > ground + NEAR_THE_FLOOR else -1


@kernel
def _step_to(posture: Record, sphere: int, support: Record) -> Vector:
    """Return the shift that brings a support under a sphere, and a little further if it was beside it."""
    step = subtract(vector(posture.spheres[sphere].centre), vector(support.point))
    if math.isinf(support.friction):
        return step
    normal = vector(support.normal)
    sideways = plus(step, normal, -dot(step, normal))
    if norm(sideways) > _AT_THE_EDGE:
        step = plus(step, sideways, _INSIDE_THE_EDGE / norm(sideways))
    return plus(step, normal, -posture.spheres[sphere].radius)


@kernel
def _normal_under(posture: Record, site: int) -> Vector:
    """Return the level or upright normal that is nearest to that of a palm or a sole."""
    x, y, z = back_of(posture, site)
    if (site not in HANDS and site not in FEET) or abs(z) > math.sqrt(0.5):
        return UP
    towards_body = subtract(vector(posture.com), centre_of(posture, site))
    return scaled((x, y, 0.0), math.copysign(1.0, dot((x, y, 0.0), towards_body)))


@kernel
def _point_of_touch(posture: Record, site: int, normal: Vector) -> Vector:
    """Return where a plane with some normal first meets one of a site's first two spheres."""
    point = centre_of(posture, site)
    for index in main_spheres_of(site):
        sphere = posture.spheres[index]
        on_skin = plus(vector(sphere.centre), normal, -sphere.radius)
        if dot(subtract(on_skin, point), normal) < 0.0:
            point = on_skin
    return point
