"""Comparing a method with measured forces."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from kinodyn.api.recording import Labelled
from kinodyn.measurement.scores import Figures, by_activity, score
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.methods.table import create_method
from kinodyn.sensing.pipeline import estimate_contacts


def evaluate(
    trials: str | PathLike[str] | Sequence[Trial],
    *,
    method: str = "default",
    model: str | PathLike[str] | None = None,
    live: bool = False,
    measured_contacts: bool = False,
    jobs: int | None = None,
    progress: bool = False,
) -> dict[str, Figures]:
    """Score a method on a trial table, by activity. `kinodyn.measurement.scores.score` names the figures.

    Args:
        measured_contacts: Tell the method which contacts touch, from the sensors, as the paper does.
    """
    rows = read_trials(Path(trials)) if isinstance(trials, str | PathLike) else trials
    work = partial(_score, create_method(method, model, live=live), measured_contacts)
    found = dict(parallel_map(work, rows, jobs=jobs, description="Evaluating" if progress else None))
    return by_activity((trial.activity, trial.person, found[at]) for at, trial in enumerate(rows))


def _score(method: Method, measured_contacts: bool, trial: Trial) -> Figures:
    known = Labelled.read(trial)
    override = known.truth.in_contact if measured_contacts else None
    estimate = estimate_contacts(
        known.motion, known.body, method=method, scene=known.scene, contact_override=override, live=method.live
    )
    return score(estimate, known.truth, known.motion, known.body.weight)
