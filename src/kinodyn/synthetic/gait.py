"""Simulated stepping with known forces: walking, turning, stairs, and standing on one leg or two.

Footsteps fix where the pressure goes, a linear inverted pendulum moves the body to suit, and the legs
follow by inverse kinematics. The forces are those that the finished motion requires.
"""

import numpy as np
from scipy.linalg import solve_banded
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.errors import InvalidInput
from kinodyn.motion.motion import Motion
from kinodyn.synthetic.footsteps import USUAL_STEP_LENGTH, FootPath, Gait, foot_paths

_UP = np.array([0.0, 0.0, 1.0])
_LOCKED = 0.004  # of its length; a leg straightens ever more slowly within this of its reach
_COM_HEIGHT = 1.15  # leg lengths
_STRAIGHTEST = 0.985  # of a leg's length, from the hip to the ankle
_SIDES = (("left", 1.0), ("right", -1.0))


def walk(
    body: Body,
    *,
    steps: int = 8,
    step_length: float | None = None,
    step_time: float = 0.55,
    sideways: float = 0.0,
    turn: float = 0.0,
    rise: float = 0.0,
    width: float | None = None,
    clearance: float = 0.05,
    pause: float = 0.8,
    double_support: float = 0.24,
    rate: float = 100.0,
) -> tuple[Motion, ContactForces]:
    """Simulate someone who stands at the origin facing X, takes some steps and stands again.

    Args:
        body: The person.
        steps: How many; none is quiet standing. One more brings the feet together.
        step_length: In m, negative for backwards; 0.7 leg lengths by default.
        step_time: In s. Some seconds make it a balance on one leg.
        sideways: How far each step drifts to the left, in m.
        turn: Of each step, to the left, in rad.
        rise: Of each step, in m, as on stairs.
        width: Between the feet, in m; that of the hips by default.
        clearance: How high a swinging foot is lifted, in m.
        pause: The time standing at either end, in s.
        double_support: The part of a step in which the weight passes from foot to foot.
        rate: Frames per second.
    """
    if steps < 0 or min(step_time, pause, rate) <= 0.0:
        raise InvalidInput("steps must not be negative, and step_time, pause and rate must be positive")
    skeleton = body.skeleton
    gait = Gait(
        steps=steps,
        step_length=USUAL_STEP_LENGTH * skeleton.leg_length if step_length is None else step_length,
        sideways=sideways,
        rise=rise,
        turn=turn,
        width=width or 2.0 * skeleton.length("left_upper_leg"),
        step_time=step_time,
        clearance=clearance,
        pause=pause,
        double_support=double_support,
    )
    duration = 2.0 * pause + gait.swings * step_time
    time = np.arange(round(duration * rate) + 1) / rate
    feet = foot_paths(skeleton, time, gait)
    pressure = np.sum([foot.share[:, None] * foot.pressure for foot in feet], axis=0)
    yaw = gaussian_filter1d(0.5 * (feet[0].yaw + feet[1].yaw), 0.2 * step_time * rate, mode="nearest")
    sway = _pendulum(pressure[:, :2], _COM_HEIGHT * skeleton.leg_length, rate)
    pelvis = np.column_stack([sway, _hip_height(body, sway, yaw, feet, rate)])
    for _ in range(3):  # it is the centre of mass, not the pelvis, that must follow the pendulum
        motion = _pose(body, time, pelvis, yaw, feet)
        com, wrench = required_wrench(motion, body, width=0.012)
        pelvis[:, :2] += gaussian_filter1d(sway - com[:, :2], 0.04 * rate, axis=0, mode="nearest")
        pelvis[:, 2] = _hip_height(body, pelvis[:, :2], yaw, feet, rate)
    return motion, _share(time, com, wrench, feet)


def _pendulum(pressure: np.ndarray, height: float, rate: float) -> np.ndarray:
    """Solve x - (height / g) x'' = pressure, at rest at both ends."""
    stiffness = height / GRAVITY * rate**2
    bands = np.outer([-stiffness, 1.0 + 2.0 * stiffness, -stiffness], np.ones(len(pressure)))
    bands[1, [0, -1]] -= stiffness
    return solve_banded((1, 1), bands, pressure)


def _hip_height(body: Body, place: np.ndarray, yaw: np.ndarray, feet: list[FootPath], rate: float) -> np.ndarray:
    """Stay as high as both legs allow, smoothly."""
    reach = _STRAIGHTEST * body.skeleton.leg_length
    highest = []
    for (side, _), foot in zip(_SIDES, feet, strict=True):
        hip = place + _turn("z", yaw).apply(body.skeleton.offsets[INDEX[f"{side}_upper_leg"]])[:, :2]
        apart = np.linalg.norm(hip - foot.ankle[:, :2], axis=1)
        highest.append(foot.ankle[:, 2] + np.sqrt(np.maximum(reach**2 - apart**2, 0.25 * reach**2)))
    ceiling = minimum_filter1d(np.minimum(*highest), round(0.16 * rate) | 1)
    return gaussian_filter1d(ceiling, 0.07 * rate, mode="nearest")


