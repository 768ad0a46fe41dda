"""Finding the person in a marker file: which marker is which, the unit, and the person's proportions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.attachment import is_rider
from kinodyn.motion.markers.calibration import Calibration
from kinodyn.motion.markers.checks import absences, listed
from kinodyn.motion.markers.confirmation import Confirmed, Sample, attach_riders, confirm, require_enough_left
from kinodyn.motion.markers.landmarks import Landmark
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.matching import Matches, match_labels
from kinodyn.motion.markers.objects import object_columns, object_paths, without_objects
from kinodyn.motion.markers.paths import Paths, gather_paths
from kinodyn.motion.markers.people import choose_person
from kinodyn.motion.markers.unit import ROUGH_ERROR, find_unit, height_error, unit_for_height


class Recognition(NamedTuple):
    """The m markers that are on the person, and the model that carries them.

    Attributes:
        landmarks: Of those markers.
        labels: Theirs, as the file spells them.
        paths: Theirs, in m and in the file's axes, made right-handed.
        person: The model, sized and with the markers in their places.
        unit: Metres per unit of the file.
        signs: The factor of each of the file's coordinates that makes the axes right-handed, shape (3,).
        objects: The paths of carried objects' markers, by label, in the unit and axes of `paths`, shape (n, 3).
        unknown_labels: Those that name no landmark, of markers that ride on no segment either.
        dropped_markers: The labels of markers that were recognised, but do not lie or move as their labels say.
            They are not among the m.
        notes: What had to be assumed, a sentence each.
    """

    landmarks: list[Landmark]
    labels: list[str]
    paths: Paths
    person: Calibration
    unit: float
    signs: np.ndarray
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
    outfit = choose_person(markers, without_objects(marker_map, markers, on_objects), person)
    matches = match_labels(markers, outfit, mirrored)
    unit, confirmed = _calibrate_to_scale(matches, markers.unit, height)

    spare = [marker for marker in matches.steady if marker not in confirmed.landmarks]
    worn = attach_riders(confirmed, _in_metres(matches, unit.value), spare)
    riders = {marker: landmark for marker, landmark in worn.landmarks.items() if is_rider(landmark)}
    dropped = [matches.labels[marker] for marker in matches.labelled if marker not in worn.landmarks]
    used = [matches.columns[marker] for marker in worn.landmarks]
    accounted_for = {*used, *(matches.columns[marker] for marker in matches.labelled)}

    paths = gather_paths(markers, used)
    paths.scale(unit.value)
    paths.points *= matches.signs
    paths.centre *= matches.signs
    landmarks = list(worn.landmarks.values())
    return Recognition(
        landmarks,
        [markers.names[column] for column in used],
        paths,
        worn.person,
        unit.value,
        matches.signs,
        objects=object_paths(markers, on_objects, unit.value * np.diag(matches.signs)),
        unknown_labels=tuple(markers.names[column] for column in outfit.names if column not in accounted_for),
        dropped_markers=tuple(dropped),
        notes=(*unit.notes, *matches.notes, *_geometry_notes(riders, dropped, matches), *absences(landmarks)),
    )


def _calibrate_to_scale(
    matches: Matches, stated_unit: float | None, height: float | None
) -> tuple[Inferred[float], Confirmed]:
    """Find the unit, and calibrate the person in it. A given height is compared with the calibrated one."""
    require_enough_left(matches.landmarks, matches.labelled, matches.labels)
    if height is None:
        unit = find_unit(matches.height, stated_unit)
        return unit, confirm(matches.landmarks, _in_metres(matches, unit.value))

    first_unit = unit_for_height(matches.height, stated_unit, height, ROUGH_ERROR).value
    confirmed = confirm(matches.landmarks, _in_metres(matches, first_unit))
    height_in_file = confirmed.person.skeleton.height / first_unit
    unit = unit_for_height(height_in_file, stated_unit, height, height_error(list(confirmed.landmarks.values())))
    if unit.value != first_unit:
        confirmed = confirm(matches.landmarks, _in_metres(matches, unit.value))
    return unit, confirmed


def _in_metres(matches: Matches, unit: float) -> Sample:
    return Sample(unit * matches.sample, matches.labels, unit * matches.height)


def _geometry_notes(riders: Mapping[int, Landmark], dropped: Sequence[str], matches: Matches) -> list[str]:
    notes = []
    if dropped:
        notes.append(f"markers that do not follow the segment their label names were left out: {listed(dropped)}")
    if riders:
        seats = [
            f"{matches.labels[marker]} ({SEGMENTS[landmark.segment].replace('_', ' ')})"
            for marker, landmark in riders.items()
        ]
        notes.append(
            f"markers whose labels do not tell their places were put on the segments they ride on: {listed(seats)}"
        )
    return notes
