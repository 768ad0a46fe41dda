"""Comparing a method with measured forces."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from kinodyn.api.recording import Labelled
from kinodyn.contact.forces import ContactForces
from kinodyn.measurement.alignment import aligned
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
    align: bool = False,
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
        align: Allow each person's plates one clock offset of up to 15 ms.
        jobs: How many processes share the trials.
        progress: Show a progress bar.

    Returns:
        For each activity, the figures averaged over its people.
    """
    rows = read_trials(Path(trials)) if isinstance(trials, str | PathLike) else trials
    scored = create_method(method, model, live=live)
    options = {"measured_contacts": measured_contacts, "align": align, "progress": progress}
    return by_activity(trial_scores(rows, scored, jobs=jobs, **options))


def trial_scores(
    trials: Sequence[Trial],
    method: Method,
    *,
    measured_contacts: bool = False,
    align: bool = False,
    jobs: int | None = None,
    progress: bool = False,
) -> list[tuple[str, str, Figures]]:
    """Return the activity, the person and the figures of each trial. The keywords are those of `evaluate`."""
    sharing_a_clock = defaultdict(list)
    for trial in trials:
        sharing_a_clock[trial.person if align else trial.name].append(trial)
    groups = list(sharing_a_clock.values())
    work = partial(_score_together, method, measured_contacts, align)
    found = dict(parallel_map(work, groups, jobs=jobs, description="Evaluating" if progress else None))
    return [
        (trial.activity, trial.person, figures)
        for index, group in enumerate(groups)
        for trial, figures in zip(group, found[index], strict=True)
    ]


def _score_together(method: Method, measured_contacts: bool, align: bool, trials: Sequence[Trial]) -> list[Figures]:
    read = [Labelled.read(trial) for trial in trials]
    estimates = [_estimate(known, method, measured_contacts) for known in read]
    truths = [known.truth for known in read]
    if align:
        truths = aligned(estimates, truths)
    return [
        score(estimate, truth, known.motion, known.body.weight)
        for known, estimate, truth in zip(read, estimates, truths, strict=True)
    ]


def _estimate(known: Labelled, method: Method, measured_contacts: bool) -> ContactForces:
    override = known.truth.in_contact if measured_contacts else None
    _, estimate = checked_estimate(
        known.motion, known.body, method=method, scene=known.scene, contact_override=override, live=method.live
    )
    return estimate
