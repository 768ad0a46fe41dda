"""Finding an upright person among markers whose labels tell nothing, from their shape and motion alone.

The markers' mean shape is laid over a standing person in every plausible way. From each of the best,
calibration and the choice of a region for each marker take turns. A result counts only if it explains
most markers, shows knees that bend, and has no close rival.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, OPPOSITE, SUBTREES
from kinodyn.motion.markers.adjustment import PosedSample
from kinodyn.motion.markers.attachment import in_segment_frames, spread
from kinodyn.motion.markers.calibration import Calibration, calibrate
from kinodyn.motion.markers.checks import LEGS, missing_parts
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark, all_regions, identify
from kinodyn.motion.markers.model import average_model, relaxed_markers
from kinodyn.motion.markers.posture import knee_flexions, strains
from kinodyn.motion.markers.rough_fit import usual

# Most sets have markers on these landmarks, which tell the person's size and front better than regions do.
_COMMON_ON_EACH_SIDE = ("asis", "psis", "knee_lateral", "ankle_lateral", "heel", "acromion")
_COMMON = ["sacrum", "c7", *(f"{side}_{name}" for side in ("left", "right") for name in _COMMON_ON_EACH_SIDE)]
_REGIONS = [*all_regions(), *identify(_COMMON).values()]

_ARMS = SUBTREES[INDEX["left_upper_arm"]] | SUBTREES[INDEX["right_upper_arm"]]
_FEET = [INDEX["left_foot"], INDEX["right_foot"]]
_NOWHERE = -1  # the region of a marker that is not on the person

_NAMES = [region.name for region in _REGIONS]
_ON_THE_OTHER_LEG = np.array(
    [*(_NAMES.index((region.opposite() if LEGS[region.segment] else region).name) for region in _REGIONS), _NOWHERE]
)

_FEWEST_MARKERS = 10
_STILL = 0.02  # of the usual travel; a marker that travels less stands in the room
_FRAMES = 12
_ALIGNMENTS = 2  # rounds

_LOWEST_MARKER = -0.9  # m above the hip joints, on a foot
_HIGHEST_MARKERS = (0.1, 0.55, 0.75)  # likewise: on the pelvis, the shoulders or the head
_HEADINGS = 8
_STARTS = 5  # for each of those levels
_ROUNDS = 3
_FEWEST_IN_A_FRAME = 4  # markers
_FEWEST_TO_GO_ON = 0.5  # of the markers

_OTHER_POSTURE = 0.03  # m, by which the mean shape is not that of a person who stands
_WOBBLE = 0.008  # of the mean shape's length; how far skin moves
_STRAY = 0.04  # m

_FEWEST_EXPLAINED = 0.7  # of the markers
_LARGEST_MISFIT = 0.012  # m, in the median
_SMALLEST_KNEE_RANGE = 0.3  # rad
_LARGEST_OVEREXTENSION = 0.3  # rad
_FEET_APART = 0.2  # m, at some time; nearer, they may be the inner and outer markers of one leg
_LARGEST_IMBALANCE = 2  # markers, between a segment of a leg and its twin
_LARGEST_SWAY = np.radians(55.0)  # between the trunk's directions in any two frames
_SAME_ANSWER = 0.75  # of the legs' markers, on the same leg
_CLEAR_LEAD = 8.0  # in the logarithm of the likelihood


class _Guess(NamedTuple):
    """A region for each of m markers.

    Attributes:
        regions: Positions in `_REGIONS`, or `_NOWHERE`, shape (m,).
        scale: Metres per length of the mean shape.
        score: Roughly the logarithm of its likelihood.
        person: Calibrated on it, once it has been refined.
    """

    regions: np.ndarray
    scale: float
    score: float
    person: Calibration | None = None


def find_person(sample: np.ndarray) -> dict[int, Landmark]:
    """Give each marker on the person a region, taking the axes to be right-handed.

    Args:
        sample: Frames throughout the recording, in any unit, each showing most markers, shape (k, m, 3).

    Returns:
        Regions by marker, or nothing if the markers do not plainly show one person who is on their feet.
    """
    travels = spread(sample)
    moving = np.flatnonzero(travels > _STILL * np.median(travels))
    if len(moving) < _FEWEST_MARKERS:
        return {}
    shape = _mean_shape(sample[:, moving])
    length = np.ptp(shape[:, 2])
    points = sample[:: max(len(sample) // _FRAMES, 1), moving] / length

    starts = [start for top in _HIGHEST_MARKERS for start in _ranked(_overlays(shape / length, top))[:_STARTS]]
    refined = _ranked(_refine(start, points) for start in starts)
    best, *others = _ranked([*refined, _refine(_with_legs_exchanged(refined[0]), points)])
    close = [other for other in others if other.score > best.score - _CLEAR_LEAD]
    if not _is_convincing(best) or not all(_agree(best, other) for other in close):
        return {}
    return {
        int(marker): _REGIONS[region] for marker, region in zip(moving, best.regions, strict=True) if region != _NOWHERE
    }


def _ranked(guesses: Iterable[_Guess]) -> list[_Guess]:
    return sorted(guesses, key=lambda guess: -guess.score)


def _with_legs_exchanged(guess: _Guess) -> _Guess:
    """Hang each leg on the other hip. In a narrow gait the mean shape hardly tells which is right."""
    return guess._replace(regions=_ON_THE_OTHER_LEG[guess.regions])


def _mean_shape(sample: np.ndarray) -> np.ndarray:
    """Average the frames after turning them alike. The result is centred, with its longest axis as Z."""
    seen = np.isfinite(sample[..., 0])
    shape = sample[seen.sum(axis=1).argmax()]
    for _ in range(_ALIGNMENTS):
        aligned = []
        for frame, shown in zip(sample, seen & np.isfinite(shape[:, 0]), strict=True):
            centred = frame - frame[shown].mean(axis=0)
            turn, _ = Rotation.align_vectors(shape[shown] - shape[shown].mean(axis=0), centred[shown])
            aligned.append(centred @ turn.as_matrix().T)
        shape = np.nanmean(aligned, axis=0)
    shape -= shape.mean(axis=0)
    _, axes = np.linalg.eigh(shape.T @ shape)
    return shape @ (axes * np.linalg.det(axes))


def _overlays(shape: np.ndarray, highest: float) -> Iterator[_Guess]:
    """Lay a shape of length 1 over a standing person up to a level in m, either way up and at each heading."""
    standing = relaxed_markers(average_model(_REGIONS))
    spreads = np.hypot([region.spread for region in _REGIONS], _OTHER_POSTURE)
    on_an_arm = _ARMS[[region.segment for region in _REGIONS]]
    spreads[on_an_arm] = spreads[on_an_arm][:, [0, 2, 1]]  # an arm's frame is that of the T-pose

    scale = highest - _LOWEST_MARKER
    for roll, heading in product((0.0, 0.5), np.arange(_HEADINGS) / _HEADINGS):
        placed = scale * Rotation.from_euler("xz", 2.0 * np.pi * np.array([roll, heading])).apply(shape)
        placed[:, 2] += highest - placed[:, 2].max()
        densities = _log_densities(placed[:, None] - standing, spreads)
        yield _choose(densities, scale)


def _refine(guess: _Guess, points: np.ndarray) -> _Guess:
    """Calibrate and choose regions in turn. The points are in lengths of the mean shape, shape (k, m, 3)."""
    segments = [region.segment for region in _REGIONS]
    positions = np.array([region.position for region in _REGIONS])
    spreads = np.array([region.spread for region in _REGIONS])
    for _ in range(_ROUNDS):
        placed = guess.regions != _NOWHERE
        shows_enough = np.isfinite(points[:, placed, 0]).sum(axis=1).min() >= _FEWEST_IN_A_FRAME
        landmarks = [_REGIONS[region] for region in guess.regions[placed]]
        if placed.mean() < _FEWEST_TO_GO_ON or not shows_enough:
            return guess._replace(score=-np.inf, person=None)
        person = calibrate(landmarks, guess.scale * points[:, placed], TABLE_HEIGHT)
        to_table = TABLE_HEIGHT / person.skeleton.height
        local = to_table * in_segment_frames(person, guess.scale * points)[:, :, segments]
        scale = to_table * guess.scale

        wobbles = spread(local)
        densities = _log_densities(usual(local) - positions, np.hypot(spreads, _WOBBLE))
        densities -= 1.5 * np.log1p(np.square(wobbles / (_WOBBLE * scale)))
        guess = _choose(np.where(wobbles < 2.0 * _STRAY, densities, -np.inf), scale)
        leg_strain = strains(person.posed.local.joint_to_parent)[:, LEGS].mean(axis=0).sum()
        guess = guess._replace(score=guess.score - leg_strain / 2.0, person=person)
    return guess


def _log_densities(offsets: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Return the normal density of each marker in each region, per m^3, from offsets of shape (m, r, 3)."""
    return -0.5 * np.square(offsets / spreads).sum(axis=2) - np.log(np.sqrt(2.0 * np.pi) * spreads).sum(axis=1)


