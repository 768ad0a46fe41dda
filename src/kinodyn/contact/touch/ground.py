"""The height of the floor, which the body itself shows.

One height for a whole recording would fail on stairs and with a suit that drifts. So the ground follows the
body's lowest part while that rests. It sinks freely, since nothing lies under it. It rises only while
nothing else could be carrying the body.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import SPHERE_SEGMENTS, SPHERE_SITES
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.contact.touch.cues import is_overhead, is_standing
from kinodyn.contact.touch.patches import slip_of
from kinodyn.contact.touch.posture import (
    CARRIED,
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
_DEEPEST = 0.04  # m by which a moving part may dip under the ground


@kernel
def lowest_point(posture: Record) -> float:
    """Return the height of the body's lowest well-captured point, which is the first guess of the ground."""
    lowest = np.inf
    for sphere in range(SPHERE_COUNT):
        if IS_WELL_CAPTURED[sphere]:
            lowest = min(lowest, underside(posture, sphere))
    return lowest


@kernel
def is_off_the_ground(posture: Record, patches: np.ndarray) -> bool:
    """Tell from a first frame's `PATCH`es that its lowest part may well not be on the ground."""
    stands_on_something = _is_on_something(patches[FEET[0]]) or _is_on_something(patches[FEET[1]])
    return stands_on_something or is_hanging(posture, patches) or (is_held(patches) and not is_standing(posture))


@kernel
def follow_ground(ground: float, posture: Record, patches: np.ndarray, elapsed: float) -> float:
    """Return the ground's new height, given the `PATCH`es of the frame that came `elapsed` seconds before."""
    lowest = -1
    lowest_that_may_press = -1
    for sphere in range(SPHERE_COUNT):
        if not IS_WELL_CAPTURED[sphere]:
            continue
        lowest = _lower(posture, lowest, sphere)
        site = SPHERE_SITES[sphere]
        if not REACHES[site] or patches[site].firmness > 0.0:
            lowest_that_may_press = _lower(posture, lowest_that_may_press, sphere)

    if underside(posture, lowest_that_may_press) < ground:
        ground = min(ground, underside(posture, lowest_that_may_press) + _DEEPEST)
        return _towards(ground, posture, lowest_that_may_press, elapsed)
    if underside(posture, lowest) > ground and _may_rise(posture, patches, SPHERE_SITES[lowest]):
        return _towards(ground, posture, lowest, elapsed)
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
def _may_rise(posture: Record, patches: np.ndarray, lowest_site: int) -> bool:
    patch = patches[lowest_site]
    has_climbed_a_step = lowest_site in FEET and patch.firmness > 0.0 and patch.surface == ASSUMED
    is_free = not is_held(patches) and not is_hanging(posture, patches)
    return posture.required[2] > CARRIED and (is_free or has_climbed_a_step)


@kernel
def _towards(ground: float, posture: Record, sphere: int, elapsed: float) -> float:
    """Draw the ground towards a sphere's underside, as far as that rests."""
    keeps_height = ramp(abs(posture.velocities[SPHERE_SEGMENTS[sphere], 2]), 1.5 * STILL, 0.5 * STILL)
    rests = keeps_height * ramp(slip_of(posture, sphere), 2.0 * RESTING, RESTING)
    share = -np.expm1(-rests * elapsed / _SETTLING_TIME)
    return ground + share * (underside(posture, sphere) - ground)


@kernel
def _lower(posture: Record, so_far: int, sphere: int) -> int:
    return sphere if so_far < 0 or underside(posture, sphere) < underside(posture, so_far) else so_far
