"""The ends of the body, which an armature gives badly or not at all: head, fingers, heels and toes.

They are taken from an average person of the same size, except where the armature can be trusted.
All points are in the T-pose and in the armature's unit.
"""

import numpy as np

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.animation.armature import Armature
from kinodyn.motion.axes import FORWARD, UP

_FEET = [INDEX["right_foot"], INDEX["left_foot"]]
_TOES = [INDEX["right_toe"], INDEX["left_toe"]]

_SHORTEST_FOOT = 0.4  # of the usual reach from ankle to toe joint; a nearer "toe" is something else
_FARTHEST_FROM_USUAL = 0.6  # of the usual length, for a bone's end to be believed

# In usual depths of the sole below the toe joint, which is about 2 cm.
_SHALLOWEST_XSENS_SOLE = 0.3
_SHALLOWEST_SOLE = 0.2


def average_of_same_size(origins: np.ndarray) -> Skeleton:
    """Return an average person who is as tall from the ankles to C7 as these origins, shape (23, 3)."""
    average = Skeleton.from_height(1.0)
    return average.scaled(_ankles_to_c7(origins) / _ankles_to_c7(average.t_pose))


def is_a_toe_joint(toe: np.ndarray, ankle: np.ndarray, average: Skeleton) -> bool:
    """Tell whether a joint lies far enough ahead of the ankle to be the ball of the foot."""
    usual_reach = average.offsets[INDEX["right_toe"]] @ FORWARD
    return bool((toe - ankle) @ FORWARD >= _SHORTEST_FOOT * usual_reach)


def complete_skeleton(
    armature: Armature, t_pose: np.ndarray, origins: np.ndarray, carriers: np.ndarray, *, is_xsens: bool
) -> Skeleton:
    """Add the extremities to the segments' origins.

    Args:
        armature: The animation's skeleton.
        t_pose: Its joints' positions, shape (j, 3).
        origins: Where each segment starts, shape (23, 3).
        carriers: The joint that each segment turns with, shape (23,).
        is_xsens: Whether the armature is Xsens's, whose bones end on the skin.
    """
    average = average_of_same_size(origins)

    def end_of(name: str, usual: np.ndarray) -> np.ndarray:
        """Return where the armature ends a segment, in that segment's frame, if it is near the usual place."""
        tip = armature.tip(carriers[INDEX[name]])
        if tip is None:
            return usual
        end = t_pose[tip] - origins[INDEX[name]]
        is_near = np.linalg.norm(end - usual) < _FARTHEST_FROM_USUAL * np.linalg.norm(usual)
        return end if is_near else usual

    toe_end = end_of("right_toe", average.toe_tip)
    toe_below_ankle = _height(origins[_FEET]) - _height(origins[_TOES])
    sole_below_toe = _sole_below_toe(toe_end, toe_below_ankle, average, is_xsens=is_xsens)
    sole_below_ankle = toe_below_ankle + sole_below_toe

    offsets = origins - origins[PARENTS]
    offsets[INDEX["pelvis"]] = 0.0
    return Skeleton(
        offsets=offsets,
        head_top=end_of("head", average.head_top) if is_xsens else average.head_top,
        fingertip=end_of("right_hand", average.fingertip) if is_xsens else average.fingertip,
        heel=np.array([average.heel @ FORWARD, 0.0, -sole_below_ankle]),
        toe_tip=np.array([toe_end @ FORWARD, 0.0, -sole_below_toe]),
    )


def _sole_below_toe(toe_end: np.ndarray, toe_below_ankle: float, average: Skeleton, *, is_xsens: bool) -> float:
    """Return how far the sole lies below the toe joint.

    Only Xsens ends its toes on the sole. Others put the joint anywhere from there to 2 cm above, so
    the sole goes as near to its usual depth below the ankle as that allows.
    """
    usual_depth = -average.toe_tip @ UP
    depth_of_end = -toe_end @ UP
    if is_xsens and depth_of_end >= _SHALLOWEST_XSENS_SOLE * usual_depth:
        return float(depth_of_end)
    usual_sole_below_ankle = -average.heel @ UP
    return float(np.clip(usual_sole_below_ankle - toe_below_ankle, _SHALLOWEST_SOLE * usual_depth, usual_depth))


def _ankles_to_c7(origins: np.ndarray) -> float:
    return float(origins[INDEX["neck"]] @ UP) - _height(origins[_FEET])


def _height(pair: np.ndarray) -> float:
    return float(pair.mean(axis=0) @ UP)
