"""A part of the body that can touch something."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinodyn.body.skeleton import Skeleton


class ContactPoint(NamedTuple):
    """A point that is fixed to a segment.

    Attributes:
        segment: One of `SEGMENTS`.
        offset: The point in that segment's frame, in m, shape (3,).
    """

    segment: str
    offset: np.ndarray


ContactPoints = tuple[ContactPoint, ContactPoint, ContactPoint]
"""The back, the middle and the front of a site."""


@dataclass(frozen=True)
class Site:
    """A part of the body that can touch something. While it does, it is a contact.

    Attributes:
        name: As results, topics and model files spell it.
        segment: The one of `SEGMENTS` that its wrench acts on.
        points: Gives three points along it for a person's skeleton.
        half_width: Of the patch with which it touches, across those points, in body heights.
        skin_depth: From those points out to the skin, in body heights.
        capacity: The largest force that it takes with ease, in body weights.
        can_grasp: Whether it can close around a handle, and so pull and twist.
    """

    name: str
    segment: str
    points: Callable[[Skeleton], ContactPoints]
    half_width: float
    skin_depth: float = 0.0
    capacity: float = 1.0
    can_grasp: bool = False
