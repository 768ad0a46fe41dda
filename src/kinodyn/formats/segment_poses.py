"""Landmarks on the segments of a capture that has poses but no markers. They are then fitted as markers are.

Each limb segment must start at its joint with the parent. The pelvis, trunk, head, legs and feet must have the same
axes in a neutral stance. Which axes those are is found from the joints, and the arms may have any.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import KNUCKLES, Skeleton
from kinodyn.formats import limits
from kinodyn.formats.limits import Malformed
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, identify

_SIDES = ("left", "right")
_LEGS = tuple(f"{side}_{part}" for side in _SIDES for part in ("upper_leg", "lower_leg", "foot"))
_ALONG_AN_AXIS = 0.9  # the least cosine between a bone and the axis that it is taken to follow
_ROTATION_TOLERANCE = 0.05  # of a determinant


class Pose(NamedTuple):
    """A segment over n frames, NaN where unknown.

    Attributes:
        origin: In the file's axes and unit, shape (n, 3).
        rotation: From the segment's axes to the file's, shape (n, 3, 3).
    """

    origin: np.ndarray
    rotation: np.ndarray

    @classmethod
    def of(cls, origin: np.ndarray, rotation: np.ndarray) -> Self:
        """Take as unknown the frames whose matrix is no rotation, or whose origin is that of an unseen marker."""
        origin = origin.copy()
        limits.blank_unseen(origin)
        with np.errstate(all="ignore"):
            is_known = (np.abs(np.linalg.det(rotation) - 1.0) < _ROTATION_TOLERANCE) & np.isfinite(origin[:, 0])
        origin[~is_known] = np.nan
        return cls(origin, np.where(is_known[:, None, None], rotation, np.nan))

    def usual_place_of(self, path: np.ndarray) -> np.ndarray:
        """Return where a moving point mostly lies in this segment's frame, shape (3,)."""
        in_segment = np.einsum("nji,nj->ni", self.rotation, path - self.origin)
        seen = in_segment[np.isfinite(in_segment).all(axis=1)]
        return np.median(seen, axis=0) if len(seen) else np.full(3, np.nan)

    def path_of(self, point_in_segment: np.ndarray) -> np.ndarray:
        """Return the path of a point that this segment carries, shape (n, 3)."""
        return self.origin + self.rotation @ point_in_segment


class _Group(NamedTuple):
    """Landmarks that lie around the midpoint of some joints as on an average person, and their segment."""

    landmarks: tuple[str, ...]
    joints: tuple[str, ...]
    carrier: str


_HIPS = ("left_upper_leg", "right_upper_leg")
_SHOULDERS = ("left_upper_arm", "right_upper_arm")

# "{}" stands for a side. Formats disagree on where the pelvis and the trunk start, so their origins are not used.
_GROUPS = (
    _Group(("{}_asis", "{}_psis"), _HIPS, "pelvis"),
    _Group(("{}_knee_lateral", "{}_knee_medial"), ("{}_lower_leg",), "{}_upper_leg"),
    _Group(("{}_ankle_lateral", "{}_ankle_medial"), ("{}_foot",), "{}_lower_leg"),
    _Group(("{}_heel",), ("{}_foot",), "{}_foot"),
    _Group(("{}_metatarsal_1", "{}_metatarsal_5"), ("{}_toe",), "{}_foot"),
    _Group(("{}_toe_tip",), ("{}_toe",), "{}_toe"),
    _Group(("c7", "mid_back", "jugular_notch", "xiphoid"), _SHOULDERS, "t8"),
    _Group(("{}_head_front", "{}_head_back"), ("head",), "head"),
)
_JOINT_CENTRES = {
    "hip_centre": "upper_leg",
    "knee_centre": "lower_leg",
    "ankle_centre": "foot",
    "shoulder_centre": "upper_arm",
    "elbow_centre": "forearm",
    "wrist_centre": "hand",
}


