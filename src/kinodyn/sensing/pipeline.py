"""The sensing pipeline, which turns poses into contact forces in three stages.

    poses -> describe -> propose -> balance -> ContactForces

1. `Describer.describe` finds the wrench that the motion requires, its features, and what touches.
2. `propose` asks a `Method` for each contact's patch, wrench and deviation.
3. `balance` finds the nearest wrenches that are physical.

The stages work on blocks of frames. A recording is cut into long blocks that see past both their
ends, and a live stream into blocks of one frame that see 50 ms ahead. The nodes run these same three
stages, with `kinodyn.sensing.wire` between them.
"""

from typing import get_args

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.cone.program import Solver
from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.table import SEAT
from kinodyn.dynamics.held.objects import held_loads
from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.motion import Motion
from kinodyn.sensing.balance import balance
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.description import Description
from kinodyn.sensing.live import live_blocks
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.proposal import Proposal

RATE_RANGE = (15.0, 2000.0)
"""The frame rates that forces can be estimated at, in Hz."""

_RATE_TOLERANCE = 0.01  # files round their frame times
_SITES_UP_TO_SEAT = SEAT + 1


def estimate_contacts(
    motion: Motion,
    body: Body,
    *,
    method: Method | None = None,
    scene: Scene | None = None,
    contact_override: np.ndarray | None = None,
    live: bool = False,
    solver: Solver = "newton",
) -> ContactForces:
    """Estimate the wrench at each site, one row for each frame.

    Args:
        motion: The n poses. Frames without one get unknown forces.
        body: The person, without what they carry.
        method: Made for the same value of `live`. By default ours, with the shipped model.
        scene: What can be touched besides the floor, and what is carried.
        contact_override: For each frame and each of `SITES`: 1 if it touches, 0 if it does not, and NaN
            to let the motion tell. Shape (n, sites); the columns after the seat may be left out.
        live: Give what the nodes would, which look at most 50 ms ahead.
        solver: For the cone program.

    Raises:
        UnusableMotion: It has under three poses, or a rate outside `RATE_RANGE`.
    """
    _check_usable(motion)
    if solver not in get_args(Solver):
        raise InvalidInput(f"the solver is {solver!r}; choose {' or '.join(get_args(Solver))}")
    method = method or DefaultMethod(live=live)
    if method.live != live:
        raise InvalidInput(f"the method was made with live={method.live}, but the estimate has live={live}")
    if contact_override is not None:
        contact_override = _for_all_sites(contact_override, len(motion))
    scene = scene or Scene()
    body = with_loads(body, scene.loads)
    held = held_loads(scene.loads, motion, live=live)

    describer = Describer(body, scene, joint_dynamics=method.needs_joint_dynamics)
    cut_into_blocks = live_blocks if live else whole_file_blocks
    forces = ContactForces.unknown(motion.time, SITES)
    forces.flags[:] = Flag.MISSING
    for rows, block in cut_into_blocks(motion, body, contact_override, held):
        description = describer.describe(block)
        proposal = propose(description, method)
        forces[rows] = balance(proposal, solver)
    forces.flags[motion.suspect] |= Flag.SUSPECT
    return forces


def propose(description: Description, method: Method) -> Proposal:
    """Ask a method for its proposal. It is spared frames without a pose, and restarted with each stretch."""
    if description.is_missing:
        return Proposal.missing(description.time, description.flags)
    if description.starts_stretch:
        method.restart()
    return method.propose(description)


def _check_usable(motion: Motion) -> None:
    pose_count = np.count_nonzero(motion.valid)
    if pose_count < FEWEST_FRAMES:
        raise UnusableMotion(f"forces need at least {FEWEST_FRAMES} frames with a pose; there are {pose_count}")
    lowest, highest = RATE_RANGE
    if not (1.0 - _RATE_TOLERANCE) * lowest <= motion.rate <= (1.0 + _RATE_TOLERANCE) * highest:
        raise UnusableMotion(f"the motion has {motion.rate:.4g} frames a second; forces need {lowest:g} to {highest:g}")


def _for_all_sites(contact_override: np.ndarray, frame_count: int) -> np.ndarray:
    """Check the shape of an override, and leave the sites that it lacks to the motion."""
    if contact_override.shape not in ((frame_count, _SITES_UP_TO_SEAT), (frame_count, len(SITES))):
        accepted = f"{(frame_count, len(SITES))}, or {(frame_count, _SITES_UP_TO_SEAT)} for the sites up to the seat"
        raise InvalidInput(f"the contacts have shape {contact_override.shape}; it must be {accepted}")
    complete = np.full((frame_count, len(SITES)), np.nan)
    complete[:, : contact_override.shape[1]] = contact_override
    return complete
