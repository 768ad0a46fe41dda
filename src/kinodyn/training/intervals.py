"""Calibrating the feet's error bars on people that a model was not trained on.

The LSTM learns its standard deviations from its errors on the training people, and errs more on anyone
else. Each axis gets the factor at which the 90 % interval covers 90 % of the errors on new people.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import INTERVAL, ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput
from kinodyn.motion.motion import Motion
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import live_blocks
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.pipeline import estimate_contacts

_COVERAGE = 0.9  # that `INTERVAL` stands for


class TrialErrors(NamedTuple):
    """The errors of one trial.

    Attributes:
        person: Who it is of.
        activity: What they did.
        standardised: From `standardised_errors`, shape (samples, 3).
    """

    person: str
    activity: str
    standardised: np.ndarray


def standardised_errors(
    motion: Motion, body: Body, scene: Scene, truth: ContactForces, *, model_file: Path | None, live: bool
) -> np.ndarray:
    """Divide the size of each error of the feet's forces by the deviation that the LSTM states for it.

    Args:
        motion: The poses.
        body: The person, without what they carry.
        scene: What can be touched and what is carried.
        truth: The measured forces, one row for each frame.
        model_file: By default the shipped model.
        live: Which of its two networks to run.

    Returns:
        A row for each measured frame of gait and each foot that is on the ground then, and a column each for
        the forward, the sideways and the upward force.
    """
    method = DefaultMethod(model_file, live=live)
    estimate = estimate_contacts(motion, body, method=method, scene=scene, live=live)
    loaded_body = with_loads(body, scene.loads)
    headings, stds = _stated_deviations(motion, loaded_body, scene, method)

    errors = (estimate.force - truth.force)[:, FEET] / loaded_body.weight
    horizontal = (errors[..., 0] + 1j * errors[..., 1]) * np.exp(-1j * headings[:, None])
    in_heading_frame = np.stack([horizontal.real, horizontal.imag, errors[..., 2]], axis=-1)
    standardised = (np.abs(in_heading_frame) / stds)[truth.in_contact[:, FEET] == 1.0]
    return standardised[np.isfinite(standardised).all(axis=1)]


def interval_widening(trials: Sequence[TrialErrors]) -> np.ndarray:
    """Return the factors on the forward, the sideways and the upward deviation, shape (3,).

    Within an activity each person counts alike. An activity counts with the root of its number of people,
    so that neither a large study nor a lone trial prevails.
    """
    trials = [trial for trial in trials if len(trial.standardised)]
    if not trials:
        raise InvalidInput("no trial has a measured foot on the ground; check them with `kinodyn measure`")
    sample_counts: Counter[tuple[str, str]] = Counter()
    for trial in trials:
        sample_counts[trial.person, trial.activity] += len(trial.standardised)
    people_counts = Counter(activity for _, activity in sample_counts)

    weights = []
    for trial in trials:
        weight = people_counts[trial.activity] ** -0.5 / sample_counts[trial.person, trial.activity]
        weights.append(np.full(len(trial.standardised), weight))
    errors = np.concatenate([trial.standardised for trial in trials])
    quantiles = np.quantile(errors, _COVERAGE, axis=0, weights=np.concatenate(weights), method="inverted_cdf")
    return (quantiles / INTERVAL).astype(np.float32)


def _stated_deviations(
    motion: Motion, body: Body, scene: Scene, method: DefaultMethod
) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's heading, shape (n,), and the LSTM's deviations in it, shape (n, 2, 3), or else NaN."""
    headings = np.full(len(motion), np.nan)
    stds = np.full((len(motion), len(FEET), 3), np.nan)
    describer = Describer(body, scene)
    cut_into_blocks = live_blocks if method.live else whole_file_blocks
    for rows, block in cut_into_blocks(motion, body):
        description = describer.describe(block)
        if description.is_missing:
            continue
        if description.starts_stretch:
            method.restart()
        feet, _ = method.foot_priors(description)
        own_stds = feet["std"][description.own, :, :3]
        own_stds[description.frames["whole_body"] > 0.0] = np.nan  # their error bars are not the LSTM's
        headings[rows] = description.states["heading"][description.own]
        stds[rows] = own_stds
    return headings, stds
