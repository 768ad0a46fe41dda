"""Letting more of the body touch, as far as the motion needs it.

The sure contacts come first. What they cannot supply of the required wrench is their *imbalance*. While
there is one, the `STAGES` offer further contacts, ever less likely ones. An offer is taken in proportion
to the imbalance that it removes. So a hand that only comes near the floor bears nothing, while a hand
that a poor capture leaves hovering still carries a plank.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.frame import (
    BALANCE,
    CONTACT,
    add_to_net_wrench,
    begin_contact,
    set_prior,
    set_required,
    slack,
)
from kinodyn.contact.cone.newton import solve_frame
from kinodyn.contact.sites.geometry import FIRST_SPHERES
from kinodyn.contact.sites.table import FEET, HANDS, HEAD, TRUNK
from kinodyn.contact.touch.patches import NO_LEEWAY, PATCH, Leeway, fill_patch, firmness_of
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, SITE_COUNT, SPHERE_COUNT, ramp, spheres_of
from kinodyn.contact.touch.supports import ASSUMED, FLOOR, REACHES, SUPPORT
from kinodyn.motion.spatial import Indexable, assign, norm, subtract, vector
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

_SURE = Stage(NO_LEEWAY, NO_LEEWAY, offers_waiting=False, least_gain=0.0, full_gain=0.0)
_NEAR = Stage(_SOME, _SOME, offers_waiting=True, least_gain=0.04, full_gain=0.14)
_FAR = Stage(Leeway(gap=3.0, speed=5.0), WIDEST, offers_waiting=True, least_gain=0.08, full_gain=0.24)
STAGES = (
    Stage(Leeway(gap=1.5, speed=3.0), NO_LEEWAY, offers_waiting=False, least_gain=0.0, full_gain=0.03),
    Stage(NO_LEEWAY, NO_LEEWAY, offers_waiting=True, least_gain=0.03, full_gain=0.12),
    _NEAR,
    _FAR,
)

# A factor on the gap of a grasp. Its speed gets none: a grasp can balance anything, so need says little of it.
_LOOSE_GRIP = 2.0

# In m: a hand whose wrist is as high as the first only dangles, and up to the second it may stand on its fingers.
_WRIST_OVER_THE_FLOOR = (0.16, 0.08)

_GROWING_TIME = 0.3  # s
_ARRIVING_TIME = 0.2  # s in which a needed contact with the floor can become firm
_LINGERING_TIME = 0.2  # s
_FORGOTTEN = 0.1  # a lingering firmness fades towards minus this, and so comes to an end

_BALANCED = 0.01  # body weights
_NOISE_ALLOWANCE = 0.5  # of the posture's noise, which no gain counts for

# The load, in body weights, from which an offered site is of some and of full use.
_LEAST_USE = 0.01
_FULL_USE = 0.06

# The imbalance is a cone program with no prior, in which a firm contact is far cheaper than slack.
_LEVER = 0.3  # m; turns a moment into a force
_SLACK = 0.03
_SLACK_STDS = (_SLACK, _SLACK, _SLACK, _SLACK * _LEVER, _SLACK * _LEVER, _SLACK * _LEVER)
_NO_PRIOR = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
_TOLERANCE = 1e-5

# How much further from its support a sphere of a given contact may be than the nearest one, in m.
_BESIDE = 0.015
_APART = 0.05

CONTACT_SET = np.dtype(
    [("firmness", float, SPHERE_COUNT), ("patches", PATCH, SITE_COUNT), ("loads", float, SITE_COUNT)]
)
"""How firmly each sphere touches, the patch that this gives each site, and the force that `imbalance` put on that."""

WEIGHING = np.dtype(
    [
        ("supports", SUPPORT, SPHERE_COUNT),
        ("given", float, SITE_COUNT),  # each site's firmness according to the user, or NaN
        ("trust", float, SITE_COUNT),  # rises from 0 to 1 after a site was given a support that it did not touch
        ("earlier", float, SPHERE_COUNT),  # the firmness in the frame before
        ("taken", CONTACT_SET),
        ("offered", CONTACT_SET),
        # The program of the latest `imbalance`.
        ("contacts", CONTACT, SITE_COUNT),
        ("balance", BALANCE),
        ("multipliers", float, (len(STAGES) + 1, 6)),  # the latest of each stage, and then of the sure contacts
    ],
    align=True,
)
"""The contacts of one frame while they are being chosen."""


@kernel
def take_sure_contacts(weighing: Record, posture: Record, elapsed: float) -> None:
    """Set the `taken` contacts to those that need no need, some seconds after the frame before.

    But for hands and feet they grow slowly, since a knee that passes close to the floor does not rest on it.
    """
    for site in range(SITE_COUNT):
        growth = 1.0 if site in FEET or site in HANDS else elapsed / _GROWING_TIME
        if weighing.given[site] > 0.0:
            _take_as_given(weighing, posture, site)
        else:
            for sphere in spheres_of(site):
                firmness = offered_firmness(weighing, posture, site, sphere, _SURE)
                weighing.taken.firmness[sphere] = min(firmness, weighing.earlier[sphere] + growth)
        fill_patch(weighing.taken.patches[site], posture, site, weighing.supports, weighing.taken.firmness)


@kernel
def take_needed_contacts(weighing: Record, posture: Record) -> float:
    """Add to the `taken` contacts, stage by stage. Return the imbalance that is left, in body weights."""
    allowance = _NOISE_ALLOWANCE * posture.noise
    left = _imbalance_from(weighing.multipliers[-1], weighing, posture, weighing.taken)
    for index, stage in enumerate(STAGES):
        if left < max(stage.least_gain + allowance, _BALANCED):
            break
        if not offer(weighing, posture, stage):
            continue
        left_with_offer = _imbalance_from(weighing.multipliers[index], weighing, posture, weighing.offered)
        need = ramp(left - left_with_offer - allowance, stage.least_gain, stage.full_gain)
        if need > 0.0:
            is_taken_whole = _take_offer(weighing, posture, need)
            left = left_with_offer if is_taken_whole else imbalance(weighing, posture, weighing.taken, posture.required)
    return left


@kernel
def smooth_contacts(weighing: Record, posture: Record, elapsed: float) -> None:
    """Let the `taken` contacts change only gradually from the frame before. Need is noisy, and contacts are not.

    One with the floor takes a moment to arrive. One that is no longer needed fades, as long as it stays near.
    """
    taken = weighing.taken
    fading = math.exp(-elapsed / _LINGERING_TIME)
    for site in range(FIRST_OTHER_SITE, SITE_COUNT):
        has_changed = False
        for sphere in spheres_of(site):
            firmness = taken.firmness[sphere]
            earlier = weighing.earlier[sphere]
            lingering = fading * earlier - _FORGOTTEN * (1.0 - fading)
            if lingering > firmness:
                firmness = max(firmness, min(lingering, _most_lingering(weighing, posture, site, sphere)))
            elif weighing.supports[sphere].surface == FLOOR and math.isnan(weighing.given[site]):
                firmness = min(firmness, earlier + elapsed / _ARRIVING_TIME)
            has_changed |= firmness != taken.firmness[sphere]
            taken.firmness[sphere] = firmness
            weighing.earlier[sphere] = firmness
        if has_changed:
            wanted = taken.patches[site].firmness
            fill_patch(taken.patches[site], posture, site, weighing.supports, taken.firmness)
            if taken.patches[site].firmness < wanted:
                taken.loads[site] *= taken.patches[site].firmness / wanted


@kernel
def _most_lingering(weighing: Record, posture: Record, site: int, sphere: int) -> float:
    """Return the firmness that a sphere may keep. It may stay further off while its site is still of use."""
    use = ramp(weighing.taken.loads[site], _LEAST_USE, _FULL_USE)
    near = offered_firmness(weighing, posture, site, sphere, _NEAR)
    return near + use * (offered_firmness(weighing, posture, site, sphere, _FAR) - near)


@kernel
def _imbalance_from(multiplier: np.ndarray, weighing: Record, posture: Record, contact_set: Record) -> float:
    """Find the posture's `imbalance` from the multiplier that the same question had a frame ago, and renew that."""
    assign(weighing.balance.multiplier, multiplier)
    left = imbalance(weighing, posture, contact_set, posture.required)
    assign(multiplier, weighing.balance.multiplier[: len(multiplier)])
    return left


