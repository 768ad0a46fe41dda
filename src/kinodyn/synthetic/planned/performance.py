"""Carrying out a plan: a motion, and foot forces that balance it in force and in moment."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.body import Body
from kinodyn.body.rotations import quaternions_of
from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import ContactForces
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.motion.axes import turned
from kinodyn.motion.motion import Motion
from kinodyn.synthetic.planned.centre_of_mass import counter_turn, height_path, level_path, vertical_force
from kinodyn.synthetic.planned.feet import Foot
from kinodyn.synthetic.planned.figure import SIDES, Posture, pose
from kinodyn.synthetic.planned.plan import ARMS, LEFT, RATE, RIGHT, Plan, smooth, wander
from kinodyn.synthetic.planned.sharing import Sharing

DIFFERENCING = 0.005  # s; the smoothing with which the forces are those that the motion requires

# The gains of `Sharing.squeeze`, fore-aft and sideways, around those of measured walks, squats and jumps.
_LEAST_SQUEEZE = (0.5, 0.3)
_MOST_SQUEEZE = (0.85, 0.62)

_PASSES = 4
_TRIMS = 2
_SETTLING = 0.25  # s left out at both ends, where the pendulum is held at rest

_HANDOVER_POWER = 1.25  # rounds the corners where one foot takes over from the other
_JOLT_TIME = 0.025  # s; quicker moments move the centres of pressure rather than the body
_STRAIGHTEST = 0.985  # of a leg's length, from the hip to the ankle
_COM_ABOVE_HIPS = 0.08  # leg lengths
_FIRMNESS = 5.0  # rad/s, at which the height returns to the planned one
_FIRMNESS_BESIDE_FLIGHT = 22.0  # rad/s; legs are extended at take-off and landing
_TRIM_FIRMNESS = 16.0  # rad/s; a slower rocking would slide the feet
_MOST_DORSIFLEXION = 0.55  # rad, beyond which the heel rises
_LEAN_INTO_FORCE = (0.3, 0.9)  # rad per body weight of horizontal force

# The upper body's inertia per unit of the whole mass, in squared leg lengths. Too high a value only slows the passes.
_LEANING_INERTIA = 0.075
_TWISTING_INERTIA = 0.02
# How freely a foot that bears the body's weight supplies moments, as `counter_turn` takes it.
_LEANING_GRIP = 3.0
_TWISTING_GRIP = 3.0

# What a person can do. Forces are in body weights.
_MOST_VERTICAL = 3.6
_MOST_HORIZONTAL = 1.1
_MOST_FORCE_RESIDUAL = 0.01  # RMS
_MOST_MOMENT_RESIDUAL = 0.008  # RMS, times m
_MOST_SLIP = 0.025  # m, of a loaded ankle from its plan
_LOADED = 0.3
_LOWEST_HIPS = 0.45  # leg lengths above the lower foothold
_LOWEST_KNEE = 0.06  # m above the lower foothold


class Performance(NamedTuple):
    """A motion with its forces.

    Attributes:
        faults: The ways in which the plan asked for more than a person can do; empty if there are none.
    """

    motion: Motion
    forces: ContactForces
    faults: list[str]


def perform(body: Body, plan: Plan, rng: np.random.Generator) -> Performance:
    """Move a body of `Skeleton.from_height` as planned, in a manner drawn at random.

    Each pass finds the path of the centre of mass that suits the last pose's angular momentum, and turns the trunk
    so that this momentum is kept in flight.
    """
    time = plan.time
    size = body.skeleton.leg_length
    feet = [Foot.planned(plan, foot, body.skeleton, rng) for foot in (LEFT, RIGHT)]
    planned = _posture(plan, feet, rng)
    sharing = Sharing(feet, _shares(plan, feet), planned.heading, rng.uniform(_LEAST_SQUEEZE, _MOST_SQUEEZE))
    support = np.minimum(feet[LEFT].support + feet[RIGHT].support, 1.0)
    lean_into_force = rng.uniform(*_LEAN_INTO_FORCE)

    com_from_pelvis = np.tile([0.0, 0.0, _COM_ABOVE_HIPS * size], (len(time), 1))
    moment = np.zeros((len(time), 3))
    turn = np.zeros((len(time), 3))
    height = smooth(_pressure(sharing)[:, 2], 0.2) + size + com_from_pelvis[:, 2]
    place = level_path(height, _pressure(sharing), moment)
    for done in range(_PASSES):
        height = _height(plan, sharing, support, place, com_from_pelvis)
        place = level_path(height, _pressure(sharing), moment)
        if done == 0:
            push = smooth(np.column_stack([vertical_force(path) - 1.0 for path in place.T]), 0.2)
            planned = planned._replace(lean=planned.lean + lean_into_force * turned(push, 0.5 * np.pi))
        posture = planned._replace(lean=planned.lean + turn[:, :2], twist=planned.twist + turn[:, 2])
        pelvis = np.column_stack([place, height]) - com_from_pelvis
        motion = pose(body.skeleton, time, pelvis, posture, sharing.feet)
        com, wrench = required_wrench(motion, body, width=DIFFERENCING)
        com_from_pelvis = com - pelvis

        moment, turn = _with_counter_turns(wrench[:, 3:] / body.weight, turn, support, size)
        between_feet = sharing.between_feet(com, wrench / body.weight)
        moment -= np.cross(sharing.points[:, LEFT] - sharing.points[:, RIGHT], between_feet)
        moment = support[:, None] * smooth(moment, _JOLT_TIME)
        if done == 0:
            sharing = sharing._replace(feet=_with_heels_raised(motion, sharing.feet))

    # The last pass missed the path by very little, which moving the whole body makes up.
    missed = np.column_stack([place, height]) - com
    motion = replace(motion, positions=motion.positions + missed[:, None])
    forces = sharing.forces(time, *required_wrench(motion, body, width=DIFFERENCING))
    for _ in range(_TRIMS if np.abs(forces.residual[:, 3:]).max() > _MOST_MOMENT_RESIDUAL * body.weight else 0):
        motion = _trimmed(motion, body, forces, support)
        forces = sharing.forces(time, *required_wrench(motion, body, width=DIFFERENCING))
    kept = slice(round(_SETTLING * RATE), -round(_SETTLING * RATE))
    return Performance(motion[kept], forces[kept], _faults(body, motion, forces, sharing.feet, kept))


def _posture(plan: Plan, feet: list[Foot], rng: np.random.Generator) -> Posture:
    """Read the plan's channels, swing the arms against the legs, and let everything wander a little."""
    heading = smooth(0.5 * (feet[LEFT].yaw + feet[RIGHT].yaw), 0.15)
    lead = turned(feet[LEFT].ankle - feet[RIGHT].ankle, -heading)[:, 0] / feet[LEFT].skeleton.leg_length
    swing = plan.arm_swing * smooth(lead, 0.06)
    drift = rng.uniform(0.2, 1.0) * wander(rng, len(heading), 9, 0.35)
    lean = np.column_stack([plan.channel("tilt"), plan.channel("bow")]) + 0.03 * drift[:, :2]
    arms = np.column_stack([plan.channel(arm) for arm in ARMS]) + np.outer(swing, [-1.0, 1.0])
    return Posture(
        heading=heading,
        lean=turned(smooth(lean, 0.03), heading),
        twist=smooth(plan.channel("twist"), 0.02) + 0.15 * swing + 0.05 * drift[:, 2],
        arms=smooth(arms, 0.02) + 0.12 * drift[:, 3:5],
        spread=smooth(plan.channel("spread"), 0.03)[:, None] + 0.05 * drift[:, 5:7],
        elbows=smooth(plan.channel("elbow"), 0.03)[:, None] + 0.12 * drift[:, 7:],
    )


