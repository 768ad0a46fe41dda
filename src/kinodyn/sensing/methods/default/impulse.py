"""Keeping the feet's horizontal impulse true to the motion.

From instant to instant the network's horizontal force is better than the noisy one that the motion
requires. Over half a second the noise averages out, while the network's bias does not. So the force
that the feet lacked over the nearby frames is handed back to them, in proportion to their vertical force.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.motion.spatial import Vector, add, assign, plus, scaled, store, subtract, turned_about_z, vector, vector_at
from kinodyn.records import Record

_TIME_CONSTANT = 0.15  # s over which a frame's say in another's force decays

# The share of what is lacking that is handed back. The past alone lags, and so deserves less.
_GAIN_BOTH_WAYS = 0.8
_GAIN_FROM_THE_PAST = 0.4

_LEAST_VERTICAL_IMPULSE = 0.05  # body weights times s; keeps a landing from getting all that the flight lacked
_ONE_SIDED = int(Flag.ONE_SIDED)

# An impulse here is a vector of the lacking impulse along the world's X and Y, and the feet's vertical one.
_MEMORY = np.dtype([("time", float), ("impulse", float, 3)])


def no_past() -> np.ndarray:
    """Return the memory of `keep_from_the_past` before any frame."""
    memory = np.zeros(1, _MEMORY)
    memory["time"] = np.nan
    return memory


def keep_both_ways(time: np.ndarray, flags: np.ndarray, states: np.ndarray, feet: np.ndarray) -> None:
    """Shift the feet's horizontal forces in place, by the frames before and after each.

    Args:
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,). A ONE_SIDED frame has no say.
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        feet: Each a `FOOT_PRIOR`, shape (n, 2).
    """
    forwards = np.arange(len(time))
    backwards = np.flip(forwards).copy()
    past = _decayed_impulses(forwards, time, flags, states, feet, no_past())
    future = _decayed_impulses(backwards, time, flags, states, feet, no_past())
    _hand_back(past + future, _GAIN_BOTH_WAYS, states, feet)


@kernel
def keep_from_the_past(
    time: np.ndarray, flags: np.ndarray, states: np.ndarray, feet: np.ndarray, memory: np.ndarray
) -> None:
    """Do as `keep_both_ways`, but by earlier frames only. `memory` starts as `no_past()`, and advances."""
    past = _decayed_impulses(np.arange(len(time)), time, flags, states, feet, memory)
    _hand_back(past, _GAIN_FROM_THE_PAST, states, feet)


@kernel
def _decayed_impulses(
    order: np.ndarray, time: np.ndarray, flags: np.ndarray, states: np.ndarray, feet: np.ndarray, memories: np.ndarray
) -> np.ndarray:
    """Visit the frames in some order, and return the impulse that each finds behind it, shape (n, 3)."""
    memory = memories[0]
    impulses = np.empty((len(time), 3))
    for row in order:
        elapsed = 0.0 if math.isnan(memory.time) else abs(time[row] - memory.time)
        duration = 0.0 if flags[row] & _ONE_SIDED else elapsed
        earlier = scaled(vector(memory.impulse), math.exp(-elapsed / _TIME_CONSTANT))
        rate = _impulse_rate(states[row], feet[row])
        store(impulses, row, plus(earlier, rate, 0.5 * duration))  # the frame's other half lies ahead
        assign(memory.impulse, plus(earlier, rate, duration))
        memory.time = time[row]
    return impulses


@kernel
def _impulse_rate(state: Record, feet: np.ndarray) -> Vector:
    supplied = add(vector(feet[0].force), vector(feet[1].force))
    lacking = turned_about_z(subtract(vector(state.medium_force), supplied), state.heading)
    return lacking[0], lacking[1], supplied[2]


@kernel
def _hand_back(impulses: np.ndarray, gain: float, states: np.ndarray, feet: np.ndarray) -> None:
    for row in range(len(impulses)):
        forward, leftward, vertical = turned_about_z(vector_at(impulses, row), -states[row].heading)
        for foot in range(2):
            force = feet[row, foot].force
            share = gain * force[2] / (vertical + _LEAST_VERTICAL_IMPULSE)
            force[0] += share * forward
            force[1] += share * leftward
