"""Wrenches at a list of touches: their cone program, and their place in a `ContactForces`."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.cone.program import ConeProgram
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.patch import Touch

_LEAST_LOAD = 0.002  # body weights


def program_of(
    touches: Sequence[Touch],
    com: np.ndarray,
    priors: np.ndarray,
    stds: np.ndarray,
    required: np.ndarray,
    slack: np.ndarray,
) -> ConeProgram:
    """Assemble the program of one frame."""
    fields = (
        [True] * len(touches),
        [touch.rotation for touch in touches],
        [touch.point - com for touch in touches],
        [touch.bounds for touch in touches],
        *(priors, stds, required, slack),
    )
    return ConeProgram(*(np.array([field]) for field in fields))


def touches_of(forces: ContactForces, row: int, half_size: tuple[float, float]) -> list[Touch]:
    """Return a row's contacts as patches around their centres of pressure."""
    return [
        Touch(
            site,
            forces.cop[row, site].copy(),
            Rotation.from_quat(forces.surface[row, site]).as_matrix(),
            half_size,
            forces.friction[row, site],
        )
        for site in np.flatnonzero(forces.in_contact[row] == 1.0).tolist()
    ]


def write_row(
    forces: ContactForces, row: int, touches: Sequence[Touch], wrenches: np.ndarray, required: np.ndarray, weight: float
) -> None:
    """Replace a row's contacts and residual. Its `com` must be set; its deviations are left alone.

    Args:
        wrenches: In body weights, in each touch's frame and about its point, shape (k, 6).
        required: In body weights, in the world and about the centre of mass, shape (6,).
        weight: In N.
    """
    forces.in_contact[row], forces.force[row], forces.moment[row] = 0.0, 0.0, 0.0
    forces.cop[row], forces.surface[row], forces.friction[row] = np.nan, np.nan, np.nan
    forces.residual[row] = weight * required
    for touch, (force, moment) in zip(touches, wrenches.reshape(-1, 2, 3), strict=True):
        if np.linalg.norm(force) < _LEAST_LOAD:
            continue
        pressed = np.isfinite(touch.friction) and force[2] > 0.0
        point = np.array([-moment[1], moment[0], 0.0]) / force[2] if pressed else np.zeros(3)
        at = row, touch.site
        forces.in_contact[at], forces.friction[at] = 1.0, touch.friction
        forces.force[at] = weight * touch.rotation @ force
        forces.moment[at] = weight * touch.rotation @ (moment - np.cross(point, force))
        forces.cop[at] = touch.point + touch.rotation @ point
        forces.surface[at] = Rotation.from_matrix(touch.rotation).as_quat()
        about_com = forces.moment[at] + np.cross(forces.cop[at] - forces.com[row], forces.force[at])
        forces.residual[row] -= np.concatenate([forces.force[at], about_com])
