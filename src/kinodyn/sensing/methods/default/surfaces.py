"""Feet in gait on a slope, or on another friction than the floor's.

The LSTM learnt on level floors. Its forces stay the prior, and its footprints are moved onto the surfaces
that the feet really stand on, whose cones then hold.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import fill_frame
from kinodyn.contact.sites.table import FEET
from kinodyn.contact.touch.supports import LEVEL_ENOUGH
from kinodyn.motion.spatial import assign, cross, dot, matrix_times, plus, subtract, vector, vector_at
from kinodyn.records import Record

_GRIPPING = 1.0  # the friction from which a footprint can twist as hard as on any floor


@kernel
def move_onto_surfaces(frames: np.ndarray, described: np.ndarray, proposed: np.ndarray) -> None:
    """Move the proposed feet of n frames onto the surfaces under them.

    Args:
        frames: Each a `DESCRIBED_FRAME`, shape (n,).
        described: Each a `DESCRIBED_CONTACT`, shape (n, sites).
        proposed: Each a `PROPOSED_CONTACT`, shape (n, sites).
    """
    for row in range(len(frames)):
        for foot in FEET:
            patch = described[row, foot].patch
            if frames[row].has_patches and patch.firmness > 0.0 and patch.rotation[2, 2] > LEVEL_ENOUGH:
                _move_onto(proposed[row, foot], patch)


@kernel
def _move_onto(contact: Record, patch: Record) -> None:
    """Move a footprint straight up or down, and keep its force, its centre of pressure and its twist."""
    normal = vector_at(patch.rotation.T, 2)
    contact.point[2] += dot(subtract(vector(patch.point), vector(contact.point)), normal) / normal[2]
    friction = patch.bounds[0]
    contact.bounds[3] *= min(friction / min(contact.bounds[0], _GRIPPING), 1.0)
    contact.bounds[0] = friction

    level_force = vector(contact.wrench)
    level_moment = vector(contact.wrench[3:])
    force_in_world = matrix_times(contact.rotation, level_force)
    fill_frame(contact.rotation, normal, vector_at(contact.rotation.T, 0))
    if level_force[2] > 0.0:
        cop = (-level_moment[1] / level_force[2], level_moment[0] / level_force[2], 0.0)
        twist = subtract(level_moment, cross(cop, level_force))
        force = matrix_times(contact.rotation.T, force_in_world)
        assign(contact.wrench, force + plus(twist, cross(cop, force), 1.0))
