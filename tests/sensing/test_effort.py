"""The compiled program of least effort against the same program in cvxpy, assembled from the library's statics."""

import cvxpy as cp
import numpy as np
import pytest

from kinodyn.body.segments import SUBTREES
from kinodyn.contact.cone.reference import coulomb_friction, moment_limit
from kinodyn.contact.patch import Patch, StackedPatches
from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.sensing import effort
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import Describer
from tests.sensing.motions import holding, script

UP = np.array([0.0, 0.0, 1.0])


def least_effort_by_cvxpy(body, motion, patches, firmness):
    """Return the wrenches that carry a still motion, in body weights and their patches' frames."""
    height = body.skeleton.height
    origins = motion.positions[0]
    segment_centres = origins + np.einsum("sij,sj->si", motion.rotations()[0], body.coms)
    mass_shares = body.masses / body.mass
    stacked = StackedPatches.of(patches)
    sites = [patch.site for patch in patches]
    wrenches = cp.Variable((len(patches), 6))
    all_wrenches = wrenches.flatten("C")

    joints = effort._JOINT_SEGMENTS
    is_beyond = SUBTREES[joints]
    mass_levers = np.einsum("js,s,jsi->ji", is_beyond, mass_shares, segment_centres - origins[joints, None])
    relief = stacked.joint_moment_matrix(origins[joints], is_beyond[:, SITE_SEGMENTS[sites]]) @ all_wrenches
    torques = np.cross(mass_levers, UP).ravel() - relief
    cost = cp.sum_squares(torques / np.repeat(height * effort.AVERAGE_STRENGTHS, 3))

    capacities = effort._CAPACITIES[sites] * firmness**2
    cost += cp.sum_squares(wrenches / np.outer(capacities, np.repeat([1.0, effort._CAPACITY_LEVER * height], 3)))

    imbalance = np.r_[UP, 0.0, 0.0, 0.0] - stacked.net_wrench_matrix(mass_shares @ segment_centres) @ all_wrenches
    cost += cp.sum_squares(imbalance / np.repeat([effort._FORCE_TOLERANCE, effort._MOMENT_TOLERANCE * height], 3))

    cones = []
    for index, patch in enumerate(patches):
        if not patch.is_grasp:
            force = wrenches[index, :3]
            cones.append(coulomb_friction(force, patch.friction))
            cones.append(moment_limit(wrenches[index, 3:], force, np.array(patch.bounds[1:])))
    cp.Problem(cp.Minimize(cost), cones).solve(solver=cp.CLARABEL)
    return wrenches.value


@pytest.mark.parametrize(
    ("kind", "key"), [("all-fours", 2), ("lie", 0), ("forearm-plank", 0), ("wall", 4), ("seat", 4), ("bar", 2)]
)
def test_the_share_of_least_effort_is_that_of_cvxpy(body, kind, key):
    keys, scene, _ = script(body, kind)
    motion = holding(body, keys[key][1], duration=1.0)
    ((_, block),) = whole_file_blocks(motion, body)
    contacts = Describer(body, scene).describe(block).contacts[20]
    (touching,) = contacts["patch"]["firmness"].nonzero()
    patches = [Patch.of(site, contacts["patch"][site]) for site in touching]
    expected = least_effort_by_cvxpy(body, motion, patches, contacts["patch"]["firmness"][touching])
    np.testing.assert_allclose(contacts["least_effort"][touching], expected, atol=1e-3)
