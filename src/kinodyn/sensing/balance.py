"""The last stage of the pipeline: the physical wrenches that are nearest to a proposal."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.least_squares import nearest_in_balance
from kinodyn.contact.cone.program import ConeProgram, Solver, solve
from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.dynamics.wrenches import net_wrench_matrix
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
_ZERO = (0.0, 0.0, 0.0)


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
    program = assemble(proposal)
    wrenches = _solve_exactly(program, proposal.weight) if proposal.exact else solve(program, solver)
    return contact_forces(proposal, wrenches)


def assemble(proposal: Proposal) -> ConeProgram:
    """Lay a proposal out as its cone program, in body weights."""
    return ConeProgram(*_program_arrays(proposal.frames, proposal.contacts))


def contact_forces(proposal: Proposal, wrenches: np.ndarray) -> ContactForces:
    """Express wrenches in the world, in SI units and at their centres of pressure.

    Args:
        proposal: Gives the patches, the error bars and what the motion requires.
        wrenches: Each in its patch's frame, in body weights, shape (n, sites, 6).
    """
    arrays = _result_arrays(proposal.frames, proposal.contacts, proposal.flags, proposal.weight, wrenches)
    return ContactForces(proposal.time, SITES, *arrays)


def _solve_exactly(program: ConeProgram, weight: float) -> np.ndarray:
    wrenches = np.zeros(program.priors.shape)
    for row in np.flatnonzero(program.touching.any(axis=1)):
        contacts = row, program.touching[row]
        net_wrench = net_wrench_matrix(program.levers[contacts], program.axes[contacts])
        raw_in_newtons = weight * program.priors[contacts]
        required_in_newtons = weight * program.required[row]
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
def _result_arrays(
    frames: np.ndarray, contacts: np.ndarray, proposed_flags: np.ndarray, weight: float, wrenches: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return the fields of a `ContactForces` that follow its names."""
    frame_count, site_count = contacts.shape
    in_contact = np.full((frame_count, site_count), np.nan)
    forces = np.full((frame_count, site_count, 3), np.nan)
    cops = np.full((frame_count, site_count, 3), np.nan)
    moments = np.full((frame_count, site_count, 3), np.nan)
    force_stds = np.full((frame_count, site_count, 3), np.nan)
    surfaces = np.full((frame_count, site_count, 4), np.nan)
    frictions = np.full((frame_count, site_count), np.nan)
    coms = np.empty((frame_count, 3))
    residuals = np.full((frame_count, 6), np.nan)
    flags = proposed_flags.copy()

    for row in range(frame_count):
        frame = frames[row]
        com = vector(frame.com)
        store(coms, row, com)
        if not frame.known:
            continue
        lacking_force = vector(frame.required)
        lacking_moment = vector(frame.required[3:])
        for site in range(site_count):
            contact = contacts[row, site]
            force, moment, cop = _at_centre_of_pressure(contact, wrenches[row, site])
            touches = contact.touching > 0.0 and norm(force) > frame.least_force
            in_contact[row, site] = touches
            store(forces[row], site, scaled(force, weight) if touches else _ZERO)
            store(moments[row], site, scaled(moment, weight) if touches else _ZERO)
            store(force_stds[row], site, scaled(vector(contact.force_std), weight))
            if touches:
                store(cops[row], site, cop)
                store(surfaces[row], site, quaternion_of(contact.rotation))
                frictions[row, site] = contact.bounds[0]
                moment_about_com = add(moment, cross(subtract(cop, com), force))
                lacking_force = subtract(lacking_force, force)
                lacking_moment = subtract(lacking_moment, moment_about_com)
        store(residuals, row, scaled(lacking_force, weight) + scaled(lacking_moment, weight))
        for lacking in lacking_force + lacking_moment:
            if abs(lacking) > frame.largest_residual:
                flags[row] |= _UNEXPLAINED
    return in_contact, forces, cops, moments, force_stds, surfaces, frictions, coms, residuals, flags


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
