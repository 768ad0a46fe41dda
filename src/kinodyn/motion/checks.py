"""What exporters do to a skeleton's motion that would pass for physics."""

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.errors import UnusableMotion
from kinodyn.motion.motion import Motion

OPENING_FRAMES = 8
_SAMPLED_FRAMES = 2000
_LEGS = [INDEX[f"{side}_{part}"] for side in ("right", "left") for part in ("upper_leg", "lower_leg")]
_FEET = [INDEX["right_foot"], INDEX["left_foot"]]
_STILL = 1e-3  # m, or rad

UPPER_BODY_ONLY = (
    "only the upper body was captured: the legs do not move by themselves, so ground forces cannot be "
    "told; record the full body"
)


def count_inserted(opening: np.ndarray) -> int:
    """Count the frames of a reference pose that was put before the motion.

    Args:
        opening: Joint positions in the first `OPENING_FRAMES` frames, in any unit, shape (n, j, 3).
    """
    size = np.linalg.norm(np.ptp(opening[0], axis=0))
    steps = np.linalg.norm(np.diff(opening, axis=0), axis=2).max(axis=1) / max(size, 1e-300)
    for held, jump in enumerate(steps):
        if not jump < 1e-6:
            following = steps[held + 1] if held + 1 < len(steps) else 0.05
            return held + 1 if jump > 0.02 + 3.0 * following else 0
    return 0


def require_free_body(motion: Motion) -> None:
    """Refuse a motion whose legs or whose path through the room were not captured."""
    frames = np.flatnonzero(motion.valid)
    if not len(frames):
        raise UnusableMotion("no frame holds a whole pose")
    sample = motion[frames[:: len(frames) // _SAMPLED_FRAMES + 1]]
    rotations, pelvis = sample.rotations(), sample.positions[:, 0]
    in_pelvis = np.einsum("nji,nsjk->nsik", rotations[:, 0], rotations)
    legs_frozen = np.ptp(in_pelvis[:, _LEGS], axis=0).max() < _STILL
    pelvis_sways = np.ptp(rotations[:, 0, 2], axis=0).max() > 10 * _STILL
    hangs_at_zero = np.abs(pelvis[:, 2]).max() < 0.1 and np.ptp(in_pelvis, axis=0).max() > 10 * _STILL
    if legs_frozen and (pelvis_sways or hangs_at_zero):
        raise UnusableMotion(UPPER_BODY_ONLY)
    # The point that is pinned may be a rig's root, some way off the middle of the hips.
    system = np.concatenate([np.broadcast_to(np.eye(3), (len(sample), 3, 3)), rotations[:, 0]], axis=2)
    system = np.vstack([system.reshape(-1, 6), 1e-4 * np.eye(6)[3:]])
    pin = np.linalg.lstsq(system, np.append(pelvis.ravel(), np.zeros(3)))[0]
    pinned = np.abs(system[:-3] @ pin - pelvis.ravel()).max() < 0.1 * _STILL and np.linalg.norm(pin[3:]) < 0.3
    if pinned and np.ptp(sample.positions[:, _FEET], axis=0).max(axis=1).min() > 0.05:
        raise UnusableMotion(
            "the pelvis is fixed in space while the feet move, so the body's acceleration is lost and "
            "ground forces cannot be told; export the motion with its root translation"
        )
