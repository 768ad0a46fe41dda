"""Choosing one of the people in a skeleton's file or a clip."""

from collections.abc import Sequence

from kinodyn.errors import InvalidInput, UnusableMotion

_PEOPLE_IN_A_MESSAGE = 20


def choose_person(names: Sequence[str], person: str | None) -> int:
    """Return the index of the person who is meant.

    Args:
        names: Of everyone in the recording. They may be numbers, as the ids of a tracker are.
        person: A name in any case, or else a place in the list, from 1. None will do for a single person.

    Raises:
        UnusableMotion: There are several people, and none is chosen.
        InvalidInput: The choice is none of them.
    """
    folded = [name.casefold() for name in names]
    places = [str(place) for place in range(1, len(names) + 1)]
    has_distinct_names = len(set(folded)) == len(folded)
    choices = list(names) if has_distinct_names else places
    listed = ", ".join(choices[:_PEOPLE_IN_A_MESSAGE])
    if person is None:
        if len(names) > 1:
            raise UnusableMotion(f"the recording holds {len(names)} people: {listed}; choose one with --person")
        return 0

    wanted = str(person).strip().casefold()
    if has_distinct_names and wanted in folded:
        return folded.index(wanted)
    # Where names are numbers, a place could be taken for a name.
    if wanted in places and not any(name.isdecimal() for name in names):
        return places.index(wanted)
    raise InvalidInput(f"the person is {person!r}; give one of {listed}")
