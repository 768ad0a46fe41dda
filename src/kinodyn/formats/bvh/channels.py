"""From a BVH file's channels to its joints' poses.

Rotation channels turn a joint about its own axes, in the order in which they are listed. Position
channels take the place of a joint's offset. Those from the root down to the pelvis move the body;
further out they count in the first frame only, since segments are rigid.
"""

import math
from dataclasses import replace

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.formats.bvh.hierarchy import Channel, Hierarchy
from kinodyn.motion.animation.armature import ROOT
from kinodyn.motion.kinematics import NO_ROTATION, LocalPose
from kinodyn.motion.spatial import Vector, compose, plus, quaternion_at, rotate, store, vector_at

# A channel as compiled code takes it.
_CHANNEL = np.dtype([("column", np.int64), ("joint", np.int64), ("axis", np.int64)])

# Some exporters write changes to the offset instead, which stay below this share of its length.
_LARGEST_CHANGE_OF_OFFSET = 0.2


class Animation:
    """An armature and its poses, in the file's unit and axes.

    Attributes:
        armature: With its bones' true lengths, which position channels may have changed.
    """

    def __init__(self, hierarchy: Hierarchy, table: np.ndarray) -> None:
        """Sort the channels by what they do.

        Args:
            hierarchy: The file's.
            table: A row for each frame and a column for each channel. Angles are in degrees.
        """
        armature = hierarchy.armature
        positions = _of_kind(hierarchy.channels, "position")
        moves_the_body = np.isin(positions["joint"], armature.lineage(armature.pelvis))
        self._table = table
        self._rotations = _of_kind(hierarchy.channels, "rotation")
        self._translations = positions[moves_the_body]

        first_whole_row = table[np.isfinite(table.sum(axis=1)).argmax()]
        offsets = _offsets_from_channels(armature.offsets, positions[~moves_the_body], first_whole_row)
        offsets[self._translations["joint"], self._translations["axis"]] = 0.0
        self.armature = replace(armature, offsets=offsets)

    def poses_at(self, frames: slice | np.ndarray) -> LocalPose:
        """Decode some frames. Whatever moves the body is gathered into the root's position."""
        rows = self._table[frames]
        poses = LocalPose(
            root_in_world=np.tile(self.armature.offsets[ROOT], (len(rows), 1)),
            joint_to_parent=np.tile(NO_ROTATION, (len(rows), len(self.armature.names), 1)),
        )
        _apply_rotations(rows, self._rotations, poses.joint_to_parent)
        _apply_translations(rows, self._translations, self.armature.parents, poses)
        return poses


def _of_kind(channels: list[Channel], kind: str) -> np.ndarray:
    records = [(column, channel.joint, channel.axis) for column, channel in enumerate(channels) if channel.kind == kind]
    return np.array(records, dtype=_CHANNEL)


def _offsets_from_channels(stated: np.ndarray, positions: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Return the stated offsets, shape (j, 3), with those replaced that position channels give in one row."""
    offsets = stated.copy()
    for joint in np.unique(positions["joint"]):
        channels = positions[positions["joint"] == joint]
        values = row[channels["column"]]
        if np.linalg.norm(values) > _LARGEST_CHANGE_OF_OFFSET * np.linalg.norm(stated[joint]):
            offsets[joint, channels["axis"]] = values
    return offsets


@kernel
def _apply_rotations(rows: np.ndarray, channels: np.ndarray, joint_to_parent: np.ndarray) -> None:
    for frame in range(len(rows)):
        joints = joint_to_parent[frame]
        for channel in channels:
            half_angle = math.radians(rows[frame, channel.column]) / 2.0
            x, y, z = _along(channel.axis, math.sin(half_angle))
            turn = (x, y, z, math.cos(half_angle))
            store(joints, channel.joint, compose(quaternion_at(joints, channel.joint), turn))


@kernel
def _apply_translations(rows: np.ndarray, channels: np.ndarray, parents: np.ndarray, poses: LocalPose) -> None:
    for frame in range(len(rows)):
        joints = poses.joint_to_parent[frame]
        for channel in channels:
            # The shift is in the parent's frame. Each ancestor in turn brings it nearer to the world's.
            shift = _along(channel.axis, rows[frame, channel.column])
            ancestor = parents[channel.joint]
            while ancestor >= ROOT:
                shift = rotate(quaternion_at(joints, ancestor), shift)
                ancestor = parents[ancestor]
            store(poses.root_in_world, frame, plus(vector_at(poses.root_in_world, frame), shift, 1.0))


@kernel
def _along(axis: int, length: float) -> Vector:
    return length * (axis == 0), length * (axis == 1), length * (axis == 2)