def _shares(plan: Plan, feet: list[Foot]) -> np.ndarray:
    """Return each foot's part of the vertical force, shape (n, 2); zero for both in flight."""
    left = plan.channel("left_share")
    claims = np.column_stack([left, 1.0 - left])
    claims *= np.column_stack([foot.load * foot.support**_HANDOVER_POWER for foot in feet])
    return claims / np.maximum(claims.sum(axis=1, keepdims=True), np.finfo(float).tiny)


def _pressure(sharing: Sharing) -> np.ndarray:
    """Return the joint centre of pressure, shape (n, 3). In flight it passes from take-off to landing."""
    return _bridged(np.einsum("nf,nfx->nx", sharing.shares, sharing.points), sharing.shares.sum(axis=1) > 0.0)


def _bridged(columns: np.ndarray, known: np.ndarray) -> np.ndarray:
    frames = np.arange(len(known))
    return np.column_stack([np.interp(frames, frames[known], column[known]) for column in columns.T])


def _height(
    plan: Plan, sharing: Sharing, support: np.ndarray, place: np.ndarray, com_from_pelvis: np.ndarray
) -> np.ndarray:
    """Find the height of the centre of mass above its `place`, as high as the planted legs and the crouch allow."""
    ceiling = np.full(len(place), np.inf)
    for side, foot in zip(SIDES, sharing.feet, strict=True):
        reach = _STRAIGHTEST * foot.skeleton.leg_length
        hip = (
            place
            + (turned(foot.skeleton.offsets[INDEX[f"{side}_upper_leg"]], sharing.heading) - com_from_pelvis)[:, :2]
        )
        apart = np.linalg.norm(hip - foot.ankle[:, :2], axis=1)
        highest = foot.ankle[:, 2] + np.sqrt(np.maximum(reach**2 - apart**2, 0.25 * reach**2)) + com_from_pelvis[:, 2]
        ceiling = np.where(foot.support > 0.0, np.minimum(ceiling, highest), ceiling)

    grounded = support > 0.0
    beside_flight = grounded & ~minimum_filter1d(grounded, 5)
    bridged = _bridged(ceiling[:, None], grounded)[:, 0]
    wanted = np.where(beside_flight, bridged - 0.02, smooth(bridged, 0.05) - plan.channel("crouch"))
    firmness = np.where(beside_flight, _FIRMNESS_BESIDE_FLIGHT, _FIRMNESS * grounded)
    load = (sharing.shares * np.column_stack([foot.load for foot in sharing.feet])).sum(axis=1)
    crouching = 1.0 - vertical_force(smooth(plan.channel("crouch"), 0.05))
    return height_path(wanted, firmness, ceiling, support * np.maximum(load + crouching, 0.3))


