"""The proposal for frames in which more than feet on the ground carry the body.

Its prior is the share of least effort, which the sharing network corrects. It is blended with the proposal
for gait by the frame's `whole_body`, so that no force jumps when a hand or a knee comes or goes.

Where the trunk is bowed low, the LSTM still shares the force between the feet, but no longer sets its total.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.contact.touch.posture import SITE_COUNT, ramp
from kinodyn.motion.spatial import add, assign, cross, matrix_times, norm, scaled, subtract, turned_about_z, vector
from kinodyn.records import Record
from kinodyn.sensing.description import Description
from kinodyn.sensing.methods.default.blending import blend_contact, blend_values
from kinodyn.sensing.methods.default.error_bars import fill_error_bars, std_of_blend, widen
from kinodyn.sensing.methods.default.sharing import CORRECTION, SharingWeights, fill_corrections, presence_of
from kinodyn.sensing.proposal import NEGLIGIBLE_FORCE, PROPOSED_CONTACT, Proposal

_AT_REST = (0.0, 0.0, 1.0)

# How far the contacts may miss the required force and moment: at rest, and per body weight of briskness.
_TOTAL_FORCE_STDS = (0.001, 0.6)
_TOTAL_MOMENT_STDS = (0.004, 1.0)
_MOST_BRISKNESS = 0.5
_CALM_RESIDUAL = 0.25  # body weights, or those times m

_UNTRAINED_STD = 0.2  # body weights
_UNTRAINED_LOAD = 0.1  # body weights; once sites that the network does not know carry this much, it has no say
_MOMENT_LEVER = 0.05  # m; a moment is as uncertain as its force is at this distance
_FEET_YIELD = 4.0  # the feet make up what the other contacts leave
_LEAST_STD = 1e-4  # body weights
_MOSTLY = 0.5


def blend_in_whole_body(
    proposal: Proposal, description: Description, weights: SharingWeights, is_trained: np.ndarray
) -> None:
    """Turn a proposal for gait into one for the whole body, in each frame as far as the description says.

    Args:
        proposal: For the description's own frames. It is changed.
        description: Of a block.
        weights: The sharing network.
        is_trained: Whether it knows each site, shape (sites,).
    """
    described = (description.frames, description.contacts)
    _blend_in(proposal.frames, proposal.contacts, *described, is_trained, *weights)


@kernel
def _blend_in(
    frames: np.ndarray,
    contacts: np.ndarray,
    described_frames: np.ndarray,
    described_contacts: np.ndarray,
    is_trained: np.ndarray,
    alone: np.ndarray,
    together: np.ndarray,
    answer: np.ndarray,
) -> None:
    weights = SharingWeights(alone, together, answer)
    corrections = np.zeros(SITE_COUNT, CORRECTION)
    whole_body = np.zeros(SITE_COUNT, PROPOSED_CONTACT)
    for row in range(len(frames)):
        described = described_frames[row]
        blend_values(frames[row].required, vector(described.required), described.unlike_gait)
        blend_values(frames[row].total, vector(described.required), described.unlike_gait)
        briskness = norm(subtract(vector(described.required), _AT_REST))
        if described.unlike_gait > _MOSTLY:
            frames[row].largest_residual = _CALM_RESIDUAL + min(briskness, _MOST_BRISKNESS)
        if described.whole_body == 0.0:
            continue
        say = _say_of_the_network(described_contacts[row], is_trained)
        if say > 0.0:
            fill_corrections(corrections, described_contacts[row], is_trained, weights)
            _pass_doubt_to_the_feet(corrections, described_contacts[row], is_trained)
        for site in range(SITE_COUNT):
            own_say = say * is_trained[site]
            _propose(
                whole_body[site], site, described_contacts[row, site], corrections[site], own_say, described.heading
            )
        fill_error_bars(whole_body, described_contacts[row], vector(frames[row].com), briskness)

        for site in range(SITE_COUNT):
            if whole_body[site].touching:
                learnt_std = say * is_trained[site] * presence_of(described_contacts[row, site]) * corrections[site].std
                widen(whole_body[site], (learnt_std, learnt_std, learnt_std))
            blend_std = std_of_blend(contacts[row, site], whole_body[site], described.whole_body)
            blend_contact(contacts[row, site], whole_body[site], described.whole_body)
            widen(contacts[row, site], blend_std)
        _blend_totals(frames[row], described, described_contacts[row], briskness)


@kernel
def _say_of_the_network(described: np.ndarray, is_trained: np.ndarray) -> float:
    untrained_load = 0.0
    for site in range(SITE_COUNT):
        if not is_trained[site]:
            untrained_load += norm(vector(described[site].least_effort))
    return ramp(untrained_load, _UNTRAINED_LOAD, 0.0)


@kernel
def _pass_doubt_to_the_feet(corrections: np.ndarray, described: np.ndarray, is_trained: np.ndarray) -> None:
    """Make each foot's `CORRECTION` no surer than the hands'. No foot was measured while a hand was."""
    for hand in HANDS:
        hand_std = is_trained[hand] * presence_of(described[hand]) * corrections[hand].std
        for foot in FEET:
            corrections[foot].std = max(corrections[foot].std, hand_std)


@kernel
def _propose(contact: Record, site: int, described: Record, correction: Record, say: float, heading: float) -> None:
    """Fill a `PROPOSED_CONTACT` but for its error bar, with the share `say` of the network's `CORRECTION`."""
    patch = described.patch
    contact.touching = patch.firmness > 0.0
    if not contact.touching:
        return
    assign(contact.point, patch.point)
    assign(contact.bounds, patch.bounds)
    for axis in range(3):
        assign(contact.rotation[axis], patch.rotation[axis])

    change_in_world = turned_about_z(scaled(vector(correction.change), say), heading)
    assign(contact.wrench, described.least_effort)
    assign(contact.wrench, add(vector(described.least_effort), matrix_times(patch.rotation.T, change_in_world)))

    std = _UNTRAINED_STD + say * (correction.std - _UNTRAINED_STD)
    std = max(std * presence_of(described) * (_FEET_YIELD if site in FEET else 1.0), _LEAST_STD)
    moment_std = _MOMENT_LEVER * std
    assign(contact.wrench_std, (std, std, std, moment_std, moment_std, moment_std))


