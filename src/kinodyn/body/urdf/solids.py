"""The boxes, cylinders and spheres that stand for each segment in a URDF.

They are for viewers and collision checks; no force depends on them. The constants are in body heights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.body.skeleton import Skeleton


class _Section(NamedTuple):
    """The cross-section of one of the trunk's boxes."""

    depth: float
    width: float


_TRUNK_SECTIONS = {
    "pelvis": _Section(depth=0.10, width=0.17),
    "l5": _Section(depth=0.09, width=0.145),
    "l3": _Section(depth=0.09, width=0.145),
    "t12": _Section(depth=0.10, width=0.16),
    "t8": _Section(depth=0.105, width=0.175),
}
_PELVIS_BELOW_HIPS = 0.03
_CHEST_SHARE = 0.8  # of the way from T8 to the neck, which leaves the shoulders in view

_LIMB_RADII = {
    "neck": 0.025,
    "shoulder": 0.02,
    "upper_arm": 0.023,
    "forearm": 0.018,
    "upper_leg": 0.038,
    "lower_leg": 0.026,
}
_JOINT_BULGE = 1.1  # times the limb's radius

_HEAD_RADIUS = 0.058
_NOSE_RADIUS = 0.012
_NOSE_AHEAD = 0.056

_HAND_HALF_WIDTH = 0.024
_HAND_HALF_THICKNESS = 0.008
_FOOT_HALF_WIDTH = 0.026
_INSTEP_BELOW_ANKLE = 0.008
_TOE_ABOVE_JOINT = 0.008


class Solid(NamedTuple):
    """A URDF geometry and its pose in the segment's frame.

    Attributes:
        kind: The geometry's tag: "box", "cylinder" or "sphere".
        sizes: That tag's attributes, in m.
        center: In m, shape (3,).
        rpy: Roll, pitch and yaw, in rad.
    """

    kind: str
    sizes: dict[str, ArrayLike]
    center: np.ndarray
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def extent(self) -> np.ndarray:
        """Its full size along its own axes, in m, shape (3,). A cylinder's axis is its Z."""
        if self.kind == "box":
            return np.asarray(self.sizes["size"])
        diameter = 2.0 * np.asarray(self.sizes["radius"])
        return np.array([diameter, diameter, self.sizes.get("length", diameter)])


def solids(skeleton: Skeleton, segment: str) -> list[Solid]:
    """Return the solids that stand for one of `SEGMENTS`."""
    part = segment.removeprefix("left_").removeprefix("right_")
    if part in _TRUNK_SECTIONS:
        return [_trunk(skeleton, segment)]
    if part in _LIMB_RADII:
        return _limb(_child_origin(skeleton, segment), radius=skeleton.height * _LIMB_RADII[part])
    if part == "head":
        return _head(skeleton)

    if part == "hand":
        box = _right_hand(skeleton)
    elif part == "foot":
        box = _right_foot(skeleton, ball=_child_origin(skeleton, segment))
    else:
        box = _right_toe(skeleton)
    if segment.startswith("left_"):
        box = box._replace(center=MIRROR * box.center)
    return [box]


def _child_origin(skeleton: Skeleton, segment: str) -> np.ndarray:
    """Return the joint at a segment's far end, in its own frame. Its first child is next in the order."""
    return skeleton.offsets[INDEX[segment] + 1]


def _trunk(skeleton: Skeleton, segment: str) -> Solid:
    section = _TRUNK_SECTIONS[segment]
    half_depth = skeleton.height * section.depth / 2.0
    half_width = skeleton.height * section.width / 2.0
    bottom = -_PELVIS_BELOW_HIPS * skeleton.height if segment == "pelvis" else 0.0
    top = _child_origin(skeleton, segment)[2]
    if segment == "t8":
        top *= _CHEST_SHARE
    return _box_between((-half_depth, -half_width, bottom), (half_depth, half_width, top))


def _limb(far_end: np.ndarray, radius: float) -> list[Solid]:
    """Return a cylinder from the segment's origin to its far end, and a ball for the joint at the origin."""
    joint = Solid("sphere", {"radius": _JOINT_BULGE * radius}, np.zeros(3))
    length = np.linalg.norm(far_end)
    if length == 0.0:
        return [joint]
    x, y, z = far_end / length
    pitch = np.arccos(np.clip(z, -1.0, 1.0))
    yaw = np.arctan2(y, x)
    shaft = Solid("cylinder", {"radius": radius, "length": length}, far_end / 2.0, rpy=(0.0, pitch, yaw))
    return [shaft, joint]


def _head(skeleton: Skeleton) -> list[Solid]:
    """Return a sphere, and a nose that shows where it faces."""
    height = skeleton.height
    center = skeleton.head_top - np.array([0.0, 0.0, _HEAD_RADIUS * height])
    nose_center = center + np.array([_NOSE_AHEAD * height, 0.0, 0.0])
    return [
        Solid("sphere", {"radius": _HEAD_RADIUS * height}, center),
        Solid("sphere", {"radius": _NOSE_RADIUS * height}, nose_center),
    ]


def _right_hand(skeleton: Skeleton) -> Solid:
    half_width = _HAND_HALF_WIDTH * skeleton.height
    half_thickness = _HAND_HALF_THICKNESS * skeleton.height
    return _box_between((-half_width, 0.0, -half_thickness), (half_width, skeleton.fingertip[1], half_thickness))


def _right_foot(skeleton: Skeleton, ball: np.ndarray) -> Solid:
    half_width = _FOOT_HALF_WIDTH * skeleton.height
    back, _, sole = skeleton.heel
    instep = -_INSTEP_BELOW_ANKLE * skeleton.height
    return _box_between((back, -half_width, sole), (ball[0], half_width, instep))


def _right_toe(skeleton: Skeleton) -> Solid:
    half_width = _FOOT_HALF_WIDTH * skeleton.height
    front, _, sole = skeleton.toe_tip
    top = _TOE_ABOVE_JOINT * skeleton.height
    return _box_between((0.0, -half_width, sole), (front, half_width, top))


def _box_between(corner: tuple[float, float, float], opposite_corner: tuple[float, float, float]) -> Solid:
    size = np.abs(np.subtract(opposite_corner, corner))
    center = np.add(corner, opposite_corner) / 2.0
    return Solid("box", {"size": size}, center)
