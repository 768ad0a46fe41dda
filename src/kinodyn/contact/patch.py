"""The geometry of a contact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.touch.patches import cone_bounds
from kinodyn.dynamics.wrenches import moment_matrix, net_wrench_matrix
from kinodyn.records import Record


@dataclass(frozen=True, eq=False)
class Patch:
    """The rectangle in which one site touches one surface.

    Attributes:
        site: An index into `SITES`.
        point: Its centre in the world, in m, shape (3,).
        rotation: Patch to world, shape (3, 3). Its Z is the surface's normal and its X lies along the patch.
        half_size: Along its X and its Y, in m.
        friction: Infinite for a grasp, which can also pull and twist.
    """

    site: int
    point: np.ndarray
    rotation: np.ndarray
    half_size: tuple[float, float]
    friction: float

    @classmethod
    def of(cls, site: int, record: Record) -> Self:
        """Copy a site's `PATCH` out of compiled code."""
        friction, half_width, half_length, _ = record["bounds"].tolist()
        return cls(site, record["point"].copy(), record["rotation"].copy(), (half_length, half_width), friction)

    @property
    def is_grasp(self) -> bool:
        """Whether it has no cone, so that any wrench is possible."""
        return math.isinf(self.friction)

    @property
    def normal(self) -> np.ndarray:
        """The surface's normal in the world, towards the person."""
        return self.rotation[:, 2]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Its cone: the friction, then the largest moment about each axis per newton of normal force, in m."""
        return cone_bounds(float(self.friction), *map(float, self.half_size))

    def wrench_in_contact_frame(self, force: np.ndarray, moment: np.ndarray, about: np.ndarray) -> np.ndarray:
        """Express a wrench in the patch's frame (Pham et al., Eq. 2, but with the force first).

        Args:
            force: In the world's axes, shape (3,).
            moment: In the world's axes, shape (3,).
            about: The point of the world that `moment` is taken about, in m, shape (3,).

        Returns:
            The force, and the moment about the patch's centre, in its axes, shape (6,).
        """
        moment_about_centre = moment + np.cross(about - self.point, force)
        return np.concatenate([force @ self.rotation, moment_about_centre @ self.rotation])


def patches_of(forces: ContactForces, row: int, half_size: tuple[float, float]) -> list[Patch]:
    """Return the contacts of one row as patches of `half_size`, in m, around their centres of pressure."""
    return [
        Patch(
            site=site,
            point=forces.cop[row, site].copy(),
            rotation=Rotation.from_quat(forces.surface[row, site]).as_matrix(),
            half_size=half_size,
            friction=forces.friction[row, site],
        )
        for site in np.flatnonzero(forces.in_contact[row] == 1.0).tolist()
    ]


class StackedPatches(NamedTuple):
    """Some patches as arrays: `points` (k, 3), `rotations` (k, 3, 3) and `bounds` (k, 4)."""

    points: np.ndarray
    rotations: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, patches: Sequence[Patch]) -> Self:
        return cls(
            points=np.array([patch.point for patch in patches]),
            rotations=np.array([patch.rotation for patch in patches]),
            bounds=np.array([patch.bounds for patch in patches]),
        )

    def net_wrench_matrix(self, com: np.ndarray) -> np.ndarray:
        """Map their stacked wrenches to the net wrench about the point `com` of the world, shape (6, 6 k)."""
        return net_wrench_matrix(self.points - com, self.rotations)

    def joint_moment_matrix(self, joint_centres: np.ndarray, is_beyond: np.ndarray) -> np.ndarray:
        """Map their stacked wrenches to the moments that they exert at j joints, shape (3 j, 6 k).

        Args:
            joint_centres: In the world, in m, shape (j, 3).
            is_beyond: Whether each patch lies beyond each joint, seen from the pelvis, shape (j, k).
        """
        moments = moment_matrix(self.points - joint_centres[:, None], self.rotations)
        return (moments * is_beyond[:, None, :, None]).reshape(3 * len(joint_centres), -1)
