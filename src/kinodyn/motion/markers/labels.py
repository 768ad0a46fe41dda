"""How laboratories write marker labels: the side, the subject's name, and points that are no markers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kinodyn.errors import UnusableMotion

_SIDE_MARKS = {"right": "right", "left": "left", "r": "right", "l": "left", "rt": "right", "lt": "left"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_XSENS_PREFIX = re.compile(r"^p(?=Right|Left|Sacrum|PX$|IJ$|[CTL]\d+Spinal|TopOfHead|BackOfHead)")
_OPENCAP_SUFFIX = "_study"

_SHORTEST_BEFORE_SIDE = 3  # letters; in a shorter label a final "l" or "r" is part of the name
_FEWEST_ON_A_PERSON = 8  # markers; a subject with fewer is a prop


class Reading(NamedTuple):
    """One way to understand a label.

    Attributes:
        side: "right", "left", or None for the midline.
        spelling: The rest of the label, in lower case and without punctuation.
    """

    side: str | None
    spelling: str


def readings(label: str) -> Iterator[Reading]:
    """Yield the ways to split a label, such as "Bob:R.Heel", into a side and a spelling, likeliest first."""
    label = without_subject(label).strip()
    label = _XSENS_PREFIX.sub("", label).removesuffix(_OPENCAP_SUFFIX)
    words = [word.lower() for word in _WORD.findall(label)]
    whole = "".join(words)
    yield Reading(None, whole)

    # The side is a word of its own, as in "R.Heel" and "HeelR".
    for index, word in enumerate(words):
        if word in _SIDE_MARKS:
            other_words = words[:index] + words[index + 1 :]
            yield Reading(_SIDE_MARKS[word], "".join(other_words))

    # The side runs into the name, as in "RHEE" and "heelr".
    for mark, side in _SIDE_MARKS.items():
        if whole.startswith(mark):
            yield Reading(side, whole.removeprefix(mark))
    for mark, side in _SIDE_MARKS.items():
        spelling = whole.removesuffix(mark)
        if whole.endswith(mark) and len(spelling) >= _SHORTEST_BEFORE_SIDE:
            yield Reading(side, spelling)


def without_subject(label: str) -> str:
    """Return "RHEE" for "Bob:RHEE"."""
    return label.rpartition(":")[2]


def bone_axes(labels: set[str]) -> set[str]:
    """Return the points that Vicon's models add to draw a bone's axes, some of which read like markers.

    Args:
        labels: All of a file's labels, in lower case and without their subject.
    """
    axes = set()
    # The Oxford foot model numbers the four points of each bone, such as the hindfoot and the tibia.
    for side in "lr":
        if f"{side}hdf0" in labels:
            axes |= {f"{side}tib{number}" for number in range(4)}
    # Plug-in Gait gives each bone three letters, and a fourth for origin, anterior, lateral and proximal.
    for bone in {label[:3] for label in labels}:
        points = {bone + letter for letter in "oalp"}
        if points <= labels:
            axes |= points
    return axes


def require_one_person(labels: Sequence[str]) -> None:
    """Refuse recognised labels that name several subjects, as "Ann:RHEE" and "Bob:RHEE" do."""
    markers_per_subject = Counter(label.rpartition(":")[0] for label in labels if ":" in label)
    people = sorted(subject for subject, count in markers_per_subject.items() if count >= _FEWEST_ON_A_PERSON)
    if len(people) > 1:
        raise UnusableMotion(
            f"the file holds markers of several people ({', '.join(people)}); export one of them, "
            "or leave the others' markers out with a marker map"
        )
