"""Giving each label its landmark: first by its words, and then by a rough fit of an average person."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.errors import UnusableMotion
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.checks import listed, missing_parts, require_legs, usable_frames
from kinodyn.motion.markers.completion import complete
from kinodyn.motion.markers.exchanges import best_reading
from kinodyn.motion.markers.labels import holds_bone_axes
from kinodyn.motion.markers.landmarks import Landmark, meanings
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.mirror import is_mirror_image, require_cause, right_handed_axes, with_knees_bent_forwards
from kinodyn.motion.markers.paths import gather_paths
from kinodyn.motion.markers.people import Outfit
from kinodyn.motion.markers.rough_fit import Snapshots
from kinodyn.motion.markers.unit import rough_height

# Unlabelled paths come in scraps, which hop from marker to marker.
_STEADY = 0.9  # of the frames that show a typical labelled marker

_MOST_LABELLED = 300  # markers on one person; a calibration's memory grows with their square
_MOST_UNKNOWN = 150  # markers that are tried on the person


class Matches(NamedTuple):
    """The c markers that may be on the person. They go by their position among those.

    Attributes:
        columns: Theirs in the file.
        labels: Theirs, as the file spells them.
        labelled: The markers whose labels name a landmark.
        landmarks: The landmarks that they seem to lie on. A marker that is out of the body's reach has none.
        steady: The markers that are seen nearly throughout, and belong to no prop.
        sample: Frames throughout the recording, in its unit and in right-handed axes, shape (k, c, 3).
        signs: The factor of each of the file's coordinates that makes the axes right-handed, shape (3,).
        height: A rough guess of the person's, in the file's unit.
        notes: What was corrected, a sentence each.
    """

    columns: list[int]
    labels: list[str]
    labelled: list[int]
    landmarks: dict[int, Landmark]
    steady: list[int]
    sample: np.ndarray
    signs: np.ndarray
    height: float
    notes: tuple[str, ...]


def match_labels(markers: Markers, outfit: Outfit, mirrored: Mirrored | None) -> Matches:
    """Find the landmarks of one person's markers.

    Raises:
        UnusableMotion: They do not show the pelvis, the legs and the feet, or show an unexplained mirror image.
    """
    worn = list(outfit.names)
    by_words = {worn[index]: options for index, options in meanings(list(outfit.names.values())).items()}
    if len(by_words) > _MOST_LABELLED:
        raise UnusableMotion(
            f"{len(by_words)} markers are labelled as one person's, and {_MOST_LABELLED} is the limit; export fewer"
        )
    steady = _steady_columns(markers, outfit, list(by_words))
    meanings_of, completion_notes = _completed(markers, by_words, steady, mirrored)
    if holds_bone_axes(markers.names):
        # Such a model adds other points too, which ride on the skin as well as any marker.
        steady = [column for column in steady if column in meanings_of]

    options = list(meanings_of.values())
    first_reading = [each[0] for each in options]
    columns = [*meanings_of, *(column for column in steady if column not in meanings_of)]
    labels = [markers.names[column] for column in columns]
    paths = gather_paths(markers, columns)
    sample = paths.sample(usable_frames(first_reading, paths.seen[:, : len(options)]))
    of_matched = sample[:, : len(options)]

    snapshots = Snapshots(of_matched, rough_height(first_reading, of_matched))
    found, fit = best_reading(options, snapshots)
    found = with_knees_bent_forwards(found, fit.cost, snapshots)
    cause, notes = require_cause(mirrored, is_mirrored=is_mirror_image(first_reading, found))
    signs = np.ones(3)
    if cause == "axes":
        signs, notes = right_handed_axes(found, of_matched)
        found = [landmark.opposite() for landmark in found]
    if cause == "labels":
        options = [[landmark.opposite() for landmark in each] for each in options]

    landmarks = {marker: landmark for marker, landmark in enumerate(found) if not fit.out_of_reach[marker]}
    return Matches(
        columns,
        labels,
        [marker for marker, column in enumerate(columns) if column in by_words],
        landmarks,
        steady=[marker for marker, column in enumerate(columns) if column in steady],
        sample=signs * sample,
        signs=signs,
        height=rough_height(found, of_matched),
        notes=(*completion_notes, *notes, *_exchange_notes(landmarks, options, labels)),
    )


def _completed(
    markers: Markers, by_words: dict[int, list[Landmark]], steady: Sequence[int], mirrored: Mirrored | None
) -> Inferred[dict[int, list[Landmark]]]:
    """Return what each column may stand for, with the geometry's help if the labels leave a part out.

    Raises:
        UnusableMotion: The pelvis, a leg or a foot is not to be found.
    """
    labelled = [options[0] for options in by_words.values()]
    columns = list(dict.fromkeys([*by_words, *steady]))
    if missing_parts(labelled) and len(columns) > len(labelled):
        labels = [markers.names[column] for column in columns]
        found, notes = complete(labelled, labels, gather_paths(markers, columns), mirrored)
        if found:
            return Inferred({columns[marker]: [landmark] for marker, landmark in found.items()}, notes)
    require_legs(labelled, [markers.names[column] for column in by_words], markers.names)
    return Inferred(by_words)


def _steady_columns(markers: Markers, outfit: Outfit, labelled: Sequence[int]) -> list[int]:
    if not outfit.names:
        return []
    frames_seen = np.isfinite(markers.points[..., 0]).sum(axis=0)
    fewest = _STEADY * np.median(frames_seen[labelled or list(outfit.names)])
    steady = [column for column in outfit.names if frames_seen[column] >= fewest and column not in outfit.props]
    unknown = [column for column in steady if column not in labelled]
    return [column for column in steady if column in labelled] + unknown[:_MOST_UNKNOWN]


def _exchange_notes(
    landmarks: Mapping[int, Landmark], options: Sequence[Sequence[Landmark]], labels: Sequence[str]
) -> list[str]:
    """Name the markers that were given a landmark which their label cannot mean."""
    exchanged = [
        f"{labels[marker]} as {landmark.name}"
        for marker, landmark in landmarks.items()
        if landmark.name not in [option.name for option in options[marker]]
    ]
    if not exchanged:
        return []
    return [f"some labels are swapped throughout the recording, and were read by their places: {listed(exchanged)}"]
