"""Training the paper's networks, and repeating its Table I and Section V-B on other data."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track
from scipy.ndimage import gaussian_filter1d

from kinodyn.api.evaluate import evaluate
from kinodyn.api.recording import Labelled
from kinodyn.api.train import check_model_spares, check_training, scratch_beside, split_by_person
from kinodyn.contact.forces import ContactForces
from kinodyn.errors import InvalidInput
from kinodyn.measurement.scores import Figures
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.parallel import parallel_map
from kinodyn.sensing.describe import PUBLISHED_SMOOTHING
from kinodyn.sensing.methods.pham.methods import DirectNetwork, FeedbackNetwork
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.sensing.timing import PERIOD

ROUNDS = 20
SETS = ("walking", "multi-contact")

# Seeds of the simulated multi-contact motions.
_SIMULATED_TRAINING = range(21)
_SIMULATED_TESTS = range(1000, 1007)

_Source = Trial | int
"""A row of a trial table, or the seed of a simulation."""


class _Variant(NamedTuple):
    """One of the six networks of the paper's Table I, and the set that it is trained on."""

    name: str
    feedback: bool
    training_set: str

    def path_in(self, folder: Path) -> Path:
        return folder / f"{self.name.lower()}.safetensors"


_VARIANTS = (
    _Variant("WBN-D", feedback=False, training_set="complete"),
    _Variant("WBN-D-W", feedback=False, training_set="walking"),
    _Variant("WBN-D-M", feedback=False, training_set="multi-contact"),
    _Variant("WBN-F", feedback=True, training_set="complete"),
    _Variant("WBN-F-W", feedback=True, training_set="walking"),
    _Variant("WBN-F-M", feedback=True, training_set="multi-contact"),
)


class _Training(NamedTuple):
    """All that a process needs to train one network and write it."""

    output: Path
    feedback: bool
    sequences: list[np.ndarray]
    rounds: int
    seed: int


Errors = dict[tuple[str, str], np.ndarray]
"""By method and by "raw" or "corrected", the errors of each force component of each contact, in N."""


def train_published(
    table: str | PathLike[str],
    output: Path,
    method: str,
    *,
    hold_out: Sequence[str] = (),
    rounds: int | None = None,
    seed: int = 0,
) -> dict[str, Figures]:
    """Train WBN-D or WBN-F on a table, and score it on the people left out."""
    check_training(output, rounds, seed)
    trials, held = split_by_person(read_trials(Path(table)), hold_out)
    check_model_spares(output, [*trials, *held], table)
    sequences = [each for found in _map(_sequences, trials, "Reading") for each in found]
    _train(_Training(output, method == "wbn-f", sequences, rounds or ROUNDS, seed), progress=True)
    return evaluate(held, method=method, model=output, measured_contacts=True, progress=True) if held else {}


def reproduce(training: Path, testing: Path, folder: Path, *, rounds: int = ROUNDS, seed: int = 0) -> dict[str, Errors]:
    """Train six networks into `folder`, and return every method's errors on each of `SETS`.

    The walking set is a table's `walk` trials, and the multi-contact set is simulated. The complete
    set adds the table's other activities to both.
    """
    check_training(folder / "wbn-d.safetensors", rounds, seed)
    training_trials = read_trials(training)
    testing_trials = read_trials(testing)
    for variant in _VARIANTS:
        check_model_spares(variant.path_in(folder), [*training_trials, *testing_trials], training, testing)
    sources: list[_Source] = [*training_trials, *_SIMULATED_TRAINING]
    sets = [_set_of(source) for source in sources]
    walking_tests = [trial for trial in testing_trials if trial.activity == "walk"]
    if "walking" not in sets or not walking_tests:
        raise InvalidInput("both tables need trials whose activity is walk")

    sequences_by_source = _map(_sequences, sources, "Reading")
    trainings = []
    for variant in _VARIANTS:
        sequences = []
        for own_set, own_sequences in zip(sets, sequences_by_source, strict=True):
            if variant.training_set in ("complete", own_set):
                sequences += own_sequences
        trainings.append(_Training(variant.path_in(folder), variant.feedback, sequences, rounds, seed))
    _map(_train, trainings, "Training")

    errors = _map(partial(_errors, folder), [*walking_tests, *_SIMULATED_TESTS], "Testing")
    return {
        "walking": _joined(errors[: len(walking_tests)]),
        "multi-contact": _joined(errors[len(walking_tests) :]),
    }


