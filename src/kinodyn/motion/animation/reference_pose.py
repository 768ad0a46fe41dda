"""The pose of an armature from which its T-pose is worked out.

Most armatures rest in some standing pose, which serves. Others, such as LAFAN1's, lay every bone along
one axis of its joint's frame, so that zero angles give no human shape. There the first captured pose
tells which of the other axes points sideways.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import Armature
from kinodyn.motion.animation.handedness import MIRROR_IMAGE
from kinodyn.motion.animation.joint_names import SIDES
from kinodyn.motion.axes import UP
from kinodyn.motion.kinematics import NO_ROTATION, LocalPose

_SIGNED_AXES = np.vstack([np.eye(3), -np.eye(3)])

# A foot's slope is the angle from the ankle down to the toe joint, when the sole is flat.
_USUAL_FOOT_SLOPE = np.radians(21.0)
_FLATTEST_FOOT_SLOPE = np.radians(4.0)
_STEEPEST_FOOT_SLOPE = np.radians(65.0)
_SAME_FOOT_SLOPE = np.radians(5.0)

_ROUGHLY_PARALLEL = 0.8  # the cosine of 37 degrees
_NEARLY_VERTICAL = 0.95  # the cosine of 18 degrees
_PARALLEL = 0.99  # the cosine of 8 degrees
_CROUCHING = 0.5  # the cosine of 60 degrees at the knee
_BACKWARDS = -0.5  # the cosine of 120 degrees
_SAME_AXIS = 0.75  # the cosine of 41 degrees; no direction is this near to two axes

_LOWER_BACK = 0.3  # of the way from the hips to the shoulders
_LEVEL_ANKLES = 0.02  # their difference in height, in leg lengths
_DEEPEST_SOLE = 0.27  # below the ankle, in shanks; the ball of a pointed foot lies farther
_TOE_UNDER_THE_ANKLE = 3.0  # the toe's length over the foot's


class ReferencePose(NamedTuple):
    """One pose of an armature's j joints that has a human shape, with the root at the origin.

    Attributes:
        positions: In the armature's unit, shape (j, 3).
        joint_to_world: Shape (j, 3, 3).
        body_to_world: The person's forward, left and up as columns, shape (3, 3).
        foot_slope: From the ankle down to the toe joint when the sole is flat, in rad.
        is_rest_pose: Whether this is the pose at zero angles, and not a captured one.
    """

    positions: np.ndarray
    joint_to_world: np.ndarray
    body_to_world: np.ndarray
    foot_slope: float
    is_rest_pose: bool


def find_reference_pose(armature: Armature, first_pose: np.ndarray) -> ReferencePose:
    """Take the rest pose if a person stands in it, and the first captured pose otherwise.

    Args:
        armature: The skeleton.
        first_pose: Each joint's orientation in its parent's frame, in a Z-up world, xyzw, shape (j, 4).

    Raises:
        UnusableMotion: The skeleton is mirrored, or its hips are not side by side.
    """
    zero_angles = np.tile(NO_ROTATION, (len(armature.names), 1))
    rest = _Figure(armature, zero_angles)
    if rest.has_a_standing_shape():
        return _from_rest_pose(rest)
    return _from_captured_pose(_Figure(armature, first_pose))


def forefoot(armature: Armature, side: str) -> int | None:
    """Return the joint at the ball of a foot: the toe joint, or else the end of the foot if that points forwards."""
    toe = armature.parts.get(f"{side}_toe")
    end = armature.tip(armature.parts[f"{side}_foot"] if toe is None else toe)
    candidates = [joint for joint in (toe, end) if joint is not None]
    if toe is not None and end is not None:
        # Some armatures put their "toe" next to the ankle, and the whole foot beyond it.
        toe_length = np.linalg.norm(armature.offsets[end])
        foot_length = np.linalg.norm(armature.offsets[toe])
        if toe_length > _TOE_UNDER_THE_ANKLE * foot_length:
            return end
    return next((joint for joint in candidates if not _marks_the_sole(armature, side, joint)), None)


def _marks_the_sole(armature: Armature, side: str, joint: int) -> bool:
    """Tell whether a joint lies just below the ankle of a standing rest pose, as in Biovision's skeleton."""
    rest = armature.rest_positions
    ankle = rest[armature.parts[f"{side}_foot"]]
    shank = ankle - rest[armature.parts[f"{side}_lower_leg"]]
    bone = rest[joint] - ankle
    trunk = rest[armature.pair("upper_arm")].mean(axis=0) - rest[armature.pelvis]
    stands = direction_of(shank) @ direction_of(trunk) < -_ROUGHLY_PARALLEL
    goes_on_down = direction_of(bone) @ direction_of(shank) > _NEARLY_VERTICAL
    return bool(stands and goes_on_down and np.linalg.norm(bone) < _DEEPEST_SOLE * np.linalg.norm(shank))


def direction_of(vector: np.ndarray) -> np.ndarray:
    """Return a vector scaled to unit length, or zeros if it has none."""
    length = np.linalg.norm(vector)
    return vector / length if length > 0.0 else vector


def nearest_axis(vector: np.ndarray, apart_from: np.ndarray) -> np.ndarray:
    """Return the signed coordinate axis nearest to a vector, leaving out any along the unit vector `apart_from`."""
    candidates = _SIGNED_AXES[np.abs(_SIGNED_AXES @ apart_from) < _SAME_AXIS]
    return candidates[np.argmax(candidates @ vector)]


