"""Measured wrenches made consistent with the motion (Pham et al., Eq. 7)."""

import numpy as np

from kinodyn.contact.cone.program import solve
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.patch import Touch
from kinodyn.contact.sites.table import FEET
from kinodyn.contact.wrenches import program_of, touches_of, write_row
from kinodyn.measurement.rig import rotate

_PATCH = (0.2, 0.1)  # m around an estimated centre of pressure, which only roughly locates the contact
_SENSOR_STD, _GUESS_STD = np.repeat([0.02, 0.004], 3), np.repeat([1.0, 0.2], 3)  # body weights, and times m
_CALM_SLACK, _BRISK_SLACK = np.repeat([0.005, 0.02], 3), 0.3


def at_contacts(
    wrenches: np.ndarray,
    touching: np.ndarray,
    points: np.ndarray,
    estimate: ContactForces,
    weight: float,
    *,
    correct: bool,
) -> ContactForces:
    """Move measured wrenches to their contacts' centres of pressure.

    Args:
        wrenches: About the centre of mass, shape (n, 5, 6). NaN where not measured.
        touching: As measured, shape (n, 5).
        points: Where each site is, shape (n, 5, 3), for a contact that the estimate lacks.
        estimate: Gives the surfaces, what the motion requires, and the contacts that were not measured.
        correct: Also find the nearest wrenches that lie in their cones and, as far as the motion
            can be trusted, balance it.
    """
    truth, guesses = ContactForces.unknown(estimate.time, SITES), estimate.about_com()
    truth.com[:], truth.flags[:] = estimate.com, estimate.flags
    required, measured = (guesses.sum(axis=1) + estimate.residual) / weight, np.isfinite(touching)
    for row in np.flatnonzero(measured.any(axis=1) & np.isfinite(required).all(axis=1)).tolist():
        found = {touch.site: touch for touch in touches_of(estimate, row, _PATCH) if touching[row, touch.site] != 0.0}
        for site in np.flatnonzero(touching[row] == 1.0).tolist():
            found.setdefault(site, Touch(site, points[row, site], np.eye(3), _PATCH, 1.0 if site in FEET else np.inf))
        touches, own = list(found.values()), np.zeros((len(found), 6))
        for at, touch in enumerate(touches):
            wrench = (wrenches if measured[row, touch.site] else guesses)[row, touch.site] / weight
            wrench[3:] -= np.cross(touch.point - truth.com[row], wrench[:3])
            own[at] = rotate(touch.rotation.T, wrench)
        if correct and touches:
            stds = np.where(measured[row, list(found), None], _SENSOR_STD, _GUESS_STD)
            slack = _CALM_SLACK + _BRISK_SLACK * np.linalg.norm(required[row, :3] - [0.0, 0.0, 1.0])
            own = solve(program_of(touches, truth.com[row], own, stds, required[row], slack))[0]
        write_row(truth, row, touches, own, required[row], weight)
    truth.forget(~measured)
    return truth
