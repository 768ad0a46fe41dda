"""The methods of Pham et al. as published: minimum L2 (Eq. 6), WBN-D (Eq. 15) and WBN-F (Eq. 16).

They smooth with a Gaussian of 50 ms, constrain friction only, and meet the balance. They must be told
which contacts touch; where nobody does, the default method's contacts serve.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.body import Body
from kinodyn.body.segments import SUBTREES
from kinodyn.contact.forces import CONTACTS, SITES, ContactForces
from kinodyn.contact.patch import Touch
from kinodyn.contact.sites.table import SITE_SEGMENTS, site_points
from kinodyn.contact.wrenches import touches_of, write_row
from kinodyn.dynamics.joints.loads import kinematics, newton_euler, pose_tracks
from kinodyn.motion.derivatives import derivatives
from kinodyn.sensing.bearing import Stretch
from kinodyn.sensing.effort import balance_matrix, least_squares_in_cones, moments_about
from kinodyn.sensing.paper_network import PaperNetwork
from kinodyn.sensing.signals import COM, SPIN

SMOOTHING = 0.05  # s
_HARD = 1e3  # the weight of the balance; a frame that has no solution gets the nearest


class Instant(NamedTuple):
    """What the paper's methods need of one frame, in the world and SI units.

    Attributes:
        required: The momentum rate minus gravity's wrench, shape (6,).
        pelvis: Its rotation, the axes of the features.
        points: Of `SITES`, shape (5, 3).
        joints: Their positions, shape (22, 3).
        torques: What each joint would exert if nothing touched the body, shape (22, 3).
    """

    com: np.ndarray
    required: np.ndarray
    pelvis: np.ndarray
    points: np.ndarray
    joints: np.ndarray
    torques: np.ndarray

    @classmethod
    def at(cls, body: Body, stretch: Stretch, frame: int) -> Self:
        """Describe a frame."""
        now, at = stretch.part(slice(frame, frame + 1)), stretch.time[frame : frame + 1]
        near = stretch.part(slice(*np.searchsorted(stretch.time, at[0] + np.array([-0.2, 0.2]))))
        centroidal = np.ascontiguousarray(near.signals[:, [COM, SPIN]].reshape(-1, 6))
        required = body.mass * derivatives(near.time, centroidal, at, SMOOTHING)[0, 2]
        required[2] += body.weight
        rotations = Rotation.from_quat(now.orientations[0]).as_matrix()
        points = site_points(body.skeleton, now.positions, rotations[None])[0, :, :2].mean(axis=1)
        fits = derivatives(near.time, pose_tracks(body, near.positions, near.orientations), at, SMOOTHING)
        nothing = ContactForces.unknown(at)
        nothing.in_contact[:], nothing.force[:], nothing.moment[:] = 0.0, 0.0, 0.0
        torques = newton_euler(body, kinematics(now.positions, now.orientations, fits), nothing).moment_in_world[0]
        return cls(now.signals[0, COM], required, rotations[0], points, now.positions[0, 1:], torques)

    @classmethod
    def from_arrays(cls, arrays: Sequence[np.ndarray]) -> Self:
        """Restore the shapes of flattened fields."""
        return cls(*arrays[:2], *(each.reshape(-1, 3) for each in arrays[2:]))

    def features(self, touching: np.ndarray) -> np.ndarray:
        """Return Eq. 12, shape (22,). Gravity is in the momentum rate, since the frame tilts with the pelvis."""
        levers = (self.points[: len(CONTACTS)] - self.com) @ self.pelvis
        contacts = np.column_stack([levers, touching[: len(CONTACTS)]])
        return np.concatenate([(self.required.reshape(2, 3) @ self.pelvis).ravel(), contacts.ravel()])

    def touches(self, contacts: ContactForces, row: int) -> list[Touch]:
        """Return the contacts of a row at this instant's points, on their surfaces."""
        touches = []
        for touch in touches_of(contacts, row, (np.inf, np.inf)):
            point, normal = self.points[touch.site], touch.rotation[:, 2]
            touches.append(replace(touch, point=point - ((point - touch.point) @ normal) * normal))
        return touches

    def outputs(self, touches: Sequence[Touch], wrenches: np.ndarray) -> np.ndarray:
        """Return Eq. 13, shape (24,), from wrenches in their touches' frames."""
        outputs = np.zeros((len(SITES), 2, 3))
        for touch, wrench in zip(touches, wrenches, strict=True):
            outputs[touch.site] = wrench.reshape(2, 3) @ touch.rotation.T @ self.pelvis
        return outputs[: len(CONTACTS)].ravel()

    def wrenches(self, touches: Sequence[Touch], outputs: np.ndarray) -> np.ndarray:
        """Undo `outputs`."""
        in_world = np.append(outputs, np.zeros(6)).reshape(len(SITES), 2, 3) @ self.pelvis.T
        return np.reshape([in_world[touch.site] @ touch.rotation for touch in touches], (-1, 6))


