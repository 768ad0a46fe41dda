"""Finding the pelvis, legs and feet where the labels do not name them all."""

from collections.abc import Mapping, Sequence

import numpy as np

from kinodyn.motion.axes import Mirrored
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.attachment import find_riders
from kinodyn.motion.markers.calibration import calibrate
from kinodyn.motion.markers.checks import LEGS, missing_parts, shows_both_legs
from kinodyn.motion.markers.labels import hinted_side
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.paths import Paths
from kinodyn.motion.markers.unit import rough_height
from kinodyn.motion.markers.unlabelled import find_person

_WELL_SEEN = 0.8  # of the markers, in a frame
_MOST_ROUNDS = 3  # each reaches about one segment further
_MOST_CONTRADICTED = 0.25  # of the labels that name a leg
_FEWEST_HINTS = 0.6  # of the legs' markers; fewer labels may begin with an L or an R by chance

_BY_SHAPE = "the labels do not name the legs, so the markers were placed by their shape and motion alone"
_NO_SIDES = "no label tells left from right, so the file's axes were taken as right-handed; give --mirrored axes if not"


def complete(
    labelled: Sequence[Landmark], labels: Sequence[str], paths: Paths, mirrored: Mirrored | None
) -> Inferred[dict[int, Landmark]]:
    """Place the markers whose labels are unknown, in a set that lacks a part without them.

    Args:
        labelled: The landmarks of the first markers.
        labels: Those of all markers.
        paths: Theirs, in any unit.
        mirrored: The user's word on a mirror image.

    Returns:
        A landmark for each marker that is on the person, or nothing if a part is still missing.
    """
    well_seen = paths.seen.mean(axis=1) >= _WELL_SEEN
    if well_seen.sum() < FEWEST_FRAMES:
        return Inferred({})
    sample = paths.sample(well_seen)
    grown = _grown_from_the_legs(labelled, sample) if shows_both_legs(labelled) else {}
    if grown:
        return Inferred(grown)

    found = find_person(sample)
    agreeing = _agreeing_sides(found, labels)
    shows_mirror_image = mirrored == "axes" if agreeing is None else agreeing < 0.5
    if shows_mirror_image:
        found = {marker: landmark.opposite() for marker, landmark in found.items()}
    if _contradicts_leg_labels(found, labelled):
        return Inferred({})
    return Inferred(found, (_BY_SHAPE, _NO_SIDES) if agreeing is None and not mirrored else (_BY_SHAPE,))


def _grown_from_the_legs(labelled: Sequence[Landmark], sample: np.ndarray) -> dict[int, Landmark]:
    """Attach markers to the person until they show the pelvis, the legs and the feet."""
    shows_labelled = np.isfinite(sample[:, : len(labelled), 0]).mean(axis=1) >= 0.5
    if not shows_labelled.any():
        return {}
    sample = sample[shows_labelled]
    sample *= TABLE_HEIGHT / rough_height(labelled, sample[:, : len(labelled)])
    placed = dict(enumerate(labelled))
    for _ in range(_MOST_ROUNDS):
        known = sample[:, list(placed)]
        unknown = [marker for marker in range(sample.shape[1]) if marker not in placed]
        person = calibrate(list(placed.values()), known, TABLE_HEIGHT)
        riders = find_riders(person, known, sample[:, unknown], even_at_rest=True)
        placed |= {unknown[index]: rider.landmark for index, rider in riders.items()}
        if not missing_parts(list(placed.values())):
            return placed
        if not riders:
            break
    return {}


def _contradicts_leg_labels(found: Mapping[int, Landmark], labelled: Sequence[Landmark]) -> bool:
    """Tell whether many markers whose labels name a leg were put elsewhere. One such label may be misread."""
    contradicted = [
        marker in found and (found[marker].side != landmark.side or not LEGS[found[marker].segment])
        for marker, landmark in enumerate(labelled)
        if LEGS[landmark.segment]
    ]
    return sum(contradicted) > max(1.0, _MOST_CONTRADICTED * len(contradicted))


def _agreeing_sides(found: Mapping[int, Landmark], labels: Sequence[str]) -> float | None:
    """Return the share of the legs' markers that are on the side their labels hint at, or None if few do hint."""
    on_legs = {marker: landmark for marker, landmark in found.items() if LEGS[landmark.segment]}
    hints = {marker: hinted_side(labels[marker]) for marker in on_legs}
    agreeing = [side == on_legs[marker].side for marker, side in hints.items() if side]
    if {"left", "right"} - set(hints.values()) or len(agreeing) < _FEWEST_HINTS * len(on_legs):
        return None
    return float(np.mean(agreeing))
