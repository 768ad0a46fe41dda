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
from kinodyn.sensing.whole_recording.estimate import checked_estimate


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
        trials: A table's path, or its rows.
        method: The name of the method to score.
        model: A model file for it; the shipped one by default.
        live: Estimate as a live stream would, with little knowledge of the future.
        measured_contacts: Use the measured contacts as the contact override, as the paper does.
        jobs: How many processes share the trials.
        progress: Show a progress bar.

    Returns:
        For each activity, the figures averaged over its people.
    """
    rows = read_trials(Path(trials)) if isinstance(trials, str | PathLike) else trials
    work = partial(_score, create_method(method, model, live=live), measured_contacts)
    found = dict(parallel_map(work, rows, jobs=jobs, description="Evaluating" if progress else None))
    return by_activity((trial.activity, trial.person, found[at]) for at, trial in enumerate(rows))


def _score(method: Method, measured_contacts: bool, trial: Trial) -> Figures:
    known = Labelled.read(trial)
    override = known.truth.in_contact if measured_contacts else None
    _, estimate = checked_estimate(
        known.motion, known.body, method=method, scene=known.scene, contact_override=override, live=method.live
    )
    return score(estimate, known.truth, known.motion, known.body.weight)
