"""How far a clip could have happened: a score for filtering, and the frames that lower it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.contact.labels import feet_of, sole_points, z_axes
from kinodyn.contact.sites.geometry import SPHERE_SEGMENTS, SPHERE_SITES, SPHERES, sphere_centres
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.faults.fault import reached
from kinodyn.motion.motion import Motion


class _Balance(NamedTuple):
    """The largest residual that is no fault, once it is smoothed by a Gaussian.

    Attributes:
        width: The Gaussian's standard deviation, in s.
        force: In body weights.
        moment: In body weights times body height.
    """

    width: float
    force: float
    moment: float


# Each limit lies above nearly all frames of the real training recordings. A trunk without markers swings with the
# pelvis and leaves a large residual, but that cancels within a stride, which a wrong fit's does not.
_BALANCES = (_Balance(width=0.08, force=0.5, moment=0.17), _Balance(width=0.25, force=0.1, moment=0.05))
_MAX_SLIDING_SPEED = 0.5  # m/s
_SLIDING_PER_SPEED = 0.2  # of the pelvis's speed over the ground, since smoothing blurs a fast footfall
_MAX_JITTER = 0.004  # body heights

_POSITION_WIDTH = 0.02  # s, of the Gaussian that smooths positions
_SPREAD = 0.05  # s either side of a fault, so that a single pop counts
_FEWEST_FRAMES = 3

_WORTH_OF_A_REPAIR = 0.75  # of a sound frame
_PLANTED = 0.4  # body weights; a site under less force may move
_TOE_LENGTH = 0.3  # of the distance from heel to ball
_TREADMILL_TRAVEL = 0.25  # on a treadmill, the pelvis travels less than this share of what the planted feet do


def plausibility(motion: Motion, forces: ContactForces, weight: float | np.ndarray) -> float:
    """Score a clip by the share of its frames that have none of the `faults`, and are not suspect.

    A frame in which a fault of the capture was repaired counts for a little less.

    Args:
        motion: The poses.
        forces: One row for each frame of `motion`.
        weight: Of the person and what they carry, in the unit of the forces: one, or one for each frame.

    Returns:
        From 0 to 1. Frames without forces count only where the capture is at fault. Fewer than three give NaN.
    """
    is_suspect = forces.flags & Flag.SUSPECT != 0
    judged = _judged_frames(motion, forces) | is_suspect
    if judged.sum() < _FEWEST_FRAMES:
        return np.nan
    at_fault = np.any([is_suspect, *faults(motion, forces, weight).values()], axis=0)
    worth = np.where(reached(motion.faults, motion.time, repaired=True), _WORTH_OF_A_REPAIR, 1.0)
    return float(np.mean(worth[judged] * ~at_fault[judged]))


def faults(motion: Motion, forces: ContactForces, weight: float | np.ndarray) -> dict[str, np.ndarray]:
    """Find the frames in which a motion is "unbalanced", "sliding" or "jittery".

    Args:
        motion: The poses.
        forces: One row for each frame of `motion`.
        weight: Of the person and what they carry, in the unit of the forces: one, or one for each frame.

    Returns:
        Booleans of shape (n,) under each of the three names. A frame with unknown forces has no fault.
    """
    found = {name: np.zeros(len(motion), dtype=bool) for name in ("unbalanced", "sliding", "jittery")}
    judged = _judged_frames(motion, forces)
    if judged.sum() < _FEWEST_FRAMES:
        return found

    window = 2 * round(_SPREAD * motion.rate) + 1
    weight = np.broadcast_to(weight, len(motion))[judged]
    motion = motion[judged]
    forces = forces[judged]
    over_limit = {
        "unbalanced": _is_unbalanced(motion, forces, weight),
        "sliding": _is_sliding(motion, forces, weight),
        "jittery": _jitter(motion) > _MAX_JITTER * motion.skeleton.height,
    }
    for name, frames in over_limit.items():
        found[name][judged] = maximum_filter1d(frames, window)
    return found


def _judged_frames(motion: Motion, forces: ContactForces) -> np.ndarray:
    forces_known = np.isfinite(forces.force).all(axis=(1, 2))
    missing = (forces.flags & Flag.MISSING) != 0
    return motion.valid & forces_known & ~missing


def _is_unbalanced(motion: Motion, forces: ContactForces, weight: np.ndarray) -> np.ndarray:
    """Tell in which frames the contacts leave too much of the motion unexplained, briefly or for long."""
    residual = np.nan_to_num(forces.residual) / weight[:, None]
    is_unbalanced = np.zeros(len(motion), dtype=bool)
    for limit in _BALANCES:
        smoothed = gaussian_filter1d(residual, limit.width * motion.rate, axis=0)
        is_unbalanced |= np.linalg.norm(smoothed[:, :3], axis=1) > limit.force
        is_unbalanced |= np.linalg.norm(smoothed[:, 3:], axis=1) > limit.moment * motion.skeleton.height
    return is_unbalanced


def _jitter(motion: Motion) -> np.ndarray:
    """Return the segments' root mean square distance from their smoothed paths, in m, shape (n,)."""
    wobble = motion.positions - _smoothed(motion.time, motion.positions, _POSITION_WIDTH)
    squared_distances = np.square(wobble).sum(axis=2)
    return np.sqrt(squared_distances.mean(axis=1))


