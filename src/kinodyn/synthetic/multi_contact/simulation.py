"""Simulated leaning, pushing, sitting and hanging, with the load shared by least effort."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.patch import Touch
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import FEET
from kinodyn.contact.wrenches import write_row
from kinodyn.motion.motion import Motion
from kinodyn.sensing.bearing import BearingFinder, Stretch
from kinodyn.sensing.effort import AVERAGE, balance_matrix, least_effort, least_squares_in_cones
from kinodyn.sensing.signals import signals
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose

_SETTLING = 0.3  # s in which a new contact takes up its load
_BALANCE = 100.0


class Supported(NamedTuple):
    motion: Motion
    scene: Scene
    forces: ContactForces


def supported(
    body: Body,
    kind: str,
    *,
    seed: int = 0,
    hands: tuple[bool, bool] = (True, True),
    variety: float = 0.0,
    press: tuple[float, float] = (0.0, 0.0),
    rate: float = 100.0,
) -> Supported:
    """Simulate one of `SCRIPTS`.

    Args:
        seed: Varies the geometry.
        hands: Which of them a wall or a table gets.
        variety: From 0 to 1, how far the strengths differ from the average and internal forces come and go.
        press: A habit: how much harder than need be the left and the right hand push, in body weights.
    """
    rng = np.random.default_rng(seed)
    script = SCRIPTS[kind](body.skeleton, rng.uniform, np.array(hands))
    time = np.arange(round(script.keys[-1][0] * rate) + 1) / rate
    motion = pose(body.skeleton, time, blend(script.keys, time))
    starts, ends = np.transpose(script.spans)
    settled = np.clip(np.minimum(time[:, None] - starts, ends - time[:, None]) / _SETTLING, 0.0, 1.0)
    strength = replace(AVERAGE, joints=AVERAGE.joints * np.exp(rng.normal(0.0, 0.25 * variety, len(AVERAGE.joints))))
    internal = 0.03 * variety * smooth_noise(rng, len(time), 0.5 * rate, len(SITES), 3)
    internal[:, 2:4, 2] += press
    finder, forces = BearingFinder(body, script.scene), ContactForces.unknown(time, SITES)
    stretch = Stretch(time, motion.positions, motion.orientations, signals(motion, body))
    for frame in range(len(time)):
        posture = finder.posture(stretch, frame)[0]
        found = finder.touches.examine(posture, True, 1.0 * (settled[frame] > 0.0)).touches
        touches = [replace(touch, firmness=settled[frame, touch.site] ** 0.5) for touch in found]
        wrenches = least_effort(body, posture, touches, strength)
        if any(touch.site not in FEET for touch in touches):
            wrenches[:, :3] += (settled[frame, :, None] * internal[frame])[[touch.site for touch in touches]]
            wrenches = _rebalanced(wrenches, touches, posture.com, posture.wrench)
        forces.com[frame] = posture.com
        write_row(forces, frame, touches, wrenches, posture.wrench, body.weight)
    return Supported(motion, script.scene, forces)


def _rebalanced(wished: np.ndarray, touches: list[Touch], com: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Keep to the wrenches that hands and seat wish for, as far as the feet can make up for them."""
    weights = np.outer([0.2 if touch.site in FEET else 2.0 for touch in touches], np.repeat([1.0, 5.0], 3)).ravel()
    matrix = np.vstack([np.diag(weights), _BALANCE * balance_matrix(com, touches)])
    return least_squares_in_cones(matrix, np.append(weights * wished.ravel(), _BALANCE * required), touches)
