"""The definition of a task. The tasks themselves are in `kinodyn.prediction.tasks`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from kinodyn.motion.motion import Motion
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.parameters import Space


@dataclass(frozen=True, eq=False)
class Task:
    """Something that a person can be asked to do.

    Attributes:
        name: In lower case, with hyphens.
        description: One sentence for the user.
        space: The parameters, which are the inputs x of Bataineh et al.
        lay_out: Builds the plan from every parameter's value and, optionally, a recording to seed it.
            The episodes and their pieces must be the same in number for all values, since the
            surrogates blend the solutions of different cases.
        version: Raise it whenever solutions change, so that older libraries and models are refused.
        paper_grid: The paper's training cases, as a column for each parameter.
        paper_tests: The paper's test cases, likewise.
    """

    name: str
    description: str
    space: Space
    lay_out: Callable[[Mapping[str, float], Motion | None], Plan]
    version: int = 1
    paper_grid: Mapping[str, np.ndarray] | None = None
    paper_tests: Mapping[str, np.ndarray] | None = None

    def values(self, case: np.ndarray) -> dict[str, float]:
        """Name the numbers of one case, shape (d,)."""
        return dict(zip(self.space.names, case.tolist(), strict=True))

    def plan(self, case: np.ndarray, seed: Motion | None = None) -> Plan:
        """Lay out one case, shape (d,). With a recording as `seed`, a solve follows its strategy."""
        return self.lay_out(self.values(case), seed)
