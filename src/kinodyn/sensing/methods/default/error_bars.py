"""How well the motion determines each force of a whole-body frame.

Before the balance, each contact's force is in doubt by a share of its load. The six equations of the balance
then settle what they can: all of a lone contact, the lever rule between hands and feet, but not the share
between a knee and its toes, nor how hard two hands press against each other. For Gaussian doubts with the
variances S, and the variances R of the required wrench, that leaves

    S - S G^T (G S G^T + R)^-1 G S.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, cross, eliminate, norm, subtract, vector
from kinodyn.records import Record

# A force's doubt before the balance, in body weights.
_UNLOADED_STD = 0.06
_STD_PER_LOAD = 0.25
_AXES_STDS = (0.6, 0.6, 1.0)

# That of the required wrench: at rest, and per body weight of briskness.
_FORCE_STDS = (0.01, 0.1)  # body weights
_MOMENT_STDS = (0.02, 0.05)  # body weights times m; the first is the doubt about the centre of mass

_EVENLY_SPREAD = 1.0 / math.sqrt(3.0)  # the deviation of a centre of pressure, in half sizes of its patch
_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@kernel
def fill_error_bars(contacts: np.ndarray, described: np.ndarray, com: Vector, briskness: float) -> None:
    """Fill the `force_std` of the sites that touch in one frame.

    Args:
        contacts: The `PROPOSED_CONTACT` of each site.
        described: The `DESCRIBED_CONTACT` of each.
        com: In the world, in m.
        briskness: How far the required force is from the weight, in body weights.
    """
    augmented = np.zeros((6, 12))
    for row in range(6):
        at_rest, per_briskness = _FORCE_STDS if row < 3 else _MOMENT_STDS
        augmented[row, row] = (at_rest + per_briskness * briskness) ** 2
        augmented[row, 6 + row] = 1.0
    for site in range(len(contacts)):
        if contacts[site].touching:
            _add_doubts(augmented, contacts[site], described[site].patch.firmness, com)
    eliminate(augmented)

    for contact in contacts:
        if contact.touching:
            for axis in range(3):
                variance = contact.force_std[axis] ** 2
                column = _net_wrench_of(contact, axis, com)
                settled = 0.0
                for i in range(6):
                    for j in range(6):
                        settled += column[i] * augmented[i, 6 + j] * column[j]
                contact.force_std[axis] = math.sqrt(max(variance - variance**2 * settled, 0.0))


@kernel
def _add_doubts(augmented: np.ndarray, contact: Record, firmness: float, com: Vector) -> None:
    """Add a contact's G S G^T to a matrix, and set its `force_std` to its doubt before the balance."""
    load = norm(vector(contact.wrench))
    for axis in range(3):
        contact.force_std[axis] = _AXES_STDS[axis] * (firmness * _UNLOADED_STD + _STD_PER_LOAD * load)
        _add_outer(augmented, _net_wrench_of(contact, axis, com), contact.force_std[axis] ** 2)
        moment = (0.0, 0.0, 0.0, contact.rotation[0, axis], contact.rotation[1, axis], contact.rotation[2, axis])
        _add_outer(augmented, moment, (_EVENLY_SPREAD * contact.bounds[1 + axis] * load) ** 2)


@kernel
def _net_wrench_of(contact: Record, axis: int, com: Vector) -> tuple[float, ...]:
    """Return the net wrench of a unit force on a contact along one of the world's axes."""
    return _AXES[axis] + cross(subtract(vector(contact.point), com), _AXES[axis])


@kernel
def _add_outer(augmented: np.ndarray, column: tuple[float, ...], variance: float) -> None:
    for i in range(6):
        for j in range(6):
            augmented[i, j] += variance * column[i] * column[j]
