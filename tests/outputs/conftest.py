from dataclasses import replace

import numpy as np
import pytest

from kinodyn import ContactForces, Flag, Result
from kinodyn.contact.forces import SITES
from kinodyn.contact.sites.geometry import site_centres
from kinodyn.motion.faults.fault import Fault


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


@pytest.fixture(scope="session")
def faulty(stroll):
    """The stroll with a repair from 0.5 to 0.6 s, and with absurd forces flagged SUSPECT from 2.0 to 2.2 s."""
    forces = stroll.forces[np.arange(len(stroll.forces))]
    forces.flags[:] = 0
    forces.flags[50:61] = Flag.FILLED
    forces.flags[200:221] = Flag.SUSPECT | Flag.UNEXPLAINED
    forces.force[200:221] *= 50.0
    faults = (Fault(0.5, 0.6, "the heels changed places", True), Fault(2.0, 2.2, "the pelvis <b>jumps</b>", False))
    motion = replace(stroll.motion, faults=faults, unit=0.001, unknown_labels=("M1", "M2"), dropped_markers=("LASI",))
    return replace(stroll, motion=motion, forces=forces)
