"""Random clips of the examples, varied, captured imperfectly and described as the estimator would."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.measurement.plates.forces import sample
from kinodyn.records import as_numbers, column_names
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.features import FEATURE_COUNT, observe
from kinodyn.sensing.signals import BALL, CHEST, COM, FOOT_LEFTWARD, HEEL, KNEE, PELVIS, PELVIS_LEFTWARD, SPIN
from kinodyn.sensing.timing import PERIOD, live_horizons
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.training.examples import COP, FORCE, FREE_MOMENT, Example, View
from kinodyn.training.variations import POINTS, Clip, vary

STEPS = 96
"""The length of a clip, in the network's steps."""

_ONE_BODY_WEIGHT = LoadSamples.none(1.0)  # the examples are in body weights
_SIMULATED_SHARE = 0.12  # of the clips
_LONG_RECORDING_DISCOUNT = 0.6  # a second's odds fall with this power of its person's time at its activity
_SIZES = (0.62, 1.12)  # by which a person's lengths are scaled
_CUT_OFF_CHANCE = 0.3  # that a recording starts with a clip, and that it ends with it

# What differs between laboratories.
_FOOT_LENGTH = 0.2  # leg lengths
_SOFT_PARTS = [COM, PELVIS, CHEST, *KNEE]
_SOFTNESS = np.array([0.4, 1.0, 1.0, 2.0, 2.0])  # of each of those
_SKIN_MOTION = 0.001  # m at most, at a softness of 1
_SKIN_MOTION_CHANCE = 0.6
_FILTER_WIDTHS = (0.008, 0.028)  # s
_FILTER_CHANCE = 0.4
_NOISE = 0.0005  # m at most
_COM_NOISE_SHARE = 0.3  # the centre of mass averages many markers
_NOISE_CHANCE = 0.4
_LOW_RATES = (22.0, 70.0)  # Hz
_LOW_RATE_CHANCE = 0.1


class Batch(NamedTuple):
    """Clips side by side, with the first two axes for the clip and the step.

    Attributes:
        features: For each foot, as `observe` gives them.
        states: Each a `CENTROIDAL_STATE`, as numbers.
        targets: For each foot, as in a `FOOT_PRIOR`: force, centre of pressure, free moment. NaN if unknown.
    """

    features: np.ndarray
    states: np.ndarray
    targets: np.ndarray


class Sampler:
    """Draws clips. Odds grow with the root of the measured time, so that no person or activity prevails."""

    def __init__(self, examples: Sequence[Example], *, live: bool) -> None:
        self._examples = examples
        self._live = live
        seconds = np.array([each.measured.mean() * np.ptp(each.time) for each in examples])
        totals: Counter[tuple[str, str]] = Counter()
        for each, measured in zip(examples, seconds, strict=True):
            totals[each.person, each.activity] += measured
        group_seconds = np.array([totals[each.person, each.activity] for each in examples])
        odds = seconds / group_seconds**_LONG_RECORDING_DISCOUNT
        simulated = np.array([each.simulated for each in examples])
        if simulated.any():
            wanted = _SIMULATED_SHARE / (1.0 - _SIMULATED_SHARE) * odds[~simulated].sum()
            odds[simulated] *= wanted / odds[simulated].sum()
        self._odds = odds / odds.sum()

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        """Draw `count` clips of `STEPS` steps."""
        batch = Batch(
            features=np.empty((count, STEPS, 2, FEATURE_COUNT), np.float32),
            states=np.empty((count, STEPS, len(column_names(CENTROIDAL_STATE))), np.float32),
            targets=np.empty((count, STEPS, 2, 6), np.float32),
        )
        for row, index in enumerate(rng.choice(len(self._examples), count, p=self._odds)):
            batch.features[row], batch.states[row], batch.targets[row] = self._clip(self._examples[index], rng)
        return batch

    def _clip(self, example: Example, rng: np.random.Generator) -> Batch:
        odds = np.array([view.odds for view in example.views])
        view = example.views[rng.choice(len(odds), p=odds / odds.sum())]
        size = rng.uniform(*_SIZES)
        reach = 0.6 * STEPS * PERIOD / size**0.5 + 0.1
        middle = rng.choice(example.time[example.measured])
        frames = slice(*np.searchsorted(example.time, [middle - reach, middle + reach]))
        clip = Clip(example.time[frames], view.signals[frames].copy(), example.wrenches[frames].copy(), view.size)
        vary(clip, rng, size=size)
        time, signals = _captured(clip, view, rng)
        start = time[0] + rng.random() * max(np.ptp(time) - STEPS * PERIOD, 0.0)
        instants = start + PERIOD * np.arange(STEPS)
        margins = np.where(rng.random(2) < _CUT_OFF_CHANCE, 0.0, [-1.0, 1.0])  # s seen before and after
        seen = slice(*np.searchsorted(time, instants[[0, -1]] + margins))
        time = time[seen]
        signals = np.ascontiguousarray(signals[seen])
        instants += max(time[0] - start, 0.0)
        horizons = live_horizons(time, instants) if self._live else np.full(STEPS, np.inf)
        features, states = observe(time, signals, _ONE_BODY_WEIGHT, clip.size, instants, horizons)
        wrenches = sample(clip.time, clip.wrenches, instants)
        wrenches[instants > time[-1] + 0.5 * PERIOD] = np.nan
        return Batch(features, as_numbers(states), targets_of(wrenches, states))


