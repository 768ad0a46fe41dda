"""The tasks. Each module here defines one as `TASK`, and is found without being listed anywhere."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np

from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.parameters import Space


@dataclass(frozen=True, eq=False)
class Task:
    """Something that a person can be asked to do.

    Attributes:
        lay_out: Builds the plan from every parameter's value and, optionally, a recording to seed it.
            Phases and spline pieces must be the same in number for all values.
        version: Raise it whenever solutions change, so that older libraries and models are refused.
        paper_grid: The paper's training cases, as a column per parameter.
        paper_tests: Its test cases.
    """

    name: str
    description: str
    space: Space
    lay_out: Callable[[Mapping[str, float], Motion | None], Plan]
    version: int = 1
    paper_grid: Mapping[str, np.ndarray] | None = None
    paper_tests: Mapping[str, np.ndarray] | None = None

    def values(self, case: np.ndarray) -> dict[str, float]:
        """Name the numbers of one case."""
        return dict(zip(self.space.names, case.tolist(), strict=True))

    def plan(self, case: np.ndarray, seed: Motion | None = None) -> Plan:
        return self.lay_out(self.values(case), seed)


@cache
def all_tasks() -> dict[str, Task]:
    """Return every task by its name."""
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {module.TASK.name: module.TASK for module in modules}


def find_task(name: str) -> Task:
    """Look a task up, whatever its letter case and whether it is spelt with `-` or `_`."""
    if (task := all_tasks().get(str(name).strip().lower().replace("_", "-"))) is None:
        raise InvalidRequest(f"there is no task {name!r}; give {' or '.join(all_tasks())}")
    return task