def _choose(densities: np.ndarray, scale: float) -> _Guess:
    """Put each marker in its likeliest region, or nowhere if it is likelier to be anywhere in a cubic metre."""
    best = densities.max(axis=1)
    regions = np.where(best > 0.0, densities.argmax(axis=1), _NOWHERE)
    per_cubic_length = np.where(best > 0.0, best + 3.0 * np.log(scale), 0.0)
    return _Guess(regions, scale, float(per_cubic_length.sum()))


def _agree(guess: _Guess, other: _Guess) -> bool:
    """Tell whether two guesses have mostly the same markers on each leg."""
    legs = np.array([*(region.side if LEGS[region.segment] else None for region in _REGIONS), None])
    on_a_leg = legs[guess.regions].astype(bool)
    return bool((legs[guess.regions] == legs[other.regions])[on_a_leg].mean() >= _SAME_ANSWER)


def _is_convincing(guess: _Guess) -> bool:
    placed = [_REGIONS[region] for region in guess.regions if region != _NOWHERE]
    if guess.person is None or missing_parts(placed):
        return False
    counts = np.bincount([region.segment for region in placed], minlength=len(LEGS))
    is_even = np.abs(counts - counts[OPPOSITE])[LEGS].max() <= _LARGEST_IMBALANCE
    explains_most = len(placed) >= _FEWEST_EXPLAINED * len(guess.regions)
    fits = np.median(guess.person.misfits) < _LARGEST_MISFIT
    return bool(is_even and explains_most and fits and _moves_on_two_legs(guess.person.posed))


def _moves_on_two_legs(posed: PosedSample) -> bool:
    """Tell whether the knees bend forwards, the feet part, and the trunk keeps its direction, unlike in floor work."""
    straightest, most_bent = np.quantile(knee_flexions(posed.local.joint_to_parent), [0.1, 0.9], axis=0)
    knees_bend = (most_bent - straightest).min() > _SMALLEST_KNEE_RANGE and straightest.min() > -_LARGEST_OVEREXTENSION
    left_ankle, right_ankle = posed.world.positions[:, _FEET].swapaxes(0, 1)
    feet_part = np.linalg.norm(left_ankle - right_ankle, axis=1).max() > _FEET_APART
    along_the_trunk = posed.segment_to_world[:, INDEX["t8"], :, 2]
    stays_upright = (along_the_trunk @ along_the_trunk.T).min() > np.cos(_LARGEST_SWAY)
    return bool(knees_bend and feet_part and stays_upright)
