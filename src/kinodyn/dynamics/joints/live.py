"""Joint loads for a stream, whose contact forces arrive a little after their poses."""

from collections import deque

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.dynamics.joints.loads import WIDTH, JointLoads, kinematics, newton_euler, pose_tracks
from kinodyn.motion.derivatives import derivatives

_MEMORY = 2.0  # s; forces that lag their pose by more get no loads
_NEAR = 0.06  # s either side, and never fewer than three frames
_SAME_INSTANT = 1e-5


class JointLoadStage:
    """Keeps the latest poses, and gives the loads at the stamp of any of them."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self._poses: deque[tuple[float, np.ndarray, np.ndarray]] = deque()

    def add_pose(self, time: float, positions: np.ndarray, orientations: np.ndarray) -> None:
        """Take a frame, shapes (23, 3) and (23, 4). Time running backwards forgets the earlier ones."""
        if self._poses and time <= self._poses[-1][0]:
            self._poses.clear()
        if np.isfinite(positions).all() and (np.square(orientations).sum(axis=1) > 0.25).all():
            self._poses.append((time, np.array(positions, dtype=float), np.array(orientations, dtype=float)))
        while self._poses and self._poses[0][0] < time - _MEMORY:
            self._poses.popleft()

    def step(self, forces: ContactForces) -> JointLoads:
        """Return the loads for one row of forces. They are unknown if no pose has that row's stamp."""
        offsets = np.array([pose[0] for pose in self._poses]) - forces.time[0]
        if len(offsets) < 3 or abs(offsets[now := int(np.abs(offsets).argmin())]) > _SAME_INSTANT:
            return JointLoads.unknown(forces.time)
        near = np.flatnonzero((np.abs(offsets) < _NEAR) | (np.abs(np.arange(len(offsets)) - now) <= 3))
        _, positions, orientations = map(np.array, zip(*(self._poses[i] for i in near), strict=True))
        fits = derivatives(offsets[near], pose_tracks(self.body, positions, orientations), np.zeros(1), WIDTH)
        return newton_euler(self.body, kinematics(positions[near == now], orientations[near == now], fits), forces)
