"""From SMPL, SMPL-H or SMPL-X parameters to a Motion. Only the 22 joints of the body are used."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.motion.animation.armature import Rig
from kinodyn.motion.animation.retarget import retarget
from kinodyn.motion.motion import Motion

JOINT_NAMES = (
    *("pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2"),
    *("left_ankle", "right_ankle", "spine3", "left_foot", "right_foot", "neck", "left_collar"),
    *("right_collar", "head", "left_shoulder", "right_shoulder", "left_elbow", "right_elbow"),
    *("left_wrist", "right_wrist"),
)
PARENTS = np.array([-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19])

SEGMENTS = (
    *("pelvis", "left_upper_leg", "right_upper_leg", "l5", "left_lower_leg", "right_lower_leg", "t12"),
    *("left_foot", "right_foot", "t8", "left_toe", "right_toe", "neck", "left_shoulder"),
    *("right_shoulder", "head", "left_upper_arm", "right_upper_arm", "left_forearm", "right_forearm"),
    *("left_hand", "right_hand"),
)
"""The segment that starts nearest to each joint."""

TO_SEGMENT = Rotation.from_matrix([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
"""From a joint's frame (X left, Y up, Z forward at rest) to its segment's."""

_HEAD, _ANKLES = (JOINT_NAMES.index("head"), [JOINT_NAMES.index("left_ankle"), JOINT_NAMES.index("right_ankle")])


def motion_from_smpl(
    time: np.ndarray, rest: np.ndarray, translations: np.ndarray, poses: np.ndarray, *, up_axis: str | None = None
) -> Motion:
    """Pose the 23 segments as a body model moves. A frame with a NaN is missing.

    Args:
        time: Of each frame, in s.
        rest: The shaped model's joints at rest, in m, shape (22, 3).
        translations: Added to the whole model, in m, shape (n, 3).
        poses: Each joint's rotation vector in its parent's frame, shape (n, 22, 3).
        up_axis: A key of `TO_Z_UP`. By default Z as in AMASS, unless the person stands along Y.
    """
    offsets = rest - rest[PARENTS]
    offsets[0] = 0.0
    rig, roots = Rig(JOINT_NAMES, PARENTS, offsets), translations + rest[0]
    whole = np.isfinite(poses).all(axis=(1, 2)) & np.isfinite(roots).all(axis=1)
    turns = np.full((*poses.shape[:2], 4), np.nan)
    turns[whole] = Rotation.from_rotvec(poses[whole].reshape(-1, 3)).as_quat().reshape(-1, len(PARENTS), 4)
    notes: tuple[str, ...] = ()
    if up_axis is None:
        sample = np.flatnonzero(whole)[:: whole.sum() // 500 + 1]
        up_axis = _find_up_axis(rig.pose(roots[sample], turns[sample])[0]) if len(sample) else "z"
        if up_axis != "z":
            notes = (f"the person stands along {up_axis}, so that is taken as up; give the up axis if it is not",)
    motion = retarget(rig, time, lambda frames: (roots[frames], turns[frames]), up_axis=up_axis)
    return replace(motion, notes=(*notes, *motion.notes))


def _find_up_axis(joints: np.ndarray) -> str:
    along = (joints[:, _HEAD] - joints[:, _ANKLES].mean(axis=1)).mean(axis=0)
    on_a_z_floor = (np.abs(joints[..., 2].min(axis=1) - 0.05) < 0.15).all()
    if on_a_z_floor or abs(along[1]) < 0.8 * np.linalg.norm(along):
        return "z"
    return "y" if along[1] > 0.0 else "-y"
