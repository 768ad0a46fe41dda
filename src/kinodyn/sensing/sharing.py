"""The network that shares a load among hands, feet and seat.

It corrects the share of least effort, one instant at a time. Every touch passes through the same
weights and sees the sum of the others, so any set of touches will do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.contact.patch import Touch
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.sites.table import SEAT, SITE_SEGMENTS

LAYOUT = "sharing-1"
_VECTORS, _SCALARS = 9, 7
WIDTH = 3 * _VECTORS + _SCALARS + 1
PRIOR = slice(0, 3)
"""The columns of the inputs that hold twice the force of least effort."""

MIRRORED = np.array([1.0, -1.0, 1.0] * _VECTORS + [1.0] * _SCALARS + [-1.0])
"""Multiplies inputs to exchange left and right."""

CHANGE_SCALE, STD_SCALE = 0.2, 0.05  # body weights

_KINDS, _SIDES = np.eye(3)[[0, 0, 1, 1, 2]], (1.0, -1.0, 1.0, -1.0, 0.0)


class SharingWeights(NamedTuple):
    """Single-precision matrices that multiply from the right, each with its bias as the last row.

    Attributes:
        alone: Shape (WIDTH + 1, w).
        together: From a touch's encoding and the sum of the others', shape (2 w + 1, w).
        answer: To a change of force and the logarithm of its standard deviation, shape (w + 1, 4).
    """

    alone: np.ndarray
    together: np.ndarray
    answer: np.ndarray

    def run(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each touch's change of force in the heading frame, shape (k, 3), and its deviation, (k,)."""
        own = np.maximum(inputs @ self.alone[:-1] + self.alone[-1], 0.0)
        both = np.hstack([own, own.sum(axis=0) - own])
        answer = np.maximum(both @ self.together[:-1] + self.together[-1], 0.0) @ self.answer[:-1] + self.answer[-1]
        return CHANGE_SCALE * answer[:, :3], STD_SCALE * np.exp(np.clip(answer[:, 3], -2.0, 3.0))


def heading_axes(heading: float) -> np.ndarray:
    """Return the rotation from the heading frame to the world."""
    cos, sin = np.cos(heading), np.sin(heading)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def describe(posture: Posture, sharp: np.ndarray, touches: Sequence[Touch], priors: np.ndarray) -> np.ndarray:
    """Return the network's inputs, shape (k, WIDTH), in the heading frame, body weights and body heights."""
    axes, force, rows = heading_axes(posture.heading), posture.wrench[:3], []
    for touch, prior in zip(touches, priors, strict=True):
        segment, grasps = SITE_SEGMENTS[touch.site], np.isinf(touch.friction)
        limb_root = posture.positions[0 if touch.site == SEAT else segment - 2]
        vectors = [
            2.0 * touch.rotation @ prior[:3],
            3.0 * (touch.point - posture.com) / posture.height,
            4.0 * (touch.point - limb_root) / posture.height,
            10.0 * (touch.point - posture.points[touch.site, 1]) * grasps,
            touch.rotation[:, 2] * (not grasps),
            posture.velocities[segment],
            0.5 * posture.velocities[0],
            2.0 * (force - [0.0, 0.0, 1.0]),
            4.0 * (sharp - force),
        ]
        scalars = [grasps, touch.firmness, touch.assumed, touch.on_elbow, _SIDES[touch.site]]
        rows.append(np.concatenate([(vectors @ axes).ravel(), _KINDS[touch.site], scalars]))
    return np.clip(rows, -4.0, 4.0)
