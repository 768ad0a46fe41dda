"""A task's fitted model: its cases, both regressions, and how far they err."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self, cast

import numpy as np

from kinodyn.body import hinges
from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.prediction.archive import SHIPPED_MODELS, read_archive, write_archive
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.surrogates.case import DecodedSummaries, decode_summaries, task_header, task_of
from kinodyn.prediction.surrogates.gaussian_process import GaussianProcess
from kinodyn.prediction.surrogates.grnn import Grnn
from kinodyn.prediction.surrogates.library import Library
from kinodyn.prediction.surrogates.regression import Regression
from kinodyn.prediction.task import Task
from kinodyn.prediction.trajectory import sample_evenly

REGRESSIONS: dict[str, type[Regression]] = {"gp": GaussianProcess, "grnn": Grnn}
"""The surrogates, by the name of their method."""

_KIND = "prediction model"
_FEWEST_CASES = 4
_MOST_JUDGED_CASES = 50  # for the leave-one-out errors, since each takes inverse dynamics
_CACHED_MODELS = 8


class MeanErrors(NamedTuple):
    """The mean absolute difference from a full solve: of angles in rad, and of torques in N m."""

    angle: float
    torque: float


@dataclass(frozen=True, eq=False)
class Fitted:
    """The surrogates of one task, fitted to n cases with d parameters.

    Attributes:
        points: The accepted cases in the unit cube, shape (n, d).
        rejected: Likewise, the cases that failed the physical check.
        unknowns: The accepted cases' solutions less their plans' drift, a row each.
        summaries: Their encoded summaries, a row each.
        regressions: By the method's name.
        errors: Of each method, when a case is answered from all the others.
    """

    task: Task
    points: np.ndarray
    rejected: np.ndarray
    unknowns: np.ndarray
    summaries: np.ndarray
    regressions: dict[str, Regression]
    errors: dict[str, MeanErrors]

    @classmethod
    def fit(cls, library: Library) -> Self:
        """Fit every regression to a library's accepted cases, and measure its errors."""
        task = library.task
        if len(library.cases) < _FEWEST_CASES:
            raise InvalidInput(f"the library has {len(library.cases)} valid cases; a fit needs {_FEWEST_CASES}")
        plans = [task.plan(case.values) for case in library.cases]
        points = task.space.to_unit(np.array([case.values for case in library.cases]))
        rejected_values = [case.values for case in library.rejected]
        rejected_cases = np.reshape(rejected_values, (-1, len(task.space.names)))
        solutions = np.array([case.unknowns for case in library.cases])
        drifts = np.array([plan.drift for plan in plans])
        unknowns = solutions - drifts
        regressions = {name: kind.fit(points, unknowns) for name, kind in REGRESSIONS.items()}
        return cls(
            task=task,
            points=points,
            rejected=task.space.to_unit(rejected_cases),
            unknowns=unknowns,
            summaries=np.array([case.summary for case in library.cases]),
            regressions=regressions,
            errors={name: _left_out_errors(regression, plans, unknowns) for name, regression in regressions.items()},
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        header, arrays = read_archive(path, _KIND)

        def stored(name: str) -> np.ndarray:
            if name not in arrays:
                raise UnreadableFile(f"{path} is damaged: it lacks {name!r}; fit it again")
            return arrays[name].astype(float)

        points = stored("points")
        return cls(
            task=task_of(header, path),
            points=points,
            rejected=stored("rejected"),
            unknowns=stored("unknowns"),
            summaries=stored("summaries"),
            regressions={
                name: kind.from_hyperparameters(points, stored(f"{name}_hyper")) for name, kind in REGRESSIONS.items()
            },
            errors={name: MeanErrors(*stored(f"{name}_errors").tolist()) for name in REGRESSIONS},
        )

    def save(self, path: Path) -> None:
        """Write the model as one `.npz` file."""
        arrays = {
            "points": self.points,
            "rejected": self.rejected,
            "unknowns": self.unknowns.astype(np.float32),  # they are most of the file
            "summaries": self.summaries,
        }
        for name, regression in self.regressions.items():
            arrays[f"{name}_hyper"] = regression.hyperparameters
            arrays[f"{name}_errors"] = np.array(self.errors[name])
        write_archive(path, _KIND, task_header(self.task), arrays)

    def predict_unknowns(self, method: str, case: np.ndarray, plan: Plan) -> np.ndarray:
        """Answer one case, shape (d,), in the optimiser's place. `plan` is that case's."""
        query = self.task.space.to_unit(case[None])
        without_drift = self.regressions[method].predict(query, self.unknowns)[0]
        return plan.drift + without_drift

    def predict_summaries(self, method: str, cases: np.ndarray) -> DecodedSummaries:
        """Answer cases, shape (q, d), without laying out their motions."""
        encoded = self.regressions[method].predict(self.task.space.to_unit(cases), self.summaries)
        return decode_summaries(self.task, cases, encoded)

    def expected_errors(self, method: str, case: np.ndarray) -> MeanErrors:
        """Scale the leave-one-out errors by the novelty of one case, shape (d,)."""
        novelty = self.regressions[method].novelty(self.task.space.to_unit(case))
        usual = self.errors[method]
        return MeanErrors(novelty * usual.angle, novelty * usual.torque)

    def near_a_rejection(self, cases: np.ndarray) -> np.ndarray:
        """Mark the cases, shape (q, d), whose nearest neighbour in the library failed the physical check."""
        if not len(self.rejected):
            return np.zeros(len(cases), dtype=bool)
        # The Gaussian process has learnt which inputs matter, so its distance serves every method.
        process = cast(GaussianProcess, self.regressions["gp"])
        queries = self.task.space.to_unit(cases)
        to_rejected = process.distances(queries, self.rejected).min(axis=1)
        to_accepted = process.distances(queries, self.points).min(axis=1)
        return to_rejected < to_accepted


def fitted_for(task: Task, path: Path | None = None) -> Fitted:
    """Return a model of this task, by default the shipped one. It is read again only if its file changes."""
    path = path or SHIPPED_MODELS / f"{task.name}.npz"
    if not path.is_file():
        raise UnreadableFile(f"there is no model {path}; make one with `kinodyn library`, or use the method solve")
    fitted = _load_once(path, path.stat().st_mtime_ns)
    if fitted.task is not task:
        raise InvalidInput(f"{path} is a model of {fitted.task.name}, not of {task.name}")
    return fitted


@lru_cache(_CACHED_MODELS)
def _load_once(path: Path, modified: int) -> Fitted:
    """Load a model. The time of its file's last change serves only as a part of the cache's key."""
    return Fitted.load(path)


def _left_out_errors(regression: Regression, plans: list[Plan], unknowns: np.ndarray) -> MeanErrors:
    """Compare the motions of the first cases with those that the other cases predict for them."""
    guesses = regression.predict_left_out(unknowns)
    angle_errors = []
    torque_errors = []
    for index, plan in enumerate(plans[:_MOST_JUDGED_CASES]):
        guessed = sample_evenly(plan, plan.drift + guesses[index])
        solved = sample_evenly(plan, plan.drift + unknowns[index])
        differences = guessed.configurations - solved.configurations
        angle_errors.append(np.abs(differences[:, hinges.ALL_ANGLES]).mean())
        torque_errors.append(np.abs(guessed.torques - solved.torques).mean())
    return MeanErrors(float(np.mean(angle_errors)), float(np.mean(torque_errors)))
