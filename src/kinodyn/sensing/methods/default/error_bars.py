"""How well the motion determines each force of a whole-body frame.

Before the balance, each contact's force is in doubt: a little in every direction, and more in its size. The six
equations of the balance then settle what they can: all of a lone contact, the lever rule between hands and feet,
but not the share between a knee and its toes, nor how hard two hands press against each other. For Gaussian doubts
with the covariance S, and the variances R of the required wrench, that leaves

    S - S G^T (G S G^T + R)^-1 G S.

A jittery capture adds an error that the balance cannot settle, since it spoils the balance itself.
`benchmarks/site_intervals.py` tells how often the resulting intervals hold.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, cross, eliminate, matrix_times, norm, plus, scaled, subtract, vector
from kinodyn.records import Record
from kinodyn.sensing.contact_features import IMPACT_FACTOR
from kinodyn.sensing.methods.default.sharing import presence_of

# A force's doubt before the balance in every direction, in body weights.
_UNLOADED_STD = 0.06
_STD_PER_LOAD = 0.06
_STD_IF_BARELY_FIRM = 0.15

_SIZE_STD = 0.3  # its further doubt along itself, as a share of it

# That of the required wrench: at rest, and per body weight of briskness.
_FORCE_STDS = (0.01, 0.1)  # body weights
_MOMENT_STDS = (0.02, 0.05)  # body weights times m; the first is the doubt about the centre of mass

# The error along each of the world's axes at one body weight of jitter, as a share of the load.
# It grows with the jitter's root.
_JITTER_STDS = (0.36, 0.36, 0.75)

_EVENLY_SPREAD = 1.0 / math.sqrt(3.0)  # the deviation of a centre of pressure, in half sizes of its patch
_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_NO_FORCE = (0.0, 0.0, 0.0)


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
            _add_doubts(augmented, contacts[site], described[site], com)
    eliminate(augmented)

    for site in range(len(contacts)):
        if contacts[site].touching:
            _fill_error_bar(contacts[site], described[site], augmented, com)


@kernel
def std_of_blend(first: Record, second: Record, share: float) -> Vector:
    """Return the doubt that comes of not knowing which of two `PROPOSED_CONTACT`s is right, in the world's axes.

    It is the deviation of a force that is the second's with the probability `share`, and otherwise the first's.
    """
    x, y, z = subtract(_force_in_world(second), _force_in_world(first))
    return scaled((abs(x), abs(y), abs(z)), math.sqrt(max(share * (1.0 - share), 0.0)))


@kernel
def widen(contact: Record, stds: Vector) -> None:
    """Add an independent error to the `force_std` of a `PROPOSED_CONTACT`."""
    for axis in range(3):
        contact.force_std[axis] = math.sqrt(contact.force_std[axis] ** 2 + stds[axis] ** 2)


@kernel
def _add_doubts(augmented: np.ndarray, contact: Record, described: Record, com: Vector) -> None:
    """Add a contact's G S G^T to a matrix."""
    force = _force_in_world(contact)
    load = norm(force)
    variance = _std_in_every_direction(described, load) ** 2
    _add_outer(augmented, _net_wrench_of(contact, force, com), _SIZE_STD**2)
    for axis in range(3):
        _add_outer(augmented, _net_wrench_of(contact, _AXES[axis], com), variance)
        moment = (0.0, 0.0, 0.0, contact.rotation[0, axis], contact.rotation[1, axis], contact.rotation[2, axis])
        _add_outer(augmented, moment, (_EVENLY_SPREAD * contact.bounds[1 + axis] * load) ** 2)


@kernel
def _fill_error_bar(contact: Record, described: Record, augmented: np.ndarray, com: Vector) -> None:
    """Set a contact's `force_std`, given a matrix whose right half is (G S G^T + R)^-1."""
    force = _force_in_world(contact)
    load = norm(force)
    variance = _std_in_every_direction(described, load) ** 2
    for axis in range(3):
        covariances = plus(scaled(_AXES[axis], variance), force, _SIZE_STD**2 * force[axis])  # a column of S
        column = _net_wrench_of(contact, covariances, com)
        settled = 0.0
        for i in range(6):
            for j in range(6):
                settled += column[i] * augmented[i, 6 + j] * column[j]
        contact.force_std[axis] = math.sqrt(max(covariances[axis] - settled, 0.0))

    jitter = norm(vector(described.features.impact)) / IMPACT_FACTOR
    widen(contact, scaled(_JITTER_STDS, load * math.sqrt(jitter)))


@kernel
def _std_in_every_direction(described: Record, load: float) -> float:
    """Return that part of a `DESCRIBED_CONTACT`'s doubt before the balance, which fades out with the contact."""
    unloaded_std = _UNLOADED_STD + _STD_IF_BARELY_FIRM * (1.0 - described.patch.firmness)
    return presence_of(described) * unloaded_std + _STD_PER_LOAD * load


@kernel
def _force_in_world(contact: Record) -> Vector:
    return matrix_times(contact.rotation, vector(contact.wrench)) if contact.touching else _NO_FORCE


@kernel
def _net_wrench_of(contact: Record, force_in_world: Vector, com: Vector) -> tuple[float, ...]:
    """Return the net wrench about the centre of mass of a force at a contact's point."""
    return force_in_world + cross(subtract(vector(contact.point), com), force_in_world)


@kernel
def _add_outer(augmented: np.ndarray, column: tuple[float, ...], variance: float) -> None:
    for i in range(6):
        for j in range(6):
            augmented[i, j] += variance * column[i] * column[j]
