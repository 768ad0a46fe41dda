"""Training the default method's networks on a table of trials."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from shutil import rmtree
from threading import Event

import numpy as np
from rich.console import Console
from rich.progress import Progress

import kinodyn
from kinodyn.api.evaluate import evaluate
from kinodyn.api.recording import Labelled
from kinodyn.contact.forces import SITES
from kinodyn.errors import InvalidInput
from kinodyn.measurement.scores import Figures
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.methods.default.model import Model, write_models
from kinodyn.synthetic.capture_errors import as_inertial

_SIMULATED_WALKS = 64
_SIMULATED_MULTI_CONTACT = 42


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

    Returns:
        What `evaluate` gives for the people left out.
    """
    output = Path(output)
    check_training(output, rounds, seed)
    from kinodyn.training.recipe import ROUNDS, TUNING_ROUNDS, train_network
    from kinodyn.training.sharing_fit import fit_sharing

    tuning = fine_tune or start is not None
    starts = [
        Model.read(None if start is None else Path(start), live=live) if tuning else None for live in (False, True)
    ]
    rounds = rounds or (TUNING_ROUNDS if tuning else ROUNDS)
    trials, held = split_by_person(read_trials(Path(table)), hold_out)
    sources = [("trial", each) for each in trials] + [
        ("hands", each) for each in (read_trials(Path(hands)) if hands else ())
    ]
    simulated = [] if tuning else [("walk", _SIMULATED_WALKS), ("multi-contact", _SIMULATED_MULTI_CONTACT)]
    prepared = dict(
        parallel_map(
            _prepare,
            [*sources, *((kind, each) for kind, count in simulated for each in range(count))],
            description="Reading" if progress else None,
        )
    )
    examples, shares = ([each for at in sorted(prepared) for each in prepared[at][part]] for part in range(2))
    measured = [example for example in examples if not example.simulated]
    if not measured and not (tuning and any(np.isfinite(each.forces).any() for each in shares)):
        raise InvalidInput(f"{table} has no measured force to learn from; check its forces with `kinodyn measure`")
    sharing = fit_sharing(shares, seed, starts[0].sharing if starts[0] else None)
    about = {"kinodyn": kinodyn.__version__, "trials": len(sources), "rounds": rounds, "seed": seed}
    about |= {"start": starts[0].name if starts[0] else None}
    stopped = Event()
    with scratch_beside(output) as scratch, Progress(console=Console(stderr=True), disable=not progress) as bars:

        def train_one(live: bool) -> Model:
            name, first = "live" if live else "whole-file", starts[live]
            if first and not measured:
                return replace(first, sharing=sharing, about=about)
            bar = bars.add_task(f"Training the {name} network", total=rounds)

            def report(done: int, loss: float) -> None:
                bars.update(bar, completed=done)
                if progress and not bars.console.is_terminal and done % 10 == 0:
                    bars.console.print(f"{name} network: round {done} of {rounds}, loss {loss:.3f}")
                if stopped.is_set():
                    raise KeyboardInterrupt

            weights, whitening = train_network(
                examples, live=live, rounds=rounds, seed=seed, scratch=scratch / name, start=first, report=report
            )
            widening = (first or Model.read(live=live)).widening
            return Model(weights, whitening, widening, sharing, SITES, about)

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


@contextmanager
def scratch_beside(output: Path) -> Iterator[Path]:
    """Yield the folder for checkpoints, which goes once the block succeeds."""
    yield (folder := output.with_name(f"{output.name}.unfinished"))
    rmtree(folder, ignore_errors=True)


def split_by_person(trials: Sequence[Trial], patterns: Sequence[str]) -> tuple[list[Trial], list[Trial]]:
    """Return the trials to train on, and those of the people who match a pattern."""
    people = sorted({trial.person for trial in trials})
    matches = [{person for person in people if fnmatchcase(person, pattern)} for pattern in patterns]
    held = set[str]().union(*matches)
    if not all(matches) or len(held) == len(people):
        raise InvalidInput(f"hold out some but not all of {', '.join(people)}; you gave {', '.join(patterns)}")
    return [each for each in trials if each.person not in held], [each for each in trials if each.person in held]


def _prepare(source: tuple) -> tuple[list, list]:
    """Return the examples for the LSTMs and for the sharing network of one trial, or of one seed."""
    from kinodyn.training.examples import trial_examples
    from kinodyn.training.sharing_fit import shares_of
    from kinodyn.training.simulated import simulated_examples

    kind, which = source
    if kind == "walk":
        return simulated_examples(which), []
    known = Labelled.simulate(which) if kind == "multi-contact" else Labelled.read(which)
    motion = known.motion
    if kind == "hands":
        known.truth.force[:, :2], known.truth.force[..., :2] = np.nan, np.nan
    elif kind == "multi-contact" and which % 2:
        motion = as_inertial(motion, np.random.default_rng(which), rate=None)
    examples = trial_examples(which, motion, known.body, known.scene, known.truth) if kind == "trial" else []
    return examples, [shares_of(motion, known.body, known.scene, known.truth)]
