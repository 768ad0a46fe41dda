"""What differs between laboratories: where markers are stuck, how they wobble, and how all is filtered and sampled.

Each clip is given some of these at random, so that the network cannot rely on one laboratory's habits.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from kinodyn.sensing.signals import BALL, BENDS, CHEST, COM, FOOT_LEFTWARD, HEEL, KNEE, PELVIS, PELVIS_LEFTWARD, SPIN
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.training.examples import FORCE, View
from kinodyn.training.variations import POINTS, Clip

_FOOT_LENGTH = 0.2  # leg lengths
_RIGID = 1e-4  # rad; a trunk that bends less was not captured
_UNSEEN_LEAN = 0.08  # leg lengths by which such a trunk's chest is misplaced
_COM_PER_CHEST = 0.33
_SOFT_PARTS = [COM, PELVIS, CHEST, *KNEE]
_SOFTNESS = np.array([0.4, 1.0, 1.0, 2.0, 2.0])  # of each of those
_SKIN_MOTION = 0.001  # m at most, at a softness of 1
_SKIN_MOTION_CHANCE = 0.6
_WOBBLING = [COM, SPIN, PELVIS, CHEST, *KNEE, *HEEL, *BALL]
_WOBBLING_PARTS = [0, 1, 2, 3, 4, 4, 5, 5, 6, 6]  # of each of those; the two legs wobble alike
_WOBBLE_GAINS = np.array([0.18, 0.18, 0.2, 0.2, 0.2, 0.1, 0.1])  # a standard deviation for each part
_WOBBLE_DELAYS = np.array([3.5, 3.5, 4.0, 4.0, 3.5, 1.5, 1.5]) * 1e-3  # s
_WOBBLE_WIDTHS = (0.02, 0.05)  # s
_FILTER_WIDTHS = (0.008, 0.028)  # s
_FILTER_REACH = 3.0  # widths
_FILTER_CHANCE = 0.4
_NOISE = 0.0005  # m at most
_COM_NOISE_SHARE = 0.3  # the centre of mass averages many markers
_NOISE_CHANCE = 0.4
_LOW_RATES = (22.0, 70.0)  # Hz
_LOW_RATE_CHANCE = 0.1
_PLATE_FILTER_WIDTH = 0.015  # s, at which `_filtered` is like the plates' low-pass


def captured(clip: Clip, view: View, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the times and the signals of a clip as some laboratory might have captured it."""
    signals = clip.signals.copy()
    frames = len(clip.time)
    _misplace_trunk_markers(signals, clip.size, rng)
    _misplace_foot_markers(signals, clip.size, rng)
    _wobble(signals, clip.step, rng)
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


def as_plates_are_filtered(clip: Clip, size: float) -> np.ndarray:
    """Return a resized clip's wrenches, low-passed again. A smaller person is quicker; the plates' filter is not."""
    if size >= 1.0:
        return clip.wrenches
    force = clip.wrenches[..., FORCE]
    refiltered = _filtered(force, width=_PLATE_FILTER_WIDTH * (1.0 - size**2) ** 0.25 / clip.step)
    wrenches = clip.wrenches.copy()
    wrenches[..., FORCE] = np.where(np.isnan(refiltered), force, refiltered)
    return wrenches


def _misplace_trunk_markers(signals: np.ndarray, size: float, rng: np.random.Generator) -> None:
    """Shift mass along the trunk, offset its points and the knees, and misjudge its inertia and heading."""
    chest_to_pelvis = signals[:, PELVIS] - signals[:, CHEST]
    signals[:, COM] += rng.normal(0.0, 0.15) * (chest_to_pelvis - chest_to_pelvis.mean(axis=0))
    signals[:, [COM, CHEST, PELVIS, *KNEE]] += size * rng.normal(0.0, [0.012, 0.005, 0.02], (5, 3))
    if np.ptp(signals[:, BENDS, 0]) < _RIGID:  # the trunk leans as the markers on the pelvis happen to
        signals[:, [COM, CHEST], 0] += size * rng.normal(0.0, _UNSEEN_LEAN) * np.array([_COM_PER_CHEST, 1.0])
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


def _wobble(signals: np.ndarray, step: float, rng: np.random.Generator) -> None:
    """Damp or amplify each part's quick motion, and delay or advance it, as skin and shoes do."""
    moving = signals[:, _WOBBLING]
    quick = moving - _filtered(moving, width=rng.uniform(*_WOBBLE_WIDTHS) / step)
    gains, delays = rng.standard_normal((2, len(_WOBBLE_GAINS), 3))[:, _WOBBLING_PARTS]
    gains *= _WOBBLE_GAINS[_WOBBLING_PARTS, None]
    delays *= _WOBBLE_DELAYS[_WOBBLING_PARTS, None]
    signals[:, _WOBBLING] += gains * quick + delays * np.gradient(quick, step, axis=0)


def _filtered(signals: np.ndarray, width: float) -> np.ndarray:
    """Low-pass as a laboratory would, with a Gaussian of `width` frames."""
    # Twice a Gaussian's first pass less its second is flat at low frequencies, like a Butterworth filter.
    edge = len(signals) // 3
    padded = np.pad(signals, [(edge, edge), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    once = gaussian_filter1d(padded, width, axis=0, truncate=_FILTER_REACH)
    return (2.0 * once - gaussian_filter1d(once, width, axis=0, truncate=_FILTER_REACH))[edge:-edge]
