"""Finding the person in a marker file: which marker is which, the unit, and the person's proportions."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from kinodyn.motion.axes import Mirrored
from kinodyn.motion.markers.calibration import Calibration, calibrate
from kinodyn.motion.markers.checks import absences, find_strays, require_legs, usable_frames
from kinodyn.motion.markers.landmarks import Landmark, identify
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.objects import object_columns, object_paths, without_objects
from kinodyn.motion.markers.paths import Paths, gather_paths
from kinodyn.motion.markers.unit import find_unit, rough_height


class Recognition(NamedTuple):
    """The m markers that are on the person, and the model that carries them.

    Attributes:
        landmarks: Of those markers.
        labels: Theirs, as the file spells them.
        paths: Theirs, in m and in the file's axes, made right-handed. A marker that was dropped is NaN throughout.
        person: The model, sized and with the markers in their places.
        unit: Metres per unit of the file.
        objects: The paths of carried objects' markers, by label, in the unit and axes of `paths`, shape (n, 3).
        unknown_labels: Those of the file's other markers.
        dropped_markers: The labels of markers that were recognised, but do not lie or move as their labels say.
        notes: What had to be assumed, a sentence each.
    """

    landmarks: list[Landmark]
    labels: list[str]
    paths: Paths
    person: Calibration
    unit: float
    objects: Mapping[str, np.ndarray]
    unknown_labels: tuple[str, ...]
    dropped_markers: tuple[str, ...]
    notes: tuple[str, ...]


def recognise(
    markers: Markers,
    *,
    marker_map: Mapping[str, str] | None = None,
    objects: Sequence[str] = (),
    height: float | None = None,
    person: str | None = None,
    mirrored: Mirrored | None = None,
) -> Recognition:
    """Tell which markers are where on the person, and size a model of them. The arguments are `fit_markers`'s."""
    on_objects = object_columns(markers, objects)
    landmark_of_column = _identify_seen_markers(markers, without_objects(marker_map, markers, on_objects))
    landmarks = list(landmark_of_column.values())
    labels = [markers.names[column] for column in landmark_of_column]
    require_legs(landmarks, labels, markers.names)
    paths = gather_paths(markers, list(landmark_of_column))

    sample = paths.sample(usable_frames(landmarks, paths.seen))
    height_in_file = rough_height(landmarks, sample)
    unit, unit_notes = find_unit(height_in_file, markers.unit)
    calibration = calibrate(landmarks, unit * sample, unit * height_in_file)
    strays, stray_notes = find_strays(calibration.misfits, labels)
    paths.scale(unit)
    paths.points[:, strays] = np.nan
    return Recognition(
        landmarks,
        labels,
        paths,
        calibration,
        unit,
        objects=object_paths(markers, on_objects, unit * np.eye(3)),
        unknown_labels=tuple(label for label in markers.names if label not in labels and label not in objects),
        dropped_markers=tuple(compress(labels, strays)),
        notes=(*unit_notes, *stray_notes, *absences(list(compress(landmarks, ~strays)))),
    )


def _identify_seen_markers(markers: Markers, marker_map: Mapping[str, str] | None) -> dict[int, Landmark]:
    """Return the landmark of each column whose label is known and which some frame shows."""
    return {
        column: landmark
        for column, landmark in identify(markers.names, marker_map).items()
        if np.isfinite(markers.points[:, column, 0]).any()
    }
