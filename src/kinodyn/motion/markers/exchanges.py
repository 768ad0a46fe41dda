"""Labels that changed places for a whole recording, or that mean something else in this laboratory.

Where a rough fit leaves markers in doubt, other readings are tried, and the best is taken for as long
as it is clearly better.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from kinodyn.body.segments import INDEX, OPPOSITE, PARENTS, SEGMENTS, SUBTREES
from kinodyn.motion.markers.landmarks import Landmark
from kinodyn.motion.markers.rough_fit import RoughFit, Snapshots

_Change = dict[int, Landmark]  # new landmarks for some markers

_CLEAR_GAIN = 7.0  # in the logarithm of the likelihood
_MOST_CHANGES = 8
_MOST_EXCHANGES_TRIED = 40  # of two markers, for each change
_SUSPICIOUS_MISS = 4.0  # squared standard deviations; a marker that misses by less has not changed places
_TOLERABLE_MISS = 30.0  # a change must bring its markers this near to their landmarks


def _parts_with_two_sides() -> np.ndarray:
    """Return the groups of segments whose sides may have been exchanged together, as masks of shape (g, 23)."""
    alone = np.eye(len(SEGMENTS), dtype=bool)
    chest_and_shoulders = alone[INDEX["t8"]] | alone[INDEX["right_shoulder"]]
    groups = np.vstack([SUBTREES, alone, chest_and_shoulders, ~SUBTREES[INDEX["l5"]]])
    return np.unique(groups | groups[:, OPPOSITE], axis=0)


_PARTS = _parts_with_two_sides()


def best_reading(meanings: Sequence[Sequence[Landmark]], snapshots: Snapshots) -> tuple[list[Landmark], RoughFit]:
    """Choose the landmark of each marker.

    Args:
        meanings: What each of the m labels may stand for, likeliest first.
        snapshots: Of those markers.

    Returns:
        The landmarks, and how well they fit. A mirror image comes out with all its sides exchanged.
    """
    landmarks = [options[0] for options in meanings]
    fit = snapshots.fit(landmarks)
    for _ in range(_MOST_CHANGES):
        if fit.doubtful.any():
            snapshots.rescale(landmarks)
            fit = snapshots.fit(landmarks)
        changes = [*_side_exchanges(landmarks, fit), *_pair_exchanges(landmarks, fit)]
        changes += _other_meanings(landmarks, meanings, fit)
        clear_cost = fit.cost - _CLEAR_GAIN
        better = []
        for change in changes:
            changed = [change.get(marker, landmark) for marker, landmark in enumerate(landmarks)]
            changed_fit = snapshots.fit(changed)
            if changed_fit.cost < clear_cost and np.median(changed_fit.misses[list(change)]) < _TOLERABLE_MISS:
                better.append((changed, changed_fit))
        if not better:
            break
        landmarks, fit = min(better, key=lambda reading: reading[1].cost)
    return landmarks, fit


def _side_exchanges(landmarks: Sequence[Landmark], fit: RoughFit) -> Iterator[_Change]:
    """Yield the exchange of left and right in each part of the body that has a marker in doubt."""
    segments = [landmark.segment for landmark in landmarks]
    has_side = np.array([landmark.side is not None for landmark in landmarks])
    parts_in_doubt = _PARTS[:, segments][(_PARTS[:, segments] & fit.doubtful).any(axis=1)]
    for exchanged in np.unique(parts_in_doubt & has_side, axis=0):
        if exchanged.any():
            yield {marker: landmarks[marker].opposite() for marker in np.flatnonzero(exchanged).tolist()}


def _pair_exchanges(landmarks: Sequence[Landmark], fit: RoughFit) -> list[_Change]:
    """List the exchanges of two markers that are easily confused, those that miss their landmarks most first."""
    suspects = np.flatnonzero(fit.doubtful | (fit.misses > _SUSPICIOUS_MISS)).tolist()
    pairs = [
        (first, second)
        for first, second in combinations(suspects, 2)
        if fit.doubtful[[first, second]].any() and _are_confusable(landmarks[first], landmarks[second])
    ]
    pairs.sort(key=lambda pair: -fit.misses[list(pair)].prod())
    return [{first: landmarks[second], second: landmarks[first]} for first, second in pairs[:_MOST_EXCHANGES_TRIED]]


def _other_meanings(
    landmarks: Sequence[Landmark], meanings: Sequence[Sequence[Landmark]], fit: RoughFit
) -> Iterator[_Change]:
    """Yield each other meaning of a label in doubt, for it alone and together with its twin on the other side."""
    for marker in np.flatnonzero(fit.doubtful).tolist():
        first_meaning, *others = meanings[marker]
        opposites = [option.opposite().name for option in meanings[marker]]
        twins = [twin for twin, options in enumerate(meanings) if [option.name for option in options] == opposites]
        for other in others:
            if landmarks[marker].side != first_meaning.side:
                other = other.opposite()
            yield {marker: other}
            if first_meaning.side and len(twins) == 1:
                yield {marker: other, twins[0]: other.opposite()}


def _are_confusable(first: Landmark, second: Landmark) -> bool:
    """Tell whether two different landmarks are on one segment, on twin segments or on adjacent ones."""
    neighbours = (first.segment, OPPOSITE[first.segment], PARENTS[first.segment])
    is_near = second.segment in neighbours or PARENTS[second.segment] == first.segment
    return is_near and first.name != second.name
