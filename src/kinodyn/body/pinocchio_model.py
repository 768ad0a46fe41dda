"""The body as a Pinocchio model: a free-flying pelvis and 22 spherical joints."""

import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import JOINTS, PARENTS, SEGMENTS


def build_model(body: Body) -> pin.Model:
    """Build the Pinocchio model of a body.

    Pinocchio's joint 0 is the world, so joint i + 1 carries segment i. Each segment has a frame of its name.
    """
    model = pin.Model()
    model.name = "human"
    model.gravity.linear = np.array([0.0, 0.0, -GRAVITY])
    _add_segment(model, body, 0, pin.JointModelFreeFlyer(), "root")
    for segment, joint_name in enumerate(JOINTS, start=1):
        _add_segment(model, body, segment, pin.JointModelSpherical(), joint_name)
    return model


def configuration(positions: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Turn one frame's segment poses into the `q` of `build_model`.

    Args:
        positions: The segments' origins in the world, in m, shape (23, 3).
        orientations: Segment to world, xyzw, shape (23, 4).

    Returns:
        The pelvis's position and quaternion, then each joint's quaternion from child to parent, shape (95,).
    """
    segment_to_world = Rotation.from_quat(orientations)
    world_to_parent = segment_to_world[PARENTS[1:]].inv()
    child_to_parent = world_to_parent * segment_to_world[1:]
    pelvis_to_world = segment_to_world[0]
    return np.concatenate([positions[0], pelvis_to_world.as_quat(), child_to_parent.as_quat().ravel()])


def _add_segment(model: pin.Model, body: Body, segment: int, joint_model: pin.JointModel, joint_name: str) -> None:
    parent_id = int(PARENTS[segment]) + 1
    placement_in_parent = pin.SE3(np.eye(3), body.skeleton.offsets[segment])
    joint_id = model.addJoint(parent_id, joint_model, placement_in_parent, joint_name)
    inertia = pin.Inertia(body.masses[segment], body.coms[segment], body.inertias[segment])
    model.appendBodyToJoint(joint_id, inertia, pin.SE3.Identity())
    joint_frame_id = model.addJointFrame(joint_id)
    model.addBodyFrame(SEGMENTS[segment], joint_id, pin.SE3.Identity(), joint_frame_id)
