"""Calibrate a model's error bars for the feet on people that it was not trained on.

    python scripts/calibrate_intervals.py trials.csv --person 'S1*' --model lab.safetensors -o calibrated.safetensors

For a model that has learnt from everyone, those that `kinodyn cross-validate` wrote stand in, each on the people
that it has left out:

    python scripts/calibrate_intervals.py trials.csv --folds folds --model lab.safetensors -o calibrated.safetensors

Only the error bars change. The forces stay as they are.
"""

import argparse
import sys
import warnings
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from kinodyn import InvalidInput, KinodynError, KinodynWarning
from kinodyn.api.recording import Labelled
from kinodyn.api.training.networks import MODES
from kinodyn.measurement.scores import by_activity
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.default.model import Model, write_models
from kinodyn.training.intervals import TrialErrors, errors_and_doubts, interval_widening

Job = tuple[Trial, Path | None]
"""A trial, and the file of a model that has not seen it."""


def errors_of(job: Job) -> dict[str, TrialErrors]:
    """Return a trial's errors in each mode."""
    trial, model_file = job
    with warnings.catch_warnings(action="ignore", category=KinodynWarning):
        known = Labelled.read(trial)
    errors = {}
    for mode, live in MODES.items():
        method = DefaultMethod(model_file, live=live)
        found = errors_and_doubts(known.motion, known.body, known.scene, known.truth, method)
        errors[mode] = TrialErrors(trial.person, trial.activity, *found)
    return errors


def trials_of(table: Path, patterns: list[str]) -> list[Trial]:
    """Return the trials of the people who match a pattern."""
    trials = read_trials(table)
    for pattern in patterns:
        if not any(fnmatchcase(trial.person, pattern) for trial in trials):
            raise InvalidInput(f"{table} has no person who matches {pattern!r}")
    return [trial for trial in trials if any(fnmatchcase(trial.person, pattern) for pattern in patterns)]


def jobs_of_folds(trials: list[Trial], folder: Path) -> list[Job]:
    """Pair each trial with the model of a cross-validation that has left its person out."""
    jobs: list[Job] = []
    for model_file in sorted(folder.glob("*.safetensors")):
        left_out = Model.read(model_file).about.get("left_out", ())
        jobs += [(trial, model_file) for trial in trials if trial.person in left_out]
    if not jobs:
        raise InvalidInput(f"no model in {folder} has left out any of these people; run `kinodyn cross-validate`")
    return jobs


def print_coverage(errors: list[TrialErrors], widening: np.ndarray) -> None:
    """Print the share of each activity's errors that lie within their intervals."""
    shares = [
        (trial.activity, trial.person, {"covered": 100.0 * trial.are_covered(widening).mean()})
        for trial in errors
        if len(trial.sizes)
    ]
    for activity, figures in by_activity(shares).items():
        print(f"  {activity}: {figures['covered']:.1f} % covered")


def calibrate(jobs: list[Job], model_file: Path | None, output: Path) -> None:
    """Write the model again, with the widening that suits the trials."""
    models = {mode: Model.read(model_file, live=live) for mode, live in MODES.items()}
    found = dict(parallel_map(errors_of, jobs, description="Estimating"))
    people = len({trial.person for trial, _ in jobs})
    for mode, model in models.items():
        errors = [found[index][mode] for index in sorted(found)]
        weights = interval_widening(errors)
        widening = model.widening._replace(intervals=weights)
        models[mode] = replace(model, widening=widening, about={**model.about, "calibration_people": people})
        print(f"{mode}, the weights of the doubts forward, sideways and upward:\n{weights.round(3)}")
        print_coverage(errors, weights)
    write_models(output, *models.values())
    print(f"Wrote {output}, from {len(jobs)} trials of {people} people")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, help="trials with measured forces")
    parser.add_argument("--person", nargs="+", default=["*"], help="whom to use; * matches anything")
    parser.add_argument("--model", type=Path, help="by default the shipped one")
    parser.add_argument("--folds", type=Path, help="a folder from `kinodyn cross-validate`, whose models stand in")
    parser.add_argument("--output", "-o", type=Path, required=True, help="the .safetensors file to write")
    arguments = parser.parse_args()
    try:
        trials = trials_of(arguments.table, arguments.person)
        if arguments.folds:
            jobs = jobs_of_folds(trials, arguments.folds)
        else:
            jobs = [(trial, arguments.model) for trial in trials]
        calibrate(jobs, arguments.model, arguments.output)
    except KinodynError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
