"""Forward kinematics of any tree of joints: the 23 segments, or an animation's armature.

A tree is given by `parents`, in which every joint comes after its parent and the root is first, and
by `offsets`, each joint's position in its parent's frame.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, compose, plus, quaternion_at, rotate, store, vector_at

NO_ROTATION = np.array([0.0, 0.0, 0.0, 1.0])
"""The identity, as an xyzw quaternion."""


class LocalPose(NamedTuple):
    """A pose as joint rotations. Several frames are stacked along a leading axis.

    Attributes:
        root_in_world: The root's position, shape (3,) or (n, 3).
        joint_to_parent: Each joint's orientation in its parent's frame, and the root's in the world,
            xyzw, shape (j, 4) or (n, j, 4).
    """

    root_in_world: np.ndarray
    joint_to_parent: np.ndarray

    def at(self, frames: int | slice | np.ndarray) -> "LocalPose":
        """Select from stacked frames. An integer or a slice gives a view, through which they can be changed."""
        return LocalPose(self.root_in_world[frames], self.joint_to_parent[frames])

    def whole_frames(self) -> np.ndarray:
        """Tell which of the stacked frames hold only finite numbers, shape (n,)."""
        has_root = np.isfinite(self.root_in_world).all(axis=1)
        has_joints = np.isfinite(self.joint_to_parent).all(axis=(1, 2))
        return has_root & has_joints


class WorldPose(NamedTuple):
    """A pose as every joint's place in the world. Several frames are stacked along a leading axis.

    Attributes:
        positions: In the unit of the offsets, shape (j, 3) or (n, j, 3).
        orientations: Joint to world, xyzw, shape (j, 4) or (n, j, 4).
    """

    positions: np.ndarray
    orientations: np.ndarray


def forward_kinematics(
    parents: np.ndarray, offsets: np.ndarray, poses: LocalPose, *, overwrite: bool = False
) -> WorldPose:
    """Place every joint in the world, for n frames. A NaN spreads to all joints beyond it.

    Args:
        parents: Each joint's parent, shape (j,).
        offsets: Each joint's position in its parent's frame, in the unit of the root's, shape (j, 3).
        poses: The frames, stacked.
        overwrite: Write the orientations over `poses.joint_to_parent`, to spare a long recording's memory.
    """
    frames = len(poses.root_in_world)
    local = LocalPose(
        root_in_world=np.ascontiguousarray(poses.root_in_world, dtype=float),
        joint_to_parent=np.ascontiguousarray(poses.joint_to_parent, dtype=float),
    )
    world = WorldPose(
        positions=np.empty((frames, len(parents), 3)),
        orientations=local.joint_to_parent if overwrite else np.empty_like(local.joint_to_parent),
    )
    _chain_frames(parents, np.ascontiguousarray(offsets), local, world)
    return world


@kernel
def chain(
    parents: np.ndarray, offsets: np.ndarray, root_in_world: Vector, joint_to_parent: np.ndarray, world: WorldPose
) -> None:
    """Fill `world` with one frame's pose, from compiled code. See `forward_kinematics`."""
    store(world.positions, 0, root_in_world)
    store(world.orientations, 0, quaternion_at(joint_to_parent, 0))
    for joint in range(1, len(parents)):
        parent_in_world = vector_at(world.positions, parents[joint])
        parent_to_world = quaternion_at(world.orientations, parents[joint])
        offset_in_world = rotate(parent_to_world, vector_at(offsets, joint))
        joint_to_world = compose(parent_to_world, quaternion_at(joint_to_parent, joint))
        store(world.positions, joint, plus(parent_in_world, offset_in_world, 1.0))
        store(world.orientations, joint, joint_to_world)


@kernel
def _chain_frames(parents: np.ndarray, offsets: np.ndarray, local: LocalPose, world: WorldPose) -> None:
    for frame in range(len(local.root_in_world)):
        root_in_world = vector_at(local.root_in_world, frame)
        this_frame = WorldPose(world.positions[frame], world.orientations[frame])
        chain(parents, offsets, root_in_world, local.joint_to_parent[frame], this_frame)
