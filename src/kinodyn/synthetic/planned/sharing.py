"""Dividing the wrench that a motion requires between two feet, within their soles and friction cones."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.forces import ContactForces
from kinodyn.motion.axes import turned
from kinodyn.synthetic.planned.feet import Foot

FRICTION = 1.0

_TWISTING_RADIUS = 0.1  # m; feet further apart turn the body by a couple rather than by their free moments
_LEAST_FORCE = 1e-6  # N
_OPPOSED = np.array([[1.0], [-1.0]])


class Sharing(NamedTuple):
    """How two feet divide the work over n frames.

    Attributes:
        feet: The left and the right one.
        shares: Of the vertical force, zero for a foot in the air, shape (n, 2).
        heading: Of the body, in rad, shape (n,).
        squeeze: Fore-aft and sideways. At 1 each foot pushes along its line to the centre of mass, and at 0 both
            push in one direction.
    """

    feet: list[Foot]
    shares: np.ndarray
    heading: np.ndarray
    squeeze: np.ndarray

    @property
    def points(self) -> np.ndarray:
        """The planned centres of pressure in the world, in m, shape (n, 2, 3)."""
        return np.stack([foot.pressure for foot in self.feet], axis=1)

    def between_feet(self, com: np.ndarray, wrench: np.ndarray) -> np.ndarray:
        """Return the horizontal force that the left foot gets beyond its share and the right one lacks, shape (n, 3).

        Args:
            com: The centre of mass in the world, in m, shape (n, 3).
            wrench: Required about it, shape (n, 6). The result has the unit of its force.
        """
        points = self.points
        towards_com = com[:, None] - points
        slopes = towards_com / towards_com[..., 2:]
        both = self.shares.prod(axis=1, keepdims=True)
        along_lines = both * wrench[:, 2:3] * (slopes[:, 0] - slopes[:, 1])
        squeeze = turned(turned(along_lines, -self.heading) * np.append(self.squeeze, 0.0), self.heading)

        pushes = self.shares[..., None] * wrench[:, None, :3] + _OPPOSED * squeeze[:, None]
        twist = wrench[:, 5:] - np.cross(pushes, towards_com).sum(axis=1)[:, 2:]
        across = np.cross([0.0, 0.0, 1.0], points[:, 0] - points[:, 1])
        leverage = both * np.square(across).sum(axis=1, keepdims=True) + _TWISTING_RADIUS**2
        return squeeze + twist * both * across / leverage

    def forces(self, time: np.ndarray, com: np.ndarray, wrench: np.ndarray) -> ContactForces:
        """Supply a wrench about the centre of mass, in N and N m. What the feet cannot supply is the residual."""
        pushes = self.shares[..., None] * wrench[:, None, :3] + _OPPOSED * self.between_feet(com, wrench)[:, None]
        pushes = _within_cones(pushes)
        pushes = _within_cones(pushes + self.shares[..., None] * (wrench[:, :3] - pushes.sum(axis=1))[:, None])

        points = self.points
        lacking = wrench[:, 3:] - np.cross(points - com[:, None], pushes).sum(axis=1)
        shift = np.cross([0.0, 0.0, 1.0], lacking) / np.maximum(wrench[:, 2:3], _LEAST_FORCE)
        points = np.stack([foot.nearest_on_sole(foot.pressure + shift) for foot in self.feet], axis=1)
        lacking = wrench[:, 3:] - np.cross(points - com[:, None], pushes).sum(axis=1)
        most = FRICTION * _TWISTING_RADIUS * pushes[..., 2]
        free_moments = np.clip(self.shares * lacking[:, 2:], -most, most)

        touching = self.shares > 0.0
        level = np.stack([Rotation.from_euler("z", foot.yaw[:, None]).as_quat() for foot in self.feet], axis=1)
        forces = ContactForces.unknown(time)
        forces.in_contact[:] = 0.0
        forces.in_contact[:, :2] = touching
        forces.force[:] = 0.0
        forces.force[:, :2] = pushes
        forces.moment[:] = 0.0
        forces.moment[:, :2, 2] = free_moments
        forces.cop[:, :2][touching] = points[touching]
        forces.surface[:, :2][touching] = level[touching]
        forces.friction[:, :2][touching] = FRICTION
        forces.com[:] = com
        forces.residual[:] = wrench - forces.about_com().sum(axis=1)
        return forces


def _within_cones(pushes: np.ndarray) -> np.ndarray:
    normal = np.maximum(pushes[..., 2:], 0.0)
    shear = np.linalg.norm(pushes[..., :2], axis=-1, keepdims=True)
    held = np.minimum(FRICTION * normal / np.maximum(shear, _LEAST_FORCE), 1.0)
    return np.concatenate([held * pushes[..., :2], normal], axis=-1)
