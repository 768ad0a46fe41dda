"""Telling the people in a marker file apart, and picking one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.markers.affixes import Parts, split_labels
from kinodyn.motion.markers.labels import model_outputs
from kinodyn.motion.markers.landmarks import LEFT_OUT, apply_marker_map, identify, is_spelling, mapped_name
from kinodyn.motion.markers.markers import Markers

_FEWEST_ON_A_PERSON = 8  # known markers; a subject with fewer is a prop
_FEWEST_IN_COMMON = 3  # landmarks, to tell whether two sets of markers are in different places
_APART = 0.25  # of a set's radius; the same landmarks of two people are further from each other
_COMPARED_FRAMES = 50


class Outfit(NamedTuple):
    """The markers that may be on one person.

    Attributes:
        names: By column, what to look up for each: its label without the subject, or what the marker map calls it.
        props: The columns among these that belong to another subject, such as "Box:Corner".
    """

    names: dict[int, str]
    props: set[int]


class _Wearer(NamedTuple):
    """Whose a marker is: its subject's, or that of the nth namesake if its label came n times before."""

    subject: str
    repeat: int


def choose_person(markers: Markers, marker_map: Mapping[str, str], person: str | None) -> Outfit:
    """Return the markers of the only person, or of the chosen one, but for those never seen and those left out.

    Args:
        markers: As read from the file.
        marker_map: From labels to landmarks. An empty name leaves a marker out.
        person: A subject's name, or a number from 1 in the order of the file's columns.

    Raises:
        UnusableMotion: There are several people, and none was chosen.
        InvalidInput: The chosen one is not there.
    """
    parts = _split(markers.names, marker_map)
    names = _names_to_look_up(markers.names, parts, marker_map)
    wearers = _wearers(parts, names)
    columns_of: dict[_Wearer, list[int]] = defaultdict(list)
    for column, name in enumerate(names):
        if name != LEFT_OUT and np.isfinite(markers.points[:, column, 0]).any():
            columns_of[wearers[column]].append(column)

    people, copies = _find_people(markers, names, columns_of)
    chosen = _pick(people, person)
    if len(people) > 1:
        kept = [chosen]
    else:
        kept = [wearer for wearer in columns_of if wearer not in copies or wearer.subject == chosen.subject]
    columns = sorted(column for wearer in kept for column in columns_of[wearer])
    props = {column for column in columns if people and wearers[column].subject not in ("", chosen.subject)}
    return Outfit({column: names[column] for column in columns}, props)


def _split(labels: Sequence[str], marker_map: Mapping[str, str]) -> list[Parts]:
    mapped = {label.strip().casefold() for label, name in marker_map.items() if name}

    @cache
    def is_known(name: str) -> bool:
        return name.casefold() in mapped or is_spelling(name)

    return split_labels(labels, is_known)


def _names_to_look_up(labels: Sequence[str], parts: Sequence[Parts], marker_map: Mapping[str, str]) -> list[str]:
    """Apply the marker map, which may give a label with its subject or without."""
    outputs = model_outputs(labels)
    spelled = []
    for label, (subject, name) in zip(labels, parts, strict=True):
        ends_like_an_output = label in outputs and label.endswith(subject)  # as in "LFOOT_X", where X is no subject
        if ends_like_an_output or mapped_name(label, marker_map) is not None:
            spelled.append(label)
        else:
            spelled.append(f"{subject}:{name}" if subject else name)
    return apply_marker_map(spelled, marker_map)


def _wearers(parts: Sequence[Parts], names: Sequence[str]) -> list[_Wearer]:
    times_seen: Counter[tuple[str, str]] = Counter()
    wearers = []
    for part, name in zip(parts, names, strict=True):
        wearers.append(_Wearer(part.subject, repeat=times_seen[part.subject, name]))
        times_seen[part.subject, name] += 1
    return wearers


def _find_people(
    markers: Markers, names: Sequence[str], columns_of: Mapping[_Wearer, list[int]]
) -> tuple[list[_Wearer], list[_Wearer]]:
    """Return the wearers who are people, and those who are a processed copy of one. Both are in the file's order."""
    points = markers.points[:: len(markers.time) // _COMPARED_FRAMES + 1]
    worn = {}
    for wearer, columns in columns_of.items():
        landmarks = identify([names[column] for column in columns])
        if len(landmarks) >= _FEWEST_ON_A_PERSON:
            worn[wearer] = {landmark.name: points[:, columns[index]] for index, landmark in landmarks.items()}

    people: list[_Wearer] = []
    copies = []
    for wearer in sorted(worn, key=lambda wearer: -len(worn[wearer])):
        separations = [_separation(worn[wearer], worn[other]) for other in people]
        if any(separation <= _APART for separation in separations if separation is not None):
            copies.append(wearer)
        elif None not in separations:
            people.append(wearer)
    return [wearer for wearer in worn if wearer in people], copies


def _separation(paths: Mapping[str, np.ndarray], other_paths: Mapping[str, np.ndarray]) -> float | None:
    """Return how far two sets' common landmarks are apart, in radii of the first set.

    Sets that are never seen together are infinitely far apart. Those with next to no landmark in common
    are parts of one outfit, and get None.
    """
    common = paths.keys() & other_paths.keys()
    if len(common) < _FEWEST_IN_COMMON:
        return None
    distances = np.ma.masked_invalid([np.linalg.norm(paths[name] - other_paths[name], axis=1) for name in common])
    if not distances.count():
        return np.inf
    points = np.ma.masked_invalid(list(paths.values()))
    radius = np.sqrt(points.var(axis=0).sum(axis=1).mean())
    return float(np.ma.median(distances) / radius)


def _pick(people: Sequence[_Wearer], person: str | None) -> _Wearer:
    if person is None and len(people) > 1:
        raise UnusableMotion(
            f"the file holds markers of several people ({_listed(people)}); pick one with --person, such as --person 1"
        )
    people = people or [_Wearer(subject="", repeat=0)]
    if person is None:
        return people[0]
    wanted = str(person).strip().rstrip(":_").casefold()
    by_name = [wearer for wearer in people if wearer.subject.casefold() == wanted]
    by_number = [wearer for number, wearer in enumerate(people, start=1) if str(number) == wanted]
    if len(by_name) == 1:
        return by_name[0]
    if by_number:
        return by_number[0]
    raise InvalidInput(f"{person!r} is not one of the file's people ({_listed(people)}); pick one with --person")


def _listed(people: Sequence[_Wearer]) -> str:
    descriptions = []
    for number, (subject, repeat) in enumerate(people, start=1):
        name = subject or "unnamed"
        descriptions.append(f"{number}: {name}, with the same labels again" if repeat else f"{number}: {name}")
    return "; ".join(descriptions)
