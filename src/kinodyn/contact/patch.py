"""What touches what at one instant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from kinodyn.contact.forces import Flag


@dataclass(frozen=True, eq=False)
class Touch:
    """One site on one surface.

    Attributes:
        site: An index into `SITES`.
        point: The centre of the patch that touches, in the world.
        rotation: Patch to world. Its Z is the surface's normal and its X lies along the patch.
        half_size: Of the patch, along its X and Y, in m.
        friction: Infinite for a grasp, which can also pull and twist.
        firmness: 1 at rest on the surface, towards 0 as the site leaves it or slips.
        assumed: Whether the scene has no surface here, and the motion alone calls for one.
        on_elbow: Whether the forearm lies on the surface too.
    """

    site: int
    point: np.ndarray
    rotation: np.ndarray
    half_size: tuple[float, float]
    friction: float
    firmness: float = 1.0
    assumed: bool = False
    on_elbow: bool = False

    WIDTH: ClassVar[int] = 19

    def to_array(self) -> np.ndarray:
        """Flatten it, for a message."""
        rest = [*self.half_size, self.friction, self.firmness, self.assumed, self.on_elbow]
        return np.concatenate([[self.site], self.point, self.rotation, rest], axis=None)

    @classmethod
    def from_array(cls, values: np.ndarray) -> Self:
        """Undo `to_array`."""
        length, width, friction, firmness, assumed, on_elbow = values[13:].tolist()
        place = int(values[0]), values[1:4], values[4:13].reshape(3, 3)
        return cls(*place, (length, width), friction, firmness, bool(assumed), bool(on_elbow))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Its cone: the friction, then the largest moment about each axis per newton of load, in m."""
        length, width = self.half_size
        return self.friction, width, length, 0.5 * min(self.friction, 1.0) * math.hypot(length, width)


@dataclass(frozen=True, eq=False)
class Stance:
    """Everything that carries the body at one instant.

    Attributes:
        touches: At most one for each site.
        shared: Whether anything but feet on the ground carries it.
        flags: `ASSUMED_CONTACT`, `UNKNOWN_CONTACT` and `UNEXPLAINED`.
    """

    touches: Sequence[Touch] = ()
    shared: bool = False
    flags: Flag = Flag(0)  # noqa: RUF009


def fading(ratio: float) -> float:
    """Fall smoothly from 1, for a ratio well under 1, to 0 for one well over it."""
    return 1.0 / (1.0 + max(ratio, 0.0) ** 4)
