"""From SMPL, SMPL-H or SMPL-X parameters to a Motion. Only the 22 joints of the body are used."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.motion.animation.armature import ROOT, Armature
from kinodyn.motion.animation.retarget import retarget
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.kinematics import LocalPose
from kinodyn.motion.motion import Motion


class _Joint(NamedTuple):
    name: str
    parent: str | None
    segment: str


_JOINTS = (
    _Joint("pelvis", parent=None, segment="pelvis"),
    _Joint("left_hip", parent="pelvis", segment="left_upper_leg"),
    _Joint("right_hip", parent="pelvis", segment="right_upper_leg"),
    _Joint("spine1", parent="pelvis", segment="l5"),
    _Joint("left_knee", parent="left_hip", segment="left_lower_leg"),
    _Joint("right_knee", parent="right_hip", segment="right_lower_leg"),
    _Joint("spine2", parent="spine1", segment="t12"),
    _Joint("left_ankle", parent="left_knee", segment="left_foot"),
    _Joint("right_ankle", parent="right_knee", segment="right_foot"),
    _Joint("spine3", parent="spine2", segment="t8"),
    _Joint("left_foot", parent="left_ankle", segment="left_toe"),
    _Joint("right_foot", parent="right_ankle", segment="right_toe"),
    _Joint("neck", parent="spine3", segment="neck"),
    _Joint("left_collar", parent="spine3", segment="left_shoulder"),
    _Joint("right_collar", parent="spine3", segment="right_shoulder"),
    _Joint("head", parent="neck", segment="head"),
    _Joint("left_shoulder", parent="left_collar", segment="left_upper_arm"),
    _Joint("right_shoulder", parent="right_collar", segment="right_upper_arm"),
    _Joint("left_elbow", parent="left_shoulder", segment="left_forearm"),
    _Joint("right_elbow", parent="right_shoulder", segment="right_forearm"),
    _Joint("left_wrist", parent="left_elbow", segment="left_hand"),
    _Joint("right_wrist", parent="right_elbow", segment="right_hand"),
)

JOINT_NAMES = tuple(joint.name for joint in _JOINTS)
PARENTS = np.array([JOINT_NAMES.index(joint.parent) if joint.parent else -1 for joint in _JOINTS])

SEGMENTS = tuple(joint.segment for joint in _JOINTS)
"""The segment that starts nearest to each joint."""

TO_SEGMENT = Rotation.from_matrix([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
"""From a joint's frame (X left, Y up, Z forward at rest) to its segment's."""


class SmplParameters(NamedTuple):
    """A shaped body model and its poses in n frames.

    Attributes:
        rest_joints: The joints at rest, in m, shape (22, 3).
        translations: Added to the whole model, in m, shape (n, 3).
        rotation_vectors: Each joint's rotation in its parent's frame, in rad, shape (n, 22, 3).
        notes: What had to be assumed, a sentence each.
    """

    rest_joints: np.ndarray
    translations: np.ndarray
    rotation_vectors: np.ndarray
    notes: tuple[str, ...] = ()


def motion_from_smpl(
    time: np.ndarray,
    parameters: SmplParameters,
    *,
    height: float | None = None,
    up_axis: str | None = None,
    customary_up_axis: str = "z",
    mirrored: Mirrored | None = None,
) -> Motion:
    """Pose the 23 segments as a body model moves.

    Args:
        time: Of each frame, in s, shape (n,).
        parameters: The model and its poses, in the file's axes.
        height: The person's, in m. It sets the scale unless the model has about that height.
        up_axis: A key of `TO_Z_UP`. By default it is found from the motion.
        customary_up_axis: The one that stands where the motion leaves it open. AMASS has Z.
        mirrored: What to correct if the model is a mirror image, which is otherwise refused.

    Returns:
        The motion with Z up. A frame with a NaN is missing.
    """
    offsets = parameters.rest_joints - parameters.rest_joints[PARENTS]
    offsets[ROOT] = 0.0
    armature = Armature(JOINT_NAMES, PARENTS, offsets)
    poses = LocalPose(
        root_in_world=parameters.translations + parameters.rest_joints[ROOT],
        joint_to_parent=_as_quaternions(parameters.rotation_vectors),
    )
    motion = retarget(
        armature, time, poses.at, height=height, up_axis=up_axis, customary_up_axis=customary_up_axis, mirrored=mirrored
    )
    return replace(motion, notes=(*parameters.notes, *motion.notes))


def _as_quaternions(rotation_vectors: np.ndarray) -> np.ndarray:
    """Convert shape (n, 22, 3) to (n, 22, 4). A frame with a NaN becomes NaN throughout."""
    whole = np.isfinite(rotation_vectors).all(axis=(1, 2))
    rotations = Rotation.from_rotvec(rotation_vectors[whole].reshape(-1, 3))
    quaternions = np.full((len(rotation_vectors), len(_JOINTS), 4), np.nan)
    quaternions[whole] = rotations.as_quat().reshape(-1, len(_JOINTS), 4)
    return quaternions
