"""The wrenches of frames that are not plain gait."""

from dataclasses import replace

import numpy as np

from kinodyn.contact.cone.program import Solver, solve
from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.contact.sites.table import FEET
from kinodyn.contact.wrenches import program_of, touches_of, write_row
from kinodyn.sensing.bearing import Bearing
from kinodyn.sensing.sharing import SharingWeights, heading_axes

# Each is a pair: at rest, and what a brisk motion adds. In body weights, and those times m.
_FORCE_SLACK, _MOMENT_SLACK = (0.001, 0.6), (0.004, 1.0)
_FEET_YIELD = 4.0  # the feet make up what hands and seat leave
_LEVER = 0.05  # m; turns the deviation of a force into that of its moment
_UNEXPLAINED = 0.25  # body weights, or those times m
_FOOT = (0.03, 0.02)  # m by which a centre of pressure may move to suit a slope


def with_shares(bearing: Bearing, weights: SharingWeights) -> Bearing:
    """Let the network correct the share of least effort."""
    if not bearing.shared:
        return bearing
    changes, stds = weights.run(bearing.inputs)
    priors, in_world = bearing.priors.copy(), changes @ heading_axes(bearing.heading).T
    priors[:, :3] += [change @ touch.rotation for change, touch in zip(in_world, bearing.touches, strict=True)]
    return replace(bearing, priors=priors, stds=stds, inputs=bearing.inputs[:0])


def correct_bearing(forces: ContactForces, row: int, bearing: Bearing, weight: float, solver: Solver) -> None:
    """Revise a row that was solved as if only the feet touched, on level ground."""
    forces.flags[row] |= bearing.flags
    if bearing.flags & Flag.UNKNOWN_CONTACT:
        forces.forget(row)
    elif bearing.shared:
        forces.flags[row] &= ~int(Flag.UNEXPLAINED)  # said of the feet alone
        _share(forces, row, bearing, weight, solver)
    elif bearing.touches:
        _stand_on_surfaces(forces, row, bearing, weight, solver)


def _share(forces: ContactForces, row: int, bearing: Bearing, weight: float, solver: Solver) -> None:
    briskness = float(np.sum((bearing.required[:3] - [0.0, 0.0, 1.0]) ** 2)) ** 0.5
    slack = np.repeat([calm + brisk * min(briskness, 0.5) for calm, brisk in (_FORCE_SLACK, _MOMENT_SLACK)], 3)
    stds = np.outer(bearing.stds, np.repeat([1.0, _LEVER], 3))
    stds[[touch.site in FEET for touch in bearing.touches]] *= _FEET_YIELD
    program = program_of(bearing.touches, forces.com[row], bearing.priors, stds, bearing.required, slack)
    write_row(forces, row, bearing.touches, solve(program, solver)[0], bearing.required, weight)
    forces.force_std[row] = 0.0
    forces.force_std[row, [touch.site for touch in bearing.touches]] = weight * bearing.stds[:, None]
    if np.abs(forces.residual[row]).max() > (_UNEXPLAINED + briskness) * weight:
        forces.flags[row] |= Flag.UNEXPLAINED


def _stand_on_surfaces(forces: ContactForces, row: int, bearing: Bearing, weight: float, solver: Solver) -> None:
    """Keep the feet's total, and move each wrench into the cone of the surface under it."""
    touches, listed = touches_of(forces, row, _FOOT), {touch.site: touch for touch in bearing.touches}
    if not touches:
        return
    for at, touch in enumerate(touches):
        if surface := listed.get(touch.site):
            normal = surface.rotation[:, 2]
            point = touch.point + [0.0, 0.0, (surface.point - touch.point) @ normal / normal[2]]  # noqa: RUF005
            touches[at] = replace(surface, point=point, half_size=_FOOT)
    sites = [touch.site for touch in touches]
    force, moment = forces.force[row, sites] / weight, forces.moment[row, sites] / weight
    about_com = moment + np.cross(forces.cop[row, sites] - forces.com[row], force)
    total = np.concatenate([force.sum(axis=0), about_com.sum(axis=0)])
    priors = np.array(
        [(np.array(pair) @ touch.rotation).ravel() for *pair, touch in zip(force, moment, touches, strict=True)]
    )
    stds, slack = np.tile(np.repeat([1.0, _LEVER], 3), (len(sites), 1)), np.repeat([0.05, 1.0], 3)
    wrenches = solve(program_of(touches, forces.com[row], priors, stds, total, slack), solver)[0]
    write_row(forces, row, touches, wrenches, total + forces.residual[row] / weight, weight)
