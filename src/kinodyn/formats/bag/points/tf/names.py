"""Which frame is which joint of whom."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from kinodyn.body.segments import SEGMENTS
from kinodyn.body.urdf.joints import HINGES
from kinodyn.errors import InvalidInput
from kinodyn.motion.animation.joint_presets import LANDMARK_OF_JOINT, LEG_JOINTS, SEGMENT_OF_JOINT, SIDES

ROS4HRI = {
    "body": "pelvis",
    "torso": "neck",
    "head": "head",
    **{
        f"{side[0]}_{joint}": f"{side}_{joint}"
        for side in SIDES
        for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    },
}
"""The joint at the origin of each frame of REP-155. A frame's name goes on with `_` and the body's id."""

ANYONE = "*"
"""Stands for a person's id in a map's frame names."""

_ROS4HRI_FRAME = re.compile(rf"(?:.*/)?({'|'.join(ROS4HRI)})_([^/]+)")
_PART_OF_A_ROBOT = re.compile(r"(.*_)?(link|frame|roll|pitch|yaw)\d*", re.IGNORECASE)  # as in l_hip_pitch_link
_OUR_LINK = f"{HINGES[0]}_link"
_REMEMBERED_FRAMES = 8192


class Joint(NamedTuple):
    """A key of `LANDMARK_OF_JOINT`, and whose it is. The person is empty where the frames' names do not say."""

    person: str
    name: str


class FrameNames:
    """Recognises the frames of skeletons.

    Args:
        frame_map: From a frame's name, in any case, to a joint, or to the segment that starts there. An empty name
            leaves the frame out. A `*` in a frame's name, or else its namespace, is the person. ROS4HRI's names apply
            as well, unless the map has both legs.

    Raises:
        InvalidInput: The map names something that is no joint.
    """

    def __init__(self, frame_map: Mapping[str, str]) -> None:
        joints = _joints_of_map(frame_map)
        self._patterns = [(_pattern(frame), joint) for frame, joint in joints.items()]
        self._takes_ros4hri = not set(joints.values()) >= LEG_JOINTS
        self.joint_at = lru_cache(_REMEMBERED_FRAMES)(self._joint_at)

    @property
    def examples(self) -> str:
        """What a skeleton's frames are called, for the user."""
        return "ROS4HRI's names, such as l_knee_<id>" if self._takes_ros4hri else "the names in the map"

    def _joint_at(self, frame: str) -> Joint | None:
        for pattern, joint in self._patterns:
            if match := pattern.fullmatch(frame):
                person = match.groupdict().get("id") or match["namespace"] or ""
                return Joint(person, joint) if joint else None
        match = _ROS4HRI_FRAME.fullmatch(frame) if self._takes_ros4hri else None
        if match and not _PART_OF_A_ROBOT.fullmatch(match[2]):
            return Joint(match[2], ROS4HRI[match[1]])
        return None


def are_our_own(frames: Iterable[str]) -> bool:
    """Tell whether the frames of one message are those of kinodyn's URDF, and so its output."""
    return any(frame.endswith(_OUR_LINK) for frame in frames)


def _pattern(frame: str) -> re.Pattern[str]:
    before, wildcard, after = frame.strip().lstrip("/").partition(ANYONE)
    person = "(?P<id>[^/]+)" if wildcard else ""
    return re.compile(f"(?:(?P<namespace>.*)/)?{re.escape(before)}{person}{re.escape(after)}", re.IGNORECASE)


def _joints_of_map(frame_map: Mapping[str, str]) -> dict[str, str]:
    """Return the joint of each frame, which is empty for one that is not used."""
    targets = {frame: re.sub(r"[\s-]+", "_", (name or "").strip().lower()) for frame, name in frame_map.items()}
    joint_of_name = dict.fromkeys(("", *SEGMENTS), "")
    joint_of_name |= {landmark: joint for joint, landmark in LANDMARK_OF_JOINT.items()}
    joint_of_name |= {segment: joint for joint, segment in SEGMENT_OF_JOINT.items()}
    joint_of_name |= {joint: joint for joint in LANDMARK_OF_JOINT}
    for side in SIDES:
        if f"{side}_upper_arm" in targets.values():
            joint_of_name[f"{side}_shoulder"] = ""  # among segments, this is the collar bone

    for frame, name in targets.items():
        if name not in joint_of_name:
            raise InvalidInput(
                f"the map calls the frame {frame!r} {frame_map[frame]!r}, which is no joint; use one of "
                f"{', '.join(LANDMARK_OF_JOINT)}"
            )
    return {frame: joint_of_name[name] for frame, name in targets.items()}
