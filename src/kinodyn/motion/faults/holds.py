"""Telling poses that a frozen sensor repeats from those of a person who keeps still."""

import numpy as np

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.faults.steps import UNCHANGED, stops_dead
from kinodyn.motion.spatial import inverse, norm, normalised, quaternion_at, rotate, store, subtract, vector_at
from kinodyn.records import Record

LEAST_STEP_OF_A_POSE = 5e-4
"""In m. After a smaller step, someone who stands still may have come to rest on rounded numbers."""

_LEAST_STEP_OF_A_LEG = 1.5e-3  # m; rounded angles take it further

_SEGMENT_COUNT = len(SEGMENTS)
_PELVIS = INDEX["pelvis"]
_HIPS = (INDEX["left_upper_leg"], INDEX["right_upper_leg"])
_ANKLES = (INDEX["left_foot"], INDEX["right_foot"])

# What can freeze by itself: the pelvis's place, and each leg both in the world and against the pelvis.
_PARTS = 5
_WHOLE_POSE = _PARTS

HOLDS = np.dtype(
    [
        ("positions", float, (_SEGMENT_COUNT, 3)),  # of the latest pose
        ("parts", float, (_PARTS, 3)),  # a vector for each, in that pose
        ("steps", float, (_PARTS + 1, 2)),  # the lengths of the last two, of each part and of the whole pose
        ("is_held", np.uint8, _PARTS + 1),  # numba has no arrays of booleans in records
        ("has_pose", bool),
    ],
    align=True,
)
"""What `is_held` remembers. It starts as zeros."""


@kernel
def is_held(holds: Record, positions: np.ndarray, orientations: np.ndarray) -> bool:
    """Take the next pose, and tell whether it, its pelvis or one of its legs stopped dead and has not moved since.

    Args:
        holds: A `HOLDS`, which advances.
        positions: Of the segments' origins in the world, in m, shape (23, 3).
        orientations: Segment to world, xyzw, shape (23, 4).
    """
    largest_step = 0.0
    for segment in range(_SEGMENT_COUNT):
        largest_step = max(largest_step, _advance(holds.positions, segment, vector_at(positions, segment)))
    _follow(holds, _WHOLE_POSE, largest_step, LEAST_STEP_OF_A_POSE)

    _follow(holds, 0, _advance(holds.parts, 0, vector_at(positions, _PELVIS)), LEAST_STEP_OF_A_POSE)
    world_to_pelvis = inverse(normalised(quaternion_at(orientations, _PELVIS)))
    for side in range(2):
        leg_in_world = subtract(vector_at(positions, _ANKLES[side]), vector_at(positions, _HIPS[side]))
        leg_in_pelvis = rotate(world_to_pelvis, leg_in_world)
        _follow(holds, 1 + side, _advance(holds.parts, 1 + side, leg_in_world), _LEAST_STEP_OF_A_LEG)
        _follow(holds, 3 + side, _advance(holds.parts, 3 + side, leg_in_pelvis), _LEAST_STEP_OF_A_LEG)
    holds.has_pose = True
    return holds.is_held.any()


@kernel
def forget_steps(holds: Record) -> None:
    """Keep a step that was no motion, such as a jump, from making the stillness after it look like a dead stop."""
    holds.steps[:] = 0.0


@kernel
def _advance(vectors: np.ndarray, row: int, latest: tuple[float, float, float]) -> float:
    """Replace a vector, and return by how much it changed."""
    step = norm(subtract(latest, vector_at(vectors, row)))
    store(vectors, row, latest)
    return step


@kernel
def _follow(holds: Record, part: int, step: float, least_step: float) -> None:
    if not holds.has_pose:
        holds.is_held[part] = False
        store(holds.steps, part, (0.0, 0.0))
    elif step > UNCHANGED:
        holds.is_held[part] = False
        store(holds.steps, part, (holds.steps[part, 1], step))
    elif stops_dead(holds.steps[part, 0], holds.steps[part, 1], least_step):
        holds.is_held[part] = True
        store(holds.steps, part, (0.0, 0.0))  # the step that catches up is no measure for the next
