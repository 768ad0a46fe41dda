"""Standing an armature in the T-pose, by straightening the bones of its reference pose.

In the T-pose every segment has the same frame, called the body's here: X forward, Y left and Z up.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.motion.animation.armature import ROOT, Armature
from kinodyn.motion.animation.joint_names import SIDES
from kinodyn.motion.animation.reference_pose import (
    ReferencePose,
    direction_of,
    find_reference_pose,
    forefoot,
    nearest_axis,
)
from kinodyn.motion.axes import FORWARD, LEFT, UP

_OUTWARDS = {"right": -LEFT, "left": LEFT}
_TRUST_IN_A_HINGE = 3.0  # for one at a right angle, against 1 for the axes of the parent


class TPose(NamedTuple):
    """An armature's j joints in the T-pose, with the root at the origin.

    Attributes:
        positions: In the body's frame and the armature's unit, shape (j, 3).
        body_to_joint: From the body's axes to each joint's own, shape (j, 3, 3).
    """

    positions: np.ndarray
    body_to_joint: np.ndarray


class _Bone(NamedTuple):
    """What starts at a joint and has a known direction in the T-pose.

    Attributes:
        end: The joint at its other end. Without one, it goes on along the same axis as its parent's.
        direction_in_body: A unit vector, shape (3,).
    """

    end: int | None
    direction_in_body: np.ndarray


def find_t_pose(armature: Armature, first_pose: np.ndarray) -> TPose:
    """Stand an armature in the T-pose, whatever its rest pose is.

    Args:
        armature: The skeleton.
        first_pose: Each joint's orientation in its parent's frame, in a Z-up world, xyzw, shape (j, 4).
            It counts only if zero angles give no human shape.
    """
    reference = find_reference_pose(armature, first_pose)
    bones = _limb_bones(armature, reference.foot_slope)
    if not reference.is_rest_pose:
        bones |= _bones_that_a_rest_pose_has_straight(armature)

    positions = np.zeros_like(reference.positions)
    body_to_joint = np.empty_like(reference.joint_to_world)
    for joint, parent in enumerate(armature.parents):
        # Each joint starts from its parent's axes, so straightening a bone carries the rest of the limb.
        if joint == ROOT:
            body_to_world = reference.body_to_world
        else:
            body_to_world = reference.joint_to_world[parent] @ body_to_joint[parent]
            positions[joint] = positions[parent] + body_to_joint[parent].T @ armature.offsets[joint]
        body_to_joint[joint] = reference.joint_to_world[joint].T @ body_to_world
        if joint in bones:
            body_to_joint[joint] = _straightened(body_to_joint[joint], armature, reference, joint, bones[joint])
    return TPose(positions, body_to_joint)


def _limb_bones(armature: Armature, foot_slope: float) -> dict[int, _Bone]:
    """Return the bones of the legs, feet and arms, by the joint at which each starts."""
    along_flat_foot = np.cos(foot_slope) * FORWARD - np.sin(foot_slope) * UP
    bones = {}
    for side in SIDES:
        hip = armature.parts[f"{side}_upper_leg"]
        knee = armature.parts[f"{side}_lower_leg"]
        ankle = armature.parts[f"{side}_foot"]
        ball = forefoot(armature, side)
        bones[hip] = _Bone(knee, -UP)
        bones[knee] = _Bone(ankle, -UP)
        if ball is not None:
            bones[ankle] = _Bone(ball, along_flat_foot)

        shoulder = armature.parts[f"{side}_upper_arm"]
        elbow = armature.parts[f"{side}_forearm"]
        wrist = armature.parts[f"{side}_hand"]
        bones[shoulder] = _Bone(elbow, _OUTWARDS[side])
        bones[elbow] = _Bone(wrist, _OUTWARDS[side])
    return bones


def _bones_that_a_rest_pose_has_straight(armature: Armature) -> dict[int, _Bone]:
    """Return the bones of the hands, the toes and the spine, by the joint at which each starts."""
    bones = {}
    for side in SIDES:
        wrist = armature.parts[f"{side}_hand"]
        bones[wrist] = _Bone(None, _OUTWARDS[side])
        toe = armature.parts.get(f"{side}_toe")
        if toe is not None:
            bones[toe] = _Bone(armature.tip(toe), FORWARD)

    above = None
    for vertebra in reversed(armature.spine_above(armature.parts["right_upper_leg"])):
        bones[vertebra] = _Bone(above, UP)
        above = vertebra
    return bones


def _straightened(
    body_to_joint: np.ndarray, armature: Armature, reference: ReferencePose, joint: int, bone: _Bone
) -> np.ndarray:
    """Turn the body's axes in a joint's frame, the short way, until the bone has its direction in them."""
    if bone.end is None:
        bone_in_joint = armature.offsets[joint]
    else:
        bone_in_world = reference.positions[bone.end] - reference.positions[joint]
        bone_in_joint = reference.joint_to_world[joint].T @ bone_in_world
    if not np.linalg.norm(bone_in_joint) > 0.0:
        return body_to_joint

    bone_in_joint = direction_of(bone_in_joint)
    swing, _ = Rotation.align_vectors([bone_in_joint], [body_to_joint @ bone.direction_in_body])
    swung = swing.as_matrix() @ body_to_joint
    if reference.is_rest_pose:
        return swung
    hinge_in_joint = reference.joint_to_world[joint].T @ _leg_hinge(armature, reference, joint)
    return _untwisted(swung, bone_in_joint, bone.direction_in_body, hinge_in_joint)


def _leg_hinge(armature: Armature, reference: ReferencePose, joint: int) -> np.ndarray:
    """Return the left of a hip's or a knee's leg, as the bends of its knee and ankle show it; else zeros.

    It is in the world, and the longer the more they are bent. A hip may be turned too far for the
    pelvis to tell, as in crawling or sitting cross-legged.
    """
    for side in SIDES:
        hip, knee, ankle = (armature.parts[f"{side}_{part}"] for part in ("upper_leg", "lower_leg", "foot"))
        if joint in (hip, knee):
            ball = forefoot(armature, side)
            chain = reference.positions[[hip, knee, ankle, ankle if ball is None else ball]]
            thigh, shank, foot = (direction_of(bone) for bone in np.diff(chain, axis=0))
            return np.cross(thigh, shank) + np.cross(foot, shank)
    return np.zeros(3)


def _untwisted(
    body_to_joint: np.ndarray, bone_in_joint: np.ndarray, bone_in_body: np.ndarray, hinge_in_joint: np.ndarray
) -> np.ndarray:
    """Remove a captured pose's twist about a bone, by squaring the body's axes up with the joint's."""
    points_sideways = bone_in_body @ LEFT != 0.0
    across_in_body = FORWARD if points_sideways else LEFT
    roughly_across = body_to_joint @ across_in_body + _TRUST_IN_A_HINGE * hinge_in_joint
    across_in_joint = nearest_axis(roughly_across, apart_from=bone_in_joint)
    bone_to_joint = _bone_axes(bone_in_joint, across_in_joint)
    bone_to_body = _bone_axes(bone_in_body, across_in_body)
    return bone_to_joint @ bone_to_body.T


def _bone_axes(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Return three axes as columns: exactly the unit vector `along`, nearly `across`, and their normal."""
    across = direction_of(across - (across @ along) * along)
    return np.column_stack([along, across, np.cross(along, across)])
