"""The feet's priors made physical: their cone program, and its solution as ContactForces."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.program import ConeProgram, Solver, solve
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.motion.spatial import Vector, cross, plus, store
from kinodyn.sensing.decode import CHANCE, COP, FORCE, NOVELTY, STD, TORSION
from kinodyn.sensing.features import AGITATION, CENTRE, FORCES, HEADING, MOMENT, SIZE, SOLES

_HALF_WIDTH, _MARGIN, _TORSION = 0.075, 0.02, 0.06  # of a footprint, in leg lengths
_LIGHT, _HEAVY = 0.01, 0.15  # body weights; between them the network's chance of contact decides
_FORCE_SLACK = 0.001  # body weights
_MOMENT_SLACK = (0.01, 0.02)  # body weights times leg lengths: at rest, and more in brisk motion
_TRUST_IN_COP = 0.92  # in brisk motion the moment may shift load between the feet, but hardly move the pressure


def correct(
    time: np.ndarray,
    contexts: np.ndarray,
    priors: np.ndarray,
    flags: np.ndarray,
    weight: float,
    friction: float,
    solver: Solver,
) -> ContactForces:
    """Solve n frames for a person of `weight` N. Only the feet touch, on level ground."""
    program = ConeProgram(*_assemble(contexts, priors, friction))
    arrays = _express(contexts, priors, program.touching, program.levers, solve(program, solver), weight, friction)
    return ContactForces(time, SITES, *arrays, flags)  # type: ignore[call-arg]


@kernel
def _turned(values: np.ndarray, at: int, yaw: float) -> Vector:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * values[at] - sin * values[at + 1], sin * values[at] + cos * values[at + 1], values[at + 2]


@kernel
def _assemble(contexts: np.ndarray, priors: np.ndarray, friction: float) -> tuple[np.ndarray, ...]:
    """Return the fields of the cone program, in body weights.

    The force to be met is the network's cleaned total, moved towards the plainly filtered one as far
    as the motion is unfamiliar. The moment is noisier, and is met only softly.
    """
    count = len(contexts)
    touching, axes = np.empty((count, 2), np.bool_), np.zeros((count, 2, 3, 3))
    levers, bounds = np.empty((count, 2, 3)), np.empty((count, 2, 4))
    wrenches, stds = np.empty((count, 2, 6)), np.empty((count, 2, 6))
    required, slack = np.empty((count, 6)), np.empty((count, 6))
    for row in range(count):
        context, size, heading = contexts[row], contexts[row, SIZE], contexts[row, HEADING]
        total, doubt = (0.0, 0.0, 0.0), priors[row, 0, NOVELTY] ** 2
        for foot in range(2):
            prior, sole = priors[row, foot], context[SOLES + 5 * foot :]
            yaw, half_length, half_width = sole[3], sole[4] + _MARGIN * size, _HALF_WIDTH * size
            fx, fy, load = _turned(prior, FORCE, heading - yaw)
            touching[row, foot] = load > (_LIGHT if prior[CHANCE] > 0.5 else _HEAVY)
            cos, sin = math.cos(yaw), math.sin(yaw)
            store(axes[row, foot], 0, (cos, -sin, 0.0))
            store(axes[row, foot], 1, (sin, cos, 0.0))
            axes[row, foot, 2, 2] = 1.0
            store(levers[row], foot, plus(_turned(sole, 0, 0.0), _turned(context, CENTRE, 0.0), -1.0))
            store(bounds[row], foot, (friction, half_width, half_length, _TORSION * size))
            x = min(max(prior[COP], -half_length), half_length)
            y = min(max(prior[COP + 1], -half_width), half_width)
            store(wrenches[row], foot, (fx, fy, load, y * load, -x * load, prior[TORSION] + x * fy - y * fx))
            shear, tipping = (math.hypot(prior[STD], prior[STD + 1]) * 0.5**0.5, prior[STD + 3] * (load + _LIGHT))
            tipping *= 1.0 - _TRUST_IN_COP * context[AGITATION] ** 0.25
            store(stds[row], foot, (shear, shear, prior[STD + 2], 0.5 * tipping, tipping, 0.3 * tipping))
            total = plus(total, _turned(prior, FORCE, heading), 1.0)
        level = _turned(context, FORCES + 6, heading)  # horizontal forces are small, and need the broad filter
        total = plus(total, plus((level[0], level[1], context[FORCES + 5]), total, -1.0), doubt)
        store(required, row, total + _turned(context, MOMENT, heading))
        soft = size * (_MOMENT_SLACK[0] + _MOMENT_SLACK[1] * context[AGITATION])
        store(slack, row, (_FORCE_SLACK, _FORCE_SLACK, _FORCE_SLACK, soft, soft, soft))
    return touching, axes, levers, bounds, wrenches, stds, required, slack


@kernel
def _express(
    contexts: np.ndarray,
    priors: np.ndarray,
    touching: np.ndarray,
    levers: np.ndarray,
    wrenches: np.ndarray,
    weight: float,
    floor_friction: float,
) -> tuple[np.ndarray, ...]:
    """Return the fields of ContactForces from `in_contact` to `residual`."""
    count, contacts = len(contexts), len(SITES)
    in_contact, friction = np.zeros((count, contacts)), np.full((count, contacts), np.nan)
    force, moment, std = (
        np.zeros((count, contacts, 3)),
        np.zeros((count, contacts, 3)),
        np.zeros((count, contacts, 3)),
    )
    cop, surface = np.full((count, contacts, 3), np.nan), np.full((count, contacts, 4), np.nan)
    com, residual = np.empty((count, 3)), np.empty((count, 6))
    for row in range(count):
        context, heading, zero = contexts[row], contexts[row, HEADING], (0.0, 0.0, 0.0)
        lacking_force, lacking_moment = (_turned(context, FORCES + 3, heading), _turned(context, MOMENT, heading))
        cos2, sin2 = math.cos(heading) ** 2, math.sin(heading) ** 2
        for foot in range(2):
            wrench, sole = wrenches[row, foot], context[SOLES + 5 * foot :]
            along, across, upward = _turned(priors[row, foot], STD, 0.0)
            x_std, y_std = (
                math.sqrt(cos2 * along**2 + sin2 * across**2),
                math.sqrt(sin2 * along**2 + cos2 * across**2),
            )
            store(std[row], foot, plus(zero, (x_std, y_std, upward), weight))
            if touching[row, foot] and wrench[2] > 0.0:
                yaw, x, y = sole[3], -wrench[4] / wrench[2], wrench[3] / wrench[2]
                pushed, cos, sin = _turned(wrench, 0, yaw), math.cos(yaw), math.sin(yaw)
                in_contact[row, foot], friction[row, foot] = 1.0, floor_friction
                store(force[row], foot, plus(zero, pushed, weight))
                store(cop[row], foot, (sole[0] + cos * x - sin * y, sole[1] + sin * x + cos * y, sole[2]))
                store(surface[row], foot, (0.0, 0.0, math.sin(0.5 * yaw), math.cos(0.5 * yaw)))
                moment[row, foot, 2] = weight * (wrench[5] - x * wrench[1] + y * wrench[0])
                about_com = plus(_turned(wrench, 3, yaw), cross(_turned(levers[row, foot], 0, 0.0), pushed), 1.0)
                lacking_force, lacking_moment = (
                    plus(lacking_force, pushed, -1.0),
                    plus(lacking_moment, about_com, -1.0),
                )
        store(com, row, _turned(context, CENTRE, 0.0))
        store(residual, row, plus(zero, lacking_force, weight) + plus(zero, lacking_moment, weight))
    return in_contact, force, cop, moment, std, surface, friction, com, residual
