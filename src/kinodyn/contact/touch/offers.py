"""The stages in which ever less likely contacts are offered, and how firmly each lets a sphere touch."""

import math
from typing import NamedTuple

from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import FIRST_SPHERES
from kinodyn.contact.sites.table import FEET, HANDS, HEAD, TRUNK
from kinodyn.contact.touch.patches import NO_LEEWAY, Leeway, fill_patch, firmness_of
from kinodyn.contact.touch.posture import SITE_COUNT, ramp, spheres_of
from kinodyn.contact.touch.supports import ASSUMED, FLOOR, REACHES
from kinodyn.records import Record


class Stage(NamedTuple):
    """An offer of further contacts.

    Attributes:
        feet: Their leeway. With any, grasps may be loose too.
        others: That of the other sites.
        offers_waiting: Whether spheres that wait for need are offered too.
        least_gain: The imbalance, in body weights, that the offer must remove to be taken at all.
        full_gain: And to be taken in full.
    """

    feet: Leeway
    others: Leeway
    offers_waiting: bool
    least_gain: float
    full_gain: float


_SOME = Leeway(gap=2.0, speed=3.0)
WIDEST = Leeway(gap=4.0, speed=5.0)

SURE = Stage(NO_LEEWAY, NO_LEEWAY, offers_waiting=False, least_gain=0.0, full_gain=0.0)
NEAR = Stage(_SOME, _SOME, offers_waiting=True, least_gain=0.04, full_gain=0.14)
FAR = Stage(Leeway(gap=3.0, speed=5.0), WIDEST, offers_waiting=True, least_gain=0.08, full_gain=0.24)
STAGES = (
    Stage(Leeway(gap=1.5, speed=3.0), NO_LEEWAY, offers_waiting=False, least_gain=0.0, full_gain=0.03),
    Stage(NO_LEEWAY, NO_LEEWAY, offers_waiting=True, least_gain=0.03, full_gain=0.12),
    NEAR,
    FAR,
)

# A factor on the gap of a grasp. Its speed gets none: a grasp can balance anything, so need says little of it.
_LOOSE_GRIP = 2.0

# In m: a hand whose wrist is as high as the first only dangles, and up to the second it may stand on its fingers.
_WRIST_OVER_THE_FLOOR = (0.16, 0.08)


@kernel
def offer(weighing: Record, posture: Record, stage: Stage) -> bool:
    """Set the `offered` contacts to the taken ones and those of a stage. Tell whether that adds anything."""
    taken = weighing.taken
    offered = weighing.offered
    adds_anything = False
    for site in range(SITE_COUNT):
        adds_to_site = False
        for sphere in spheres_of(site):
            firmness = offered_firmness(weighing, posture, site, sphere, stage)
            adds_to_site |= firmness > taken.firmness[sphere]
            offered.firmness[sphere] = max(firmness, taken.firmness[sphere])
        if adds_to_site:
            fill_patch(offered.patches[site], posture, site, weighing.supports, offered.firmness)
        else:
            offered.patches[site] = taken.patches[site]
        adds_anything |= adds_to_site
    return adds_anything


@kernel
def offered_firmness(weighing: Record, posture: Record, site: int, sphere: int, stage: Stage) -> float:
    """Return how firmly a stage lets a sphere touch."""
    if weighing.given[site] >= 0.0:
        return 0.0
    support = weighing.supports[sphere]
    firmness = weighing.trust[site] * firmness_of(posture, sphere, support, _leeway(weighing, site, sphere, stage))
    if firmness == 0.0:
        return 0.0
    if support.waits_for_need and not stage.offers_waiting:
        firmness *= _is_lying(weighing) * REACHES[site]
    if site in HANDS and support.surface in (FLOOR, ASSUMED):
        is_last_resort = stage.others.gap == WIDEST.gap
        holds_a_load = posture.held[site - HANDS[0]] > 0.0
        firmness *= is_last_resort or not holds_a_load
    if site in HANDS and support.surface == FLOOR:
        wrist = weighing.supports[FIRST_SPHERES[site]]
        firmness = min(firmness, ramp(wrist.gap, *_WRIST_OVER_THE_FLOOR))
    return firmness


@kernel
def _is_lying(weighing: Record) -> float:
    """Return how firmly the trunk or the head lay on the floor a frame ago. The arms then lie, and do not reach."""
    firmness = 0.0
    for site in (TRUNK, HEAD):
        for sphere in spheres_of(site):
            if weighing.supports[sphere].surface == FLOOR:
                firmness = max(firmness, weighing.earlier[sphere])
    return firmness


@kernel
def _leeway(weighing: Record, site: int, sphere: int, stage: Stage) -> Leeway:
    support = weighing.supports[sphere]
    if support.surface == ASSUMED:
        return NO_LEEWAY
    if math.isinf(support.friction):
        # A hand that has closed around a bar keeps hold of it, however the capture bends its fingers.
        closed = 1.0 if stage.feet.gap > 1.0 else weighing.earlier[sphere]
        return Leeway(gap=1.0 + closed * (_LOOSE_GRIP - 1.0), speed=1.0)
    leeway = stage.feet if site in FEET else stage.others
    has_drifted = support.surface != FLOOR and leeway.gap > _SOME.gap  # such a surface is moved instead
    return _SOME if has_drifted else leeway
