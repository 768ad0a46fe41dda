"""What some contacts cannot supply of a wrench: a cone program in which a firm contact is far cheaper than slack."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.frame import (
    add_to_net_wrench,
    begin_contact,
    set_prior,
    set_required,
    slack,
)
from kinodyn.contact.cone.newton import solve_frame
from kinodyn.contact.touch.posture import SITE_COUNT
from kinodyn.motion.spatial import Indexable, assign, norm, subtract, vector
from kinodyn.records import Record

_LEVER = 0.3  # m; turns a moment into a force
_SLACK = 0.03
_SLACK_STDS = (_SLACK, _SLACK, _SLACK, _SLACK * _LEVER, _SLACK * _LEVER, _SLACK * _LEVER)
_NO_PRIOR = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
_TOLERANCE = 1e-5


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
def imbalance_from(multiplier: np.ndarray, weighing: Record, posture: Record, contact_set: Record) -> float:
    """Find the posture's `imbalance` from the multiplier that the same question had a frame ago, and renew that."""
    assign(weighing.balance.multiplier, multiplier)
    left = imbalance(weighing, posture, contact_set, posture.required)
    assign(multiplier, weighing.balance.multiplier[: len(multiplier)])
    return left