def _with_counter_turns(
    moment: np.ndarray, turn: np.ndarray, support: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """Turn the trunk anew about X, Y and its own length. Return the moment then expected, and the turn."""
    inertias = size**2 * np.array([_LEANING_INERTIA, _LEANING_INERTIA, _TWISTING_INERTIA])
    grips = np.outer(support**2, [_LEANING_GRIP, _LEANING_GRIP, _TWISTING_GRIP])
    turns = [
        counter_turn(moment[:, axis], turn[:, axis], inertias[axis], grips[:, axis], _FIRMNESS) for axis in range(3)
    ]
    speeding_up = [vertical_force(new - old) - 1.0 for new, old in zip(turns, turn.T, strict=True)]
    return moment + inertias * np.column_stack(speeding_up), np.column_stack(turns)


def _trimmed(motion: Motion, body: Body, forces: ContactForces, support: np.ndarray) -> Motion:
    """Rock the whole body about its centre of mass, by some milliradians, to take up the residual moment."""
    unturned = np.zeros(len(motion))
    residual = forces.residual[:, 3:] / body.weight
    spin = np.column_stack([counter_turn(moment, unturned, 1.0, support**2, _TRIM_FIRMNESS) for moment in residual.T])
    rotations = Rotation.from_quat(motion.orientations.reshape(-1, 4)).as_matrix().reshape(len(motion), -1, 3, 3)
    origins = motion.positions - forces.com[:, None]
    levers = origins + np.einsum("nsij,sj->nsi", rotations, body.coms)
    spread = (body.masses / body.mass * levers.mT) @ levers
    own_inertia = np.trace(body.inertias.sum(axis=0)) / (3.0 * body.mass)
    inertia = (np.trace(spread, axis1=1, axis2=2) + own_inertia)[:, None, None] * np.eye(3) - spread
    rocking = Rotation.from_rotvec(np.linalg.solve(inertia, spin[..., None])[..., 0]).as_matrix()
    positions = forces.com[:, None] + origins @ rocking.mT
    return replace(motion, positions=positions, orientations=quaternions_of(rocking[:, None] @ rotations))


def _with_heels_raised(motion: Motion, feet: list[Foot]) -> list[Foot]:
    """Raise a heel where the shank leans further over the foot than an ankle allows."""
    raised = []
    for side, foot in zip(SIDES, feet, strict=True):
        shank = motion.positions[:, INDEX[f"{side}_lower_leg"]] - motion.positions[:, INDEX[f"{side}_foot"]]
        ahead, _, up = turned(shank, -foot.yaw).T
        excess = np.maximum(np.arctan2(ahead, up) - foot.pitch - _MOST_DORSIFLEXION, 0.0)
        raised.append(replace(foot, pitch=foot.pitch + smooth(excess, 0.04)))
    return raised


def _faults(body: Body, motion: Motion, forces: ContactForces, feet: list[Foot], kept: slice) -> list[str]:
    """Say what is not human or not in balance in the frames that are kept."""
    force = forces.force[kept, :2] / body.weight
    total = force.sum(axis=1)
    squared_residual = np.square(forces.residual[kept] / body.weight).mean(axis=0)
    ankles = motion.positions[kept][:, [INDEX[f"{side}_foot"] for side in SIDES]]
    knees = motion.positions[kept][:, [INDEX[f"{side}_lower_leg"] for side in SIDES]]
    slip = np.linalg.norm(ankles - np.stack([foot.ankle[kept] for foot in feet], axis=1), axis=2)
    floor = np.minimum(feet[LEFT].place[kept, 2:], feet[RIGHT].place[kept, 2:])
    is_sound = {
        "too hard": total[:, 2].max() <= _MOST_VERTICAL,
        "too sharp a turn": np.linalg.norm(total[:, :2], axis=1).max() <= _MOST_HORIZONTAL,
        "force unbalanced": np.sqrt(squared_residual[:3].sum()) <= _MOST_FORCE_RESIDUAL,
        "moment unbalanced": np.sqrt(squared_residual[3:].sum()) <= _MOST_MOMENT_RESIDUAL,
        "foot out of reach": slip[force[..., 2] > _LOADED].max() <= _MOST_SLIP,
        "hips too low": (motion.positions[kept, :1, 2] - floor).min() >= _LOWEST_HIPS * body.skeleton.leg_length,
        "knee on the floor": (knees[..., 2] - floor).min() >= _LOWEST_KNEE,
    }
    return [fault for fault, sound in is_sound.items() if not sound]
