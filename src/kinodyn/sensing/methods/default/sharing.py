"""The small network that corrects the share of least effort, one instant at a time.

Every contact passes through the same weights and sees the sum of the others, so any set of contacts
will do. It learnt from some sites only, and so has no say where others carry the body.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import SITES
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.posture import SITE_COUNT, ramp
from kinodyn.contact.touch.supports import ASSUMED
from kinodyn.motion.spatial import assign
from kinodyn.records import Record, column_names
from kinodyn.sensing.contact_features import CONTACT_FEATURES

LAYOUT = "sharing-1"
"""Names the network's inputs in a model file."""

INPUTS = np.dtype(
    [
        ("features", CONTACT_FEATURES),
        ("is_foot", float),
        ("is_hand", float),
        ("is_seat", float),
        ("is_grasp", float),
        ("firmness", float),
        ("assumed", float),
        ("spare", float),  # always zero; it keeps its place so that every model file of this layout fits
        ("side", float),  # 1 for the left, -1 for the right, and 0 for neither
    ]
)
"""What the network sees of one contact, in the order of its inputs."""

INPUT_NAMES = column_names(INPUTS)

MIRRORED = np.array([-1.0 if name.endswith(("[1]", "side")) else 1.0 for name in INPUT_NAMES])
"""Multiplies inputs to exchange left and right."""

# What an output of 1 stands for, in body weights.
CHANGE_UNIT = 0.2
STD_UNIT = 0.05
LOG_STD_RANGE = (-2.0, 3.0)

CORRECTION = np.dtype(
    [
        ("change", float, 3),  # of a contact's force, in the heading frame, in body weights
        ("std", float),  # of its force then
    ]
)
"""What the network says of one contact."""

_LARGEST_INPUT = 4.0
_FULLY_PRESENT = 0.25  # a contact that is less firm fades out of the network's view
_SIDES = np.array([name.startswith("left") - name.startswith("right") for name in SITES], float)


class SharingWeights(NamedTuple):
    """Single-precision matrices that multiply from the right, each with its bias as the last row.

    Attributes:
        alone: From a contact's inputs to its encoding, shape (inputs + 1, w).
        together: From a contact's encoding and the sum of the others', shape (2 w + 1, w).
        answer: To a change of force and the logarithm of its standard deviation, shape (w + 1, 4).
    """

    alone: np.ndarray
    together: np.ndarray
    answer: np.ndarray


@kernel
def fill_corrections(
    corrections: np.ndarray, contacts: np.ndarray, is_trained: np.ndarray, weights: SharingWeights
) -> None:
    """Run the network on one frame.

    Args:
        corrections: Gets a `CORRECTION` for each site that touches and that the network knows.
        contacts: The `DESCRIBED_CONTACT` of each site.
        is_trained: Whether the network knows each site.
        weights: The network.
    """
    width = weights.alone.shape[1]
    inputs = np.empty(1, INPUTS)
    encodings = np.zeros((SITE_COUNT, width), np.float32)
    total = np.zeros(width, np.float32)
    for site in range(SITE_COUNT):
        presence = presence_of(contacts[site]) * is_trained[site]
        if presence > 0.0:
            _affine(_fill_inputs(inputs, contacts[site], site), weights.alone, encodings[site])
            for unit in range(width):
                encodings[site, unit] = presence * max(encodings[site, unit], 0.0)
                total[unit] += encodings[site, unit]

    own_and_others = np.empty(2 * width, np.float32)
    mixed = np.empty(width, np.float32)
    outputs = np.empty(weights.answer.shape[1], np.float32)
    for site in range(SITE_COUNT):
        presence = presence_of(contacts[site]) * is_trained[site]
        if presence > 0.0:
            for unit in range(width):
                own_and_others[unit] = encodings[site, unit]
                own_and_others[width + unit] = total[unit] - encodings[site, unit]
            _affine(own_and_others, weights.together, mixed)
            for unit in range(width):
                mixed[unit] = max(mixed[unit], 0.0)
            _affine(mixed, weights.answer, outputs)
            unit_change = presence * CHANGE_UNIT
            assign(
                corrections[site].change, (unit_change * outputs[0], unit_change * outputs[1], unit_change * outputs[2])
            )
            corrections[site].std = STD_UNIT * math.exp(min(max(outputs[3], LOG_STD_RANGE[0]), LOG_STD_RANGE[1]))


@kernel
def fill_examples(inputs: np.ndarray, touching: np.ndarray, contacts: np.ndarray) -> None:
    """Fill what the network would see of n frames, for training.

    Args:
        inputs: Zeros, shape (n, sites, 35).
        touching: Zeros, shape (n, sites). It gets 1 for each contact that counts in full.
        contacts: Each a `DESCRIBED_CONTACT`, shape (n, sites).
    """
    room = np.empty(1, INPUTS)
    for row, site in np.ndindex(contacts.shape):
        if presence_of(contacts[row, site]) == 1.0:
            assign(inputs[row, site], _fill_inputs(room, contacts[row, site], site))
            touching[row, site] = 1.0


@kernel
def presence_of(contact: Record) -> float:
    """Return how fully a `DESCRIBED_CONTACT` counts, from 0 to 1."""
    return ramp(contact.patch.firmness, 0.0, _FULLY_PRESENT)


@kernel
def _fill_inputs(room: np.ndarray, contact: Record, site: int) -> np.ndarray:
    """Fill an array of one `INPUTS` for a site's `DESCRIBED_CONTACT`, and return it as numbers, shape (35,)."""
    inputs = room[0]
    inputs.features = contact.features
    inputs.is_foot = site in FEET
    inputs.is_hand = site in HANDS
    inputs.is_seat = site == SEAT
    inputs.is_grasp = math.isinf(contact.patch.bounds[0])
    inputs.firmness = contact.patch.firmness
    inputs.assumed = contact.patch.surface == ASSUMED
    inputs.spare = 0.0
    inputs.side = _SIDES[site]
    numbers = room.view(np.float64)
    for column in range(len(numbers)):
        numbers[column] = min(max(numbers[column], -_LARGEST_INPUT), _LARGEST_INPUT)
    return numbers


@kernel
def _affine(inputs: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    for column in range(len(out)):
        out[column] = matrix[len(inputs), column]
    for row in range(len(inputs)):
        factor = np.float32(inputs[row])
        if factor != 0.0:
            for column in range(len(out)):
                out[column] += factor * matrix[row, column]
