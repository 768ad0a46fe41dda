"""Laying the 23 segments over an armature in its T-pose, and letting them follow it from there."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS, SUBTREES
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.motion.animation.armature import Armature
from kinodyn.motion.animation.extremities import average_of_same_size, complete_skeleton, is_a_toe_joint
from kinodyn.motion.animation.joint_names import SIDES
from kinodyn.motion.animation.spine import SPINE, lay_spine
from kinodyn.motion.animation.t_pose import TPose
from kinodyn.motion.kinematics import WorldPose
from kinodyn.motion.spatial import (
    Quaternion,
    Vector,
    compose,
    cross,
    dot,
    normalised,
    plus,
    quaternion_at,
    rotate,
    store,
    vector_at,
)

_PELVIS = INDEX["pelvis"]
_NECK = INDEX["neck"]
_ARMS = SUBTREES[INDEX["right_shoulder"]] | SUBTREES[INDEX["left_shoulder"]]
_IS_A_LONG_BONE = np.array([name.endswith(("leg", "arm")) for name in SEGMENTS])
_TINY = 1e-30  # gives no rotation, instead of NaN, between vectors without length


class Attachments(NamedTuple):
    """Which joints of an armature the segments move with.

    Attributes:
        carriers: The joint that each segment turns with, shape (23,).
        segment_to_carrier: From each segment's frame to that joint's, xyzw, shape (23, 4).
        holders: For each segment of the spine, the joint that holds its anchor, shape (7,).
        anchors_in_holder: Where on the armature those segments should start, shape (7, 3).
    """

    carriers: np.ndarray
    segment_to_carrier: np.ndarray
    holders: np.ndarray
    anchors_in_holder: np.ndarray


@dataclass(frozen=True, eq=False)
class Binding:
    """The 23 segments, tied to an armature. Lengths are in the armature's unit.

    Attributes:
        skeleton: The armature's own limbs, on the spine that `lay_spine` gives.
        attachments: How that skeleton follows the armature.
    """

    skeleton: Skeleton
    attachments: Attachments

    def follow(self, joints: WorldPose) -> WorldPose:
        """Return the segments' poses in n frames, given the armature's in the same frames and world."""
        frames = len(joints.positions)
        segments = WorldPose(
            positions=np.empty((frames, len(SEGMENTS), 3)),
            orientations=np.empty((frames, len(SEGMENTS), 4)),
        )
        _follow(self.skeleton.offsets, self.attachments, joints, segments)
        return segments


def bind(armature: Armature, t_pose: TPose) -> Binding:
    """Tie each segment to the joints of an armature that stands in its T-pose.

    Raises:
        UnusableMotion: The armature does not have a person's proportions.
    """
    # A limb's segment starts at its joint and turns with it. Until a toe is found, its foot stands in.
    carriers = np.zeros(len(SEGMENTS), dtype=int)
    for side in SIDES:
        carriers[INDEX[f"{side}_shoulder"]] = armature.parents[armature.parts[f"{side}_upper_arm"]]
        carriers[INDEX[f"{side}_toe"]] = armature.parts[f"{side}_foot"]
    for name, joint in armature.parts.items():
        carriers[INDEX[name]] = joint
    origins = t_pose.positions[carriers]

    spine = lay_spine(armature, t_pose.positions)
    carriers[SPINE] = spine.carriers
    origins[SPINE] = spine.origins
    origins[_ARMS] += spine.origins[_NECK] - spine.anchors[_NECK]  # they go along as the spine is straightened

    average = average_of_same_size(origins)
    for side in SIDES:
        foot = INDEX[f"{side}_foot"]
        toe = INDEX[f"{side}_toe"]
        if not is_a_toe_joint(origins[toe], origins[foot], average):
            carriers[toe] = carriers[foot]
            origins[toe] = origins[foot] + average.offsets[toe]

    holder_to_anchor = spine.anchors - t_pose.positions[spine.holders]
    attachments = Attachments(
        carriers=carriers,
        segment_to_carrier=Rotation.from_matrix(t_pose.body_to_joint[carriers]).as_quat(),
        holders=spine.holders,
        anchors_in_holder=np.einsum("sij,sj->si", t_pose.body_to_joint[spine.holders], holder_to_anchor),
    )
    skeleton = complete_skeleton(armature, t_pose.positions, origins, carriers, is_xsens=spine.is_xsens)
    return Binding(skeleton, attachments)


@kernel
def _follow(offsets: np.ndarray, attachments: Attachments, all_joints: WorldPose, all_segments: WorldPose) -> None:
    for frame in range(len(all_joints.positions)):
        joints = WorldPose(all_joints.positions[frame], all_joints.orientations[frame])
        segments = WorldPose(all_segments.positions[frame], all_segments.orientations[frame])
        for segment in range(len(PARENTS)):
            if segment == _PELVIS:
                anchor_in_holder = vector_at(attachments.anchors_in_holder, segment)
                origin = _in_world(joints, attachments.holders[segment], anchor_in_holder)
            else:
                origin = _in_world(segments, PARENTS[segment], vector_at(offsets, segment))
            carrier_to_world = quaternion_at(joints.orientations, attachments.carriers[segment])
            segment_to_world = compose(carrier_to_world, quaternion_at(attachments.segment_to_carrier, segment))

            # A vertebra aims at the next one's anchor, so that the spine stays on the armature as it bends.
            if _PELVIS < segment <= _NECK:
                above = segment + 1
                anchor = _in_world(joints, attachments.holders[above], vector_at(attachments.anchors_in_holder, above))
                bone_in_world = rotate(segment_to_world, vector_at(offsets, above))
                swing = _shortest_rotation(bone_in_world, plus(anchor, origin, -1.0))
                segment_to_world = compose(swing, segment_to_world)

            # A long bone points to the limb's next joint, also where a helper joint along it bends.
            if _IS_A_LONG_BONE[segment]:
                start = vector_at(joints.positions, attachments.carriers[segment])
                end = vector_at(joints.positions, attachments.carriers[segment + 1])
                bone_in_world = rotate(segment_to_world, vector_at(offsets, segment + 1))
                swing = _shortest_rotation(bone_in_world, plus(end, start, -1.0))
                segment_to_world = compose(swing, segment_to_world)
            store(segments.positions, segment, origin)
            store(segments.orientations, segment, segment_to_world)


@kernel
def _in_world(pose: WorldPose, joint: int, point_in_joint: Vector) -> Vector:
    lever = rotate(quaternion_at(pose.orientations, joint), point_in_joint)
    return plus(vector_at(pose.positions, joint), lever, 1.0)


@kernel
def _shortest_rotation(start: Vector, end: Vector) -> Quaternion:
    """Return the rotation that takes the direction of one vector to that of another."""
    x, y, z = cross(start, end)
    w = math.sqrt(dot(start, start) * dot(end, end)) + dot(start, end)
    return normalised((x, y, z, w + _TINY))
