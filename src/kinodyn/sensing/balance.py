"""The last stage of the pipeline: the physical wrenches that are nearest to a proposal."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.least_squares import failing_at, nearest_in_balance
from kinodyn.contact.cone.newton import solve_frames
from kinodyn.contact.cone.program import ConeProgram, Solver, solve
from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.dynamics.wrenches import net_wrench_matrix
from kinodyn.motion.faults.surges import STRONGEST_FORCE
from kinodyn.motion.spatial import (
    Vector,
    add,
    assign,
    cross,
    matrix_times,
    norm,
    quaternion_of,
    scaled,
    store,
    subtract,
    vector,
    vector_at,
)
from kinodyn.records import Record
from kinodyn.sensing.proposal import Proposal

_UNEXPLAINED = int(Flag.UNEXPLAINED)
_SUSPECT = int(Flag.SUSPECT)
_ZERO = (0.0, 0.0, 0.0)

# The fields of a `ContactForces`.
_FRAME_RESULT = np.dtype([("com", float, 3), ("residual", float, 6), ("flags", np.int64)])
_CONTACT_RESULT = np.dtype(
    [
        ("in_contact", float),
        ("force", float, 3),
        ("cop", float, 3),
        ("moment", float, 3),
        ("force_std", float, 3),
        ("surface", float, 4),
        ("friction", float),
    ]
)


def balance(proposal: Proposal, solver: Solver = "newton") -> ContactForces:
    """Find the wrenches nearest to the proposed ones that lie in their cones and carry the motion.

    Args:
        proposal: For n frames.
        solver: For a proposal that is not exact.

    Returns:
        One row for each frame.

    Raises:
        SolverFailure: A frame's program was not solved.
    """
    return contact_forces(proposal, _solve(proposal, solver))


def assemble(proposal: Proposal) -> ConeProgram:
    """Lay a proposal out as its cone program, in body weights. The program requires the proposal's `total`."""
    return ConeProgram(*_program_arrays(proposal.frames, proposal.contacts))


def contact_forces(proposal: Proposal, wrenches: np.ndarray) -> ContactForces:
    """Express wrenches in the world, in SI units and at their centres of pressure.

    Args:
        proposal: Gives the patches, the error bars and what the motion requires.
        wrenches: Each in its patch's frame, in body weights, shape (n, sites, 6).
    """
    frames, contacts = _express(proposal.frames, proposal.contacts, proposal.flags, wrenches)
    return ContactForces(
        time=proposal.time,
        names=SITES,
        in_contact=contacts["in_contact"],
        force=contacts["force"],
        cop=contacts["cop"],
        moment=contacts["moment"],
        force_std=contacts["force_std"],
        surface=contacts["surface"],
        friction=contacts["friction"],
        com=frames["com"],
        residual=frames["residual"],
        flags=frames["flags"],
    )


def _solve(proposal: Proposal, solver: Solver) -> np.ndarray:
    """Return the physical wrenches, each in its patch's frame, in body weights, shape (n, sites, 6)."""
    if proposal.exact:
        return _solve_exactly(proposal)
    if solver == "newton":
        wrenches, failed_frame = _assemble_and_solve(proposal.frames, proposal.contacts)
        if failed_frame < 0:
            return wrenches
    return solve(assemble(proposal), solver)


@kernel
def _assemble_and_solve(frames: np.ndarray, contacts: np.ndarray) -> tuple[np.ndarray, int]:
    """Stay in compiled code. For one live frame, passing the program through Python costs more than solving it."""
    return solve_frames(*_program_arrays(frames, contacts))


def _solve_exactly(proposal: Proposal) -> np.ndarray:
    program = assemble(proposal)
    wrenches = np.zeros(program.priors.shape)
    for row in np.flatnonzero(program.touching.any(axis=1)):
        weight = proposal.weight[row]
        contacts = row, program.touching[row]
        net_wrench = net_wrench_matrix(program.levers[contacts], program.axes[contacts])
        raw_in_newtons = weight * program.priors[contacts]
        required_in_newtons = weight * program.required[row]
        with failing_at(proposal.time[row]):
            in_newtons = nearest_in_balance(raw_in_newtons, program.bounds[contacts], net_wrench, required_in_newtons)
        wrenches[contacts] = in_newtons / weight
    return wrenches


