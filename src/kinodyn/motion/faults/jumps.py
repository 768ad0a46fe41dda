"""Whether a step from one pose to the next is a jump, and of which kind."""

import math
from enum import IntEnum

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, dot, norm, plus, subtract, vector_at


class Jump(IntEnum):
    """What explains a step that no body can take."""

    NONE = 0
    SHIFT = 1  # the whole body was moved, and kept its posture
    SKIP = 2  # frames were dropped or inserted, and the clock does not say so
    LIMB = 3  # a part jumped, and the pelvis did not
    CUT = 4  # anything else, such as another posture or heading


def _mass_shares() -> np.ndarray:
    """Put half of each segment's mass at its origin and half at its first child's, shape (23,)."""
    masses = Body.from_skeleton(Skeleton.from_height(1.75), 100.0).masses
    shares = masses / 2.0
    for segment, mass in enumerate(masses):
        children = np.flatnonzero(segment == PARENTS)
        shares[children[0] if len(children) else segment] += mass / 2.0
    return shares / shares.sum()


_MASS_SHARES = _mass_shares()
_SEGMENT_COUNT = len(SEGMENTS)
_PELVIS = INDEX["pelvis"]
_LEFT_HIP = INDEX["left_upper_leg"]
_RIGHT_HIP = INDEX["right_upper_leg"]
_KNEES_AND_ANKLES = tuple(INDEX[f"{side}_{part}"] for side in ("left", "right") for part in ("lower_leg", "foot"))

_UNEXPLAINED_SHARE = 0.4  # of a jump's root mean square, which a shift or a skip may leave
_LEG_LEFT_BEHIND = 0.7  # of a shift; a planted foot that stays put shows that the body was not moved
_FAVOUR_OF_A_SKIP = 4.0  # in squared error; a shift is exact, while velocities change over the skipped frames
_STILL_PELVIS = 0.25  # of the largest jump on the body
_STILL_HIPS = 0.1  # the same for one hip against the other, which are a fifth of a leg's length apart


@kernel
def of_the_centre(of_origins: np.ndarray) -> Vector:
    """Return the place or the jump of the centre of mass, roughly, from those of the segments, shape (23, 3)."""
    centre = (0.0, 0.0, 0.0)
    for segment in range(_SEGMENT_COUNT):
        centre = plus(centre, vector_at(of_origins, segment), _MASS_SHARES[segment])
    return centre


@kernel
def of_the_legs(jumps: np.ndarray) -> float:
    """Return the largest jump of a knee or an ankle."""
    largest = 0.0
    for segment in _KNEES_AND_ANKLES:
        largest = max(largest, norm(vector_at(jumps, segment)))
    return largest


@kernel
def kind_of(jumps: np.ndarray, velocities: np.ndarray, tolerance: float) -> Jump:
    """Explain a jump.

    Args:
        jumps: Of the segments' origins, in m, shape (23, 3).
        velocities: Theirs just before, in m/s, shape (23, 3).
        tolerance: How far a leg may differ from the centre of mass in a shift, in m.
    """
    shift = of_the_centre(jumps)
    total = 0.0
    left_by_shift = 0.0
    along_motion = 0.0
    squared_speeds = 1e-12
    largest = 0.0
    for segment in range(_SEGMENT_COUNT):
        own = vector_at(jumps, segment)
        velocity = vector_at(velocities, segment)
        total += dot(own, own)
        left_by_shift += norm(subtract(own, shift)) ** 2
        along_motion += dot(own, velocity)
        squared_speeds += dot(velocity, velocity)
        largest = max(largest, norm(own))
    left_by_skip = total - along_motion**2 / squared_speeds

    if math.sqrt(max(min(left_by_shift, left_by_skip), 0.0) / total) < _UNEXPLAINED_SHARE:
        if _FAVOUR_OF_A_SKIP * left_by_shift > left_by_skip:
            return Jump.SKIP
        for segment in _KNEES_AND_ANKLES:
            if norm(subtract(vector_at(jumps, segment), shift)) > min(tolerance, _LEG_LEFT_BEHIND * norm(shift)):
                return Jump.CUT
        return Jump.SHIFT
    pelvis_moves = norm(vector_at(jumps, _PELVIS)) > _STILL_PELVIS * largest
    pelvis_turns = norm(subtract(vector_at(jumps, _LEFT_HIP), vector_at(jumps, _RIGHT_HIP))) > _STILL_HIPS * largest
    return Jump.CUT if pelvis_moves or pelvis_turns else Jump.LIMB
