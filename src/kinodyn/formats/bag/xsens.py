"""The `link_states` of the official Xsens ROS 2 driver.

That driver turns the arms' frames, and publishes its latest pose on a timer of its own. So poses
are repeated or skipped, and each stamp is late by an unknown part of the suit's period. Two
milliseconds of that are 3 mm at walking speed, which would drown the accelerations.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.errors import UnusableMotion
from kinodyn.formats.bag.losses import lost_counts
from kinodyn.formats.bag.messages import nanoseconds, xyz
from kinodyn.formats.limits import Malformed
from kinodyn.formats.xsens_skeleton import complete_skeleton, offsets_in_pose
from kinodyn.motion.motion import Motion

_ARM_TURNS = {
    INDEX[f"{side}_{part}"]: Rotation.from_euler("x", degrees, degrees=True)
    for side, degrees in (("right", -90.0), ("left", 90.0))
    for part in ("upper_arm", "forearm", "hand")
}
_GAP = 0.1  # s without a new pose, past which the suit had stopped
_MOSTLY_NEW = 0.9  # with fewer new poses than this, the suit is slower than the driver
_ROUGHNESS = 4e-3  # m: how large a third difference of position is put down to the motion itself


def read_link_states(messages: Iterable[Any]) -> Motion:
    """Recover the motion, evenly sampled, from 0 at the first stamp. Frames among lost poses count as filled."""
    stamps, poses = _collect(messages)
    new = np.isfinite(poses).all(axis=(1, 2)) & (stamps > np.maximum.accumulate(np.r_[-1, stamps[:-1]]))
    new[1:] &= (poses[1:] != poses[:-1]).any(axis=(1, 2))
    tick, repeating = float(np.median(np.diff(stamps))) / 1e9, new.mean() < _MOSTLY_NEW
    times, poses = (stamps[new] - stamps[0]) / 1e9, poses[new]
    if len(times) < 8:
        raise UnusableMotion(f"the bag holds only {len(times)} different poses of the whole body")
    for segment, turn in _ARM_TURNS.items():
        poses[:, segment, 3:] = (Rotation.from_quat(poses[:, segment, 3:]) * turn.inv()).as_quat()
    flips = np.einsum("nsi,nsi->ns", poses[1:, :, 3:], poses[:-1, :, 3:]) < 0.0
    poses[1:, :, 3:] *= np.where(np.cumsum(flips, axis=0) % 2, -1.0, 1.0)[..., None]

    steps = np.diff(times)
    if not (steps < _GAP).any():
        raise UnusableMotion(f"the bag's poses come at under {1 / _GAP:g} Hz")
    rate = round(1.0 / steps[steps < _GAP].mean())
    grid = np.arange(round(times[0] * rate), round(times[-1] * rate) + 1) / rate
    even = np.full((len(grid), len(SEGMENTS), 7), np.nan)
    filled = np.zeros(len(grid), dtype=bool)
    for run in np.split(np.arange(len(times)), np.flatnonzero(steps >= _GAP) + 1):
        if len(run) >= 8:
            positions = poses[run, :, :3].reshape(len(run), -1)
            captured = _even_times(times[run], tick) if repeating else _capture_times(times[run], positions)
            inside = (grid >= captured[0] - 0.5 / rate) & (grid <= captured[-1] + 0.5 / rate)
            even[inside] = CubicSpline(captured, poses[run])(grid[inside])
            # Either clock alone has long steps without a loss, where the driver repeats or skips a pose.
            lost = np.minimum(lost_counts(times[run]), lost_counts(captured)) > 0
            filled[inside] = lost[captured[1:-1].searchsorted(grid[inside])]
    orientations = even[..., 3:] / np.linalg.norm(even[..., 3:], axis=-1, keepdims=True)
    note = "The Xsens driver's stamps are not the times of capture; those were recovered from the motion."
    skeleton = complete_skeleton(offsets_in_pose(poses[0, :, :3], poses[0, :, 3:]), {})
    return Motion(grid, even[..., :3], orientations, skeleton, filled=filled, notes=(note,))


def _collect(messages: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return the stamps and the poses in segment order. A state's frame is `<model>_<segment>`."""
    stamps, poses = [], []
    segments: dict[str, int | None] = {}
    for message in messages:
        pose = np.full((len(SEGMENTS), 7), np.nan)
        for state in message.states:
            if (frame := state.header.frame_id) not in segments:
                segments[frame] = next((at for name, at in INDEX.items() if f"_{frame}".endswith(f"_{name}")), None)
            turn = state.pose.orientation
            if segments[frame] is not None and any(quaternion := (*xyz(turn), turn.w)):
                pose[segments[frame]] = *xyz(state.pose.position), *quaternion
        stamps.append(nanoseconds(message.header.stamp))
        poses.append(pose)
    found = [at for at in segments.values() if at is not None]
    if missing := [name for name in SEGMENTS if INDEX[name] not in found]:
        raise Malformed(f"its link states lack {', '.join(missing)}")
    if len(found) > len(SEGMENTS):
        raise Malformed("its link states hold several people; record each with its own `avatar_id`")
    return np.array(stamps), np.array(poses)


def _even_times(stamps: np.ndarray, tick: float) -> np.ndarray:
    """Find the steady clock of a suit that is slower than the driver, so that only lost poses are skipped."""
    steps = np.diff(stamps)
    counters = np.r_[0.0, np.cumsum(np.maximum(np.ceil((steps - tick) / steps.mean() - 0.3), 1.0))]
    steady = np.polyval(np.polyfit(counters, stamps, 1), counters)
    return steady + gaussian_filter1d(stamps - steady, 1.0 / steps.mean())


def _capture_times(stamps: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Find the times near the stamps that make all coordinates smoothest at once (Gauss-Newton).

    A wrong time moves every segment along its own velocity, which no real jerk does.
    """
    count, step = len(stamps), float(np.mean(np.diff(stamps)))
    trust = (_ROUGHNESS / (0.3 * step)) ** 2
    times = np.convolve(np.pad(stamps, 2, mode="reflect", reflect_type="odd"), np.full(5, 0.2), mode="valid")
    for _ in range(6):
        jerk = sparse.eye_array(count, format="csr")
        for order in (1, 2, 3):
            jerk = sparse.diags_array(order * step / (times[order:] - times[:-order])) @ (jerk[1:] - jerk[:-1])
        stiffness, velocity = (jerk.T @ jerk).tocsr(), np.gradient(positions, times, axis=0)
        bands = [stiffness.diagonal(k) * (velocity[k:] * velocity[: count - k]).sum(axis=1) for k in range(4)]
        bands[0] += trust
        normal = sparse.diags_array([*bands[:0:-1], *bands], offsets=range(-3, 4), format="csc")
        pull = (velocity * (stiffness @ positions)).sum(axis=1) + trust * (stamps - times)
        steps = np.diff(times + (moved := spsolve(normal, pull)))
        times = times[0] + moved[0] + np.r_[0.0, np.cumsum(np.maximum(steps, 0.1 * step))]
    return times
