"""Frames that are not plain gait: what bears the body in them, and a first share of the load."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.body import GRAVITY, Body
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.patch import Touch
from kinodyn.contact.rules.finder import TouchFinder
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.rules.survey import survey
from kinodyn.contact.scene import Scene
from kinodyn.motion.derivatives import derivatives
from kinodyn.sensing import sharing
from kinodyn.sensing.effort import least_effort
from kinodyn.sensing.signals import COM, SPIN

_SHARP, _FORCE_WIDTH, _MOMENT_WIDTH = 0.015, 0.035, 0.06  # of the Gaussian filters, in s
_UP = np.eye(6)[2]
UNTOLD = np.full(len(SITES), np.nan)


class Stretch(NamedTuple):
    """Unbroken poses with their signals, as C-contiguous arrays."""

    time: np.ndarray
    positions: np.ndarray
    orientations: np.ndarray
    signals: np.ndarray

    def part(self, frames: slice) -> "Stretch":
        return Stretch(*(each[frames] for each in self))


@dataclass(frozen=True, eq=False)
class Bearing:
    """One such frame. Wrenches are in body weights, with the weight of any load included.

    Attributes:
        flags: What the search for touches has to say.
        shared: Whether anything but feet on the ground carries the body. If not, `touches` only
            tells the slope and the friction under the feet.
        required: Force, then moment about the centre of mass, in the world, shape (6,).
        heading: Of the pelvis, in rad: the frame of the sharing network.
        priors: If shared, a wrench for each touch, in its own frame, shape (k, 6).
        inputs: If shared, what the sharing network sees of each touch, shape (k, sharing.WIDTH).
        stds: Of the priors' forces, shape (k,), once that network has answered.
    """

    flags: int
    shared: bool
    touches: tuple[Touch, ...]
    required: np.ndarray
    heading: float
    priors: np.ndarray = field(default_factory=lambda: np.zeros((0, 6)))
    inputs: np.ndarray = field(default_factory=lambda: np.zeros((0, sharing.WIDTH)))
    stds: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def arrays(self) -> list[np.ndarray]:
        """Lay it out for a message."""
        touches = np.array([touch.to_array() for touch in self.touches])
        return [
            np.array([self.flags, self.shared, self.heading]),
            touches,
            self.required,
            self.priors,
            self.inputs,
            self.stds,
        ]

    @classmethod
    def from_arrays(cls, arrays: list[np.ndarray]) -> Self:
        """Undo `arrays`, from flat ones."""
        (flags, shared, heading), rows, required, priors, inputs, stds = arrays
        touches = tuple(map(Touch.from_array, rows.reshape(-1, Touch.WIDTH)))
        priors, inputs = priors.reshape(-1, 6), inputs.reshape(-1, sharing.WIDTH)
        return cls(int(flags), bool(shared), touches, required, heading, priors, inputs, stds)


class BearingFinder:
    """Finds the touches of one recording or stream, and shares the load among them by least effort."""

    def __init__(self, body: Body, scene: Scene | None = None) -> None:
        self.body, self.touches = body, TouchFinder(scene)
        heel, tip = body.skeleton.heel, body.skeleton.toe_tip
        self._sole, self._height = (heel[0], heel[2], tip[0], tip[2]), body.skeleton.height

    def step(
        self, stretch: Stretch, frames: np.ndarray, loads: np.ndarray, told: np.ndarray | None = None
    ) -> dict[int, Bearing]:
        """Take the next `frames` of a stretch, of which the rest serves the filters.

        Args:
            loads: For each of them, the upward force that the motion calls for, in body weights.
            told: For each of them and each of `SITES`: 1 if known to touch, 0 if known not to, else NaN.

        Returns:
            Those that are not plain gait, by their index within `frames`.
        """
        time, positions, orientations, signals = stretch
        glances = survey(time, positions, orientations, signals.reshape(len(time), -1), self._sole, frames).tolist()
        found = {}
        for row, (frame, load, glance) in enumerate(zip(frames.tolist(), loads.tolist(), glances, strict=True)):
            known = UNTOLD if told is None else told[row]
            aided = told is not None and 1.0 in known[2:]
            if aided or not self.touches.passes(float(time[frame]), load, glance, positions[frame]):
                posture, sharp = self.posture(stretch, frame)
                stance = self.touches.examine(posture, bool(glance[1]), known)
                if stance.shared:
                    found[row] = self._share(posture, sharp, tuple(stance.touches), stance.flags)
                elif stance.flags or any(map(self._is_special, stance.touches)):
                    found[row] = Bearing(
                        int(stance.flags), False, tuple(stance.touches), posture.wrench, posture.heading
                    )
        return found

    def posture(self, stretch: Stretch, frame: int) -> tuple[Posture, np.ndarray]:
        """Return one frame's posture, and the force that it requires through a sharper filter."""
        at = stretch.time[frame : frame + 1]
        near = stretch.part(slice(*np.searchsorted(stretch.time, at[0] + np.array([-0.25, 0.25]))))

        def fitted(values: np.ndarray, width: float) -> np.ndarray:
            return derivatives(near.time, np.ascontiguousarray(values).reshape(len(values), -1), at, width)[0]

        com, spin = near.signals[:, COM], near.signals[:, SPIN]
        wrench = np.concatenate([fitted(com, _FORCE_WIDTH)[2], fitted(spin, _MOMENT_WIDTH)[2]]) / GRAVITY + _UP
        posture = Posture(
            self.body.skeleton,
            self._height,
            float(at[0]),
            stretch.positions[frame],
            Rotation.from_quat(stretch.orientations[frame]).as_matrix(),
            fitted(near.positions, 0.7 * _FORCE_WIDTH)[1].reshape(-1, 3),
            stretch.signals[frame, COM],
            wrench,
        )
        return posture, fitted(com, _SHARP)[2] / GRAVITY + _UP[:3]

    def _share(self, posture: Posture, sharp: np.ndarray, touches: tuple[Touch, ...], flags: Flag) -> Bearing:
        priors = least_effort(self.body, posture, touches)
        inputs = sharing.describe(posture, sharp, touches, priors)
        return Bearing(int(flags), True, touches, posture.wrench, posture.heading, priors, inputs)

    def _is_special(self, touch: Touch) -> bool:
        return touch.rotation[2, 2] < 0.999 or touch.friction != self.touches.floor_friction
