"""What a check of a whole recording concludes."""

from collections.abc import Callable
from typing import NamedTuple, Self

from kinodyn.motion.motion import Motion


class Verdict(NamedTuple):
    """Without any field set, it says that all is well.

    Attributes:
        correction: Turns the motion into what it should have been, from which the forces must be estimated anew.
        doubt: Why every frame is suspect, where nothing could be corrected.
        note: What was found and done, as a sentence for the user.
    """

    correction: Callable[[Motion], Motion] | None = None
    doubt: str | None = None
    note: str | None = None

    @classmethod
    def doubting(cls, finding: str, *, advice: str) -> Self:
        """Make every frame suspect."""
        return cls(doubt=finding, note=f"{finding}, so every frame is suspect; {advice}")
