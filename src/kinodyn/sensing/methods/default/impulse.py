"""Keeping the feet's impulse true to the motion.

From instant to instant the network's force is better than the noisy one that the motion requires. Over a
step the noise averages out, while the network's bias does not. So the force that the feet lacked over the
nearby frames is handed back to them, in proportion to their vertical force.

That is done twice. Over a step, the network says how far the motion deserves it: without markers on the
trunk, hardly at all. Over several strides every capture does, since its error in velocity stays bounded.
"""

import math
from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.motion.spatial import Vector, add, scaled, subtract, turned_about_z, vector
from kinodyn.records import Record


class Span(NamedTuple):
    """How long an impulse is summed over.

    Attributes:
        time_constant: Over which a frame's say in another's force decays, in s.
        least_impulse: Is added to the feet's vertical one, in body weights times s. It keeps a landing from
            getting all that the flight lacked, and a short recording from being taken for a long one.
    """

    time_constant: float
    least_impulse: float


STEP = Span(time_constant=0.15, least_impulse=0.05)
STRIDES = Span(time_constant=1.0, least_impulse=1.0)

# The share of what is lacking over a step that is handed back, before the network has its say. The past alone
# lags, and so deserves less.
GAINS_BOTH_WAYS = (0.8, 0.8, 0.0)
GAINS_FROM_THE_PAST = (0.4, 0.4, 0.0)

_ONE_SIDED = int(Flag.ONE_SIDED)
_UNEXPLAINED = int(Flag.UNEXPLAINED)

# An impulse here is the lacking one along the world's axes, followed by the feet's vertical one.
_MEMORY = np.dtype([("time", float), ("impulse", float, 4)])
_BORNE = 3


def no_past() -> np.ndarray:
    """Return the memory of `keep_from_the_past` before any frame: one for each span."""
    memory = np.zeros(2, _MEMORY)
    memory["time"] = np.nan
    return memory


def keep_both_ways(
    time: np.ndarray, flags: np.ndarray, states: np.ndarray, feet: np.ndarray, stride_gains: np.ndarray
) -> None:
    """Shift the feet's forces in place, by the frames before and after each.

    Args:
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,). A ONE_SIDED frame has no say, and an UNEXPLAINED one none in the vertical.
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        feet: Each a `FOOT_PRIOR`, shape (n, 2).
        stride_gains: The share of what is lacking over strides that is handed back, along the heading frame's axes.
    """
    forwards = np.arange(len(time))
    backwards = np.flip(forwards).copy()

    def both_ways(span: Span) -> np.ndarray:
        past = _decayed_impulses(forwards, time, flags, states, feet, span.time_constant, no_past())
        return past + _decayed_impulses(backwards, time, flags, states, feet, span.time_constant, no_past())

    _hand_back_over_step(both_ways(STEP), GAINS_BOTH_WAYS, states, feet)
    _hand_back_over_strides(both_ways(STRIDES), stride_gains, states, feet)


@kernel
def keep_from_the_past(
    time: np.ndarray,
    flags: np.ndarray,
    states: np.ndarray,
    feet: np.ndarray,
    stride_gains: np.ndarray,
    memory: np.ndarray,
) -> None:
    """Do as `keep_both_ways`, but by earlier frames only. `memory` starts as `no_past()`, and advances."""
    forwards = np.arange(len(time))
    over_step = _decayed_impulses(forwards, time, flags, states, feet, STEP.time_constant, memory)
    _hand_back_over_step(over_step, GAINS_FROM_THE_PAST, states, feet)
    over_strides = _decayed_impulses(forwards, time, flags, states, feet, STRIDES.time_constant, memory[1:])
    _hand_back_over_strides(over_strides, stride_gains, states, feet)


@kernel
def _decayed_impulses(
    order: np.ndarray,
    time: np.ndarray,
    flags: np.ndarray,
    states: np.ndarray,
    feet: np.ndarray,
    time_constant: float,
    memories: np.ndarray,
) -> np.ndarray:
    """Visit the frames in some order, and return the impulse that each finds behind it, shape (n, 4)."""
    memory = memories[0]
    impulses = np.empty((len(time), len(memory.impulse)))
    for row in order:
        elapsed = 0.0 if math.isnan(memory.time) else abs(time[row] - memory.time)
        duration = 0.0 if flags[row] & _ONE_SIDED else elapsed
        decay = math.exp(-elapsed / time_constant)
        for component, rate in enumerate(_impulse_rate(states[row], feet[row], flags[row])):
            earlier = decay * memory.impulse[component]
            impulses[row, component] = earlier + 0.5 * duration * rate  # the frame's other half lies ahead
            memory.impulse[component] = earlier + duration * rate
        memory.time = time[row]
    return impulses


@kernel
def _impulse_rate(state: Record, feet: np.ndarray, flags: int) -> tuple[float, float, float, float]:
    supplied = add(vector(feet[0].force), vector(feet[1].force))
    lacking = turned_about_z(subtract(vector(state.medium_force), supplied), state.heading)
    lacking_upward = 0.0 if flags & _UNEXPLAINED else lacking[2]
    return lacking[0], lacking[1], lacking_upward, supplied[2]


@kernel
def _hand_back_over_step(impulses: np.ndarray, gains: Vector, states: np.ndarray, feet: np.ndarray) -> None:
    for row in range(len(impulses)):
        for prior in feet[row]:
            _hand_back(prior, impulses[row], STEP, add(gains, vector(prior.impulse_gain)), states[row].heading)


@kernel
def _hand_back_over_strides(impulses: np.ndarray, gains: np.ndarray, states: np.ndarray, feet: np.ndarray) -> None:
    """Frames at rest get nothing, since the force there is no more in doubt than the weight."""
    for row in range(len(impulses)):
        for prior in feet[row]:
            _hand_back(prior, impulses[row], STRIDES, scaled(vector(gains), states[row].agitation), states[row].heading)


@kernel
def _hand_back(prior: Record, impulse: np.ndarray, span: Span, gains: Vector, heading: float) -> None:
    lacking = turned_about_z(vector(impulse), -heading)
    share = prior.force[2] / (impulse[_BORNE] + span.least_impulse)
    for axis in range(3):
        prior.force[axis] += gains[axis] * share * lacking[axis]
    prior.force[2] = max(prior.force[2], 0.0)
