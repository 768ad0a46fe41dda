"""Training the paper's networks, and repeating its Table I and Section V-B on other data."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from scipy.ndimage import gaussian_filter1d

from kinodyn.api.evaluate import evaluate
from kinodyn.api.recording import Labelled
from kinodyn.api.train import check_training, scratch_beside, split_by_person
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
_SIMULATED_TRAINING, _SIMULATED_TESTS = range(21), range(1000, 1007)
_NETWORKS = {f"WBN-{kind}{subset}": (kind == "F", subset) for kind in "DF" for subset in ("", "-W", "-M")}
SETS = ("walking", "multi-contact")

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
    sequences = [each for found in _map(_sequences, trials, "Reading") for each in found]
    _train((output, method == "wbn-f", sequences, rounds or ROUNDS, seed), progress=True)
    return evaluate(held, method=method, model=output, measured_contacts=True, progress=True) if held else {}


def reproduce(training: Path, testing: Path, folder: Path, *, rounds: int = ROUNDS, seed: int = 0) -> dict[str, Errors]:
    """Train six networks into `folder`, and return every method's errors on each of `SETS`.

    The walking set is a table's `walk` trials, and the multi-contact set is simulated. The complete
    set adds the table's other activities to both.
    """
    check_training(folder / "wbn-d.safetensors", rounds, seed)
    sources: list[Trial | int] = [*read_trials(training), *_SIMULATED_TRAINING]
    tests: list[Trial | int] = [*(each for each in read_trials(testing) if each.activity == "walk"), *_SIMULATED_TESTS]
    subsets = ["-M" if isinstance(each, int) else "-W" if each.activity == "walk" else "" for each in sources]
    if "-W" not in subsets or isinstance(tests[0], int):
        raise InvalidInput("both tables need trials whose activity is walk")
    found, jobs = _map(_sequences, sources, "Reading"), []
    for name, (feedback, subset) in _NETWORKS.items():
        sequences = [each for own, part in zip(found, subsets, strict=True) if subset in ("", part) for each in own]
        jobs.append((folder / f"{name.lower()}.safetensors", feedback, sequences, rounds, seed))
    _map(_train, jobs, "Training")
    errors = _map(partial(_errors, folder), tests, "Testing")
    parts = errors[: -len(_SIMULATED_TESTS)], errors[-len(_SIMULATED_TESTS) :]
    return {
        name: {key: np.concatenate([each[key] for each in part]) for key in part[0]}
        for name, part in zip(SETS, parts, strict=True)
    }


def _map(function: Callable, items: Sequence, title: str) -> list:
    found = dict(parallel_map(function, items, description=title))
    return [found[at] for at in range(len(items))]


def _smoothed(source: Trial | int) -> tuple[Labelled, ContactForces]:
    """Return a trial with its forces smoothed as the paper's, and an estimate with its contacts as the override."""
    known = Labelled.simulate(source, 1.0 / PERIOD) if isinstance(source, int) else Labelled.read(source)
    truth, width = known.truth, PUBLISHED_SMOOTHING * known.motion.rate
    estimate = estimate_contacts(known.motion, known.body, scene=known.scene, contact_override=truth.in_contact)
    seen = np.isfinite(truth.force)
    force = gaussian_filter1d(np.nan_to_num(truth.force), width, axis=0) / (
        gaussian_filter1d(1.0 * seen, width, axis=0) + 1e-12
    )
    return replace(known, truth=replace(truth, force=np.where(seen, force, np.nan))), estimate


def _sequences(source: Trial | int) -> list[np.ndarray]:
    from kinodyn.training.paper_fit import sequences_of

    known, estimate = _smoothed(source)
    return sequences_of(known.motion, known.body, known.truth, estimate)


def _train(job: tuple[Path, bool, list[np.ndarray], int, int], progress: bool = False) -> None:
    from kinodyn.training.checkpoint import Checkpoint, fingerprint
    from kinodyn.training.paper_fit import fit_paper

    output, feedback, sequences, rounds, seed = job
    if not sequences:
        raise InvalidInput("no trial has half a second in which both feet and all else that touches are measured")
    with scratch_beside(output) as scratch:
        checkpoint = Checkpoint(scratch / "network", fingerprint(sequences, feedback, rounds, seed))
        networks = fit_paper(sequences, feedback=feedback, rounds=rounds, seed=seed, checkpoint=checkpoint)
        bar = track(networks, "Training", rounds + 1, console=Console(stderr=True), disable=not progress)
        deque(bar, maxlen=1).pop().write(output)


def _errors(folder: Path, source: Trial | int) -> Errors:
    from kinodyn.training.paper_fit import ground_truth

    known, estimate = _smoothed(source)
    time = known.motion.time
    our_forces = gaussian_filter1d(np.nan_to_num(estimate.force), PUBLISHED_SMOOTHING * known.motion.rate, axis=0)
    networks = {
        name: (FeedbackNetwork if feedback else DirectNetwork)(folder / f"{name.lower()}.safetensors")
        for name, (feedback, _) in _NETWORKS.items()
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
