"""Something that a file does not state, together with what the user should be told about it."""

from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Inferred(NamedTuple, Generic[Value]):
    """A property of a recording, such as its unit or up axis, that was worked out from its content.

    Attributes:
        value: What was found.
        notes: What had to be assumed, a sentence each. They end up in `Motion.notes`.
    """

    value: Value
    notes: tuple[str, ...] = ()
