"""What the check stage reports."""

from typing import NamedTuple


class Fault(NamedTuple):
    """A span of time in which the capture, and not the person, did something.

    Attributes:
        start: The time of the first frame that it reaches, in s.
        end: That of the last, in s.
        reason: What happened, as a phrase for the user.
        repaired: Whether the answer was clear. The frames are then flagged FILLED, and otherwise SUSPECT.
    """

    start: float
    end: float
    reason: str
    repaired: bool
