"""From bare joint positions, as animation and robotics pipelines keep them, to a Motion."""

from collections.abc import Sequence

import numpy as np

from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.checks import require_free_body
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

_LEG, _ARM = ("hip", "knee", "ankle", "toe"), ("shoulder", "elbow", "wrist")
_SIDES = ("left", "right")
_LANDMARKS = {
    **{f"{side}_{joint}": f"{side}_{joint}_centre" for side in _SIDES for joint in (*_LEG, *_ARM)},
    **{f"{side}_toe": f"{side}_forefoot" for side in _SIDES},
    "pelvis": "pelvis_centre",
    "neck": "trunk_cluster",
    "head": "head_cluster",
}
_SAMPLED_FRAMES = 500


def _layout(neck: int, legs: tuple[int, int], arms: tuple[int, int], step: int = 1) -> dict[str, int]:
    """Number the joints of a skeleton whose limbs start, left then right, at these indices."""
    joints = {"pelvis": 0, "neck": neck, "head": neck + 1}
    for limb, starts in ((_LEG, legs), (_ARM, arms)):
        for side, start in zip(_SIDES, starts, strict=True):
            joints |= {f"{side}_{joint}": start + step * at for at, joint in enumerate(limb)}
    return joints


_SMPL = _layout(12, (1, 2), (16, 17), step=2) | {"head": 15}
_SMPL |= {f"{side}_{joint}": 1 + s + 3 * j for s, side in enumerate(_SIDES) for j, joint in enumerate(_LEG)}

PRESETS = {
    "smpl": _SMPL,
    "smpl-mujoco": _layout(12, (1, 5), (15, 20)),
    "smplh-mujoco": _layout(12, (1, 5), (15, 34)),
    "lafan1": _layout(12, (1, 5), (15, 19)),
    "holosoma-mocap": _layout(3, (43, 47), (6, 25)),
    "xsens": _layout(5, (19, 15), (12, 8)),
}
"""Where each skeleton keeps the joints that are used. SMPL-H and SMPL-X start as SMPL does."""

_ALIASES = {"smplh": "smpl", "smplx": "smpl", "smpl-h": "smpl", "smpl-x": "smpl", "lafan": "lafan1"}


def motion_from_joints(
    time: np.ndarray,
    positions: np.ndarray,
    skeleton: str | Sequence[str | None] | None = None,
    *,
    up_axis: str | None = None,
) -> Motion:
    """Fit the body to a clip of joint centres.

    Args:
        time: Of each frame, in s.
        positions: In the world, in m, cm or mm, shape (n, j, 3). NaN where a joint was not seen.
        skeleton: A key of `PRESETS`, or a name for each joint with None for those not used. By
            default, the one preset that makes a person of these positions.
        up_axis: A key of `TO_Z_UP`. By default, the axis along which the person mostly stands.
    """
    seen = positions[np.isfinite(positions).all(axis=2).mean(axis=1) > 0.5]
    if len(seen) < 3:
        raise UnusableMotion("fewer than three frames of the clip hold a pose")
    sample = seen[:: len(seen) // _SAMPLED_FRAMES + 1]
    joints = _find_joints(sample, skeleton)
    if _is_mirrored(sample, joints):
        raise UnusableMotion(
            "the toes point backwards: the clip's axes are left-handed, or its left and right are swapped"
        )
    labels = tuple(_LANDMARKS[name] for name in joints)
    motion = fit_markers(Markers(time, labels, positions[:, list(joints.values())]), up_axis=up_axis)
    hips = positions[:, [joints["left_hip"], joints["right_hip"]]].mean(axis=1)
    roots = (hips, positions[:, joints["pelvis"]]) if "pelvis" in joints else (hips,)
    still = [np.nanmax(np.nanstd(each, axis=0)) for each in (*roots, positions[:, joints["left_ankle"]])]
    if min(still[:-1]) < 1e-4 * still[-1] and np.ptp(motion.positions[motion.valid], axis=0).max() > 0.05:
        raise UnusableMotion(
            "the joints are relative to the pelvis, so the body's acceleration is lost and ground forces "
            "cannot be told; give their positions in the world"
        )
    require_free_body(motion)
    return motion


def _find_joints(sample: np.ndarray, skeleton: str | Sequence[str | None] | None) -> dict[str, int]:
    count = sample.shape[1]
    if skeleton is not None and not isinstance(skeleton, str):
        return _named_joints(skeleton, count)
    fitting = [name for name, joints in PRESETS.items() if _is_a_person(sample, joints)]
    if skeleton is None and len(fitting) == 1:
        return PRESETS[fitting[0]]
    if skeleton is None:
        found = f"fit {' and '.join(fitting)}" if fitting else f"fit none of {', '.join(PRESETS)}"
        raise InvalidInput(f"the clip's {count} joints {found}; give its skeleton")
    name = _ALIASES.get(skeleton.lower(), skeleton.lower())
    if name not in PRESETS:
        raise InvalidInput(f"the skeleton is {skeleton!r}; give one of {', '.join(PRESETS)}")
    if name not in fitting:
        advice = f"they fit {' and '.join(fitting)}" if fitting else "check their order"
        raise UnusableMotion(f"read as {name}, the clip's {count} joints do not have a person's limbs; {advice}")
    return PRESETS[name]


def _named_joints(names: Sequence[str | None], count: int) -> dict[str, int]:
    used = [name.lower() for name in names if name]
    needed = {f"{side}_{joint}" for side in _SIDES for joint in _LEG}
    if len(names) != count or len(set(used)) < len(used) or not needed <= set(used) <= set(_LANDMARKS):
        raise InvalidInput(
            f"the skeleton must list all {count} joints of the clip, each as None or, once, as one of "
            f"{', '.join(_LANDMARKS)}; hips, knees, ankles and toes are required"
        )
    return {name.lower(): at for at, name in enumerate(names) if name}


def _is_a_person(sample: np.ndarray, joints: dict[str, int]) -> bool:
    """Tell whether the limbs keep their lengths, match left to right and have human proportions."""
    if max(joints.values()) >= sample.shape[1]:
        return False
    chains = [[joints[f"{side}_{joint}"] for joint in (*_LEG, *_ARM)] for side in _SIDES]
    bones = np.delete(np.linalg.norm(np.diff(sample[:, chains], axis=2), axis=3), len(_LEG) - 1, axis=2)
    bones = bones[np.isfinite(bones).all(axis=(1, 2))]
    if not len(bones) or not bones[:, :, :2].all():
        return False
    low, usual, high = np.percentile(bones, [10, 50, 90], axis=0) / np.median(bones[:, :, :2])
    shortest, longest = [0.75, 0.75, 0.15, 0.4, 0.4], [1.25, 1.25, 0.6, 1.0, 0.9]  # thigh, shank, foot, arm
    in_proportion = ((usual > shortest) & (usual < longest)).all()
    return bool(in_proportion and (high - low).max() < 0.2 and np.ptp(usual, axis=0).max() < 0.12)


def _is_mirrored(sample: np.ndarray, joints: dict[str, int]) -> bool:
    hips, knees, ankles, toes = (sample[:, [joints[f"{side}_{j}"] for side in _SIDES]] for j in _LEG)
    forward = np.cross((hips[:, 0] - hips[:, 1])[:, None], knees - ankles)
    return bool(np.nanmedian(np.einsum("nsi,nsi->ns", forward, toes - ankles)) < 0.0)
