"""How planned feet swing and roll, how ready each is to bear weight, and where on its sole it presses."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.axes import turned
from kinodyn.synthetic.planned.plan import Plan, Step, ease, smooth, wander

SOLE_HALF_WIDTH = 0.026  # body heights

_RAISING_TIME = 0.35  # s; a foot that swings for more than twice as long hovers in between
_PIVOT_TIME = 0.35  # s
_CIRCLING_RATE = 4.0  # rad/s
_FLATTENING_TIME = 0.12  # s from the strike until the sole is down
_HEEL_RISE_TIME = 0.33  # s before the lift
_ROLL_SMOOTHING = 0.02  # s
_EDGE_PITCH = 0.2  # rad, from which only the heel or the forefoot touches
_TOES_FREE = 0.1  # m above the footholds, from where the toes are in line with the foot
_PRESSURE_WANDER = np.array([0.015, 0.005])  # m, along the sole and across it
_PRESSURE_WANDER_TIME = 0.25  # s
_UNLOADING_POWER = 1.5  # a force tails off more gently than it rises


@dataclass(frozen=True, eq=False)
class Foot:
    """One foot over n frames.

    Attributes:
        skeleton: The person's geometry.
        place: Where the ball of the foot would be if the foot were level, in the world, in m, shape (n, 3).
        yaw: In rad.
        pitch: In rad; a positive one lifts the heel.
        clearance: Above the way between its footholds, in m.
        support: How ready it is to bear weight, from 0 in the air to 1.
        load: The vertical force that it would like to bear alone, in body weights.
        aim: Where it would press if it lay flat, from `place` in the level foot's X and Y, in m, shape (n, 2).
    """

    skeleton: Skeleton
    place: np.ndarray
    yaw: np.ndarray
    pitch: np.ndarray
    clearance: np.ndarray
    support: np.ndarray
    load: np.ndarray
    aim: np.ndarray

    @classmethod
    def planned(cls, plan: Plan, foot: int, skeleton: Skeleton, rng: np.random.Generator) -> Self:
        """Follow the steps of the left foot, 0, or the right one, 1."""
        time = plan.time
        steps = [step for step in plan.steps if step.foot == foot]
        place, yaw, clearance = _swings(steps, time)
        never = plan.duration + 2.0
        stances = list(pairwise([*steps, Step(foot, lift=never, land=never + 1.0)]))
        support, load = _loads(stances, time)
        pitch, along = _roll(stances, time, _ball(skeleton)[0])
        aim = _PRESSURE_WANDER * wander(rng, len(time), 2, _PRESSURE_WANDER_TIME)
        aim[:, 0] += along
        return cls(skeleton, place, yaw, smooth(pitch, 0.5 * _ROLL_SMOOTHING), clearance, support, load, aim)

    @cached_property
    def ankle(self) -> np.ndarray:
        """In the world, in m, shape (n, 3). The foot rolls on its heel or on the joint of its toes."""
        ball = _ball(self.skeleton)
        heel = self.skeleton.heel
        x, _, z = np.where(self.pitch[:, None] > 0.0, ball, heel).T
        ahead = x - np.cos(self.pitch) * x - np.sin(self.pitch) * z - ball[0]
        above = z + np.sin(self.pitch) * x - np.cos(self.pitch) * z - heel[2]
        rolled = np.column_stack([ahead, np.zeros_like(ahead), above])
        return smooth(self.place + turned(rolled, self.yaw), _ROLL_SMOOTHING)

    @property
    def toe_pitch(self) -> np.ndarray:
        """In rad. Near the floor, the toes stay level under a raised heel."""
        return self.pitch * np.where(self.pitch > 0.0, ease(self.clearance / _TOES_FREE), 1.0)

    @cached_property
    def sole(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper corner of the part that touches, in the terms of `aim`."""
        heel = self.skeleton.heel[0] - _ball(self.skeleton)[0]
        tip = self.skeleton.toe_tip[0]
        back = heel + ease(self.pitch / _EDGE_PITCH) * (-0.25 * tip - heel)
        front = tip + ease(-self.pitch / _EDGE_PITCH) * (0.65 * heel - tip)
        half_width = np.full(len(back), SOLE_HALF_WIDTH * self.skeleton.height)
        return np.column_stack([back, -half_width]), np.column_stack([front, half_width])

    @cached_property
    def pressure(self) -> np.ndarray:
        """The planned centre of pressure in the world, in m, shape (n, 3). It keeps clear of the sole's edge."""
        lower, upper = self.sole
        margin = 0.3 * upper[:, 1:]
        return self._in_world(smooth(np.clip(self.aim, lower + margin, upper - margin), _ROLL_SMOOTHING))

    def nearest_on_sole(self, points: np.ndarray) -> np.ndarray:
        """Move points of the world, in m, shape (n, 3), into the part of the sole that touches."""
        in_foot = turned(points - self.place, -self.yaw)[:, :2]
        return self._in_world(np.clip(in_foot, *self.sole))

    def _in_world(self, in_foot: np.ndarray) -> np.ndarray:
        return self.place + turned(np.pad(in_foot, ((0, 0), (0, 1))), self.yaw)


