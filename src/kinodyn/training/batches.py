"""Random clips of the examples, varied, captured imperfectly and described as the estimator would."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.dynamics.momentum import required_wrench_at
from kinodyn.measurement.plates.forces import sample
from kinodyn.motion.axes import turned
from kinodyn.records import as_numbers, column_names
from kinodyn.sensing.centroidal import BROAD, CENTROIDAL_STATE, MEDIUM
from kinodyn.sensing.features import FEATURE_COUNT, observe
from kinodyn.sensing.signals import COM, SPIN
from kinodyn.sensing.timing import PERIOD, live_horizons
from kinodyn.training.examples import COP, FORCE, FREE_MOMENT, Example, Origin
from kinodyn.training.laboratories import as_plates_are_filtered, captured
from kinodyn.training.odds import odds_of
from kinodyn.training.variations import Clip, resize, vary

STEPS = 96
"""The length of a clip, in the network's steps."""

_ONE_BODY_WEIGHT = LoadSamples.none(1.0)  # the examples are in body weights
_SIZES = (0.62, 1.12)  # by which a person's lengths are scaled
_CUT_OFF_CHANCE = 0.3  # that a recording starts with a clip, and that it ends with it


class Batch(NamedTuple):
    """Clips side by side, with the first two axes for the clip and the step.

    Attributes:
        features: For each foot, as `observe` gives them.
        states: Each a `CENTROIDAL_STATE`, as numbers.
        targets: For each foot, as in a `FOOT_PRIOR`: force, centre of pressure, free moment. NaN if unknown.
        required: In a clip without forces, the wrench that its motion required before any errors of capture were
            added: about the centre of mass, in the heading frame, in body weights. Else NaN.
    """

    features: np.ndarray
    states: np.ndarray
    targets: np.ndarray
    required: np.ndarray


class Sampler:
    """Draws clips, for a network that sees a live stream or a whole file."""

    def __init__(self, examples: Sequence[Example], *, live: bool) -> None:
        self._examples = examples
        self.live = live
        self._odds = odds_of(examples)

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        """Draw `count` clips of `STEPS` steps."""
        batch = Batch(
            features=np.empty((count, STEPS, 2, FEATURE_COUNT), np.float32),
            states=np.empty((count, STEPS, len(column_names(CENTROIDAL_STATE))), np.float32),
            targets=np.empty((count, STEPS, 2, 6), np.float32),
            required=np.empty((count, STEPS, 6), np.float32),
        )
        for row, index in enumerate(rng.choice(len(self._examples), count, p=self._odds)):
            for side_by_side, own in zip(batch, self._clip(self._examples[index], rng), strict=True):
                side_by_side[row] = own
        return batch

    def _clip(self, example: Example, rng: np.random.Generator) -> Batch:
        odds = np.array([view.odds for view in example.views])
        view = example.views[rng.choice(len(odds), p=odds / odds.sum())]
        size = rng.uniform(*_SIZES)
        reach = 0.6 * STEPS * PERIOD / size**0.5 + 0.1
        middle = rng.choice(example.time[example.measured])
        frames = slice(*np.searchsorted(example.time, [middle - reach, middle + reach]))
        clip = Clip(example.time[frames], view.signals[frames].copy(), example.wrenches[frames].copy(), view.size)
        has_forces = example.origin is not Origin.UNMEASURED
        if has_forces:
            vary(clip, rng)
        resize(clip, size)
        time, signals = captured(clip, view, rng)
        start = time[0] + rng.random() * max(np.ptp(time) - STEPS * PERIOD, 0.0)
        instants = start + PERIOD * np.arange(STEPS)
        margins = np.where(rng.random(2) < _CUT_OFF_CHANCE, 0.0, [-1.0, 1.0])  # s seen before and after
        seen = slice(*np.searchsorted(time, instants[[0, -1]] + margins))
        time = time[seen]
        signals = np.ascontiguousarray(signals[seen])
        instants += max(time[0] - start, 0.0)
        horizons = live_horizons(time, instants) if self.live else np.full(STEPS, np.inf)
        features, states = observe(time, signals, _ONE_BODY_WEIGHT, clip.size, instants, horizons)
        wrenches = sample(clip.time, as_plates_are_filtered(clip, size), instants)
        wrenches[instants > time[-1] + 0.5 * PERIOD] = np.nan
        required = np.full((STEPS, 6), np.nan)
        if not has_forces:
            truest = example.views[0].signals[frames]
            required = _required(clip.time, size * truest[:, COM], size**2 * truest[:, SPIN], instants, states)
        return Batch(features, as_numbers(states), targets_of(wrenches, states), required)


def _required(
    time: np.ndarray, com: np.ndarray, spin: np.ndarray, instants: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """Return a `Batch`'s `required` for one clip, shape (steps, 6). Near its ends it is NaN."""
    wrenches = required_wrench_at(time, np.hstack([com, spin]), np.minimum(instants, time[-1]), MEDIUM)
    wrenches[np.minimum(instants - time[0], time[-1] - instants) < BROAD] = np.nan
    return turned(wrenches.reshape(-1, 2, 3), -states["heading"][:, None]).reshape(-1, 6)


def targets_of(wrenches: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Express true wrenches, shape (n, 2, 7), as the network's priors are."""
    footprints = states["footprints"]
    force = wrenches[..., FORCE]
    cop = wrenches[..., COP] - footprints["centre"]
    shear = (force[..., 0] + 1j * force[..., 1]) * np.exp(-1j * states["heading"][:, None])
    point = (cop[..., 0] + 1j * cop[..., 1]) * np.exp(-1j * footprints["yaw"])
    return np.stack([shear.real, shear.imag, force[..., 2], point.real, point.imag, wrenches[..., FREE_MOMENT]], axis=2)
