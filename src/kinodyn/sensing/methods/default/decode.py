"""From the LSTM's outputs to a prior wrench for each foot.

The network does not name forces outright. It says how to blend the three filters of the force that
the motion requires, what to add to that, and how the feet share it. So a person at rest is carried
by exactly their weight, and a motion that it has never seen still gets a total that physics allows.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.table import FEET
from kinodyn.motion.spatial import Vector, add, assign, plus, scaled, turned_about_z
from kinodyn.records import Record, as_records
from kinodyn.sensing.methods.default.answers import (
    ANSWER,
    EXTRA_FORCE_UNITS,
    FREE_MOMENT_UNIT,
    LARGEST_LOG_STD,
    MASS_UNIT,
    MIRRORS,
    STD_UNITS,
)
from kinodyn.sensing.methods.default.stance import balanced, cop_in_footprint, lever_of, squeeze_of

FOOT_PRIOR = np.dtype(
    [
        ("force", float, 3),  # in the heading frame, in body weights
        ("cop", float, 2),  # along and across the footprint, from its centre, in m
        ("free_moment", float),  # about the vertical, in body weights times m
        ("contact_probability", float),
        ("std", float, 4),  # of the three forces, then of the centre of pressure, on motion like that in training
        ("novelty", float),  # 0 for motion like that in training, towards 1 for any other
        ("impulse_gain", float, 3),  # added to the usual share of the lacking impulse that is handed back
        ("moment_doubt", float),  # how many times the usual error the required moment has here
    ]
)
"""The network's wrench for one foot, before anything makes it physical."""

NEAR_CERTAINTY = 1.02
"""Multiplies the probability that a foot is down, so that nearly 1 counts as 1."""

CARRIED_RANGE = (0.75, 0.95)
"""Over this range of the required upward force, in body weights, flight is ruled out whatever the network says."""

_OVERRIDE_ON = 6.0  # logits
_OVERRIDE_OFF = -40.0
_CARRIED = 0.5  # body weights
_LARGEST_EXPONENT = 60.0