def _set_of(source: _Source) -> str:
    """Name the smallest of the paper's sets that holds a source."""
    if isinstance(source, int):
        return "multi-contact"
    return "walking" if source.activity == "walk" else "complete"


def _joined(parts: Sequence[Errors]) -> Errors:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def _map(function: Callable, items: Sequence, title: str) -> list:
    found = dict(parallel_map(function, items, description=title))
    return [found[at] for at in range(len(items))]


def _smoothed(source: _Source) -> tuple[Labelled, ContactForces]:
    """Return a trial with its forces smoothed as the paper's, and an estimate with its contacts as the override."""
    known = Labelled.simulate(source, 1.0 / PERIOD) if isinstance(source, int) else Labelled.read(source)
    known = known.at_constant_weight()
    truth = known.truth
    width = PUBLISHED_SMOOTHING * known.motion.rate
    estimate = estimate_contacts(known.motion, known.body, scene=known.scene, contact_override=truth.in_contact)
    seen = np.isfinite(truth.force)
    seen_share = gaussian_filter1d(1.0 * seen, width, axis=0)
    force = gaussian_filter1d(np.nan_to_num(truth.force), width, axis=0) / (seen_share + 1e-12)
    smoothed = replace(truth, force=np.where(seen, force, np.nan))
    return replace(known, truth=smoothed), estimate


def _sequences(source: _Source) -> list[np.ndarray]:
    from kinodyn.training.paper_fit import sequences_of

    known, estimate = _smoothed(source)
    return sequences_of(known.motion, known.body, known.truth, estimate)


def _train(training: _Training, *, progress: bool = False) -> None:
    from kinodyn.training.checkpoint import Checkpoint, fingerprint
    from kinodyn.training.paper_fit import fit_paper

    output, feedback, sequences, rounds, seed = training
    if not sequences:
        raise InvalidInput("no trial has half a second in which both feet and all else that touches are measured")
    with scratch_beside(output) as scratch:
        checkpoint = Checkpoint(scratch / "network", fingerprint(sequences, feedback, rounds, seed))
        networks = fit_paper(sequences, feedback=feedback, rounds=rounds, seed=seed, checkpoint=checkpoint)
        bar = track(networks, "Training", rounds + 1, console=Console(stderr=True), disable=not progress)
        last_network = deque(bar, maxlen=1).pop()
        last_network.write(output)


def _errors(folder: Path, source: _Source) -> Errors:
    from kinodyn.training.paper_fit import ground_truth

    known, estimate = _smoothed(source)
    time = known.motion.time
    our_forces = gaussian_filter1d(np.nan_to_num(estimate.force), PUBLISHED_SMOOTHING * known.motion.rate, axis=0)
    networks = {
        variant.name: (FeedbackNetwork if variant.feedback else DirectNetwork)(variant.path_in(folder))
        for variant in _VARIANTS
    }
    step_counts = (time / PERIOD + 1e-3).astype(int)
    errors: dict[tuple[str, str], list] = {}
    previous_row = None
    for row, frame, measured, truth in ground_truth(known.motion, known.body, known.truth, estimate):
        continues = previous_row == row - 1
        previous_row = row
        new_steps = step_counts[row] - step_counts[row - 1] if continues else 1
        found = {("force sensors", "raw"): measured, ("min. L2", "corrected"): frame.minimum_l2()}
        for name, network in networks.items():
            if not continues:
                network.restart()
            found[name, "raw"] = network.raw_wrenches(frame, new_steps)
            found[name, "corrected"] = frame.nearest_physical(found[name, "raw"])
        ours = [our_forces[row, patch.site] @ patch.rotation for patch in frame.patches]
        found["default", "corrected"] = np.reshape(ours, (-1, 3))
        for key, wrenches in found.items():
            errors.setdefault(key, []).append((wrenches[:, :3] - truth[:, :3]).ravel())
    return {key: np.concatenate(values) for key, values in errors.items()}
