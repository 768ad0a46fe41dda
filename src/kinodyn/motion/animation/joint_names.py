"""How animation tools name the joints of a human skeleton."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

SIDES = ("right", "left")
MIDLINE = ""

LEG_SPELLINGS = {
    "upper_leg": ("upleg", "upperleg", "thigh", "thighbend", "femur", "legupper", "hip", "leg"),
    "lower_leg": ("lowleg", "lowerleg", "knee", "shin", "calf", "shank", "tibia", "leg"),
    "foot": ("ankle", "foot"),
    "toe": ("toebase", "toe", "toes", "toe0", "ball", "forefoot", "foot"),
}
"""The names of the joint at which each segment starts, from the trunk outwards.

Earlier spellings win, so "foot" is the toe where something is called "ankle". A knee or an elbow may have any name.
"""

ARM_SPELLINGS = {
    "upper_arm": ("uparm", "upperarm", "humerus", "shldr", "shldrbend", "armupper", "arm", "shoulder"),
    "forearm": ("forearm", "forearmbend", "lowarm", "lowerarm", "elbow", "radius"),
    "hand": ("wrist", "hand"),
}
"""The same for an arm. "shoulder" is the upper arm only where nothing is called "arm"."""

HEAD_SPELLINGS = ("head", "skull", "neck")

_SHARE_WITH_A_TAG = 0.9  # of the joints; a word such as "hand" comes nowhere near
_FEWEST_WITH_A_TAG = 10

_NAMESPACE_END = re.compile(r"[:|]")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_EXPORTERS_TAG = re.compile(r"(mixamorig|bip|character|skeleton|rig|def|cc|joint|jnt|bone|b|m|f|avg)\d*")


class JointName(NamedTuple):
    """A joint's name, without what differs between exporters.

    Attributes:
        side: One of `SIDES`, or `MIDLINE`.
        spelling: The rest, in lower case and without punctuation.
    """

    side: str
    spelling: str


@lru_cache(maxsize=16)
def parse_joint_names(names: tuple[str, ...]) -> tuple[JointName, ...]:
    """Parse a skeleton's names, without any word that nearly all of them carry, such as a character's name."""
    counts = Counter(word for name in names for word in set(_words(name)))
    named = sum(map(bool, names))
    tags = {word for word, count in counts.items() if count > max(_SHARE_WITH_A_TAG * named, _FEWEST_WITH_A_TAG)}
    return tuple(parse_joint_name(name, tags) for name in names)


def parse_joint_name(name: str, tags: Collection[str] = ()) -> JointName:
    """Split off the side: "mixamorig:LeftUpLeg" and "upleg_l" both give "left" and "upleg"."""
    words = [word for word in _words(name) if word not in tags and not _EXPORTERS_TAG.fullmatch(word)]

    # The side is a word of its own. The part follows it, or else comes before it.
    for side in SIDES:
        for index, word in enumerate(words):
            if word in (side, side[0]):
                following = words[index + 1 :]
                is_only_numbered = all(word.isdecimal() for word in following)
                part = words[:index] + following if is_only_numbered else following
                return JointName(side, "".join(part))

    # The side runs into the part, as in "lfemur" and "LEFTARM".
    whole = "".join(words)
    for side in SIDES:
        for mark in (side, side[0]):
            if whole.startswith(mark):
                return JointName(side, whole.removeprefix(mark))

    if words and words[-1] in HEAD_SPELLINGS:
        return JointName(MIDLINE, words[-1])
    return JointName(MIDLINE, whole)


def _words(name: str) -> list[str]:
    """Split a name into words in lower case, without its namespace."""
    return [word.lower() for word in _WORD.findall(_NAMESPACE_END.split(name)[-1])]
