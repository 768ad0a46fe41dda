"""Simulated people who differ from the estimator's model of them, for checking its error bars.

The sizes of the differences are our assumptions, not measurements.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.motion.motion import Motion
from kinodyn.synthetic.capture_errors import VIDEO_RATE, as_inertial, as_video
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

Capture = Literal["exact", "suit", "camera"]

_HEIGHTS = (1.55, 1.92)  # m
_MASSES = (55.0, 90.0)  # kg
_LOG_MASS_STD = 0.15  # of each segment
_TRUNK_SHIFT_STDS = (0.03, 0.01, 0.03)  # m forwards, leftwards and upwards; the whole body's is about half
_TRUNK_SEGMENTS = [INDEX[name] for name in ("pelvis", "l5", "l3", "t12", "t8")]
_VARIETIES = (1.0, 2.0)
_PRESSES = (0.0, 0.08)  # body weights
_HANDS = ((True, True), (True, True), (True, False), (False, True))


class Stranger(NamedTuple):
    """What the estimator is told of a simulated person, and the forces that truly act on them."""

    motion: Motion
    body: Body
    scene: Scene
    truth: ContactForces


def simulate_stranger(kind: str, capture: Capture, seed: int) -> Stranger:
    """Simulate a person with their own mass distribution, strengths and habits, at 30 Hz.

    Args:
        kind: One of `SCRIPTS` or `FLOOR_SCRIPTS`.
        capture: Whose errors the motion gets.
        seed: Draws the person, the geometry and the errors.
    """
    rng = np.random.default_rng([seed, *kind.encode()])
    skeleton = Skeleton.from_height(rng.uniform(*_HEIGHTS))
    modelled = Body.from_skeleton(skeleton, rng.uniform(*_MASSES))
    motion, scene, truth = simulate_multi_contact(
        _with_own_masses(modelled, rng),
        kind,
        seed=int(rng.integers(2**32)),
        hands=_HANDS[rng.integers(len(_HANDS))],
        variety=rng.uniform(*_VARIETIES),
        press=(rng.uniform(*_PRESSES), rng.uniform(*_PRESSES)),
        rate=VIDEO_RATE,
    )
    if capture == "suit":
        motion = as_inertial(motion, rng, rate=None)
    elif capture == "camera":
        motion = as_video(motion, rng, rate=None)
    return Stranger(motion, modelled, scene, truth)


def _with_own_masses(body: Body, rng: np.random.Generator) -> Body:
    """Spread the same total mass differently over the segments, and move that of the trunk."""
    factors = rng.lognormal(0.0, _LOG_MASS_STD, len(body.masses))
    factors *= body.mass / (factors @ body.masses)
    coms = body.coms.copy()
    coms[_TRUNK_SEGMENTS] += rng.normal(0.0, _TRUNK_SHIFT_STDS)
    return replace(body, masses=factors * body.masses, coms=coms, inertias=factors[:, None, None] * body.inertias)