@kernel
def _program_arrays(frames: np.ndarray, contacts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the fields of a `ConeProgram`. An unknown frame becomes one in which nothing touches."""
    frame_count, site_count = contacts.shape
    touching = np.zeros((frame_count, site_count), np.bool_)
    axes = np.zeros((frame_count, site_count, 3, 3))
    levers = np.zeros((frame_count, site_count, 3))
    bounds = np.zeros((frame_count, site_count, 4))
    priors = np.zeros((frame_count, site_count, 6))
    stds = np.ones((frame_count, site_count, 6))
    totals = np.zeros((frame_count, 6))
    total_stds = np.ones((frame_count, 6))
    for row in range(frame_count):
        frame = frames[row]
        if not frame.known:
            continue
        assign(totals[row], frame.total)
        assign(total_stds[row], frame.total_std)
        for site in range(site_count):
            contact = contacts[row, site]
            if not contact.touching:
                continue
            touching[row, site] = True
            for axis in range(3):
                store(axes[row, site], axis, vector_at(contact.rotation, axis))
            assign(levers[row, site], subtract(vector(contact.point), vector(frame.com)))
            assign(bounds[row, site], contact.bounds)
            assign(priors[row, site], contact.wrench)
            assign(stds[row, site], contact.wrench_std)
    return touching, axes, levers, bounds, priors, stds, totals, total_stds


@kernel
def _express(
    frames: np.ndarray, contacts: np.ndarray, flags: np.ndarray, wrenches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a `_FRAME_RESULT` for each frame, and a `_CONTACT_RESULT` for each site in it."""
    frame_results = np.empty(len(frames), _FRAME_RESULT)
    contact_results = np.empty(contacts.shape, _CONTACT_RESULT)
    contact_results.view(np.float64).fill(np.nan)
    for row in range(len(frames)):
        result = frame_results[row]
        result.flags = flags[row]
        assign(result.com, frames[row].com)
        result.residual.fill(np.nan)
        if frames[row].known:
            _express_frame(result, contact_results[row], frames[row], contacts[row], wrenches[row])
    return frame_results, contact_results


@kernel
def _express_frame(
    result: Record,
    contact_results: np.ndarray,
    frame: Record,
    contacts: np.ndarray,
    wrenches: np.ndarray,
) -> None:
    weight = frame.weight
    lacking_force = vector(frame.required)
    lacking_moment = vector(frame.required[3:])
    for site in range(len(contacts)):
        contact = contacts[site]
        out = contact_results[site]
        assign(out.force_std, scaled(vector(contact.force_std), weight))
        force, moment, cop = _at_centre_of_pressure(contact, wrenches[site])
        if not contact.touching or norm(force) <= frame.least_force:
            out.in_contact = 0.0
            assign(out.force, _ZERO)
            assign(out.moment, _ZERO)
            continue
        if norm(force) > STRONGEST_FORCE:
            result.flags |= _SUSPECT
        out.in_contact = 1.0
        assign(out.force, scaled(force, weight))
        assign(out.moment, scaled(moment, weight))
        assign(out.cop, cop)
        assign(out.surface, quaternion_of(contact.rotation))
        out.friction = contact.bounds[0]
        moment_about_com = add(moment, cross(subtract(cop, vector(frame.com)), force))
        lacking_force = subtract(lacking_force, force)
        lacking_moment = subtract(lacking_moment, moment_about_com)

    for component, lacking in enumerate(lacking_force + lacking_moment):
        result.residual[component] = weight * lacking
        if abs(lacking) > frame.largest_residual:
            result.flags |= _UNEXPLAINED


@kernel
def _at_centre_of_pressure(contact: Record, wrench_in_patch: np.ndarray) -> tuple[Vector, Vector, Vector]:
    """Return a contact's force, its moment about its centre of pressure, and that point, all in the world.

    A grasp has no centre of pressure, so the centre of its patch stands in.
    """
    force = vector(wrench_in_patch)
    moment = vector(wrench_in_patch[3:])
    friction = contact.bounds[0]
    normal_force = force[2]
    cop = _ZERO
    if friction < math.inf and normal_force > 0.0:
        cop = (-moment[1] / normal_force, moment[0] / normal_force, 0.0)
    moment_about_cop = subtract(moment, cross(cop, force))
    return (
        matrix_times(contact.rotation, force),
        matrix_times(contact.rotation, moment_about_cop),
        add(vector(contact.point), matrix_times(contact.rotation, cop)),
    )
