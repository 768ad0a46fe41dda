from functools import cache

import pytest

from kinodyn.prediction.optimiser.solver import solve
from kinodyn.prediction.tasks import find_task


@pytest.fixture(scope="session")
def solved():
    """Give a task's plan and its solved unknowns. Each case is solved once."""

    @cache
    def solve_once(name, **parameters):
        task = find_task(name)
        plan = task.plan(task.space.complete(parameters)[0])
        return plan, solve(plan).unknowns

    return solve_once
