"""The physical prior: sharing a wrench among contacts so that the joints work least for their strength.

    minimise    sum_j |torque_j / strength_j|^2 + sum_k |F_k / capacity_k|^2 + |imbalance / tolerance|^2
    subject to  sum_k G_k F_k + imbalance = required,   F_k in its cone

The torques are those that hold the posture against the contact wrenches while every segment shares
the acceleration of the centre of mass. To the Newton solver, each is the slack of three more rows.
"""

import numpy as np

from kinodyn.body.segments import INDEX, SEGMENTS, SUBTREES
from kinodyn.compiled import kernel
from kinodyn.contact.cone.frame import (
    BALANCE,
    CONTACT,
    add_to_moment,
    add_to_net_wrench,
    begin_contact,
    set_prior,
    set_required,
)
from kinodyn.contact.cone.newton import solve_frame
from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.contact.sites.table import ALL_SITES, HANDS
from kinodyn.contact.touch.posture import SITE_COUNT, centre_of, in_world
from kinodyn.motion.spatial import assign, cross, plus, store, subtract, vector, vector_at
from kinodyn.records import Record

# Round figures for an adult's largest torque at a segment's joint, in body weights times body height.
# Each joint comes before those nearer the pelvis, which keeps the solver's matrix sparse.
_LIMB_STRENGTHS = {
    "hand": 0.012,
    "forearm": 0.05,
    "upper_arm": 0.055,
    "foot": 0.10,
    "lower_leg": 0.16,
    "upper_leg": 0.16,
}
_STRENGTHS = {f"{side}_{part}": strength for side in ("left", "right") for part, strength in _LIMB_STRENGTHS.items()}
_STRENGTHS |= {"neck": 0.02, "l5": 0.20}

_JOINT_SEGMENTS = np.array([INDEX[segment] for segment in _STRENGTHS])
_JOINT_COUNT = len(_JOINT_SEGMENTS)
_IS_BEYOND = SUBTREES[_JOINT_SEGMENTS].astype(bool)
_SEGMENT_COUNT = len(SEGMENTS)
_NET_WRENCH_ROW = 3 * _JOINT_COUNT

AVERAGE_STRENGTHS = np.array(list(_STRENGTHS.values()))
"""The largest torque of each joint that counts, in body weights times body height."""

EFFORT = np.dtype(
    [
        ("strengths", float, _JOINT_COUNT),
        ("contacts", CONTACT, SITE_COUNT),
        ("balance", BALANCE),  # each frame starts from the multiplier of the one before
    ],
    align=True,
)
"""The program of least effort of one person."""

# The imbalance that costs as much as one joint at its limit.
_FORCE_TOLERANCE = 0.01  # body weights
_MOMENT_TOLERANCE = 0.005  # body weights times body height
_NOISE_TOLERANCE = 0.1  # of the posture's noise, which falls mostly on the moment

_CAPACITIES = np.array([site.capacity for site in ALL_SITES])
_CAPACITY_LEVER = 0.05  # body heights; turns a site's largest force into its largest moment
_LEAST_FIRMNESS = 1e-3
_NO_PRIOR = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
_SOLVER_TOLERANCE = 1e-6


@kernel
def least_effort(effort: Record, posture: Record, patches: np.ndarray, wrenches: np.ndarray) -> None:
    """Share the wrench that a `POSTURE` requires among the sites that touch.

    Args:
        effort: An `EFFORT`.
        posture: The frame.
        patches: The `PATCH` of each site.
        wrenches: Gets the wrench of each site that touches, in its patch's frame, in body weights and
            those times m, shape (sites, 6).
    """
    count = 0
    for site in range(SITE_COUNT):
        if patches[site].firmness > 0.0:
            _fill_contact(effort.contacts[count], posture, site, patches[site])
            count += 1
    _require_torques(effort, posture)
    force_std = _FORCE_TOLERANCE
    moment_std = _MOMENT_TOLERANCE * posture.height + _NOISE_TOLERANCE * posture.noise
    stds = (force_std, force_std, force_std, moment_std, moment_std, moment_std)
    set_required(effort.balance, _NET_WRENCH_ROW, posture.required, stds)

    # A frame that is not solved still has wrenches in their cones, and they are only a prior.
    if not solve_frame(effort.contacts[:count], effort.balance, _SOLVER_TOLERANCE):
        effort.balance.multiplier[:] = 0.0
    for contact in effort.contacts[:count]:
        store(wrenches, contact.column, contact.wrench)


@kernel
def _fill_contact(contact: Record, posture: Record, site: int, patch: Record) -> None:
    point = vector(patch.point)
    begin_contact(contact, site, patch.bounds)
    for joint in range(_JOINT_COUNT):
        if _IS_BEYOND[joint, SITE_SEGMENTS[site]]:
            lever = subtract(point, vector_at(posture.positions, _JOINT_SEGMENTS[joint]))
            add_to_moment(contact, 3 * joint, patch.rotation, lever)
    add_to_net_wrench(contact, _NET_WRENCH_ROW, patch.rotation, subtract(point, vector(posture.com)))

    force = _CAPACITIES[site] * max(patch.firmness, _LEAST_FIRMNESS) ** 2
    moment = force * _CAPACITY_LEVER * posture.height
    set_prior(contact, _NO_PRIOR, (force, force, force, moment, moment, moment))


@kernel
def _require_torques(effort: Record, posture: Record) -> None:
    """Fill each joint's rows with the torque that it would exert if nothing beyond it touched."""
    own_share = 1.0 - posture.held[0] - posture.held[1]
    segment_coms = np.empty((_SEGMENT_COUNT, 3))
    for segment in range(_SEGMENT_COUNT):
        assign(segment_coms[segment], in_world(posture, segment, vector_at(posture.segment_coms, segment)))

    for joint in range(_JOINT_COUNT):
        centre = vector_at(posture.positions, _JOINT_SEGMENTS[joint])
        mass_lever = (0.0, 0.0, 0.0)
        for segment in range(_SEGMENT_COUNT):
            if _IS_BEYOND[joint, segment]:
                lever = subtract(vector_at(segment_coms, segment), centre)
                mass_lever = plus(mass_lever, lever, own_share * posture.mass_shares[segment])
        for side, hand in enumerate(HANDS):
            if _IS_BEYOND[joint, SITE_SEGMENTS[hand]]:
                mass_lever = plus(mass_lever, subtract(centre_of(posture, hand), centre), posture.held[side])
        strength = posture.height * effort.strengths[joint]
        torque = cross(mass_lever, vector(posture.required))
        set_required(effort.balance, 3 * joint, torque, (strength, strength, strength))
