"""What exporters do to a skeleton's motion that would pass for physics.

They put a reference pose before the first frame, freeze legs that were not captured, or pin the pelvis
in space. Each gives plausible poses and meaningless accelerations.
"""

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.errors import UnusableMotion
from kinodyn.motion.motion import Motion

OPENING_FRAMES = 8
"""How many frames `count_inserted` needs to see."""

UPPER_BODY_ONLY = (
    "only the upper body was captured: the legs do not move by themselves, so ground forces cannot be "
    "told; record the full body"
)

# An inserted pose is held, and then left in a jump. Steps between frames are in sizes of the body.
_HELD_STEP = 1e-6  # a repeated frame, but for rounding
_SMALLEST_JUMP = 0.02
_JUMP_PER_NEXT_STEP = 3.0  # real motion does not slow by this factor within a frame
_FAST_STEP = 0.05  # stands in for the step after the jump, where the frames end with it

_SAMPLED_FRAMES = 2000
_FROZEN = 1e-3  # rad; a joint whose range is smaller was not captured
_MOVING = 1e-2  # rad; one whose range is larger was
_NEAR_ZERO_HEIGHT = 0.1  # m; no real pelvis stays this near the floor

_PIN_TOLERANCE = 1e-4  # m; a real pelvis strays further from any pivot
_FARTHEST_PIN = 0.3  # m from the middle of the hips, for the root of an armature
_PIN_RIDGE = 1e-4  # keeps the pin at the pelvis along axes that the motion leaves open
_STEPPING = 0.05  # m; the range of a foot that is not merely standing

_PELVIS = INDEX["pelvis"]
_LEGS = [INDEX[name] for name in ("right_upper_leg", "right_lower_leg", "left_upper_leg", "left_lower_leg")]
_FEET = [INDEX["right_foot"], INDEX["left_foot"]]


def count_inserted(opening: np.ndarray) -> int:
    """Count the frames of a reference pose that was put before the motion.

    Args:
        opening: Joint positions in the first `OPENING_FRAMES` frames, in any unit, shape (n, j, 3).

    Returns:
        How many frames to leave out, which is less than n. Zero if the motion starts at once.
    """
    body_size = max(np.linalg.norm(np.ptp(opening[0], axis=0)), np.finfo(float).tiny)
    joint_steps = np.linalg.norm(np.diff(opening, axis=0), axis=2)
    steps = joint_steps.max(axis=1) / body_size
    for frame, step in enumerate(steps):
        if step < _HELD_STEP:
            continue
        next_step = steps[frame + 1] if frame + 1 < len(steps) else _FAST_STEP
        jumps = step > _SMALLEST_JUMP + _JUMP_PER_NEXT_STEP * next_step
        return frame + 1 if jumps else 0
    return 0


def require_free_body(motion: Motion) -> None:
    """Refuse a motion whose legs or whose path through the room were not captured.

    Raises:
        UnusableMotion: No frame has a pose, the legs are frozen, or the pelvis is pinned.
    """
    frames = np.flatnonzero(motion.valid)
    if not len(frames):
        raise UnusableMotion("no frame holds a whole pose")
    stride = len(frames) // _SAMPLED_FRAMES + 1
    sample = motion[frames[::stride]]
    pelvis_in_world = sample.positions[:, _PELVIS]
    segment_to_world = sample.rotations()

    if _lacks_legs(pelvis_in_world, segment_to_world):
        raise UnusableMotion(UPPER_BODY_ONLY)

    foot_ranges = np.ptp(sample.positions[:, _FEET], axis=0).max(axis=1)
    if foot_ranges.min() > _STEPPING and _is_pinned(pelvis_in_world, segment_to_world[:, _PELVIS]):
        raise UnusableMotion(
            "the pelvis is fixed in space while the feet move, so the body's acceleration is lost and "
            "ground forces cannot be told; export the motion with its root translation"
        )


def _lacks_legs(pelvis_in_world: np.ndarray, segment_to_world: np.ndarray) -> bool:
    """Tell whether the legs are frozen to the pelvis in a body that is not simply standing still."""
    pelvis_to_world = segment_to_world[:, _PELVIS]
    segment_to_pelvis = np.einsum("nji,nsjk->nsik", pelvis_to_world, segment_to_world)
    ranges = np.ptp(segment_to_pelvis, axis=0)
    legs_are_frozen = ranges[_LEGS].max() < _FROZEN

    up_in_pelvis = pelvis_to_world[:, 2]
    pelvis_sways = np.ptp(up_in_pelvis, axis=0).max() > _MOVING
    pelvis_is_at_zero = np.abs(pelvis_in_world[:, 2]).max() < _NEAR_ZERO_HEIGHT
    moves_in_the_floor = pelvis_is_at_zero and ranges.max() > _MOVING
    return bool(legs_are_frozen and (pelvis_sways or moves_in_the_floor))


def _is_pinned(pelvis_in_world: np.ndarray, pelvis_to_world: np.ndarray) -> bool:
    """Tell whether some point that moves with the pelvis, and lies near it, stays fixed in the world.

    The pin and the lever from it to the pelvis are fitted by least squares to
    `pelvis_in_world = pin_in_world + pelvis_to_world @ lever_in_pelvis`.
    """
    by_pin = np.tile(np.eye(3), (len(pelvis_in_world), 1))
    by_lever = pelvis_to_world.reshape(-1, 3)
    system = np.block([[by_pin, by_lever], [np.zeros((3, 3)), _PIN_RIDGE * np.eye(3)]])
    wanted = np.append(pelvis_in_world, np.zeros(3))
    solution = np.linalg.lstsq(system, wanted)[0]
    pin_in_world, lever_in_pelvis = np.split(solution, 2)

    misses = pin_in_world + pelvis_to_world @ lever_in_pelvis - pelvis_in_world
    return bool(np.abs(misses).max() < _PIN_TOLERANCE and np.linalg.norm(lever_in_pelvis) < _FARTHEST_PIN)
