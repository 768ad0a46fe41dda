"""Finding what carries the body, frame by frame, from geometry and need. It never looks ahead.

1. `ground` follows the floor's height, and `supports` finds what each sphere of the body would rest on.
2. `need` takes the sure contacts, and further ones as far as the motion needs them.
3. If there is still a `lack`, `drift` brings a listed surface to the likeliest site, or a support is `assumed`.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.scene.surfaces import Surfaces
from kinodyn.contact.sites.geometry import FIRST_SPHERES
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.assumed import ASSUMPTION, apply_assumptions, assume
from kinodyn.contact.touch.cues import is_bent, is_calm, is_level, stays_put
from kinodyn.contact.touch.drift import fetch_face_under_palm, fetch_surface, lower_seat, place_touched_plane
from kinodyn.contact.touch.ground import ALOFT, first_ground, follow_ground, is_hanging, is_held, is_off_the_ground
from kinodyn.contact.touch.lack import is_aloft, is_floor_work, is_free, leans_towards, likeliest_sites, overhang
from kinodyn.contact.touch.need import WEIGHING, WIDEST, smooth_contacts, take_needed_contacts, take_sure_contacts
from kinodyn.contact.touch.patches import NO_LEEWAY, is_within_reach
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, RESTING, SITE_COUNT, STILL, ramp, speed_of, underside_of
from kinodyn.contact.touch.supports import ASSUMED, FLOOR, LEVEL_ENOUGH, SUPPORT, find_supports
from kinodyn.records import Record

FINDER = np.dtype(
    [
        # Of the recording.
        ("floor", float),  # the scene's
        ("floor_friction", float),
        ("start_time", float),
        # Of the stretch so far.
        ("ground", float),
        ("latest_time", float),
        ("balanced_until", float),
        ("assumptions", ASSUMPTION, SITE_COUNT),
        # Of the latest frame.
        ("weighing", WEIGHING),
        ("drifted", SUPPORT),
        ("whole_body", float),  # 0 while only feet on the ground carry the body, and 1 once anything else does
        ("flags", np.int64),
    ],
    align=True,
)
"""What is known about the contacts of one recording or stream. Times are in s, and heights in m."""

_UNEXPLAINED = int(Flag.UNEXPLAINED)
_ASSUMED_CONTACT = int(Flag.ASSUMED_CONTACT)

_PATIENCE = 0.08  # s for which a contact must be lacking before one is looked for
_SETTLING_TIME = 0.15  # s in which a support that was not there before comes to count in full
_CLEAR_OVERHANG = 2.0
_STEP_HEIGHT = 0.3  # m
_SEATED = 0.3  # body weights on the seat

# A body this fast, in m/s, or with this much force on it, in body weights, is landing and rests on nothing unseen.
_FALLING = 1.0
_IMPACT = 1.6

# A site that is this firm, or that bears this many body weights, makes a frame a whole-body one.
_FIRM = 0.5
_BEARING = 0.05
_FEET_LIFTED = (0.03, 0.10)  # m above both the ground and another site; so do feet that are lifted this far

# A site that bears this many body weights from this many metres above its support is flagged as assumed.
_DOUBTFUL_LOAD = 0.1
_DOUBTFUL_GAP = 0.12


def fill_floor(finder: Record, scene: Scene) -> None:
    """Prepare a `FINDER` for a recording in a scene."""
    finder["floor"] = scene.floor
    finder["floor_friction"] = scene.floor_friction
    finder["start_time"] = np.nan


@kernel
def find_contacts(finder: Record, posture: Record, surfaces: Surfaces, is_first: bool, in_gait_too: bool) -> None:
    """Advance a `FINDER` to the next `POSTURE`. Its `weighing.given` must be filled; its `weighing.taken` will be.

    Args:
        is_first: Whether the posture begins a stretch.
        in_gait_too: Whether the feet's patches are wanted even where they plainly walk on the floor.
    """
    weighing = finder.weighing
    if is_first:
        _begin_stretch(finder, posture, surfaces)
    elapsed = posture.time - finder.latest_time
    finder.latest_time = posture.time
    finder.ground = follow_ground(finder.ground, posture, weighing.taken.patches, elapsed)
    finder.whole_body = max(_feet_lifted(finder, posture), finder.whole_body - elapsed / _SETTLING_TIME)
    finder.flags = 0
    for site in range(SITE_COUNT):
        weighing.trust[site] = min(weighing.trust[site] + elapsed / _SETTLING_TIME, 1.0)
        place_touched_plane(surfaces, posture, site, posture.time - finder.start_time, False)

    has_more_than_floor = _find_all_supports(finder, posture, surfaces)
    if not (has_more_than_floor or in_gait_too) and _is_plain_gait(finder, posture):
        finder.balanced_until = posture.time
        for site in range(SITE_COUNT):
            weighing.taken.patches[site].firmness = 0.0
        weighing.earlier[:] = 0.0
        return

    if _support_given_sites(finder, posture, surfaces):
        _find_all_supports(finder, posture, surfaces)
    take_sure_contacts(weighing, posture, elapsed)
    left = take_needed_contacts(weighing, posture)
    if _add_supports(finder, posture, surfaces, left, is_first):
        if is_first:
            weighing.trust[:] = 1.0
        _find_all_supports(finder, posture, surfaces)
        take_sure_contacts(weighing, posture, elapsed)
        take_needed_contacts(weighing, posture)
    smooth_contacts(weighing, posture, np.inf if is_first else elapsed)
    if weighing.taken.loads[SEAT] > _SEATED:
        lower_seat(surfaces, posture, weighing.supports)
    _sum_up(finder)


@kernel
def _begin_stretch(finder: Record, posture: Record, surfaces: Surfaces) -> None:
    """Forget the person, and guess the ground. The surfaces stay where they were found."""
    if math.isnan(finder.start_time):
        finder.start_time = posture.time
    finder.latest_time = posture.time
    finder.balanced_until = posture.time
    finder.whole_body = 0.0
    finder.weighing.earlier[:] = 0.0
    for site in range(SITE_COUNT):
        finder.assumptions[site].is_made = False
        finder.weighing.trust[site] = 1.0

    finder.ground = first_ground(posture)
    _find_all_supports(finder, posture, surfaces)
    take_sure_contacts(finder.weighing, posture, np.inf)
    smooth_contacts(finder.weighing, posture, np.inf)
    if finder.ground > finder.floor + ALOFT and is_off_the_ground(posture, finder.weighing.taken.patches):
        finder.ground = finder.floor


@kernel
def _find_all_supports(finder: Record, posture: Record, surfaces: Surfaces) -> bool:
    """Find what each sphere would rest on. Tell whether any of that is not the floor."""
    supports = finder.weighing.supports
    is_any_listed = find_supports(supports, posture, surfaces, finder.ground, finder.floor, finder.floor_friction)
    is_any_assumed = apply_assumptions(finder.assumptions, posture, supports, finder.floor_friction)
    return is_any_listed or is_any_assumed


@kernel
def _is_plain_gait(finder: Record, posture: Record) -> bool:
    """Tell whether nothing but the feet can touch the floor, and no lack of balance could show."""
    weighing = finder.weighing
    for site in range(FIRST_OTHER_SITE, SITE_COUNT):
        if weighing.given[site] > 0.0 or is_within_reach(site, weighing.supports, WIDEST):
            return False
    return finder.whole_body == 0.0 and not is_calm(posture) and not is_aloft(weighing, posture)


@kernel
def _support_given_sites(finder: Record, posture: Record, surfaces: Surfaces) -> bool:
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
def _add_supports(finder: Record, posture: Record, surfaces: Surfaces, left: float, is_first: bool) -> bool:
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
                weighing.trust[site] = _FIRM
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
        if is_loose and is_low and rests and patches[other_foot].firmness > _FIRM:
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


@kernel
def _feet_lifted(finder: Record, posture: Record) -> float:
    """Return, from 0 to 1, how clearly both feet are off the ground while another site is nearer to it."""
    feet = min(underside_of(posture, FEET[0]), underside_of(posture, FEET[1]))
    lowest_other = np.inf
    for site in range(FIRST_OTHER_SITE, SITE_COUNT):
        lowest_other = min(lowest_other, underside_of(posture, site))
    return ramp(feet - max(finder.ground, lowest_other), *_FEET_LIFTED)


@kernel
def _sum_up(finder: Record) -> None:
    """Fill a frame's `whole_body` and its flags."""
    weighing = finder.weighing
    taken = weighing.taken
    is_assumed = False
    for site in range(SITE_COUNT):
        patch = taken.patches[site]
        is_told = weighing.given[site] > 0.0
        is_assumed |= finder.assumptions[site].is_made and not is_told
        if patch.firmness == 0.0:
            continue
        if site not in FEET or patch.rotation[2, 2] < LEVEL_ENOUGH:
            presence = max(patch.firmness / _FIRM, taken.loads[site] / _BEARING)
            finder.whole_body = max(finder.whole_body, weighing.trust[site] * min(presence, 1.0))
        is_assumed |= taken.loads[site] > _DOUBTFUL_LOAD and not is_told and _hovers(weighing, site)

    if is_assumed:
        finder.flags = _ASSUMED_CONTACT
    elif finder.whole_body > _FIRM and not is_floor_work(weighing):
        finder.flags = 0  # the balance will tell whether the motion is explained


@kernel
def _hovers(weighing: Record, site: int) -> bool:
    """Tell whether a site that touches the floor is in truth far above it. Feet may stand on a step in gait."""
    patch = weighing.taken.patches[site]
    gap = weighing.supports[FIRST_SPHERES[site]].gap if site in HANDS else patch.gap
    return patch.surface == FLOOR and gap > _DOUBTFUL_GAP and (site not in FEET or is_floor_work(weighing))
