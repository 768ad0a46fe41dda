"""The HIERARCHY section of a BVH file."""

import re

import numpy as np

from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.armature import Rig

MAX_JOINTS = 1000
MAX_DEPTH = 100

_STATEMENT = re.compile(
    r"""\ ?(?:
        (?P<kind>ROOT|JOINT|End\ Site)\ ?(?P<name>[^{}]{0,200})\{
        | OFFSET\ (?P<offset>[^ {}]+\ [^ {}]+\ [^ {}]+)
        | CHANNELS\ (?P<count>\d{1,2})(?P<channels>(?:\ [XYZ](?:position|rotation|scale)){0,9})
        | \}
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def parse_hierarchy(text: str) -> tuple[Rig, list[tuple[int, str]]]:
    """Return the rig, and for each column of the motion its joint and its channel, such as "xrotation"."""
    text, at = " ".join(text.split()), 0
    names: list[str] = []
    columns: list[tuple[int, str]] = []
    parents, offsets, open_joints = [], {}, [-1]
    while at < len(text):
        statement, joint = _STATEMENT.match(text, at), open_joints[-1]
        if statement is None or (joint < 0 and not statement["kind"]):
            raise Malformed(f"its hierarchy makes no sense at {text[at : at + 40].strip()!r}")
        at = statement.end()
        if statement["kind"]:
            if joint < 0 and names:
                raise Malformed("it holds more than one skeleton; export one person to a file")
            open_joints.append(len(names))
            names.append("" if statement["kind"].lower() == "end site" else statement["name"].strip())
            parents.append(joint)
            if len(names) > MAX_JOINTS or len(open_joints) > MAX_DEPTH + 1:
                raise Malformed(f"its hierarchy is past the limit of {MAX_JOINTS} joints, {MAX_DEPTH} deep")
        elif statement["offset"]:
            offsets[joint] = _offset(statement["offset"])
        elif statement["count"]:
            channels = [(joint, channel) for channel in statement["channels"].lower().split()]
            if len(channels) != int(statement["count"]) or any(owner == joint for owner, _ in columns):
                raise Malformed(f"the CHANNELS of {names[joint]!r} are miscounted or given twice")
            columns += channels
        elif open_joints.pop() not in offsets:
            raise Malformed(f"{names[joint] or 'an End Site'} has no OFFSET")
    if len(open_joints) > 1 or not columns:
        raise Malformed("its hierarchy is incomplete: a brace is not closed, or it has no channel")
    return Rig(tuple(names), np.array(parents), np.array([offsets[j] for j in range(len(names))])), columns


def _offset(text: str) -> list[float]:
    try:
        numbers = [float(number) for number in text.replace(",", ".").split()]
        if all(abs(number) < 1e9 for number in numbers):
            return numbers
    except ValueError:
        pass
    raise Malformed(f"OFFSET {text[:60]} is not three numbers")
