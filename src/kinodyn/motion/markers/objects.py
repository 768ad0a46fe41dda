"""Telling the markers of a carried object from those of the person."""

from collections.abc import Mapping, Sequence

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.motion.markers.labels import without_subject
from kinodyn.motion.markers.markers import Markers

_MOST_LABELS_SHOWN = 120


def object_columns(markers: Markers, labels: Sequence[str]) -> dict[str, int]:
    """Find each of an object's labels in a file, whatever its case and with or without its subject.

    Raises:
        InvalidInput: A label names no marker, or several.
    """
    return {label: _column(markers, label) for label in labels}


def without_objects(
    marker_map: Mapping[str, str] | None, markers: Markers, columns: Mapping[str, int]
) -> dict[str, str]:
    """Extend a marker map, so that the body's fit leaves out even an object's marker that reads like a landmark."""
    return {**(marker_map or {}), **{markers.names[column]: "" for column in columns.values()}}


def object_paths(markers: Markers, columns: Mapping[str, int], file_to_world: np.ndarray) -> dict[str, np.ndarray]:
    """Return each marker's path in m and with Z up, shape (n, 3), by a matrix of shape (3, 3)."""
    return {label: markers.points[:, column].astype(float) @ file_to_world.T for label, column in columns.items()}


def _column(markers: Markers, label: str) -> int:
    wanted = _plain(label)
    names = [_plain(name) for name in markers.names]
    matches = [column for column, name in enumerate(names) if name == wanted]
    if not matches:
        matches = [column for column, name in enumerate(names) if _differs_by_a_subject(name, wanted)]
    if not matches:
        known = ", ".join(markers.names[:_MOST_LABELS_SHOWN])
        raise InvalidInput(f"a load of the scene has the marker {label!r}, which the recording lacks; it has {known}")
    if len(matches) > 1:
        found = " and ".join(repr(markers.names[column]) for column in matches)
        raise InvalidInput(f"a load's marker {label!r} could be {found}; give a label that only one marker has")
    return matches[0]


def _plain(label: str) -> str:
    return label.strip().casefold()


def _differs_by_a_subject(name: str, wanted: str) -> bool:
    """Tell whether one label is the other with a prefix, as "crate:box1" and "crate_box1" are of "box1"."""
    return wanted == without_subject(name) or name == without_subject(wanted) or name.endswith(f"_{wanted}")
