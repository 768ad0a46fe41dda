"""From the LSTM's outputs to a prior wrench for each foot.

The network does not name forces outright. It says how to blend the three filters of the force that
the motion requires, what to add to that, and how the feet share it. So a person at rest is carried
by exactly their weight, and a motion that it has never seen still gets a total that physics allows.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.sites.table import FEET
from kinodyn.motion.spatial import Vector, assign, plus, scaled
from kinodyn.records import Record, as_records, column_names

OUTPUTS = np.dtype(
    [
        ("contact_logit", np.float32),
        ("share_logit", np.float32),
        # The total force, along the heading frame's axes.
        ("extra_force", np.float32, 3),
        ("towards_sharp", np.float32, 3),  # from the medium filter
        ("towards_broad", np.float32, 3),
        ("distrust", np.float32, 2),  # of the required horizontal force
        ("squeeze", np.float32, 2),  # the horizontal force of one foot against the other
        ("cop", np.float32, 2),
        ("free_moment", np.float32),
        ("log_std", np.float32, 4),  # as `FOOT_PRIOR` has them
    ]
)
"""What the network says of a left foot, or of a mirrored right one, in the order of its outputs."""

OUTPUT_COUNT = len(column_names(OUTPUTS))

ANSWER = np.dtype([*OUTPUTS.descr, ("novelty", np.float32)])
"""The network's outputs for one foot, followed by how unfamiliar its inputs were."""

_ANSWER_WIDTH = len(column_names(ANSWER))

FOOT_PRIOR = np.dtype(
    [
        ("force", float, 3),  # in the heading frame, in body weights
        ("cop", float, 2),  # along and across the footprint, from its centre, in m
        ("free_moment", float),  # about the vertical, in body weights times m
        ("contact_probability", float),
        ("std", float, 4),  # of the three forces, then of the centre of pressure, on motion like that in training
        ("novelty", float),  # 0 for motion like that in training, towards 1 for any other
    ]
)
"""The network's wrench for one foot, before anything makes it physical."""

# What an output of 1 stands for.
EXTRA_FORCE_UNITS = (0.05, 0.03, 0.15)  # body weights
SQUEEZE_UNIT = 0.2  # of the vertical force
COP_UNITS = (0.08, 0.02)  # leg lengths
FREE_MOMENT_UNIT = 0.005  # leg lengths times the foot's vertical force
STD_UNITS = (0.02, 0.01, 0.04, 0.02)  # body weights, and m
LARGEST_LOG_STD = 3.0

NEAR_CERTAINTY = 1.02
"""Multiplies the probability that a foot is down, so that nearly 1 counts as 1."""

CARRIED_RANGE = (0.75, 0.95)
"""Over this range of the required upward force, in body weights, flight is ruled out whatever the network says."""

_OVERRIDE_ON = 6.0  # logits
_OVERRIDE_OFF = -40.0
_CARRIED = 0.5  # body weights
_LARGEST_EXPONENT = 60.0


def no_answers_yet() -> np.ndarray:
    """Return the `earlier` of `at_frames` before any step."""
    return np.full((2, 2, _ANSWER_WIDTH), np.nan, np.float32)


@kernel
def at_frames(answers: np.ndarray, earlier: np.ndarray, following: np.ndarray, lag: np.ndarray) -> np.ndarray:
    """Interpolate from the network's steps to n frames.

    Args:
        answers: At a block's m steps: the `ANSWER` for each foot, as numbers, shape (m, 2, 23).
        earlier: The answers at the two steps before those, shape (2, 2, 23). It advances.
        following: As in `Steps`.
        lag: As in `Steps`.
    """
    joined = np.concatenate((earlier, answers))
    interpolated = np.empty((len(lag), 2, _ANSWER_WIDTH), np.float32)
    for row in range(len(lag)):
        after = joined[len(earlier) + following[row]]
        before = joined[len(earlier) + following[row] - 1]
        if math.isnan(before[0, 0]):
            before = after
        for foot, column in np.ndindex(after.shape):
            change = before[foot, column] - after[foot, column]
            interpolated[row, foot, column] = after[foot, column] + lag[row] * change
    for step, foot, column in np.ndindex(earlier.shape):
        earlier[step, foot, column] = joined[len(answers) + step, foot, column]
    return interpolated


@kernel
def decode(answers: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Read the network's answers as wrenches.

    Args:
        answers: The `ANSWER` for each foot in n frames, as numbers, shape (n, 2, 23).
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
        left_force, right_force = _foot_forces(left, right, state)
        _write_prior(feet[row, 0], left, left_force, 1.0, state.leg_length)
        _write_prior(feet[row, 1], right, right_force, -1.0, state.leg_length)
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
def _foot_forces(left: Record, right: Record, state: Record) -> tuple[Vector, Vector]:
    """Return the force on the left and on the right foot, from the `ANSWER` for each."""
    left_probability = _logistic(left.contact_logit)
    right_probability = _logistic(right.contact_logit)
    grounded = _grounded(left_probability, right_probability, state)
    forward = grounded * _total_force(left, right, state, 0)
    leftward = grounded * _total_force(left, right, state, 1)
    upward = grounded * max(_total_force(left, right, state, 2), 0.0)
    total = (forward, leftward, upward)

    left_share = _logistic(math.log(left_probability / right_probability) + left.share_logit - right.share_logit)
    right_share = 1.0 - left_share
    squeeze_unit = SQUEEZE_UNIT * left_share * right_share * upward
    squeeze = (left.squeeze[0] - right.squeeze[0], left.squeeze[1] + right.squeeze[1], 0.0)
    return (
        plus(scaled(total, left_share), squeeze, squeeze_unit),
        plus(scaled(total, right_share), squeeze, -squeeze_unit),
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
    if axis < 2:
        distrust = 0.5 * (left.distrust[axis] + right.distrust[axis])
        total -= distrust * broad * state.agitation
    mirror = -1.0 if axis == 1 else 1.0
    extra = left.extra_force[axis] + mirror * right.extra_force[axis]
    return total + EXTRA_FORCE_UNITS[axis] * state.agitation * extra


@kernel
def _write_prior(prior: Record, answer: Record, force: Vector, mirror: float, leg_length: float) -> None:
    assign(prior.force, force)
    prior.cop[0] = COP_UNITS[0] * leg_length * answer.cop[0]
    prior.cop[1] = mirror * COP_UNITS[1] * leg_length * answer.cop[1]
    prior.free_moment = mirror * FREE_MOMENT_UNIT * leg_length * answer.free_moment * force[2]
    prior.contact_probability = _logistic(answer.contact_logit)
    prior.novelty = answer.novelty
    for index in range(len(STD_UNITS)):
        log_std = min(max(answer.log_std[index], -LARGEST_LOG_STD), LARGEST_LOG_STD)
        prior.std[index] = STD_UNITS[index] * math.exp(log_std) * (1.0 + answer.novelty)


@kernel
def _logistic(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-logit, _LARGEST_EXPONENT)))
