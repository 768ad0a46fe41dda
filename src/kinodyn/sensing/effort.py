"""The physical prior: sharing a wrench among contacts so that the joints work least for their strength.

    minimise    sum_j |torque_j / strength_j|^2 + sum_k |F_k / capacity_k|^2 + |imbalance / tolerance|^2
    subject to  sum_k G_k F_k + imbalance = required,   F_k in its cone

The torques are those that hold the posture against the contact wrenches while every segment shares
the acceleration of the centre of mass.
"""

from collections.abc import Sequence

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, SUBTREES
from kinodyn.contact.cone.least_squares import least_squares_in_cones
from kinodyn.contact.patch import Patch, StackedPatches
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.sites.geometry import LIMB_ROOTS, SITE_SEGMENTS
from kinodyn.contact.sites.table import ALL_SITES
from kinodyn.dynamics.wrenches import skew

# Round figures for an adult's largest torque at a segment's joint, in body weights times body height.
_LIMB_STRENGTHS = {
    "upper_arm": 0.055,
    "forearm": 0.05,
    "hand": 0.012,
    "upper_leg": 0.16,
    "lower_leg": 0.16,
    "foot": 0.10,
}
_STRENGTHS = {"l5": 0.20} | {
    f"{side}_{part}": strength for side in ("left", "right") for part, strength in _LIMB_STRENGTHS.items()
}
_JOINT_SEGMENTS = np.array([INDEX[segment] for segment in _STRENGTHS])

AVERAGE_STRENGTHS = np.array(list(_STRENGTHS.values()))
"""The largest torque of each joint that counts, in body weights times body height."""

# The imbalance that costs as much as one joint at its limit.
_FORCE_TOLERANCE = 0.01  # body weights
_MOMENT_TOLERANCE = 0.005  # body weights times body height

_CAPACITY_LEVER = 0.05  # body heights; turns a site's largest force into its largest moment
_LEAST_FIRMNESS = 1e-3


def least_effort(
    body: Body, posture: Posture, patches: Sequence[Patch], strengths: np.ndarray = AVERAGE_STRENGTHS
) -> np.ndarray:
    """Share the wrench that a posture requires among k contacts.

    Args:
        body: The person, with what they carry.
        posture: The frame.
        patches: The contacts.
        strengths: Like `AVERAGE_STRENGTHS`.

    Returns:
        Each contact's wrench in its patch's frame, in body weights and those times m, shape (k, 6).

    Raises:
        SolverFailure: The program was not solved.
    """
    stacked = StackedPatches.of(patches)
    mass_shares = body.masses / body.mass
    segment_coms = posture.positions + np.einsum("sij,sj->si", posture.rotations, body.coms)
    joint_centres = posture.positions[_JOINT_SEGMENTS]

    shares_beyond_joints = SUBTREES[_JOINT_SEGMENTS] * mass_shares
    mass_levers = shares_beyond_joints @ segment_coms - shares_beyond_joints.sum(axis=1)[:, None] * joint_centres
    free_torques = mass_levers @ skew(posture.wrench[:3])
    is_beyond = SUBTREES[_JOINT_SEGMENTS][:, [_pressed_segment(patch) for patch in patches]]
    contact_torques = stacked.joint_moment_matrix(joint_centres, is_beyond)
    torque_units = np.repeat(posture.height * strengths, 3)

    net_wrench = stacked.net_wrench_matrix(mass_shares @ segment_coms)
    imbalance_units = np.repeat([_FORCE_TOLERANCE, _MOMENT_TOLERANCE * posture.height], 3)

    capacities = np.concatenate([_capacity(patch, posture.height) for patch in patches])

    matrix = np.vstack(
        [contact_torques / torque_units[:, None], net_wrench / imbalance_units[:, None], np.diag(1.0 / capacities)]
    )
    target = np.concatenate(
        [free_torques.ravel() / torque_units, posture.wrench / imbalance_units, np.zeros(len(capacities))]
    )
    return least_squares_in_cones(matrix, target, stacked.bounds)


def _pressed_segment(patch: Patch) -> int:
    """Return the segment that takes a contact's wrench. A forearm on a surface passes it straight to the elbow."""
    return LIMB_ROOTS[patch.site] if patch.on_elbow else SITE_SEGMENTS[patch.site]


def _capacity(patch: Patch, height: float) -> np.ndarray:
    """Return the wrench that costs a contact as much as one joint at its limit, shape (6,)."""
    force = ALL_SITES[patch.site].capacity * max(patch.firmness, _LEAST_FIRMNESS) ** 2
    return np.repeat([force, force * _CAPACITY_LEVER * height], 3)
