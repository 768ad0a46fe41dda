"""An animation skeleton, and which of its joints are which parts of the body."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.joint_names import (
    ARM_SPELLINGS,
    HEAD_SPELLINGS,
    LEG_SPELLINGS,
    MIDLINE,
    SIDES,
    JointName,
    parse_joint_name,
)
from kinodyn.motion.kinematics import LocalPose, WorldPose, forward_kinematics

ROOT = 0
"""The index of the first joint."""

NOT_A_PERSON = "the skeleton's trunk and legs do not have a person's proportions"

_SHORTEST_BONE = 1e-6  # of the largest offset; a shorter one has no direction but for rounding
_NAMES_IN_A_MESSAGE = 80


@dataclass(frozen=True, eq=False)
class Armature:
    """A tree of j joints, each after its parent, in a file's own axes and unit.

    Attributes:
        names: Empty for the bare end of a bone.
        parents: -1 for the root, which comes first. Shape (j,).
        offsets: Each joint's position in its parent's frame, shape (j, 3).
    """

    names: tuple[str, ...]
    parents: np.ndarray
    offsets: np.ndarray

    def place(self, poses: LocalPose) -> WorldPose:
        """Return every joint's position and orientation in the file's world, for stacked frames."""
        return forward_kinematics(self.parents, self.offsets, poses)

    def lineage(self, joint: int) -> list[int]:
        """Return the joints from the root down to this one."""
        upwards = [joint]
        while upwards[-1] != ROOT:
            upwards.append(int(self.parents[upwards[-1]]))
        return upwards[::-1]

    def fork(self, one: int, other: int) -> int:
        """Return the last joint that two joints both descend from."""
        return max(set(self.lineage(one)) & set(self.lineage(other)))

    def tip(self, joint: int) -> int | None:
        """Return the joint's farthest child, if it has one that lies apart from it."""
        is_child = self.parents == joint
        distances = np.linalg.norm(self.offsets, axis=1) * is_child
        largest_offset = np.abs(self.offsets[ROOT + 1 :]).max()
        if distances.max() > _SHORTEST_BONE * largest_offset:
            return int(distances.argmax())
        return None

    @cached_property
    def parts(self) -> dict[str, int]:
        """The joints at which the limbs' segments and the head start, by segment name. Toes may be absent.

        Raises:
            UnusableMotion: Any other of them is absent.
        """
        return _find_parts(self)

    def pair(self, part: str) -> list[int]:
        """Return the right and the left joint of a part such as "foot"."""
        return [self.parts[f"{side}_{part}"] for side in SIDES]

    @cached_property
    def pelvis(self) -> int:
        """The joint from which the legs branch."""
        return self.fork(self.parts["right_upper_leg"], self.parts["left_upper_leg"])

    @property
    def chest(self) -> int:
        """The joint from which the arms branch."""
        return self.fork(self.parts["right_upper_arm"], self.parts["left_upper_arm"])

    def spine_above(self, joint: int) -> list[int]:
        """Return the joints up to the head, from just above where the line to `joint` branches off."""
        head = self.parts["head"]
        to_head = self.lineage(head)
        branch = to_head.index(self.fork(joint, head))
        return to_head[branch + 1 :]


def _find_parts(armature: Armature) -> dict[str, int]:
    joint_named: dict[JointName, int] = {}
    for joint, name in enumerate(armature.names):
        joint_named.setdefault(parse_joint_name(name), joint)

    parts: dict[str, int] = {}
    required = []
    for side in SIDES:
        for limb in (LEG_SPELLINGS, ARM_SPELLINGS):
            parts |= _find_limb(armature, joint_named, side, limb)
            required += [f"{side}_{part}" for part in limb if part != "toe"]

    required.append("head")
    for spelling in HEAD_SPELLINGS:
        head = joint_named.get(JointName(MIDLINE, spelling))
        if head is not None:
            parts.setdefault("head", head)

    missing = [segment.replace("_", " ") for segment in required if segment not in parts]
    if missing:
        names = [name for name in armature.names if name]
        raise UnusableMotion(
            f"the skeleton has no joint for: {', '.join(missing)}. It has: {', '.join(names[:_NAMES_IN_A_MESSAGE])}. "
            "Ground forces need a whole human body, named as Xsens, CMU, LAFAN1 or Mixamo do"
        )
    return parts


def _find_limb(
    armature: Armature, joint_named: Mapping[JointName, int], side: str, limb: Mapping[str, tuple[str, ...]]
) -> dict[str, int]:
    """Find a limb's joints by their names, from the trunk outwards, each beyond the one before it."""
    found = {}
    previous = ROOT
    for part, spellings in limb.items():
        names = [JointName(side, spelling) for spelling in spellings]
        candidates = [joint_named[name] for name in names if name in joint_named]
        beyond = [joint for joint in candidates if joint != previous and previous in armature.lineage(joint)]
        joint = beyond[0] if beyond else None
        if joint is None and part == "hand" and previous != ROOT:
            joint = armature.tip(previous)  # the bare end of the forearm
        if joint is not None:
            found[f"{side}_{part}"] = joint
            previous = joint
    return found