def landmarks_on(poses: Mapping[str, Pose]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the names of m landmarks and their paths, shape (n, m, 3), given poses by our segments' names."""
    poses = {name: pose for name, pose in poses.items() if np.isfinite(pose.origin).any()}
    if missing := [name.replace("_", " ") for name in ("pelvis", *_LEGS) if name not in poses]:
        raise Malformed(f"its segment poses lack: {', '.join(missing)}; ground forces need the pelvis and both legs")
    average = Skeleton.from_height(TABLE_HEIGHT)
    average_to_segment = _leg_length(poses) / average.leg_length * _neutral_axes(poses)
    paths: dict[str, np.ndarray] = {}
    for side in _SIDES:
        foot = poses[f"{side}_foot"]
        usual_toe = average_to_segment @ average.offsets[INDEX[f"{side}_toe"]]
        poses.setdefault(f"{side}_toe", Pose(foot.path_of(usual_toe), foot.rotation))
        for group in _GROUPS:
            paths |= _paths_of(group, side, poses, average, average_to_segment)
        for centre, segment in _JOINT_CENTRES.items():
            if f"{side}_{segment}" in poses:
                paths[f"{side}_{centre}"] = poses[f"{side}_{segment}"].origin
        if f"{side}_forearm" in poses and f"{side}_hand" in poses:
            paths[f"{side}_hand"] = _knuckles(poses[f"{side}_forearm"], poses[f"{side}_hand"], average)
    return tuple(paths), np.stack(list(paths.values()), axis=1)


def _paths_of(
    group: _Group, side: str, poses: Mapping[str, Pose], average: Skeleton, average_to_segment: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the paths of a group's landmarks by name; none if the capture lacks its segments."""
    joints = [joint.format(side) for joint in group.joints]
    carrier = poses.get(group.carrier.format(side))
    if carrier is None or not all(joint in poses for joint in joints):
        return {}
    centre = carrier.usual_place_of(np.mean([poses[joint].origin for joint in joints], axis=0))
    average_centre = average.t_pose[[INDEX[joint] for joint in joints]].mean(axis=0)
    paths = {}
    for landmark in identify([name.format(side) for name in group.landmarks]).values():
        lever = average.t_pose[landmark.segment] + landmark.position - average_centre
        paths[landmark.name] = carrier.path_of(centre + average_to_segment @ lever)
    return paths


def _knuckles(forearm: Pose, hand: Pose, average: Skeleton) -> np.ndarray:
    """Return the path of the knuckles, which lie along the same axis of the hand as the wrist does of the forearm."""
    hand_per_forearm = np.linalg.norm(average.fingertip) / average.length("right_hand")
    return hand.path_of(KNUCKLES * hand_per_forearm * forearm.usual_place_of(hand.origin))


def _bone(poses: Mapping[str, Pose], segment: str, child: str) -> np.ndarray:
    return poses[segment].usual_place_of(poses[child].origin)


def _leg_length(poses: Mapping[str, Pose]) -> float:
    thighs = [_bone(poses, f"{side}_upper_leg", f"{side}_lower_leg") for side in _SIDES]
    shanks = [_bone(poses, f"{side}_lower_leg", f"{side}_foot") for side in _SIDES]
    return float(np.linalg.norm([*thighs, *shanks], axis=1).sum()) / len(_SIDES)


def _neutral_axes(poses: Mapping[str, Pose]) -> np.ndarray:
    """Return forward, left and up in a segment's frame, as columns."""
    left_hip, right_hip = (_bone(poses, "pelvis", hip) for hip in _HIPS)
    left = _axis_along([left_hip - right_hip])
    bones = [(f"{side}_upper_leg", f"{side}_lower_leg") for side in _SIDES]
    bones += [(f"{side}_lower_leg", f"{side}_foot") for side in _SIDES]
    up = -_axis_along([_bone(poses, *bone) for bone in bones])
    forward = np.cross(left, up)
    toes = [_bone(poses, f"{side}_foot", f"{side}_toe") for side in _SIDES if f"{side}_toe" in poses]
    if not forward.any() or any(toe @ forward <= 0.0 for toe in toes):
        raise _unknown_axes()
    return np.column_stack([forward, left, up])


def _axis_along(bones: list[np.ndarray]) -> np.ndarray:
    """Return the axis, as a unit vector, that all these bones follow."""
    nearest = np.abs(bones[0]).argmax()
    axis = np.sign(bones[0][nearest]) * np.eye(3)[nearest]
    if not all(bone @ axis > _ALONG_AN_AXIS * np.linalg.norm(bone) for bone in bones):
        raise _unknown_axes()
    return axis


def _unknown_axes() -> Malformed:
    return Malformed(
        "its segments' axes do not follow their bones; export poses in global coordinates, with left and right "
        "as they are and right-handed axes, or export markers"
    )
