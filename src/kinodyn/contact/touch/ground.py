"""The height of the floor, which the body itself shows.

One height for a whole recording would fail on stairs and with a suit that drifts. So the ground follows the
body's lowest part while that rests. It sinks freely, since nothing lies under it. It rises only while
nothing else could be carrying the body, or creeps up under a flat foot.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import SPHERE_SEGMENTS, SPHERE_SITES
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.cues import is_level, is_overhead, is_standing
from kinodyn.contact.touch.patches import slip_of
from kinodyn.contact.touch.posture import (
    CARRIED,
    FIRST_OTHER_SITE,
    IS_WELL_CAPTURED,
    RESTING,
    SPHERE_COUNT,
    STILL,
    ramp,
    speed_of,
    underside,
)
from kinodyn.contact.touch.supports import ASSUMED, FLOOR, REACHES
from kinodyn.records import Record

ALOFT = 0.08
"""In m. A part that is higher does not stand on the ground, whatever the capture's errors."""

_SETTLING_TIME = 0.04  # s
_GIVE = 0.03  # m by which flesh and errors of shape let any part but a level sole sink into the ground
_LARGEST_DRIFT = 0.2  # m; only a foot takes the ground up further, as onto a step
_DEEPEST = 0.04  # m by which a moving part may dip further


@kernel
def first_ground(posture: Record) -> float:
    """Guess the ground from the body's lowest well-captured part."""
    ground = np.inf
    for sphere in range(SPHERE_COUNT):
        if IS_WELL_CAPTURED[sphere]:
            ground = min(ground, underside(posture, sphere) + 0.5 * _give(posture, sphere))
    return ground


@kernel
def is_off_the_ground(posture: Record, patches: np.ndarray) -> bool:
    """Tell from a first frame's `PATCH`es that its lowest part may well not be on the ground."""
    stands_or_sits = is_held(patches[:FIRST_OTHER_SITE]) or _is_on_something(patches[SEAT])
    return stands_or_sits or is_hanging(posture, patches) or (is_held(patches) and not is_standing(posture))


@kernel
def follow_ground(ground: float, posture: Record, patches: np.ndarray, elapsed: float) -> float:
    """Return the ground's new height, given the `PATCH`es of the frame that came `elapsed` seconds before."""
    # The sphere that presses the ground down furthest, and the one that keeps it from rising.
    pressing = 0
    ceiling = np.inf
    lowest = 0
    clearance = np.inf
    for sphere in range(SPHERE_COUNT):
        site = SPHERE_SITES[sphere]
        height = underside(posture, sphere)
        sunk_height = height + _give(posture, sphere)
        may_press = IS_WELL_CAPTURED[sphere] and (not REACHES[site] or patches[site].firmness > 0.0)
        if may_press and sunk_height < ceiling:
            pressing = sphere
            ceiling = sunk_height
        surest_height = height if IS_WELL_CAPTURED[sphere] else sunk_height
        if surest_height < clearance:
            lowest = sphere
            clearance = surest_height

    if ceiling < ground:
        ground = min(ground, ceiling + _DEEPEST)
        return ground + _rest(posture, pressing, elapsed) * (ceiling - ground)
    if clearance > ground and _may_rise(posture, patches, SPHERE_SITES[lowest], clearance - ground):
        return ground + _rest(posture, lowest, elapsed) * (clearance - ground)
    return ground


@kernel
def is_hanging(posture: Record, patches: np.ndarray) -> bool:
    """Tell whether a hand holds on overhead, or rests there while the feet dangle."""
    for hand in HANDS:
        if is_overhead(posture, hand):
            holds_on = patches[hand].firmness > 0.0
            if holds_on or (speed_of(posture, hand) < RESTING and not is_standing(posture)):
                return True
    return False


@kernel
def is_held(patches: np.ndarray) -> bool:
    """Tell whether any site touches something other than the floor."""
    is_any = False
    for patch in patches:
        is_any |= _is_on_something(patch)
    return is_any


@kernel
def _is_on_something(patch: Record) -> bool:
    return patch.firmness > 0.0 and patch.surface != FLOOR


@kernel
def _may_rise(posture: Record, patches: np.ndarray, lowest_site: int, by: float) -> bool:
    if lowest_site not in FEET and by > _LARGEST_DRIFT:
        return False
    patch = patches[lowest_site]
    has_climbed_a_step = lowest_site in FEET and patch.firmness > 0.0 and patch.surface == ASSUMED
    creeps_up = lowest_site in FEET and by < _GIVE and is_level(posture, lowest_site)
    is_free = (creeps_up or not is_held(patches)) and not is_hanging(posture, patches)
    return posture.required[2] > CARRIED and (is_free or has_climbed_a_step)


@kernel
def _rest(posture: Record, sphere: int, elapsed: float) -> float:
    """Return the share of the way to a sphere that the ground goes in some seconds, by how well that rests."""
    keeps_height = ramp(abs(posture.velocities[SPHERE_SEGMENTS[sphere], 2]), 1.5 * STILL, 0.5 * STILL)
    keeps_place = ramp(slip_of(posture, sphere), 2.0 * RESTING, RESTING)
    return -np.expm1(-keeps_height * keeps_place * elapsed / _SETTLING_TIME)


@kernel
def _give(posture: Record, sphere: int) -> float:
    site = SPHERE_SITES[sphere]
    return 0.0 if site in FEET and IS_WELL_CAPTURED[sphere] and is_level(posture, site) else _GIVE
