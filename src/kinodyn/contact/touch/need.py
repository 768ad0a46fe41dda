"""Letting more of the body touch, as far as the motion needs it.

The sure contacts come first. What they cannot supply of the required wrench is their *imbalance*. While
there is one, the `STAGES` offer further contacts, ever less likely ones. An offer is taken in proportion
to the imbalance that it removes. So a hand that only comes near the floor bears nothing, while a hand
that a poor capture leaves hovering still carries a plank.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.frame import (
    BALANCE,
    CONTACT,
)
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.contact.touch.imbalance import imbalance, imbalance_from
from kinodyn.contact.touch.offers import FAR, NEAR, STAGES, SURE, offer, offered_firmness
from kinodyn.contact.touch.patches import PATCH, fill_patch
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, SITE_COUNT, SPHERE_COUNT, ramp, spheres_of
from kinodyn.contact.touch.supports import FLOOR, SUPPORT
from kinodyn.records import Record

_GROWING_TIME = 0.3  # s
_ARRIVING_TIME = 0.2  # s in which a needed contact with the floor can become firm
_LINGERING_TIME = 0.2  # s
_FORGOTTEN = 0.1  # a lingering firmness fades towards minus this, and so comes to an end

_BALANCED = 0.01  # body weights
_NOISE_ALLOWANCE = 0.5  # of the posture's noise, which no gain counts for

# The load, in body weights, from which an offered site is of some and of full use.
_LEAST_USE = 0.01
_FULL_USE = 0.06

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
                firmness = offered_firmness(weighing, posture, site, sphere, SURE)
                weighing.taken.firmness[sphere] = min(firmness, weighing.earlier[sphere] + growth)
        fill_patch(weighing.taken.patches[site], posture, site, weighing.supports, weighing.taken.firmness)


@kernel
def take_needed_contacts(weighing: Record, posture: Record) -> float:
    """Add to the `taken` contacts, stage by stage. Return the imbalance that is left, in body weights."""
    allowance = _NOISE_ALLOWANCE * posture.noise
    left = imbalance_from(weighing.multipliers[-1], weighing, posture, weighing.taken)
    for index, stage in enumerate(STAGES):
        if left < max(stage.least_gain + allowance, _BALANCED):
            break
        if not offer(weighing, posture, stage):
            continue
        left_with_offer = imbalance_from(weighing.multipliers[index], weighing, posture, weighing.offered)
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
    near = offered_firmness(weighing, posture, site, sphere, NEAR)
    return near + use * (offered_firmness(weighing, posture, site, sphere, FAR) - near)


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
