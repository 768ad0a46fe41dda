import numpy as np
import pytest

from kinodyn import ContactForces, Result
from kinodyn.contact.forces import SITES
from kinodyn.contact.sites.geometry import site_centres


@pytest.fixture(scope="session")
def all_sites(stroll):
    """The stroll's motion, in which every site takes a wrench of its own for a second, one after the other."""
    motion = stroll.motion
    rng = np.random.default_rng(0)
    centres = site_centres(motion.skeleton, motion.positions, motion.rotations())
    forces = ContactForces.unknown(motion.time, SITES)
    for values in (forces.in_contact, forces.force, forces.moment, forces.force_std, forces.residual):
        values[:] = 0.0
    forces.com[:] = stroll.forces.com
    for site in range(len(SITES)):
        frames = slice(10 + 25 * site, 110 + 25 * site)
        forces.in_contact[frames, site] = 1.0
        forces.force[frames, site] = rng.uniform([-30.0, -30.0, 100.0], [30.0, 30.0, 300.0])
        forces.moment[frames, site] = rng.uniform(-3.0, 3.0, 3)
        forces.force_std[frames, site] = rng.uniform(5.0, 20.0, 3)
        forces.cop[frames, site] = centres[frames, site]
    return Result(motion, stroll.body, forces)
