"""Where simulated feet go, how they roll, and how much of the weight each takes."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton

USUAL_STEP_LENGTH = 0.7  # leg lengths
_LOWEST_STAIR = 0.08  # m


class Gait(NamedTuple):
    """How someone steps. The fields are the arguments of `kinodyn.synthetic.gait.walk`, with defaults filled in."""

    steps: int
    step_length: float
    sideways: float
    rise: float
    turn: float
    width: float
    step_time: float
    clearance: float
    pause: float
    double_support: float

    @property
    def swings(self) -> int:
        """How often a foot swings: once for each step, and once more to bring the feet together."""
        return self.steps + 1 if self.steps else 0


class FootPath(NamedTuple):
    """One foot over n frames.

    Attributes:
        ankle: In the world, in m, shape (n, 3).
        yaw: In rad.
        pitch: In rad; a positive one lifts the heel.
        airborne: Eases from 0 to 1 and back in each swing.
        share: Of the weight, from 0 to 1.
        pressure: The centre of pressure in the world, in m, shape (n, 3).
    """

    ankle: np.ndarray
    yaw: np.ndarray
    pitch: np.ndarray
    airborne: np.ndarray
    share: np.ndarray
    pressure: np.ndarray


def foot_paths(skeleton: Skeleton, time: np.ndarray, gait: Gait) -> list[FootPath]:
    """Plan the left and the right foot. The left goes first."""
    left_share = _left_share(time, gait)
    return [_foot_path(skeleton, time, gait, 0, left_share), _foot_path(skeleton, time, gait, 1, 1.0 - left_share)]


def _swing_times(gait: Gait) -> tuple[np.ndarray, np.ndarray]:
    """Return when each swing lifts off and when it lands, in s."""
    begins = gait.pause + gait.step_time * np.arange(gait.swings)
    handover = gait.double_support * gait.step_time
    return begins + 0.5 * handover, begins + gait.step_time - 0.5 * handover


def _left_share(time: np.ndarray, gait: Gait) -> np.ndarray:
    """Pass the weight to the other foot before each swing, and back after it."""
    handover = gait.double_support * gait.step_time
    handover_at_rest = min(2.0 * handover, gait.pause)
    share = np.full(len(time), 0.5)
    for swing, (lift, landing) in enumerate(zip(*_swing_times(gait), strict=True)):
        shift = 0.5 if swing % 2 else -0.5
        before = handover_at_rest if swing == 0 else handover
        after = handover_at_rest if swing == gait.swings - 1 else handover
        share += shift * (_ease((time - lift) / before + 1.0) - _ease((time - landing) / after))
    return np.round(share, 12)


def _foot_path(skeleton: Skeleton, time: np.ndarray, gait: Gait, foot: int, share: np.ndarray) -> FootPath:
    """Swing one foot, 0 for the left and 1 for the right, from footprint to footprint."""
    heel = skeleton.heel * [1.0, 0.0, 1.0]
    ball = np.array([skeleton.offsets[INDEX["right_toe"], 0], 0.0, heel[2]])
    middle = 0.45 * ball[0]

    stride = (gait.step_length, gait.sideways, gait.rise)
    yaws = gait.turn * np.arange(gait.steps + 1)
    facing = Rotation.from_euler("z", yaws[:, None])
    centres = np.cumsum(facing.apply(stride), axis=0) - stride
    prints = centres + facing.apply([-middle, (0.5 - foot) * gait.width, 0.0])

    lifts, landings = _swing_times(gait)
    place = np.tile(prints[0], (len(time), 1))
    yaw = np.zeros(len(time))
    airborne = np.zeros(len(time))
    origin = 0
    for swing in range(foot, gait.swings, 2):
        goal = min(swing + 1, gait.steps)
        progress = np.clip((time - lifts[swing]) / (landings[swing] - lifts[swing]), 0.0, 1.0)
        climb = progress ** (0.6 if gait.rise > 0.0 else 1.2)
        place += _ease(np.column_stack([progress, progress, climb])) * (prints[goal] - prints[origin])
        yaw += _ease(progress) * (yaws[goal] - yaws[origin])
        airborne += np.sin(np.pi * progress) ** 2
        origin = goal

    briskness = np.clip(gait.step_length / (USUAL_STEP_LENGTH * skeleton.leg_length), -0.6, 1.2)
    pitch, along = _roll(time, gait, foot, briskness, heel=heel[0], middle=middle, ball=ball[0])
    level = Rotation.from_euler("z", yaw[:, None])
    pivot = np.where(pitch[:, None] > 0.0, ball, heel)
    rolled = pivot - heel * [0.0, 0.0, 1.0] - Rotation.from_euler("y", pitch[:, None]).apply(pivot)
    rolled = gaussian_filter1d(rolled, 0.01 / (time[1] - time[0]), axis=0, mode="nearest")
    ankle = place + level.apply(rolled) + np.outer(gait.clearance * airborne, [0.0, 0.0, 1.0])
    pressure = place + level.apply(np.outer(along, [1.0, 0.0, 0.0]))
    return FootPath(ankle, yaw, pitch, airborne, share, pressure)


def _roll(
    time: np.ndarray, gait: Gait, foot: int, briskness: float, *, heel: float, middle: float, ball: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return a foot's pitch, and how far ahead of the ankle its pressure lies, as `heel`, `middle` and `ball` do."""
    step_time = gait.step_time
    push_off = 0.7 * max(briskness, 0.0) + 0.15
    # Stairs are met toes first.
    strike = 1.8 * abs(gait.rise) if abs(gait.rise) > _LOWEST_STAIR else -0.3 * briskness
    travel = 0.45 * (ball - heel) * np.clip(briskness, -0.5, 1.0)
    lifts, landings = _swing_times(gait)
    keys = [(-step_time, 0.0, middle), (0.5 * gait.pause - 0.4 * step_time, 0.0, middle)]  # time, pitch, pressure
    for swing in range(foot, gait.swings, 2):
        vigour = 0.4 if swing in (0, gait.swings - 1) else 1.0
        keys += [
            (lifts[swing] - 0.48 * step_time, 0.0, middle + 0.5 * vigour * travel),
            (lifts[swing] + 0.05 * step_time, vigour * push_off, middle + 1.3 * vigour * travel),
            (landings[swing], vigour * strike, ball if strike > 0.0 else middle - vigour * travel),
            (landings[swing] + 0.22 * step_time, 0.0, middle - 0.4 * vigour * travel),
        ]
    keys.append((time[-1] + step_time, 0.0, middle))
    knots = np.array(keys)
    pitch, along = PchipInterpolator(knots[:, 0], knots[:, 1:])(time).T
    return pitch, along


def _ease(progress: np.ndarray) -> np.ndarray:
    """Go from 0 to 1 with no speed at either end."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0.0, 1.0))
