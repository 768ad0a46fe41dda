"""Giving each point a label of its own, where the sender's labels repeat or are missing.

One message cannot show whether an owner, such as a namespace, is a person, a part of one or a single marker. So a
frame's labels always hold their owners, and stay the same whoever comes or goes. `names_for_fit` then tells from a
whole stretch of frames which owners are people.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kinodyn.errors import InvalidInput

FEWEST_OF_A_PERSON = 6
"""Fewer labels than this are a prop's or a caption's, and not a body's."""

_AFTER_THE_OWNER = "\0"  # no string of a message can hold it


class Tag(NamedTuple):
    """What a message says of one point.

    Attributes:
        row: Its place in the message.
        label: Empty if it has none.
        number: What stands in for a label, such as its id.
        owner: What tells it from another person's point with the same label. It may be empty.
    """

    row: int
    label: str
    number: str
    owner: str


def with_owner(owner: str, label: str) -> str:
    """Return a frame's label for a point that the sender calls `label`."""
    return f"{owner}{_AFTER_THE_OWNER}{label}" if owner else label


def owner_of(label: str) -> str:
    """Return the owner in a frame's label, or an empty string."""
    return label.rpartition(_AFTER_THE_OWNER)[0]


def as_sent(label: str) -> str:
    """Return a frame's label without its owner."""
    return label.rpartition(_AFTER_THE_OWNER)[2]


def distinct_labels(tags: Sequence[Tag]) -> dict[str, int]:
    """Return the row of each of a frame's labels.

    Points without a label are left out beside a labelled body, and otherwise go by their numbers, which a marker map
    can name. A label that one owner has twice could mean either point, so both are left out.

    Raises:
        InvalidInput: There are several people, and nothing tells whose each point is.
    """
    named = [(with_owner(tag.owner, tag.label), tag.row) for tag in tags if tag.label]
    if len(named) < FEWEST_OF_A_PERSON:
        named += [(tag.number, tag.row) for tag in tags if not tag.label]

    counts = Counter(label for label, _ in named)
    ambiguous = {label for label, count in counts.items() if count > 1}
    if len(ambiguous) >= FEWEST_OF_A_PERSON:
        raise InvalidInput(
            f"{len(ambiguous)} labels, such as {as_sent(min(ambiguous))!r}, occur more than once in a message; send "
            "one instant in each, and start each person's labels with their name, as in Alice:LASI"
        )
    return {label: row for label, row in named if label not in ambiguous}


def names_for_fit(labels: Sequence[str], person: str | None = None) -> dict[str, str]:
    """Return what a marker file would call each of the labels in a stretch of frames.

    An owner is a person if others have a body's worth of its labels too, or if `person` names it. A person's labels
    start with their name, as in "Alice:LASI", and all others are as they were sent. Where several others have one
    label, only the owner with the most labels keeps it.
    """
    owners_of: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        owners_of[as_sent(label)].append(owner_of(label))
    label_counts = Counter(owner_of(label) for label in labels)
    people = _people(owners_of.values(), person)

    names = {}
    for label in labels:
        owner = owner_of(label)
        name = as_sent(label)
        rivals = [other for other in owners_of[name] if other != owner]
        if owner in people:
            names[label] = _with_subject(owner, name)
        elif all(rival not in people and label_counts[rival] < label_counts[owner] for rival in rivals):
            names[label] = name
    return names


def _people(owners_of_labels: Iterable[list[str]], chosen: str | None) -> set[str]:
    """Return the owners that are people, given those of each label."""
    shared_counts: Counter[str] = Counter()
    for owners in owners_of_labels:
        shared_counts.update(dict.fromkeys(owners, int(len(owners) > 1)))
    wanted = (chosen or "").strip().casefold()
    named = {owner for owner in shared_counts if owner and owner.casefold() == wanted}
    return named | {owner for owner, count in shared_counts.items() if count >= FEWEST_OF_A_PERSON}


def _with_subject(owner: str, name: str) -> str:
    needs_none = not owner or name.casefold().startswith(f"{owner.casefold()}:")
    return name if needs_none else f"{owner}:{name}"
