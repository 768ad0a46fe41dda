"""Judging the training recipe on laboratories that it has not seen."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from kinodyn.api.evaluate import trial_scores
from kinodyn.api.train import check_model_spares, check_training, scratch_beside
from kinodyn.api.training.data import training_data
from kinodyn.api.training.networks import MODES, train_networks
from kinodyn.errors import InvalidInput
from kinodyn.measurement.scores import Figures, by_activity
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.default.model import write_models

if TYPE_CHECKING:
    from kinodyn.training.examples import Example

FOLD_ROUNDS = 40
"""How long each fold is trained by default. It is less than a shipped model gets, since there are many."""


def cross_validate(
    table: str | PathLike[str],
    output: str | PathLike[str],
    *,
    leave_out: Sequence[str] = (),
    motions: str | PathLike[str] | None = None,
    rounds: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> dict[str, dict[str, Figures]]:
    """Train the feet's networks without some laboratories in turn, and score each trial by a model that never saw it.

    An interrupted run goes on from its last round when called again.

    Args:
        table: Trials with measured forces, from two laboratories or more.
        output: The folder for the models, `fold-1.safetensors` and so on.
        leave_out: For each fold, its laboratories with commas between them; `*` matches anything. By default
            each laboratory is a fold. One that no fold names is always trained on, and never scored.
        motions: Trials without forces, as for `train`.
        rounds: How long to train each fold.
        seed: Of all that is random in the training.
        progress: Show progress bars.

    Returns:
        For each of `MODES`, what `evaluate` gives with `align`.
    """
    trials = read_trials(Path(table))
    unmeasured_trials = read_trials(Path(motions)) if motions else []
    folds = {
        Path(output, f"fold-{number}.safetensors"): left_out
        for number, left_out in enumerate(folds_of(trials, leave_out), start=1)
    }
    for model_file, left_out in folds.items():
        check_training(model_file, rounds, seed)
        check_model_spares(model_file, [*trials, *unmeasured_trials], table, motions)
        if progress:
            print(f"{model_file.stem} leaves out {', '.join(_laboratories(left_out))}", file=sys.stderr)
    _check_folder(Path(output), folds)
    rounds = rounds or FOLD_ROUNDS
    examples, _ = training_data(
        trials, [], unmeasured_trials, simulate_feet=True, simulate_sharing=False, progress=progress
    )
    seen_by = {model_file: _without(left_out, examples) for model_file, left_out in folds.items()}

    with scratch_beside(next(iter(folds))) as scratch:
        for model_file, left_out in folds.items():
            models = train_networks(
                seen_by[model_file], {}, rounds=rounds, seed=seed, scratch=scratch / model_file.stem, progress=progress
            )
            about = {"rounds": rounds, "seed": seed, "left_out": sorted({trial.person for trial in left_out})}
            write_models(model_file, *(replace(model, about=about) for model in models))
        return {mode: _scores(folds, live, progress) for mode, live in MODES.items()}


def _check_folder(folder: Path, model_files: Collection[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InvalidInput(f"{folder} is a file; give a folder for the folds' models")
    strays = sorted(set(folder.glob("*.safetensors")) - set(model_files))
    if strays:
        raise InvalidInput(f"{strays[0]} would pass for one of these {len(model_files)} folds; use another folder")


def _without(left_out: Sequence[Trial], examples: Sequence["Example"]) -> list["Example"]:
    """Leave out the laboratories of some trials, and their people wherever else those were recorded."""
    from kinodyn.training.examples import Origin

    laboratories = _laboratories(left_out)
    people = {trial.person for trial in left_out}
    simulated = [example for example in examples if example.origin is Origin.SIMULATED]
    recorded = [example for example in examples if example.origin is not Origin.SIMULATED]
    kept = [example for example in recorded if example.laboratory not in laboratories and example.person not in people]
    if not any(example.origin is Origin.MEASURED for example in kept):
        raise InvalidInput(f"without {', '.join(laboratories)} no force is measured; check with `kinodyn measure`")
    return kept + simulated


def _scores(folds: Mapping[Path, Sequence[Trial]], live: bool, progress: bool) -> dict[str, Figures]:
    scores = []
    for model_file, left_out in folds.items():
        scores += trial_scores(left_out, DefaultMethod(model_file, live=live), align=True, progress=progress)
    return by_activity(scores)


def _laboratories(trials: Sequence[Trial]) -> list[str]:
    return sorted({trial.laboratory for trial in trials})


def folds_of(trials: Sequence[Trial], leave_out: Sequence[str]) -> list[list[Trial]]:
    """Return the trials that each fold leaves out."""
    laboratories = _laboratories(trials)
    listed = ", ".join(map(repr, laboratories))
    if len(laboratories) < 2:
        raise InvalidInput(
            f"the only laboratory is {listed}; give the table a column `laboratory` that names two or more"
        )
    groups = [_matching(laboratories, patterns) for patterns in leave_out] or [{each} for each in laboratories]
    if sum(map(len, groups)) > len(set().union(*groups)):
        raise InvalidInput(f"a laboratory is in two of the folds {'; '.join(leave_out)}; put each in one at most")
    folds = [[trial for trial in trials if trial.laboratory in group] for group in groups]
    people = {trial.person for trial in trials}
    if any(people == {trial.person for trial in fold} for fold in folds):
        advice = f"leave out only some of {listed} at a time, and give different people different names"
        raise InvalidInput(f"a fold leaves nobody to train on; {advice}")
    return folds


def _matching(laboratories: Sequence[str], patterns: str) -> set[str]:
    matched = set()
    for pattern in map(str.strip, patterns.lower().split(",")):
        matches = {laboratory for laboratory in laboratories if fnmatchcase(laboratory, pattern)}
        if not matches:
            raise InvalidInput(f"no laboratory matches {pattern!r}; the table has {', '.join(laboratories)}")
        matched |= matches
    return matched
