"""Simulated leaning, pushing, sitting, hanging and floor work, with the weight shared by least effort."""

from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.cone.least_squares import least_squares_in_cones
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.patch import Patch, StackedPatches
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import FEET, HANDS
from kinodyn.motion.motion import Motion
from kinodyn.sensing.balance import contact_forces
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.centroidal import centroidal_states
from kinodyn.sensing.contacts import ContactDescriber
from kinodyn.sensing.effort import AVERAGE_STRENGTHS
from kinodyn.sensing.proposal import Proposal
from kinodyn.synthetic.capture_errors import smooth_noise
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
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
    """Simulate a person who does one of `SCRIPTS` or `FLOOR_SCRIPTS`.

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
    script = (SCRIPTS | FLOOR_SCRIPTS)[kind](body.skeleton, rng.uniform, np.array(hands))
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

    describer = ContactDescriber(body, script.scene, strengths=strengths, in_gait_too=True)
    forces = ContactForces.unknown(time, SITES)
    for rows, block in whole_file_blocks(motion, body, contact_override=np.sqrt(settled)):
        poses = block.poses
        states = centroidal_states(poses.time, poses.signals, block.loads, body.skeleton.leg_length, block.time)
        frames, contacts = describer.describe(block, states, block.flags.copy())
        coms = states["com"][block.own]
        proposal = Proposal.unknown(time[rows], np.zeros(len(rows), int), body.weight, coms)
        for row, required in enumerate(frames["required"]):
            (sites,) = contacts["patch"]["firmness"][row].nonzero()
            patches = [Patch.of(site, contacts["patch"][row, site]) for site in sites.tolist()]
            wrenches = contacts["least_effort"][row, sites]
            if not set(sites) <= set(FEET):
                wrenches[:, :3] += internal[rows[row], sites]
                wrenches = _rebalanced(wrenches, patches, coms[row], required)
            proposal.set_frame(row, patches, wrenches, required=required)
        forces[rows] = contact_forces(proposal, proposal.contacts["wrench"].copy())
    return Simulation(motion, script.scene, forces)


def _rebalanced(wished: np.ndarray, patches: list[Patch], com: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Keep to the wrenches that the other sites wish for, as far as the feet can make up for them."""
    stacked = StackedPatches.of(patches)
    weights = np.concatenate([_FOOT_WEIGHTS if patch.site in FEET else _OTHER_WEIGHTS for patch in patches])
    matrix = np.vstack([np.diag(weights), _BALANCE_WEIGHT * stacked.net_wrench_matrix(com)])
    target = np.append(weights * wished.ravel(), _BALANCE_WEIGHT * required)
    return least_squares_in_cones(matrix, target, stacked.bounds)
