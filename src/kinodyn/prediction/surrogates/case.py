"""One solved case of a task, and its file."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.prediction.archive import read_archive, write_archive
from kinodyn.prediction.check.verification import verify
from kinodyn.prediction.optimiser.solver import solve
from kinodyn.prediction.summary import Summary, summary_of
from kinodyn.prediction.task import Task
from kinodyn.prediction.tasks import find_task
from kinodyn.prediction.trajectory import sample_evenly

_KIND = "case"
_SUMMARY_TIME_STEP = 0.01  # s

# The columns of an encoded summary.
_LOG_DURATION = 0
_LOG_EFFORT = 1
_RELATIVE_PEAKS = slice(2, None)


class Case(NamedTuple):
    """The optimiser's answer to one set of parameters.

    Attributes:
        values: Of the task's parameters, shape (d,).
        unknowns: The solution.
        summary: From `encode_summary`.
        faults: Why the physical check rejected it; empty if it did not.
    """

    task: Task
    values: np.ndarray
    unknowns: np.ndarray
    summary: np.ndarray
    faults: str


class DecodedSummaries(NamedTuple):
    """The fields of `Summary`, with a row for each of n cases."""

    duration: np.ndarray
    effort: np.ndarray
    peak_torques: np.ndarray


def solve_case(task: Task, values: np.ndarray) -> Case:
    """Solve, summarise and check the case with these values, shape (d,)."""
    plan = task.plan(values)
    unknowns = solve(plan).unknowns
    trajectory = sample_evenly(plan, unknowns, count=round(plan.duration / _SUMMARY_TIME_STEP))
    summary = encode_summary(task, values, summary_of(plan, trajectory))
    faults = verify(plan, unknowns).faults()
    return Case(task, values, unknowns, summary, "; ".join(faults))


def encode_summary(task: Task, values: np.ndarray, summary: Summary) -> np.ndarray:
    """Put a case's summary in a form that blends well with others.

    Returns:
        The logarithms of duration and effort, then the peak torques over mass times height, shape (51,).
    """
    logarithms = np.log([summary.duration, summary.effort])
    return np.concatenate([logarithms, summary.peak_torques / _torque_unit(task, values)])


def decode_summaries(task: Task, cases: np.ndarray, encoded: np.ndarray) -> DecodedSummaries:
    """Invert `encode_summary` for cases, shape (n, d), and their blended summaries, shape (n, 51)."""
    relative_peaks = np.maximum(encoded[:, _RELATIVE_PEAKS], 0.0)  # a blend can dip below zero
    return DecodedSummaries(
        duration=np.exp(encoded[:, _LOG_DURATION]),
        effort=np.exp(encoded[:, _LOG_EFFORT]),
        peak_torques=relative_peaks * _torque_unit(task, cases),
    )


def write_case(path: Path, case: Case) -> None:
    """Store a case, with what identifies its task's version."""
    header = {**task_header(case.task), "faults": case.faults}
    arrays = {"values": case.values, "unknowns": case.unknowns, "summary": case.summary}
    write_archive(path, _KIND, header, arrays)


def read_case(path: Path) -> Case:
    """Read a stored case, or refuse one that was made for another version of its task."""
    header, arrays = read_archive(path, _KIND)
    task = task_of(header, path)
    return Case(task, arrays["values"], arrays["unknowns"], arrays["summary"], header["faults"])


def task_header(task: Task) -> dict[str, Any]:
    """Return what a stored case or model must agree on with its task."""
    return {"task": task.name, "task_version": task.version, "parameters": list(task.space.names)}


def task_of(header: dict[str, Any], path: Path) -> Task:
    """Return the task that a file was made for, or refuse the file if that task has changed since."""
    task = find_task(header.get("task", ""))
    for key, expected in task_header(task).items():
        if header.get(key) != expected:
            raise InvalidInput(f"{path} was made for another version of {task.name}; build it again")
    return task


def _torque_unit(task: Task, cases: np.ndarray) -> np.ndarray:
    return task.space.column(cases, "mass") * task.space.column(cases, "height")
