"""One frame of the cone program as the compiled solver holds it: a record for each contact, and the balance.

The balance is a set of equations, or rows. The last six are always the net wrench. A program that also
weighs the joints' torques has three more rows for each joint, to which only the contacts beyond it add.

The fields of a NumPy record have fixed shapes and no reference counts, which keeps the hot loops tight.
"""

import math
from typing import Any

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.projection import Cone, Wrench
from kinodyn.motion.spatial import Indexable, Vector, cross

MOST_ROWS = 48
_MOST_ROWS_OF_A_CONTACT = 18

CONTACT = np.dtype(
    [
        ("column", np.int64),  # its index among the program's k contacts
        ("row_count", np.int64),
        ("rows", np.uint64, _MOST_ROWS_OF_A_CONTACT),  # those of the balance that it adds to, rising
        ("matrix", float, (_MOST_ROWS_OF_A_CONTACT, 6)),  # G_k, in those rows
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
        ("row_count", np.int64),
        ("required", float, MOST_ROWS),
        ("slack_variances", float, MOST_ROWS),
        ("softness", float),  # the least slack variance for the time being; zero for the program itself
        ("multiplier", float, MOST_ROWS),
        ("imbalance", float, MOST_ROWS),  # for that multiplier
        ("system", float, (MOST_ROWS, MOST_ROWS)),  # the upper triangle of a Newton step's matrix
        ("step", float, MOST_ROWS),
    ],
    align=True,
)

Contact = Any  # a record of `CONTACT`
Balance = Any  # a record of `BALANCE`


@kernel
def begin_contact(contact: Contact, column: int, bounds: np.ndarray) -> None:
    """Give a contact its cone, and as yet no rows."""
    contact.column = column
    contact.row_count = 0
    for i in range(len(bounds)):
        contact.bounds[i] = bounds[i]


@kernel
def add_to_net_wrench(contact: Contact, first_row: int, contact_to_world: np.ndarray, lever_in_world: Vector) -> None:
    """Append the six rows of G_k with which a contact adds to the net wrench (Pham et al., Eq. 10).

    They turn its wrench into the world's axes, and take its moment about the centre of mass, from which
    the lever runs to the contact:

        [ axes            0    ]
        [ lever x axes    axes ]
    """
    start = _append_rows(contact, first_row)
    for row in range(3):
        for column in range(3):
            contact.matrix[start + row, column] = contact_to_world[row, column]
            contact.matrix[start + row, 3 + column] = 0.0
    add_to_moment(contact, first_row + 3, contact_to_world, lever_in_world)


@kernel
def add_to_moment(contact: Contact, first_row: int, contact_to_world: np.ndarray, lever_in_world: Vector) -> None:
    """Append the three rows of G_k that give a contact's moment about the point from which the lever runs to it."""
    start = _append_rows(contact, first_row)
    for column in range(3):
        axis = (contact_to_world[0, column], contact_to_world[1, column], contact_to_world[2, column])
        moment_of_axis = cross(lever_in_world, axis)
        for row in range(3):
            contact.matrix[start + row, column] = moment_of_axis[row]
            contact.matrix[start + row, 3 + column] = axis[row]


@kernel
def _append_rows(contact: Contact, first_row: int) -> int:
    """Note that a contact adds to three rows of the balance. Return where they start in its matrix."""
    start = contact.row_count
    for row in range(3):
        contact.rows[start + row] = first_row + row
    contact.row_count += 3
    return start


@kernel
def row_times(contact: Contact, row: int, wrench: Wrench) -> float:
    """Return one entry of G_k F, for a wrench F in the contact's frame. `row` counts the contact's own rows."""
    total = 0.0
    for j in range(6):
        total += contact.matrix[row, j] * wrench[j]
    return total


@kernel
def set_prior(contact: Contact, prior: Indexable, stds: Indexable) -> None:
    """Fill a contact's prior and its variances."""
    for i in range(6):
        contact.prior[i] = prior[i]
        contact.variances[i] = stds[i] ** 2
    # The projection has a closed form only if both tangential forces share one variance.
    contact.variances[1] = contact.variances[0]


@kernel
def set_required(balance: Balance, first_row: int, required: Indexable, slack_stds: Indexable) -> None:
    """Fill what the contacts must supply in the balance's latest rows, and the variances of its slack."""
    for i in range(len(required)):
        balance.required[first_row + i] = required[i]
        balance.slack_variances[first_row + i] = slack_stds[i] ** 2
    balance.row_count = first_row + len(required)


@kernel
def slack(balance: Balance, row: int) -> float:
    """Return what the contacts leave of one row, for the present multiplier."""
    return max(balance.slack_variances[row], balance.softness) * balance.multiplier[row]


@kernel
def wrench_scale(contacts: np.ndarray, balance: Balance) -> float:
    """Return the size of the wrenches at play, so that tolerances hold in any units."""
    scale = 0.0
    for i in range(balance.row_count):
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


@kernel
def plus(a: Wrench, b: Wrench, factor: float) -> Wrench:
    """Return a + factor b."""
    return Wrench(
        a[0] + factor * b[0],
        a[1] + factor * b[1],
        a[2] + factor * b[2],
        a[3] + factor * b[3],
        a[4] + factor * b[4],
        a[5] + factor * b[5],
    )


@kernel
def times(a: Wrench, b: Wrench) -> Wrench:
    """Multiply component by component."""
    return Wrench(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3], a[4] * b[4], a[5] * b[5])
