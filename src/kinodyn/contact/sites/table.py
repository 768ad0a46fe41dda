"""Every site. Results, topics, model files and compiled code all take their sites from `ALL_SITES`."""

from typing import Literal

import numpy as np

from kinodyn.body.segments import MIRROR
from kinodyn.body.skeleton import KNUCKLES, Skeleton
from kinodyn.contact.sites.site import ContactPoint, ContactPoints, Site

Side = Literal["left", "right"]

_FROM_RIGHT_SIDE = {"left": MIRROR, "right": np.ones(3)}


def _foot(side: Side) -> Site:
    def heel_ball_and_tip(skeleton: Skeleton) -> ContactPoints:
        ball = np.array([0.0, 0.0, skeleton.toe_tip[2]])
        return (
            ContactPoint(f"{side}_foot", _FROM_RIGHT_SIDE[side] * skeleton.heel),
            ContactPoint(f"{side}_toe", ball),
            ContactPoint(f"{side}_toe", _FROM_RIGHT_SIDE[side] * skeleton.toe_tip),
        )

    return Site(f"{side}_foot", f"{side}_foot", heel_ball_and_tip, half_width=0.026, capacity=3.0)


def _hand(side: Side) -> Site:
    hand = f"{side}_hand"

    def wrist_knuckles_and_fingertip(skeleton: Skeleton) -> ContactPoints:
        fingertip = _FROM_RIGHT_SIDE[side] * skeleton.fingertip
        return (
            ContactPoint(hand, np.zeros(3)),
            ContactPoint(hand, KNUCKLES * fingertip),
            ContactPoint(hand, fingertip),
        )

    return Site(hand, hand, wrist_knuckles_and_fingertip, half_width=0.02, skin_depth=0.009, can_grasp=True)


def _seat() -> Site:
    def between_the_hips(_: Skeleton) -> ContactPoints:
        middle = ContactPoint("pelvis", np.zeros(3))
        return middle, middle, middle

    return Site("seat", "pelvis", between_the_hips, half_width=0.07, skin_depth=0.055, capacity=10.0)


ALL_SITES = (
    _foot("left"),
    _foot("right"),
    _hand("left"),
    _hand("right"),
    _seat(),
)
"""Stored results rely on this order, so a new site goes at the end."""

# Indices into `ALL_SITES`. Each pair is left, then right.
FEET = (0, 1)
HANDS = (2, 3)
SEAT = 4
