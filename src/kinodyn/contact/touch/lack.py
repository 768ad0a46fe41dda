"""Noticing that the known contacts cannot carry the body, and choosing the sites that most likely do."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import SPHERE_SITES
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.cues import could_rest_unseen, is_calm, is_overhead, palm_of
from kinodyn.contact.touch.ground import ALOFT, is_hanging, is_held
from kinodyn.contact.touch.imbalance import imbalance
from kinodyn.contact.touch.offers import Stage, offer
from kinodyn.contact.touch.patches import FIRM, NO_LEEWAY, Leeway
from kinodyn.contact.touch.posture import (
    CARRIED,
    FIRST_OTHER_SITE,
    IS_WELL_CAPTURED,
    RESTING,
    SITE_COUNT,
    SPHERE_COUNT,
    STILL,
    centre_of,
    speed_of,
)
from kinodyn.contact.touch.supports import FLOOR
from kinodyn.motion.spatial import Vector, dot, norm, plus, scaled, subtract, vector
from kinodyn.records import Record

# The imbalance, in body weights, that errors of the body model explain. On the feet it is an overhang of 1.5 cm.
_TOLERATED_ON_FEET = 0.015
_TOLERATED_ON_MORE = 0.15

# A foot that is up to about 30 cm high may stand on a step.
_FEET_ON_STEPS = Stage(Leeway(gap=10.0, speed=10.0), NO_LEEWAY, offers_waiting=False, least_gain=0.0, full_gain=0.0)

_AT_REST = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
_NEAR_THE_EDGE = 0.04  # m
_SEAT_BEHIND = 0.1  # m by which the seat may lie on the wrong side of the centre of mass, and still catch it
_FEET_BEYOND = 0.5  # m from the centre of mass; nearer feet may well be held in the air


@kernel
def is_aloft(weighing: Record, posture: Record) -> bool:
    """Tell whether something carries the body although only hands are near a support, and no foot is stepping up."""
    if posture.required[2] < CARRIED:
        return False
    for sphere in range(SPHERE_COUNT):
        site = SPHERE_SITES[sphere]
        may_bear = site not in HANDS and IS_WELL_CAPTURED[sphere] and weighing.given[site] != 0.0
        if may_bear and weighing.supports[sphere].gap < ALOFT:
            return False
    patches = weighing.taken.patches
    a_foot_rests = min(speed_of(posture, FEET[0]), speed_of(posture, FEET[1])) < RESTING
    return not a_foot_rests or is_hanging(posture, patches) or is_held(patches)


@kernel
def overhang(weighing: Record, posture: Record, left: float) -> float:
    """Return how far a calm body is out of balance, in units of what errors explain.

    Both its weight and the wrench that its motion requires must be more than the contacts can supply.

    Args:
        left: The imbalance of the taken contacts.
    """
    on_the_floor = is_floor_work(weighing)
    tolerated = _TOLERATED_ON_MORE if on_the_floor else _TOLERATED_ON_FEET
    for site in range(FIRST_OTHER_SITE, SITE_COUNT):
        if site not in HANDS and weighing.taken.patches[site].firmness > FIRM:
            tolerated = _TOLERATED_ON_MORE
    if left < tolerated or not is_calm(posture):
        return 0.0
    if on_the_floor:
        return min(left, imbalance(weighing, posture, weighing.taken, _AT_REST)) / tolerated
    offer(weighing, posture, _FEET_ON_STEPS)
    in_motion = imbalance(weighing, posture, weighing.offered, posture.required)
    return min(in_motion, imbalance(weighing, posture, weighing.offered, _AT_REST)) / tolerated


@kernel
def is_floor_work(weighing: Record) -> bool:
    """Tell whether anything but a foot rests firmly on the floor."""
    is_any = False
    for patch in weighing.taken.patches[FIRST_OTHER_SITE:]:
        is_any |= patch.firmness > FIRM and patch.surface == FLOOR
    return is_any


@kernel
def leans_towards(weighing: Record, posture: Record, hand: int) -> bool:
    """Tell whether the centre of mass is near that edge of the contacts which faces a hand."""
    x, y, _ = scaled(_level_direction(subtract(palm_of(posture, hand), vector(posture.com))), _NEAR_THE_EDGE)
    tipping = (0.0, 0.0, 1.0, y, -x, 0.0)
    offer(weighing, posture, _FEET_ON_STEPS)
    return imbalance(weighing, posture, weighing.offered, tipping) > 0.2 * _TOLERATED_ON_FEET


@kernel
def likeliest_sites(weighing: Record, posture: Record, aloft: bool) -> np.ndarray:
    """Choose some feet, the seat or some hands to blame for a lack. Return whether each site is chosen."""
    patches = weighing.taken.patches
    chosen = np.zeros(SITE_COUNT, np.bool_)
    falling = (0.0, 0.0, 0.0) if aloft else _direction_of_fall(weighing, posture)

    if is_floor_work(weighing):  # feet that are raised on the side of the fall, as in a push-up from a box
        for foot in FEET:
            is_ahead = dot(subtract(centre_of(posture, foot), vector(posture.com)), falling) > _FEET_BEYOND
            chosen[foot] = is_ahead and math.isnan(weighing.given[foot]) and patches[foot].firmness < FIRM
        if chosen.any():
            return chosen

    catches_the_fall = dot(subtract(centre_of(posture, SEAT), vector(posture.com)), falling) > -_SEAT_BEHIND
    is_on_hands = aloft and (is_hanging(posture, patches) or is_held(patches))
    if is_free(weighing, posture, SEAT) and speed_of(posture, SEAT) < STILL and catches_the_fall and not is_on_hands:
        chosen[SEAT] = True
        return chosen

    for hand in HANDS:
        is_ahead = dot(subtract(palm_of(posture, hand), vector(posture.com)), falling) > 0.0
        chosen[hand] = is_free(weighing, posture, hand) and (is_overhead(posture, hand) if aloft else is_ahead)
    if not chosen.any():
        for hand in HANDS:
            chosen[hand] = is_free(weighing, posture, hand)
    return chosen


@kernel
def is_free(weighing: Record, posture: Record, site: int) -> bool:
    """Tell whether a site has no firm contact, the user has not spoken for it, and it could rest on something."""
    is_undecided = math.isnan(weighing.given[site]) and weighing.trust[site] == 1.0
    return is_undecided and weighing.taken.patches[site].firmness < FIRM and could_rest_unseen(posture, site)


@kernel
def _direction_of_fall(weighing: Record, posture: Record) -> Vector:
    """Return the level unit vector from the loaded contacts towards the centre of mass."""
    away = (0.0, 0.0, 0.0)
    for site in range(SITE_COUNT):
        if weighing.taken.loads[site] > 0.0:
            to_com = subtract(vector(posture.com), vector(weighing.taken.patches[site].point))
            away = plus(away, to_com, weighing.taken.loads[site])
    return _level_direction(away)


@kernel
def _level_direction(direction: Vector) -> Vector:
    level = (direction[0], direction[1], 0.0)
    return scaled(level, 1.0 / max(norm(level), 1e-9))
