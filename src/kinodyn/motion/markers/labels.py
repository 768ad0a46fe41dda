"""How laboratories write marker labels: the side, numbers and filler words, and points that are no markers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_RIGHT_MARKS = ("right", "r", "rt", "rx")
_LEFT_MARKS = ("left", "l", "lt", "lx")
_SIDE_MARKS = dict.fromkeys(_RIGHT_MARKS, "right") | dict.fromkeys(_LEFT_MARKS, "left")

# Those of other languages are too short, or too common, to be looked for inside a word.
_RIGHT_WORDS = ("re", "rechts", "dx", "droit", "droite", "dir", "der", "d")
_LEFT_WORDS = ("li", "links", "sx", "gauche", "esq", "izq", "g", "e")
_SIDE_WORDS = dict.fromkeys(_RIGHT_WORDS, "right") | dict.fromkeys(_LEFT_WORDS, "left")

_FRENCH_ENDINGS = {"D": "right", "G": "left"}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLER_WORDS = ("marker", "mkr", "pos", "position", "study")
_XSENS_PREFIX = re.compile(r"^p(?=Right|Left|Sacrum|PX$|IJ$|[CTL]\d+Spinal|TopOfHead|BackOfHead)")
_SERIAL_NUMBER = re.compile(r"^[\W_]*\d+[\W_]*(?=[A-Za-z])|[\W_]+\d+[\W_]*$")

_MODEL_OUTPUT = re.compile(
    r"angle|force|moment|power|torque|veloc|accel|grf|grm|reaction|cent(re|er)of(mass|gravity|pressure)|progress"
)
_MODEL_OUTPUT_WORDS = {
    "com",
    "cog",
    "cop",
    "cg",
    "xcom",
    "bcom",
    "wbcom",
    "zmp",
    "vel",
    "acc",
    "origin",
    "axis",
    "proj",
}
_AXIS_ENDINGS = (("o", "a", "l", "p"), ("_x", "_y", "_z"))  # Vicon's are origin, anterior, lateral and proximal
_FOOT_MODEL_BONES = ("tib", "hdf", "fof", "hlx")
_VIRTUAL_TWINS = ("{}v", "{}_v", "v{}", "v_{}")  # of a marker, as a model reconstructs it

_SHORTEST_BEFORE_SIDE = 3  # letters; in a shorter label a final "l" or "r" is part of the name


class Reading(NamedTuple):
    """One way to understand a label.

    Attributes:
        side: "right", "left", or None for the midline.
        spelling: The rest of the label, in lower case and without punctuation.
    """

    side: str | None
    spelling: str


def readings(name: str) -> Iterator[Reading]:
    """Yield the ways to split a name, such as "R.Heel", into a side and a spelling, likeliest first."""
    words = [word for word in _words(_XSENS_PREFIX.sub("", name.strip())) if word not in _FILLER_WORDS]
    whole = "".join(words)
    yield Reading(None, whole)

    # The side is a word of its own, as in "R.Heel" and "HeelR".
    yield from _side_as_a_word(words, _SIDE_MARKS)

    # The side runs into the name, as in "RHEE" and "heelr".
    for mark, side in _SIDE_MARKS.items():
        if whole.startswith(mark):
            yield Reading(side, whole.removeprefix(mark))
    for mark, side in _SIDE_MARKS.items():
        spelling = whole.removesuffix(mark)
        if whole.endswith(mark) and len(spelling) >= _SHORTEST_BEFORE_SIDE:
            yield Reading(side, spelling)

    yield from _side_as_a_word(words, _SIDE_WORDS)


def names_within(label: str) -> list[str]:
    """List the parts of a label that may name its landmark, likeliest first.

    These are the label without its subject, the same without a serial number as in "9 - L_Knee", and
    the whole label, since a cluster that is tracked as a rigid body is named like "Pelvis:Marker1".
    """
    name = without_subject(label)
    return list(dict.fromkeys([name, _SERIAL_NUMBER.sub("", name), label]))


def hinted_side(label: str) -> str | None:
    """Return the side that a label seems to name, even if the rest of it is unknown."""
    name = without_subject(label).strip()
    sides = (reading.side for reading in readings(name) if reading.side)
    return next(sides, _FRENCH_ENDINGS.get(name[-1:]))


def subject_of(label: str) -> str:
    """Return "Bob" for "Bob:RHEE", and an empty string for "RHEE"."""
    return label.rpartition(":")[0].strip()


def without_subject(label: str) -> str:
    """Return "RHEE" for "Bob:RHEE"."""
    return label.rpartition(":")[2]


def model_outputs(labels: Sequence[str]) -> set[str]:
    """Return the labels of what a lab's software computed and stored among the markers, such as angles."""
    keys = {label: without_subject(label).strip().casefold() for label in labels}
    all_keys = set(keys.values())
    derived = {pattern.format(key) for key in all_keys for pattern in _VIRTUAL_TWINS} | _foot_model_axes(all_keys)
    outputs = {label for label, key in keys.items() if key in derived or _names_a_quantity(without_subject(label))}
    return outputs | _bone_axes(labels)


def holds_bone_axes(labels: Sequence[str]) -> bool:
    """Tell whether a model has drawn its bones into a file."""
    return bool(_bone_axes(labels) or _foot_model_axes({without_subject(label).strip().casefold() for label in labels}))


def _bone_axes(labels: Sequence[str]) -> set[str]:
    """Return the points that a model adds to draw a bone's axes, some of which read like markers."""
    keys = {label: label.strip().casefold() for label in labels}
    all_keys = set(keys.values())
    axes = set()
    for endings in _AXIS_ENDINGS:
        for bone in {key.removesuffix(endings[0]) for key in all_keys}:
            points = {bone + ending for ending in endings}
            if points <= all_keys:
                axes |= points
    return {label for label, key in keys.items() if key in axes}


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _side_as_a_word(words: list[str], sides: dict[str, str]) -> Iterator[Reading]:
    for index, word in enumerate(words):
        if word in sides:
            other_words = words[:index] + words[index + 1 :]
            yield Reading(sides[word], "".join(other_words))


def _names_a_quantity(name: str) -> bool:
    words = _words(name.replace("CoM", "COM").replace("CoP", "COP").replace("CoG", "COG"))
    return bool(_MODEL_OUTPUT.search("".join(words)) or _MODEL_OUTPUT_WORDS.intersection(words))


def _foot_model_axes(keys: set[str]) -> set[str]:
    """Return the four numbered points of each bone of the Oxford foot model, from labels in lower case."""
    sides = [side for side in "lr" if f"{side}hdf0" in keys]
    return {f"{side}{bone}{number}" for side in sides for bone in _FOOT_MODEL_BONES for number in range(4)}
