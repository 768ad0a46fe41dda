"""A part of the body that can touch something."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinodyn.body.skeleton import Skeleton


class Sphere(NamedTuple):
    """A ball that is fixed to a segment, and stands for the flesh around its centre.

    Attributes:
        segment: One of `SEGMENTS`.
        centre: Gives its centre in that segment's frame, in m, shape (3,), for a person's skeleton.
        radius: In body heights. It is zero for a point on the skin.
        is_well_captured: False for toes and fingers, whose bending most captures miss, and for the skull,
            whose size they do. They can touch, but do not push the floor down.
        covered_towards: A segment towards whose origin the body goes on, so that nothing can touch the sphere
            from there: a knee cannot rest on anything that lies towards its ankle.
    """

    segment: str
    centre: Callable[[Skeleton], np.ndarray]
    radius: float
    is_well_captured: bool = True
    covered_towards: str | None = None


@dataclass(frozen=True)
class Site:
    """A part of the body that can touch something. While it does, it is a contact.

    Attributes:
        name: As results, topics and model files spell it.
        segment: The one of `SEGMENTS` that its wrench acts on.
        spheres: Its shape. Its centre lies midway between the first two.
        half_width: The least half size of the patch with which it touches, in body heights.
        tolerance: The air, in m, that errors of capture and shape commonly put under it while it touches.
        capacity: The largest force that it takes with ease, in body weights.
        can_grasp: Whether it can close around a handle, and so pull and twist.
        reaches: Whether it often comes to the floor without leaning on it, as in picking something up.
            It then bears there only when the motion needs it.
    """

    name: str
    segment: str
    spheres: tuple[Sphere, ...]
    half_width: float
    tolerance: float = 0.025
    capacity: float = 1.0
    can_grasp: bool = False
    reaches: bool = False
