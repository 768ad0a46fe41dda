"""Calibrate a model's error bars for the feet on people that it was not trained on.

    python scripts/calibrate_intervals.py trials.csv --person 'S1*' --model lab.safetensors -o calibrated.safetensors

Only the error bars change. The forces stay as they are.
"""

import argparse
import sys
import warnings
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from kinodyn import InvalidInput, KinodynError, KinodynWarning
from kinodyn.api.recording import Labelled
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.methods.default.model import Model, write_models
from kinodyn.training.intervals import TrialErrors, interval_widening, standardised_errors

MODES = {"whole-file": False, "live": True}


def errors_of(model_file: Path | None, trial: Trial) -> dict[str, TrialErrors]:
    """Return a trial's errors in each mode."""
    with warnings.catch_warnings(action="ignore", category=KinodynWarning):
        known = Labelled.read(trial)
    errors = {}
    for mode, live in MODES.items():
        standardised = standardised_errors(
            known.motion, known.body, known.scene, known.truth, model_file=model_file, live=live
        )
        errors[mode] = TrialErrors(trial.person, trial.activity, standardised)
    return errors


def trials_of(table: Path, patterns: list[str]) -> list[Trial]:
    """Return the trials of the people who match a pattern."""
    trials = read_trials(table)
    for pattern in patterns:
        if not any(fnmatchcase(trial.person, pattern) for trial in trials):
            raise InvalidInput(f"{table} has no person who matches {pattern!r}")
    return [trial for trial in trials if any(fnmatchcase(trial.person, pattern) for pattern in patterns)]


def calibrate(trials: list[Trial], model_file: Path | None, output: Path) -> None:
    """Write the model again, with the widening that suits the trials."""
    models = {mode: Model.read(model_file, live=live) for mode, live in MODES.items()}
    errors = dict(parallel_map(partial(errors_of, model_file), trials, description="Estimating"))
    people = len({trial.person for trial in trials})
    for mode, model in models.items():
        factors = interval_widening([errors[index][mode] for index in sorted(errors)])
        widening = model.widening._replace(intervals=factors)
        models[mode] = replace(model, widening=widening, about={**model.about, "calibration_people": people})
        print("{}: forward {:.2f}, sideways {:.2f}, upward {:.2f}".format(mode, *factors))
    write_models(output, models["whole-file"], models["live"])
    print(f"Wrote {output}, from {len(trials)} trials of {people} people")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, help="trials with measured forces")
    parser.add_argument("--person", nargs="+", default=["*"], help="whom to use; * matches anything")
    parser.add_argument("--model", type=Path, help="by default the shipped one")
    parser.add_argument("--output", "-o", type=Path, required=True, help="the .safetensors file to write")
    arguments = parser.parse_args()
    try:
        calibrate(trials_of(arguments.table, arguments.person), arguments.model, arguments.output)
    except KinodynError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
