"""Finding what an exporter put before or after many labels, such as "Ann_" or "_filtered"."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kinodyn.motion.markers.labels import subject_of, without_subject

_FEWEST_SHARING = 6  # labels that become known without an affix; fewer may do so by chance
_LONGEST_AFFIX = 64  # characters
_MOST_AFFIXES = 20
_SEPARATORS = " _-."
_BEFORE_A_SEPARATOR = re.compile(f"(?=[{re.escape(_SEPARATORS)}])")


class Parts(NamedTuple):
    """A label in two parts: "Ann_RHEE" is the name "RHEE" of the subject "Ann". The subject may be empty."""

    subject: str
    name: str


class _Affix(NamedTuple):
    prefix: str = ""
    suffix: str = ""

    def is_on(self, name: str) -> bool:
        return name.startswith(self.prefix) and name.endswith(self.suffix)

    def taken_from(self, name: str) -> str:
        return name.removeprefix(self.prefix).removesuffix(self.suffix).strip(_SEPARATORS)


def split_labels(labels: Sequence[str], is_known: Callable[[str], bool]) -> list[Parts]:
    """Split each label into its subject and its own name.

    A subject stands before a colon, or is an affix without which many more names are known.

    Args:
        labels: All of a file's.
        is_known: Tells whether a name is that of a landmark.
    """
    parts = [Parts(subject_of(label), without_subject(label).strip()) for label in labels]
    unsplit = {column: part.name for column, part in enumerate(parts)}
    for _ in range(_MOST_AFFIXES):
        affix = _most_telling_affix(list(unsplit.values()), is_known)
        if affix is None:
            break
        for column in [column for column, name in unsplit.items() if affix.is_on(name)]:
            subject = parts[column].subject or "".join(affix).strip(_SEPARATORS)
            parts[column] = Parts(subject, affix.taken_from(unsplit.pop(column)))
    return parts


def _most_telling_affix(names: list[str], is_known: Callable[[str], bool]) -> _Affix | None:
    known = {name for name in names if is_known(name)}
    sharing = Counter(affix for name in names if name not in known for affix in _affixes(name))

    def gain(affix: _Affix) -> int:
        return sum(is_known(affix.taken_from(name)) - (name in known) for name in names if affix.is_on(name))

    gains = {affix: gain(affix) for affix, count in sharing.items() if count >= _FEWEST_SHARING}
    return max((affix for affix in gains if gains[affix] >= _FEWEST_SHARING), key=gains.__getitem__, default=None)


def _affixes(name: str) -> Iterator[_Affix]:
    """Yield every prefix, every suffix that begins with a separator, and each whole first word with a last."""
    for length in range(1, min(len(name), _LONGEST_AFFIX)):
        yield _Affix(prefix=name[:length])
    cuts = [match.start() for match in _BEFORE_A_SEPARATOR.finditer(name[:_LONGEST_AFFIX])]
    for cut in cuts:
        yield _Affix(suffix=name[cut:])
    if len(cuts) > 1:
        yield _Affix(prefix=name[: cuts[0]], suffix=name[cuts[-1] :])
