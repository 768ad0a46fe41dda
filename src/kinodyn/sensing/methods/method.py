"""What the pipeline asks of a method."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from kinodyn.sensing.description import Description
from kinodyn.sensing.proposal import Proposal


class Method(ABC):
    """A way of telling, from a motion, how its contacts share the wrench that it requires.

    One object serves one recording or stream at a time, and may remember its past.

    Args:
        model_file: Its trained weights; by default the shipped ones.
        live: Whether it will get blocks of one frame, and so can look only backwards.

    Attributes:
        name: What the user selects it by.
        needs_joint_dynamics: Whether its descriptions must hold `joint_dynamics`.
        model_name: What a result calls the weights that made it.
    """

    name: ClassVar[str]
    needs_joint_dynamics: ClassVar[bool] = False

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        self.live = live
        self.model_name = self.name

    def restart(self) -> None:  # noqa: B027 (a method without memory has nothing to do)
        """Forget the past, because a new stretch of motion begins."""

    @abstractmethod
    def propose(self, description: Description) -> Proposal:
        """Map a motion's features to wrenches (Pham et al., Eq. 8), for each of a block's own frames."""
