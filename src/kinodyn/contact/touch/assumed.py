"""Supports that the scene lacks: a grasp where a hand was, or a small level surface under any other site.

A hand gets a grasp because the slope of what it touches is unknown. An assumed support stays where it was
put, and is forgotten once its site has left it.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import UP
from kinodyn.contact.touch.patches import NO_LEEWAY, firmness_of, tolerance_of
from kinodyn.contact.touch.posture import SITE_COUNT, centre_of, spheres_of, underside, underside_of
from kinodyn.contact.touch.supports import ASSUMED, CAN_GRASP
from kinodyn.motion.spatial import assign, norm, subtract, vector
from kinodyn.records import Record

ASSUMPTION = np.dtype([("is_made", bool), ("anchor", float, 3)], align=True)
"""Whether a site is taken to rest on something unseen, and where, in the world."""

# How far a site may move before it begins to leave, in m.
_PLAY_OF_A_GRASP = 0.03
_PLAY_ON_A_SURFACE = 0.08


@kernel
def assume(assumption: Record, posture: Record, site: int) -> None:
    """Put a support where a site now is."""
    x, y, z = centre_of(posture, site)
    assumption.is_made = True
    assign(assumption.anchor, (x, y, z if CAN_GRASP[site] else underside_of(posture, site)))


@kernel
def apply_assumptions(assumptions: np.ndarray, posture: Record, supports: np.ndarray, friction: float) -> bool:
    """Replace the `SUPPORT`s of the sites that have an `ASSUMPTION`. Tell whether any still holds."""
    any_holds = False
    for site in range(SITE_COUNT):
        assumption = assumptions[site]
        if assumption.is_made:
            assumption.is_made = not _touches_already(site, supports)
        if assumption.is_made:
            assumption.is_made = _apply(assumption, posture, site, supports, friction)
        any_holds |= assumption.is_made
    return any_holds


@kernel
def _touches_already(site: int, supports: np.ndarray) -> bool:
    for sphere in spheres_of(site):
        if supports[sphere].gap < 0.5 * tolerance_of(site, supports[sphere]) and not supports[sphere].waits_for_need:
            return True
    return False


@kernel
def _apply(assumption: Record, posture: Record, site: int, supports: np.ndarray, friction: float) -> bool:
    """Give a site's spheres their assumed support, and tell whether any still touches it."""
    centre = centre_of(posture, site)
    moved = subtract(centre, vector(assumption.anchor))
    level = assumption.anchor[2]
    touches = False
    for sphere in spheres_of(site):
        support = supports[sphere]
        support.surface = ASSUMED
        support.waits_for_need = False
        assign(support.normal, UP)
        if CAN_GRASP[site]:
            assign(support.point, centre)
            support.friction = math.inf
            support.gap = max(norm(moved) - _PLAY_OF_A_GRASP, 0.0)
        else:
            x, y, _ = vector(posture.spheres[sphere].centre)
            assign(support.point, (x, y, level))
            support.friction = friction
            beyond_edge = max(math.hypot(moved[0], moved[1]) - _PLAY_ON_A_SURFACE, 0.0)
            support.gap = math.hypot(max(underside(posture, sphere) - level, 0.0), beyond_edge)
        support.misfit = support.gap
        touches |= firmness_of(posture, sphere, support, NO_LEEWAY) > 0.0
    return touches