def _is_sliding(motion: Motion, forces: ContactForces, weight: np.ndarray) -> np.ndarray:
    """Tell in which frames a planted site slides, shape (n,).

    A site may roll or pivot, so its speed is that of its stillest point. On a treadmill, feet keep still
    relative to the belt, and other sites relative to either the belt or the room.
    """
    planted = np.linalg.norm(forces.force, axis=2) > _PLANTED * weight[:, None]
    belt = _belt_velocity(motion, forces, planted)
    fastest = np.zeros(len(motion))
    for contact in np.flatnonzero(planted.any(axis=0)):
        name = forces.names[contact]
        if name in feet_of(forces):
            velocities = _sole_velocities(motion, name) - belt
        else:
            in_room = _skin_velocities(motion, SITES.index(name), z_axes(forces.surface[:, contact]))
            velocities = np.concatenate([in_room, in_room - belt], axis=1)
        fastest = np.maximum(fastest, planted[:, contact] * np.linalg.norm(velocities, axis=2).min(axis=1))
    pelvis_velocity = _smoothed(motion.time, motion.positions[:, 0], _POSITION_WIDTH, derivative=1) - belt
    return fastest > _MAX_SLIDING_SPEED + _SLIDING_PER_SPEED * np.linalg.norm(pelvis_velocity, axis=1)


def _sole_velocities(motion: Motion, foot: str) -> np.ndarray:
    """Return the velocities of a foot's heel, ball and tip, shape (n, 3, 3). Toes are too noisy to follow."""
    heel, ball = _smoothed(motion.time, sole_points(motion, foot), _POSITION_WIDTH, derivative=1).swapaxes(0, 1)
    return np.stack([heel, ball, ball + _TOE_LENGTH * (ball - heel)], axis=1)


def _skin_velocities(motion: Motion, site: int, normals: np.ndarray) -> np.ndarray:
    """Return, for each of a site's spheres, the velocity of its point that faces the surface, shape (n, s, 3)."""
    rotations = motion.rotations()
    spheres = np.flatnonzero(site == SPHERE_SITES)
    centres = sphere_centres(motion.skeleton, motion.positions, rotations, spheres)
    centre_velocities = _smoothed(motion.time, centres, _POSITION_WIDTH, derivative=1)

    segment_to_world = rotations[:, SPHERE_SEGMENTS[spheres]]
    spin_in_world = _smoothed(motion.time, segment_to_world, _POSITION_WIDTH, derivative=1) @ segment_to_world.mT
    radii = motion.skeleton.height * np.array([SPHERES[sphere].radius for sphere in spheres])
    centre_to_skin = -radii[:, None] * normals[:, None]
    return centre_velocities + (spin_in_world @ centre_to_skin[..., None])[..., 0]


def _belt_velocity(motion: Motion, forces: ContactForces, planted: np.ndarray) -> np.ndarray:
    """Return the velocity of a treadmill's belt in m/s, shape (3,), or zero if the person moves over ground."""
    planted_velocities = []
    for foot in feet_of(forces):
        ball_velocity = _sole_velocities(motion, foot)[:, 1]
        planted_velocities.extend(ball_velocity[planted[:, forces.names.index(foot)]])
    if not planted_velocities:
        return np.zeros(3)
    belt = np.median(planted_velocities, axis=0)
    belt[2] = 0.0
    belt_travel = np.linalg.norm(belt) * np.ptp(motion.time)
    pelvis_travel = np.linalg.norm(motion.positions[-1, 0] - motion.positions[0, 0])
    on_treadmill = pelvis_travel < _TREADMILL_TRAVEL * belt_travel
    return belt if on_treadmill else np.zeros(3)


def _smoothed(time: np.ndarray, values: np.ndarray, width: float, *, derivative: int = 0) -> np.ndarray:
    """Smooth values of shape (n, ...) over time, or take a derivative of the smoothed values."""
    # Any other layout would make numba compile `derivatives` once more.
    channels = np.require(values.reshape(len(time), -1), float, ["C_CONTIGUOUS", "WRITEABLE"])
    fits = derivatives(time, channels, time, width)
    return fits[:, derivative].reshape(values.shape)
