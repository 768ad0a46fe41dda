"""Accelerations of the centre of mass that no human force can cause.

They betray the faults that no single step shows, such as a jump that an exporter's filter has smeared.
"""

import math

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, add, scaled, store, subtract, vector_at
from kinodyn.records import Record

STRONGEST_FORCE = 8.0
"""In body weights. Over some hundredths of a second, the hardest landings stay below it."""

SPAN = 0.025
"""An acceleration is taken from three poses that are each at least this far apart, in s."""

# In body weights. Wobbling flesh and errors of the fit stay within these.
_STRONGEST_PULL = 1.2  # downwards, as if falling faster than gravity allows
_STRONGEST_PUSH = 3.8  # upwards, by muscles alone; more takes a fall to be stopped
_STRONGEST_SHOVE = 2.3  # sideways, beyond what friction gives at the vertical force

_LEAST_FALL = 0.3  # m/s
_LONGEST_REBOUND = 0.3  # s after a fall

_CAPACITY = 128  # poses; two spans at the highest rate

TRAIL = np.dtype(
    [("count", np.int64), ("latest_fall", float), ("times", float, _CAPACITY), ("centres", float, (_CAPACITY, 3))],
    align=True,
)
"""The latest places of the centre of mass, in a ring. A `count` of zero empties it.

`latest_fall` is the last time at which it sank, or at which nothing was known of that.
"""


@kernel
def extend(trail: Record, time: float, centre: Vector) -> None:
    """Add the latest place of the centre of mass, in m."""
    slot = trail.count % _CAPACITY
    trail.times[slot] = time
    store(trail.centres, slot, centre)
    trail.count += 1


@kernel
def rejoin(trail: Record, shift: Vector, up_to: float) -> None:
    """Move the places up to a time by the jump that followed them."""
    for slot in range(min(trail.count, _CAPACITY)):
        if trail.times[slot] <= up_to:
            store(trail.centres, slot, add(vector_at(trail.centres, slot), shift))


@kernel
def is_surging(trail: Record, noise: float) -> bool:
    """Tell whether the trail ends in an impossible acceleration, allowing for an error of its places in m."""
    last = trail.count - 1
    middle = _a_span_before(trail, last)
    first = _a_span_before(trail, middle)
    time = trail.times[last % _CAPACITY]
    if first < 0 or _velocity(trail, first, middle)[2] < -_LEAST_FALL:
        trail.latest_fall = time
    if first < 0:
        return False
    strongest = STRONGEST_FORCE if time - trail.latest_fall < _LONGEST_REBOUND else _STRONGEST_PUSH
    half_duration = 0.5 * (time - trail.times[first % _CAPACITY])
    change = subtract(_velocity(trail, middle, last), _velocity(trail, first, middle))
    forward, leftward, upward = add(scaled(change, 1.0 / (half_duration * GRAVITY)), (0.0, 0.0, 1.0))
    allowance = noise / (half_duration**2 * GRAVITY)
    return (
        upward < -_STRONGEST_PULL - allowance
        or upward > strongest + allowance
        or math.hypot(forward, leftward) > _STRONGEST_SHOVE + max(upward, 0.0) + allowance
    )


@kernel
def _a_span_before(trail: Record, pose: int) -> int:
    """Return the number of the latest pose that lies a span before another, or -1 if the trail has none."""
    for earlier in range(pose - 1, max(trail.count - _CAPACITY, 0) - 1, -1):
        if trail.times[pose % _CAPACITY] - trail.times[earlier % _CAPACITY] >= SPAN - 1e-5:
            return earlier
    return -1


@kernel
def _velocity(trail: Record, earlier: int, later: int) -> Vector:
    travel = subtract(vector_at(trail.centres, later % _CAPACITY), vector_at(trail.centres, earlier % _CAPACITY))
    return scaled(travel, 1.0 / (trail.times[later % _CAPACITY] - trail.times[earlier % _CAPACITY]))
