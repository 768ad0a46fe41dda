"""Scripted motions in which a hand or the seat touches, each with its scene."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.scene import Box, Handle, Plane, Scene
from kinodyn.synthetic.posing import KeyPose

_X, _Y, _Z = np.eye(3)

# In body heights.
TRUNK = 0.27  # from the pelvis to the shoulders
ARM = 0.312  # from the shoulder to the wrist
PALM = 0.009  # from the wrist to what the palm rests on
_SITTING = 0.055  # from the seat up to the pelvis

TUCKED = 1.2  # rad by which the heels are lifted in a plank

Draw = Callable[[float, float], float]


class Script(NamedTuple):
    """Timed key poses, and for each of the first `SITES` the span of time in which it touches."""

    keys: list[tuple[float, KeyPose]]
    scene: Scene
    spans: list[tuple[float, float]]


ALWAYS = (-np.inf, np.inf)
NEVER = (np.inf, np.inf)


def both(point: np.ndarray, apart: float) -> np.ndarray:
    """Return the points that lie `apart` to the left and to the right of one."""
    return point + np.outer([1.0, -1.0], apart * _Y)


def inclined(angle: float) -> np.ndarray:
    """Return the unit vector that leans forwards from the vertical by an angle in rad."""
    return np.sin(angle) * _X + np.cos(angle) * _Z


def standing(skeleton: Skeleton, lean: float = 0.04, bow: float = 0.0, straight: float = 0.99) -> KeyPose:
    """Stand on the origin with the legs inclined by `lean`, the trunk by `bow`, and the arms hanging."""
    height = skeleton.height
    ankle = -skeleton.heel[2] * _Z
    pelvis = ankle + straight * skeleton.leg_length * inclined(lean)
    wrists = both(pelvis + height * (TRUNK * inclined(bow) - 0.97 * ARM * _Z), 0.13 * height)
    return KeyPose(pelvis, both(ankle, 0.06 * height), wrists, np.array([bow, bow]))


def _hands_on(
    pose: KeyPose, wrists: np.ndarray, fingers: np.ndarray, knuckles: np.ndarray, used: np.ndarray
) -> KeyPose:
    def chosen(new: np.ndarray, old: np.ndarray) -> np.ndarray:
        return np.where(used[:, None], new, old)

    return replace(
        pose,
        wrists=chosen(wrists, pose.wrists),
        fingers=chosen(fingers, pose.fingers),
        knuckles=chosen(knuckles, pose.knuckles),
    )


def _visit(rest: KeyPose, hover: KeyPose, poses: list[KeyPose], scene: Scene, used: np.ndarray) -> Script:
    """Reach out, stay in contact through the poses, and let go again."""
    keys = [(0.0, rest), (0.6, rest), (1.5, hover), (1.9, poses[0])]
    keys += [(1.9 + 1.1 * count, pose) for count, pose in enumerate([*poses[1:], poses[0]], 1)]
    end = keys[-1][0]
    keys += [(end + 0.4, hover), (end + 1.3, rest), (end + 1.9, rest)]
    return Script(keys, scene, [ALWAYS, ALWAYS, *((1.9, end) if each else NEVER for each in used), NEVER])


def wall(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Lean on a wall until the centre of mass is beyond the toes."""
    height = skeleton.height
    first = standing(skeleton, 0.09, 0.1)
    shoulder = first.pelvis + TRUNK * height * inclined(0.1)
    wrists = both(shoulder + height * (0.93 * ARM * _X - draw(0.0, 0.06) * _Z), draw(0.1, 0.15) * height)
    leans = [0.09, draw(0.27, 0.32), draw(0.14, 0.24), draw(0.27, 0.32)]
    poses = [_hands_on(standing(skeleton, each, 0.1), wrists, _Z, -_X, used) for each in leans]
    hover = _hands_on(first, wrists - 0.1 * _X, _Z, -_X, used)
    plane = Plane(name="wall", point=(wrists[0, 0] + PALM * height, 0.0, 1.0), normal=(-1.0, 0.0, 0.0))
    return _visit(standing(skeleton), hover, poses, Scene(surfaces=(plane,)), used)


