"""Measured wrenches made consistent with the motion, which Pham et al. call the ground truth."""

import numpy as np

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.patch import Patch, patches_of
from kinodyn.contact.sites.table import FEET
from kinodyn.dynamics.momentum import AT_REST
from kinodyn.sensing.balance import balance, contact_forces
from kinodyn.sensing.proposal import Proposal

_PATCH_HALF_SIZE = (0.2, 0.1)  # m around an estimated centre of pressure, which only roughly locates the contact
_FLOOR_FRICTION = 1.0

# Standard deviations of a wrench, in body weights and those times m.
_MEASURED_STD = np.repeat([0.02, 0.004], 3)
_ESTIMATED_STD = np.repeat([1.0, 0.2], 3)
_CALM_TOTAL_STD = np.repeat([0.005, 0.02], 3)
_BRISK_TOTAL_STD = 0.3  # per body weight of briskness


def at_contacts(
    wrenches: np.ndarray,
    touching: np.ndarray,
    points: np.ndarray,
    estimate: ContactForces,
    weight: float,
    *,
    reconcile: bool,
) -> ContactForces:
    """Move measured wrenches to their contacts' centres of pressure.

    Args:
        wrenches: In the world and about the centre of mass, shape (n, sites, 6). NaN where not measured.
        touching: As measured: 1, 0 or NaN, shape (n, sites).
        points: Where each site is, in m, shape (n, sites, 3), for a contact that the estimate lacks.
        estimate: Gives the surfaces, what the motion requires, and the contacts that were not measured.
        weight: Of the person and what they carry, in N.
        reconcile: Also find the nearest wrenches that lie in their cones and, as far as the motion
            can be trusted, balance it.
    """
    is_measured = np.isfinite(touching)
    estimated = estimate.about_com()
    required = (estimated.sum(axis=1) + estimate.residual) / weight
    best_known = np.where(is_measured[..., None], wrenches, estimated) / weight
    stds = np.where(is_measured[..., None], _MEASURED_STD, _ESTIMATED_STD)
    briskness = np.linalg.norm(required[:, :3] - AT_REST, axis=1)

    proposal = Proposal.unknown(estimate.time, estimate.flags, weight, estimate.com)
    for row in np.flatnonzero(is_measured.any(axis=1) & np.isfinite(required).all(axis=1)).tolist():
        patches = _patches(estimate, row, touching[row], points[row])
        in_patches = []
        for patch in patches:
            force, moment = best_known[row, patch.site].reshape(2, 3)
            in_patches.append(patch.wrench_in_contact_frame(force, moment, about=estimate.com[row]))
        proposal.set_frame(
            row,
            patches,
            np.array(in_patches),
            required=required[row],
            total_std=_CALM_TOTAL_STD + _BRISK_TOTAL_STD * briskness[row],
            wrench_std=stds[row, [patch.site for patch in patches]],
        )
    truth = ContactForces.unknown(estimate.time, estimate.names)
    truth[:] = balance(proposal) if reconcile else contact_forces(proposal, proposal.contacts["wrench"].copy())
    truth.forget(~is_measured)
    return truth


def _patches(estimate: ContactForces, row: int, touching: np.ndarray, points: np.ndarray) -> list[Patch]:
    """Return the estimate's contacts, less those that the sensors deny and with those that they add."""
    patches = {
        patch.site: patch for patch in patches_of(estimate, row, _PATCH_HALF_SIZE) if touching[patch.site] != 0.0
    }
    for site in np.flatnonzero(touching == 1.0).tolist():
        friction = _FLOOR_FRICTION if site in FEET else np.inf
        patches.setdefault(site, Patch(site, points[site], np.eye(3), _PATCH_HALF_SIZE, friction))
    return list(patches.values())
