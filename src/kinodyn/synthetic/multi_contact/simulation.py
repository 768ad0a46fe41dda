"""Simulated leaning, pushing, sitting and hanging, with the weight shared by least effort."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.cone.least_squares import least_squares_in_cones
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.patch import Patch, StackedPatches
from kinodyn.contact.rules.finder import ContactFinder
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.motion.motion import Motion
from kinodyn.sensing.balance import contact_forces
from kinodyn.sensing.blocks import Poses
from kinodyn.sensing.describe import posture_at
from kinodyn.sensing.effort import AVERAGE_STRENGTHS, least_effort
from kinodyn.sensing.proposal import Proposal
from kinodyn.sensing.signals import COM, signals
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose

_SETTLING = 0.3  # s in which a new contact takes up its force

# At full variety.
_LOG_STRENGTH_STD = 0.25
_INTERNAL_FORCE_STD = 0.03  # body weights
_INTERNAL_FORCE_TIME = 0.5  # s

# The weights of keeping to a wished wrench, and of the balance.
_FOOT_WEIGHTS = np.repeat([0.2, 1.0], 3)
_OTHER_WEIGHTS = np.repeat([2.0, 10.0], 3)
_BALANCE_WEIGHT = 100.0


class Simulation(NamedTuple):
    """A scripted motion, what it touches, and the forces that were simulated for it."""

    motion: Motion
    scene: Scene
    forces: ContactForces


def simulate_multi_contact(
    body: Body,
    kind: str,
    *,
    seed: int = 0,
    hands: tuple[bool, bool] = (True, True),
    variety: float = 0.0,
    press: tuple[float, float] = (0.0, 0.0),
    rate: float = 100.0,
) -> Simulation:
    """Simulate a person who does one of `SCRIPTS`.

    Args:
        body: The person.
        kind: The script's name.
        seed: Varies the geometry.
        hands: Whether a wall or a table gets the left and the right one.
        variety: From 0 to 1, how far the strengths differ from the average and internal forces come and go.
        press: A habit: how much harder than need be the left and the right hand push, in body weights.
        rate: In Hz.
    """
    rng = np.random.default_rng(seed)
    script = SCRIPTS[kind](body.skeleton, rng.uniform, np.array(hands))
    duration, _ = script.keys[-1]
    time = np.arange(round(duration * rate) + 1) / rate
    motion = pose(body.skeleton, time, blend(script.keys, time))

    settled = np.zeros((len(time), len(SITES)))
    for site, (start, end) in enumerate(script.spans):
        settled[:, site] = np.clip(np.minimum(time - start, end - time) / _SETTLING, 0.0, 1.0)
    strengths = AVERAGE_STRENGTHS * np.exp(rng.normal(0.0, _LOG_STRENGTH_STD * variety, len(AVERAGE_STRENGTHS)))
    internal = _INTERNAL_FORCE_STD * variety * smooth_noise(rng, len(time), _INTERNAL_FORCE_TIME * rate, len(SITES), 3)
    internal[:, HANDS, 2] += press
    internal *= settled[..., None]

    finder = ContactFinder(script.scene)
    poses = Poses(time, motion.positions, motion.orientations, signals(motion, body))
    proposal = Proposal.unknown(time, np.zeros(len(time), int), body.weight, poses.signals[:, COM])
    for frame in range(len(time)):
        posture = posture_at(body, poses, frame)
        found = finder.examine(posture, steady=True, override=1.0 * (settled[frame] > 0.0))
        patches = [replace(patch, firmness=settled[frame, patch.site] ** 0.5) for patch in found.patches]
        wrenches = least_effort(body, posture, patches, strengths)
        sites = [patch.site for patch in patches]
        if not set(sites) <= set(FEET):
            wrenches[:, :3] += internal[frame, sites]
            wrenches = _rebalanced(wrenches, patches, posture)
        proposal.set_frame(frame, patches, wrenches, required=posture.wrench)
    return Simulation(motion, script.scene, contact_forces(proposal, proposal.contacts["wrench"].copy()))


def _rebalanced(wished: np.ndarray, patches: list[Patch], posture: Posture) -> np.ndarray:
    """Keep to the wrenches that hands and seat wish for, as far as the feet can make up for them."""
    stacked = StackedPatches.of(patches)
    weights = np.concatenate([_FOOT_WEIGHTS if patch.site in FEET else _OTHER_WEIGHTS for patch in patches])
    matrix = np.vstack([np.diag(weights), _BALANCE_WEIGHT * stacked.net_wrench_matrix(posture.com)])
    target = np.append(weights * wished.ravel(), _BALANCE_WEIGHT * posture.wrench)
    return least_squares_in_cones(matrix, target, stacked.bounds)
