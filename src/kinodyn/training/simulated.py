"""Simulated motion, for what the recordings lack: stairs, limps, balancing, sport and the predicted tasks."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import ContactForces
from kinodyn.errors import KinodynError
from kinodyn.measurement.plates.forces import low_pass
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.prediction.answer import from_surrogate
from kinodyn.prediction.surrogates.model import fitted_for
from kinodyn.prediction.tasks import find_task
from kinodyn.prediction.trajectory import Trajectory
from kinodyn.synthetic.planned import exercises, gaits
from kinodyn.synthetic.planned.performance import Performance, perform
from kinodyn.synthetic.planned.plan import RATE, Plan
from kinodyn.training.examples import Example, Origin, examples_of

PLANS: dict[str, Callable[[np.random.Generator], Plan]] = {
    "stairs": gaits.stairs,
    "limping": gaits.limping,
    "side stepping": gaits.side_stepping,
    "throwing": exercises.throwing,
    "hovering": exercises.hovering,
    "cutting": gaits.cutting,
    "lunging": exercises.lunging,
    "jumping": exercises.jumping,
    "stepping": gaits.stepping,
    "balancing": exercises.balancing,
    "shuffling": gaits.shuffling,
    "bounding": gaits.bounding,
    "kicking": exercises.kicking,
    "squatting": exercises.squatting,
    "standing": exercises.standing,
    "toe touching": exercises.toe_touching,
}
"""What draws a plan of each kind."""

PREDICTED = "predicted"
KINDS = (*PLANS, PREDICTED, "stairs", "limping", "side stepping", "throwing", "limping", "stairs", "cutting", PREDICTED)
"""The kinds that seeds take in turn. Those that training needs most come more than once."""

_TASKS = ("walk-to", "walk-to", "walk-to", "lift", "pick-up", "reach", "box-jump")
_LOADS = ("load_mass", "backpack_weight")
_GOAL = ("goal_x", "goal_y")
_FARTHEST_GOAL = 2.0  # m, along either axis
_HEIGHTS = (1.55, 1.9)  # m
_MASS = 70.0  # kg
_LONGEST = round(6.0 * RATE)  # frames
_ATTEMPTS = 40


class Simulation(NamedTuple):
    """One person's motion at 100 Hz, with the feet's forces, low-passed as those of force plates are.

    The free moments are unknown, since their split is not that of real feet.
    """

    kind: str
    body: Body
    motion: Motion
    forces: ContactForces


def simulate(seed: int) -> Simulation:
    """Simulate one person who does one of `KINDS`, which the seed picks in turn. A faulty draw is drawn again."""
    rng = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    for _ in range(_ATTEMPTS):
        body, (motion, forces, faults) = _predicted(rng) if kind == PREDICTED else _planned(kind, rng)
        if not faults:
            forces = replace(forces, force=low_pass(forces.time, forces.force), moment=np.nan * forces.moment)
            return Simulation(kind, body, motion[:_LONGEST], forces[:_LONGEST])
    raise KinodynError(f"seed {seed} gave no sound {kind} in {_ATTEMPTS} draws; the last had: {', '.join(faults)}")


def simulated_examples(seed: int) -> list[Example]:
    """Reduce `simulate(seed)` to examples for training."""
    kind, body, motion, forces = simulate(seed)
    rng = np.random.default_rng(seed)
    return examples_of(motion, body, forces, rng, f"simulated {seed}", kind, origin=Origin.SIMULATED)


def _planned(kind: str, rng: np.random.Generator) -> tuple[Body, Performance]:
    body = Body.from_skeleton(Skeleton.from_height(rng.uniform(*_HEIGHTS)), _MASS)
    return body, perform(body, PLANS[kind](rng), rng)


def _predicted(rng: np.random.Generator) -> tuple[Body, Performance]:
    """Predict a shipped task without a load, and keep the longest stretch in which only the feet touch."""
    task = find_task(str(rng.choice(_TASKS)))
    case = task.space.from_unit(rng.random(len(task.space.names)))
    case[np.isin(task.space.names, _LOADS)] = 0.0
    is_goal = np.isin(task.space.names, _GOAL)
    case[is_goal] = rng.uniform(-_FARTHEST_GOAL, _FARTHEST_GOAL, is_goal.sum())
    answer = from_surrogate(fitted_for(task), "gp", case, task.plan(case), state=None, corrects=True)
    time = np.arange(int(answer.plan.duration * RATE)) / RATE
    trajectory = Trajectory.sample(answer.plan, answer.unknowns, time)
    on_feet = max(runs(trajectory.touching[:, 2:].sum(axis=1) == 0), key=lambda run: run.stop - run.start)
    performance = Performance(trajectory.motion()[on_feet], trajectory.forces()[on_feet], list(answer.doubts))
    return trajectory.person.body, performance
