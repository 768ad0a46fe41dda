"""Laying the 23 segments over a rig that stands in its T-pose."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.compiled import kernel
from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import SIDES, Rig
from kinodyn.motion.spatial import compose, cross, dot, normalised, plus, quaternion_at, rotate, store, vector_at

_TEMPLATE = Skeleton.from_height(1.0)
_SPINE = slice(0, INDEX["head"] + 1)
_NECK = INDEX["neck"]
_C7_ABOVE_SHOULDERS = 0.07  # in leg lengths


@dataclass(frozen=True, eq=False)
class Binding:
    """How each segment follows a rig's joints. Lengths are in the rig's unit.

    Attributes:
        skeleton: The rig's own limbs. Its spine is the rig's only where that is Xsens's; other rigs
            divide theirs at will, so it takes average proportions between the hips and C7.
        carriers: The joint that turns each segment, shape (23,).
        turns: From each segment's frame to that joint's, xyzw, shape (23, 4).
        holders: The joint that holds the point where each segment should start, shape (23,).
        anchors: Those points, in their joints' frames, shape (23, 3).
    """

    skeleton: Skeleton
    carriers: np.ndarray
    turns: np.ndarray
    holders: np.ndarray
    anchors: np.ndarray

    @classmethod
    def to_rig(cls, rig: Rig, t_pose: np.ndarray, axes: np.ndarray) -> Self:
        """Bind to a rig, given what `find_t_pose` returns."""
        carriers = np.array([rig.parts.get(name, -1) for name in SEGMENTS])
        spine = rig.lineage(rig.parts["head"])
        pelvis = rig.fork(*(rig.parts[f"{side}_upper_leg"] for side in SIDES))
        chest = rig.fork(*(rig.parts[f"{side}_upper_arm"] for side in SIDES))
        spine = [pelvis, *spine[spine.index(rig.fork(pelvis, spine[-1])) + 1 :]]
        for side in SIDES:
            carriers[INDEX[f"{side}_shoulder"]] = rig.parents[rig.parts[f"{side}_upper_arm"]]
        origins = t_pose[carriers]
        origins[0] = _middle(origins, "upper_leg")

        if is_xsens := len(spine) == 7 and rig.names[spine[4]].lower().endswith(("chest4", "t8")):
            carriers[_SPINE], origins[1 : _SPINE.stop] = spine, t_pose[spine[1:]]
            holders, targets = carriers.copy(), origins.copy()
        else:
            targets = origins.copy()
            targets[_SPINE] = _spine_points(origins, t_pose[spine])
            holders = carriers.copy()
            holders[_SPINE] = _joints_below(spine, t_pose, targets[_SPINE])
            carriers[1 : _NECK + 1] = _joints_below(spine, t_pose, (targets[1:6] + targets[2:7]) / 2.0)
            carriers[0] = holders[0] = pelvis
            carriers[INDEX["t8"]] = chest
            _stand_trunk_upright(origins, targets)

        ends = _extremities(rig, t_pose, origins, carriers, is_xsens)
        offsets = origins - origins[PARENTS]
        offsets[0] = 0.0
        holders = np.where(holders < 0, carriers, holders)
        anchors = np.einsum("sij,sj->si", axes[holders], targets - t_pose[holders])
        turns = Rotation.from_matrix(axes[carriers]).as_quat()
        return cls(Skeleton(offsets, *ends), carriers, turns, holders, anchors)

    def follow(self, positions: np.ndarray, orientations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the segments' positions and orientations, from the joints' as `Rig.pose` gives them."""
        origins, turns = (np.empty((len(positions), len(SEGMENTS), size)) for size in (3, 4))
        binding = self.skeleton.offsets, self.carriers, self.turns, self.holders, self.anchors
        _follow(*binding, positions, orientations, origins, turns)
        return origins, turns


def _middle(origins: np.ndarray, part: str) -> np.ndarray:
    return (origins[INDEX[f"right_{part}"]] + origins[INDEX[f"left_{part}"]]) / 2.0


def _spine_points(origins: np.ndarray, spine: np.ndarray) -> np.ndarray:
    """Space the pelvis, the vertebrae and the head along the line from the hips through C7."""
    hips = origins[0]
    leg = hips[2] - _middle(origins, "foot")[2]
    expected = _middle(origins, "upper_arm") + np.array([0.0, 0.0, _C7_ABOVE_SHOULDERS * leg])
    if not 0.3 * leg < expected[2] - hips[2] < 1.5 * leg:
        raise UnusableMotion("the skeleton's trunk and legs do not have a person's proportions")
    c7 = spine[np.abs(spine[:, 2] - expected[2]).argmin()]
    c7 = c7 if abs(c7[2] - expected[2]) < _C7_ABOVE_SHOULDERS * leg else expected
    heights = _TEMPLATE.t_pose[_SPINE, 2] - _TEMPLATE.t_pose[0, 2]
    return hips + np.outer(heights / heights[_NECK], c7 - hips)


