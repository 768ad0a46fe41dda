"""Training the default method's networks on a table of trials."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from importlib.util import find_spec
from operator import call
from os import PathLike
from pathlib import Path
from shutil import rmtree
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import Progress

import kinodyn
from kinodyn.api.evaluate import evaluate
from kinodyn.api.inputs import Inputs, trial_files
from kinodyn.api.recording import Labelled
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput
from kinodyn.measurement.scores import Figures
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.methods.default.model import Model, write_models
from kinodyn.synthetic.capture_errors import as_inertial

if TYPE_CHECKING:
    from kinodyn.training.examples import Example
    from kinodyn.training.sharing_fit import Shares

_SIMULATED_WALKS = 64
_SIMULATED_MULTI_CONTACT = 42
_ROUNDS_PER_LOG_LINE = 10


class _TrainingData(NamedTuple):
    """What the LSTMs and the sharing network learn from."""

    examples: list["Example"]
    shares: list["Shares"]


def train(
    table: str | PathLike[str],
    output: str | PathLike[str],
    *,
    hands: str | PathLike[str] | None = None,
    start: str | PathLike[str] | None = None,
    fine_tune: bool = False,
    hold_out: Sequence[str] = (),
    rounds: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> dict[str, Figures]:
    """Write a model file. An interrupted training goes on from its last round when called again.

    Args:
        table: Trials with measured forces.
        output: The `.safetensors` file to write.
        hands: More trials, of which only the hands' vertical forces are trusted.
        start: Fine-tune this model instead of starting from scratch.
        fine_tune: Fine-tune the shipped model.
        hold_out: People to leave out and to score the result on; `*` matches anything.
        rounds: How long to train the LSTMs. A round takes about five seconds.
        seed: Of all that is random in the training.
        progress: Show progress bars.

    Returns:
        What `evaluate` gives for the people left out.
    """
    output = Path(output)
    check_training(output, rounds, seed)
    from kinodyn.training.recipe import ROUNDS, TUNING_ROUNDS, train_network
    from kinodyn.training.sharing_fit import fit_sharing, measured_sites

    tuning = fine_tune or start is not None
    start_path = None if start is None else Path(start)
    starts = {live: Model.read(start_path, live=live) for live in (False, True)} if tuning else {}
    whole_file_start = starts.get(False)
    rounds = rounds or (TUNING_ROUNDS if tuning else ROUNDS)
    trials, held = split_by_person(read_trials(Path(table)), hold_out)
    hand_trials = read_trials(Path(hands)) if hands else []
    check_model_spares(output, [*trials, *held, *hand_trials], table, hands, start)
    examples, shares = _training_data(trials, hand_trials, simulate=not tuning, progress=progress)
    measured = [example for example in examples if not example.simulated]
    if not measured and not (tuning and any(np.isfinite(each.forces).any() for each in shares)):
        raise InvalidInput(f"{table} has no measured force to learn from; check its forces with `kinodyn measure`")
    sharing = fit_sharing(shares, seed, whole_file_start.sharing if whole_file_start else None)
    sites = measured_sites(shares, whole_file_start.sites if whole_file_start else ())
    about = {
        "kinodyn": kinodyn.__version__,
        "trials": len(trials) + len(hand_trials),
        "rounds": rounds,
        "seed": seed,
        "start": whole_file_start.name if whole_file_start else None,
    }
    stopped = Event()
    with scratch_beside(output) as scratch, Progress(console=Console(stderr=True), disable=not progress) as bars:

        def train_one(live: bool) -> Model:
            name = "live" if live else "whole-file"
            first = starts.get(live)
            if first and not measured:
                return replace(first, sharing=sharing, sites=sites, about=about)
            bar = bars.add_task(f"Training the {name} network", total=rounds)

            def report(done: int, loss: float) -> None:
                bars.update(bar, completed=done)
                if progress and not bars.console.is_terminal and done % _ROUNDS_PER_LOG_LINE == 0:
                    bars.console.print(f"{name} network: round {done} of {rounds}, loss {loss:.3f}")
                if stopped.is_set():
                    raise KeyboardInterrupt

            weights, whitening = train_network(
                examples, live=live, rounds=rounds, seed=seed, scratch=scratch / name, start=first, report=report
            )
            widening = (first or Model.read(live=live)).widening
            return Model(weights, whitening, widening, sharing, sites, about)

        with ThreadPoolExecutor(2) as pool:
            try:
                write_models(output, *pool.map(train_one, (False, True)))
            finally:
                stopped.set()
    return evaluate(held, model=output, progress=progress) if held else {}


def check_training(output: Path, rounds: int | None, seed: int) -> None:
    """Refuse at once what would otherwise fail after minutes."""
    if find_spec("torch") is None:
        raise InvalidInput('training needs torch: install kinodyn with its "train" extra')
    if output.suffix != ".safetensors" or output.is_dir():
        raise InvalidInput(f"cannot write {output}: a model's name must end in .safetensors")
    if seed < 0 or (rounds is not None and rounds < 1):
        raise InvalidInput(f"rounds is {rounds} and the seed {seed}; give at least 1 and at least 0")


def check_model_spares(output: Path, trials: Sequence[Trial], *files: object) -> None:
    """Refuse a model that would harm these trials or other files, or whose checkpoints would when they go."""
    inputs = Inputs(*files, *trial_files(trials))
    inputs.check(output)
    inputs.check(_checkpoint_folder(output))


def _checkpoint_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.unfinished")


@contextmanager
def scratch_beside(output: Path) -> Iterator[Path]:
    """Yield the folder for checkpoints, which goes once the block succeeds."""
    folder = _checkpoint_folder(output)
    yield folder
    rmtree(folder, ignore_errors=True)


def split_by_person(trials: Sequence[Trial], patterns: Sequence[str]) -> tuple[list[Trial], list[Trial]]:
    """Return the trials to train on, and those of the people who match a pattern."""
    people = sorted({trial.person for trial in trials})
    matches = [{person for person in people if fnmatchcase(person, pattern)} for pattern in patterns]
    held = set[str]().union(*matches)
    if not all(matches) or len(held) == len(people):
        raise InvalidInput(f"hold out some but not all of {', '.join(people)}; you gave {', '.join(patterns)}")
    training = [trial for trial in trials if trial.person not in held]
    held_out = [trial for trial in trials if trial.person in held]
    return training, held_out


def _training_data(
    trials: Sequence[Trial], hand_trials: Sequence[Trial], *, simulate: bool, progress: bool
) -> _TrainingData:
    """Read the trials and run the simulations in parallel, and join what they give in a fixed order."""
    jobs: list[Callable[[], _TrainingData]] = [partial(_from_trial, trial) for trial in trials]
    jobs += [partial(_from_hand_trial, trial) for trial in hand_trials]
    if simulate:
        jobs += [partial(_from_simulated_walk, seed) for seed in range(_SIMULATED_WALKS)]
        jobs += [partial(_from_simulated_multi_contact, seed) for seed in range(_SIMULATED_MULTI_CONTACT)]
    parts = dict(parallel_map(call, jobs, description="Reading" if progress else None))
    joined = _TrainingData(examples=[], shares=[])
    for index in sorted(parts):
        joined.examples.extend(parts[index].examples)
        joined.shares.extend(parts[index].shares)
    return joined


def _from_trial(trial: Trial) -> _TrainingData:
    from kinodyn.training.examples import trial_examples

    known = Labelled.read(trial).at_constant_weight()
    examples = trial_examples(trial, known.motion, known.body, known.scene, known.truth)
    return _TrainingData(examples, shares=[_shares(known)])


def _from_hand_trial(trial: Trial) -> _TrainingData:
    """Read a trial of which the feet's forces and all horizontal ones are not trusted."""
    known = Labelled.read(trial).at_constant_weight()
    known.truth.force[:, FEET] = np.nan
    known.truth.force[..., :2] = np.nan
    return _TrainingData(examples=[], shares=[_shares(known)])


def _from_simulated_walk(seed: int) -> _TrainingData:
    from kinodyn.training.simulated import simulated_examples

    return _TrainingData(simulated_examples(seed), shares=[])


def _from_simulated_multi_contact(seed: int) -> _TrainingData:
    """Simulate one motion, with a suit's errors for every other seed."""
    known = Labelled.simulate(seed)
    if seed % 2:
        known = replace(known, motion=as_inertial(known.motion, np.random.default_rng(seed), rate=None))
    return _TrainingData(examples=[], shares=[_shares(known)])


def _shares(known: Labelled) -> "Shares":
    from kinodyn.training.sharing_fit import shares_of

    return shares_of(known.motion, known.body, known.scene, known.truth)