class _Figure:
    """An armature in one pose, to take measurements on. Parts are named without their side."""

    def __init__(self, armature: Armature, joint_to_parent: np.ndarray) -> None:
        world = armature.place(LocalPose(np.zeros((1, 3)), joint_to_parent[None]))
        self.armature = armature
        self.positions = world.positions[0]
        self.joint_to_world = Rotation.from_quat(world.orientations[0]).as_matrix()

    def pair(self, part: str) -> np.ndarray:
        """Return where a part starts on the right and on the left, shape (2, 3)."""
        return self.positions[self.armature.pair(part)]

    def middle(self, part: str) -> np.ndarray:
        return self.pair(part).mean(axis=0)

    def leftwards(self, part: str) -> np.ndarray:
        right, left = self.pair(part)
        return direction_of(left - right)

    def foot_directions(self) -> np.ndarray:
        """Return unit vectors from each ankle to its forefoot, shape (2, 3); zeros for a foot without one."""
        directions = np.zeros((len(SIDES), 3))
        for index, (side, ankle) in enumerate(zip(SIDES, self.pair("foot"), strict=True)):
            ball = forefoot(self.armature, side)
            if ball is not None:
                directions[index] = direction_of(self.positions[ball] - ankle)
        return directions

    def foot_slopes(self, up: np.ndarray) -> np.ndarray:
        """Return how far each foot points below the horizontal, in rad, shape (2,)."""
        return np.arcsin(np.clip(-self.foot_directions() @ up, -1.0, 1.0))

    def along_lower_back(self) -> np.ndarray:
        """Return the way from the hips up the first part of the spine, which bowing hardly turns from the pelvis."""
        hips = self.middle("upper_leg")
        along_trunk = self.middle("upper_arm") - hips
        for vertebra in self.armature.spine_above(self.armature.pelvis):
            to_vertebra = self.positions[vertebra] - hips
            if np.linalg.norm(to_vertebra) > _LOWER_BACK * np.linalg.norm(along_trunk):
                return to_vertebra
        return along_trunk

    def has_a_standing_shape(self) -> bool:
        along_legs = direction_of(self.middle("upper_leg") - self.middle("foot"))
        along_trunk = direction_of(self.middle("upper_arm") - self.middle("upper_leg"))
        is_straight = along_legs @ along_trunk > _ROUGHLY_PARALLEL
        is_square = self.leftwards("upper_leg") @ self.leftwards("upper_arm") > _ROUGHLY_PARALLEL
        shanks = self.pair("foot") - self.pair("lower_leg")
        ankles_are_bent = all(
            foot @ direction_of(shank) < _PARALLEL for foot, shank in zip(self.foot_directions(), shanks, strict=True)
        )
        return bool(is_straight and is_square and ankles_are_bent)


def _from_rest_pose(figure: _Figure) -> ReferencePose:
    along_body = figure.middle("upper_arm") - figure.middle("foot")
    body_to_world = _body_axes(figure.leftwards("upper_leg"), along_body)
    forward, _, up = body_to_world.T
    if (figure.foot_directions() @ forward < _BACKWARDS).any():
        raise UnusableMotion(MIRROR_IMAGE)
    foot_slope = _plausible_slope(figure.foot_slopes(up).mean())
    return ReferencePose(figure.positions, figure.joint_to_world, body_to_world, foot_slope, is_rest_pose=True)


def _from_captured_pose(figure: _Figure) -> ReferencePose:
    # A captured person may lean any way, so their up is an axis of the pelvis and not of the world.
    pelvis_to_world = figure.joint_to_world[figure.armature.pelvis]
    left_in_pelvis = pelvis_to_world.T @ figure.leftwards("upper_leg")
    trunk_in_pelvis = pelvis_to_world.T @ figure.along_lower_back()
    body_to_world = pelvis_to_world @ _body_axes(left_in_pelvis, trunk_in_pelvis)
    foot_slope = _plausible_slope(_slope_of_a_flat_foot(figure))
    return ReferencePose(figure.positions, figure.joint_to_world, body_to_world, foot_slope, is_rest_pose=False)


def _body_axes(across_hips: np.ndarray, along_body: np.ndarray) -> np.ndarray:
    """Return forward, left and up as columns. Up is the coordinate axis nearest to `along_body`."""
    up = nearest_axis(along_body, apart_from=across_hips)
    left = direction_of(across_hips - (across_hips @ up) * up)
    if not left.any():
        raise UnusableMotion("the skeleton's hips are not side by side")
    forward = np.cross(left, up)
    return np.column_stack([forward, left, up])


def _slope_of_a_flat_foot(figure: _Figure) -> float | None:
    """Return the feet's slope if a captured pose stands on both, or upright over one."""
    slopes = figure.foot_slopes(UP)
    ankle_heights = figure.pair("foot") @ UP
    legs = figure.pair("upper_leg") - figure.pair("foot")
    lower = int(ankle_heights.argmin())

    thigh, shank = np.diff([figure.pair(part)[lower] for part in ("upper_leg", "lower_leg", "foot")], axis=0)
    if direction_of(thigh) @ direction_of(shank) < _CROUCHING:
        return None  # the heels are then likely to be raised

    ankles_are_level = np.ptp(ankle_heights) < _LEVEL_ANKLES * (legs[lower] @ UP)
    if ankles_are_level:
        is_over_both = direction_of(legs.sum(axis=0)) @ UP > _NEARLY_VERTICAL
        feet_agree = np.ptp(slopes) < _SAME_FOOT_SLOPE
        return slopes.mean() if is_over_both and feet_agree else None
    is_over_the_lower = direction_of(legs[lower]) @ UP > _PARALLEL
    return slopes[lower] if is_over_the_lower else None


def _plausible_slope(measured: float | None) -> float:
    if measured is not None and _FLATTEST_FOOT_SLOPE < measured < _STEEPEST_FOOT_SLOPE:
        return measured
    return _USUAL_FOOT_SLOPE
