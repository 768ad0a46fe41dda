"""Giving a site a support that it does not touch: a listed surface that is brought to it, or an assumed one.

The functions take the `FINDER`, and tell whether they gave any site a support.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.scene.surfaces import Surfaces
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.assumed import assume
from kinodyn.contact.touch.cues import is_bent, is_calm, is_level, stays_put
from kinodyn.contact.touch.drift import fetch_face_under_palm, fetch_surface, place_touched_plane
from kinodyn.contact.touch.ground import is_hanging, is_held
from kinodyn.contact.touch.lack import is_aloft, is_floor_work, is_free, leans_towards, likeliest_sites, overhang
from kinodyn.contact.touch.patches import FIRM, NO_LEEWAY, is_within_reach
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, RESTING, SITE_COUNT, STILL, speed_of, underside_of
from kinodyn.contact.touch.supports import ASSUMED
from kinodyn.records import Record

_UNEXPLAINED = int(Flag.UNEXPLAINED)

_PATIENCE = 0.08  # s for which a contact must be lacking before one is looked for
_CLEAR_OVERHANG = 2.0
_STEP_HEIGHT = 0.3  # m

# A body this fast, in m/s, or with this much force on it, in body weights, is landing and rests on nothing unseen.
_FALLING = 1.0
_IMPACT = 1.6


@kernel
def support_given_sites(finder: Record, posture: Record, surfaces: Surfaces) -> bool:
    """Find a support for each site that the user says touches, but that is near none. Tell whether any was."""
    weighing = finder.weighing
    was_any = False
    for site in range(SITE_COUNT):
        is_on_assumed = finder.assumptions[site].is_made
        if weighing.given[site] > 0.0 and (is_on_assumed or not is_within_reach(site, weighing.supports, NO_LEEWAY)):
            finder.assumptions[site].is_made = False
            if not _bring_surface(finder, posture, surfaces, site):
                assume(finder.assumptions[site], posture, site)
            was_any = True
    return was_any


@kernel
def add_supports(finder: Record, posture: Record, surfaces: Surfaces, left: float, is_first: bool) -> bool:
    """Give further sites a support where the balance or the posture calls for one. Tell whether any got one."""
    weighing = finder.weighing
    patches = weighing.taken.patches
    aloft = is_aloft(weighing, posture) and not is_floor_work(weighing)
    out_of_balance = 0.0 if aloft else overhang(weighing, posture, left)
    if not aloft and out_of_balance < 1.0:
        finder.balanced_until = posture.time
    # A recording that begins out of balance has no moment of losing it to wait out.
    if is_first and (out_of_balance > _CLEAR_OVERHANG or (aloft and is_hanging(posture, patches))):
        finder.balanced_until = -np.inf

    is_lacking = posture.time - finder.balanced_until > _PATIENCE
    is_propped = aloft and min(speed_of(posture, HANDS[0]), speed_of(posture, HANDS[1])) < RESTING
    if is_lacking or is_propped:
        finder.flags = _UNEXPLAINED
    if aloft and _assume_vault(finder, posture):
        return True
    if is_lacking:
        return _support_likeliest_sites(finder, posture, surfaces, aloft)
    found_a_face = _fetch_faces_under_palms(finder, posture, surfaces)
    return _assume_steps(finder, posture) or found_a_face


@kernel
def _support_likeliest_sites(finder: Record, posture: Record, surfaces: Surfaces, aloft: bool) -> bool:
    """Bring listed surfaces to them or, failing that, assume supports."""
    weighing = finder.weighing
    if weighing.trust.min() < 1.0:
        return False  # the latest support has yet to show what it explains
    chosen = likeliest_sites(weighing, posture, aloft)
    was_any = False
    for site in range(SITE_COUNT):
        if chosen[site] and _bring_surface(finder, posture, surfaces, site):
            was_any = _begin_to_trust(weighing, site)
    is_landing = speed_of(posture, SEAT) > _FALLING or posture.required[2] > _IMPACT
    if was_any or (aloft and (is_landing or _has_known_hold(weighing.taken.patches))):
        return was_any

    for site in range(SITE_COUNT):
        if chosen[site] and speed_of(posture, site) < (RESTING if aloft else STILL):
            assume(finder.assumptions[site], posture, site)
            was_any = _begin_to_trust(weighing, site)
            if aloft:  # there is nothing to take the weight over from
                weighing.trust[site] = FIRM
    return was_any


@kernel
def _assume_vault(finder: Record, posture: Record) -> bool:
    """Put an obstacle under each hand that stays put while the body is carried past it, and then under such a foot."""
    weighing = finder.weighing
    patches = weighing.taken.patches
    if _has_known_hold(patches) or posture.required[2] > _IMPACT:
        return False
    was_any = False
    for site in HANDS + FEET:
        may_bear = is_free(weighing, posture, site) if site in HANDS else is_held(patches[FIRST_OTHER_SITE:])
        is_loose = math.isnan(weighing.given[site]) and patches[site].firmness == 0.0
        if may_bear and is_loose and stays_put(posture, site):
            assume(finder.assumptions[site], posture, site)
            was_any = True
    return was_any


@kernel
def _fetch_faces_under_palms(finder: Record, posture: Record, surfaces: Surfaces) -> bool:
    """Follow drift before the balance proves it, where a calm person seems to lean on a flat hand."""
    weighing = finder.weighing
    if not len(surfaces.records) or not is_calm(posture):
        return False
    was_any = False
    for hand in HANDS:
        is_loose = weighing.taken.patches[hand].firmness == 0.0 and is_free(weighing, posture, hand)
        may_lean = is_loose and (is_bent(posture) or leans_towards(weighing, posture, hand))
        if may_lean and fetch_face_under_palm(finder.drifted, surfaces, posture, hand, finder.ground, finder.floor):
            was_any = _begin_to_trust(weighing, hand)
    return was_any


@kernel
def _assume_steps(finder: Record, posture: Record) -> bool:
    """Put a step under a raised, level and still foot of a person who stands and holds on, as to a rail."""
    weighing = finder.weighing
    patches = weighing.taken.patches
    holds_on = is_held(patches[FIRST_OTHER_SITE:]) and patches[SEAT].firmness == 0.0
    if not holds_on or is_hanging(posture, patches):
        return False
    for foot, other_foot in (FEET, FEET[::-1]):
        is_loose = math.isnan(weighing.given[foot]) and not is_within_reach(foot, weighing.supports, NO_LEEWAY)
        is_low = underside_of(posture, foot) < finder.ground + _STEP_HEIGHT
        rests = is_level(posture, foot) and speed_of(posture, foot) < STILL
        if is_loose and is_low and rests and patches[other_foot].firmness > FIRM:
            assume(finder.assumptions[foot], posture, foot)
            return _begin_to_trust(weighing, foot)
    return False


@kernel
def _bring_surface(finder: Record, posture: Record, surfaces: Surfaces, site: int) -> bool:
    elapsed = posture.time - finder.start_time
    is_placed = place_touched_plane(surfaces, posture, site, elapsed, True)
    return is_placed or fetch_surface(finder.drifted, surfaces, posture, site, finder.ground)


@kernel
def _begin_to_trust(weighing: Record, site: int) -> bool:
    """Let a site's new support grow from the firmness that the site has."""
    weighing.trust[site] = weighing.taken.patches[site].firmness
    return True


@kernel
def _has_known_hold(patches: np.ndarray) -> bool:
    """Tell whether anything but a foot touches the floor or a listed surface."""
    has_one = False
    for patch in patches[FIRST_OTHER_SITE:]:
        has_one |= patch.firmness > 0.0 and patch.surface != ASSUMED
    return has_one
