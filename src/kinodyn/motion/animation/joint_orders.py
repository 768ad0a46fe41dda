"""Which joint is which in a clip of bare positions, whose columns have no names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput, UnusableMotion

JointOrder = dict[str, int]
"""The column of each joint that is used, by a key of `LANDMARK_OF_JOINT`."""

_SIDES = ("left", "right")
_LEG = ("hip", "knee", "ankle", "toe")
_ARM = ("shoulder", "elbow", "wrist")

LANDMARK_OF_JOINT = {
    "left_hip": "left_hip_centre",
    "left_knee": "left_knee_centre",
    "left_ankle": "left_ankle_centre",
    "left_toe": "left_forefoot",
    "left_shoulder": "left_shoulder_centre",
    "left_elbow": "left_elbow_centre",
    "left_wrist": "left_wrist_centre",
    "right_hip": "right_hip_centre",
    "right_knee": "right_knee_centre",
    "right_ankle": "right_ankle_centre",
    "right_toe": "right_forefoot",
    "right_shoulder": "right_shoulder_centre",
    "right_elbow": "right_elbow_centre",
    "right_wrist": "right_wrist_centre",
    "pelvis": "pelvis_centre",
    # Skeletons disagree on where these two lie, so their places are found as a cluster marker's are.
    "neck": "trunk_cluster",
    "head": "head_cluster",
}
"""The joints that are used, and the landmark as which each is fitted."""


def _order(
    *,
    neck: int,
    head: int,
    left_leg: Sequence[int],
    right_leg: Sequence[int],
    left_arm: Sequence[int],
    right_arm: Sequence[int],
) -> JointOrder:
    """Number a skeleton that starts with its pelvis. A limb's columns go from the trunk outwards."""
    order = {"pelvis": 0, "neck": neck, "head": head}
    order.update(zip([f"left_{joint}" for joint in _LEG], left_leg, strict=True))
    order.update(zip([f"right_{joint}" for joint in _LEG], right_leg, strict=True))
    order.update(zip([f"left_{joint}" for joint in _ARM], left_arm, strict=True))
    order.update(zip([f"right_{joint}" for joint in _ARM], right_arm, strict=True))
    return order


PRESETS = {
    "smpl": _order(
        neck=12,
        head=15,
        left_leg=(1, 4, 7, 10),
        right_leg=(2, 5, 8, 11),
        left_arm=(16, 18, 20),
        right_arm=(17, 19, 21),
    ),
    "smpl-mujoco": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(20, 21, 22),
    ),
    "smplh-mujoco": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(34, 35, 36),
    ),
    "lafan1": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(19, 20, 21),
    ),
    "holosoma-mocap": _order(
        neck=3,
        head=4,
        left_leg=(43, 44, 45, 46),
        right_leg=(47, 48, 49, 50),
        left_arm=(6, 7, 8),
        right_arm=(25, 26, 27),
    ),
    "xsens": _order(
        neck=5,
        head=6,
        left_leg=(19, 20, 21, 22),
        right_leg=(15, 16, 17, 18),
        left_arm=(12, 13, 14),
        right_arm=(8, 9, 10),
    ),
}
"""Where each skeleton keeps the joints that are used. SMPL-H and SMPL-X start as SMPL does."""

_ALIASES = {"smplh": "smpl", "smplx": "smpl", "smpl-h": "smpl", "smpl-x": "smpl", "lafan": "lafan1"}


class _Bone(NamedTuple):
    """A bone between two joints, and the lengths that a person's can have, in lengths of a thigh or shank."""

    start: str
    end: str
    shortest: float
    longest: float


_THIGH = _Bone("hip", "knee", shortest=0.75, longest=1.25)
_SHANK = _Bone("knee", "ankle", shortest=0.75, longest=1.25)
_BONES = (
    _THIGH,
    _SHANK,
    _Bone("ankle", "toe", shortest=0.15, longest=0.6),
    _Bone("shoulder", "elbow", shortest=0.4, longest=1.0),
    _Bone("elbow", "wrist", shortest=0.4, longest=0.9),
)
_LARGEST_STRETCH = 0.2  # in the same unit, from a bone's 10th percentile over time to its 90th
_LARGEST_ASYMMETRY = 0.12  # likewise, between left and right


