"""An animation skeleton, and which of its joints are which parts of the body."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.joint_names import SIDES
from kinodyn.motion.animation.parts import REQUIRED, find_parts
from kinodyn.motion.kinematics import LocalPose, WorldPose, forward_kinematics

ROOT = 0
"""The index of the first joint."""

NOT_A_PERSON = "the skeleton's trunk and legs do not have a person's proportions"

_SHORTEST_BONE = 1e-6  # of the largest offset
_NAMES_IN_A_MESSAGE = 80


@dataclass(frozen=True, eq=False)
class Armature:
    """A tree of j joints, each after its parent, in a file's own axes and unit.

    Attributes:
        names: Empty for the bare end of a bone.
        parents: -1 for the root, which comes first. Shape (j,).
        offsets: Each joint's position in its parent's frame, shape (j, 3).
        sides_exchanged: Whether the joints that are named left are those on the right, and the reverse.
    """

    names: tuple[str, ...]
    parents: np.ndarray
    offsets: np.ndarray
    sides_exchanged: bool = False

    def place(self, poses: LocalPose) -> WorldPose:
        """Return every joint's position and orientation in the file's world, for stacked frames."""
        return forward_kinematics(self.parents, self.offsets, poses)

    def lineage(self, joint: int) -> list[int]:
        """Return the joints from the root down to this one."""
        upwards = [joint]
        while upwards[-1] != ROOT:
            upwards.append(int(self.parents[upwards[-1]]))
        return upwards[::-1]

    def subtree(self, joint: int) -> list[int]:
        """Return a joint and all that descend from it, in order."""
        members = {joint}
        for child in range(joint + 1, len(self.names)):
            if self.parents[child] in members:
                members.add(child)
        return sorted(members)

    def only(self, joints: list[int]) -> "Armature":
        """Return the tree that some joints form, given in order."""
        parents = np.searchsorted(joints, self.parents[joints])
        parents[ROOT] = -1
        names = tuple(self.names[joint] for joint in joints)
        return Armature(names, parents, self.offsets[joints], self.sides_exchanged)

    @cached_property
    def rest_positions(self) -> np.ndarray:
        """Each joint's position at zero angles, shape (j, 3)."""
        positions = self.offsets.copy()
        for joint in range(ROOT + 1, len(positions)):
            positions[joint] += positions[self.parents[joint]]
        return positions

    def is_negligible(self, vector: np.ndarray) -> bool:
        """Tell whether a vector is so much shorter than the bones that it has no direction but for rounding."""
        largest_offset = np.abs(self.offsets[ROOT + 1 :]).max(initial=0.0)
        return bool(np.linalg.norm(vector) <= _SHORTEST_BONE * largest_offset)

    def fork(self, one: int, other: int) -> int:
        """Return the last joint that two joints both descend from."""
        return max(set(self.lineage(one)) & set(self.lineage(other)))

    def tip(self, joint: int) -> int | None:
        """Return the joint's farthest child, if it has one that lies apart from it."""
        children = np.flatnonzero(self.parents == joint)
        if not len(children):
            return None
        farthest = int(children[np.linalg.norm(self.offsets[children], axis=1).argmax()])
        return None if self.is_negligible(self.offsets[farthest]) else farthest

    @cached_property
    def parts(self) -> dict[str, int]:
        """The joints at which the limbs' segments and the head start, by segment name.

        Toes may be absent. Without a head or a neck, the chest stands for the head.

        Raises:
            UnusableMotion: Any other of them is absent.
        """
        parts = find_parts(self)
        missing = [segment.replace("_", " ") for segment in REQUIRED if segment not in parts]
        if missing:
            names = ", ".join([name for name in self.names if name][:_NAMES_IN_A_MESSAGE])
            raise UnusableMotion(
                f"the skeleton has no joint for: {', '.join(missing)}. It has: {names}. "
                "Ground forces need both legs and both arms, named as Xsens, CMU, LAFAN1 or Mixamo do"
            )
        parts.setdefault("head", self.fork(parts["right_upper_arm"], parts["left_upper_arm"]))
        return parts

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
