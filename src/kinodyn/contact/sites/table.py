"""Every site. Results, topics, model files and compiled code all take their sites from `ALL_SITES`."""

from typing import Literal

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, PARENTS, SEGMENTS
from kinodyn.body.skeleton import KNUCKLES
from kinodyn.contact.sites.site import Site, Sphere

Side = Literal["left", "right"]

_FROM_RIGHT_SIDE = {"left": MIRROR, "right": np.ones(3)}

# Radii, in body heights.
_ANKLE = 0.02
_CALF = 0.026
_KNEE = 0.031
_THIGH = 0.043
_HIP = 0.055
_TRUNK = 0.057
_SHOULDER = 0.034
_ELBOW = 0.023
_FOREARM = 0.018
_WRIST = 0.012
_FINGERS = 0.009
_HEAD = 0.054


def at_joint(segment: str, radius: float) -> Sphere:
    """Return a sphere around a segment's origin."""
    return Sphere(segment, lambda _: np.zeros(3), radius)


def on_bone(towards: str, share: float, radius: float) -> Sphere:
    """Return a sphere that lies some `share` of the way from a segment's parent `towards` that segment."""
    child = INDEX[towards]
    return Sphere(SEGMENTS[PARENTS[child]], lambda skeleton: share * skeleton.offsets[child], radius)


def covered(towards: str, *spheres: Sphere) -> tuple[Sphere, ...]:
    """Return some spheres of a part of the body that goes on `towards` a segment's origin."""
    return tuple(sphere._replace(covered_towards=towards) for sphere in spheres)


def _foot(side: Side) -> Site:
    foot = f"{side}_foot"
    toe = f"{side}_toe"
    mirror = _FROM_RIGHT_SIDE[side]
    heel = Sphere(foot, lambda skeleton: mirror * skeleton.heel, radius=0.0)
    ball = Sphere(toe, lambda skeleton: np.array([0.0, 0.0, skeleton.toe_tip[2]]), radius=0.0)
    tip = Sphere(toe, lambda skeleton: mirror * skeleton.toe_tip, radius=0.0, is_well_captured=False)
    return Site(foot, foot, (heel, ball, tip, at_joint(foot, _ANKLE)), half_width=0.026, tolerance=0.03, capacity=3.0)


def _hand(side: Side) -> Site:
    hand = f"{side}_hand"

    def towards_fingertip(share: float) -> Sphere:
        scale = share * _FROM_RIGHT_SIDE[side]
        return Sphere(hand, lambda skeleton: scale * skeleton.fingertip, _FINGERS, is_well_captured=False)

    spheres = (at_joint(hand, _WRIST), towards_fingertip(KNUCKLES), towards_fingertip(1.0))
    return Site(hand, hand, spheres, half_width=0.02, tolerance=0.02, can_grasp=True, reaches=True)


def _seat() -> Site:
    left_hip, left_thigh = _hip_and_thigh("left")
    right_hip, right_thigh = _hip_and_thigh("right")
    spheres = (left_hip, right_hip, left_thigh, right_thigh)
    return Site("seat", "pelvis", spheres, half_width=0.04, tolerance=0.03, capacity=10.0)


def _hip_and_thigh(side: Side) -> tuple[Sphere, ...]:
    knee = f"{side}_lower_leg"
    return covered(knee, on_bone(f"{side}_upper_leg", 1.0, _HIP), on_bone(knee, 0.5, _THIGH))


def _shin(side: Side) -> Site:
    lower_leg = f"{side}_lower_leg"
    spheres = covered(f"{side}_foot", at_joint(lower_leg, _KNEE), on_bone(f"{side}_foot", 0.4, _CALF))
    return Site(f"{side}_shin", lower_leg, spheres, half_width=0.02, tolerance=0.02, capacity=1.5)


def _forearm(side: Side) -> Site:
    forearm = f"{side}_forearm"
    spheres = covered(f"{side}_hand", at_joint(forearm, _ELBOW), on_bone(f"{side}_hand", 0.5, _FOREARM))
    return Site(forearm, forearm, spheres, half_width=0.015, tolerance=0.02, reaches=True)


def _trunk() -> Site:
    spine = (at_joint("l3", _TRUNK), at_joint("t8", _TRUNK), on_bone("neck", 0.5, _TRUNK))
    shoulders = (at_joint("left_upper_arm", _SHOULDER), at_joint("right_upper_arm", _SHOULDER))
    return Site("trunk", "t8", covered("pelvis", *spine, *shoulders), half_width=0.04, tolerance=0.03, capacity=10.0)


def _head() -> Site:
    skull = Sphere("head", lambda skeleton: 0.45 * skeleton.head_top, _HEAD, is_well_captured=False)
    return Site("head", "head", covered("neck", skull), half_width=0.015, capacity=0.5)


ALL_SITES = (
    _foot("left"),
    _foot("right"),
    _hand("left"),
    _hand("right"),
    _seat(),
    _shin("left"),
    _shin("right"),
    _forearm("left"),
    _forearm("right"),
    _trunk(),
    _head(),
)
"""Stored results rely on this order, so a new site goes at the end."""

# Indices into `ALL_SITES`. Each pair is left, then right.
FEET = (0, 1)
HANDS = (2, 3)
SEAT = 4
TRUNK = 9
HEAD = 10
