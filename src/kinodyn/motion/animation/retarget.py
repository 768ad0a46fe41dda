"""From an animated armature, in any unit and rest pose, to a Motion.

Unit, up axis and skeleton come from the armature and its first frames alone, so cutting a recording
short changes nothing in the frames that remain.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import SEGMENTS
from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import ROOT, Armature
from kinodyn.motion.animation.binding import bind
from kinodyn.motion.animation.t_pose import find_t_pose
from kinodyn.motion.animation.unit_and_axis import find_unit, find_up_axis
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.checks import OPENING_FRAMES, count_inserted, require_free_body
from kinodyn.motion.kinematics import LocalPose
from kinodyn.motion.motion import Motion

PosesAt = Callable[[slice], LocalPose]
"""Gives an armature's poses in some of the frames, so that not all need be held at once."""

_FRAMES_AT_ONCE = 2048


def retarget(
    armature: Armature, time: np.ndarray, poses_at: PosesAt, *, height: float | None = None, up_axis: str | None = None
) -> Motion:
    """Pose the 23 segments as an armature moves.

    Args:
        armature: The skeleton.
        time: Of each frame, in s, shape (n,).
        poses_at: The armature's poses, in the file's unit and axes.
        height: The person's, in m. It sets the scale unless a known unit gives about that height.
        up_axis: A key of `TO_Z_UP`. By default Y, unless the first pose stands along Z.

    Returns:
        The motion in m and with Z up. A frame with a NaN, or an inserted first pose, is missing.

    Raises:
        UnusableMotion: The armature is not a whole person, or its pelvis or legs were not captured.
    """
    body_joints = list(armature.parts.values())
    first_whole = _first_whole_frame(poses_at, len(time))
    opening = armature.place(poses_at(slice(first_whole, first_whole + OPENING_FRAMES))).positions
    inserted = count_inserted(opening[:, body_joints])
    first = first_whole + inserted

    axis_notes: tuple[str, ...] = ()
    if not up_axis:
        up_axis, axis_notes = find_up_axis(armature, opening[inserted])
    first_pose = _with_z_up(poses_at(slice(first, first + 1)), up_axis).at(0)
    binding = bind(armature, find_t_pose(armature, first_pose.joint_to_parent))
    unit, unit_notes = find_unit(armature, binding.skeleton, height)

    positions = np.full((len(time), len(SEGMENTS), 3), np.nan)
    orientations = np.full((len(time), len(SEGMENTS), 4), np.nan)
    for start in range(first, len(time), _FRAMES_AT_ONCE):
        block = slice(start, start + _FRAMES_AT_ONCE)
        joints = armature.place(_with_z_up(poses_at(block), up_axis))
        segments = binding.follow(joints)
        positions[block] = unit * segments.positions
        orientations[block] = segments.orientations

    notes = [*axis_notes, *unit_notes]
    if inserted:
        notes.append("the file opens with an inserted pose, which is left out as a missing frame")
    skeleton = binding.skeleton.scaled(unit)
    motion = Motion(time, positions, orientations, skeleton, up_axis=up_axis, notes=tuple(notes))

    # A NaN in one joint reaches only the segments beyond it, but a missing frame is NaN throughout.
    missing = ~motion.valid
    motion.positions[missing] = np.nan
    motion.orientations[missing] = np.nan
    require_free_body(motion)
    return motion


def _first_whole_frame(poses_at: PosesAt, frames: int) -> int:
    for start in range(0, frames, _FRAMES_AT_ONCE):
        whole = poses_at(slice(start, start + _FRAMES_AT_ONCE)).whole_frames()
        if whole.any():
            return start + int(whole.argmax())
    raise UnusableMotion("no frame holds a whole pose")


def _with_z_up(poses: LocalPose, up_axis: str) -> LocalPose:
    """Turn stacked poses from the file's axes to the world's."""
    file_to_world = TO_Z_UP[up_axis]
    # The quaternion product is written as a matrix, because scipy's rotations refuse a missing frame.
    x, y, z, w = Rotation.from_matrix(file_to_world).as_quat()
    times_file_to_world = np.array(
        [
            [w, -z, y, x],
            [z, w, -x, y],
            [-y, x, w, z],
            [-x, -y, -z, w],
        ]
    )
    joint_to_parent = poses.joint_to_parent.copy()
    joint_to_parent[:, ROOT] = np.einsum("ij,nj->ni", times_file_to_world, joint_to_parent[:, ROOT])
    return LocalPose(poses.root_in_world @ file_to_world.T, joint_to_parent)
