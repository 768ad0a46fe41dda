"""The links and the joints of the body's URDF."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.body.urdf.description import hinges
from kinodyn.body.urdf.joints import HINGES, hinge_rotations
from kinodyn.formats.bag.storage import BAG


class Links:
    """Places the links of a skeleton's URDF. The name of each one's frame starts with `prefix`."""

    def __init__(self, skeleton: Skeleton, prefix: str = "") -> None:
        self._root = prefix + SEGMENTS[0]
        self._hinges = [
            (prefix + hinge.parent, prefix + hinge.child, BAG.geometry("Vector3", hinge.origin.tolist()))
            for hinge in hinges(skeleton)
        ]

    def transforms(self, header: Any, position: np.ndarray, orientation: np.ndarray, angles: np.ndarray) -> Any:
        """Build the `TFMessage` of one pose.

        Args:
            header: The pose's stamp, and the world's frame.
            position: Of the pelvis in the world, in m, shape (3,).
            orientation: Pelvis to world, xyzw, shape (4,).
            angles: From `hinge_angles`, in rad, shape (66,).
        """
        parent_header = BAG.type("std_msgs/msg/Header")
        stamped = BAG.type("geometry_msgs/msg/TransformStamped")
        transform = BAG.type("geometry_msgs/msg/Transform")
        quaternion = BAG.type("geometry_msgs/msg/Quaternion")
        unit_orientation = orientation / np.linalg.norm(orientation)
        root = transform(BAG.geometry("Vector3", position.tolist()), quaternion(*unit_orientation.tolist()))
        transforms = [stamped(header, self._root, root)]
        for (parent, child, origin), rotation in zip(self._hinges, hinge_rotations(angles).tolist(), strict=True):
            child_in_parent = transform(origin, quaternion(*rotation))
            transforms.append(stamped(parent_header(header.stamp, parent), child, child_in_parent))
        return BAG.type("tf2_msgs/msg/TFMessage")(transforms)


def is_drawable(positions: np.ndarray, orientations: np.ndarray) -> bool:
    """Tell whether every segment has a position, shape (23, 3), and a quaternion that is a rotation, shape (23, 4)."""
    lengths = np.linalg.norm(orientations, axis=1)
    return bool(np.isfinite(positions).all() and np.isfinite(lengths).all() and lengths.all())


def joint_state(header: Any, angles: np.ndarray, efforts: ArrayLike = ()) -> Any:
    """Build a `JointState` from the 66 hinges' angles in rad, and their efforts in N m if those are known."""
    return BAG.type("sensor_msgs/msg/JointState")(
        header=header,
        name=list(HINGES),
        position=BAG.numbers(angles),
        velocity=np.empty(0),
        effort=BAG.numbers(np.asarray(efforts)),
    )
