"""The proposal for a frame in which more than the feet carry the body.

A small network corrects the share of least effort, one instant at a time. Every contact passes through
the same weights and sees the sum of the others, so any set of contacts will do. A site that the model
was not trained for keeps its share of least effort, with a wide error bar.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.patch import Patch
from kinodyn.contact.sites.table import FEET
from kinodyn.dynamics.momentum import AT_REST
from kinodyn.records import as_numbers, column_names
from kinodyn.sensing.contact_features import CONTACT_FEATURES, heading_to_world
from kinodyn.sensing.description import MultiContact
from kinodyn.sensing.proposal import Proposal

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
        ("on_elbow", float),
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

_LARGEST_INPUT = 4.0
_UNTRAINED_STD = 0.2  # body weights

# How far the contacts may miss the required force and moment: at rest, and per body weight of briskness.
_CALM_TOTAL_STD = np.repeat([0.001, 0.004], 3)
_BRISK_TOTAL_STD = np.repeat([0.6, 1.0], 3)
_MOST_BRISKNESS = 0.5

_FORCE_TO_WRENCH_STD = np.repeat([1.0, 0.05], 3)  # a moment is as uncertain as its force is at 5 cm
_FEET_YIELD = 4.0  # the feet make up what the other contacts leave
_CALM_RESIDUAL = 0.25  # body weights, or those times m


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

    def run(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Answer for k contacts, from `sharing_inputs`.

        Returns:
            Each one's change of force in the heading frame, shape (k, 3), and the standard deviation of
            its force, shape (k,). Both are in body weights.
        """
        own = np.maximum(_affine(inputs, self.alone), 0.0)
        others = own.sum(axis=0) - own
        mixed = np.maximum(_affine(np.hstack([own, others]), self.together), 0.0)
        outputs = _affine(mixed, self.answer)
        changes = CHANGE_UNIT * outputs[:, :3]
        stds = STD_UNIT * np.exp(np.clip(outputs[:, 3], *LOG_STD_RANGE))
        return changes, stds


def propose_multi_contact(
    proposal: Proposal, row: int, frame: MultiContact, weights: SharingWeights, trained_sites: Collection[str]
) -> None:
    """Propose the contacts of one frame.

    Args:
        proposal: It is filled in.
        row: The frame's index in it.
        frame: The contacts, with their share of least effort.
        weights: The network.
        trained_sites: The names of the sites that the network knows.
    """
    wrenches, stds = _learnt_share(frame, weights, trained_sites)
    sites = [patch.site for patch in frame.patches]
    wrench_std = np.outer(stds, _FORCE_TO_WRENCH_STD)
    wrench_std[[site in FEET for site in sites]] *= _FEET_YIELD
    force_std = np.zeros((len(SITES), 1))
    force_std[sites, 0] = stds

    briskness = float(np.linalg.norm(frame.required[:3] - AT_REST))
    proposal.flags[row] &= ~int(Flag.UNEXPLAINED)  # so far it was said of the feet alone
    proposal.set_frame(
        row,
        frame.patches,
        wrenches,
        required=frame.required,
        total_std=_CALM_TOTAL_STD + _BRISK_TOTAL_STD * min(briskness, _MOST_BRISKNESS),
        wrench_std=wrench_std,
        force_std=force_std,
        largest_residual=_CALM_RESIDUAL + briskness,
    )


def _learnt_share(
    frame: MultiContact, weights: SharingWeights, trained_sites: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each contact's wrench in its patch's frame, shape (k, 6), and its force's deviation, shape (k,)."""
    trained = np.flatnonzero([SITES[patch.site] in trained_sites for patch in frame.patches])
    inputs = sharing_inputs(frame.patches, frame.features)
    changes, learnt_stds = weights.run(inputs[trained])
    changes_in_world = changes @ heading_to_world(frame.heading).T

    wrenches = frame.least_effort.copy()
    for contact, change in zip(trained, changes_in_world, strict=True):
        wrenches[contact, :3] += change @ frame.patches[contact].rotation
    stds = np.full(len(wrenches), _UNTRAINED_STD)
    stds[trained] = learnt_stds
    return wrenches, stds


def sharing_inputs(patches: Sequence[Patch], features: np.ndarray) -> np.ndarray:
    """Return the `INPUTS` of k contacts as numbers, shape (k, 35), from their `CONTACT_FEATURES`."""
    inputs = np.empty(len(patches), INPUTS)
    inputs["features"] = features
    for contact, patch in zip(inputs, patches, strict=True):
        name = SITES[patch.site]
        contact["is_foot"] = name.endswith("foot")
        contact["is_hand"] = name.endswith("hand")
        contact["is_seat"] = name == "seat"
        contact["is_grasp"] = patch.is_grasp
        contact["firmness"] = patch.firmness
        contact["assumed"] = patch.assumed
        contact["on_elbow"] = patch.on_elbow
        contact["side"] = name.startswith("left") - name.startswith("right")
    return np.clip(as_numbers(inputs), -_LARGEST_INPUT, _LARGEST_INPUT)


def _affine(inputs: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return inputs @ matrix[:-1] + matrix[-1]
