"""A folder of solved cases of one task. Each is a file of its own, so that building can stop and go on."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, Self
from zlib import crc32

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.parallel import parallel_map
from kinodyn.prediction.archive import read_archive, write_archive
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.optimiser.solver import solve
from kinodyn.prediction.outcome import evenly, summary_of
from kinodyn.prediction.tasks import Task, find_task
from kinodyn.prediction.trajectory import verify

Design = Literal["sobol", "paper"]
MOST_CASES = 5000
_KIND = "case"


class Case(NamedTuple):
    """One solve.

    Attributes:
        summary: The logarithms of duration and effort, then the peak torques in body masses times heights.
        faults: Why the physical check rejected it; empty if it did not.
    """

    values: np.ndarray
    unknowns: np.ndarray
    summary: np.ndarray
    faults: str


def design_cases(task: Task, design: Design, count: int, seed: int = 0) -> np.ndarray:
    """Return the paper's grid, or the first `count` points of a scrambled Sobol sequence."""
    from scipy.stats.qmc import Sobol

    if design == "paper":
        if task.paper_grid is None:
            raise InvalidRequest(f"the paper has no grid for {task.name}; use the sobol design")
        return task.space.complete(task.paper_grid)
    if not 1 <= count <= MOST_CASES or seed < 0:
        raise InvalidRequest(f"give 1 to {MOST_CASES} cases and a seed of 0 or more, not {count} and {seed}")
    points = Sobol(len(task.space.names), rng=seed).random_base2(int(np.ceil(np.log2(count))))[:count]
    return task.space.from_unit(points)


def torque_unit(task: Task, cases: np.ndarray) -> np.ndarray:
    """Return what `Case.summary` measures torques in, shape (..., 1)."""
    return cases[..., [task.space.names.index("mass")]] * cases[..., [task.space.names.index("height")]]


def solve_case(task: Task, values: np.ndarray) -> Case:
    """Solve and check."""
    plan = task.plan(values)
    unknowns = solve(plan).unknowns
    duration, effort, peaks = summary_of(plan, evenly(plan, unknowns, round(plan.duration / 0.01)))
    summary = np.r_[np.log([duration, effort]), peaks / torque_unit(task, values)]
    return Case(values, unknowns, summary, "; ".join(verify(plan, unknowns).faults()))


@dataclass(frozen=True, eq=False)
class Library:
    """Cases that passed the physical check, and those that it rejected."""

    task: Task
    cases: list[Case]
    rejected: list[Case]

    @classmethod
    def build(
        cls,
        task: Task,
        folder: Path,
        cases: np.ndarray,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: bool = False,
    ) -> Self:
        """Solve those of `cases` that the folder lacks, and return all of them."""
        if (any_case := next(folder.glob("case-*.npz"), None)) and _read(any_case)[0] is not task:
            raise InvalidInput(f"{folder} holds a library of another task; choose another folder")
        paths = [folder.resolve() / f"case-{crc32(np.round(values, 9).tobytes()):08x}.npz" for values in cases]
        waiting = [(path, values) for path, values in zip(paths, cases, strict=True) if not path.exists()]
        title = f"Solving {task.name}" if progress else None
        for _ in parallel_map(
            partial(_solve_into, task.name), waiting, jobs=jobs, scheduler=scheduler, description=title
        ):
            pass
        return cls._of([_read(path) for path in paths])

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read every case in a folder."""
        found = [_read(path) for path in sorted(folder.glob("case-*.npz"))]
        if len({task for task, _ in found}) != 1:
            raise InvalidInput(f"{folder} must hold the cases of one task; make them with `kinodyn library build`")
        return cls._of(found)

    @classmethod
    def _of(cls, found: list[tuple[Task, Case]]) -> Self:
        return cls(
            found[0][0], [case for _, case in found if not case.faults], [case for _, case in found if case.faults]
        )


def task_header(task: Task) -> dict:
    """Return what a stored case or model must agree on with the task."""
    return {"task": task.name, "task_version": task.version, "parameters": list(task.space.names)}


def task_of(header: dict, path: Path) -> Task:
    """Return the task that a file was made for, if it is still the same."""
    task = find_task(header.get("task", ""))
    if any(header.get(key) != value for key, value in task_header(task).items()):
        raise InvalidInput(f"{path} was made for another version of {task.name}; build it again")
    return task


def _solve_into(name: str, job: tuple[Path, np.ndarray]) -> None:
    task = find_task(name)
    arrays = solve_case(task, job[1])._asdict()
    write_archive(job[0], _KIND, task_header(task) | {"faults": arrays.pop("faults")}, arrays)


def _read(path: Path) -> tuple[Task, Case]:
    header, arrays = read_archive(path, _KIND)
    return task_of(header, path), Case(**arrays, faults=header["faults"])
