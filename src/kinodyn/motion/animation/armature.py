"""An animation skeleton, and which of its joints are which parts of the body."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.errors import UnusableMotion
from kinodyn.motion.spatial import compose, plus, quaternion_at, rotate, store, vector_at

SIDES = ("right", "left")

# Each joint goes by the segment that starts there. Earlier spellings win: "shoulder" is the upper
# arm only where nothing is called "arm", and "foot" is the toe where something is called "ankle".
_SPELLINGS = {
    "upper_leg": ("upleg", "upperleg", "thigh", "thighbend", "femur", "hip"),
    "lower_leg": ("lowleg", "lowerleg", "knee", "shin", "calf", "shank", "tibia", "leg"),
    "foot": ("ankle", "foot"),
    "toe": ("toebase", "toe", "toes", "toe0", "ball", "forefoot", "foot"),
    "upper_arm": ("uparm", "upperarm", "humerus", "shldr", "shldrbend", "arm", "shoulder"),
    "forearm": ("forearm", "forearmbend", "lowarm", "lowerarm", "elbow", "radius"),
    "hand": ("wrist", "hand"),
}
_LIMBS = (("upper_leg", "lower_leg", "foot", "toe"), ("upper_arm", "forearm", "hand"))
_HEAD = ("head", "skull", "neck")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_NOISE = re.compile(r"(mixamorig|bip|character|skeleton|rig|def|cc|joint|jnt|bone|b|m|f|avg)\d*")


@dataclass(frozen=True, eq=False)
class Rig:
    """A tree of joints, each after its parent, in a file's own axes and unit.

    Attributes:
        names: Empty for the bare end of a bone.
        parents: -1 for the root, which comes first.
        offsets: Each joint's place in its parent's frame, shape (j, 3).
    """

    names: tuple[str, ...]
    parents: np.ndarray
    offsets: np.ndarray

    def pose(self, roots: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return every joint's position (n, j, 3) and xyzw orientation (n, j, 4) in the file's world.

        Args:
            roots: The root's position, shape (n, 3).
            turns: Each joint's orientation in its parent's frame, shape (n, j, 4).
        """
        positions, orientations = np.empty((*turns.shape[:2], 3)), np.array(turns, dtype=float, order="C")
        positions[:, 0] = roots
        _chain(self.parents, np.ascontiguousarray(self.offsets), positions, orientations)
        return positions, orientations

    def lineage(self, joint: int) -> list[int]:
        """Return the joints from the root down to this one."""
        joints = [joint]
        while joints[-1]:
            joints.append(int(self.parents[joints[-1]]))
        return joints[::-1]

    def fork(self, a: int, b: int) -> int:
        """Return the last joint that two joints both descend from."""
        return max(set(self.lineage(a)) & set(self.lineage(b)))

    def tip(self, joint: int) -> int | None:
        """Return the joint's farthest child, if it has one that lies apart from it."""
        lengths = np.linalg.norm(self.offsets, axis=1) * (self.parents == joint)
        return int(lengths.argmax()) if lengths.max() > 1e-6 * np.abs(self.offsets[1:]).max() else None

    @cached_property
    def parts(self) -> dict[str, int]:
        """The joints of the limbs and the head, by segment name. Toes may be absent."""
        by_name: dict[tuple[str, str], int] = {}
        for joint, name in enumerate(self.names):
            by_name.setdefault(_split_name(name), joint)
        parts, missing = {}, []
        for side, limb in ((side, limb) for side in SIDES for limb in _LIMBS):
            above = 0
            for part in limb:
                named = (by_name.get((side, spelling), 0) for spelling in _SPELLINGS[part])
                below = [joint for joint in named if above in self.lineage(joint)[:-1]]
                if below:
                    parts[f"{side}_{part}"] = above = below[0]
                elif part == "hand" and above and (end := self.tip(above)):
                    parts[f"{side}_hand"] = end
                elif part != "toe":
                    missing.append(f"{side} {part.replace('_', ' ')}")
        heads = [by_name["", name] for name in _HEAD if ("", name) in by_name]
        if missing or not heads:
            found = ", ".join([name for name in self.names if name][:80])
            raise UnusableMotion(
                f"the skeleton has no joint for: {', '.join(missing + ['head'] * (not heads))}. It has: "
                f"{found}. Ground forces need a whole human body, named as Xsens, CMU, LAFAN1 or Mixamo do"
            )
        return parts | {"head": heads[0]}


def _split_name(name: str) -> tuple[str, str]:
    """Return the side and the rest: "mixamorig:LeftUpLeg" and "upleg_l" both give left, upleg."""
    words = [word.lower() for word in _WORD.findall(re.split(r"[:|]", name)[-1])]
    words = [word for word in words if not _NOISE.fullmatch(word)]
    for side in SIDES:
        for at, word in enumerate(words):
            if word in (side, side[0]):
                return side, "".join(words[at + 1 :] or words[:at])
    rest = "".join(words)
    for side in SIDES:
        for prefix in (side, side[0]):
            if rest.startswith(prefix):  # "lfemur", "LEFTARM"
                return side, rest.removeprefix(prefix)
    return "", words[-1] if words and words[-1] in _HEAD else rest


@kernel
def _chain(parents: np.ndarray, offsets: np.ndarray, positions: np.ndarray, turns: np.ndarray) -> None:
    for frame in range(len(turns)):
        places, poses = positions[frame], turns[frame]
        for joint in range(1, len(parents)):
            parent = quaternion_at(poses, parents[joint])
            reach = rotate(parent, vector_at(offsets, joint))
            store(places, joint, plus(vector_at(places, parents[joint]), reach, 1.0))
            store(poses, joint, compose(parent, quaternion_at(poses, joint)))
