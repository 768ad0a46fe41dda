"""The proposal for plain gait: each foot's prior, on the level footprint under it."""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, add, assign, cross, plus, store, subtract, turned_about_z, vector
from kinodyn.records import Record
from kinodyn.sensing.proposal import Proposal

# A footprint's cone, in leg lengths.
_HALF_WIDTH = 0.075
_LENGTH_MARGIN = 0.02
_TORSION_LEVER = 0.06

# The least vertical force of a foot that touches, in body weights, by what the network thinks of that.
_LEAST_FORCE_IF_LIKELY = 0.01
_LEAST_FORCE_IF_UNLIKELY = 0.15

# How far the feet may miss their total. The moment is noisier than the force, and more so in brisk motion.
_TOTAL_FORCE_STD = 0.001  # body weights
CALM_MOMENT_STD = 0.01  # body weights times leg lengths
BRISK_MOMENT_STD = 0.02

_TRUST_IN_COP = 0.92  # in brisk motion the moment may shift force between the feet, but hardly move the pressure
_ROLL_TO_PITCH_STD = 0.5
_TWIST_TO_PITCH_STD = 0.3

DOUBT_COUNT = 4


class Widening(NamedTuple):
    """Factors on the network's deviations, which it learnt from its errors on the people that it was trained on.

    Attributes:
        balance: On the three forces and the centre of pressure, for the cone program, shape (4,). It
            sets how much the network yields to the moment balance.
        in_brisk_motion: The share of `balance` that is left at full agitation.
        intervals: For the user's error bars: on each of the `doubts` of the three forces, shape (3, 4).
    """

    balance: np.ndarray
    in_brisk_motion: float
    intervals: np.ndarray


def propose_on_level_ground(
    proposal: Proposal, states: np.ndarray, feet: np.ndarray, friction: float, widening: Widening
) -> None:
    """Propose the feet alone in each frame.

    Args:
        proposal: For n frames. It is filled in.
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        feet: Each a `FOOT_PRIOR`, shape (n, 2).
        friction: Of the floor.
        widening: The model's.
    """
    _propose(proposal.frames, proposal.contacts, states, feet, friction, *widening)


@kernel
def _propose(
    frames: np.ndarray,
    contacts: np.ndarray,
    states: np.ndarray,
    feet: np.ndarray,
    friction: float,
    balance_widening: np.ndarray,
    in_brisk_motion: float,
    interval_widening: np.ndarray,
) -> None:
    for row in range(len(frames)):
        state = states[row]
        _write_frame(frames[row], state, feet[row])
        narrowing = in_brisk_motion**state.agitation
        for foot in range(2):
            contact = contacts[row, foot]
            prior = feet[row, foot]
            _write_patch(contact, state.footprints[foot], state.leg_length, friction)
            _write_wrench(contact, prior, state.heading - state.footprints[foot].yaw)
            _write_wrench_std(contact, prior, state.agitation, balance_widening, narrowing)
            _write_error_bar(contact, prior, feet[row, 1 - foot], state.heading, interval_widening)


@kernel
def _write_frame(frame: Record, state: Record, feet: np.ndarray) -> None:
    moment = turned_about_z(vector(state.moment), state.heading)
    required_force = turned_about_z(vector(state.medium_force), state.heading)
    total_force = turned_about_z(_total_force(state, feet), state.heading)
    force_std = _TOTAL_FORCE_STD
    moment_std = state.leg_length * (CALM_MOMENT_STD + BRISK_MOMENT_STD * state.agitation)
    moment_std *= math.sqrt(feet[0].moment_doubt * feet[1].moment_doubt) ** state.agitation  # at rest, statics rules

    frame.known = 1.0
    assign(frame.required, required_force + moment)
    assign(frame.total, total_force + moment)
    assign(frame.total_std, (force_std, force_std, force_std, moment_std, moment_std, moment_std))
    frame.largest_residual = math.inf
    frame.least_force = 0.0