@kernel
def decode(answers: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Read the network's answers as wrenches.

    Args:
        answers: The `ANSWER` for each foot in n frames, as numbers, shape (n, 2, width).
        states: Each a `CENTROIDAL_STATE`, shape (n,).

    Returns:
        A `FOOT_PRIOR` for each foot, shape (n, 2).
    """
    feet = np.empty((len(states), 2), FOOT_PRIOR)
    named_answers = answers.view(ANSWER)
    for row in range(len(states)):
        left = named_answers[row, 0, 0]
        right = named_answers[row, 1, 0]
        state = states[row]
        left_force, right_force, cop_shift = _foot_forces(left, right, state)
        _write_prior(feet[row, 0], left, left_force, cop_shift, state, 0)
        _write_prior(feet[row, 1], right, right_force, cop_shift, state, 1)
    return feet


def decode_with_override(
    answers: np.ndarray, states: np.ndarray, contact_override: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Decode, but overrule the network on which feet touch where `contact_override`, shape (n, sites), is not NaN.

    Returns:
        The priors, and for each frame whether the body is carried although both feet are said to be off.
    """
    override = contact_override[:, FEET]
    is_given = np.isfinite(override)
    is_off = override == 0.0
    answers = answers.copy()
    contact_logits = as_records(answers, ANSWER)["contact_logit"]
    contact_logits[is_given] = np.where(is_off[is_given], _OVERRIDE_OFF, _OVERRIDE_ON)

    feet = decode(answers, states)
    feet["force"][is_off] = 0.0
    is_carried = states["broad_force"][:, 2] > _CARRIED
    return feet, is_carried & is_off.all(axis=1)


@kernel
def _foot_forces(left: Record, right: Record, state: Record) -> tuple[Vector, Vector, Vector]:
    """Return the force on the left and the right foot, and the shift of their pressure, from the `ANSWER` for each."""
    left_probability = _logistic(left.contact_logit)
    right_probability = _logistic(right.contact_logit)
    grounded = _grounded(left_probability, right_probability, state)
    forward = grounded * _total_force(left, right, state, 0)
    leftward = grounded * _total_force(left, right, state, 1)
    upward = grounded * max(_total_force(left, right, state, 2), 0.0)
    total = (forward, leftward, upward)

    left_share = _logistic(math.log(left_probability / right_probability) + left.share_logit - right.share_logit)
    left_lever = lever_of(left, state, 0)
    right_lever = lever_of(right, state, 1)
    left_share, cop_shift = balanced(left_share, left, right, state, total, left_lever, right_lever)
    right_share = 1.0 - left_share

    squeeze = squeeze_of(left, right, state, left_lever, right_lever)
    squeezing_load = left_share * right_share * upward
    return (
        plus(scaled(total, left_share), squeeze, squeezing_load),
        plus(scaled(total, right_share), squeeze, -squeezing_load),
        cop_shift,
    )


@kernel
def _grounded(left_probability: float, right_probability: float, state: Record) -> float:
    """Return 1 if some foot is surely down, falling to 0 in flight."""
    either_foot = 1.0 - (1.0 - left_probability) * (1.0 - right_probability)
    least_upward_force = min(state.sharp_force[2], state.medium_force[2], state.broad_force[2])
    low, high = CARRIED_RANGE
    carried = (least_upward_force - low) / (high - low)
    return min(max(NEAR_CERTAINTY * either_foot, carried), 1.0)


@kernel
def _total_force(left: Record, right: Record, state: Record, axis: int) -> float:
    """Return one component of the force on both feet together. Each foot has an equal say in it."""
    sharp = state.sharp_force[axis]
    medium = state.medium_force[axis]
    broad = state.broad_force[axis]
    towards_sharp = 0.5 * (left.towards_sharp[axis] + right.towards_sharp[axis])
    towards_broad = 0.5 * (left.towards_broad[axis] + right.towards_broad[axis])
    total = medium + towards_sharp * (sharp - medium) + towards_broad * (broad - medium)
    total += 0.5 * MASS_UNIT * (left.pelvis_mass[axis] + right.pelvis_mass[axis]) * state.pelvis_sway[axis]
    total += 0.5 * MASS_UNIT * (left.chest_mass[axis] + right.chest_mass[axis]) * state.chest_sway[axis]
    if axis < 2:
        distrust = 0.5 * (left.distrust[axis] + right.distrust[axis])
        total -= distrust * broad * state.agitation
    mirror = -1.0 if axis == 1 else 1.0
    extra = left.extra_force[axis] + mirror * right.extra_force[axis]
    return total + EXTRA_FORCE_UNITS[axis] * state.agitation * extra


@kernel
def _write_prior(prior: Record, answer: Record, force: Vector, cop_shift: Vector, state: Record, foot: int) -> None:
    mirror = MIRRORS[foot]
    leg_length = state.leg_length
    shift_in_footprint = turned_about_z(cop_shift, state.heading - state.footprints[foot].yaw)
    assign(prior.force, force)
    assign(prior.cop, add(cop_in_footprint(answer, mirror, leg_length), shift_in_footprint)[:2])
    prior.free_moment = mirror * FREE_MOMENT_UNIT * leg_length * answer.free_moment * force[2]
    prior.contact_probability = _logistic(answer.contact_logit)
    prior.novelty = answer.novelty
    assign(prior.impulse_gain, answer.impulse_gain)
    prior.moment_doubt = _bounded_exponential(answer.log_moment_doubt)
    for index in range(len(STD_UNITS)):
        prior.std[index] = STD_UNITS[index] * _bounded_exponential(answer.log_std[index]) * (1.0 + answer.novelty)


@kernel
def _bounded_exponential(log_std: float) -> float:
    return math.exp(min(max(log_std, -LARGEST_LOG_STD), LARGEST_LOG_STD))


@kernel
def _logistic(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-logit, _LARGEST_EXPONENT)))
