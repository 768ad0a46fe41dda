"""What a simulated person means to do: where and when the feet land, and how the rest of the body is held."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

RATE = 100.0  # Hz
LEFT = 0
RIGHT = 1
OUTWARDS = (1.0, -1.0)
"""The sign of Y on each foot's own side."""

LONG_AGO = -2.0  # s; when the feet landed on which a plan starts

Channel = Literal["crouch", "left_share", "bow", "tilt", "twist", "left_arm", "right_arm", "spread", "elbow"]
"""What a plan can set over time.

`crouch` lowers the hips from as high as the legs allow, in m. `left_share` is the left foot's part of the weight
while both stand. The rest are in rad: the chest's `bow` forwards, `tilt` to the right and `twist` to the left, each
arm's swing forwards, their `spread` sideways, and the bend of the elbows.
"""

ARMS: tuple[Channel, Channel] = ("left_arm", "right_arm")
_AT_EASE: dict[Channel, float] = {"left_share": 0.5, "spread": 0.12, "elbow": 0.3}


class Step(NamedTuple):
    """One foot's swing to a foothold, and its stance there until its next step. A positive pitch lifts the heel.

    Attributes:
        foot: `LEFT` or `RIGHT`.
        lift: When it leaves the foothold before, in s.
        land: When it touches this one, in s.
        place: Of the ball of the foot in the world, in m, shape (3,).
        yaw: In rad.
        unloading: How long before `lift` its force starts to fall, in s.
        push_off: Its pitch at `lift`, in rad.
        pivot: How far it turns on its ball before `lift`, in rad.
        clearance: How high it swings or hovers, in m.
        detour: How far the swing strays from the straight way, along the world's X and Y, in m.
        circle: The radius in which a hovering foot circles, in m.
        strike: Its pitch at `land`, in rad.
        loading: How long its force takes to rise, in s.
        heel: Its pitch in the middle of the stance, in rad.
        load: The stance's vertical force, relative to that of the others.
        dip: By what part of that the force is lower in the middle of the stance, and higher at both ends.
        skew: By what part it is higher at the start of the stance, and lower at the end.
    """

    foot: int
    lift: float = 2.0 * LONG_AGO
    land: float = LONG_AGO
    place: ArrayLike = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    unloading: float = 0.25
    push_off: float = 0.3
    pivot: float = 0.0
    clearance: float = 0.04
    detour: ArrayLike = (0.0, 0.0)
    circle: float = 0.0
    strike: float = 0.0
    loading: float = 0.2
    heel: float = 0.0
    load: float = 1.0
    dip: float = 0.0
    skew: float = 0.0


@dataclass(eq=False)
class Plan:
    """Steps and postures from time 0, when both feet stand.

    Attributes:
        steps: Each foot's in order of time. Its first one gives the foothold on which it starts.
        duration: In s.
        arm_swing: How far the arms swing against the legs, in rad for each leg length that a foot leads by.
        keys: The times and values that each channel passes through.
    """

    steps: list[Step]
    duration: float = 0.0
    arm_swing: float = 0.4
    keys: dict[Channel, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def time(self) -> np.ndarray:
        """The frames' times, in s."""
        return np.arange(round(self.duration * RATE) + 1) / RATE

    def hold(self, at: float, **values: float) -> None:
        """Have some channels come to rest at these values at a time, in s."""
        for name, value in values.items():
            self.keys[name].append((at, value))  # type: ignore[index]

    def channel(self, name: Channel) -> np.ndarray:
        """Ease a channel from key to key, shape (n,)."""
        times, values = np.array(sorted(self.keys[name]) or [(0.0, _AT_EASE.get(name, 0.0))]).T
        progress = (self.time[:, None] - times[:-1]) / np.maximum(np.diff(times), 1.0 / RATE)
        return values[0] + ease(progress) @ np.diff(values)


def ease(progress: np.ndarray) -> np.ndarray:
    """Go from 0 to 1 as `progress` does, with no speed at either end."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0.0, 1.0))


def smooth(signal: np.ndarray, width: float) -> np.ndarray:
    """Filter along the first axis with a Gaussian whose standard deviation is `width`, in s."""
    return gaussian_filter1d(signal, width * RATE, axis=0, mode="nearest")


def wander(rng: np.random.Generator, frames: int, columns: int, width: float) -> np.ndarray:
    """Draw noise of unit variance that is smooth over `width` s, shape (frames, columns)."""
    noise = gaussian_filter1d(rng.normal(size=(frames, columns)), width * RATE, axis=0, mode="wrap", truncate=5.0)
    return noise * np.sqrt(2.0 * np.sqrt(np.pi) * width * RATE)