def find_joint_order(positions: np.ndarray, skeleton: str | Sequence[str | None] | None) -> JointOrder:
    """Find the columns of a clip's joints.

    Args:
        positions: Some frames of the clip, in any unit and axes, shape (k, j, 3).
        skeleton: A key of `PRESETS`, or a name for each joint with None for those not used. With
            None, the one preset that makes a person of these positions.

    Raises:
        InvalidInput: The skeleton is unknown, or none was given and the positions do not tell.
        UnusableMotion: The preset that was given does not make a person of the positions.
    """
    count = positions.shape[1]
    if skeleton is not None and not isinstance(skeleton, str):
        return _order_of_names(skeleton, count)

    fitting = [name for name, order in PRESETS.items() if _is_a_person(positions, order)]
    if skeleton is None:
        if len(fitting) == 1:
            return PRESETS[fitting[0]]
        found = f"fit {' and '.join(fitting)}" if fitting else f"fit none of {', '.join(PRESETS)}"
        raise InvalidInput(f"the clip's {count} joints {found}; give its skeleton")

    name = _ALIASES.get(skeleton.lower(), skeleton.lower())
    if name not in PRESETS:
        raise InvalidInput(f"the skeleton is {skeleton!r}; give one of {', '.join(PRESETS)}")
    if name not in fitting:
        advice = f"they fit {' and '.join(fitting)}" if fitting else "check their order"
        raise UnusableMotion(f"read as {name}, the clip's {count} joints do not have a person's limbs; {advice}")
    return PRESETS[name]


def on_both_sides(positions: np.ndarray, order: JointOrder, joint: str) -> np.ndarray:
    """Pick a joint such as "knee" from positions of shape (n, j, 3): left and then right, shape (n, 2, 3)."""
    return positions[:, [order[f"{side}_{joint}"] for side in _SIDES]]


def _order_of_names(names: Sequence[str | None], count: int) -> JointOrder:
    used = [name.lower() for name in names if name]
    required = {f"{side}_{joint}" for side in _SIDES for joint in _LEG}
    has_repeats = len(set(used)) < len(used)
    if len(names) != count or has_repeats or not required <= set(used) <= set(LANDMARK_OF_JOINT):
        raise InvalidInput(
            f"the skeleton must list all {count} joints of the clip, each as None or, once, as one of "
            f"{', '.join(LANDMARK_OF_JOINT)}; hips, knees, ankles and toes are required"
        )
    return {name.lower(): column for column, name in enumerate(names) if name}


def _is_a_person(positions: np.ndarray, order: JointOrder) -> bool:
    """Tell whether the limbs keep their lengths, match left to right and have human proportions."""
    if max(order.values()) >= positions.shape[1]:
        return False
    # Frames by sides by bones.
    lengths = np.stack([_lengths(positions, order, bone) for bone in _BONES], axis=2)
    lengths = lengths[np.isfinite(lengths).all(axis=(1, 2))]
    thighs_and_shanks = lengths[..., [_BONES.index(_THIGH), _BONES.index(_SHANK)]]
    if not len(lengths) or not thighs_and_shanks.all():
        return False

    short, usual, long = np.percentile(lengths, [10, 50, 90], axis=0) / np.median(thighs_and_shanks)
    shortest = [bone.shortest for bone in _BONES]
    longest = [bone.longest for bone in _BONES]
    is_in_proportion = ((usual > shortest) & (usual < longest)).all()
    is_rigid = (long - short).max() < _LARGEST_STRETCH
    is_symmetric = np.ptp(usual, axis=0).max() < _LARGEST_ASYMMETRY
    return bool(is_in_proportion and is_rigid and is_symmetric)


def _lengths(positions: np.ndarray, order: JointOrder, bone: _Bone) -> np.ndarray:
    starts = on_both_sides(positions, order, bone.start)
    ends = on_both_sides(positions, order, bone.end)
    return np.linalg.norm(ends - starts, axis=2)