@kernel
def imbalance(weighing: Record, posture: Record, contact_set: Record, required: Indexable) -> float:
    """Return how much of a required wrench some contacts cannot supply, in body weights.

    It also fills their `loads`. The solver starts from the latest program's multiplier.
    """
    count = 0
    for site in range(SITE_COUNT):
        patch = contact_set.patches[site]
        contact_set.loads[site] = 0.0
        if patch.firmness > 0.0:
            contact = weighing.contacts[count]
            force_std = patch.firmness**2
            moment_std = _LEVER * force_std
            begin_contact(contact, site, patch.bounds)
            add_to_net_wrench(contact, 0, patch.rotation, subtract(vector(patch.point), vector(posture.com)))
            set_prior(contact, _NO_PRIOR, (force_std, force_std, force_std, moment_std, moment_std, moment_std))
            count += 1

    balance = weighing.balance
    set_required(balance, 0, required, _SLACK_STDS)
    solve_frame(weighing.contacts[:count], balance, _TOLERANCE)
    for contact in weighing.contacts[:count]:
        contact_set.loads[contact.column] = norm(vector(contact.wrench))
    squared = 0.0
    for row in range(6):
        squared += (slack(balance, row) / _SLACK_STDS[row]) ** 2
    return _SLACK * math.sqrt(squared)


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
        is_busy = posture.held[site - HANDS[0]] > 0.0
        if is_busy and stage.others.gap < WIDEST.gap:
            return 0.0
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


@kernel
def _take_as_given(weighing: Record, posture: Record, site: int) -> None:
    """Let a site's nearest sphere touch as firmly as the user says, and the others as they lie beside it."""
    least_gap = np.inf
    for sphere in spheres_of(site):
        least_gap = min(least_gap, weighing.supports[sphere].gap)
    for sphere in spheres_of(site):
        further = weighing.supports[sphere].gap - least_gap
        weighing.taken.firmness[sphere] = weighing.given[site] * ramp(further, _APART, _BESIDE)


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
def _take_offer(weighing: Record, posture: Record, need: float) -> bool:
    """Take each offered site as far as there is need, and it is of use. Tell whether that left nothing out."""
    taken = weighing.taken
    offered = weighing.offered
    is_whole = True
    for site in range(SITE_COUNT):
        share = need * ramp(offered.loads[site], _LEAST_USE, _FULL_USE)
        adds_to_site = False
        for sphere in spheres_of(site):
            more = offered.firmness[sphere] - taken.firmness[sphere]
            taken.firmness[sphere] += share * more
            adds_to_site |= more > 0.0
        if adds_to_site:
            fill_patch(taken.patches[site], posture, site, weighing.supports, taken.firmness)
            is_whole &= share == 1.0 or offered.loads[site] == 0.0
        taken.loads[site] = offered.loads[site]
    return is_whole
