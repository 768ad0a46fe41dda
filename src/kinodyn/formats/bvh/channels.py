"""From a BVH file's channels to its joints' poses."""

import math
from dataclasses import replace

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.animation.armature import SIDES, Rig
from kinodyn.motion.animation.retarget import Frames
from kinodyn.motion.spatial import compose, plus, quaternion_at, rotate, store, vector_at


def animate(rig: Rig, columns: list[tuple[int, str]], table: np.ndarray) -> tuple[Rig, Frames]:
    """Return the rig with its bones' true lengths, and its poses.

    Position channels take the place of a joint's offset. Those from the root down to the pelvis
    move the body; further out they count in the first frame only, since segments are rigid.

    Args:
        rig: As the hierarchy gives it.
        columns: Each column's joint and channel.
        table: One row for each frame, angles in degrees.
    """
    rotations, shifts = (
        np.array(
            [(at, joint, "xyz".index(name[0])) for at, (joint, name) in enumerate(columns) if kind in name],
            dtype=np.int64,
        ).reshape(-1, 3)
        for kind in ("rotation", "position")
    )
    stem = rig.lineage(rig.fork(*(rig.parts[f"{side}_upper_leg"] for side in SIDES)))
    offsets, first = rig.offsets.copy(), table[np.isfinite(table.sum(axis=1)).argmax()]
    for joint in set(shifts[:, 1]) - set(stem):
        at, _, axes = shifts[shifts[:, 1] == joint].T
        # Some exporters write changes to the offset instead, which stay near zero.
        if np.linalg.norm(first[at]) > 0.2 * np.linalg.norm(offsets[joint]):
            offsets[joint, axes] = first[at]
    moving = shifts[np.isin(shifts[:, 1], stem)]
    offsets[moving[:, 1], moving[:, 2]] = 0.0

    def poses(frames: slice) -> tuple[np.ndarray, np.ndarray]:
        rows = table[frames]
        roots, turns = np.tile(offsets[0], (len(rows), 1)), np.zeros((len(rows), len(offsets), 4))
        turns[..., 3] = 1.0
        _decode(rows, rotations, moving, rig.parents, roots, turns)
        return roots, turns

    return replace(rig, offsets=offsets), poses


@kernel
def _decode(
    rows: np.ndarray,
    rotations: np.ndarray,
    shifts: np.ndarray,
    parents: np.ndarray,
    roots: np.ndarray,
    turns: np.ndarray,
) -> None:
    for frame in range(len(rows)):
        joints = turns[frame]
        for at, joint, axis in rotations:
            half = math.radians(rows[frame, at]) / 2.0
            sine = math.sin(half)
            turn = sine * (axis == 0), sine * (axis == 1), sine * (axis == 2), math.cos(half)
            store(joints, joint, compose(quaternion_at(joints, joint), turn))
        for at, joint, axis in shifts:
            length, above = rows[frame, at], parents[joint]
            shift = length * (axis == 0), length * (axis == 1), length * (axis == 2)
            while above >= 0:
                shift, above = rotate(quaternion_at(joints, above), shift), parents[above]
            store(roots, frame, plus(vector_at(roots, frame), shift, 1.0))
