"""The HIERARCHY section of a BVH file: the joints, and what each column of the motion means."""

import re
from typing import NamedTuple

import numpy as np

from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.armature import Armature

MAX_JOINTS = 1000
MAX_DEPTH = 100

LARGEST_NUMBER = 1e9
"""No length or angle in a sound file is larger."""

_NO_PARENT = -1
_QUOTED_CHARACTERS = 40
_QUOTED_OFFSET_CHARACTERS = 60

# One statement, in a text whose white space has been reduced to single blanks.
_STATEMENT = re.compile(
    r"""\ ?(?:
        (?P<opening>ROOT|JOINT|End)\ ?(?P<name>[^{}]{0,200})\{
        | OFFSET\ (?P<offset>[^ {}]+\ [^ {}]+\ [^ {}]+)
        | CHANNELS\ (?P<count>\d{1,2})(?P<channels>(?:\ [XYZ](?:position|rotation|scale)){0,9})
        | \}
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


class Channel(NamedTuple):
    """The meaning of one column of the motion.

    Attributes:
        joint: The index of the joint that it moves.
        kind: "position", "rotation" or "scale".
        axis: 0, 1 or 2 for X, Y or Z.
    """

    joint: int
    kind: str
    axis: int


class Hierarchy(NamedTuple):
    """The skeleton of a BVH file, and its channels in the order of the motion's columns."""

    armature: Armature
    channels: list[Channel]


def parse_hierarchy(text: str) -> Hierarchy:
    """Parse what stands between the words HIERARCHY and MOTION, in any case and with any white space.

    Raises:
        Malformed: The text is not complete trees of joints within the limits.
    """
    text = " ".join(text.split())
    tree = _Tree()
    position = 0
    while position < len(text):
        statement = _STATEMENT.match(text, position)
        if statement is None or not (statement["opening"] or tree.open_joints):
            quoted = text[position : position + _QUOTED_CHARACTERS].strip()
            raise Malformed(f"its hierarchy makes no sense at {quoted!r}")
        position = statement.end()

        if statement["opening"]:
            is_end_site = statement["opening"].lower() == "end"  # some exporters put a name in the place of "Site"
            tree.open_joint("" if is_end_site else statement["name"].strip())
        elif statement["offset"]:
            tree.set_offset(_parse_offset(statement["offset"]))
        elif statement["count"]:
            tree.add_channels(int(statement["count"]), statement["channels"].lower().split())
        else:
            tree.close_joint()
    return tree.finish()


class _Tree:
    """The hierarchy as far as it has been read. Statements apply to the innermost open joint."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.parents: list[int] = []
        self.offsets: dict[int, list[float]] = {}
        self.channels: list[Channel] = []
        self.open_joints: list[int] = []

    def open_joint(self, name: str) -> None:
        self.parents.append(self.open_joints[-1] if self.open_joints else _NO_PARENT)
        self.open_joints.append(len(self.names))
        self.names.append(name)
        if len(self.names) > MAX_JOINTS or len(self.open_joints) > MAX_DEPTH:
            raise Malformed(f"its hierarchy is past the limit of {MAX_JOINTS} joints, {MAX_DEPTH} deep")

    def set_offset(self, offset: list[float]) -> None:
        self.offsets[self.open_joints[-1]] = offset

    def add_channels(self, count: int, names: list[str]) -> None:
        """Add the columns of a CHANNELS statement, whose names are such as "xrotation"."""
        joint = self.open_joints[-1]
        if len(names) != count or any(channel.joint == joint for channel in self.channels):
            raise Malformed(f"the CHANNELS of {self.names[joint]!r} are miscounted or given twice")
        for name in names:
            self.channels.append(Channel(joint, kind=name[1:], axis="xyz".index(name[0])))

    def close_joint(self) -> None:
        joint = self.open_joints.pop()
        if joint not in self.offsets:
            raise Malformed(f"{self.names[joint] or 'an End Site'} has no OFFSET")

    def finish(self) -> Hierarchy:
        if self.open_joints or not self.channels:
            raise Malformed("its hierarchy is incomplete: a brace is not closed, or it has no channel")
        offsets = np.array([self.offsets[joint] for joint in range(len(self.names))])
        parents = np.array(self.parents)
        if self.parents.count(_NO_PARENT) == 1:
            return Hierarchy(Armature(tuple(self.names), parents, offsets), self.channels)

        # Several roots are joined under a nameless one, which stays at the origin.
        joined = Armature(("", *self.names), np.append(_NO_PARENT, parents + 1), np.vstack([np.zeros(3), offsets]))
        return Hierarchy(joined, [channel._replace(joint=channel.joint + 1) for channel in self.channels])


def _parse_offset(text: str) -> list[float]:
    refusal = Malformed(f"OFFSET {text[:_QUOTED_OFFSET_CHARACTERS]} is not three numbers")
    try:
        offset = [float(number) for number in text.replace(",", ".").split()]
    except ValueError:
        raise refusal from None
    if not all(abs(coordinate) < LARGEST_NUMBER for coordinate in offset):
        raise refusal
    return offset