def targets_of(wrenches: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Express true wrenches, shape (n, 2, 7), as the network's priors are."""
    footprints = states["footprints"]
    force = wrenches[..., FORCE]
    cop = wrenches[..., COP] - footprints["centre"]
    shear = (force[..., 0] + 1j * force[..., 1]) * np.exp(-1j * states["heading"][:, None])
    point = (cop[..., 0] + 1j * cop[..., 1]) * np.exp(-1j * footprints["yaw"])
    return np.stack([shear.real, shear.imag, force[..., 2], point.real, point.imag, wrenches[..., FREE_MOMENT]], axis=2)


def _captured(clip: Clip, view: View, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Add what differs between laboratories: marker placement, skin motion, filtering, noise and rate."""
    signals = clip.signals.copy()
    frames = len(clip.time)
    _misplace_trunk_markers(signals, clip.size, rng)
    _misplace_foot_markers(signals, clip.size, rng)
    if rng.random() < _SKIN_MOTION_CHANCE:
        amplitude = _SKIN_MOTION * rng.random()
        skin = amplitude * smooth_noise(rng, frames, rng.uniform(0.02, 0.05) / clip.step, len(_SOFT_PARTS), 3)
        signals[:, _SOFT_PARTS] += skin * _SOFTNESS[:, None]
    if view.rate is None and rng.random() < _FILTER_CHANCE:
        signals = _filtered(signals, width=rng.uniform(*_FILTER_WIDTHS) / clip.step)
    if rng.random() < _NOISE_CHANCE:
        noise = _NOISE * rng.random() * rng.standard_normal((frames, len(POINTS), 3))
        signals[:, POINTS] += noise * np.where(np.equal(POINTS, COM), _COM_NOISE_SHARE, 1.0)[:, None]
    rate = view.rate
    if rate is None:
        rate = rng.uniform(*_LOW_RATES) if rng.random() < _LOW_RATE_CHANCE else np.inf
    stride = max(round(1.0 / (rate * clip.step)), 1)
    return clip.time[::stride], signals[::stride]


def _misplace_trunk_markers(signals: np.ndarray, size: float, rng: np.random.Generator) -> None:
    """Shift mass along the trunk, offset its points and the knees, and misjudge its inertia and heading."""
    chest_to_pelvis = signals[:, PELVIS] - signals[:, CHEST]
    signals[:, COM] += rng.normal(0.0, 0.15) * (chest_to_pelvis - chest_to_pelvis.mean(axis=0))
    signals[:, [COM, CHEST, PELVIS, *KNEE]] += size * rng.normal(0.0, [0.012, 0.005, 0.02], (5, 3))
    signals[:, SPIN] *= rng.uniform(0.8, 1.2)
    signals[:, PELVIS_LEFTWARD, 0] += rng.normal(0.0, 0.05)


def _misplace_foot_markers(signals: np.ndarray, size: float, rng: np.random.Generator) -> None:
    """Offset the heels and the balls, and turn the feet, by amounts that are fixed in each foot's axes."""
    foot_length = _FOOT_LENGTH * size
    along = signals[:, BALL] - signals[:, HEEL]
    leftward = signals[:, FOOT_LEFTWARD]
    axes = np.stack([along, foot_length * leftward, np.cross(along, leftward)], axis=2)
    for point in (HEEL, BALL):
        of_both_feet = rng.normal(0.0, [0.03, 0.015, 0.035])
        of_each_foot = rng.normal(0.0, 0.015, (2, 3))
        signals[:, point] += np.einsum("fa,nfai->nfi", of_both_feet + of_each_foot, axes)
    turns = rng.normal(0.0, [0.04, 0.0, 0.07], (2, 3))
    signals[:, FOOT_LEFTWARD] += np.einsum("fa,nfai->nfi", turns, axes) / foot_length


def _filtered(signals: np.ndarray, width: float) -> np.ndarray:
    """Low-pass as a laboratory would, with a Gaussian of `width` frames."""
    # Twice a Gaussian's first pass less its second is flat at low frequencies, like a Butterworth filter.
    edge = len(signals) // 3
    padded = np.pad(signals, [(edge, edge), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    once = gaussian_filter1d(padded, width, axis=0)
    return (2.0 * once - gaussian_filter1d(once, width, axis=0))[edge:-edge]
