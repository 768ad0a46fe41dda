"""From the LSTM's outputs to a prior wrench for each foot.

The network does not name forces outright. It says how to blend the three filters of the force that
the motion requires, what to add to that, and how the feet share it. So a person at rest is carried
by exactly their weight, and a motion that it has never seen still gets a total that physics allows.
"""

import math
from typing import NamedTuple, Self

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


class Answers(NamedTuple):
    """What the model makes of n instants.

    Attributes:
        outputs: The `OUTPUTS` of the left and the right foot, as numbers, shape (n, 2, 22).
        novelty: As in `FOOT_PRIOR`, shape (n,).
    """

    outputs: np.ndarray
    novelty: np.ndarray

    @classmethod
    def none(cls) -> Self:
        """Return the answers for no instant."""
        return cls(np.empty((0, 2, OUTPUT_COUNT), np.float32), np.empty(0, np.float32))

    def followed_by(self, later: Self) -> Self:
        """Join these with the answers for later instants."""
        return type(self)(np.concatenate([self.outputs, later.outputs]), np.concatenate([self.novelty, later.novelty]))

    def last(self, count: int) -> Self:
        """Return the answers for the last `count` instants."""
        return type(self)(self.outputs[-count:], self.novelty[-count:])


def at_frames(answers: Answers, following: np.ndarray, lag: np.ndarray) -> Answers:
    """Interpolate from the network's steps to frames, which lie `lag` steps before the steps `following`."""
    return Answers(*_interpolate(answers.outputs, answers.novelty, following, lag))


@kernel
def _interpolate(
    outputs: np.ndarray, novelty: np.ndarray, following: np.ndarray, lag: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    frame_outputs = np.empty((len(lag), 2, OUTPUT_COUNT), np.float32)
    frame_novelty = np.empty(len(lag), np.float32)
    for row, after in enumerate(following):
        before = max(after - 1, 0)
        frame_novelty[row] = novelty[after] + lag[row] * (novelty[before] - novelty[after])
        for foot in range(2):
            for column in range(OUTPUT_COUNT):
                change = outputs[before, foot, column] - outputs[after, foot, column]
                frame_outputs[row, foot, column] = outputs[after, foot, column] + lag[row] * change
    return frame_outputs, frame_novelty


def decode(answers: Answers, states: np.ndarray) -> np.ndarray:
    """Read the answers for n frames, given each one's `CENTROIDAL_STATE`, as a `FOOT_PRIOR` a foot, shape (n, 2)."""
    feet = np.empty((len(states), 2), FOOT_PRIOR)
    _write_priors(feet, answers.outputs, answers.novelty, states)
    return feet


def decode_with_override(
    answers: Answers, states: np.ndarray, contact_override: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Decode, but overrule the network on which feet touch where `contact_override`, shape (n, sites), is not NaN.

    Returns:
        The priors, and for each frame whether the body is carried although both feet are said to be off.
    """
    override = contact_override[:, FEET]
    is_given = np.isfinite(override)
    is_off = override == 0.0
    outputs = answers.outputs.copy()
    contact_logits = as_records(outputs, OUTPUTS)["contact_logit"]
    contact_logits[is_given] = np.where(is_off[is_given], _OVERRIDE_OFF, _OVERRIDE_ON)

    feet = decode(Answers(outputs, answers.novelty), states)
    feet["force"][is_off] = 0.0
    is_carried = states["broad_force"][:, 2] > _CARRIED
    return feet, is_carried & is_off.all(axis=1)


@kernel
def _write_priors(feet: np.ndarray, outputs: np.ndarray, novelty: np.ndarray, states: np.ndarray) -> None:
    named_outputs = outputs.view(OUTPUTS)
    for row in range(len(states)):
        left = named_outputs[row, 0, 0]
        right = named_outputs[row, 1, 0]
        state = states[row]
        left_force, right_force = _foot_forces(left, right, state)
        _write_prior(feet[row, 0], left, left_force, 1.0, state.leg_length, novelty[row])
        _write_prior(feet[row, 1], right, right_force, -1.0, state.leg_length, novelty[row])


@kernel
def _foot_forces(left: Record, right: Record, state: Record) -> tuple[Vector, Vector]:
    """Return the force on the left and on the right foot, from their `OUTPUTS`."""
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
def _write_prior(
    prior: Record, output: Record, force: Vector, mirror: float, leg_length: float, novelty: float
) -> None:
    assign(prior.force, force)
    prior.cop[0] = COP_UNITS[0] * leg_length * output.cop[0]
    prior.cop[1] = mirror * COP_UNITS[1] * leg_length * output.cop[1]
    prior.free_moment = mirror * FREE_MOMENT_UNIT * leg_length * output.free_moment * force[2]
    prior.contact_probability = _logistic(output.contact_logit)
    prior.novelty = novelty
    for index in range(len(STD_UNITS)):
        log_std = min(max(output.log_std[index], -LARGEST_LOG_STD), LARGEST_LOG_STD)
        prior.std[index] = STD_UNITS[index] * math.exp(log_std) * (1.0 + novelty)


@kernel
def _logistic(logit: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-logit, _LARGEST_EXPONENT)))
