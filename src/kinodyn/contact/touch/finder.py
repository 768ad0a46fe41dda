"""Finding what carries the body, frame by frame, from geometry and need. It never looks ahead.

1. `ground` follows the floor's height, and `supports` finds what each sphere of the body would rest on.
2. `need` takes the sure contacts, and further ones as far as the motion needs them.
3. If there is still a `lack`, the `remedies` bring a listed surface to the likeliest site, or assume a support.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.scene.surfaces import Surfaces
from kinodyn.contact.sites.geometry import FIRST_SPHERES
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.assumed import ASSUMPTION, apply_assumptions
from kinodyn.contact.touch.cues import is_calm
from kinodyn.contact.touch.drift import lower_seat, place_touched_plane
from kinodyn.contact.touch.ground import ALOFT, first_ground, follow_ground, is_off_the_ground
from kinodyn.contact.touch.lack import is_aloft, is_floor_work
from kinodyn.contact.touch.need import WEIGHING, smooth_contacts, take_needed_contacts, take_sure_contacts
from kinodyn.contact.touch.offers import WIDEST
from kinodyn.contact.touch.patches import FIRM, is_within_reach
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, SITE_COUNT, ramp, underside_of
from kinodyn.contact.touch.remedies import add_supports, support_given_sites
from kinodyn.contact.touch.supports import FLOOR, LEVEL_ENOUGH, SUPPORT, find_supports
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

_ASSUMED_CONTACT = int(Flag.ASSUMED_CONTACT)

_SETTLING_TIME = 0.15  # s in which a support that was not there before comes to count in full
_SEATED = 0.3  # body weights on the seat

# A site that is `FIRM`, or that bears this many body weights, makes a frame a whole-body one.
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

    if support_given_sites(finder, posture, surfaces):
        _find_all_supports(finder, posture, surfaces)
    take_sure_contacts(weighing, posture, elapsed)
    left = take_needed_contacts(weighing, posture)
    if add_supports(finder, posture, surfaces, left, is_first):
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
            presence = max(patch.firmness / FIRM, taken.loads[site] / _BEARING)
            finder.whole_body = max(finder.whole_body, weighing.trust[site] * min(presence, 1.0))
        is_assumed |= taken.loads[site] > _DOUBTFUL_LOAD and not is_told and _hovers(weighing, site)

    if is_assumed:
        finder.flags = _ASSUMED_CONTACT
    elif finder.whole_body > FIRM and not is_floor_work(weighing):
        finder.flags = 0  # the balance will tell whether the motion is explained


@kernel
def _hovers(weighing: Record, site: int) -> bool:
    """Tell whether a site that touches the floor is in truth far above it. Feet may stand on a step in gait."""
    patch = weighing.taken.patches[site]
    gap = weighing.supports[FIRST_SPHERES[site]].gap if site in HANDS else patch.gap
    return patch.surface == FLOOR and gap > _DOUBTFUL_GAP and (site not in FEET or is_floor_work(weighing))
