"""Simulated stepping, for what the recordings lack: stairs, tight turns, side steps, standing on one leg."""

from dataclasses import replace

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.skeleton import Skeleton
from kinodyn.measurement.plates.forces import low_pass
from kinodyn.synthetic.gait import walk
from kinodyn.training.examples import Example, examples_of

KINDS = ("stairs", "stairs", "stepping", "balancing")


def simulated_examples(seed: int) -> list[Example]:
    """Simulate one person who does one of `KINDS`, which the seed picks in turn."""
    rng = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    body = Body.from_skeleton(Skeleton.from_height(rng.uniform(1.55, 1.9)), 70.0)
    motion, forces = walk(body, steps=2 if kind == "balancing" else 7, **_draw_gait(kind, rng))
    forces = replace(forces, force=low_pass(forces.time, forces.force), moment=np.nan * forces.moment)
    examples = examples_of(motion, body, forces, rng, f"simulated {seed}", kind)
    return [replace(example, simulated=True) for example in examples]


def _draw_gait(kind: str, rng: np.random.Generator) -> dict[str, float]:
    """Draw the arguments of `kinodyn.synthetic.gait.walk`."""
    gait = {
        "width": rng.uniform(0.1, 0.26),
        "clearance": rng.uniform(0.03, 0.08),
        "pause": 0.7,
        "double_support": rng.uniform(0.18, 0.34),
    }
    if kind == "stairs":
        gait["rise"] = rng.uniform(0.1, 0.19) * rng.choice([-1.0, 1.0])
        gait["step_length"] = rng.uniform(0.24, 0.34)
        gait["step_time"] = rng.uniform(0.5, 0.85)
    elif kind == "stepping":
        gait["step_length"] = rng.uniform(-0.35, 0.45)
        gait["step_time"] = rng.uniform(0.5, 0.9)
        gait["turn"] = rng.uniform(-0.5, 0.5)
        gait["sideways"] = rng.uniform(-0.1, 0.1)
        gait["width"] = rng.uniform(0.2, 0.35)
    else:
        gait["step_length"] = rng.uniform(-0.1, 0.2)
        gait["step_time"] = rng.uniform(1.2, 3.0)
        gait["clearance"] = rng.uniform(0.05, 0.4)
    return gait
