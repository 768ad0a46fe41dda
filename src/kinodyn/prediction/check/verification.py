"""Running the physical check on a solution."""

from collections.abc import Sequence

import numpy as np

from kinodyn.contact.forces import ContactForces
from kinodyn.motion.motion import Motion
from kinodyn.prediction.check.contacts import contact_faults, deepest_penetration, place_outline
from kinodyn.prediction.check.joints import DIFFERENCE_STEP, PoseStencil, SegmentFrames, joint_faults
from kinodyn.prediction.check.report import Report
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.person import Person
from kinodyn.prediction.schedule import Obstacle
from kinodyn.prediction.trajectory import Trajectory

_INSTANTS_PER_NODE = 10  # constraints that hold at the optimiser's nodes can be broken between them


def verify(plan: Plan, unknowns: np.ndarray) -> Report:
    """Check a stride or a whole motion, on a grid ten times as dense as the optimiser's."""
    time = _dense_times(plan)
    now = Trajectory.sample(plan, unknowns, time)
    before = Trajectory.sample(plan, unknowns, time - DIFFERENCE_STEP)
    after = Trajectory.sample(plan, unknowns, time + DIFFERENCE_STEP)
    poses = PoseStencil(
        before=_poses(before.motion()),
        now=_poses(now.motion()),
        after=_poses(after.motion()),
    )
    return check_motion(plan.person, poses, now.forces(), plan.obstacles)


def check_motion(person: Person, poses: PoseStencil, forces: ContactForces, obstacles: Sequence[Obstacle]) -> Report:
    """Measure every fault of a motion.

    Args:
        person: Their outline, limits and inertias.
        poses: At the n instants of `forces`, and just before and after each.
        forces: What is claimed to act on the feet and hands.
        obstacles: They stand on the floor, which is Z = 0.
    """
    outline = place_outline(person, poses.now.origins, poses.now.rotations)
    contacts = contact_faults(person, outline, forces, obstacles)
    joints = joint_faults(person, poses, outline, forces)
    return Report(
        contact_error=contacts.contact_error,
        penetration=deepest_penetration(person, outline, obstacles),
        pressure_error=contacts.pressure_error,
        friction=contacts.friction,
        torque=joints.torque,
        overbend=joints.overbend,
        residual=joints.residual,
    )


def _dense_times(plan: Plan) -> np.ndarray:
    """Fill every piece of the splines with instants whose finite differences stay inside it."""
    margin = 2.0 * DIFFERENCE_STEP
    starts = plan.splines.breaks[:-1] + margin
    ends = plan.splines.breaks[1:] - margin
    time = np.linspace(starts, ends, _INSTANTS_PER_NODE * plan.nodes_per_piece, axis=1).ravel()
    if plan.is_gait:
        return np.concatenate([time, time + plan.duration])
    return time


def _poses(motion: Motion) -> SegmentFrames:
    return SegmentFrames(motion.positions, motion.rotations())
