"""From bare joint positions, as animation and robotics pipelines keep them, to a Motion."""

from collections.abc import Sequence

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.joint_orders import LANDMARK_OF_JOINT, JointOrder, find_joint_order, on_both_sides
from kinodyn.motion.checks import require_free_body
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

_FEWEST_FRAMES = 3  # for an acceleration
_SHARE_SEEN_IN_A_POSE = 0.5  # of the joints
_SAMPLED_FRAMES = 500
_PINNED = 1e-4  # how far a root wanders, as a share of how far an ankle does
_MOVING = 0.05  # m; the range of some segment in a body that is not merely standing


def motion_from_joints(
    time: np.ndarray,
    positions: np.ndarray,
    skeleton: str | Sequence[str | None] | None = None,
    *,
    up_axis: str | None = None,
) -> Motion:
    """Fit the body to a clip of joint centres, as if they were markers.

    Args:
        time: Of each frame, in s, shape (n,).
        positions: In the world, in m, cm or mm, shape (n, j, 3). NaN where a joint was not seen.
        skeleton: A key of `joint_orders.PRESETS`, or a name for each joint with None for those not
            used. By default, the one preset that makes a person of these positions.
        up_axis: A key of `TO_Z_UP`. By default it is found from the motion.

    Returns:
        The motion in m and with Z up.

    Raises:
        UnusableMotion: The joints are not a person's, are mirrored, or are relative to the pelvis.
    """
    sample = _sample_poses(positions)
    order = find_joint_order(sample, skeleton)
    if _is_mirrored(sample, order):
        raise UnusableMotion(
            "the toes point backwards: the clip's axes are left-handed, or its left and right are swapped"
        )

    labels = tuple(LANDMARK_OF_JOINT[joint] for joint in order)
    markers = Markers(time, labels, points=positions[:, list(order.values())])
    motion = fit_markers(markers, up_axis=up_axis)

    # The fitted pelvis wobbles about a pinned one, so this is told from the clip's own numbers.
    if _root_is_pinned(positions, order) and np.ptp(motion.positions[motion.valid], axis=0).max() > _MOVING:
        raise UnusableMotion(
            "the joints are relative to the pelvis, so the body's acceleration is lost and ground forces "
            "cannot be told; give their positions in the world"
        )
    require_free_body(motion)
    return motion


def _sample_poses(positions: np.ndarray) -> np.ndarray:
    """Pick frames throughout the clip from those that show most of the joints."""
    share_seen = np.isfinite(positions).all(axis=2).mean(axis=1)
    frames = np.flatnonzero(share_seen > _SHARE_SEEN_IN_A_POSE)
    if len(frames) < _FEWEST_FRAMES:
        raise UnusableMotion("fewer than three frames of the clip hold a pose")
    stride = len(frames) // _SAMPLED_FRAMES + 1
    return positions[frames[::stride]]


def _is_mirrored(positions: np.ndarray, order: JointOrder) -> bool:
    """Tell whether the toes and the knees point against the forward direction that the hips and shanks imply.

    The toes alone do not tell, since those of a person who kneels or lies prone go on along the shanks.
    """
    hips, knees, ankles, toes = (on_both_sides(positions, order, joint) for joint in ("hip", "knee", "ankle", "toe"))
    leftwards = _directions(hips[:, :1] - hips[:, 1:])
    forwards = np.cross(leftwards, _directions(knees - ankles))
    toes_ahead = np.vecdot(forwards, _directions(toes - ankles))
    knees_ahead = np.vecdot(forwards, _directions(knees - hips))
    return bool(np.nanmedian(toes_ahead + knees_ahead) < 0.0)


def _directions(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0.0, lengths, np.nan)


def _root_is_pinned(positions: np.ndarray, order: JointOrder) -> bool:
    """Tell whether the middle of the hips, or the pelvis joint, stays put while an ankle does not."""
    roots = [on_both_sides(positions, order, "hip").mean(axis=1)]
    if "pelvis" in order:
        roots.append(positions[:, order["pelvis"]])
    ankle = positions[:, order["left_ankle"]]
    return min(_wander(root) for root in roots) < _PINNED * _wander(ankle)


def _wander(path: np.ndarray) -> float:
    """Return the largest standard deviation of any coordinate of a path, shape (n, 3)."""
    return float(np.nanmax(np.nanstd(path, axis=0)))