@kernel
def _total_force(state: Record, feet: np.ndarray) -> Vector:
    """Return the network's total, moved towards the plainly filtered one as far as the motion is novel."""
    learnt = add(vector(feet[0].force), vector(feet[1].force))
    # Horizontal forces are small, and need the broad filter.
    filtered = (state.broad_force[0], state.broad_force[1], state.medium_force[2])
    return plus(learnt, subtract(filtered, learnt), feet[0].novelty ** 2)


@kernel
def _write_patch(contact: Record, footprint: Record, leg_length: float, friction: float) -> None:
    cos = math.cos(footprint.yaw)
    sin = math.sin(footprint.yaw)
    store(contact.rotation, 0, (cos, -sin, 0.0))
    store(contact.rotation, 1, (sin, cos, 0.0))
    store(contact.rotation, 2, (0.0, 0.0, 1.0))
    assign(contact.point, vector(footprint.centre))
    half_width = _HALF_WIDTH * leg_length
    half_length = footprint.half_length + _LENGTH_MARGIN * leg_length
    assign(contact.bounds, (friction, half_width, half_length, _TORSION_LEVER * leg_length))


@kernel
def _write_wrench(contact: Record, prior: Record, heading_in_patch: float) -> None:
    """Express a prior in its footprint's frame (Pham et al., Eq. 2)."""
    force = turned_about_z(vector(prior.force), heading_in_patch)
    _, half_width, half_length, _ = contact.bounds
    cop_along = min(max(prior.cop[0], -half_length), half_length)
    cop_across = min(max(prior.cop[1], -half_width), half_width)
    moment = add(cross((cop_along, cop_across, 0.0), force), (0.0, 0.0, prior.free_moment))
    assign(contact.wrench, force + moment)

    is_likely = prior.contact_probability > 0.5
    contact.touching = force[2] > (_LEAST_FORCE_IF_LIKELY if is_likely else _LEAST_FORCE_IF_UNLIKELY)


@kernel
def _write_wrench_std(contact: Record, prior: Record, agitation: float, widening: np.ndarray, narrowing: float) -> None:
    forward = narrowing * widening[0] * prior.std[0]
    sideways = narrowing * widening[1] * prior.std[1]
    upward = narrowing * widening[2] * prior.std[2]
    cop = narrowing * widening[3] * prior.std[3]
    shear = math.sqrt(0.5 * (forward**2 + sideways**2))
    pitch = cop * (prior.force[2] + _LEAST_FORCE_IF_LIKELY) * (1.0 - _TRUST_IN_COP * agitation**0.25)
    assign(contact.wrench_std, (shear, shear, upward, _ROLL_TO_PITCH_STD * pitch, pitch, _TWIST_TO_PITCH_STD * pitch))


@kernel
def doubts(prior: Record, other_foot: Record, axis: int) -> tuple[float, float, float, float]:
    """Return what the error of a foot's force along one axis grows with, in body weights.

    The network's own deviation knows only the people that it learnt from. With anyone else there are also errors
    in proportion to the foot's load, to the force itself, and to the load that the two feet have to share.
    """
    load = prior.force[2]
    shared_load = min(load, other_foot.force[2])
    return prior.std[axis], load, abs(prior.force[axis]), shared_load


@kernel
def _error_bar(prior: Record, other_foot: Record, axis: int, widening: np.ndarray) -> float:
    variance = 0.0
    for index, doubt in enumerate(doubts(prior, other_foot, axis)):
        variance += (widening[axis, index] * doubt) ** 2
    return math.sqrt(variance)


@kernel
def _write_error_bar(contact: Record, prior: Record, other_foot: Record, heading: float, widening: np.ndarray) -> None:
    forward = _error_bar(prior, other_foot, 0, widening)
    sideways = _error_bar(prior, other_foot, 1, widening)
    cos = math.cos(heading)
    sin = math.sin(heading)
    contact.force_std[0] = math.hypot(cos * forward, sin * sideways)
    contact.force_std[1] = math.hypot(sin * forward, cos * sideways)
    contact.force_std[2] = _error_bar(prior, other_foot, 2, widening)