def _ball(skeleton: Skeleton) -> np.ndarray:
    return skeleton.offsets[INDEX["right_toe"]]


def _swings(steps: list[Step], time: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a foot's place, yaw and clearance."""
    place = np.tile(np.asarray(steps[0].place, dtype=float), (len(time), 1))
    yaw = np.full(len(time), steps[0].yaw)
    clearance = np.zeros(len(time))
    for before, step in pairwise(steps):
        duration = step.land - step.lift
        progress = np.clip((time - step.lift) / duration, 0.0, 1.0)
        way = np.subtract(step.place, before.place)
        climb = progress ** (0.65 if way[2] > 0.0 else 1.3)  # to clear the edge of a stair
        place += ease(np.column_stack([progress, progress, climb])) * way

        raising = min(0.5 * duration, _RAISING_TIME)
        raised = ease((time - step.lift) / raising) * ease((step.land - time) / raising)
        angle = _CIRCLING_RATE * (time - step.lift)
        circling = step.circle * np.column_stack([np.cos(angle), np.sin(angle)])
        place[:, :2] += raised[:, None] * (np.asarray(step.detour) + circling)
        clearance += step.clearance * raised

        yaw += step.pivot * ease((time - step.lift) / _PIVOT_TIME + 1.0)
        yaw += (step.yaw - before.yaw - step.pivot) * ease(progress)
    place[:, 2] += clearance
    return place, yaw, clearance


def _loads(stances: list[tuple[Step, Step]], time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a foot's support and load. A stance is given by the steps that begin and end it."""
    support = np.zeros(len(time))
    load = np.ones(len(time))
    for step, following in stances:
        during = (time > step.land) & (time < following.lift)
        since = time[during] - step.land
        until = following.lift - time[during]
        rising = np.sin(0.5 * np.pi * np.minimum(since / step.loading, 1.0))
        falling = np.sin(0.5 * np.pi * np.minimum(until / following.unloading, 1.0))
        support[during] = rising * falling**_UNLOADING_POWER
        phase = np.clip((since / (since + until) - 0.15) / 0.7, 0.0, 1.0)  # from one peak of a walk to the other
        shape = 1.0 + step.dip * np.cos(2.0 * np.pi * phase) + step.skew * np.cos(np.pi * phase)
        load[during] = step.load * shape
    return support, load


def _roll(stances: list[tuple[Step, Step]], time: np.ndarray, ball: float) -> np.ndarray:
    """Return a foot's pitch, and how far ahead of its ball it presses. That is `ball` m ahead of the ankle."""
    keys = []  # time, pitch, pressure
    for step, following in stances:
        stance = following.lift - step.land
        swing = following.land - following.lift
        middle = -0.55 * ball
        first = middle + ball * np.clip(3.0 * step.strike, -0.7, 0.55)
        last = middle + ball * min(1.4 * following.push_off, 0.85)
        flat = step.land + min(_FLATTENING_TIME, 0.3 * stance)
        heel_rise = following.lift - min(_HEEL_RISE_TIME, 0.45 * stance)
        push_off = max(following.push_off, step.heel)
        keys += [
            (step.land, step.strike, first),
            (flat, step.heel, 0.5 * (first + middle)),
            (heel_rise, step.heel, 0.75 * middle + 0.25 * last),
            (0.5 * (heel_rise + following.lift), 0.75 * step.heel + 0.25 * push_off, 0.25 * middle + 0.75 * last),
            (following.lift, push_off, last),
            (following.lift + 0.2 * min(swing, _RAISING_TIME), 1.2 * push_off, last),
        ]
        if swing > 2.0 * _RAISING_TIME:
            keys.append((following.lift + _RAISING_TIME, following.strike, middle))
    knots = np.array(keys)
    return PchipInterpolator(knots[:, 0], knots[:, 1:])(time).T
