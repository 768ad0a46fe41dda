"""Keeping the vertical impulse true to the motion in tumbling and floor work.

A jerky capture asks the floor to pull, and just before or after to push too hard. No contact pulls, so
the pushes alone would make the body heavier than it is. What was supplied in excess, or not at all, is
therefore made up over the following frames, as far as those are unlike gait.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.touch.posture import ramp
from kinodyn.records import Record
from kinodyn.sensing.contacts import steady_force

_MEMORY = np.dtype([("time", float), ("excess", float)])  # in s, and in body weights times s

_REPAYMENT_TIME = 0.25  # s
_FORGETTING_TIME = 2.0  # s
_LARGEST_CHANGE = 0.3  # of a frame's wrenches
_NOISE = (0.1, 0.2)  # body weights; a smaller difference is the filters' own, and a larger one counts in full
_UNEXPLAINED = int(Flag.UNEXPLAINED)


def no_excess() -> np.ndarray:
    """Return the memory of `keep_vertical_impulse` before any frame."""
    memory = np.zeros(1, _MEMORY)
    memory["time"] = np.nan
    return memory


@kernel
def keep_vertical_impulse(
    memories: np.ndarray,
    time: np.ndarray,
    flags: np.ndarray,
    frames: np.ndarray,
    contacts: np.ndarray,
    described: np.ndarray,
    states: np.ndarray,
    friction: float,
) -> None:
    """Scale the wrenches that are proposed for n frames.

    Args:
        memories: From `no_excess`. It advances.
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,). What an UNEXPLAINED frame lacks is not made up.
        frames: Each a `PROPOSED_FRAME`, shape (n,).
        contacts: Each a `PROPOSED_CONTACT`, shape (n, sites).
        described: Each a `DESCRIBED_FRAME`, shape (n,).
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        friction: Of the floor.
    """
    memory = memories[0]
    for row in range(len(time)):
        # The first frame has no earlier one to measure its duration by.
        neighbour = time[min(row + 1, len(time) - 1)] if math.isnan(memory.time) else memory.time
        elapsed = abs(time[row] - neighbour)
        memory.time = time[row]
        memory.excess *= math.exp(-elapsed / _FORGETTING_TIME)
        if flags[row] & _UNEXPLAINED or _has_grasp(contacts[row]):
            continue
        supplied = _upward_force_in_cone(frames[row].total, friction)
        excess = supplied - steady_force(states[row], flags[row])[2]
        memory.excess += elapsed * excess * ramp(abs(excess), *_NOISE)

        largest = _LARGEST_CHANGE * supplied
        repaid = described[row].unlike_gait * min(max(memory.excess / _REPAYMENT_TIME, -largest), largest)
        if repaid != 0.0:
            _scale(frames[row], contacts[row], 1.0 - repaid / supplied)
            memory.excess -= elapsed * repaid


@kernel
def _upward_force_in_cone(total: np.ndarray, friction: float) -> float:
    """Return the upward part of the nearest force that a floor can exert."""
    on_the_edge = (total[2] + friction * math.hypot(total[0], total[1])) / (1.0 + friction**2)
    return max(total[2], on_the_edge, 0.0)


@kernel
def _has_grasp(contacts: np.ndarray) -> bool:
    has_one = False
    for contact in contacts:
        has_one |= contact.touching > 0.0 and math.isinf(contact.bounds[0])
    return has_one


@kernel
def _scale(frame: Record, contacts: np.ndarray, factor: float) -> None:
    for component in range(6):
        frame.total[component] *= factor
        for contact in contacts:
            contact.wrench[component] *= factor