def table(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Bend over a table, and shift the weight onto the hands."""
    height = skeleton.height
    bow = draw(0.75, 0.95)
    first = standing(skeleton, -0.08, bow)
    shoulder = first.pelvis + TRUNK * height * inclined(bow)
    wrists = both(shoulder + height * (0.09 * _X - 0.85 * ARM * _Z), draw(0.1, 0.16) * height)
    leans = [-0.08, draw(0.12, 0.2), draw(0.0, 0.1), draw(0.15, 0.22)]
    poses = [_hands_on(standing(skeleton, each, bow), wrists, _X, _Z, used) for each in leans]
    top = wrists[0, 2] - PALM * height
    box = Box(name="table", center=(wrists[0, 0] + 0.3, 0.0, top - 0.02), size=(0.8, 1.4, 0.04))
    hover = _hands_on(first, wrists + 0.1 * _Z, _X, _Z, used)
    return _visit(standing(skeleton), hover, poses, Scene(surfaces=(box,)), used)


def seat(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Sit down, rock the trunk, and rise."""
    height = skeleton.height
    rest = standing(skeleton)
    top = draw(0.23, 0.29) * height
    behind = draw(0.15, 0.2) * height

    def sitting(bow: float, above: float = 0.0) -> KeyPose:
        pelvis = (top + _SITTING * height + above) * _Z - (behind - 0.5 * above) * _X
        wrists = both(pelvis + height * (TRUNK * inclined(bow) - 0.25 * _Z + 0.1 * _X), 0.1 * height)
        return KeyPose(pelvis, rest.ankles, wrists, np.array([0.8 * bow, bow]))

    box = Box(name="seat", center=(-behind - 0.05, 0.0, top / 2.0), size=(0.4, 0.5, top))
    poses = [sitting(bow) for bow in (0.9, draw(-0.1, 0.1), draw(0.2, 0.6), 0.0)]
    script = _visit(rest, sitting(0.9, 0.1), poses, Scene(surfaces=(box,)), np.array([True, True]))
    return script._replace(spans=[ALWAYS, ALWAYS, NEVER, NEVER, script.spans[2]])


def bar(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Hang from a bar, and pull up."""
    height = skeleton.height
    top = 1.5 * height
    wrists = both((top - 0.05 * height) * _Z, draw(0.11, 0.18) * height)
    aside = draw(-0.02, 0.02) * height * _Y

    def hanging(pull: float) -> KeyPose:
        pelvis = wrists.mean(axis=0) - height * ((TRUNK + 0.95 * ARM - pull) * _Z + 0.15 * pull * _X) + aside
        ankles = both(pelvis - 0.97 * skeleton.leg_length * _Z, 0.05 * height)
        pose = KeyPose(pelvis, ankles, wrists, heel_lift=np.array([0.7, 0.7]))
        return _hands_on(pose, wrists, _Z, -_X, np.array([True, True]))

    pulls = [0.0, 0.0, draw(0.1, 0.22), 0.0, draw(0.1, 0.22), 0.0]
    handle = Handle.model_validate({"name": "bar", "from": (0.0, -1.0, top), "to": (0.0, 1.0, top)})
    keys = [(1.1 * count, hanging(pull)) for count, pull in enumerate(pulls)]
    return Script(keys, Scene(surfaces=(handle,)), [NEVER, NEVER, ALWAYS, ALWAYS, NEVER])


def ankle_over_tucked_toes(skeleton: Skeleton) -> np.ndarray:
    """Return the place above the origin at which an ankle has its toes on the floor, with the heel `TUCKED`."""
    ball = skeleton.offsets[-1]
    return (ball[0] * np.sin(TUCKED) - ball[2] * np.cos(TUCKED) - skeleton.toe_tip[2]) * _Z


def plank(skeleton: Skeleton, draw: Draw, used: np.ndarray) -> Script:
    """Hold a plank on straight arms, and do push-ups."""
    height = skeleton.height
    ankle = ankle_over_tucked_toes(skeleton)
    length = 0.995 * skeleton.leg_length + TRUNK * height
    wrists = both((0.97 * length - draw(0.0, 0.05) * height) * _X + PALM * height * _Z, draw(0.11, 0.16) * height)

    def holding(arm: float) -> KeyPose:
        angle = np.arccos((arm * ARM * height - ankle[2]) / length)
        pelvis = ankle + 0.995 * skeleton.leg_length * inclined(angle)
        pose = KeyPose(pelvis, both(ankle, 0.05 * height), wrists, np.array([angle, angle]), np.full(2, TUCKED))
        return _hands_on(pose, wrists, _X, _Z, np.array([True, True]))

    arms = [0.95, 0.95, draw(0.65, 0.8), 0.95, draw(0.65, 0.8), 0.95]
    keys = [(1.1 * count, holding(arm)) for count, arm in enumerate(arms)]
    return Script(keys, Scene(), [ALWAYS] * 4 + [NEVER])


SCRIPTS = {"wall": wall, "table": table, "seat": seat, "bar": bar, "plank": plank}
