"""The people in a BVH file, each under a root of their own or all under one."""

import numpy as np

from kinodyn.formats.bvh.hierarchy import Hierarchy
from kinodyn.motion.animation.armature import ROOT, Armature
from kinodyn.motion.animation.parts import REQUIRED, find_parts
from kinodyn.motion.animation.people import choose_person


def one_person(hierarchy: Hierarchy, person: str | None) -> tuple[Hierarchy, list[int]]:
    """Cut a hierarchy down to the joints that move one person. Return it, and its columns of the motion.

    Args:
        hierarchy: The file's.
        person: The name of their topmost joint or its prefix before a colon, or a number from 1.
    """
    armature = hierarchy.armature
    tops = _tops(armature, ROOT) or [ROOT]
    names = [armature.names[top].partition(":")[0] for top in tops]
    top = tops[choose_person(names, person)]

    joints = sorted({*armature.lineage(top), *armature.subtree(top)})
    columns = [column for column, channel in enumerate(hierarchy.channels) if channel.joint in joints]
    channels = [hierarchy.channels[column] for column in columns]
    renumbered = [channel._replace(joint=joints.index(channel.joint)) for channel in channels]
    return Hierarchy(armature.only(joints), renumbered), columns


def _tops(armature: Armature, joint: int) -> list[int]:
    """Return, for each person at or below a joint, the topmost joint that holds nobody else."""
    parts = find_parts(armature.only(armature.subtree(joint)))
    if not parts.keys() >= set(REQUIRED):
        return []
    below = [top for child in np.flatnonzero(armature.parents == joint) for top in _tops(armature, int(child))]
    return below if len(below) > 1 or (below and not armature.names[joint]) else [joint]
