"""The last guard: flagging motion that only a force beyond any human could cause.

It catches the faults that the check of poses cannot see, such as a jump that an exporter's filter has smeared.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.motion.faults.fault import FAULT_REACH
from kinodyn.records import Record

STRONGEST_FORCE = 8.0
"""In body weights. Smoothed as an estimate is, the hardest landings stay below it."""

# The required force, in body weights, through the medium filter.
_STRONGEST_PULL = 0.5  # downwards, as if falling faster than gravity allows; noise stays within it
_STRONGEST_SHOVE = 1.1  # sideways, beyond what friction gives at the vertical force

_SUSPECT = int(Flag.SUSPECT)
_ONE_SIDED = int(Flag.ONE_SIDED)


@kernel
def flag_impossible(time: np.ndarray, states: np.ndarray, flags: np.ndarray, suspect_until: float) -> float:
    """Set SUSPECT around each frame of a block that requires an impossible force.

    Args:
        time: Of the n frames, in s.
        states: Their `CENTROIDAL_STATE`s.
        flags: Theirs, changed in place.
        suspect_until: What this function returned for the block before, or minus infinity.

    Returns:
        The time until which the frames of later blocks are suspect too.
    """
    flagged_from = 0
    for row in range(len(time)):
        if _is_impossible(states[row], flags[row]):
            flagged_from = max(flagged_from, np.searchsorted(time, time[row] - FAULT_REACH))
            flags[flagged_from:row] |= _SUSPECT
            flagged_from = row
            suspect_until = time[row] + FAULT_REACH
        if suspect_until - 2.0 * FAULT_REACH <= time[row] <= suspect_until:
            flags[row] |= _SUSPECT
    return suspect_until


@kernel
def _is_impossible(state: Record, flags: int) -> bool:
    """Judge by the broad filter where the filters see to one side only, since the medium one is wild there."""
    forward, leftward, upward = state.broad_force if flags & _ONE_SIDED else state.medium_force
    sideways = math.hypot(forward, leftward)
    if flags & _ONE_SIDED:
        return math.hypot(sideways, upward) > STRONGEST_FORCE
    return upward < -_STRONGEST_PULL or upward > STRONGEST_FORCE or sideways > _STRONGEST_SHOVE + max(upward, 0.0)
