"""The nearest wrench within a contact's cone, in closed form, and its derivative.

The cone asks for a normal force n >= 0 (Pham et al., Eq. 3) and sets four limits of one form,

    size <= bound * n,

on the tangential force (Pham et al., Eq. 4) and on each of the three moments. Distance is measured as in
the program's cost: each component's squared change is divided by its variance.

Once n is chosen, the nearest wrench simply clips each size to bound * n. That leaves one unknown:

    minimise over n >= 0:   (n - f_z)^2 / variance_z + sum over exceeded limits of (size - bound n)^2 / variance

Everything here is passed by value, so the compiled code allocates nothing.
"""

import math
from typing import NamedTuple

from kinodyn.compiled import kernel


class Wrench(NamedTuple):
    """A number for each component of a wrench in a contact's frame, whose Z is the surface's normal."""

    force_x: float
    force_y: float
    normal_force: float
    moment_x: float
    moment_y: float
    moment_z: float


class Cone(NamedTuple):
    """A contact's four bounds. An infinite one limits nothing, and infinite friction lifts them all."""

    friction: float
    half_width: float
    half_length: float
    torsion: float


class Derivative(NamedTuple):
    """The projection's derivative times the variances: diag(free) + outward outward^T + around around^T.

    The three terms are the three ways in which a projected wrench can follow its candidate.

    Attributes:
        free: The variances of the components that no limit holds, and zero for the others.
        outward: The normal force grows, and every clipped component grows in proportion.
        around: A clipped tangential force turns about the normal.
    """

    free: Wrench
    outward: Wrench
    around: Wrench


class _Limit(NamedTuple):
    """The condition size <= bound * n, with the variance of the components that make up the size."""

    size: float
    bound: float
    variance: float


class _Limits(NamedTuple):
    tangential: _Limit
    moment_x: _Limit
    moment_y: _Limit
    moment_z: _Limit


class _Parabola(NamedTuple):
    """The squared distance as a function of n, while the same limits stay exceeded.

    It is curvature * (n - lowest_at)^2 plus a constant.
    """

    lowest_at: float
    curvature: float


