"""Telling other people's markers from those that the calibrated person has not shown before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kinodyn.formats.bag.points.labels import as_sent, owner_of
from kinodyn.motion.markers.affixes import split_labels
from kinodyn.motion.markers.landmarks import identify, is_spelling


def bystanders_labels(labels: Sequence[str], worn: Sequence[str], marker_map: Mapping[str, str] | None) -> set[str]:
    """Return those of a frame's labels that are someone else's.

    Labels with one owner and one subject belong together. They are someone else's if the person wears none of them,
    but has a marker in the place of one. So an arm with a namespace of its own is no bystander.

    Args:
        labels: Those in question.
        worn: Those of the person's markers.
        marker_map: From labels to landmarks.
    """
    all_labels = list(dict.fromkeys([*worn, *labels]))
    parts = split_labels([as_sent(label) for label in all_labels], is_spelling)
    name_of = {}
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for label, (subject, name) in zip(all_labels, parts, strict=True):
        is_an_affix = ":" not in as_sent(label)
        name_of[label] = name if is_an_affix else as_sent(label)
        groups[owner_of(label), subject].append(label)

    taken = _places([name_of[label] for label in worn], marker_map)
    others: set[str] = set()
    for group in groups.values():
        if set(group).isdisjoint(worn) and taken & _places([name_of[label] for label in group], marker_map):
            others.update(group)
    return others


def _places(names: Sequence[str], marker_map: Mapping[str, str] | None) -> set[str]:
    """Return the landmarks of some names, and the names themselves, since not all have one."""
    return {*names, *(landmark.name for landmark in identify(names, marker_map).values())}
