"""A freeze whose poses do not repeat exactly, because noise or a filter came after it."""

import math

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import norm, plus, store, vector_at
from kinodyn.records import Record

STALL = np.dtype(
    [("fading_speed", float), ("stalled_for", float), ("sway", float, (len(SEGMENTS), 3)), ("is_stalled", bool)],
    align=True,
)
"""What `is_stalled` remembers. It starts as zeros."""

_FASTEST_FADING = 0.045  # s; the time constant of a stop that is quicker than any person's
_STANDSTILL = 0.1  # m/s
_SETTLING_TIME = 0.15  # s in which a filter's ringing dies away
_SWAY = 0.0015  # m; after that, only a living person moves so far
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
    speed = _longest(velocities[1])
    sustained_speed = min(_longest(velocities[0]), speed, _longest(velocities[2]))  # a spike is no brisk motion
    stall.fading_speed = max(sustained_speed, stall.fading_speed * math.exp(-duration / _FASTEST_FADING))
    if stall.is_stalled:
        stall.stalled_for += duration
        if stall.stalled_for > _SETTLING_TIME:
            for segment in range(len(stall.sway)):
                store(
                    stall.sway,
                    segment,
                    plus(vector_at(stall.sway, segment), vector_at(velocities[1], segment), duration),
                )
        stall.is_stalled = speed < _MOVING_AGAIN and _longest(stall.sway) < _SWAY
    elif speed < _STANDSTILL and stall.fading_speed > _BRISK:
        stall.is_stalled = True
        stall.stalled_for = 0.0
        stall.sway[:] = 0.0
    return stall.is_stalled


@kernel
def _longest(vectors: np.ndarray) -> float:
    length = 0.0
    for row in range(len(vectors)):
        length = max(length, norm(vector_at(vectors, row)))
    return length
