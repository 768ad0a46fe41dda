"""Two things that a point of a body never does from one frame to the next: jump, and stop dead."""

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, scaled, subtract

UNCHANGED = 1e-7
"""In m. A point that moves less was repeated, since no sensor is that steady."""

_SMOOTH_STOP = 0.5  # a smooth stop ends on a step of at most a third of the one before


@kernel
def jump(before: Vector, velocity: Vector, after: Vector, duration: float) -> Vector:
    """Return the part of a step that the steps on either side of it do not account for, in m.

    However hard a point is braked or driven, its velocity passes from that before to that after.
    So an impact gives no jump, while a point that is displaced gives the whole displacement.

    Args:
        before: The velocity over the step before, in m/s.
        velocity: That over the step.
        after: That over the step after.
        duration: Of the step, in s.
    """
    expected = (
        _between(velocity[0], before[0], after[0]),
        _between(velocity[1], before[1], after[1]),
        _between(velocity[2], before[2], after[2]),
    )
    return scaled(subtract(velocity, expected), duration)


@kernel
def stops_dead(earlier_step: float, last_step: float, least_step: float) -> bool:
    """Tell from the lengths of the last two steps before a standstill whether it came without any slowing down."""
    return last_step > max(least_step, _SMOOTH_STOP * earlier_step)


@kernel
def _between(value: float, one_end: float, other_end: float) -> float:
    return min(max(value, min(one_end, other_end)), max(one_end, other_end))