def least_norm(instant: Instant, touches: Sequence[Touch]) -> np.ndarray:
    """Minimise Eq. 6. Returns wrenches in their touches' frames, shape (k, 6)."""
    if not touches:
        return np.zeros((0, 6))
    reached = SUBTREES[1:, [SITE_SEGMENTS[touch.site] for touch in touches]]
    torques = (moments_about(instant.joints, touches) * reached[:, None, :, None]).reshape(-1, 6 * len(touches))
    matrix = np.vstack([torques, np.eye(6 * len(touches))])
    return _balanced(instant, touches, matrix, np.append(instant.torques, np.zeros(6 * len(touches))))


def nearest(instant: Instant, touches: Sequence[Touch], raw: np.ndarray) -> np.ndarray:
    """Minimise Eq. 7."""
    return _balanced(instant, touches, np.eye(raw.size), raw.ravel()) if touches else raw


def _balanced(instant: Instant, touches: Sequence[Touch], matrix: np.ndarray, target: np.ndarray) -> np.ndarray:
    matrix = np.vstack([matrix, _HARD * balance_matrix(instant.com, touches)])
    target = np.append(target, _HARD * instant.required)
    return _HARD * least_squares_in_cones(matrix / _HARD**0.5, target / _HARD**1.5, touches)


class PaperInference:
    """A method's raw wrenches, frame after frame. Without a network it is minimum L2."""

    def __init__(self, network: PaperNetwork | None) -> None:
        self._network = network
        self.restart()

    def restart(self) -> None:
        self._state = self._network.rest() if self._network else np.empty(0)
        self._outputs = self._corrected = np.empty(0)

    def step(self, instant: Instant, touches: Sequence[Touch], steps: int) -> np.ndarray:
        """Advance the network by `steps` of 10 ms, and return a wrench for each touch."""
        if self._network is None:
            return least_norm(instant, touches)
        features = instant.features(np.isin(np.arange(len(SITES)), [touch.site for touch in touches]))
        if not self._network.feedback:
            for _ in range(steps or not len(self._outputs)):
                self._outputs = self._network.step(features, self._state)
            return instant.wrenches(touches, self._outputs)
        if not len(self._corrected):
            self._outputs = self._corrected = instant.outputs(touches, least_norm(instant, touches))
        for _ in range(steps):
            self._outputs = self._network.step(np.append(features, self._corrected), self._state)
            self._corrected = instant.outputs(
                touches, nearest(instant, touches, instant.wrenches(touches, self._outputs))
            )
        return instant.wrenches(touches, self._outputs)


def write_paper_row(
    forces: ContactForces, row: int, instant: Instant, touches: Sequence[Touch], wrenches: np.ndarray, weight: float
) -> None:
    """Replace a row. These methods give no error bars."""
    forces.force_std[row], forces.com[row] = np.nan, instant.com
    write_row(forces, row, touches, wrenches / weight, instant.required / weight, weight)
