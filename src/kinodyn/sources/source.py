"""What a node asks of a live source of poses, whatever the capture system."""

from collections import Counter
from typing import Protocol, TypeVar

from kinodyn.formats.bag.messages import PoseSample

Input_contra = TypeVar("Input_contra", contravariant=True)


class PoseSource(Protocol[Input_contra]):
    """Turns what a capture system sends into streams of timed poses. It knows nothing of sockets or topics.

    Attributes:
        counts: Of samples, and of each kind of fault.
        heard: When the latest input about the person came, in ns.
        problem: Why the latest input gives no forces, and what to do about it.
    """

    counts: Counter[str]
    heard: int
    problem: str | None

    def feed(self, data: Input_contra, received: int) -> list[PoseSample]:
        """Take one input and when it came, in ns. Return the samples that are now complete."""

    def end(self) -> list[PoseSample]:
        """Close the stream after a silence. Whatever comes next starts another."""
