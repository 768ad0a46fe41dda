"""Anatomical axes of the 22 joints. Left and right mirror each other, so equal loads read the same."""

import numpy as np

from kinodyn.body.segments import JOINTS, MIRROR, PARENTS

FORCE_AXES = ("anterior", "lateral", "compression")
MOMENT_AXES = ("flexion", "abduction", "rotation")

_X, _Y, _Z = np.eye(3)
_ELBOWS = np.array([JOINTS.index(f"{side}_elbow") for side in ("right", "left")])


def _directions(joint: str) -> np.ndarray:
    """Return anterior, lateral and distal as rows, in the frame of the segment beyond the joint."""
    if joint.endswith(("shoulder", "elbow")):
        rows = _X, _Z, -_Y
    elif joint.endswith("wrist"):
        rows = -_Z, _X, -_Y
    elif joint.startswith(("right", "left")):
        rows = _X, -_Y, -_Z
    else:
        rows = _X, -_Y, _Z
    return np.array(rows) * (MIRROR if joint.startswith("left") else 1.0)


def _turns(joint: str) -> np.ndarray:
    """Return the axes of flexion, abduction and internal rotation as rows, in the same frame."""
    anterior, lateral, distal = _directions(joint)
    bends_towards = -anterior if joint.endswith(("knee", "ball_foot")) else anterior
    return np.array([np.cross(distal, bends_towards), np.cross(distal, lateral), np.cross(lateral, anterior)])


_DIRECTIONS = np.array([_directions(joint) for joint in JOINTS])
_TURNS = np.array([_turns(joint) for joint in JOINTS])


def anatomical(
    rotations: np.ndarray, force_in_world: np.ndarray, moment_in_world: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Express each joint's load along `FORCE_AXES` and `MOMENT_AXES`.

    The axes are fixed to the segment beyond the joint, except that an elbow's do not pronate.

    Args:
        rotations: Segment to world, shape (n, 23, 3, 3).
        force_in_world: Shape (n, 22, 3).
        moment_in_world: Shape (n, 22, 3).
    """
    frames = rotations[:, 1:].copy()
    forearms, hinge = frames[:, _ELBOWS], rotations[:, PARENTS[_ELBOWS + 1]][..., 2]
    along = forearms[..., 1]
    forward = np.cross(along, hinge) + 1e-9 * forearms[..., 0]
    forward /= np.linalg.norm(forward, axis=-1, keepdims=True)
    frames[:, _ELBOWS] = np.stack([forward, along, np.cross(forward, along)], axis=-1)

    def express(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
        return np.einsum("jab,njb->nja", axes, np.einsum("njab,nja->njb", frames, vectors))

    return express(force_in_world, _DIRECTIONS), express(moment_in_world, _TURNS)
