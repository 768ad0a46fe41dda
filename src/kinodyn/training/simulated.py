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
    """Simulate one trial."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    body = Body.from_skeleton(Skeleton.from_height(rng.uniform(1.55, 1.9)), 70.0)
    spread = rng.uniform
    common = {"width": spread(0.1, 0.26), "clearance": spread(0.03, 0.08), "pause": 0.7}
    common["double_support"] = spread(0.18, 0.34)
    if kind == "stairs":
        rise = spread(0.1, 0.19) * rng.choice([-1.0, 1.0])
        own = {"step_length": spread(0.24, 0.34), "step_time": spread(0.5, 0.85), "rise": rise}
    elif kind == "stepping":
        own = {"step_length": spread(-0.35, 0.45), "step_time": spread(0.5, 0.9), "turn": spread(-0.5, 0.5)}
        own |= {"sideways": spread(-0.1, 0.1), "width": spread(0.2, 0.35)}
    else:
        own = {"step_length": spread(-0.1, 0.2), "step_time": spread(1.2, 3.0), "clearance": spread(0.05, 0.4)}
    motion, forces = walk(body, steps=2 if kind == "balancing" else 7, **(common | own))
    forces = replace(forces, force=low_pass(forces.time, forces.force), moment=np.nan * forces.moment)
    examples = examples_of(motion, body, forces, rng, f"simulated {seed}", kind)
    return [replace(example, simulated=True) for example in examples]
