"""One frame of the cone program as the compiled solver holds it: a record for each contact, and the balance.

The fields of a NumPy record have fixed shapes and no reference counts, which keeps the hot loops tight.
"""

import math
from typing import Any

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.projection import Cone, Wrench
from kinodyn.motion.spatial import cross

CONTACT = np.dtype(
    [
        ("column", np.int64),  # its index among the program's k contacts
        ("to_com", float, (6, 6)),  # the matrix G_k
        ("bounds", float, 4),
        ("prior", float, 6),
        ("variances", float, 6),
        ("candidate", float, 6),  # for the present multiplier
        ("wrench", float, 6),  # the candidate's projection
    ],
    align=True,
)

BALANCE = np.dtype(
    [
        ("required", float, 6),
        ("slack_variances", float, 6),
        ("softness", float),  # the least slack variance for the time being; zero for the program itself
        ("multiplier", float, 6),
        ("imbalance", float, 6),  # for that multiplier
        ("system", float, (6, 7)),  # the matrix of a Newton step, with the right side as a last column
        ("step", float, 6),
    ],
    align=True,
)

Contact = Any  # a record of `CONTACT`
Balance = Any  # a record of `BALANCE`


@kernel
def set_geometry(
    contact: Contact, contact_to_world: np.ndarray, lever_in_world: np.ndarray, bounds: np.ndarray
) -> None:
    """Fill a contact's bounds and its G_k (Pham et al., Eq. 10).

    G_k turns a wrench into the world's axes, and takes its moment about the centre of mass:

        G_k = [ axes            0    ]
              [ lever x axes    axes ]
    """
    for i in range(len(bounds)):
        contact.bounds[i] = bounds[i]
    lever = (lever_in_world[0], lever_in_world[1], lever_in_world[2])
    for column in range(3):
        axis = (contact_to_world[0, column], contact_to_world[1, column], contact_to_world[2, column])
        moment_of_axis = cross(lever, axis)
        for row in range(3):
            contact.to_com[row, column] = axis[row]
            contact.to_com[row, 3 + column] = 0.0
            contact.to_com[3 + row, column] = moment_of_axis[row]
            contact.to_com[3 + row, 3 + column] = axis[row]


@kernel
def about_com(contact: Contact, wrench: Wrench, component: int) -> float:
    """Return one component of G_k F, for a wrench F in the contact's frame."""
    total = 0.0
    for j in range(6):
        total += contact.to_com[component, j] * wrench[j]
    return total


@kernel
def set_prior(contact: Contact, prior: np.ndarray, stds: np.ndarray) -> None:
    """Fill a contact's prior and its variances."""
    for i in range(6):
        contact.prior[i] = prior[i]
        contact.variances[i] = stds[i] ** 2
    # The projection has a closed form only if both tangential forces share one variance.
    contact.variances[1] = contact.variances[0]


@kernel
def set_required(balance: Balance, required: np.ndarray, slack_stds: np.ndarray) -> None:
    """Fill the wrench that the contacts must supply, and the variances of its slack."""
    for i in range(6):
        balance.required[i] = required[i]
        balance.slack_variances[i] = slack_stds[i] ** 2


@kernel
def wrench_scale(contacts: np.ndarray, balance: Balance) -> float:
    """Return the size of the wrenches at play, so that tolerances hold in any units."""
    scale = 0.0
    for i in range(6):
        scale += abs(balance.required[i])
    for contact in contacts:
        scale += abs(as_wrench(contact.prior).normal_force)
        scale += math.sqrt(as_wrench(contact.variances).normal_force)
    return scale


@kernel
def as_wrench(values: np.ndarray) -> Wrench:
    """Name the six numbers of a field."""
    return Wrench(values[0], values[1], values[2], values[3], values[4], values[5])


@kernel
def as_cone(bounds: np.ndarray) -> Cone:
    """Name the four bounds of a contact."""
    return Cone(bounds[0], bounds[1], bounds[2], bounds[3])
