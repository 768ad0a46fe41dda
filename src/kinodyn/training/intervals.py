"""Calibrating the feet's error bars on people that a model was not trained on.

The LSTM learns its standard deviations from its errors on the training people, and errs more on anyone else.
So an error bar is a weighted root sum of squares of several `doubts`. The weights are found by quantile
regression, which makes the 90 % interval cover 90 % of the errors wherever those doubts can tell cases apart.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.compiled import kernel
from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput
from kinodyn.motion.axes import turned
from kinodyn.motion.motion import Motion
from kinodyn.motion.spatial import assign
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import live_blocks
from kinodyn.sensing.methods.default.feet import DOUBT_COUNT, doubts
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.pipeline import estimate_contacts

_COVERAGE = 0.9  # that `INTERVAL` stands for
_FIRST_WEIGHTS = (1.0, 0.01, 0.01, 0.01)
_SMALLEST_ERROR = 1e-9  # body weights; keeps its logarithm finite


class TrialErrors(NamedTuple):
    """The errors of one trial, with a row for each measured frame of gait and each foot that is on the ground then.

    Attributes:
        person: Who it is of.
        activity: What they did.
        sizes: Of the errors of the forward, the sideways and the upward force, in body weights, shape (rows, 3).
        doubts: Of each of those, shape (rows, 3, 4).
    """

    person: str
    activity: str
    sizes: np.ndarray
    doubts: np.ndarray

    def are_covered(self, widening: np.ndarray) -> np.ndarray:
        """Tell which errors lie within their 90 % interval, shape (rows, 3)."""
        return self.sizes <= INTERVAL * np.linalg.norm(widening * self.doubts, axis=2)


def errors_and_doubts(
    motion: Motion, body: Body, scene: Scene, truth: ContactForces, method: DefaultMethod
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate a trial, and return the `sizes` and the `doubts` of its `TrialErrors`.

    Args:
        motion: The poses.
        body: The person, without what they carry.
        scene: What can be touched and what is carried.
        truth: The measured forces, one row for each frame.
        method: With the model, and for the mode, to calibrate.
    """
    estimate = estimate_contacts(motion, body, method=method, scene=scene, live=method.live)
    loaded_body = with_loads(body, scene.loads)
    headings, all_doubts = _stated_doubts(motion, loaded_body, scene, method)
    errors = (estimate.force - truth.force)[:, FEET] / loaded_body.weight
    sizes = np.abs(turned(errors, -headings[:, None]))
    is_kept = (truth.in_contact[:, FEET] == 1.0) & np.isfinite(sizes + all_doubts.sum(axis=3)).all(axis=2)
    return sizes[is_kept], all_doubts[is_kept]


def interval_widening(trials: Sequence[TrialErrors]) -> np.ndarray:
    """Return the weight of each doubt for the forward, the sideways and the upward force, shape (3, 4).

    Within an activity each person counts alike. An activity counts with the root of its number of people,
    so that neither a large study nor a lone trial prevails.
    """
    trials = [trial for trial in trials if len(trial.sizes)]
    if not trials:
        raise InvalidInput("no trial has a measured foot on the ground; check them with `kinodyn measure`")
    row_counts: Counter[tuple[str, str]] = Counter()
    for trial in trials:
        row_counts[trial.person, trial.activity] += len(trial.sizes)
    people_counts = Counter(activity for _, activity in row_counts)

    of_trials = [people_counts[trial.activity] ** -0.5 / row_counts[trial.person, trial.activity] for trial in trials]
    importance = np.repeat(of_trials, [len(trial.sizes) for trial in trials])
    importance /= importance.sum()
    sizes = np.concatenate([trial.sizes for trial in trials])
    all_doubts = np.concatenate([trial.doubts for trial in trials])
    return np.array([_regressed(sizes[:, axis], all_doubts[:, axis], importance) for axis in range(3)], np.float32)


def _regressed(sizes: np.ndarray, all_doubts: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Minimise the pinball loss of one axis. It is taken of logarithms, so that small forces count as large ones do."""
    log_sizes = np.log(sizes + _SMALLEST_ERROR)
    squared_doubts = np.square(INTERVAL * all_doubts)

    def pinball(log_weights: np.ndarray) -> tuple[float, np.ndarray]:
        parts = squared_doubts * np.exp(2.0 * log_weights)
        squared_bounds = parts.sum(axis=1)
        excess = log_sizes - 0.5 * np.log(squared_bounds)
        slopes = importance * (_COVERAGE - (excess < 0.0))
        return slopes @ excess, -(slopes / squared_bounds) @ parts

    return np.exp(minimize(pinball, np.log(_FIRST_WEIGHTS), jac=True, method="BFGS").x)


def _stated_doubts(motion: Motion, body: Body, scene: Scene, method: DefaultMethod) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's heading, shape (n,), and the feet's `doubts` in it, shape (n, 2, 3, 4), or else NaN."""
    headings = np.full(len(motion), np.nan)
    all_doubts = np.full((len(motion), len(FEET), 3, DOUBT_COUNT), np.nan)
    describer = Describer(body, scene)
    cut_into_blocks = live_blocks if method.live else whole_file_blocks
    for rows, block in cut_into_blocks(motion, body):
        description = describer.describe(block)
        if description.is_missing:
            continue
        if description.starts_stretch:
            method.restart()
        feet, _ = method.foot_priors(description)
        own_doubts = _doubts_of(feet[description.own])
        own_doubts[description.frames["whole_body"] > 0.0] = np.nan  # their error bars are not the LSTM's
        headings[rows] = description.states["heading"][description.own]
        all_doubts[rows] = own_doubts
    return headings, all_doubts


@kernel
def _doubts_of(feet: np.ndarray) -> np.ndarray:
    all_doubts = np.empty((len(feet), 2, 3, DOUBT_COUNT))
    for row, foot, axis in np.ndindex(all_doubts.shape[:3]):
        assign(all_doubts[row, foot, axis], doubts(feet[row, foot], feet[row, 1 - foot], axis))
    return all_doubts