def _turn(axes: str, *angles: np.ndarray | float) -> Rotation:
    return Rotation.from_euler(axes, np.column_stack(np.broadcast_arrays(*angles)))


def _pose(body: Body, time: np.ndarray, pelvis: np.ndarray, yaw: np.ndarray, feet: list[FootPath]) -> Motion:
    """Keep the trunk upright, swing the arms against the legs, and bend each knee to reach its foot."""
    skeleton = body.skeleton
    facing = _turn("z", yaw)
    turns = dict.fromkeys(SEGMENTS, facing)
    lead = facing.inv().apply(feet[0].ankle - feet[1].ankle)[:, 0] / skeleton.leg_length
    swing = gaussian_filter1d(lead, 0.08 / (time[1] - time[0]), mode="nearest")
    for (side, sign), foot in zip(_SIDES, feet, strict=True):
        turns[f"{side}_upper_arm"] = _turn("ZYX", yaw, 0.4 * sign * swing, -1.45 * sign)
        turns[f"{side}_forearm"] = turns[f"{side}_hand"] = _turn("ZYX", yaw, 0.6 * sign * swing - 0.3, -1.5 * sign)
        hip = pelvis + facing.apply(skeleton.offsets[INDEX[f"{side}_upper_leg"]])
        thigh = skeleton.length(f"{side}_lower_leg")
        shank = skeleton.length(f"{side}_foot")
        span = np.linalg.norm(hip - foot.ankle, axis=1)
        up = (hip - foot.ankle) / span[:, None]
        slack = 1.0 - span / (thigh + shank)
        span = (thigh + shank) * (1.0 - _LOCKED * np.logaddexp(0.0, slack / _LOCKED))
        forward = np.cross(_turn("z", foot.yaw).apply([0.0, 1.0, 0.0]), up)
        forward /= np.linalg.norm(forward, axis=1, keepdims=True)
        leg = Rotation.from_matrix(np.stack([forward, np.cross(up, forward), up], axis=2))
        for part, own, other, bend in (("upper", thigh, shank, -1.0), ("lower", shank, thigh, 1.0)):
            angle = np.arccos((own**2 + span**2 - other**2) / (2.0 * own * span))
            hanging = Rotation.align_vectors([-_UP], [skeleton.offsets[INDEX[f"{side}_{part}_leg"] + 1]])[0]
            turns[f"{side}_{part}_leg"] = leg * _turn("y", bend * angle) * hanging
        turns[f"{side}_foot"] = _turn("ZY", foot.yaw, foot.pitch)
        turns[f"{side}_toe"] = _turn("ZY", foot.yaw, foot.pitch * np.where(foot.pitch > 0.0, foot.airborne, 1.0))
    rotations = np.stack([turn.as_matrix() for turn in turns.values()], axis=1)
    orientations = np.stack([turn.as_quat() for turn in turns.values()], axis=1)
    return Motion(time, skeleton.positions(pelvis, rotations), orientations, skeleton)


def _share(time: np.ndarray, com: np.ndarray, wrench: np.ndarray, feet: list[FootPath]) -> ContactForces:
    """Let each foot push along its line to the centre of mass, and both make up what that leaves."""
    forces = ContactForces.unknown(time)
    shares = np.stack([foot.share for foot in feet], axis=1)[..., None]
    points = np.stack([foot.pressure for foot in feet], axis=1)
    towards = com[:, None] - points
    pushes = shares * wrench[:, None, 2:3] * towards / towards[..., 2:]
    pushes += shares * (wrench[:, :3] - pushes.sum(axis=1))[:, None]
    touching = shares[..., 0] > 0.0
    forces.in_contact[:] = 0.0
    forces.in_contact[:, :2] = touching
    forces.force[:] = 0.0
    forces.force[:, :2] = pushes
    forces.moment[:] = 0.0
    forces.com[:] = com
    forces.cop[:, :2][touching] = points[touching]
    level = np.stack([_turn("z", foot.yaw).as_quat() for foot in feet], axis=1)
    forces.surface[:, :2][touching] = level[touching]
    forces.friction[:, :2][touching] = 1.0
    forces.residual[:] = wrench - np.hstack([pushes.sum(axis=1), np.cross(pushes, towards).sum(axis=1)])
    return forces
