"""Passing smoothly from one proposal for a contact to another."""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Indexable, assign, dot, matrix_times, vector, vector_at
from kinodyn.records import Record

_ALIGNED = np.sqrt(0.5)  # the cosine between two patches' lengths


@kernel
def blend_contact(first: Record, second: Record, share: float) -> None:
    """Move a `PROPOSED_CONTACT` some `share` of the way to a second one, which may be changed too.

    One that does not touch counts as a sure zero on the other's patch.
    """
    if not second.touching:
        first.touching *= share < 1.0
        _scale(first, 1.0 - share)
        return
    if not first.touching:
        _take_patch(first, second)
        first.touching = 1.0
        first.wrench[:] = 0.0
        first.wrench_std[:] = 0.0
    elif share < 0.5:
        _turn_onto(second, first)
    else:
        _turn_onto(first, second)
    blend_values(first.point, second.point, share)
    blend_values(first.bounds[1:], second.bounds[1:], share)
    blend_values(first.wrench, second.wrench, share)
    blend_values(first.wrench_std, second.wrench_std, share)
    blend_values(first.force_std, second.force_std, share)


@kernel
def blend_values(first: np.ndarray, second: Indexable, share: float) -> None:
    """Move an array some `share` of the way to other values."""
    for index in range(len(second)):
        first[index] = (1.0 - share) * first[index] + share * second[index]


@kernel
def _scale(contact: Record, factor: float) -> None:
    for index in range(6):
        contact.wrench[index] *= factor
        contact.wrench_std[index] *= factor
    for axis in range(3):
        contact.force_std[axis] *= factor


@kernel
def _take_patch(contact: Record, other: Record) -> None:
    assign(contact.point, other.point)
    assign(contact.bounds, other.bounds)
    for axis in range(3):
        assign(contact.rotation[axis], other.rotation[axis])


@kernel
def _turn_onto(contact: Record, other: Record) -> None:
    """Give a contact the axes and the friction of another's patch. Its wrench in the world stays."""
    force = matrix_times(other.rotation.T, matrix_times(contact.rotation, vector(contact.wrench)))
    moment = matrix_times(other.rotation.T, matrix_times(contact.rotation, vector(contact.wrench[3:])))
    assign(contact.wrench, force + moment)
    if abs(dot(vector_at(contact.rotation.T, 0), vector_at(other.rotation.T, 0))) < _ALIGNED:
        assign(contact.bounds[1:], (contact.bounds[2], contact.bounds[1]))
    contact.bounds[0] = other.bounds[0]
    for axis in range(3):
        assign(contact.rotation[axis], other.rotation[axis])
