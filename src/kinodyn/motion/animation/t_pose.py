"""Finding the T-pose of a rig, whatever its rest pose is.

Most rigs rest in some standing pose, and only their limbs need straightening. Others, such as
LAFAN1's, lay every bone along one axis of its joint's frame, so that zero angles give no human
shape. There the first captured pose tells which of the other axes points sideways.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import SIDES, Rig

_FORWARD, _LEFT, _UP = np.eye(3)
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_USUAL_FOOT_SLOPE = np.radians(21.0)  # from the ankle down to the toe joint, when the sole is flat
_FOOT_SLOPES = np.radians([4.0, 65.0])


def find_t_pose(rig: Rig, first_turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stand a rig in the T-pose, X forward and Z up, with its root at the origin.

    Args:
        rig: The skeleton.
        first_turns: One captured pose as `Rig.pose` takes it, in a Z-up world, shape (j, 4).

    Returns:
        The joints' positions in the rig's unit, shape (j, 3), and the matrices that take the
        T-pose's axes to each joint's own, shape (j, 3, 3).
    """
    places, turns = _posed(rig, np.tile([0.0, 0.0, 0.0, 1.0], (len(rig.names), 1)))
    if at_rest := _stands(rig, places):
        body = _body_axes(rig, places, _middle(rig, places, "upper_arm") - _middle(rig, places, "foot"))
        slope = np.mean(_foot_slopes(rig, places, body[:, 2]))
    else:
        places, turns = _posed(rig, first_turns)
        pelvis = turns[rig.fork(*(rig.parts[f"{side}_upper_leg"] for side in SIDES))]
        trunk = _middle(rig, places, "upper_arm") - _middle(rig, places, "upper_leg")
        body = pelvis @ _body_axes(rig, places @ pelvis, trunk @ pelvis)
        slope = _standing_foot_slope(rig, places)
    bones = _bones(rig, slope if _FOOT_SLOPES[0] < slope < _FOOT_SLOPES[1] else _USUAL_FOOT_SLOPE, at_rest)

    # Each joint starts from its parent's axes, so straightening a bone carries the rest of the limb.
    axes, t_pose = np.empty_like(turns), np.zeros_like(places)
    for joint, parent in enumerate(rig.parents):
        axes[joint] = turns[joint].T @ (turns[parent] @ axes[parent] if joint else body)
        if joint in bones:
            end, direction = bones[joint]
            along = rig.offsets[joint] if end is None else (places[end] - places[joint]) @ turns[joint]
            if np.linalg.norm(along) > 0.0:
                axes[joint] = _straightened(axes[joint], direction, _unit(along), snap=not at_rest)
        if joint:
            t_pose[joint] = t_pose[parent] + rig.offsets[joint] @ axes[parent]
    if at_rest and any(_toe_reach(rig, places, side) @ body[:, 0] < -0.5 for side in SIDES):
        raise UnusableMotion("the skeleton's toes point backwards: it is mirrored, or its sides are swapped")
    return t_pose, axes


def _posed(rig: Rig, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    positions, orientations = rig.pose(np.zeros((1, 3)), turns[None])
    return positions[0], Rotation.from_quat(orientations[0]).as_matrix()


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-300)


def _middle(rig: Rig, places: np.ndarray, part: str) -> np.ndarray:
    return (places[rig.parts[f"right_{part}"]] + places[rig.parts[f"left_{part}"]]) / 2.0


def _across(rig: Rig, places: np.ndarray, part: str) -> np.ndarray:
    return _unit(places[rig.parts[f"left_{part}"]] - places[rig.parts[f"right_{part}"]])


def _stands(rig: Rig, places: np.ndarray) -> bool:
    feet, hips, shoulders = (_middle(rig, places, part) for part in ("foot", "upper_leg", "upper_arm"))
    upright = _unit(hips - feet) @ _unit(shoulders - hips) > 0.8
    square = _across(rig, places, "upper_leg") @ _across(rig, places, "upper_arm") > 0.8
    shanks = [_unit(places[rig.parts[f"{s}_foot"]] - places[rig.parts[f"{s}_lower_leg"]]) for s in SIDES]
    bent = all(_toe_reach(rig, places, s) @ shank < 0.99 for s, shank in zip(SIDES, shanks, strict=True))
    return bool(upright and square and bent)


