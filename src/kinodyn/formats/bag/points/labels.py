"""Giving each point of a message a label of its own, where the sender's labels repeat or are missing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kinodyn.errors import InvalidInput

FEWEST_OF_A_PERSON = 6
"""Fewer labels than this are a prop's or a caption's, and not a body's."""


class Tag(NamedTuple):
    """What a message says of one point.

    Attributes:
        row: Its place in the message.
        label: Empty if it has none.
        number: What stands in for a label, such as its id.
        owner: What tells it from another person's point with the same label.
    """

    row: int
    label: str
    number: str
    owner: str


def distinct_labels(tags: Sequence[Tag]) -> dict[str, int]:
    """Return the row of each label.

    Points without a label are left out beside a labelled body, and otherwise go by their numbers, which a marker map
    can name. If a body's worth of labels repeat, there are several people, and each label starts with its owner, as
    in "Alice:LASI". Any other label that repeats could mean either point, so both are left out.

    Raises:
        InvalidInput: There are several people, and nothing tells whose each point is.
    """
    labelled = [tag for tag in tags if tag.label]
    repeated = _repeated([tag.label for tag in labelled])
    if len(repeated) >= FEWEST_OF_A_PERSON:
        named = [(f"{tag.owner}:{tag.label}" if tag.owner else tag.label, tag.row) for tag in labelled]
    elif len(labelled) >= FEWEST_OF_A_PERSON:
        named = [(tag.label, tag.row) for tag in labelled]
    else:
        named = [(tag.label or tag.number, tag.row) for tag in tags]

    ambiguous = _repeated([label for label, _ in named])
    if len(ambiguous) >= FEWEST_OF_A_PERSON:
        raise InvalidInput(
            f"{len(ambiguous)} labels, such as {min(ambiguous)!r}, occur more than once in a message; send one "
            "instant in each, and start each person's labels with their name, as in Alice:LASI"
        )
    return {label: row for label, row in named if label not in ambiguous}


def _repeated(labels: Sequence[str]) -> set[str]:
    return {label for label, count in Counter(labels).items() if count > 1}
