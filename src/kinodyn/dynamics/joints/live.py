"""Joint loads for a stream, whose contact forces arrive a little after their poses."""

from collections import deque
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.dynamics.held.loads import NOTHING_HELD, HeldLoads, LoadForces
from kinodyn.dynamics.joints.equations import ExternalWrenches
from kinodyn.dynamics.joints.loads import FEWEST_POSES, WIDTH, JointLoads, newton_euler
from kinodyn.dynamics.joints.segment_motion import Kinematics, kinematics, pose_tracks
from kinodyn.motion.derivatives import derivatives

_MEMORY = 2.0  # s; forces that lag their pose by more get no loads
_SAME_INSTANT = 1e-5  # s
_SHORTEST_QUATERNION = 0.5  # a shorter one stands for a segment that was not captured

# The derivatives use the poses within this time to either side, and at a low rate at least this many.
_WINDOW_SECONDS = 0.06
_WINDOW_FRAMES = 3


class _Pose(NamedTuple):
    time: float
    positions: np.ndarray
    orientations: np.ndarray


class JointLoadStage:
    """Keeps the latest poses of a stream, and gives the joint loads at the stamp of any of them.

    Attributes:
        body: The person, with what they carry throughout.
        held: The loads that come and go. It may be replaced at any time.
    """

    def __init__(self, body: Body, held: HeldLoads = NOTHING_HELD) -> None:
        self.body = body
        self.held = held
        self._poses: deque[_Pose] = deque()

    def add_pose(self, time: float, positions: np.ndarray, orientations: np.ndarray) -> None:
        """Keep a copy of one frame, unless a segment is missing from it.

        Args:
            time: In s. If it runs backwards, the earlier poses are forgotten.
            positions: The segments' origins in the world, in m, shape (23, 3).
            orientations: Segment to world, xyzw, shape (23, 4).
        """
        if self._poses and time <= self._poses[-1].time:
            self._poses.clear()
        if _is_complete(positions, orientations):
            pose = _Pose(time, np.array(positions, dtype=float), np.array(orientations, dtype=float))
            self._poses.append(pose)
        while self._poses and self._poses[0].time < time - _MEMORY:
            self._poses.popleft()

    def step(self, forces: ExternalWrenches) -> JointLoads:
        """Return the loads for one row of forces. They are unknown if no pose has that row's stamp."""
        found = self._state_at(forces.time[0])
        if found is None:
            return JointLoads.unknown(forces.time)
        state, held = found
        return newton_euler(self.body, state, forces, held)

    def _state_at(self, stamp: float) -> tuple[Kinematics, LoadForces | None] | None:
        """Differentiate the poses around the one with this stamp. Return None if there is none."""
        if len(self._poses) < FEWEST_POSES:
            return None
        seconds_after = np.array([pose.time for pose in self._poses]) - stamp
        nearest = int(np.abs(seconds_after).argmin())
        if abs(seconds_after[nearest]) > _SAME_INSTANT:
            return None

        frames_after = np.arange(len(self._poses)) - nearest
        near_in_time = np.abs(seconds_after) < _WINDOW_SECONDS
        near_in_count = np.abs(frames_after) <= _WINDOW_FRAMES
        window = np.flatnonzero(near_in_time | near_in_count)
        positions = np.array([self._poses[frame].positions for frame in window])
        orientations = np.array([self._poses[frame].orientations for frame in window])
        tracks = pose_tracks(self.body, positions, orientations)
        fits = derivatives(seconds_after[window], tracks, np.zeros(1), WIDTH)
        samples = self.held.sample(self.body, stamp + seconds_after[window], positions, orientations)

        pose = self._poses[nearest]
        state = kinematics(pose.positions[None], pose.orientations[None], fits)
        return state, samples.forces(np.flatnonzero(window == nearest), WIDTH)


def _is_complete(positions: np.ndarray, orientations: np.ndarray) -> bool:
    squared_lengths = np.square(orientations).sum(axis=1)
    return bool(np.isfinite(positions).all() and (squared_lengths > _SHORTEST_QUATERNION**2).all())
