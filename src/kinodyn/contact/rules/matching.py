"""Matching sites to a scene's surfaces, and moving those after drift."""

from enum import IntEnum

import numpy as np

from kinodyn.contact.forces import SITES
from kinodyn.contact.patch import Patch
from kinodyn.contact.rules.posture import RESTING, STILL, Posture, fading
from kinodyn.contact.scene.surfaces import UP, Surfaces, surface_frame
from kinodyn.contact.sites.geometry import LIMB_ROOTS, SITE_SEGMENTS
from kinodyn.contact.sites.table import ALL_SITES, FEET, HANDS, SEAT

LARGEST_DRIFT = 0.35  # m
# The air, in m, that the capture's errors can put under each site, and the speed up to which it can touch.
_GAPS = [0.05 if site in FEET else 0.02 if site in HANDS else 0.04 for site in range(len(SITES))]
_SPEEDS = [2.0 * RESTING if site in FEET else RESTING for site in range(len(SITES))]
_SINKING = 0.06  # m
_EDGE = 0.02  # m
_KEEP = 1.6  # a contact ends at this many times the gap and the speed at which it began
_GRIP, _LOOSE_GRIP = 0.045, 0.11  # m from a bar to the palm; closed fingers are seldom captured well
_SEAT_SLOPE = 0.5  # the least upward part of a normal that can be sat or stood on


class Evidence(IntEnum):
    """What the motion says about a site's carrying the body. The more it says, the farther a surface may be."""

    NONE = 0
    LEANING = 1  # the posture suggests it: a surface may have drifted sideways, or as the floor did
    NEEDED = 2  # the other contacts cannot carry the body: a surface may have drifted any way


def patch_in_scene(
    surfaces: Surfaces, posture: Posture, site: int, evidence: Evidence, *, held: bool, rise: float = 0.0
) -> Patch | None:
    """Return a site's patch on a listed surface, which is re-anchored there if it had drifted.

    Args:
        held: Whether the site touched in the frame before.
        rise: How far above the scene's floor the person seems to stand.
    """
    slack = _KEEP if held else 1.0
    if surfaces.bars and (patch := _patch_on_bar(surfaces, posture, site, evidence, slack)):
        return patch
    if surfaces.names and posture.speeds[site] < _SPEEDS[site] * slack:
        return _patch_on_face(surfaces, posture, site, evidence, slack, rise)
    return None


def place_touched_plane(surfaces: Surfaces, posture: Posture, site: int, evidence: Evidence, elapsed: float) -> None:
    """Put the first plane that waits for this site where it rests, if its time has come."""
    if posture.speeds[site] > 0.5 * STILL:
        return
    for plane in surfaces.unplaced:
        if plane.touched_by != SITES[site]:
            continue
        normal = _normal_under(posture, site) if plane.normal is None else np.array(plane.normal)
        normal = normal / np.linalg.norm(normal)
        if evidence is Evidence.NEEDED if plane.after is None else elapsed >= plane.after:
            points = posture.points[site]
            surfaces.place(plane, points[(points[:2] @ normal).argmin()] - posture.depth(site) * normal, normal)
            return


def _normal_under(posture: Posture, site: int) -> np.ndarray:
    """Return the level or upright normal nearest to that of a palm or a sole."""
    back = posture.rotations[SITE_SEGMENTS[site], :, 2]
    if site == SEAT or abs(back[2]) > np.sqrt(0.5):
        return UP
    return back * [1.0, 1.0, 0.0] * np.copysign(1.0, back[:2] @ (posture.com - posture.points[site, 0])[:2])


def _patch_on_bar(surfaces: Surfaces, posture: Posture, site: int, evidence: Evidence, slack: float) -> Patch | None:
    speed = posture.speeds[site]
    if speed > (RESTING if site == SEAT else 2.0 * RESTING) * slack:
        return None
    found = [(bar, *bar.nearest(posture.points[site])) for bar in surfaces.bars]
    bar, on_axis, step = min(found, key=lambda each: each[2] @ each[2])
    gap = float(np.linalg.norm(step)) - bar.radius - posture.depth(site)
    if not ALL_SITES[site].can_grasp:
        on_top = step[2] > -2.0 * bar.radius if site in FEET else step[2] > 2.0 * np.hypot(*step[:2])
        if gap > slack * _GAPS[site] or not on_top or (site == SEAT and not posture.could_rest_unseen(SEAT)):
            return None
        firmness = posture.footing(site, gap) if site in FEET else 1.0
        frame = surface_frame(UP, bar.along)
        return Patch(site, on_axis + bar.radius * UP, frame, (0.04, bar.radius / 2.0), bar.friction, firmness)
    needed = evidence is Evidence.NEEDED
    if gap > (_LOOSE_GRIP if needed else _GRIP * (_KEEP if speed < STILL else slack)):
        if not needed or gap > LARGEST_DRIFT or speed > STILL:
            return None
        surfaces.move(bar.name, posture.points[site, 1] - on_axis)
        on_axis = posture.points[site, 1]
    firmness = (1.0 if needed else fading(gap / (_KEEP * _GRIP))) * fading(speed / (3.0 * RESTING))
    return Patch(site, on_axis, np.eye(3), (0.04, 0.04), np.inf, firmness)


def _patch_on_face(
    surfaces: Surfaces, posture: Posture, site: int, evidence: Evidence, slack: float, rise: float
) -> Patch | None:
    normals, points = surfaces.rotations[:, :, 2], posture.points[site]
    gap, overhang = surfaces.nearness(points)
    gap, beyond = gap - posture.depth(site), np.linalg.norm(overhang, axis=1)
    distance = np.hypot(gap, beyond)
    if distance.min() > LARGEST_DRIFT:
        return None
    parallel = normals @ posture.rotations[SITE_SEGMENTS[site], :, 2]
    if site == SEAT:
        facing = (normals[:, 2] > _SEAT_SLOPE) & (posture.rotations[0, 2, 2] > 0.0)
    else:  # the limb must come from the front of the face, and a foot must turn its sole to it
        facing = normals @ (posture.positions[LIMB_ROOTS[site]] - points[0]) > -0.1
        facing &= site not in FEET or (normals[:, 2] > _SEAT_SLOPE) | (parallel > 0.5)
    reached = touching = facing & (gap < slack * _GAPS[site]) & (gap > -_SINKING) & (beyond < slack * _EDGE)
    if not touching.any() and site not in FEET and posture.speeds[site] < STILL:
        if evidence is Evidence.NEEDED:
            reached = facing & (distance < LARGEST_DRIFT)
        elif evidence is Evidence.LEANING and site in HANDS:
            lifted = np.array([max(rise - surfaces.shifts[name][2], 0.0) for name in surfaces.names])
            not_above = gap < _GAPS[site] + lifted * np.maximum(normals[:, 2], 0.0) * (lifted > _SINKING)
            reached = facing & (np.abs(parallel) > 0.85) & (distance < LARGEST_DRIFT) & not_above
    if not reached.any():
        return None
    askew = 0.0 if site == SEAT else 0.3 * (1.0 - np.abs(parallel))
    face = int(np.where(reached, distance + askew, np.inf).argmin())
    if not touching[face]:
        inwards = overhang[face] * (1.0 + 0.05 / max(beyond[face], 1e-9))  # a palm rests inside the edge
        surfaces.move(surfaces.names[face], gap[face] * normals[face] + inwards)
    return posture.on_plane(site, surfaces.origins[face], normals[face], surfaces.frictions[face])
