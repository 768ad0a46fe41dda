"""Whole-body motion from task and body parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import kinodyn
from kinodyn.body.body import GRAVITY
from kinodyn.body.hinges import HINGES
from kinodyn.contact import scene
from kinodyn.formats import read_motion
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import Infeasible, InvalidRequest, Status
from kinodyn.prediction.optimiser import solver
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.outcome import Summary, evenly, summary_of
from kinodyn.prediction.person import SEXES, measurements
from kinodyn.prediction.schedule import FRICTION
from kinodyn.prediction.surrogates.library import torque_unit
from kinodyn.prediction.surrogates.model import fitted_for
from kinodyn.prediction.surrogates.regression import REGRESSIONS
from kinodyn.prediction.tasks import Task, find_task
from kinodyn.prediction.trajectory import Placement, Trajectory, verify
from kinodyn.result import Result

MOST_FRAMES, MOST_CANDIDATES = 100_000, 100_000
_OVERSTRAINED = (1.3, 20.0)  # times a torque limit, plus N m: more than a surrogate's error explains
_REMARKS = {
    Status.OK: "",
    Status.EXTRAPOLATED: "outside the fitted range; solve to be sure",
    Status.DOUBTFUL: "at the edge of what the person can do; solve to be sure",
}
Recording = str | PathLike[str] | Motion


@dataclass(frozen=True, eq=False)
class Prediction:
    """A predicted motion.

    Attributes:
        trajectory: Angles, torques and contact wrenches over time.
        status: OK, EXTRAPOLATED or DOUBTFUL.
        angle_error: The expected mean absolute difference from a full solve, in rad; 0 for one.
        torque_error: Likewise, in N m.
        settings: The task, the method and every parameter's value.
    """

    trajectory: Trajectory
    summary: Summary
    status: Status
    angle_error: float
    torque_error: float
    settings: Mapping[str, Any]
    _boxes: tuple[dict[str, Any], ...]

    @property
    def remark(self) -> str:
        """What the status means; empty if it is OK."""
        return _REMARKS[self.status]

    @cached_property
    def result(self) -> Result:
        """The same as an estimate returns it, with each hinge's angle and torque as further columns."""
        trajectory, person = self.trajectory, self.trajectory.person
        columns = {f"{name}_angle": trajectory.states[:, 0, 6 + at] for at, name in enumerate(HINGES)}
        columns |= {f"{name}_torque": trajectory.torques[:, at] for at, name in enumerate(HINGES)}
        loads = (
            [scene.Load(mass=person.backpack / GRAVITY, at="back", offset=person.backpack_centre)]
            if person.backpack
            else []
        )
        around = scene.Scene(
            surfaces=tuple(scene.Box(**box) for box in self._boxes), loads=tuple(loads), floor=self.settings["floor"]
        )
        settings = {**self.settings, "scene": around.to_yaml(), "version": kinodyn.__version__}
        return Result(trajectory.motion(), person.body, trajectory.forces(), settings, columns=columns)

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write it in any format that an estimate can be written in."""
        self.result.save(path, **options)


def predict(
    task: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    method: Literal["gp", "grnn", "solve"] = "gp",
    refine: Literal["none", "correct", "solve"] = "none",
    extrapolate: bool = False,
    steps: int | None = None,
    time_step: float = 0.01,
    start: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    body: Recording | None = None,
    seed: Recording | None = None,
    model: str | PathLike[str] | None = None,
    **named: Any,
) -> Prediction:
    """Predict how a person does a task, as in `predict("walk", speed=1.4, backpack_weight=220)`.

    Args:
        task: "walk" or "box-jump".
        parameters: By name, as are further keywords. Those left out take their defaults.
        method: A Gaussian process, the paper's GRNN, or the full optimisation.
        refine: For a surrogate: "correct" puts feet and hands on their contacts, and "solve" starts
            the optimiser from its answer.
        extrapolate: Answer outside the fitted range too.
        steps: Of a gait; one stride by default.
        time_step: In s.
        start: Where the motion's origin lies: x, y, z in m and the turn about Z in rad.
        body: A recording that gives the height and the legs' lengths.
        seed: A recording whose strategy a solve follows.
        model: From `kinodyn library fit`; the shipped one by default.

    Raises:
        KinodynError: The request is invalid, outside the fitted range, or infeasible.
    """
    chosen, solving = find_task(task), "solve" in (method, refine)
    _check_choice("method", method, (*REGRESSIONS, "solve"))
    _check_choice("refine", refine, ("none", "correct", "solve"))
    if seed is not None and not solving:
        raise InvalidRequest("the surrogates know only the usual strategy; to follow a seed, solve")
    if len(start) != 4 or not np.all(np.abs(start) < 1e6):
        raise InvalidRequest(f"start is {tuple(start)}; give x, y, z and a turn about Z")
    measured = {} if body is None else measurements(_motion(body).skeleton)
    cases = _cases(chosen, {**measured, **(parameters or {}), **named})
    if len(cases) != 1:
        raise InvalidRequest("give one value for each parameter; `summarize` takes many")
    for refusal in chosen.space.refusals(cases, extrapolate=extrapolate or solving).values():
        raise refusal
    plan, unknowns = chosen.plan(cases[0], None if seed is None else _motion(seed)), None
    time, status, errors = _times(plan, steps, time_step), Status.OK, np.zeros(2)
    if method != "solve":
        fitted = fitted_for(chosen, None if model is None else Path(model))
        unknowns = plan.drift + fitted.weights(method, cases)[0] @ fitted.unknowns
        if not solving:
            status, errors = (Status(_statuses(chosen, fitted, cases)[0]), fitted.expected_errors(method, cases[0]))
            unknowns = solver.correct(plan, unknowns) if refine == "correct" else unknowns
    if solving or unknowns is None:
        unknowns = solver.solve(plan, unknowns).unknowns
        if faults := verify(plan, unknowns).faults():
            message = f"{chosen.name} is infeasible for this person: in the best motion found, {', and '.join(faults)}"
            raise Infeasible(message, chosen.values(cases[0]))
    at = Placement(*start)
    trajectory = Trajectory.sample(plan, unknowns, time, at)
    summary = summary_of(plan, trajectory if time_step <= 0.02 else evenly(plan, unknowns))
    limits = _OVERSTRAINED[0] * plan.person.strength + _OVERSTRAINED[1] * np.sign(plan.person.strength)
    if not solving and (trajectory.torques[:, None] / limits).max() > 1.0:
        status = max(status, Status.DOUBTFUL)
    settings = {
        "name": f"predicted {chosen.name}",
        "method": method,
        "refine": refine,
        "floor": at.z,
        **chosen.values(cases[0]),
    }
    return Prediction(trajectory, summary, status, float(errors[0]), float(errors[1]), settings, _boxes(plan, at))


class Summaries(NamedTuple):
    """A row for each candidate, as in `Summary`. One whose status is INVALID or above has NaN, and a message."""

    status: np.ndarray
    messages: list[str]
    duration: np.ndarray
    effort: np.ndarray
    peak_torques: np.ndarray


def summarize(
    task: str,
    parameters: Mapping[str, ArrayLike] | None = None,
    *,
    method: Literal["gp", "grnn"] = "gp",
    extrapolate: bool = False,
    model: str | PathLike[str] | None = None,
    **named: ArrayLike,
) -> Summaries:
    """Judge many candidates without their motions. Each parameter is a number, or a list with one for each."""
    chosen = find_task(task)
    _check_choice("method", method, tuple(REGRESSIONS))
    cases, fitted = (
        _cases(chosen, {**(parameters or {}), **named}),
        fitted_for(chosen, None if model is None else Path(model)),
    )
    if len(cases) > MOST_CANDIDATES:
        raise InvalidRequest(f"there are {len(cases)} candidates; give at most {MOST_CANDIDATES} at once")
    refusals = chosen.space.refusals(cases, extrapolate=extrapolate)
    cases[list(refusals)] = chosen.space.complete({})
    rows, status = fitted.weights(method, cases) @ fitted.summaries, _statuses(chosen, fitted, cases)
    messages = [_REMARKS[each] for each in status.tolist()]
    for row, refusal in refusals.items():
        rows[row], status[row], messages[row] = np.nan, refusal.status, str(refusal)
    peaks = np.maximum(rows[:, 2:], 0.0) * torque_unit(chosen, cases)
    return Summaries(status, messages, np.exp(rows[:, 0]), np.exp(rows[:, 1]), peaks)


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InvalidRequest(f"{name} is {value!r}; give one of {', '.join(choices)}")


def _motion(recording: Recording) -> Motion:
    return recording if isinstance(recording, Motion) else read_motion(recording)


def _cases(task: Task, given: dict[str, Any]) -> np.ndarray:
    if np.asarray(sex := given.get("sex", 0.0)).dtype.kind == "U":
        given["sex"] = [SEXES.get(each.lower(), each) for each in np.atleast_1d(sex).tolist()]
    return task.space.complete({name: value for name, value in given.items() if value is not None})


def _statuses(task: Task, fitted: Any, cases: np.ndarray) -> np.ndarray:
    outside = task.space.outside(cases, "fitted").any(axis=1)
    return np.where(outside, Status.EXTRAPOLATED, np.where(fitted.near_a_rejection(cases), Status.DOUBTFUL, Status.OK))


def _times(plan: Plan, steps: int | None, time_step: float) -> np.ndarray:
    if plan.advance is None and steps not in (None, 1):
        raise InvalidRequest(f"steps is {steps}, but only a gait has steps; leave it out")
    steps = (2 if plan.advance else 1) if steps is None else steps
    if not (steps >= 1 and 1e-4 <= time_step <= plan.duration and steps * plan.duration <= MOST_FRAMES * time_step):
        raise InvalidRequest(
            f"steps is {steps} and time_step {time_step}; give at least one step, a time step from 0.0001 "
            f"to {plan.duration:.2f} s, and at most {MOST_FRAMES} frames"
        )
    return time_step * np.arange(int(steps * plan.duration / time_step + 1e-9) + 1)


def _boxes(plan: Plan, at: Placement) -> tuple[dict[str, Any], ...]:
    return tuple(
        {
            "name": f"box {number}",
            "center": tuple(at.move(np.array([box.front + box.depth / 2.0, 0.0, box.height / 2.0])).tolist()),
            "size": (box.depth, box.width, box.height),
            "yaw_deg": float(np.degrees(at.yaw)),
            "friction": FRICTION,
        }
        for number, box in enumerate(plan.boxes, 1)
    )
