"""A freeze whose poses do not repeat exactly, because noise or a filter came after it."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import norm, vector_at
from kinodyn.records import Record

STALL = np.dtype([("fading_speed", float), ("is_stalled", bool)], align=True)
"""What `is_stalled` remembers. It starts as zeros."""

_FASTEST_FADING = 0.045  # s; the time constant of a stop that is quicker than any person's
_STANDSTILL = 0.1  # m/s
_BRISK = 0.6  # m/s that are left of the earlier speed at that rate of fading
_MOVING_AGAIN = 0.3  # m/s


@kernel
def is_stalled(stall: Record, velocities: np.ndarray, duration: float) -> bool:
    """Take the next step, and tell whether every part has stopped within about 0.1 s of brisk motion, and stayed so.

    Args:
        stall: A `STALL`, which advances.
        velocities: Of the segments' origins over the last three steps, in m/s, shape (3, 23, 3).
        duration: Of the middle step, which is the one that is judged, in s.
    """
    speed = _fastest(velocities[1])
    sustained_speed = min(_fastest(velocities[0]), speed, _fastest(velocities[2]))  # a spike is no brisk motion
    stall.fading_speed = max(sustained_speed, stall.fading_speed * math.exp(-duration / _FASTEST_FADING))
    if speed > _MOVING_AGAIN:
        stall.is_stalled = False
    elif speed < _STANDSTILL and stall.fading_speed > _BRISK:
        stall.is_stalled = True
    return stall.is_stalled


@kernel
def _fastest(velocities: np.ndarray) -> float:
    speed = 0.0
    for segment in range(len(velocities)):
        speed = max(speed, norm(vector_at(velocities, segment)))
    return speed