_ZERO = Wrench(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@kernel
def project(candidate: Wrench, variances: Wrench, cone: Cone) -> Wrench:
    """Return the wrench in the cone that is nearest to a candidate.

    Args:
        candidate: Any wrench, in the contact's frame.
        variances: Positive. That of `force_x` serves for `force_y` too.
        cone: The contact's bounds.
    """
    if math.isinf(cone.friction):
        return candidate
    limits = _limits(candidate, variances, cone)
    normal_force = _nearest_normal_force(candidate, variances, limits)
    tangential_share = _share_kept(limits.tangential, normal_force)
    return Wrench(
        force_x=candidate.force_x * tangential_share,
        force_y=candidate.force_y * tangential_share,
        normal_force=normal_force,
        moment_x=candidate.moment_x * _share_kept(limits.moment_x, normal_force),
        moment_y=candidate.moment_y * _share_kept(limits.moment_y, normal_force),
        moment_z=candidate.moment_z * _share_kept(limits.moment_z, normal_force),
    )


@kernel
def differentiate_projection(candidate: Wrench, projected: Wrench, variances: Wrench, cone: Cone) -> Derivative:
    """Return the derivative of `project` with respect to the candidate, times the variances.

    Args:
        candidate: As given to `project`.
        projected: What `project` returned.
        variances: As given to `project`.
        cone: As given to `project`.
    """
    if math.isinf(cone.friction):
        return Derivative(free=variances, outward=_ZERO, around=_ZERO)
    limits = _limits(candidate, variances, cone)
    normal_force = projected.normal_force
    slips = _is_reached(limits.tangential, normal_force)
    rolls = _is_reached(limits.moment_x, normal_force)
    pitches = _is_reached(limits.moment_y, normal_force)
    spins = _is_reached(limits.moment_z, normal_force)
    free = Wrench(
        force_x=0.0 if slips else variances.force_x,
        force_y=0.0 if slips else variances.force_x,
        normal_force=0.0,
        moment_x=0.0 if rolls else variances.moment_x,
        moment_y=0.0 if pitches else variances.moment_y,
        moment_z=0.0 if spins else variances.moment_z,
    )
    if normal_force == 0.0:
        return Derivative(free=free, outward=_ZERO, around=_ZERO)

    # The sharper the parabola, the less its lowest point follows the candidate.
    curvature = _parabola(candidate, variances, limits, normal_force).curvature
    growth = 1.0 / (normal_force * math.sqrt(curvature))
    outward = Wrench(
        force_x=growth * projected.force_x if slips else 0.0,
        force_y=growth * projected.force_y if slips else 0.0,
        normal_force=growth * normal_force,
        moment_x=growth * projected.moment_x if rolls else 0.0,
        moment_y=growth * projected.moment_y if pitches else 0.0,
        moment_z=growth * projected.moment_z if spins else 0.0,
    )
    if not slips:
        return Derivative(free=free, outward=outward, around=_ZERO)

    # A sideways change of the candidate is scaled down as much as the tangential force itself.
    share = _share_kept(limits.tangential, normal_force)
    turn = math.sqrt(share * variances.force_x) / limits.tangential.size
    around = Wrench(-turn * candidate.force_y, turn * candidate.force_x, 0.0, 0.0, 0.0, 0.0)
    return Derivative(free=free, outward=outward, around=around)


@kernel
def _limits(candidate: Wrench, variances: Wrench, cone: Cone) -> _Limits:
    tangential_force = math.sqrt(candidate.force_x**2 + candidate.force_y**2)
    return _Limits(
        tangential=_Limit(tangential_force, cone.friction, variances.force_x),
        moment_x=_Limit(abs(candidate.moment_x), cone.half_width, variances.moment_x),
        moment_y=_Limit(abs(candidate.moment_y), cone.half_length, variances.moment_y),
        moment_z=_Limit(abs(candidate.moment_z), cone.torsion, variances.moment_z),
    )


@kernel
def _nearest_normal_force(candidate: Wrench, variances: Wrench, limits: _Limits) -> float:
    """Minimise the distance over n >= 0, by moving to the lowest point of one parabola after another.

    An exceeded limit can only pull n above the candidate's own. As n rises limits cease to be
    exceeded, and never the reverse, so the search ends after at most one round for each.
    """
    normal_force = max(candidate.normal_force, 0.0)
    while True:
        lowest_at = _parabola(candidate, variances, limits, normal_force).lowest_at
        if not lowest_at > normal_force:
            return normal_force
        normal_force = lowest_at


@kernel
def _parabola(candidate: Wrench, variances: Wrench, limits: _Limits, normal_force: float) -> _Parabola:
    """Return the piece of the squared distance that holds around this normal force."""
    curvature = 1.0 / variances.normal_force
    pull = 0.0
    for limit in limits:
        if _is_exceeded(limit, normal_force):
            curvature += limit.bound**2 / limit.variance
            pull += limit.bound * (limit.size - limit.bound * candidate.normal_force) / limit.variance
    return _Parabola(candidate.normal_force + pull / curvature, curvature)


@kernel
def _is_exceeded(limit: _Limit, normal_force: float) -> bool:
    return math.isfinite(limit.bound) and limit.size > limit.bound * normal_force


@kernel
def _is_reached(limit: _Limit, normal_force: float) -> bool:
    """Tell whether a limit holds the projection back. At the cone's apex, every finite limit does."""
    at_apex = normal_force == 0.0 and math.isfinite(limit.bound)
    return at_apex or _is_exceeded(limit, normal_force)


@kernel
def _share_kept(limit: _Limit, normal_force: float) -> float:
    """Return the factor, from 0 to 1, that brings a size within its limit."""
    if _is_exceeded(limit, normal_force):
        return limit.bound * normal_force / limit.size
    return 1.0