def _body_axes(rig: Rig, places: np.ndarray, trunk: np.ndarray) -> np.ndarray:
    """Return forward, left and up as columns. Up is the axis nearest to the trunk's direction."""
    left = _across(rig, places, "upper_leg")
    up = _nearest_axis(trunk, apart_from=left)
    left = _unit(left - (left @ up) * up)
    if not left.any():
        raise UnusableMotion("the skeleton's hips are not side by side")
    return np.column_stack([np.cross(left, up), left, up])


def _nearest_axis(vector: np.ndarray, apart_from: np.ndarray) -> np.ndarray:
    axes = _AXES[np.abs(_AXES @ apart_from) < 0.75]
    return axes[np.argmax(axes @ vector)]


def _forefoot(rig: Rig, side: str) -> int | None:
    """Return the toe joint, or else the end of the foot."""
    foot, toe = rig.parts[f"{side}_foot"], rig.parts.get(f"{side}_toe")
    if toe is None:
        return rig.tip(foot)
    end = rig.tip(toe)
    # Some rigs put their "toe" under the ankle, and the whole foot beyond it.
    return end if end and np.linalg.norm(rig.offsets[end]) > 3.0 * np.linalg.norm(rig.offsets[toe]) else toe


def _toe_reach(rig: Rig, places: np.ndarray, side: str) -> np.ndarray:
    foot = rig.parts[f"{side}_foot"]
    return _unit(places[_forefoot(rig, side) or foot] - places[foot])


def _foot_slopes(rig: Rig, places: np.ndarray, up: np.ndarray) -> np.ndarray:
    return np.arcsin(np.clip([-_toe_reach(rig, places, side) @ up for side in SIDES], -1.0, 1.0))


def _standing_foot_slope(rig: Rig, places: np.ndarray) -> float:
    """Return the feet's slope if this pose stands on both or upright over one, and NaN otherwise."""
    slopes = _foot_slopes(rig, places, _UP)
    hips, ankles = (places[[rig.parts[f"{side}_{part}"] for side in SIDES]] for part in ("upper_leg", "foot"))
    legs, lower = hips - ankles, int(ankles[:, 2].argmin())
    level = np.ptp(ankles[:, 2]) < 0.02 * legs[lower, 2]
    if level and _unit(legs.sum(axis=0))[2] > 0.95 and np.ptp(slopes) < np.radians(5.0):
        return float(slopes.mean())
    return float(slopes[lower]) if not level and _unit(legs[lower])[2] > 0.99 else np.nan


def _bones(rig: Rig, slope: float, at_rest: bool) -> dict[int, tuple[int | None, np.ndarray]]:
    """Return, for each joint to straighten, where its bone ends and which way that is in the T-pose.

    A bone without an end goes on along the same axis as its parent's.
    """
    parts = rig.parts
    bones: dict[int, tuple[int | None, np.ndarray]] = {}
    for side, outwards in zip(SIDES, (-_LEFT, _LEFT), strict=True):
        hip, knee, ankle, shoulder, elbow, wrist = (
            parts[f"{side}_{part}"] for part in ("upper_leg", "lower_leg", "foot", "upper_arm", "forearm", "hand")
        )
        bones |= {hip: (knee, -_UP), knee: (ankle, -_UP), shoulder: (elbow, outwards), elbow: (wrist, outwards)}
        if forefoot := _forefoot(rig, side):
            bones[ankle] = forefoot, np.cos(slope) * _FORWARD - np.sin(slope) * _UP
        if not at_rest:
            bones[wrist] = None, outwards
            if toe := parts.get(f"{side}_toe"):
                bones[toe] = rig.tip(toe), _FORWARD
    if not at_rest:
        spine = rig.lineage(parts["head"])
        spine = spine[spine.index(rig.fork(parts["right_upper_leg"], parts["head"])) + 1 :]
        bones |= {joint: (end, _UP) for joint, end in zip(spine, [*spine[1:], None], strict=False)}
    return bones


def _straightened(axes: np.ndarray, direction: np.ndarray, along: np.ndarray, *, snap: bool) -> np.ndarray:
    """Turn `axes` the short way until `direction` falls on `along`; `snap` then squares up the twist."""
    axes = Rotation.align_vectors([along], [axes @ direction])[0].as_matrix() @ axes
    if not snap:
        return axes
    across = _FORWARD if abs(direction[1]) > 0.5 else _LEFT
    square = _nearest_axis(axes @ across, apart_from=along)
    return Rotation.align_vectors([along, square], [direction, across], weights=[np.inf, 1.0])[0].as_matrix()
