"""A task's fitted model: its cases, both regressions, and how far they err."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.prediction.archive import MODELS, read_archive, write_archive
from kinodyn.prediction.outcome import evenly
from kinodyn.prediction.surrogates.library import Library, task_header, task_of
from kinodyn.prediction.surrogates.regression import REGRESSIONS, GaussianProcess, Grnn
from kinodyn.prediction.tasks import Task

_KIND, _FEWEST_CASES, _JUDGED_CASES = "prediction model", 4, 50


@dataclass(frozen=True, eq=False)
class Fitted:
    """What answers queries.

    Attributes:
        points: The accepted cases in the unit cube, shape (n, d). `rejected` has the others.
        unknowns: Their solutions less each plan's drift, a row each. So are `summaries`.
        regressions: By the method's name.
        errors: For each, the leave-one-out mean absolute error of angles in rad and of torques in N m.
    """

    task: Task
    points: np.ndarray
    rejected: np.ndarray
    unknowns: np.ndarray
    summaries: np.ndarray
    regressions: dict[str, Grnn | GaussianProcess]
    errors: dict[str, np.ndarray]

    @classmethod
    def fit(cls, library: Library) -> Self:
        task = library.task
        if len(library.cases) < _FEWEST_CASES:
            raise InvalidInput(f"the library has {len(library.cases)} valid cases; a fit needs {_FEWEST_CASES}")
        values, unknowns, summaries, _ = map(np.array, zip(*library.cases, strict=True))
        points, rejected = (
            task.space.to_unit(values),
            np.reshape([case.values for case in library.rejected], (-1, values.shape[1])),
        )
        plans = [task.plan(case) for case in values]
        unknowns -= [plan.drift for plan in plans]
        regressions = {name: kind.fit(points, unknowns) for name, kind in REGRESSIONS.items()}
        errors = {}
        for name, regression in regressions.items():
            guesses = regression.left_out() @ unknowns
            pairs = [
                [evenly(plan, plan.drift + each[at]) for each in (guesses, unknowns)]
                for at, plan in enumerate(plans[:_JUDGED_CASES])
            ]
            angles = np.mean([np.abs(a.states - b.states)[:, 0, 3:] for a, b in pairs])
            errors[name] = np.array([angles, np.mean([np.abs(a.torques - b.torques) for a, b in pairs])])
        return cls(task, points, task.space.to_unit(rejected), unknowns, summaries, regressions, errors)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = read_archive(path, _KIND)
        try:
            points, rejected, unknowns, summaries = (arrays[name].astype(float) for name in _ARRAYS)
            regressions = {name: kind(points, arrays[f"{name}_hyper"]) for name, kind in REGRESSIONS.items()}
            errors = {name: arrays[f"{name}_errors"] for name in REGRESSIONS}
        except KeyError as error:
            raise UnreadableFile(f"{path} is damaged: it lacks {error}; fit it again") from None
        return cls(task_of(header, path), points, rejected, unknowns, summaries, regressions, errors)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | {"unknowns": self.unknowns.astype(np.float32)}
        for name, regression in self.regressions.items():
            arrays |= {f"{name}_hyper": regression.hyper, f"{name}_errors": self.errors[name]}
        write_archive(path, _KIND, task_header(self.task), arrays)

    def weights(self, method: str, cases: np.ndarray) -> np.ndarray:
        """Return what multiplies `unknowns` and `summaries` to answer cases, shape (q, n)."""
        return self.regressions[method].weights(self.task.space.to_unit(cases))

    def expected_errors(self, method: str, case: np.ndarray) -> np.ndarray:
        """Scale the leave-one-out errors to one query."""
        return self.errors[method] * self.regressions[method].doubt(self.task.space.to_unit(case))

    def near_a_rejection(self, cases: np.ndarray) -> np.ndarray:
        """Mark the cases whose nearest neighbour in the library failed the physical check."""
        if not len(self.rejected):
            return np.zeros(len(cases), dtype=bool)
        scale, points = np.exp(self.regressions["gp"].hyper[:-1]), self.task.space.to_unit(cases)
        failed, solved = (cdist(points * scale, each * scale).min(axis=1) for each in (self.rejected, self.points))
        return failed < solved


_ARRAYS = ("points", "rejected", "unknowns", "summaries")


def fitted_for(task: Task, path: Path | None = None) -> Fitted:
    """Return a model of this task, by default the shipped one. It is read again only if its file changes."""
    path = path or MODELS / f"{task.name}.npz"
    if not path.is_file():
        raise UnreadableFile(f"there is no model {path}; make one with `kinodyn library`, or use the method solve")
    fitted = _cached(path, path.stat().st_mtime_ns)
    if fitted.task is not task:
        raise InvalidInput(f"{path} is a model of {fitted.task.name}, not of {task.name}")
    return fitted


@lru_cache(8)
def _cached(path: Path, changed: int) -> Fitted:
    return Fitted.load(path)