@kernel
def _blend_totals(frame: Record, described: Record, contacts: np.ndarray, briskness: float) -> None:
    """Blend a `PROPOSED_FRAME` towards the net wrench of the `DESCRIBED_CONTACT`s' share of least effort.

    Only a grasp lets the sharing network change that total, since all that it learnt from real forces had one.
    """
    force = (0.0, 0.0, 0.0)
    moment = (0.0, 0.0, 0.0)
    grasping = 0.0
    for contact in contacts:
        patch = contact.patch
        if patch.firmness > 0.0:
            own_force = matrix_times(patch.rotation, vector(contact.least_effort))
            own_moment = matrix_times(patch.rotation, vector(contact.least_effort[3:]))
            force = add(force, own_force)
            moment = add(add(moment, own_moment), cross(subtract(vector(patch.point), vector(frame.com)), own_force))
            grasping = max(grasping, presence_of(contact) * math.isinf(patch.bounds[0]))

    share = described.whole_body
    looseness = grasping * min(briskness, _MOST_BRISKNESS)
    force_std = _TOTAL_FORCE_STDS[0] + _TOTAL_FORCE_STDS[1] * looseness
    moment_std = _TOTAL_MOMENT_STDS[0] + _TOTAL_MOMENT_STDS[1] * looseness
    blend_values(frame.required[3:], described.required[3:], share)
    blend_values(frame.total, force + moment, share)
    blend_values(frame.total_std, (force_std, force_std, force_std, moment_std, moment_std, moment_std), share)
    frame.least_force = NEGLIGIBLE_FORCE
