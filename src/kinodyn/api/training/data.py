"""Reading and simulating all that the networks learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kinodyn.api.recording import Labelled, scene_in_use, stored_settings
from kinodyn.body.body import Body
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput, KinodynError
from kinodyn.formats import read_motion
from kinodyn.measurement.trials import Trial
from kinodyn.parallel import parallel_map
from kinodyn.synthetic.capture_errors import as_inertial

if TYPE_CHECKING:
    from kinodyn.training.examples import Example
    from kinodyn.training.sharing_fit import Shares

_SIMULATED_ON_FOOT = 400
_SIMULATED_MULTI_CONTACT = 42


class TrainingData(NamedTuple):
    """What the LSTMs and the sharing network learn from."""

    examples: list["Example"]
    shares: list["Shares"]


def training_data(
    trials: Sequence[Trial],
    hand_trials: Sequence[Trial],
    unmeasured_trials: Sequence[Trial],
    *,
    simulate_feet: bool,
    simulate_sharing: bool,
    progress: bool,
) -> TrainingData:
    """Read the trials and run the simulations in parallel, and join what they give in a fixed order."""
    jobs: list[Callable[[], TrainingData]] = [partial(_from_trial, trial) for trial in trials]
    jobs += [partial(_from_hand_trial, trial) for trial in hand_trials]
    jobs += [partial(_from_unmeasured_trial, trial) for trial in unmeasured_trials]
    if simulate_feet:
        jobs += [partial(_from_simulation_on_foot, seed) for seed in range(_SIMULATED_ON_FOOT)]
    if simulate_sharing:
        jobs += [partial(_from_simulated_multi_contact, seed) for seed in range(_SIMULATED_MULTI_CONTACT)]
    parts = dict(parallel_map(call, jobs, description="Reading" if progress else None))
    joined = TrainingData(examples=[], shares=[])
    for index in sorted(parts):
        joined.examples.extend(parts[index].examples)
        joined.shares.extend(parts[index].shares)
    return joined


def _from_trial(trial: Trial) -> TrainingData:
    from kinodyn.training.examples import trial_examples

    known = Labelled.read(trial).at_constant_weight()
    examples = trial_examples(trial, known.motion, known.body, known.scene, known.truth)
    return TrainingData(examples, shares=[_shares(known)])


def _from_hand_trial(trial: Trial) -> TrainingData:
    """Read a trial of which the feet's forces and all horizontal ones are not trusted."""
    known = Labelled.read(trial).at_constant_weight()
    known.truth.force[:, FEET] = np.nan
    known.truth.force[..., :2] = np.nan
    return TrainingData(examples=[], shares=[_shares(known)])


def _from_unmeasured_trial(trial: Trial) -> TrainingData:
    from kinodyn.training.unmeasured import unmeasured_examples

    try:
        scene = scene_in_use(trial.scene, stored_settings(trial.motion))
        if scene and (scene.loads or scene.surfaces):
            raise InvalidInput("its scene has loads or surfaces; without forces, only a bare, level floor will do")
        motion = read_motion(trial.motion, height=trial.height_m, marker_map=trial.marker_map)
        body = Body.from_skeleton(motion.skeleton, trial.mass_kg, sex=trial.sex)
        examples = unmeasured_examples(trial.name, motion, body, trial.person, trial.activity)
    except KinodynError as error:
        raise type(error)(f"trial {trial.name}: {error}") from error
    return TrainingData([replace(example, laboratory=trial.laboratory) for example in examples], shares=[])


def _from_simulation_on_foot(seed: int) -> TrainingData:
    from kinodyn.training.simulated import simulated_examples

    return TrainingData(simulated_examples(seed), shares=[])


def _from_simulated_multi_contact(seed: int) -> TrainingData:
    """Simulate one motion, with a suit's errors for every other seed."""
    known = Labelled.simulate(seed)
    if seed % 2:
        known = replace(known, motion=as_inertial(known.motion, np.random.default_rng(seed), rate=None))
    return TrainingData(examples=[], shares=[_shares(known)])


def _shares(known: Labelled) -> "Shares":
    from kinodyn.training.sharing_fit import shares_of

    return shares_of(known.motion, known.body, known.scene, known.truth)
