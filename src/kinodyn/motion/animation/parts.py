"""Which joints of an armature are which parts of the body, among whatever helper joints it has."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from kinodyn.motion.animation.joint_names import (
    ARM_SPELLINGS,
    HEAD_SPELLINGS,
    LEG_SPELLINGS,
    MIDLINE,
    SIDES,
    parse_joint_names,
)

if TYPE_CHECKING:
    from kinodyn.motion.animation.armature import Armature

REQUIRED = tuple(f"{side}_{part}" for side in SIDES for part in (*LEG_SPELLINGS, *ARM_SPELLINGS) if part != "toe")
"""The segments without whose joints an armature is no person."""

_OTHER_SIDE = dict(zip(SIDES, reversed(SIDES), strict=True))
_DIGITS = "0123456789"


def find_parts(armature: Armature) -> dict[str, int]:
    """Return the joints at which the limbs' segments and the head start, by segment name, as far as it has them."""
    parts: dict[str, int] = {}
    for side in SIDES:
        named_side = _OTHER_SIDE[side] if armature.sides_exchanged else side
        for spellings in (LEG_SPELLINGS, ARM_SPELLINGS):
            limb = _find_limb(armature, named_side, spellings)
            parts |= {f"{side}_{part}": joint for part, joint in limb.items()}
    if heads := _joints_named(armature, MIDLINE, HEAD_SPELLINGS):
        parts["head"] = heads[0]
    return parts


def _find_limb(armature: Armature, side: str, spellings: dict[str, tuple[str, ...]]) -> dict[str, int]:
    """Find a limb's joints from the trunk outwards, each beyond the one before it."""
    first, middle, last, *_ = spellings
    found: dict[str, int] = {}
    for part, words in spellings.items():
        candidates = _joints_named(armature, side, words)
        if found:
            previous = max(found.values())
            candidates = [joint for joint in candidates if previous in armature.lineage(joint)[:-1]]
        else:
            twins = _joints_named(armature, _OTHER_SIDE[side], words)
            ends = _joints_named(armature, side, spellings[last])
            too_far_out = armature.lineage(ends[0])[-2:] if ends else []
            candidates = [joint for joint in candidates if joint not in too_far_out]
            candidates.sort(key=lambda joint: _is_a_link(armature, joint, twins))
        if candidates:
            found[part] = candidates[0]

    if first in found and last in found and middle not in found:
        halfway = _halfway(armature, found[first], found[last])
        if halfway is not None:
            found[middle] = halfway
    if last == "hand" and last not in found and middle in found and (tip := armature.tip(found[middle])):
        found[last] = tip  # the bare end of the forearm

    chain = sorted(found, key=found.__getitem__)
    for part, following in pairwise(chain):
        found[part] = _last_of_stack(armature, found[part], found[following])
    return found


def _joints_named(armature: Armature, side: str, words: tuple[str, ...]) -> list[int]:
    """List the joints that have one of some spellings, the likeliest first. Numbered ones, as "thigh01", follow."""
    names = parse_joint_names(armature.names)
    on_side = [(joint, name.spelling) for joint, name in enumerate(names) if name.side == side]
    exact = [joint for word in words for joint, spelling in on_side if spelling == word]
    numbered = [joint for word in words for joint, spelling in on_side if spelling.rstrip(_DIGITS) == word]
    return list(dict.fromkeys(exact + numbered))


def _is_a_link(armature: Armature, joint: int, twins: list[int]) -> bool:
    """Tell whether a joint lies where one of the other side does, so that it only links a limb to the trunk."""
    rest = armature.rest_positions
    return any(armature.is_negligible(rest[joint] - rest[twin]) for twin in twins)


def _halfway(armature: Armature, start: int, end: int) -> int | None:
    """Return the joint between two others that lies farthest from both, if there is any between them."""
    lineage = armature.lineage(end)
    between = lineage[lineage.index(start) + 1 : -1]
    rest = armature.rest_positions
    return max(between, key=lambda joint: np.linalg.norm(rest[[start, end]] - rest[joint], axis=1).min(), default=None)


def _last_of_stack(armature: Armature, joint: int, following: int) -> int:
    """Go on towards the limb's next joint through any that lie in the same place, since the bone turns with all."""
    lineage = armature.lineage(following)
    for helper in lineage[lineage.index(joint) + 1 : -1]:
        if not armature.is_negligible(armature.offsets[helper]):
            break
        joint = helper
    return joint
