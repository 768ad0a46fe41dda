"""The whole body's pose around a planned pelvis: a spine that bends and twists, swinging arms, and legs that reach."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.rotations import quaternions_of
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.axes import turned
from kinodyn.motion.motion import Motion
from kinodyn.synthetic.planned.feet import Foot
from kinodyn.synthetic.planned.plan import OUTWARDS, smooth

SIDES = ("left", "right")

_SPINE = {"pelvis": 0.45, "l5": 0.6, "l3": 0.75, "t12": 0.9, "t8": 1.0, "neck": 0.85, "head": 0.6}
"""How much of the chest's lean and twist each segment has."""

_LOCKED = 0.008  # of its length; a leg straightens ever more slowly within this of its reach
_KNEE_SMOOTHING = 0.015  # s; a knee does not snap straight
_SHORTEST_LEG = 0.25  # of its length
_KNEE_FOLLOWS_FOOT = 0.7  # and the pelvis for the rest


class Posture(NamedTuple):
    """The upper body over n frames, in rad.

    Attributes:
        heading: About Z, shape (n,).
        lean: Of the chest, as a rotation vector along the world's X and Y, shape (n, 2).
        twist: Of the chest about its own length, shape (n,).
        arms: The forward swing of the left and the right one, shape (n, 2).
        spread: Of each arm from the side, shape (n, 2).
        elbows: Their bend, shape (n, 2).
    """

    heading: np.ndarray
    lean: np.ndarray
    twist: np.ndarray
    arms: np.ndarray
    spread: np.ndarray
    elbows: np.ndarray


def pose(skeleton: Skeleton, time: np.ndarray, pelvis: np.ndarray, posture: Posture, feet: list[Foot]) -> Motion:
    """Pose a body whose pelvis is at `pelvis`, in m, shape (n, 3). A leg too short for its foot points at it."""
    lean = np.pad(posture.lean, ((0, 0), (0, 1)))
    turns = {
        name: Rotation.from_rotvec(part * lean).as_matrix() @ _about("z", posture.heading + part * posture.twist)
        for name, part in _SPINE.items()
    }
    pelvis_yaw = posture.heading + _SPINE["pelvis"] * posture.twist
    for at, (side, sign, foot) in enumerate(zip(SIDES, OUTWARDS, feet, strict=True)):
        hanging = _about("x", sign * (posture.spread[:, at] - 0.5 * np.pi))
        arm = turns["t8"] @ _about("y", -posture.arms[:, at]) @ hanging
        turns[f"{side}_shoulder"] = turns["t8"]
        turns[f"{side}_upper_arm"] = arm
        turns[f"{side}_forearm"] = turns[f"{side}_hand"] = arm @ _about("z", -sign * posture.elbows[:, at])

        hip = pelvis + turns["pelvis"] @ skeleton.offsets[INDEX[f"{side}_upper_leg"]]
        knee_yaw = pelvis_yaw + _KNEE_FOLLOWS_FOOT * (foot.yaw - pelvis_yaw)
        turns[f"{side}_upper_leg"], turns[f"{side}_lower_leg"] = _leg(skeleton, side, hip - foot.ankle, knee_yaw)
        level = _about("z", foot.yaw)
        turns[f"{side}_foot"] = level @ _about("y", foot.pitch)
        turns[f"{side}_toe"] = level @ _about("y", foot.toe_pitch)
    rotations = np.stack([turns[name] for name in SEGMENTS], axis=1)
    return Motion(time, skeleton.positions(pelvis, rotations), quaternions_of(rotations), skeleton)


def _leg(skeleton: Skeleton, side: str, ankle_to_hip: np.ndarray, yaw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rotations of a thigh and a shank that hang straight down in the T-pose. The knee points to `yaw`."""
    thigh = skeleton.length(f"{side}_lower_leg")
    shank = skeleton.length(f"{side}_foot")
    x, y, z = turned(ankle_to_hip, -yaw).T
    slack = 1.0 - np.maximum(np.linalg.norm(ankle_to_hip, axis=1) / (thigh + shank), _SHORTEST_LEG)
    span = (thigh + shank) * (1.0 - _LOCKED * np.logaddexp(0.0, slack / _LOCKED))
    at_hip = np.arccos(np.minimum((thigh**2 + span**2 - shank**2) / (2.0 * thigh * span), 1.0))
    at_hip = smooth(at_hip, _KNEE_SMOOTHING)
    at_ankle = np.arcsin(thigh / shank * np.sin(at_hip))
    plane = _about("z", yaw) @ _about("x", np.arctan2(-y, z))
    slope = np.arctan2(x, np.hypot(y, z))
    return plane @ _about("y", slope - at_hip), plane @ _about("y", slope + at_ankle)


def _about(axis: str, angles: np.ndarray) -> np.ndarray:
    return Rotation.from_rotvec(np.outer(angles, np.eye(3)["xyz".index(axis)])).as_matrix()
