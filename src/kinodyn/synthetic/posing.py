"""Whole-body motion from key poses, each given by where the pelvis, the ankles and the wrists are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.motion import Motion

_X, _Y, _Z = np.eye(3)
_SPINE = ("l5", "l3", "t12", "t8")


@dataclass(frozen=True, eq=False)
class KeyPose:
    """A person who faces X. Pairs are left, then right; angles are in rad, and a positive pitch bows.

    Attributes:
        pelvis: Shape (3,).
        ankles: Shape (2, 3).
        wrists: Shape (2, 3). A limb that cannot reach its target points at it.
        pitch: Of the pelvis and of the chest.
        heel_lift: The pitch of each foot; the toes stay level.
        fingers: Where each hand points, shape (2, 3).
        knuckles: Where its back faces, shape (2, 3).
    """

    pelvis: np.ndarray
    ankles: np.ndarray
    wrists: np.ndarray
    pitch: np.ndarray = field(default_factory=lambda: np.zeros(2))
    heel_lift: np.ndarray = field(default_factory=lambda: np.zeros(2))
    fingers: np.ndarray = field(default_factory=lambda: np.tile(0.3 * _X - _Z, (2, 1)))
    knuckles: np.ndarray = field(default_factory=lambda: np.array([_Y, -_Y]))


def blend(keys: Sequence[tuple[float, KeyPose]], time: np.ndarray) -> dict[str, np.ndarray]:
    """Pass from each timed pose to the next with least jerk. Return each field over `time`."""
    place = np.interp(time, [at for at, _ in keys], np.arange(len(keys)))
    before = np.minimum(place.astype(int), max(len(keys) - 2, 0))
    part = place - before
    eased = part**3 * (10.0 - 15.0 * part + 6.0 * part**2)
    paths = {}
    for name in (each.name for each in fields(KeyPose)):
        values = np.array([getattr(pose, name) for _, pose in [*keys, keys[-1]]], dtype=float)
        paths[name] = values[before] + ((values[before + 1] - values[before]).T * eased).T
    return paths


def pose(skeleton: Skeleton, time: np.ndarray, paths: dict[str, np.ndarray]) -> Motion:
    """Bend the spine, the knees and the elbows so that the body follows the paths that `blend` gives."""
    rotations = np.tile(np.eye(3), (len(time), len(SEGMENTS), 1, 1))
    low, high = paths["pitch"].T
    rotations[:] = _pitched(high)[:, None]
    for step, name in enumerate(("pelvis", *_SPINE)):
        rotations[:, INDEX[name]] = _pitched(low + (high - low) * step / len(_SPINE))
    origins = skeleton.positions(paths["pelvis"], rotations)
    for at, (side, outwards) in enumerate((("left", _Y), ("right", -_Y))):
        hip = INDEX[f"{side}_upper_leg"]
        shoulder = INDEX[f"{side}_upper_arm"]
        to_ankle = paths["ankles"][:, at] - origins[:, hip]
        rotations[:, hip : hip + 2] = _reach(skeleton, hip, to_ankle, np.cross(to_ankle, _Y), _X)
        rotations[:, INDEX[f"{side}_foot"]] = _pitched(paths["heel_lift"][:, at])
        rotations[:, INDEX[f"{side}_toe"]] = np.eye(3)
        to_wrist = paths["wrists"][:, at] - origins[:, shoulder]
        elbow = _unit(np.cross(_Y, to_wrist)) + 0.5 * outwards
        rotations[:, shoulder : shoulder + 2] = _reach(skeleton, shoulder, to_wrist, elbow, -_X)
        hand = _frame(paths["fingers"][:, at], paths["knuckles"][:, at])
        rotations[:, INDEX[f"{side}_hand"]] = hand @ _frame(outwards, _Z).T
    orientations = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat().reshape(len(time), -1, 4)
    return Motion(time, skeleton.positions(paths["pelvis"], rotations), orientations, skeleton)


def _reach(
    skeleton: Skeleton, root: int, target: np.ndarray, pointing: np.ndarray, pointing_at_rest: np.ndarray
) -> np.ndarray:
    """Return the rotations of a limb's two bones, shape (n, 2, 3, 3), with its middle joint `pointing`."""
    bones = skeleton.offsets[root + 1 : root + 3]
    upper, lower = np.linalg.norm(bones, axis=1)
    span = np.clip(np.linalg.norm(target, axis=1, keepdims=True), 0.2 * upper, 0.9999 * (upper + lower))
    along, aside, hinge = np.moveaxis(_frame(target, pointing), -1, 0)
    covered = (span**2 + upper**2 - lower**2) / (2.0 * span)
    middle = covered * along + np.sqrt(np.maximum(upper**2 - covered**2, 0.0)) * aside
    turns = [
        _frame(now, hinge) @ _frame(bone, np.cross(bone, pointing_at_rest)).T
        for now, bone in zip((middle, span * along - middle), bones, strict=True)
    ]
    return np.stack(turns, axis=1)


def _frame(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return axes, as columns, of which one lies along `first` and the next is nearest to `second`."""
    third = _unit(np.cross(first, second))
    return np.stack([_unit(first), np.cross(third, _unit(first)), third], axis=-1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _pitched(angles: np.ndarray) -> np.ndarray:
    return Rotation.from_rotvec(np.outer(angles, _Y)).as_matrix()
