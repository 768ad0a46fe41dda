"""Mending fitted poses where only the recording as a whole can tell: hidden limbs, and level soles."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS, SUBTREES
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.axes import UP
from kinodyn.motion.kinematics import NO_ROTATION, LocalPose, forward_kinematics
from kinodyn.motion.markers.posture import RELAXED

_FEET = (INDEX["left_foot"], INDEX["right_foot"])
_MOST_FRAMES_SEARCHED = 20_000
_SHORTEST_RECORDING = 0.2  # s; a shorter one gives no trustworthy speed
_SPEED_SMOOTHING = 0.05  # s
_RESTING_SPEED = 0.12  # m/s
_LARGEST_RESTING_TILT = np.radians(20.0)  # a still foot that is tilted further stands on its toes or heel
_SHORTEST_REST = 0.04  # s, in all


def bridge_unseen_limbs(poses: LocalPose, segments: np.ndarray, seen: np.ndarray, posed: np.ndarray) -> np.ndarray:
    """Interpolate each joint while no marker beyond it is seen, instead of letting it snap to rest.

    Args:
        poses: Of n frames, changed in place.
        segments: The segment that carries each marker, shape (m,).
        seen: Whether each frame shows each marker, shape (n, m).
        posed: Which frames have a pose, shape (n,).

    Returns:
        The frames in which some joint was interpolated, as a mask of shape (n,).
    """
    bridged = np.zeros_like(posed)
    for joint in range(1, len(SEGMENTS)):
        markers_beyond = SUBTREES[joint, segments]
        is_shown = seen[:, markers_beyond].any(axis=1)
        shown = np.flatnonzero(posed & is_shown)
        hidden = np.flatnonzero(posed & ~is_shown)
        if not len(shown) or not len(hidden):
            continue

        # Measured from the relaxed posture, the angles stay clear of the half turn at which they wrap.
        relaxed = RELAXED[joint]
        shown_angles = (relaxed.inv() * Rotation.from_quat(poses.joint_to_parent[shown, joint])).as_rotvec()
        hidden_angles = np.column_stack([np.interp(hidden, shown, angle) for angle in shown_angles.T])
        poses.joint_to_parent[hidden, joint] = (relaxed * Rotation.from_rotvec(hidden_angles)).as_quat()
        bridged[hidden] = True
    return bridged


def level_feet(poses: LocalPose, skeleton: Skeleton, time: np.ndarray) -> np.ndarray:
    """Turn each foot's frame so that its sole is level when it rests, however high its markers were stuck.

    A foot that never rests stays as it was fitted.

    Args:
        poses: Of n frames in a Z-up world, NaN where there is none. Changed in place.
        skeleton: The person's.
        time: Of each frame, in s, shape (n,).

    Returns:
        The turn of each segment in its own frame, xyzw, shape (23, 4). Only the feet have any.
    """
    turns = np.tile(NO_ROTATION, (len(SEGMENTS), 1))
    posed = np.flatnonzero(~np.isnan(poses.root_in_world[:, 0]))
    searched = posed[:_MOST_FRAMES_SEARCHED]
    time_step = float(np.median(np.diff(time)))
    if len(searched) * time_step < _SHORTEST_RECORDING:
        return turns

    world = forward_kinematics(PARENTS, skeleton.offsets, poses.at(searched))
    for foot in _FEET:
        ankle_height = world.positions[:, foot, 2]
        up_in_foot = Rotation.from_quat(world.orientations[:, foot]).inv().apply(UP)
        speed = _speed_off_the_ground(ankle_height, up_in_foot, skeleton.length("right_toe"), time_step)
        resting = (speed < _RESTING_SPEED) & (up_in_foot[:, 2] > np.cos(_LARGEST_RESTING_TILT))
        if resting.sum() * time_step < _SHORTEST_REST:
            continue

        stillness = (_RESTING_SPEED - speed[resting]) ** 2
        sole_normal_in_foot = np.average(up_in_foot[resting], axis=0, weights=stillness)
        sole_to_foot, _ = Rotation.align_vectors([sole_normal_in_foot], [UP])
        foot_to_shank = Rotation.from_quat(poses.joint_to_parent[posed, foot])
        poses.joint_to_parent[posed, foot] = (foot_to_shank * sole_to_foot).as_quat()
        turns[foot] = sole_to_foot.as_quat()
    return turns


def _speed_off_the_ground(
    ankle_height: np.ndarray, up_in_foot: np.ndarray, foot_length: float, time_step: float
) -> np.ndarray:
    """Return how fast a foot rises and tilts, in m/s. Sliding does not count, since a treadmill's belt does that."""
    rise_and_tilt = np.column_stack([ankle_height, foot_length * up_in_foot])
    half_window = round(_SPEED_SMOOTHING / time_step) // 2
    smoothed = uniform_filter1d(rise_and_tilt, size=2 * half_window + 1, axis=0)
    return np.linalg.norm(np.gradient(smoothed, time_step, axis=0), axis=1)