def _joints_below(spine: list[int], t_pose: np.ndarray, points: np.ndarray) -> list[int]:
    """Return the joint of the spine whose bone passes each point's height."""
    margin = 1e-4 * np.ptp(points[:, 2])
    return [max([spine[0], *(j for j in spine if t_pose[j, 2] <= z + margin)]) for z in points[:, 2]]


def _stand_trunk_upright(origins: np.ndarray, targets: np.ndarray) -> None:
    """Put the spine straight above the hips, as the inertia tables have it, and the arms with it."""
    origins[_SPINE] = origins[0]
    origins[_SPINE, 2] += np.linalg.norm(targets[_SPINE] - targets[0], axis=1)
    origins[_SPINE.stop : INDEX["right_upper_leg"]] += origins[_NECK] - targets[_NECK]


def _extremities(
    rig: Rig, t_pose: np.ndarray, origins: np.ndarray, carriers: np.ndarray, is_xsens: bool
) -> tuple[np.ndarray, ...]:
    """Return the head's top, the fingertip, the heel and the toe's tip, and add toes that are absent."""
    ankle_to_c7 = origins[_NECK, 2] - _middle(origins, "foot")[2]
    average = _TEMPLATE.scaled(ankle_to_c7 / (_TEMPLATE.t_pose[_NECK, 2] + _TEMPLATE.heel[2]))
    usual_toe = average.offsets[INDEX["right_toe"]]
    for side in SIDES:
        foot, toe = INDEX[f"{side}_foot"], INDEX[f"{side}_toe"]
        if carriers[toe] < 0 or origins[toe, 0] - origins[foot, 0] < 0.4 * usual_toe[0]:
            carriers[toe], origins[toe] = carriers[foot], origins[foot] + usual_toe

    def end(segment: str, usual: np.ndarray) -> np.ndarray:
        """Return where a bone ends in the rig, if that is near the usual place."""
        joint = rig.tip(carriers[INDEX[segment]])
        own = usual if joint is None else t_pose[joint] - origins[INDEX[segment]]
        return own if np.linalg.norm(own - usual) < 0.6 * np.linalg.norm(usual) else usual

    toe_tip = end("right_toe", average.toe_tip) * [1.0, 0.0, 1.0]
    toe_level = (_middle(origins, "toe") - _middle(origins, "foot"))[2]
    if not is_xsens or toe_tip[2] > 0.3 * average.toe_tip[2]:
        # Only Xsens ends its toes on the sole. Others put the joint anywhere from there to 2 cm above.
        toe_tip[2] = np.clip(average.heel[2] - toe_level, average.toe_tip[2], 0.2 * average.toe_tip[2])
    heel = np.array([average.heel[0], 0.0, toe_level + toe_tip[2]])
    if is_xsens:
        return end("head", average.head_top), end("right_hand", average.fingertip), heel, toe_tip
    return average.head_top, average.fingertip, heel, toe_tip


@kernel
def _follow(
    offsets: np.ndarray,
    carriers: np.ndarray,
    turns: np.ndarray,
    holders: np.ndarray,
    anchors: np.ndarray,
    joint_positions: np.ndarray,
    joint_orientations: np.ndarray,
    positions: np.ndarray,
    orientations: np.ndarray,
) -> None:
    for frame in range(len(positions)):
        places, poses = joint_positions[frame], joint_orientations[frame]
        origins, segments = positions[frame], orientations[frame]
        for segment in range(len(offsets)):
            parent = PARENTS[segment]
            if segment:
                reach = rotate(quaternion_at(segments, parent), vector_at(offsets, segment))
                origin = plus(vector_at(origins, parent), reach, 1.0)
            else:
                reach = rotate(quaternion_at(poses, holders[0]), vector_at(anchors, 0))
                origin = plus(vector_at(places, holders[0]), reach, 1.0)
            turn = compose(quaternion_at(poses, carriers[segment]), quaternion_at(turns, segment))
            if 0 < segment <= _NECK:  # a vertebra aims at the next one's point on the rig
                holder = holders[segment + 1]
                reach = rotate(quaternion_at(poses, holder), vector_at(anchors, segment + 1))
                wanted = plus(plus(vector_at(places, holder), reach, 1.0), origin, -1.0)
                bone = rotate(turn, vector_at(offsets, segment + 1))
                x, y, z = cross(bone, wanted)
                w = np.sqrt(dot(bone, bone) * dot(wanted, wanted)) + dot(bone, wanted)
                turn = compose(normalised((x, y, z, w + 1e-30)), turn)
            store(origins, segment, origin)
            store(segments, segment, turn)
